//! Fills a demo with people and the sample game, through the ordinary commands.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use api::ChangeState;
use chrono::NaiveDate;
use events::access::{Grant, Grants, Role};
use events::event::{Bearer, ClientTerms};
use events::{Actor, ChangeAction, Command, EnvironmentId, Event, Proposal, UserId, store};
use manifests::kinds::{Capacity, Code};
use manifests::sample::{self, Chapter};
use manifests::{Digest, listed};
use projections::State;
use sqlx::PgPool;

use super::Node;
use crate::log::WriteRequest;
use crate::people::Profile;
use crate::pictures::Picture;
use crate::secret::Secret;
use crate::{charity, gifts, ladders, outcomes};

pub const NOT_A_DEMO: &str = "this database is not a demo's, and the demo would let anyone sign in \
    to it. Use `almanac serve`, or give the demo a --data folder of its own and no DATABASE_URL";

/// The demo's people in the order of their ids: the key of their token, their name and their role.
/// One whose key is a capacity holds it.
pub const CAST: [(&str, &str, Role); 8] = [
    ("admin", "Admin", Role::Admin),
    ("editor", "Editor", Role::Editor),
    ("approver", "Approver", Role::Approver),
    ("legal", "Legal", Role::Approver),
    ("brand", "Brand", Role::Approver),
    ("platform", "Platform", Role::Approver),
    ("finance", "Finance", Role::Finance),
    ("auditor", "Auditor", Role::Auditor),
];

const ADMIN: Actor = Actor::User(UserId(1));
const EDITOR: Actor = Actor::User(UserId(2));
const APPROVER: Actor = Actor::User(UserId(3));

/// Refuses a database that is neither empty nor a demo's. It runs before the migrations, so that
/// such a database is left untouched.
pub async fn require_own_database(pool: &PgPool) -> Result<()> {
    let tables = sqlx::query_scalar!(
        r#"SELECT tablename::text AS "name!" FROM pg_tables
           WHERE schemaname = current_schema() AND tablename <> '_sqlx_migrations'"#
    );
    let tables = tables.fetch_all(pool).await?;
    if tables.is_empty() {
        return Ok(());
    }
    ensure!(tables.iter().any(|table| table == "log_head"), NOT_A_DEMO);
    if let Some(first) = store::read(pool, 0..1).await?.pop() {
        ensure!(
            matches!(first.open()?.event, Event::LogStarted(started) if started.demo),
            NOT_A_DEMO
        );
    }
    Ok(())
}

/// Each step follows from the state, so a start that was killed halfway goes on where it stopped.
pub async fn populate(node: &Node, tokens_file: &Path) -> Result<()> {
    let prod: EnvironmentId = "vanguard/prod".parse()?;
    let first = store::read(&node.db, 0..1).await?.pop().context("the log is empty")?;
    let first_day = first.open()?.entry.time.date_naive();
    let mut state = node.writer.reader.state();
    let (id, code) = sample::CODE;
    let code: Code = code.parse()?;
    gifts::store::insert(&node.db, &prod.game, &[(id.parse()?, &code)], None).await?;
    // Tokens come last. From then on the demo is its user's, whatever they have done to it.
    while state.tokens_issued == 0 {
        let request = match next_step(&state, &prod, first_day)? {
            None => charity::sample::next_step(&node.db, &state, &prod, first_day).await?,
            request => request,
        };
        let Some(request) = request else { break };
        // Another demo on the same database takes the same step under the same key.
        let key = store::Key { actor: request.actor, key: format!("demo-{}", state.size()) };
        let request = WriteRequest { idempotency: Some((key, Digest::of("demo"))), ..request };
        node.writer.execute(request).await.context("could not publish the sample game")?;
        state = node.writer.reader.state();
    }
    ladders::sample::fill(&node.db, &state, &prod).await?;
    outcomes::sample::fill(&node.db, &state, &prod).await?;
    if !holds_live_tokens(tokens_file, &state) {
        let written = write_tokens(node, prod, tokens_file).await;
        written.with_context(|| format!("could not write {}", tokens_file.display()))?;
    }
    Ok(())
}

