//! Lower and upper bounds that no value could meet together.

use serde_json::{Map, Value};

use crate::{Finding, json};

/// Each lower bound, with an upper bound and whether the two may be equal.
const PAIRS: [(&str, &str, bool); 8] = [
    ("minimum", "maximum", true),
    ("minimum", "exclusiveMaximum", false),
    ("exclusiveMinimum", "maximum", false),
    ("exclusiveMinimum", "exclusiveMaximum", false),
    ("minLength", "maxLength", true),
    ("minItems", "maxItems", true),
    ("minContains", "maxContains", true),
    ("minProperties", "maxProperties", true),
];

/// A fault for the first pair of bounds that cross in the schema at `path`.
pub(super) fn crossed(schema: &Map<String, Value>, path: &str) -> Option<Finding> {
    PAIRS.into_iter().find_map(|(lower, upper, may_be_equal)| {
        let least = schema.get(lower)?.as_f64()?;
        let most = schema.get(upper)?.as_f64()?;
        (least > most || least == most && !may_be_equal).then(|| {
            let message =
                format!("no value can fit between a least of {least} and a most of {most}");
            Finding::invalid(json::pointer(path, upper), message)
        })
    })
}
