//! Merges translations into a draft.

use api::{ChangeSummary, TextEdit, TranslationOptions, TranslationReport};
use axum::Json;
use events::access::Permission;
use events::{ChangeAction, ChangeId, Command, EnvironmentId, Proposal};
use imports::translations::{self, Merged, Progress, Unit};
use manifests::{Catalogue, Digest, Edit};
use serde::Deserialize;
use tokio::task::block_in_place;

use crate::changes::{drafts, steps};
use crate::http::{ApiError, EnvironmentPath, Params, Path, Result, Table, UpTo, Write, to_json};
use crate::importing::FILE_READERS;
use crate::log::{Failure, Reply};

/// A text can be as long as a manifest, and comes with its source.
const LARGEST_EDIT: u64 = 2 * manifests::limits::MANIFEST_BYTES as u64;

pub fn routes() -> Table {
    Table::default()
        .on(
            "POST E/translations",
            import,
            "Merges the file in the body into a draft, or previews it",
        )
        .takes_a_file()
        .on("POST E/texts", mend, "Writes or confirms one translation, in a draft")
        .takes::<TextEdit>()
}

/// Merges one language from XLIFF or a table. The same file again changes nothing.
async fn import(
    Path(path): Path<EnvironmentPath>,
    options: Result<Params<TranslationOptions>>,
    UpTo(mut write): UpTo<{ imports::limits::FILE_BYTES as u64 }>,
) -> Result<Json<TranslationReport>> {
    let environment = EnvironmentId::from(path);
    write.authorise(|cx| cx.environment(&environment, Permission::Edit).map(drop)).await?;
    let Params(options) = options?;
    // The turn lasts until the draft is written, so that files sent at once each see the one before.
    let _turn = FILE_READERS.acquire().await;
    write.catch_up().await;
    let draft = block_in_place(|| Draft::of(&write, environment, options.change))?;
    let source = draft.catalogue.source_language();
    let returned = block_in_place(|| translations::read(&write.body, &options, &source))?;
    let language = returned.language(options.language.as_ref(), &draft.catalogue)?;
    let merged =
        block_in_place(|| translations::merge(&returned.units, &language, &draft.catalogue));
    drop(returned);
    if options.preview == Some(true) {
        return Ok(Json(merged.report));
    }
    draft.save(&write, merged).await.map(Json)
}

async fn mend(
    Path(path): Path<EnvironmentPath>,
    UpTo(mut write): UpTo<LARGEST_EDIT>,
) -> Result<Json<TranslationReport>> {
    let environment = EnvironmentId::from(path);
    write.authorise(|cx| cx.environment(&environment, Permission::Edit).map(drop)).await?;
    let TextEdit { language, reference, key, source, translation, change } = write.json()?;
    write.catch_up().await;
    let draft = block_in_place(|| Draft::of(&write, environment, change))?;
    let language = translations::Returned::default().language(Some(&language), &draft.catalogue)?;
    let unit = Unit {
        id: format!("{reference}#{key}"),
        source: Some(source),
        target: translation,
        progress: Progress::Done,
        ..Unit::default()
    };
    let merged = block_in_place(|| translations::merge(&[unit], &language, &draft.catalogue));
    if let Some(problem) = merged.report.problems.first() {
        return Err(ApiError::invalid("/translation", problem.message.clone()));
    }
    if merged.report.stale > 0 {
        return Err(ApiError::invalid(
            "/source",
            "the source has changed meanwhile; read it again",
        ));
    }
    draft.save(&write, merged).await.map(Json)
}

/// The change that translations go to, and the manifests as they are with it.
struct Draft {
    environment: EnvironmentId,
    /// None if it is yet to be opened.
    change: Option<(ChangeId, Digest)>,
    catalogue: Catalogue,
}

impl Draft {
    /// The change that is `asked` for, or else the one in which the console gathers the caller's edits.
    fn of(write: &Write, id: EnvironmentId, asked: Option<ChangeId>) -> Result<Self> {
        let cx = write.staff.context();
        let environment = cx.environment(&id, Permission::Edit)?;
        let change = match asked {
            Some(change) => Some(cx.change_in(environment, change)?),
            None => drafts::own(cx, &id),
        };
        let change = change.map(|change| (change.id, change.digest));
        let catalogue = cx.catalogue(environment, change.map(|(id, _)| id))?;
        Ok(Self { environment: id, change, catalogue })
    }

    async fn save(
        self,
        write: &Write,
        Merged { put, report }: Merged,
    ) -> Result<TranslationReport> {
        if put.is_empty() {
            return Ok(report);
        }
        let edit = Edit { put, ..Edit::default() };
        // Each manifest is bound to the version that was merged into, so a release meanwhile is not undone.
        let bases =
            write.staff.context().environment(&self.environment, Permission::Edit)?.bases(&edit);
        let proposal = Proposal { put: edit.put, bases, ..Proposal::default() };
        let command = match self.change {
            Some((change, digest)) => Command::OnChange {
                change,
                action: ChangeAction::Amend {
                    proposal,
                    restore: Vec::new(),
                    expected: Some(digest),
                },
            },
            None => Command::OpenChange {
                environment: self.environment,
                proposal: Proposal { title: "Translations".into(), ..proposal },
            },
        };
        let summary = match steps::execute(write, command).await? {
            Reply::First(step) => to_json(&step),
            Reply::Repeated(stored) => stored,
        };
        let summary = ChangeSummary::deserialize(&summary).map_err(|_| Failure::Internal)?;
        Ok(TranslationReport { change: Some(summary.id), ..report })
    }
}
