use api::{EnvironmentView, GameView};
use events::EnvironmentId;
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use super::palette::Palette;
use super::use_here;
use crate::address::switched;
use crate::ui::clock::{ZoneOptions, use_clock};
use crate::ui::games::default_environment;
use crate::ui::parts::use_go;
use crate::ui::session::use_staff;

/// `menu` is whether the sidebar shows on a phone.
#[component]
pub fn TopBar(menu: RwSignal<bool>) -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let clock = use_clock();
    let go = use_go();
    let path = use_location().pathname;
    let switch = move |event| {
        if let Ok(to) = event_target_value(&event).parse::<EnvironmentId>() {
            go.run(switched(&path.get(), &to));
        }
    };
    let game_option = move |game: GameView| {
        let to = default_environment(&game)?.to_string();
        let chosen = game.id == here.id().game;
        Some(view! { <option value=to selected=chosen>{game.name}</option> })
    };
    let environment_option = move |EnvironmentView { id, .. }| {
        let to = EnvironmentId { name: id, ..here.id() };
        let chosen = to == here.id();
        view! { <option value=to.to_string() selected=chosen>{to.name.to_string()}</option> }
    };
    let games = move || staff.games.get().into_iter().flatten().map(game_option).collect_view();
    let environments = move || {
        here.game()
            .into_iter()
            .flat_map(|game| game.environments)
            .map(environment_option)
            .collect_view()
    };
    let release = move || match here.environment().map_or(0, |environment| environment.release) {
        0 => "Nothing published yet".into(),
        release => format!("Release {release}"),
    };
    let now = move || clock.wall().civil(clock.now()).format("%a %-d %b, %H:%M").to_string();
    let zone = Memo::new(move |_| clock.wall().zone.to_string());
    view! {
        <header class="top-bar">
            <button
                class="menu-button"
                aria-expanded=move || menu.get().to_string()
                on:click=move |_| menu.set(!menu.get())
            >
                "Menu"
            </button>
            <select class="game" aria-label="Game" on:change=switch>{games}</select>
            <select class="environment" aria-label="Environment" on:change=switch>
                {environments}
            </select>
            <span class="status muted">
                {here.is_production().then(|| view! { <strong>"Live to players"</strong> " · " })}
                {release}
            </span>
            <Palette />
            <span class="now muted">{now}</span>
            <select
                class="zone"
                aria-label="Your time zone"
                on:change=move |event| clock.choose(&event_target_value(&event))
            >
                <ZoneOptions chosen=zone.into() />
            </select>
        </header>
    }
}
