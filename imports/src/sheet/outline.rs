//! The places in a manifest that a column can fill, by the schema of its kind.

use manifests::Kind;
use serde_json::Value;

use super::fields::USUAL;
use super::schema::{Form, Node, Percent};
use crate::limits;
use crate::path::{Path, Step, WHOLES};
use crate::values::{key, languages};

/// The paths that are read as a `Field`, or not at all.
const NOT_SLOTS: [&str; 5] = ["kind", "id", "name", "revealAt", manifests::translations::MARKS];

/// The prefixes that a heading may leave out of a path. The first that has the field is used.
const BASES: [&str; 4] = ["spec", "", "audience", "spec.value"];

/// Limits on the depth and the number of the slots that a plain heading can name.
const DEEPEST: usize = 5;
const MOST_LISTED: usize = 1000;

/// A path in a manifest that a column can fill, with the way that its cells are read.
#[derive(Debug, Clone, PartialEq)]
pub struct Slot {
    pub path: Path,
    pub form: Form,
    /// Whether the schema requires the value, so that a blank cell cannot clear it.
    pub is_required: bool,
    pub title: Option<String>,
}

/// The schemas that one kind's slots are found in.
pub struct Outline<'a> {
    manifest: Node<'a>,
    /// The schema of a config's value.
    value: Option<Node<'a>>,
}

/// A path that is being followed through the schema, on the way to a slot.
#[derive(Clone)]
struct Place<'a> {
    path: Path,
    node: Node<'a>,
    is_required: bool,
}

impl<'a> Outline<'a> {
    pub fn of(kind: Kind, value: Option<&'a Value>) -> Self {
        Self { manifest: Node::root(kind.schema()), value: value.map(Node::root) }
    }

    /// The slots that the schema names, the shallowest first.
    pub fn slots(&self) -> Vec<Slot> {
        let mut places = vec![self.top()];
        let mut next = 0;
        while let Some(place) = places.get(next).cloned() {
            next += 1;
            if place.path.0.len() < DEEPEST {
                let names = place.node.field_names().into_iter();
                let room = MOST_LISTED.saturating_sub(places.len());
                places.extend(names.take(room).filter_map(|name| self.field(&place, name)));
            }
        }
        places.iter().filter_map(Place::slot).collect()
    }

    /// The slot that a path such as `licence.holder`, `params.tier` or `beneficiaries.1.name` names.
    /// `first_index` is what the first item of a list is numbered.
    pub fn find(&self, dotted: &str, first_index: usize) -> Option<Slot> {
        let words: Vec<_> = dotted.split('.').map(str::trim).collect();
        let (first, rest) = words.split_first().filter(|_| words.len() <= 8)?;
        BASES.into_iter().find_map(|base| {
            let mut steps = base.split_terminator('.');
            let base = steps.try_fold(self.top(), |place, name| self.field(&place, name))?;
            let start = self.named(&base, first)?;
            rest.iter().try_fold(start, |place, word| self.step(&place, word, first_index))?.slot()
        })
    }

    /// The shortest path that finds `slot` again.
    pub fn name_of(&self, slot: &Slot) -> String {
        if slot.path.is("spec.prices") {
            return "price".into();
        }
        let short = ["spec", "audience"].into_iter().find_map(|base| slot.path.below(base));
        let short = short.map(|steps| Path(steps.into()).to_string());
        let finds_slot =
            |name: &String| self.find(name, 1).is_some_and(|found| found.path == slot.path);
        short.filter(finds_slot).unwrap_or_else(|| slot.path.to_string())
    }

