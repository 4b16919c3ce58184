//! What a check, or the reader of a request, says is wrong.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Ref;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    /// Blocks submitting and publishing.
    Error,
    /// Blocks publishing until the publisher accepts it with a reason.
    Risk,
    /// Informs.
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub severity: Severity,
    /// A stable name for this sort of finding.
    pub code: String,
    /// The manifest that it is about, or null if it is about the request.
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
    /// A JSON Pointer into that manifest, or into the request.
    pub path: String,
    /// What is wrong and how to mend it.
    pub message: String,
    /// The other manifests that take part.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Ref>,
}

impl Finding {
    /// The code of an error that says that a [`crate::Budget`] ran out.
    pub const TOO_COSTLY: &str = "too-costly";

    pub fn new(
        severity: Severity,
        code: &str,
        path: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        let code = code.into();
        let path = path.into();
        let message = message.into();
        Self { severity, code, reference: None, path, message, related: Vec::new() }
    }

    pub fn error(code: &str, path: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, path, message)
    }

    pub fn risk(code: &str, path: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Severity::Risk, code, path, message)
    }

    pub fn warning(code: &str, path: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, path, message)
    }

    /// A value that cannot be right, whatever else the catalogue holds.
    pub fn invalid(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self::error("invalid-value", path, message)
    }

    pub fn missing(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self::error("missing-field", path, message)
    }

    #[must_use]
    pub fn about(self, reference: &Ref) -> Self {
        Self { reference: Some(reference.clone()), ..self }
    }

    #[must_use]
    pub fn with(mut self, related: &Ref) -> Self {
        self.related.push(related.clone());
        self
    }

    /// Moves the finding's path under `parent`, a JSON Pointer.
    #[must_use]
    pub fn under(self, parent: &str) -> Self {
        Self { path: format!("{parent}{}", self.path), ..self }
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (&self.reference, self.path.as_str()) {
            (Some(reference), "") => write!(f, "{reference}: ")?,
            (Some(reference), path) => write!(f, "{reference} at {path}: ")?,
            (None, "") => {}
            (None, path) => write!(f, "{path}: ")?,
        }
        f.write_str(&self.message)
    }
}
