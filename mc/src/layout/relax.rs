//! Encodes what has a fixed size, and finds the sizes of the spans between.

use super::delay;
use super::error::Error;
use super::expand::{branch_target, expand_in_bundle};
use super::islands::pool;
use super::packets::{self, add_stepping_stone, branch_targets};
use super::state::Gap;
use super::state::{Event, Layout, Mark, Span};
use crate::fragment::Fragment;
use crate::id::List;
use crate::stream::{EntryId, Item, Stream};
use tablesmith_isa::encoding::Fixup;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::{Label, Operand};
use tablesmith_isa::template::Opcode;

/// What a round of relaxation has found.
#[derive(PartialEq)]
enum Round {
    Settled,
    Grew,
    /// Some branch has been expanded, so the spans are out of date.
    Expanded,
}

impl Layout {
    /// Lays out a stream whose start is aligned to at least `align` bytes.
    pub fn run(&mut self, machine: &Machine<'static>, stream: &mut Stream, align: u32) -> Result<Fragment, Error> {
        self.has_far_jump = false;
        stream.close_run();
        stream.serve(machine);
        let mut placings = 0;
        if stream.reserves_bytes {
            self.fill_reservations(machine, stream)?;
        }
        loop {
            self.walk(machine, stream)?;
            let mut round = self.relax(machine, stream, true)?;
            while round == Round::Grew {
                round = self.relax(machine, stream, false)?;
            }
            if round == Round::Settled
                && (self.reaches.is_empty() || self.settle_islands(machine, stream, &mut placings)?)
            {
                return Ok(self.finish(machine, stream, align));
            }
        }
    }

    fn walk(&mut self, machine: &Machine<'static>, stream: &mut Stream) -> Result<(), Error> {
        self.clear();
        self.labels.reset(stream.labels as usize, Mark::default());
        for id in stream.body().ids() {
            if !self.reaches.is_empty() {
                self.add_gap(machine, stream, id)?;
            }
            let entry = &stream.entries[id];
            if self.keeps_origins
                && entry.item.is_code()
                && self.origins.last().is_none_or(|last| last.1 != entry.origin)
            {
                self.origins.push((self.mark(), entry.origin));
            }
            self.add(machine, stream, id)?;
        }
        if !self.reaches.is_empty() {
            self.add_gap(machine, stream, EntryId(stream.body().end))?;
        }
        for &(label, base, distance) in &stream.derived {
            self.labels[label] =
                Mark { offset: self.labels[base].offset.wrapping_add_signed(distance), ..self.labels[base] };
        }
        Ok(())
    }

    /// Appends an entry to the fixed bytes or to the spans. Nearly all are of the first few sorts, which take no call.
    #[inline(always)]
    pub(super) fn add(&mut self, machine: &Machine<'static>, stream: &mut Stream, id: EntryId) -> Result<(), Error> {
        match stream.entries[id].item {
            Item::Encoded(run, _) => self.add_encoded(stream, run),
            Item::Label(label) => {
                // Expansions make more labels.
                if self.labels.len() != stream.labels as usize {
                    self.labels.resize(stream.labels as usize, Mark::default());
                }
                self.labels[label] = self.mark();
            }
            Item::Unwind(rule) => self.rules.push((self.mark(), rule)),
            Item::Instruction { opcode, operands, .. } => {
                self.add_instruction(machine, stream, id, opcode, operands)?
            }
            _ => self.add_other(machine, stream, id)?,
        }
        Ok(())
    }

    #[inline(always)]
    fn add_encoded(&mut self, stream: &Stream, run: List) {
        let shift = self.mark().offset.wrapping_sub(run.start);
        while let Some(fixup) = stream.encoded.fixups.get(self.fixups_taken).filter(|fixup| fixup.offset < run.end) {
            self.fixed.fixups.push(Fixup { offset: fixup.offset.wrapping_add(shift), ..*fixup });
            self.fixup_spans.push(self.spans.len() as u32);
            self.fixups_taken += 1;
        }
        self.fixed.bytes.extend_from_slice(&stream.encoded.bytes[run.range()]);
    }

