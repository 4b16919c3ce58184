//! The log's filters, which are all kept in the URL.

use api::{LogFilter, ManifestFilter, ManifestSummary};
use leptos::prelude::*;
use manifests::Kind;
use manifests::time::{Civil, Moment};
use web_sys::{FocusEvent, HtmlInputElement, KeyboardEvent};

use crate::ui::clock::use_clock;
use crate::ui::frame::use_here;
use crate::ui::parts::{Binding, Choice, Filters, NarrowingFields};
use crate::ui::requests::{self, Remote};
use crate::ui::session::use_staff;

pub const FILTERS: Filters = Filters::new(&["q", "by", "game", "ref", "type", "from", "to"]);

/// How many manifests the filter offers. A search narrows a larger catalogue.
const MANIFESTS_OFFERED: usize = 500;

/// The choices of event type: whole families, and the single types that auditors ask for most.
const TYPES: [(&str, &str); 16] = [
    ("change", "Changes"),
    ("change.approved", "Approvals"),
    ("release", "Releases"),
    ("stop", "Stops"),
    ("freeze", "Freezes"),
    ("charity", "Charity ledgers"),
    ("charity.remitted", "Remittances"),
    ("charity.signedOff", "Drives signed off"),
    ("user", "People"),
    ("groups", "Groups"),
    ("token", "Tokens"),
    ("game", "Games"),
    ("environment", "Environments"),
    ("webhook", "Webhooks"),
    ("artwork", "Artwork"),
    ("zone", "Zone rules"),
];

/// The filter that the URL holds. Its game counts only while the `whole` log is shown.
pub fn chosen(whole: Memo<bool>) -> Signal<LogFilter> {
    let [game, reference, kind, from, to] =
        ["game", "ref", "type", "from", "to"].map(Filters::bind);
    let narrowing = Filters::narrowing();
    Signal::derive(move || LogFilter {
        narrowing: narrowing.get(),
        game: game.get.read().parse().ok().filter(|_| whole.get()),
        environment: None,
        reference: reference.get.read().parse().ok(),
        r#type: kind.given(),
        from: from.get.read().parse().ok(),
        to: to.get.read().parse().ok(),
    })
}

#[component]
pub fn FilterFields(whole: Memo<bool>) -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let [game, reference, kind] = ["game", "ref", "type"].map(Filters::bind);
    // A value from the URL stays among the options even if it is gone, or is another environment's.
    let choice = |label, value: Binding, any: &str, mut options: Vec<(String, String)>| {
        let unlisted = untrack(|| value.given())
            .filter(|given| options.iter().all(|(listed, _)| listed != given));
        if let Some(given) = unlisted {
            options.insert(0, (given.clone(), given));
        }
        options.insert(0, (String::new(), any.into()));
        view! { <Choice label value options /> }
    };
    let games = move || {
        let games =
            staff.games.get().into_iter().flatten().map(|game| (game.id.to_string(), game.name));
        whole.get().then(|| choice("Game", game, "Any game", games.collect()))
    };
    let words = RwSignal::<String>::default();
    let published = Remote::new(move || {
        let filter = ManifestFilter { q: Some(words.get()), ..Default::default() };
        requests::summaries(&here.id(), &filter).first(MANIFESTS_OFFERED)
    });
    let manifests = move || {
        let offered = published.get().into_iter().flat_map(|page| page.items);
        let options = offered.map(|ManifestSummary { reference, name, .. }| {
            (reference.to_string(), format!("{} · {name}", reference.kind.label()))
        });
        choice("Manifest", reference, "Any manifest", options.collect())
    };
    // The search stays once it has been needed, since its own result may be short.
    let needs_search = Memo::new(move |before: Option<&bool>| {
        before == Some(&true) || published.with(|page| page.next.is_some()) == Some(true)
    });
    let kinds = Kind::ALL
        .iter()
        .map(|kind| (kind.name().into(), format!("{} published or retired", kind.plural())));
    let types = TYPES.into_iter().map(|(name, label)| (name.into(), label.into())).chain(kinds);
    view! {
        <div class="filters" role="search">
            <NarrowingFields />
            {games}
            <Show when=move || needs_search.get()>
                <input
                    type="search"
                    aria-label="Narrow the manifests to choose from"
                    placeholder="Find a manifest"
                    maxlength="300"
                    on:input=move |event| words.set(event_target_value(&event))
                />
            </Show>
            {manifests}
            {choice("Type", kind, "Any type", types.collect())}
            <Edge label="From" name="from" />
            <Edge label="Until" name="to" />
        </div>
    }
}

/// A field for one end of the time range, on the user's clock. The URL holds the instant, so a link
/// means the same to a colleague in another zone.
#[component]
fn Edge(label: &'static str, name: &'static str) -> impl IntoView {
    let clock = use_clock();
    let value = Filters::bind(name);
    let shown = move || {
        value
            .get
            .read()
            .parse()
            .ok()
            .map(|Moment(at)| Civil(clock.wall().civil(at)).to_string())
            .unwrap_or_default()
    };
    let apply = move |input: &HtmlInputElement| {
        let civil = Civil::schedulable(&input.value()).ok();
        value.set.set(
            civil
                .map(|civil| Moment(clock.wall().instant(civil.0)).to_string())
                .unwrap_or_default(),
        );
    };
    let left = move |event: FocusEvent| apply(&event_target(&event));
    let pressed = move |event: KeyboardEvent| {
        let input: HtmlInputElement = event_target(&event);
        // A date without its time reads as empty. The browser then says what is missing.
        if event.key() == "Enter" && (!input.value().is_empty() || input.report_validity()) {
            apply(&input);
        }
    };
    view! {
        <label>
            <span>{move || format!("{label} ({})", clock.wall().zone.city())}</span>
            <input
                type="datetime-local"
                max="2099-12-31T23:59"
                prop:value=shown
                on:blur=left
                on:keydown=pressed
            />
        </label>
    }
}
