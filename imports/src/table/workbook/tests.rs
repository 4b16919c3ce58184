use std::io::{Cursor, Write};
use std::ops::ControlFlow;

use api::{Hidden, ImportOptions};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet};

use super::Purpose;
use super::biff::*;
use super::number_format::NumberFormat;
use crate::table::{Cell, Row, Sort, read, scan};
use crate::values::dates;

fn options(hidden: Option<Hidden>) -> ImportOptions {
    ImportOptions { hidden, ..ImportOptions::default() }
}

/// A row's number, and its cells between bars.
fn written(row: &Row) -> String {
    let cells: Vec<_> = row.cells.iter().map(|cell| &*cell.text).collect();
    format!("{} {}", row.number, cells.join("|"))
}

fn rows(file: &[u8], hidden: Option<Hidden>) -> Vec<String> {
    let table = read(file, &options(hidden)).unwrap();
    assert_eq!(table.doubt, None);
    table.rows.iter().map(written).collect()
}

fn refusal(file: &[u8]) -> String {
    read(file, &options(None)).unwrap_err().to_string()
}

/// `merges` are the first row and column and the last. A cell of digits is a number.
fn xlsx(
    rows: &[&str],
    merges: &[(u32, u16, u32, u16)],
    finish: impl FnOnce(&mut Worksheet),
) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for &(top, left, bottom, right) in merges {
        sheet.merge_range(top, left, bottom, right, "", &Format::new()).unwrap();
    }
    for (y, row) in (0..).zip(rows) {
        for (x, text) in (0..).zip(row.split('|')).filter(|(_, text)| !text.is_empty()) {
            match text.parse::<f64>() {
                Ok(number) => sheet.write(y, x, number).unwrap(),
                Err(_) => sheet.write(y, x, text).unwrap(),
            };
        }
    }
    finish(sheet);
    workbook.save_to_buffer().unwrap()
}

