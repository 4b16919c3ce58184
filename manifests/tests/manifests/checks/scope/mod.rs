//! Looking only at what a change can affect gives what reading the whole catalogue gives.
//!
//! Each test follows chains of random edits, so that a catalogue inherits its indexes and is often
//! faulty. It compares with a catalogue that is built from scratch and inherits nothing.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use almanac_manifests::kinds::TieIn;
use almanac_manifests::time::{ZoneName, ZoneRules, tzdb};
use almanac_manifests::visibility::CatalogueAt;
use almanac_manifests::{Catalogue, Edit, Finding, Kind, Link, Manifest, Ref, checks};
use serde_json::json;

use super::NOW;
use crate::support::{catalogue, instant, manifest};

mod author;

use author::Author;

const CHAINS: usize = 20;
const EDITS_IN_A_CHAIN: usize = 60;

/// The same for every test. Reading manifests is slow, so they are written once.
static EDITS: LazyLock<Vec<Vec<Edit>>> = LazyLock::new(|| {
    let mut author = Author::seeded();
    (0..CHAINS).map(|_| chain(&mut author)).collect()
});

/// A large first edit, and then small ones.
fn chain(author: &mut Author) -> Vec<Edit> {
    let mut catalogue = Catalogue::default();
    let edits = (0..EDITS_IN_A_CHAIN).map(|number| {
        let size = if number == 0 { 110 } else { author.pick(&[1, 1, 1, 2, 4]) };
        let mut edit = Edit::default();
        for reference in (0..size).map(|_| author.any_ref()).collect::<BTreeSet<_>>() {
            match (author.below(12), catalogue.get(&reference)) {
                (0 | 1, _) => edit.remove.push(reference),
                (2, Some(same)) => edit.put.push(same.checked().unwrap()),
                _ => edit.put.push(author.manifest(&reference)),
            }
        }
        if author.one_in(40) {
            let berlin: ZoneName = "Europe/Berlin".parse().unwrap();
            let rules = author.pick(&[tzdb::rules(&berlin), all_in_tokyo(&berlin)]);
            edit.zones.insert(berlin, rules.unwrap());
        }
        let edit = catalogue.pin_zones(&edit, tzdb::rules);
        catalogue = catalogue.edited(&edit);
        edit
    });
    edits.collect()
}

fn all_in_tokyo(_: &ZoneName) -> Option<Arc<ZoneRules>> {
    tzdb::rules(&"Asia/Tokyo".parse().unwrap())
}

fn from_scratch(catalogue: &Catalogue) -> Catalogue {
    let put = catalogue.manifests().cloned().collect();
    let zones = catalogue.zones().map(|(name, rules)| (name.clone(), rules.clone())).collect();
    Catalogue::default().edited(&Edit { put, zones, ..Edit::default() })
}

/// Calls `compare` with edits and the catalogues before them. It skips some, so that a catalogue
/// also inherits from further back than its parent.
fn for_each_edit(mut compare: impl FnMut(&Catalogue, &Edit)) {
    for edits in EDITS.iter() {
        let mut before = Catalogue::default();
        for (number, edit) in edits.iter().enumerate() {
            if number % 20 < 18 {
                compare(&before, edit);
            }
            before = before.edited(edit);
        }
    }
}

fn refs<'a>(manifests: impl IntoIterator<Item = &'a Manifest>) -> BTreeSet<&'a Ref> {
    manifests.into_iter().map(|manifest| &manifest.reference).collect()
}

