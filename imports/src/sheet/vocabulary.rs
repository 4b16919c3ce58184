//! What the columns of one kind of table can hold, and which of these a heading names.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use manifests::{Id, Kind};
use regex::Regex;
use serde_json::Value;

use super::fields::{Field, USUAL};
use super::outline::{Outline, Slot};
use super::regional_headings::{Holding, Market, REGIONAL_PRICES};
use super::schema::Form;
use crate::path::Path;
use crate::values::headings::{Aspect, Heading, Scale};
use crate::values::key;

/// The rank of "Event" as the heading of events' names: after "Title", and before "Summary".
const RANK_OF_THE_KIND: usize = 3;

/// What a column holds: a field that is read together with others, or a slot of the schema.
#[derive(Debug, Clone, PartialEq)]
pub enum Holds {
    Field(Field),
    Slot(Rc<Slot>),
}

/// What a heading says that its column holds.
#[derive(Clone)]
pub struct Claim {
    pub holds: Holds,
    /// 0 for the field's own name, and higher for less likely ones.
    pub rank: usize,
    pub heading: Heading,
}

/// What each row of a table stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EachRow {
    Manifest,
    /// A tier of a pass.
    Tier,
    /// An entry of a loot table.
    Entry,
}

/// The kind of table.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub kind: Kind,
    pub each_row: EachRow,
    /// The schema of the value, in a table of configs of one type.
    pub value: Option<&'a Value>,
}

/// The conventions that a table's headings follow, which affect how each one is read.
#[derive(Clone, Copy, Default)]
pub struct Style {
    /// Whether a heading such as `items.0.item` shows that lists count from 0.
    pub counts_from_zero: bool,
    /// Whether a config's own fields are written `value.damage`, so that a bare name is none of them.
    pub prefixes_values: bool,
    /// Whether a column `type` holds config types, and so is no field of a config's value.
    pub names_config_types: bool,
}

/// The headings that one kind of table can have.
pub struct Vocabulary<'a> {
    pub subject: Subject<'a>,
    outline: Outline<'a>,
    style: Style,
    /// The rank and the field of each known heading, as `key` normalises it.
    words: HashMap<String, (usize, Holds)>,
    /// The fields that a user can choose for a column.
    pub offered: Vec<Holds>,
    /// The regions of the settings, which a heading of prices may name.
    pub regions: &'a [Id],
}

impl Subject<'_> {
    pub fn of(kind: Kind) -> Self {
        Self { kind, each_row: EachRow::Manifest, value: None }
    }

    pub fn lists_manifests(&self) -> bool {
        self.each_row == EachRow::Manifest
    }

    pub const ENTRIES: Self = Self { kind: Kind::LootTable, each_row: EachRow::Entry, value: None };
    pub const TIERS: Self = Self { kind: Kind::BattlePass, each_row: EachRow::Tier, value: None };
}

impl<'a> Vocabulary<'a> {
    /// Builds the vocabulary. If two fields share a name, the one that is learnt first keeps it.
    pub fn of(subject: Subject<'a>, style: Style) -> Self {
        let outline = Outline::of(subject.kind, subject.value);
        let slots = if subject.lists_manifests() { outline.slots() } else { Vec::new() };
        let slots: Vec<_> = slots.into_iter().map(Rc::new).collect();
        let mut all = Self {
            subject,
            outline,
            style,
            words: HashMap::new(),
            offered: Vec::new(),
            regions: &[],
        };
        let fields = all.fields(&slots);
        for field in
            fields.iter().filter(|field| [Field::Kind, Field::Id, Field::Name].contains(field))
        {
            all.learn(field.name(), 0, &Holds::Field(*field));
        }
        if !style.prefixes_values {
            let is_own =
                |slot: &&Rc<Slot>| !style.names_config_types || !slot.path.is("spec.value.type");
            all.learn_below("spec.value", slots.iter().filter(is_own));
        }
        all.learn_below("spec", &slots);
        for &field in &fields {
            all.learn(field.name(), 0, &Holds::Field(field));
            all.learn_others(field.other_names(), &Holds::Field(field));
        }
        all.learn_below("", &slots);
        if let Some(percent) = all.slot("audience.rollout.percent") {
            all.learn("rollout", 0, &percent);
        }
        all.learn_below("audience", &slots);
        all.offered.extend(fields.into_iter().map(Holds::Field));
        let is_offered = |slot: &&Rc<Slot>| {
            let is_parent = slots.iter().any(|other| is_just_below(&other.path, &slot.path));
            slot.path.below("schedule").is_none() && (slot.form != Form::Json || !is_parent)
        };
        all.offered.extend(slots.iter().filter(is_offered).cloned().map(Holds::Slot));
        if subject.lists_manifests() {
            all.learn_usual_names();
        }
        all
    }

