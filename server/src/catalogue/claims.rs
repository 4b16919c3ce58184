//! Until when the payouts of passes and ladders can be claimed.

use api::{ClaimPeriod, Page};
use axum::Json;
use axum::extract::State;
use events::ChangeId;
use manifests::kinds::{OfKind, Season};
use manifests::payouts::Claim;
use manifests::{Catalogue, Ref};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::changes::unless_published;
use crate::http::{Db, Paging, Params, Result, Scope, Table};

pub fn routes() -> Table {
    Table::default().on("GET E/claims", list, "Lists the claim periods of passes and ladders")
}

#[derive(Deserialize, JsonSchema)]
struct ClaimFilter {
    /// Only those of this pass or ladder.
    #[serde(rename = "ref")]
    reference: Option<Ref>,
    /// An open change to apply. With no `ref`, only the periods that it sets or moves are listed, which
    /// for any other change is none.
    change: Option<ChangeId>,
    #[serde(flatten)]
    paging: Paging,
}

async fn list(
    State(db): Db,
    Scope { staff, environment }: Scope,
    Params(ClaimFilter { reference, change, paging }): Params<ClaimFilter>,
) -> Result<Json<Page<ClaimPeriod>>> {
    // A review goes on asking for a moment after its change is published or withdrawn.
    let applied = match reference {
        Some(_) => unless_published(&db, &staff, &environment.id, change).await?,
        None => change.filter(|id| staff.context().change_in(&environment, *id).is_ok()),
    };
    let catalogue = staff.context().catalogue(&environment, applied)?;
    let published = &environment.catalogue;
    let is_wanted = |claim: &&Claim| match &reference {
        Some(reference) => claim.is_to(reference),
        None => change.is_none() || !published.claims().contains(claim),
    };
    let wanted = catalogue.claims().iter().filter(is_wanted);
    let periods = wanted.filter_map(|claim| period(&catalogue, claim)).collect();
    Ok(Json(paging.page_by_place(periods)?))
}

fn period(catalogue: &Catalogue, claim: &Claim) -> Option<ClaimPeriod> {
    let manifest = catalogue.get(&claim.reference.parse().ok()?)?;
    Some(ClaimPeriod {
        reference: manifest.reference.clone(),
        name: manifest.name.clone(),
        season_name: catalogue.name_of(&Season::reference(&claim.season)),
        days: manifest.claim_days()?,
        is_default: manifest.json()["spec"]["claimDays"].is_null(),
        from: claim.from,
        until: claim.until,
    })
}
