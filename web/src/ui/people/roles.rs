use events::access::{Grant, Grants, Permission, Role};
use leptos::prelude::*;
use manifests::Id;
use projections::api::{UserGrants, UserView};

use crate::ui::api::{self, Submission};
use crate::ui::parts::{Dialog, DialogButtons, Form};
use crate::ui::session::use_staff;

#[component]
pub fn RolesDialog(person: UserView, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let own = use_staff().user.get_untracked().grants;
    // An administrator sets only the roles on their own games. The person keeps the rest.
    let mut settable = person.grants;
    settable.0.retain(|grant| own.allow(Permission::Administer, grant.game.as_ref()));
    let grants = RwSignal::new(settable);
    let submission = Submission::new();
    let save = move || {
        let call = api::set_grants(person.id, &UserGrants { grants: grants.get() });
        submission.send(call, move |_| on_close.run(()));
    };
    view! {
        <Dialog title=format!("Roles of {}", person.name) on_close>
            <Form submission on_submit=save>
                <RoleGrid grants />
                <DialogButtons confirm="Save roles" on_cancel=on_close />
            </Form>
        </Dialog>
    }
}

/// A tick for each role on each game that the user administers.
#[component]
pub fn RoleGrid(grants: RwSignal<Grants>) -> impl IntoView {
    let staff = use_staff();
    let scopes: Vec<(Option<Id>, String)> = untrack(|| {
        let all = staff.may(Permission::Administer, None).then(|| (None, "All games".into()));
        let games = staff.administered().into_iter().map(|game| (Some(game.id), game.name));
        all.into_iter().chain(games).collect()
    });
    let cell = |role: Role, (game, name): &(Option<Id>, String)| {
        let grant = Grant { role, game: game.clone() };
        let held = grants.read_untracked().0.contains(&grant);
        let tick = move |event| {
            let Grants(held) = &mut *grants.write();
            if event_target_checked(&event) {
                held.insert(grant.clone())
            } else {
                held.remove(&grant)
            };
        };
        let label = format!("{role} on {name}");
        view! {
            <td><input type="checkbox" aria-label=label prop:checked=held on:change=tick /></td>
        }
    };
    let row = |role: Role| {
        let cells: Vec<_> = scopes.iter().map(|scope| cell(role, scope)).collect();
        view! {
            <tr>
                <th scope="row"><strong>{role.to_string()}</strong> " " {purpose(role)}</th>
                {cells}
            </tr>
        }
    };
    let header: Vec<_> = scopes.iter().map(|(_, name)| view! { <th>{name.clone()}</th> }).collect();
    view! {
        <div class="roles">
            <table>
                <thead><tr><th>"Role"</th>{header}</tr></thead>
                <tbody>{Role::ALL.map(row)}</tbody>
            </table>
        </div>
    }
}

fn purpose(role: Role) -> &'static str {
    match role {
        Role::Viewer | Role::Finance => "reads",
        Role::Editor => "writes changes, and publishes approved ones",
        Role::Approver => "approves or rejects others’ changes",
        Role::Auditor => "on all games, reads the whole log",
        Role::Admin => "does all that, and manages people and tokens",
    }
}
