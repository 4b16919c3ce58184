use leptos::prelude::*;
use projections::api::{ColumnReading, Field, TableReading};

use super::choices::{Choices, named};
use crate::ui::parts::Card;

#[component]
pub fn ColumnsCard(table: TableReading, choices: Choices) -> impl IntoView {
    let row = |ColumnReading { letter, header, sample, field }| {
        let option = |own: Option<Field>| {
            let (value, label) =
                own.map_or((String::new(), "Left out"), |it| (it.to_string(), it.label()));
            view! { <option value=value prop:selected={own == field}>{label}</option> }
        };
        let options = [None]
            .into_iter()
            .chain(table.fields.iter().copied().map(Some))
            .map(option)
            .collect_view();
        let (label, shown) = (format!("Column {letter} holds"), letter.clone());
        let choose = move |event| choices.map(letter.clone(), named(&event_target_value(&event)));
        view! {
            <tr>
                <td class="main"><span class="muted number">{shown}</span> <strong>{header}</strong></td>
                <td class="muted">{sample}</td>
                <td class="end"><select aria-label=label on:change=choose>{options}</select></td>
            </tr>
        }
    };
    let rows = table.columns.iter().cloned().map(row).collect_view();
    view! {
        <Card title="Columns">
            <table class="listing">
                <thead><tr><th>"Column"</th><th>"For example"</th><th class="end">"Holds"</th></tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </Card>
    }
}
