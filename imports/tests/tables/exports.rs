//! An export imports back unchanged.

use almanac_imports::table::Format;
use manifests::sample;

use super::*;

fn assert_comes_back(manifests: &[Manifest]) {
    let written: Vec<_> = manifests.iter().map(|it| it.json().clone()).collect();
    for format in [Format::Csv, Format::Xlsx] {
        let file = almanac_imports::sheet::export(manifests).write(format).unwrap();
        for published in [&[][..], &written] {
            let again = whole(&try_onto(published, &file, &json!({ "zone": null })).unwrap());
            assert_eq!(again.len(), written.len());
            again
                .iter()
                .zip(&written)
                .for_each(|(again, written)| assert_eq!(again, written, "{format:?}"));
        }
    }
}

#[test]
fn the_sample_game_comes_back_whole() {
    let day = "2027-02-18".parse().unwrap();
    let chapters = sample::RELEASED.iter().chain([&sample::IN_REVIEW, &sample::AWAITING_SIGN_OFF]);
    let game = chapters.fold(Catalogue::default(), |game, it| {
        game.edited(&Edit { put: it.manifests(day).unwrap(), ..Edit::default() })
    });
    assert_comes_back(&game.manifests().cloned().collect::<Vec<_>>());
}

#[test]
fn awkward_text_comes_back_and_never_starts_a_formula() {
    let texts = [
        "=1+1",
        "'=1",
        "+49 30",
        "-",
        "@all",
        " padded ",
        "a\u{a0}b",
        "two\r\nlines",
        "\"quoted\"",
        "007",
        "a;b,c",
        "_x0041_",
        "\t=1",
        "=\"x\"",
    ];
    let mut manifests: Vec<_> = (0..).zip(texts).map(|(n, text)| json!({ "kind": "event", "id": format!("0{n}"), "name": text, "description": text, "tags": [text], "params": { text: text } })).collect();
    manifests.push(json!({ "kind": "event", "id": "long", "name": "Long", "params": "= x ".repeat(30_000), "spec": {} }));
    let manifests: Vec<_> = manifests.iter().map(|it| read::manifest(it).unwrap()).collect();
    assert_comes_back(&manifests);

    let file = almanac_imports::sheet::export(&manifests).write(Format::Csv).unwrap();
    for record in csv::Reader::from_reader(&file[..]).records() {
        assert!(
            record.unwrap().iter().all(|cell| !cell.trim_start().starts_with(['=', '+', '-', '@']))
        );
    }
}

#[test]
fn an_edit_of_an_export_changes_that_field_alone() {
    let schedule =
        json!({ "type": "cron", "zone": "UTC", "cron": "0 10 * * FRI", "duration": "P3D" });
    let mut event = json!({ "kind": "event", "id": "a", "name": "Weekend", "schedule": schedule, "tags": ["old"], "spec": { "xpMultiplier": 2 } });
    let file = almanac_imports::sheet::export(&[read::manifest(&event).unwrap()])
        .write(Format::Csv)
        .unwrap();
    let edited = String::from_utf8(file).unwrap().replace(",old,2,", ",,2.5,");
    event["spec"]["xpMultiplier"] = json!(2.5);
    event.as_object_mut().unwrap().remove("tags");
    assert_eq!(whole(&import(edited, &json!({}))), [event]);
}
