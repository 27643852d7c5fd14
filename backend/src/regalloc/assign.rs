//! The walk, at one instruction: a register or a slot for each of its operands.
//!
//! An operand is settled by writing its place over it in the function's pool, so one that is still `Virtual` there
//! has none yet.

use super::liveness::is_defined;
use super::moves::{Move, Moves, Place};
use super::position::{DEAD, POINT};
use super::registers::{Resident, Residents};
use super::walk::Walk;
use crate::error::Result;
use crate::ir::site::SiteKind;
use crate::mir::{Flow, Inst, MachineOp, Operand, Virtual};
use crate::tables::{ClassId, Constraint, Reg, Role, Units};
use smallvec::SmallVec;

/// A value that is used again within so many positions is worth a register, which will probably last until then.
/// One load then serves both uses.
const SOON: u32 = 8 * POINT;

/// The operands of an instruction that need a place, as they were before allocation, each after its index in the pool.
pub(super) type Virtuals = SmallVec<[(usize, Virtual); 12]>;

/// What the operands of an instruction ask for beyond any register of a class.
#[derive(Default)]
struct Demands {
    fixed_inputs: Units,
    fixed_results: Units,
    /// Some result is tied to an input, or is written before the inputs are read.
    has_early_results: bool,
}

#[inline]
fn inputs(operands: &[(usize, Virtual)]) -> impl Iterator<Item = (usize, Virtual)> {
    operands.iter().copied().filter(|(_, operand)| operand.role == Role::Use)
}

#[inline]
fn results(operands: &[(usize, Virtual)]) -> impl Iterator<Item = (usize, Virtual)> {
    operands.iter().copied().filter(|(_, operand)| operand.role != Role::Use)
}

