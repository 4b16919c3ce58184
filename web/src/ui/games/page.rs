use api::{EnvironmentView, GameView};
use events::EnvironmentId;
use events::access::Permission;
use leptos::prelude::*;
use manifests::{Id, counted};

use super::approvals::ApprovalsDialog;
use super::new_environment::NewEnvironmentDialog;
use super::new_game::NewGameForm;
use crate::address::Address;
use crate::ui::parts::{Badge, Card, Heading, ProblemNotice, Tone};
use crate::ui::requests::{self, Submission};
use crate::ui::session::use_staff;

#[component]
pub fn GamesPage() -> impl IntoView {
    let staff = use_staff();
    let extending = RwSignal::<Option<Id>>::new(None);
    let setting = RwSignal::new(None);
    let ordering = Submission::new();
    let row = move |game: &Id, order: &[Id], place: usize, environment: EnvironmentView| {
        let earlier = (place > 0 && staff.may(Permission::Administer, Some(game))).then(|| {
            let game = game.clone();
            let mut order = order.to_vec();
            let label = format!("Move up {}, before {}, in {game}", order[place], order[place - 1]);
            order.swap(place - 1, place);
            let swap =
                move |_| ordering.send(requests::order_environments(&game, order.clone()), drop);
            view! { <button aria-label=label.clone() title=label on:click=swap>"Move up"</button> }
        });
        let shortage = (environment.approvers < environment.approvals.into()).then(|| {
            view! { <Badge tone=Tone::Danger text=format!("only {}", counted(environment.approvers, "approver")) /> }
        });
        let id = EnvironmentId { game: game.clone(), name: environment.id };
        let href = Address::Overview.within(&id);
        let name = id.name.to_string();
        let label = format!("Set the approvals of {id}");
        let set = staff.may(Permission::Administer, Some(game)).then(|| {
            let set = move |_| setting.set(Some((id.clone(), environment.approvals)));
            view! { <button aria-label=label on:click=set>"Set"</button> }
        });
        view! {
            <tr>
                <td><a href=href>{name}</a></td>
                <td class="actions">{environment.approvals} " " {shortage} " " {set}</td>
                <td>{environment.release}</td>
                <td>{environment.open_changes}</td>
                <td class="end actions">{earlier}</td>
            </tr>
        }
        .into_any()
    };
    let approvals = move |(environment, current)| {
        view! { <ApprovalsDialog environment current on_close=move || setting.set(None) /> }
    };
    let card = move |GameView { id, name, environments }| {
        let order: Vec<_> = environments
            .iter()
            .map(|environment: &EnvironmentView| environment.id.clone())
            .collect();
        let rows: Vec<_> = environments
            .into_iter()
            .enumerate()
            .map(|(place, environment)| row(&id, &order, place, environment))
            .collect();
        let add = staff.may(Permission::Administer, Some(&id)).then(|| {
            let extend = move |_| extending.set(Some(id.clone()));
            view! { <div><button on:click=extend>"Add an environment"</button></div> }
        });
        view! {
            <Card title=name>
                <table class="environments">
                    <thead>
                        <tr>
                            <th>"Environment"</th>
                            <th>"Approvals needed"</th>
                            <th>"Release"</th>
                            <th>"Open changes"</th>
                            <th><span class="unseen">"Order"</span></th>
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
        {move || ordering.problem().map(|problem| view! { <ProblemNotice problem /> })}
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
