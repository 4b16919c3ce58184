//! A drive's running total, for one that asks to be public.

use std::collections::HashMap;
use std::sync::Arc;

use api::Statement;
use askama::Template;
use axum::body::Bytes;
use axum::extract::State;
use axum::response::Response;
use chrono::NaiveDate;
use events::DriveId;
use manifests::kinds::CharityDrive;
use projections::charity::{Ledger, latest_day, words};
use tokio::sync::Mutex;

use super::{Charity, DrivePath};
use crate::clock;
use crate::http::pages::HTML;
use crate::http::{Log, Own, Path, Result, Table};
use crate::public::{self, Sight};

pub fn routes() -> Table<Charity> {
    Table::default()
        .on("GET /public/{game}/{environment}/drives/{id}", page, "A drive's public page")
        .with_its_query_untouched()
        .sends(200, &[HTML])
        .sends(404, &[HTML])
}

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
    /// The lock is held while a page is made, so that many requests at once cause only one rendering.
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

async fn page(
    State(charity): Own<Charity>,
    State(log): Log,
    path: Result<Path<DrivePath>>,
) -> Response {
    let state = log.state();
    let shown = path.ok().and_then(|Path(path)| {
        let drive = DriveId::from(path);
        let environment = state.environments.get(&drive.environment)?;
        let view = public::for_players(environment, clock::now());
        let sight = Sight::new(&view);
        sight.get(&drive.reference())?.spec_as::<CharityDrive>().filter(|spec| spec.public_page)?;
        state.games.get(&drive.environment.game).zip(state.ledgers.get(&drive))
    });
    match shown {
        Some((game, ledger)) => public::found(charity.public_pages.of(game, ledger).await),
        None => public::absent(),
    }
}
