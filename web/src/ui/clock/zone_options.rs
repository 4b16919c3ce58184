use leptos::prelude::*;

use crate::ui::parts::{Binding, Select};
use crate::ui::requests::{self, Remote};

/// The names of the zones that the server accepts.
#[derive(Clone, Copy)]
pub struct Zones(Remote<Vec<String>>);

impl Zones {
    pub fn load() -> Self {
        Self(Remote::new(|| requests::zones().all()))
    }
}

/// The options of a `<select>`. The chosen zone is among them even before the list has arrived.
#[component]
pub fn ZoneOptions(chosen: Signal<String>) -> impl IntoView {
    let Zones(zones) = expect_context();
    let names = move || {
        let mut names = zones.get().unwrap_or_default();
        let chosen = chosen.get();
        if chosen != "local" && !names.contains(&chosen) {
            names.insert(0, chosen);
        }
        names
    };
    let option = move |name: String| {
        let value = name.clone();
        let label = name.replace('_', " ");
        view! { <option value=value prop:selected=move || *chosen.read() == name>{label}</option> }
    };
    view! { <For each=names key=String::clone children=option /> }
}

/// Chooses the zone that a schedule is written in.
#[component]
pub fn ZoneField(
    #[prop(into)] value: Binding,
    path: &'static str,
    hint: &'static str,
) -> impl IntoView {
    view! {
        <Select label="Time zone" value path hint>
            <option value="local" prop:selected=move || value.get.get() == "local">
                "Each player’s local time"
            </option>
            <ZoneOptions chosen=value.get />
        </Select>
    }
}
