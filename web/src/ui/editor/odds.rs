//! The odds that a loot table, an override or an experiment gives, worked out while it is typed.

use api::{OddsComparison, Problem, Trial};
use events::{ChangeId, EnvironmentId};
use leptos::prelude::*;
use manifests::Kind;
use serde_json::Value;

use super::state::Editor;
use crate::changes::sentence;
use crate::editing::typed::text;
use crate::ui::loot::comparison;
use crate::ui::parts::Card;
use crate::ui::requests::{self, Remote};

async fn load(
    environment: EnvironmentId,
    change: Option<ChangeId>,
    mut manifest: Value,
) -> Result<Vec<OddsComparison>, Problem> {
    let is_a_table = manifest["kind"] == Kind::LootTable.name();
    if !is_a_table && !manifest["spec"].to_string().contains("\"lootTable/") {
        return Ok(Vec::new());
    }
    // The odds show before the manifest has a name.
    for (field, stand_in) in [("id", "unnamed"), ("name", "Unnamed")] {
        if text(&manifest[field]).is_empty() {
            manifest[field] = stand_in.into();
        }
    }
    let trial = Trial { put: vec![manifest], change, ..Trial::default() };
    let mut compared = requests::odds_of_trial(&environment, &trial).await?.items;
    compared.retain(|own| own.after.is_some());
    Ok(compared)
}

pub fn odds(editor: Editor) -> AnyView {
    if !matches!(editor.kind, Kind::LootTable | Kind::Override | Kind::Experiment) {
        return ().into_any();
    }
    let remote =
        Remote::new(move || load(editor.here.id(), editor.change.get(), editor.settled.get()));
    let content = move || match (remote.problem(), remote.get().filter(|all| !all.is_empty())) {
        (Some(problem), _) => view! { <p class="fault">{sentence(&problem.detail)}</p> }.into_any(),
        (None, Some(all)) => all.iter().map(comparison).collect::<Vec<_>>().into_any(),
        (None, None) => {
            view! { <p class="muted">"They show once every entry is complete."</p> }.into_any()
        }
    };
    let is_shown =
        move || editor.kind == Kind::LootTable || remote.with(|all| !all.is_empty()) == Some(true);
    view! { <Show when=is_shown><Card title="Odds">{content}</Card></Show> }.into_any()
}
