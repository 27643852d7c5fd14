//! Source files, and the single spliced text that the parser reads.
//!
//! The preprocessor splices included files into one text and blanks comments and skipped regions,
//! so a [`Span`] is a plain byte range. [`Sources`] maps it back to a file and a line.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// A range of the spliced text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

/// Where a file comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Home {
    Disk,
    /// The prelude that is part of the generator.
    Embedded,
    /// A copy of the prelude that `-I` leads to.
    PreludeOnDisk,
}

/// One reading of a file. A file that is included twice is here twice.
pub(crate) struct File {
    pub path: PathBuf,
    pub text: String,
    /// The `include` that brought the file in.
    pub included_at: Option<Span>,
    pub home: Home,
    line_starts: OnceLock<Vec<u32>>,
}

impl File {
    pub fn new(path: PathBuf, text: String, included_at: Option<Span>, home: Home) -> Self {
        Self { path, text, included_at, home, line_starts: Default::default() }
    }

    /// The number of the line that an offset is in, and its range.
    pub fn line_at(&self, offset: usize) -> (usize, std::ops::Range<usize>) {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(breaks).collect()
        });
        let line = starts.partition_point(|&start| start as usize <= offset);
        (line, starts[line - 1] as usize..starts.get(line).map_or(self.text.len(), |&next| next as usize - 1))
    }
}

/// From `start` on, the spliced text is `file` from `offset` on.
pub(crate) struct Segment {
    pub start: u32,
    pub file: usize,
    pub offset: u32,
}

/// All that one run has read.
#[derive(Default)]
pub(crate) struct Sources {
    /// The first file first.
    pub files: Vec<File>,
    pub segments: Vec<Segment>,
}

impl Sources {
    /// The file of a span, and the range within it.
    pub fn locate(&self, span: Span) -> (&File, std::ops::Range<usize>) {
        let index = self.segments.partition_point(|segment| segment.start <= span.start);
        let segment = &self.segments[index - 1];
        let file = &self.files[segment.file];
        let start = (span.start - segment.start + segment.offset) as usize;
        let start = file.text.floor_char_boundary(start);
        let end = file.text.ceil_char_boundary(start + (span.end - span.start) as usize);
        (file, start..end)
    }

    /// The file and the line at which a span starts.
    pub fn line(&self, span: Span) -> (&Path, usize) {
        let (file, range) = self.locate(span);
        (&file.path, file.line_at(range.start).0)
    }

    pub fn is_prelude(&self, span: Span) -> bool {
        self.locate(span).0.home != Home::Disk
    }

    /// Where `needle` first stands in a span, other than as a part of a longer word.
    pub fn find(&self, span: Span, needle: &str) -> Option<Span> {
        let (file, range) = self.locate(span);
        let text = &file.text[range];
        let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let stands_alone = |&at: &usize| {
            !(needle.starts_with(is_word) && text[..at].ends_with(|last| is_word(last) || last == '$')
                || needle.ends_with(is_word) && text[at + needle.len()..].starts_with(is_word))
        };
        let at = text.match_indices(needle).map(|(at, _)| at).find(stands_alone).filter(|_| !needle.is_empty())?;
        Some(Span::new(span.start as usize + at, span.start as usize + at + needle.len()))
    }
}
