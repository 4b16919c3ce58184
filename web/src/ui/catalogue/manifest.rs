use events::access::Permission;
use leptos::prelude::*;
use manifests::{Kind, Manifest, Ref};
use projections::api::{Amendment, ChangeView, ManifestVersion};

use crate::address::Address;
use crate::changes::{Effect, FieldRow, sections, title};
use crate::ui::api::{self, Remote, Submission};
use crate::ui::changes::{EffectBadge, FieldTable};
use crate::ui::clock::Time;
use crate::ui::frame::{EditorLink, use_draft, use_here};
use crate::ui::parts::{Card, Form, Heading, Loaded, NotFound, keyed_by_param, use_go};
use crate::ui::session::use_staff;
use crate::ui::stops::StopButton;

/// Built from the history alone, so that a removed manifest still has its page.
#[component]
pub fn ManifestPage() -> impl IntoView {
    let here = use_here();
    let page = |history: Vec<ManifestVersion>| {
        let Some(last) = history.iter().find_map(|version| version.manifest.clone()) else {
            return view! { <NotFound /> }.into_any();
        };
        let current = history.first().and_then(|version| version.manifest.clone());
        let about = format!("{} · {}", last.kind().label(), last.reference);
        let aside = move || view! { <span class="muted">{about.clone()}</span> };
        let actions = current.clone().map(|manifest| view! { <Actions manifest /> });
        let fields = current.map(|manifest| {
            let rows = FieldRow::all_of(manifest.json());
            view! { <Card title="As published"><FieldTable rows effect=Effect::New /></Card> }
        });
        let versions = history.into_iter().map(|version| view! { <Version version /> });
        view! {
            <Heading title=last.name.clone() aside>{actions}</Heading>
            {fields}
            <Card title="History"><ol class="ruled">{versions.collect_view()}</ol></Card>
        }
        .into_any()
    };
    keyed_by_param(&["kind", "id"], move |reference: Ref| {
        let remote = Remote::new(move || api::history(&here.id(), &reference).all());
        view! { <Loaded remote children=page /> }
    })
}

#[component]
fn Actions(manifest: Manifest) -> impl IntoView {
    let (here, draft, go) = (use_here(), use_draft(), use_go());
    let edit = (manifest.kind() == Kind::Event).then(|| {
        let to = Address::Edit(manifest.reference.clone());
        view! { <EditorLink to label="Edit" primary=true /> }
    });
    let stop =
        view! { <StopButton reference=manifest.reference.clone() name=manifest.name.clone() /> };
    let submission = Submission::new();
    let remove = Callback::new(move |()| {
        let (title, remove) = (title("Remove", &manifest.name), vec![manifest.reference.clone()]);
        let amendment = Amendment { remove, ..Default::default() };
        let review = move |it: ChangeView| go.run(here.link(&Address::Change(it.summary.id)));
        submission.send(draft.save(title, amendment), review);
    });
    view! {
        <Show when=move || here.may(Permission::Edit)>
            <Form submission on_submit=remove><button>"Propose removing it"</button></Form>
        </Show>
        {stop}
        {edit}
    }
}

#[component]
fn Version(version: ManifestVersion) -> impl IntoView {
    let (here, staff) = (use_here(), use_staff());
    let section = sections(&version.diff, version.manifest.as_slice()).pop();
    let badge = section.as_ref().map(|it| it.effect).map(|effect| view! { <EffectBadge effect /> });
    let edits = section.filter(|section| section.effect == Effect::Edited);
    let change = here.link(&Address::Change(version.change));
    view! {
        <li>
            <p>
                {badge} " " <a href=change>{format!("Release {}", version.release)}</a>
                <span class="muted">
                    " · by " {move || staff.name(version.published_by)} " · "
                    <Time at=version.published_at />
                </span>
            </p>
            {edits.map(|section| view! { <FieldTable rows=section.rows effect=Effect::Edited /> })}
        </li>
    }
}
