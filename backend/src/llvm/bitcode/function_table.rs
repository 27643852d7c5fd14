//! What is known of a function's body before its instructions are read.

use super::codes::{block, function};
use super::constant_table::{ConstantTable, Numbering};
use super::metadata_table::MetadataTable;
use super::spelling::Spelling;
use super::stream::{Entry, Record, START_BLOCK, Span, Stream, WORD, damaged};
use super::type_table::{Signature, TypeTable};
use crate::error::Result;
use crate::ir::module::GlobalId;
use crate::llvm::name::Name;
use std::sync::OnceLock;
use tablesmith_mc::id::List;

/// Each instruction and each debug record has a place, so far from the last that "just after" is none of them.
pub(super) const PLACE_STEP: u32 = 2;

/// LLVM spends at least four bits on an instruction.
pub(super) const PLACES_PER_BYTE: usize = 2 * PLACE_STEP as usize;

/// An instruction's `!dbg`. Its nodes count from 1.
pub(super) struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: u32,
    pub inlined_at: u32,
}

/// What a body's instructions say for debuggers.
#[derive(Default)]
pub(super) struct Annotations {
    pub locations: Vec<Location>,
    /// A place, and an index into `locations`.
    pub located: Vec<(u32, u32)>,
    /// A place, and the number of its `!DIAssignID`.
    pub assignments: Vec<(u32, u32)>,
}

pub(super) struct StoredBody {
    pub id: GlobalId,
    pub span: Span,
    pub signature: Signature,
    pub numbering: Numbering,
    pub block_count: u64,
    /// Whether it has assembly that is not empty.
    pub has_template: bool,
    pub attachments: Option<Span>,
    /// Whoever reads the instructions sets it.
    pub annotations: OnceLock<Annotations>,
    metadata_span: Option<Span>,
    metadata: OnceLock<MetadataTable>,
}

impl StoredBody {
    pub fn new(id: GlobalId, span: Span, signature: Signature, module_values: usize) -> Self {
        let params = signature.params.len() as u64;
        Self {
            id,
            span,
            signature,
            numbering: Numbering { module_values: module_values as u64, params, constants: List::default() },
            block_count: 0,
            has_template: false,
            attachments: None,
            annotations: OnceLock::new(),
            metadata_span: None,
            metadata: OnceLock::new(),
        }
    }

    /// Reads all that comes before the first instruction, and finds what comes after the last.
    pub fn scan(
        &mut self,
        stream: &Stream<'_>,
        types: &TypeTable,
        constants: &mut ConstantTable,
        out: &mut Spelling,
    ) -> Result<()> {
        let mut cursor = stream.enter(self.span);
        let mut record = Record::default();
        self.block_count = match (cursor.next(&mut record)?, record.code, &record.fields[..]) {
            (Entry::Record, function::BLOCK_COUNT, &[count]) if count <= self.place_count() as u64 => count,
            _ => return Err(damaged("a function does not say how many blocks it has")),
        };
        let first = constants.constants.len();
        let templates = constants.templates;
        self.numbering.constants = List::new(first, first);
        while let Entry::Block(span) = cursor.next(&mut record)? {
            match span.id {
                block::CONSTANTS => constants.add_block(stream, span, &self.numbering, types, out)?,
                block::METADATA => self.metadata_span = Some(span),
                _ => {}
            }
        }
        self.numbering.constants = List::new(first, constants.constants.len());
        self.has_template = constants.templates != templates;
        self.attachments = find_attachments(stream, self.span);
        Ok(())
    }

    /// It has no more places than this.
    pub fn place_count(&self) -> usize {
        PLACES_PER_BYTE * (self.span.end - self.span.start)
    }

    /// The metadata that only this function uses. If that is damaged, it is lost from there on.
    pub fn metadata(&self, stream: &Stream<'_>) -> &MetadataTable {
        self.metadata.get_or_init(|| {
            let mut table = MetadataTable::default();
            _ = self.metadata_span.map(|span| table.add_block(stream, span));
            table
        })
    }

    /// Values and blocks share one set of names, in which the parameters are first. The blocks are next.
    #[inline]
    pub fn block_name(&self, number: u64) -> Name<'static> {
        Name::Number(self.numbering.params.saturating_add(number))
    }

    /// The name of a `Referent::Local`.
    #[inline]
    pub fn value_name(&self, local: u64) -> Name<'static> {
        Name::Number(if local < self.numbering.params { local } else { local.saturating_add(self.block_count) })
    }
}

/// Finds the block of attachments, which has the function's own too, without decoding the instructions before it.
///
/// It searches from the end for a word that could be a block's length, after bits that start such a block, with only
/// whole blocks after it. Whoever reads the instructions checks the answer.
fn find_attachments(stream: &Stream<'_>, body: Span) -> Option<Span> {
    /// The bits with which LLVM starts each entry of that block. A width is stored in four.
    const WIDTH: u32 = 3;
    let header = START_BLOCK | u64::from(block::ATTACHMENTS | WIDTH << 8) << body.width;
    let (words, _) = stream.bytes[body.start..body.end].as_chunks::<WORD>();
    words.windows(3).rev().enumerate().find_map(|(words_after, window)| {
        let word = |index: usize| u32::from_le_bytes(window[index]);
        let length = word(2) as usize;
        if length >= words_after {
            return None;
        }
        // Zeros fill the rest of the header's last word.
        let before = u64::from(word(1)) << 32 | u64::from(word(0));
        if before >> header.leading_zeros().checked_sub(before.leading_zeros())? != header {
            return None;
        }
        let start = body.end - WORD * words_after;
        let end = start + WORD * length;
        has_only_blocks(stream, Span { start: end, ..body }).then_some(Span {
            id: block::ATTACHMENTS,
            width: WIDTH,
            start,
            end,
        })
    })
}

/// Whether a body ends here, or after the one block that may follow its attachments: the order of its values' uses.
fn has_only_blocks(stream: &Stream<'_>, rest: Span) -> bool {
    let is_at_end = |start: usize| stream.bytes[start..rest.end] == [0; WORD];
    let starts_block = u64::from(stream.bytes[rest.start]) & ((1 << rest.width) - 1) == START_BLOCK;
    is_at_end(rest.start)
        || starts_block
            && matches!(stream.enter(rest).next(&mut Record::default()), Ok(Entry::Block(last)) if is_at_end(last.end))
}
