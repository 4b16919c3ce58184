//! The columns that a list of manifests can show. A column suits the kinds whose specs have its fields.

use manifests::kinds::prices_in;
use manifests::{Kind, Manifest, counted};
use serde_json::Value;

use crate::changes::{Piece, Words};

/// How many entries of a list one cell names.
const NAMED: usize = 2;

/// A list of more kinds than this shows no fields until it is asked to, as most cells would be empty.
const FEW_KINDS: usize = 3;

/// How many columns of fields a list shows until it is asked for others.
const USUAL_FIELDS: usize = 5;

/// In a URL, the choice of no columns at all. An empty choice is the usual one.
const NONE: &str = "none";

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Column {
    /// The column's name in a URL.
    pub slug: &'static str,
    pub label: &'static str,
    pub cell: Cell,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell {
    Kind,
    Status,
    When,
    Prices,
    Limit,
    /// These fields of the spec, in words.
    Fields(&'static [&'static str]),
    /// How long a list of the spec is.
    Count(&'static str),
}

impl Column {
    /// In the order in which they stand, and in which the usual ones are picked.
    const ALL: [Self; 20] = [
        Self::new("kind", "Kind", Cell::Kind),
        Self::new("prices", "Price", Cell::Prices),
        Self::new("cost", "Cost", Cell::Fields(&["cost"])),
        Self::new("contents", "Contents", Cell::Fields(&["items", "passes", "dlc", "contents"])),
        Self::new("limit", "Limit", Cell::Limit),
        Self::new("rarity", "Rarity", Cell::Fields(&["rarity"])),
        Self::new("rewards", "Rewards", Cell::Fields(&["rewards"])),
        Self::new("season", "Season", Cell::Fields(&["season"])),
        Self::new("tiers", "Tiers", Cell::Count("tiers")),
        Self::new("xp", "XP", Cell::Fields(&["xp"])),
        Self::new("multiplier", "XP multiplier", Cell::Fields(&["xpMultiplier"])),
        Self::new("discount", "Percent off", Cell::Fields(&["percentOff"])),
        Self::new("targets", "Alters", Cell::Fields(&["targets"])),
        Self::new("entries", "Entries", Cell::Count("entries")),
        Self::new("pity", "Pity", Cell::Fields(&["pity"])),
        Self::new("codes", "Codes", Cell::Count("codes")),
        Self::new("milestones", "Milestones", Cell::Count("milestones")),
        Self::new("type", "Type", Cell::Fields(&["type"])),
        Self::new("status", "Status", Cell::Status),
        Self::new("when", "When", Cell::When),
    ];

    const fn new(slug: &'static str, label: &'static str, cell: Cell) -> Self {
        Self { slug, label, cell }
    }

    /// The fields of a spec that the column reads. What every manifest has reads none.
    fn fields(&self) -> &[&'static str] {
        match &self.cell {
            Cell::Kind | Cell::Status | Cell::When => &[],
            Cell::Prices => &["prices", "price"],
            Cell::Limit => &["limit"],
            Cell::Fields(fields) => fields,
            Cell::Count(field) => std::slice::from_ref(field),
        }
    }

    /// The columns that a list of `kinds` can show.
    pub fn suiting(kinds: &[Kind]) -> Vec<Self> {
        let has = |kind: &Kind, field: &str| {
            kind.schema()["properties"]["spec"]["properties"].get(field).is_some()
        };
        let suits = |column: &Self| {
            let fields = column.fields();
            fields.is_empty()
                || fields.iter().any(|field| kinds.iter().any(|kind| has(kind, field)))
        };
        Self::ALL.into_iter().filter(suits).collect()
    }

    /// The columns that a list of `kinds` shows, if its URL has `chosen` for them.
    pub fn shown(kinds: &[Kind], chosen: &str) -> Vec<Self> {
        let mut columns = Self::suiting(kinds);
        let mut room = if kinds.len() > FEW_KINDS { 0..0 } else { 0..USUAL_FIELDS };
        columns.retain(|column| match column.cell {
            _ if !chosen.is_empty() => chosen.split(',').any(|slug| slug == column.slug),
            Cell::Kind => kinds.len() > 1,
            Cell::Status | Cell::When => true,
            _ => room.next().is_some(),
        });
        columns
    }

    /// What a URL has for `shown`, once this column is added or taken away.
    pub fn toggled_in(self, shown: &[Self]) -> String {
        let kept =
            Self::ALL.into_iter().filter(|column| shown.contains(column) != (*column == self));
        let slugs: Vec<_> = kept.map(|column| column.slug).collect();
        if slugs.is_empty() { NONE.into() } else { slugs.join(",") }
    }

    /// The cell of a column that reads the spec, unless it is empty.
    pub fn words(self, manifest: &Manifest) -> Option<Words> {
        let spec = &manifest.json()["spec"];
        match self.cell {
            Cell::Kind | Cell::Status | Cell::When => None,
            Cell::Count(field) => Some(Words::plain(&spec[field].as_array()?.len().to_string())),
            Cell::Limit => {
                let per = if spec["limitPer"] == "window" { "each window" } else { "for ever" };
                Some(Words::plain(&format!("{} {per}", counted(spec["limit"].as_u64()?, "time"))))
            }
            Cell::Prices => {
                let prices = prices_in(spec);
                first_few(prices.len(), prices.iter().map(|(_, price)| price_in_words(price)))
            }
            Cell::Fields(fields) => {
                let entries: Vec<_> =
                    fields.iter().flat_map(|field| entries(spec, field)).collect();
                let words =
                    entries.iter().map(|(path, entry)| Words::of(manifest.kind(), path, entry));
                first_few(entries.len(), words.flatten())
            }
        }
    }
}

/// A field of a spec, or each entry of it if it is a list, with its path.
fn entries<'a>(spec: &'a Value, field: &str) -> Vec<(String, &'a Value)> {
    match &spec[field] {
        Value::Null => Vec::new(),
        Value::Array(all) => {
            let all = all.iter().enumerate();
            all.map(|(place, entry)| (format!("/spec/{field}/{place}"), entry)).collect()
        }
        one => vec![(format!("/spec/{field}"), one)],
    }
}

