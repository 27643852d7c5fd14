//! The walk, at the usual instructions: their inputs are in registers already, and one is free for the result.

use super::file::RegisterFile;
use super::liveness::each_bit;
use super::plan::Plan;
use super::position::{Segment, position};
use super::registers::{Registers, Resident};
use super::survey::{Form, Shape, Survey};
use super::walk::Walk;
use crate::mir::{Operand, Virtual};
use crate::tables::{Constraint, Reg, Tables, Units};
use std::hint::select_unpredictable;

/// What those instructions only read.
struct Straight<'a> {
    target: &'a Tables,
    file: &'a RegisterFile,
    survey: &'a Survey,
    plan: &'a Plan,
    reserved: Units,
}

impl Walk<'_> {
    /// Appends the instructions from `start` on, with their operands in place, for as long as that takes no move.
    ///
    /// It returns the index of the first that it has left, or `end`.
    #[inline]
    pub fn go_straight(&mut self, start: usize, end: usize) -> usize {
        let Self { function, registers, output, .. } = self;
        let straight = Straight {
            target: self.target,
            file: self.file,
            survey: self.survey,
            plan: self.plan,
            reserved: self.reserved,
        };
        let insts = &(*function.insts)[start..end];
        let pool = function.operands.as_mut_slice();
        let mut done = 0;
        for (inst, &shape) in insts.iter().zip(&self.survey.shapes[start..end]) {
            let operands = &mut pool[inst.operands.range()];
            if shape.commutes && straight.commute(operands, registers) && function.trace.follows_values {
                function.trace.virtuals[inst.operands.range()].copy_from_slice(operands);
            }
            let next = (output.len() + done + 1) as u32;
            if !shape.form.is_plain()
                || !straight.place(operands, shape, position(self.block, start + done), next, registers)
            {
                break;
            }
            done += 1;
        }
        output.extend_from_slice(&insts[..done]);
        start + done
    }
}

impl Straight<'_> {
    /// Settles the operands of an instruction that the output's `next` will follow, or else changes nothing.
    #[inline(always)]
    fn place(
        &self,
        operands: &mut [Operand],
        shape: Shape,
        position: u32,
        next: u32,
        registers: &mut Registers,
    ) -> bool {
        let file = self.file;
        let values = registers.values.as_mut_slice();
        let mut occupied = registers.occupied;
        for index in each_bit(shape.inputs.into()) {
            let Some(Operand::Virtual(input)) = operands.get(index) else { return false };
            let Some(reg) = values[input.vreg.0 as usize].reg.filter(|&reg| self.allows(input, reg)) else {
                return false;
            };
            occupied &= !(file.units(reg) & Units::from(input.dies).wrapping_neg());
        }
        let mut defined = None;
        if shape.form != Form::NoResult {
            let &mut [Operand::Virtual(result), ref others @ ..] = operands else { return false };
            let first = match others {
                [Operand::Virtual(first), ..] => values[first.vreg.0 as usize].reg,
                _ => None,
            };
            let reg = match self.plan.homes[values[result.vreg.0 as usize].root] {
                None if shape.form == Form::Tied => first,
                None => self.unplanned(result, first, occupied, position),
                home if shape.form == Form::Tied && home != first => None,
                home => home,
            };
            let Some(reg) = reg.filter(|&reg| file.units(reg) & occupied == 0 && self.allows(&result, reg)) else {
                return false;
            };
            if result.dies {
                return false;
            }
            operands[0] = Operand::Reg(reg);
            defined = Some((result, reg));
        }

        for index in each_bit(shape.inputs.into()) {
            let Some(operand @ &mut Operand::Virtual(input)) = operands.get_mut(index) else { continue };
            let value = &mut values[input.vreg.0 as usize];
            *operand = Operand::Reg(value.reg.unwrap_or_default());
            value.reg = select_unpredictable(input.dies, None, value.reg);
            value.next_use = input.next_use;
        }
        registers.occupied = occupied;
        if let Some((result, reg)) = defined {
            let value = registers.insert(Resident { vreg: result.vreg, reg, is_saved: false }, file);
            value.next_use = result.next_use;
            value.defined_in = Some(reg);
            value.defined_before = next;
        }
        true
    }

    #[inline(always)]
    fn allows(&self, operand: &Virtual, reg: Reg) -> bool {
        match operand.constraint {
            Constraint::Class(class) => self.file.offers(class, reg),
            _ => true,
        }
    }

    /// A register that nothing else wants while a value that the plan has left out is live.
    ///
    /// That of the first input is best, and next the home of the value that this one goes into.
    #[inline(never)]
    fn unplanned(&self, result: Virtual, first: Option<Reg>, occupied: Units, position: u32) -> Option<Reg> {
        let Survey { lives, demands, .. } = self.survey;
        let root = lives.root(result.vreg);
        let web = &lives.all[root];
        let Constraint::Class(class) = result.constraint else { return None };
        if !web.is_left_to_walk {
            return None;
        }
        let ahead = Segment { start: position, end: web.span.end };
        let wanted = self.plan.taken.within(ahead) | demands.units_against(root, &[ahead], lives);
        let avoid = occupied | wanted | self.reserved | !self.plan.paid_for;
        let is_good = |&reg: &Reg| self.file.units(reg) & avoid == 0 && self.file.offers(class, reg);
        let first = first.filter(|reg| lives.all[result.vreg].source != result.vreg && is_good(reg));
        first
            .or_else(|| self.plan.homes[lives.root(web.sink)].filter(is_good))
            .or_else(|| self.file.first_outside(self.target.class(class), avoid))
    }

    /// Swaps the first two inputs of a commutable instruction, if that spares a move. Says whether it did.
    #[inline(never)]
    fn commute(&self, operands: &mut [Operand], registers: &Registers) -> bool {
        let [Operand::Virtual(result), Operand::Virtual(first), Operand::Virtual(second), ..] = operands else {
            return false;
        };
        let root = registers.values[result.vreg].root;
        let fixed = if let Constraint::Fixed(reg) = first.constraint { Some(reg) } else { None };
        let wanted = fixed.or(self.plan.homes[root]);
        let is_overwritten = !matches!(first.constraint, Constraint::Class(_));
        // How well a value suits the first input. A load into the result's register takes the place of a copy.
        let fitness = |input: &Virtual| {
            let value = &registers.values[input.vreg];
            match value.reg {
                Some(_) if input.dies && value.reg == wanted => 5,
                Some(_) if input.dies && value.root == root => 4,
                Some(_) if input.dies && fixed.is_none() => 3,
                None if is_overwritten => 2,
                Some(_) => 1,
                None => 0,
            }
        };
        let is_better = first.vreg != second.vreg && fitness(second) > fitness(first);
        if is_better {
            std::mem::swap(first, second);
            std::mem::swap(&mut first.constraint, &mut second.constraint);
        }
        is_better
    }
}
