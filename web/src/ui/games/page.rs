use events::EnvironmentId;
use events::access::Permission;
use leptos::prelude::*;
use manifests::Id;
use projections::api::{EnvironmentView, GameView};

use super::approvals::ApprovalsDialog;
use super::new_environment::NewEnvironmentDialog;
use super::new_game::NewGameForm;
use crate::address::Address;
use crate::ui::parts::{Card, Heading};
use crate::ui::session::use_staff;

#[component]
pub fn GamesPage() -> impl IntoView {
    let staff = use_staff();
    let extending = RwSignal::<Option<Id>>::new(None);
    let setting = RwSignal::new(None);
    let row = move |game: &Id, environment: EnvironmentView| {
        let id = EnvironmentId { game: game.clone(), name: environment.id };
        let (href, name) = (Address::Overview.within(&id), id.name.to_string());
        let label = format!("Set the approvals of {id}");
        let set = staff.may(Permission::Administer, Some(game)).then(|| {
            let set = move |_| setting.set(Some((id.clone(), environment.approvals)));
            view! { <button aria-label=label on:click=set>"Set"</button> }
        });
        view! {
            <tr>
                <td><a href=href>{name}</a></td>
                <td class="actions">{environment.approvals} " " {set}</td>
                <td>{environment.release}</td>
                <td>{environment.open_changes}</td>
            </tr>
        }
        .into_any()
    };
    let approvals = move |(environment, current)| {
        view! { <ApprovalsDialog environment current on_close=move || setting.set(None) /> }
    };
    let card = move |GameView { id, name, environments }| {
        let rows = environments.into_iter().map(|it| row(&id, it)).collect::<Vec<_>>();
        let add = staff.may(Permission::Administer, Some(&id)).then(|| {
            let extend = move |_| extending.set(Some(id.clone()));
            view! { <div><button on:click=extend>"Add an environment"</button></div> }
        });
        view! {
            <Card title=name>
                <table>
                    <thead>
                        <tr>
                            <th>"Environment"</th>
                            <th>"Approvals needed"</th>
                            <th>"Release"</th>
                            <th>"Open changes"</th>
                        </tr>
                    </thead>
                    <tbody>{rows}</tbody>
                </table>
                {add}
            </Card>
        }
    };
    let dialog = move |game| {
        view! { <NewEnvironmentDialog game on_close=move || extending.set(None) /> }
    };
    view! {
        <Heading title="Games" />
        <div class="columns">
            <div class="stack">
                {move || staff.games.get().into_iter().flatten().map(card).collect_view()}
            </div>
            <Show when=move || staff.may(Permission::Administer, None)>
                <Card title="Add a game"><NewGameForm /></Card>
            </Show>
        </div>
        {move || extending.get().map(dialog)}
        {move || setting.get().map(approvals)}
    }
}
