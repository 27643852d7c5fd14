//! Runs the frame steps on sample sizes, and follows their declared effects.

use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::model::template::Flags;
use tablesmith_isa::immediate::edge_values;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::{Effect, Statement};
use tablesmith_isa::types::Type;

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
    saved: Vec<(Reg, i64)>,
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
                (Effect::FrameLeft, _) => (self.frame_depth, self.depth) = (None, number),
                (Effect::Saved, Operand::Reg(reg)) => self.saved.push((reg, self.depth.wrapping_sub(number))),
                (Effect::Restored, Operand::Reg(reg)) => {
                    self.saved.retain(|saved| model.registers[saved.0].units & model.registers[reg].units == 0)
                }
                _ => {}
            }
        }
        self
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
    let limit = if model.pointer == Type::I64 { 1 << 46 } else { (1 << 31) - i64::from(frame.alignment) };
    let word = i64::from(model.pointer.bits() / 8).min(frame.alignment.into());
    let near_edges =
        edge_values().filter(|value| (0..=limit).contains(value)).flat_map(|edge| [edge - word, edge, edge + word]);
    let sizes: std::collections::BTreeSet<_> =
        near_edges.filter(|&size| size % word == 0 && (1..=limit).contains(&size)).collect();
    for (field, sign) in [("Allocate", 1), ("Free", -1)] {
        let mut aligned = sizes.iter().filter(|&size| size % i64::from(frame.alignment) == 0);
        errors.extend(aligned.try_for_each(|&size| moves_by(model, field, size, sign * size)).err());
    }
    let (scratch, stack_pointer) = (Operand::Reg(frame.scratch[0]), Operand::Reg(frame.stack_pointer));
    let mut offsets = sizes.iter().flat_map(|&size| [size, -size]);
    errors.extend(
        offsets
            .try_for_each(|offset| {
                run(model, "Address", &[scratch, stack_pointer, Operand::Imm(offset)], Stack::default()).map(drop)
            })
            .err(),
    );
    let mut masks = (frame.alignment.ilog2()..31)
        .flat_map(|bits| [stack_pointer, scratch].map(|reg| [reg, Operand::Imm(-1 << bits)]));
    errors.extend(masks.try_for_each(|inputs| run(model, "Align", &inputs, Stack::default()).map(drop)).err());
    let mut intervals = (frame.alignment.ilog2()..17)
        .map(|bits| [scratch, Operand::Imm(1 << bits)])
        .filter(|_| !is_left_out(model, "ProbeDownTo"));
    errors
        .extend(intervals.try_for_each(|inputs| run(model, "ProbeDownTo", &inputs, Stack::default()).map(drop)).err());
    errors.extend(run(model, "Return", &[Operand::Imm(0)], Stack::default()).err());
    errors.extend(model.moves.iter().filter_map(|&(class, record)| {
        let moves = model.classes[class].moves.as_ref()?;
        let regs: Vec<_> = model.classes[class].members.iter().cycle().take(2).map(|&reg| Operand::Reg(reg)).collect();
        [(5, "Push", "Pop"), (7, "PushPair", "PopPair")].into_iter().find_map(|(at, push, pop)| {
            let left =
                Stack::default().after(model, moves[at], &regs).after(model, moves[at + 1], &regs).remains(model)?;
            Some(record.at(pop).fault(format!("`{push}` and `{pop}` do not cancel: {left}")))
        })
    }));
    errors.extend((0..frame.fixed_slots.len()).filter_map(|index| check_slot(model, index).err()));
    for (record, _, body) in &frame.routines {
        errors.extend(model.try_template(body, &[]).map_err(|cause| record.fault(cause)).err());
    }
    let record = check_record(model).and_then(|record| {
        sizes
            .iter()
            .filter(|&size| size % i64::from(frame.alignment) == 0)
            .try_for_each(|&size| check_entry(model, size))?;
        Ok(record)
    });
    record.map_err(|error| errors.push(error)).unwrap_or_default()
}

/// Where `Enter` takes a size, it makes the record that `Leave` undoes, and allocates that size more.
fn check_entry(model: &Model<'_>, size: i64) -> Result<()> {
    let inputs = [Operand::Imm(size)];
    if !model.frame.step("Enter").iter().any(|case| model.holds(&case.when, &inputs)) {
        return Ok(());
    }
    let [mut plain, mut larger] =
        [run(model, "Enter", &[Operand::Imm(0)], Stack::default())?, run(model, "Enter", &inputs, Stack::default())?];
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
fn is_left_out(model: &Model<'_>, field: &str) -> bool {
    model.frame.step(field).is_empty() && model.target.at("Incomplete").flag()
}

fn run(model: &Model<'_>, field: &'static str, inputs: &[Operand], stack: Stack) -> Result<Stack> {
    // The address of a slot may be made between a comparison and its user.
    let flags = if field == "Address" { Flags::Kept } else { Flags::Free };
    match model.try_cases(model.frame.step(field), inputs, flags) {
        Ok(case) => Ok(stack.after(model, case.body, inputs)),
        Err(_) if field == "Align" && is_left_out(model, field) => Ok(stack),
        Err(cause) => {
            let given = inputs.last().map_or("be encoded".to_owned(), |&last| format!("hold {}", model.show(last)));
            Err(model.frame_record.at(field).fault(format!("`{field}` cannot {given}: {cause}")))
        }
    }
}

fn moves_by(model: &Model<'_>, field: &'static str, size: i64, depth: i64) -> Result<()> {
    match run(model, field, &[Operand::Imm(size)], Stack::default())?.depth {
        declared if declared == depth => Ok(()),
        declared => Err(model
            .frame_record
            .at(field)
            .fault(format!("for size {size}, `{field}` declares that it lowers the stack pointer by {declared}"))),
    }
}

fn check_record(model: &Model<'_>) -> Result<FrameRecord> {
    let (frame, record) = (&model.frame, model.frame_record);
    let entered = run(model, "Enter", &[Operand::Imm(0)], Stack::default())?;
    if let Some(left) = run(model, "Leave", &[], entered.clone())?.remains(model) {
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
    let (record, reg, offset) = model.frame.fixed_slots[index];
    let name = model.registers.name(reg);
    if offset % size(reg).min(model.frame.alignment as i32) != 0 || offset + size(reg) > 0 {
        return Err(record
            .at("Offset")
            .fault(format!("the slot of `{name}`, at {offset}, is misaligned for its {} bytes", size(reg))));
    }
    let collides = |&&(_, other, at): &&(_, Reg, i32)| {
        at < offset + size(reg) && offset < at + size(other) && model.units(&[reg]) & model.units(&[other]) == 0
    };
    match model.frame.fixed_slots[..index].iter().find(collides) {
        Some(other) => {
            let fault = record
                .at("Offset")
                .fault(format!("the slot of `{name}` overlaps that of `{}`", model.registers.name(other.1)));
            Err(fault.note(other.0.span(), "this is the other"))
        }
        None => Ok(()),
    }
}
