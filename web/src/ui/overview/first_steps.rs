use events::EnvironmentId;
use events::access::Permission;
use leptos::prelude::*;
use manifests::Kind;

use crate::address::Address;
use crate::overview::practice_environment;
use crate::ui::frame::use_here;
use crate::ui::parts::Card;
use crate::ui::requests::{self, Remote};

/// Leads a new game to its first published event. Each step follows from the game's state.
#[component]
pub fn FirstSteps() -> impl IntoView {
    let here = use_here();
    let practice = Memo::new(move |_| {
        let game = here.game().filter(|_| here.may(Permission::Edit))?;
        let practice = practice_environment(&game)?;
        Some((
            EnvironmentId { game: game.id.clone(), name: practice.id.clone() },
            practice.release > 0,
        ))
    });
    move || practice.get().map(|(practice, published)| view! { <Steps practice published /> })
}

#[component]
fn Steps(practice: EnvironmentId, published: bool) -> impl IntoView {
    let here = use_here();
    let practice = StoredValue::new(practice);
    let open = Remote::new(move || requests::open_changes(&practice.read_value()).all());
    let steps = move || {
        let practice = practice.get_value();
        let change = open.get()?.first().map(|change| change.id);
        let reached = if published { 3 } else { 1 + usize::from(change.is_some()) };
        let practise = format!(
            "You practise in {}, which has no players and needs no approval.",
            practice.name
        );
        let people = here.may(Permission::Administer).then_some(Address::People);
        let steps = [
            ("Create a game", "It has its environments, from development to production.", None, ""),
            (
                "Schedule an event",
                &practise,
                Some(Address::New(Kind::Event)),
                "Schedule your first event",
            ),
            (
                "Publish it",
                "Edits gather in a change. Read it over, then submit and publish it.",
                change.map(Address::Change),
                "Review and publish",
            ),
            (
                "Bring in your team",
                "Production needs a second person to approve, and game servers need a token.",
                people,
                "Invite people and issue tokens",
            ),
        ];
        let step = |(index, (title, text, to, label)): (
            usize,
            (&'static str, &str, Option<Address>, &'static str),
        )| {
            let button = to.filter(|_| index == reached).map(|to| {
                view! { <a class="button primary" href=to.within(&practice)>{label}</a> }
            });
            let done = index < reached;
            view! {
                <li class:done=done aria-current=(index == reached).then_some("step")>
                    <strong>{title} {done.then(|| view! { <span class="unseen">" (done)"</span> })}</strong>
                    <p class="muted">{text.to_owned()}</p>
                    {button}
                </li>
            }
        };
        Some(steps.into_iter().enumerate().map(step).collect_view())
    };
    let title = if published { "Your first release is out" } else { "Publish your first event" };
    let link = move |to: Address, words: &'static str| {
        view! { <a href=to.within(&practice.read_value())>{words}</a> }
    };
    view! {
        <Card title>
            <ol class="first-steps">{steps}</ol>
            <p class="muted">
                "To plan a whole season, " {link(Address::New(Kind::Settings), "list your regions")} ", "
                {link(Address::ImportOf(Kind::Item), "import your items")} " and "
                {link(Address::New(Kind::Season), "add the season")} ". Its pass and its shop can then name them."
            </p>
        </Card>
    }
}
