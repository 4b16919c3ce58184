//! Carries a YAML file's comments over to the text that replaces it.

use std::collections::{BTreeMap, HashMap, HashSet};

use manifests::{Manifest, json};
use serde_json::Value;

use super::places::{Inner, Places};
use super::{ManifestFile, Source, Syntax, yaml};

/// A private-use character, which encloses the number that `comments_in` gives each `#`.
const MARK: char = '\u{e000}';

struct Comment<'a> {
    text: &'a str,
    line_start: usize,
    /// The column of the `#`, counted from 1.
    column: usize,
    /// Whether the comment follows a value on its line.
    is_trailing: bool,
}

/// Where a value starts, with its manifest and its pointer.
struct Anchor<'a> {
    offset: usize,
    manifest: &'a Manifest,
    path: String,
}

impl ManifestFile {
    /// Copies this file's comments into `text`, each beside the value that it was beside. If that
    /// value is gone, the comment goes to the nearest parent, and if its manifest is gone, to the
    /// end.
    pub fn with_its_comments(&self, text: String) -> String {
        let is_yaml = Syntax::of(&self.name) == Some(Syntax::Yaml);
        let comments = if is_yaml { comments_in(self.source.text()) } else { Vec::new() };
        if comments.is_empty() {
            return text;
        }
        let new = Self::read(&self.name, text.as_bytes());
        let commented = insert_comments(&self.source, &new, &comments, &self.anchors());
        if values_of(&commented) == values_of(&text) {
            return commented;
        }
        // A comment landed inside a multi-line string and changed it. The top of the file is always
        // safe.
        comments.iter().map(|comment| format!("{}\n", comment.text)).collect::<String>() + &text
    }

    /// Where each value starts, in the order of the file. A parent comes before its first child.
    fn anchors(&self) -> Vec<Anchor<'_>> {
        fn collect<'a>(
            place: &Places,
            manifest: &'a Manifest,
            path: &str,
            all: &mut Vec<Anchor<'a>>,
        ) {
            all.push(Anchor { offset: place.start().start, manifest, path: path.into() });
            match &place.inner {
                Inner::Nothing => {}
                Inner::Items(items) => {
                    for (index, item) in items.iter().enumerate() {
                        collect(item, manifest, &json::pointer(path, index), all);
                    }
                }
                Inner::Fields(fields) => {
                    for (name, field) in fields {
                        collect(field, manifest, &json::pointer(path, name), all);
                    }
                }
            }
        }
        let mut anchors = Vec::new();
        for entry in &self.entries {
            if let Some(manifest) = &entry.manifest {
                collect(&entry.places, manifest, "", &mut anchors);
            }
        }
        anchors.sort_by_key(|anchor| anchor.offset);
        anchors
    }
}

fn insert_comments(
    old: &Source,
    new: &ManifestFile,
    comments: &[Comment],
    anchors: &[Anchor],
) -> String {
    let entries: HashMap<_, _> =
        (new.entries.iter()).filter_map(|entry| Some((entry.reference.as_ref()?, entry))).collect();
    let new_place_of = |anchor: &Anchor| {
        let entry = entries.get(&anchor.manifest.reference)?;
        let path = followed(&anchor.path, anchor.manifest.json(), entry.manifest.as_ref()?.json());
        Some(new.source.position(entry.places.find(&path, true).start))
    };
    let new_line_of = |comment: &Comment| {
        let onward = &anchors[anchors.partition_point(|at| at.offset < comment.line_start)..];
        // An object starts where its first field does. A trailing comment is about the field.
        let mut at_the_start = onward.iter().take_while(|at| at.offset == onward[0].offset);
        let anchor = if comment.is_trailing { at_the_start.last() } else { at_the_start.next() }?;
        Some(new_place_of(anchor)?.line)
    };
    let lines: Vec<_> = new.source.text().lines().collect();
    let mut by_line: BTreeMap<Option<usize>, Vec<&Comment>> = BTreeMap::new();
    let mut below: BTreeMap<usize, String> = BTreeMap::new();
    for comment in comments {
        match last_of_its_block(old, comment, anchors).and_then(new_place_of) {
            Some(place) => {
                let indent = place.column - 1;
                let last = place.line + lines_inside(&lines[place.line..], indent);
                *below.entry(last).or_default() += &format!("{:indent$}{}\n", "", comment.text);
            }
            None => by_line.entry(new_line_of(comment)).or_default().push(comment),
        }
    }
    let mut commented = String::new();
    for (number, line) in (1..).zip(lines) {
        let mut above = by_line.remove(&Some(number)).unwrap_or_default();
        let trailing = above.pop_if(|comment| comment.is_trailing);
        let indent = &line[..line.len() - line.trim_start().len()];
        commented.extend(above.iter().map(|comment| format!("{indent}{}\n", comment.text)));
        commented += line;
        commented.extend(trailing.map(|comment| format!(" {}", comment.text)));
        commented.push('\n');
        commented.extend(below.remove(&number));
    }
    commented.extend(by_line.values().flatten().map(|comment| format!("{}\n", comment.text)));
    commented
}

