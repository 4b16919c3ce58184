//! A drive's running total, for one that asks to be public.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use api::Statement;
use askama::Template;
use axum::body::Bytes;
use axum::extract::State;
use axum::response::Response;
use chrono::NaiveDate;
use events::DriveId;
use events::charity::statement::Sum;
use manifests::kinds::{Basis, CharityDrive};
use manifests::time::Instant;
use manifests::{Amount, Language, Manifest};
use projections::charity::{Ledger, latest_day};
use tokio::sync::Mutex;

use super::{Charity, DrivePath};
use crate::clock;
use crate::http::pages::HTML;
use crate::http::{Log, Own, Path, Result, Table};
use crate::public::{self, Reader, Sight, Words};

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
    words: &'a Words,
    game: &'a str,
    name: &'a str,
    wording: Option<&'a str>,
    statement: &'a Statement,
    /// The statement without the remittances whose day has not come.
    paid: &'a Statement,
}

impl Page<'_> {
    /// "50% of net receipts, at least 1000 USD, from 1 Mar 2027, 10:00 to 8 Mar 2027, 10:00 (UTC)".
    fn promise(&self) -> String {
        let Self { words, statement, .. } = self;
        let terms = &statement.terms;
        let money = |amount: Amount| format!("{} {}", Sum::of(amount), terms.currency);
        let percent = terms.percent;
        let mut parts = vec![match terms.basis {
            Basis::Gross => words.with("{0}% of what players pay", percent),
            Basis::NetOfTax => words.with("{0}% of what players pay, less tax", percent),
            Basis::NetReceipts => words.with("{0}% of net receipts", percent),
            Basis::PerUnit => {
                words.with("{0} a unit", terms.per_unit.map(money).unwrap_or_default())
            }
        }];
        parts.extend(terms.minimum.map(|minimum| words.with("at least {0}", money(minimum))));
        parts.extend(terms.cap.map(|cap| words.with("at most {0}", money(cap))));
        let start = words.time(terms.start.civil.0);
        parts.push(match terms.end {
            Some(end) => words.with_both("from {0} to {1}", start, words.time(end.civil.0)),
            None => words.with("from {0} with no end", start),
        });
        format!("{} ({})", parts.join(", "), terms.zone.replace('_', " "))
    }

    fn money(&self, sum: impl Display) -> String {
        format!("{sum} {}", self.statement.currency)
    }
}

/// The last renderings of each drive's page. A statement is too costly to work out for every visitor.
#[derive(Default)]
pub struct DrivePages(Mutex<HashMap<DriveId, Renderings>>);

struct Renderings {
    ledger: Arc<Ledger>,
    day: NaiveDate,
    /// A release may alter the translations or the languages, and leave the ledger as it is.
    release: u32,
    by_language: HashMap<Language, Bytes>,
}

/// What one request for a drive's page is about.
struct Shown<'a> {
    game: &'a str,
    ledger: &'a Arc<Ledger>,
    release: u32,
    /// The drive as it is written, and in the reader's language.
    written: Manifest,
    translated: Manifest,
    words: Words,
}

impl Shown<'_> {
    fn render(&self, now: Instant) -> Bytes {
        fn wording_of(drive: &Manifest) -> Option<&str> {
            drive.spec_as::<CharityDrive>()?.public_wording.as_deref()
        }
        let Self { game, ledger, written, translated, words, .. } = self;
        let statement = &ledger.statement();
        let terms = &statement.terms;
        // A closed drive keeps the terms that it closed with, and later wording does not translate those.
        let name = if written.name == terms.name { &translated.name } else { &terms.name };
        let promised = terms.public_wording.as_deref();
        let wording =
            if wording_of(written) == promised { wording_of(translated) } else { promised };
        let paid = &ledger.statement_at(now);
        Page { words, game, name, wording, statement, paid }.to_string().into()
    }
}

impl DrivePages {
    /// The lock is held while a page is made, so that many requests at once cause only one rendering.
    async fn of(&self, shown: &Shown<'_>) -> Bytes {
        let mut pages = self.0.lock().await;
        let now = clock::now();
        let day = latest_day(now);
        let Shown { ledger, release, .. } = *shown;
        let fresh =
            || Renderings { ledger: ledger.clone(), day, release, by_language: HashMap::new() };
        let last = pages.entry(ledger.drive.clone()).or_insert_with(fresh);
        if !Arc::ptr_eq(&last.ledger, ledger) || last.day != day || last.release != release {
            *last = fresh();
        }
        let page = last.by_language.entry(shown.words.language.clone());
        page.or_insert_with(|| tokio::task::block_in_place(|| shown.render(now))).clone()
    }
}

async fn page(
    State(charity): Own<Charity>,
    State(log): Log,
    reader: Reader,
    path: Result<Path<DrivePath>>,
) -> Response {
    let state = log.state();
    let shown = path.ok().and_then(|Path(path)| {
        let drive = DriveId::from(path);
        let environment = state.environments.get(&drive.environment)?;
        let view = public::for_players(environment, clock::now());
        let written = Sight::new(&view).get(&drive.reference())?;
        written.spec_as::<CharityDrive>().filter(|spec| spec.public_page)?;
        let words = reader.words(&environment.catalogue);
        Some(Shown {
            game: state.games.get(&drive.environment.game)?,
            ledger: state.ledgers.get(&drive)?,
            release: environment.release,
            translated: words.of(&written),
            written,
            words,
        })
    });
    match shown {
        Some(shown) => public::found(charity.public_pages.of(&shown).await, &shown.words),
        None => public::absent(&reader),
    }
}
