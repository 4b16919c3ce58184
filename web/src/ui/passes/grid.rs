use std::collections::BTreeSet;

use api::{ManifestFilter, PastedTiers, TierPaste};
use leptos::prelude::*;
use manifests::{Finding, Kind, Severity, counted};
use serde_json::Value;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, HtmlElement, KeyboardEvent};

use super::curve::XpCurve;
use crate::changes::sentence;
use crate::passes::{self, Column, Items};
use crate::ui::frame::{Draft, Here, use_draft, use_here};
use crate::ui::parts::ProblemNotice;
use crate::ui::requests::{self, Remote, Submission};

/// What every cell needs.
#[derive(Clone, Copy)]
struct Grid {
    here: Here,
    draft: Draft,
    tiers: Signal<Value>,
    items: Memo<Items>,
    xp_per_tier: Signal<Option<u64>>,
    findings: Signal<Vec<Finding>>,
    on_change: Callback<Value>,
    reading: Submission,
    /// A paste that waits for the user to agree to what it leaves out.
    held: RwSignal<Option<PastedTiers>>,
    note: RwSignal<Option<Note>>,
}

/// What the last paste or copy did.
#[derive(Clone)]
struct Note {
    message: String,
    /// The tiers from before a paste.
    before: Option<Value>,
    /// The last tier of a pasted table that may be the whole pass, if the pass has more tiers than
    /// that.
    last_tier: Option<usize>,
}

impl Grid {
    fn with_tiers<T>(self, look: impl FnOnce(&[Value]) -> T) -> T {
        self.tiers.with(|tiers| look(tiers.as_array().map_or(&[], Vec::as_slice)))
    }

    fn edit(self, change: impl FnOnce(&mut Vec<Value>)) {
        let mut tiers = self.with_tiers(<[Value]>::to_vec);
        change(&mut tiers);
        self.note.set(None);
        self.on_change.run(tiers.into());
    }

    /// Sends pasted cells to the server, which reads them as it does an import. A paste of a single
    /// cell is left to the browser.
    fn paste(self, event: &ClipboardEvent, row: usize, column: Column) {
        let text = event.clipboard_data().and_then(|data| data.get_data("text/plain").ok());
        let Some(text) = text.filter(|text| text.trim_end().contains(['\t', '\n'])) else { return };
        event.prevent_default();
        let paste = TierPaste {
            text,
            tier: u16::try_from(row + 1).ok(),
            column: column.into(),
            totals: self.with_tiers(|tiers| passes::totals(tiers, self.xp_per_tier.get())),
            change: self.draft.id(),
        };
        self.held.set(None);
        self.reading.send(
            requests::paste_tiers(&self.here.id(), &paste),
            move |pasted: PastedTiers| {
                if pasted.left_out.is_empty() {
                    untrack(|| self.accept(&pasted));
                } else {
                    self.held.set(Some(pasted));
                }
            },
        );
    }

    fn accept(self, pasted: &PastedTiers) {
        let before = self.tiers.get();
        let numbers: BTreeSet<_> = pasted.cells.iter().map(|cell| cell.tier).collect();
        let is_shorter = self.with_tiers(|tiers| numbers.len() < tiers.len());
        self.edit(|tiers| passes::paste(tiers, &pasted.cells));
        self.held.set(None);
        self.note.set(Some(Note {
            message: format!("Pasted {}.", counted(numbers.len(), "tier")),
            before: Some(before),
            last_tier: numbers.last().copied().filter(|_| pasted.is_whole && is_shorter),
        }));
    }

    /// Removes the tiers after `last`. Undo still goes back to before the paste.
    fn end_at(self, last: usize) {
        let before = self.note.get().and_then(|note| note.before);
        self.edit(|tiers| tiers.truncate(last));
        let message = format!("The pass now ends at tier {last}.");
        self.note.set(Some(Note { message, before, last_tier: None }));
    }

