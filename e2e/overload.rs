//! Too much, too fast or too slow.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::support::{Almanac, DEV, PROD, assert_says, event, eventually};

fn begin(node: &Almanac, request: &str) -> TcpStream {
    let mut connection = TcpStream::connect(node.url.trim_start_matches("http://")).unwrap();
    connection.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    connection.write_all(request.as_bytes()).unwrap();
    connection
}

fn answer(mut connection: TcpStream) -> String {
    let mut text = String::new();
    connection.read_to_string(&mut text).map(|_| text).unwrap()
}

#[test]
fn stalled_and_oversized_requests_hold_up_neither_a_poll_nor_a_stop_and_are_ended() {
    let demo =
        Almanac::demo_with(&[("TOKIO_WORKER_THREADS", "1"), ("ALMANAC_IDLE_TIMEOUT", "3600")]);
    let upload = |path: &str, length: u64| {
        format!(
            "POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\nContent-Length: {length}\r\n\r\n",
            demo.token("admin")
        )
    };
    let paths = [
        format!("{DEV}/changes"),
        format!("{DEV}/imports"),
        format!("{PROD}/drives/light-the-way/reports"),
        "/v1/session".into(),
    ];
    let stalling: Vec<_> =
        paths.iter().map(|path| upload(path, 1000)).chain(["GET /healthz HTT".into()]).collect();
    let _stalled: Vec<_> =
        stalling.iter().cycle().take(200).map(|request| begin(&demo, request)).collect();
    for (path, limit) in paths.iter().zip(["48 MiB", "16 MiB", "1024 MiB", "16 KiB"]) {
        let answer = answer(begin(&demo, &upload(path, 1 << 40)));
        assert!(answer.starts_with("HTTP/1.1 413") && answer.contains(limit), "{answer}");
    }
    let nested = "[".repeat(100_000);
    assert!(
        demo.api("editor")
            .send("POST", &paths[0], nested.as_bytes())
            .refusal(400)
            .contains("128 levels")
    );
    demo.place_a_stop("dlc/blacksite");
    assert_eq!(demo.client(&demo.url).poll().unwrap().snapshot.stopped, ["dlc/blacksite"]);

    let impatient = demo.another_node_with(&[
        ("DATABASE_URL", &demo.database().url()),
        ("ALMANAC_IDLE_TIMEOUT", "1"),
    ]);
    let etag = impatient.api("server").get(&format!("{PROD}/snapshot")).header("etag");
    let stalled: Vec<_> = stalling.iter().map(|request| begin(&impatient, request)).collect();
    // A long poll is not a stall.
    impatient
        .api("server")
        .header("if-none-match", &etag)
        .get(&format!("{PROD}/snapshot?wait=3"))
        .expect(304);
    let answers: Vec<_> = stalled.into_iter().map(answer).collect();
    assert!(
        answers[..4].iter().all(|answer| answer.starts_with("HTTP/1.1 408"))
            && answers[4].is_empty(),
        "{answers:?}"
    );
}

#[test]
fn one_persons_flood_is_refused_and_nobody_elses_request_is() {
    let demo = Almanac::demo_with(&[("ALMANAC_RATE_LIMIT", "2")]);
    let refused = eventually("it is refused", || {
        Some(demo.api("admin").get("/v1/games")).filter(|reply| reply.status != 200)
    });
    assert_eq!(refused.header("retry-after"), "1");
    assert!(refused.refusal(429).contains("2 requests a second"));
    for path in ["/v1/session", "/v1/log/head"] {
        eventually("a flood is not taken for a sign-out", || {
            (demo.api("admin").get(path).status == 429).then_some(())
        });
    }
    demo.place_a_stop("dlc/blacksite");
    for _ in 0..10 {
        demo.api("server").get(&format!("{PROD}/snapshot")).expect(200);
    }
}

