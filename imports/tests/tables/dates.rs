//! What is settled for a whole table's dates.

use super::*;

fn schedules(file: impl AsRef<[u8]>, options: &Value) -> Vec<String> {
    let told = |manifest: &Value| {
        let edges = ["start", "end", "duration", "first", "last"]
            .map(|edge| manifest["schedule"][edge].as_str());
        edges.into_iter().flatten().collect::<Vec<_>>().join(" ").replace("T00:00", "")
    };
    whole(&import(file, options)).iter().map(told).collect()
}

#[test]
fn the_order_of_day_and_month_is_asked_unless_a_date_shows_it() {
    let file = "Name,Start\nA,03/04/2027\nB,05/04/2027\n";
    assert_eq!(
        asked(&import(file, &json!({}))),
        "dayOrder: B2 (“03/04/2027”) can be read either way. Which comes first?"
    );
    assert_eq!(schedules(file, &json!({ "dayOrder": "monthFirst" }))[0], "2027-03-04 2027-03-05");
    assert_eq!(schedules(file.replace("05/04", "25/04"), &json!({}))[0], "2027-04-03 2027-04-04");
    let mixed = asked(&import("Name,Start\nA,25/04/2027\nB,04/26/2027\n", &json!({})));
    assert!(
        mixed.contains("B2 (“25/04/2027”) has the day first, and B3 (“04/26/2027”) the month"),
        "{mixed}"
    );
}

#[test]
fn ends_that_are_the_next_start_are_excluded_and_others_are_included() {
    let seasons = json!({ "kind": "season" });
    let chain = "Name,Start,End\nS1,2027-01-01,2027-04-01\nS2,2027-04-01,2027-07-01\n";
    assert_eq!(schedules(chain, &seasons), ["2027-01-01 2027-04-01", "2027-04-01 2027-07-01"]);
    assert_eq!(json!(import(chain, &seasons).table.unwrap().ends), "excluded");
    assert_eq!(schedules(chain, &json!({ "ends": "included" }))[1], "2027-04-01 2027-07-02");
    let apart = chain.replacen("2027-04-01", "2027-03-31", 1);
    assert_eq!(schedules(&apart, &seasons), ["2027-01-01 2027-04-01", "2027-04-01 2027-07-02"]);
    assert_eq!(json!(import(apart, &seasons).table.unwrap().ends), "included");
}

#[test]
fn dates_without_a_year_come_round_every_year_unless_one_is_given() {
    let file = "Name,Year,Dates\nA,Any,December 1 – February 29\nB,2027,December 22 –\u{a0}January 5\nC,,October 31\n";
    assert_eq!(
        schedules(file, &json!({})),
        ["12-01 02-29", "2027-12-22 2028-01-06", "10-31 10-31"]
    );
    assert_eq!(schedules(file, &json!({ "year": 2027 }))[0], "2027-12-01 2028-03-01");
    assert!(asked(&import(file, &json!({ "kind": "season" }))).starts_with("year: C2"));
}

#[test]
fn a_row_with_no_end_takes_it_from_its_duration_or_the_next_season() {
    assert_eq!(schedules("Name,Start,Days\nA,2027-01-01,90\n", &json!({})), ["2027-01-01 P90D"]);
    let starts = "Season,Start\nTwo,2027-04-01\nOne,2027-01-01\n";
    assert_eq!(
        schedules(starts, &json!({ "kind": "season" })),
        ["2027-04-01", "2027-01-01 2027-04-01"]
    );
    let mixed =
        "Kind,Name,Start\nseason,One,2027-01-01\nevent,Gala,2027-01-10\nseason,Two,2027-04-01\n";
    assert_eq!(schedules(mixed, &json!({}))[0], "2027-01-01 2027-04-01");
}

#[test]
fn a_zone_comes_from_the_row_the_heading_or_the_user_and_is_never_guessed() {
    let zone =
        |file: &str| whole(&import(file, &json!({ "zone": null })))[0]["schedule"]["zone"].clone();
    assert_eq!(
        zone("Name,Start,Zone\nA,2027-01-01,Pacific Standard Time\n"),
        "America/Los_Angeles"
    );
    assert_eq!(zone("Name,Start (UTC)\nA,2027-01-01\n"), "UTC");
    assert_eq!(zone("Name,Date,Start time (UTC)\nA,2027-01-01,10:00\n"), "UTC");
    assert_eq!(zone("Name,Start\nA,1803981600\n"), "UTC");
    assert!(
        asked(&import("Name,Start\nA,2027-01-01\n", &json!({ "zone": null })))
            .starts_with("zone: B2 (“2027-01-01”)")
    );
}

