//! A file past a limit is refused, and is not first read whole.

use almanac_imports::limits;

use super::*;

fn refusal(file: impl AsRef<[u8]>) -> String {
    try_onto(&[], file, &json!({})).unwrap_err().to_string()
}

#[test]
fn too_many_rows_columns_or_levels_are_named() {
    assert_eq!(
        refusal("a\n".repeat(limits::ROWS + 2)),
        "this table has more than 200000 rows; split it"
    );
    assert!(
        refusal(format!("[{}[]]", "[],".repeat(limits::ROWS))).contains("more than 200000 rows")
    );
    assert!(refusal("a,".repeat(limits::COLUMNS + 1)).contains("more than 500 columns"));
    assert!(refusal("[".repeat(100_000)).contains("nested more than 32 levels"));
    assert!(
        refusal(format!("BEGIN:VCALENDAR{}", "\n".repeat(limits::LINES + 1)))
            .contains("more than 1000000 lines")
    );
}

#[test]
fn a_small_workbook_cannot_unfold_into_a_huge_one() {
    let small = workbook(&[("Plan", json!([["Name"], ["x".repeat(32_000)]]))]);
    let sheet = "xl/worksheets/sheet1.xml";
    let far_corner = repacked(&small, sheet, |xml| xml.replace("r=\"A2\"", "r=\"XFD1048576\""));
    assert!(refusal(far_corner).contains("more than 500 columns"));

    let cell = "<c t=\"s\"><v>1</v></c>".repeat(400);
    let shared = repacked(&small, sheet, |xml| {
        xml.replace(
            "</sheetData>",
            &format!("{}</sheetData>", format!("<row>{cell}</row>").repeat(20)),
        )
    });
    assert!(refusal(shared).contains("bytes of text"));

    // The size that its first file states, in the zip's directory.
    let mut stated = small;
    let entry = stated.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    stated[entry + 24..entry + 28].copy_from_slice(&(200_u32 << 20).to_le_bytes());
    assert_eq!(refusal(stated), "unpacked, it has more than 128 MiB; split it");
}

#[test]
fn the_json_in_all_rows_counts_together() {
    let row = |n| format!("E{n},\"{{\"\"params\"\":[{}0]}}\"\n", "{},".repeat(160_000));
    let table = format!("Name,More\n{}{}", row(1), row(2));
    assert_eq!(refusal(table), "this has more than 300000 JSON objects; split it");
}
