//! Each way of saving a table gives the same manifests, or a message that names the cause.

use encoding_rs::{MACINTOSH, SHIFT_JIS, WINDOWS_1252};

use super::*;

const PLAIN: &str = "Name,Start,End,XP multiplier\n\
    Fête d'été,2027-03-02 10:00,2027-03-25 18:30,1.5\n\
    \"Raid, again\",2027-04-13 00:00,2027-04-14 10:00,2\n";

fn expected() -> Vec<Value> {
    let event = |id, name, start, end, multiplier: Value| {
        let schedule =
            json!({ "type": "once", "zone": "Europe/Berlin", "start": start, "end": end });
        json!({ "kind": "event", "id": id, "name": name, "schedule": schedule, "spec": { "xpMultiplier": multiplier } })
    };
    vec![
        event("fete-d-ete", "Fête d'été", "2027-03-02T10:00", "2027-03-25T18:30", json!(1.5)),
        event("raid-again", "Raid, again", "2027-04-13T00:00", "2027-04-14T10:00", json!(2)),
    ]
}

fn as_sheet(date: impl Fn(f64) -> Value) -> Value {
    json!([
        ["Spring plan"],
        [],
        ["Name", "Start", "End", "XP multiplier"],
        ["Fête d'été", date(46_448.416_666_666_664), date(46_471.770_833_333_336), 1.5],
        ["Raid, again", date(46_490.0), date(46_491.416_666_666_664), 2],
    ])
}

