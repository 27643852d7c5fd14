//! Source files, and the single spliced text that the parser reads.
//!
//! The preprocessor splices included files into one text and blanks comments and skipped regions,
//! so a [`Span`] is a plain byte range. [`Sources`] maps it back to a file and a line.

use std::path::{Path, PathBuf};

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
}

pub(crate) struct File {
    pub path: PathBuf,
    pub text: String,
    /// The `include` that brought the file in.
    pub included_at: Option<Span>,
    /// Whether the file is part of the generator rather than on disk.
    pub embedded: bool,
    line_starts: std::cell::OnceCell<Vec<u32>>,
}

impl File {
    pub fn new(path: PathBuf, text: String, included_at: Option<Span>, embedded: bool) -> Self {
        Self { path, text, included_at, embedded, line_starts: Default::default() }
    }

    fn line_of(&self, offset: usize) -> usize {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(breaks).collect()
        });
        starts.partition_point(|&start| start as usize <= offset)
    }
}

/// From `start` on, the spliced text is `file` from `offset` on.
pub(crate) struct Segment {
    pub start: u32,
    pub file: usize,
    pub offset: u32,
}

#[derive(Default)]
pub(crate) struct Sources {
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

    pub fn line(&self, span: Span) -> (&Path, usize) {
        let (file, range) = self.locate(span);
        (&file.path, file.line_of(range.start))
    }

    /// Where `needle` next stands in the file, from the start of a span on.
    pub fn search(&self, from: Span, needle: &str) -> Option<Span> {
        let (file, range) = self.locate(from);
        let at = from.start as usize + file.text[range.start..].find(needle)?;
        Some(Span::new(at, at + needle.len()))
    }

    /// Narrows a span to where `needle` first stands in it, if it does.
    pub fn narrow(&self, span: Span, needle: &str) -> Span {
        let (file, range) = self.locate(span);
        match file.text[range].find(needle) {
            Some(at) => Span::new(span.start as usize + at, span.start as usize + at + needle.len()),
            None => span,
        }
    }
}
