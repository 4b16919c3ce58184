//! Chooses the control for a shape, and puts its label, hint and findings around it.

use std::sync::Arc;

use leptos::prelude::*;
use serde_json::Value;

use super::controls::{self, button, input};
use super::lens::{FieldFindings, Lens};
use super::state::look_up;
use super::{
    alteration, artwork, attributes, audience, codes, collections, condition, definition, picker,
    schedule,
};
use crate::editing::pointer::{is_blank, is_within};
use crate::editing::typed::{decimal, number, text, words};
use crate::editing::{Control, Member, Shape, Source};
use crate::ui::parts::Ready;
use crate::ui::passes::PassGrid;
use crate::ui::requests::Remote;

#[derive(Clone, Default)]
pub struct Caption {
    /// Empty for a field that its surroundings already name.
    pub label: String,
    pub hint: String,
    pub required: bool,
}

impl Caption {
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    pub fn with_hint(self, hint: &str) -> Self {
        Self { hint: hint.into(), ..self }
    }
}

pub fn member(parent: Lens, member: &Member) -> AnyView {
    let Member { key, label, required, shape } = member.clone();
    let lens = parent.child(key);
    let stays =
        required && parent.is_kept() && !matches!(shape.control, Control::Prose) && shape.is_wide();
    let caption = Caption { label, hint: shape.hint.clone(), required };
    let control = field(if stays { lens.kept() } else { lens }, shape, caption);
    if !lens.is_locked() {
        return control;
    }
    view! { <fieldset class="field locked" disabled>{control} <p class="hint">"An override cannot alter this."</p></fieldset> }
        .into_any()
}

/// The control for one value. A value that does not fit its shape is edited as JSON, so that
/// nothing is hidden or lost.
pub fn field(lens: Lens, shape: Arc<Shape>, caption: Caption) -> AnyView {
    let restarts = RwSignal::new(0);
    let form = shape.clone();
    // A field that has fallen back to JSON stays so until it is cleared, since swapping the control
    // during typing would lose the caret.
    let state = Memo::new(move |last: Option<&(u32, bool)>| {
        let round = restarts.get();
        (round, last != Some(&(round, false)) && lens.with(|value| form.fits(value)))
    });
    let draw = move || {
        let (_, fits) = state.get();
        untrack(|| {
            if fits {
                return control(lens, &shape, caption.clone());
            }
            let blank = shape.blank();
            let restart = button("Clear it and use the form".into(), "quiet", move || {
                lens.set(blank.clone());
                *restarts.write() += 1;
            });
            let label = if caption.label.is_empty() { "Value" } else { &caption.label };
            let caption = Caption::new(label).with_hint("This does not fit the form.");
            labelled(Some(lens.claim()), caption, true, (controls::json(lens), restart))
        })
    };
    draw.into_any()
}

fn control(lens: Lens, shape: &Shape, mut caption: Caption) -> AnyView {
    let alone = |control: AnyView| (control, ().into_any());
    let typed = |kind, read: fn(&str) -> Value| {
        alone(input(lens.typed(text, read), kind, text(&shape.default)))
    };
    let parts = match &shape.control {
        Control::Text => typed("text", words),
        Control::Number => typed("decimal", number),
        Control::Decimal => {
            let read = move |written: &str| decimal(written, &lens.currency_beside());
            alone(input(lens.typed(text, read), "decimal", text(&shape.default)))
        }
        Control::Currency => typed("currency", |code| words(&code.trim().to_uppercase())),
        Control::Civil => typed("datetime-local", words),
        Control::Prose => alone(controls::prose(lens.typed(text, words))),
        Control::Choice(choices) => alone(controls::fixed_choice(lens, choices)),
        Control::Listed(source) => alone(listed(lens, *source)),
        Control::Reference { kind, bare } => picker::picker(lens, *kind, *bare),
        Control::Duration => controls::duration(lens, &caption.label),
        Control::Instant => controls::instant(lens),
        Control::MonthDay => controls::month_day(lens, &caption.label),
        Control::Zone => alone(controls::zone(lens)),
        Control::Json => alone(controls::json(lens)),
        Control::Flag => {
            let flag = controls::flag(lens, shape, caption.label, caption.required);
            let hint = caption.hint;
            let faults = lens.claim().view();
            return view! { <div class="field flag">{flag} <p class="hint">{hint}</p> {faults}</div> }
                .into_any();
        }
        Control::Free => return field(lens, Shape::of_value(&lens.peek()), caption),
        Control::Group(members) => return framed(lens, caption, collections::group(lens, members)),
        Control::List { item, .. } if lens.path() == "/spec/regionalPrices" => {
            return framed(lens, caption, super::regional_prices::table(lens, item.clone()));
        }
        Control::List { .. }
            if lens.editor.kind == manifests::Kind::LootTable && lens.path() == "/spec/entries" =>
        {
            return framed(lens, caption, super::loot_entries::grid(lens));
        }
        Control::List { item, .. } => {
            let rows = collections::list(lens, item.clone(), &caption.label);
            return framed(lens, caption, rows);
        }
        Control::Map { key, value } => {
            let rows = collections::map(lens, key, value.clone());
            return framed(lens, caption, rows);
        }
        Control::Schedule(types) => return schedule::builder(lens, types.clone()),
        Control::Tiers => return framed(lens, caption, tiers(lens)),
        Control::Picture => return framed(lens, caption, artwork::single(lens)),
        Control::Artwork => return framed(lens, caption, artwork::uploader(lens)),
        Control::Codes => return framed(lens, caption, codes::list(lens)),
        Control::ConfigValue => return config_value(lens),
        Control::Attributes => return framed(lens, caption, attributes::list(lens)),
        Control::Condition => return condition::builder(lens),
        Control::Segments => return audience::segments(lens, caption),
        Control::Rollout(members) => return audience::rollout(lens, members),
        Control::Alteration(members) => return alteration::builder(lens, members),
        Control::Definition => {
            let caption = Caption::new("What each config of this type holds");
            return framed(lens, caption, definition::builder(lens, "It holds".into()));
        }
    };
    if caption.label.is_empty() {
        caption.label = "Value".into();
    }
    labelled(Some(lens.claim()), caption, shape.is_wide(), parts)
}

