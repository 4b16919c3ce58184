//! Walks a schema with every `$ref` written out, to learn what using it will cost. One that stays
//! within the limits cannot be recursive.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};

use super::{bounds, patterns, titled};
use crate::read::metered::{Tariff, footprint};
use crate::read::portable::too_long_a_path;
use crate::{Budget, Finding, json, limits};

/// What compiling takes for any schema, and for each of its parts.
const STEPS_PER_SCHEMA: u64 = 2_000;
const STEPS_PER_PART: u64 = 50;

/// The keywords whose subschemas apply to the same value as the schema that holds them.
const IN_PLACE: [&str; 9] =
    ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"];

/// The formats that take a real parser. Each counts as a pattern of this width.
const SLOW_FORMATS: [&str; 5] = ["crontab", "rrule", "regex", "idn-email", "idn-hostname"];
const SLOW_FORMAT_WIDTH: u64 = 256;

pub(super) struct Survey {
    pub tariff: Tariff,
    /// The enumerations to fold, each as the pointer to the schema that holds it and its keyword.
    pub titled_enums: Vec<(String, String)>,
    pub crossed_bounds: Option<Finding>,
}

impl Survey {
    /// Surveys `schema`. `budget` pays for the walk, and for compiling the schema afterwards.
    pub fn of(schema: &Value, budget: &Budget) -> Result<Self, Finding> {
        let mut walk = Walk { root: schema, budget, found: Found::default() };
        walk.pay(STEPS_PER_SCHEMA)?;
        walk.visit(schema, "", 0, Role::Schema)?;
        let mut titled_enums = Vec::new();
        for (holder, keyword, branches) in std::mem::take(&mut walk.found.titled_enums) {
            // Folding would take away a branch that a reference points to.
            let inside = format!("{holder}/{keyword}/");
            let next_target = walk.found.targets.range(inside.clone()..).next();
            if next_target.is_some_and(|target| target.starts_with(&inside)) {
                walk.found.tariff.breadth += branches;
            } else {
                titled_enums.push((holder, keyword));
            }
        }
        // To index a union, the validator compares its branches with one another, and more
        // often if they hold a `not`.
        let Found { tariff, parts, negations, .. } = walk.found;
        walk.pay(tariff.breadth * parts as u64 * (1 + negations / 8) / 32)?;
        Ok(Self { tariff, titled_enums, crossed_bounds: walk.found.crossed_bounds })
    }
}

/// What a part of the document is to the validator.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Schema,
    /// A list of schemas, or an object of them by name.
    Schemas,
    Data,
}

impl Role {
    fn of(keyword: &str, value: &Value) -> Self {
        match keyword {
            "$defs" | "definitions" | "properties" | "patternProperties" | "dependentSchemas"
            | "dependencies" | "allOf" | "anyOf" | "oneOf" | "prefixItems" => Self::Schemas,
            "items" if value.is_array() => Self::Schemas,
            "items" | "additionalItems" | "unevaluatedItems" | "contains" => Self::Schema,
            "additionalProperties" | "unevaluatedProperties" | "propertyNames" => Self::Schema,
            "not" | "if" | "then" | "else" => Self::Schema,
            _ => Self::Data,
        }
    }
}

struct Walk<'a> {
    root: &'a Value,
    budget: &'a Budget,
    found: Found<'a>,
}

#[derive(Default)]
struct Found<'a> {
    tariff: Tariff,
    parts: usize,
    negations: u64,
    references: usize,
    /// The pointers that references name.
    targets: BTreeSet<String>,
    pattern_widths: HashMap<&'a str, u64>,
    /// The enumerations with titles, each as its holder's pointer, its keyword and its number of
    /// branches.
    titled_enums: Vec<(String, String, u64)>,
    uses_draft_4: bool,
    crossed_bounds: Option<Finding>,
}

impl<'a> Walk<'a> {
    /// Visits `node`, and returns the number of schemas that it applies to one value.
    fn visit(
        &mut self,
        node: &'a Value,
        path: &str,
        depth: usize,
        role: Role,
    ) -> Result<u64, Finding> {
        self.found.parts += 1;
        if self.found.parts > limits::SCHEMA_NODES || depth > 2 * limits::NESTING {
            return Err(endless());
        }
        if path.len() > limits::PATH_BYTES {
            return Err(too_long_a_path(path));
        }
        self.pay(STEPS_PER_PART + (path.len() + node.as_str().map_or(0, str::len)) as u64 / 4)?;

        let mut breadth = u64::from(role == Role::Schema);
        let role_of_members = if role == Role::Schemas { Role::Schema } else { Role::Data };
        for (index, item) in node.as_array().into_iter().flatten().enumerate() {
            breadth += self.visit(item, &json::pointer(path, index), depth + 1, role_of_members)?;
        }
        let Value::Object(fields) = node else { return Ok(breadth) };
        let references_before = self.found.references;
        for (key, child) in fields {
            let place = json::pointer(path, key);
            breadth += match (key.as_str(), child.as_str()) {
                ("$ref", Some(target)) => self.follow(target, &place, depth, role)?,
                ("$id", Some(_)) if depth == 0 => 0,
                ("$id" | "$dynamicRef" | "$recursiveRef", Some(_)) => {
                    return Err(not_allowed(key, &place));
                }
                _ if role == Role::Schema => self.keyword(fields, key, path, depth)?,
                _ => self.visit(child, &place, depth + 1, role_of_members)?,
            };
        }
        // Draft 4 spells `$id` as `id`, which changes what the references under it mean.
        let has_an_id = node["id"].as_str().is_some_and(|id| !id.starts_with('#'));
        let has_references = self.found.references > references_before;
        if self.found.uses_draft_4 && depth > 0 && has_an_id && has_references {
            return Err(not_allowed("id", &json::pointer(path, "id")));
        }
        if role == Role::Schema {
            self.found.tariff.breadth = self.found.tariff.breadth.max(breadth);
            if self.found.crossed_bounds.is_none() {
                self.found.crossed_bounds = bounds::crossed(fields, path);
            }
        }
        Ok(breadth)
    }

