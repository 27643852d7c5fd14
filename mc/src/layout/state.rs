//! The memory that layout reuses from stream to stream.

use crate::id::IdVec;
use crate::id::List;
use crate::memo::Branch;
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
    /// For a branch, its label and its bytes, if the memo has those.
    pub known: Option<(Label, Branch)>,
    /// For a packet, where its latest bytes start in `Layout::packed`.
    pub packed: u32,
}

/// An instruction of a fixed size that names a label, which it may turn out not to reach.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub mark: Mark,
    pub entry: EntryId,
    pub opcode: Opcode,
    pub label: Label,
}

/// The place before one of the maker's entries, or after the last.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub before: EntryId,
    /// They differ if there is an island.
    pub start: Mark,
    pub end: Mark,
    /// How many reaches come before it.
    pub reaches: usize,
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
    /// Each form that a packet with a branch has had.
    pub(super) packed: Code<'static>,
    pub(super) spans: Vec<Span>,
    pub(super) labels: IdVec<Label, Mark>,
    /// How many spans come before each fixup of `fixed`.
    pub(super) fixup_spans: Vec<u32>,
    /// How many fixups of the stream's encoded runs are among those.
    pub(super) fixups_taken: usize,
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
    /// The entry that those expansions come from.
    pub(super) outermost: u32,
    /// A run of entries none of which touches the flags, and whether those are dead after it.
    pub(super) flags_ahead: (List, bool),
    pub(super) reaches: Vec<Reach>,
    /// Those after the first reach.
    pub(super) gaps: Vec<Gap>,
    /// The start of each entry of an island, and its size.
    pub(super) literals: Vec<(Mark, u32)>,
    pub(super) has_far_jump: bool,
}

impl Layout {
    /// The offset of a label of the latest stream.
    #[inline]
    pub fn offset_of(&self, label: Label) -> u32 {
        self.offset(self.labels[label])
    }

    /// The offset at which each run of instructions with one origin starts, in the latest stream.
    pub fn origins(&self) -> impl Iterator<Item = (u32, Origin)> {
        self.origins.iter().map(|&(mark, origin)| (self.offset(mark), origin))
    }

    /// Whether a jump of the latest stream has become its expansion.
    pub fn has_far_jump(&self) -> bool {
        self.has_far_jump
    }

    /// Forgets all but the labels, which the next walk overwrites.
    pub(super) fn clear(&mut self) {
        self.fixed.clear();
        self.packed.clear();
        self.spans.clear();
        self.fixup_spans.clear();
        self.fixups_taken = 0;
        self.data.clear();
        self.rules.clear();
        self.origins.clear();
        self.reaches.clear();
        self.gaps.clear();
        self.literals.clear();
        self.flags_ahead = Default::default();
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
