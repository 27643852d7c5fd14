//! The walk, at any instruction: a register or a slot for each of its operands.
//!
//! An operand is settled by writing its place over it in the function's pool, so one that is still `Virtual` there
//! has none yet. Where an instruction reads a value twice, only the later operand knows whether it dies.

use super::registers::Resident;
use super::walk::{Move, Place, Walk};
use crate::error::Result;
use crate::ir::site::SiteKind;
use crate::mir::{Flow, Inst, MachineOp, Operand, VReg, Virtual};
use crate::tables::{ClassId, Constraint, Instruction, Reg, Role, Units};

/// A value that is used again within so many positions is worth a vacant register, which will probably last until
/// then. One load then serves both uses.
const SOON: u32 = 8;

/// What the operands of an instruction ask for.
#[derive(Default)]
struct Needs {
    fixed_inputs: Units,
    fixed_results: Units,
    /// Some input may be in any register of a class.
    has_free_inputs: bool,
    /// Some result is tied to an input, or is written before the inputs are read.
    has_early_results: bool,
}

impl Walk<'_> {
    /// Appends an instruction with its operands in place, after the moves that this takes.
    #[inline(never)]
    pub fn instruction(&mut self, inst: &Inst) -> Result<()> {
        if let Flow::Assembly(assembly) = inst.flow {
            self.fix_operands(*inst, self.function.assemblies[assembly as usize].clobbers)?;
        } else if let MachineOp::Inst(opcode) = inst.op {
            let instruction = self.target.instruction(opcode);
            if instruction.has_runs {
                self.fix_runs(*inst, instruction)?;
            } else if inst.flow == Flow::Plain {
                self.fold_reload(inst, instruction);
            }
        }
        let needs = self.gather(inst);
        let destroyed = self.function.clobbers(inst, self.target) | needs.fixed_results;
        self.locked = 0;
        self.doomed = destroyed | needs.fixed_inputs;
        let site = match inst.flow {
            Flow::Call(transfer) => self.function.transfers[transfer as usize].site,
            _ => None,
        };
        // What may be overwritten before the instruction has read its inputs.
        let overwritten = match inst.flow {
            // A site's call may be made through the scratch registers.
            Flow::Call(_) if site.is_some() => {
                needs.fixed_inputs | destroyed & self.target.units_of(self.target.frame.scratch)
            }
            Flow::Call(_) | Flow::Assembly(_) => needs.fixed_inputs,
            // The epilogue comes first, and restores the callee-saved registers.
            Flow::TailCall(_) => self.doomed | self.target.conventions[self.function.convention].preserved,
            // A macro may destroy registers at any of its steps.
            Flow::Plain | Flow::Constant(_) | Flow::Return | Flow::Private => self.doomed,
        };

        if needs.has_free_inputs {
            self.load_inputs(overwritten)?;
        }
        if needs.has_early_results {
            self.place_tied_results(inst)?;
            self.place_early_results()?;
        }
        if site.is_some() {
            self.place_recorded(overwritten);
        }
        let staying = if needs.fixed_inputs != 0 { self.place_fixed_inputs() } else { 0 };
        self.release_inputs();
        self.rescue(self.doomed & (destroyed | !staying));
        self.fill_fixed_inputs(staying);
        self.place_results()?;

        self.output.push(*inst);
        if let Some(site) = site {
            self.note_live_outs(site);
        }
        self.after_results();
        if let Flow::Assembly(_) = inst.flow {
            self.store_only_late(inst);
        }
        Ok(())
    }

    /// The same for a call, a return or the like, all of whose operands are fixed.
    #[inline(never)]
    pub fn transfer(&mut self, inst: &Inst) {
        let mut destroyed = self.function.clobbers(inst, self.target);
        let mut filled = 0;
        let mut staying = 0;
        self.locked = 0;
        self.results.clear();
        for index in inst.operands.range() {
            let operand = &mut self.function.operands[index];
            let Operand::Virtual(fixed @ Virtual { vreg, constraint: Constraint::Fixed(reg), .. }) = *operand else {
                continue;
            };
            *operand = Operand::Reg(reg);
            let units = self.file.units(reg);
            if fixed.role != Role::Use {
                destroyed |= units;
                self.results.push((index, fixed));
                continue;
            }
            let value = &mut self.registers.values[vreg];
            value.next_use = fixed.next_use;
            if value.reg == Some(reg) {
                staying |= units;
            } else {
                let from = self.place_of(vreg);
                self.moves.push(Move { vreg, from, to: Place::Reg(reg) });
                self.locked |= self.units_at(from);
                filled |= units;
            }
            if fixed.dies {
                self.registers.remove(vreg, self.file);
            }
        }
        self.doomed = destroyed | filled | staying;
        self.rescue(destroyed | filled);
        self.fill_fixed_inputs(staying);
        self.output.push(*inst);
        for &(_, result) in self.results.iter() {
            if let Constraint::Fixed(reg) = result.constraint {
                let root = self.registers.insert(Resident { vreg: result.vreg, reg, is_saved: false }, self.file).root;
                self.astray |= if self.plan.homes[root] == Some(reg) { 0 } else { self.file.units(reg) };
            }
        }
        self.after_results();
    }

    /// Makes the listed moves. The registers in `staying` have their inputs already.
    #[inline]
    fn fill_fixed_inputs(&mut self, staying: Units) {
        if !self.moves.is_empty() {
            // `InMemory` promises that its inputs are loaded from the last to the first. Other classes do not care.
            self.moves.reverse();
            self.parallel_move(self.registers.occupied | self.locked | staying);
        }
    }

    #[inline]
    fn after_results(&mut self) {
        // `InMemory` promises that its results are stored from the first to the last.
        for number in 0..self.results.len() {
            let (_, result) = self.results[number];
            self.registers.values[result.vreg].next_use = result.next_use;
            self.after_definition(result.vreg, result.dies);
        }
    }

    /// Leaves one input in its slot, if the instruction can read it there and a register would gain nothing.
    #[inline]
    fn fold_reload(&mut self, inst: &Inst, instruction: &Instruction<'_>) {
        for &(index, _) in instruction.folds {
            let index = inst.operands.start as usize + usize::from(index);
            let Operand::Virtual(Virtual { vreg, next_use, dies, .. }) = self.function.operands[index] else {
                continue;
            };
            if self.registers.location(vreg).is_some() || !self.is_defined(vreg) {
                continue;
            }
            let wants_register = !dies && self.is_worth_loading(vreg, next_use);
            let is_same = |other: &&Operand| matches!(other, Operand::Virtual(other) if other.vreg == vreg);
            if !wants_register && self.function.operands_of(inst).iter().filter(is_same).count() == 1 {
                self.function.operands[index] = Operand::Slot(self.slot_of(vreg), 0);
                self.registers.values[vreg].next_use = next_use;
                return;
            }
        }
    }

    /// Whether a value that could be read in its slot is better loaded, for its next use.
    fn is_worth_loading(&self, vreg: VReg, next_use: u32) -> bool {
        let is_soon = next_use - self.position <= SOON;
        let class = self.target.class(self.registers.values[vreg].class);
        let has_room = class.units & !(self.registers.occupied | self.reserved) != 0;
        match self.home(vreg) {
            Some(home) => self.is_vacant(home) || self.needs_home(vreg),
            None => is_soon && has_room,
        }
    }

    /// Lists the operands that need a place. Those that live in memory get their slots at once, unless they are fixed.
    #[inline]
    fn gather(&mut self, inst: &Inst) -> Needs {
        let mut needs = Needs::default();
        self.inputs.clear();
        self.results.clear();
        for index in inst.operands.range() {
            let Operand::Virtual(operand) = self.function.operands[index] else { continue };
            match (operand.constraint, operand.role) {
                (Constraint::Fixed(reg), Role::Use) => needs.fixed_inputs |= self.file.units(reg),
                (Constraint::Fixed(reg), _) => needs.fixed_results |= self.file.units(reg),
                _ if self.lives_in_memory(operand.vreg) => {
                    self.function.operands[index] = Operand::Slot(self.slot_of(operand.vreg), 0);
                    continue;
                }
                (Constraint::Tied(_), _) | (_, Role::EarlyDef) => needs.has_early_results = true,
                (Constraint::Class(_), Role::Use) => needs.has_free_inputs = true,
                _ => {}
            }
            let list = if operand.role == Role::Use { &mut self.inputs } else { &mut self.results };
            list.push((index, operand));
        }
        needs
    }

    /// The class that an operand must be in, which may be narrower than that of its value.
    #[inline]
    fn class_of(&self, operand: Virtual) -> ClassId {
        match operand.constraint {
            Constraint::Class(class) => class,
            _ => self.registers.values[operand.vreg].class,
        }
    }

    /// The register that holds a value, if it is of the class and outside `avoid`.
    #[inline]
    fn usable_location(&self, vreg: VReg, class: ClassId, avoid: Units) -> Option<Reg> {
        let is_usable =
            |&reg: &Reg| self.target.class(class).members.contains(reg) && self.file.units(reg) & avoid == 0;
        self.registers.location(vreg).filter(is_usable)
    }

    /// Settles an operand, and keeps its register from being given to another.
    #[inline]
    fn lock(&mut self, index: usize, reg: Reg) {
        self.function.operands[index] = Operand::Reg(reg);
        self.locked |= self.file.units(reg);
    }

    /// Gets each input that may be in any register of a class into one outside `avoid`.
    #[inline]
    fn load_inputs(&mut self, avoid: Units) -> Result<()> {
        // Those that are there already are locked first, so that loading the others does not evict them.
        let mut first_missing = self.inputs.len();
        for number in (0..self.inputs.len()).rev() {
            let (index, input) = self.inputs[number];
            let Constraint::Class(class) = input.constraint else { continue };
            match self.usable_location(input.vreg, class, avoid) {
                Some(reg) => self.lock(index, reg),
                None => first_missing = number,
            }
        }
        for number in first_missing..self.inputs.len() {
            let (index, input) = self.inputs[number];
            let Constraint::Class(class) = input.constraint else { continue };
            if self.function.operands[index].reg().is_some() {
                continue;
            }
            // An earlier operand may have loaded the same value.
            let reg = match self.usable_location(input.vreg, class, avoid) {
                Some(reg) => reg,
                None => {
                    let reg = self.free_register(input, class, avoid | self.locked)?;
                    self.bring(input.vreg, reg);
                    reg
                }
            };
            self.lock(index, reg);
        }
        Ok(())
    }

    /// Gives each tied input and its result one register: the input's own if it dies here, or else one with a copy.
    fn place_tied_results(&mut self, inst: &Inst) -> Result<()> {
        for number in 0..self.inputs.len() {
            let (index, input) = self.inputs[number];
            let Constraint::Tied(result_index) = input.constraint else { continue };
            let result_index = inst.operands.start as usize + usize::from(result_index);
            let Operand::Virtual(result) = self.function.operands[result_index] else { continue };
            let class = self.class_of(result);
            let mut dies = input.dies;
            for (_, twin) in self.inputs.iter().filter(|(other, twin)| *other != index && twin.vreg == input.vreg) {
                // An early result would overwrite the value before the other operand has read it, and so would the
                // other's own result.
                if result.role == Role::EarlyDef || matches!(twin.constraint, Constraint::Tied(_)) {
                    dies = false;
                    break;
                }
                dies |= twin.dies;
            }
            // If the result's home is to be had, one copy now spares one later.
            let busy = self.registers.occupied | self.doomed | self.locked;
            let goes_home = self.home(result.vreg).is_some_and(|home| self.file.units(home) & busy == 0)
                && self.needs_home(result.vreg);
            let reg = match self.usable_location(input.vreg, class, self.doomed) {
                Some(reg) if dies && !goes_home => reg,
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
    fn place_early_results(&mut self) -> Result<()> {
        for number in 0..self.results.len() {
            let (index, result) = self.results[number];
            if let Virtual { role: Role::EarlyDef, constraint: Constraint::Class(class), .. } = result
                && matches!(self.function.operands[index], Operand::Virtual(_))
            {
                let reg = self.free_register(result, class, self.locked | self.doomed)?;
                self.lock(index, reg);
            }
        }
        Ok(())
    }

    /// Adds the moves of the fixed inputs, and returns the registers of those that need none.
    #[inline]
    fn place_fixed_inputs(&mut self) -> Units {
        let mut staying = 0;
        for number in 0..self.inputs.len() {
            let (index, input) = self.inputs[number];
            let Constraint::Fixed(reg) = input.constraint else { continue };
            self.function.operands[index] = Operand::Reg(reg);
            let from = self.place_of(input.vreg);
            if from == Place::Reg(reg) {
                staying |= self.file.units(reg);
            } else {
                self.moves.push(Move { vreg: input.vreg, from, to: Place::Reg(reg) });
                self.locked |= self.units_at(from);
            }
        }
        staying
    }

    /// Frees the registers of the inputs that die here, which keep their bits, and tells the others their next uses.
    #[inline]
    fn release_inputs(&mut self) {
        for (_, input) in self.inputs.iter() {
            self.registers.values[input.vreg].next_use = input.next_use;
            if input.dies {
                self.registers.remove(input.vreg, self.file);
            }
        }
    }

    /// Gives registers to the results that have none yet, and makes all results residents.
    #[inline]
    fn place_results(&mut self) -> Result<()> {
        let settled = self.results.iter().filter_map(|&(index, _)| self.function.operands[index].reg());
        let mut taken = settled.fold(self.doomed, |all, reg| all | self.file.units(reg));
        for number in 0..self.results.len() {
            let (index, result) = self.results[number];
            let reg = match (self.function.operands[index], result.constraint) {
                (Operand::Reg(reg), _) | (_, Constraint::Fixed(reg)) => reg,
                // A pointer that a collector leaves in its slot.
                (Operand::Slot(..), _) => continue,
                _ => self.free_register(result, self.class_of(result), taken)?,
            };
            taken |= self.file.units(reg);
            self.function.operands[index] = Operand::Reg(reg);
            self.lodge(Resident { vreg: result.vreg, reg, is_saved: false });
        }
        Ok(())
    }

    /// Tells the record of a patch point which registers the code that is patched in must preserve.
    fn note_live_outs(&mut self, site: u32) {
        let recording = &mut self.function.recordings[site as usize];
        if recording.kind == SiteKind::PatchPoint {
            let is_dead = |vreg| self.results.iter().any(|(_, result)| result.vreg == vreg && result.dies);
            let live = self.registers.all(self.file).filter(|resident| !is_dead(resident.vreg));
            recording.live_outs = live.map(|resident| resident.reg).collect();
        }
    }
}
