use api::{Amendment, ChangeSummary, StopView};
use events::access::Permission;
use leptos::prelude::*;
use manifests::{Kind, Manifest};

use crate::address::{Address, Targets};
use crate::bulk::Task;
use crate::changes::title;
use crate::ui::changes::TakeOutButton;
use crate::ui::frame::{EditorLink, use_draft, use_here};
use crate::ui::parts::{Form, use_go};
use crate::ui::requests::{Remote, Submission};
use crate::ui::stops::StopButton;
use crate::ui::targeting::OverrideLinks;

/// The buttons of a manifest's page.
#[component]
pub fn Actions(
    manifest: Manifest,
    stops: Remote<Vec<StopView>>,
    is_published: bool,
    /// Whether the manifest exists once the user's draft is applied.
    is_kept: bool,
    /// Whether the user's draft writes the manifest.
    is_drafted: bool,
) -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let go = use_go();
    let reference = manifest.reference.clone();
    let name = manifest.name.clone();
    let has_a_start = (manifest.schedule.as_ref())
        .is_some_and(|schedule| schedule.has_a_first_window() && !schedule.is_on_demand());
    let submission = Submission::new();
    let remove = Callback::new(move |()| {
        let title = title("Remove", &manifest.name);
        let remove = vec![manifest.reference.clone()];
        let amendment = Amendment { remove, ..Default::default() };
        let review = move |change: ChangeSummary| go.run(here.link(&Address::Change(change.id)));
        submission.send(draft.save(title, amendment), review);
    });
    let edits = untrack(|| here.may(Permission::Edit));
    let remove = (edits && is_published && is_kept).then(|| {
        view! { <Form submission on_submit=remove><button>"Propose removing it"</button></Form> }
    });
    let holding = untrack(|| draft.id()).filter(|_| is_drafted || is_published && !is_kept);
    let take_out = holding.map(|change| {
        let reference = reference.clone();
        let name = name.clone();
        view! { <TakeOutButton change reference name label="Take out of my draft" /> }
    });
    let stop =
        is_published.then(|| view! { <StopButton reference=reference.clone() name stops /> });
    let season = (edits && is_kept && reference.kind == Kind::Season).then(|| {
        view! {
            <EditorLink to=Address::ExtendSeason(reference.id.clone()) label="Extend this season" />
            <EditorLink to=Address::NextSeason(reference.id.clone()) label="Plan next season" />
        }
    });
    let again = (edits && is_kept && reference.kind == Kind::Event && has_a_start).then(|| {
        let to = Address::Bulk(Task::Copy, Targets::Listed(vec![reference.clone()]));
        view! { <EditorLink to label=Task::Copy.label() /> }
    });
    let overrides =
        (edits && is_kept).then(|| view! { <OverrideLinks target=reference.clone() /> });
    let edit = is_kept.then(|| {
        view! {
            <EditorLink to=Address::Copy(reference.clone()) label="Copy" />
            <EditorLink to=Address::Edit(reference.clone()) label="Edit" primary=true />
        }
    });
    let ledger = (is_published && reference.kind == Kind::CharityDrive).then(|| {
        view! { <a class="button" href=here.link(&Address::Drive(reference.id.clone()))>"Ledger"</a> }
    });
    (stop, remove, take_out, season, again, ledger, overrides, edit)
}
