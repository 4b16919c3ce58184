//! Regional prices as a compact table, with a row for each.

use std::sync::Arc;

use leptos::prelude::*;
use manifests::kinds::{STORES, store_key, store_name};
use serde_json::{Value, json};

use super::collections::each;
use super::controls::{self, button};
use super::field::{Caption, field, labelled};
use super::lens::Lens;
use crate::editing::Shape;
use crate::editing::typed::text;

/// The fields of a price, with their labels.
const COLUMNS: [(&str, &str); 5] = [
    ("region", "Region"),
    ("store", "Store"),
    ("amount", "Amount"),
    ("currency", "Currency"),
    ("sku", "Own SKU"),
];

/// `price` is the shape of one entry of the list at `lens`.
pub fn table(lens: Lens, price: Arc<Shape>) -> AnyView {
    let count = Memo::new(move |_| lens.with(|list| list.as_array().map_or(0, Vec::len)));
    let stores = Memo::new(move |_| stores(&lens.editor.work.read().value["spec"]["skus"]));
    let row = move |key: String| {
        let index: usize = key.parse().unwrap_or_default();
        let entry = lens.child(index).kept();
        let cells = COLUMNS.into_iter().filter_map(|(key, label)| {
            let member = price.members().iter().find(|member| member.key == key)?;
            let own = entry.child(key);
            let caption = Caption { required: member.required, ..Caption::new(label) };
            if key != "store" {
                return Some(field(own, member.shape.clone(), caption));
            }
            let choice =
                controls::choice(own, stores.into(), |store| store_name(&text(store)).into());
            Some(labelled(Some(own.claim()), caption, false, (choice, ().into_any())))
        });
        let cells: Vec<AnyView> = cells.collect();
        let remove = button(format!("Remove regional price {}", index + 1), "cross", move || {
            lens.edit(|list| {
                if let Some(all) = list.as_array_mut().filter(|all| index < all.len()) {
                    all.remove(index);
                }
            });
        });
        let findings = entry.claim().view();
        let name = format!("Regional price {}", index + 1);
        view! { <div class="regional-price" role="group" aria-label=name>{cells} {remove} {findings}</div> }
            .into_any()
    };
    let keys = Signal::derive(move || (0..count.get()).map(|index| index.to_string()).collect());
    let rows = each(keys, Arc::new(row));
    let add = button("+ Add regional price".into(), "add", move || lens.push(json!({})));
    let is_empty = move || count.get() == 0;
    view! {
        <div class="regional-prices">{rows}</div>
        <p class="hint" hidden=is_empty>
            "A player pays the price for their region and store, or else for their region, or else for their store. "
            "To list another store, add it under SKUs."
        </p>
        {add}
    }
    .into_any()
}

/// The stores that Almanac knows, and any other that the manifest has `skus` for.
fn stores(skus: &Value) -> Vec<Value> {
    let mut keys: Vec<&str> = STORES.iter().map(|store| store.key).collect();
    for store in skus.as_object().into_iter().flat_map(|by_store| by_store.keys()) {
        if !keys.contains(&store_key(store)) {
            keys.push(store);
        }
    }
    keys.into_iter().map(Value::from).collect()
}
