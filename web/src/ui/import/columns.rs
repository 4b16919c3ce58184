use api::{ColumnReading, TableReading};
use leptos::prelude::*;

use super::choices::Choices;
use crate::ui::parts::{Card, FileColumn, column_table};

#[component]
pub fn ColumnsCard(table: TableReading, choices: Choices) -> impl IntoView {
    let TableReading { columns, fields, labels, .. } = table;
    let asked = columns.iter().filter(|column| column.is_asked);
    let asked: Vec<_> = asked.map(|column| format!("{}:", column.letter)).collect();
    let leave_out_all = (asked.len() > 1).then(|| {
        let label = format!("Leave out all {} that are asked about", asked.len());
        view! { <div class="buttons"><button on:click=move |_| choices.answer("columns", asked.join(","))>{label}</button></div> }
    });
    let column = |ColumnReading { letter, header, sample, field, is_asked }| FileColumn {
        letter,
        header,
        sample,
        holds: if is_asked { "?".into() } else { field.unwrap_or_default() },
    };
    let options: Vec<_> =
        fields.iter().filter_map(|name| Some((name.clone(), labels.get(name)?.as_str()))).collect();
    let choose = Callback::new(move |(letter, name): (String, String)| {
        choices.answer("columns", format!("{letter}:{name}"));
    });
    let table = column_table(columns.into_iter().map(column).collect(), &options, choose);
    view! { <Card title="Columns">{table} {leave_out_all}</Card> }
}
