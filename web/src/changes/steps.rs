//! The buttons on the review page. The server decides what is allowed. These rules only save a
//! person from asking for a step that it would refuse, and tell them why.

use std::collections::BTreeMap;

use api::{ChangeState, ChangeSummary, ChangeView, UserView};
use events::EnvironmentId;
use events::access::{Grants, Permission, Role};
use manifests::kinds::Capacity;
use manifests::{Finding, Ref, Severity, counted, listed};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Withdraw,
    Reject,
    RequestChanges,
    Reopen,
    Submit,
    Approve,
    SignOff(Capacity),
    Unschedule,
    Publish,
}

impl Step {
    pub fn label(self) -> &'static str {
        match self {
            Self::Withdraw => "Withdraw",
            Self::Reject => "Reject",
            Self::RequestChanges => "Request changes",
            Self::Reopen => "Reopen",
            Self::Submit => "Submit",
            Self::Approve => "Approve",
            Self::SignOff(Capacity::Legal) => "Sign off for legal",
            Self::SignOff(Capacity::Brand) => "Sign off for brand",
            Self::SignOff(Capacity::Platform) => "Sign off for platform",
            Self::Unschedule => "Unschedule",
            Self::Publish => "Publish",
        }
    }

    /// Whether the step takes the change further from being published.
    pub fn abandons(self) -> bool {
        matches!(self, Self::Withdraw | Self::Reject | Self::RequestChanges | Self::Unschedule)
    }

    fn permission(self) -> Permission {
        match self {
            Self::Withdraw | Self::Reopen | Self::Submit => Permission::Edit,
            Self::Reject | Self::RequestChanges | Self::Approve | Self::SignOff(_) => {
                Permission::Review
            }
            Self::Publish | Self::Unschedule => Permission::Publish,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OfferedStep {
    pub step: Step,
    /// Why this person cannot take the step now.
    pub obstacle: Option<String>,
}

/// The steps to show to `user`. Those that lead towards publishing are always shown, so that
/// everyone can see what the change waits for. Those that abandon it are shown only to people who
/// can take them.
///
/// `has_read` is false if the change has been edited since the user opened the page.
pub fn offers(change: &ChangeView, user: &UserView, has_read: bool) -> Vec<OfferedStep> {
    use Step::*;
    let steps: &[Step] = match change.summary.state {
        ChangeState::Draft => &[Withdraw, Submit],
        ChangeState::InReview => &[Withdraw, Reject, RequestChanges, Approve, Publish],
        ChangeState::Approved | ChangeState::Scheduled => {
            &[Withdraw, Reject, RequestChanges, Publish]
        }
        ChangeState::Rejected | ChangeState::Withdrawn => &[Reopen],
        ChangeState::Published => &[],
    };
    let mut steps = steps.to_vec();
    steps.retain(|step| *step != RequestChanges || change.lowers_approvals_to.is_none());
    if change.summary.publish_at.is_some() {
        steps.insert(0, Unschedule);
    }
    // A sign-off is an approval too, so it takes that button's place.
    let sign_offs: Vec<_> = can_sign_off(&change.summary, user).map(SignOff).collect();
    if !sign_offs.is_empty() {
        steps.retain(|step| !matches!(step, Approve | Publish));
        steps.extend(sign_offs.into_iter().chain([Publish]));
    }
    let offers = steps.iter().map(|&step| {
        let is_blind = !has_read && matches!(step, Approve | SignOff(_) | Publish);
        let unread = || is_blind.then(|| "It was edited while you were reading it.".into());
        OfferedStep { step, obstacle: obstacle(step, change, user).or_else(unread) }
    });
    offers.filter(|offer| !offer.step.abandons() || offer.obstacle.is_none()).collect()
}

/// The capacities that `change` awaits and that `user` can give.
pub fn can_sign_off(change: &ChangeSummary, user: &UserView) -> impl Iterator<Item = Capacity> {
    let is_free = change.state.is_open()
        && change.state != ChangeState::Draft
        && !change.authors.contains(&user.id)
        && change.sign_offs.iter().all(|sign_off| sign_off.by != Some(user.id));
    awaited(change)
        .filter(move |capacity| is_free && user.grants.hold(*capacity, &change.environment_id()))
}

fn awaited(change: &ChangeSummary) -> impl Iterator<Item = Capacity> {
    change
        .sign_offs
        .iter()
        .filter(|sign_off| sign_off.by.is_none())
        .map(|sign_off| sign_off.capacity)
}

fn obstacle(step: Step, change: &ChangeView, user: &UserView) -> Option<String> {
    let summary = &change.summary;
    if step == Step::Approve && summary.authors.contains(&user.id) {
        return Some("You wrote this change, so someone else must approve it.".into());
    }
    if let Some(reason) = missing_role(&user.grants, step.permission(), &summary.environment_id()) {
        return Some(reason);
    }
    let has_errors = change.findings.iter().any(|finding| finding.severity == Severity::Error);
    let missing = usize::from(summary.approvals_needed).saturating_sub(summary.approvals.len());
    match step {
        _ if step.abandons() || step == Step::Reopen => None,
        _ if !change.overtaken.is_empty() => Some("It must be brought up to date first.".into()),
        Step::Submit | Step::Publish if has_errors => Some("Its errors must be mended.".into()),
        Step::Approve if summary.approvals.contains(&user.id) => {
            Some("You have approved it already.".into())
        }
        Step::Publish if awaited(summary).next().is_some() => {
            Some(format!("It needs a sign-off for {}.", listed(awaited(summary), "and")))
        }
        Step::Publish if missing > 0 => {
            Some(format!("It needs {}.", counted(missing, "more approval")))
        }
        _ => None,
    }
}

/// A sentence that names the roles with `permission`, or `None` if `grants` already have it.
pub fn missing_role(
    grants: &Grants,
    permission: Permission,
    environment: &EnvironmentId,
) -> Option<String> {
    let roles = listed(permission.roles().map(|role: Role| role.to_string()), "or");
    (!grants.allow_in(permission, environment)).then(|| format!("This takes the {roles} role."))
}

/// What a publisher accepts with one reason: all the risks with this code on this manifest.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Risk {
    pub code: String,
    pub reference: Option<Ref>,
}

/// The risks among `findings`, each with its messages.
pub fn risks(findings: &[Finding]) -> BTreeMap<Risk, Vec<String>> {
    let mut risks = BTreeMap::<_, Vec<_>>::new();
    for Finding { code, reference, message, .. } in
        findings.iter().filter(|finding| finding.severity == Severity::Risk)
    {
        let risk = Risk { code: code.clone(), reference: reference.clone() };
        let messages = risks.entry(risk).or_default();
        if !messages.contains(message) {
            messages.push(message.clone());
        }
    }
    risks
}

/// Up to this many risks of one code each get a reason of their own.
const ASKED_ONE_BY_ONE: usize = 5;

/// The risks that one reason accepts.
#[derive(Debug, Clone, PartialEq)]
pub struct RiskGroup {
    /// What the reason is kept under. For all the risks of a code, it has no ref.
    pub key: Risk,
    /// Each risk with its messages.
    pub risks: Vec<(Risk, Vec<String>)>,
}

/// Groups risks for the publisher. A bulk edit may have thousands of one code, and nobody can write
/// a reason for each.
pub fn risk_groups(risks: BTreeMap<Risk, Vec<String>>) -> Vec<RiskGroup> {
    let risks = Vec::from_iter(risks);
    let mut groups = Vec::new();
    for alike in risks.chunk_by(|(one, _), (other, _)| one.code == other.code) {
        if alike.len() > ASKED_ONE_BY_ONE {
            let key = Risk { code: alike[0].0.code.clone(), reference: None };
            groups.push(RiskGroup { key, risks: alike.to_vec() });
        } else {
            groups.extend(
                alike.iter().map(|one| RiskGroup { key: one.0.clone(), risks: vec![one.clone()] }),
            );
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use events::UserId;
    use manifests::Digest;
    use serde_json::json;

    use super::*;

    const AUTHOR: UserId = UserId(1);
    const COLLEAGUE: UserId = UserId(2);

    fn change(state: ChangeState) -> ChangeView {
        let json = json!({
            "id": "1", "game": "vanguard", "environment": "prod", "title": "Spring",
            "state": state, "digest": Digest::of(""), "authors": [AUTHOR], "approvals": [],
            "approvalsNeeded": 1, "manifests": 0, "openedAt": "2027-01-01T00:00:00Z",
            "updatedAt": "2027-01-01T00:00:00Z", "put": [], "remove": [], "adoptZones": [],
            "overtaken": [], "findings": [], "diff": [],
        });
        serde_json::from_value(json).unwrap()
    }

    fn possible(change: &ChangeView, id: UserId, role: Role) -> Vec<Step> {
        let grants = Grants::on_all_games(role);
        let user = UserView {
            id,
            name: role.to_string(),
            email: None,
            grants,
            from_groups: None,
            invited: false,
        };
        let offers = offers(change, &user, true).into_iter();
        offers.filter(|offer| offer.obstacle.is_none()).map(|offer| offer.step).collect()
    }

    #[test]
    fn not_even_an_administrator_may_approve_their_own_change() {
        let change = change(ChangeState::InReview);
        assert!(!possible(&change, AUTHOR, Role::Admin).contains(&Step::Approve));
        assert_eq!(
            possible(&change, COLLEAGUE, Role::Approver),
            [Step::Reject, Step::RequestChanges, Step::Approve]
        );
    }

    #[test]
    fn many_risks_of_one_code_share_a_reason_and_a_few_do_not() {
        let of_code = |code: &'static str, count: usize| {
            (0..count).map(move |number| {
                Finding::risk(code, "", "why").about(&format!("offer/o{number}").parse().unwrap())
            })
        };
        let findings: Vec<_> = of_code("few", 2).chain(of_code("many", 300)).collect();
        let groups = risk_groups(risks(&findings));
        let sizes = groups.iter().map(|group| (group.key.code.as_str(), group.risks.len()));
        assert!(sizes.eq([("few", 1), ("few", 1), ("many", 300)]));
    }

    #[test]
    fn a_viewer_can_take_no_step() {
        assert_eq!(possible(&change(ChangeState::Approved), COLLEAGUE, Role::Viewer), []);
    }

    #[test]
    fn a_draft_with_an_error_can_only_be_withdrawn() {
        let mut draft = change(ChangeState::Draft);
        draft.findings.push(Finding::invalid("", "two seasons overlap"));
        assert_eq!(possible(&draft, AUTHOR, Role::Editor), [Step::Withdraw]);
    }
}
