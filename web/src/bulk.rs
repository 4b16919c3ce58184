//! What can be done to a selection, and what its forms make of what is typed.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use manifests::targeting::DISCOUNTED;
use manifests::{Figure, Kind};

use crate::editing::{Member, Shape};

/// The fields that are each manifest's own, or that have an action of their own.
const NOT_SHARED: [&str; 15] = [
    "/kind",
    "/id",
    "/name",
    "/tags",
    "/translations",
    "/translatedFrom",
    "/spec",
    "/audience",
    "/spec/codes",
    "/spec/regionalPrices",
    "/spec/schema",
    "/spec/skus",
    "/spec/value",
    "/spec/variants",
    "/spec/when",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Edit,
    Reprice,
    Tag,
    Move,
    Copy,
    Retire,
}

impl Task {
    pub const ALL: [Self; 6] =
        [Self::Edit, Self::Reprice, Self::Tag, Self::Move, Self::Copy, Self::Retire];

    pub fn label(self) -> &'static str {
        match self {
            Self::Edit => "Edit",
            Self::Reprice => "Reprice",
            Self::Tag => "Tag",
            Self::Move => "Move",
            Self::Copy => "Run again",
            Self::Retire => "Retire",
        }
    }

    /// Whether the task can do anything to a manifest of `kind`.
    pub fn suits(self, kind: Kind) -> bool {
        let has =
            |field: &&str| kind.schema()["properties"]["spec"]["properties"].get(field).is_some();
        let has_dates = !matches!(kind, Kind::Settings | Kind::Segment | Kind::ConfigType);
        let is_planned_apart =
            matches!(kind, Kind::Season | Kind::BattlePass | Kind::TieIn | Kind::CharityDrive);
        match self {
            Self::Edit | Self::Tag | Self::Retire => true,
            Self::Reprice => DISCOUNTED.iter().any(has),
            Self::Move => has_dates,
            Self::Copy => has_dates && !is_planned_apart,
        }
    }
}

/// The task's name in a URL.
impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Edit => "edit",
            Self::Reprice => "reprice",
            Self::Tag => "tag",
            Self::Move => "move",
            Self::Copy => "copy",
            Self::Retire => "retire",
        })
    }
}

impl FromStr for Task {
    type Err = ();

    fn from_str(slug: &str) -> Result<Self, ()> {
        Self::ALL.into_iter().find(|task| task.to_string() == slug).ok_or(())
    }
}

/// A field that can be given one value in many manifests.
#[derive(Debug, Clone, PartialEq)]
pub struct SharedField {
    /// A JSON Pointer.
    pub path: String,
    pub member: Member,
}

/// The fields that all of `kinds` have, those of the spec first.
pub fn shared_fields(kinds: &BTreeSet<Kind>) -> Vec<SharedField> {
    let mut of_each = kinds.iter().map(|kind| fields_of(*kind));
    let mut shared = of_each.next().unwrap_or_default();
    for others in of_each {
        shared.retain(|field| {
            let is_alike = |other: &SharedField| {
                other.path == field.path && other.member.shape.control == field.member.shape.control
            };
            others.iter().any(is_alike)
        });
    }
    shared
}

fn fields_of(kind: Kind) -> Vec<SharedField> {
    let shape = Shape::of_kind(kind, kind.schema());
    let inside = |key: &str| {
        let parent = shape.members().iter().find(|member| member.key == key);
        parent.map_or(&[][..], |parent| parent.shape.members())
    };
    let groups =
        [("/spec", inside("spec")), ("", shape.members()), ("/audience", inside("audience"))];
    let fields = groups.into_iter().flat_map(|(parent, members)| {
        members.iter().map(move |member| SharedField {
            path: format!("{parent}/{}", member.key),
            member: member.clone(),
        })
    });
    fields.filter(|field| !NOT_SHARED.contains(&field.path.as_str())).collect()
}

/// A decimal with no sign, as people type one: ".99", "10%" or "4,99". A comma before three digits may
/// group thousands, so it is not guessed at.
pub fn typed_decimal(typed: &str) -> Option<Figure> {
    let typed = typed.trim().trim_end_matches('%').trim_end();
    let is_unclear = typed.split_once(',').is_some_and(|(_, rest)| rest.len() == 3);
    let plain = typed.replace(',', ".");
    let plain = if plain.starts_with('.') { format!("0{plain}") } else { plain };
    plain.parse().ok().filter(|_| !is_unclear && !typed.starts_with('-'))
}

/// The entries of a list that is typed with commas between. None if one of them cannot be read.
pub fn typed_list<T: FromStr>(typed: &str) -> Option<Vec<T>> {
    let entries = typed.split(',').map(str::trim).filter(|entry| !entry.is_empty());
    entries.map(|entry| entry.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_selection_shares_the_fields_that_all_its_kinds_have() {
        let has = |kinds: &[Kind], path: &str| {
            shared_fields(&kinds.iter().copied().collect()).iter().any(|field| field.path == path)
        };
        assert!(has(&[Kind::Item], "/spec/rarity") && !has(&[Kind::Item], "/id"));
        assert!(!has(&[Kind::Item, Kind::Offer], "/spec/rarity"));
        assert!(has(&[Kind::Item, Kind::Offer], "/audience/regions"));
    }

    #[test]
    fn a_decimal_is_read_as_typed_unless_it_could_mean_two_things() {
        let read = |typed| typed_decimal(typed).map(|figure| figure.to_string());
        assert_eq!(
            [".99", "4,99", " 10 %"].map(read),
            ["0.99", "4.99", "10"].map(|text| Some(text.to_owned()))
        );
        assert_eq!(["1,000", "-5", "", "ten"].map(read), [None, None, None, None]);
    }
}
