//! A large game's windows run to megabytes, so they are fetched again only if they may have moved.

use std::sync::Arc;

use api::{Page, Problem, TimelineWindow};
use events::{ChangeId, EnvironmentId};
use leptos::prelude::*;
use manifests::{Digest, Ref};

use super::dom::next_task;
use crate::ui::requests::{self, Call};

/// The last list of windows that was fetched.
#[derive(Clone, Copy)]
pub struct KeptWindows(StoredValue<Option<Reading>>);

#[derive(Clone)]
struct Reading {
    address: String,
    sources: Sources,
    windows: Arc<[TimelineWindow]>,
}

/// All that an environment's windows are made from.
#[derive(Clone, PartialEq)]
struct Sources {
    release: u32,
    stops: Vec<Ref>,
    open_changes: Vec<(ChangeId, Digest)>,
}

impl KeptWindows {
    pub fn new() -> Self {
        Self(StoredValue::new(None))
    }

    /// The whole answer to `call`, which asks for windows of `environment`.
    pub async fn read(
        self,
        environment: EnvironmentId,
        call: Call<Page<TimelineWindow>>,
    ) -> Result<Arc<[TimelineWindow]>, Problem> {
        // The sources are read first, so that the windows are never older than they are.
        let sources = Sources::read(&environment).await?;
        let address = call.address_as("json");
        let last = self.0.try_get_value().flatten();
        if let Some(last) = last.filter(|last| last.address == address && last.sources == sources) {
            return Ok(last.windows);
        }
        let windows: Arc<[_]> = call.all().await?.into();
        self.0.try_set_value(Some(Reading { address, sources, windows: windows.clone() }));
        // Parsing the last page and drawing the windows would together hold up a frame.
        next_task().await;
        Ok(windows)
    }
}

impl Sources {
    async fn read(environment: &EnvironmentId) -> Result<Self, Problem> {
        let release = requests::environment(environment).await?.release;
        let stops = requests::stops(environment).all().await?;
        let changes = requests::open_changes(environment).all().await?;
        Ok(Self {
            release,
            stops: stops.into_iter().map(|stop| stop.reference).collect(),
            open_changes: changes.iter().map(|change| (change.id, change.digest)).collect(),
        })
    }
}
