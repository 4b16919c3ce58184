//! The lines behind a figure.

use api::{LineFilter, LineView, Standing, Statement, Sum};
use leptos::prelude::*;
use manifests::kinds::by_store_key;
use projections::charity::words::store_name;

use super::Drive;
use crate::ui::parts::{Badge, Choice, Empty, Filters, Heading, Listing, Ready, Tone};
use crate::ui::requests::{self, Remote};

const FILTERS: Filters =
    Filters::new(&["store", "report", "currency", "day", "refund", "standing", "question"]);

/// A standing's name in the URL, or `None` if lines cannot be filtered by it.
pub fn name_of(standing: Standing) -> Option<String> {
    let name = serde_json::to_value(standing).ok()?.as_str()?.to_owned();
    Standing::OF_LINES.contains(&standing).then_some(name)
}

#[component]
pub fn LinesPage() -> impl IntoView {
    Drive::keyed(|drive| {
        let remote = Remote::new(move || requests::statement(&drive.id()));
        let children = move |statement: Signal<Statement>| page(drive, &statement.get());
        view! { <Ready remote children /> }.into_any()
    })
}

fn page(drive: Drive, statement: &Statement) -> AnyView {
    let [store, report, currency, day, refund, standing, question] =
        ["store", "report", "currency", "day", "refund", "standing", "question"].map(Filters::bind);
    let filter = move || LineFilter {
        store: store.given(),
        report: report.get.read().parse().ok(),
        currency: currency.get.read().parse().ok(),
        day: day.get.read().parse().ok(),
        refund: refund.get.read().parse().ok(),
        standing: Standing::OF_LINES.into_iter().find(|known| name_of(*known) == standing.given()),
        question: question.get.read().parse().ok(),
    };
    let choice = |label, value, any: &str, options: Vec<(String, String)>| {
        view! { <Choice label value options=[(String::new(), any.into())].into_iter().chain(options).collect() /> }
    };
    let currencies: std::collections::BTreeSet<_> =
        statement.reports.iter().flat_map(|report| report.by_currency.keys()).collect();
    let choices = [
        choice(
            "Store",
            store,
            "Any store",
            by_store_key(&statement.terms.skus)
                .keys()
                .map(|key| (key.clone(), store_name(key).into()))
                .collect(),
        ),
        choice(
            "Report",
            report,
            "Any report",
            statement
                .reports
                .iter()
                .map(|report| (report.id.to_string(), report.filename.clone()))
                .collect(),
        ),
        choice(
            "Currency",
            currency,
            "Any currency",
            currencies
                .into_iter()
                .map(|currency| (currency.to_string(), currency.to_string()))
                .collect(),
        ),
        choice(
            "Kind",
            refund,
            "Sales and refunds",
            vec![("false".into(), "Sales".into()), ("true".into(), "Refunds".into())],
        ),
        choice(
            "Standing",
            standing,
            "Counted or not",
            Standing::OF_LINES
                .into_iter()
                .filter_map(|standing| Some((name_of(standing)?, standing.label().into())))
                .collect(),
        ),
    ];
    let empty = FILTERS
        .empty(|| view! { <Empty title="No lines yet">"They come from stores’ reports."</Empty> });
    let own = statement.currency.to_string();
    view! {
        <a class="back" href=drive.link()>{statement.terms.name.clone()}</a>
        <Heading title="Lines" />
        <div class="filters" role="search">
            {choices}
            <input type="date" aria-label="Day" prop:value=day.get on:change=move |event| day.set.set(event_target_value(&event)) />
            <Show when=move || question.given().is_some()>
                <button on:click=move |_| question.set.set(String::new())>"Show more than one decision’s"</button>
            </Show>
        </div>
        <div class="card lines">
            <Listing
                list=move || requests::ledger_lines(&drive.id(), &filter())
                columns=&["Line", "Standing", "Units", "Gross", "Net", "Adds to the pledge"]
                row=move |line| row(drive, &own, line)
                empty
            />
        </div>
    }
    .into_any()
}

fn row(
    drive: Drive,
    own: &str,
    LineView { report, filename, line, standing, percent, pledged, conversion, .. }: LineView,
) -> AnyView {
    let amount = |figure, currency| format!("{} {currency}", Sum::of(figure));
    let (tone, text) = match standing {
        Standing::Counted if percent.0 != "100" => (Tone::Good, format!("{percent}% counted")),
        Standing::Counted => (Tone::Good, standing.label().into()),
        Standing::Undecided => (Tone::Caution, standing.label().into()),
        _ => (Tone::Plain, standing.label().into()),
    };
    let refund = line
        .refund
        .then(|| line.sold.map_or("refund".into(), |day| format!("refund of a sale on {day}")));
    let what: Vec<_> = [line.period.to_string(), line.sku.clone(), line.country.clone()]
        .into_iter()
        .chain(refund)
        .filter(|part| !part.is_empty())
        .collect();
    let more =
        if line.rows > 1 { format!(" and {} more", Sum::of(line.rows - 1)) } else { String::new() };
    view! {
        <tr>
            <td class="main">
                <p>{what.join(" · ")}</p>
                <p class="muted small">{format!("{filename}, row {}{more} ", line.row)}{drive.file(report, "Source file")}</p>
            </td>
            <td><Badge tone text /></td>
            <td class="end" data-label="Units">{Sum::of(line.units).to_string()}</td>
            <td class="end" data-label="Gross">{line.gross.map(|gross| amount(gross, line.paid_in.as_ref().unwrap_or(&line.currency)))}</td>
            <td class="end" data-label="Net">{amount(line.net, &line.currency)}</td>
            <td class="end" data-label="Adds">
                {pledged.map_or("No rate yet".into(), |pledged| format!("{pledged} {own}"))}
                <p class="muted small conversion">{conversion}</p>
            </td>
        </tr>
    }
    .into_any()
}