    fn fields(&self, slots: &[Rc<Slot>]) -> Vec<Field> {
        match self.subject.each_row {
            EachRow::Manifest => {}
            EachRow::Tier => return Field::OF_TIERS.into(),
            EachRow::Entry => return [Field::OF_ENTRIES, &[Field::Kind, Field::More]].concat(),
        }
        let has = |forms: &[Form]| slots.iter().any(|slot| forms.contains(&slot.form));
        let applies = |field: &Field| match field {
            Field::Quantity => has(&[Form::Rewards]),
            Field::Currency => {
                has(&[Form::Prices, Form::Money])
                    && !slots.iter().any(|slot| slot.path.is("spec.currency"))
            }
            _ => !Field::OF_TIERS.contains(field) && !Field::OF_ENTRIES.contains(field),
        };
        Field::ALL.iter().copied().filter(applies).collect()
    }

    fn learn(&mut self, name: &str, rank: usize, holds: &Holds) {
        let word = key(name);
        if !word.is_empty() {
            self.words.entry(word).or_insert_with(|| (rank, holds.clone()));
        }
    }

    fn learn_others(&mut self, names: &str, holds: &Holds) {
        (1..).zip(names.split_whitespace()).for_each(|(rank, name)| self.learn(name, rank, holds));
    }

