//! How far each language is translated, and for the chosen one, each kind.

use api::{Coverage, TextCounts};
use leptos::prelude::*;
use manifests::Language;

use super::language_name;
use crate::ui::parts::{Badge, Tone};

pub fn coverage_table(coverage: &Coverage, chosen: Option<&Language>) -> AnyView {
    let mut rows = Vec::new();
    let mut kinds = Vec::new();
    for own in &coverage.languages {
        let query = format!("?language={}", own.language);
        let undeclared = (!own.declared)
            .then(|| view! { " " <Badge tone=Tone::Plain text="Not in the settings" /> });
        let name = view! { <a href=query.clone()>{language_name(&own.language)}</a> {undeclared} };
        rows.push(row(name.into_any(), &query, own.total));
        for of_kind in own.kinds.iter().filter(|_| chosen == Some(&own.language)) {
            let href = format!("{query}&kind={}", of_kind.kind);
            kinds.push(kind_tile(of_kind.kind.plural(), href, of_kind.counts));
        }
    }
    let heading = chosen.map(|language| format!("{}, by kind", language_name(language)));
    view! {
        <table class="listing coverage">
            <thead><tr><th>"Language"</th><th>"Done"</th><th>"Translated"</th><th>"Stale"</th><th>"Missing"</th></tr></thead>
            <tbody>{rows}</tbody>
        </table>
        <h3>{heading}</h3>
        <ul class="kind-coverage">{kinds}</ul>
    }
    .into_any()
}

/// `query` leads to the row's texts.
fn row(name: AnyView, query: &str, counts: TextCounts) -> AnyView {
    let cell = |label: &'static str, count: usize| {
        let href = (count > 0).then(|| format!("{query}&only={}", label.to_lowercase()));
        view! { <td data-label=label><a href=href>{count}</a></td> }.into_any()
    };
    let done = percent_done(counts);
    view! {
        <tr>
            <td class="main">{name}</td>
            <td class="done"><progress max="100" value=done aria-hidden="true"></progress> {format!(" {done}%")}</td>
            {cell("Translated", counts.translated)}
            {cell("Stale", counts.stale)}
            {cell("Missing", counts.missing)}
        </tr>
    }
    .into_any()
}

fn kind_tile(kind: &'static str, href: String, counts: TextCounts) -> AnyView {
    let figures = format!("{} of {}", counts.translated, counts.all());
    let title = format!("{} stale, {} missing", counts.stale, counts.missing);
    let done = percent_done(counts);
    view! {
        <li title=title>
            <a class="name" href=href>{kind}</a>
            <span class="muted">{figures}</span>
            <progress max="100" value=done aria-hidden="true"></progress>
        </li>
    }
    .into_any()
}

/// It is rounded down, so that 100% means that nothing is left.
fn percent_done(counts: TextCounts) -> usize {
    (100 * counts.translated).checked_div(counts.all()).unwrap_or(100)
}
