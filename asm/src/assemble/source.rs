//! The texts of a pass, and which statement of them is next.

use super::cursor::string_length;
use super::fault::{Details, Error, Fault, Origin, Result, show};
use super::limits::{LEAST_EXPANSION, MAX_EXPANDED, MAX_NESTING};
use std::ops::Range;
use std::rc::Rc;
use tablesmith_isa::language::Language;

/// A text with a statement on each line, and spaces for comments. Its offsets are those of the text as it was written.
pub(super) type Clean = Rc<Vec<u8>>;

enum Kind {
    Given,
    /// With its name, and its text as it was written.
    Included(String, Vec<u8>),
    /// What a macro has become, with the place of the call.
    Expansion(Origin),
}

/// A range of a text that is being read.
struct Frame {
    source: u32,
    range: Range<usize>,
    at: usize,
    /// How often it is read again.
    repeats: u64,
    /// For a macro, how many conditions were open at its call.
    conditions: Option<usize>,
}

pub(super) struct Sources<'a> {
    language: &'a Language<'a>,
    all: Vec<(Clean, Kind)>,
    frames: Vec<Frame>,
    expanded: usize,
}

/// Some statements, as they are written.
#[derive(Clone)]
pub(super) struct Excerpt {
    pub text: Clean,
    pub range: Range<usize>,
    pub origin: Origin,
}

impl Excerpt {
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.text[self.range.clone()]
    }
}

/// Makes a text [`Clean`].
pub(super) fn clean(language: &Language<'_>, mut text: Vec<u8>) -> Clean {
    if text.starts_with("\u{feff}".as_bytes()) {
        text[.."\u{feff}".len()].fill(b' ');
    }
    let mut is_special = [false; 256];
    let firsts = language.comments.iter().chain([&language.separator]).filter_map(|mark| mark.bytes().next());
    firsts.chain(*b"\"'/#\r").for_each(|byte| is_special[usize::from(byte)] = true);
    let mut at = 0;
    while let Some(plain) = text.get(at..).and_then(|rest| rest.iter().position(|&byte| is_special[usize::from(byte)]))
    {
        at += plain;
        let rest = &text[at..];
        let starts_line =
            || text[..at].iter().rev().find(|byte| !matches!(byte, b' ' | b'\t')).is_none_or(|&byte| byte == b'\n');
        let comment = if rest.starts_with(b"/*") {
            // One that never ends is left, for the statement to be refused.
            memchr::memmem::find(&rest[2..], b"*/").map(|inside| inside + 4)
        } else {
            // In a macro, `\@` is the count of expansions.
            let is_count = rest[0] == b'@' && text[..at].ends_with(b"\\");
            let is_comment = !is_count && language.comments.iter().any(|mark| rest.starts_with(mark.as_bytes()))
                || rest[0] == b'#' && starts_line();
            is_comment.then(|| memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()))
        };
        at += match *rest {
            _ if let Some(length) = comment => {
                text[at..at + length].fill(b' ');
                length
            }
            [b'/', b'*', ..] => break,
            [b'"', ..] => string_length(rest).unwrap_or_else(|| memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
            [b'\'', b'\\', _, b'\'', ..] => 4,
            [b'\'', _, b'\'', ..] => 3,
            [byte, ..] if byte == b'\r' || language.separator.as_bytes() == [byte] => {
                text[at] = b'\n';
                1
            }
            _ => 1,
        };
    }
    Rc::new(text)
}

impl<'a> Sources<'a> {
    pub fn new(language: &'a Language<'a>, given: Clean) -> Self {
        let frame = Frame { source: 0, range: 0..given.len(), at: 0, repeats: 0, conditions: None };
        Self { language, all: vec![(given, Kind::Given)], frames: vec![frame], expanded: 0 }
    }

    /// The next statement that is not empty.
    #[inline]
    pub fn next(&mut self) -> Option<Excerpt> {
        loop {
            if let Some(statement) = self.next_in_frame() {
                return Some(statement);
            }
            let frame = self.frames.last_mut()?;
            match frame.repeats.checked_sub(1) {
                Some(repeats) => {
                    *frame = Frame { at: frame.range.start, repeats, range: frame.range.clone(), ..*frame }
                }
                None => _ = self.frames.pop(),
            }
        }
    }

