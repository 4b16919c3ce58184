use api::{ListSettings, ManifestFilter, ManifestOrder};
use events::access::Permission;
use leptos::prelude::*;
use manifests::{Kind, counted};

use super::STATUSES;
use super::row::{Mentions, Row};
use super::views::SavedViews;
use crate::address::Address;
use crate::bulk::Task;
use crate::changes::sentence;
use crate::columns::Column;
use crate::groups::{Group, creations};
use crate::ui::bulk::Selection;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{
    Binding, Choice, Empty, Filters, Heading, Listing, Menu, SearchBox, Tick, keyed_by_param,
};
use crate::ui::requests::{self, Remote};

const FILTERS: Filters = Filters::new(&["q", "kind", "status", "tag"]);

/// One way to sort the list.
#[derive(Clone, Copy)]
struct Order {
    /// The order's name in a URL.
    slug: &'static str,
    label: &'static str,
    by: ManifestOrder,
    descending: bool,
}

/// The first is the default.
const ORDERS: [Order; 7] = [
    Order { slug: "", label: "Live first", by: ManifestOrder::Status, descending: false },
    Order { slug: "name", label: "Name, A to Z", by: ManifestOrder::Name, descending: false },
    Order { slug: "-name", label: "Name, Z to A", by: ManifestOrder::Name, descending: true },
    Order { slug: "kind", label: "By kind", by: ManifestOrder::Ref, descending: false },
    Order {
        slug: "-release",
        label: "Last changed first",
        by: ManifestOrder::Release,
        descending: true,
    },
    Order { slug: "price", label: "Cheapest first", by: ManifestOrder::Price, descending: false },
    Order { slug: "-price", label: "Dearest first", by: ManifestOrder::Price, descending: true },
];

#[component]
pub fn CataloguePage() -> impl IntoView {
    view! { <List group=Group::EVERYTHING /> }
}

#[component]
pub fn GroupPage() -> impl IntoView {
    keyed_by_param(&["group"], |group: Group| view! { <List group /> })
}

