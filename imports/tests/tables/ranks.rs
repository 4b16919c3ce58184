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
