use std::collections::{BTreeMap, BTreeSet};

use api::{ChangeSummary, ChangeView, Publication};
use events::event::AcceptedRisk;
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use manifests::time::Moment;
use manifests::{Ref, counted};

use crate::changes::{Risk, RiskGroup, refs_in, risk_groups, risks, sentence};
use crate::ui::catalogue::Names;
use crate::ui::clock::InstantField;
use crate::ui::frame::use_here;
use crate::ui::parts::{
    Badge, Binding, Dialog, DialogButtons, Form, LocalPages, TextArea, Tick, Tone,
};
use crate::ui::requests::{self, Remote, Submission};

/// How many risks are spelled out, of those that share a reason.
const EXAMPLES: usize = 3;
const RISKS_ON_A_PAGE: usize = 10;

/// Says where the change is going and when, and takes reasons for its risks.
#[component]
pub fn PublishDialog(change: Signal<ChangeView>, on_close: Callback<()>) -> impl IntoView {
    let ChangeSummary { id, digest, title, .. } = change.read_untracked().summary.clone();
    let here = use_here();
    let submission = Submission::new();
    let title = format!("Publish “{title}”?");
    let is_stale = Memo::new(move |_| change.read().summary.digest != digest);
    let later = RwSignal::new(false);
    let at = RwSignal::new(None);
    let own = Memo::new(move |_| risks(&change.read().findings));
    let freezes = Remote::new(move || requests::freezes(&here.id()).all());
    // Publishing at another time can bring other risks. The dialog works out a freeze by itself,
    // and learns of the rest from the server's refusal.
    let refused = Memo::new(move |earlier: Option<&BTreeMap<_, _>>| {
        let mut refused = earlier.cloned().unwrap_or_default();
        refused
            .extend(submission.problem().into_iter().flat_map(|problem| risks(&problem.findings)));
        refused
    });
    let known = Memo::new(move |_| {
        let mut known: BTreeMap<_, _> = own.get().into_iter().chain(refused.get()).collect();
        if let Some((at, freezes)) = at.get().filter(|_| later.get()).zip(freezes.get()) {
            let around = freezes
                .iter()
                .map(|freeze| &freeze.terms)
                .filter(|terms| (terms.start..terms.end).contains(&at));
            known.insert(
                Risk { code: "freeze".into(), reference: None },
                around.map(|terms| format!("that is in the freeze “{}”", terms.name)).collect(),
            );
            known.retain(|_, messages| !messages.is_empty());
        }
        known
    });
    let reasons = RwSignal::<BTreeMap<Risk, String>>::default();
    let groups = Memo::new(move |_| risk_groups(known.get()));
    let names = Names::load_in(change, move || {
        refs_of(groups.read().iter().flat_map(|group| group.risks.iter().take(EXAMPLES)))
    });
    let field = move |RiskGroup { key, risks }| {
        let count = risks.len();
        let rest = (count > EXAMPLES).then(|| {
            let text = format!(
                "And {} like these. One reason accepts all {count}.",
                counted(count - EXAMPLES, "more risk")
            );
            let is_open = RwSignal::new(false);
            let rest = risks[EXAMPLES..].to_vec();
            let all = move || {
                let risks = is_open.get().then(|| rest.clone())?;
                Some(view! { <PagedRisks change risks /> })
            };
            view! {
                <button
                    type="button"
                    class="disclosure"
                    aria-expanded=move || is_open.get().to_string()
                    on:click=move |_| is_open.set(!is_open.get())
                >
                    <strong>{text}</strong>
                </button>
                {all}
            }
        });
        let read = key.clone();
        let reason = Binding::new(
            move || reasons.read().get(&read).cloned().unwrap_or_default(),
            move |text| drop(reasons.write().insert(key.clone(), text)),
        );
        view! {
            {risks.into_iter().take(EXAMPLES).map(|risk| in_words(risk, names)).collect_view()}
            {rest}
            <TextArea label="Why is this acceptable?" value=reason hint="The log keeps this." />
        }
    };
    let publish =
        move || {
            let at = at.get().filter(|_| later.get()).map(Moment);
            if is_stale.get() || later.get() && at.is_none() {
                return;
            }
            let mut accept = Vec::new();
            for RiskGroup { key, risks } in groups.get() {
                let Some(reason) = reasons.read().get(&key).cloned() else { continue };
                accept.extend(risks.into_iter().map(|(Risk { code, reference }, _)| {
                    AcceptedRisk { code, reference, reason: reason.clone() }
                }));
            }
            let call = requests::publish(id, &Publication { digest: Some(digest), accept, at });
            submission.send(call, move |_| on_close.run(()));
        };
    let effect = move || {
        let audience = if here.is_production() { ", which players are in," } else { "" };
        let when = if later.get() { "then, if it still passes its checks" } else { "at once" };
        format!("The game servers of {}{audience} get it {when}.", here.id())
    };
    let buttons = move || {
        let confirm = format!(
            "{} {}",
            if later.get() { "Schedule for" } else { "Publish to" },
            here.id().name
        );
        match is_stale.get() {
            false => view! { <DialogButtons confirm danger=here.is_production() on_cancel=on_close /> }.into_any(),
            true => view! {
                <p class="notice danger" role="alert">"Someone has edited this change since you chose Publish. Read it again first."</p>
                <div class="buttons"><button type="button" on:click=move |_| on_close.run(())>"Close"</button></div>
            }
            .into_any(),
        }
    };
    let overtaking_warnings = move || {
        let change = change.read();
        let warnings =
            change.findings.iter().filter(|finding| finding.code == "overtakes-scheduled");
        warnings
            .map(|finding| view! { <p class="notice caution">{sentence(&finding.message)}</p> })
            .collect_view()
    };
    // Enter on a checkbox submits the form, which would publish at once. So it toggles the checkbox
    // instead.
    let tick_on_enter = move |event: KeyboardEvent| {
        if event.key() == "Enter" {
            event.prevent_default();
            later.update(|later| *later = !*later);
        }
    };
    view! {
        <Dialog title on_close>
            <Form submission on_submit=publish>
                <div class="chips" on:keydown=tick_on_enter>
                    <Tick label="At a set time" checked=later on_change=move |on| later.set(on) />
                </div>
                <Show when=move || later.get()><InstantField label="Publish at" value=at path="/at" /></Show>
                <p>{effect}</p>
                {overtaking_warnings}
                {move || groups.get().into_iter().map(field).collect_view()}
                {buttons}
            </Form>
        </Dialog>
    }
}

