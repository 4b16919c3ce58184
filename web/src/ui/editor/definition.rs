//! Builds a config type's schema, field by field.

use std::sync::Arc;

use leptos::prelude::*;
use manifests::Kind;
use manifests::schema::TEXT_KEYWORD;
use serde_json::Value;

use super::collections::{add_by_name, each, insert, move_up_button, row};
use super::controls::{button, select, tick};
use super::field::{Caption, field, grid, plain_field};
use super::lens::Lens;
use crate::editing::definition::{
    FieldType, field_names, is_required, kind_pattern, require, set_order,
};
use crate::editing::pointer::remove;
use crate::editing::typed::{text, words};
use crate::editing::{Control, Shape};
use crate::ui::parts::Binding;

const AS_JSON: &str = "A JSON Schema of my own";

pub fn builder(lens: Lens, label: String) -> AnyView {
    let as_json = RwSignal::new(false);
    let field_type = Memo::new(move |_| lens.with(FieldType::of).filter(|_| !as_json.get()));
    // Once the editor shows JSON it keeps doing so, even if a half-typed schema is simple enough
    // for the builder.
    Effect::new(move || {
        if field_type.get().is_none() && !as_json.get_untracked() && !lens.peek().is_null() {
            as_json.set(true);
        }
    });
    let name = move || {
        let current =
            FieldType::ALL.into_iter().find(|(known, _)| Some(*known) == field_type.get());
        current.map_or(AS_JSON, |(_, label)| label).into()
    };
    let choose = move |name: String| {
        let chosen =
            FieldType::ALL.into_iter().find_map(|(known, label)| (label == name).then_some(known));
        if let Some(field_type) =
            chosen.filter(|field_type| Some(*field_type) != FieldType::of(&lens.peek()))
        {
            lens.edit(|schema| field_type.apply_to(schema));
        }
        as_json.set(chosen.is_none());
    };
    let names = FieldType::ALL.into_iter().map(|(_, label)| label).chain([AS_JSON]);
    let names = names.map(|name| (name.into(), name.into()));
    let choice = plain_field(&label, select(Binding::new(name, choose), names.collect(), None));
    let details = move || {
        let field_type = field_type.get();
        untrack(|| details(lens, field_type))
    };
    grid(vec![choice, details.into_any()])
}

fn details(lens: Lens, field_type: Option<FieldType>) -> AnyView {
    let keyword =
        |key, control, label| field(lens.child(key), Shape::plain(control), Caption::new(label));
    match field_type {
        None => field(lens, Shape::plain(Control::Json), Caption::new("JSON Schema")),
        Some(FieldType::Whole | FieldType::Number) => (
            keyword("minimum", Control::Number, "Least"),
            keyword("maximum", Control::Number, "Most"),
        )
            .into_any(),
        Some(FieldType::Choice) => {
            field(lens.child("enum").kept(), Shape::list_of(Control::Text), Caption::new("Choices"))
        }
        Some(FieldType::Reference) => {
            let kinds = Kind::ALL.iter().map(|kind| (kind_pattern(*kind), kind.plural().into()));
            let kinds = [(String::new(), "Anything".into())].into_iter().chain(kinds);
            plain_field(
                "Refers to",
                select(lens.child("pattern").typed(text, words), kinds.collect(), None),
            )
        }
        Some(FieldType::List) => {
            wide(builder(lens.child("items").kept(), "Each entry holds".into()))
        }
        Some(FieldType::Group) => wide(fields(lens)),
        Some(FieldType::Text) => {
            let marked = lens.child(TEXT_KEYWORD);
            let is_marked = Signal::derive(move || marked.with(|value| *value == true));
            let toggle = move |on: bool| marked.set(if on { true.into() } else { Value::Null });
            tick(
                "Players read it, so translate it".into(),
                "yes-no",
                is_marked,
                Callback::new(toggle),
            )
        }
        Some(FieldType::Flag | FieldType::Instant) => ().into_any(),
    }
}

fn wide(content: AnyView) -> AnyView {
    view! { <div class="stack wide">{content}</div> }.into_any()
}

fn fields(group: Lens) -> AnyView {
    let properties = group.child("properties");
    let names = Memo::new(move |_| group.with(field_names));
    let one = move |name: String| {
        let lens = properties.child(&name).kept();
        let name = StoredValue::new(name);
        let required =
            Signal::derive(move || group.with(|schema| is_required(schema, &name.read_value())));
        let toggle = move |on| group.edit(|schema| require(schema, &name.read_value(), on));
        let words =
            |key, label| field(lens.child(key), Shape::plain(Control::Text), Caption::new(label));
        let content = view! {
            <div class="buttons">
                <strong>{name.get_value()}</strong>
                {tick("Required".into(), "yes-no", required, Callback::new(toggle))}
            </div>
            {builder(lens, format!("{} holds", name.get_value()))}
            {grid(vec![words("title", "Label"), words("description", "Hint")])}
        };
        let drop_it = move |group: &mut Value| {
            require(group, &name.read_value(), false);
            remove(group, &manifests::json::pointer("/properties", name.get_value()), "");
            set_order(group, field_names(group));
        };
        let remove =
            button(format!("Remove {}", name.get_value()), "cross", move || group.edit(drop_it));
        let place = move || names.read().iter().position(|other| *other == *name.read_value());
        let move_up = move || {
            let mut order = names.get_untracked();
            if let Some(place @ 1..) = untrack(place) {
                order.swap(place - 1, place);
                group.edit(|group| set_order(group, order));
            }
        };
        let raise =
            move || (place() > Some(0)).then(|| move_up_button(&name.read_value(), move_up));
        row(content.into_any(), (raise, remove).into_any(), true)
    };
    let add = Callback::new(move |name: String| {
        let mut order = names.get_untracked();
        if !order.contains(&name) {
            order.push(name.clone());
            insert(properties, name, FieldType::Text.schema());
            group.edit(|group| set_order(group, order));
        }
    });
    (each(names.into(), Arc::new(one)), add_by_name("New field", "Add field", None, add)).into_any()
}
