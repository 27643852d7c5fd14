//! A copy keeps all bits of a class, and so does a spill with its reload.

use super::claim::{Claim, Drafted, Obstacle, Range, Sink, Subject};
use super::numbers::BITS;
use super::processor::{Argument, Processor};
use crate::model::Model;
use crate::model::meanings::Meanings;
use crate::model::registers::Move;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::NodeId;
use tablesmith_isa::op::Op;
use tablesmith_isa::register::{ClassId, Reg};

pub(super) fn of_classes<'a>(model: &Model<'a>, meanings: &Meanings<'a>, sink: &mut Sink<'_, 'a>) {
    for &(class, record) in &model.moves {
        let Some(moves) = &model.classes[class].moves else { continue };
        let subject = |what| Subject { record, field: "", title: format!("{what} of `{}`", model.classes.name(class)) };
        let start = || Mover::new(model, meanings, class);
        if model.classes[class].in_memory {
            sink(subject("the reload and spill"), &|| between_slots(Processor::new(model, meanings), class));
            continue;
        }
        sink(subject("the copy"), &|| start()?.copy());
        sink(subject("the spill and reload"), &|| start()?.round_trip(Move::Spill, Move::Reload));
        if !moves.of(Move::SpillPair).is_empty() && !moves.of(Move::ReloadPair).is_empty() {
            sink(subject("the spill and reload of a pair"), &|| start()?.round_trip(Move::SpillPair, Move::ReloadPair));
        }
    }
}

/// Offsets that most encodings hold.
const OFFSETS: [i64; 5] = [0, 16, 32, 64, -16];

/// A value that lives in memory is only ever moved from one slot to another, through the first member.
fn between_slots(mut processor: Processor<'_, '_>, class: ClassId) -> Drafted<Claim> {
    let model = processor.model;
    let class = &model.classes[class];
    if 8 * class.size > Int::MAX_BITS {
        return Err(Obstacle::TooLarge);
    }
    processor.trusts_immediates = true;
    let steps = [(Move::Reload, "the first offset"), (Move::Spill, "the second offset")].map(|(kind, name)| {
        let offset = processor.claim.variable(name, BITS, Range::Listed(OFFSETS.to_vec()));
        (kind, offset, processor.slot(offset, 8 * class.size))
    });
    let [from, to] = steps.map(|step| step.2);
    processor.memory.cells[to].is_writable = true;
    for (kind, offset, _) in steps {
        let [reg, base] = [class.members[0], model.frame.stack_pointer].map(Argument::Register);
        let body = class.moves.as_ref().map_or(&[][..], |moves| moves.of(kind));
        processor.template(body, &[reg, base, Argument::Number(offset)])?;
    }
    let bits = class.holds.iter().map(|ty| ty.bits()).max().unwrap_or(8 * class.size);
    let [expected, actual] = [processor.memory.cells[from].initial, processor.memory.cells[to].content]
        .map(|whole| processor.claim.formula.slice(whole, 0, bits));
    processor.claim.demand_equal(expected, actual, || "it changes the value".to_owned());
    processor.demand_usual_states();
    Ok(processor.claim)
}

struct Mover<'m, 'a> {
    processor: Processor<'m, 'a>,
    class: ClassId,
    registers: [Reg; 2],
    /// What each of the registers holds at the start.
    values: [NodeId; 2],
}

impl<'m, 'a> Mover<'m, 'a> {
    fn new(model: &'m Model<'a>, meanings: &'m Meanings<'a>, class: ClassId) -> Drafted<Self> {
        let [.., first, second] = model.order(class)[..] else {
            return Err(Obstacle::NoMeaning("a class with fewer than two free registers".to_owned()));
        };
        if model.register_bits(first) > Int::MAX_BITS {
            return Err(Obstacle::TooLarge);
        }
        let mut processor = Processor::new(model, meanings);
        processor.trusts_immediates = true;
        let values =
            ["the value", "the second value"].map(|name| processor.claim.integer(name, model.classes[class].bits));
        processor.write(first, values[0], processor.run.live);
        processor.write(second, values[1], processor.run.live);
        Ok(Self { processor, class, registers: [first, second], values })
    }

    fn run(&mut self, kind: Move, inputs: &[Argument]) -> Drafted<()> {
        let moves = self.processor.model.classes[self.class].moves.as_ref();
        self.processor.template(moves.map_or(&[], |moves| moves.of(kind)), inputs)
    }

    fn demand_in(&mut self, reg: Reg, value: NodeId) {
        let whole = self.processor.read(reg);
        let claim = &mut self.processor.claim;
        let actual = claim.formula.slice(whole, 0, claim.formula.bits(value));
        claim.demand_equal(value, actual, || "it changes the value".to_owned());
    }

    fn copy(mut self) -> Drafted<Claim> {
        let [from, to] = self.registers;
        self.run(Move::Copy, &[Argument::Register(to), Argument::Register(from)])?;
        self.demand_in(to, self.values[0]);
        Ok(self.processor.claim)
    }

    fn round_trip(mut self, spill: Move, reload: Move) -> Drafted<Claim> {
        let count = if spill == Move::Spill { 1 } else { 2 };
        let base = self.processor.model.frame.stack_pointer;
        let start = self.processor.read(base);
        let slot_bits = 8 * self.processor.model.classes[self.class].size;
        let Processor { claim, memory, .. } = &mut self.processor;
        let offset = claim.variable("`$offset`", BITS, Range::Listed(OFFSETS.to_vec()));
        let bits = claim.formula.bits(self.values[0]);
        let narrow = claim.formula.resize(Op::Sext, offset, claim.formula.bits(start));
        let first = claim.formula.binary(Op::Add, start, narrow);
        for index in 0..count {
            let address = claim.formula.with_number(Op::Add, first, (index as u32 * slot_bits / 8).into());
            let cell = memory.cell(claim, address, slot_bits, |claim| claim.noise(slot_bits));
            memory.cells[cell].is_writable = true;
        }
        let mut inputs: Vec<_> = self.registers[..count].iter().map(|&reg| Argument::Register(reg)).collect();
        inputs.extend([Argument::Register(base), Argument::Number(offset)]);
        self.run(spill, &inputs)?;
        for reg in self.registers {
            let stale = self.processor.open_bits(bits);
            self.processor.write(reg, stale, self.processor.run.live);
        }
        self.run(reload, &inputs)?;
        self.processor.excuse_misalignment();
        for index in 0..count {
            self.demand_in(self.registers[index], self.values[index]);
        }
        Ok(self.processor.claim)
    }
}