#[component]
fn List(group: Group) -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let [q, kind, status, tag, sort, columns] =
        ["q", "kind", "status", "tag", "sort", "columns"].map(Filters::bind);
    let settings = Memo::new(move |_| ListSettings {
        list: group.slug.parse().ok(),
        q: q.given(),
        kind: kind.given(),
        status: status.given(),
        tag: tag.given(),
        sort: sort.given(),
        columns: columns.given(),
    });
    let listed_kinds = Memo::new(move |_| {
        let chosen = kind.get.read().parse().ok().filter(|kind: &Kind| group.kinds.contains(kind));
        chosen.map_or_else(|| group.kinds.to_vec(), |kind| vec![kind])
    });
    let shown = Memo::new(move |_| Column::shown(&listed_kinds.read(), &columns.get.read()));
    let filter = Signal::derive(move || {
        let kinds: Vec<_> = listed_kinds.read().iter().map(|kind| kind.name()).collect();
        let order =
            ORDERS.into_iter().find(|order| order.slug == *sort.get.read()).unwrap_or(ORDERS[0]);
        let status = STATUSES.iter().find(|style| style.slug == *status.get.read());
        ManifestFilter {
            kind: Some(kinds.join(",")),
            refs: None,
            q: q.given(),
            status: status.map(|style| style.status),
            tag: tag.given(),
            sort: Some(order.by),
            descending: Some(order.descending),
            change: draft.id(),
        }
    });
    let list = move || requests::search(&here.id(), &filter.get());
    let selection = untrack(|| here.may(Permission::Edit)).then(Selection::default);
    let mentions = Mentions::load();
    let any = |label: &str| std::iter::once((String::new(), label.to_owned()));
    let kinds = group.kinds.iter().map(|kind| (kind.name().into(), kind.plural().into()));
    let kinds: Vec<(String, String)> = any("All kinds").chain(kinds).collect();
    let kind_choice =
        (group.kinds.len() > 1).then(|| view! { <Choice label="Kind" value=kind options=kinds /> });
    let statuses = STATUSES.map(|style| (style.slug.into(), sentence(style.text).replace('.', "")));
    let has_prices = group.kinds.iter().any(|kind| Task::Reprice.suits(*kind));
    let orders = ORDERS.into_iter().filter(|order| has_prices || order.by != ManifestOrder::Price);
    let orders: Vec<(String, String)> =
        orders.map(|order| (order.slug.into(), order.label.into())).collect();
    let tagged = move || {
        let label = format!("Tagged {} ✕", tag.given()?);
        Some(view! { <button on:click=move |_| tag.set.set(String::new())>{label}</button> })
    };
    let removed = Remote::new(move || {
        let kinds = group.kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(",");
        let removing = draft
            .remote
            .get()
            .flatten()
            .filter(|change| change.totals.is_some_and(|totals| totals.entries.remove > 0));
        let call = removing.map(|change| requests::change_totals(change.summary.id, Some(kinds)));
        async move {
            let Some(call) = call else { return Ok(0) };
            Ok(call.await?.totals.map_or(0, |totals| totals.entries.remove))
        }
    });
    let removals = move || {
        let count = removed.get()?;
        let text = format!("Not listed: {} that ", counted(count, "manifest"));
        let href = here.link(&Address::Change(draft.id()?));
        (count > 0).then(
            || view! { <p class="muted">{text} <a href=href>"your draft removes"</a> "."</p> },
        )
    };
    let empty = FILTERS.empty(|| {
        view! { <Empty title="Nothing here yet">"What is published, or in your draft, is listed here."</Empty> }
    });
    let import = move || {
        let to = match listed_kinds.read().first() {
            Some(kind) if group != Group::EVERYTHING => Address::ImportOf(*kind),
            _ => Address::Import,
        };
        here.may(Permission::Edit)
            .then(|| view! { <a class="button" href=here.link(&to)>"Import"</a> })
    };
    let listing = move || {
        let shown = shown.get();
        let labels = shown.iter().map(|column| column.label);
        let columns: Vec<&'static str> = std::iter::once("Name").chain(labels).collect();
        let row = move |listed| view! { <Row listed columns=shown.clone() selection mentions /> };
        let empty = empty.clone();
        untrack(|| view! { <Listing list columns row empty /> }.into_any())
    };
    view! {
        <Heading title=group.title>{import} <Create kinds=group.kinds /></Heading>
        <div class="list-tools">
            <div class="filters" role="search">
                <SearchBox value=q />
                {kind_choice}
                <Choice label="Status" value=status options=any("Any status").chain(statuses).collect() />
                <Choice label="Order" value=sort options=orders />
                {tagged}
            </div>
            <SavedViews settings />
            <ColumnChoice kinds=listed_kinds shown value=columns />
        </div>
        <div class="card manifests">
            {selection.map(|selection| selection.bar(filter))}
            {listing}
            {removals}
        </div>
    }
}

/// Ticks for the columns that suit the kinds in the list.
#[component]
fn ColumnChoice(kinds: Memo<Vec<Kind>>, shown: Memo<Vec<Column>>, value: Binding) -> impl IntoView {
    let tick = move |column: Column| {
        let checked = Signal::derive(move || shown.read().contains(&column));
        let toggle = move |_: bool| value.set.set(column.toggled_in(&shown.get_untracked()));
        view! { <Tick label=column.label checked on_change=toggle /> }
    };
    view! {
        <details class="column-choice">
            <summary>"Columns"</summary>
            <div class="chips">{move || Column::suiting(&kinds.read()).into_iter().map(tick).collect_view()}</div>
        </details>
    }
}

/// A button for each kind while they fit, and otherwise a menu.
#[component]
fn Create(kinds: &'static [Kind]) -> impl IntoView {
    let here = use_here();
    let link = move |(label, address): (String, Address)| (label, here.link(&address));
    move || {
        let links: Vec<_> = creations(kinds).into_iter().map(link).collect();
        let button = |(index, (label, href)): (usize, (String, String))| {
            view! { <a class="button" class:primary=index == 0 href=href>{label}</a> }
        };
        here.may(Permission::Edit).then(|| match links.len() {
            ..=3 => links.into_iter().enumerate().rev().map(button).collect_view().into_any(),
            _ => view! { <Menu label="+ New" links /> }.into_any(),
        })
    }
}
