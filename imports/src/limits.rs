//! Bounds on an upload, checked while it is read, so that a file past one costs little.
//! `docs/limits.md` lists them.

/// The size of a file, as it is sent.
pub const BYTES: usize = 16 << 20;

/// The unpacked size of a workbook or a zip, and the size of all the text in a table's cells.
pub const UNPACKED_BYTES: usize = 128 << 20;

/// The size of a file of manifests that `almanac check`, `pull`, `plan` or `push` reads. It is more
/// than a request may have, since indentation is not sent.
pub const FILE_BYTES: usize = 64 << 20;

/// The JSON values of all the manifests that one import gives. A cell can hold a list, so the
/// limit on cells does not bound them.
pub const VALUES: usize = 5_000_000;

/// The rows of a table, or the events of a calendar.
pub const ROWS: usize = 200_000;

pub const COLUMNS: usize = 500;

/// The cells of a table. An empty cell counts too, if a later cell of its row has content.
pub const CELLS: usize = 3_000_000;

/// The sheets of an xls or ods workbook.
pub const SHEETS: usize = 10_000;

/// The files in a zip.
pub const FILES: usize = 50_000;

/// The lines of a calendar.
pub const LINES: usize = 1_000_000;

/// The work spent on a calendar's time zones. Each rule that is worked out is a step, and so is
/// each search for a matching zone.
pub const ZONE_STEPS: usize = 2_000;

/// The size of a store's report in text, both as sent and unpacked. Such a report is streamed.
pub const REPORT_BYTES: u64 = 1 << 30;

pub const REPORT_ROWS: usize = 2_000_000;

/// The rows of refunds that one report may have. Each is held until its sale is found.
pub const REPORT_REFUNDS: usize = 300_000;

pub const ROW_BYTES: usize = 1 << 20;

/// The ledger lines that one report's rows may sum to. They all go into one event.
pub const REPORT_LINES: usize = 50_000;
