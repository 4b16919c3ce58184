//! The calendar of an environment.

mod bar;
mod calendar;
mod chart;
mod controls;
mod dom;
mod editing;
mod input;
mod kept_windows;
mod now_line;
mod page;
mod panel;
mod question;
mod up_next;
mod view;

pub use page::TimelinePage;
