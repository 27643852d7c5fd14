//! Faults in the input, and how they are shown.
//!
//! The engines pass a `Fault`, which is cheap. An entry point, which has the text, makes it the `Error` that users see.

use crate::lines;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, Fault>;

/// An error shows so many bytes of its line after the fault, since one constant can make a line of megabytes.
const SHOWN_AFTER: usize = 100;

/// A fault at a byte offset of the input, or at one of the builder's places. It is boxed to keep results small.
#[derive(Clone, Debug)]
pub(crate) struct Fault(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    at: u32,
    message: String,
    help: Option<String>,
}

impl Fault {
    #[cold]
    pub fn new(at: u32, message: impl Into<String>) -> Self {
        Self(Box::new(Details { at, message: message.into(), help: None }))
    }

    /// Adds a line that says what to do about it.
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.0.help = Some(text.into());
        self
    }

    /// A broken invariant of the compiler, found by `pass`.
    pub fn internal(at: u32, pass: &str, message: impl fmt::Display) -> Self {
        Self::new(at, format!("internal error in {pass}: {message}"))
            .help("this is a bug in Tablesmith or in the target's description")
    }

    /// The same fault, found where the input cannot be to blame.
    pub fn within(self, pass: &str) -> Self {
        Self::internal(self.0.at, pass, self.0.message)
    }

    /// The same fault at another place.
    pub fn moved_to(mut self, at: u32) -> Self {
        self.0.at = at;
        self
    }

    pub fn at(&self) -> u32 {
        self.0.at
    }

    /// The fault of a call to the library, which has no text to show.
    pub fn within_call(self, place: String) -> Error {
        let message = format!("{place}: {}", self.0.message);
        Error { rendered: message.clone(), message, position: None }
    }

    /// The fault as it stands in a text, which messages call `name`.
    pub fn locate(self, name: &str, bytes: &[u8]) -> Error {
        self.render(Level::ERROR, name, bytes)
    }

    /// The same as the text of a warning, for a fault that does not stop the compilation.
    pub fn warning(self, name: &str, bytes: &[u8]) -> String {
        self.render(Level::WARNING, name, bytes).rendered
    }

    /// The fault of a file that has no lines, with the words that say where it is.
    pub fn locate_in_binary(self, place: &str) -> Error {
        self.render_without_lines("error", place)
    }

    pub fn warning_in_binary(self, place: &str) -> String {
        self.render_without_lines("warning", place).rendered
    }

    fn render_without_lines(self, level: &str, place: &str) -> Error {
        let Details { message, help, .. } = *self.0;
        let help = help.map_or(String::new(), |help| format!("\n  = help: {help}"));
        // The file's names could otherwise steer a terminal.
        let is_control = |letter: char| letter.is_control() && letter != '\n';
        let rendered = format!("{level}: {message}\n --> {place}{help}").replace(is_control, "\u{fffd}");
        Error { rendered, message, position: None }
    }

    fn render(self, level: Level<'_>, name: &str, bytes: &[u8]) -> Error {
        let Details { at, message, help } = *self.0;
        // Bytes that are not UTF-8 are replaced by longer ones, which moves the offset.
        let text = &*String::from_utf8_lossy(bytes);
        let before = String::from_utf8_lossy(&bytes[..bytes.len().min(at as usize)]);
        let at = text.floor_char_boundary(before.len());

        let line_start = lines::line_start(text.as_bytes(), at);
        let line_end = at + lines::line_length(&text.as_bytes()[at..]);
        let line = lines::line_number(text.as_bytes(), at);
        let column = 1 + text[line_start..at].chars().count();

        let shown = &text[line_start..line_end.min(text.ceil_char_boundary(at + SHOWN_AFTER))];
        // A fault has no length, so the word that it starts is underlined.
        let start = at - line_start;
        let word = shown[start..].find([' ', ',', '(', ')']).unwrap_or(shown.len() - start);
        let annotation = AnnotationKind::Primary.span(start..start + word);
        let snippet = Snippet::source(shown).line_start(line).path(name).annotation(annotation);
        let group = Group::with_title(level.primary_title(message.as_str())).element(snippet);
        let group = group.elements(help.iter().map(|help| Level::HELP.message(help.as_str())));
        Error { rendered: Renderer::plain().render(&[group]), message, position: Some((line, column)) }
    }
}

/// Why a module cannot be compiled. It displays with its place and the source line.
#[derive(Clone)]
pub struct Error {
    rendered: String,
    message: String,
    position: Option<(usize, usize)>,
}

impl Error {
    /// The cause alone.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The line and the column of the fault, from 1, if it is in a text.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.position
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rendered)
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
    ($at:expr, $($message:tt)*) => {
        return Err($crate::error::Fault::new($at, format!($($message)*)))
    };
}
pub(crate) use fail;
