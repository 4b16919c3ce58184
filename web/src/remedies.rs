//! The edits that fix a finding, which the console offers as buttons.

use std::collections::BTreeMap;

use manifests::kinds::{Ladder, Rotation};
use manifests::{Finding, Ref, json};
use serde_json::{Value, json};

/// The manifests that `findings` say are left with neither a rotation nor a schedule.
pub fn left_behind(findings: &[Finding]) -> Vec<Ref> {
    let left = findings.iter().filter(|finding| finding.code == Rotation::LEFT_BEHIND);
    left.filter_map(|finding| finding.reference.clone()).collect()
}

/// "Retire the offer with it", or "Retire the 3 offers with it".
pub fn retire_label(left: &[Ref]) -> String {
    let what = match left {
        [only] => only.kind.noun(),
        [first, ..] if left.iter().all(|other| other.kind == first.kind) => {
            format!("{} {}", left.len(), first.kind.plural().to_lowercase())
        }
        _ => format!("{} manifests", left.len()),
    };
    format!("Retire the {what} with it")
}

/// The seasons for which restoring the published ranks would fix a ladder's `findings`, grouped by
/// the label of the button that does so.
pub fn ranks_to_keep(findings: &[Finding]) -> BTreeMap<&'static str, Vec<Ref>> {
    let mut seasons: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for finding in findings.iter().filter(|finding| !finding.related.is_empty()) {
        let label = match finding.code.as_str() {
            Ladder::RANKS_REWRITTEN => "Keep the ranks of finished seasons",
            Ladder::RANK_RAISED => "Change the ranks from next season",
            // A reward names a rank that has been renamed or dropped.
            "invalid-value" => "Keep the ranks of the rewarded seasons",
            _ => continue,
        };
        seasons.entry(label).or_default().extend(finding.related.iter().cloned());
    }
    seasons
}

/// Gives each of `seasons`, in the ladder `edited`, the ranks that it has in `published`.
pub fn keep_ranks(edited: &mut Value, published: &Value, seasons: &[Ref]) {
    let entries_of = |ladder: &Value| ladder["spec"]["seasonRanks"].as_array().cloned();
    let had = entries_of(published).unwrap_or_default();
    let mut entries = entries_of(edited).unwrap_or_default();
    for season in seasons.iter().map(|season| Value::from(season.id.as_str())) {
        let names_it =
            |entry: &&Value| entry["seasons"].as_array().is_some_and(|all| all.contains(&season));
        let source = had.iter().find(names_it).unwrap_or(&published["spec"]);
        let all_ranks = |holder: &Value| json::canonical(&[&holder["ranks"], &holder["topRank"]]);
        for named in entries.iter_mut().filter_map(|entry| entry.get_mut("seasons")?.as_array_mut())
        {
            named.retain(|other| *other != season);
        }
        let alike = entries.iter_mut().find(|entry| all_ranks(entry) == all_ranks(source));
        match alike.and_then(|entry| entry.get_mut("seasons")?.as_array_mut()) {
            Some(named) => named.push(season),
            None => {
                let mut own = json!({ "seasons": [season], "ranks": source["ranks"] });
                if let Some(top) = source.get("topRank") {
                    own["topRank"] = top.clone();
                }
                entries.push(own);
            }
        }
    }
    entries.retain(|entry| entry["seasons"] != json!([]));
    edited["spec"]["seasonRanks"] = entries.into();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_season_gets_back_the_ranks_that_it_is_published_with() {
        let ranks = |gold: u32| json!([{ "id": "Gold", "minRating": gold }]);
        let own = |seasons: &[&str], gold| json!({ "seasons": seasons, "ranks": ranks(gold) });
        let published = json!({ "spec": { "ranks": ranks(2), "seasonRanks": [own(&["s1"], 1)] } });
        let mut edited = json!({ "spec": { "ranks": ranks(3), "seasonRanks": [own(&["s1"], 9)] } });
        let seasons = ["season/s1", "season/s2", "season/s3"].map(|season| season.parse().unwrap());
        keep_ranks(&mut edited, &published, &seasons);
        let kept = [own(&["s1"], 1), own(&["s2", "s3"], 2)];
        assert_eq!(edited["spec"], json!({ "ranks": ranks(3), "seasonRanks": kept }));
    }
}
