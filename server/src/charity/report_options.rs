//! The query with which a report is recorded or read again.

use api::ReportOptions;
use events::OnOverlap;
use events::charity::{Hints, Report};
use projections::charity::Ledger;
use projections::charity::typed::{self, Unit};

use crate::http::{ApiError, Params, Result, to_json};

/// Parses the query. The store's share may be written as pages show it.
pub fn parse(query: Option<&str>) -> Result<ReportOptions> {
    let mut plain = form_urlencoded::Serializer::new(String::new());
    for (name, mut value) in form_urlencoded::parse(query.unwrap_or_default().as_bytes()) {
        if name == "storeShare" {
            let share = typed::plain(&value, Unit::Percent);
            value = share.map_err(|why| ApiError::invalid("/storeShare", why))?.into();
        }
        plain.append_pair(&name, &value);
    }
    Params::parse(Some(&plain.finish()))
}

/// The `given` options, with what they leave out filled in from the `recorded` report.
pub fn with_defaults_from(given: ReportOptions, recorded: &Report) -> Result<ReportOptions> {
    let answers = recorded.answers();
    let mut hints = to_json(&answers);
    for (name, value) in to_json(&given.hints).as_object().into_iter().flatten() {
        if !value.is_null() {
            hints[name] = value.clone();
        }
    }
    let mut hints: Hints =
        serde_json::from_value(hints).map_err(|why| ApiError::invalid("", why.to_string()))?;
    // A later entry for a column wins, so the others keep what they were said to hold.
    if let (Some(before), Some(now)) = (&answers.columns, &given.hints.columns) {
        hints.columns = Some(format!("{before},{now}"));
    }
    Ok(ReportOptions {
        filename: given.filename.or_else(|| Some(recorded.filename.clone())),
        account: given.account.or_else(|| recorded.account.clone()),
        region: given.region.or_else(|| recorded.region.clone()),
        hints,
        ..given
    })
}

pub fn on_overlap(options: &ReportOptions, ledger: &Ledger) -> Result<OnOverlap> {
    let supersedes = options.supersede == Some(true);
    match (options.add == Some(true), options.replaces.as_deref()) {
        (true, replaces) if supersedes || replaces.is_some() => Err(ApiError::invalid(
            "/add",
            "a report adds to the earlier ones or replaces them; say only one",
        )),
        (true, _) => Ok(OnOverlap::Add),
        (false, None) if supersedes => Ok(OnOverlap::Supersede),
        (false, None) => Ok(OnOverlap::Refuse),
        (false, Some("all")) => Ok(OnOverlap::SupersedeAll),
        (false, Some(start)) => {
            let mut fitting = ledger.reports.keys().filter(|id| id.to_string().starts_with(start));
            let only = fitting.next().filter(|_| fitting.next().is_none() && start.len() >= 4);
            only.map(|id| OnOverlap::SupersedeOne(*id)).ok_or_else(|| {
                ApiError::invalid("/replaces", "expected all, or the start of one report's id")
            })
        }
    }
}
