use leptos::prelude::*;
use leptos::slice;
use manifests::{Finding, Kind, Manifest};
use projections::api::ChangeView;
use serde_json::Value;

use super::follow_name;
use super::preview::{Preview, load_preview};
use super::timing_fields::TimingFields;
use crate::address::Address;
use crate::scheduling::{EventFields, Timing};
use crate::ui::api::{self, Call, Remote, Submission};
use crate::ui::clock::use_clock;
use crate::ui::frame::use_here;
use crate::ui::parts::{Binding, Card, Form, Input, TextArea, use_go};

/// `save` puts the manifest in a change, whose review page the form then goes to.
#[component]
pub fn EventForm(
    #[prop(optional)] original: Option<Manifest>,
    save: impl Fn(Value) -> Call<ChangeView> + Send + Sync + 'static,
) -> impl IntoView {
    let (here, clock, go) = (use_here(), use_clock(), use_go());
    let suggested = untrack(|| Timing::suggested(clock.wall().zone.as_str(), clock.today()));
    let fields = RwSignal::new(match &original {
        Some(manifest) => EventFields::read(manifest.json(), &suggested),
        None => EventFields::blank(suggested),
    });
    let id = Binding::from(slice!(fields.id));
    let name = Binding::from(slice!(fields.name));
    // Game servers know an event by its id, so renaming one that exists leaves the id alone.
    let name = if original.is_some() { name } else { follow_name(name, id) };

    let events = Remote::new(move || api::manifests(&here.id(), Some(Kind::Event)).all());
    let own_id = original.map(|manifest| manifest.reference.id.to_string());
    let replaced = move || {
        let id = Some(id.get.get()).filter(|id| Some(id) != own_id.as_ref())?;
        let name = events.with(|events| {
            Some(events.iter().find(|it| it.reference.id.as_str() == id)?.manifest.name.clone())
        })??;
        let text = format!("“{name}” has this id, and would be replaced. Change it to keep both.");
        Some(view! { <p class="notice caution" role="status">{text}</p> })
    };

    let timing = Memo::new(move |_| fields.read().timing.clone());
    let preview = load_preview(timing);
    let findings = Signal::<Vec<Finding>>::derive(move || {
        preview.problem().map(|problem| problem.findings).unwrap_or_default()
    });
    let submission = Submission::new();
    let submit = move || {
        let review = move |it: ChangeView| go.run(here.link(&Address::Change(it.summary.id)));
        submission.send(save(fields.read().manifest()), review);
    };
    let gap = move || timing.read().gap();
    view! {
        <div class="columns">
            <Form submission on_submit=submit findings>
                <Card title="What">
                    <div class="pair">
                        <Input label="Name" value=name path="/name" hint="What players see." />
                        <Input label="Id" value=id path="/id" hint="What game servers call it." />
                    </div>
                    {replaced}
                    <TextArea
                        label="Description"
                        value=slice!(fields.description)
                        path="/description"
                        optional=true
                    />
                    <div class="pair">
                        <Input
                            label="XP multiplier"
                            kind="number"
                            value=slice!(fields.xp_multiplier)
                            path="/spec/xpMultiplier"
                            hint="2 doubles the XP that players earn. Leave it empty for no bonus."
                            optional=true
                        />
                    </div>
                </Card>
                <Card title="When"><TimingFields fields /></Card>
                <div class="buttons">
                    <button class="primary" disabled=move || gap().is_some()>
                        "Save and review"
                    </button>
                    <span class="muted">
                        {move || gap().unwrap_or("Nothing is live until the change is published.")}
                    </span>
                </div>
            </Form>
            <aside class="sticky"><Preview preview timing /></aside>
        </div>
    }
}
