//! The queue of tie-ins, and their pictures.

use std::collections::BTreeSet;

use api::{ChangeView, Excerpt, Expiry, Problem, SignOff, TieInView};
use events::{Actor, ChangeId, EnvironmentId};
use leptos::prelude::*;
use manifests::kinds::Licence;
use manifests::{Digest, Kind, listed};

use super::changes::StateBadge;
use super::clock::Time;
use super::frame::{EditorLink, use_here};
use super::parts::{Badge, Choice, Empty, Filters, Heading, Loaded, Tone, export_links};
use super::requests::{self, Remote};
use super::session::use_staff;
use crate::address::Address;

#[component]
pub fn TieInsPage() -> impl IntoView {
    let here = use_here();
    let remote = Remote::new(move || requests::tie_ins(&here.id()).all());
    let partner = Filters::bind("partner");
    let platform = Filters::bind("platform");
    let choice = move |label, value, any: &'static str, of: fn(&TieInView) -> Option<String>| {
        move || {
            let all: BTreeSet<_> = remote.get().iter().flatten().filter_map(of).collect();
            let options = [(String::new(), any.into())]
                .into_iter()
                .chain(all.into_iter().map(|name| (name.clone(), name)));
            view! { <Choice label value options=options.collect() /> }
        }
    };
    let empty = Filters::new(&["partner", "platform"]).empty(|| {
        view! { <Empty title="No tie-in yet">"Cosmetics made with a partner are signed off here."</Empty> }
    });
    let queue = move |mut all: Vec<TieInView>| {
        all.retain(|tie_in| {
            let platforms = platform.given().zip(tie_in.platform.clone());
            partner.given().is_none_or(|wanted| wanted == tie_in.partner)
                && platforms.is_none_or(|(wanted, own)| wanted == own.as_str())
        });
        if all.is_empty() {
            return empty.run();
        }
        let (waiting, published): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|tie_in| tie_in.change.is_some());
        let part = |(title, tie_ins): (&'static str, Vec<TieInView>)| {
            let cards: Vec<_> =
                tie_ins.into_iter().map(|tie_in| view! { <TieInCard tie_in /> }).collect();
            (!cards.is_empty())
                .then(|| view! { <h2>{title}</h2> <div class="tie-ins">{cards}</div> })
        };
        [("In a change", waiting), ("Published", published)].map(part).into_any()
    };
    view! {
        <Heading title="Tie-in queue">
            <EditorLink to=Address::New(Kind::TieIn) label="+ New tie-in" primary=true />
        </Heading>
        <div class="filters" role="search">
            {choice("Partner", partner, "Any partner", |tie_in| Some(tie_in.partner.clone()))}
            {choice("Platform", platform, "Any platform", |tie_in| tie_in.platform.as_ref().map(ToString::to_string))}
        </div>
        <Loaded remote children=queue />
        {export_links(&requests::tie_ins(&here.id()))}
    }
}

async fn touched_by(
    environment: EnvironmentId,
    change: ChangeId,
) -> Result<Vec<TieInView>, Problem> {
    let mut touched = requests::tie_ins(&environment).all().await?;
    touched.retain(|tie_in| tie_in.change.as_ref().is_some_and(|own| own.id == change));
    if !touched.is_empty() {
        let kind = Some(Kind::TieIn.to_string());
        let tie_ins = Excerpt { kind, limit: Some(1000), ..Excerpt::default() };
        let written = requests::change(change, &tie_ins).await?.put;
        touched.retain(|tie_in| written.iter().all(|put| put.reference != tie_in.reference));
    }
    Ok(touched)
}

