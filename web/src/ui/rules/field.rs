use leptos::prelude::*;

use super::page::Inputs;
use crate::rules::{Control, Parameter};
use crate::ui::parts::{Binding, Input, Select, query};

#[component]
pub(super) fn ParameterField(parameter: Parameter, inputs: Inputs) -> impl IntoView {
    let Parameter { name, label, control } = parameter;
    let (_, set) = query::<String>(name);
    let current = Memo::new(move |_| inputs.with(|values| values.value(parameter)));
    let value = Binding::new(move || current.get(), move |text| set.set(Some(text)));
    if let Control::Number(_) = control {
        return view! { <Input label kind="number" value /> }.into_any();
    }
    let options = Memo::new(move |_| inputs.with(|values| values.options(parameter)));
    view! {
        <Select label value>
            <For each=move || options.get() key=Clone::clone children=move |(own, text)| value.option(own, text) />
        </Select>
    }
    .into_any()
}