#[test]
fn every_way_of_saving_gives_the_same_manifests() {
    let german = "Titel;Beginn;Ende;XP\nFête d'été;02.03.2027 10:00;25.03.2027 18:30;1,5\nRaid, again;13.04.2027 00:00;14.04.2027 10:00;2\n";
    let tabbed = german.replace(';', "\t");
    let records = json!([
        { "name": "Fête d'été", "startsAt": 1_803_978_000, "endsAt": 1_805_995_800_000_u64, "xp_multiplier": 1.5 },
        { "name": "Raid, again", "startsAt": "2027-04-12T22:00:00Z", "endsAt": "2027-04-14T10:00+02:00", "xp_multiplier": "2x" },
    ]);
    let from_1904 = workbook(&[("Plan", as_sheet(|serial| json!({ "date": serial - 1462.0 })))]);
    let savings: Vec<(&str, Vec<u8>)> = vec![
        ("plain", PLAIN.into()),
        ("a mark and CRLF", format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")).into()),
        ("CR, and no last line end", PLAIN.trim_end().replace('\n', "\r").into()),
        ("UTF-16", format!("\u{feff}{tabbed}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("semicolons and decimal commas", german.into()),
        ("a line that names the delimiter", format!("sep=|\n{}", german.replace(';', "|")).into()),
        ("title rows", format!("Live plan,,,\nAs of 2027-01-01\n\n{PLAIN}").into()),
        ("blank rows and a repeated header", PLAIN.replace("1.5\n", "1.5\n\n,,,\nName,Start,End,XP multiplier\n").into()),
        ("stray spaces", PLAIN.replace(",2", " ,\u{a0} 2").replace("Fête ", " Fête\u{a0} ").replace("Start", " Start ").into()),
        ("any letter case", PLAIN.replace("Name,Start,End,XP multiplier", "EVENT NAME,start_date,EndDate,xp-MULTIPLIER").into()),
        ("month names", PLAIN.replace("2027-03-02 10:00", "\"March 2, 2027 10:00 AM\"").replace("2027-04-13", "13 avril 2027").into()),
        ("times in columns of their own", "Name,Date,Start,End date,End time,XP\nFête d'été,2027-03-02,10:00,2027-03-25,6:30 pm,1.5\n\"Raid, again\",2027-04-13,0:00,2027-04-14,10am,2".into()),
        ("JSON with epoch times", records.to_string().into()),
        ("JSON in an envelope", json!({ "total": 2, "data": records }).to_string().into()),
        ("xlsx", workbook(&[("Empty", json!([])), ("Plan", as_sheet(|serial| json!({ "date": serial })))])),
        ("xlsx with bare serials", workbook(&[("Plan", as_sheet(Value::from))])),
        ("xlsx from 1904", repacked(&from_1904, "xl/workbook.xml", |xml| xml.replace("<workbookPr ", "<workbookPr date1904=\"1\" "))),
    ];
    for (saving, file) in savings {
        let import = import(file, &json!({}));
        assert!(import.questions.is_empty() && import.rejected.is_empty(), "{saving}: {import:#?}");
        assert_eq!(whole(&import), expected(), "{saving}");
    }
}

#[test]
fn with_no_header_names_and_dates_are_told_by_content_and_the_rest_is_asked_about() {
    let file = PLAIN.split_once('\n').unwrap().1;
    let guessed = import(file, &json!({}));
    assert!(asked(&guessed).starts_with("columns: column D has no heading."));
    assert_eq!(whole(&import(file, &json!({ "columns": "D:xpMultiplier" }))), expected());

    let two_texts = "Gala,Big party,2027-03-02\nRaid,Long night,2027-03-09\n";
    assert!(asked(&import(two_texts, &json!({}))).starts_with("columns: no column is headed Name"));
    assert_eq!(whole(&import(two_texts, &json!({ "columns": "A:,B:name" })))[0]["id"], "big-party");
}

#[test]
fn names_in_any_script_get_ids_and_another_code_page_is_asked_about() {
    let file = "名前,開始\n春のお祭りイベント,2027年3月2日\nЗимний турнир,2027年4月1日\n";
    let manifests = whole(&import(file, &json!({})));
    assert_eq!(
        (&manifests[0]["name"], &manifests[1]["id"]),
        (&json!("春のお祭りイベント"), &json!("zimnii-turnir"))
    );
    let legacy = SHIFT_JIS.encode(file).0;
    let question = &import(&legacy, &json!({})).questions[0];
    assert!(question.message.starts_with("line 1 is not UTF-8"), "{question:?}");
    assert!(
        question.answers.iter().any(|answer| answer.label == "shift_jis: 名前,開始"),
        "{question:?}"
    );
    assert_eq!(whole(&import(&legacy, &json!({ "encoding": "shift_jis" }))), manifests);
}

#[test]
fn a_row_that_cannot_be_read_is_listed_as_a_spreadsheet_numbers_it_and_the_rest_goes_on() {
    let file = "Name,Start,End,Description\n\nA,2027-03-01,,\"Two\nlines\"\nB,TBD\n\nC,2027-02-30\n,2027-03-01\nD,2027-03-05,2027-03-01\nE, and F,2027-03-01,2027-03-02,x\nG\n";
    let import = import(file, &json!({}));
    let expected = [
        (4, "B: B4 (“TBD”) is not a date"),
        (6, "C: “2027-02-30” has a day that does not exist"),
        (7, "it has no name"),
        (8, "must come after the start"),
        (9, "more cells than the header"),
        (10, "G: it has no date"),
    ];
    assert_eq!((import.taken.len(), import.rejected.len()), (1, expected.len()), "{import:#?}");
    for (rejected, (row, why)) in import.rejected.iter().zip(expected) {
        assert!(rejected.row == row && rejected.message.contains(why), "{rejected:?}");
    }
}

#[test]
fn what_is_no_table_is_refused_with_its_cause() {
    for (file, cause) in [
        (&b" \n"[..], "empty"),
        (b"Name,Start\n", "a header and no rows"),
        (b"Name,Start\n\"Gala,2027-03-01\nRaid,2027-03-02\n", "a quote in row 2 is never closed"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "damaged"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "no table and no calendar"),
        (b"[{\"name\": \"Gala\",}]", "at line 1 column"),
    ] {
        let error = try_onto(&[], file, &json!({})).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_encoding_is_never_guessed_and_the_one_that_is_given_spares_utf8() {
    for (label, page) in [("windows-1252", WINDOWS_1252), ("macintosh", MACINTOSH)] {
        let legacy = page.encode(PLAIN).0;
        assert!(asked(&import(&legacy, &json!({}))).starts_with("encoding: line 2 is not UTF-8"));
        for file in [&*legacy, PLAIN.as_bytes()] {
            assert_eq!(whole(&import(file, &json!({ "encoding": label }))), expected());
        }
    }
    let unmarked: Vec<_> = PLAIN.encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert!(try_onto(&[], &unmarked, &json!({})).unwrap_err().to_string().contains("utf-16be"));
    assert_eq!(whole(&import(unmarked, &json!({ "encoding": "utf-16be" }))), expected());
}

#[test]
fn text_that_is_no_table_gets_a_question() {
    assert!(asked(&import("<html>\n<p>Sign in</p>\n", &json!({}))).starts_with("columns: "));
    let book =
        workbook(&[("Readme", json!([["Ask the producers"]])), ("Plan", as_sheet(Value::from))]);
    assert!(asked(&import(book, &json!({}))).starts_with("sheet: "));
}
