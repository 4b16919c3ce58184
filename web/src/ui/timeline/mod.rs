//! The calendar of an environment.

mod bar;
mod chart;
mod controls;
mod page;
mod panel;
mod up_next;

pub use page::TimelinePage;