#[test]
fn the_findings_are_those_of_a_full_scan() {
    let mut met = BTreeSet::new();
    let mut met_overridden = BTreeSet::new();
    for_each_edit(|before, edit| {
        let findings = checks::findings(before, edit, instant(NOW));
        let expected = checks::findings_of_a_full_scan(&from_scratch(before), edit, instant(NOW));
        assert_eq!(findings, expected, "{}", json!([edit.put, edit.remove]));
        let is_overridden = |finding: &&Finding| finding.message.contains(" as altered by ");
        met_overridden
            .extend(findings.iter().filter(is_overridden).map(|finding| finding.code.clone()));
        met.extend(findings.into_iter().map(|finding| finding.code));
    });
    // These are all the codes but those of limits, which no small catalogue reaches.
    let codes = "after-the-end cause-not-full charity-cadence clock-change \
        cosmetic-affects-gameplay currency-dropped duplicate-settings embargo-leak \
        exclusive-on-sale finished-season-rewritten fractional-price higher-rank-pays-less id-clash \
        in-the-past invalid-config late-reveal licence-expiring live-window-cut missing-feature \
        missing-reference missing-translation never-occurs opens-late out-of-rotation outlier \
        outside-licence paid-value-reduced pledge-reduced price-out-of-bounds rank-raised \
        rank-reward-reduced rotation-member running-dry schedule-cycle season-gap season-overlap \
        sku-at-two-prices undeclared unusable-anchor attribute-type experiment-reshuffled \
        nothing-to-discount override-clash override-masks segment-cycle \
        claim-period-shortened code-shared gift-never-ends gift-raised gift-unlocked goal-moved \
        limit-never-renews loot-cycle loot-nested-pity odds-changed sold-off-the-air";
    let unmet: Vec<_> = codes.split_whitespace().filter(|code| !met.contains(*code)).collect();
    assert!(unmet.len() <= 2, "no edit led to {unmet:?}");
    assert!(met_overridden.len() >= 18, "overridden results led only to {met_overridden:?}");
}

/// Random edits seldom find this, since few faults turn on the hours by which zones differ.
#[test]
fn new_zone_rules_can_put_any_manifest_at_fault() {
    let schedule = json!({ "type": "once", "zone": "Europe/Berlin", "start": "2027-03-01T10:00" });
    let fields = json!({ "schedule": schedule, "revealAt": "2027-03-01T09:00:00Z" });
    let before = catalogue(&[manifest("event/a", fields)]);
    let berlin = "Europe/Berlin".parse().unwrap();
    let rules = all_in_tokyo(&berlin).unwrap();
    let edit = Edit { zones: [(berlin, rules)].into(), ..Edit::default() };
    let findings = checks::findings(&before, &edit, instant(NOW));
    assert_eq!(findings[0].code, "embargo-leak");
}

