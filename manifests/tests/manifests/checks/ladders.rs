use almanac_manifests::read;
use almanac_manifests::rules::{CatalogueAt, Question, Rank};

use super::*;

fn ranks(edges: &[(&str, u32)]) -> Value {
    edges.iter().map(|(id, rating)| json!({ "id": id, "minRating": rating })).collect()
}

fn with_gold_at(rating: u32) -> Value {
    ranks(&[("Silver", 0), ("Gold", rating)])
}

fn gems(season: &str, rank: &str, quantity: u32) -> Value {
    json!({ "season": season, "rank": rank, "rewards": [{ "item": "gem", "quantity": quantity }] })
}

/// Gold begins at 1500, and earns 200 gems in each season.
fn ladder() -> Manifest {
    let rewards = ["past", "running", "next"].map(|season| gems(season, "Gold", 200));
    spec("ladder/duel", &json!({ "ranks": with_gold_at(1500), "rewards": rewards }))
}

fn game(ladder: Manifest) -> Vec<Manifest> {
    let season = |id, start| timed(&format!("season/{id}"), start, "P1M", &json!({}));
    vec![
        season("past", "2026-12-15T00:00"),
        season("running", "2027-01-15T00:00"),
        season("next", "2027-02-15T00:00"),
        cosmetic("gem"),
        cosmetic("crown"),
        ladder,
    ]
}

/// The ladder with other ranks. The seasons in `keeping` keep the old ones.
fn reranked(ranks: Value, keeping: &[&str]) -> Manifest {
    let own =
        (!keeping.is_empty()).then(|| json!([{ "seasons": keeping, "ranks": with_gold_at(1500) }]));
    amended(&amended(&ladder(), "/spec/seasonRanks", own), "/spec/ranks", ranks)
}

/// Each finding about the ladder, as its code and the seasons that it names.
fn said(put: &[Manifest], remove: &[&str]) -> Vec<String> {
    let mut findings = all_found_by(&game(ladder()), put, remove);
    findings.retain(|finding| finding.reference == Some(ladder().reference.clone()));
    let told = |finding: &Finding| format!("{} {}", finding.code, finding.related[0].id);
    findings.iter().map(told).collect()
}

#[test]
fn a_finished_season_must_keep_its_ranks_and_a_running_one_should() {
    let both = ["finished-season-rewritten past", "rank-raised running"];
    assert_eq!(said(&[reranked(with_gold_at(1700), &[])], &[]), both);
    assert_eq!(said(&[reranked(with_gold_at(1400), &[])], &[]), both[..1]);
    assert_eq!(said(&[reranked(with_gold_at(1700), &["past"])], &[]), both[1..]);
    assert_eq!(said(&[reranked(with_gold_at(1400), &["past"])], &[]), NONE);
    assert_eq!(said(&[reranked(with_gold_at(1700), &["past", "running"])], &[]), NONE);

    let kept = game(reranked(with_gold_at(1700), &["past"]));
    let forgotten = [reranked(with_gold_at(1700), &[])];
    assert_eq!(found_by("finished-season-rewritten", &kept, &forgotten, &[]), ["ladder/duel"]);
}

#[test]
fn the_rank_rule_answers_by_the_ranks_of_the_season() {
    let catalogue = catalogue(&game(reranked(with_gold_at(1700), &["past", "running"])));
    let standing = |season: Option<&str>, at| {
        let season = season.map(|id| id.parse().unwrap());
        let question = Rank { ladder: "duel".parse().unwrap(), rating: 1600.0, season };
        let answer = question.answer(&CatalogueAt::new(&catalogue, instant(at))).unwrap();
        format!("{} {}", answer.rank, answer.rewards.first().map_or(0, |award| award.quantity))
    };
    assert_eq!(standing(Some("past"), NOW), "Gold 200");
    assert_eq!(standing(Some("next"), NOW), "Silver 0");
    assert_eq!(standing(None, NOW), "Gold 0");
    assert_eq!(standing(None, "2027-02-15T00:00Z"), "Silver 0");
}

#[test]
fn a_rating_that_would_earn_less_than_was_promised_is_a_risk() {
    let paying = |[past, running, next]: [u32; 3]| {
        let rewards = [("past", past), ("running", running), ("next", next)];
        amended(
            &ladder(),
            "/spec/rewards",
            json!(rewards.map(|(season, count)| gems(season, "Gold", count))),
        )
    };
    assert_eq!(said(&[paying([200, 199, 200])], &[]), ["rank-reward-reduced running"]);
    assert_eq!(said(&[paying([199, 200, 200])], &[]), ["rank-reward-reduced past"]);
    assert_eq!(said(&[paying([200, 201, 199])], &[]), NONE);
    assert_eq!(
        said(&[], &["ladder/duel"]),
        ["rank-reward-reduced past", "rank-reward-reduced running"]
    );
    let unpaid_top = reranked(ranks(&[("Silver", 0), ("Gold", 1500), ("Star", 1600)]), &["past"]);
    assert_eq!(said(&[unpaid_top], &[])[0], "rank-reward-reduced running");
}

#[test]
fn a_higher_rank_that_pays_less_is_a_warning() {
    let warned = |rewards: Value| {
        let ladder = amended(&ladder(), "/spec/rewards", rewards);
        found("higher-rank-pays-less", &game(ladder)).len()
    };
    assert_eq!(warned(json!([gems("next", "Silver", 200), gems("next", "Gold", 199)])), 1);
    assert_eq!(warned(json!([gems("running", "Silver", 200)])), 1);
    assert_eq!(warned(json!([gems("next", "Silver", 200), gems("next", "Gold", 200)])), 0);
    assert_eq!(warned(json!([gems("past", "Silver", 200)])), 0);
    let crown = json!({ "season": "next", "rank": "Gold", "rewards": [{ "item": "crown" }] });
    assert_eq!(warned(json!([gems("next", "Silver", 200), crown])), 0);
}

#[test]
fn a_seasons_own_ranks_are_read_as_strictly_as_the_ladders() {
    let mut written = ladder().json().clone();
    written["spec"]["seasonRanks"] = json!([
        { "seasons": ["past"], "ranks": ranks(&[("Iron", 5), ("Tin", 5)]) },
        { "seasons": ["next", "next"], "ranks": with_gold_at(1) },
    ]);
    let paths: Vec<_> =
        read::manifest(&written).unwrap_err().into_iter().map(|fault| fault.path).collect();
    let expected = [
        "/spec/seasonRanks/0/ranks/1/minRating",
        "/spec/seasonRanks/1/seasons/1",
        "/spec/rewards/0/rank",
    ];
    assert_eq!(paths, expected);
}
