use api::{OddsComparison, OddsQuery, Problem, TableOdds, Trial};
use events::{ChangeId, EnvironmentId};
use leptos::prelude::*;
use manifests::Manifest;
use manifests::time::{Instant, Moment};

use super::table::odds_table;
use crate::ui::clock::InstantField;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{Card, Loaded};
use crate::ui::requests::{self, Remote};

#[derive(Clone, PartialEq)]
enum Shown {
    OnAir(TableOdds),
    /// The table is not on the air for everyone, so these are its odds as it is written.
    Planned(OddsComparison),
    Nothing,
}

impl Shown {
    async fn read(
        environment: EnvironmentId,
        draft: Option<ChangeId>,
        table: Manifest,
        at: Option<Instant>,
    ) -> Result<Self, Problem> {
        let id = table.reference.id.clone();
        let query =
            OddsQuery { table: Some(id.clone()), at: at.map(Moment), ..OddsQuery::default() };
        let on_air = requests::odds(&environment, &query).all().await?.pop();
        if on_air.is_some() || at.is_some() {
            return Ok(on_air.map_or(Self::Nothing, Self::OnAir));
        }
        let trial = Trial { put: vec![table.json().clone()], change: draft, ..Trial::default() };
        let compared = requests::odds_of_trial(&environment, &trial).await?.items;
        let own = compared.into_iter().find(|own| own.table == id && own.under.is_none());
        Ok(own.map_or(Self::Nothing, Self::Planned))
    }

    fn draw(self) -> AnyView {
        let (remark, table) = match self {
            Self::OnAir(TableOdds { name, odds, names, varies, .. }) => (
                match varies {
                    true => "On the air. An audience or an override gives some players other odds.",
                    false => "On the air, with any stops and overrides.",
                },
                Some(odds_table(&name, None, &odds, &names)),
            ),
            Self::Planned(OddsComparison { name, after: Some(odds), names, .. }) => (
                "It is not on the air for everyone now. These are its odds when all its rewards are.",
                Some(odds_table(&name, None, &odds, &names)),
            ),
            Self::Planned(_) | Self::Nothing => ("It cannot be rolled at this time.", None),
        };
        view! { <p class="muted">{remark}</p> {table} }.into_any()
    }
}

/// A table's odds now, or at a time that the user gives.
#[component]
pub fn OddsCard(manifest: Manifest) -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let at = RwSignal::new(None);
    let remote =
        Remote::new(move || Shown::read(here.id(), draft.id(), manifest.clone(), at.get()));
    view! {
        <Card title="Odds">
            <Loaded remote children=Shown::draw />
            <InstantField label="Odds at another time" value=at path="/at" />
        </Card>
    }
}
