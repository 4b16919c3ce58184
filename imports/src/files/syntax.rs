//! Parses strict JSON, but carries on past slips whose meaning is plain, so as to report later
//! faults too.

pub(super) use jsonc_parser::ast::Value as Node;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use manifests::limits;

use super::Fault;

/// Parsing stops at the first slip in a larger file, because a quote in a comment can hide values
/// from the size check.
const LARGEST_TO_READ_ON: usize = 2 << 20;

/// Parses `text`, and adds a fault for the first slip of each sort.
pub(super) fn parse<'a>(text: &'a str, faults: &mut Vec<Fault>) -> Option<Node<'a>> {
    let mut options = ParseOptions {
        allow_comments: false,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    loop {
        let error = match parse_to_ast(text, &CollectOptions::default(), &options) {
            Ok(parsed) => {
                let message =
                    "this file is empty; write a manifest or an array of them, or delete it";
                faults.extend(
                    parsed.value.is_none().then(|| Fault::of_file("empty-file", 0..0, message)),
                );
                return parsed.value;
            }
            Err(error) => error,
        };
        let found = text.get(error.range().start..).unwrap_or_default();
        let (message, leniency) = explain(error.kind(), found, &mut options);
        faults.push(Fault::of_file("syntax", error.range().start..error.range().end, message));
        let is_allowed = leniency?;
        if *is_allowed || text.len() > LARGEST_TO_READ_ON {
            return None;
        }
        *is_allowed = true;
    }
}

/// The message for an error at the start of `found`, and the option that reads on past it.
fn explain<'a>(
    kind: &ParseErrorKind,
    found: &str,
    options: &'a mut ParseOptions,
) -> (String, Option<&'a mut bool>) {
    use ParseErrorKind::*;
    let (message, leniency) = match kind {
        CommentsNotAllowed => {
            ("JSON has no comments; put this in notes", Some(&mut options.allow_comments))
        }
        TrailingCommasNotAllowed => (
            "JSON has no comma after the last item; remove it",
            Some(&mut options.allow_trailing_commas),
        ),
        ExpectedComma => ("expected a comma", Some(&mut options.allow_missing_commas)),
        UnexpectedToken if found.starts_with(['“', '”', '„', '‘', '’']) => {
            ("this is a curly quote; text goes in straight double quotes", None)
        }
        UnexpectedToken if found.starts_with("```") => {
            ("this is a Markdown fence; keep only the JSON inside it", None)
        }
        UnexpectedToken if found.starts_with("NaN") || found.starts_with("Infinity") => {
            ("JSON has no NaN or Infinity; give a number", None)
        }
        UnexpectedToken => ("this is not JSON; text goes in double quotes", None),
        SingleQuotedStringsNotAllowed => ("text goes in double quotes", None),
        ExpectedStringObjectProperty => ("a field's name goes in double quotes", None),
        UnexpectedWord => ("expected a value; text goes in double quotes", None),
        MultipleRootJsonValues => ("a file holds one value; put several manifests in [ ]", None),
        NestingDepthExceeded => {
            return (format!("this is nested more than {} levels deep", limits::NESTING), None);
        }
        other => return (format!("this is not JSON: {}", other.to_string().to_lowercase()), None),
    };
    (message.into(), leniency)
}
