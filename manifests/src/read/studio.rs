//! A studio's own JSON Schemas, which unlike ours cannot be trusted to be valid or small.

use serde_json::Value;

use super::Shape;
use crate::{Finding, json, limits};

/// Compiles the schema of a `configType`. A fault's path points into it.
pub fn studio_shape(schema: &Value) -> Result<Shape, Finding> {
    let mut budget = limits::SCHEMA_NODES;
    expand(schema, schema, "", 0, &mut budget)?;
    Shape::exact(schema.clone()).map_err(|error| {
        let message = format!("this is not a valid JSON Schema: {}", error.masked());
        Finding::invalid(error.instance_path().as_str(), message)
    })
}

/// Walks the schema with every `$ref` written out. One that stays within the budget cannot be
/// recursive, nor make validation take exponential time.
fn expand(
    root: &Value,
    node: &Value,
    path: &str,
    depth: usize,
    budget: &mut usize,
) -> Result<(), Finding> {
    if *budget == 0 || depth > 2 * limits::NESTING {
        let message = format!(
            "with its references written out, this schema is endless or has more than {} parts; \
             to nest content, refer to other configs with the format almanac-ref",
            limits::SCHEMA_NODES
        );
        return Err(Finding::invalid("", message));
    }
    *budget -= 1;
    for (index, item) in node.as_array().into_iter().flatten().enumerate() {
        expand(root, item, &json::pointer(path, index), depth + 1, budget)?;
    }
    for (keyword, child) in node.as_object().into_iter().flatten() {
        let place = json::pointer(path, keyword);
        match (keyword.as_str(), child.as_str()) {
            ("$ref", Some(target)) => {
                let pointer = target.strip_prefix('#');
                let found = pointer.and_then(|pointer| Some((root.pointer(pointer)?, pointer)));
                let message =
                    "a reference must point to a part of this schema, as #/$defs/name does";
                let (target, pointer) = found.ok_or_else(|| Finding::invalid(place, message))?;
                expand(root, target, pointer, depth + 1, budget)?;
            }
            ("$id", Some(_)) if depth == 0 => {}
            ("$id" | "$dynamicRef" | "$recursiveRef", Some(_)) => {
                return Err(Finding::invalid(
                    place,
                    format!("{keyword} is not allowed here; use $ref"),
                ));
            }
            _ => expand(root, child, &place, depth + 1, budget)?,
        }
    }
    Ok(())
}