    fn add_instruction(
        &mut self,
        machine: &Machine<'static>,
        stream: &mut Stream,
        id: EntryId,
        opcode: Opcode,
        operands: List,
    ) -> Result<(), Error> {
        let instruction = machine.instruction(opcode);
        if self.bundle.is_some() {
            self.empty_slots = self.empty_slots.saturating_sub(1).max(instruction.delay_slots);
        } else if instruction.delay_slots != 0 && self.needs_slots(machine, stream, opcode, operands) {
            delay::enclose(machine, stream, id, instruction.delay_slots);
            return self.add_other(machine, stream, id);
        }
        self.note(Event::Instruction(opcode));
        if let Some(load) = instruction.loaded_by {
            pool(stream, id, load, (opcode, operands));
            self.add_other(machine, stream, id)?;
        } else if !instruction.is_macro() && branch_target(stream, operands).is_some() {
            match instruction.label_page_bits() {
                Some(_) => self.add_reach(machine, stream, id, (opcode, operands))?,
                None => self.add_span(id),
            }
        } else if machine.encode(opcode, stream.operands(operands), &mut self.fixed) {
            self.fixup_spans.resize(self.fixed.fixups.len(), self.spans.len() as u32);
        } else if self.bundle.is_some() {
            return Err(Error::ExpandsInBundle(stream.entries[id].origin, instruction.name));
        } else {
            self.expand(machine, stream, id)?;
            self.depth += 1;
            let added = self.add_other(machine, stream, id);
            self.depth -= 1;
            added?;
        }
        Ok(())
    }

    fn add_other(&mut self, machine: &Machine<'static>, stream: &mut Stream, id: EntryId) -> Result<(), Error> {
        match stream.entries[id].item {
            Item::Encoded(..) | Item::Label(_) | Item::Unwind(_) | Item::Instruction { .. } => {
                unreachable!("`add` has seen to it")
            }
            Item::Replaced(parts) => {
                for part in parts.ids() {
                    self.add(machine, stream, part)?;
                }
            }
            Item::Load(index) => self.add_reach(machine, stream, id, stream.literals[index as usize].load)?,
            Item::PoolEntry(index) => self.add_pool_entry(machine, stream, index, stream.entries[id].origin)?,
            Item::Packet(packet) => self.add_packet(stream, id, packet)?,
            Item::BundleStart => self.bundle = Some(self.spans.len()),
            Item::BundleEnd if self.empty_slots != 0 => {
                delay::complete(machine, stream, id, self.empty_slots);
                self.add_other(machine, stream, id)?;
            }
            Item::BundleEnd => {
                let first = self.bundle.take().unwrap_or(self.spans.len());
                for span in &mut self.spans[first..] {
                    span.bundle_end = Some(id);
                }
            }
            Item::Align(_) => self.add_span(id),
            Item::Bytes(run) => self.fixed.bytes.extend_from_slice(&stream.bytes[run.range()]),
            Item::Data(index) => {
                let data = &stream.data[index as usize];
                let end = self.fixed.bytes.len() + data.size as usize;
                self.data.push(self.mark());
                self.fixed.bytes.extend_from_slice(&data.bytes);
                self.fixed.bytes.resize(end, 0);
            }
            Item::Text(_, bytes) => self.fixed.bytes.resize(self.fixed.bytes.len() + bytes as usize, 0),
            Item::Shadow(_) | Item::ExactStart(_) | Item::ExactEnd | Item::DeadEnd => {}
        }
        Ok(())
    }

    /// Whether a delayed instruction that stands alone gets no-ops. One that will be expanded does not.
    fn needs_slots(&mut self, machine: &Machine<'static>, stream: &Stream, opcode: Opcode, operands: List) -> bool {
        self.scratch.clear();
        !stream.has_own_slots
            && (branch_target(stream, operands).is_some()
                || machine.encode(opcode, stream.operands(operands), &mut self.scratch))
    }

    /// Replaces a branch that does not reach by code that does.
    fn lengthen(
        &mut self,
        machine: &Machine<'static>,
        stream: &mut Stream,
        span: Span,
        opcode: Opcode,
    ) -> Result<(), Error> {
        let instruction = machine.instruction(opcode);
        let has_expansion = instruction.delay_slots != 0 && !instruction.expansions.is_empty();
        match span.bundle_end {
            Some(end) if !(has_expansion && delay::release(machine, stream, span.entry, end)) => {
                expand_in_bundle(machine, stream, span.entry, end)
            }
            _ => self.expand(machine, stream, span.entry),
        }
    }

    /// Appends the island before an entry, if there is one, and notes that one could be there.
    fn add_gap(&mut self, machine: &Machine<'static>, stream: &mut Stream, before: EntryId) -> Result<(), Error> {
        let start = self.mark();
        if let Ok(index) = stream.islands.binary_search_by_key(&before, |island| island.0) {
            for id in stream.islands[index].1.ids() {
                self.add(machine, stream, id)?;
            }
        }
        self.gaps.push(Gap { before, start, end: self.mark(), reaches: self.reaches.len() });
        Ok(())
    }

