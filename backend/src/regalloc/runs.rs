//! The walk, at an instruction with an operand of several registers in a row.
//!
//! Its values are ordinary ones, to which the plan has tried to give neighbouring homes.
//! The cheapest run is chosen on the spot, and each of them is then fixed to its register.

use super::inline::Wish;
use super::walk::Walk;
use crate::error::{Result, fail};
use crate::mir::{Inst, Operand, Virtual};
use crate::tables::{Constraint, Instruction, Role, Run};
use smallvec::SmallVec;

impl Walk<'_> {
    /// Fixes the operands of each run to consecutive registers.
    pub fn fix_runs(&mut self, inst: Inst, instruction: &Instruction<'_>) -> Result<()> {
        let mut taken = instruction.clobbers | self.reserved;
        for operand in self.function.operands_of(&inst) {
            if let Operand::Virtual(Virtual { constraint: Constraint::Fixed(reg), .. }) = *operand {
                taken |= self.file.units(reg);
            }
        }
        for (first, later) in instruction.runs() {
            let wishes = std::iter::once(first).chain(later).map(|index| self.wish(inst, index));
            // A tied run has been fixed with its result.
            let Some(wishes) = wishes.collect::<Option<SmallVec<[Wish; 4]>>>() else { continue };
            let class = wishes[0].class;
            let price = |run: &Run| wishes.iter().zip(run).map(|(wish, &reg)| self.price(inst, wish, reg)).sum::<f32>();
            let runs = self
                .target
                .class(class)
                .order
                .iter()
                .filter_map(|&reg| self.target.run_from(class, reg, wishes.len(), taken));
            let Some((_, run)) = runs.map(|run| (price(&run), run)).min_by(|a, b| a.0.total_cmp(&b.0)) else {
                fail!(
                    inst.at,
                    "this needs more registers of the class `{}` than there are",
                    self.target.class(class).name
                )
            };
            taken |= self.target.units_of(&run);
            for (wish, reg) in wishes.iter().zip(run) {
                self.grant_wish(wish, reg);
            }
        }
        Ok(())
    }

    /// An operand that may be any register of a class, with the input that is tied to it.
    fn wish(&self, inst: Inst, index: usize) -> Option<Wish> {
        let numbered = |place: usize| match self.function.operands[place] {
            Operand::Virtual(operand) => Some((place, operand)),
            _ => None,
        };
        let own = numbered(inst.operands.start as usize + index)?;
        let Constraint::Class(class) = own.1.constraint else { return None };
        if own.1.role == Role::Use {
            return Some(Wish { class, input: Some(own), result: None });
        }
        let mut all = inst.operands.range().filter_map(numbered);
        let input = all.find(|(_, operand)| operand.constraint == Constraint::Tied(index as u8));
        Some(Wish { class, input, result: Some(own) })
    }
}
