//! Looks up manifests' names. Manifests refer to each other by id, but staff know them by name.

use std::collections::{BTreeMap, BTreeSet};

use api::{ChangeView, ManifestFilter, ManifestView, Problem};
use events::{ChangeId, EnvironmentId};
use leptos::prelude::*;
use manifests::{Finding, Ref};

use super::code::GiftCode;
use crate::address::Address;
use crate::changes::{Piece, Words, refs_in, sentence, with_names};
use crate::ui::clock::Time;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::requests::{self, Remote};
use crate::ui::tie_ins::Picture;

/// How many refs one request asks for, which keeps its URL to a few kilobytes.
const REFS_A_REQUEST: usize = 40;

/// Fetches those of `refs` that exist, with `change` applied.
pub async fn look_up(
    environment: EnvironmentId,
    refs: BTreeSet<Ref>,
    change: Option<ChangeId>,
) -> Result<BTreeMap<Ref, ManifestView>, Problem> {
    let mut found = BTreeMap::new();
    for refs in refs.iter().map(Ref::to_string).collect::<Vec<_>>().chunks(REFS_A_REQUEST) {
        let filter = ManifestFilter { refs: Some(refs.join(",")), change, ..Default::default() };
        for view in requests::search(&environment, &filter).all().await? {
            found.insert(view.reference.clone(), view);
        }
    }
    Ok(found)
}

/// Puts names in place of the refs in the findings' messages.
pub async fn named(
    environment: EnvironmentId,
    mut findings: Vec<Finding>,
    change: Option<ChangeId>,
) -> Result<Vec<Finding>, Problem> {
    let refs = findings.iter().flat_map(|finding| refs_in(&finding.message)).collect();
    let found = look_up(environment, refs, change).await?;
    for finding in &mut findings {
        finding.message = with_names(&finding.message, |reference| {
            Some(found.get(reference)?.manifest.name.clone())
        });
    }
    Ok(findings)
}

/// The manifests that a page mentions.
#[derive(Clone, Copy)]
pub struct Names {
    found: Remote<BTreeMap<Ref, ManifestView>>,
    proposed: Signal<BTreeMap<Ref, String>>,
}

impl Names {
    pub fn load(with_draft: bool, wanted: impl Fn() -> BTreeSet<Ref> + 'static) -> Self {
        let draft = use_draft();
        Self::load_with(Signal::derive(move || with_draft.then(|| draft.id()).flatten()), wanted)
    }

    /// Loads the names that manifests have with an open change applied, if there is one.
    pub fn load_with(
        change: Signal<Option<ChangeId>>,
        wanted: impl Fn() -> BTreeSet<Ref> + 'static,
    ) -> Self {
        let here = use_here();
        let found = Remote::new(move || look_up(here.id(), wanted(), change.get()));
        Self { found, proposed: Signal::default() }
    }

    /// Loads the names that manifests have with `change` applied. Once the change is closed, they
    /// are the published names.
    pub fn load_in(
        change: Signal<ChangeView>,
        wanted: impl Fn() -> BTreeSet<Ref> + Send + Sync + 'static,
    ) -> Self {
        let here = use_here();
        let open = Memo::new(move |_| {
            change.with(|change| change.summary.state.is_open().then_some(change.summary.id))
        });
        let wanted = Memo::new(move |_| wanted());
        let found = Remote::new(move || look_up(here.id(), wanted.get(), open.get()));
        // What the change removes has no view, but is still known by its published name.
        let removed = Remote::new(move || {
            let lacking = found.with(|found| {
                wanted.get().into_iter().filter(|wanted| !found.contains_key(wanted)).collect()
            });
            look_up(here.id(), lacking.unwrap_or_default(), None)
        });
        let proposed = Memo::new(move |_| {
            let removed = removed.get().into_iter().flatten();
            let still_removed = removed.filter(|(reference, _)| {
                found.with(|found| found.contains_key(reference)) != Some(true)
            });
            still_removed.map(|(reference, view)| (reference, view.manifest.name.clone())).collect()
        });
        Self { found, proposed: proposed.into() }
    }

    /// Adds the names that an open change gives, which take precedence over the published ones.
    pub fn proposing(self, proposed: Signal<BTreeMap<Ref, String>>) -> Self {
        Self { proposed, ..self }
    }

    pub fn view(self, reference: &Ref) -> Option<ManifestView> {
        self.found.with(|found| found.get(reference).cloned()).flatten()
    }

    /// A finding's message as a sentence, with names in place of refs.
    pub fn in_sentence(self, message: &str) -> String {
        sentence(&with_names(message, |reference| self.known_name(reference)))
    }

    fn known_name(self, reference: &Ref) -> Option<String> {
        let proposed = self.proposed.read().get(reference).cloned();
        proposed.or_else(|| Some(self.view(reference)?.manifest.name.clone()))
    }

    /// The manifest's name, or its id if the name is unknown.
    pub fn name(self, reference: &Ref) -> String {
        self.known_name(reference).unwrap_or_else(|| reference.id.to_string())
    }
}

/// A manifest's name, which is a link if it has a page.
#[component]
pub fn Name(reference: Ref, names: Names) -> impl IntoView {
    let here = use_here();
    move || {
        let name = names.name(&reference);
        let title = reference.to_string();
        let href = names.view(&reference).map(|view| here.link(&Address::Manifest(view.reference)));
        view! { <a class="reference" href=href title=title>{name}</a> }
    }
}

#[component]
pub fn InWords(words: Words, names: Names) -> impl IntoView {
    let piece = move |piece| match piece {
        Piece::Text(text) => text.into_any(),
        Piece::Name(reference) => view! { <Name reference names /> }.into_any(),
        Piece::Picture(hash) => view! { <Picture hash /> }.into_any(),
        Piece::Code(id) => view! { <GiftCode id /> }.into_any(),
        Piece::Time(at) => view! { <Time at /> }.into_any(),
    };
    words.0.into_iter().map(piece).collect_view()
}
