//! The claims here have the shapes that each provider's own documentation gives.

use super::*;
use crate::support::{assert_says, said, scratch};

const EMAIL: &str = "producer@studio.example";
const GROUP_ID: &str = "0f6c2d1e-7b3a-4c59-8d21-5e9a4b7c3f10";

/// Invites `EMAIL`, and returns the person's id. Only an account with that email, verified, can
/// then sign on as them.
fn await_producer(demo: &Almanac) -> Value {
    let person = json!({ "name": "Producer", "email": EMAIL, "grants": [] });
    demo.api("admin").post("/v1/users", &person).expect(201).json()["id"].take()
}

#[track_caller]
fn assert_becomes(id: &Value, demo: &Almanac, account: &Value) -> Api {
    let browser = sign_on(demo, account);
    let user = me(&browser);
    assert_eq!((&user["id"], &user["grants"]), (id, &approver()));
    browser
}

#[test]
fn auth0_writes_a_time_as_text_and_roles_under_a_namespace() {
    let provider = Provider::start();
    let demo = provider.demo(&[("ALMANAC_OIDC_GROUPS_CLAIM", "https://studio.example/roles")]);
    let mut claims = json!({
        "sub": "auth0|64f1", "nickname": "producer", "email": EMAIL, "email_verified": true,
        "updated_at": "2026-11-03T09:14:07.512Z", "https://studio.example/roles": ["liveops"],
    });
    assert_becomes(&await_producer(&demo), &demo, &json!({ "idToken": claims }));
    claims["https://studio.example/roles"].take();
    let browser = sign_on(&demo, &json!({ "idToken": claims, "userInfo": claims }));
    assert_eq!(me(&browser)["grants"], json!([]));
}

#[test]
fn okta_says_only_in_the_user_info_that_an_email_is_verified() {
    let provider = Provider::start();
    let demo = provider.demo(&[]);
    let account = json!({
        "idToken": { "sub": "00u1", "ver": 1, "amr": ["pwd"], "email": EMAIL, "groups": ["Everyone", "liveops"] },
        "userInfo": { "email": EMAIL, "email_verified": true, "updated_at": 1_790_000_000 },
    });
    assert_becomes(&await_producer(&demo), &demo, &account);
}

#[test]
fn google_has_no_groups_but_names_the_workspace() {
    let provider = Provider::start();
    let demo = provider.demo(&[("ALMANAC_OIDC_GROUPS_CLAIM", "hd")]);
    map_group(&demo, "studio.example");
    let claims = json!({ "sub": "1076", "azp": "almanac", "email": EMAIL, "email_verified": true, "hd": "studio.example" });
    assert_becomes(&await_producer(&demo), &demo, &json!({ "idToken": claims }));
    let private = json!({ "sub": "2", "email": "a@gmail.com", "email_verified": true });
    assert_refused(&demo, &json!({ "idToken": private }), "none of your groups");
}

#[test]
fn keycloak_names_groups_by_their_path() {
    let provider = Provider::start();
    let demo = provider.demo(&[]);
    map_group(&demo, "/studio/liveops");
    let claims = json!({
        "sub": "5d1c", "typ": "ID", "azp": "almanac", "acr": "1", "email": EMAIL, "email_verified": true,
        "groups": ["/studio/liveops"],
    });
    assert_becomes(&await_producer(&demo), &demo, &json!({ "idToken": claims }));
}

#[test]
fn zitadel_adds_an_audience_and_lists_roles_as_an_object() {
    let provider = Provider::start();
    let demo = provider.demo(&[("ALMANAC_OIDC_GROUPS_CLAIM", "urn:zitadel:iam:org:project:roles")]);
    let mut account = json!({
        "idToken": { "sub": "2841", "aud": ["almanac", "2840"], "azp": "almanac" },
        "userInfo": {
            "email": EMAIL, "email_verified": true,
            "urn:zitadel:iam:org:project:roles": { "liveops": { "2839": "studio.example" } },
        },
    });
    assert_becomes(&await_producer(&demo), &demo, &account);

    // Every application of a project is an audience of the others' tokens.
    for party in [json!("another application"), Value::Null] {
        account["idToken"]["azp"] = party;
        try_sign_on(&demo.anonymous(), &account).expect(502);
    }
}