    fn copy(self) {
        let table = self.with_tiers(|tiers| passes::as_table(tiers, &self.items.read()));
        // Browsers keep the clipboard from a page that is served without HTTPS.
        let message = if window().is_secure_context() {
            drop(window().navigator().clipboard().write_text(&table));
            "Copied. Paste it into a spreadsheet."
        } else {
            "This browser allows copying only over HTTPS."
        };
        self.note.set(Some(Note { message: message.into(), before: None, last_tier: None }));
    }
}

#[component]
pub fn PassGrid(
    tiers: Signal<Value>,
    xp_per_tier: Signal<Option<u64>>,
    findings: Signal<Vec<Finding>>,
    on_change: Callback<Value>,
) -> impl IntoView {
    let here = use_here();
    let draft = use_draft();
    let known = Remote::new(move || {
        let kind = Some(Kind::Item.to_string());
        requests::summaries(
            &here.id(),
            &ManifestFilter { kind, change: draft.id(), ..Default::default() },
        )
        .all()
    });
    let items = Memo::new(move |_| {
        let all = known.get().into_iter().flatten();
        all.map(|item| (item.reference.id.to_string(), item.name)).collect::<Items>()
    });
    let grid = Grid {
        here,
        draft,
        tiers,
        items,
        xp_per_tier,
        findings,
        on_change,
        reading: Submission::without_refresh(),
        held: RwSignal::new(None),
        note: RwSignal::new(None),
    };
    let totals =
        Memo::new(move |_| grid.with_tiers(|tiers| passes::totals(tiers, xp_per_tier.get())));
    let options = move || {
        let items = items.read();
        items
            .iter()
            .map(|(id, _)| view! { <option value=items.label(id).to_owned() /> })
            .collect_view()
    };
    let add = move |count: usize| {
        grid.edit(|tiers| tiers.resize_with(tiers.len() + count, passes::new_tier));
    };
    let note = move || {
        let Note { message, before, last_tier } = grid.note.get()?;
        let undo = before.map(|before| {
            let undo =
                move |_| grid.edit(|tiers| *tiers = before.as_array().cloned().unwrap_or_default());
            view! { <button type="button" on:click=undo>"Undo"</button> }
        });
        let shorten = last_tier.map(|last| {
            let label = format!("Remove the tiers after {last}");
            view! { <button type="button" on:click=move |_| grid.end_at(last)>{label}</button> }
        });
        Some(view! { <span>{message}</span> {undo} {shorten} })
    };
    view! {
        <div class="pass-grid">
            <XpCurve totals />
            <p class="hint">
                "Pick an item, or write rewards such as “100 Credits; Winter Cloak”. Paste cells from a \
                 spreadsheet anywhere: rows with tier numbers go to those tiers."
            </p>
            {move || grid.reading.problem().map(|problem| view! { <ProblemNotice problem /> })}
            <HeldPaste grid />
            <div class="scroller">
                <table>
                    <thead>
                        <tr>
                            <th>"Tier"</th>
                            {Column::ALL.map(|column| view! { <th>{column.label()}</th> })}
                            <th class="end">"XP in all"</th>
                            <td />
                        </tr>
                    </thead>
                    // With no tiers there is still a row to type or paste into.
                    <tbody>
                        <For each=move || 0..totals.read().len().max(1) key=|row| *row let:row>
                            <Row grid row totals />
                        </For>
                    </tbody>
                </table>
            </div>
            <datalist id="pass-items">{options}</datalist>
            <div class="buttons">
                <button type="button" on:click=move |_| add(1)>"Add a tier"</button>
                <button type="button" on:click=move |_| add(10)>"Add ten"</button>
                <button type="button" on:click=move |_| grid.copy()>"Copy as a table"</button>
                <span class="buttons muted" role="status">{note}</span>
            </div>
        </div>
    }
}

