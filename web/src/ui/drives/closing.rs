//! What stands between a drive and its sign-off, and the proof of it afterwards.

use api::{ObstacleCode, Statement};
use events::access::Permission;
use leptos::prelude::*;
use manifests::counted;

use super::Drive;
use super::forms::LedgerAction;
use crate::address::Address;
use crate::ui::clock::Time;
use crate::ui::parts::{Badge, Card, Copyable, Tone};
use crate::ui::requests::{self, Remote};
use crate::ui::session::use_staff;

const NEEDS: [(ObstacleCode, &str); 4] = [
    (ObstacleCode::Coverage, "Every store's reports cover every day."),
    (ObstacleCode::Rate, "Every currency has a rate and a source."),
    (ObstacleCode::Decision, "No decision is open."),
    (ObstacleCode::Outstanding, "Nothing is outstanding."),
];

pub fn checklist(
    drive: Drive,
    statement: &Statement,
    open_dialog: RwSignal<Option<LedgerAction>>,
) -> AnyView {
    let item = |tone, text: &'static str, message: &str| view! { <li><Badge tone text /><div>{message.to_owned()}</div></li> };
    let of_need = |(code, met): (ObstacleCode, &str)| {
        let open: Vec<_> = statement
            .obstacles
            .iter()
            .filter(|obstacle| obstacle.code == code)
            .map(|obstacle| item(Tone::Caution, "open", &obstacle.message))
            .collect();
        if open.is_empty() { vec![item(Tone::Good, "ok", met)] } else { open }
    };
    let warnings = statement.warnings.iter().map(|warning| item(Tone::Info, "note", warning));
    let items = NEEDS.into_iter().flat_map(of_need).chain(warnings).collect_view();
    let staff = use_staff();
    let digest = statement.digest;
    let (title, foot) = match statement.sign_off {
        Some(sign_off) => {
            let foot = view! { <p>"By " <strong>{move || staff.name(sign_off.by)}</strong> ", " <Time at=sign_off.at /> ". A later entry reopens it."</p> };
            ("Signed off", foot.into_any())
        }
        None => {
            let reason = match drive.may(Permission::Audit) {
                false => Some("This takes the auditor or admin role."),
                true => {
                    (!statement.obstacles.is_empty()).then_some("Not while anything above is open.")
                }
            };
            let button = view! {
                <div class="buttons">
                    <button class="primary" disabled=reason.is_some() on:click=move |_| open_dialog.set(Some(LedgerAction::SignOff(digest)))>"Sign off"</button>
                    <span class="muted small">{reason}</span>
                </div>
            };
            ("Before sign-off", button.into_any())
        }
    };
    view! { <Card title><ul class="items tight checklist">{items}</ul>{foot}</Card> }.into_any()
}

pub fn proof(drive: Drive, statement: &Statement) -> AnyView {
    let summary = Remote::new(move || requests::drive(&drive.id()));
    let log = drive.here.link(&Address::LogOf(drive.id().reference()));
    let about = move || {
        summary.get().map(|summary| {
            let page = format!("/public/{}/drives/{}", drive.here.id(), summary.id);
            view! {
                <p>"This statement follows from " <a href=log.clone()>{counted(summary.events, "event")}</a> " in the signed log."</p>
                {summary.public.then(|| view! { <p><a href=page rel="external">"The public page"</a></p> })}
            }
        })
    };
    let evidence = drive.may(Permission::Audit).then(|| {
        let address = |sources| requests::drive_path(&drive.id(), &format!("evidence?sources={sources}"));
        view! {
            <p><a href=address(false) download rel="external">"Download the evidence"</a> ", or " <a href=address(true) download rel="external">"with the stores’ files"</a> "."</p>
            <p class="muted small">"Unzip it and run " <code>"almanac audit verify"</code> ". It shows nothing else of the game."</p>
        }
    });
    let text = statement.digest.to_string();
    view! { <Card title="Proof">{about}{evidence}<p class="muted small">"The statement’s digest:"</p><Copyable text /></Card> }.into_any()
}