/// Filling a real disk needs root, so Postgres is made to answer as it then does.
#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let demo = Almanac::demo();
    let publish =
        demo.approved(DEV, &json!({ "title": "Squeezed", "put": [event("a")] })) + "/publish";
    let mut database = demo.database();
    let size = demo.log_size();
    database.run(
        "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
         CREATE TRIGGER no_room BEFORE INSERT ON read.releases EXECUTE FUNCTION no_room()",
    );
    let editor = demo.api("editor").header("idempotency-key", "once");
    assert!(
        editor
            .post(&publish, &json!({}))
            .refusal(503)
            .starts_with("nothing was written: Postgres's disk is full")
    );
    assert_eq!(demo.log_size(), size);
    demo.client(&demo.url).poll().unwrap();
    database.run("DROP TRIGGER no_room ON read.releases");
    assert_eq!(editor.post(&publish, &json!({})).expect(200).json()["release"], 1);
    assert_says(demo.verified(&[]), 0, "Sound");
}

#[test]
fn each_route_takes_a_body_that_fits_it_and_says_so_of_a_larger_one() {
    let demo = Almanac::demo();
    let admin = demo.api("admin");
    let size = demo.log_size();
    let open = &admin.list(&format!("{PROD}/changes?open=true"))[0];
    let change = format!("/v1/changes/{}", open["id"].as_str().unwrap());
    for (method, path, kib, limit) in [
        ("POST", "/v1/session".into(), 16, "16 KiB"),
        ("POST", "/v1/schedules/preview".into(), 256, "256 KiB"),
        ("POST", "/v1/games".into(), 256, "256 KiB"),
        ("POST", format!("{change}/comments"), 256, "256 KiB"),
        ("POST", format!("{PROD}/stops"), 256, "256 KiB"),
        ("POST", format!("{PROD}/promote"), 4 << 10, "4 MiB"),
        ("POST", format!("{PROD}/rollback"), 4 << 10, "4 MiB"),
        ("POST", "/v1/games/vanguard/artwork".into(), 10 << 10, "10 MiB"),
        ("PATCH", change.clone(), 48 << 10, "48 MiB"),
    ] {
        let mut body = br#"{"unknown": 1}"#.to_vec();
        body.resize(kib << 10, b' ');
        admin.send(method, &path, &body).problem(422);
        body.push(b' ');
        let refusal = admin.send(method, &path, &body).refusal(413);
        assert_eq!(refusal, format!("the body is larger than {limit}"), "{path}");
    }
    // The client is still sending long after the limit is passed, and must be able to read the
    // refusal.
    let comment = [&br#"{"text": ""#[..], &vec![b'x'; 16 << 20], br#""}"#].concat();
    admin.send("POST", &format!("{change}/comments"), &comment).problem(413);
    assert_eq!(demo.log_size(), size);
}

#[test]
fn too_many_values_are_refused_before_they_are_parsed() {
    let demo = Almanac::demo();
    for (item, count, limit) in
        [(r#"{"a":0},"#, 300_000, "300000 JSON objects"), ("0,", 1_000_000, "1000000 JSON values")]
    {
        let put = format!(
            r#"[{{"kind":"event","id":"a","spec":{{}},"params":[{}0]}}]"#,
            item.repeat(count)
        );
        let trial = format!(r#"{{"put":{put}}}"#);
        for (who, route, body) in [("auditor", "checks", trial), ("editor", "imports", put)] {
            let reply = demo.api(who).send("POST", &format!("{DEV}/{route}"), body.as_bytes());
            assert!(
                reply.refusal(413).ends_with(&format!("more than {limit}; split it")),
                "{route}"
            );
        }
    }
    let query: String = (0..101).map(|number| format!("p{number}&")).collect();
    let refusal = demo.anonymous().get(&format!("/v1/schemas?{query}")).refusal(422);
    assert_eq!(refusal, "the query has more than 100 parameters");
}

#[test]
fn the_list_of_zones_is_not_compressed_afresh_and_still_comes_in_pages() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let whole = editor.header("accept-encoding", "br").get("/v1/zones").expect(200);
    assert!(!whole.headers.contains_key("content-encoding"));
    assert_eq!(whole.json()["items"], json!(editor.list("/v1/zones?limit=100")));
}
