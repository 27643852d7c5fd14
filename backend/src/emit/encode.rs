//! Expands macros, encodes instructions, and grows branches until all of them reach.
//!
//! Everything of a fixed size is encoded once. Branches and padding are *spans* between those
//! bytes, whose sizes are then relaxed together. A branch that no encoding fits is expanded, which
//! is rare, and the function is encoded again.

use super::code::{Code, Fixup};
use super::exceptions::{CallSite, Handlers};
use super::order::Ordering;
use super::unwind::Rule;
use super::{Compiled, Patch, Spot};
use crate::error::{Fault, Result};
use crate::ir::Symbol;
use crate::ir::debug::Position;
use crate::mir::record::Entry;
use crate::mir::template::choose;
use crate::mir::{Flow, Function, Inst, InstId, Label, MachineOp, Operand};
use crate::tables::trace::{self, Use};
use crate::tables::{Opcode, Tables};
use smallvec::SmallVec;
use tablesmith_mc::id::{IdVec, List};

/// A place in the code: an offset into the fixed bytes, and how many spans come before it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    offset: u32,
    spans: u32,
}

struct Span {
    inst: InstId,
    offset: u32,
    size: u32,
    /// The sizes of the spans up to this one.
    total: u32,
}

#[derive(Default)]
pub(crate) struct Encoder {
    fixed: Code,
    scratch: Code,
    spans: Vec<Span>,
    labels: IdVec<Label, Mark>,
    /// How many spans come before each fixup of `fixed`.
    fixup_spans: Vec<u32>,
    rules: Vec<(Mark, Rule)>,
    /// The function's own instructions. Expansions are appended after them.
    body: List,
    /// Where the code of each instruction of the source starts, if that is wanted.
    pub places: Option<Vec<(Mark, u32)>>,
}

/// The index in the pool of the label that an instruction branches to.
fn branch_operand(function: &Function, inst: &Inst) -> Option<(usize, Label, i32)> {
    inst.operands.range().find_map(|index| {
        if let Operand::Label { label, reach } = function.operands[index] { Some((index, label, reach)) } else { None }
    })
}

impl Encoder {
    /// Afterwards the first instructions of `function`, as many as it had, expand to real ones.
    pub fn run(&mut self, function: &mut Function, target: &Tables, ordering: &Ordering) -> Result<Compiled> {
        self.body = List::new(0, function.insts.len());
        if !function.records.is_empty() {
            self.fill_shadows(function, target, self.body)?;
        }
        loop {
            self.clear();
            self.labels.reset(function.labels as usize, Mark::default());
            for id in self.body.ids() {
                let (mark, inst) = (self.mark(), &function.insts[id]);
                if let Some(places) = &mut self.places
                    && matches!(inst.op, MachineOp::Inst(_) | MachineOp::Expanded)
                    && places.last().is_none_or(|last| last.1 != inst.at)
                {
                    places.push((mark, inst.at));
                }
                self.add(function, target, id)?;
            }
            if self.relax(function, target)? {
                return Ok(self.assemble(function, target, ordering));
            }
        }
    }

    /// The latest function's own instructions.
    pub fn body(&self) -> List {
        self.body
    }

    fn clear(&mut self) {
        self.fixed.clear();
        self.spans.clear();
        self.fixup_spans.clear();
        self.rules.clear();
        self.places.iter_mut().for_each(Vec::clear);
    }

    pub(super) fn size_of(&mut self, target: &Tables, opcode: Opcode, operands: &[Operand]) -> i64 {
        self.scratch.clear();
        self.scratch.encode(target, opcode, operands);
        self.scratch.bytes.len() as i64
    }

    /// The size of an instruction before any branch has grown.
    pub(super) fn least_size(&mut self, function: &mut Function, target: &Tables, id: InstId) -> Result<i64> {
        self.clear();
        self.add(function, target, id)?;
        let branches: Vec<_> = self.spans.iter().map(|span| function.insts[span.inst]).collect();
        let size = |inst: Inst| {
            if let MachineOp::Inst(opcode) = inst.op {
                self.size_of(target, opcode, function.operands_of(&inst))
            } else {
                0
            }
        };
        Ok(branches.into_iter().map(size).sum::<i64>() + self.fixed.bytes.len() as i64)
    }

    /// The line table of the latest function.
    pub fn lines(&self, position: impl Fn(u32) -> Option<Position>) -> Vec<(u32, Position)> {
        let mut lines: Vec<_> =
            self.places.iter().flatten().filter_map(|&(mark, at)| Some((self.address(mark), position(at)?))).collect();
        lines.dedup_by_key(|line| line.1);
        lines
    }

