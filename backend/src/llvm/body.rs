//! Reads a function: its signature, its blocks, and then all that waited for its end.

use super::attributes::Protector;
use super::function_attributes::MAX_PROBE_INTERVAL;
use super::header::Header;
use super::locals::Meaning;
use super::name::Name;
use super::pending::Tokens;
use super::reader::BodyReader;
use super::signature::Origin;
use super::unit::Body;
use crate::error::{Result, fail};
use crate::ir::module::GlobalId;
use crate::ir::{Block, BlockId, Op, Signature, SlotId, Traits};
use tablesmith_mc::id::List;

/// The bytes between probes, unless `"stack-probe-size"` says otherwise. It is LLVM's default, the smallest usual page.
const DEFAULT_PROBE_INTERVAL: u32 = 4096;

/// Under plain `ssp`, a local of so many bytes is guarded. It is LLVM's default for `"stack-protector-buffer-size"`.
const DEFAULT_BUFFER_SIZE: u32 = 8;

/// A legal function seldom has more than one value for so many bytes of text, so arrays of that size need not move.
const BYTES_PER_VALUE: usize = 24;

impl<'s> BodyReader<'s, '_> {
    /// Reads a function into `self.function`.
    pub fn read(&mut self, body: &Body) -> Result<()> {
        let Some((skeleton, hole)) = self.unit.source.outline.skeleton.zip(body.hole) else {
            return self.read_function(body);
        };
        // Names are slices of the text, so a reader that has some in the buffer cannot outlive this body.
        let mut buffer = std::mem::take(&mut self.buffer);
        let mut reader = BodyReader::new(self.unit);
        reader.parser.fetched = Some(skeleton.fetch(hole, &mut buffer)?);
        self.swap_memory(&mut reader);
        let result = reader.read_function(body);
        self.swap_memory(&mut reader);
        drop(reader);
        self.buffer = buffer;
        result
    }

    fn read_function(&mut self, body: &Body) -> Result<()> {
        self.reset(body);
        let header = self.parser.header()?;
        self.take_attributes(&header);
        self.function.traits.features = self.unit.features_of(body);
        self.take_safeguards(body.id);
        self.take_signature(&header)?;
        match self.unit.source.bitcode {
            Some(_) => self.decode_blocks(body.id)?,
            None => self.read_blocks().map(|()| self.read_records())?,
        }
        self.find_addressed_blocks(body.id)?;
        if self.attributes.is_naked {
            self.strip_frame();
        } else {
            self.plan_stack()?;
        }
        self.check_pads()?;
        self.connect_tokens()?;
        self.connect_phis()?;
        self.report_forbidden_calls()
    }

    /// Forgets the function before, which may have ended in a fault.
    fn reset(&mut self, body: &Body) {
        self.parser.jump(body.range.start);
        self.at = self.unit.module.globals[body.id].at;
        self.function.reset(self.at);
        self.function.insts.reserve(body.size / BYTES_PER_VALUE);
        self.function.order.reserve(body.size / BYTES_PER_VALUE);
        self.locals.reset(body.size);
        self.records.clear();
        self.record_places.clear();
        self.leaves.clear();
        self.params.clear();
        self.last_edge.clear();
        self.incoming.clear();
        self.forbidden.clear();
        self.tokens = Tokens::default();
    }

    fn take_attributes(&mut self, header: &Header<'s>) {
        let attributes = header.attributes;
        let flags = &self.unit.flags;
        let usual_interval =
            flags.probe_interval.map_or(DEFAULT_PROBE_INTERVAL, |bytes| bytes.min(MAX_PROBE_INTERVAL) as u32);
        let probes = attributes.probes || flags.probes;
        self.function.traits = Traits {
            frame_pointer: attributes.frame_pointer,
            reserves_frame_pointer: attributes.reserves_frame_pointer,
            optimize_size: attributes.optimize_size,
            unwind_table: attributes.unwind_table || !attributes.no_unwind,
            probe_interval: probes.then(|| attributes.probe_interval.unwrap_or(usual_interval)),
            is_unoptimized: attributes.is_unoptimized,
            force_realign: attributes.force_realign,
            avoids_floats: attributes.no_implicit_float,
            no_jump_tables: attributes.no_jump_tables,
            ..Traits::default()
        };
        if let Some(features) = attributes.features {
            features.apply(self.unit.source.target, &mut self.function.traits);
        }
        if let Some(align) = attributes.stack_align {
            // That slot lies at the stack pointer.
            self.function.slots[SlotId::OUTGOING].align = align;
        }
        self.function.exceptions.personality = header.personality;
        self.attributes = attributes;
    }

    fn take_safeguards(&mut self, id: GlobalId) {
        let unit = self.unit;
        let attributes = &self.attributes;
        let mut safeguards =
            attributes.safeguards.settle(unit.source.target, unit.flags.switches, id, attributes.is_naked);
        safeguards.starts_with_pad &= !unit.module.globals[id].is_only_called;
        self.function.traits.safeguards = safeguards;
    }

    /// Makes the function's signature, and its parameters those of the first block.
    fn take_signature(&mut self, header: &Header<'s>) -> Result<()> {
        self.result = header.result;
        self.parser.add_params(header.result, &header.result_attributes, Origin::RESULT, &mut self.function.params)?;
        let results = List::new(0, self.function.params.len());
        for (position, param) in header.params.iter().enumerate() {
            let origin = Origin { position: position as u32, unnamed: false };
            self.parser.add_params(param.ty, &param.attributes, origin, &mut self.function.params)?;
            let leaves = self.new_values(Op::Param, param.ty)?;
            self.params.extend_from_slice(&leaves);
            self.define(param.name, param.ty, &leaves)?;
        }
        let params = List::new(results.len(), self.function.params.len());
        let convention = match self.attributes.interrupt.and_then(|_| self.unit.source.target.interrupt_convention()) {
            Some(convention) if header.convention.is_none() => convention,
            _ => self.parser.find_convention(header.convention)?,
        };
        self.function.signature = Signature { convention, params, results, variadic: header.variadic };
        self.attributes.check_features(&self.unit.source.target.conventions[convention], &self.function.params, self.at)
    }

    /// Reads the braces, and all between them.
    fn read_blocks(&mut self) -> Result<()> {
        if let Some((_, start)) = self.parser.fetched {
            self.parser.jump(start);
        }
        self.parser.lex.expect(b'{')?;
        self.blocks()?;
        if let Some(at) = self.locals.first_undefined() {
            fail!(at, "`%{}` is not defined", self.parser.lexer_at(at).identifier(b'%')?);
        }
        Ok(())
    }

    pub(super) fn start_block(&mut self, label: Option<Name<'s>>, at: u32) -> Result<()> {
        self.define_block(label, at).map(|block| self.enter_block(block))
    }

    #[inline(always)]
    pub(super) fn enter_block(&mut self, block: BlockId) {
        self.block = block;
        // A block's instructions and edges are added together, so each is one run of its pool.
        let first_inst = self.function.order.len();
        let first_edge = self.function.edges.len();
        self.function.blocks[self.block] = Block {
            insts: List::new(first_inst, first_inst),
            edges: List::new(first_edge, first_edge),
            params: List::default(),
        };
    }

    #[inline(always)]
    pub(super) fn end_block(&mut self) {
        let block = &mut self.function.blocks[self.block];
        block.insts.end = self.function.order.len() as u32;
        block.edges.end = self.function.edges.len() as u32;
        block.params = List::new(self.function.values.len(), self.function.values.len() + self.params.len());
        // They are too few to be worth a call.
        for &param in &self.params {
            self.function.values.push(param);
        }
        self.params.clear();
    }

    /// Starts the block that stands here, with its label or without one.
    #[inline(never)]
    pub(super) fn open_block(&mut self) -> Result<()> {
        let at = self.parser.lex.at();
        let label = self.label()?;
        self.start_block(label, at)
    }

    /// Reads `name:`, if it stands here.
    fn label(&mut self) -> Result<Option<Name<'s>>> {
        let mut ahead = self.parser.lex;
        let name = if ahead.peek() == b'"' { Name::quoted(ahead.string()?) } else { Name::bare(ahead.word()) };
        if !ahead.eat(b':') {
            return Ok(None);
        }
        self.parser.lex = ahead;
        Ok(Some(name))
    }

    /// Finds the block for each symbol that a `blockaddress` anywhere in the module has made.
    fn find_addressed_blocks(&mut self, id: GlobalId) -> Result<()> {
        for label in self.unit.source.outline.labels.get(&id).into_iter().flatten() {
            let Meaning::Block(block) = self.locals.meaning(label.block) else {
                fail!(label.at, "the function has no block `%{}`", label.block)
            };
            self.function.addressed.push((label.symbol, block));
        }
        Ok(())
    }

    /// Drops all that would give a `naked` function a prologue.
    fn strip_frame(&mut self) {
        let Traits { features, unwind_table, optimize_size, safeguards, .. } = self.function.traits;
        self.function.traits =
            Traits { features, unwind_table, optimize_size, safeguards, is_naked: true, ..Traits::default() };
        self.function.signature.variadic = false;
        self.function.slots[SlotId::OUTGOING].align = 1;
    }

    /// Settles what depends on the function's locals: whether it has a canary, and whether it must align its stack.
    fn plan_stack(&mut self) -> Result<()> {
        let flags = &self.unit.flags;
        self.function.traits.protects_stack = self.needs_protector();
        if self.function.traits.protects_stack
            && let Some(fault) = &flags.unknown_guard
        {
            return Err(fault.clone());
        }
        if let Some(given) = flags.entry_alignment {
            // Only floats and vectors are spilled with more than a word's alignment.
            let may_spill_wide = self.function.traits.removed == 0 || given < self.pointer_int().bytes();
            self.function.traits.force_realign |=
                may_spill_wide || self.function.slots.iter().any(|slot| slot.align > given);
        }
        Ok(())
    }

    fn needs_protector(&self) -> bool {
        let least = match self.attributes.protector {
            Protector::None => return false,
            Protector::Buffers => self.attributes.buffer_size.unwrap_or(DEFAULT_BUFFER_SIZE).max(1),
            Protector::Locals => 1,
            Protector::All => return true,
        };
        self.function.slots.iter().any(|slot| slot.size >= least.into())
            || self.function.insts.iter().any(|inst| inst.op == Op::Alloca)
    }
}
