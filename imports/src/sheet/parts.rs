//! Splits a table's rows by kind, and configs by type, since each kind and type has its own
//! columns.

use std::collections::BTreeMap;

use manifests::kinds::{Config, ConfigType};
use manifests::{Kind, Ref};

use super::choices::Choices;
use super::columns::Columns;
use super::fields::Field;
use super::header::Header;
use super::vocabulary::{Holds, Style, Subject, Vocabulary, indexes_as_steps};
use super::{Context, kind_called, other_kinds};
use crate::import::question;
use crate::table::Row;
use crate::values::key;
use crate::{Import, Unreadable};

/// The columns are worked out again for each config type, so a file must not have 200,000 types.
const MOST_CONFIG_TYPES: usize = 500;

/// The rows of one kind, or of one config type, with their columns.
pub struct Part<'a> {
    pub columns: Columns<'a>,
    pub config_type: Option<String>,
}

pub struct Partitioner<'a, 'c> {
    pub header: &'a Header<'a>,
    pub choices: &'c Choices,
    pub context: &'a Context<'a>,
}

impl<'a> Partitioner<'a, '_> {
    pub fn parts(&self, import: &mut Import) -> Result<Vec<Part<'a>>, Unreadable> {
        let kind = self.context.options.kind.unwrap_or(Kind::Event);
        let whole = self.columns(self.header.data.clone(), Subject::of(kind), self.style());
        if kind == Kind::BattlePass && !whole.has(Field::Kind) {
            let tiers = self.columns(self.header.data.clone(), Subject::TIERS, self.style());
            let is_named = whole.has(Field::Name) || whole.has(Field::Id);
            if super::tiers::are_in(&tiers) || !is_named || self.context.options.pass.is_some() {
                return Ok(vec![Part { columns: tiers, config_type: None }]);
            }
        }
        let is_of_loot = |row: &&Row| {
            let own = whole.cell(row, Field::Kind);
            own.map_or(Some(kind), |found| kind_called(found.text())) == Some(Kind::LootTable)
        };
        // An export with a row for each manifest has both a kind and an id.
        let is_of_manifests = whole.has(Field::Kind) && whole.has(Field::Id);
        if !is_of_manifests && self.header.data.iter().all(is_of_loot) {
            let entries = self.columns(self.header.data.clone(), Subject::ENTRIES, self.style());
            if super::entries::are_in(&entries) {
                return Ok(vec![Part { columns: entries, config_type: None }]);
            }
        }
        if kind != Kind::Config && !whole.has(Field::Kind) {
            let is_omitted = self.context.options.kind.is_none();
            import
                .questions
                .extend(is_omitted.then(|| other_kinds::ask(&whole, self.context)).flatten());
            return Ok(vec![Part { columns: whole, config_type: None }]);
        }
        let mut by_kind: BTreeMap<Kind, Vec<&Row>> = BTreeMap::new();
        let mut unsaid = Vec::new();
        for &row in &self.header.data {
            let Some(found) = whole.cell(row, Field::Kind) else {
                unsaid.push(row);
                continue;
            };
            match kind_called(found.text()) {
                Some(kind) => by_kind.entry(kind).or_default().push(row),
                None => {
                    import.reject(row.number, "", &format!("{found} is not a kind such as event"));
                }
            }
        }
        // A row with no kind takes that of the other rows, if they all have the same.
        let only_kind = by_kind.keys().next().copied().filter(|_| by_kind.len() == 1);
        for row in unsaid {
            match self.context.options.kind.or(only_kind) {
                Some(kind) => by_kind.entry(kind).or_default().push(row),
                None => import.reject(row.number, "", "it has no kind"),
            }
        }
        let mut parts = Vec::new();
        for (kind, rows) in by_kind {
            let columns = self.columns(rows, Subject::of(kind), self.style());
            match kind {
                Kind::Config => parts.extend(self.by_config_type(&columns, import)?),
                _ => parts.push(Part { columns, config_type: None }),
            }
        }
        Ok(parts)
    }

    fn columns(&self, rows: Vec<&'a Row>, subject: Subject<'a>, style: Style) -> Columns<'a> {
        let mut vocabulary = Vocabulary::of(subject, style);
        if let Some((_, settings)) = self.context.published.settings() {
            vocabulary.regions = &settings.regions;
        }
        Columns::settled(self.header, rows, vocabulary, self.choices)
    }

    fn style(&self) -> Style {
        let paths: Vec<_> =
            self.header.titles.iter().map(|title| indexes_as_steps(title).to_lowercase()).collect();
        Style {
            counts_from_zero: paths
                .iter()
                .any(|path| path.split('.').skip(1).any(|step| step == "0")),
            prefixes_values: paths
                .iter()
                .any(|path| path.starts_with("value.") || path.starts_with("spec.value")),
            names_config_types: false,
        }
    }

    /// Splits rows of configs by type. A row's type comes from its cell, or else from the options,
    /// or else from the published config that the row names.
    fn by_config_type(
        &self,
        configs: &Columns<'a>,
        import: &mut Import,
    ) -> Result<Vec<Part<'a>>, Unreadable> {
        let types = self.context.names.of(Kind::ConfigType);
        let is_type = |holds: &Holds| holds.slot().is_some_and(|slot| slot.path.is("spec.type"));
        // A config's value may have a `type` of its own.
        let column = configs.holding(is_type).find(|column| {
            configs.has(Field::Kind)
                || key(&self.header.titles[*column]) != "type"
                || configs.sample(*column).any(|found| types.find(found.text()).is_some())
        });
        let of_published = |row: &Row| {
            let named = configs.cell(row, Field::Id).or(configs.cell(row, Field::Name))?;
            let id = self.context.names.of(Kind::Config).find(named.text())?.parse().ok()?;
            let config = self.context.published.get(&Ref { kind: Kind::Config, id })?;
            Some(config.spec_as::<Config>()?.r#type.id.to_string())
        };
        let mut by_type: BTreeMap<String, Vec<&Row>> = BTreeMap::new();
        for &row in &configs.rows {
            let own = column.and_then(|column| row.cell(column));
            let own = own.map(|cell| types.find(&cell.text).unwrap_or(&cell.text).to_string());
            let given = || self.context.options.config_type.as_ref().map(ToString::to_string);
            match own.or_else(given).or_else(|| of_published(row)) {
                Some(id) => by_type.entry(id).or_default().push(row),
                None if types.iter().next().is_none() => {
                    import.reject(row.number, "", "it names no config type; publish one first");
                }
                None => {
                    let answers: Vec<_> = types
                        .iter()
                        .take(12)
                        .map(|(id, name)| (id.as_str(), name.as_str()))
                        .collect();
                    let message =
                        format!("row {} names no config type. Which is it of?", row.number);
                    import.ask(question("configType", message, &answers));
                }
            }
        }
        crate::table::within(by_type.len(), MOST_CONFIG_TYPES, "config types")?;
        let part = |(id, rows): (String, Vec<&'a Row>)| {
            let reference = id.parse().ok().map(|id| Ref { kind: Kind::ConfigType, id });
            let definition = reference.and_then(|reference| self.context.published.get(&reference));
            let value = definition
                .and_then(|manifest| manifest.spec_as::<ConfigType>())
                .map(|config_type| &config_type.schema);
            let style = Style { names_config_types: column.is_some(), ..self.style() };
            let columns = self.columns(rows, Subject { value, ..Subject::of(Kind::Config) }, style);
            Part { columns, config_type: Some(id) }
        };
        Ok(by_type.into_iter().map(part).collect())
    }
}
