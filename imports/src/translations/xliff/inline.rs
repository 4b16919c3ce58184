//! The text of a `<source>` or a `<target>`, through the tags that tools put inside it.

use std::collections::HashMap;

use super::Tag;

const LOST_TAG: &str =
    "the translation has a tag, and the file does not say what text it stands for";
pub(super) const HALF_DONE: &str = "only some of its sentences are translated";

#[derive(Default)]
pub(super) struct Inline {
    pub text: String,
    pub fault: Option<&'static str>,
    /// The elements that are open inside it.
    open: Vec<Open>,
}

/// What to do when an element ends.
enum Open {
    Nothing,
    /// Text that a reviewer has struck out, which began at this length.
    Deleted(usize),
    /// A sentence, which must not be empty.
    Segment(usize),
    /// The game's own markup, which may be written inside the element or else given as this.
    Code(usize, Option<String>),
    /// The markup that ends a pair.
    Append(String),
}

impl Inline {
    pub fn is_at_top(&self) -> bool {
        self.open.is_empty()
    }

    /// `data` is the unit's `<originalData>` in XLIFF 2, by id.
    pub fn enter(&mut self, tag: &Tag, data: &HashMap<String, String>) {
        let original = |reference: &str| data.get(&tag.get(reference)?).cloned();
        let here = self.text.len();
        let open = match (tag.name(), tag.get("mtype").as_deref()) {
            ("mrk", Some("seg")) => Open::Segment(here),
            ("mrk", Some("x-sdl-deleted")) => Open::Deleted(here),
            ("ph" | "x" | "bx" | "ex" | "bpt" | "ept" | "it" | "sc" | "ec", _) => {
                let line_break =
                    tag.get("ctype").filter(|sort| sort == "lb").map(|_| "\n".to_owned());
                let equivalent = || tag.get("equiv-text").or_else(|| tag.get("equiv"));
                Open::Code(here, original("dataRef").or_else(equivalent).or(line_break))
            }
            ("pc", _) => {
                self.text.extend(original("dataRefStart").or_else(|| tag.get("equivStart")));
                Open::Append(
                    original("dataRefEnd").or_else(|| tag.get("equivEnd")).unwrap_or_default(),
                )
            }
            ("cp", _) => {
                let code = tag.get("hex").and_then(|hex| u32::from_str_radix(&hex, 16).ok());
                self.text.extend(code.and_then(char::from_u32));
                Open::Nothing
            }
            _ => Open::Nothing,
        };
        self.open.push(open);
    }

    pub fn leave(&mut self) {
        match self.open.pop() {
            Some(Open::Deleted(start)) => self.text.truncate(start),
            Some(Open::Segment(start)) if start == self.text.len() => self.fault = Some(HALF_DONE),
            Some(Open::Code(start, given)) if start == self.text.len() => match given {
                Some(code) => self.text += &code,
                None => self.fault = Some(LOST_TAG),
            },
            // memoQ's own files hold its description of a tag here, and not the game's markup.
            Some(Open::Code(start, _)) if self.text[start..].starts_with("<mq:") => {
                self.fault = Some(LOST_TAG);
            }
            Some(Open::Append(code)) => self.text += &code,
            Some(Open::Nothing | Open::Segment(_) | Open::Code(..)) | None => {}
        }
    }
}
