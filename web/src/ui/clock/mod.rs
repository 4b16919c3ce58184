//! The present moment, and the zone that the user reads times in.

mod field;
mod in_url;
mod intl;
mod time;
mod zone_options;

use std::time::Duration;

use chrono::NaiveDate;
pub use field::InstantField;
pub use in_url::moment_in_url;
use leptos::prelude::*;
use manifests::time::{Instant, ZoneName};
pub use time::{Ago, Time};
pub use zone_options::{ZoneField, ZoneOptions, Zones};

use crate::time::WallClock;
use crate::ui::parts::storage;

const STORAGE_KEY: &str = "almanac.zone";

#[derive(Clone, Copy)]
pub struct Clock {
    tick: Trigger,
    zone: RwSignal<ZoneName>,
}

pub fn use_clock() -> Clock {
    expect_context()
}

impl Clock {
    pub fn start() -> Self {
        let remembered = storage().and_then(|storage| storage.get_item(STORAGE_KEY).ok()?);
        let mut choices = remembered.into_iter().chain(intl::own_zone()).chain(["UTC".into()]);
        let zone = choices.find_map(|name| name.parse().ok().filter(intl::knows));
        let zone = RwSignal::new(zone.expect("every browser knows UTC"));
        let tick = Trigger::new();
        set_interval(move || tick.notify(), Duration::from_secs(20));
        Self { tick, zone }
    }

    /// The present instant. A view that reads it is drawn again as time passes.
    pub fn now(self) -> Instant {
        self.tick.track();
        now()
    }

    pub fn wall(self) -> WallClock {
        wall_clock(self.zone.get())
    }

    pub fn today(self) -> NaiveDate {
        self.wall().civil(now()).date()
    }

    /// Sets the user's zone. One too new for this browser is ignored, since its times would read as
    /// UTC.
    pub fn choose(self, name: &str) {
        let Some(zone) = name.parse().ok().filter(intl::knows) else { return };
        self.zone.set(zone);
        // Where storage is forbidden, the choice lasts as long as the tab.
        let _ = storage().map(|storage| storage.set_item(STORAGE_KEY, name));
    }
}

pub fn now() -> Instant {
    Instant::from_timestamp_millis(js_sys::Date::now() as i64).unwrap_or_default()
}

pub fn wall_clock(zone: ZoneName) -> WallClock {
    WallClock { zone, offset: intl::offset }
}
