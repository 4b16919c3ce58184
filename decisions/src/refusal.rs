//! Every reason for which a command is refused, in the words that the caller reads.

use events::access::Permission;
use events::{ChangeId, ChangeState, EnvironmentId};
use manifests::kinds::Capacity;
use manifests::{Digest, Finding, Id, Ref, counted, listed};
use projections::Obstacle;
use projections::charity::Unfit;

/// Why a command is not carried out. A refused command appends nothing.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("there is no {0}, or you have no role that can see it")]
    NotFound(String),
    /// The change is closed, never existed, or is another game's. The state cannot tell which.
    #[error("there is no change {0}, or you have no role that can see it")]
    NotOpen(ChangeId),
    /// A request's parameter names a change that is not open in the request's environment.
    #[error("change {0} is not open in {1}")]
    NotOpenHere(ChangeId, EnvironmentId),
    #[error(
        "this needs the role {} on {}",
        listed(permission.roles(), "or"),
        game.as_ref().map_or("all games", Id::as_str)
    )]
    Forbidden { permission: Permission, game: Option<Id> },
    #[error(
        "this needs a role that came from your groups, and it has lapsed; to get it back, sign in \
         to the console with single sign-on"
    )]
    Lapsed,
    #[error("{0} already exists; ids that differ only in case count as the same")]
    Exists(String),
    #[error("someone with that email already exists")]
    EmailTaken,
    #[error("this installation already has an administrator; sign in instead")]
    AlreadySetUp,
    #[error("this would leave nobody who administers all games; give someone else the role first")]
    LastAdministrator,
    #[error("a change cannot be {done} while it is {}", state.in_words())]
    WrongState { state: ChangeState, done: &'static str },
    #[error("other changes were being reopened at the same moment; try again")]
    ReopenedMeanwhile,
    #[error("a change that lowers approvals holds nothing else, and cannot be edited")]
    Unalterable,
    #[error("this change is already published, as release {0}")]
    AlreadyReleased(u32),
    #[error("{0} is already stopped")]
    AlreadyStopped(Ref),
    #[error("{0} cannot be started, since it {1}")]
    CannotStart(Ref, Obstacle),
    #[error(
        "{by} in {environment} still shows this picture; publish a change that takes it out, and \
         until then stop {by} to keep the picture from players"
    )]
    PictureInUse { by: Ref, environment: EnvironmentId },
    #[error("{0} is already running")]
    AlreadyRunning(Ref),
    #[error("{0} is not a running switch")]
    NotRunning(Ref),
    /// One field of the request is wrong. `path` is its JSON Pointer.
    #[error("{why}")]
    Invalid { path: &'static str, why: &'static str },
    #[error("this token is unknown or revoked")]
    Revoked,
    #[error("none of your groups has a role here; ask an administrator to invite you")]
    NoMappedGroup,
    #[error("there is nothing to change, since {0} has nothing that differs")]
    NoDifference(String),
    #[error("you do not hold the capacity {0}; an administrator gives it with the role approver")]
    LacksCapacity(Capacity),
    #[error("the change does not await a sign-off for {0}")]
    SignOffNotAwaited(Capacity),
    #[error("the change still needs a sign-off for {}", listed(.0, "and"))]
    SignOffsAwaited(Vec<Capacity>),
    #[error("you wrote part of this change, so someone else must approve it")]
    OwnChange,
    #[error("you have already approved this change; it needs someone else's approval")]
    AlreadyApproved,
    #[error(
        "the change has been edited since you read it (digest {}, not {}); review it again",
        current.short(), seen.short()
    )]
    Stale { seen: Digest, current: Digest },
    #[error(
        "someone has edited the change since you read it (digest {}, not {}); read it again",
        current.short(), seen.short()
    )]
    EditedMeanwhile { seen: Digest, current: Digest },
    #[error("the change still needs {}", counted(*missing, "approval"))]
    Unapproved { missing: usize },
    #[error(
        "another release has changed {} since this change was written; revise it to bring it up \
         to date",
        listed(.0, "and")
    )]
    Overtaken(Vec<Ref>),
    #[error("whoever scheduled it may no longer publish")]
    PublisherLacksRole,
    #[error("no release has overtaken this change")]
    UpToDate,
    #[error(
        "change {other} is scheduled too, and both write {}. The earlier would overtake the later, \
         which would then never be published. To undo a change at a set time, give the manifest \
         a schedule, or schedule the second once the first is published",
        listed(names, "and")
    )]
    ScheduledAgainst { other: ChangeId, names: Vec<String> },
    #[error(
        "only {} besides you can approve there, so nothing could be published, not even a rollback; \
         give more people the role approver first",
        counted(*.0, "colleague")
    )]
    TooFewApprovers(usize),
    #[error("the change has errors to mend first")]
    Errors(Vec<Finding>),
    #[error("the change has risks; to publish it, accept each by its code and ref, with a reason")]
    Risks(Vec<Finding>),
    /// What was worked out ahead no longer fits. The writer starts again, a few times at most.
    #[error("nothing was written: other releases kept overtaking this one's checks; try again")]
    Outdated,
    #[error("this Idempotency-Key was used for another request; use a new key for each")]
    KeyReused,
    #[error(
        "it covers days that are already in {0}; say whether it adds to them, with add=true, or replaces them, with supersede=true, and if the two are of different accounts or regions, name that of each"
    )]
    Overlaps(String),
    #[error("expected one of the drive's beneficiaries: {0}")]
    NoSuchBeneficiary(String),
    /// The command clashes with what a drive's ledger holds.
    #[error("{0}")]
    Ledger(String),
    #[error(transparent)]
    Unfit(#[from] Unfit),
}
