use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use crate::{Digest, schema};

/// An uploaded picture, named by the SHA-256 of its bytes. An approval covers exactly that file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Picture(pub Digest);

impl JsonSchema for Picture {
    fn schema_name() -> Cow<'static, str> {
        "Picture".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut digest = Digest::json_schema(generator);
        digest.insert(schema::PICTURE_KEYWORD.into(), true.into());
        digest
    }
}
