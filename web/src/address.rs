//! The address of each page. Links are written from an `Address`, and the router in `ui` matches
//! the same paths.

use chrono::NaiveDate;
use events::{ChangeId, EnvironmentId};
use manifests::{Id, Kind, Ref};

use crate::bulk::Task;
use crate::groups::Group;
use crate::targeting::sale::{Purpose, refs_with_commas};
use crate::timeline::{Viewport, Zoom};

#[derive(Debug, Clone, PartialEq)]
pub enum Address {
    Overview,
    Timeline,
    TimelineAround(NaiveDate),
    /// The editor, on a new manifest.
    New(Kind),
    /// The editor, on a new override of these targets.
    NewOverride(Purpose, Targets),
    /// The editor, on a manifest as the user's draft has it.
    Edit(Ref),
    /// The editor, on a manifest of an open change.
    EditIn(ChangeId, Ref),
    /// The editor, on a new manifest that starts as a copy.
    Copy(Ref),
    /// The page that plans the season after this one.
    NextSeason(Id),
    ExtendSeason(Id),
    /// The page that does one thing to all of a selection.
    Bulk(Task, Targets),
    Templates,
    /// The page that makes copies from a template.
    FromTemplate(Id),
    Import,
    /// The import wizard, expecting rows of this kind.
    ImportOf(Kind),
    Catalogue,
    Browse(Group),
    Manifest(Ref),
    Ladders,
    Ladder(Id),
    Changes,
    Change(ChangeId),
    TieIns,
    Releases,
    /// The comparison of this earlier release with the latest.
    CompareWith(u32),
    Servers,
    /// What game servers would get if this change were published.
    ServersWith(ChangeId),
    /// What one player gets.
    Player,
    PlayerWith(ChangeId),
    Fleet,
    Rules,
    Drives,
    Drive(Id),
    /// A drive's lines, with the query that narrows them.
    DriveLines(Id, String),
    DriveImport(Id),
    /// The page that reads one of a drive's recorded reports again.
    DriveRereading(Id, manifests::Digest),
    Log,
    LogOf(Ref),
    People,
    Languages,
    Webhooks,
    Games,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Targets {
    Listed(Vec<Ref>),
    /// The key under which the browser's tab holds a selection that is too long for a URL.
    Stored(String),
}

impl Targets {
    fn in_query(&self) -> String {
        match self {
            Self::Listed(refs) => format!("targets={}", refs_with_commas(refs)),
            Self::Stored(key) => format!("selection={key}"),
        }
    }
}

impl Address {
    /// The page's path in `environment`.
    pub fn within(&self, environment: &EnvironmentId) -> String {
        let page = match self {
            Self::Overview => "overview".into(),
            Self::Timeline => "timeline".into(),
            Self::TimelineAround(day) => {
                let Viewport { from, zoom } = Viewport::around(*day, Zoom::Month);
                format!("timeline?from={from}&zoom={zoom}")
            }
            Self::New(kind) => format!("new/{kind}"),
            Self::NewOverride(purpose, targets) => {
                format!("new/override?for={purpose}&{}", targets.in_query())
            }
            Self::Bulk(task, targets) => format!("bulk/{task}?{}", targets.in_query()),
            Self::Templates => "templates".into(),
            Self::FromTemplate(template) => format!("bulk/{}?template={template}", Task::Copy),
            Self::Edit(reference) => format!("edit/{reference}"),
            Self::EditIn(change, reference) => format!("edit/{reference}?change={change}"),
            Self::Copy(reference) => format!("new/{}?copy={}", reference.kind, reference.id),
            Self::NextSeason(season) => format!("next-season/{season}"),
            Self::ExtendSeason(season) => format!("extend-season/{season}"),
            Self::Import => "import".into(),
            Self::ImportOf(kind) => format!("import?kind={kind}"),
            Self::Catalogue => "catalogue".into(),
            Self::Browse(group) => format!("browse/{}", group.slug),
            Self::Manifest(reference) => format!("catalogue/{reference}"),
            Self::Ladders => "ladders".into(),
            Self::Ladder(ladder) => format!("ladders/{ladder}"),
            Self::Changes => "changes".into(),
            Self::Change(change) => format!("changes/{change}"),
            Self::Releases => "releases".into(),
            Self::TieIns => "tie-ins".into(),
            Self::CompareWith(release) => format!("compare?baseRelease={release}"),
            Self::Languages => "languages".into(),
            Self::Webhooks => "webhooks".into(),
            Self::Servers => "servers".into(),
            Self::ServersWith(change) => format!("servers?change={change}"),
            Self::PlayerWith(change) => format!("player?change={change}"),
            Self::Player => "player".into(),
            Self::Fleet => "fleet".into(),
            Self::Rules => "rules".into(),
            Self::Drives => "drives".into(),
            Self::Drive(drive) => format!("drives/{drive}"),
            Self::DriveLines(drive, query) => format!("drives/{drive}/lines?{query}"),
            Self::DriveImport(drive) => format!("drives/{drive}/import"),
            Self::DriveRereading(drive, report) => format!("drives/{drive}/import?again={report}"),
            Self::Log => "log".into(),
            Self::LogOf(reference) => format!("log?ref={reference}"),
            Self::People => "people".into(),
            Self::Games => "games".into(),
        };
        format!("/g/{environment}/{page}")
    }
}

/// Where someone at `path` lands on switching environment: the same section, but not the same
/// change or manifest, which belong to the environment that they left.
pub fn switched(path: &str, to: &EnvironmentId) -> String {
    let mut segments = path.split('/').skip(4);
    match (segments.next(), segments.next()) {
        (Some("browse"), Some(group)) => format!("/g/{to}/browse/{group}"),
        (None | Some("" | "new" | "edit" | "bulk" | "next-season" | "extend-season"), _) => {
            Address::Overview.within(to)
        }
        (Some(section), _) => format!("/g/{to}/{section}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn switching_environment_keeps_the_section_and_drops_the_rest() {
        let prod = "vanguard/prod".parse().unwrap();
        let dev = "vanguard/dev".parse().unwrap();
        let review = Address::Change(ChangeId(31)).within(&prod);
        assert_eq!(switched(&review, &dev), "/g/vanguard/dev/changes");
        assert_eq!(switched("/g/vanguard/prod/", &dev), "/g/vanguard/dev/overview");
        assert_eq!(switched("/g/vanguard/prod/edit/event/gala", &dev), "/g/vanguard/dev/overview");
        assert_eq!(switched("/g/vanguard/prod/browse/shop", &dev), "/g/vanguard/dev/browse/shop");
    }
}
