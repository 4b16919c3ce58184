//! Tables nest without a loop, and within the limits of a roll, whichever overrides apply.

use std::collections::{BTreeSet, HashMap};

use crate::kinds::LootTable;
use crate::loot::Plan;
use crate::{Finding, Kind, Ref};

pub(super) fn faults(plan: Plan, tables: &BTreeSet<Ref>) -> Vec<Finding> {
    let mut survey = Survey { plan, known: HashMap::new(), chain: Vec::new() };
    let mut findings = Vec::new();
    for table in tables.iter().filter(|table| plan.catalogue.get(table).is_some()) {
        let fault = match survey.size(table) {
            Err(Fault::Loop(again)) => Some((
                "loot-cycle",
                format!(
                    "a roll could come back to {again} without end; take one of the tables out"
                ),
            )),
            Err(Fault::TooDeep) => Some((
                "loot-too-large",
                format!("its tables nest more than {} deep; merge some", LootTable::DEEPEST),
            )),
            Ok(size) if size.entries > LootTable::MOST_ENTRIES => Some((
                "loot-too-large",
                format!(
                    "with its nested tables this has {} entries, and the most is {}; take some out",
                    size.entries,
                    LootTable::MOST_ENTRIES
                ),
            )),
            Ok(_) => None,
        };
        let error = |(code, message): (&str, String)| {
            let overridden = !plan.overriders(table).is_empty();
            let caveat =
                if overridden { " (the entries that overrides give count too)" } else { "" };
            Finding::error(code, "/spec/entries", message + caveat).about(table)
        };
        findings.extend(fault.map(error));
        findings.extend(nested_pity(plan, table));
    }
    findings
}

/// A game keeps one count for each table that it rolls, so a nested table's pity would never be kept.
fn nested_pity(plan: Plan, table: &Ref) -> Option<Finding> {
    let has_pity = |inner: &Ref| plan.versions(inner).iter().any(|version| version.pity.is_some());
    let mut nested = plan.members(table).into_iter().filter(|inner| inner.kind == Kind::LootTable);
    let inner = nested.find(has_pity)?;
    let message = format!(
        "{inner} has a pity, which a roll of this table would not keep; move the pity here, and \
         mark the entry as guaranteed"
    );
    Some(Finding::error("loot-nested-pity", "/spec/entries", message).about(table).with(&inner))
}

/// The most that any version of a table comes to, with all that is nested in it.
#[derive(Clone, Copy, Default)]
struct Size {
    entries: usize,
    depth: usize,
}

enum Fault {
    Loop(Ref),
    TooDeep,
}

struct Survey<'a> {
    plan: Plan<'a>,
    known: HashMap<Ref, Size>,
    /// The tables that lead to the one being measured, the outermost first.
    chain: Vec<Ref>,
}

impl Survey<'_> {
    fn size(&mut self, table: &Ref) -> Result<Size, Fault> {
        if self.chain.contains(table) {
            return Err(Fault::Loop(table.clone()));
        }
        let known = self.known.get(table).copied();
        if self.chain.len() + known.map_or(1, |size| size.depth) > LootTable::DEEPEST {
            return Err(Fault::TooDeep);
        }
        if let Some(size) = known {
            return Ok(size);
        }
        self.chain.push(table.clone());
        let size = self.measure(table);
        self.chain.pop();
        size.inspect(|size| {
            self.known.insert(table.clone(), *size);
        })
    }

    fn measure(&mut self, table: &Ref) -> Result<Size, Fault> {
        let mut most = Size { entries: 0, depth: 1 };
        for version in self.plan.versions(table) {
            let mut entries = version.entries.len();
            for inner in version.members().filter(|inner| inner.kind == Kind::LootTable) {
                let nested = self.size(&inner)?;
                entries = entries.saturating_add(nested.entries);
                most.depth = most.depth.max(nested.depth + 1);
            }
            most.entries = most.entries.max(entries);
        }
        Ok(most)
    }
}
