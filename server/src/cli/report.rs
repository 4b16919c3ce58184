//! Findings, shown as a compiler shows them.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use imports::files::{Fault, ManifestFile};
use manifests::{Finding, Severity};
use serde::Serialize;

/// How many bytes of a line, on each side of a fault, may be shown.
const CONTEXT: usize = 200;

/// A finding, with as much of a place as it has.
#[derive(Serialize)]
pub struct Report<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    #[serde(flatten)]
    pub finding: &'a Finding,
    #[serde(skip)]
    excerpt: Option<(&'a str, std::ops::Range<usize>)>,
}

impl<'a> Report<'a> {
    pub fn of(file: &'a ManifestFile, Fault { finding, span }: &'a Fault) -> Self {
        let position = file.source.position(span.start);
        Self {
            line: Some(position.line),
            column: Some(position.column),
            excerpt: Some(file.source.excerpt(span)),
            ..Self::unplaced(Some(&file.name), finding)
        }
    }

    pub fn unplaced(file: Option<&'a str>, finding: &'a Finding) -> Self {
        Self { file, line: None, column: None, finding, excerpt: None }
    }

    fn shown(&self) -> Group<'_> {
        let Finding { severity, code, message, reference, .. } = self.finding;
        let level = match severity {
            Severity::Error => Level::ERROR,
            Severity::Risk => Level::WARNING.with_name("risk"),
            Severity::Warning => Level::WARNING,
        };
        let title = level.primary_title(message).id(code);
        let Self { file: Some(file), line: Some(line), column: Some(column), .. } = *self else {
            return Group::with_title(title);
        };
        let (whole, marked) = self.excerpt.clone().unwrap_or_default();
        // A minified file is one line, and laying all of it out for each fault would take minutes.
        let from = whole.floor_char_boundary(marked.start.saturating_sub(CONTEXT));
        let to = whole.floor_char_boundary(marked.start + CONTEXT);
        let mark = (AnnotationKind::Primary.span(marked.start - from..marked.end.min(to) - from))
            .label(reference.as_ref().map(|reference| format!("in {reference}")));
        let snippet = Snippet::source(&whole[from..to]).line_start(line).annotation(mark);
        if from == 0 {
            return title.element(snippet.path(file));
        }
        title.element(Origin::path(file).line(line).char_column(column)).element(snippet)
    }
}

/// The reports as text, each with an empty line after it.
pub fn render(reports: &[Report]) -> String {
    let has_colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
    reports.iter().map(|report| renderer.render(&[report.shown()]) + "\n\n").collect()
}

/// Replaces control characters. A name or a reason could hold codes that make a terminal hide or
/// rewrite its lines. JSON escapes these itself.
pub fn inert(text: impl Display) -> String {
    text.to_string()
        .replace(|character| character < ' ' && !matches!(character, '\n' | '\t'), "\u{fffd}")
}

pub fn print(output: impl Display) -> io::Result<()> {
    print_styled(&inert(output))
}

/// Prints what `render` has coloured. A broken pipe is no error: a reader such as `head` may leave
/// early, and the verdict still stands.
pub fn print_styled(output: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{output}")
        .or_else(|error| (error.kind() == io::ErrorKind::BrokenPipe).then_some(()).ok_or(error))
}
