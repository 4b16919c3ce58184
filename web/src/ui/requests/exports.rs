//! Lists that the console only offers as files.

use api::{LiveManifest, LiveQuery, Page, TimelineWindow};
use events::EnvironmentId;
use manifests::Kind;
use manifests::snapshot::outlook;
use manifests::time::Moment;

use super::{Call, path};

pub fn live(environment: &EnvironmentId, query: &LiveQuery) -> Call<Page<LiveManifest>> {
    Call::get(path(environment, "live")).params(query)
}

/// The timeline of the days that a snapshot for `query` looks ahead to.
pub fn timeline_ahead(
    environment: &EnvironmentId,
    query: &LiveQuery,
) -> Call<Page<TimelineWindow>> {
    Call::get(path(environment, "timeline"))
        .query("from", query.at.map(|Moment(at)| Moment(outlook(at).from)))
        .query("asOf", query.as_of)
        .query("change", query.change)
        .query("platform", query.viewpoint.platform.as_ref())
        .query("region", query.viewpoint.region.as_ref())
}

impl Call<Page<TimelineWindow>> {
    /// Has the server apply the page's filters: for an export, or where a span has too many windows
    /// for the browser to be sent them all.
    pub fn narrowed(self, kind: Option<Kind>, words: Option<String>) -> Self {
        self.query("kind", kind).query("q", words)
    }
}
