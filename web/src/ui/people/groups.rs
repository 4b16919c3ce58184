use api::GroupRoles;
use events::access::Grants;
use leptos::prelude::*;
use manifests::Finding;

use super::grid::RoleGrid;
use super::roles::RoleBadges;
use crate::ui::parts::{Dialog, DialogButtons, Form, Input, Loaded};
use crate::ui::requests::{self, Remote, Submission};

/// The roles that each group of the single sign-on provider brings.
#[component]
pub fn Groups() -> impl IntoView {
    let remote = Remote::new(requests::groups);
    // The name of the group whose dialog is open, which is empty for a new group.
    let editing = RwSignal::<Option<String>>::new(None);
    let row = move |(group, grants): (String, Grants)| {
        view! {
            <tr>
                <td class="main"><strong>{group.clone()}</strong></td>
                <td><RoleBadges grants /></td>
                <td class="end actions">
                    <button on:click=move |_| editing.set(Some(group.clone()))>"Edit"</button>
                </td>
            </tr>
        }
    };
    let table = move |GroupRoles { groups, .. }| {
        view! { <table class="listing"><tbody>{groups.into_iter().map(row).collect_view()}</tbody></table> }
    };
    let dialog =
        move |group| view! { <GroupDialog group remote on_close=move || editing.set(None) /> };
    view! {
        <section class="card">
            <header>
                <h2>"Single sign-on groups"</h2>
                <button on:click=move |_| editing.set(Some(String::new()))>"Add a group"</button>
            </header>
            <p class="muted">"At each single sign-on, a person gets the roles of their groups, and loses those of groups that they have left. The roles lapse when that sign-on ends. When you take a role from a group, everyone who has it from a group must sign on again."</p>
            <Loaded remote children=table />
        </section>
        {move || editing.get().map(dialog)}
    }
}

#[component]
fn GroupDialog(
    group: String,
    remote: Remote<GroupRoles>,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let held = untrack(|| remote.get()).and_then(|mut roles| roles.groups.remove(&group));
    let name = RwSignal::new(group.clone());
    let grants = RwSignal::new(held.clone().unwrap_or_default());
    let submission = Submission::new();
    let own = group.clone();
    let findings = Memo::new(move |_| {
        let name = name.read().trim().to_owned();
        let is_taken =
            name != own && remote.with(|roles| roles.groups.contains_key(&name)) == Some(true);
        Vec::from_iter(is_taken.then(|| {
            Finding::invalid("/group", "this group already has roles; edit it in the list")
        }))
    });
    let save = move || {
        if findings.read().is_empty() {
            // The request names only this group, so that colleagues' edits of other groups are
            // kept.
            let seen = Some(held.iter().map(|held| (group.clone(), held.clone())).collect());
            let groups = [(name.read().trim().into(), grants.get())].into();
            submission.send(requests::map_groups(&GroupRoles { groups, seen }), move |_| {
                on_close.run(());
            });
        }
    };
    view! {
        <Dialog title="Roles of a group" on_close>
            <Form submission on_submit=save findings>
                <Input label="Group" value=name path="/group" hint="As the provider writes it. With no role, it is removed." />
                <RoleGrid grants />
                <DialogButtons confirm="Save group" on_cancel=on_close />
            </Form>
        </Dialog>
    }
}