/// Such as "4.99 USD", or "9.90 BRL (br)".
fn price_in_words(price: &Value) -> Words {
    let text = |field: &str| price[field].as_str();
    let money = [text("amount"), text("currency")].map(Option::unwrap_or_default).join(" ");
    match text("region").or(text("store")) {
        Some(market) => Words::plain(&format!("{money} ({market})")),
        None => Words::plain(&money),
    }
}

fn first_few(count: usize, entries: impl Iterator<Item = Words>) -> Option<Words> {
    let mut pieces = Vec::new();
    for entry in entries.take(NAMED) {
        pieces.extend((!pieces.is_empty()).then(|| Piece::Text(", ".into())));
        pieces.extend(entry.0);
    }
    pieces.extend((count > NAMED).then(|| Piece::Text(format!(" and {} more", count - NAMED))));
    (count > 0).then_some(Words(pieces))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn slugs(kinds: &[Kind], chosen: &str) -> String {
        Column::shown(kinds, chosen).iter().map(|column| column.slug).collect::<Vec<_>>().join(",")
    }

    #[test]
    fn a_list_shows_the_columns_of_its_kinds_until_others_are_chosen() {
        assert_eq!(slugs(&[Kind::Offer], ""), "prices,cost,contents,limit,status,when");
        assert_eq!(slugs(&[Kind::BattlePass], ""), "prices,season,tiers,status,when");
        assert_eq!(slugs(Kind::ALL, ""), "kind,status,when");
        assert_eq!(slugs(&[Kind::Item], "when,prices,rarity,unknown"), "rarity,when");
        let last = Column::shown(&[Kind::Item], "when");
        assert_eq!(slugs(&[Kind::Item], &last[0].toggled_in(&last)), "");
    }

    #[test]
    fn a_cell_names_two_entries_and_counts_the_rest() {
        let price = |currency| json!({ "amount": "4.99", "currency": currency });
        let spec = json!({ "items": [{ "item": "hat" }], "prices": [price("USD"), price("EUR"), price("GBP")] });
        let offer = json!({ "kind": "offer", "id": "hat", "name": "Hat", "spec": spec });
        let offer = Manifest::from_json(offer).unwrap();
        let cell = |slug| Column::shown(&[Kind::Offer], slug)[0].words(&offer);
        assert_eq!(cell("prices").unwrap().to_string(), "4.99 USD, 4.99 EUR and 1 more");
        assert_eq!(cell("contents").unwrap().references().count(), 1);
        assert_eq!(cell("limit"), None);
    }
}