    /// A label may lie before the start, where its offset wraps.
    #[inline]
    fn distance(&self, from: u32, to: Label) -> i64 {
        (self.offset_of(to).wrapping_sub(from) as i32).into()
    }

    /// The distance from a span, before which those of this round have `total` bytes.
    #[inline]
    fn distance_from_span(&self, index: usize, total: u32, to: Label) -> i64 {
        // Spans before this one are up to date, and those after it a round behind. A distance must be between two
        // offsets of one round.
        let span = &self.spans[index];
        let is_forward = self.labels[to].spans as usize > index;
        self.distance(span.offset + if is_forward { span.total - span.size } else { total }, to)
    }

    #[inline]
    pub(super) fn add_span(&mut self, entry: EntryId) {
        self.spans.push(Span {
            entry,
            bundle_end: None,
            offset: self.mark().offset,
            size: 0,
            total: 0,
            known: None,
            packed: 0,
        });
    }

    /// Gives each span the size that the latest offsets ask for. In the first round there are none yet, and each
    /// branch takes the distance that it has.
    fn relax(&mut self, machine: &Machine<'static>, stream: &mut Stream, is_first: bool) -> Result<Round, Error> {
        let mut round = if is_first { Round::Grew } else { Round::Settled };
        let mut total = 0;
        for index in 0..self.spans.len() {
            let old_size = self.spans[index].size;
            let is_steady = self.spans[index]
                .known
                .as_ref()
                .is_some_and(|(label, branch)| branch.steady.contains(self.distance_from_span(index, total, *label)));
            if !is_steady {
                match self.measure(machine, stream, index, total, is_first)? {
                    None => round = Round::Expanded,
                    Some(size) => self.spans[index].size = size,
                }
            }
            let span = &mut self.spans[index];
            if span.size != old_size && round == Round::Settled {
                round = Round::Grew;
            }
            total += span.size;
            span.total = total;
        }
        Ok(round)
    }

    /// The size of a span, before which those of this round have `total` bytes. `None` if it has had to be expanded.
    fn measure(
        &mut self,
        machine: &Machine<'static>,
        stream: &mut Stream,
        index: usize,
        total: u32,
        is_first: bool,
    ) -> Result<Option<u32>, Error> {
        let Span { entry, offset, size, .. } = self.spans[index];
        match stream.entries[entry].item {
            Item::Align(alignment) => return Ok(Some(alignment.size_at((offset + total).into()))),
            Item::Instruction { opcode, operands, .. }
                if let Some((operand, label, farthest)) = branch_target(stream, operands) =>
            {
                let distance = if is_first { farthest } else { self.distance_from_span(index, total, label) };
                if !is_first && distance.abs() <= farthest.abs() {
                    return Ok(Some(size));
                }
                stream.operands[operand] = Operand::Label(label, distance);
                let own = &stream.operands[operands.range()];
                // An observer wants the very farthest distance.
                let known = match self.observer {
                    None => stream.memo.branch(machine, opcode, own, operand - operands.start as usize),
                    Some(_) => None,
                };
                self.spans[index].known = known.map(|branch| (label, branch));
                if let Some(branch) = known {
                    return Ok(Some(branch.size()));
                }
                self.scratch.clear();
                if !machine.encode(opcode, own, &mut self.scratch) {
                    self.spans[index].size = 0;
                    self.lengthen(machine, stream, self.spans[index], opcode)?;
                    return Ok(None);
                }
            }
            Item::Packet(packet) => {
                let mut is_stale = is_first;
                for (operand, label, farthest) in branch_targets(stream, packet).into_iter().filter(|_| !is_first) {
                    let distance = self.distance_from_span(index, total, label);
                    if distance.abs() > farthest.abs() {
                        stream.operands[operand] = Operand::Label(label, distance);
                        is_stale |= !stream.packing.as_mut().is_some_and(|own| own.are_alike(farthest, distance));
                    }
                }
                if !is_stale {
                    return Ok(Some(size));
                }
                let start = self.packed.bytes.len() as u32;
                if !packets::pack(stream, packet, &mut self.packed) {
                    self.spans[index].size = 0;
                    add_stepping_stone(machine, stream, entry, packet)?;
                    return Ok(None);
                }
                self.spans[index].packed = start;
                return Ok(Some(self.packed.bytes.len() as u32 - start));
            }
            _ => return Ok(Some(size)),
        }
        Ok(Some(self.scratch.bytes.len() as u32))
    }
}
