use leptos::prelude::*;
use manifests::Id;

use crate::address::Address;
use crate::ui::frame::use_here;
use crate::ui::parts::{Card, Copyable, on_this_server};
use crate::ui::requests;

/// Stands in for the charts of a season that has no histogram.
#[component]
pub fn HowToPost(ladder: Id, season: Option<Id>) -> impl IntoView {
    let here = use_here();
    let Some(season) = season else {
        return view! {
            <Card title="No season yet">
                <p class="muted">"Histograms belong to a season. Publish one first."</p>
            </Card>
        }
        .into_any();
    };
    let url = on_this_server(&requests::path(&here.id(), format!("ladders/{ladder}/histograms")));
    let buckets = r#"[{"from": 1000, "to": 1100, "players": 420}]"#;
    let curl = format!(
        "curl -H \"Authorization: Bearer $ALMANAC_TOKEN\" {url} \\\n  \
         --data '{{\"season\": \"{season}\", \"buckets\": {buckets}}}'"
    );
    view! {
        <Card title="No histogram for this season yet">
            <p class="muted">
                "From the pre-season on, the game’s backend counts its players by rating and posts \
                 the counts with a " <a href=here.link(&Address::People)>"ladder backend’s token"</a>
                ". The latest of each day is kept."
            </p>
            <Copyable text=curl />
        </Card>
    }
    .into_any()
}
