use api::Statement;
use events::access::Permission;
use leptos::prelude::*;
use projections::charity::words;

use super::forms::{EntryDialog, LedgerAction};
use super::list::stage;
use super::{Drive, chart, closing, entries, figures};
use crate::address::Address;
use crate::ui::parts::{Heading, Ready};
use crate::ui::requests::{self, Remote};

#[component]
pub fn DrivePage() -> impl IntoView {
    Drive::keyed(|drive| {
        let remote = Remote::new(move || requests::statement(&drive.id()));
        view! {
            <a class="back" href=drive.here.link(&Address::Drives)>"Charity drives"</a>
            <Ready remote children=move |statement| ledger(drive, statement) />
        }
        .into_any()
    })
}

/// The drive's page. Its dialog stands outside the part that is redrawn, so that a colleague's
/// entry does not close it.
fn ledger(drive: Drive, statement: Signal<Statement>) -> AnyView {
    let open_dialog = RwSignal::new(None);
    let body = move || {
        let current = statement.read();
        view! {
            {heading(drive, &current, open_dialog)}
            {figures::tiles(drive, &current)}
            <div class="columns">
                <div class="stack">
                    {chart::card(drive, &current)}
                    {figures::by_store(drive, &current)}
                    {entries::questions(drive, &current, open_dialog)}
                    {entries::reports(drive, &current, open_dialog)}
                    {entries::remittances(drive, &current, open_dialog)}
                    {entries::rates(drive, &current, open_dialog)}
                </div>
                <aside class="stack">
                    {closing::checklist(drive, &current, open_dialog)}
                    {figures::beneficiaries(&current)}
                    {closing::proof(drive, &current)}
                </aside>
            </div>
        }
        .into_any()
    };
    let dialog = move || {
        let entry = open_dialog.get()?;
        let on_close = Callback::new(move |()| open_dialog.set(None));
        Some(untrack(|| {
            view! { <EntryDialog drive entry statement=statement.get() on_close /> }.into_any()
        }))
    };
    (body, dialog).into_any()
}

fn heading(
    drive: Drive,
    statement: &Statement,
    open_dialog: RwSignal<Option<LedgerAction>>,
) -> AnyView {
    let terms = statement.terms.clone();
    let sign_off = statement.sign_off;
    let about = format!("{} · {}", words::promise(&terms), words::window(&terms));
    let address =
        move |format| requests::drive_path(&drive.id(), &format!("statement?format={format}"));
    let recording = drive.may(Permission::Record).then(|| {
        view! {
            <button on:click=move |_| open_dialog.set(Some(LedgerAction::Remittance))>"Record remittance"</button>
            <a class="button primary" href=drive.here.link(&Address::DriveImport(drive.id().id))>"Import store report"</a>
        }
    });
    view! {
        <Heading title=terms.name.clone() aside=move || stage(&terms, sign_off)>
            <a class="button" href=address("html") rel="external" target="_blank">"Statement"</a>
            <a class="button" href=address("csv") rel="external" download>"As CSV"</a>
            {recording}
        </Heading>
        <p class="muted promise">{about}</p>
    }
    .into_any()
}
