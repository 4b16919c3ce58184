//! The fields of the form that asks a rule, and the query that they make.

use std::collections::BTreeSet;

use manifests::kinds::{Ladder, OfKind};
use manifests::rules::Rule;
use manifests::time::Instant;
use manifests::{Catalogue, Kind, Manifest, Target};

use super::purchases;
use crate::changes::sentence;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Parameter {
    /// The parameter's name, both in the page's URL and in the rule's route.
    pub name: &'static str,
    pub label: &'static str,
    pub control: Control,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Control {
    /// A number, with its initial value. One that starts empty may be left so.
    Number(&'static str),
    /// A fixed choice, as values with their labels.
    OneOf(&'static [(&'static str, &'static str)]),
    Manifest(Kind),
    ManifestOrNone(Kind),
    /// One of the ranks of the chosen ladder.
    Rank,
    Target,
    OfAPurchase(purchases::Field),
}

const fn parameter(name: &'static str, label: &'static str, control: Control) -> Parameter {
    Parameter { name, label, control }
}

const LADDER: Parameter = parameter("ladder", "Ladder", Control::Manifest(Kind::Ladder));

pub fn parameters(rule: Rule) -> Vec<Parameter> {
    use Control::{Manifest, ManifestOrNone, Number, OneOf};
    let mode = parameter("mode", "Mode", Manifest(Kind::Mode));
    let rating = parameter("rating", "Rating", Number("1500"));
    let target = parameter("target", "Target", Control::Target);
    match rule {
        Rule::PassProgress => vec![
            parameter("pass", "Battle pass", Manifest(Kind::BattlePass)),
            parameter("xp", "XP", Number("3500")),
            parameter("premium", "Track", OneOf(&[("false", "Free"), ("true", "Premium")])),
        ],
        Rule::RankDecay => vec![
            LADDER,
            parameter("rank", "Rank", Control::Rank),
            parameter("idleDays", "Idle days", Number("14")),
        ],
        Rule::Rank => {
            let season = parameter("season", "Rewards of", ManifestOrNone(Kind::Season));
            vec![LADDER, rating, season, parameter("position", "Position", Number(""))]
        }
        Rule::MatchFairness => vec![
            LADDER,
            rating,
            parameter("rd", "Deviation", Number("100")),
            parameter("opponentRating", "Opponent’s rating", Number("1550")),
            parameter("opponentRd", "Opponent’s deviation", Number("100")),
        ],
        Rule::QuickPlay => vec![
            parameter("playlist", "Playlist", Manifest(Kind::Playlist)),
            parameter("seed", "Seed", Number("0")),
        ],
        Rule::NewsFeed => Vec::new(),
        Rule::GoalProgress => vec![
            parameter("goal", "Community goal", Manifest(Kind::Goal)),
            parameter("total", "Total", Number("1000000")),
        ],
        Rule::Purchase => purchases::parameters(),
        Rule::LootRoll => vec![
            parameter("table", "Loot table", Manifest(Kind::LootTable)),
            parameter("seed", "Seed", Number("0")),
            parameter("misses", "Misses", Number("0")),
        ],
        Rule::LootOdds => vec![parameter("table", "Loot table", Manifest(Kind::LootTable))],
        Rule::GiftClaim => vec![parameter("gift", "Gift", ManifestOrNone(Kind::Gift))],
        Rule::ModeGate => vec![mode, target],
        Rule::ModeTransition => vec![
            parameter("from", "From", ManifestOrNone(Kind::Mode)),
            parameter("to", "To", Manifest(Kind::Mode)),
            target,
        ],
        Rule::LocalPlay => {
            let kinds = &[("splitScreen", "Split screen"), ("hotSeat", "Hot seat"), ("lan", "LAN")];
            let classes = &[("console", "Console"), ("pc", "PC")];
            vec![
                mode,
                parameter("kind", "Kind", OneOf(kinds)),
                parameter("players", "Players", Number("2")),
                parameter("platformClass", "Platform class", OneOf(classes)),
                parameter("backend", "Backend", OneOf(&[("true", "Up"), ("false", "Down")])),
            ]
        }
    }
}

/// The kinds of manifest that the form of some rule offers. Offers are many, so they count only
/// `for_a_purchase`.
pub fn kinds_asked_about(for_a_purchase: bool) -> BTreeSet<Kind> {
    let kind = |parameter: Parameter| match parameter.control {
        Control::Manifest(kind) | Control::ManifestOrNone(kind) => Some(kind),
        Control::Number(_)
        | Control::OneOf(_)
        | Control::Rank
        | Control::Target
        | Control::OfAPurchase(_) => None,
    };
    let sold = purchases::SOLD.into_iter().filter(|_| for_a_purchase).map(|(kind, _)| kind);
    Rule::ALL.into_iter().flat_map(parameters).filter_map(kind).chain(sold).collect()
}

/// The values in the form: those that the URL gives, and defaults for the rest.
pub struct FormValues<'a> {
    pub catalogue: &'a Catalogue,
    pub at: Instant,
    pub given: &'a dyn Fn(&str) -> Option<String>,
}

impl FormValues<'_> {
    /// The values to pick from, with their labels.
    pub fn options(&self, parameter: Parameter) -> Vec<(String, String)> {
        let unlabelled = |value: String| (value.clone(), value);
        match parameter.control {
            Control::Number(_) => Vec::new(),
            Control::OneOf(options) => {
                options.iter().map(|&(value, label)| (value.into(), label.into())).collect()
            }
            Control::Manifest(kind) => self.manifests(kind),
            Control::ManifestOrNone(kind) => {
                [vec![(String::new(), "None".into())], self.manifests(kind)].concat()
            }
            Control::Rank => {
                let ranks = self.ladder().into_iter().flat_map(|ladder| ladder.all_ranks_in(None));
                ranks.map(|rank| (rank.id.to_string(), rank.label().to_owned())).collect()
            }
            Control::OfAPurchase(field) => purchases::options(field, self),
            Control::Target => Target::ALL.map(|target| unlabelled(target.to_string())).into(),
        }
    }

    /// The parameter's value. If the URL gives one that is not on offer, such as another ladder's
    /// rank, the first option is used.
    pub fn value(&self, parameter: Parameter) -> String {
        let given = (self.given)(parameter.name);
        if let Control::Number(first) = parameter.control {
            return given.unwrap_or_else(|| first.into());
        }
        let options = self.options(parameter);
        let chosen = options.iter().find(|(value, _)| Some(value) == given.as_ref());
        chosen.or(options.first()).map(|(value, _)| value.clone()).unwrap_or_default()
    }

    /// The query to send to the rule, or a sentence that says what is still missing.
    pub fn query(&self, rule: Rule) -> Result<Vec<(&'static str, String)>, String> {
        let pairs = parameters(rule).into_iter().filter_map(|parameter| {
            match (self.value(parameter), parameter.control) {
                (value, Control::OfAPurchase(purchases::Field::Product)) => {
                    let lacking =
                        || "No offer, pass or DLC is published in this environment.".into();
                    Some(purchases::asking_about(&value).ok_or_else(lacking))
                }
                (value, _) if !value.is_empty() => Some(Ok((parameter.name, value))),
                (_, Control::ManifestOrNone(_) | Control::Number("")) => None,
                (_, Control::OfAPurchase(_)) => None,
                (_, Control::Manifest(kind)) => Some(Err(sentence(&format!(
                    "no {} is published in this environment",
                    kind.noun()
                )))),
                _ => Some(Err(format!("Fill in “{}”.", parameter.label))),
            }
        });
        pairs.collect()
    }

    fn ladder(&self) -> Option<&Ladder> {
        self.catalogue.get(&Ladder::reference(&self.value(LADDER).parse().ok()?))?.spec_as()
    }

    /// The manifests of `kind` as options. Embargoed ones come last and are marked, since a rule
    /// answers as if they did not exist.
    pub(super) fn manifests(&self, kind: Kind) -> Vec<(String, String)> {
        let mut all: Vec<_> =
            self.catalogue.manifests().filter(|manifest| manifest.kind() == kind).collect();
        all.sort_by_key(|manifest| !manifest.is_revealed(self.at));
        let option = |manifest: &Manifest| {
            let note = if manifest.is_revealed(self.at) { "" } else { " (embargoed)" };
            (manifest.reference.id.to_string(), format!("{}{note}", manifest.name))
        };
        all.into_iter().map(option).collect()
    }
}

#[cfg(test)]
mod tests {
    use manifests::Edit;
    use serde_json::json;

    use super::*;

    fn query(rule: Rule, given: &[(&str, &str)]) -> Result<String, String> {
        let ladder = |id, rank, reveal_at: Option<&str>| {
            let spec = json!({ "ranks": [{ "id": rank, "minRating": 0 }] });
            let json = json!({ "kind": "ladder", "id": id, "name": id, "revealAt": reveal_at, "spec": spec });
            Manifest::from_json(json).unwrap()
        };
        let put =
            vec![ladder("a", "Iron", Some("2090-01-01T00:00:00Z")), ladder("b", "Gold", None)];
        let catalogue = Catalogue::default().edited(&Edit { put, ..Edit::default() });
        let given = |wanted: &str| {
            let (_, value) = given.iter().find(|(name, _)| *name == wanted)?;
            Some(value.to_string())
        };
        let pairs = FormValues { catalogue: &catalogue, at: Instant::default(), given: &given }
            .query(rule)?;
        Ok(pairs.iter().map(|(name, value)| format!("{name}={value} ")).collect())
    }

    #[test]
    fn the_form_starts_at_what_is_revealed_and_keeps_a_rank_to_its_ladder() {
        assert_eq!(query(Rule::Rank, &[]).unwrap(), "ladder=b rating=1500 ");
        let switched = query(Rule::RankDecay, &[("ladder", "a"), ("rank", "Gold")]);
        assert_eq!(switched.unwrap(), "ladder=a rank=Iron idleDays=14 ");
    }

    #[test]
    fn a_purchase_is_of_an_offer_a_pass_or_a_dlc_in_a_currency_that_it_has() {
        let spec = json!({ "type": "mission", "price": { "amount": "900", "currency": "ARS" } });
        let dlc = json!({ "kind": "dlc", "id": "d", "name": "D", "spec": spec });
        let put = vec![Manifest::from_json(dlc).unwrap()];
        let catalogue = Catalogue::default().edited(&Edit { put, ..Edit::default() });
        let given = |name: &str| (name == "currency").then(|| "ARS".to_string());
        let form = FormValues { catalogue: &catalogue, at: Instant::default(), given: &given };
        let expected = [("dlc", "d"), ("currency", "ARS"), ("bought", "0")];
        let expected = expected.map(|(name, value)| (name, value.to_string()));
        assert_eq!(form.query(Rule::Purchase).unwrap(), expected);
    }

    #[test]
    fn a_form_that_cannot_be_sent_says_what_it_lacks() {
        assert_eq!(query(Rule::Rank, &[("rating", "")]).unwrap_err(), "Fill in “Rating”.");
        let lacking = query(Rule::QuickPlay, &[]).unwrap_err();
        assert_eq!(lacking, "No playlist is published in this environment.");
    }
}
