//! The options that the user chooses for an imported file.

use std::collections::BTreeMap;

use api::{DayOrder, Ends, ImportOptions, ImportPreview, ManifestFilter, TableReading};
use leptos::prelude::*;
use manifests::Kind;
use serde::de::DeserializeOwned;

use crate::address::Address;
use crate::groups::new_label;
use crate::ui::clock::ZoneField;
use crate::ui::frame::{use_draft, use_here};
use crate::ui::parts::{Binding, Input, Select};
use crate::ui::requests::{self, Remote};

#[derive(Clone, Copy)]
pub struct Choices {
    /// The options as they were typed, by name.
    typed: RwSignal<BTreeMap<String, String>>,
}

/// The options that are lists, to which each answer adds.
const LISTS: [&str; 2] = ["columns", "rows"];

impl Choices {
    pub fn new(kind: Option<Kind>) -> Self {
        let typed = kind.map(|kind| ("kind".to_owned(), kind.to_string()));
        Self { typed: RwSignal::new(typed.into_iter().collect()) }
    }

    pub fn forget_the_file(self) {
        self.typed
            .write()
            .retain(|name, _| ["zone", "kind", "configType"].contains(&name.as_str()));
    }

    pub fn answer(self, parameter: &str, value: String) {
        let mut typed = self.typed.write();
        if ["kind", "sheet", "configType"].contains(&parameter) {
            typed.retain(|name, _| !LISTS.contains(&name.as_str()));
        }
        let earlier = typed.get(parameter).filter(|_| LISTS.contains(&parameter));
        let value = earlier.map(|earlier| format!("{earlier},{value}")).unwrap_or(value);
        typed.insert(parameter.into(), value);
    }

    /// The choices as options for the server. One that cannot be read yet is left out.
    pub fn options(self, preview: bool) -> ImportOptions {
        let typed = self.typed.get();
        let text =
            |name: &str| typed.get(name).map(|text| text.trim()).filter(|text| !text.is_empty());
        ImportOptions {
            filename: None,
            preview: preview.then_some(true),
            draft: Some(true),
            kind: text("kind").and_then(named),
            zone: text("zone").and_then(named),
            sheet: typed.get("sheet").cloned(),
            encoding: text("encoding").map(String::from),
            header: text("header").and_then(|row| row.parse().ok()),
            columns: text("columns").map(String::from),
            leave_out: text("leaveOut").and_then(named),
            hidden: text("hidden").and_then(named),
            descriptions: text("descriptions").and_then(named),
            day_order: text("dayOrder").and_then(named),
            ends: text("ends").and_then(named),
            year: text("year")
                .and_then(|year| year.parse().ok())
                .filter(|year| (1970..2100).contains(year)),
            decimal_mark: text("decimalMark").and_then(named),
            currency: text("currency").and_then(|code| named(&code.to_uppercase())),
            pass: text("newPass").or(text("pass")).map(String::from),
            season: text("season").and_then(named),
            later_tiers: text("laterTiers").and_then(named),
            config_type: text("configType").and_then(named),
            percents: text("percents").and_then(named),
            unclear: text("unclear").and_then(named),
            schedules: text("schedules").and_then(named),
            rows: text("rows").map(String::from),
            segment: text("segment").map(String::from),
            players: text("players").and_then(named),
            digits: text("digits").and_then(|digits| digits.parse().ok()),
        }
    }

    /// A binding for one option. It shows `otherwise` until the user has chosen.
    fn bind(
        self,
        name: &'static str,
        otherwise: impl Fn() -> Option<String> + Send + Sync + 'static,
    ) -> Binding {
        let get =
            move || self.typed.read().get(name).cloned().or_else(&otherwise).unwrap_or_default();
        Binding::new(get, move |value| self.answer(name, value))
    }
}

fn named<T: DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_value(name.into()).ok()
}

