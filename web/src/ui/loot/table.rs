use std::collections::BTreeMap;

use api::OddsComparison;
use leptos::prelude::*;
use manifests::Id;
use manifests::loot::Odds;

use crate::odds::{self, Figure, Row};
use crate::ui::parts::{Badge, Tone};

/// One table's odds under its name, with what they were.
pub fn comparison(compared: &OddsComparison) -> AnyView {
    let OddsComparison { name, under, before, after, names, .. } = compared;
    let under = under.as_ref().map(|under| format!(" · under {under}"));
    let content = match after {
        Some(after) => odds_table(name, before.as_ref(), after, names),
        None => view! { <p class="muted">"It can no longer be rolled."</p> }.into_any(),
    };
    let unchanged = (after.is_some() && before == after).then_some(" · unchanged");
    view! {
        <div class="odds-of">
            <p><strong>{name.clone()}</strong> <span class="muted">{under} {unchanged}</span></p>
            {content}
        </div>
    }
    .into_any()
}

pub fn odds_table(
    name: &str,
    before: Option<&Odds>,
    after: &Odds,
    names: &BTreeMap<Id, String>,
) -> AnyView {
    let has_pity = before.into_iter().chain([after]).any(|own| own.guarantee.is_some());
    let row = |Row { reward, is_guaranteed, base, long_run }: Row| {
        let badge = is_guaranteed.then(|| view! { <Badge tone=Tone::Info text="guaranteed" /> });
        let long_run = has_pity.then(|| cell(long_run));
        view! { <tr><th scope="row">{reward} " " {badge}</th> {cell(base)} {long_run}</tr> }
    };
    let rows = odds::rows(before, after, names).into_iter().map(row).collect_view();
    let guarantee =
        odds::guarantee(before, after).map(|text| view! { <p class="muted">{text}</p> });
    let label = format!("Odds of {name}");
    let with_pity = has_pity.then(|| view! { <th class="chance">"With pity"</th> });
    view! {
        <table class="odds" aria-label=label>
            <thead><tr><th>"Reward"</th> <th class="chance">"Each roll"</th> {with_pity}</tr></thead>
            <tbody>{rows}</tbody>
        </table>
        {guarantee}
    }
    .into_any()
}

fn cell(Figure { percent, fraction, was }: Figure) -> AnyView {
    let was = was.map(|was| view! { <del>{was}</del> " → " });
    let fraction = fraction.map(|fraction| view! { <small>{fraction}</small> });
    view! { <td class="chance">{was} <span>{percent}</span> {fraction}</td> }.into_any()
}
