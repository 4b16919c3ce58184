//! A drive's running total, for one that asks to be public.

use std::collections::HashMap;
use std::sync::Arc;

use api::Statement;
use askama::Template;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use chrono::NaiveDate;
use events::DriveId;
use manifests::kinds::CharityDrive;
use projections::charity::{Ledger, latest_day, words};
use tokio::sync::Mutex;

use super::sight::Sight;
use super::{Absent, answer};
use crate::clock;
use crate::http::{App, DrivePath, Path, Result};

#[derive(Template)]
#[template(path = "public/drive.html")]
struct Page<'a> {
    game: &'a str,
    statement: &'a Statement,
    /// The statement without the remittances whose day has not come.
    paid: &'a Statement,
}

/// The last rendering of each drive's page. A statement is too costly to work out for every visitor.
#[derive(Default)]
pub struct DrivePages(Mutex<HashMap<DriveId, Rendering>>);

struct Rendering {
    ledger: Arc<Ledger>,
    day: NaiveDate,
    html: Bytes,
}

impl DrivePages {
    /// The lock is held while a page is made, so a crowd makes one.
    async fn of(&self, game: &str, ledger: &Arc<Ledger>) -> Bytes {
        let mut pages = self.0.lock().await;
        let now = clock::now();
        let day = latest_day(now);
        if let Some(last) = pages.get(&ledger.drive)
            && Arc::ptr_eq(&last.ledger, ledger)
            && last.day == day
        {
            return last.html.clone();
        }
        let statement = tokio::task::block_in_place(|| ledger.statement());
        let paid = tokio::task::block_in_place(|| ledger.statement_at(now));
        let html = Bytes::from(Page { game, statement: &statement, paid: &paid }.to_string());
        pages.insert(
            ledger.drive.clone(),
            Rendering { ledger: ledger.clone(), day, html: html.clone() },
        );
        html
    }
}

pub async fn drive(State(node): App, path: Result<Path<DrivePath>>) -> Response {
    let state = node.writer.state();
    let public = path.ok().and_then(|Path(path)| {
        let drive = DriveId::from(path);
        let environment = state.environments.get(&drive.environment)?;
        let stopped = environment.catalogue.taken_down_by(environment.stops.keys());
        let sight =
            Sight { catalogue: &environment.catalogue, stopped: &stopped, now: clock::now() };
        sight.get(&drive.reference())?.spec_as::<CharityDrive>().filter(|it| it.public_page)?;
        state.games.get(&drive.environment.game).zip(state.ledgers.get(&drive))
    });
    match public {
        Some((game, ledger)) => {
            answer(StatusCode::OK, node.public_pages.drives.of(game, ledger).await)
        }
        None => answer(StatusCode::NOT_FOUND, Absent.to_string().into()),
    }
}
