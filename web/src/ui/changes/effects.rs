//! What players will get once a change is published, as the server works it out.

use api::{Amendment, ChangeState, ChangeView, ManifestEffect, Page, Showing, Showings};
use events::access::Permission;
use leptos::prelude::*;
use manifests::{Kind, counted};

use super::targeting::targeting_lines;
use crate::address::Address;
use crate::changes::first_appearance;
use crate::remedies::{left_behind, retire_label};
use crate::time::WallClock;
use crate::ui::catalogue::{Names, mentioned_in};
use crate::ui::clock::{now, use_clock};
use crate::ui::frame::use_here;
use crate::ui::parts::{Badge, Card, Loaded, ProblemNotice, Tone};
use crate::ui::requests::{self, Remote, Submission};

const AT_FIRST: usize = 20;
const AT_EACH_CLICK: usize = 100;

/// The effects of an open change. A closed change shows none: it is either on the timeline already
/// or never will be.
#[component]
pub fn PlayerEffects(change: Signal<ChangeView>) -> impl IntoView {
    view! {
        <Show when=move || change.read().summary.state.is_open()>
            <Card title="What players will get">
                <Retirement change />
                <EffectList change />
                <p><TimelineLink change /></p>
            </Card>
        </Show>
    }
}

#[component]
pub fn TimelineLink(change: Signal<ChangeView>) -> impl IntoView {
    let here = use_here();
    let day = move || first_appearance(&change.read(), now()).date_naive();
    let href = move || here.link(&Address::TimelineAround(day()));
    view! { <a href=href>"See it on the timeline"</a> }
}

#[component]
fn EffectList(change: Signal<ChangeView>) -> impl IntoView {
    let clock = use_clock();
    let id = change.read_untracked().summary.id;
    let wanted = RwSignal::new(AT_FIRST);
    let remote = Remote::new(move || requests::effects(id).first(wanted.get()));
    let names = Names::load_in(change, move || {
        let mentioned = remote.with(|page| {
            let pairs = page.items.iter().flat_map(|effect| &effect.overrides);
            mentioned_in(pairs.flat_map(|pair| pair.before.iter().chain(&pair.after)))
        });
        mentioned.unwrap_or_default()
    });
    let list = move |page: Page<ManifestEffect>| {
        if page.items.is_empty() {
            return view! { <p class="muted">"Players will get the same as they do now."</p> }
                .into_any();
        }
        let wall = clock.wall();
        let rows = page.items.iter().map(|effect| row(effect, &wall, names)).collect_view();
        // Beside a table, a long list scrolls in place, so that the review stays short.
        let is_long = change.read_untracked().summary.manifests > super::diff::MOST_AS_CARDS;
        let tabindex = is_long.then_some("0");
        view! { <ul class="ruled close" class:long=is_long tabindex=tabindex aria-label="Effects">{rows}</ul> }
            .into_any()
    };
    let has_more = move || remote.with(|page| page.next.is_some()) == Some(true);
    view! {
        <Loaded remote children=list />
        <Show when=has_more>
            <button class="more" on:click=move |_| *wanted.write() += AT_EACH_CLICK>"Show more effects"</button>
        </Show>
    }
}

