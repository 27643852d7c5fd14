//! The effects that frame code declares are those that its instructions have, as far as those can be known.
//!
//! Two kinds of instruction are known: one that a pattern gives for the sum of a register and a constant, and one that
//! moves a single register to or from an address.

use super::findings::{Fault, Verdict};
use super::frame::Stack;
use crate::fields::Place;
use crate::model::Model;
use crate::model::frame::Step;
use crate::model::registers::Move;
use crate::model::tree::Shape;
use tablesmith_isa::op::Op;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::{Effect, Opcode, Statement};
use tablesmith_isa::term::Term;

/// Unwind data counts the places of saved registers in so many bytes, or in pointers if those are narrower.
const UNWIND_UNIT: i64 = 4;

pub(super) struct Bookkeeper<'m, 'a> {
    model: &'m Model<'a>,
    /// The instructions whose operands are a result, a register, and a constant that they add to it.
    additions: Vec<Opcode>,
}

impl<'m, 'a> Bookkeeper<'m, 'a> {
    pub fn new(model: &'m Model<'a>) -> Self {
        let mut additions = Vec::new();
        for (_, pattern) in model.patterns.iter() {
            let tree = &pattern.tree;
            if matches!(tree.shape, Shape::Op(op) if model.operations[op].op == Op::Add)
                && tree.types.contains(model.pointer)
                && let [a, b] = &tree.operands[..]
                && matches!((a.shape, b.shape), (Shape::Value, Shape::Imm(_)))
                && let [Statement::Inst(opcode, [Term::Temp(_), Term::Input(_), Term::Input(_)])] = pattern.body[..]
            {
                additions.push(opcode);
            }
        }
        Self { model, additions }
    }

    /// What a statement adds to the stack pointer, if it puts the sum in `to`.
    fn addend(&self, statement: &Statement<'_>, inputs: &[Operand], to: Reg) -> Option<i64> {
        let Statement::Inst(opcode, [result, base, addend]) = *statement else { return None };
        let value = |term| self.model.evaluate(term, inputs);
        let is_sum = self.additions.contains(&opcode)
            && value(result) == Operand::Reg(to)
            && value(base) == Operand::Reg(self.model.frame.stack_pointer);
        value(addend).imm().filter(|_| is_sum)
    }

    /// The offset from the stack pointer at which a statement stores or loads a register, as a spill or a reload would.
    fn slot(&self, statement: &Statement<'_>, inputs: &[Operand], reg: Reg) -> Option<i64> {
        let model = self.model;
        let Statement::Inst(opcode, terms) = *statement else { return None };
        let moves = model.classes[model.class_of(reg)?].moves.as_ref()?;
        let is_like = |kind| matches!(*moves.of(kind), [Statement::Inst(own, _)] if own == opcode);
        let operands = &model.instructions[opcode].operands;
        let base = operands.iter().position(|operand| operand.offset_after.is_some())?;
        let value = |index: usize| model.evaluate(&terms[index], inputs);
        let is_plain = (is_like(Move::Spill) || is_like(Move::Reload))
            && value(base) == Operand::Reg(model.frame.stack_pointer)
            && (0..terms.len()).any(|index| value(index) == Operand::Reg(reg));
        value(base + operands[base].offset_after?).imm().filter(|_| is_plain)
    }

