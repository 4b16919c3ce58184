//! A manifest's texts in one language, each beside its source.

use api::{ManifestFilter, Problem, TextFilter, TextState, TextView};
use events::{ChangeId, EnvironmentId};
use leptos::prelude::*;
use manifests::translations::{Text, TextFinder, is_confirmed, mark, translated};
use manifests::{Catalogue, Edit, Kind, Language, Ref};
use serde_json::Value;

use super::controls::{button, prose, select};
use super::field::{Caption, labelled, plain_field};
use super::lens::Lens;
use super::state::Editor;
use crate::address::Address;
use crate::changes::sentence;
use crate::editing::pointer::{remove, unescaped};
use crate::editing::typed::{text, words};
use crate::ui::languages::language_name;
use crate::ui::parts::{Badge, Binding, Tone};
use crate::ui::requests::{self, Remote};

/// Whether a manifest of this kind can have texts that players read.
pub fn has_texts(kind: Kind) -> bool {
    kind.is_content() || matches!(kind, Kind::Override | Kind::Experiment)
}

pub fn translations(root: Lens) -> AnyView {
    let editor = root.editor;
    let languages = Memo::new(move |_| languages_of(editor));
    let picked = RwSignal::new(String::new());
    let language = Memo::new(move |_| {
        let all = languages.read();
        all.iter().find(|own| own.as_str() == *picked.read()).or(all.first()).cloned()
    });
    let texts = texts_of(editor, language);
    let saved = saved_texts(editor, language);
    let choice = move || {
        let options: Vec<_> =
            languages.get().iter().map(|own| (own.to_string(), language_name(own))).collect();
        if options.is_empty() {
            let link = editor.here.link(&Address::Languages);
            return view! { <p class="muted">"The settings list no other language. " <a href=link>"Add one"</a> "."</p> }
                .into_any();
        }
        let current = move || language.get().map(|own| own.to_string()).unwrap_or_default();
        plain_field(
            "Translation into",
            select(Binding::new(current, move |tag| picked.set(tag)), options, None),
        )
    };
    // The rows are drawn again only when a text comes or goes, and not while one is typed.
    let places = Memo::new(move |_| {
        let Some(language) = language.get() else { return Vec::new() };
        let place = |text: &Text| Place {
            key: text.key.clone(),
            label: format!("{} for the {}", language_name(&language), text.label()),
            path: text.path_in(language.as_str()),
            language: language.to_string(),
        };
        texts.read().iter().map(place).collect::<Vec<_>>()
    });
    let rows = move || {
        let places = places.get();
        untrack(|| places.into_iter().map(|place| row(root, place, texts, saved)).collect_view())
    };
    view! { <div class="stack">{choice} {rows} {unused(root)} {root.child("translations").claim().view()}</div> }
        .into_any()
}

/// The settings' languages, and any others that the manifest has.
fn languages_of(editor: Editor) -> Vec<Language> {
    let put = Vec::from_iter(editor.settings().flatten());
    let mut all = Catalogue::default().edited(&Edit { put, ..Edit::default() }).target_languages();
    let work = editor.work.read();
    for text in translated(&work.base) {
        let language = text.language.parse().ok().filter(|own| !all.contains(own));
        all.extend(language);
    }
    all
}

/// The texts of what is in the form. Those of a config, and of a patch of one, depend on its type.
fn texts_of(editor: Editor, language: Memo<Option<Language>>) -> Memo<Vec<Text>> {
    let configs = Memo::new(move |_| {
        language.read().as_ref()?;
        let work = editor.work.read();
        let spec = &work.value["spec"];
        let rows = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let of_variants =
            rows(&spec["variants"]).into_iter().flat_map(|own| rows(&own["overrides"]));
        let mut targets = rows(&spec["targets"]);
        targets.extend(of_variants.flat_map(|own| rows(&own["targets"])));
        let refs =
            targets.iter().filter_map(Value::as_str).filter(|own| own.starts_with("config/"));
        let refs = refs.collect::<Vec<_>>().join(",");
        (editor.kind == Kind::Config || !refs.is_empty()).then_some(refs)
    });
    let types =
        Remote::new(move || config_types(editor.here.id(), editor.change.get(), configs.get()));
    Memo::new(move |_| {
        if language.read().is_none() {
            return Vec::new();
        }
        let catalogue = types.get().unwrap_or_default();
        TextFinder::new(&catalogue).texts(&editor.work.read().value)
    })
}

