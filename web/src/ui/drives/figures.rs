//! A statement's figures. Each links to the lines or the entries that it adds up.

use api::{BeneficiaryDue, Statement, Sum, Takings};
use leptos::prelude::*;
use projections::charity::words::store_name;

use super::Drive;
use crate::ui::parts::Card;

const COUNTED: (&str, &str) = ("standing", "counted");

pub fn tiles(drive: Drive, statement: &Statement) -> AnyView {
    let tile = |label: &'static str, sum: Option<&Sum>, link: String, is_due: bool| {
        let (amount, currency) = sum.map_or(("Not known".into(), String::new()), |sum| {
            (sum.to_string(), format!(" {}", statement.currency))
        });
        view! {
            <a class="card tile" class:due=is_due href=link>
                <span class="muted">{label}</span>
                <strong>{amount}<small>{currency}</small></strong>
            </a>
        }
    };
    // One beneficiary can lack money while another has had too much.
    let outstanding =
        (!statement.outstanding.is_zero() || statement.overpaid.is_zero()).then(|| {
            tile(
                "Outstanding",
                Some(&statement.outstanding),
                "#remittances".into(),
                !statement.outstanding.is_zero(),
            )
        });
    let overpaid = (!statement.overpaid.is_zero())
        .then(|| tile("Overpaid", Some(&statement.overpaid), "#remittances".into(), false));
    view! {
        <div class="tiles">
            {tile("Players paid", statement.total.gross.as_ref(), drive.lines(&[COUNTED, ("refund", "false")]), false)}
            {tile(if statement.complete { "Owed to charity" } else { "Owed so far" }, Some(&statement.owed), drive.lines(&[COUNTED]), false)}
            {tile("Remitted", Some(&statement.remitted), "#remittances".into(), false)}
            {outstanding}
            {overpaid}
        </div>
    }
    .into_any()
}

pub fn by_store(drive: Drive, statement: &Statement) -> AnyView {
    let row = |store: Option<&str>, takings: &Takings| {
        let cell = |(column, (text, span)): (usize, (String, usize))| {
            let refunds = match Takings::HEADINGS[column] {
                "Gross" => Some(("refund", "false")),
                "Refunds" => Some(("refund", "true")),
                _ => None,
            };
            let filter: Vec<_> = [Some(COUNTED), store.map(|store| ("store", store)), refunds]
                .into_iter()
                .flatten()
                .collect();
            view! { <td class="end" colspan=span><a href=drive.lines(&filter)>{text}</a></td> }
        };
        let name = store.map_or("Total", store_name).to_owned();
        view! { <tr><th scope="row">{name}</th>{takings.cells().into_iter().enumerate().map(cell).collect_view()}</tr> }
    };
    let stores =
        statement.by_store.iter().map(|(store, takings)| row(Some(store), takings)).collect_view();
    let currencies = statement.by_currency.iter().map(|(currency, takings)| {
        view! { <li><a href=drive.lines(&[COUNTED, ("currency", currency.as_str())])>{format!("{} {currency}", takings.net)}</a></li> }
    });
    let left_out = statement.left_out.iter().map(|left_out| {
        let text = format!("{} ({})", left_out.reason.label(), Sum::of(left_out.rows));
        match super::lines::name_of(left_out.reason) {
            Some(name) => {
                view! { <li><a href=drive.lines(&[("standing", &name)])>{text}</a></li> }.into_any()
            }
            None => view! { <li>{text}</li> }.into_any(),
        }
    });
    let form_finding = |label: &'static str, items: Vec<AnyView>| {
        (!items.is_empty())
            .then(|| view! { <ul class="remark small"><li class="muted">{label}</li>{items}</ul> })
    };
    let total = row(None, &statement.total);
    let title = format!("From what players paid to net receipts, in {}", statement.currency);
    let form_findings = (
        form_finding("Net, as reported:", currencies.map(IntoAny::into_any).collect()),
        form_finding("Rows left out:", left_out.collect()),
    );
    view! {
        <Card title>
            <div class="takings" tabindex="0" role="group" aria-label="Takings by store">
                <table>
                    <thead><tr><th>"Store"</th>{Takings::HEADINGS.map(|heading| view! { <th class="end">{heading}</th> })}</tr></thead>
                    <tbody>{stores}{total}</tbody>
                </table>
            </div>
            {form_findings}
        </Card>
    }
    .into_any()
}

pub fn beneficiaries(statement: &Statement) -> AnyView {
    let one = |BeneficiaryDue { name, share, owed, remitted, .. }: &BeneficiaryDue| {
        let paid = format!("{share}%: {remitted} of {owed} {} remitted", statement.currency);
        view! { <li><strong>{name.clone()}</strong><p class="muted small">{paid}</p></li> }
    };
    let all = statement.beneficiaries.iter().map(one).collect_view();
    view! { <Card title="Beneficiaries"><ul class="ruled close">{all}</ul></Card> }.into_any()
}
