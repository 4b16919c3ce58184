//! Streams the XML inside a zipped workbook.

use std::borrow::Cow;
use std::io::BufReader;

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::Unreadable;
use crate::archive::{Archive, damaged};

/// No spreadsheet nests its elements deeper.
const DEEPEST: usize = 200;

/// A piece of XML. Element names have no namespace prefix.
pub enum Node<'a> {
    Open(&'a str, Attributes<'a>),
    Close(&'a str),
    Text(&'a str),
}

#[derive(Clone, Copy)]
pub struct Attributes<'a>(&'a BytesStart<'a>);

impl<'a> Attributes<'a> {
    /// The first attribute with this name, under any prefix.
    pub fn get(self, name: &str) -> Option<Cow<'a, str>> {
        let mut all = self.0.attributes();
        all.with_checks(false);
        let found = all
            .map_while(Result::ok)
            .find(|attribute| attribute.key.local_name().as_ref() == name)?;
        found.normalized_value(quick_xml::XmlVersion::Implicit1_0).ok()
    }

    pub fn number<T: std::str::FromStr>(self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }
}

/// Calls `visit` with each node of the file at `path`, which is found in any letter case.
pub fn walk(
    archive: &mut Archive,
    path: &str,
    mut visit: impl FnMut(Node) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    let is_match = |name: &str| name.replace('\\', "/").eq_ignore_ascii_case(path);
    let name = archive.file_names().flatten().find(|name| is_match(name)).map(String::from);
    let name = name.ok_or_else(|| damaged(format!("it lacks {path}")))?;
    let file = archive.by_name(&name).map_err(damaged)?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(file));
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    let mut depth = 0;
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Start(_) if depth == DEEPEST => return Err(damaged("it is nested too deeply")),
            Event::Start(start) => {
                depth += 1;
                visit(Node::Open(start.local_name().as_ref(), Attributes(&start)))?;
            }
            Event::End(end) => {
                depth = depth.saturating_sub(1);
                visit(Node::Close(end.local_name().as_ref()))?;
            }
            Event::Text(text) => visit(Node::Text(&text.xml10_content()))?,
            Event::CData(text) => visit(Node::Text(&text.xml10_content()))?,
            Event::GeneralRef(entity) => {
                visit(Node::Text(&unescape(&format!("&{};", &*entity)).map_err(damaged)?))?;
            }
            Event::Eof if depth > 0 => return Err(damaged(format!("{path} is cut short"))),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}
