//! A table with a row for each manifest.

use std::collections::HashSet;

use manifests::time::Civil;
use manifests::{Kind, Manifest, Ref};
use serde_json::{Value, json};

use super::columns::{Columns, Found};
use super::fields::Field;
use super::filling::Filler;
use super::forms::{Reader, one_line};
use super::identities::Identified;
use super::matching::Matcher;
use super::outline::Slot;
use super::parts::Part;
use super::schedules::{Scheduler, Season};
use super::schema::Form;
use super::timing::Timing;
use super::{Context, is_dated};
use crate::import::ReadError;
use crate::path::{self, put};
use crate::table::{Cell, Row};
use crate::{Import, codes};

/// Reads the rows of one part of a table into manifests.
pub struct Rows<'a> {
    pub context: &'a Context<'a>,
    pub columns: &'a Columns<'a>,
    pub timing: &'a Timing<'a>,
    pub filler: Filler<'a>,
    pub scheduler: Scheduler<'a>,
    pub kind: Kind,
    config_type: Option<&'a str>,
}

impl<'a> Rows<'a> {
    pub fn new(
        context: &'a Context<'a>,
        part: &'a Part<'a>,
        timing: &'a Timing<'a>,
        reader: &'a Reader<'a>,
    ) -> Self {
        let columns = &part.columns;
        Self {
            context,
            columns,
            timing,
            filler: Filler::new(columns, reader),
            scheduler: Scheduler::new(columns, timing, reader),
            kind: columns.vocabulary.subject.kind,
            config_type: part.config_type.as_deref(),
        }
    }

    pub fn reference(&self, id: &str) -> Option<Ref> {
        Some(Ref { kind: self.kind, id: id.parse().ok()? })
    }

