//! One language out to translators, and back.

use api::{
    Coverage, RefusedText, TextChoice, TextFilter, TranslationOptions, TranslationReport,
    WrittenText,
};
use leptos::prelude::*;
use manifests::{Language, counted};
use web_sys::File;

use super::language_name;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{Badge, Binding, Dialog, FileField, Form, Loaded, Select, Tick, Tone};
use crate::ui::requests::{self, Remote, Submission};

const FORMATS: [(&str, &str); 3] =
    [("xliff", "XLIFF, for translation tools"), ("xlsx", "Excel"), ("csv", "CSV")];

/// The encodings in which Excel saves a CSV, by the language of its computer.
const ENCODINGS: [(&str, &str); 8] = [
    ("", "Unicode"),
    ("windows-1252", "Western European"),
    ("windows-1250", "Central European"),
    ("windows-1251", "Cyrillic"),
    ("shift_jis", "Japanese"),
    ("euc-kr", "Korean"),
    ("gbk", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
];

fn starting_as(text: &str) -> Binding {
    RwSignal::new(text.to_owned()).into()
}

fn options(value: Binding, all: &[(&str, &str)]) -> AnyView {
    all.iter().map(|&(own, label)| value.option(own.into(), label.into())).collect_view().into_any()
}

fn language_options(value: Binding, coverage: &Coverage) -> AnyView {
    let all = coverage.languages.iter().map(|own| &own.language);
    all.map(|own| value.option(own.to_string(), language_name(own))).collect_view().into_any()
}

#[component]
pub fn ExportDialog(
    coverage: Coverage,
    language: Language,
    on_close: Callback<()>,
) -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let [tag, format, which] = [language.as_str(), "xliff", "needed"].map(starting_as);
    let with_embargoed = RwSignal::new(false);
    let address = move || {
        let filter = TextFilter {
            language: tag.get.read().parse().ok()?,
            only: which.given().map(|_| TextChoice::Needed),
            kind: None,
            reference: None,
            q: None,
            change: draft.id(),
        };
        Some(requests::translations_address(
            &here.id(),
            &filter,
            &format.get.get(),
            with_embargoed.get(),
        ))
    };
    let count = coverage.embargoed;
    let embargo = move || {
        let label = format!("Include the {} under embargo", counted(count, "text"));
        let on_change = move |on: bool| with_embargoed.set(on);
        (count > 0).then(|| view! { <Tick label checked=with_embargoed on_change /> })
    };
    view! {
        <Dialog title="Export for translators" on_close>
            <div class="stack">
                <Select label="Translate into" value=tag>{language_options(tag, &coverage)}</Select>
                <Select label="Which texts" value=which>
                    {options(which, &[("needed", "Only stale and missing"), ("", "All")])}
                </Select>
                <Select label="Format" value=format>{options(format, &FORMATS)}</Select>
                {embargo}
                <div class="buttons">
                    <button type="button" on:click=move |_| on_close.run(())>"Close"</button>
                    <a class="button primary" href=address download rel="external">"Download"</a>
                </div>
            </div>
        </Dialog>
    }
}

#[component]
pub fn ImportDialog(coverage: Coverage, on_close: Callback<()>) -> impl IntoView {
    let here = use_here();
    let submission = Submission::new();
    let [tag, encoding] = ["", ""].map(starting_as);
    let file = RwSignal::new_local(None::<File>);
    let is_csv = move || {
        file.read().as_ref().is_some_and(|file| file.name().to_lowercase().ends_with(".csv"))
    };
    let call = move |preview: bool| {
        let options = TranslationOptions {
            language: tag.given().and_then(|tag| tag.parse().ok()),
            encoding: encoding.given(),
            preview: Some(preview),
            ..TranslationOptions::default()
        };
        Some(requests::import_translations(&here.id(), file.get()?, &options))
    };
    let preview = Remote::new(move || {
        let call = call(true);
        async move {
            match call {
                Some(call) => call.await.map(Some),
                None => Ok(None),
            }
        }
    });
    let on_choice = move |chosen: File| {
        preview.forget();
        file.set(Some(chosen));
    };
    let merge = move || {
        if let Some(call) = call(false) {
            submission.send(call, move |_| on_close.run(()));
        }
    };
    let is_idle = move || {
        let writes =
            preview.with(|report| report.as_ref().map(TranslationReport::writes)).flatten();
        writes.unwrap_or(0) == 0 || preview.is_reading() || preview.problem().is_some()
    };
    let encodings = move || {
        is_csv().then(|| view! { <Select label="Encoding" value=encoding>{options(encoding, &ENCODINGS)}</Select> })
    };
    view! {
        <Dialog title="Import translations" on_close>
            <Form submission on_submit=merge>
                <FileField label="File of translations" hint="XLIFF 1.2 or 2.0, Excel or CSV." on_choice />
                <Select label="Its language" value=tag>
                    {options(tag, &[("", "As the file says")])}
                    {language_options(tag, &coverage)}
                </Select>
                {encodings}
                <Loaded remote=preview children={|report: Option<TranslationReport>| report.map(outcome)} />
                <div class="buttons">
                    <button type="button" on:click=move |_| on_close.run(())>"Cancel"</button>
                    <button class="primary" disabled=is_idle>"Add to my draft"</button>
                </div>
            </Form>
        </Dialog>
    }
}

/// What merging the file would do.
fn outcome(report: TranslationReport) -> AnyView {
    let idle = if report.writes() == 0 { " There is nothing to add." } else { "" };
    let summary = format!("{}: {}.{idle}", language_name(&report.language), report.in_words());
    let unlisted = report.writes() - report.written.len();
    let refused = |RefusedText { place, id, message }: RefusedText| {
        view! { <li><code>{id}</code> {format!(" ({place}): {message}.")}</li> }
    };
    let written = |WrittenText { source, before, after, stale, .. }: WrittenText| {
        let replaced = before.filter(|before| *before != after);
        view! {
            <tr>
                <td class="source-text" dir="auto">{source}</td>
                <td class="source-text" dir="auto">
                    {replaced.map(|old| view! { <del>{old}</del> " " })}
                    {after} " "
                    {stale.then(|| view! { <Badge tone=Tone::Caution text="Stale" /> })}
                </td>
            </tr>
        }
    };
    let problems = (report.refused > 0).then(|| {
        let items = report.problems.into_iter().map(refused).collect_view();
        view! { <div class="notice caution"><p>"These are left out:"</p><ul>{items}</ul></div> }
    });
    let rows = (!report.written.is_empty()).then(|| {
        let rows = report.written.into_iter().map(written).collect_view();
        view! { <table class="listing"><thead><tr><th>"Source"</th><th>"Translation"</th></tr></thead><tbody>{rows}</tbody></table> }
    });
    view! {
        <p role="status"><strong>{summary}</strong></p>
        <div class="merge-preview stack" tabindex="0">
            {problems}
            {rows}
            {(unlisted > 0).then(|| view! { <p class="muted">{format!("And {unlisted} more.")}</p> })}
        </div>
    }
    .into_any()
}
