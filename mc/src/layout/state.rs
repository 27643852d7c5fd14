//! The memory that layout reuses from stream to stream.

use crate::id::IdVec;
use crate::stream::{EntryId, Origin};
use crate::unwind::Rule;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::operand::Label;
use tablesmith_isa::template::{Case, Opcode};

/// A place in the code: an offset into the fixed bytes, and how many spans come before it.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub offset: u32,
    pub spans: u32,
}

/// A branch, or padding: bytes whose number depends on where things end up.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub entry: EntryId,
    /// For a branch of a bundle, the end of that.
    pub bundle_end: Option<EntryId>,
    /// Its place among the fixed bytes.
    pub offset: u32,
    pub size: u32,
    /// The sizes of the spans up to and with this one.
    pub total: u32,
}

/// A part of the description that layout has used.
#[derive(Clone, Copy)]
pub enum Event {
    Instruction(Opcode),
    Case(&'static Case<'static>),
    /// A branch in the final code, and its distance.
    Branch(Opcode, i64),
}

#[derive(Default)]
pub struct Layout {
    /// Whether [`Layout::origins`] is wanted.
    pub keeps_origins: bool,
    /// Hears of each [`Event`].
    pub observer: Option<fn(Event)>,
    pub(super) fixed: Code<'static>,
    pub(super) scratch: Code<'static>,
    pub(super) spans: Vec<Span>,
    pub(super) labels: IdVec<Label, Mark>,
    /// How many spans come before each fixup of `fixed`.
    pub(super) fixup_spans: Vec<u32>,
    /// The place of each of the stream's data.
    pub(super) data: Vec<Mark>,
    pub(super) rules: Vec<(Mark, Rule)>,
    pub(super) origins: Vec<(Mark, Origin)>,
    /// Within a bundle, how many spans there were at its start.
    pub(super) bundle: Option<usize>,
    /// How many delay slots of that bundle are still empty.
    pub(super) empty_slots: u8,
    /// How many expansions the entry at hand is within.
    pub(super) depth: u32,
}

impl Layout {
    /// The offset of a label of the latest stream.
    pub fn offset_of(&self, label: Label) -> u32 {
        self.offset(self.labels[label])
    }

    /// The offset at which each run of instructions with one origin starts, in the latest stream.
    pub fn origins(&self) -> impl Iterator<Item = (u32, Origin)> {
        self.origins.iter().map(|&(mark, origin)| (self.offset(mark), origin))
    }

    /// Forgets all but the labels, which the next walk overwrites.
    pub(super) fn clear(&mut self) {
        self.fixed.clear();
        self.spans.clear();
        self.fixup_spans.clear();
        self.data.clear();
        self.rules.clear();
        self.origins.clear();
        self.bundle = None;
        self.empty_slots = 0;
    }

    /// The place that the walk has come to.
    #[inline]
    pub(super) fn mark(&self) -> Mark {
        Mark { offset: self.fixed.bytes.len() as u32, spans: self.spans.len() as u32 }
    }

    #[inline]
    pub(super) fn offset(&self, mark: Mark) -> u32 {
        mark.offset.wrapping_add(mark.spans.checked_sub(1).map_or(0, |last| self.spans[last as usize].total))
    }

    #[inline]
    pub(super) fn note(&self, event: Event) {
        if let Some(observer) = self.observer {
            observer(event);
        }
    }
}
