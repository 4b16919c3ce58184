//! The codes that open gifts: keeping them, keeping them out of the log, and redeeming them.

use serde_json::Value;

use crate::http::{self, Input, Result, Table};

mod codes;
pub mod leaks;
mod redeem;
pub mod store;
mod throttle;

pub fn routes() -> Table {
    codes::routes().merge(redeem::routes())
}

/// Reads a body that has a `code`. The usual refusal quotes a value of the wrong type, as a code of
/// digits is when it is sent as a number.
fn read_without_quoting<T: Input>(body: &[u8]) -> Result<T> {
    let body = http::parse(body)?;
    let is_text = |code: &Value| code.is_string() || code.is_null();
    if !body.is_object() || !is_text(&body["code"]) {
        return Err(http::ApiError::invalid("/code", "expected an object whose code is text"));
    }
    Ok(http::read(&body)?)
}