#[component]
fn PagedRisks(change: Signal<ChangeView>, risks: Vec<(Risk, Vec<String>)>) -> impl IntoView {
    let pages = LocalPages::new(RISKS_ON_A_PAGE, Signal::stored(risks.len()));
    let shown = Signal::derive(move || pages.of(&risks));
    let names = Names::load_in(change, move || refs_of(shown.get().iter()));
    let lines = move || shown.get().into_iter().map(|risk| in_words(risk, names)).collect_view();
    view! { {lines} {pages.buttons()} }
}

fn in_words((risk, messages): (Risk, Vec<String>), names: Names) -> AnyView {
    let described = move || {
        messages.iter().map(|message| names.in_sentence(message)).collect::<Vec<_>>().join(" ")
    };
    let name = move || risk.reference.as_ref().map(|reference| names.name(reference) + ": ");
    view! { <p><Badge tone=Tone::Danger text="risk" /> " " <strong>{name}</strong> {described}</p> }
        .into_any()
}

/// The manifests that `risks` are about, or that their messages mention.
fn refs_of<'a>(risks: impl Iterator<Item = &'a (Risk, Vec<String>)>) -> BTreeSet<Ref> {
    let mut refs = BTreeSet::new();
    for (risk, messages) in risks {
        refs.extend(risk.reference.clone());
        refs.extend(messages.iter().flat_map(|message| refs_in(message)));
    }
    refs
}
