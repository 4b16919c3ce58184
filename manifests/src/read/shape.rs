//! Checks JSON against a schema, and says what is wrong in an author's words.

use jsonschema::error::{TypeKind, ValidationErrorKind as Fault};
use jsonschema::{JsonType, PatternOptions, ValidationError, Validator};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::formats::FORMATS;
use super::{did_you_mean, portable};
use crate::manifest::typed;
use crate::text::quoted;
use crate::{Finding, Invalid, counted, json, limits, listed, schema};

/// A compiled schema. Compiling is slow next to checking, so keep one for each type.
#[derive(Debug)]
pub struct Shape {
    schema: Value,
    validator: Validator,
    /// Our types read null as a field that is left out. A studio's schema means what it says.
    null_is_absence: bool,
}

impl Shape {
    pub fn of<T: JsonSchema>() -> Self {
        Self::new(schema::of::<T>())
    }

    pub(super) fn new(schema: Value) -> Self {
        let shape = Self::exact(schema).expect("a schema generated from a type is valid");
        Self { null_is_absence: true, ..shape }
    }

    /// Its patterns match in linear time, so none can stall the writer.
    pub(super) fn exact(schema: Value) -> Result<Self, ValidationError<'static>> {
        let options = FORMATS.iter().fold(jsonschema::options(), |options, (name, check)| {
            options.with_format(*name, |text| check(text).is_ok())
        });
        let options =
            options.should_validate_formats(true).with_pattern_options(PatternOptions::regex());
        Ok(Self { validator: options.offline().build(&schema)?, schema, null_is_absence: false })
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
        let mut faults = portable::faults(value);
        let errors = self.validator.iter_errors(value).flat_map(|error| self.explain(&error));
        let mut of_shape: Vec<_> = errors.take(limits::FAULTS_LISTED).collect();
        of_shape.retain(|fault| faults.iter().all(|known| known.path != fault.path));
        faults.extend(of_shape);
        faults
    }

    fn explain(&self, error: &ValidationError) -> Vec<Finding> {
        let (path, found) = (error.instance_path().as_str(), &**error.instance());
        let message = match error.kind() {
            _ if found.is_null() && self.null_is_absence && self.is_optional(error) => {
                return Vec::new();
            }
            Fault::AdditionalProperties { unexpected } => {
                return self.unknown_fields(error, unexpected.iter());
            }
            Fault::FalseSchema if found.is_object() && is_about_extra_fields(error) => {
                let fields = found.as_object().into_iter().flat_map(|fields| fields.keys());
                return self.unknown_fields(error, fields);
            }
            Fault::Required { property } => {
                let field = property.as_str().unwrap_or_default();
                let message = format!("{field} is required");
                return vec![Finding::missing(json::pointer(path, field), message)];
            }
            Fault::OneOfNotValid { context } if self.tags(error).count() == context.len() => {
                return self.explain_variant(error, context);
            }
            Fault::OneOfNotValid { context } if self.constants(error).count() == context.len() => {
                not_an_option(found, self.constants(error))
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
    ) -> Vec<Finding> {
        let known = self.holder(error)["properties"].as_object();
        let known = || known.into_iter().flat_map(|known| known.keys()).map(String::as_str);
        let unknown = fields.take(limits::FAULTS_LISTED).map(|field| {
            let hint = match did_you_mean(field, known()) {
                hint if !hint.is_empty() => hint,
                _ if known().next().is_none() => "; this takes no fields".into(),
                _ => format!("; the fields here are {}", listed(known(), "and")),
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

    /// Of a tagged union, only the faults of the variant that the author chose are of any use.
    fn explain_variant(
        &self,
        error: &ValidationError,
        by_variant: &[Vec<ValidationError>],
    ) -> Vec<Finding> {
        let (path, found) = (error.instance_path().as_str(), &**error.instance());
        let tag_path = json::pointer(path, "type");
        match self.tags(error).zip(by_variant).find(|(tag, _)| **tag == found["type"]) {
            Some((_, errors)) => errors.iter().flat_map(|error| self.explain(error)).collect(),
            None if !found.is_object() => {
                vec![Finding::invalid(path, format!("expected an object, found {}", shown(found)))]
            }
            None if found["type"].is_null() => {
                let tags = listed(self.tags(error), "or");
                vec![Finding::missing(tag_path, format!("type is required: {tags}"))]
            }
            None => {
                vec![Finding::invalid(tag_path, not_an_option(&found["type"], self.tags(error)))]
            }
        }
    }
}

fn is_about_extra_fields(error: &ValidationError) -> bool {
    error.schema_path().as_str().ends_with("/additionalProperties")
}

fn reason(error: &ValidationError) -> String {
    let found = &**error.instance();
    let expected = match error.kind() {
        Fault::Format { format } => {
            let check = FORMATS.iter().find(|(name, _)| name == format).map(|(_, check)| check);
            match check.zip(found.as_str()).map(|(check, text)| check(text)) {
                Some(Err(Invalid(why))) => return why,
                _ if format == "email" => "an email address".into(),
                _ => format!("text in the format {format}"),
            }
        }
        Fault::Enum { options } => {
            return not_an_option(found, options.as_array().into_iter().flatten());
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
        _ => return error.masked_with(shown(found)).to_string(),
    };
    format!("expected {expected}, found {}", shown(found))
}

/// What a value of the wrong type was most likely meant to be.
fn type_hint(schema: &Value, found: &Value) -> String {
    match schema["properties"].as_object() {
        Some(fields) => format!("; its fields are {}", listed(fields.keys(), "and")),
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

fn not_an_option<'a>(found: &Value, options: impl Iterator<Item = &'a Value>) -> String {
    let options: Vec<&Value> = options.collect();
    let words = options.iter().filter_map(|option| option.as_str());
    let hint = found.as_str().map(|text| did_you_mean(text, words)).unwrap_or_default();
    format!("expected {}, found {}{hint}", listed(options, "or"), shown(found))
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Array(_) => "a list".into(),
        Value::Object(_) => "an object".into(),
        scalar => scalar.to_string(),
    }
}
