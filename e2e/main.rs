//! Black-box tests: the real binary, a real Postgres for each test, and a real browser.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod access;
mod approvals;
mod audit;
mod catalogue;
mod changes;
mod check;
mod console;
mod delivery;
mod deployment;
mod docs;
mod drafts;
mod drives;
mod faults;
mod fleet;
mod folders;
mod imports;
mod input;
mod ladders;
mod lifecycle;
mod log;
mod outages;
mod overload;
mod people;
mod proofs;
mod public_page;
mod push;
mod restores;
mod rules;
mod stops;
mod stored;
mod support;
mod tie_ins;
mod timed;
mod transfers;
mod webhooks;
