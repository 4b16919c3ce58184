use api::UserView;
use events::access::Permission;
use leptos::prelude::*;

use super::erase::EraseDialog;
use super::invite::InviteDialog;
use super::roles::{HeldRoles, RolesDialog};
use crate::ui::parts::{Badge, Listing, ProblemNotice, Secret, Tone, use_modal};
use crate::ui::requests::{self, Submission};
use crate::ui::session::use_staff;

#[component]
pub fn Roster(reveal: Callback<Option<Secret>>) -> impl IntoView {
    let staff = use_staff();
    let modal = use_modal();
    let administers = move || staff.user.read().grants.allow_anywhere(Permission::Administer);
    let inviting = RwSignal::new(false);
    let editing = RwSignal::<Option<UserView>>::new(None);
    let submission = Submission::new();
    let actions = move |person: UserView| {
        let id = person.id;
        let name = person.name.clone();
        let invite_again = move |_| {
            let name = name.clone();
            submission.send(requests::invite_again(id), move |invitation| {
                reveal.run(Secret::invitation(&name, invitation));
            });
        };
        let link =
            person.invited.then(|| view! { <button on:click=invite_again>"New link"</button> });
        let erase = staff.may(Permission::Administer, None).then(|| {
            let name = person.name.clone();
            let dialog =
                move |on_close| view! { <EraseDialog person=id name=name.clone() on_close /> };
            view! { <button on:click=move |_| modal.open(dialog.clone())>"Erase"</button> }
        });
        let edit = move |_| editing.set(Some(person.clone()));
        view! { {link} <button on:click=edit>"Roles"</button> {erase} }
    };
    let row = move |person: UserView| {
        let actions = administers().then(|| actions(person.clone()));
        let roles = view! { <HeldRoles person=person.clone() /> };
        let invited = person.invited.then(|| view! { <Badge tone=Tone::Caution text="invited" /> });
        view! {
            <tr>
                <td class="main"><strong>{person.name}</strong> " " {invited}</td>
                <td class="muted">{person.email}</td>
                <td>{roles}</td>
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
            <Listing list=requests::users columns=&["Name", "Email", "Roles", ""] row empty=|| () />
        </section>
        <Show when=move || inviting.get()>
            <InviteDialog reveal on_close=move || inviting.set(false) />
        </Show>
        {move || editing.get().map(roles)}
    }
}
