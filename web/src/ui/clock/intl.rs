//! Zone rules from the browser, which saves downloading a tz database.

use std::cell::RefCell;
use std::collections::BTreeMap;

use chrono::TimeDelta;
use js_sys::{Array, Intl, JSON, Object, Reflect};
use manifests::time::{Instant, ZoneName};
use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::time::parse_offset;

// js-sys has this too, but its constructor cannot report an unknown zone.
#[wasm_bindgen(js_namespace = Intl)]
extern "C" {
    #[derive(Clone)]
    type DateTimeFormat;

    #[wasm_bindgen(constructor, catch)]
    fn new(locale: &str, options: &JsValue) -> Result<DateTimeFormat, JsValue>;

    #[wasm_bindgen(method)]
    fn format(this: &DateTimeFormat, milliseconds: f64) -> String;
}

thread_local! {
    /// A formatter for each zone, cached because making one takes far longer than using it.
    static FORMATS: RefCell<BTreeMap<String, Option<DateTimeFormat>>> = RefCell::default();
}

pub fn own_zone() -> Option<String> {
    let options = Intl::DateTimeFormat::new(&Array::new(), &Object::new()).resolved_options();
    Reflect::get(&options, &"timeZone".into()).ok()?.as_string()
}

pub fn knows(zone: &ZoneName) -> bool {
    format_for(zone).is_some()
}

pub fn offset(zone: &ZoneName, instant: Instant) -> TimeDelta {
    let formatted =
        format_for(zone).map(|formatter| formatter.format(instant.timestamp_millis() as f64));
    formatted.as_deref().map(parse_offset).unwrap_or_default()
}

fn format_for(zone: &ZoneName) -> Option<DateTimeFormat> {
    let make = || {
        let options = json!({ "timeZone": zone, "timeZoneName": "longOffset" });
        DateTimeFormat::new("en-US", &JSON::parse(&options.to_string()).ok()?).ok()
    };
    FORMATS.with_borrow_mut(|formats| formats.entry(zone.to_string()).or_insert_with(make).clone())
}