/// For a review page: the tie-ins that the change affects but does not itself write.
#[component]
pub fn TouchedTieIns(change: Signal<ChangeView>) -> impl IntoView {
    let here = use_here();
    let id = change.read_untracked().summary.id;
    let remote = Remote::new(move || touched_by(here.id(), id));
    move || {
        let touched = remote.get()?;
        let card = |touched| {
            let tie_in = TieInView { change: None, ..touched };
            view! { <TieInCard tie_in /> }
        };
        let cards: Vec<_> = touched.into_iter().map(card).collect();
        (!cards.is_empty()).then(
            || view! { <h2>"Tie-ins that it bears on"</h2> <div class="tie-ins">{cards}</div> },
        )
    }
}

#[component]
fn TieInCard(tie_in: TieInView) -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let TieInView {
        reference,
        name,
        partner,
        platform,
        approval_ticket,
        licence,
        expiry,
        artwork,
        stopped,
        embargoed,
        removed,
        change,
    } = tie_in;
    let address =
        change.as_ref().map_or(Address::Manifest(reference), |change| Address::Change(change.id));
    let state = change.as_ref().map(|change| view! { <StateBadge state=change.state /> });
    let about = change.clone().map(|change| {
        move || {
            format!("Change {}, “{}”, by {}", change.id, change.title, staff.names(&change.authors))
        }
    });
    let warnings = [
        stopped.then_some((Tone::Danger, "stopped")),
        removed.then_some((Tone::Danger, "to be removed")),
        embargoed.then_some((Tone::Plain, "embargoed")),
        (expiry == Some(Expiry::Soon)).then_some((Tone::Caution, "licence ends soon")),
        (expiry == Some(Expiry::Expired)).then_some((Tone::Danger, "licence has ended")),
    ];
    let warnings = warnings
        .into_iter()
        .flatten()
        .map(|(tone, text)| view! { <Badge tone text /> })
        .collect_view();
    let Licence { start, end, regions } = licence;
    let edge = |label: &'static str, at: Option<_>| {
        at.map(|at| view! { <tr><th scope="row">{label}</th><td><Time at /></td></tr> })
    };
    let regions = if regions.is_empty() { "All".into() } else { listed(regions, "and") };
    let sign_off = move |SignOff { capacity, by }| {
        let by = match by {
            Some(user) => (move || staff.name(Actor::User(user))).into_any(),
            None => view! { <Badge tone=Tone::Caution text="waiting" /> }.into_any(),
        };
        view! { <tr><th scope="row">{format!("Sign-off for {capacity}")}</th><td>{by}</td></tr> }
    };
    view! {
        <section class="card">
            <header>
                <h3><a class="name" href=here.link(&address)>{name}</a></h3>
                <div class="chips">{state} {warnings}</div>
            </header>
            {about.map(|text| view! { <p class="muted small">{text}</p> })}
            {(!artwork.is_empty()).then(|| view! {
                <div class="gallery">{artwork.into_iter().map(|hash| view! { <Picture hash /> }).collect_view()}</div>
            })}
            <table>
                <tbody>
                    <tr><th scope="row">"Partner"</th><td>{partner}</td></tr>
                    <tr><th scope="row">"Platform"</th><td>{platform.map_or("All".into(), |platform| platform.to_string())}</td></tr>
                    <tr><th scope="row">"Regions"</th><td>{regions}</td></tr>
                    <tr><th scope="row">"Ticket"</th><td>{approval_ticket}</td></tr>
                    {edge("Licensed from", start)}
                    {edge("Licensed until", end)}
                    {change.into_iter().flat_map(|change| change.sign_offs).map(sign_off).collect_view()}
                </tbody>
            </table>
        </section>
    }
}

/// A smaller copy that links to the whole picture.
#[component]
pub fn Picture(hash: Digest) -> impl IntoView {
    let href = requests::artwork_address(&use_here().id().game, hash);
    let preview = format!("{href}/preview");
    let label = format!("Picture {}", hash.short());
    view! {
        <a class="picture" href=href target="_blank" title=format!("SHA-256 {hash}")>
            <img loading="lazy" alt=label src=preview />
        </a>
    }
}