    /// Learns the slots under `base`, each by its path from there, such as `licenceHolder`. A field
    /// of a config's value is also learnt by its title.
    fn learn_below<'s>(&mut self, base: &str, slots: impl IntoIterator<Item = &'s Rc<Slot>>) {
        for slot in slots {
            let Some(steps) = slot.path.below(base) else { continue };
            let holds = Holds::Slot(slot.clone());
            self.learn(&Path(steps.into()).to_string(), 0, &holds);
            if let (Some(title), "spec.value") = (&slot.title, base) {
                self.learn(title, 0, &holds);
            }
        }
    }

    fn learn_usual_names(&mut self) {
        if let (Kind::Gift, Some(rewards)) = (self.subject.kind, self.slot("spec.rewards")) {
            self.learn_others("reward item items contents compensation", &rewards);
        }
        for usual in USUAL {
            let Some(slot) =
                self.outline.find(usual.path, 1).filter(|slot| slot.path.is(usual.path))
            else {
                continue;
            };
            let holds = Holds::Slot(slot.into());
            self.learn(usual.label, 0, &holds);
            self.learn_others(usual.names, &holds);
            if !self.offered.contains(&holds) {
                self.offered.push(holds);
            }
        }
    }

    /// The field that the heading `title` names, if any.
    pub fn claim(&self, title: &str) -> Option<Claim> {
        match self.plain_claim(title) {
            Some(claim) if claim.unread().is_empty() => Some(claim),
            doubtful => self.claim_in_a_market(title).or(doubtful),
        }
    }

    /// A heading of prices or SKUs may also name a region, a store or both.
    fn claim_in_a_market(&self, title: &str) -> Option<Claim> {
        self.slot(REGIONAL_PRICES)?;
        let (market, rest) = Market::in_heading(title, self.regions)?;
        let regional = |holding| Holds::Slot(market.slot(holding).into());
        if ["sku", "skus", "productid"].contains(&key(&rest).as_str()) {
            let store = market.store.as_ref()?;
            let holds = match market.region {
                Some(_) => regional(Holding::Sku),
                None => self.slot(&format!("spec.skus.{store}"))?,
            };
            return Some(Claim { holds, rank: 0, heading: Heading::default() });
        }
        let plain = self.plain_claim(&rest)?;
        let is_a_price = plain.holds.has_form(&[Form::Prices, Form::Money]);
        is_a_price.then(|| Claim { holds: regional(Holding::Price), ..plain })
    }

    fn plain_claim(&self, title: &str) -> Option<Claim> {
        if title == "%" && self.offered.contains(&Holds::Field(Field::Chance)) {
            return self.claim("chance (%)");
        }
        // `items[0].item` is a path, and has no qualifier.
        let title = indexes_as_steps(title);
        let exactly = |heading: &Heading| {
            let slot = self.outline.find(&heading.label, usize::from(!self.style.counts_from_zero));
            slot.filter(|_| heading.label.contains('.') && self.subject.lists_manifests())
        };
        let bracketed = Heading::bracketed(&title);
        if let Some(slot) = exactly(&bracketed) {
            return Some(Claim { holds: Holds::Slot(slot.into()), rank: 0, heading: bracketed });
        }
        // A studio's title may have brackets of its own, as in "Cooldown (s)".
        if let Some((_, holds @ Holds::Slot(slot))) = self.words.get(&key(&title))
            && slot.title.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(&title))
        {
            return Some(Claim { holds: holds.clone(), rank: 0, heading: Heading::default() });
        }
        let Some(heading) = Heading::with_words(&title, |words| self.named(words).is_some()) else {
            return self.claim_of_a_currency(&title);
        };
        let (rank, holds) = self.named(&heading.words)?;
        Some(self.qualified(Claim { holds, rank, heading }))
    }

    /// What a user means by `name` in the option `columns`.
    pub fn chosen(&self, name: &str) -> Option<Claim> {
        let offered = self.offered.iter().find(|holds| self.name_of(holds) == name).cloned();
        let claim = offered.map(|holds| Claim { holds, rank: 0, heading: Heading::default() });
        claim.or_else(|| self.claim(name))
    }

    fn named(&self, word: &str) -> Option<(usize, Holds)> {
        let listed = |word: &str| self.words.get(word).cloned();
        // A heading may start with the kind, as "Event name" and "Event" do in a table of events.
        let own = key(self.subject.kind.name());
        let others: &[&str] = match self.subject.kind {
            Kind::Override => &["sale", "promotion", "promo"],
            _ => &[],
        };
        let rest = word
            .strip_prefix(&own)
            .or_else(|| others.iter().find_map(|noun| word.strip_prefix(noun)));
        let of_kind = || match rest? {
            "" => listed("name").map(|(_, holds)| (RANK_OF_THE_KIND, holds)),
            "type" if self.subject.kind == Kind::Config => Some((0, self.slot("spec.type")?)),
            rest => listed(rest),
        };
        // A heading may be numbered, as in "Tag 2".
        let numbered = || {
            let unnumbered = word.trim_end_matches(|letter: char| letter.is_ascii_digit());
            let listed = listed(unnumbered).filter(|(_, holds)| holds.is_repeatable());
            listed.map(|(rank, holds)| (rank + 1, holds))
        };
        let of_a_rank = || {
            let path = super::ranks::path_of(word).filter(|_| self.subject.kind == Kind::Ladder)?;
            Some((0, self.slot(&path)?))
        };
        let of_a_milestone = || {
            let path =
                super::milestones::path_of(word).filter(|_| self.subject.kind == Kind::Goal)?;
            Some((0, self.slot(&path)?))
        };
        // "Top rank" heads that rank's id, and not the whole of `topRank`.
        let own = of_a_rank().or_else(|| listed(word));
        own.or_else(of_a_milestone).or_else(of_kind).or_else(numbered)
    }

    /// A bare currency code, such as `EUR`, heads a column of prices.
    fn claim_of_a_currency(&self, title: &str) -> Option<Claim> {
        let code = Some(title).filter(|code| code.len() == 3 && *code == code.to_uppercase())?;
        let claim = self.plain_claim(&format!("price ({code})"))?;
        Some(claim).filter(|claim| claim.heading.currency.is_some() && claim.unread().is_empty())
    }

    /// Some qualifiers make a column another field: `Name (fr)`, `XP (cumulative)`.
    fn qualified(&self, claim: Claim) -> Claim {
        let translated = |field: &str| {
            self.slot(&format!("translations.{}.{field}", claim.heading.language.as_ref()?))
        };
        let other = match &claim.holds {
            Holds::Field(Field::Xp) if claim.heading.is_cumulative => {
                Some(Holds::Field(Field::TotalXp))
            }
            Holds::Field(Field::Name) => translated("name"),
            Holds::Slot(slot) if slot.path.is("description") => translated("description"),
            _ => None,
        };
        Claim { holds: other.unwrap_or(claim.holds), ..claim }
    }

    pub fn slot(&self, dotted: &str) -> Option<Holds> {
        let slot = self.outline.find(dotted, 1).filter(|_| self.subject.lists_manifests())?;
        Some(Holds::Slot(slot.into()))
    }

    /// The field of a config's value that is called `name`, if its type requires one.
    pub fn required_in_value(&self, name: &str) -> Option<Slot> {
        self.outline.find(&format!("value.{name}"), 1).filter(|slot| slot.is_required)
    }

    /// The name of `holds` in the API.
    pub fn name_of(&self, holds: &Holds) -> String {
        match holds {
            Holds::Field(field) => field.name().into(),
            Holds::Slot(slot) => match Market::of_slot(slot) {
                Some((market, holding)) => market.heading(holding, None),
                None => self.outline.name_of(slot),
            },
        }
    }
}

