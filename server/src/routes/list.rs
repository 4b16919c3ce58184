//! Every route, grouped by what is done before its handler runs.

use api::*;
use events::charity::{Decision, Rate, Remittance};
use events::event::Freeze;
use manifests::rules::{self as rule, Rule};
use manifests::snapshot::Snapshot;

use super::table::Table;
use super::*;
use crate::http::{CSV, Nothing, XLSX};
use crate::{console, delivery, public, reference};

const HTML: &str = "text/html";
const TEXT: &str = "text/plain";
const ZIP: &str = "application/zip";

pub fn all() -> [Table; 6] {
    [
        polls(),
        on_every_node(),
        with_a_query(),
        with_a_query_and_no_list(),
        without_a_query(),
        with_any_query(),
    ]
}

/// These pay for no middleware.
#[rustfmt::skip]
pub fn polls() -> Table {
    Table::default()
        .on("GET E/snapshot", delivery::poll, "The signed snapshot, or for staff, an unsigned preview")
            .asks::<delivery::Poll>().reads("If-None-Match").reads("Almanac-Server").gives::<Snapshot>(200).sends(304, &[])
        .on("GET E/stream", delivery::stream, "A server-sent event for each new snapshot")
            .reads("Last-Event-ID").sends(200, &["text/event-stream"])
}

#[rustfmt::skip]
pub fn on_every_node() -> Table {
    Table::default()
        .on("GET E/rules/{rule}", rules::evaluate, "").undocumented()
            .rule::<rule::PassProgress>(Rule::PassProgress, "The tier and the rewards that XP has earned")
            .rule::<rule::RankDecay>(Rule::RankDecay, "What an idle player's rating loses")
            .rule::<rule::Rank>(Rule::Rank, "The rank of a rating")
            .rule::<rule::MatchFairness>(Rule::MatchFairness, "Whether a match is fair enough to make")
            .rule::<rule::QuickPlay>(Rule::QuickPlay, "The mode that a seed picks from a playlist")
            .rule::<rule::ModeGate>(Rule::ModeGate, "Whether a mode may be played")
            .rule::<rule::ModeTransition>(Rule::ModeTransition, "What going from one mode to another takes")
            .rule::<rule::LocalPlay>(Rule::LocalPlay, "Whether players may share a screen")
        .on("GET /healthz", health::alive, "Whether the process is up")
        .on("GET /metrics", metrics::metrics, "This node's figures, for Prometheus").sends(200, &[TEXT])
        .on("GET /readyz", health::ready, "Whether this node should get traffic")
        .on("GET /v1/keys", log::keys, "The public keys of checkpoints and snapshots")
}

/// Links and providers add parameters of their own.
#[rustfmt::skip]
pub fn with_any_query() -> Table {
    Table::default()
        .on("GET /assets/{version}/{file}", console::asset, "").undocumented()
        .on("GET /public/{game}/{environment}", public::page, "The public page, if it is turned on").sends(200, &[HTML]).sends(404, &[HTML])
        .on("GET /public/{game}/{environment}/drives/{id}", public::drive, "A drive's public page").sends(200, &[HTML]).sends(404, &[HTML])
        .on("GET /reference", reference::page, "This reference").sends(200, &[HTML])
        .on("GET /v1/session/sso/callback", sso::finish, "").undocumented()
}