fn next_step(state: &State, prod: &EnvironmentId, day: NaiveDate) -> Result<Option<WriteRequest>> {
    if let Some((key, name, role)) = CAST.get(state.users.len()) {
        let email = format!("{key}@vanguard.example");
        // No password matches an empty hash, so they sign in with one click or not at all.
        let password_hash = Some(String::new());
        let profile = Profile { name: (*name).into(), email, password_hash, ..Profile::default() };
        let capacity = Capacity::ALL.into_iter().find(|capacity| capacity.to_string() == *key);
        let create = Command::CreateUser {
            grants: Grants([Grant { role: *role, game: None, environment: None, capacity }].into()),
        };
        return Ok(Some(WriteRequest::new(Actor::System, create).with(profile)));
    }
    let Some(environment) = state.environments.get(prod) else {
        let create = Command::CreateGame { game: prod.game.clone(), name: "Vanguard".into() };
        return Ok(Some(WriteRequest::new(ADMIN, create)));
    };
    let mut pictures = sample::PICTURES.iter().copied().chain([sample::ARTWORK]);
    if let Some(picture) = pictures.nth(state.artwork.len()) {
        let hash = Digest::of(picture);
        let upload =
            WriteRequest::new(EDITOR, Command::UploadArtwork { game: prod.game.clone(), hash });
        return Ok(Some(upload.with(Picture(picture.into()))));
    }
    let is_for_release = (environment.release as usize) < sample::RELEASED.len();
    let mut unfinished = state
        .changes
        .values()
        .filter(|change| is_for_release || change.state == ChangeState::Draft);
    let Some(change) = unfinished.next() else {
        let mut chapters =
            sample::RELEASED.iter().chain([&sample::IN_REVIEW, &sample::AWAITING_SIGN_OFF]);
        let Some(chapter) = chapters.nth(state.changes_opened as usize) else { return Ok(None) };
        let proposal = proposal(chapter, day)?;
        return Ok(Some(WriteRequest::new(
            EDITOR,
            Command::OpenChange { environment: prod.clone(), proposal },
        )));
    };
    let (actor, action) = match change.state {
        ChangeState::Draft => (EDITOR, ChangeAction::Submit),
        ChangeState::InReview => (
            APPROVER,
            ChangeAction::Approve { digest: change.digest, comment: None, capacity: None },
        ),
        _ => (EDITOR, ChangeAction::Publish { seen: None, accept: Vec::new() }),
    };
    Ok(Some(WriteRequest::new(actor, Command::OnChange { change: change.id, action })))
}

fn proposal(chapter: &Chapter, day: NaiveDate) -> Result<Proposal> {
    let put = chapter.manifests(day).map_err(|faults| anyhow!(listed(faults, "and")))?;
    Ok(Proposal { title: chapter.title.into(), put, ..Proposal::default() })
}

fn holds_live_tokens(file: &Path, state: &State) -> bool {
    let text = std::fs::read(file).unwrap_or_default();
    serde_json::from_slice::<BTreeMap<String, String>>(&text).is_ok_and(|tokens| {
        tokens.len() > CAST.len()
            && tokens.values().all(|token| state.tokens.contains_key(&Digest::of(token)))
    })
}

async fn write_tokens(node: &Node, prod: EnvironmentId, file: &Path) -> Result<()> {
    let people = (1..).zip(CAST).map(|(id, (key, ..))| (key, Bearer::Person(UserId(id))));
    let mut tokens = BTreeMap::new();
    let machines = [
        ("server", Bearer::Server(prod.clone())),
        ("ladders", Bearer::Ladders(prod.clone())),
        ("client", Bearer::Client(ClientTerms { environment: prod, platform: None })),
    ];
    for (key, bearer) in people.chain(machines) {
        let secret = Secret::generate();
        let issue = Command::IssueToken {
            name: format!("Demo {key}"),
            bearer,
            hash: secret.hash(),
            expires_at: None,
        };
        node.writer.execute(WriteRequest::by_the_system(issue)).await?;
        tokens.insert(key, secret.reveal());
    }
    let folder = file.parent().context("it has no folder")?;
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(draft, "{}", serde_json::to_string_pretty(&tokens)?)?;
    draft.persist(file)?;
    Ok(())
}
