//! Runs the frame steps on sample sizes, and follows their declared effects.

use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::model::frame::{FixedSlot, Step};
use crate::model::registers::Move;
use crate::model::template::Flags;
use crate::records::Record;
use tablesmith_isa::immediate::edge_values;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::{ClassId, Reg};
use tablesmith_isa::template::{Effect, Statement};
use tablesmith_isa::types::Type;

/// The largest frame tried where pointers have 64 bits: half of a 47-bit address space.
const LARGEST_FRAME: i64 = 1 << 46;

/// Probes are tried at intervals up to 2 to this, the largest of the usual page sizes.
const MAX_INTERVAL_BITS: u32 = 16;

/// What `Enter` makes for size 0.
#[derive(Default)]
pub(crate) struct FrameRecord {
    pub size: u32,
    pub frame_pointer_offset: i64,
    /// From the frame pointer.
    pub saved_frame_pointer: i64,
    pub saved_return_address: i64,
}

/// The state of a frame. Depths count down from the stack pointer at the start.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Stack {
    pub depth: i64,
    frame_depth: Option<i64>,
    pub saved: Vec<(Reg, i64)>,
}

impl Stack {
    pub fn after(mut self, model: &Model<'_>, body: &[Statement<'_>], inputs: &[Operand]) -> Self {
        for statement in body {
            let Statement::Declare(effect, terms) = *statement else { continue };
            let number =
                if let Operand::Imm(number) = model.evaluate(&terms[terms.len() - 1], inputs) { number } else { 0 };
            match (effect, model.evaluate(&terms[0], inputs)) {
                (Effect::Allocated, _) => self.depth = self.depth.wrapping_add(number),
                (Effect::Freed, _) => self.depth = self.depth.wrapping_sub(number),
                (Effect::FrameSet, _) => self.frame_depth = Some(self.depth.wrapping_sub(number)),
                (Effect::FrameLeft, _) => {
                    self.frame_depth = None;
                    self.depth = number;
                }
                (Effect::Saved, Operand::Reg(reg)) => self.saved.push((reg, self.depth.wrapping_sub(number))),
                (Effect::Restored, Operand::Reg(reg)) => {
                    self.saved.retain(|saved| model.registers[saved.0].units & model.registers[reg].units == 0)
                }
                _ => {}
            }
        }
        self
    }

    /// Whether its places are near enough for sums of them not to overflow.
    fn is_within_reach(&self) -> bool {
        let mut depths = self.saved.iter().map(|saved| saved.1).chain(self.frame_depth).chain([self.depth]);
        depths.all(|depth| depth.unsigned_abs() <= 2 * LARGEST_FRAME as u64)
    }

    /// Says what is left, unless nothing is.
    fn remains(&self, model: &Model<'_>) -> Option<String> {
        match (self.depth, self.saved.first()) {
            (0, None) => self.frame_depth.map(|_| "the frame pointer is still in use".to_owned()),
            (0, Some(saved)) => Some(format!("`{}` is not restored", model.registers.name(saved.0))),
            (depth, _) => Some(format!(
                "the stack pointer ends {} bytes too {}",
                depth.unsigned_abs(),
                if depth > 0 { "low" } else { "high" }
            )),
        }
    }
}

pub(super) fn check(model: &Model<'_>, errors: &mut Vec<Diagnostic>) -> FrameRecord {
    let frame = &model.frame;
    let sizes = sizes(model);
    let aligned = || sizes.iter().copied().filter(|size| size % i64::from(frame.alignment) == 0);
    errors.extend(aligned().try_for_each(|size| moves_by(model, Step::Allocate, size, size)).err());
    errors.extend(aligned().try_for_each(|size| moves_by(model, Step::Free, size, -size)).err());
    errors.extend(check_address(model, &sizes).err());
    errors.extend(check_align(model).err());
    errors.extend(check_probe(model).err());
    errors.extend(run(model, Step::Return, &[Operand::Imm(0)], Stack::default()).err());
    errors.extend(model.moves.iter().filter_map(|&(class, record)| check_pushes(model, class, record).err()));
    errors.extend((0..frame.fixed_slots.len()).filter_map(|index| check_slot(model, index).err()));
    for routine in &frame.routines {
        errors.extend(model.try_template(routine.body, &[]).map_err(|cause| routine.record.fault(cause)).err());
    }
    match check_record(model) {
        Ok(record) => {
            errors.extend(aligned().try_for_each(|size| check_entry(model, size)).err());
            record
        }
        Err(error) => {
            errors.push(error);
            FrameRecord::default()
        }
    }
}