impl Claim {
    /// The heading's qualifiers that mean nothing for this field, and so are not understood.
    pub fn unread(&self) -> Vec<&str> {
        use Aspect::{Cumulative, Currency, DayOrder, Ends, Language, Percent, Unit, Zone};
        let scale: &[_] =
            if self.heading.scale == Some(Scale::Thousands) { &[Aspect::Scale] } else { &[] };
        let aspects: &[_] = match &self.holds {
            holds if self.heading.unit == Some("days") && super::amounts::counts_days(holds) => {
                &[Unit]
            }
            Holds::Field(Field::End | Field::Dates) => &[Zone, DayOrder, Ends],
            Holds::Field(field) if field.is_timed() => &[Zone, DayOrder],
            Holds::Field(Field::Duration) => &[Unit, DayOrder],
            Holds::Field(Field::TotalXp) => &[&[Cumulative], scale].concat(),
            Holds::Field(Field::Xp | Field::Quantity) => scale,
            Holds::Field(Field::Weight | Field::Chance) => &[Percent],
            Holds::Field(_) => &[],
            // Only staff read notes, so whatever their heading says does no harm.
            Holds::Slot(slot) if slot.path.is("notes") => return Vec::new(),
            Holds::Slot(slot) if slot.path.below("translations").is_some() => &[Language],
            Holds::Slot(slot) => match slot.form {
                Form::Money | Form::Prices => &[Currency, Aspect::Scale],
                Form::Whole | Form::Number(_) | Form::Decimal(_) => &[&[Percent], scale].concat(),
                Form::Factor => &[Percent],
                Form::Instant | Form::Civil | Form::Day => &[Zone, DayOrder],
                Form::Duration => &[Unit],
                _ => &[],
            },
        };
        self.heading.beyond(aspects)
    }
}

impl Holds {
    pub fn slot(&self) -> Option<&Slot> {
        match self {
            Self::Slot(slot) => Some(slot),
            Self::Field(_) => None,
        }
    }

    /// Whether two columns hold the same field. A range of dates counts as a start, since no table
    /// can have both.
    pub fn is_the_same_as(&self, other: &Self) -> bool {
        let is_start = |holds: &Self| matches!(holds, Self::Field(Field::Start | Field::Dates));
        match (self.slot(), other.slot()) {
            (Some(own), Some(other)) => own.path == other.path,
            _ => self == other || is_start(self) && is_start(other),
        }
    }

    /// Whether this is a field of the spec that every manifest of its kind must have. An offer's
    /// items count, since few offers go without.
    pub fn is_needed(&self) -> bool {
        self.slot().is_some_and(|slot| {
            slot.is_required && slot.path.below("spec").is_some()
                || slot.path.is("spec.items") && slot.form == Form::Rewards
        })
    }

    pub fn has_form(&self, forms: &[Form]) -> bool {
        self.slot().is_some_and(|slot| forms.contains(&slot.form))
    }

    pub fn label(&self) -> String {
        match self {
            Self::Field(field) => field.label().into(),
            Self::Slot(slot) => slot.label(),
        }
    }

    /// Whether the column's cells name items, which a column of quantities may count.
    pub fn is_rewards(&self) -> bool {
        matches!(self, Self::Field(Field::Free | Field::Premium | Field::Reward))
            || self.has_form(&[Form::Rewards])
    }

    pub fn is_quantity(&self) -> bool {
        matches!(self, Self::Field(Field::Quantity | Field::FreeQuantity | Field::PremiumQuantity))
    }

    /// Whether the column's cells hold dates.
    pub fn is_dated(&self) -> bool {
        matches!(self, Self::Field(Field::Dates | Field::Start | Field::End | Field::RevealAt))
            || self.has_form(&[Form::Instant, Form::Civil, Form::Day])
    }

    pub fn is_time_of_day(&self) -> bool {
        matches!(self, Self::Field(Field::StartTime | Field::EndTime))
    }

    /// Whether several columns can each hold a part of this field.
    pub fn is_repeatable(&self) -> bool {
        let is_list = |slot: &Slot| {
            matches!(slot.form, Form::List(_) | Form::Targets | Form::Prices | Form::Money)
        };
        self.is_rewards()
            || self.is_quantity()
            || *self == Self::Field(Field::More)
            || self.slot().is_some_and(is_list)
    }
}

fn is_just_below(path: &Path, parent: &Path) -> bool {
    path.0.split_last().is_some_and(|(_, above)| above == parent.0)
}

/// Rewrites `items[0].item` as `items.0.item`.
pub fn indexes_as_steps(title: &str) -> String {
    static INDEX: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\w)\[(\d+)\]").expect("a pattern"));
    INDEX.replace_all(title, "$1.$2").into()
}
