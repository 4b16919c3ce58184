//! Writes an event's data as RFC 8785 JSON, without serialising any manifest a second time.
//!
//! A change can hold thousands of manifests, each of which keeps its own canonical text. So the rest
//! of the value is serialised with an empty `put` and empty `bases`, and those two are then filled
//! in. A title cannot pass for either, because a quote inside a JSON string is always escaped.

use std::collections::BTreeMap;
use std::sync::Arc;

use manifests::{Edit, Manifest, Ref, json};
use serde::Serialize;

use crate::event::{
    Alteration, ChangeOpened, ChangeReopened, ChangeRevised, Content, ManifestPublished,
};
use crate::{Event, access_events, drive_events, log_events, setup_events};

impl Event {
    /// The data as it is hashed and stored.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn encode(&self) -> String {
        match self {
            Self::ChangeOpened(opened) => {
                opened.content.within(|content| ChangeOpened { content, ..opened.clone() })
            }
            Self::ChangeReopened(reopened) => {
                reopened.content.within(|content| ChangeReopened { content, ..reopened.clone() })
            }
            Self::ChangeRevised(revised) => match (&revised.content, &revised.alteration) {
                (Some(content), None) => content
                    .within(|hollow| ChangeRevised { content: Some(hollow), ..revised.clone() }),
                (None, Some(alteration)) => alteration
                    .within(|hollow| ChangeRevised { alteration: Some(hollow), ..revised.clone() }),
                (Some(_), Some(_)) | (None, None) => json::canonical(self),
            },
            Self::ManifestPublished(ManifestPublished { environment, manifest }) => {
                let environment = json::canonical(environment);
                format!(r#"{{"environment":{environment},"manifest":{}}}"#, manifest.canonical())
            }
            Self::ChangeSubmitted(_)
            | Self::ChangeApproved(_)
            | Self::ApprovalLapsed(_)
            | Self::ChangeScheduled(_)
            | Self::ChangeUnscheduled(_)
            | Self::ChangeBlocked(_)
            | Self::ChangeSuspended(_)
            | Self::ChangeReturned(_)
            | Self::ChangeRejected(_)
            | Self::ChangeWithdrawn(_)
            | Self::ChangeCommented(_)
            | Self::StopPlaced(_)
            | Self::StopLifted(_)
            | Self::SwitchStarted(_)
            | Self::SwitchEnded(_)
            | Self::ZonePinned(_)
            | Self::ManifestRetired(_)
            | Self::ReleasePublished(_)
            | log_events!()
            | access_events!()
            | setup_events!()
            | drive_events!() => json::canonical(self),
        }
    }
}

/// A value whose JSON has one `bases`, and after it one `put`, either of which may be large.
pub(crate) trait Bulky: Serialize + Sized {
    fn put(&self) -> &[Manifest];

    fn bases(&self) -> &BTreeMap<Ref, u32>;

    /// This value with an empty `put` and empty `bases`.
    fn hollow(&self) -> Self;

    fn canonical(&self) -> String {
        self.within(|hollow| hollow)
    }

    /// The canonical JSON of what `wrap` builds around this value.
    fn within<T: Serialize>(&self, wrap: impl FnOnce(Arc<Self>) -> T) -> String {
        const MARKED: &str = "a hollow value has empty bases, and then an empty put";
        let hollow = json::canonical(&wrap(self.hollow().into()));
        let (start, rest) = hollow.split_once(r#""bases":{}"#).expect(MARKED);
        let (middle, end) = rest.split_once(r#""put":[]"#).expect(MARKED);
        // Refs are ASCII and sort as their text does, so the plain serialiser's text is canonical.
        let bases = serde_json::to_string(self.bases()).expect("a ref serialises as a string");

        let mut pieces = vec![start, r#""bases":"#, &bases, middle, r#""put":["#];
        for (index, manifest) in self.put().iter().enumerate() {
            pieces.extend([if index > 0 { "," } else { "" }, manifest.canonical()]);
        }
        pieces.extend(["]", end]);
        pieces.concat()
    }
}

impl Bulky for Content {
    fn put(&self) -> &[Manifest] {
        &self.edit.put
    }

    fn bases(&self) -> &BTreeMap<Ref, u32> {
        &self.bases
    }

    fn hollow(&self) -> Self {
        let Edit { put: _, remove, zones, ledgers } = &self.edit;
        Self {
            environment: self.environment.clone(),
            title: self.title.clone(),
            edit: Edit {
                put: Vec::new(),
                remove: remove.clone(),
                zones: zones.clone(),
                ledgers: ledgers.clone(),
            },
            bases: BTreeMap::new(),
            approvals: self.approvals,
        }
    }
}

impl Bulky for Alteration {
    fn put(&self) -> &[Manifest] {
        &self.put
    }

    fn bases(&self) -> &BTreeMap<Ref, u32> {
        &self.bases
    }

    fn hollow(&self) -> Self {
        Self { put: Vec::new(), bases: BTreeMap::new(), ..self.clone() }
    }
}