/// The field above a comment that ends a block, such as a field that is commented out. What follows
/// is less indented, and has nothing to do with it.
fn last_of_its_block<'a>(
    source: &Source,
    comment: &Comment,
    anchors: &'a [Anchor<'a>],
) -> Option<&'a Anchor<'a>> {
    let column = |anchor: &Anchor| source.position(anchor.offset).column;
    let (before, after) =
        anchors.split_at(anchors.partition_point(|at| at.offset < comment.line_start));
    if comment.is_trailing || after.first().map_or(1, column) >= comment.column {
        return None;
    }
    before
        .iter()
        .rev()
        .find(|at| column(at) <= comment.column)
        .filter(|at| column(at) == comment.column)
}

/// How many of `lines` belong to the value of a field that is indented by `indent`.
fn lines_inside(lines: &[&str], indent: usize) -> usize {
    let is_inside = |line: &&&str| {
        let text = line.trim_start();
        let own = line.len() - text.len();
        text.is_empty() || own > indent || own == indent && text.starts_with("- ")
    };
    lines.iter().take_while(is_inside).count()
}

/// The path in `new` of the value at `path` in `old`. A list's item is found by its content, or by
/// its index if it was edited in place. If the item is gone, the path ends at the list.
fn followed(path: &str, mut old: &Value, mut new: &Value) -> String {
    let mut followed = String::new();
    for step in path.split('/').skip(1) {
        let mut step = format!("/{step}");
        let Some(was) = old.pointer(&step) else { break };
        if let (Value::Array(before), Value::Array(items)) = (old, new) {
            let here = new.pointer(&step);
            match items.iter().position(|item| item == was) {
                _ if here == Some(was) => {}
                Some(index) => step = format!("/{index}"),
                None if here.is_some_and(|item| !before.contains(item)) => {}
                None => break,
            }
        }
        followed += &step;
        old = was;
        new = new.pointer(&step).unwrap_or(&Value::Null);
    }
    followed
}

/// Finds the comments, which the parser drops. Each `#` that could start one is numbered and the
/// text is parsed. A number that shows up in a value was inside a string.
fn comments_in(text: &str) -> Vec<Comment<'_>> {
    let could_start = |at: &usize| text[..*at].chars().next_back().is_none_or(char::is_whitespace);
    let starts: Vec<_> = text.match_indices('#').map(|(at, _)| at).filter(could_start).collect();
    let mut marked = String::new();
    let mut copied = 0;
    for start in &starts {
        marked += &format!("{}{MARK}{start}{MARK}", &text[copied..=*start]);
        copied = start + 1;
    }
    let values = Value::from(values_of(&(marked + &text[copied..]))).to_string();
    let in_a_text: HashSet<usize> = values.split(MARK).filter_map(|at| at.parse().ok()).collect();

    let mut comments = Vec::new();
    let mut end_of_last = 0;
    for start in starts.into_iter().filter(|start| !in_a_text.contains(start)) {
        if start >= end_of_last {
            let comment = text[start..].lines().next().unwrap_or_default();
            let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
            let is_trailing = !text[line_start..start].trim().is_empty();
            let column = start - line_start + 1;
            comments.push(Comment { text: comment, line_start, column, is_trailing });
            end_of_last = start + comment.len();
        }
    }
    comments
}

fn values_of(text: &str) -> Vec<Value> {
    let source = Source::decode(text.as_bytes(), &mut Vec::new());
    let (parsed, _is_alone) = yaml::parse(&source, &mut Vec::new()).unwrap_or_default();
    parsed.into_iter().map(|manifest| manifest.json).collect()
}