pub(super) fn largest_frame(model: &Model<'_>) -> i64 {
    match model.pointer {
        Type::I64 => LARGEST_FRAME,
        pointer => (1 << (pointer.bits() - 1)) - i64::from(model.frame.alignment),
    }
}

/// Alignments and the intervals of probes are below 2 to this.
pub(super) fn power_limit(model: &Model<'_>) -> u32 {
    model.pointer.bits().min(i32::BITS) - 1
}

/// Sizes in whole words, at and beside each edge, in order.
fn sizes(model: &Model<'_>) -> Vec<i64> {
    let alignment = i64::from(model.frame.alignment);
    let limit = largest_frame(model);
    let word = i64::from(model.pointer.bytes()).min(alignment);
    let near_edges =
        edge_values().filter(|value| (0..=limit).contains(value)).flat_map(|edge| [edge - word, edge, edge + word]);
    let mut sizes: Vec<_> = near_edges.filter(|&size| size % word == 0 && (1..=limit).contains(&size)).collect();
    sizes.sort_unstable();
    sizes.dedup();
    sizes
}

fn check_address(model: &Model<'_>, sizes: &[i64]) -> Result<()> {
    let scratch = Operand::Reg(model.frame_temporary());
    let base = Operand::Reg(model.frame.stack_pointer);
    for offset in sizes.iter().flat_map(|&size| [size, -size]) {
        run(model, Step::Address, &[scratch, base, Operand::Imm(offset)], Stack::default())?;
    }
    Ok(())
}

fn check_align(model: &Model<'_>) -> Result<()> {
    let frame = &model.frame;
    if is_left_out(model, Step::Align) {
        return Ok(());
    }
    for bits in frame.alignment.ilog2()..power_limit(model) {
        for &reg in [frame.stack_pointer].iter().chain(frame.first_scratch()) {
            run(model, Step::Align, &[Operand::Reg(reg), Operand::Imm(-1 << bits)], Stack::default())?;
        }
    }
    Ok(())
}

fn check_probe(model: &Model<'_>) -> Result<()> {
    if is_left_out(model, Step::ProbeDownTo) || model.frame.scratch.is_empty() {
        return Ok(());
    }
    let limit = Operand::Reg(model.frame.scratch[0]);
    for bits in model.frame.alignment.ilog2()..power_limit(model).min(MAX_INTERVAL_BITS + 1) {
        run(model, Step::ProbeDownTo, &[limit, Operand::Imm(1 << bits)], Stack::default())?;
    }
    Ok(())
}

fn check_pushes(model: &Model<'_>, class: ClassId, record: Record<'_>) -> Result<()> {
    let class = &model.classes[class];
    let Some(moves) = &class.moves else { return Ok(()) };
    let regs: Vec<_> = class.members.iter().cycle().take(2).map(|&reg| Operand::Reg(reg)).collect();
    for (push, pop) in [(Move::Push, Move::Pop), (Move::PushPair, Move::PopPair)] {
        let stack = Stack::default().after(model, moves.of(push), &regs).after(model, moves.of(pop), &regs);
        if let Some(left) = stack.remains(model) {
            let message = format!("`{}` and `{}` do not cancel: {left}", push.field(), pop.field());
            return Err(record.at(pop.field()).fault(message));
        }
    }
    Ok(())
}

/// Where `Enter` takes a size, it makes the record that `Leave` undoes, and allocates that size more.
fn check_entry(model: &Model<'_>, size: i64) -> Result<()> {
    let inputs = [Operand::Imm(size)];
    if !model.frame.step(Step::Enter).iter().any(|case| model.holds(&case.when, &inputs)) {
        return Ok(());
    }
    let mut plain = run(model, Step::Enter, &[Operand::Imm(0)], Stack::default())?;
    let mut larger = run(model, Step::Enter, &inputs, Stack::default())?;
    plain.saved.sort_unstable();
    larger.saved.sort_unstable();
    let more = larger.depth.wrapping_sub(plain.depth);
    let fault = |what: String| {
        Err(model
            .frame_record
            .at("Enter")
            .fault(format!("for size {size}, `Enter` declares {what} than for size 0"))
            .help("a case that allocates nothing more needs `(when 0:$size)`"))
    };
    match (Stack { depth: plain.depth, ..larger }) {
        _ if more != size => fault(format!("{more} bytes more")),
        record if record != plain => fault("another record".to_owned()),
        _ => Ok(()),
    }
}