impl Walk<'_> {
    /// Appends an instruction with its operands in place, after the moves that this takes.
    pub fn instruction(&mut self, inst: Inst) -> Result<()> {
        self.at = inst.at;
        self.fold_reload(inst);
        if let Flow::Assembly(assembly) = inst.flow {
            self.fix_operands(inst, self.function.assemblies[assembly as usize].clobbers)?;
        } else if let MachineOp::Inst(opcode) = inst.op
            && self.target.instruction(opcode).has_runs
        {
            self.fix_runs(inst, self.target.instruction(opcode))?;
        }
        let mut operands = Virtuals::new();
        let demands = self.gather(inst, &mut operands);
        let destroyed = self.function.clobbers(&inst, self.target) | demands.fixed_results;
        self.locked = 0;
        self.doomed = destroyed | demands.fixed_inputs;
        let site = match inst.flow {
            Flow::Call(transfer) => self.function.transfers[transfer as usize].site,
            _ => None,
        };
        // What may be overwritten before the instruction has read its inputs.
        let overwritten = match inst.flow {
            // A site's call may be made through the scratch registers.
            Flow::Call(_) if site.is_some() => {
                demands.fixed_inputs | destroyed & self.target.units_of(self.target.frame.scratch)
            }
            Flow::Call(_) | Flow::Assembly(_) => demands.fixed_inputs,
            // The epilogue comes first, and restores the callee-saved registers.
            Flow::TailCall(_) => self.doomed | self.target.conventions[self.function.convention].preserved,
            // A macro may destroy registers at any of its steps.
            Flow::Plain | Flow::Constant(_) | Flow::Return | Flow::Private => self.doomed,
        };

        self.load_inputs(&operands, overwritten)?;
        if demands.has_early_results {
            self.place_tied_results(inst, &operands)?;
            self.place_early_results(&operands)?;
        }
        if self.doomed != 0 || site.is_some() {
            let mut moves = Moves::new();
            if site.is_some() {
                self.place_recorded(&mut operands, overwritten, &mut moves);
            }
            self.place_fixed_inputs(&operands, destroyed, &mut moves);
        }
        self.release_inputs(&operands);
        self.place_results(&operands)?;

        self.output.push(inst);
        if let Some(site) = site {
            self.note_live_outs(site);
        }
        // `InMemory` promises that its results are stored from the first to the last.
        for (_, result) in results(&operands) {
            self.after_definition(result.vreg, result.next_use == DEAD);
        }
        if let Flow::Assembly(_) = inst.flow {
            self.store_only_late(inst, &operands);
        }
        Ok(())
    }

    /// Leaves one input in its slot, if the instruction can read it there and a register would gain nothing.
    #[inline]
    fn fold_reload(&mut self, inst: Inst) {
        let (MachineOp::Inst(opcode), Flow::Plain) = (inst.op, inst.flow) else { return };
        for &(index, _) in self.target.instruction(opcode).folds {
            let index = inst.operands.start as usize + usize::from(index);
            let Operand::Virtual(Virtual { vreg, next_use, .. }) = self.function.operands[index] else { continue };
            if self.registers.location(vreg).is_some() || !is_defined(self.function, vreg) {
                continue;
            }
            let wants_register =
                next_use != DEAD && (self.plan.homes[vreg].is_some() || next_use.abs_diff(self.position) <= SOON);
            let is_same = |other: &&Operand| matches!(other, Operand::Virtual(other) if other.vreg == vreg);
            if !wants_register && self.function.operands_of(&inst).iter().filter(is_same).count() == 1 {
                self.function.operands[index] = Operand::Slot(self.slot_of(vreg), 0);
                return;
            }
        }
    }

    /// Lists the operands that need a place. Those that live in memory get their slots at once, unless they are fixed.
    #[inline]
    fn gather(&mut self, inst: Inst, operands: &mut Virtuals) -> Demands {
        let mut demands = Demands::default();
        for index in inst.operands.range() {
            let Operand::Virtual(operand) = self.function.operands[index] else { continue };
            match (operand.constraint, operand.role) {
                (Constraint::Fixed(reg), Role::Use) => demands.fixed_inputs |= self.target.units(reg),
                (Constraint::Fixed(reg), _) => demands.fixed_results |= self.target.units(reg),
                _ if self.lives_in_memory(operand.vreg) => {
                    self.function.operands[index] = Operand::Slot(self.slot_of(operand.vreg), 0);
                    continue;
                }
                (Constraint::Tied(_), _) | (_, Role::EarlyDef) => demands.has_early_results = true,
                _ => {}
            }
            operands.push((index, operand));
        }
        demands
    }

    /// The class that an operand must be in, which may be narrower than that of its value.
    #[inline]
    fn class_of(&self, operand: Virtual) -> ClassId {
        if let Constraint::Class(class) = operand.constraint { class } else { self.function.vregs[operand.vreg].class }
    }

    /// The register that holds an input, if it is of the class and outside `avoid`.
    #[inline]
    fn usable_location(&self, input: Virtual, class: ClassId, avoid: Units) -> Option<Reg> {
        let is_usable =
            |&reg: &Reg| self.target.class(class).members.contains(reg) && self.target.units(reg) & avoid == 0;
        self.registers.location(input.vreg).filter(is_usable)
    }

    /// Settles an operand, and keeps its register from being given to another.
    #[inline]
    fn lock(&mut self, index: usize, reg: Reg) {
        self.function.operands[index] = Operand::Reg(reg);
        self.locked |= self.target.units(reg);
    }

    /// Gets each input that may be in any register of a class into one outside `avoid`.
    #[inline]
    fn load_inputs(&mut self, operands: &[(usize, Virtual)], avoid: Units) -> Result<()> {
        // Those that are there already are locked first, so that loading the others does not evict them.
        let mut all_there = true;
        for (index, input) in inputs(operands) {
            let Constraint::Class(class) = input.constraint else { continue };
            match self.usable_location(input, class, avoid) {
                Some(reg) => self.lock(index, reg),
                None => all_there = false,
            }
        }
        if all_there {
            return Ok(());
        }
        for (index, input) in inputs(operands) {
            let Constraint::Class(class) = input.constraint else { continue };
            if self.function.operands[index].reg().is_some() {
                continue;
            }
            // An earlier operand may have loaded the same value.
            let reg = match self.usable_location(input, class, avoid) {
                Some(reg) => reg,
                None => {
                    let reg = self.free_register(input, class, avoid | self.locked)?;
                    self.bring(input.vreg, reg, input.next_use);
                    reg
                }
            };
            self.lock(index, reg);
        }
        Ok(())
    }

    /// Gives each tied input and its result one register: the input's own if it dies here, or else one with a copy.
    fn place_tied_results(&mut self, inst: Inst, operands: &[(usize, Virtual)]) -> Result<()> {
        for &(index, input) in operands {
            let Constraint::Tied(result_index) = input.constraint else { continue };
            let result_index = inst.operands.start as usize + usize::from(result_index);
            let Operand::Virtual(result) = self.function.operands[result_index] else { continue };
            let class = self.class_of(result);
            // An early result would overwrite the value before another operand has read it.
            let is_read_later = result.role == Role::EarlyDef
                && operands.iter().any(|&(other, operand)| other != index && operand.vreg == input.vreg);
            // If the result's home is to be had, one copy now spares one later.
            let free_home = self.plan.homes[result.vreg]
                .filter(|&home| self.target.units(home) & (self.registers.occupied | self.doomed | self.locked) == 0);
            let reg = match self.usable_location(input, class, self.doomed) {
                Some(reg) if input.next_use == DEAD && !is_read_later && free_home.is_none() => reg,
                _ => {
                    let source = self.registers.location(input.vreg);
                    let reg = self.free_register(result, class, self.locked | self.doomed)?;
                    // Freeing the register may have moved the input out of it, which leaves it there too.
                    if source != Some(reg) {
                        self.copy_into(input.vreg, reg);
                    }
                    reg
                }
            };
            self.lock(index, reg);
            self.lock(result_index, reg);
        }
        Ok(())
    }

    /// Gives registers to the results that are written early, while the inputs still hold theirs.
    fn place_early_results(&mut self, operands: &[(usize, Virtual)]) -> Result<()> {
        for &(index, result) in operands {
            if let Virtual { role: Role::EarlyDef, constraint: Constraint::Class(class), .. } = result
                && matches!(self.function.operands[index], Operand::Virtual(_))
            {
                let reg = self.free_register(result, class, self.locked | self.doomed)?;
                self.lock(index, reg);
            }
        }
        Ok(())
    }

    /// Moves the fixed inputs into their registers, together with `moves`, once those registers are cleared.
    fn place_fixed_inputs(&mut self, operands: &[(usize, Virtual)], destroyed: Units, moves: &mut Moves) {
        for (index, input) in inputs(operands) {
            if let Constraint::Fixed(reg) = input.constraint {
                let from = self.place_of(input.vreg);
                moves.push(Move { vreg: input.vreg, from, to: Place::Reg(reg) });
                self.function.operands[index] = Operand::Reg(reg);
                self.locked |= self.units_at(from);
            }
        }
        self.rescue_doomed(operands, destroyed, moves);
        // `InMemory` promises that its inputs are loaded from the last to the first. Other classes do not care.
        moves.reverse();
        self.parallel_move(moves, self.registers.occupied | self.locked);
    }

    /// Takes the values that are still needed out of the doomed registers, and forgets the others.
    ///
    /// Those registers keep their bits, so `moves` can still read them.
    fn rescue_doomed(&mut self, operands: &[(usize, Virtual)], destroyed: Units, moves: &[Move]) {
        let endangered: Residents = self.registers.within(self.doomed, self.target).collect();
        for resident in endangered {
            // The next use of an input is this instruction, and its operand knows the one after.
            let as_operand = operands.iter().find(|(_, operand)| operand.vreg == resident.vreg);
            let next_use = as_operand.map_or(resident.next_use, |(_, operand)| operand.next_use);
            if next_use == DEAD {
                self.registers.remove(resident.vreg, self.target);
                continue;
            }
            let can_stay = self.target.units(resident.reg) & destroyed == 0
                && moves.iter().any(|each| each.vreg == resident.vreg && each.to == Place::Reg(resident.reg));
            if !can_stay {
                self.displace(Resident { next_use, ..resident });
            }
        }
    }

    /// Frees the registers of the inputs that die here, and tells the others their next uses.
    #[inline]
    fn release_inputs(&mut self, operands: &[(usize, Virtual)]) {
        for (_, input) in inputs(operands) {
            if input.next_use == DEAD {
                self.registers.remove(input.vreg, self.target);
            } else if let Some(reg) = self.registers.location(input.vreg) {
                self.registers.resident(reg).next_use = input.next_use;
            }
        }
    }

    /// Gives registers to the results that have none yet, and makes all results residents.
    #[inline]
    fn place_results(&mut self, operands: &[(usize, Virtual)]) -> Result<()> {
        let settled = results(operands).filter_map(|(index, _)| self.function.operands[index].reg());
        let mut taken = settled.fold(self.doomed, |all, reg| all | self.target.units(reg));
        for (index, result) in results(operands) {
            let reg = match (self.function.operands[index], result.constraint) {
                (Operand::Reg(reg), _) | (_, Constraint::Fixed(reg)) => reg,
                _ => self.free_register(result, self.class_of(result), taken)?,
            };
            taken |= self.target.units(reg);
            self.function.operands[index] = Operand::Reg(reg);
            let resident = Resident { vreg: result.vreg, reg, is_saved: false, next_use: result.next_use };
            self.registers.insert(resident, self.target);
        }
        Ok(())
    }

    /// Tells the record of a patch point which registers the code that is patched in must preserve.
    fn note_live_outs(&mut self, site: u32) {
        let recording = &mut self.function.recordings[site as usize];
        if recording.kind == SiteKind::PatchPoint {
            let live = self.registers.all(self.target).filter(|resident| resident.next_use != DEAD);
            recording.live_outs = live.map(|resident| resident.reg).collect();
        }
    }
}
