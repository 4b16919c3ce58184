//! The preview of an import: how each row compares with what is published.

use api::{GoneRow, ImportPreview, PreviewRow, RowOutcome};
use manifests::{Catalogue, Edit, Manifest, limits};

use crate::{Import, Taken};

const ROWS_PREVIEWED: usize = 200;

impl Import {
    pub fn preview(mut self, published: &Catalogue) -> ImportPreview {
        let outcome = |taken: &Taken| match published.get(&taken.manifest.reference) {
            None => RowOutcome::New,
            Some(earlier) if *earlier == taken.manifest => RowOutcome::Unchanged,
            Some(_) => RowOutcome::Edited,
        };
        let moved_from = |taken: &Taken| {
            published
                .get(&taken.manifest.reference)
                .filter(|earlier| has_moved(earlier, &taken.manifest))
        };
        let [new, edited, unchanged] = [RowOutcome::New, RowOutcome::Edited, RowOutcome::Unchanged]
            .map(|wanted| self.taken.iter().filter(|taken| outcome(taken) == wanted).count());
        let moved = self.taken.iter().filter_map(moved_from).count();
        // In a long file, show the rows that change something before the others.
        self.taken.sort_by_cached_key(|taken| outcome(taken) == RowOutcome::Unchanged);
        self.taken.truncate(ROWS_PREVIEWED);
        self.taken.sort_by_key(|taken| taken.row);
        let after = published.edited(&Edit { put: self.manifests(), ..Edit::default() });
        let gone = self.gone_rows(published);
        let Self { taken, mut rejected, mut alternatives, .. } = self;
        let row = |taken: Taken| PreviewRow {
            outcome: outcome(&taken),
            moved_from: moved_from(&taken).map(|earlier| published.when(earlier)),
            alternative: alternatives.remove(&taken.row),
            row: taken.row,
            reference: taken.manifest.reference.clone(),
            name: taken.manifest.name.clone(),
            when: after.when(&taken.manifest),
            is_yearly: taken.manifest.json()["schedule"]["type"] == "yearly",
            written: taken.written,
        };
        let rejected_count = rejected.len();
        rejected.truncate(limits::FAULTS_LISTED);
        ImportPreview {
            table: self.table,
            questions: self.questions,
            notes: self.notes,
            rows: taken.into_iter().map(row).collect(),
            new,
            edited,
            moved,
            unchanged,
            gone,
            gone_count: self.gone.len(),
            rejected,
            rejected_count,
            repeats: None,
        }
    }

    pub fn gone_rows(&self, published: &Catalogue) -> Vec<GoneRow> {
        let row = |manifest: &Manifest| GoneRow {
            reference: manifest.reference.clone(),
            name: manifest.name.clone(),
            when: published.when(manifest),
        };
        self.gone.iter().take(ROWS_PREVIEWED).map(row).collect()
    }
}

fn has_moved(before: &Manifest, after: &Manifest) -> bool {
    let [before, after] = [before, after].map(|manifest| &manifest.json()["schedule"]);
    ["start", "first"]
        .into_iter()
        .any(|edge| !before[edge].is_null() && before[edge] != after[edge])
}