#[test]
fn an_embargo_and_an_end_take_the_zones_of_their_own_headings() {
    let embargoed = import("Name,Start,Reveal (UTC)\nA,2027-03-01,2027-02-01 10:00\n", &json!({}));
    assert_eq!(whole(&embargoed)[0]["revealAt"], "2027-02-01T10:00:00Z");
    let unclear = import("Name,Start,Reveal (CST)\nA,2027-03-01,2027-02-01 10:00\n", &json!({}));
    assert_eq!(whole(&unclear)[0]["revealAt"], "2027-02-01T09:00:00Z");
    assert!(unclear.notes.concat().contains("names no one zone"), "{:?}", unclear.notes);

    let ending = |end: &str| {
        let file = format!("Name,Start (UTC),End (Asia/Tokyo)\nA,2027-03-01 10:00,{end}\n");
        whole(&import(file, &json!({})))[0]["schedule"]["end"].clone()
    };
    assert_eq!(ending("2027-03-02 10:00"), "2027-03-02T01:00");
    assert_eq!(ending("2027-03-02"), "2027-03-02T15:00");
    assert_eq!(ending("2027-03-02 10:00 +02:00"), "2027-03-02T08:00");
    let yearly = import("Name,Start (UTC),End (JST)\nA,March 1,March 9\n", &json!({}));
    assert!(asked(&yearly).starts_with("year:"));
}

#[test]
fn a_heading_whose_zone_is_unclear_takes_the_users_and_never_its_neighbours() {
    let file = |headings| format!("Name,{headings}\nA,2027-06-08 10:00,2027-06-10 18:00\n");
    let read = |headings, zone| schedules(file(headings), &json!({ "zone": zone })).remove(0);
    assert_eq!(
        read("Start (CST),End (UTC)", "America/Chicago"),
        "2027-06-08T10:00 2027-06-10T13:00"
    );
    assert_eq!(read("Start (UTC),End (BST)", "Europe/London"), "2027-06-08T10:00 2027-06-10T17:00");
    let unanswered = import(file("Start (CST),End (UTC)"), &json!({ "zone": null }));
    assert!(asked(&unanswered).starts_with("zone: B (“Start (CST)”) names no one zone."));
}

#[test]
fn a_headings_zone_may_have_any_brackets_or_none() {
    let read = |headings| {
        let file = format!("Name,{headings}\nA,2027-06-08 10:00,2027-06-10 18:00\n");
        let schedule = whole(&import(file, &json!({})))[0]["schedule"].clone();
        format!("{} {}", schedule["zone"].as_str().unwrap(), schedule["end"].as_str().unwrap())
    };
    assert_eq!(read("Start PT,End ET"), "America/Los_Angeles 2027-06-10T15:00");
    assert_eq!(read("start_jst,End date Asia/Tokyo"), "Asia/Tokyo 2027-06-10T18:00");
    assert_eq!(read("Start【JST】,End（UTC+8）"), "Asia/Tokyo 2027-06-10T19:00");
    assert_eq!(read("STARTS AT,ENDS AT"), "Europe/Berlin 2027-06-10T18:00");
}

#[test]
fn a_rejected_schedule_is_quoted_as_the_file_has_it() {
    let file = "Name,Start (UTC+8),End (UTC)\nA,2027-03-02 10:00,2027-03-02 01:00\n";
    let message = &import(file, &json!({})).rejected[0].message;
    assert!(message.ends_with("as read from “2027-03-02 10:00 → 2027-03-02 01:00”"), "{message}");
}

#[test]
fn importing_again_updates_the_same_manifests_even_where_names_repeat() {
    let header = "Name,Start\n";
    let first = "Harvest,2027-10-01\n";
    let second = "Harvest,2028-10-01\n";
    let mut published = whole(&import([header, first, second].concat(), &json!({})));
    assert_eq!(
        (&published[0]["id"], &published[1]["id"]),
        (&json!("harvest"), &json!("harvest-2028"))
    );
    published[1]["spec"] = json!({ "xpMultiplier": 2 });
    published[1]["schedule"]["preview"] = "P1D".into();

    let again = try_onto(&published, [header, second].concat(), &json!({})).unwrap();
    assert_eq!(whole(&again), published[1..]);
    let moved = try_onto(
        &published,
        [header, &second.replace("10-01", "10-08"), first].concat(),
        &json!({}),
    )
    .unwrap();
    assert_eq!(whole(&moved)[0]["id"], "harvest-2028");
}

#[test]
fn a_zone_or_a_day_order_that_the_file_states_is_never_passed_over() {
    for (heading, zone) in [
        ("PST", "America/Los_Angeles"),
        ("UTC+8", "Etc/GMT-8"),
        ("KST", "Asia/Seoul"),
        ("CST", "Europe/Berlin"),
    ] {
        let import = import(format!("Name,Start ({heading})\nA,2027-03-02 10:00\n"), &json!({}));
        assert_eq!(whole(&import)[0]["schedule"]["zone"], zone);
        assert_eq!(import.notes.concat().contains("names no one zone"), heading == "CST");
    }
    assert_eq!("Etc/GMT-8".parse::<manifests::time::ZoneName>().unwrap().city(), "UTC+8");
    let utc = |cell: &str| {
        schedules(format!("Name,Start\nA,{cell}\n"), &json!({ "zone": "UTC" })).remove(0)
    };
    assert_eq!(utc("2027-03-02 03:00 -05:00"), "2027-03-02T08:00");
    assert_eq!(utc("2027-07-02 10:00 PST"), "2027-07-02T17:00");
    assert_eq!(utc("2027-01-02 10:00 PT"), "2027-01-02T18:00");
    assert_eq!(utc("2027-11-07 01:30 PST"), "2027-11-07T09:30");
    assert_eq!(utc("2027-03-02 22:00-02:00"), "2027-03-02T22:00 2027-03-03T02:00");
    assert_eq!(
        schedules("Name,Start (MM/DD/YYYY)\nA,03.04.2027\n", &json!({})),
        ["2027-03-04 2027-03-05"]
    );
    assert!(import("Name,Start\nA,27/03/02\n", &json!({})).notes.concat().contains("is in 2002"));
}

