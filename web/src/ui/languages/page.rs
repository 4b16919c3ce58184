use api::Coverage;
use events::access::Permission;
use leptos::prelude::*;
use manifests::Language;

use super::adding::AddDialog;
use super::coverage::coverage_table;
use super::files::{ExportDialog, ImportDialog};
use super::language_name;
use super::texts::Texts;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{Empty, Filters, Heading, Ready, use_modal};
use crate::ui::requests::{self, Remote};

#[component]
pub fn LanguagesPage() -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let modal = use_modal();
    let remote = Remote::new(move || requests::coverage(&here.id(), draft.id()));
    let named = Filters::bind("language");
    // The language of the list: the one in the URL, or else the first.
    let chosen = Memo::new(move |_| {
        let named = named.get.get();
        let find = |coverage: &Coverage| {
            let all = &coverage.languages;
            let own = all.iter().find(|own| own.language.as_str() == named).or(all.first())?;
            Some(own.language.clone())
        };
        remote.with(find).flatten()
    });
    let add = move |_| modal.open(|on_close| view! { <AddDialog on_close /> });
    let export = move |_| {
        if let Some((coverage, language)) = remote.get().zip(chosen.get()) {
            modal.open(move |on_close| {
                view! { <ExportDialog coverage=coverage.clone() language=language.clone() on_close /> }
            });
        }
    };
    let import = move |_| {
        if let Some(coverage) = remote.get() {
            modal.open(
                move |on_close| view! { <ImportDialog coverage=coverage.clone() on_close /> },
            );
        }
    };
    let missing_role = move || here.missing_role(Permission::Edit);
    let has_none = move || chosen.read().is_none();
    view! {
        <Heading title="Languages">
            <button disabled=move || missing_role().is_some() title=missing_role on:click=add>"Add a language"</button>
            <button disabled=has_none on:click=export>"Export for translators"</button>
            <button class="primary" disabled=move || has_none() || missing_role().is_some() title=missing_role on:click=import>
                "Import translations"
            </button>
        </Heading>
        <Ready remote children={move |coverage: Signal<Coverage>| content(coverage, chosen)} />
    }
}

fn content(coverage: Signal<Coverage>, chosen: Memo<Option<Language>>) -> impl IntoView {
    let has_any = Memo::new(move |_| chosen.read().is_some());
    let source = move || language_name(&coverage.read().source);
    move || {
        if !has_any.get() {
            return view! {
                <div class="card">
                    <Empty title="This game is in one language">
                        "Its texts are written in " {source} ". Add a language to translate them into."
                    </Empty>
                </div>
            }
            .into_any();
        }
        view! {
            <section class="card">
                <h2>"Coverage"</h2>
                <p class="muted">
                    "Texts are written in " {source} ". A translation is stale when its source has changed. Your draft is counted too."
                </p>
                {move || coverage_table(&coverage.read(), chosen.get().as_ref())}
            </section>
            <Texts coverage chosen />
        }
        .into_any()
    }
}
