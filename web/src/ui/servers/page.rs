use events::ChangeId;
use leptos::prelude::*;
use manifests::time::{Civil, Moment};
use projections::api::ChangeSummary;

use super::snapshot::SnapshotCards;
use crate::address::Address;
use crate::ui::api::{self, Remote};
use crate::ui::clock::use_clock;
use crate::ui::frame::use_here;
use crate::ui::parts::{
    Binding, Card, Copyable, Heading, Input, Loaded, Select, on_this_server, query,
};

#[component]
pub fn ServersPage() -> impl IntoView {
    let (here, clock) = (use_here(), use_clock());
    let ((at, at_field), (as_of, as_of_field)) = (moment("at"), moment("asOf"));
    let (change, set_change) = query::<ChangeId>("change");
    let remote = Remote::new(move || {
        let [at, as_of] = [at, as_of].map(|moment| moment.get().map(|moment| moment.0));
        api::snapshot(&here.id(), at, as_of, change.get())
    });

    let open = Remote::new(move || api::changes(&here.id(), true).all());
    let change_field = Binding::new(
        move || change.get().map(|id| id.to_string()).unwrap_or_default(),
        move |id| set_change.set(id.parse().ok()),
    );
    let option = move |ChangeSummary { id, title, .. }| change_field.option(id.to_string(), title);
    let title = move || format!("Another moment, {} time", clock.wall().zone.city());
    let url = on_this_server(&api::path(&here.id(), "snapshot"));
    let curl = format!("curl -H \"Authorization: Bearer $ALMANAC_TOKEN\" {url}");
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
                    <Copyable text=curl />
                </Card>
            </aside>
        </div>
    }
}

/// An instant in the URL, which means the same to a colleague in another zone, and a field that
/// edits it on the user's own clock.
fn moment(name: &'static str) -> (Memo<Option<Moment>>, Binding) {
    let clock = use_clock();
    let (moment, set) = query::<Moment>(name);
    let shown = move || moment.get().map(|it| Civil(clock.wall().civil(it.0)).to_string());
    let typed = move |text: String| match Civil::schedulable(&text) {
        Ok(civil) => set.set(Some(Moment(clock.wall().instant(civil.0)))),
        Err(_) if text.is_empty() => set.set(None),
        // A year that is still being typed.
        Err(_) => {}
    };
    (moment, Binding::new(move || shown().unwrap_or_default(), typed))
}
