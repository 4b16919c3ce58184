//! Times as staff read them: on a wall clock of their choice, or from now.

mod relative;
mod wall_clock;

pub use relative::{relative, window_status};
pub use wall_clock::{WallClock, date_and_time, format_range, parse_offset};