#[test]
fn a_workbooks_date_has_a_time_where_its_format_shows_one() {
    let rows = json!([
        ["Name", "Start", "End"],
        ["Days", { "day": 46_448 }, { "day": 46_450 }],
        ["Midnights", { "date": 46_448 }, { "date": 46_450 }],
        ["Evening", { "date": 46_455.75 }, { "day": 46_455.875 }],
    ]);
    let file = workbook(&[("Plan", rows)]);
    assert_eq!(
        schedules(&file, &json!({})),
        ["2027-03-02 2027-03-05", "2027-03-02 2027-03-04", "2027-03-09T18:00 2027-03-09T21:00"]
    );
    let unworked = repacked(&file, "xl/worksheets/sheet1.xml", |xml| {
        xml.replace("<v>46450</v>", "<f>B2+2</f><v></v>")
    });
    assert!(
        try_onto(&[], unworked, &json!({})).unwrap_err().to_string().starts_with("C2 is a formula")
    );
}

#[test]
fn importing_again_keeps_a_length_that_it_has_no_column_for_and_tells_what_it_lifts() {
    let file = "Name,Start,End,Reveal\nGala,2027-03-02,2027-03-04,2027-02-01\n";
    let again = try_onto(
        &whole(&import(file, &json!({}))),
        "Name,Start,Reveal\nGala,2027-03-01,\n",
        &json!({}),
    )
    .unwrap();
    assert_eq!(whole(&again)[0]["schedule"]["end"], "2027-03-04T00:00");
    assert_eq!(again.notes, ["Row 2 has a blank reveal, which lifts its embargo."]);
}

#[test]
fn an_end_with_no_zone_is_on_its_starts_clocks_across_a_clock_change() {
    let ending = |start: &str, zone: &str| {
        schedules(
            format!("Name,Start,End\nCup,{start},2031-11-10 10:00\n"),
            &json!({ "zone": zone }),
        )
        .remove(0)
    };
    assert_eq!(
        ending("2031-10-20 10:00 ET", "America/New_York"),
        "2031-10-20T10:00 2031-11-10T10:00"
    );
    assert_eq!(
        ending("2031-10-20T10:00-04:00", "America/New_York"),
        "2031-10-20T10:00 2031-11-10T10:00"
    );
    assert_eq!(ending("2031-10-20 10:00 ET", "UTC"), "2031-10-20T14:00 2031-11-10T15:00");
    assert_eq!(ending("2031-10-20T10:00+09:00", "UTC"), "2031-10-20T01:00 2031-11-10T01:00");
    let zoned =
        "Name,Start (UTC),End (UTC),Zone\nCup,2031-10-20 10:00,2031-10-21 10:00,Asia/Tokyo\n";
    assert_eq!(schedules(zoned, &json!({})), ["2031-10-20T19:00 2031-10-21T19:00"]);
}

#[test]
fn an_end_past_2099_is_none_in_any_spelling() {
    for end in [
        "9999-12-31",
        "12/31/9999",
        "31.12.2999 23:59",
        "9999-12-31T23:59:59.9999999Z",
        "1 Jan 2100",
        "2099-12-31",
        "99991231",
        "2958465",
        "253402300799",
        "253402300799000",
        "9223372036854775807",
        "Never",
    ] {
        assert_eq!(
            schedules(format!("Name,Start,End\nA,2031-03-03,{end}\n"), &json!({})),
            ["2031-03-03"],
            "{end}"
        );
    }
    assert_eq!(schedules("Name,Dates\nA,2031-03-03 – 9999-12-31\n", &json!({})), ["2031-03-03"]);
    assert_eq!(
        schedules("Name,Start,End (exclusive)\nA,2031-03-03,2031-03-05\n", &json!({})),
        ["2031-03-03 2031-03-05"]
    );
}

#[test]
fn a_plan_that_runs_into_january_is_not_put_back_a_year() {
    let plan = "Name,Start\nA,Dec 20\nB,Dec 28\nC,Jan 4\n";
    let read = import(plan, &json!({ "year": 2031 }));
    assert_eq!(
        read.rejected[0].message,
        "C: it follows New Year, so it may be in 2031 or 2032; write its year"
    );
    assert_eq!(
        schedules(plan.replace("Jan 4", "Jan 4 2032"), &json!({ "year": 2031 }))[2],
        "2032-01-04 2032-01-05"
    );
}