/// A catalogue of the config types and of `configs`, which are refs. It is empty if none are needed.
async fn config_types(
    environment: EnvironmentId,
    change: Option<ChangeId>,
    configs: Option<String>,
) -> Result<Catalogue, Problem> {
    let Some(refs) = configs else { return Ok(Catalogue::default()) };
    let kind = Some(Kind::ConfigType.to_string());
    let filter = ManifestFilter { kind, change, ..Default::default() };
    let mut found = requests::search(&environment, &filter).all().await?;
    if !refs.is_empty() {
        let filter = ManifestFilter { refs: Some(refs), change, ..Default::default() };
        found.extend(requests::search(&environment, &filter).all().await?);
    }
    let put = found.into_iter().map(|view| view.manifest).collect();
    Ok(Catalogue::default().edited(&Edit { put, ..Edit::default() }))
}

/// The texts as the server has them, which alone knows what is stale.
fn saved_texts(editor: Editor, language: Memo<Option<Language>>) -> Remote<Vec<TextView>> {
    let id = text(&editor.work.read_untracked().base["id"]);
    let reference = format!("{}/{id}", editor.kind).parse::<Ref>().ok().filter(|_| !editor.is_new);
    Remote::new(move || {
        let call = language.get().zip(reference.clone()).map(|(language, reference)| {
            let change = editor.change.get();
            let filter = TextFilter {
                language,
                only: None,
                kind: None,
                reference: Some(reference),
                q: None,
                change,
            };
            requests::texts(&editor.here.id(), &filter)
        });
        async move {
            match call {
                Some(call) => call.all().await,
                None => Ok(Vec::new()),
            }
        }
    })
}

/// Where one translation goes.
#[derive(Clone, PartialEq)]
struct Place {
    key: String,
    label: String,
    path: String,
    language: String,
}

fn row(root: Lens, place: Place, texts: Memo<Vec<Text>>, saved: Remote<Vec<TextView>>) -> AnyView {
    let lens = place.path.split('/').skip(1).fold(root, |lens, step| lens.child(unescaped(step)));
    let caption = Caption::new(place.label.clone());
    let place = StoredValue::new(place);
    let own = Memo::new(move |_| {
        texts.read().iter().find(|own| own.key == place.read_value().key).cloned()
    });
    let source = move || own.get().map(|own| own.source).unwrap_or_default();
    let translation = move || lens.with(text);
    let is_stale = Memo::new(move |_| {
        let place = place.get_value();
        let (source, translation) = (source(), translation());
        let is_outdated = |view: &TextView| {
            view.key == place.key
                && view.translation.as_ref() == Some(&translation)
                && (view.state == TextState::Stale || view.source != source)
        };
        saved.with(|all| all.iter().any(is_outdated)) == Some(true)
            && !root
                .with(|own| is_confirmed(own, &place.language, &place.key, &source, &translation))
    });
    let confirm = move || {
        let (source, translation) = untrack(|| (source(), translation()));
        let Place { language, key, .. } = place.get_value();
        root.edit(|manifest| mark(manifest, &language, &key, &source, &translation));
    };
    let staleness = move || {
        is_stale.get().then(|| {
            view! { <div class="buttons"><Badge tone=Tone::Caution text="Stale" /> {button("Still right".into(), "", confirm)}</div> }
        })
    };
    let fault = move || {
        let translation = Some(translation()).filter(|typed| !typed.is_empty())?;
        let message = sentence(&own.get()?.fault(&translation)?);
        Some(view! { <p class="hint" role="status">{message}</p> })
    };
    let field = labelled(
        Some(lens.claim()),
        caption,
        true,
        (prose(lens.typed(text, words)), ().into_any()),
    );
    view! {
        <div class="translation">
            <p class="source-text" dir="auto">{source}</p>
            <div>{field} {fault} {staleness}</div>
        </div>
    }
    .into_any()
}

/// A button that removes the translations of texts that the manifest no longer has.
fn unused(root: Lens) -> AnyView {
    let paths = Memo::new(move |_| {
        root.with(|manifest| {
            let all = translated(manifest).into_iter().filter(|text| text.source.is_none());
            let paths = all.map(|text| text.path);
            paths.filter(|path| path.starts_with("/translations/")).collect::<Vec<_>>()
        })
    });
    let clear = move || {
        let paths = paths.get_untracked();
        root.edit(|manifest| paths.iter().for_each(|path| remove(manifest, path, "")));
    };
    let label = "Remove the translations of texts that are gone";
    (move || (!paths.read().is_empty()).then(|| button(label.into(), "", clear))).into_any()
}
