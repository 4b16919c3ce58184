//! A partner's items reach players only when and where the licence allows.

use super::{Scope, when};
use crate::catalogue::Lookup;
use crate::kinds::{Ladder, Licence, TieIn};
use crate::time::{Instant, Span};
use crate::{Audience, Finding, Id, Kind, Link, Manifest, listed};

pub(super) fn outside(scope: Scope) -> Vec<Finding> {
    let Scope { catalogue, now, .. } = scope;
    let mut findings = Vec::new();
    // What an override hands out is judged in its targets, whose times and audiences limit it too.
    for giver in scope.manifests().filter(|giver| !giver.kind().is_of_targeting()) {
        for link in scope.mentions(giver).filter(|link| gives(giver, link)) {
            for manifest in catalogue.look_up(Lookup::Licensing(link.target.clone())) {
                let Some(tie_in) = manifest.spec_as::<TieIn>() else { continue };
                let handout = Handout { scope, giver, link };
                findings.extend(handout.breach(tie_in, now).map(|breach| {
                    let message = format!(
                        "{} is licensed through {} {breach}",
                        link.target, manifest.reference
                    );
                    let finding = Finding::error("outside-licence", &link.path, message);
                    finding.about(&giver.reference).with(&link.target).with(&manifest.reference)
                }));
            }
        }
    }
    findings
}

pub(super) fn expiring(scope: Scope) -> Vec<Finding> {
    let now = scope.now;
    let warning = |(manifest, tie_in): (&Manifest, &TieIn)| {
        let end = tie_in.licence.as_ref().filter(|licence| licence.expires_soon(now))?.end?;
        let message = format!("its licence ends on {}; renew it, or let it run out", when(end));
        Some(
            Finding::warning("licence-expiring", "/spec/licence/end", message)
                .about(&manifest.reference),
        )
    };
    scope.of_kind().filter_map(warning).collect()
}

/// Whether `link` hands an item to players. Every reward and every item on sale is an `item` field.
/// What a config does with an item cannot be known, so it is taken to hand the item out.
fn gives(giver: &Manifest, link: &Link) -> bool {
    link.target.kind == Kind::Item
        && (giver.kind() == Kind::Config
            || link.path.ends_with("/item") && link.path != "/spec/cost/item")
}

/// One place where an item is offered or awarded.
struct Handout<'a> {
    scope: Scope<'a>,
    giver: &'a Manifest,
    link: &'a Link,
}

impl Handout<'_> {
    fn breach(&self, tie_in: &TieIn, now: Instant) -> Option<String> {
        let unlimited = Licence::default();
        let Licence { start, end, regions } = tie_in.licence.as_ref().unwrap_or(&unlimited);
        // What has already happened cannot be mended, so only the time from now on counts.
        if let Some(start) =
            start.filter(|start| now < *start && self.happens(Span { from: now, to: *start }))
        {
            return Some(format!(
                "from {}, and this hands it out sooner; schedule it inside the licence",
                when(start)
            ));
        }
        if let Some(end) = end.filter(|end| self.happens(Span::after(now.max(*end)))) {
            return Some(format!(
                "until {}, and this hands it out later; schedule it inside the licence",
                when(end)
            ));
        }
        let platform = tie_in.platform.as_slice();
        let (allowed, field) = if !self.stays_within(platform, |audience| &audience.platforms) {
            (platform, "platforms")
        } else if !self.stays_within(regions, |audience| &audience.regions) {
            (&regions[..], "regions")
        } else {
            return None;
        };
        let is_ahead = self.happens(Span::after(now));
        is_ahead.then(|| {
            format!(
                "for {} only; limit this manifest's audience to those {field}",
                listed(allowed, "and")
            )
        })
    }

    /// Whether the item is handed out during `span`. A ladder is always available, but hands out
    /// each reward for one season.
    fn happens(&self, span: Span) -> bool {
        let Scope { catalogue, version, overrides, .. } = self.scope;
        let season = self.giver.spec_as::<Ladder>().and_then(|ladder| {
            let index: usize = self.link.path.split('/').nth(3)?.parse().ok()?;
            let (season, _) = catalogue.find(&ladder.rewards.get(index)?.season)?;
            Some(season)
        });
        let timed = season.unwrap_or(self.giver);
        match version {
            Some(version) => version.of.applies_with(&[timed], span, overrides),
            None => {
                catalogue.is_always_available(timed)
                    || catalogue.first_window(timed, span).is_some()
            }
        }
    }

    /// Whether the item reaches only the `allowed` platforms or regions. A reward is limited by its
    /// item's audience too, but an offer or a DLC is on sale to all of its own audience.
    fn stays_within(&self, allowed: &[Id], along: fn(&Audience) -> &Vec<Id>) -> bool {
        let Scope { catalogue, version, .. } = self.scope;
        let is_within = |manifest: &Manifest| {
            let plain = catalogue.audience_through(manifest, manifest);
            let reached = match version {
                Some(version) => plain.and_then(|audience| version.of.narrowing(audience)),
                None => plain,
            };
            reached.is_none_or(|audience| {
                let reached = along(&audience);
                !reached.is_empty() && reached.iter().all(|id| allowed.contains(id))
            })
        };
        let rotations = catalogue.rotations(self.giver);
        let is_sold = matches!(self.giver.kind(), Kind::Offer | Kind::Dlc);
        let item = catalogue.get(&self.link.target).filter(|_| !is_sold);
        allowed.is_empty()
            || is_within(self.giver)
            || item.is_some_and(is_within)
            || !rotations.is_empty() && rotations.iter().all(is_within)
    }
}
