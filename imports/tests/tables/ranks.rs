//! Ladders' ranks and claim periods.

use super::*;

#[test]
fn ranks_are_read_from_numbered_columns_with_a_top_rank_and_a_claim_period() {
    let file = "Name,Rank 1,Rank 1 rating,Rank 2,Rank 2 name,Rank 2 rating,Top rank,Top N,Claim period\n\
                Duel,Bronze,0,Gold,Gold League,1500,Legend,500,21\n";
    let ladder = &whole(&import(file, &json!({ "kind": "ladder" })))[0];
    let expected = json!({
        "ranks": [{ "id": "Bronze", "minRating": 0 }, { "id": "Gold", "name": "Gold League", "minRating": 1500 }],
        "topRank": { "id": "Legend", "best": 500 },
        "claimDays": 21,
    });
    assert_eq!(manifests::json::canonical(&ladder["spec"]), manifests::json::canonical(&expected));
}

#[test]
fn a_table_of_tiers_gives_its_pass_one_claim_period() {
    let options = json!({ "kind": "battlePass", "pass": "spring", "season": "spring" });
    let tiers = |first: &str, second: &str| {
        import(
            format!("Tier,XP,Free,Claim days\n1,100,gems,{first}\n2,100,gems,{second}\n"),
            &options,
        )
    };
    assert_eq!(whole(&tiers("21", ""))[0]["spec"]["claimDays"], 21);
    assert_eq!(whole(&tiers("", "3 weeks"))[0]["spec"]["claimDays"], 21);
    assert!(tiers("21", "7").manifests().is_empty());
}