fn ods(table: &str) -> Vec<u8> {
    let content = format!(
        r#"<office:document-content><style:style style:name="off"><style:table-properties table:display="false"/></style:style><office:spreadsheet><table:table table:name="Old" table:style-name="off"><table:table-row>{}</table:table-row></table:table><table:table table:name="R&amp;D">{table}</table:table></office:spreadsheet></office:document-content>"#,
        ods_cell("", "Unseen")
    );
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("META-INF/manifest.xml", "<manifest/>"), ("content.xml", &content)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn ods_cell(attributes: &str, shown: &str) -> String {
    format!("<table:table-cell {attributes}><text:p>{shown}</text:p></table:table-cell>")
}

fn ods_row(attributes: &str, cells: &[String]) -> String {
    format!("<table:table-row {attributes}>{}</table:table-row>", cells.concat())
}

fn record(sort: u16, words: &[u16], rest: &[u8]) -> Vec<u8> {
    let length = (2 * words.len() + rest.len()) as u16;
    let words = [sort, length].into_iter().chain(words.iter().copied());
    words.flat_map(u16::to_le_bytes).chain(rest.iter().copied()).collect()
}

/// An xls file with one sheet, from the records of the workbook and of that sheet.
fn xls(workbook: &[Vec<u8>], sheet: &[Vec<u8>]) -> Vec<u8> {
    let opening = |start: usize| {
        let place = record(BOUND_SHEET, &[start as u16, (start >> 16) as u16, 0], b"\x01\x00S");
        [record(BOF, &[0x600, 5], &[0; 12]), workbook.concat(), place, record(EOF, &[], &[])]
            .concat()
    };
    let records = [
        opening(opening(0).len()),
        record(BOF, &[0x600, 0x10], &[0; 12]),
        sheet.concat(),
        record(EOF, &[], &[]),
    ];
    super::xls::packed(&records.concat()).unwrap().into_inner()
}

#[test]
fn a_number_is_followed_by_what_its_format_says_that_it_means() {
    for (code, value, shown) in [
        ("General", 4.990_000_000_000_001, "4.99"),
        ("#,##0.0", 1234.56, "1234.56"),
        ("0%", 0.07, "7%"),
        ("+0.0%;-0.0%", -0.125, "-12.5%"),
        ("0\"%\"", 50.0, "50%"),
        ("0\\%", 50.0, "50%"),
        ("[$€-407] #,##0.00", 4.99, "4.99 EUR"),
        ("#,##0.00\\ [$CHF]", 5.0, "5.00 CHF"),
        ("[$$-409]0.00", 4.99, "4.99 $"),
        ("_(\"$\"* #,##0.00_);_(\"$\"* \\(#,##0.00\\)", -3.5, "-3.50 $"),
        ("£0.00", 2.0, "2.00 GBP"),
        ("#,##0.00\\ \"zł\"", 20.0, "20.00 zł"),
        ("General\" USD\"", 1.0, "1 USD"),
        ("_-* #,##0.00\\ _€_-", 2.5, "2.50"),
        ("[$-409]0 \"XP\"", 500.0, "500"),
        ("0.00E+00", 1500.0, "1500"),
        ("0.00", 1.1, "1.10"),
        ("0.0##", 2.0, "2.0"),
        ("0.000", 500.0, "500"),
        ("0\" days\"", 3.0, "3 days"),
        ("00\\h", 6.0, "6 hours"),
        ("0.0 \"Week(s)\"", 2.0, "2 weeks"),
        ("0.0\" s\"", 1.5, "1.5"),
    ] {
        let cell = NumberFormat::parse(code).cell(value, Purpose::Manifests, false);
        assert_eq!((&*cell.text, cell.sort), (shown, Sort::Number), "{code}");
    }
}

/// What a table of manifests has in a sheet of one cell, and what a report has.
fn read_for_both(finish: impl FnOnce(&mut Worksheet)) -> [String; 2] {
    let file = xlsx(&[], &[], finish);
    [Purpose::Manifests, Purpose::Report].map(|purpose| {
        let table = super::read(&file, &options(None), purpose).unwrap().unwrap();
        table.rows[0].cells[0].text.clone()
    })
}

#[test]
fn a_formula_is_rounded_as_it_shows_but_for_rates_and_reports() {
    for (code, result, shown, summed) in [
        ("0.00", "4.491", "4.49", "4.491"),
        ("0.00", "1.005", "1.01", "1.005"),
        ("[$€-407] 0.00", "3.899", "3.90 EUR", "3.899 EUR"),
        ("#,##0", "754.987", "755", "754.987"),
        ("0\" days\"", "2.9999", "3 days", "2.9999"),
        ("General", "4.491", "4.491", "4.491"),
        ("0.0,\"K\"", "1234.56", "1234.56", "1234.56"),
        ("0.00", "0.004", "0.004", "0.004"),
        ("0%", "0.0049", "0.49%", "0.49%"),
    ] {
        let format = Format::new().set_num_format(code);
        let formula = Formula::new("=B1").set_result(result);
        let read =
            read_for_both(|sheet| drop(sheet.write_formula_with_format(0, 0, formula, &format)));
        assert_eq!(read, [shown, summed], "{code}");
    }
    let dollars = Format::new().set_num_format("$0");
    let typed = read_for_both(|sheet| drop(sheet.write_with_format(0, 0, 4.99, &dollars)));
    assert_eq!(typed, ["4.99 $"; 2]);

    let formula = record(FORMULA, &[0, 0, 0], &[&4.491_f64.to_le_bytes()[..], &[0; 8]].concat());
    assert_eq!(rows(&xls(&[record(XF, &[0, 2], &[0; 16])], &[formula]), None), ["1 4.49"]);
}

#[test]
fn a_date_keeps_the_zone_that_its_format_shows() {
    for (code, serial, shown, hours_east) in [
        ("yyyy-mm-dd hh:mm \"PST\"", 46_448.75, "2027-03-02 18:00:00 PST", Some(-8)),
        ("yyyy\\-mm\\-dd\\ hh:mm\\ \\U\\T\\C", 46_448.0, "2027-03-02 00:00:00 UTC", Some(0)),
        ("yyyy-mm-dd\"T\"hh:mm:ss\"Z\"", 46_448.75, "2027-03-02 18:00:00 Z", Some(0)),
        ("d/m/yy h:mm AM/PM \"(UTC +9)\"", 46_448.75, "2027-03-02 18:00:00 UTC+9", Some(9)),
        ("d/m/yy h:mm\"-05:00\"", 46_448.75, "2027-03-02 18:00:00 -05:00", Some(-5)),
        ("hh:mm \"Uhr MEZ\"", 0.75, "18:00:00 MEZ", Some(1)),
        ("yyyy-mm-dd\\-hh\\:mm", 46_448.75, "2027-03-02 18:00:00", None),
        ("d mmm yyyy \"at\" hh:mm", 46_448.75, "2027-03-02 18:00:00", None),
    ] {
        let format = Format::new().set_num_format(code);
        let read = read_for_both(|sheet| drop(sheet.write_with_format(0, 0, serial, &format)));
        assert_eq!(read, [shown; 2], "{code}");
        let cell = Cell::tidy(shown);
        let written =
            dates::read(&cell, false).map(|dates| dates.0).or(dates::time(&cell)).unwrap();
        assert_eq!(written.offset, hours_east.map(|hours| hours * 3600), "{code}");
    }
}

#[test]
fn a_padded_number_is_text() {
    for (code, value, shown, sort) in [
        ("00000", 42.0, "00042", Sort::Text),
        ("\"SKU-\"0000", 12_345.0, "SKU-12345", Sort::Text),
        ("000\\-000", 7.0, "000-007", Sort::Text),
        ("00", 120.0, "120", Sort::Number),
        ("000", 1.5, "1.5", Sort::Number),
    ] {
        let cell = NumberFormat::parse(code).cell(value, Purpose::Manifests, false);
        assert_eq!((&*cell.text, cell.sort), (shown, sort), "{code}");
    }
}

#[test]
fn a_merged_cell_fills_its_range_but_a_title_does_not() {
    let file = xlsx(
        &[
            "Spring",
            "Name|Start||Region",
            "|Day|Time",
            "A|May|Noon|eu",
            "B|June|Dusk|stale",
            "Later",
        ],
        &[(0, 0, 0, 3), (1, 0, 2, 0), (1, 1, 1, 2), (1, 3, 2, 3), (3, 3, 4, 3), (5, 0, 5, 3)],
        |_| {},
    );
    let expected = [
        "1 Spring",
        "2 Name|Start|Start|Region",
        "3 Name|Day|Time|Region",
        "4 A|May|Noon|eu",
        "5 B|June|Dusk|eu",
        "6 Later",
    ];
    assert_eq!(rows(&file, None), expected);

    let group = xlsx(&["|Start", "Name|Day|Time"], &[(0, 1, 0, 2)], |_| {});
    assert_eq!(rows(&group, None)[0], "1 |Start|Start");
}

#[test]
fn merging_for_room_repeats_no_row_and_no_column() {
    let merges = [(0, 0, 0, 1), (1, 0, 2, 1), (1, 2, 2, 2)];
    let file = xlsx(&["Name||Start", "A||May"], &merges, |_| {});
    assert_eq!(rows(&file, None), ["1 Name||Start", "2 A||May"]);
}

#[test]
fn what_is_hidden_and_not_empty_is_asked_about() {
    let file = xlsx(&["Name|Old|End", "A|x|May", "B|y|June", "C"], &[(2, 2, 3, 2)], |sheet| {
        sheet.set_row_hidden(2).unwrap().set_row_hidden(9).unwrap();
        sheet.set_column_hidden(1).unwrap().set_column_hidden(7).unwrap();
    });
    let asked = read(&file, &options(None)).unwrap().doubt.unwrap();
    assert_eq!(asked.parameter, "hidden");
    assert!(asked.message.starts_with("row 3 and column B are hidden"), "{asked:?}");
    assert_eq!(rows(&file, Some(Hidden::LeaveOut)), ["1 Name||End", "2 A||May", "4 C||June"]);
    assert_eq!(rows(&file, Some(Hidden::Read))[2], "3 B|y|June");

    let spare = xlsx(&["Name", "A"], &[], |sheet| drop(sheet.set_row_hidden(5)));
    assert_eq!(rows(&spare, None).len(), 2);
}

#[test]
fn a_report_is_asked_about_too_and_counts_a_merged_amount_once() {
    let merges = [(1, 0, 2, 0), (1, 2, 2, 2)];
    let file = xlsx(&["Day|SKU|Net", "May|a|10", "|b", "June|c|5"], &merges, |sheet| {
        sheet.set_row_hidden(3).unwrap();
    });
    let scanned = |hidden| {
        let mut rows = Vec::new();
        let asked = scan(&mut Cursor::new(&file), &options(hidden), &mut |row| {
            rows.push(written(&row.to_row()));
            Ok(ControlFlow::Continue(()))
        });
        asked.unwrap().map_or(rows, |question| vec![question.parameter])
    };
    assert_eq!(scanned(None), ["hidden"]);
    assert_eq!(scanned(Some(Hidden::LeaveOut)), ["1 Day|SKU|Net", "2 May|a|10", "3 May|b"]);
}

#[test]
fn an_ods_cell_is_read_by_its_type_and_what_it_shows() {
    for (sort, value, shown, expected) in [
        ("percentage", r#"value="0.075""#, "8%", "7.5%"),
        ("currency", r#"value="1234.5" office:currency="EUR""#, "1.234,50 €", "1234.50 EUR"),
        ("float", r#"value="-8.99""#, "($8.99)", "-8.99 $"),
        ("float", r#"value="42""#, "00042", "00042"),
        ("float", r#"value="0.5""#, "0,50", "0.50"),
        ("date", r#"date-value="2027-03-02""#, "02.03.27", "2027-03-02"),
        ("date", r#"date-value="2027-03-02""#, "02.03.27 00:00", "2027-03-02 00:00:00"),
        ("date", r#"date-value="2027-03-02T09:59:59.9999""#, "2 March", "2027-03-02 10:00:00"),
        ("float", r#"value="1500""#, "1,500", "1500"),
        ("float", r#"value="1.5""#, "1,500", "1.500"),
        ("float", r#"value="3""#, "3 Tage", "3 days"),
        ("float", r#"value="4.491""#, "4.49", "4.491"),
        ("float", r#"value="4.491" table:formula="of:=A2""#, "4,49 €", "4.49 EUR"),
        ("float", r#"value="1754.987" table:formula="of:=A2""#, "1.755", "1755"),
        ("float", r#"value="1754.5" table:formula="of:=A2""#, "1.8K", "1754.5"),
        (
            "date",
            r#"date-value="2027-03-02T10:00:00""#,
            "2 OCT 10:00 AM PST",
            "2027-03-02 10:00:00 PST",
        ),
        (
            "date",
            r#"date-value="2027-03-02T10:00:00""#,
            "2027-03-02T10:00:00Z",
            "2027-03-02 10:00:00 Z",
        ),
        ("date", r#"date-value="2027-10-02""#, "2 OCT", "2027-10-02"),
        ("time", r#"time-value="PT36H30M00S""#, "12:30", "36:30:00"),
        ("boolean", r#"boolean-value="true""#, "WAHR", "true"),
        ("string", r#"string-value="""#, "a<text:s/><text:span>&lt;b</text:span>", "a <b"),
    ] {
        let cell = ods_cell(&format!(r#"office:value-type="{sort}" office:{value}"#), shown);
        assert_eq!(rows(&ods(&ods_row("", &[cell])), None), [format!("1 {expected}")]);
    }
}

#[test]
fn an_ods_sheet_has_its_repeats_its_merges_and_its_hidden_cells_but_no_comments() {
    let comment = "<office:annotation><text:p>Ask first</text:p></office:annotation>";
    let commented = format!("<table:table-cell>{comment}<text:p>A</text:p></table:table-cell>");
    let twice = ods_cell(r#"table:number-columns-repeated="2""#, "x");
    let merged = ods_cell(r#"table:number-rows-spanned="2""#, "eu");
    let file = ods(&[
        r#"<table:table-column/><table:table-column table:visibility="collapse"/>"#.into(),
        ods_row(r#"table:number-rows-repeated="2""#, &[]),
        ods_row("", &[commented, twice, merged]),
        ods_row("", &[ods_cell("", "B")]),
        ods_row(r#"table:visibility="filter""#, &[ods_cell("", "C")]),
        ods_row(r#"table:number-rows-repeated="1048570""#, &["<table:table-cell/>".into()]),
    ]
    .concat());
    assert_eq!(rows(&file, Some(Hidden::Read)), ["3 A|x|x|eu", "4 B|||eu", "5 C"]);
    assert_eq!(rows(&file, Some(Hidden::LeaveOut)), ["3 A||x|eu", "4 B|||eu"]);
    assert_eq!(read(&file, &options(None)).unwrap().sheets, ["R&D"]);

    let unworked = r#"<table:table-cell table:formula="of:=1+1"/>"#.to_owned();
    assert!(refusal(&ods(&ods_row("", &[unworked]))).starts_with("A1 is a formula"));
}

#[test]
fn an_xls_sheet_has_its_formats_its_merges_and_its_hidden_cells() {
    let euros: Vec<_> = "0.00 [$€-1]".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let style = |format| record(XF, &[0, format], &[0; 16]);
    let number = |row, column, style, value: f64| {
        record(NUMBER, &[row, column, style], &value.to_le_bytes())
    };
    let file = xls(
        &[record(FORMAT, &[164, 11], &[&[1], &euros[..]].concat()), style(0), style(9), style(164)],
        &[
            record(COL_INFO, &[2, 2, 2000, 0, 1, 0], &[]),
            record(ROW, &[2, 0, 1, 255, 0, 0, 0x120, 0], &[]),
            number(0, 0, 1, 0.5),
            number(0, 1, 2, 4.99),
            number(0, 2, 0, 7.0),
            number(1, 0, 0, 8.0),
            number(2, 0, 0, 9.0),
            record(0x00e5, &[1, 0, 1, 1, 1], &[]),
        ],
    );
    assert_eq!(rows(&file, Some(Hidden::Read)), ["1 50%|4.99 EUR|7", "2 8|4.99 EUR", "3 9"]);
    assert_eq!(rows(&file, Some(Hidden::LeaveOut)), ["1 50%|4.99 EUR", "2 8|4.99 EUR"]);
    assert!(refusal(&xls(&[record(FILE_PASS, &[1], &[])], &[])).contains("password"));
    let lacks_its_merges = xls(&[], &[record(0x00e5, &[3], &[])]);
    assert!(refusal(&lacks_its_merges).contains("damaged"));
}

#[test]
fn a_small_xls_or_ods_file_cannot_unfold_into_a_huge_one() {
    // The second text goes on in a record of its own, where it takes two bytes a character.
    let texts = [
        record(SST, &[2, 0, 2, 0, 1], &[&b"\x00a\x60\xea\x00"[..], &[b'x'; 30_000]].concat()),
        record(CONTINUE, &[], &[&[1][..], &b"x\0".repeat(30_000)].concat()),
    ];
    let shared = |count| -> Vec<_> {
        (0..count).map(|row| record(LABEL_SST, &[row, 0, 0, 1, 0], &[])).collect()
    };
    assert_eq!(rows(&xls(&texts, &shared(1)), None), [format!("1 {}", "x".repeat(60_000))]);
    assert!(refusal(&xls(&texts, &shared(3000))).contains("bytes of text"));

    let repeated = |what: &str| format!(r#"table:number-{what}-repeated="4000000000""#);
    let wide = ods_row("", &[ods_cell(&repeated("columns"), "x")]);
    assert!(refusal(&ods(&wide)).contains("more than 500 columns"));
    let long = ods_row(&repeated("rows"), &[ods_cell("", "x")]);
    assert!(refusal(&ods(&long)).contains("more than 200000 rows"));
}
