//! "Put on sale" and "Change for a while", and how a link names their targets.

use leptos::prelude::*;
use leptos_router::params::ParamsMap;
use manifests::{Digest, Ref};

use crate::address::{Address, Targets};
use crate::targeting::sale::{Purpose, refs_with_commas};
use crate::ui::frame::EditorLink;
use crate::ui::parts::tab_storage;

/// How many targets a link spells out. More wait in the tab's storage, to keep the URL short.
const MOST_IN_A_LINK: usize = 20;

#[component]
pub fn OverrideLinks(target: Ref) -> impl IntoView {
    let suitable = Purpose::ALL.into_iter().filter(|purpose| purpose.suits(target.kind));
    let link = |purpose: Purpose| {
        let to = Address::NewOverride(purpose, Targets::Listed(vec![target.clone()]));
        view! { <EditorLink to label=purpose.label() /> }
    };
    suitable.map(link).collect_view()
}

/// The targets that a link names. `None` if it names a selection of another tab.
pub fn targets_in_query(query: &ParamsMap) -> Option<Vec<Ref>> {
    let written = match query.get("selection") {
        Some(key) => tab_storage()?.get_item(&storage_key(&key)).ok()??,
        None => query.get("targets").unwrap_or_default(),
    };
    Some(written.split(',').filter_map(|target| target.parse().ok()).collect())
}

fn storage_key(key: &str) -> String {
    format!("almanac.selection.{key}")
}

/// `targets` as a link names them. `None` if they are many, and the browser will not store them.
pub fn for_a_link(targets: Vec<Ref>) -> Option<Targets> {
    if targets.len() <= MOST_IN_A_LINK {
        return Some(Targets::Listed(targets));
    }
    let written = refs_with_commas(&targets);
    let key = Digest::of(&written).short();
    tab_storage()?.set_item(&storage_key(&key), &written).ok()?;
    Some(Targets::Stored(key))
}
