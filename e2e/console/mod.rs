//! The console in a real browser, by clicks and keys alone.

mod axe;
mod browser;
mod browsing;
mod driver;
mod editors;
mod every_page;
mod first_run;
mod importing;
mod ladders;
mod overview;
mod pictures;
mod publishing;
mod rules;
mod seasons;
mod tie_ins;
mod timeline;
mod zones;