/// Each of these reads its query with `Params`, which refuses what it does not know.
#[rustfmt::skip]
pub fn with_a_query() -> Table {
    Table::default()
        .on("GET E/changes", changes::list, "Lists changes, newest first")
        .on("GET E/compare", transfers::compare, "Compares two releases, of one environment or of two").lists()
        .on("GET E/drives", drives::list, "Lists charity drives, the latest first")
        .on("GET E/drives/{id}/lines", drives::lines, "Lists the lines of a drive's reports")
        .on("GET E/findings", checks::standing, "Lists what needs attention in the published catalogue")
        .on("GET E/fleet", fleet::list, "Lists the game servers that named themselves")
        .on("GET E/fleet/releases", fleet::releases, "Counts game servers by release")
        .on("GET E/freezes", freezes::list, "Lists the freezes in force or to come")
        .on("POST E/imports", imports::import, "Opens a change from the file in the body, or previews it")
            .takes_a_file().gives::<ImportPreview>(200).gives::<Imported>(201)
        .on("GET E/ladders", ladders::list, "Lists ladders with their distributions")
        .on("GET E/ladders/{id}", ladders::read, "A ladder with its distribution")
        .on("GET E/ladders/{id}/histograms", ladders::readings, "Lists a ladder's readings in a season")
        .on("GET E/live", live::list, "Lists what is on the air at an instant, as it was known then")
        .on("GET E/log", log::of_environment, "Lists the environment's events in words, newest first")
        .on("GET E/manifests", catalogue::list, "Lists manifests")
        .on("GET E/manifests/{kind}/{id}", catalogue::read, "A manifest")
        .on("GET E/manifests/{kind}/{id}/dependents", stops::dependents, "Lists what a stop would take down with it")
        .on("GET E/manifests/{kind}/{id}/history", catalogue::history, "Lists a manifest's versions")
        .on("GET E/manifests/{kind}/{id}/uses", catalogue::uses, "Lists the manifests that name this one")
        .on("GET E/releases", catalogue::list_releases, "Lists releases, newest first")
        .on("GET E/stops", stops::list, "Lists the stops in force")
        .on("GET E/tie-ins", tie_ins::queue, "Lists tie-ins, with those in an open change first")
        .on("GET E/timeline", timeline::list, "Lists the windows in a span of time")
        .on("GET E/webhooks", webhooks::list, "Lists webhooks")
        .on("GET E/zone-updates", timeline::zone_updates, "Lists the pinned zones whose rules have changed")
        .on("GET /v1/calendars/{secret}", calendars::feed, "The calendar feed of a link").sends(200, &["text/calendar"])
        .on("GET /v1/changes/{id}/activity", changes::activity, "Lists who did what to a change")
        .on("GET /v1/changes/{id}/conflicts", conflicts::list, "Lists what has overtaken a change")
        .on("GET /v1/changes/{id}/effects", effects::list, "Lists what a change would do to what players get")
        .on("GET /v1/games", games::list, "Lists the games that you have a role on")
        .on("GET /v1/log/events", log::events, "Lists events as export lines, oldest first")
        .on("GET /v1/log/index", log::index, "Lists all events in words, newest first")
        .on("POST /v1/schedules/preview", timeline::preview, "The windows that a schedule would have")
        .on("GET /v1/schemas", schemas::list, "Lists the kinds")
        .on("GET /v1/session/sso", sso::begin, "").undocumented()
        .on("GET /v1/tokens", tokens::list, "Lists the tokens that you may revoke")
        .on("GET /v1/users", people::list, "Lists the staff of your games")
        .on("GET /v1/webhooks/{id}/deliveries", webhooks::deliveries, "Lists a webhook's deliveries")
        .on("GET /v1/zones", timeline::zones, "Lists the names of zones")
        .exported()
}

/// These read their query too, but `format` is not the export of a list, and none is compressed.
#[rustfmt::skip]
pub fn with_a_query_and_no_list() -> Table {
    Table::default()
        .on("GET E/drives/{id}/evidence", drives::evidence, "The log with all but this drive's events withheld").sends(200, &[ZIP])
        .on("POST E/drives/{id}/reports", reports::record, "Records the store's report in the body, or previews it")
            .asks::<ReportOptions>().takes_a_file().reads("Idempotency-Key").gives::<ReportReading>(200)
        .on("POST E/drives/{id}/reports/{hash}/readings", reports::read_again, "Reads a report's stored file again, or previews that")
            .asks::<ReportOptions>().needs_a_token().reads("Idempotency-Key").gives::<ReportReading>(200)
        .on("GET E/drives/{id}/statement", drives::statement, "A drive's statement").gives::<Statement>(200).sends(200, &[HTML, CSV, XLSX])
        .on("GET /v1/log/proofs/consistency", proofs::consistency, "The proof that the log continues an earlier size")
        .on("GET /v1/log/proofs/inclusion", proofs::inclusion, "The proof that an event is in the log")
}

