//! Cuts one page out of a change or a comparison, so that only that page is compared and sent.

use std::collections::HashSet;

use api::{ChangeTotals, ChangeView, Excerpt, Only, Totals};
use axum::http::StatusCode;
use manifests::{Catalogue, Edit, Finding, Manifest, Ref, Severity};
use projections::listing::mentions;

use crate::http::{ApiError, Result, kinds_in};

const DEFAULT_LIMIT: usize = 100;

/// One page of an edit's entries, in the edit's own order.
pub struct Part {
    pub edit: Edit,
    pub next: Option<String>,
    pub totals: Totals,
    is_only_totals: bool,
}

impl Part {
    /// The page of `whole` that is asked for, or `None` if the whole is.
    ///
    /// `version` must change whenever `whole` does. A cursor holds it, so that nobody reads the
    /// start of one version and the rest of another. A search finds a removal by its manifest in
    /// `before`.
    pub fn of(
        whole: &Edit,
        before: &Catalogue,
        version: &str,
        asked: &Excerpt,
    ) -> Result<Option<Self>> {
        if *asked == Excerpt::default() {
            return Ok(None);
        }
        let start = asked.cursor.as_deref().map_or(Ok(0), |cursor| place_in(cursor, version))?;
        let limit = asked.limit.unwrap_or(DEFAULT_LIMIT);
        let mut edit = Edit::default();
        let mut totals = Totals::default();
        let page = start..start.saturating_add(limit);
        for (place, (reference, manifest)) in
            matching(whole, before, asked)?.into_iter().enumerate()
        {
            let is_on_page = page.contains(&place);
            if let Some(manifest) = manifest {
                totals.put += 1;
                edit.put.extend(is_on_page.then(|| manifest.clone()));
            } else {
                totals.remove += 1;
                edit.remove.extend(is_on_page.then(|| reference.clone()));
            }
        }
        totals.earlier = start.min(totals.manifests());
        let has_next = limit > 0 && page.end < totals.manifests();
        let next = has_next.then(|| format!("{version}.{}", page.end));
        Ok(Some(Self { edit, next, totals, is_only_totals: limit == 0 }))
    }

    /// Makes a page of `view`, which has this part's entries and all the findings of `whole`.
    pub fn into_page(self, whole: &Edit, mut view: ChangeView) -> ChangeView {
        view.totals = Some(ChangeTotals::new(self.totals, &view.findings, &view.overtaken));
        if self.is_only_totals {
            view.findings.clear();
            view.overtaken.clear();
        }
        let on_page: HashSet<_> = self.edit.refs().collect();
        let in_change: HashSet<_> = whole.refs().collect();
        let belongs = |finding: &Finding| match &finding.reference {
            Some(reference) if finding.severity == Severity::Warning => {
                // A manifest that the change only affects has no page, so its warnings take the first.
                on_page.contains(reference)
                    || self.totals.earlier == 0 && !in_change.contains(reference)
            }
            _ => true,
        };
        view.findings.retain(belongs);
        ChangeView { next: self.next, ..view }
    }
}

/// The entries of `whole` that the search asks for.
pub fn matching<'a>(
    whole: &'a Edit,
    before: &Catalogue,
    asked: &Excerpt,
) -> Result<Vec<(&'a Ref, Option<&'a Manifest>)>> {
    let kinds = kinds_in(asked.kind.as_deref())?;
    let words = asked.q.as_deref().unwrap_or_default().to_lowercase();
    let is_wanted = |(reference, manifest): &(&Ref, Option<&Manifest>)| {
        let list = if manifest.is_some() { Only::Put } else { Only::Remove };
        asked.only.is_none_or(|only| only == list)
            && (kinds.is_empty() || kinds.contains(&reference.kind))
            && mentions(reference, manifest.or_else(|| before.get(reference)), &words)
    };
    Ok(whole.entries().filter(is_wanted).collect())
}

pub fn place_in(cursor: &str, version: &str) -> Result<usize> {
    let parts = cursor.rsplit_once('.').and_then(|(seen, place)| Some((seen, place.parse().ok()?)));
    let Some((seen, place)) = parts else {
        let message = "this is not a cursor of this list; send the \"next\" of an earlier page";
        return Err(ApiError::invalid("/cursor", message));
    };
    if seen != version {
        let detail = "this has changed since the page before; read it again from the first page";
        return Err(ApiError::new(StatusCode::CONFLICT, "stale-cursor", detail));
    }
    Ok(place)
}
