//! Decodes the blocks of a function.

use super::codes::{self, block, function};
use super::function_table::{Annotations, PLACE_STEP, StoredBody};
use super::stream::{Cursor, Entry, damaged};
use super::type_table::TypeId;
use crate::error::{Result, fail};
use crate::ir::module::GlobalId;
use crate::llvm::metadata::screen_kind;
use crate::llvm::reader::BodyReader;
use crate::llvm::types::Ty;
use std::ops::Range;

/// Where decoding is in the block of a function.
struct Progress<'b> {
    cursor: Cursor<'b>,
    /// Whether `Decoding::ahead` holds a record.
    has_more: bool,
    /// The next place, and the first that is not the function's.
    places: Range<u32>,
    /// How many instructions are read.
    count: u64,
    /// Where the block of attachments starts, once it is passed.
    attachments: Option<usize>,
}

impl<'s> BodyReader<'s, '_> {
    /// Reads all of a function but its header.
    pub(in crate::llvm) fn decode_blocks(&mut self, id: GlobalId) -> Result<()> {
        let bitcode = self.parser.bitcode();
        let Some(index) = bitcode.global(id).body else { fail!(self.at, "this function has no body") };
        self.decoding.body = index;
        // Types and attributes are spelt far from their uses, and the instruction says more.
        let outcome = self.decode_instructions(&bitcode.bodies[index as usize]);
        outcome.map_err(|fault| if bitcode.body_at(fault.at()).is_some() { fault } else { fault.moved_to(self.at) })
    }

    fn decode_instructions(&mut self, body: &'s StoredBody) -> Result<()> {
        let bitcode = self.parser.bitcode();
        self.start_decoding(body)?;
        let first = bitcode.first_place(body);
        let places = first..first + body.place_count() as u32;
        let cursor = bitcode.stream.enter(body.span);
        let mut progress = Progress { cursor, has_more: false, places, count: 0, attachments: None };
        self.look_ahead(&mut progress)?;
        // These could only belong to no instruction.
        self.decoding.records.clear();
        for number in 0..body.block_count {
            self.start_block(Some(body.block_name(number)), self.at)?;
            loop {
                let code = self.next_instruction(&mut progress)?;
                let (ty, leaves) = self.decode_instruction(code)?;
                if ty != Ty::Void {
                    let name = body.value_name(self.decoding.origins.len() as u64);
                    self.define(Some(name), ty, &leaves)?;
                    self.decoding.origins.push(self.decoding.origin);
                    self.decoding.next_value += 1;
                }
                if codes::ends_block(code) {
                    break;
                }
            }
            self.end_block();
        }
        if progress.has_more || body.block_count == 0 || progress.attachments != body.attachments.map(|span| span.start)
        {
            return Err(damaged("a function does not end after its last block"));
        }
        if let Some(at) = self.locals.first_undefined() {
            return Err(damaged("an operand is not defined").moved_to(at));
        }
        if self.unit.has_debug_data() {
            self.finish_annotations();
        }
        Ok(())
    }

    fn start_decoding(&mut self, body: &StoredBody) -> Result<()> {
        let bitcode = self.parser.bitcode();
        let numbering = &body.numbering;
        let decoding = &mut self.decoding;
        decoding.next_value = numbering.first_result();
        decoding.origins.clear();
        decoding.origins.extend(&bitcode.types.members[body.signature.params.range()]);
        decoding.origins.resize(decoding.origins.len() + numbering.constants.len(), TypeId::default());
        decoding.attachments.clear();
        decoding.annotations = Annotations::default();
        let Some(attachments) = body.attachments else { return Ok(()) };
        bitcode.stream.for_each_record(attachments, |record| {
            // The function's own have no instruction's index before their pairs.
            if let (&[index], pairs) = record.fields.as_rchunks() {
                decoding.attachments.extend(pairs.iter().map(|&[kind, node]| [index, kind, node]));
            }
            Ok(())
        })?;
        decoding.attachments.reverse();
        Ok(())
    }

    /// Makes the next instruction the current one, with its bundles and its metadata, and gives its code.
    #[inline]
    fn next_instruction(&mut self, progress: &mut Progress<'_>) -> Result<u32> {
        self.decoding.bundles.clear();
        self.decoding.next_field = 0;
        loop {
            if !progress.has_more {
                return Err(damaged("a function has fewer blocks than it says"));
            }
            std::mem::swap(&mut self.decoding.record, &mut self.decoding.ahead);
            self.look_ahead(progress)?;
            if self.decoding.record.code != function::BUNDLE {
                break;
            }
            self.decoding.bundles.push(self.decoding.record.fields.clone());
        }
        self.at = progress.take_place()?;
        self.take_attachments(progress.count)?;
        progress.count += 1;
        Ok(self.decoding.record.code)
    }

    /// Reads up to the record of the next instruction or bundle.
    #[inline]
    fn look_ahead(&mut self, progress: &mut Progress<'_>) -> Result<()> {
        progress.has_more = loop {
            match progress.cursor.next(&mut self.decoding.ahead)? {
                Entry::Record => match self.decoding.ahead.code {
                    function::LOCATION | function::SAME_LOCATION => self.note_location(),
                    function::DEBUG_VALUE..=function::DEBUG_DECLARE_VALUE => self.note_record(progress.take_place()?),
                    function::BLOCK_COUNT | function::BLOCK_ADDRESS_USERS => {}
                    _ => break true,
                },
                Entry::Block(span) if span.id == block::ATTACHMENTS => progress.attachments = Some(span.start),
                Entry::Block(_) => {}
                Entry::End => break false,
            }
        };
        Ok(())
    }

    #[inline]
    fn take_attachments(&mut self, index: u64) -> Result<()> {
        let bitcode = self.parser.bitcode();
        let decoding = &mut self.decoding;
        decoding.profile = None;
        while let Some([_, kind, node]) = decoding.attachments.pop_if(|&mut [owner, ..]| owner <= index) {
            let kind = bitcode.kind_name(kind);
            if screen_kind(kind, self.at)? {
                decoding.profile = Some(bitcode.metadata_id(Some(decoding.body), node));
            } else if kind == b"DIAssignID" {
                decoding.annotations.assignments.push((self.at, node as u32));
            }
        }
        if std::mem::take(&mut decoding.has_location) {
            let Annotations { locations, located, .. } = &mut decoding.annotations;
            located.extend(locations.len().checked_sub(1).map(|last| (self.at, last as u32)));
        }
        Ok(())
    }
}

impl Progress<'_> {
    #[inline]
    fn take_place(&mut self) -> Result<u32> {
        if self.places.is_empty() {
            return Err(damaged("a function has more instructions than room for them"));
        }
        self.places.start += PLACE_STEP;
        Ok(self.places.start - PLACE_STEP)
    }
}