    pub fn published(&self, id: &str) -> Option<&'a Manifest> {
        self.context.published.get(&self.reference(id)?)
    }

    pub fn read(&self, matcher: &mut Matcher, import: &mut Import) {
        let all = self.identify(matcher, import);
        let seasons = self.seasons(&all);
        let updates_some = all.iter().any(|row| self.published(&row.id).is_some());
        let drafted: HashSet<_> =
            self.context.precedents.drafted.iter().map(|manifest| &manifest.reference).collect();
        for identified in &all {
            let Identified { row, id, .. } = identified;
            let is_drafted =
                self.reference(id).is_some_and(|reference| drafted.contains(&reference));
            let manifest = match self.published(id) {
                None if is_drafted && self.only_updates(true) => {
                    Err("it is only in an open change; publish that first".into())
                }
                None if self.only_updates(updates_some) => {
                    let noun = self.kind.noun();
                    let known_by = if self.columns.has(Field::Id) { "id" } else { "name" };
                    Err(format!(
                        "no {noun} has this {known_by}, and the table lacks the columns to make one"
                    )
                    .into())
                }
                _ => self.manifest(identified, &seasons, import),
            };
            match manifest {
                Ok(gift) if self.kind == Kind::Gift => self.take_gift(row, gift, import),
                Ok(manifest) => self.take(row, &manifest, import),
                Err(error) => self.reject_or_ask(row, error, import),
            }
        }
        self.scheduler.ask_about_ends(import);
    }

    /// Whether the table has too few columns to create a manifest, so that a row which matches none
    /// is probably a mistake. `updates_some` is whether any row does match one.
    fn only_updates(&self, updates_some: bool) -> bool {
        let is_under = |place: &'static str| move |slot: &Slot| slot.path.below(place).is_some();
        let slots = || self.filler.slots();
        let is_named = self.columns.has(Field::Name);
        let is_scheduled = [Field::Start, Field::Dates, Field::More]
            .into_iter()
            .any(|field| self.columns.has(field))
            || slots().any(is_under("schedule"));
        let only_translates = slots().next().is_some() && slots().all(is_under("translations"));
        let lacks_dates = is_dated(self.kind) && !is_scheduled;
        lacks_dates && (updates_some || !is_named) || only_translates && !is_named
    }

    /// The rows of a table of seasons, in the order of their starts. Empty for other kinds.
    fn seasons(&self, all: &[Identified]) -> Vec<Season> {
        let season = |row: &Identified| {
            let was = self
                .published(&row.id)
                .and_then(|manifest| Civil::time_in(&manifest.json()["schedule"]["start"]));
            Some(Season { start: row.range?.start, was })
        };
        let mut seasons: Vec<_> =
            all.iter().filter(|_| self.kind == Kind::Season).filter_map(season).collect();
        seasons.sort_by_key(|season| season.start.date);
        seasons
    }

    fn take(&self, row: &Row, manifest: &Value, import: &mut Import) {
        let rejected_before = import.rejected.len();
        import.take(row.number, manifest, self.timing.written.quoted(row));
        // A row that was meant as an update but has a mistyped id is rejected for missing fields,
        // so point to the id as well.
        let is_known =
            self.context.names.of(self.kind).with_id(manifest["id"].as_str().unwrap_or_default());
        if let Some(rejected) = import.rejected.get_mut(rejected_before)
            && is_known.is_none()
            && !self.columns.has(Field::Name)
        {
            rejected.message += &format!("; no {} has this id yet", self.kind.noun());
        }
    }

    fn take_gift(&self, row: &Row, mut gift: Value, import: &mut Import) {
        match codes::replace_with_ids(&mut gift, &self.context.precedents.codes) {
            Ok(codes) => {
                let taken_before = import.taken.len();
                self.take(row, &gift, import);
                if import.taken.len() > taken_before {
                    import.codes.extend(codes);
                }
            }
            Err(why) => {
                // The message leaves out the row's name, which may be what has the code.
                import.unread.extend(gift["id"].as_str().map(str::to_lowercase));
                import.reject(row.number, "", &why);
            }
        }
    }

    pub fn reject_or_ask(&self, row: &Row, error: ReadError, import: &mut Import) {
        let name = self.columns.cell(row, Field::Name).or(self.columns.cell(row, Field::Id));
        import.reject_or_ask(row.number, name.map_or("", |found| found.text()), error);
    }

    fn manifest(
        &self,
        identified: &Identified,
        seasons: &[Season],
        import: &mut Import,
    ) -> Result<Value, ReadError> {
        let &Identified { row, range, ref id, ref other_prices } = identified;
        let mut manifest =
            self.published(id).map_or(json!({}), |published| published.json().clone());
        let more = self.columns.more(row, import)?;
        let has_own_schedule = more["schedule"]["type"].is_string();
        path::merge(&mut manifest, more.clone());
        put(&mut manifest, "kind", json!(self.kind));
        put(&mut manifest, "id", id.as_str().into());
        if let Some(config_type) = self.config_type {
            put(&mut manifest, "spec.type", config_type.into());
        }
        self.name(&mut manifest, row, id)?;
        let takes_dates = self.scheduler.prepare(&mut manifest, row, range)?;
        let was_limited = !manifest["audience"].is_null();
        self.filler.fill(&mut manifest, row, |_| true, &more, import)?;
        self.add_prices(&mut manifest, row, other_prices, import)?;
        if was_limited && manifest["audience"].is_null() {
            import.note(format!(
                "Row {} has a blank audience, which opens it to everyone.",
                row.number
            ));
        }
        self.note_targeting(&manifest, row, id, import);
        self.embargo(&mut manifest, row, import)?;
        if takes_dates {
            self.scheduler.write(&mut manifest, row, range, has_own_schedule, seasons, import)?;
        }
        if let Some(published) = self.published(id) {
            manifests::translations::follow_rows(published.json(), &mut manifest);
        }
        Ok(manifest)
    }

    /// Notes where a row reaches more players than it did, or fewer game servers than it seems to.
    fn note_targeting(&self, manifest: &Value, row: &Row, id: &str, import: &mut Import) {
        let number = row.number;
        let before =
            self.published(id).map_or(&Value::Null, |published| &published.json()["audience"]);
        let after = &manifest["audience"];
        for field in ["segments", "exceptSegments", "rollout"] {
            if !before[field].is_null() && after[field].is_null() && !after.is_null() {
                import.note(format!("Row {number} has a blank {field}, which lifts that limit."));
            }
        }
        if after["rollout"] == json!({ "percent": 100 }) && before["rollout"].is_null() {
            import.note(format!(
                "Row {number} has a rollout of 100%, so only game servers that resolve for each \
                 player get it. A blank rollout reaches all of them."
            ));
        }
    }

    fn add_prices(
        &self,
        manifest: &mut Value,
        first: &Row,
        others: &[&Row],
        import: &mut Import,
    ) -> Result<(), ReadError> {
        let currency =
            |row| self.columns.cell(row, Field::Currency).map(|found| found.text().to_uppercase());
        let mut seen = HashSet::from([currency(first)]);
        for &row in others {
            if !seen.insert(currency(row)) {
                return Err(format!(
                    "row {} has a second price for it in one currency",
                    row.number
                )
                .into());
            }
            self.filler.fill(
                manifest,
                row,
                |slot| slot.form == Form::Prices,
                &Value::Null,
                import,
            )?;
        }
        Ok(())
    }

    fn name(&self, manifest: &mut Value, row: &Row, id: &str) -> Result<(), ReadError> {
        let held = manifest["name"].as_str().map(|name| Cell::tidy(name).text);
        match (self.columns.cell(row, Field::Name), held) {
            (Some(found), held) if held.as_deref() != Some(found.text()) => {
                put(manifest, "name", one_line(found.text()).into());
            }
            (None, None) if self.columns.has(Field::Name) => return Err("it has no name".into()),
            (None, None) => put(manifest, "name", id.into()),
            _ => {}
        }
        // A config's value may have a name or an id of its own, which the same column gives.
        for field in [Field::Id, Field::Name].into_iter().filter(|_| self.config_type.is_some()) {
            let own = self.columns.vocabulary.required_in_value(field.name());
            if let Some((slot, found)) = own.zip(self.columns.cell(row, field))
                && self.filler.slots().all(|filled| filled.path != slot.path)
            {
                slot.path.put(manifest, self.filler.reader.value(&slot.form, row, found)?);
            }
        }
        Ok(())
    }

    fn embargo(
        &self,
        manifest: &mut Value,
        row: &Row,
        import: &mut Import,
    ) -> Result<(), ReadError> {
        let Some(column) = self.columns.of(Field::RevealAt).next() else { return Ok(()) };
        match Found::at(row, column) {
            Some(found) if manifest["revealAt"] == found.text() => {}
            Some(found) => put(manifest, "revealAt", self.timing.instant(row, found)?.into()),
            None if manifest["revealAt"].is_null() || self.columns.is_omitted(row, column) => {}
            None => {
                import.note(format!(
                    "Row {} has a blank reveal, which lifts its embargo.",
                    row.number
                ));
                put(manifest, "revealAt", Value::Null);
            }
        }
        Ok(())
    }
}
