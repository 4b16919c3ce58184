use api::{IntendedStep, UserGrants, UserView};
use events::access::{Grant, Grants, Role};
use leptos::prelude::*;
use manifests::kinds::Capacity;
use manifests::listed;

use super::grid::RoleGrid;
use crate::ui::changes::Hindrances;
use crate::ui::parts::{Badge, Dialog, DialogButtons, Form, Tick, Tone};
use crate::ui::requests::{self, Submission};

#[component]
pub fn RolesDialog(person: UserView, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    // Roles that the grid has no tick for are sent back as they came, so the person keeps them.
    let grants = RwSignal::new(person.grants_with_lapsed());
    let seen = grants.get_untracked();
    let step = move || {
        Some(IntendedStep {
            user: Some(person.id),
            grants: Some(grants.get()),
            ..IntendedStep::default()
        })
    };
    let permanent = RwSignal::new(false);
    let submission = Submission::new();
    let save = move || {
        let request = UserGrants {
            grants: grants.get(),
            seen: Some(seen.clone()),
            permanent: permanent.get(),
        };
        submission.send(requests::set_grants(person.id, &request), move |_| on_close.run(()));
    };
    let from_groups = person.from_groups.map(|roles| {
        let roles = listed(roles.grants.0.iter().map(grant_in_words), "and");
        view! {
            <p class="muted">
                {format!("From their groups: {roles}. These lapse between single sign-ons, for their tokens too.")}
            </p>
            <Tick
                label="Make them permanent, even if this person leaves the provider"
                checked=permanent
                on_change=move |ticked: bool| permanent.set(ticked)
            />
        }
    });
    view! {
        <Dialog title=format!("Roles of {}", person.name) on_close>
            <Form submission on_submit=save>
                <RoleGrid grants />
                {from_groups}
                <Hindrances step />
                <DialogButtons confirm="Save roles" on_cancel=on_close />
            </Form>
        </Dialog>
    }
}

#[component]
pub fn RoleBadges(grants: Grants) -> impl IntoView {
    let badge = |grant| view! { <Badge tone=Tone::Plain text=grant_in_words(&grant) /> " " };
    grants.0.into_iter().map(badge).collect_view()
}

/// A person's roles, with those that have lapsed marked.
#[component]
pub fn HeldRoles(person: UserView) -> impl IntoView {
    let badge = |grant| {
        view! { <Badge tone=Tone::Caution text=format!("{}, lapsed", grant_in_words(&grant)) /> " " }
    };
    let lapsed = person.grants_with_lapsed().without(&person.grants);
    view! { <RoleBadges grants=person.grants /> {lapsed.0.into_iter().map(badge).collect_view()} }
}

pub fn grant_in_words(Grant { role, game, environment, capacity }: &Grant) -> String {
    let role = role_in_words(*role, *capacity);
    match (game, environment) {
        (Some(game), Some(environment)) => format!("{role} on {game}, in {environment} only"),
        (Some(game), None) => format!("{role} on {game}"),
        (None, _) => role,
    }
}

pub(super) fn role_in_words(role: Role, capacity: Option<Capacity>) -> String {
    capacity.map_or_else(|| role.to_string(), |capacity| format!("{role} for {capacity}"))
}
