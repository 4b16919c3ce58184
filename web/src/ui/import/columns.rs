use leptos::prelude::*;
use projections::api::{ColumnReading, TableReading};

use super::choices::{Choices, named};
use crate::ui::parts::{Card, FileColumn, column_table};

#[component]
pub fn ColumnsCard(table: TableReading, choices: Choices) -> impl IntoView {
    let column = |ColumnReading { letter, header, sample, field }| FileColumn {
        letter,
        header,
        sample,
        holds: field.map(|it| it.to_string()).unwrap_or_default(),
    };
    let options: Vec<_> = table.fields.iter().map(|it| (it.to_string(), it.label())).collect();
    let choose =
        Callback::new(move |(letter, name): (String, String)| choices.map(letter, named(&name)));
    let table = column_table(table.columns.into_iter().map(column).collect(), &options, choose);
    view! { <Card title="Columns">{table}</Card> }
}