    fn follow(&mut self, to: &str, place: &str, depth: usize, role: Role) -> Result<u64, Finding> {
        // The validator would decode `%20`, and so follow it to a part that this walk has not seen.
        let pointer = to.strip_prefix('#').filter(|pointer| !pointer.contains('%'));
        let found = pointer.and_then(|pointer| Some((self.root.pointer(pointer)?, pointer)));
        let message = "a reference must point to a part of this schema, as #/$defs/name does";
        let (target, pointer) = found.ok_or_else(|| Finding::invalid(place, message))?;
        self.found.references += 1;
        self.found.targets.insert(pointer.into());
        self.visit(target, pointer, depth + 1, role)
    }

    /// Visits one keyword of the schema at `path`, and gives the breadth that it adds.
    fn keyword(
        &mut self,
        schema: &'a Map<String, Value>,
        keyword: &str,
        path: &str,
        depth: usize,
    ) -> Result<u64, Finding> {
        let value = &schema[keyword];
        let mut role = Role::of(keyword, value);
        if titled::is_titled_enum(schema, keyword) {
            let branches = value.as_array().map_or(0, Vec::len) as u64;
            self.found.titled_enums.push((path.into(), keyword.into(), branches));
            role = Role::Data;
        }
        let breadth = self.visit(value, &json::pointer(path, keyword), depth + 1, role)?;
        self.note_cost(keyword, value)?;
        Ok(if IN_PLACE.contains(&keyword) { breadth } else { 0 })
    }

    fn note_cost(&mut self, keyword: &str, value: &'a Value) -> Result<(), Finding> {
        let mut tariff = self.found.tariff;
        match (keyword, value) {
            ("pattern", Value::String(pattern)) => {
                tariff.text_width = tariff.text_width.max(self.width(pattern)?);
            }
            ("format", Value::String(format)) if SLOW_FORMATS.contains(&format.as_str()) => {
                tariff.text_width = tariff.text_width.max(SLOW_FORMAT_WIDTH);
            }
            ("patternProperties", Value::Object(by_pattern)) => {
                let widths = by_pattern.keys().map(|pattern| Ok(1 + self.width(pattern)?));
                tariff.name_width = tariff.name_width.max(widths.sum::<Result<u64, Finding>>()?);
            }
            ("$schema", Value::String(draft)) => {
                self.found.uses_draft_4 |= draft.contains("draft-04");
            }
            ("not", _) => self.found.negations += 1,
            _ => {}
        }
        if ["const", "not", "pattern", "required"].contains(&keyword) {
            tariff.error_bytes = tariff.error_bytes.max(footprint(value));
        }
        self.found.tariff = tariff;
        Ok(())
    }

    fn width(&mut self, pattern: &'a str) -> Result<u64, Finding> {
        if let Some(known) = self.found.pattern_widths.get(pattern) {
            return Ok(*known);
        }
        let width = patterns::width(pattern, self.budget).ok_or_else(too_costly)?;
        self.found.pattern_widths.insert(pattern, width);
        Ok(width)
    }

    fn pay(&self, steps: u64) -> Result<(), Finding> {
        self.budget.spend(steps).then_some(()).ok_or_else(too_costly)
    }
}

fn endless() -> Finding {
    let message = format!(
        "with its references written out, this schema is endless or has more than {} parts; \
         to nest content, refer to other configs with the format almanac-ref",
        limits::SCHEMA_NODES
    );
    Finding::invalid("", message)
}

fn not_allowed(keyword: &str, place: &str) -> Finding {
    Finding::invalid(place, format!("{keyword} is not allowed here; use $ref"))
}

fn too_costly() -> Finding {
    let message = format!(
        "compiling this schema, after those before it, takes more than {} steps; give it fewer \
         branches and smaller patterns, or put fewer types in one change",
        limits::CHECK_STEPS
    );
    Finding::error(Finding::TOO_COSTLY, "", message)
}
