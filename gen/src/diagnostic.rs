//! Errors in `.td` files, and how they are shown.

use crate::limits::MAX_ERRORS;
use crate::source::{Sources, Span};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

/// One fault. It is boxed, because it travels through the evaluator's hottest functions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Details {
    message: String,
    span: Option<Span>,
    notes: Vec<(Span, String)>,
    help: Option<String>,
    /// The cause may lie in what these are made of.
    suspects: Vec<Suspect>,
    /// Further places that are named, without their text.
    leads: Vec<String>,
    /// A consequence of a fault that is already reported.
    silent: bool,
}

/// A record that computes or encodes the wrong thing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Suspect {
    pub name: Span,
    /// It tells apart the records that come from one text.
    pub number: u32,
}

/// A name that may have been meant. The least is the likeliest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<'a> {
    distance: usize,
    distance_with_case: usize,
    name: &'a str,
}

/// Messages quote values, which may be of any size.
fn shorten(mut text: String) -> String {
    /// About a screenful.
    const MOST_BYTES: usize = 4000;
    if text.len() > MOST_BYTES {
        text.replace_range(text.floor_char_boundary(MOST_BYTES).., "...");
    }
    text
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self::unplaced(message).or_at(span)
    }

    /// A fault whose place a caller fills in with [`Self::or_at`].
    pub fn unplaced(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: shorten(message.into()), ..Default::default() }))
    }

    /// A failure that follows from a reported fault, and is not shown.
    pub fn already_reported() -> Self {
        Self(Box::new(Details { silent: true, ..Default::default() }))
    }

    pub fn or_at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    pub fn is_within(&self, statement: Span) -> bool {
        self.0.span.is_some_and(|span| statement.contains(span))
    }

    /// Notes the record that is at fault, unless the caret is in its statement already.
    pub fn within(self, name: Span, statement: Span, text: impl Into<String>) -> Self {
        match self.0.span {
            Some(span) if !statement.contains(span) => self.note(name, text),
            _ => self.or_at(name),
        }
    }

    /// Adds a further place, unless the fault shows it already.
    pub fn note(mut self, span: Span, text: impl Into<String>) -> Self {
        /// Loops and `defm`s may nest deeply, and the innermost tell the most.
        const MOST_NOTES: usize = 12;
        let is_new = self.0.span != Some(span) && self.0.notes.iter().all(|note| note.0 != span);
        if is_new && self.0.notes.len() < MOST_NOTES {
            self.0.notes.push((span, shorten(text.into())));
        }
        self
    }

    pub fn suspecting(mut self, suspects: impl IntoIterator<Item = Suspect>) -> Self {
        self.0.suspects.extend(suspects);
        self
    }

    pub fn suspects(&self) -> &[Suspect] {
        &self.0.suspects
    }

    /// The places whose text it shows.
    pub fn places(&self) -> impl Iterator<Item = Span> {
        self.0.span.into_iter().chain(self.0.notes.iter().map(|note| note.0))
    }

    pub fn has_leads(&self) -> bool {
        !self.0.leads.is_empty()
    }

    pub fn add_lead(&mut self, text: String) {
        self.0.leads.push(text);
    }

    pub fn with_transform(self, span: Span) -> Self {
        self.note(span, "it applies this transform")
    }

    pub fn with_macro(self, span: Span) -> Self {
        self.note(span, "it expands this macro")
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.0.help = Some(text.into());
        self
    }

    /// Adds "did you mean", if one of `candidates` is close to `wrong`.
    pub fn suggest<'a>(self, wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        self.suggest_after("", wrong, candidates)
    }

    /// As [`Self::suggest`], for names that are written after a `$` or a `!`.
    pub fn suggest_after<'a>(self, sigil: &str, wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        self.suggest_among(sigil, wrong, &mut candidates.into_iter())
    }

    fn suggest_among(self, sigil: &str, wrong: &str, candidates: &mut dyn Iterator<Item = &str>) -> Self {
        /// Comparing two names takes the product of their lengths.
        const LONGEST: usize = 100;
        /// A name is close if at most one letter in so many differs.
        const LETTERS_PER_SLIP: usize = 3;
        let lower = wrong.to_lowercase();
        let reach = wrong.len().div_ceil(LETTERS_PER_SLIP);
        let mut closest: Option<Candidate<'_>> = None;
        for name in candidates {
            if name == wrong || name.len() > LONGEST || name.len().abs_diff(wrong.len()) > reach {
                continue;
            }
            let distance = strsim::osa_distance(&lower, &name.to_lowercase());
            if distance <= reach && distance < wrong.len() {
                let candidate = Candidate { distance, distance_with_case: strsim::osa_distance(wrong, name), name };
                closest = Some(closest.map_or(candidate, |closest| closest.min(candidate)));
            }
        }
        match closest {
            Some(Candidate { name, .. }) => self.help(format!("did you mean `{sigil}{name}`?")),
            None => self,
        }
    }

    /// The cure is in the user's files, so the caret moves out of the prelude to the first note there.
    fn outside_prelude(mut self, sources: &Sources) -> Self {
        let first = self.0.notes.iter().position(|note| !sources.is_prelude(note.0));
        if let Some(first) = first.filter(|_| self.0.span.is_some_and(|span| sources.is_prelude(span))) {
            self.0.span = self.0.notes.drain(..=first).next_back().map(|note| note.0);
        }
        self
    }

    pub fn render(&self, sources: &Sources, level: Level<'static>) -> String {
        let snippet = |span: Span, kind: AnnotationKind| {
            let (file, range) = sources.locate(span);
            let (number, line) = file.line_at(range.start);
            let range = range.start - line.start..range.end.min(line.end) - line.start;
            let source = Snippet::source(&file.text[line]).line_start(number);
            source.path(file.path.display().to_string()).annotation(kind.span(range))
        };
        let details = &*self.0;
        let mut main = Group::with_title(level.primary_title(details.message.as_str()));
        if let Some(span) = details.span {
            main = main.element(snippet(span, AnnotationKind::Primary));
        }
        if let Some(help) = &details.help {
            main = main.element(Level::HELP.message(help.as_str()));
        }
        main = main.elements(details.leads.iter().map(|lead| Level::NOTE.message(lead.as_str())));
        let mut groups = vec![main];
        for (span, text) in &details.notes {
            let title = Level::NOTE.secondary_title(text.as_str());
            groups.push(title.element(snippet(*span, AnnotationKind::Context)));
        }
        let includer = |span: &Span| sources.locate(*span).0.included_at;
        for span in std::iter::successors(details.span.as_ref().and_then(includer), includer) {
            let (path, line) = sources.line(span);
            let text = format!("included from {}:{line}", path.display());
            groups.push(Group::with_title(Level::NOTE.secondary_title(text)));
        }
        Renderer::plain().render(&groups)
    }
}

