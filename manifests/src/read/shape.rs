//! Checks JSON against a schema, and says what is wrong in an author's words.

use jsonschema::error::{TypeKind, ValidationErrorKind as Fault};
use jsonschema::{JsonType, PatternOptions, ValidationError, Validator};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::formats::{self, FORMATS};
use super::metered::{Meter, Metered, Tariff, is_blank};
use super::options::{not_an_option, shown};
use super::studio::titled::TITLES;
use super::{affordable_hint, portable};
use crate::manifest::typed;
use crate::text::{clipped, quoted, some_of};
use crate::{Budget, Finding, counted, json, limits, listed, schema};

/// A compiled schema. Compiling is slow next to checking, so keep one for each type.
#[derive(Debug)]
pub struct Shape {
    schema: Value,
    validator: Validator<Metered>,
    tariff: Tariff,
    /// Our types read null as a field that is left out. A studio's schema means what it says.
    is_ours: bool,
}

impl Shape {
    pub fn of<T: JsonSchema>() -> Self {
        Self::new(schema::of::<T>())
    }

    pub(super) fn new(schema: Value) -> Self {
        let shape = Self::exact(schema, Tariff::default())
            .expect("a schema generated from a type is valid");
        Self { is_ours: true, ..shape }
    }

    /// Compiles a schema in which null is an ordinary value. Its patterns match in linear time,
    /// which `tariff` relies on.
    pub(super) fn exact(schema: Value, tariff: Tariff) -> Result<Self, ValidationError<'static>> {
        let options = FORMATS.iter().fold(jsonschema::options_for(), |options, (name, check)| {
            options.with_format(*name, |text| check(text).is_ok())
        });
        let options =
            options.should_validate_formats(true).with_pattern_options(PatternOptions::regex());
        Ok(Self { validator: options.offline().build(&schema)?, schema, tariff, is_ours: false })
    }

    /// Reads `value` as the type that this is the shape of.
    pub fn read<T: DeserializeOwned>(&self, value: &Value) -> Result<T, Vec<Finding>> {
        let faults = self.faults(value);
        if faults.is_empty() { typed(value).map_err(|fault| vec![fault]) } else { Err(faults) }
    }

    pub fn schema(&self) -> &Value {
        &self.schema
    }

    pub fn faults(&self, value: &Value) -> Vec<Finding> {
        self.faults_within(value, &Budget::default())
    }

    /// The faults of `value`. If `budget` runs out, there is at least one.
    pub(crate) fn faults_within(&self, value: &Value, budget: &Budget) -> Vec<Finding> {
        if let Some(fault) = portable::overlong_path(value) {
            return vec![fault];
        }
        let mut faults = portable::faults(value);
        let mut of_shape = self.violations(value, budget);
        of_shape.retain(|fault| faults.iter().all(|known| known.path != fault.path));
        faults.extend(of_shape);
        faults
    }

    fn violations(&self, value: &Value, budget: &Budget) -> Vec<Finding> {
        // Our schemas take a few steps for each value, and values are counted as they are parsed.
        // So each gets a budget of its own, and a large import is not refused for their sum.
        let unshared = Budget::default();
        let steps = if self.is_ours { &unshared } else { budget };
        // Pay for the outermost value here. Every other value is paid for when its parent is read.
        steps.spend(1 + self.tariff.breadth / 16);
        let meter = Meter::for_a_verdict(self.tariff, steps);
        let is_valid = self.validator.is_valid(meter.over(value));
        if meter.has_run_out() {
            return vec![too_costly()];
        }
        if is_valid {
            return Vec::new();
        }
        let meter = Meter::for_errors(self.tariff, steps);
        let errors = self.validator.iter_errors(meter.over(value));
        let explained = errors.flat_map(|error| self.explain(&error, budget));
        // One more than is listed shows that the list is cut short.
        let mut faults: Vec<_> = explained.take(limits::FAULTS_LISTED + 1).collect();
        if faults.is_empty() && meter.has_run_out() {
            faults.push(too_costly());
        }
        faults
    }

    fn explain(&self, error: &ValidationError, budget: &Budget) -> Vec<Finding> {
        let path = error.instance_path().as_str();
        let found = &**error.instance();
        let reason = |error| reason(error, self.holder(error), budget);
        let message = match error.kind() {
            _ if is_blank(found) => return Vec::new(),
            _ if found.is_null() && self.is_ours && self.is_optional(error) => {
                return Vec::new();
            }
            Fault::AdditionalProperties { unexpected } => {
                return self.unknown_fields(error, unexpected.iter(), budget);
            }
            Fault::FalseSchema if found.is_object() && is_about_extra_fields(error) => {
                let fields = found.as_object().into_iter().flat_map(|fields| fields.keys());
                return self.unknown_fields(error, fields, budget);
            }
            Fault::Required { property } => {
                let field = property.as_str().unwrap_or_default();
                let message = format!("{} is required", clipped(field, 130));
                return vec![Finding::missing(json::pointer(path, field), message)];
            }
            Fault::OneOfNotValid { context } if self.tags(error).count() == context.len() => {
                return self.explain_variant(error, context, budget);
            }
            Fault::OneOfNotValid { context } if self.constants(error).count() == context.len() => {
                not_an_option(found, self.constants(error), &Value::Null, budget)
            }
            Fault::PropertyNames { error: of_name } => {
                let name = of_name.instance().as_str().unwrap_or_default().to_owned();
                return vec![Finding::invalid(json::pointer(path, name), reason(of_name))];
            }
            // An empty text has its own message, from `minLength`.
            Fault::Pattern { pattern }
                if pattern == schema::NOT_BLANK
                    && found == ""
                    && self.holder(error)["minLength"] == 1 =>
            {
                return Vec::new();
            }
            // A password must not come back in a message, which a client may log.
            Fault::Type { .. } if self.holder(error)["writeOnly"] == true => {
                "expected text in quotes".into()
            }
            Fault::Type { .. } => reason(error) + &type_hint(self.holder(error), found),
            _ => reason(error),
        };
        vec![Finding::invalid(path, message)]
    }

    /// The schema that holds the keyword that failed.
    fn holder(&self, error: &ValidationError) -> &Value {
        let (holder, _keyword) = error.schema_path().as_str().rsplit_once('/').unwrap_or_default();
        self.schema.pointer(holder).unwrap_or(&Value::Null)
    }

    /// Whether the value that failed is a field that may be left out, for which null may stand.
    fn is_optional(&self, error: &ValidationError) -> bool {
        let (holder, _keyword) = error.schema_path().as_str().rsplit_once('/').unwrap_or_default();
        holder.rsplit_once("/properties/").is_some_and(|(parent, field)| {
            let parent = self.schema.pointer(parent).unwrap_or(&Value::Null);
            let required = parent["required"].as_array().into_iter().flatten();
            let has_default = parent["properties"][field].get("default").is_some();
            !field.contains('/') && !has_default && required.into_iter().all(|name| name != field)
        })
    }

    fn unknown_fields<'a>(
        &self,
        error: &ValidationError,
        fields: impl Iterator<Item = &'a String>,
        budget: &Budget,
    ) -> Vec<Finding> {
        let known = self.holder(error)["properties"].as_object();
        let known = || known.into_iter().flat_map(|known| known.keys()).map(String::as_str);
        let unknown = fields.take(limits::FAULTS_LISTED).map(|field| {
            let hint = match affordable_hint(field, known(), budget) {
                hint if !hint.is_empty() => hint,
                _ if known().next().is_none() => "; this takes no fields".into(),
                _ => format!("; the fields here are {}", some_of(known(), "and")),
            };
            let path = json::pointer(error.instance_path().as_str(), field);
            Finding::error("unknown-field", path, format!("unknown field {}{hint}", quoted(field)))
        });
        unknown.collect()
    }

    fn variants(&self, error: &ValidationError) -> impl Iterator<Item = &Value> {
        self.holder(error)["oneOf"].as_array().into_iter().flatten()
    }

    /// The values of `type` that choose among a union's variants.
    fn tags(&self, error: &ValidationError) -> impl Iterator<Item = &Value> {
        self.variants(error).filter_map(|variant| variant["properties"]["type"].get("const"))
    }

    /// The values of an enumeration whose members each have a description.
    fn constants(&self, error: &ValidationError) -> impl Iterator<Item = &Value> {
        self.variants(error).filter_map(|variant| variant.get("const"))
    }

    /// Explains a tagged union's error by the faults of the variant that the author chose. Those of
    /// other variants are of no use.
    fn explain_variant(
        &self,
        error: &ValidationError,
        by_variant: &[Vec<ValidationError>],
        budget: &Budget,
    ) -> Vec<Finding> {
        let path = error.instance_path().as_str();
        let found = &**error.instance();
        let tag_path = json::pointer(path, "type");
        match self.tags(error).zip(by_variant).find(|(tag, _)| **tag == found["type"]) {
            Some((_, errors)) => {
                let explained = errors.iter().flat_map(|error| self.explain(error, budget));
                explained.take(limits::FAULTS_LISTED).collect()
            }
            None if !found.is_object() => {
                vec![Finding::invalid(path, format!("expected an object, found {}", shown(found)))]
            }
            None if found["type"].is_null() => {
                let tags = some_of(self.tags(error), "or");
                vec![Finding::missing(tag_path, format!("type is required: {tags}"))]
            }
            None => {
                let message = not_an_option(&found["type"], self.tags(error), &Value::Null, budget);
                vec![Finding::invalid(tag_path, message)]
            }
        }
    }
}