    fn top(&self) -> Place<'a> {
        Place { path: Path::default(), node: self.manifest.clone(), is_required: true }
    }

    fn field(&self, place: &Place<'a>, name: &str) -> Option<Place<'a>> {
        let path = place.path.and(Step::Key(name.into()));
        let own = place.node.field(name)?;
        let node = self.value.clone().filter(|_| path.is("spec.value")).unwrap_or(own);
        let is_always_there = place.is_required || place.path.is("schedule");
        Some(Place { path, node, is_required: is_always_there && place.node.requires(name) })
    }

    /// The field called `word`: exactly, or else ignoring case and spacing.
    fn named(&self, place: &Place<'a>, word: &str) -> Option<Place<'a>> {
        self.field(place, word).or_else(|| {
            let wanted = Some(key(word)).filter(|wanted| !wanted.is_empty())?;
            self.field(
                place,
                place.node.field_names().into_iter().find(|name| key(name) == wanted)?,
            )
        })
    }

    fn step(&self, place: &Place<'a>, word: &str, first_index: usize) -> Option<Place<'a>> {
        if let (Some(node), Ok(number)) = (place.node.item(), word.parse::<usize>()) {
            let index = number.checked_sub(first_index).filter(|index| *index < limits::COLUMNS)?;
            return Some(Place {
                path: place.path.and(Step::Index(index)),
                node,
                is_required: false,
            });
        }
        self.named(place, word).or_else(|| {
            let node = place.node.any_field().filter(|_| !word.is_empty())?;
            let tag = languages::tag(word).filter(|_| place.path.is("translations"));
            let path = place.path.and(Step::Key(tag.unwrap_or_else(|| word.into())));
            Some(Place { path, node, is_required: false })
        })
    }
}

impl Place<'_> {
    fn slot(&self) -> Option<Slot> {
        let is_one = !self.path.0.is_empty() && !NOT_SLOTS.iter().any(|path| self.path.is(path));
        is_one.then(|| Slot {
            path: self.path.clone(),
            form: self.form(),
            is_required: self.is_required,
            title: self.node.title().map(String::from),
        })
    }

    fn form(&self) -> Form {
        let name = self.path.last_key();
        let is_of_an_override =
            self.path.below("spec").is_some() && self.path.below("spec.value").is_none();
        match (self.node.form(name), name) {
            (Form::List(_), "targets") if is_of_an_override => Form::Targets,
            (Form::Decimal(_), "percentOff") if is_of_an_override => {
                Form::Decimal(Percent::FiftyOrAsked)
            }
            (Form::Number(_), _) if self.path.below("audience.rollout").is_some() => {
                Form::Number(Percent::FiftyOrAsked)
            }
            (form, _) => form,
        }
    }
}

impl Slot {
    /// Whether the slot is in `params`, a config's value or a patch, which Almanac passes on unchanged.
    pub fn is_game_defined(&self) -> bool {
        ["params", "spec.value"].iter().any(|place| self.path.below(place).is_some())
            || self.path.0.iter().any(|step| matches!(step, Step::Key(key) if key == "patch"))
    }

    /// Whether the slot is a condition or a patch, which a cell of JSON replaces whole.
    pub fn is_whole(&self) -> bool {
        self.path.below("spec").is_some()
            && self.path.below("spec.value").is_none()
            && WHOLES.contains(&self.path.last_key())
    }

    /// The slot's name for people, such as `Licence: holder`.
    pub fn label(&self) -> String {
        if let Some(usual) = USUAL.iter().find(|usual| self.path.is(usual.path)) {
            return usual.label.into();
        }
        if let Some([Step::Key(language), Step::Key(field)]) = self.path.below("translations") {
            return format!(
                "{} ({language})",
                if field == "name" { "Name" } else { "Description" }
            );
        }
        // The game's own keys are best known as they are written.
        if self.path.below("params").is_some() {
            return self.path.to_string();
        }
        let bases = ["spec.value", "spec", "audience"];
        let own = bases
            .into_iter()
            .find_map(|base| self.path.below(base).filter(|rest| !rest.is_empty()));
        let dotted = Path(own.unwrap_or(&self.path.0).into()).to_string();
        let spelled = |(place, letter): (usize, char)| match letter {
            _ if place == 0 => letter.to_uppercase().to_string(),
            '.' => ": ".into(),
            'A'..='Z' => {
                format!(" {}", letter.to_ascii_lowercase())
            }
            _ => letter.into(),
        };
        self.title.clone().unwrap_or_else(|| dotted.chars().enumerate().map(spelled).collect())
    }
}