fn row(effect: &ManifestEffect, wall: &WallClock, names: Names) -> AnyView {
    let ManifestEffect { lost, gained, kept, .. } = effect;
    // Phases are shown only if a lost and a gained window differ in nothing else.
    let with_phases = lost.first.iter().any(|old| {
        gained.first.iter().any(|new| old.window == new.window && old.phases != new.phases)
    });
    let lines = |tone: Tone, label: &'static str, showings: &Showings| {
        let mut described: Vec<_> =
            showings.first.iter().map(|showing| describe(showing, with_phases, wall)).collect();
        let rest = showings.count - described.len();
        described.extend((rest > 0).then(|| counted(rest, "more window")));
        let line = |text| view! { <p><Badge tone text=label /> " " {text}</p> };
        described.into_iter().map(line).collect_view()
    };
    let is_alike = lost.count + gained.count == 0;
    // A raised rollout takes nothing from anyone, so its windows are not called lost.
    let is_raised = !effect.rollouts.is_empty()
        && effect.rollouts.iter().all(|rollout| rollout.keeps_everyone)
        && lost.count == gained.count
        && lost.first.iter().zip(&gained.first).all(|(old, new)| old.window == new.window);
    let compared = match is_raised {
        true => [lines(Tone::Plain, "was", lost), lines(Tone::Info, "becomes", gained)],
        false => [lines(Tone::Danger, "loses", lost), lines(Tone::Good, "gains", gained)],
    };
    // A segment has no windows, and a target's own say nothing of what an override does to it.
    let tells_windows =
        effect.reference.kind != Kind::Segment && (!is_alike || effect.overrides.is_empty());
    let windows =
        tells_windows.then(|| (compared, is_alike.then(|| lines(Tone::Plain, "keeps", kept))));
    let followed =
        effect.compared_until.map(|until| format!(" Compared up to {}.", wall.format(until)));
    let cause = (!effect.written).then_some(" · not in this change, but affected by it");
    view! {
        <li>
            <p>
                <strong>{effect.name.clone()}</strong>
                <span class="muted">" · " {effect.reference.kind.label()} {cause}</span>
            </p>
            <p class="muted">{effect_in_words(effect)} {followed}</p>
            {targeting_lines(effect, names)}
            {windows}
        </li>
    }
    .into_any()
}

fn effect_in_words(effect: &ManifestEffect) -> String {
    let Some(after) = &effect.after else { return "Removed.".into() };
    let when = &after.when;
    match &effect.before {
        _ if after.stopped => "A stop keeps it off the air.".into(),
        None if effect.reference.kind == Kind::Segment => "New.".into(),
        Some(_)
            if effect.condition.is_some()
                || effect.reference.kind == Kind::Segment && !effect.segments.is_empty() =>
        {
            "Other players will be in it.".into()
        }
        None => format!("New. {when}."),
        Some(before) if before.stopped => format!("A stop no longer keeps it off the air. {when}."),
        Some(before) if before.when != *when => format!("Was: {}. Becomes: {when}.", before.when),
        Some(_) if effect.written && effect.lost.count + effect.gained.count == 0 => {
            format!("Its content changes. {when}.")
        }
        Some(_) => format!("{when}."),
    }
}

fn describe(showing: &Showing, with_phases: bool, wall: &WallClock) -> String {
    let undated = if showing.on_demand { "Whenever it is started" } else { "At all times" };
    let mut parts =
        vec![showing.window.map_or(undated.into(), |window| wall.format_extent(&window))];
    let phases = showing.phases.iter().filter(|_| with_phases);
    parts.extend(
        phases.map(|phase| format!("{} {}", phase.name, wall.format_extent(&phase.extent))),
    );
    parts.extend(
        showing.audience.as_ref().map(|audience| format!("only for {}", wall.in_text(audience))),
    );
    parts.extend(showing.reveal_at.map(|at| format!("under embargo until {}", wall.format(at))));
    parts.join(" · ")
}

/// Offers to remove the manifests that the change leaves without a rotation.
#[component]
fn Retirement(change: Signal<ChangeView>) -> impl IntoView {
    let here = use_here();
    let submission = Submission::new();
    let left = Memo::new(move |_| left_behind(&change.read().findings));
    let retire = move |_| {
        let amendment = Amendment { remove: left.get_untracked(), ..Amendment::default() };
        submission.send(requests::amend(change.read_untracked().summary.id, &amendment), |_| ());
    };
    let consequence = move || {
        let is_draft = change.read().summary.state == ChangeState::Draft;
        (!is_draft).then_some(" Retiring returns this change to draft.")
    };
    view! {
        <Show when=move || !left.read().is_empty() && here.may(Permission::Edit)>
            <div class="notice caution stack">
                <p>"What no rotation holds is available at once, and for good." {consequence}</p>
                {move || submission.problem().map(|problem| view! { <ProblemNotice problem /> })}
                <div class="buttons">
                    <button type="button" on:click=retire>{move || retire_label(&left.read())}</button>
                </div>
            </div>
        </Show>
    }
}
