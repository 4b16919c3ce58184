//! Codes are redeemed, throttled, and kept out of all that is not their table.

use std::{fs, thread};

use chrono::{TimeDelta, Utc};
use client::{Player, Redeemed, Redeemer};
use manifests::{Digest, sample};
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::support::{Almanac, Api, DEV, PROD, Reply};

const CODES: &str = "/v1/games/vanguard/codes";

fn keep(demo: &Almanac, code: &str) -> Value {
    demo.api("editor").post(CODES, &json!({ "code": code })).expect(201).json()["id"].take()
}

/// A gift that runs for a week from `days` after now.
fn gift(id: &str, days: i64, code: &Value) -> Value {
    let start = (Utc::now() + TimeDelta::days(days)).format("%Y-%m-%dT%H:%M").to_string();
    json!({
        "kind": "gift", "id": id, "name": "A gift",
        "schedule": { "type": "once", "zone": "UTC", "start": start, "duration": "P7D" },
        "spec": { "rewards": [{ "item": "credits", "quantity": 200 }], "codes": [code] },
    })
}

fn redeem(server: &Api, code: &str, player: &str) -> Reply {
    server.post(&format!("{PROD}/redeem"), &json!({ "code": code, "player": { "id": player } }))
}

#[test]
fn a_code_opens_its_gift_and_is_in_no_log_snapshot_or_output() {
    let demo = Almanac::demo();
    let editor = demo.api("editor").header("idempotency-key", "once");
    let generated = editor.post(CODES, &json!({})).expect(201).json();
    assert_eq!(editor.post(CODES, &json!({})).json(), generated);
    let id = keep(&demo, "Quartz-Owl-27");
    assert_eq!(keep(&demo, "quartzowl 27"), id);

    let editor = demo.api("editor");
    let mut plain = gift("owl", -1, &id);
    plain["spec"]["codes"] = json!(["QUARTZOWL27"]);
    for (title, put) in [
        ("A gift", gift("quartzowl27", -1, &id)),
        ("Add QUARTZ OWL 27", gift("owl", -1, &id)),
        ("A gift", plain),
    ] {
        let refused =
            editor.post(&format!("{PROD}/changes"), &json!({ "title": title, "put": [put] }));
        let text = refused.expect(422).text.to_lowercase();
        assert!(!text.contains("quartz"), "{text}");
    }
    demo.publish(PROD, &[gift("owl", -1, &id)]);
    let removal = json!({ "title": "End QUARTZOWL27", "remove": ["gift/owl"] });
    editor.post(&format!("{PROD}/changes"), &removal).expect(422);
    // Renaming a gift takes nothing out of the log.
    let renamed = gift("outage-apology", -1, &keep(&demo, "FOR THE OUTAGE"));
    let too_late = json!({ "title": "Lock it", "put": [renamed] });
    let refusal = editor.post(&format!("{PROD}/changes"), &too_late).expect(422).text;
    assert!(refusal.contains("the log already holds"), "{refusal}");
    let sheet = "Name,Rewards,Start,End,Code\nFox,100 Credits,2090-01-01,2090-01-07,QUARTZFOX27\n";
    let import = format!("{PROD}/imports?kind=gift&zone=UTC");
    let opened = editor.header("idempotency-key", "sheet").send("POST", &import, sheet.as_bytes());
    assert!(opened.expect(201).text.contains(keep(&demo, "quartzfox27").as_str().unwrap()));

    let redeemer = Redeemer::new(&demo.url, "vanguard", "prod", &demo.token("server"));
    let player = Player { id: Some("p-1".into()), ..Player::default() };
    let Redeemed::Gift(claim) = redeemer.redeem("quartz owl 27", &player).unwrap() else {
        panic!("the code opened nothing");
    };
    assert_eq!((&claim.payouts[0].id[..], claim.payouts[0].quantity), ("gift/owl/credits", 200));
    assert_eq!(redeemer.redeem("quartz owl 28", &player).unwrap(), Redeemed::Unknown);
    let snapshot = demo.api("server").get(&format!("{PROD}/snapshot")).expect(200).text;
    let stop = json!({ "ref": "gift/owl", "reason": "Quartz-Owl-27 is on a forum" });
    let stop = editor.post(&format!("{PROD}/stops"), &stop).expect(201).json();
    assert_eq!(stop["reason"], "[code] is on a forum");

    let files = WalkDir::new(demo.export().folder).into_iter().map(Result::unwrap);
    let files = files.filter(|file| file.file_type().is_file());
    let log: String = files
        .map(|file| String::from_utf8_lossy(&fs::read(file.path()).unwrap()).into_owned())
        .collect();
    assert!([&log, &snapshot].iter().all(|text| text.contains(id.as_str().unwrap())));
    let tables = ["idempotency", "import_layouts", "import_sources"];
    let rows =
        tables.map(|table| demo.database().run(&format!("SELECT t::text FROM {table} t")).concat());
    let everything = [log, snapshot, demo.output(), rows.concat()].concat().to_lowercase();
    assert!(!everything.contains("quartz"));
    for code in ["Quartz-Owl-27", "QUARTZ-OWL-27", "QUARTZOWL27", "quartzowl27", "QUARTZFOX27"] {
        assert!(!everything.contains(&Digest::of(code).to_string()[..16]), "{code}");
    }
}

