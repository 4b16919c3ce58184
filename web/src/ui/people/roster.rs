use events::access::{Grant, Permission};
use leptos::prelude::*;
use projections::api::UserView;

use super::invite::InviteDialog;
use super::roles::{RolesDialog, role_in_words};
use super::secret::Secret;
use crate::ui::api::{self, Submission};
use crate::ui::parts::{Badge, Listing, ProblemNotice, Tone};
use crate::ui::session::use_staff;

#[component]
pub fn Roster(reveal: Callback<Option<Secret>>) -> impl IntoView {
    let staff = use_staff();
    let administers = move || staff.user.read().grants.allow_anywhere(Permission::Administer);
    let (inviting, editing) = (RwSignal::new(false), RwSignal::<Option<UserView>>::new(None));
    let submission = Submission::new();
    let actions = move |person: UserView| {
        let (id, name) = (person.id, person.name.clone());
        let invite_again = move |_| {
            let name = name.clone();
            submission
                .send(api::invite_again(id), move |it| reveal.run(Secret::invitation(&name, it)));
        };
        let link =
            person.invited.then(|| view! { <button on:click=invite_again>"New link"</button> });
        let edit = move |_| editing.set(Some(person.clone()));
        view! { {link} <button on:click=edit>"Roles"</button> }
    };
    let row = move |person: UserView| {
        let actions = administers().then(|| actions(person.clone()));
        let role = |Grant { role, game, capacity }| {
            let role = role_in_words(role, capacity);
            let text = game.map_or_else(|| role.clone(), |game| format!("{role} on {game}"));
            view! { <Badge tone=Tone::Plain text /> " " }
        };
        let invited = person.invited.then(|| view! { <Badge tone=Tone::Caution text="invited" /> });
        view! {
            <tr>
                <td class="main"><strong>{person.name}</strong> " " {invited}</td>
                <td class="muted">{person.email}</td>
                <td>{person.grants.0.into_iter().map(role).collect_view()}</td>
                <td class="end actions">{actions}</td>
            </tr>
        }
    };
    let roles = move |person| view! { <RolesDialog person on_close=move || editing.set(None) /> };
    view! {
        <section class="card">
            <header>
                <h2>"People"</h2>
                <Show when=administers>
                    <button on:click=move |_| inviting.set(true)>"Invite someone"</button>
                </Show>
            </header>
            {move || submission.problem().map(|problem| view! { <ProblemNotice problem /> })}
            <Listing list=api::users columns=&["Name", "Email", "Roles", ""] row empty=|| () />
        </section>
        <Show when=move || inviting.get()>
            <InviteDialog reveal on_close=move || inviting.set(false) />
        </Show>
        {move || editing.get().map(roles)}
    }
}