#[rustfmt::skip]
pub fn without_a_query() -> Table {
    Table::default()
        .on("GET E", games::read_environment, "An environment")
        .on("PUT E/approvals", games::set_approvals, "Raises the number of approvals, or opens the change that lowers it").takes::<WantedApprovals>()
        .on("POST E/changes", changes::open, "Opens a change").takes::<ChangeRequest>().gives::<ChangeView>(201)
        .on("POST E/checks", checks::trial, "The findings that manifests would get, storing nothing").takes::<Trial>()
        .on("GET E/drives/{id}", drives::read, "A drive's totals")
        .on("POST E/drives/{id}/decisions", entries::decide, "Answers one of a statement's questions").takes::<Decision>()
        .on("GET E/drives/{id}/files/{hash}", reports::download, "A report's file or a receipt").sends(200, &["application/octet-stream"])
        .on("DELETE E/drives/{id}/files/{hash}", reports::erase, "Erases a report's file or a receipt").sends(204, &[])
        .on("POST E/drives/{id}/rates", entries::rate, "Records an exchange rate").takes::<Rate>()
        .on("POST E/drives/{id}/receipts", reports::upload_receipt, "Keeps the receipt in the body").takes_a_file()
        .on("POST E/drives/{id}/remittances", entries::remit, "Records a payment to a beneficiary").takes::<Remittance>()
        .on("POST E/drives/{id}/reversals", entries::reverse, "Takes an entry back").takes::<Reversal>().gives::<Statement>(201)
        .on("POST E/drives/{id}/sign-off", entries::sign_off, "Signs a statement off").takes::<StatementSeen>().gives::<Statement>(200)
        .on("POST E/freezes", freezes::declare, "Declares a freeze").takes::<Freeze>().gives::<FreezeView>(201)
        .on("DELETE E/freezes/{id}", freezes::lift, "Lifts a freeze").sends(204, &[])
        .on("POST E/imports/tiers", tiers::paste, "Reads cells that are pasted into a pass's tiers")
        .on("POST E/ladders/{id}/histograms", ladders::post, "Posts a rating histogram, with a ladders token")
        .on("POST E/promote", transfers::promote, "Opens a change from another environment").takes::<Promotion>().gives::<ChangeView>(201)
        .on("GET E/releases/{release}", catalogue::read_release, "A release")
        .on("POST E/rollback", transfers::roll_back, "Opens a change that returns to a release").takes::<Rollback>().gives::<ChangeView>(201)
        .on("POST E/seasons/{id}/extension", seasons::extension, "Suggests the manifests that extend a season")
        .on("POST E/seasons/{id}/next", seasons::next, "Suggests the manifests of the next season")
        .on("POST E/stops", stops::place, "Takes a manifest off the air at once").takes::<NewStop>().gives::<StopView>(201)
        .on("DELETE E/stops/{kind}/{id}", stops::lift, "Lifts a stop").sends(204, &[])
        .on("POST E/webhooks", webhooks::add, "Adds a webhook, and shows its secret once").takes::<NewWebhook>().gives::<WebhookView>(201)
        .on("GET /v1/changes/{id}", changes::read, "A change").gives::<ChangeView>(200)
        .on("PUT /v1/changes/{id}", changes::revise, "Replaces a change's content").reads("If-Match").takes::<ChangeRequest>().gives::<ChangeView>(200)
        .on("PATCH /v1/changes/{id}", changes::amend, "Alters some of a change's entries").reads("If-Match").takes::<Amendment>().gives::<ChangeView>(200)
        .on("POST /v1/changes/{id}/approve", changes::approve, "Approves or signs off a change").takes::<Approval>().gives::<ChangeView>(200)
        .on("POST /v1/changes/{id}/comments", changes::comment, "Comments on a change").takes::<Comment>().gives::<ChangeView>(201)
        .on("POST /v1/changes/{id}/publish", changes::publish, "Publishes a change, now or at a set time").takes::<Publication>().gives::<ChangeView>(200)
        .on("POST /v1/changes/{id}/reject", changes::reject, "Rejects a change").takes::<Rejection>().gives::<ChangeView>(200)
        .on("POST /v1/changes/{id}/reopen", changes::reopen, "Brings a rejected or withdrawn change back as a draft").takes::<Nothing>().gives::<ChangeView>(200)
        .on("POST /v1/changes/{id}/request-changes", changes::request_changes, "Returns a change to draft, with a comment").takes::<RequestedChanges>().gives::<ChangeView>(200)
        .on("GET /v1/changes/{id}/since-review", changes::since_review, "What differs from the change as it was last reviewed")
        .on("POST /v1/changes/{id}/submit", changes::submit, "Submits a change for review").takes::<Nothing>().gives::<ChangeView>(200)
        .on("POST /v1/changes/{id}/unschedule", changes::unschedule, "Cancels a timed publish").takes::<Nothing>().gives::<ChangeView>(200)
        .on("POST /v1/changes/{id}/update", conflicts::update, "Merges in the releases that have overtaken a change").takes::<Update>().gives::<ChangeView>(200)
        .on("POST /v1/changes/{id}/withdraw", changes::withdraw, "Withdraws a change").takes::<Nothing>().gives::<ChangeView>(200)
        .on("POST /v1/games", games::create, "Creates a game with dev, staging and prod").takes::<NewGame>().gives::<GameView>(201)
        .on("GET /v1/games/{game}", games::read, "A game")
        .on("POST /v1/games/{game}/artwork", tie_ins::upload, "Keeps the picture in the body").takes_a_file()
        .on("GET /v1/games/{game}/artwork/{hash}", tie_ins::picture, "A picture").sends(200, &["image/*"])
        .on("DELETE /v1/games/{game}/artwork/{hash}", tie_ins::erase, "Erases a picture").sends(204, &[])
        .on("POST /v1/games/{game}/environments", games::add_environment, "Adds an environment").takes::<NewEnvironment>().gives::<EnvironmentView>(201)
        .on("PUT /v1/games/{game}/environments", games::order, "Sets the order of a game's environments").takes::<EnvironmentOrder>()
        .on("GET /v1/groups", people::groups, "The roles that single sign-on gives")
        .on("PUT /v1/groups", people::map_groups, "Sets the roles that single sign-on gives").takes::<GroupRoles>()
        .on("POST /v1/hindrances", hindrances::preview, "The scheduled changes that a step would block, storing nothing").takes::<IntendedStep>()
        .on("POST /v1/join/check", session::check_invitation, "Whether an invitation or a recovery link works")
        .on("POST /v1/join", session::join, "Takes up an invitation or a recovery link")
        .on("GET /v1/log/checkpoint", log::checkpoint, "The signed root of the log").sends(200, &[TEXT])
        .on("GET /v1/log/export", log::export, "The whole log with its checkpoint").sends(200, &[ZIP])
        .on("GET /v1/log/head", log::head, "How many events there are, for staff")
        .on("GET /v1/openapi.json", reference::document, "The OpenAPI document")
        .on("GET /v1/schemas/{name}", schemas::read, "The JSON Schema of a kind, or of a file of manifests")
        .on("GET /v1/session", session::read, "Who is calling, and how one can sign in")
        .on("POST /v1/session", session::sign_in, "Signs in with a password")
        .on("DELETE /v1/session", session::sign_out, "Signs out").sends(204, &[])
        .on("POST /v1/session/demo", session::sign_in_to_demo, "Signs in to a demo as anyone")
        .on("PUT /v1/session/password", session::set_password, "Replaces your password")
        .on("POST /v1/setup", session::set_up, "Creates the first administrator")
        .on("POST /v1/tokens", tokens::issue, "Issues a token, and shows it once").takes::<NewToken>().gives::<TokenView>(201)
        .on("DELETE /v1/tokens/{id}", tokens::revoke, "Revokes a token").sends(204, &[])
        .on("POST /v1/users", people::invite, "Invites a person").takes::<NewUser>().gives::<Invited>(201)
        .on("DELETE /v1/users/{id}", people::erase, "Erases a person").sends(204, &[])
        .on("PUT /v1/users/{id}/grants", people::set_grants, "Sets a person's roles").takes::<UserGrants>()
        .on("POST /v1/users/{id}/invitation", people::invite_again, "Replaces an invitation")
        .on("DELETE /v1/webhooks/{id}", webhooks::remove, "Removes a webhook").sends(204, &[])
        .on("POST /v1/webhooks/{id}/deliveries/{number}/retry", webhooks::retry, "Sends a message again").sends(202, &[])
        .on("POST /v1/webhooks/{id}/resume", webhooks::resume, "Resumes a webhook that is off or paused").sends(204, &[])
        .on("POST /v1/webhooks/{id}/test", webhooks::test, "Sends a test message").sends(202, &[])
}
