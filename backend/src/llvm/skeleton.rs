//! A file of text without the bodies of its functions, which are fetched one at a time as they are compiled.
//!
//! Bodies are nearly all of a module, so this spares the memory for them, and each is in the processor's cache when it
//! is read. A body leaves a *hole*: its braces with nothing between them.
//!
//! What must hold:
//! - A skeleton gives the code and the messages that the whole text does.
//! - Cutting only guesses where bodies start. The scan of the skeleton must confirm each hole.
//! - A place in the skeleton is its offset there. One in a body is its offset in the file, counted from past the end of
//!   the skeleton.

use super::braces::{Braces, LABEL_KEYWORD};
use crate::error::{Fault, Result};
use memchr::memchr;
use memchr::memmem::Finder;
use std::io;
use std::panic::AssertUnwindSafe;

/// The file is searched so many bytes at a time, which stay in the processor's second cache.
const WINDOW_BYTES: usize = 1 << 17;

/// The places in a file and those in its skeleton must fit 32 bits together.
const MOST_BYTES: u64 = u32::MAX as u64 / 2;

/// Bitcode and byte order marks have a byte that is not ASCII among so many first ones.
const MAGIC_BYTES: usize = 4;

/// What LLVM starts a function with.
const DEFINITION: &str = "\ndefine ";

/// Fills a buffer with the bytes of the file from an offset on.
type ReadAt = dyn Fn(&mut [u8], u64) -> io::Result<()> + Send + Sync;

/// A body that is left in the file.
#[derive(Clone, Copy)]
pub(super) struct Hole {
    /// Where the skeleton has its opening brace.
    brace: u32,
    /// Where the file has that.
    start: u32,
    /// With both braces.
    length: u32,
}

impl Hole {
    /// The bytes that the skeleton lacks.
    pub fn missing(self) -> u32 {
        self.length - "{}".len() as u32
    }
}

/// A module's text without the bodies of its functions, for [`Input::of_skeleton`](crate::Input::of_skeleton).
pub struct Skeleton {
    pub(crate) text: Vec<u8>,
    /// In the order of the text.
    pub(super) holes: Vec<Hole>,
    file_size: usize,
    /// The wrapper keeps `Input` safe across a panic, as a slice of text is.
    read_at: AssertUnwindSafe<Box<ReadAt>>,
}

/// The words that cutting looks for.
struct Finders {
    definition: Finder<'static>,
    debug_data: Finder<'static>,
    label: Finder<'static>,
    assembly: Finder<'static>,
}

impl Skeleton {
    /// Searches a file of so many bytes. `read_at` fills a buffer with those from an offset on.
    ///
    /// `None` means that the file must be read whole: it is bitcode, or has debug data, or gives an error.
    pub fn cut(size: u64, read_at: impl Fn(&mut [u8], u64) -> io::Result<()> + Send + Sync + 'static) -> Option<Self> {
        let file_size = (1..MOST_BYTES).contains(&size).then_some(size as usize)?;
        let read_at = AssertUnwindSafe(Box::new(read_at) as Box<ReadAt>);
        let mut skeleton = Self { text: Vec::new(), holes: Vec::new(), file_size, read_at };
        let finders = Finders {
            definition: Finder::new(DEFINITION),
            debug_data: Finder::new("!dbg"),
            label: Finder::new(LABEL_KEYWORD),
            assembly: Finder::new("asm"),
        };
        let mut buffer = Vec::new();
        // The first `left` bytes of the buffer are not dealt with yet. The file has them at `offset`.
        let mut left = 0;
        let mut offset = 0;
        while offset + left < file_size {
            // A window that grows by half keeps the search of a large body linear.
            let length = WINDOW_BYTES.max(left + left / 2).min(file_size - offset);
            buffer.resize(buffer.len().max(length), 0);
            let window = &mut buffer[..length];
            (*skeleton.read_at)(&mut window[left..], (offset + left) as u64).ok()?;
            if offset == 0 && !window.iter().take(MAGIC_BYTES).all(u8::is_ascii) {
                return None;
            }
            let done = skeleton.take(window, offset, &finders)?;
            window.copy_within(done.., 0);
            left = length - done;
            offset += done;
        }
        skeleton.text.extend_from_slice(&buffer[..left]);
        Some(skeleton)
    }

    /// Adds a window that the file has at `offset`, up to what may go on past its end. Says how far that is.
    fn take(&mut self, window: &[u8], offset: usize, finders: &Finders) -> Option<usize> {
        let mut copied = 0;
        let mut searched = 0;
        let done = loop {
            let Some(distance) = finders.definition.find(&window[searched..]) else {
                break searched.max(window.len().saturating_sub(DEFINITION.len()));
            };
            let start = searched + distance;
            let Some(length) = memchr(b'\n', &window[start + 1..]) else { break start };
            searched = start + 1 + length;
            let header = window[start..searched].trim_ascii_end();
            // Debug data is read from the bodies until the last function is compiled.
            if finders.debug_data.find(header).is_some() {
                return None;
            } else if !header.ends_with(b"{") {
                continue;
            }
            let brace = start + header.len() - 1;
            let Some(Braces { end, has_quote }) = Braces::find(window, brace) else { break start };
            searched = end;
            // These bear on the whole module, and so are looked for before any body is read.
            let body = &window[brace..end];
            if finders.label.find(body).is_some() || has_quote && finders.assembly.find(body).is_some() {
                continue;
            }
            self.text.extend_from_slice(&window[copied..=brace]);
            copied = end - 1;
            let length = body.len() as u32;
            self.holes.push(Hole { brace: self.text.len() as u32 - 1, start: (offset + brace) as u32, length });
        };
        self.text.extend_from_slice(&window[copied..done]);
        Some(done)
    }

    /// The hole whose opening brace is at a place of the skeleton.
    pub(super) fn hole_at(&self, brace: u32) -> Option<Hole> {
        self.holes.binary_search_by_key(&brace, |hole| hole.brace).ok().map(|index| self.holes[index])
    }

    /// The place of the first byte of the file. A fault may lie at the very end of the skeleton.
    fn first_place(&self) -> u32 {
        self.text.len() as u32 + 1
    }

    /// Reads a body into a buffer, and gives it with the place of its first byte.
    pub(super) fn fetch<'b>(&self, hole: Hole, buffer: &'b mut Vec<u8>) -> Result<(&'b [u8], u32)> {
        buffer.resize(buffer.len().max(hole.length as usize), 0);
        let body = &mut buffer[..hole.length as usize];
        (*self.read_at)(body, hole.start.into())
            .map_err(|error| Fault::new(hole.brace, format!("cannot read this function: {error}")))?;
        Ok((body, self.first_place() + hole.start))
    }

    /// The whole text, and a fault at its offset in that. `None` if the file can no longer be read.
    pub(crate) fn restore(&self, fault: Fault) -> (Option<Vec<u8>>, Fault) {
        let at = fault.at();
        let missing = || self.holes.iter().filter(|hole| hole.brace < at).map(|hole| hole.missing()).sum::<u32>();
        let offset = at.checked_sub(self.first_place()).unwrap_or_else(|| at + missing());
        let mut text = vec![0; self.file_size];
        ((*self.read_at)(&mut text, 0).is_ok().then_some(text), fault.moved_to(offset))
    }
}
