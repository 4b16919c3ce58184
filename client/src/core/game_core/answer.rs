//! A verified answer, and what is left of it as its windows end.

use std::collections::HashMap;

use chrono::TimeDelta;
use manifests::Digest;
use manifests::answer::Answer;
use manifests::visibility::edges_for;
use serde::{Deserialize, Serialize};

use crate::{Instant, Kind, ListedWindow, Player, Ref, Resolution, Signed};

/// The body of `POST E/resolve`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Request {
    pub player: Player,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kinds: Option<Vec<Kind>>,
}

impl Request {
    /// Whether the answer to this may stand in for the answer to `wanted`. One for another build may
    /// not, since it could tell an updated game to update.
    pub fn serves(&self, wanted: &Self) -> bool {
        self.player.id == wanted.player.id
            && self.player.build == wanted.player.build
            && self.kinds == wanted.kinds
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a player's maps have text for keys")
    }
}

/// Answers of one version differ only in their `at`. An ETag would say the same, but is not signed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Version {
    epoch: u32,
    log_position: u64,
    request: Digest,
    valid_until: Instant,
    is_from_disk: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Saved {
    pub request: String,
    pub signatures: String,
    pub etag: String,
    pub body: String,
    pub clock_lead_ms: i64,
}

#[derive(Debug)]
pub(crate) struct HeldAnswer {
    pub(super) answer: Answer,
    pub(super) signed: Signed,
    pub(super) request: Request,
    /// How far Almanac's clock was ahead of the device's. A phone's clock is often set by hand.
    clock_lead: TimeDelta,
    pub(super) is_from_disk: bool,
    /// When each available ref ceases to be. None is never, as far as this answer says.
    ends: HashMap<String, Option<Instant>>,
}

impl HeldAnswer {
    pub(super) fn new(
        answer: Answer,
        signed: Signed,
        request: Request,
        clock_lead: TimeDelta,
    ) -> Self {
        let mut of_windows = HashMap::<&str, Option<Instant>>::new();
        for window in &answer.resolution.windows {
            let end = end_of(window, &request.player);
            of_windows
                .entry(&window.reference)
                .and_modify(|latest| *latest = latest.zip(end).map(|(one, other)| one.max(other)))
                .or_insert(end);
        }
        let with_its_end = |reference: &String| {
            (reference.clone(), of_windows.get(reference.as_str()).copied().flatten())
        };
        // With `kinds`, what those refer to is not listed in `available`, and is available all the same.
        let ends = answer.resolution.manifests.keys().map(with_its_end).collect();
        Self { answer, signed, request, clock_lead, is_from_disk: false, ends }
    }

    /// The time on Almanac's clock when the device's says `now`. It is never before the answer.
    pub fn almanacs_time(&self, now: Instant) -> Instant {
        self.led(now).max(self.answer.resolution.at)
    }

    /// Whether the device's clock is still inside the span for which the answer holds.
    pub fn is_current(&self, now: Instant) -> bool {
        let Resolution { at, valid_until, .. } = self.answer.resolution;
        (at..valid_until).contains(&self.led(now))
    }

    fn led(&self, now: Instant) -> Instant {
        now.checked_add_signed(self.clock_lead).unwrap_or(now)
    }

    pub(super) fn version(&self) -> Version {
        let Answer { epoch, log_position, request, .. } = self.answer;
        Version {
            epoch,
            log_position,
            request,
            valid_until: self.answer.resolution.valid_until,
            is_from_disk: self.is_from_disk,
        }
    }

    pub fn to_saved(&self) -> Vec<u8> {
        let saved = Saved {
            request: self.request.to_json(),
            signatures: self.signed.signatures.clone(),
            etag: self.signed.etag.clone(),
            body: String::from_utf8_lossy(&self.signed.bytes).into_owned(),
            clock_lead_ms: self.clock_lead.num_milliseconds(),
        };
        serde_json::to_vec(&saved).expect("a saved answer is only text and a number")
    }

    /// Whether its kind was asked for, or it came along because something refers to it.
    pub fn covers(&self, reference: &Ref) -> bool {
        self.request.kinds.as_ref().is_none_or(|kinds| kinds.contains(&reference.kind))
            || self.ends.contains_key(&reference.to_string())
    }

    pub fn is_available(&self, reference: &str, at: Instant) -> bool {
        self.ends.get(reference).is_some_and(|end| end.is_none_or(|end| at < end))
    }

    pub fn running(&self, at: Instant) -> impl Iterator<Item = &ListedWindow> {
        let windows = self.answer.resolution.windows.iter();
        windows
            .filter(move |window| end_of(window, &self.request.player).is_none_or(|end| at < end))
    }

    pub fn next_end(&self, at: Instant) -> Option<Instant> {
        self.running(at).filter_map(|window| end_of(window, &self.request.player)).min()
    }

    pub fn theme(&self, at: Instant) -> Option<String> {
        let theme = self.answer.resolution.theme.clone();
        theme.filter(|id| !self.has_ended(&format!("{}/{id}", Kind::Theme), at))
    }

    /// The resolution, less what has ended by `at`.
    pub fn left_at(&self, at: Instant) -> Resolution {
        let mut left = self.answer.resolution.clone();
        left.available.retain(|reference| !self.has_ended(reference, at));
        left.manifests.retain(|reference, _| !self.has_ended(reference, at));
        left.windows = self.running(at).cloned().collect();
        left.theme = self.theme(at);
        left.claimable.retain(|open| at < open.claim.until);
        left
    }

    fn has_ended(&self, reference: &str, at: Instant) -> bool {
        self.ends.contains_key(reference) && !self.is_available(reference, at)
    }
}

fn end_of(ListedWindow { window, .. }: &ListedWindow, player: &Player) -> Option<Instant> {
    let [_, end] = edges_for(&window.extent, player.utc_offset);
    end.or(window.extent.end)
}
