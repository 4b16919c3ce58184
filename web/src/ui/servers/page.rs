use events::ChangeId;
use leptos::prelude::*;
use projections::api::ChangeSummary;

use super::audience::{AudienceCard, viewpoint_in_url};
use super::snapshot::SnapshotCards;
use crate::address::Address;
use crate::ui::api::{self, Remote};
use crate::ui::clock::{moment_in_url, use_clock};
use crate::ui::frame::use_here;
use crate::ui::parts::{Binding, Card, CurlCommand, Heading, Input, Loaded, Select, query};

#[component]
pub fn ServersPage() -> impl IntoView {
    let (here, clock) = (use_here(), use_clock());
    let ((at, at_field), (as_of, as_of_field)) = (moment_in_url("at"), moment_in_url("asOf"));
    let (change, set_change) = query::<ChangeId>("change");
    let viewpoint = viewpoint_in_url();
    let remote = Remote::new(move || {
        let [at, as_of] = [at, as_of].map(|moment| moment.get().map(|moment| moment.0));
        api::snapshot(&here.id(), &viewpoint.get(), at, as_of, change.get())
    });

    let open = Remote::new(move || api::changes(&here.id(), true).all());
    let change_field = Binding::new(
        move || change.get().map(|id| id.to_string()).unwrap_or_default(),
        move |id| set_change.set(id.parse().ok()),
    );
    let option = move |ChangeSummary { id, title, .. }| change_field.option(id.to_string(), title);
    let title = move || format!("Another moment, {} time", clock.wall().zone.city());
    let curl = move || {
        let (path, query) = (api::path(&here.id(), "snapshot"), viewpoint.read().parameters());
        view! { <CurlCommand path query /> }
    };
    let is_preview = move || at.get().or(as_of.get()).is_some() || change.get().is_some();
    let kind = "datetime-local";
    view! {
        <Heading title="Game servers">
            <Show when=is_preview>
                <a class="button" href=here.link(&Address::Servers)>"Back to now"</a>
            </Show>
        </Heading>
        <div class="columns">
            <div class="stack">
                <Show when=is_preview>
                    <p class="notice info">"This is a preview, not what game servers get now."</p>
                </Show>
                <Loaded remote let:json><SnapshotCards json /></Loaded>
            </div>
            <aside class="stack">
                <AudienceCard />
                <section class="card">
                    <h2>{title}</h2>
                    <Input
                        label="At"
                        kind
                        value=at_field
                        hint="Past or future. Empty means now."
                        optional=true
                    />
                    <Input
                        label="As planned on"
                        kind
                        value=as_of_field
                        hint="Leaves out whatever was published later."
                        optional=true
                    />
                    <Select label="With an open change" value=change_field>
                        {change_field.option(String::new(), "None".into())}
                        {move || open.get().into_iter().flatten().map(option).collect_view()}
                    </Select>
                </section>
                <Card title="Connect a game server">
                    <p class="muted">
                        "It polls this address with a "
                        <a href=here.link(&Address::People)>"server token"</a> "."
                    </p>
                    {curl}
                </Card>
            </aside>
        </div>
    }
}
