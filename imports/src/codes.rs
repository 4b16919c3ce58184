//! A sheet of gifts has their codes, and a manifest may have only the codes' ids.

use std::collections::HashMap;

use manifests::Invalid;
use manifests::kinds::{Code, CodeId};
use serde_json::Value;

/// Puts ids in place of the plain codes in a gift, and gives those codes. One that is not `known` gets
/// an id that stands for nothing, which is enough for a preview. An error quotes nothing of the row.
pub fn replace_with_ids(
    gift: &mut Value,
    known: &HashMap<String, CodeId>,
) -> Result<Vec<Code>, String> {
    let Some(Value::Array(entries)) = gift.pointer_mut("/spec/codes") else {
        return Ok(Vec::new());
    };
    let mut codes = Vec::new();
    for (place, entry) in (0..).zip(entries) {
        let Some(text) = entry.as_str().filter(|text| text.parse::<CodeId>().is_err()) else {
            continue;
        };
        let code: Code = text.parse().map_err(|Invalid(why)| why)?;
        *entry = known.get(code.key()).copied().unwrap_or(CodeId(place)).to_string().into();
        codes.push(code);
    }
    match codes.iter().find_map(|code| code.given_away_by(gift)) {
        Some(field) => Err(format!(
            "the gift's {field} gives its code away to anyone who reads the log or a snapshot; word \
             it differently, or choose another code"
        )),
        None => Ok(codes),
    }
}
