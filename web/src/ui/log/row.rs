use api::IndexedEvent;
use events::Actor;
use leptos::prelude::*;

use crate::address::Address;
use crate::ui::clock::Time;
use crate::ui::frame::use_here;
use crate::ui::parts::{Copyable, Loaded};
use crate::ui::requests::{self, Remote};
use crate::ui::session::use_staff;

/// An event in words. For those who audit, it opens to the line that an export holds.
#[component]
pub fn EventRow(event: IndexedEvent, audits: bool) -> impl IntoView {
    let here = use_here();
    let staff = use_staff();
    let IndexedEvent {
        position, time, r#type, actor, environment, change, summary, person, ..
    } = event;
    let elsewhere = environment
        .as_ref()
        .filter(|environment| **environment != here.id())
        .map(|environment| format!(" · {environment}"));
    // The log holds no names, so the summary has the person's id, which is replaced here.
    let summary = move || match person {
        Some(user) => summary.replacen(&user.to_string(), &staff.name(Actor::User(user)), 1),
        None => summary.clone(),
    };
    let summary = match change.zip(environment) {
        Some((change, environment)) => {
            view! { <a href=Address::Change(change).within(&environment)>{summary}</a> }.into_any()
        }
        None => summary.into_any(),
    };
    let open = RwSignal::new(false);
    let toggle = audits.then(|| {
        view! {
            <button
                class="quiet small"
                aria-expanded=move || open.get().to_string()
                on:click=move |_| open.set(!open.get())
            >
                "Raw entry"
            </button>
        }
    });
    view! {
        <tr>
            <td class="main">
                <p><strong>{move || staff.name(actor)}</strong> " " {summary}</p>
                <p class="muted small">
                    {format!("#{position} · ")} <code>{r#type}</code> {elsewhere} " " {toggle}
                </p>
            </td>
            <td class="muted nowrap"><Time at=time /></td>
        </tr>
        <Show when=move || open.get()>
            <tr class="raw"><td class="main" colspan="2"><RawEntry position /></td></tr>
        </Show>
    }
}

#[component]
fn RawEntry(position: u64) -> impl IntoView {
    let remote = Remote::new(move || async move {
        let lines = requests::export_line(position).await?.items;
        Ok(lines.first().and_then(|line| serde_json::to_string(line).ok()).unwrap_or_default())
    });
    let proof = Remote::new(move || async move {
        Ok(manifests::json::canonical(&requests::inclusion_proof(position).await?))
    });
    view! {
        <div class="stack">
            <Loaded remote let:text><Copyable text /></Loaded>
            <p class="muted small">"The proof that it is in the signed log:"</p>
            <Loaded remote=proof let:text><Copyable text /></Loaded>
        </div>
    }
}