    fn mark(&self) -> Mark {
        Mark { offset: self.fixed.bytes.len() as u32, spans: self.spans.len() as u32 }
    }

    fn address(&self, mark: Mark) -> u32 {
        mark.offset + mark.spans.checked_sub(1).map_or(0, |last| self.spans[last as usize].total)
    }

    fn add(&mut self, function: &mut Function, target: &Tables, id: InstId) -> Result<()> {
        let inst = function.insts[id];
        match inst.op {
            MachineOp::Expanded => return inst.operands.ids().try_for_each(|part| self.add(function, target, part)),
            MachineOp::Inst(opcode) => {
                trace::note(Use::Instruction(opcode));
                let is_real = !target.instruction(opcode).syntax.is_empty();
                if is_real && branch_operand(function, &inst).is_some() {
                    self.spans.push(Span { inst: id, offset: self.mark().offset, size: 0, total: 0 });
                } else if is_real && self.fixed.encode(target, opcode, function.operands_of(&inst)) {
                    self.fixup_spans.resize(self.fixed.fixups.len(), self.spans.len() as u32);
                } else {
                    self.expand(function, target, id, opcode)?;
                    return self.add(function, target, id);
                }
            }
            MachineOp::Align => self.spans.push(Span { inst: id, offset: self.mark().offset, size: 0, total: 0 }),
            MachineOp::Label => {
                self.labels.resize(function.labels as usize, Mark::default());
                if let Some((_, label, _)) = branch_operand(function, &inst) {
                    self.labels[label] = self.mark();
                }
            }
            op => {
                let rule = Rule::of(op, function.operands_of(&inst), target).map(|rule| (self.mark(), rule));
                self.rules.extend(rule);
            }
        }
        Ok(())
    }

    /// Flags are set and read within one pattern, so a short look ahead tells.
    fn flags_are_dead(&self, function: &Function, target: &Tables, id: InstId) -> bool {
        let later = (*function.insts).get(id.0 as usize + 1..self.body.end as usize).unwrap_or_default();
        let verdict = |inst: &Inst| match inst.op {
            MachineOp::Inst(opcode) if target.instruction(opcode).reads_flags => Some(false),
            MachineOp::Inst(opcode) if target.instruction(opcode).sets_flags || matches!(inst.flow, Flow::Call(_)) => {
                Some(true)
            }
            MachineOp::Label => Some(true),
            MachineOp::Expanded => Some(false),
            _ => None,
        };
        id.0 < self.body.end && later.iter().take(16).find_map(verdict).unwrap_or(later.len() <= 16)
    }

    fn expand(&mut self, function: &mut Function, target: &Tables, id: InstId, opcode: Opcode) -> Result<()> {
        let (inst, instruction) = (function.insts[id], target.instruction(opcode));
        let mut operands: SmallVec<[Operand; 8]> = function.operands_of(&inst).into();
        let mut parts = SmallVec::<[Inst; 8]>::new();
        if let Some(body) = choose(instruction.expansions, &operands, || self.flags_are_dead(function, target, id)) {
            function.instantiate(target, body, &operands, inst.at, |part| parts.push(part));
        } else if let Some((inverse, (index, ..))) = instruction.inverse.zip(branch_operand(function, &inst)) {
            let skip = Operand::label(function.new_label());
            let far = std::mem::replace(&mut operands[index - inst.operands.start as usize], skip);
            parts.push(function.make(MachineOp::Inst(inverse), operands, inst.at));
            parts.push(function.make(MachineOp::Inst(target.jump), [far], inst.at));
            parts.push(function.make(MachineOp::Label, [skip], inst.at));
        } else if branch_operand(function, &inst).is_some() {
            return Err(Fault::new(function.at, "this function is too large for the branches of the target"));
        } else {
            return Err(Fault::internal(
                inst.at,
                "emit",
                format_args!("no encoding fits `{}`", function.show_inst(&inst, target)),
            ));
        }
        function.insts[id] =
            Inst { op: MachineOp::Expanded, operands: List::append(&mut function.insts, parts), ..inst };
        Ok(())
    }

