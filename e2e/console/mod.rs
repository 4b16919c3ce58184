//! The console in a real browser, by clicks and keys alone.

mod browser;
mod driver;
mod editors;
mod first_run;
mod importing;
mod ladders;
mod publishing;
mod rules;
mod zones;