/// An incomplete target may leave a step for later.
fn is_left_out(model: &Model<'_>, step: Step) -> bool {
    model.frame.step(step).is_empty() && model.target.at("Incomplete").flag()
}

fn run(model: &Model<'_>, step: Step, inputs: &[Operand], stack: Stack) -> Result<Stack> {
    let field = step.field();
    // The address of a slot may be made between a comparison and its user.
    let flags = if step == Step::Address { Flags::Kept } else { Flags::Free };
    match model.try_cases(model.frame.step(step), inputs, flags) {
        Ok(case) => match stack.after(model, case.body, inputs) {
            stack if stack.is_within_reach() => Ok(stack),
            _ => Err(model.frame_record.at(field).fault(format!("`{field}` declares a place beyond any frame"))),
        },
        Err(cause) => {
            let given = inputs.last().map_or("be encoded".to_owned(), |&last| format!("hold {}", model.show(last)));
            Err(model.frame_record.at(field).fault(format!("`{field}` cannot {given}: {cause}")))
        }
    }
}

fn moves_by(model: &Model<'_>, step: Step, size: i64, depth: i64) -> Result<()> {
    let field = step.field();
    match run(model, step, &[Operand::Imm(size)], Stack::default())?.depth {
        declared if declared == depth => Ok(()),
        declared => Err(model
            .frame_record
            .at(field)
            .fault(format!("for size {size}, `{field}` declares that it lowers the stack pointer by {declared}"))),
    }
}

fn check_record(model: &Model<'_>) -> Result<FrameRecord> {
    let frame = &model.frame;
    let record = model.frame_record;
    let entered = run(model, Step::Enter, &[Operand::Imm(0)], Stack::default())?;
    if let Some(left) = run(model, Step::Leave, &[], entered.clone())?.remains(model) {
        return Err(record.at("Leave").fault(format!("`Enter` and `Leave` do not cancel: {left}")));
    }
    let frame_depth =
        entered.frame_depth.ok_or_else(|| record.at("Enter").fault("`Enter` must declare `(frame_set n)`"))?;
    let place = |reg: Reg| {
        let within = |&(whole, depth): &(Reg, i64)| {
            let part =
                if whole == reg { Some(0) } else { model.registers[whole].parts.iter().position(|&part| part == reg) }?;
            Some(frame_depth - depth + part as i64 * i64::from(model.pointer.bits() / 8))
        };
        entered.saved.iter().find_map(within).ok_or_else(|| {
            record.at("Enter").fault(format!("`Enter` must declare `(saved {}, n)`", model.registers.name(reg)))
        })
    };
    let size =
        u32::try_from(entered.depth).map_err(|_| record.at("Enter").fault("`Enter` must lower the stack pointer"))?;
    Ok(FrameRecord {
        size,
        frame_pointer_offset: entered.depth - frame_depth,
        saved_frame_pointer: place(frame.frame_pointer)?,
        saved_return_address: frame.link.map_or(Ok(frame_depth), place)?,
    })
}

fn check_slot(model: &Model<'_>, index: usize) -> Result<()> {
    let size = |reg| model.class_of(reg).map_or(1, |class| model.classes[class].size as i32);
    let FixedSlot { record, reg, offset } = model.frame.fixed_slots[index];
    let name = model.registers.name(reg);
    if offset % size(reg).min(model.frame.alignment as i32) != 0 || offset + size(reg) > 0 {
        return Err(record
            .at("Offset")
            .fault(format!("the slot of `{name}`, at {offset}, is misaligned for its {} bytes", size(reg))));
    }
    let collides = |&&FixedSlot { reg: other, offset: at, .. }: &&FixedSlot<'_>| {
        at < offset + size(reg) && offset < at + size(other) && model.units(&[reg]) & model.units(&[other]) == 0
    };
    match model.frame.fixed_slots[..index].iter().find(collides) {
        Some(other) => {
            let fault = record
                .at("Offset")
                .fault(format!("the slot of `{name}` overlaps that of `{}`", model.registers.name(other.reg)));
            Err(other.record.as_the_other(fault))
        }
        None => Ok(()),
    }
}
