use leptos::prelude::*;
use manifests::kinds::Settings;
use manifests::{Id, Kind, Target, Viewpoint};

use crate::ui::frame::use_here;
use crate::ui::parts::{Binding, Select, query, query_value};
use crate::ui::requests::{self, Remote};

pub fn viewpoint_in_url() -> Memo<Viewpoint> {
    let platform = query_value("platform");
    let region = query_value("region");
    let target = query_value("target");
    Memo::new(move |_| Viewpoint {
        platform: platform.get(),
        region: region.get(),
        target: target.get(),
    })
}

/// Chooses an audience among the platforms and regions that the settings declare.
#[component]
pub fn AudienceFields(#[prop(optional)] with_target: bool) -> impl IntoView {
    let here = use_here();
    let settings = Remote::new(move || requests::manifests(&here.id(), Some(Kind::Settings)).all());
    let declared = move |list: fn(&Settings) -> &[Id]| {
        Signal::derive(move || {
            let ids = settings.with(|all| Some(list(all.first()?.manifest.spec_as()?).to_vec()));
            ids.flatten().iter().flatten().map(Id::to_string).collect::<Vec<_>>()
        })
    };
    let platforms = declared(|settings| &settings.platforms);
    let regions = declared(|settings| &settings.regions);
    let targets = Signal::stored(Target::ALL.iter().map(Target::to_string).collect::<Vec<_>>());
    view! {
        <Picker label="Platform" name="platform" options=platforms />
        <Picker label="Region" name="region" options=regions />
        {with_target.then(|| view! { <Picker label="Target" name="target" options=targets /> })}
    }
}

#[component]
fn Picker(label: &'static str, name: &'static str, options: Signal<Vec<String>>) -> impl IntoView {
    let (chosen, choose) = query::<String>(name);
    let value = Binding::new(
        move || chosen.get().unwrap_or_default(),
        move |text| choose.set(Some(text).filter(|text| !text.is_empty())),
    );
    // A link may name a value that is not declared. It shows as chosen, so that it can be undone.
    let offered = move || {
        let mut options = options.get();
        options.extend(chosen.get().filter(|chosen| !options.contains(chosen)));
        options
    };
    view! {
        <Select label value>
            {value.option(String::new(), format!("All {name}s"))}
            <For each=offered key=Clone::clone let:option>{value.option(option.clone(), option)}</For>
        </Select>
    }
}
