//! The texts of one language, each beside its source, to be mended in place.

use api::{Coverage, TextEdit, TextFilter, TextState, TextView};
use events::access::Permission;
use leptos::prelude::*;
use manifests::{Kind, Language};

use super::language_name;
use crate::address::Address;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{Badge, Binding, Choice, Empty, Filters, Form, Listing, SearchBox, Tone};
use crate::ui::requests::{self, Submission};

const STATES: [(&str, &str); 5] = [
    ("", "All texts"),
    ("needed", "Stale or missing"),
    ("missing", "Missing"),
    ("stale", "Stale"),
    ("translated", "Translated"),
];

#[component]
pub fn Texts(coverage: Signal<Coverage>, chosen: Memo<Option<Language>>) -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let [named, only, kind, words] = ["language", "only", "kind", "q"].map(Filters::bind);
    let language = Binding::new(
        move || chosen.get().map(|language| language.to_string()).unwrap_or_default(),
        move |tag| named.set.set(tag),
    );
    let languages = Memo::new(move |_| {
        let all = coverage.get().languages.into_iter();
        all.map(|own| (own.language.to_string(), language_name(&own.language))).collect::<Vec<_>>()
    });
    let kinds = Memo::new(move |_| {
        let all = coverage.get().languages.into_iter().take(1).flat_map(|own| own.kinds);
        let all = all.map(|own| (own.kind.to_string(), own.kind.plural().to_owned()));
        std::iter::once((String::new(), "All kinds".to_owned())).chain(all).collect::<Vec<_>>()
    });
    let states = STATES.map(|(value, label)| (value.to_owned(), label.to_owned())).to_vec();
    // Rows of two languages can be equal, so each language gets a list of its own.
    let list = move || {
        let language = StoredValue::new(chosen.get()?);
        let list = move || {
            let filter = TextFilter {
                language: language.get_value(),
                only: serde_json::from_value(only.get.get().into()).ok(),
                kind: kind.get.read().parse::<Kind>().ok(),
                reference: None,
                q: words.given(),
                change: draft.id(),
            };
            requests::texts(&here.id(), &filter)
        };
        Some(untrack(|| {
            let empty = Filters::new(&["only", "kind", "q"]).empty(|| {
                view! { <Empty title="There are no texts yet">"The names and descriptions of content appear here."</Empty> }
            });
            let row = move |text: TextView| row(text, language.get_value());
            view! { <Listing list columns=&["Text", "Source", "Translation"] row empty /> }
                .into_any()
        }))
    };
    view! {
        <section class="card texts">
            <h2>"Texts"</h2>
            <div class="filters" role="search">
                <SearchBox value=words />
                {move || view! { <Choice label="Language" value=language options=languages.get() /> }}
                <Choice label="State" value=only options=states />
                {move || view! { <Choice label="Kind" value=kind options=kinds.get() /> }}
            </div>
            {list}
        </section>
    }
}

fn row(text: TextView, language: Language) -> AnyView {
    let here = use_here();
    let TextView { reference, name, key, label, source, translation, state, embargoed, .. } = text;
    let link = here.link(&Address::Edit(reference.clone()));
    let about = format!("{} · {label}", reference.kind.label());
    let caption = format!("{} for {name}: {label}", language_name(&language));
    let tag = language.to_string();
    let saved = StoredValue::new(translation.unwrap_or_default());
    let typed = RwSignal::new(saved.get_value());
    let submission = Submission::new();
    let edit = TextEdit {
        language,
        reference,
        key,
        source: source.clone(),
        translation: String::new(),
        change: None,
    };
    let edit = StoredValue::new(edit);
    let save = move || {
        let edit = TextEdit { translation: typed.get(), ..edit.get_value() };
        submission.send(requests::mend_text(&here.id(), &edit), drop);
    };
    let action = Memo::new(move |_| match state {
        _ if typed.get() != saved.get_value() => Some("Save"),
        TextState::Stale => Some("Still right"),
        TextState::Translated | TextState::Missing => None,
    });
    let may_edit = here.may(Permission::Edit);
    let button =
        move || action.get().filter(|_| may_edit).map(|label| view! { <button>{label}</button> });
    let badge = match state {
        TextState::Translated => None,
        TextState::Stale => Some(view! { <Badge tone=Tone::Caution text="Stale" /> }.into_any()),
        TextState::Missing => Some(view! { <Badge tone=Tone::Plain text="Missing" /> }.into_any()),
    };
    view! {
        <tr>
            <td class="main">
                <a href=link>{name}</a>
                <p class="muted small">{about}</p>
                {badge}
                {embargoed.then(|| view! { <Badge tone=Tone::Info text="Under embargo" /> })}
            </td>
            <td class="source-text" dir="auto">{source}</td>
            <td>
                <Form submission on_submit=save>
                    <textarea
                        rows="2"
                        required
                        readonly=!may_edit
                        aria-label=caption
                        lang=tag
                        dir="auto"
                        prop:value=move || typed.get()
                        on:input=move |event| typed.set(event_target_value(&event))
                    />
                    {button}
                </Form>
            </td>
        </tr>
    }
    .into_any()
}
