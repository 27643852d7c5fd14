//! The walk, at inline assembly: one register for each operand, all chosen together.
//!
//! A template may ask for every register that there is, in classes of any sizes, which taking the operands one by one
//! would not always find. Once each is fixed, the instruction is handled as a call is.

use super::walk::Walk;
use crate::error::{Result, fail};
use crate::mir::{Inst, Operand, Virtual};
use crate::tables::{ClassId, Constraint, Reg, Role, Units};

/// An operand that is not fixed, or a result and the input that is tied to it. Each is after its index in the pool.
pub(super) struct Wish {
    pub class: ClassId,
    pub input: Option<(usize, Virtual)>,
    pub result: Option<(usize, Virtual)>,
}

impl Wish {
    /// Whether its register is taken while the inputs are read.
    fn is_early(&self) -> bool {
        self.input.is_some() || self.result.is_some_and(|(_, result)| result.role == Role::EarlyDef)
    }
}

/// The registers that are taken while the inputs are read, and those that are while the results are written.
#[derive(Clone, Copy)]
struct Taken {
    early: Units,
    late: Units,
}

impl Walk<'_> {
    /// Fixes each operand of the instruction to a register outside `clobbers`.
    pub fn fix_operands(&mut self, inst: Inst, clobbers: Units) -> Result<()> {
        let (mut wishes, taken) = self.wishes(inst, clobbers | self.reserved);
        // The fewer registers will do for one, the sooner it chooses.
        wishes.sort_by_key(|wish| {
            (
                self.target.class(wish.class).order.len(),
                !(wish.is_early() && wish.result.is_some()),
                wish.input.is_none(),
            )
        });
        let regs = match self.grant(inst, &wishes, taken, false).or_else(|_| self.grant(inst, &wishes, taken, true)) {
            Ok(regs) => regs,
            Err(class) => {
                fail!(
                    inst.at,
                    "this needs more registers of the class `{}` than there are",
                    self.target.class(class).name
                )
            }
        };
        for (wish, reg) in wishes.iter().zip(regs) {
            self.grant_wish(wish, reg);
        }
        Ok(())
    }

    /// Fixes the operands of a wish to a register.
    pub fn grant_wish(&mut self, wish: &Wish, reg: Reg) {
        self.plan.paid_for |= self.file.units(reg);
        for (index, operand) in wish.input.into_iter().chain(wish.result) {
            self.function.operands[index] = Operand::Virtual(Virtual { constraint: Constraint::Fixed(reg), ..operand });
        }
    }

    /// Keeps the results of a `callbr` from being stored right after it, where its labels would skip that.
    pub fn store_only_late(&mut self, inst: &Inst) {
        if self.function.operands_of(inst).iter().any(|operand| matches!(operand, Operand::Edge(_))) {
            for (_, result) in self.results.iter() {
                self.registers.values[result.vreg].defined_in = None;
            }
        }
    }

    /// The operands that need a register, and what is taken without them.
    fn wishes(&self, inst: Inst, barred: Units) -> (Vec<Wish>, Taken) {
        let mut wishes: Vec<Wish> = Vec::new();
        let mut taken = Taken { early: barred, late: barred };
        for index in inst.operands.range() {
            let Operand::Virtual(operand) = self.function.operands[index] else { continue };
            let own = Some((index, operand));
            match operand.constraint {
                Constraint::Fixed(reg) => {
                    taken.early |= if operand.role == Role::Def { 0 } else { self.file.units(reg) };
                    taken.late |= if operand.role == Role::Use { 0 } else { self.file.units(reg) };
                }
                _ if self.lives_in_memory(operand.vreg) => {}
                Constraint::Class(class) if operand.role == Role::Use => {
                    wishes.push(Wish { class, input: own, result: None })
                }
                Constraint::Class(class) => wishes.push(Wish { class, input: None, result: own }),
                Constraint::Tied(result) => {
                    let result = inst.operands.start as usize + usize::from(result);
                    let wish = wishes.iter_mut().find(|wish| wish.result.is_some_and(|(index, _)| index == result));
                    wish.expect("the results come first").input = own;
                }
                _ => {}
            }
        }
        (wishes, taken)
    }

    /// A register for each wish, or the class that has run out. With `is_tight`, inputs and results share all they can.
    fn grant(
        &self,
        inst: Inst,
        wishes: &[Wish],
        mut taken: Taken,
        is_tight: bool,
    ) -> std::result::Result<Vec<Reg>, ClassId> {
        let mut regs = Vec::new();
        for (number, wish) in wishes.iter().enumerate() {
            let early = if wish.is_early() { Units::MAX } else { 0 };
            let late = if wish.result.is_some() { Units::MAX } else { 0 };
            let barred = taken.early & early | taken.late & late;
            let price = |reg: Reg| {
                if !is_tight {
                    return self.price(inst, wish, reg);
                }
                let units = self.file.units(reg);
                let is_wanted = |later: &&Wish| self.target.class(later.class).units & units != 0;
                let is_untouched = units & (taken.early | taken.late) == 0;
                // A register that is half taken is of use to fewer, and so is one that few classes have.
                (wishes[number..].iter().filter(is_wanted).count() + usize::from(is_untouched) * wishes.len()) as f32
            };
            let free = self.target.class(wish.class).order.iter().filter(|&&reg| self.file.units(reg) & barred == 0);
            let (_, reg) = free.map(|&reg| (price(reg), reg)).min_by(|a, b| a.0.total_cmp(&b.0)).ok_or(wish.class)?;
            taken.early |= self.file.units(reg) & early;
            taken.late |= self.file.units(reg) & late;
            regs.push(reg);
        }
        Ok(regs)
    }

    /// What a register costs a wish. One that spares a move costs less than nothing.
    pub fn price(&self, inst: Inst, wish: &Wish, reg: Reg) -> f32 {
        let dies = |vreg| {
            let is_last_use = |operand: &Operand| match operand {
                Operand::Virtual(input) => input.vreg == vreg && input.dies,
                _ => false,
            };
            self.function.operands_of(&inst).iter().any(is_last_use)
        };
        let holds_input = wish.input.is_some_and(|(_, input)| {
            self.registers.location(input.vreg) == Some(reg) && (wish.result.is_none() || dies(input.vreg))
        });
        let mut residents = self.registers.within(self.file.units(reg), self.file);
        let is_vacated = self.is_vacant(reg) || !wish.is_early() && residents.all(|resident| dies(resident.vreg));
        let is_home = wish.result.is_some_and(|(_, result)| self.home(result.vreg) == Some(reg));
        if holds_input {
            -2.0
        } else if is_vacated && is_home {
            -1.0
        } else {
            self.cost_of_taking(reg)
        }
    }
}
