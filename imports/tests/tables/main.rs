//! Tables in and out, as people save them.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use almanac_imports::{Import, Precedents, Unreadable};
use manifests::{Catalogue, Edit, Manifest, read};
use serde_json::{Value, json};

mod again;
mod alterations;
mod columns;
mod dates;
mod exports;
mod gifts;
mod kinds;
mod limits;
mod loot;
mod news;
mod outcomes;
mod pastes;
mod players;
mod ranks;
mod savings;
mod schemas;
mod shop;
mod targeting;
mod translations;
mod xliff;

fn catalogue(published: &[Value]) -> Catalogue {
    let put: Vec<Manifest> =
        published.iter().map(|manifest| read::manifest(manifest).unwrap()).collect();
    Catalogue::default().edited(&Edit { put, ..Edit::default() })
}

/// Imports `file` after `precedents`. The zone is Berlin, unless `options` give one or null.
fn after(
    precedents: &Precedents,
    published: &[Value],
    file: impl AsRef<[u8]>,
    options: &Value,
) -> Result<Import, Unreadable> {
    let mut all = json!({ "zone": "Europe/Berlin" });
    all.as_object_mut().unwrap().extend(options.as_object().unwrap().clone());
    let options = serde_json::from_value(all).unwrap();
    almanac_imports::read_after(precedents, file.as_ref(), &options, &catalogue(published))
}

fn try_onto(
    published: &[Value],
    file: impl AsRef<[u8]>,
    options: &Value,
) -> Result<Import, Unreadable> {
    after(&Precedents::default(), published, file, options)
}

fn import(file: impl AsRef<[u8]>, options: &Value) -> Import {
    try_onto(&[], file, options).unwrap()
}

/// The manifests of an import that asked nothing and left nothing out.
#[track_caller]
fn whole(import: &Import) -> Vec<Value> {
    assert!(import.questions.is_empty() && import.rejected.is_empty(), "{import:#?}");
    import.taken.iter().map(|taken| taken.manifest.json().clone()).collect()
}

/// The import's only question, as `parameter: message`.
#[track_caller]
fn asked(import: &Import) -> String {
    assert_eq!(import.questions.len(), 1, "{import:#?}");
    format!("{}: {}", import.questions[0].parameter, import.questions[0].message)
}

fn item(id: &str, name: &str) -> Value {
    json!({ "kind": "item", "id": id, "name": name, "spec": { "type": "cosmetic" } })
}

/// A workbook with a sheet for each name, whose cells are text, numbers, or a serial as `date` or `day`.
fn workbook(sheets: &[(&str, Value)]) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let date = rust_xlsxwriter::Format::new().set_num_format("dd/mm/yyyy hh:mm");
    let day = rust_xlsxwriter::Format::new().set_num_format_index(14);
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        for (y, row) in (0..).zip(rows.as_array().unwrap()) {
            for (x, cell) in (0..).zip(row.as_array().unwrap()) {
                match cell {
                    Value::String(text) => sheet.write(y, x, text),
                    Value::Number(number) => sheet.write(y, x, number.as_f64().unwrap()),
                    _ if cell["day"].is_number() => {
                        sheet.write_with_format(y, x, cell["day"].as_f64().unwrap(), &day)
                    }
                    _ => sheet.write_with_format(y, x, cell["date"].as_f64().unwrap(), &date),
                }
                .unwrap();
            }
        }
    }
    workbook.save_to_buffer().unwrap()
}

/// A zip with one of its files rewritten.
fn repacked(file: &[u8], name: &str, rewrite: impl Fn(String) -> String) -> Vec<u8> {
    use std::io::{Cursor, Write, read_to_string};
    let mut old = zip::ZipArchive::new(Cursor::new(file)).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let entry = old.by_index(index).unwrap();
        let own = entry.name().unwrap().to_string();
        let text = read_to_string(entry).unwrap();
        new.start_file(&own, zip::write::SimpleFileOptions::default()).unwrap();
        new.write_all(if own == name { rewrite(text) } else { text }.as_bytes()).unwrap();
    }
    new.finish().unwrap().into_inner()
}