    /// The same, unless the file, macro or repetition at hand ends first.
    #[inline]
    pub fn next_in_frame(&mut self) -> Option<Excerpt> {
        let frame = self.frames.last_mut()?;
        let text = &self.all[frame.source as usize].0;
        let start = frame.at + text[frame.at..frame.range.end].iter().position(|byte| !byte.is_ascii_whitespace())?;
        let rest = &text[start..frame.range.end];
        let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        frame.at = start + line.len();
        let origin = Origin { source: frame.source, offset: start as u32 };
        Some(Excerpt { text: Rc::clone(text), range: start..start + line.trim_ascii_end().len(), origin })
    }

    /// Counts some expansions of so many bytes each against the limit.
    pub fn charge(&mut self, count: u64, bytes: usize, origin: Origin) -> Result {
        let cost = count.saturating_mul(bytes.max(LEAST_EXPANSION) as u64);
        self.expanded = self.expanded.saturating_add(cost.try_into().unwrap_or(usize::MAX));
        if self.expanded > MAX_EXPANDED {
            return Err(
                origin.fault(format!("macros, repetitions and included files come to more than {MAX_EXPANDED} bytes"))
            );
        }
        Ok(())
    }

    fn enter(&mut self, frame: Frame, origin: Origin) -> Result {
        if self.frames.len() > MAX_NESTING {
            return Err(
                origin.fault(format!("macros, repetitions and included files nest more than {MAX_NESTING} deep"))
            );
        }
        self.charge(frame.repeats + 1, frame.range.len(), origin)?;
        self.frames.push(frame);
        Ok(())
    }

    fn enter_new(&mut self, text: Vec<u8>, kind: Kind, conditions: Option<usize>, origin: Origin) -> Result {
        let frame = Frame { source: self.all.len() as u32, range: 0..text.len(), at: 0, repeats: 0, conditions };
        self.all.push((clean(self.language, text), kind));
        self.enter(frame, origin)
    }

    /// Reads some statements `count` times.
    pub fn repeat(&mut self, body: &Excerpt, count: u64, origin: Origin) -> Result {
        let Some(repeats) = count.checked_sub(1) else { return Ok(()) };
        let frame = Frame {
            source: body.origin.source,
            range: body.range.clone(),
            at: body.range.start,
            repeats,
            conditions: None,
        };
        self.enter(frame, origin)
    }

    /// Reads a text that was made for the statement at `origin`. A macro says how many conditions are open.
    pub fn expand(&mut self, text: Vec<u8>, conditions: Option<usize>, origin: Origin) -> Result {
        self.enter_new(text, Kind::Expansion(origin), conditions, origin)
    }

    pub fn include(&mut self, name: String, text: Vec<u8>, origin: Origin) -> Result {
        self.enter_new(text.clone(), Kind::Included(name, text), None, origin)
    }

    /// Drops the rest of the innermost macro, and says how many conditions were open at its call.
    pub fn leave_macro(&mut self) -> Option<usize> {
        let index = self.frames.iter().rposition(|frame| frame.conditions.is_some())?;
        self.frames.drain(index..).next()?.conditions
    }

    /// Drops all that is left to read.
    pub fn stop(&mut self) {
        self.frames.clear();
    }

    /// A fault within a macro is shown at the call that a file has.
    pub fn locate(&self, fault: Fault) -> Error {
        let Details { mut origin, message, mut help } = *fault.0;
        if let (text, Kind::Expansion(_)) = &self.all[origin.source as usize] {
            let at = text.len().min(origin.offset as usize);
            let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1);
            let line = text[start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
            let within = format!("it is in {}, which this expands to", show(line.trim_ascii()).replace('\t', " "));
            help = Some(help.map_or(within.clone(), |help| format!("{within}; {help}")));
        }
        loop {
            let included = match &self.all[origin.source as usize].1 {
                Kind::Expansion(call) => {
                    origin = *call;
                    continue;
                }
                Kind::Given => None,
                Kind::Included(name, text) => Some((name.clone(), text.clone())),
            };
            return Error { included, offset: origin.offset as usize, message, help };
        }
    }
}