/// The controls for the options. Each appears only once the file makes it relevant.
#[component]
pub fn ChoicesCard(choices: Choices, preview: Memo<Option<ImportPreview>>) -> impl IntoView {
    let table = Memo::new(move |last: Option<&Option<TableReading>>| {
        preview.get().map_or(last.cloned().flatten(), |preview| preview.table)
    });
    let has_prices = move || {
        let table = table.read();
        table
            .iter()
            .flat_map(|table| &table.columns)
            .any(|column| column.field.as_deref() == Some("price"))
    };
    let lists_players =
        move || table.read().iter().flat_map(|table| &table.fields).any(|field| field == "player");
    let is_open = move |name: &str| {
        choices.typed.read().contains_key(name)
            || preview
                .read()
                .iter()
                .flat_map(|preview| &preview.questions)
                .any(|question| question.parameter == name)
    };
    let of_table =
        move |look: fn(TableReading) -> Option<String>| move || table.get().and_then(look);
    let select = move |label, value: Binding, options: &'static [(&str, &str)]| {
        view! { <Select label value>{options.iter().map(|&(own, label)| value.option(own.into(), label.into())).collect_view()}</Select> }
    };
    let kind = choices
        .bind("kind", move || Some(if lists_players() { "segment" } else { "event" }.into()));
    let sheet = choices.bind("sheet", of_table(|table| table.sheet));
    let sheets = Memo::new(move |_| table.get().map(|table| table.sheets).unwrap_or_default());
    let order = choices.bind(
        "dayOrder",
        of_table(|table| {
            table.day_order.map(|order| {
                if order == DayOrder::DayFirst { "dayFirst" } else { "monthFirst" }.into()
            })
        }),
    );
    let ends = choices.bind(
        "ends",
        of_table(|table| {
            table
                .ends
                .map(|ends| if ends == Ends::Included { "included" } else { "excluded" }.into())
        }),
    );
    let plain = move |name| choices.bind(name, || None);
    let picker = move |label, name, kind| picker(label, plain(name), kind);
    let yearless =
        move || preview.read().iter().flat_map(|preview| &preview.rows).any(|row| row.is_yearly);
    // Each of these options is first asked as a question, and can then be changed here.
    let answered = move |label, name, options| {
        view! { <Show when=move || plain(name).given().is_some()>{select(label, plain(name), options)}</Show> }
    };
    let kinds = Kind::ALL.iter().map(|own| {
        let label = match own {
            Kind::BattlePass => "Tiers of a battle pass, or passes",
            Kind::Segment => "Players of a segment, or segments",
            _ => own.plural(),
        };
        kind.option(own.name().into(), label.into())
    });
    let kinds = kinds.collect_view();
    let is_a_calendar = move || {
        preview.read().as_ref().is_some_and(|preview| {
            preview.table.is_none() && preview.rows.iter().any(|row| !row.written.is_empty())
        })
    };
    view! {
        <Select label="Its rows are" value=kind>{kinds}</Select>
        <Show when=move || kind.given().is_some_and(|kind| kind == "config") || is_open("configType")>
            {picker("Config type", "configType", Kind::ConfigType)}
        </Show>
        <Show when=move || !lists_players()>
            <ZoneField value=plain("zone") path="/zone" hint="For the times that name no zone." />
        </Show>
        <Show when=lists_players>
            <Input label="Segment" optional=true value=plain("segment") hint="Its name. A new name makes a new segment." />
            {select(
                "These players",
                choices.bind("players", || Some("add".into())),
                &[("add", "Are added"), ("replace", "Replace those it lists"), ("remove", "Are removed")],
            )}
            <Input label="Digits in an id" kind="number" optional=true value=plain("digits") hint="To put back zeros that a spreadsheet dropped." />
        </Show>
        <Show when=move || { sheets.read().len() > 1 }>
            <Select label="Sheet" value=sheet>{move || sheets.get().into_iter().map(|name| sheet.option(name.clone(), name)).collect_view()}</Select>
        </Show>
        <Show when=move || table.read().is_some()>
            <Input
                label="Header row"
                kind="number"
                optional=true
                value=choices.bind("header", of_table(|table| Some(table.header.to_string())))
                hint="0 if there is none."
            />
        </Show>
        <Show when=move || order.given().is_some()>
            {select("03/04 is", order, &[("dayFirst", "3 April"), ("monthFirst", "March 4")])}
        </Show>
        <Show when=move || ends.given().is_some()>
            {select("An end with no time is", ends, &[("included", "The last day"), ("excluded", "The day after the last")])}
        </Show>
        <Show when=move || is_open("year") || yearless()>
            <Input label="Year" kind="number" optional=true value=plain("year") hint="For dates that have none. Without it, they come round every year." />
        </Show>
        {answered("Decimal mark", "decimalMark", &[("point", "Point"), ("comma", "Comma")])}
        {answered("50% is", "percents", &[("fraction", "0.5"), ("number", "50"), ("added", "1.5")])}
        {answered("Hidden rows and columns are", "hidden", &[("leaveOut", "Left out"), ("read", "Read")])}
        {answered("Rows that are unclear are", "unclear", &[("new", "New"), ("same", "What is there")])}
        {answered("Schedules of other types", "schedules", &[("keep", "Stay"), ("replace", "Are replaced")])}
        {answered("Later tiers", "laterTiers", &[("keep", "Stay"), ("remove", "Are removed")])}
        <Show when=is_a_calendar>
            {select(
                "Descriptions go to",
                choices.bind("descriptions", || Some("notes".into())),
                &[("notes", "Notes, for staff"), ("public", "The description, for everyone"), ("leaveOut", "Nowhere")],
            )}
        </Show>
        <Show when=move || has_prices() || is_open("currency")>
            <Input label="Currency" optional=true value=plain("currency") hint="For prices that name none, such as USD." />
        </Show>
        <Show when=move || is_open("pass") || is_open("newPass")>
            {picker("Battle pass", "pass", Kind::BattlePass)}
            <Input label="Name of a new pass" optional=true value=plain("newPass") />
        </Show>
        <Show when=move || is_open("season")>{picker("Season", "season", Kind::Season)}</Show>
    }
}

/// A choice among the manifests of `kind`, with those in the user's draft. While there are none, it
/// leads to the editor in another tab, so that the file stays chosen in this one.
fn picker(label: &'static str, value: Binding, kind: Kind) -> AnyView {
    let here = use_here();
    let draft = use_draft();
    let all = Remote::new(move || {
        let kind = Some(kind.to_string());
        let filter = ManifestFilter { kind, change: draft.id(), ..Default::default() };
        requests::summaries(&here.id(), &filter).all()
    });
    let options = move || {
        let all = all.get().into_iter().flatten();
        all.map(|own| value.option(own.reference.id.to_string(), own.name)).collect_view()
    };
    let has_none = Memo::new(move |_| all.with(|all| all.is_empty()) == Some(true));
    let draw = move || {
        match has_none.get() {
        false => view! {
            <Select label value>{value.option(String::new(), "Choose one".into())} {options}</Select>
        }
        .into_any(),
        // The tiers themselves make a pass.
        true if kind == Kind::BattlePass => ().into_any(),
        true => view! {
            <p class="notice">
                {format!("There is no {} yet. ", kind.noun())}
                <a href=here.link(&Address::New(kind)) target="_blank">{new_label(kind)}</a>
            </p>
        }
        .into_any(),
    }
    };
    draw.into_any()
}
