//! The end of a line: its metadata, and the way to the next instruction.

use crate::lines::line_length;
use crate::llvm::glance::{Glance, word_length};
use crate::llvm::metadata::screen_kind;

/// The bytes that can only start a label, an instruction or the end of a body, once an instruction may have ended.
static STARTS_LINE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        // An `a` may start `addrspace`.
        table[byte] =
            matches!(byte as u8, b'b'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'%' | b'#' | b'}' | b'"' | b'_' | b'.');
        byte += 1;
    }
    table
};

/// LLVM lists the predecessors of a block in a comment at column 50. This is what stands from column 10 up to it.
const PADDING: &[u8; 41] = b"                                        ;";
const PADDING_COLUMN: usize = 10;
/// A comparison of more bytes would call the C library.
const COMPARED_AT_ONCE: usize = 32;

impl Glance<'_> {
    /// Passes metadata that means nothing to the reader, and goes to what must be the next instruction.
    #[inline(always)]
    pub(super) fn end_line(&mut self) -> Option<()> {
        self.end_with(b"\n  ")
    }

    /// The same after a terminator, which an empty line follows.
    #[inline(always)]
    pub(super) fn end_block(&mut self) -> Option<()> {
        self.end_with(b"\n\n")
    }

    /// Reads `7:`, and goes to the first token of the block.
    #[inline(always)]
    pub(super) fn numbered_label(&mut self) -> Option<u32> {
        let line = *self;
        let number = self.number()?;
        self.expect(b":")?;
        // These two runs of spaces meet, since a label has two bytes at least.
        if self.starts_with(b"        ")
            && let Some((padding, comment)) = line.rest.get(PADDING_COLUMN..).and_then(<[u8]>::split_first_chunk::<41>)
            && padding[..COMPARED_AT_ONCE] == PADDING[..COMPARED_AT_ONCE]
            && padding[COMPARED_AT_ONCE..] == PADDING[COMPARED_AT_ONCE..]
        {
            let mut next = Self { rest: &comment[line_length(comment)..] };
            if next.eat(b"\n  ") && next.starts_line() {
                *self = next;
                return Some(number);
            }
        }
        *self = self.after_blanks();
        Some(number)
    }

    #[inline(always)]
    fn end_with<const N: usize>(&mut self, usual_blanks: &[u8; N]) -> Option<()> {
        if self.peek() == b',' {
            *self = self.after_attachments()?;
        }
        let mut ahead = *self;
        *self = if ahead.eat(usual_blanks) && ahead.starts_line() { ahead } else { self.next_line()? };
        Some(())
    }

    #[inline(always)]
    fn starts_line(self) -> bool {
        STARTS_LINE[usize::from(self.peek())]
    }

    #[inline(never)]
    fn next_line(self) -> Option<Self> {
        let next = self.after_blanks();
        (self.peek().is_ascii_whitespace() && next.starts_line()).then_some(next)
    }

    /// Most often there is just one, of the same kind. That way makes no call, and so saves no registers.
    #[inline(never)]
    fn after_attachments(self) -> Option<Self> {
        let mut after = self;
        if after.eat(b", !tbaa !") && after.long_number().is_some() && after.peek() != b',' {
            return Some(after);
        }
        self.after_any_attachments()
    }

    #[inline(never)]
    fn after_any_attachments(mut self) -> Option<Self> {
        while self.eat(b", !") {
            if !self.eat(b"tbaa !") && !self.eat(b"dbg !") {
                let kind = &self.rest[..word_length(self.rest)];
                if kind.is_empty() || !matches!(screen_kind(kind, 0), Ok(false)) {
                    return None;
                }
                self.advance(kind.len())?;
                self.expect(b" !")?;
            }
            self.long_number()?;
        }
        Some(self)
    }
}
