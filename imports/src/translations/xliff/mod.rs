//! Reads XLIFF 1.2 and 2.0 as a stream. A DTD is passed over, so no entity is expanded or fetched.

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use self::inline::Inline;
use self::unit::OpenUnit;
use super::{MOST_UNITS, Returned};
use crate::import::excerpt;
use crate::{Unreadable, limits, text};

mod inline;
mod unit;
mod write;

pub use write::xliff_of;

/// No tool nests its elements deeper.
const DEEPEST: usize = 200;

/// Elements whose texts are not the unit's: suggestions, a second copy of the source, and metadata.
const PASSED_OVER: [&str; 6] =
    ["alt-trans", "matches", "seg-source", "glossary", "header", "bin-unit"];

pub(super) fn is_xml(file: &[u8]) -> bool {
    let is_filler =
        |byte: &&u8| byte.is_ascii_whitespace() || b"\0\xef\xbb\xbf\xfe\xff".contains(byte);
    file.iter().find(|byte| !is_filler(byte)) == Some(&b'<')
}

/// The file as UTF-8. Its first bytes or its declaration say what it is in.
fn decoded(file: &[u8]) -> Result<String, Unreadable> {
    let start = String::from_utf8_lossy(&file[..file.len().min(200)]);
    let declared =
        start.split_once("encoding=").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    let label = match file {
        [b'<', 0, ..] => Some("utf-16le"),
        [0, b'<', ..] => Some("utf-16be"),
        _ => declared,
    };
    let bytes = text::utf8(file, text::named(label, file)?);
    String::from_utf8(bytes).map_err(|_| "this file is not in the encoding that it declares".into())
}

pub(super) fn read(file: &[u8]) -> Result<Returned, Unreadable> {
    let xml = decoded(file)?;
    let mut events = quick_xml::Reader::from_str(&xml);
    events.config_mut().expand_empty_elements = true;
    let mut reader = Reader::default();
    loop {
        let position = usize::try_from(events.buffer_position()).unwrap_or(usize::MAX);
        let malformed = |why: &str| {
            let line = 1 + xml.bytes().take(position).filter(|byte| *byte == b'\n').count();
            Unreadable::from(format!("this XML is broken at line {line}: {why}"))
        };
        match events.read_event().map_err(|why| malformed(&excerpt(&why.to_string())))? {
            Event::Start(start) => reader.enter(&Tag(&start))?,
            Event::End(end) => reader.leave(end.local_name().as_ref())?,
            Event::Text(text) => reader.add(&text.xml10_content()),
            Event::CData(text) => reader.add(&text.xml10_content()),
            Event::GeneralRef(entity) => {
                let written = format!("&{};", &*entity);
                let unknown = |_| {
                    malformed(&format!("{} is not one of XML's own entities", excerpt(&written)))
                };
                reader.add(&unescape(&written).map_err(unknown)?);
            }
            Event::Eof if reader.preserves.is_empty() => return Ok(reader.returned),
            Event::Eof => return Err(malformed("the file is cut short")),
            _ => {}
        }
        if reader.expanded > limits::UNPACKED_BYTES {
            return Err(Unreadable::TooLarge(
                "the tags of this file stand for too much text".into(),
            ));
        }
    }
}

/// An opening tag. Its name and those of its attributes are read without their prefixes.
struct Tag<'a>(&'a BytesStart<'a>);

impl Tag<'_> {
    fn name(&self) -> &str {
        let name = self.0.name().into_inner();
        name.rsplit(':').next().unwrap_or(name)
    }

    fn get(&self, name: &str) -> Option<String> {
        let mut all = self.0.attributes();
        all.with_checks(false);
        let found = all.map_while(Result::ok).find(|own| own.key.local_name().as_ref() == name)?;
        Some(found.normalized_value(quick_xml::XmlVersion::Implicit1_0).ok()?.into_owned())
    }
}

#[derive(Default)]
struct Reader {
    returned: Returned,
    /// For each open element, whether `xml:space` is `preserve` there.
    preserves: Vec<bool>,
    /// The depth of the element that is being passed over.
    passing: Option<usize>,
    unit: Option<OpenUnit>,
    /// The text of the `<source>`, `<target>`, `<data>` or key that is open.
    inline: Option<Inline>,
    /// The bytes that tags have been replaced by. Many tags can refer to one long text.
    expanded: usize,
}

impl Reader {
    fn enter(&mut self, tag: &Tag) -> Result<(), Unreadable> {
        let depth = self.preserves.len();
        if depth == 0 && tag.name() != "xliff" {
            return Err(
                "this XML is not XLIFF; export XLIFF 1.2 or 2.0 from the translation tool".into()
            );
        }
        if depth == DEEPEST {
            return Err("this XML is nested too deeply".into());
        }
        let inherited = self.preserves.last() == Some(&true);
        let preserves = tag.get("space").map_or(inherited, |space| space == "preserve");
        self.preserves.push(preserves);
        match (&mut self.unit, &mut self.inline, tag.name()) {
            _ if self.passing.is_some() => {}
            (Some(unit), Some(inline), _) => {
                let before = inline.text.len();
                inline.enter(tag, &unit.data);
                let referred = ["dataRef", "dataRefEnd"].map(|name| unit.data.get(&tag.get(name)?));
                self.expanded += inline.text.len() - before;
                self.expanded += referred.into_iter().flatten().map(String::len).sum::<usize>();
            }
            (_, _, name) if PASSED_OVER.contains(&name) => self.passing = Some(depth),
            (Some(unit), None, name) => {
                unit.enter(tag, preserves)?;
                let is_a_key = name == "meta" && tag.get("type").as_deref() == Some("key");
                let has_text = is_a_key || ["source", "target", "data"].contains(&name);
                self.inline = has_text.then(Inline::default);
            }
            (None, _, "trans-unit" | "unit") if tag.get("translate").as_deref() == Some("no") => {
                self.passing = Some(depth);
            }
            (None, _, "trans-unit" | "unit") => self.unit = Some(OpenUnit::at(tag)),
            (None, _, "xliff" | "file") => {
                let named = tag.get("trgLang").or_else(|| tag.get("target-language"));
                let languages = &mut self.returned.languages;
                // A few that differ are enough to refuse the file.
                let is_new = |named: &String| !named.is_empty() && !languages.contains(named);
                let named = named.filter(|named| is_new(named) && languages.len() < 10);
                languages.extend(named);
            }
            (None, ..) => {}
        }
        Ok(())
    }

    fn add(&mut self, text: &str) {
        if let Some(inline) = &mut self.inline {
            inline.text += text;
        }
    }

    fn leave(&mut self, name: &str) -> Result<(), Unreadable> {
        self.preserves.pop();
        if let Some(depth) = self.passing {
            self.passing = Some(depth).filter(|depth| *depth < self.preserves.len());
        } else if let Some(inline) = self.inline.as_mut().filter(|inline| !inline.is_at_top()) {
            inline.leave();
        } else if let Some((inline, unit)) = self.inline.take().zip(self.unit.as_mut()) {
            unit.keep(name, inline);
        } else if let Some(unit) = self.unit.take_if(|_| ["trans-unit", "unit"].contains(&name)) {
            let number = self.returned.units.len() + 1;
            if number > MOST_UNITS {
                return Err(Unreadable::TooLarge(format!(
                    "this file has more than {MOST_UNITS} texts"
                )));
            }
            self.returned.units.push(unit.finished(number));
        }
        Ok(())
    }
}
