//! The components. Each folder is a part of the business, except for `requests`, which talks to the
//! server, `frame`, which surrounds every page, and `parts`, which pages are built from.

#![allow(clippy::needless_pass_by_value, reason = "a component owns its props")]

mod bulk;
mod catalogue;
mod changes;
mod clock;
mod compare;
mod deferred;
mod drives;
mod editor;
mod experiments;
mod frame;
mod freezes;
mod games;
mod import;
mod ladders;
mod languages;
mod log;
mod loot;
mod overview;
mod parts;
mod passes;
mod people;
mod player;
mod releases;
mod requests;
mod rules;
mod seasons;
mod servers;
mod session;
mod stops;
mod switches;
mod targeting;
mod tie_ins;
mod timeline;
mod transfers;
mod webhooks;

use leptos::prelude::*;
use leptos_router::components::{ParentRoute, Redirect, Route, Router, Routes};
use leptos_router::path;
use wasm_bindgen::prelude::wasm_bindgen;

use self::deferred::deferred;
use self::parts::NotFound;
use self::session::SignedIn;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    mount_to_body(Console);
}

/// The router. Its paths must match those that `Address` writes.
#[component]
fn Console() -> impl IntoView {
    provide_context(requests::Refresh::default());
    provide_context(clock::Clock::start());
    let home = || view! { <SignedIn><games::Home /></SignedIn> };
    let frame = || view! { <SignedIn><frame::Frame /></SignedIn> };
    view! {
        <Router>
            <Routes fallback=NotFound>
                <Route path=path!("") view=home />
                <Route path=path!("setup") view=deferred!(pages, session::SetupPage) />
                <Route path=path!("join") view=deferred!(pages, session::JoinPage) />
                <ParentRoute path=path!("g/:game/:environment") view=frame>
                    <Route path=path!("") view=|| view! { <Redirect path="overview" /> } />
                    <Route path=path!("overview") view=overview::OverviewPage />
                    <Route path=path!("timeline") view=deferred!(timeline, timeline::TimelinePage) />
                    <Route path=path!("new/:kind") view=deferred!(editing, editor::NewPage) />
                    <Route path=path!("edit/:kind/:id") view=deferred!(editing, editor::EditPage) />
                    <Route path=path!("bulk/:task") view=deferred!(editing, bulk::BulkPage) />
                    <Route path=path!("templates") view=deferred!(pages, bulk::TemplatesPage) />
                    <Route path=path!("languages") view=deferred!(editing, languages::LanguagesPage) />
                    <Route path=path!("import") view=deferred!(editing, import::ImportPage) />
                    <Route path=path!("catalogue") view=deferred!(pages, catalogue::CataloguePage) />
                    <Route path=path!("browse/:group") view=deferred!(pages, catalogue::GroupPage) />
                    <Route path=path!("catalogue/:kind/:id") view=deferred!(pages, catalogue::ManifestPage) />
                    <Route path=path!("ladders") view=deferred!(pages, ladders::LaddersPage) />
                    <Route path=path!("ladders/:ladder") view=deferred!(pages, ladders::LadderPage) />
                    <Route path=path!("changes") view=deferred!(pages, changes::ChangesPage) />
                    <Route path=path!("changes/:change") view=deferred!(pages, changes::ReviewPage) />
                    <Route path=path!("next-season/:season") view=deferred!(editing, seasons::NextSeasonPage) />
                    <Route path=path!("extend-season/:season") view=deferred!(editing, seasons::ExtendSeasonPage) />
                    <Route path=path!("releases") view=deferred!(pages, releases::ReleasesPage) />
                    <Route path=path!("compare") view=deferred!(pages, compare::ComparePage) />
                    <Route path=path!("tie-ins") view=deferred!(pages, tie_ins::TieInsPage) />
                    <Route path=path!("webhooks") view=deferred!(pages, webhooks::WebhooksPage) />
                    <Route path=path!("servers") view=deferred!(pages, servers::ServersPage) />
                    <Route path=path!("player") view=deferred!(pages, player::PlayerPage) />
                    <Route path=path!("fleet") view=deferred!(pages, servers::FleetPage) />
                    <Route path=path!("rules") view=deferred!(pages, rules::RulesPage) />
                    <Route path=path!("drives") view=deferred!(auditing, drives::DrivesPage) />
                    <Route path=path!("drives/:drive") view=deferred!(auditing, drives::DrivePage) />
                    <Route path=path!("drives/:drive/lines") view=deferred!(auditing, drives::LinesPage) />
                    <Route path=path!("drives/:drive/import") view=deferred!(auditing, drives::ReportPage) />
                    <Route path=path!("log") view=deferred!(pages, log::LogPage) />
                    <Route path=path!("people") view=deferred!(pages, people::PeoplePage) />
                    <Route path=path!("games") view=deferred!(pages, games::GamesPage) />
                </ParentRoute>
            </Routes>
        </Router>
    }
}