#[test]
fn hidden_codes_look_wrong_and_guesses_sent_at_once_to_two_nodes_share_one_allowance() {
    let demo = Almanac::demo();
    let mut embargoed = gift("embargoed", 3, &keep(&demo, "EMBARGO-CODE"));
    embargoed["revealAt"] = (Utc::now() + TimeDelta::days(1)).format("%FT%TZ").to_string().into();
    let coming = gift("coming", 3, &keep(&demo, "COMING-CODE"));
    demo.publish(PROD, &[embargoed, coming, gift("over", -30, &keep(&demo, "BYGONE-CODE"))]);
    let server = demo.api("server");
    let wrong = redeem(&server, "WRONG-CODE", "p-1").problem(404);
    for hidden in ["EMBARGO-CODE", "COMING-CODE", "x"] {
        assert_eq!(redeem(&server, hidden, "p-1").problem(404), wrong);
    }
    redeem(&server, "BYGONE-CODE", "p-1").problem(410);
    let link =
        json!({ "name": "Feed", "game": "vanguard", "environment": "prod", "scope": "calendar" });
    let link = demo.api("admin").post("/v1/tokens", &link).expect(201).json();
    let feed = format!("/v1/calendars/{}.ics", link["token"].as_str().unwrap());
    let feed = demo.anonymous().get(&feed).expect(200).text;
    assert!(feed.contains("Hold the Pass") && !feed.contains("A gift"), "{feed}");

    let other = demo.another_node();
    let nodes = [server, other.anonymous().bearer(&demo.token("server"))];
    let statuses: Vec<u16> = thread::scope(|scope| {
        let guesses: Vec<_> = (nodes.iter().cycle().take(16))
            .map(|node| scope.spawn(move || redeem(node, "WRONG-CODE", "guesser").status))
            .collect();
        guesses.into_iter().map(|guess| guess.join().unwrap()).collect()
    });
    let count = |status| statuses.iter().filter(|own| **own == status).count();
    assert_eq!([count(404), count(429)], [5, 11]);
    let (_, right) = sample::CODE;
    let throttled = redeem(&nodes[0], right, "guesser");
    assert!((1..=600).contains(&throttled.header("retry-after").parse::<u32>().unwrap()));
    assert_eq!(throttled.problem(429), redeem(&nodes[0], "WRONG-CODE", "guesser").problem(429));
    assert_eq!(redeem(&nodes[0], right, "p-2").expect(200).json()["gift"], "stream-drop");

    // Many guessers have used up the half of the environment's allowance that is open to debtors.
    let crowd =
        "UPDATE code_guesses SET forgiven_at = now() + interval '190 seconds' WHERE guesser = ''";
    demo.database().run(crowd);
    redeem(&nodes[0], right, "p-1").problem(429);
    redeem(&nodes[0], right, "p-2").expect(200);
}

#[test]
fn the_manuals_recipes_are_published_and_a_promoted_gift_keeps_its_code() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let id = keep(&demo, "WINTER27");
    let page = include_str!("../docs/gifts.md").replace("2027-", "2083-");
    let page = page.replace("code_3b1f6c0a9d7e4f52a8c4e07b61d9f2a5", id.as_str().unwrap());
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("json\n"));
    let blocks: Vec<Value> = blocks.map(|block| block.parse().unwrap()).collect();
    let [compensation, answer, promotion] = &blocks[..] else { panic!("{blocks:?}") };
    demo.publish(PROD, compensation.as_array().unwrap());
    let player = json!({ "attributes": { "joined": "2080-01-01T00:00:00Z" } }).to_string();
    let player: String = form_urlencoded::byte_serialize(player.as_bytes()).collect();
    let asked =
        format!("{PROD}/rules/gift-claim?gift=march-outage&at=2083-03-04T00:00Z&player={player}");
    assert_eq!(editor.get(&asked).expect(200).json(), *answer);

    let mut promotion = promotion.clone();
    promotion["schedule"] = gift("running", -1, &id)["schedule"].take();
    let credits = json!({ "kind": "item", "id": "credits", "name": "Credits", "spec": { "type": "currency" } });
    demo.publish(DEV, &[credits, promotion]);
    let server = demo.api("server");
    redeem(&server, "winter-27", "p-1").problem(404);
    let promote = json!({ "from": "dev", "refs": ["gift/creator-campaign"] });
    let change = editor.post(&format!("{PROD}/promote"), &promote).expect(201).header("location");
    let digest =
        editor.post(&format!("{change}/submit"), &json!({})).expect(200).json()["digest"].take();
    demo.api("approver")
        .post(&format!("{change}/approve"), &json!({ "digest": digest }))
        .expect(200);
    editor.post(&format!("{change}/publish"), &json!({})).expect(200);
    assert_eq!(redeem(&server, "winter-27", "p-1").expect(200).json()["gift"], "creator-campaign");
}