#[test]
fn a_token_for_another_client_or_issuer_or_out_of_date_or_forged_is_refused() {
    let provider = Provider::start();
    let demo = provider.demo(&[]);
    let mut good = member("1", "producer");
    good["idToken"]["azp"] = "almanac".into();
    for (claim, value) in [
        ("aud", json!(["one", "another"])),
        ("azp", json!("another")),
        ("iss", json!("https://elsewhere.example")),
        ("exp", json!(1_700_000_000)),
    ] {
        let mut account = good.clone();
        account["idToken"][claim] = value;
        assert_eq!(try_sign_on(&demo.anonymous(), &account).status, 502, "{claim}");
    }
    sign_on(&demo, &good);
    good["isForged"] = true.into();
    try_sign_on(&demo.anonymous(), &good).expect(502);
}

#[test]
fn entra_verifies_an_email_by_its_domain_and_may_have_none() {
    let provider = Provider::start();
    let demo = provider.demo(&[]);
    map_group(&demo, GROUP_ID);
    let id = await_producer(&demo);
    let mut account = json!({
        "idToken": { "sub": "AAAA", "ver": "2.0", "email": EMAIL, "groups": [GROUP_ID] },
        "userInfo": { "email": EMAIL },
    });
    assert_refused(&demo, &account, "has not verified");
    account["idToken"]["xms_edov"] = false.into();
    assert_refused(&demo, &account, "has not verified");
    account["idToken"]["xms_edov"] = true.into();
    assert_becomes(&id, &demo, &account);

    let without_a_mailbox =
        |subject| json!({ "idToken": { "sub": subject, "groups": [GROUP_ID] } });
    assert_becomes(&id, &demo, &without_a_mailbox("AAAA"));
    assert_refused(&demo, &without_a_mailbox("BBBB"), "gave no email");
}

#[test]
fn entras_marker_for_too_many_groups_is_never_read_as_none() {
    let provider = Provider::start();
    let demo = provider.demo(&[]);
    map_group(&demo, GROUP_ID);
    let id = await_producer(&demo);
    let claims = json!({ "sub": "AAAA", "email": EMAIL, "xms_edov": true, "groups": [GROUP_ID] });
    let browser = assert_becomes(&id, &demo, &json!({ "idToken": claims }));

    // The source's address is not followed: it is the token's to choose, and may be a retired API.
    let sources = json!({ "src1": { "endpoint": format!("{}not-followed", provider.issuer) } });
    let mut crowded = json!({ "idToken": {
        "sub": "AAAA", "email": EMAIL, "xms_edov": true, "_claim_names": { "groups": "src1" }, "_claim_sources": sources,
    } });
    assert_refused(&demo, &crowded, "more groups than the provider will list");
    assert_refused(
        &demo,
        &json!({ "idToken": { "sub": "AAAA", "hasgroups": true } }),
        "more groups",
    );
    assert_eq!(me(&browser)["grants"], approver());

    crowded["graph"] = json!([GROUP_ID]);
    assert_becomes(&id, &demo, &crowded);
    // Graph gives ids, which say nothing of a group that is mapped by its name.
    let both = json!({ "groups": { GROUP_ID: approver(), "liveops": approver() } });
    demo.api("admin").put("/v1/groups", &both).expect(200);
    assert_refused(&demo, &crowded, "more groups");
    map_group(&demo, GROUP_ID);
    crowded["graph"] = json!([]);
    assert_eq!(me(&sign_on(&demo, &crowded))["grants"], json!([]));

    // Someone whose roles owe nothing to groups loses nothing by being let in.
    let grants = format!("/v1/users/{}/grants", id.as_str().unwrap());
    demo.api("admin").put(&grants, &json!({ "grants": approver() })).expect(200);
    crowded["graph"].take();
    assert_becomes(&id, &demo, &crowded);
}

#[test]
fn a_provider_behind_the_studios_own_authority_is_trusted_by_ssl_cert_file() {
    let folder = scratch();
    for words in [
        "-keyout authority.key -out authority.pem -subj /CN=Studio",
        "-keyout provider.key -out provider.pem -subj /CN=Provider -CA authority.pem -CAkey authority.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ] {
        let mut openssl = Command::new("openssl");
        openssl.args("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split(' '));
        assert_says(said(openssl.args(words.split(' ')).current_dir(&folder)), 0, "");
    }
    let file = |name| folder.path().join(name);
    let provider = Provider::start_with(&[file("provider.key"), file("provider.pem")]);
    let demo = provider.demo(&[]);
    demo.anonymous().get("/v1/session/sso").expect(502);
    assert!(demo.output().contains("UnknownIssuer"), "{}", demo.output());

    let trusting = demo.another_node_with(&provider.settings(&[
        ("DATABASE_URL", &demo.database().url()),
        ("SSL_CERT_FILE", file("authority.pem").to_str().unwrap()),
    ]));
    assert_eq!(me(&sign_on(&trusting, &member("1", "producer")))["grants"], approver());
}
