//! The walk, within a block: a register for each operand of each instruction.

use super::Allocation;
use super::edges::Boundaries;
use super::liveness::{DEAD, Liveness, Segment, is_defined, position};
use super::moves::{Move, Moves, Place};
use super::plan::Plan;
use super::registers::{Registers, Resident, Residents};
use super::stores::Stores;
use super::webs::Webs;
use crate::error::{Fault, Result};
use crate::ir::BlockId;
use crate::ir::site::SiteKind;
use crate::mir::{Flow, Function, Inst, MachineOp, Operand, VReg, Virtual};
use crate::tables::{ClassId, Constraint, Reg, Role, Tables, Units};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

/// The memory that the walk keeps from one function to the next.
#[derive(Default)]
pub(super) struct Memory {
    registers: Registers,
    boundaries: Boundaries,
    stores: Stores,
    output: Vec<Inst>,
}

pub(super) struct Walk<'a> {
    pub function: &'a mut Function,
    pub target: &'a Tables,
    pub liveness: &'a Liveness,
    pub webs: &'a Webs,
    pub plan: &'a mut Plan,
    pub registers: &'a mut Registers,
    pub boundaries: &'a mut Boundaries,
    pub stores: &'a mut Stores,
    pub output: &'a mut Vec<Inst>,
    pub reserved: Units,
    pub block: BlockId,
    pub position: u32,
    /// How often the code being written runs.
    pub frequency: f32,
    pub at: u32,
    /// The registers that the current instruction reads or writes.
    pub locked: Units,
    /// The registers that it will destroy, to which no value may be moved for safety.
    pub doomed: Units,
}

pub(super) fn walk(
    function: &mut Function,
    target: &Tables,
    reserved: Units,
    allocation: &mut Allocation,
) -> Result<()> {
    let Allocation { liveness, webs, plan, walk: Memory { registers, boundaries, stores, output } } = allocation;
    registers.reset(function.vregs.len());
    boundaries.reset(function);
    stores.reset(function.vregs.len());
    output.clear();
    let (block, at) = (BlockId::ENTRY, function.at);
    let mut walk = Walk {
        function,
        target,
        liveness,
        webs,
        plan,
        registers,
        boundaries,
        stores,
        output,
        reserved,
        block,
        position: 0,
        frequency: 1.0,
        at,
        locked: 0,
        doomed: 0,
    };
    let mut ranges = Vec::with_capacity(walk.function.blocks.len());
    for block in walk.function.blocks.ids() {
        let (start, insts) = (walk.output.len(), walk.function.blocks[block].insts);
        walk.enter(block);
        for index in insts.range() {
            walk.position = position(block, index);
            if index + 1 == insts.end as usize {
                walk.before_branch();
            }
            walk.instruction((*walk.function.insts)[index])?;
        }
        walk.leave();
        ranges.push(List::new(start, walk.output.len()));
    }
    walk.connect_edges();
    walk.function.blocks.iter_mut().zip(ranges).for_each(|(block, range)| block.insts = range);
    walk.place_stores();
    Ok(())
}

/// The virtual operands of an instruction, each with its index in the pool.
pub(super) type Virtuals = SmallVec<[(usize, Virtual); 12]>;

