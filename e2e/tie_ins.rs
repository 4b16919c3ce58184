//! The queue of tie-ins, and their artwork.

use manifests::{Digest, sample};
use serde_json::json;

use crate::support::{Almanac, PROD};

const ARTWORK: &str = "/v1/games/vanguard/artwork";

#[test]
fn the_demos_queue_starts_with_a_tie_in_that_awaits_three_sign_offs() {
    let demo = Almanac::demo();
    let queue = |query: &str| demo.api("legal").list(&format!("{PROD}/tie-ins?{query}"));
    let all = queue("");
    assert_eq!((all.len(), &all[0]["partner"]), (7, &json!("Night Market Radio")));
    let awaited = json!(
        ["legal", "brand", "platform"].map(|capacity| json!({ "capacity": capacity, "by": null }))
    );
    assert_eq!(all[0]["change"]["signOffs"], awaited);
    assert_eq!(all[0]["artwork"], json!([Digest::of(sample::ARTWORK)]));
    assert_eq!(queue("platform=xbox").len(), 2);
    assert_eq!(queue("partner=Mossy+Knoll+Toys")[0]["platform"], "switch");
}

#[test]
fn artwork_must_be_an_uploaded_picture_and_is_served_only_as_it_was_uploaded() {
    let demo = Almanac::demo();
    let editor = demo.api("editor");
    let picture = b"GIF89a another picture";
    let path = format!("{ARTWORK}/{}", Digest::of(picture));
    let spec = json!({ "partner": "P", "items": ["hat"], "approvalTicket": "T", "artwork": [Digest::of(picture)] });
    let put = json!([
        { "kind": "item", "id": "hat", "name": "Hat", "spec": { "type": "cosmetic" } },
        { "kind": "tieIn", "id": "hat", "name": "Hat Trick", "spec": spec },
    ]);
    let change = editor
        .post(&format!("{PROD}/changes"), &json!({ "title": "Hat", "put": put }))
        .expect(201)
        .header("location");
    let submit = || editor.post(&format!("{change}/submit"), &json!({}));
    assert_eq!(submit().problem(422)["findings"][0]["code"], "missing-artwork");

    assert!(
        editor.send("POST", ARTWORK, b"<svg onload=alert(1)>").refusal(422).contains("not a PNG")
    );
    editor.send("POST", ARTWORK, &[&picture[..], &[0; 10 << 20]].concat()).problem(413);
    for _ in 0..2 {
        assert_eq!(
            editor.send("POST", ARTWORK, picture).expect(201).json()["hash"],
            json!(Digest::of(picture))
        );
    }
    submit().expect(200);
    let served = editor.get(&path).expect(200);
    assert_eq!(
        (served.header("content-type").as_str(), served.text.as_bytes()),
        ("image/gif", &picture[..])
    );

    demo.database().run("UPDATE artwork SET bytes = 'GIF89a swapped'");
    editor.get(&path).problem(404);
    demo.api("admin").delete(&path).expect(204);
    let kept = sample::PICTURES.len() + 1;
    assert_eq!(demo.database().run("SELECT count(*) FROM artwork"), [kept.to_string()]);
}
