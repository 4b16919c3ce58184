//! The questions and the table of columns that both import wizards show.

use api::Question;
use leptos::prelude::*;

use crate::changes::sentence;

/// A question from the server, with a button for each answer. `on_answer` gets the parameter's name
/// and the chosen value.
pub fn question_notice(
    Question { parameter, message, answers }: Question,
    on_answer: Callback<(String, String)>,
) -> AnyView {
    let buttons = answers.into_iter().map(|offered| {
        let answer = (parameter.clone(), offered.value);
        view! { <button on:click=move |_| on_answer.run(answer.clone())>{offered.label}</button> }
    });
    let buttons = buttons.collect_view();
    view! { <div class="notice caution" role="status"><p>{sentence(&message)}</p><div class="buttons">{buttons}</div></div> }.into_any()
}

pub struct FileColumn {
    pub letter: String,
    pub header: String,
    pub sample: String,
    /// The name of the option that the column holds, or empty if it is left out. A name that is not
    /// among the options shows as "Choose…".
    pub holds: String,
}

/// A table in which the user says what each column holds. `options` are names with their labels,
/// and `on_choice` gets a column's letter and the chosen name.
pub fn column_table(
    columns: Vec<FileColumn>,
    options: &[(String, &str)],
    on_choice: Callback<(String, String)>,
) -> AnyView {
    let row = |FileColumn { letter, header, sample, holds }| {
        let left_out = (String::new(), "Left out");
        let is_open = !holds.is_empty() && options.iter().all(|(name, _)| *name != holds);
        let open =
            is_open.then(|| view! { <option disabled prop:selected=true>"Choose…"</option> });
        let options = [&left_out].into_iter().chain(options).map(|(name, label)| {
            view! { <option value=name.clone() prop:selected={*name == holds}>{label.to_string()}</option> }
        });
        let label = format!("Column {letter} holds");
        let shown = letter.clone();
        let options = options.collect_view();
        let choose = move |event| on_choice.run((letter.clone(), event_target_value(&event)));
        view! {
            <tr>
                <td class="main"><span class="muted number">{shown}</span> <strong>{header}</strong></td>
                <td class="muted">{sample}</td>
                <td class="end"><select aria-label=label on:change=choose>{open}{options}</select></td>
            </tr>
        }
    };
    let rows = columns.into_iter().map(row).collect_view();
    view! {
        <table class="listing">
            <thead><tr><th>"Column"</th><th>"For example"</th><th class="end">"Holds"</th></tr></thead>
            <tbody>{rows}</tbody>
        </table>
    }
    .into_any()
}