impl Walk<'_> {
    fn instruction(&mut self, inst: Inst) -> Result<()> {
        let (mut operands, target) = (Virtuals::new(), self.target);
        let (mut fixed_inputs, mut fixed_results, mut is_plain) = (0, 0, true);
        self.at = inst.at;
        self.fold_reload(inst);
        for index in inst.operands.range() {
            let Operand::Virtual(operand) = self.function.operands[index] else { continue };
            match (operand.constraint, operand.role) {
                (Constraint::Fixed(reg), Role::Use) => fixed_inputs |= target.units(reg),
                (Constraint::Fixed(reg), _) => fixed_results |= target.units(reg),
                _ if self.lives_in_memory(operand.vreg) => {
                    self.function.operands[index] = Operand::Slot(self.slot_of(operand.vreg), 0);
                    continue;
                }
                (constraint, role) => is_plain &= role != Role::EarlyDef && !matches!(constraint, Constraint::Tied(_)),
            }
            operands.push((index, operand));
        }
        let destroyed = self.function.clobbers(&inst, target) | fixed_results;
        (self.locked, self.doomed) = (0, destroyed | fixed_inputs);
        // A macro may destroy registers before it reads its inputs, and an epilogue precedes a tail call.
        let site = if let Flow::Call(call) = inst.flow { self.function.transfers[call as usize].site } else { None };
        let scratch = if site.is_some() { destroyed & target.units_of(target.frame.scratch) } else { 0 };
        let unsafe_for_inputs = match inst.flow {
            Flow::Call(_) => fixed_inputs | scratch,
            Flow::TailCall(_) => self.doomed | target.conventions[self.function.convention].preserved,
            _ => self.doomed,
        };
        self.load_inputs(&operands, unsafe_for_inputs)?;
        if !is_plain {
            self.place_early_results(inst, &operands)?;
        }
        if self.doomed != 0 || site.is_some() {
            let moves =
                if site.is_some() { self.place_recorded(&mut operands, unsafe_for_inputs) } else { Moves::new() };
            self.clear_fixed_registers(&operands, destroyed, moves);
        }
        for &(_, input) in operands.iter().filter(|(_, operand)| operand.role == Role::Use) {
            match self.registers.location(input.vreg) {
                Some(_) if input.next_use == DEAD => self.registers.remove(input.vreg, target),
                Some(reg) => self.registers.resident(reg).next_use = input.next_use,
                None => {}
            }
        }
        let results = || operands.iter().filter(|(_, operand)| operand.role != Role::Use);
        let mut taken = results()
            .filter_map(|&(index, _)| self.function.operands[index].reg())
            .fold(self.doomed, |all, reg| all | target.units(reg));
        for &(index, result) in results() {
            let reg = match (self.function.operands[index], result.constraint) {
                (Operand::Reg(reg), _) | (_, Constraint::Fixed(reg)) => reg,
                _ => self.free_register(result, self.class_of(result), taken)?,
            };
            taken |= target.units(reg);
            self.function.operands[index] = Operand::Reg(reg);
            self.registers
                .insert(Resident { vreg: result.vreg, reg, is_saved: false, next_use: result.next_use }, target);
        }
        self.output.push(inst);
        if let Some(recording) = site.map(|site| &mut self.function.recordings[site as usize])
            && recording.kind == SiteKind::PatchPoint
        {
            let live = self.registers.within(Units::MAX, target).filter(|resident| resident.next_use != DEAD);
            recording.live_outs = live.map(|resident| resident.reg).collect();
        }
        for &(_, result) in results() {
            self.after_definition(result.vreg, result.next_use == DEAD);
        }
        Ok(())
    }

    /// Leaves an input in its slot, if the instruction can read it there and no use soon follows.
    #[inline]
    fn fold_reload(&mut self, inst: Inst) {
        const SOON: u32 = 16;
        let (MachineOp::Inst(opcode), Flow::Plain) = (inst.op, inst.flow) else { return };
        for &(index, _) in self.target.instruction(opcode).folds {
            let (operands, index) = (self.function.operands_of(&inst), usize::from(index));
            let Operand::Virtual(Virtual { vreg, next_use, .. }) = operands[index] else { continue };
            let is_same = |other: &&Operand| matches!(other, Operand::Virtual(other) if other.vreg == vreg);
            if self.registers.location(vreg).is_none()
                && is_defined(self.function, vreg)
                && (next_use == DEAD || self.plan.homes[vreg].is_none() && next_use.abs_diff(self.position) > SOON)
                && operands.iter().filter(is_same).count() == 1
            {
                self.function.operands[inst.operands.start as usize + index] = Operand::Slot(self.slot_of(vreg), 0);
                return;
            }
        }
    }

    pub fn lives_in_memory(&self, vreg: VReg) -> bool {
        self.target.class(self.function.vregs[vreg].class).units == 0
    }

    fn class_of(&self, operand: Virtual) -> ClassId {
        if let Constraint::Class(class) = operand.constraint { class } else { self.function.vregs[operand.vreg].class }
    }

    /// Gets each input that may be in any register of its class into one.
    #[inline]
    fn load_inputs(&mut self, operands: &Virtuals, avoid: Units) -> Result<()> {
        let inputs = || {
            operands
                .iter()
                .filter(|(_, operand)| operand.role == Role::Use && matches!(operand.constraint, Constraint::Class(_)))
        };
        let mut all_there = true;
        for &(index, input) in inputs() {
            match self.usable_location(input, avoid) {
                Some(reg) => self.lock(index, reg),
                None => all_there = false,
            }
        }
        for &(index, input) in inputs().filter(|_| !all_there) {
            if self.function.operands[index].reg().is_some() {
                continue;
            }
            let reg = match self.usable_location(input, avoid) {
                Some(reg) => reg,
                None => {
                    let reg = self.free_register(input, self.class_of(input), avoid | self.locked)?;
                    self.bring(input.vreg, reg, input.next_use);
                    reg
                }
            };
            self.lock(index, reg);
        }
        Ok(())
    }

    #[inline]
    fn usable_location(&self, input: Virtual, avoid: Units) -> Option<Reg> {
        let is_usable = |&reg: &Reg| {
            self.target.class(self.class_of(input)).members.contains(reg) && self.target.units(reg) & avoid == 0
        };
        self.registers.location(input.vreg).filter(is_usable)
    }

    #[inline]
    fn lock(&mut self, index: usize, reg: Reg) {
        self.function.operands[index] = Operand::Reg(reg);
        self.locked |= self.target.units(reg);
    }

    /// Makes a free register the one that holds a value.
    pub fn bring(&mut self, vreg: VReg, reg: Reg, next_use: u32) {
        let is_saved = self.registers.location(vreg).is_none_or(|old| self.registers.resident(old).is_saved);
        self.copy_into(vreg, reg);
        self.registers.remove(vreg, self.target);
        self.registers.insert(Resident { vreg, reg, is_saved, next_use }, self.target);
    }

    /// Results that are tied to an input, or written early, need their registers before the inputs die.
    fn place_early_results(&mut self, inst: Inst, operands: &Virtuals) -> Result<()> {
        for &(index, input) in operands {
            let Constraint::Tied(result) = input.constraint else { continue };
            let result_index = inst.operands.start as usize + usize::from(result);
            let Operand::Virtual(result) = self.function.operands[result_index] else { continue };
            let (class, home) = (self.class_of(result), self.plan.homes[result.vreg]);
            let home_is_free = home.is_some_and(|home| {
                self.target.units(home) & (self.registers.occupied | self.doomed | self.locked) == 0
            });
            let is_shared = operands.iter().any(|&(other, operand)| other != index && operand.vreg == input.vreg);
            let is_expendable = input.next_use == DEAD && !(is_shared && result.role == Role::EarlyDef);
            let reused = self.usable_location(Virtual { constraint: Constraint::Class(class), ..input }, self.doomed);
            let reg = match reused.filter(|&reg| is_expendable && (home == Some(reg) || !home_is_free)) {
                Some(reg) => reg,
                None => {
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
        for &(index, result) in operands.iter().filter(|(_, operand)| operand.role == Role::EarlyDef) {
            if let (Operand::Virtual(_), Constraint::Class(class)) = (self.function.operands[index], result.constraint)
            {
                let reg = self.free_register(result, class, self.locked | self.doomed)?;
                self.lock(index, reg);
            }
        }
        Ok(())
    }

    /// Rescues what the instruction would destroy, and moves the fixed inputs into their registers.
    fn clear_fixed_registers(&mut self, operands: &Virtuals, destroyed: Units, mut moves: Moves) {
        for &(index, input) in operands.iter().filter(|(_, operand)| operand.role == Role::Use) {
            if let Constraint::Fixed(reg) = input.constraint {
                moves.push(Move { vreg: input.vreg, from: self.place_of(input.vreg), to: Place::Reg(reg) });
                self.function.operands[index] = Operand::Reg(reg);
                self.locked |= self.registers.location(input.vreg).map_or(0, |source| self.target.units(source));
            }
        }
        let endangered: Residents = self.registers.within(self.doomed, self.target).collect();
        for resident in endangered {
            let input = operands.iter().find(|(_, operand)| operand.vreg == resident.vreg).map(|&(_, operand)| operand);
            let is_in_place =
                moves.iter().any(|each| each.vreg == resident.vreg && each.to == Place::Reg(resident.reg));
            match input.map_or(resident.next_use, |input| input.next_use) {
                DEAD => self.registers.remove(resident.vreg, self.target),
                _ if is_in_place && self.target.units(resident.reg) & destroyed == 0 => {}
                next_use => self.displace(Resident { next_use, ..resident }),
            }
        }
        // Registers that are the top of a stack are loaded from the deepest up.
        moves.reverse();
        self.parallel_move(&mut moves, self.registers.occupied | self.locked);
    }

    /// Empties a value's register: it moves to another if one is free, and else to its slot.
    fn displace(&mut self, resident: Resident) {
        let (vreg, avoid) = (resident.vreg, self.registers.occupied | self.locked | self.doomed);
        let home = self.plan.homes[vreg].filter(|&home| self.target.units(home) & avoid == 0);
        let other = || {
            self.unplanned_register(self.function.vregs[vreg].class, avoid, resident.next_use)
                .filter(|_| !resident.is_saved)
        };
        match home.filter(|_| is_defined(self.function, vreg)).or_else(other) {
            Some(reg) => self.bring(vreg, reg, resident.next_use),
            None => {
                self.save(resident);
                self.registers.remove(vreg, self.target);
            }
        }
    }

    /// A register that is no value's home from here to `until`, and that no call destroys by then.
    fn unplanned_register(&self, class: ClassId, avoid: Units, until: u32) -> Option<Reg> {
        const HORIZON: u32 = 256;
        let segment = [Segment {
            start: self.position,
            end: until.clamp(self.position + 1, self.position + HORIZON).min(self.boundaries.end),
        }];
        let clobbered = if self.plan.calls_within(&segment) > 0.0 { self.plan.call_clobbers } else { 0 };
        let avoid = avoid | self.reserved | clobbered | !self.plan.paid_for;
        let is_free = |&reg: &Reg| {
            self.target.units(reg) & avoid == 0 && self.plan.taken.is_free(self.target.units(reg), &segment)
        };
        self.target.class(class).order.iter().copied().find(is_free)
    }

    /// A register of the class, outside `avoid`, emptied for an operand.
    #[inline]
    fn free_register(&mut self, operand: Virtual, class: ClassId, avoid: Units) -> Result<Reg> {
        let is_allowed =
            |&home: &Reg| self.target.units(home) & avoid == 0 && self.target.class(class).members.contains(home);
        match self.plan.homes[operand.vreg].filter(is_allowed) {
            Some(home) if self.target.units(home) & self.registers.occupied == 0 => Ok(home),
            home => self.make_room(operand, class, avoid, home),
        }
    }

    fn make_room(&mut self, operand: Virtual, class: ClassId, avoid: Units, home: Option<Reg>) -> Result<Reg> {
        let (target, busy) = (self.target, avoid | self.registers.occupied);
        let until = if operand.next_use >= super::liveness::FAR { 0 } else { operand.next_use };
        let home = home.filter(|&home| target.units(home) & self.locked & self.registers.occupied == 0);
        if home.is_none()
            && let Some(reg) = self
                .unplanned_register(class, busy, until)
                .or_else(|| self.unplanned_register(class, busy, self.position + 2))
        {
            return Ok(reg);
        }
        // The cheapest to empty: what is used last, and is saved already or has no claim to a home.
        let cost = |&reg: &Reg| {
            let of_resident = |resident: Resident| {
                let claim = if !is_defined(self.function, resident.vreg) {
                    0.25
                } else if self.plan.homes[resident.vreg] == Some(resident.reg) {
                    4.0
                } else {
                    1.0
                };
                let distance = resident.next_use.wrapping_sub(self.position).min(1 << 10) as f32;
                claim * if resident.is_saved { 1.0 } else { 1.5 } * (0.01 + 1.0 / (distance + 1.0))
            };
            let first_use = if target.units(reg) & !self.plan.paid_for != 0 { 0.02 / self.frequency } else { 0.0 };
            self.registers.within(target.units(reg), target).map(of_resident).sum::<f32>() + first_use
        };
        let allowed =
            target.class(class).order.iter().copied().filter(|&reg| target.units(reg) & (avoid | self.reserved) == 0);
        let Some(reg) = home
            .or_else(|| allowed.map(|reg| (cost(&reg), reg)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, reg)| reg))
        else {
            return Err(Fault::new(
                self.at,
                format!("this needs more registers of the class `{}` than there are", target.class(class).name),
            ));
        };
        let (doomed, evicted): (_, Residents) =
            (self.doomed, self.registers.within(target.units(reg), target).collect());
        self.doomed |= target.units(reg) | avoid;
        evicted.into_iter().for_each(|resident| self.displace(resident));
        self.doomed = doomed;
        self.plan.paid_for |= target.units(reg);
        Ok(reg)
    }
}
