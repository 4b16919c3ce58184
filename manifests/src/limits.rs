//! Bounds on what may be written. They apply on the way in only, so that changing one never
//! makes an old log unreadable. `docs/limits.md` lists them.

/// How deep JSON may nest. Well under the 128 levels that parsers commonly allow, so that a
/// manifest still reads back once an event and an export line are wrapped around it.
pub const NESTING: usize = 32;

/// How many windows one schedule may put in one snapshot. A start every 15 minutes fits.
pub const WINDOWS_PER_SCHEDULE: usize = 5_000;

/// How many windows one request for a timeline or a preview may cover.
pub const WINDOWS_PER_REQUEST: usize = 100_000;

/// How many faults one refusal lists.
pub const FAULTS_LISTED: usize = 1_000;