    pub fn check_step(&self, step: Step, body: &[Statement<'_>], inputs: &[Operand]) -> Verdict {
        if !matches!(step, Step::Enter | Step::Leave | Step::Allocate | Step::Free) {
            return Ok(());
        }
        let field = step.field();
        let place = self.model.frame_record.at(field);
        let wrong = |message: String| Err(Fault::Wrong(place.fault(message)));
        let frame = &self.model.frame;
        let sign = if step == Step::Allocate { 1 } else { -1 };
        let declared = Stack::default().after(self.model, body, inputs).depth;
        if let (Step::Allocate | Step::Free, [Operand::Imm(size)]) = (step, inputs)
            && declared != sign * size
        {
            return wrong(format!(
                "for size {size}, `{field}` declares that it lowers the stack pointer by {declared}"
            ));
        }
        // Each instruction, with the effects that follow it.
        for group in body.chunk_by(|_, next| matches!(next, Statement::Declare(..))) {
            let declares = |wanted| {
                group.iter().find_map(|statement| match *statement {
                    Statement::Declare(effect, terms) if effect == wanted => {
                        self.model.evaluate(&terms[0], inputs).imm()
                    }
                    _ => None,
                })
            };
            let lowered = Stack::default().after(self.model, group, inputs).depth;
            if let Some(addend) = self.addend(&group[0], inputs, frame.stack_pointer)
                && declares(Effect::Allocated).or(declares(Effect::Freed)).is_some()
                && declares(Effect::FrameLeft).is_none()
                && self.model.pointer.normalize(addend.wrapping_add(lowered)) != 0
            {
                return wrong(format!(
                    "`{field}` adds {addend} to the stack pointer, but declares that it lowers it by {lowered}"
                ));
            }
            if let Some(addend) = self.addend(&group[0], inputs, frame.frame_pointer)
                && let Some(above) = declares(Effect::FrameSet).filter(|&above| above != addend)
            {
                return wrong(format!(
                    "`{field}` sets the frame pointer {addend} bytes above the stack pointer, but declares {above}"
                ));
            }
        }
        self.check_saves(body, inputs, place)
    }

    /// Each register is declared where it is stored, and at a place that unwind data can name.
    pub fn check_saves(&self, body: &[Statement<'_>], inputs: &[Operand], place: Place<'_>) -> Verdict {
        let model = self.model;
        let mut stack = Stack::default();
        for (index, statement) in body.iter().enumerate() {
            stack = stack.after(model, &body[index..=index], inputs);
            let Statement::Declare(Effect::Saved, [reg, offset]) = *statement else { continue };
            let Operand::Reg(reg) = model.evaluate(reg, inputs) else { continue };
            let Operand::Imm(offset) = model.evaluate(offset, inputs) else { continue };
            let name = model.registers.name(reg);
            let unit = UNWIND_UNIT.min(model.pointer.bytes().into());
            if stack.depth.wrapping_sub(offset) % unit != 0 {
                let message = format!("`{name}` is saved at {offset}, where unwind data cannot find it");
                let help = format!("save it a multiple of {unit} bytes below where the stack pointer was");
                return Err(Fault::Gap(place.fault_at("saved", message).help(help)));
            }
            if let Some(real) =
                body[..index].last().and_then(|store| self.slot(store, inputs, reg)).filter(|&real| real != offset)
            {
                return Err(Fault::Wrong(
                    place.fault_at("saved", format!("`{name}` is stored at {real}, but declared at {offset}")),
                ));
            }
        }
        Ok(())
    }

    /// A copy that is an addition adds nothing.
    pub fn check_copies(&self) -> Verdict {
        for &(class, record) in &self.model.moves {
            if let Some(moves) = &self.model.classes[class].moves
                && let [Statement::Inst(opcode, [_, _, Term::Int(addend)])] = *moves.of(Move::Copy)
                && *addend != 0
                && self.additions.contains(&opcode)
            {
                let message = format!("`Copy` of `{}` adds {addend}", self.model.classes.name(class));
                return Err(Fault::Wrong(record.at("Copy").fault(message)));
            }
        }
        Ok(())
    }

    pub fn check_pushes(&self) -> Verdict {
        for &(class, record) in &self.model.moves {
            let class = &self.model.classes[class];
            let Some(moves) = &class.moves else { continue };
            let regs: Vec<_> = class.members.iter().cycle().take(2).map(|&reg| Operand::Reg(reg)).collect();
            for kind in [Move::Push, Move::PushPair] {
                self.check_saves(moves.of(kind), &regs, record.at(kind.field()))?;
            }
        }
        Ok(())
    }

    /// `Leave` loads each register from where `Enter` has put it, and no two share a place.
    pub fn check_record(&self) -> Verdict {
        let model = self.model;
        let inputs = [Operand::Imm(0)];
        let body = |step| {
            model
                .frame
                .step(step)
                .iter()
                .find(|case| model.holds(&case.when, &inputs))
                .map_or(&[][..], |case| case.body)
        };
        let entered = Stack::default().after(model, body(Step::Enter), &inputs);
        // That fault is reported with the step, and would show here again.
        if self.check_saves(body(Step::Enter), &inputs, model.frame_record.at("Enter")).is_err() {
            return Ok(());
        }
        let wrong = |field, message: String| Err(Fault::Wrong(model.frame_record.at(field).fault(message)));
        for (index, &(reg, depth)) in entered.saved.iter().enumerate() {
            let name = model.registers.name(reg);
            let size = i64::from(model.pointer.bytes());
            if let Some(other) = entered.saved[..index].iter().find(|other| other.1.abs_diff(depth) < size as u64) {
                return wrong("Enter", format!("`Enter` saves `{name}` over `{}`", model.registers.name(other.0)));
            } else if depth < size || depth > entered.depth {
                return wrong(
                    "Enter",
                    format!("`Enter` saves `{name}` outside the {} bytes that it allocates", entered.depth),
                );
            }
        }
        let mut stack = entered.clone();
        for statement in body(Step::Leave) {
            for &(reg, depth) in &entered.saved {
                let expected = stack.depth.wrapping_sub(depth);
                if let Some(real) = self.slot(statement, &inputs, reg).filter(|&real| real != expected) {
                    return wrong(
                        "Leave",
                        format!("`Leave` loads `{}` from {real}, but it is at {expected}", model.registers.name(reg)),
                    );
                }
            }
            stack = stack.after(model, std::slice::from_ref(statement), &inputs);
        }
        Ok(())
    }
}