/// Puts a caption and findings around a control. `parts` are the control, and whatever stands
/// beside it outside its `<label>`.
pub fn labelled(
    claim: Option<FieldFindings>,
    caption: Caption,
    wide: bool,
    parts: (AnyView, AnyView),
) -> AnyView {
    let Caption { label, hint, required } = caption;
    let (control, beside) = parts;
    view! {
        <div class="field" class:wide=wide class:faulty=move || claim.is_some_and(FieldFindings::is_faulty)>
            <div class="control">
                <label><span class:required=required>{label}</span>{control}</label>
                {beside}
            </div>
            {(!hint.is_empty()).then(|| view! { <p class="hint">{hint}</p> })}
            {claim.map(FieldFindings::view)}
        </div>
    }
    .into_any()
}

/// A labelled control that belongs to no single field, and so shows no findings.
pub fn plain_field(label: &str, control: AnyView) -> AnyView {
    labelled(None, Caption::new(label), false, (control, ().into_any()))
}

pub fn framed(lens: Lens, caption: Caption, content: AnyView) -> AnyView {
    let Caption { label, hint, required } = caption;
    let legend =
        (!label.is_empty()).then(|| view! { <legend class:required=required>{label}</legend> });
    view! {
        <fieldset class="group wide">
            {legend}
            {(!hint.is_empty()).then(|| view! { <p class="hint">{hint}</p> })}
            {content}
            {lens.claim().view()}
        </fieldset>
    }
    .into_any()
}

pub fn grid(fields: Vec<AnyView>) -> AnyView {
    view! { <div class="field-grid">{fields}</div> }.into_any()
}

/// Optional fields, each hidden behind a button until it is asked for or has a value.
pub fn optional_fields(parent: Lens, members: Vec<Member>) -> AnyView {
    let one = |optional: Member| {
        let lens = parent.child(&optional.key);
        let asked = RwSignal::new(false);
        let open = Memo::new(move |was: Option<&bool>| {
            was == Some(&true) || asked.get() || !lens.with(is_blank)
        });
        let label = format!("+ {}", optional.label);
        let opener =
            move || (!open.get()).then(|| button(label.clone(), "add", move || asked.set(true)));
        let field = move || open.get().then(|| untrack(|| member(parent, &optional)));
        (field.into_any(), opener.into_any())
    };
    let (fields, openers): (Vec<_>, Vec<_>) = members.into_iter().map(one).unzip();
    view! { {grid(fields)} <div class="buttons">{openers}</div> }.into_any()
}

/// A choice from one of the game's lists. If that list is empty, any text may be typed.
pub fn listed(lens: Lens, source: Source) -> AnyView {
    let choices = Memo::new(move |_| lens.editor.choices(source));
    let is_open = Memo::new(move |_| choices.read().is_empty());
    let draw = move || match is_open.get() {
        true => untrack(|| input(lens.typed(text, words), "text", String::new())),
        false => untrack(|| controls::choice(lens, choices.into(), text)),
    };
    draw.into_any()
}

fn tiers(lens: Lens) -> AnyView {
    let editor = lens.editor;
    let xp_per_tier = Memo::new(move |_| editor.work.read().value["spec"]["xpPerTier"].as_u64());
    let findings = Signal::derive(move || {
        let form_findings =
            editor.form_findings.get().into_iter().map(|(_, form_finding)| form_finding);
        let own = form_findings.filter(|form_finding| {
            form_finding.is_own && is_within(&form_finding.finding.path, &lens.saved_path())
        });
        own.map(|form_finding| form_finding.finding).collect()
    });
    let on_change = Callback::new(move |tiers| lens.set(tiers));
    view! { <PassGrid tiers=lens.memo().into() xp_per_tier=xp_per_tier.into() findings on_change /> }
        .into_any()
}

fn config_value(lens: Lens) -> AnyView {
    let editor = lens.editor;
    let of_type = Memo::new(move |_| text(&editor.work.read().value["spec"]["type"]));
    let schema = Remote::new(move || {
        let reference = format!("configType/{}", of_type.get());
        let found = look_up(editor.here.id(), editor.change.get(), reference);
        async move {
            Ok(found
                .await?
                .map_or(Value::Null, |view| view.manifest.json()["spec"]["schema"].clone()))
        }
    });
    let form = move |schema: Value| {
        if schema.is_null() {
            return view! { <p class="muted wide">"Choose a type to get its form."</p> }.into_any();
        }
        let shape = Shape::of_config(&schema);
        if editor.is_new && is_blank(&lens.peek()) && lens.peek() != shape.blank() {
            lens.set(shape.blank());
        }
        let mut answered = lens.peek();
        shape.answer_required_flags(&mut answered);
        if answered != lens.peek() && editor.patching.is_none() {
            lens.set(answered);
        }
        let label = if shape.members().is_empty() { "Entries" } else { "" };
        let caption =
            Caption::new(if shape.is_wide() { label } else { "Value" }).with_hint(&shape.hint);
        field(lens, shape, caption)
    };
    let ready = move |schema: Signal<Value>| {
        move || {
            let schema = schema.get();
            untrack(|| form(schema))
        }
    };
    view! { <Ready remote=schema children=ready /> }.into_any()
}