fn is_about_extra_fields(error: &ValidationError) -> bool {
    error.schema_path().as_str().ends_with("/additionalProperties")
}

/// The message for one error. `holder` is the schema that holds the keyword that failed.
fn reason(error: &ValidationError, holder: &Value, budget: &Budget) -> String {
    let found = &**error.instance();
    let expected = match error.kind() {
        Fault::Format { format } => {
            match found.as_str().and_then(|text| formats::refusal(format, text, budget)) {
                Some(why) => return why,
                None if format == "email" => "an email address".into(),
                None => format!("text in the format {format}"),
            }
        }
        Fault::Enum { options } => {
            let options = options.as_array().into_iter().flatten();
            return not_an_option(found, options, &holder[TITLES], budget);
        }
        Fault::MinLength { limit: 1 } | Fault::MinItems { limit: 1 } => {
            return "this cannot be empty".into();
        }
        Fault::Pattern { pattern } if pattern == schema::NOT_BLANK => {
            return "this cannot be only spaces".into();
        }
        Fault::MinLength { limit } => return format!("this is shorter than {limit} characters"),
        Fault::MaxLength { limit } => return format!("this is longer than {limit} characters"),
        Fault::MaxItems { limit } => {
            return format!("this has more than {}", counted(*limit, "item"));
        }
        Fault::Minimum { limit } => format!("{limit} or more"),
        Fault::Maximum { limit } => format!("{limit} or less"),
        Fault::ExclusiveMinimum { limit } => format!("more than {limit}"),
        Fault::Type { kind: TypeKind::Single(name) } => type_in_words(*name).into(),
        Fault::Type { kind: TypeKind::Multiple(names) } => {
            listed(names.iter().map(type_in_words), "or")
        }
        _ => return clipped(error.masked_with(shown(found)), 300),
    };
    format!("expected {expected}, found {}", shown(found))
}

/// What a value of the wrong type was most likely meant to be.
fn type_hint(schema: &Value, found: &Value) -> String {
    match schema["properties"].as_object() {
        Some(fields) => format!("; its fields are {}", some_of(fields.keys(), "and")),
        None if schema["type"] == "string" && found.is_number() => format!("; write \"{found}\""),
        None => String::new(),
    }
}

fn type_in_words(name: JsonType) -> &'static str {
    match name {
        JsonType::String => "text in quotes",
        JsonType::Integer => "a whole number",
        JsonType::Number => "a number",
        JsonType::Boolean => "true or false",
        JsonType::Array => "a list",
        JsonType::Object => "an object",
        JsonType::Null => "null",
    }
}

fn too_costly() -> Finding {
    let message = format!(
        "checking this, after what came before it, takes more than {} steps; give its schema \
         fewer branches and simpler patterns, or check fewer values in one change",
        limits::CHECK_STEPS
    );
    Finding::error(Finding::TOO_COSTLY, "", message)
}
