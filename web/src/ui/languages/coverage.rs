//! How far each language is translated, and for the chosen one, each kind.

use api::{Coverage, TextCounts};
use leptos::prelude::*;
use manifests::Language;

use super::language_name;
use crate::ui::parts::{Badge, Tone};

pub fn coverage_table(coverage: &Coverage, chosen: Option<&Language>) -> AnyView {
    let mut rows = Vec::new();
    for own in &coverage.languages {
        let query = format!("?language={}", own.language);
        let undeclared = (!own.declared)
            .then(|| view! { " " <Badge tone=Tone::Plain text="Not in the settings" /> });
        let name = view! { <a href=query.clone()>{language_name(&own.language)}</a> {undeclared} };
        rows.push(row("language", name.into_any(), &query, own.total));
        for of_kind in own.kinds.iter().filter(|_| chosen == Some(&own.language)) {
            let query = format!("{query}&kind={}", of_kind.kind);
            let name = view! { <a href=query.clone()>{of_kind.kind.plural()}</a> };
            rows.push(row("of-kind", name.into_any(), &query, of_kind.counts));
        }
    }
    view! {
        <table class="listing coverage">
            <thead><tr><th>"Language"</th><th>"Done"</th><th>"Translated"</th><th>"Stale"</th><th>"Missing"</th></tr></thead>
            <tbody>{rows}</tbody>
        </table>
    }
    .into_any()
}

/// `query` leads to the row's texts.
fn row(class: &'static str, name: AnyView, query: &str, counts: TextCounts) -> AnyView {
    let cell = |only: &str, count: usize| match count {
        0 => view! { <td class="muted">"0"</td> }.into_any(),
        _ => view! { <td><a href=format!("{query}&only={only}")>{count}</a></td> }.into_any(),
    };
    // It is rounded down, so that 100% means that nothing is left.
    let percent = (100 * counts.translated).checked_div(counts.all()).unwrap_or(100);
    view! {
        <tr class=class>
            <td class="main">{name}</td>
            <td class="done"><progress max="100" value=percent aria-hidden="true"></progress> {format!(" {percent}%")}</td>
            {cell("translated", counts.translated)}
            {cell("stale", counts.stale)}
            {cell("missing", counts.missing)}
        </tr>
    }
    .into_any()
}