/// Every fault that one run found, as messages with file, line and source text.
#[derive(Clone)]
pub struct Error {
    messages: Vec<String>,
}

impl Error {
    pub(crate) fn new(sources: &Sources, diagnostics: &[Diagnostic]) -> Self {
        let mut seen = std::collections::BTreeSet::new();
        let mut messages = Vec::new();
        for diagnostic in diagnostics.iter().filter(|diagnostic| !diagnostic.0.silent) {
            let diagnostic = diagnostic.clone().outside_prelude(sources);
            // A loop or a class repeats its fault for each record.
            if !seen.insert((diagnostic.0.span, diagnostic.0.message.clone())) {
                continue;
            }
            if messages.len() == MAX_ERRORS {
                messages.push(format!("error: there are more faults than these {MAX_ERRORS}"));
                break;
            }
            messages.push(diagnostic.render(sources, Level::ERROR));
        }
        Self { messages }
    }

    /// The messages, one for each fault.
    pub fn messages(&self) -> &[String] {
        &self.messages
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.messages.join("\n\n"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Returns early with a located, formatted fault.
macro_rules! fail {
    ($span:expr, $($message:tt)*) => {
        return Err($crate::diagnostic::Diagnostic::new($span, format!($($message)*)))
    };
}
pub(crate) use fail;