    /// Grows the spans until nothing changes. Says whether all of them fit.
    fn relax(&mut self, function: &mut Function, target: &Tables) -> Result<bool> {
        let mut is_first = true;
        loop {
            let (mut total, mut changed, mut all_fit) = (0, is_first, true);
            for index in 0..self.spans.len() {
                let Span { inst: id, offset, mut size, total: old_total } = self.spans[index];
                let inst = function.insts[id];
                match (inst.op, branch_operand(function, &inst)) {
                    (MachineOp::Inst(opcode), Some((operand, label, reach))) => {
                        // Spans before this one are up to date, and those after it a round behind.
                        let here =
                            offset + if self.labels[label].spans as usize > index { old_total - size } else { total };
                        let distance =
                            if is_first { reach } else { self.address(self.labels[label]).wrapping_sub(here) as i32 };
                        if is_first || distance.unsigned_abs() > reach.unsigned_abs() {
                            function.operands[operand] = Operand::Label { label, reach: distance };
                            self.scratch.clear();
                            if !self.scratch.encode(target, opcode, function.operands_of(&inst)) {
                                all_fit = self.expand(function, target, id, opcode).map(|()| false)?;
                            }
                            size = self.scratch.bytes.len() as u32;
                        }
                    }
                    _ => {
                        size =
                            (offset + total).wrapping_neg() % function.operands_of(&inst)[0].imm().unwrap_or(1) as u32
                    }
                }
                changed |= size != self.spans[index].size;
                total += size;
                (self.spans[index].size, self.spans[index].total) = (size, total);
            }
            if !changed || !all_fit {
                return Ok(all_fit);
            }
            is_first = false;
        }
    }

    fn assemble(&mut self, function: &mut Function, target: &Tables, ordering: &Ordering) -> Compiled {
        let mut code = Code {
            bytes: Vec::with_capacity(self.address(self.mark()) as usize),
            fixups: std::mem::take(&mut self.scratch.fixups),
        };
        code.fixups.clear();
        let (mut copied, mut align) = (
            0,
            if function.traits.optimize_size {
                target.object.instruction_alignment
            } else {
                target.object.function_alignment
            },
        );
        for span in &self.spans {
            code.bytes.extend_from_slice(&self.fixed.bytes[copied..span.offset as usize]);
            copied = span.offset as usize;
            let inst = &function.insts[span.inst];
            match (inst.op, function.operands_of(inst)) {
                (MachineOp::Inst(opcode), operands) => {
                    trace::note(Use::Branch(opcode, branch_operand(function, inst).map_or(0, |(.., reach)| reach)));
                    code.encode(target, opcode, operands);
                }
                (_, operands) => {
                    code.pad(target, span.size as usize);
                    align = align.max(operands[0].imm().unwrap_or(1) as u32);
                }
            }
        }
        code.bytes.extend_from_slice(&self.fixed.bytes[copied..]);
        let moved = self.fixed.fixups.iter().zip(&self.fixup_spans);
        code.fixups.extend(
            moved.map(|(fixup, &spans)| Fixup { offset: self.address(Mark { offset: fixup.offset, spans }), ..*fixup }),
        );
        let (at, mut patches) =
            (|label: Label| self.address(self.labels[label]), Vec::with_capacity(self.fixed.fixups.len()));
        for fixup @ &Fixup { offset, relocation, operand, bias } in &code.fixups {
            match operand {
                Operand::Label { label, .. } => fixup.apply(at(label).into(), &mut code.bytes),
                Operand::Symbol(symbol, addend) => {
                    let symbol =
                        if let Symbol::Label(label) = symbol { Symbol::Label(at(Label(label))) } else { symbol };
                    patches.push(Patch { offset, relocation, symbol, addend: i64::from(addend) + bias });
                }
                _ => {}
            }
        }
        let spot = |label: Label| Spot { label, offset: at(label) };
        let site = |site: &CallSite<Label>| CallSite {
            start: spot(site.start),
            end: spot(site.end),
            pad: spot(site.pad),
            actions: site.actions,
        };
        let handlers = ordering.end.filter(|_| !ordering.call_sites.is_empty()).map(|end| {
            let (exceptions, sites) = (function.exceptions.clone(), ordering.call_sites.iter().map(site).collect());
            Box::new(Handlers { exceptions, sites, end: spot(end), symbols: None })
        });
        let placed = |Entry { id, place, patch_bytes, locations, live_outs }| Entry {
            id,
            place: spot(place),
            patch_bytes,
            locations,
            live_outs,
        };
        let mut records: Vec<_> = function.records.drain(..).map(placed).collect();
        records.sort_by_key(|record| record.place.offset);
        let compiled = Compiled {
            handlers,
            records,
            stack_size: function.stack_size,
            lines: Vec::new(),
            code: code.bytes,
            align,
            patches,
            constants: std::mem::take(&mut function.constants),
            tables: ordering.tables.iter().map(|table| table.iter().map(|&label| at(label)).collect()).collect(),
            addressed: ordering.addressed.iter().map(|&(symbol, label)| (symbol, at(label))).collect(),
            unwind: function
                .traits
                .unwind_table
                .then(|| self.rules.iter().map(|&(mark, rule)| (self.address(mark), rule)).collect()),
            text: String::new(),
        };
        self.scratch.fixups = code.fixups;
        compiled
    }
}
