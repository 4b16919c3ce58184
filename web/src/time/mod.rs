//! Times as staff read them: on a wall clock of their choice, or from now.

mod relative;
mod wall_clock;

pub use relative::{relative, standing};
pub use wall_clock::{WallClock, date_and_time, parse_offset, stretch};
