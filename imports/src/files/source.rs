//! A file's text, and positions in it as editors count them.

use std::ops::Range;

use super::Fault;
use crate::text;

/// UTF-8 with no byte order mark, and with every line ending in a line feed.
#[derive(Debug)]
pub struct Source {
    text: String,
    line_starts: Vec<usize>,
}

/// A line and a column. Both count from 1, and columns count characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Source {
    /// Decodes a file. Bytes that are not Unicode are a fault, since a wrong guess at their code
    /// page would reach players.
    pub(super) fn decode(bytes: &[u8], faults: &mut Vec<Fault>) -> Self {
        let bytes = text::utf8(bytes, None);
        let unify = |text: &str| text.replace("\r\n", "\n").replace('\r', "\n");
        if let Some(first) = bytes.utf8_chunks().next().filter(|chunk| !chunk.invalid().is_empty())
        {
            let at = unify(first.valid()).len();
            let span = at..at + char::REPLACEMENT_CHARACTER.len_utf8();
            faults.push(Fault::of_file(
                "encoding",
                span,
                "this is not UTF-8; save the file as UTF-8",
            ));
        }
        if faults.is_empty() && bytes.get(..2).is_some_and(|start| start.contains(&0)) {
            let message = "this looks like UTF-16 with no byte order mark; save the file as UTF-8";
            faults.push(Fault::of_file("encoding", 0..0, message));
        }
        let text = unify(&String::from_utf8_lossy(&bytes));
        let after_breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { line_starts: [0].into_iter().chain(after_breaks).collect(), text }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn position(&self, offset: usize) -> Position {
        let (line, start) = self.line_of(offset);
        let before = &self.text[start..self.text.floor_char_boundary(offset)];
        Position { line, column: before.chars().count() + 1 }
    }

    /// The range from `offset` to the end of its line.
    pub(super) fn rest_of_line(&self, offset: usize) -> Range<usize> {
        let start = self.text.floor_char_boundary(offset);
        let (number, _) = self.line_of(start);
        start..self.line_starts.get(number).map_or(self.text.len(), |next| next - 1)
    }

    /// The line that `span` starts on, and the part of it that `span` covers.
    pub fn excerpt(&self, span: &Range<usize>) -> (&str, Range<usize>) {
        let (_, start) = self.line_of(span.start);
        let line = &self.text[self.rest_of_line(start)];
        let within = |offset: usize| line.floor_char_boundary(offset.saturating_sub(start));
        (line, within(span.start)..within(span.end))
    }

    /// The number of the line that holds `offset`, and the offset at which that line starts.
    fn line_of(&self, offset: usize) -> (usize, usize) {
        let number = self.line_starts.partition_point(|start| *start <= offset);
        (number, self.line_starts[number - 1])
    }
}