#[component]
fn HeldPaste(grid: Grid) -> impl IntoView {
    move || {
        let pasted = grid.held.get()?;
        let left_out = pasted.left_out.iter().map(|part| view! { <li>{part.clone()}</li> });
        let left_out = left_out.collect_view();
        let is_empty = pasted.cells.is_empty();
        Some(view! {
            <div class="notice caution" role="alert">
                <p>"Nothing is pasted yet. These would be left out:"</p>
                <ul>{left_out}</ul>
                <div class="buttons">
                    <button type="button" disabled=is_empty on:click=move |_| grid.accept(&pasted)>"Paste the rest"</button>
                    <button type="button" on:click=move |_| grid.held.set(None)>"Do not paste"</button>
                </div>
            </div>
        })
    }
}

#[component]
fn Row(grid: Grid, row: usize, totals: Memo<Vec<u64>>) -> impl IntoView {
    let total = move || totals.read().get(row).map(|total| passes::grouped(*total));
    let remove = move |_| grid.edit(|tiers| drop(tiers.drain(row..tiers.len().min(row + 1))));
    view! {
        <tr>
            <th scope="row">{row + 1}</th>
            {Column::ALL.map(|column| view! { <Cell grid row column /> })}
            <td class="end muted">{total}</td>
            <td><button type="button" aria-label=format!("Remove tier {}", row + 1) on:click=remove>"×"</button></td>
        </tr>
    }
}

#[component]
fn Cell(grid: Grid, row: usize, column: Column) -> impl IntoView {
    // Each keystroke is written to the pass, so that a reload loses nothing. The cell shows the
    // typed text until it loses the focus, or "100 Credits" would become "100 × Credits" under the
    // caret.
    let typed = RwSignal::new(None::<String>);
    let text = Memo::new(move |_| {
        let items = grid.items.read();
        let typed = typed.get();
        let shown = grid.with_tiers(|tiers| {
            let tier = tiers.get(row)?;
            let typed = typed.filter(|typed| column.holds(tier, typed, &items));
            Some(typed.unwrap_or_else(|| column.text(tier, &items)))
        });
        shown.unwrap_or_default()
    });
    let path = format!("/tiers/{row}/{}", column.field());
    let finding = Memo::new(move |_| {
        grid.findings.read().iter().find(|finding| finding.path.contains(&path)).cloned()
    });
    let is_faulty =
        move || finding.read().as_ref().is_some_and(|finding| finding.severity == Severity::Error);
    let write = move |event| {
        let text = event_target_value(&event);
        grid.edit(|tiers| {
            tiers.resize_with(tiers.len().max(row + 1), passes::new_tier);
            column.write(&mut tiers[row], &text, &grid.items.read());
        });
        typed.set(Some(text));
    };
    let usual =
        move || grid.xp_per_tier.get().filter(|_| column == Column::Xp).map(|xp| xp.to_string());
    view! {
        <td class=column.field()>
            <input
                id=cell_id(row, column)
                aria-label=format!("Tier {} {}", row + 1, column.label())
                aria-invalid=move || is_faulty().to_string()
                autocomplete="off"
                list=(column != Column::Xp).then_some("pass-items")
                placeholder=usual
                prop:value=text
                on:input=write
                on:blur=move |_| drop(typed.try_set(None))
                on:keydown=move |event| step(&event, row, column)
                on:paste=move |event| grid.paste(event.unchecked_ref(), row, column)
            />
            {move || finding.get().map(|finding| view! { <p class="fault">{sentence(&finding.message)}</p> })}
        </td>
    }
}

fn cell_id(row: usize, column: Column) -> String {
    format!("tier-{row}-{}", column.field())
}

/// Enter goes down a tier and Shift+Enter up, as in a spreadsheet. Neither submits the form.
fn step(event: &KeyboardEvent, row: usize, column: Column) {
    // Picking from the list of items sends an event that has no key.
    if !event.has_type::<KeyboardEvent>() || event.key() != "Enter" {
        return;
    }
    event.prevent_default();
    let next = if event.shift_key() { row.wrapping_sub(1) } else { row + 1 };
    let cell = document().get_element_by_id(&cell_id(next, column));
    let _ = cell.map(|cell| cell.unchecked_into::<HtmlElement>().focus());
}
