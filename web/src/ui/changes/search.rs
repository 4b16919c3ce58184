//! Narrows the review of a long change, and says how much of it is in view.

use std::time::Duration;

use api::{ChangeView, Excerpt, Only};
use leptos::prelude::*;

use super::diff::PAGE_SIZE;
use crate::ui::parts::{LONGEST_SEARCH, Tick, Trail};

/// Each page comes with all the change's risks, so a search waits for a pause in the typing.
const TYPING_PAUSE: Duration = Duration::from_millis(300);

/// What the reviewer has narrowed the change to.
#[derive(Clone, Copy)]
pub struct Search {
    trail: Trail,
    /// What the search box holds.
    typed: RwSignal<String>,
    /// What it held at the last pause.
    words: RwSignal<String>,
    only_removals: RwSignal<bool>,
}

impl Search {
    pub fn new(trail: Trail) -> Self {
        Self {
            trail,
            typed: RwSignal::default(),
            words: RwSignal::default(),
            only_removals: RwSignal::default(),
        }
    }

    /// The parameters that ask the server for what matches.
    pub fn excerpt(self) -> Excerpt {
        Excerpt {
            q: Some(self.words.get()).filter(|words| !words.is_empty()),
            only: self.only_removals.get().then_some(Only::Remove),
            ..Excerpt::default()
        }
    }

    fn is_on(self) -> bool {
        !self.typed.read().is_empty() || !self.words.read().is_empty() || self.only_removals.get()
    }

    fn type_in(self, text: String) {
        self.typed.set(text.clone());
        let settle = move || {
            if self.typed.try_get_untracked().as_ref() == Some(&text) {
                self.trail.restart();
                self.words.set(text);
            }
        };
        set_timeout(settle, TYPING_PAUSE);
    }

    fn show_only_removals(self, is_on: bool) {
        self.trail.restart();
        self.only_removals.set(is_on);
    }

    fn clear(self) {
        if untrack(|| self.is_on()) {
            self.typed.set(String::new());
            self.words.set(String::new());
            self.show_only_removals(false);
        }
    }
}

/// The search, and a count of what the change writes and removes. A change of one page has neither.
#[component]
pub fn SearchBar(change: Signal<ChangeView>, search: Search) -> impl IntoView {
    // A new version is shown whole, or an approver would take a part of it for all that is new.
    let digest = Memo::new(move |_| change.read().summary.digest);
    Effect::watch(move || digest.get(), move |_, _, _| search.clear(), false);

    let totals = Memo::new(move |_| change.read().totals.unwrap_or_default().entries);
    let all = Memo::new(move |_| change.read().summary.manifests);
    let count = move || match totals.get() {
        found if found.manifests() == 0 => "No manifest of this change matches.".into(),
        found if found.manifests() < all.get() => {
            format!("{} of {} match.", found.manifests(), all.get())
        }
        whole => format!("{} written, {} removed.", whole.put, whole.remove),
    };
    let has_removals = Memo::new(move |_| totals.get().remove != 0);
    // A search that is on stays in view, or there would be no way to clear it.
    let is_offered = move || all.get() > PAGE_SIZE || search.is_on();
    view! {
        <Show when=is_offered>
            <div class="filters" role="search">
                <input
                    type="search"
                    aria-label="Search"
                    placeholder="Search"
                    maxlength=LONGEST_SEARCH
                    prop:value=move || search.typed.get()
                    on:input=move |event| search.type_in(event_target_value(&event))
                />
                <Show when=move || has_removals.get() || search.only_removals.get()>
                    <div class="chips">
                        <Tick
                            label="Only removals"
                            checked=search.only_removals
                            on_change=move |is_on| search.show_only_removals(is_on)
                        />
                    </div>
                </Show>
            </div>
            <p class="notice" class:caution=move || has_removals.get() role="status">{count}</p>
        </Show>
    }
}