#[test]
fn old_faults_use_up_no_guesses() {
    let event =
        |id: usize, mode| manifest(&format!("event/{id:02}"), json!({ "spec": { "mode": mode } }));
    let mut published: Vec<_> = (0..20).map(|id| event(id, "gone")).collect();
    published.push(manifest("mode/horde", json!({})));
    let edit = Edit { put: vec![event(99, "hord")], ..Edit::default() };
    let findings = checks::findings_of_a_full_scan(&catalogue(&published), &edit, instant(NOW));
    assert!(findings[0].message.ends_with(r#"did you mean "horde"?"#), "{}", findings[0]);
}

#[test]
fn what_a_catalogue_inherits_is_what_it_would_work_out() {
    for_each_edit(|catalogue, edit| {
        let fresh = from_scratch(catalogue);
        assert_eq!(catalogue.steps_to_follow_configs(), fresh.steps_to_follow_configs());
        let embargoed = catalogue.manifests().filter(|manifest| manifest.reveal_at.is_some());
        assert_eq!(refs(catalogue.embargoed()), refs(embargoed));
        for manifest in catalogue.manifests() {
            assert!(catalogue.places_alike(&fresh, manifest));
            assert_eq!(catalogue.rotations(manifest), fresh.rotations(manifest));
            assert_eq!(catalogue.is_circular(manifest), fresh.is_circular(manifest));
            assert!(catalogue.links(manifest).eq(fresh.links(manifest)));
        }
        for target in edit.refs() {
            let mentions_it =
                |manifest: &&Manifest| fresh.mentions(manifest).any(|link| link.target == *target);
            let expected = refs(fresh.manifests().filter(mentions_it));
            assert_eq!(refs(catalogue.mentioning(target)), expected);
        }
        // The catalogue remembers the last stops. These repeat them, add to them, drop one and swap one.
        let some: Vec<_> = catalogue.refs().step_by(7).take(3).collect();
        for places in [&[0][..], &[0], &[0, 1], &[0], &[0, 1], &[0, 2], &[]] {
            let stops = || places.iter().filter_map(|place: &usize| some.get(*place).copied());
            let view = CatalogueAt::new(catalogue, instant(NOW)).with_stops(stops());
            let expected = fresh.taken_down_by(stops());
            assert!(view.stopped().iter().eq(expected.iter().copied()));
            // An override can alter what its target needs.
            let is_plain =
                |manifest: &&Manifest| fresh.alterations_of(&manifest.reference).next().is_none();
            for manifest in catalogue.manifests().filter(is_plain) {
                assert_eq!(
                    view.visibility(manifest).is_stopped,
                    expected.contains(&manifest.reference)
                );
            }
        }
    });
}

#[test]
fn what_is_retimed_or_played_in_an_altered_mode_is_what_a_full_scan_finds() {
    for_each_edit(|before, edit| {
        before.warm_up();
        let after = &before.edited(edit);
        for (one, other) in [(before, after), (after, before)] {
            let is_altered = |manifest: &Manifest| other.get(&manifest.reference) != Some(manifest);
            let retimed = one
                .manifests()
                .filter(|manifest| is_altered(manifest) || !one.places_alike(other, manifest));
            let sources =
                retimed.flat_map(|manifest| one.rotations(manifest).iter().chain([manifest]));
            assert_eq!(refs(one.sources_retimed(other)), refs(sources));

            let played =
                one.manifests().filter(|played| one.mode_of(played).is_some_and(is_altered));
            assert_eq!(one.played_in_modes_altered_by(other), Vec::from_iter(played));
        }
    });
}

#[test]
fn the_outdated_zones_are_those_of_a_full_scan() {
    let mut met = 0;
    for_each_edit(|before, edit| {
        let updates = from_scratch(before).edited(edit).zone_updates(all_in_tokyo, instant(NOW));
        let moved = updates.iter().flat_map(|update| &update.moves).map(|moved| &moved.reference);
        let written = refs(&edit.put);
        let expected: Vec<_> = moved.filter(|moved| written.contains(moved)).collect();
        let findings = checks::outdated_zones(before, edit, all_in_tokyo, instant(NOW));
        assert_eq!(
            Vec::from_iter(findings.iter().flat_map(|finding| &finding.reference)),
            expected
        );
        met += expected.len();
    });
    assert!(met > 100, "{met}");
}

/// Adds what the refs so far reach, until that adds nothing.
fn reached_by_a_full_scan(before: &Catalogue, edit: &Edit) -> BTreeSet<Ref> {
    let after = before.edited(edit);
    let mut reached: BTreeSet<_> = edit.refs().cloned().collect();
    loop {
        let known = reached.clone();
        for manifest in before.manifests().chain(after.manifests()) {
            let names_a_segment =
                |link: &Link| link.target.kind == Kind::Segment && known.contains(&link.target);
            let rotations = || before.rotations(manifest).iter().chain(after.rotations(manifest));
            let is_retimed = manifest.kind().is_of_targeting()
                && manifest.kind() != Kind::Segment
                && (rotations().any(|rotation| known.contains(&rotation.reference))
                    || rotations()
                        .chain([manifest])
                        .any(|source| !before.places_alike(&after, source)));
            if is_retimed || manifest.links().iter().any(names_a_segment) {
                reached.insert(manifest.reference.clone());
            }
            if known.contains(&manifest.reference) {
                reached.extend(
                    manifest.alterations().into_iter().flat_map(|own| own.alteration.targets),
                );
            }
        }
        if reached == known {
            return reached;
        }
    }
}

#[test]
fn the_sign_offs_are_those_of_every_tie_in_that_is_touched() {
    let mut met = 0;
    for_each_edit(|before, edit| {
        let after = before.edited(edit);
        let tie_ins = || [before, &after].into_iter().flat_map(Catalogue::of_kind::<TieIn>);
        let claiming =
            tie_ins().filter(|(tie_in, _)| edit.refs().any(|of| *of == tie_in.reference));
        let claimed: Vec<_> =
            claiming.flat_map(|(_, spec)| &spec.items).map(|item| item.to_ref()).collect();
        let reached = reached_by_a_full_scan(before, edit);
        let touched = reached.iter().chain(&claimed).collect();
        let concerned = tie_ins().filter(|(tie_in, spec)| spec.is_touched(tie_in, &touched));
        let expected: BTreeSet<_> =
            concerned.flat_map(|(_, spec)| spec.sign_offs.clone()).collect();
        assert_eq!(before.sign_offs(edit), expected);
        let writes_a_tie_in = edit.refs().any(|reference| reference.kind == Kind::TieIn);
        met += usize::from(!expected.is_empty() && !writes_a_tie_in);
    });
    assert!(met > 20, "{met}");
}
