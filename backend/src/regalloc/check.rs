//! Proves an allocation by running it on symbols.
//!
//! The checker tracks which values each register and slot holds on all paths, and demands that each operand finds its
//! value where the allocator put it. It trusts nothing of the allocator's, but uses its live-in sets and its choice of
//! places to forget what cannot matter. Else hundreds of equal values would each be known to lie in hundreds of slots.

use super::allocation::Allocation;
use super::facts::{Fact, Facts, Place};
use super::liveness::Liveness;
use super::lives::{Kind, Lives};
use super::parked::Parked;
use super::walk::Memory;
use crate::error::{Fault, Result};
use crate::ir::{BlockId, EdgeId};
use crate::mir::{Edge, Flow, Function, Inst, MachineOp, Operand, Origin, VReg, Virtual};
use crate::tables::{ClassId, Constraint, Role, Tables, Units};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use tablesmith_mc::id::{Id, IdVec};

/// What the checker must know of a function before its allocation.
///
/// The allocator appends to both pools, so whatever lies beyond these is its own.
pub(crate) struct Before {
    operands: Vec<Operand>,
    blocks: usize,
}

impl Before {
    pub fn of(function: &Function) -> Self {
        Self { operands: function.resolved_operands(), blocks: function.blocks.len() }
    }
}

/// A block that must be walked, or walked again. They sort into the order of a round.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    /// The block itself, or for one on an edge, the block that the edge comes from.
    rank: BlockId,
    block: BlockId,
}

/// An operand as selection made it, and what the allocator put in its place.
#[derive(Clone, Copy)]
struct Assignment {
    old: Virtual,
    new: Operand,
}

/// What is wrong with an instruction, as the end of a sentence about it.
type Verdict = std::result::Result<(), String>;

struct Checker<'a> {
    function: &'a Function,
    target: &'a Tables,
    reserved: Units,
    lives: &'a Lives,
    liveness: &'a Liveness,
    memory: &'a Memory,
    parked: Parked,
    before: &'a Before,
}

/// Fails at an instruction that may not find its values, or that breaks a constraint.
pub(crate) fn check(
    function: &Function,
    target: &Tables,
    reserved: Units,
    allocation: &Allocation,
    before: &Before,
) -> Result<()> {
    let lives = &allocation.survey.lives;
    let Allocation { liveness, memory, .. } = allocation;
    let parked = Parked::of(lives, &memory.spills);
    let checker = Checker { function, target, reserved, lives, liveness, memory, parked, before };
    let mut entries = IdVec::<BlockId, Option<Facts>>::default();
    entries.reset(function.blocks.len(), None);
    entries[BlockId::ENTRY] = Some(Facts::default());
    let mut latest = Visit { rank: BlockId::ENTRY, block: BlockId::ENTRY };
    let mut pending = BTreeSet::from([latest]);
    // In rounds. Going back to each loop's header at once would walk inner loops again for every outer one.
    while let Some(&visit) = pending.range(latest..).next().or(pending.first()) {
        pending.remove(&visit);
        latest = visit;
        let mut facts = entries[visit.block].clone().unwrap_or_default();
        checker.walk(visit, &mut facts)?;
        for edge in function.blocks[visit.block].edges.ids::<EdgeId>() {
            let edge = &function.edges[edge];
            checker.check_parked(visit, edge, &facts)?;
            let mut arriving = checker.follow(edge, &facts);
            if let Some(known) = &entries[edge.to] {
                arriving = known.meet(&arriving);
                if arriving == *known {
                    continue;
                }
            }
            entries[edge.to] = Some(arriving);
            let rank = if checker.is_on_edge(edge.to) { visit.rank } else { edge.to };
            pending.insert(Visit { rank, block: edge.to });
        }
    }
    Ok(())
}

impl Checker<'_> {
    /// Whether the allocator added the block, for the moves on an edge.
    fn is_on_edge(&self, block: BlockId) -> bool {
        block.index() >= self.before.blocks
    }

    fn walk(&self, Visit { rank, block }: Visit, facts: &mut Facts) -> Result<()> {
        // An edge writes the slots of its destination's parameters, so those are followed through it one by one.
        let mut own = [rank; 2];
        if self.is_on_edge(block) {
            own[1] = self.function.edges[EdgeId(self.function.blocks[block].edges.start)].to;
            facts.0.extend(self.parked.defined_in(own[1]).filter(|_| own[1] != rank));
        }
        for inst in self.function.insts_of(block) {
            let lodged = self.parked.named_by(self.function.operands_of(inst), own);
            facts.0.extend(&lodged);
            let mut verdict = match self.before.operands.get(inst.operands.range()) {
                Some(original) => self.step_original(inst, original, facts),
                None => self.step_inserted(inst, facts),
            };
            if let Some((_, vreg)) = lodged.iter().find(|&&(place, vreg)| !facts.finds(place, vreg)) {
                verdict = Err(format!("overwrites the parked v{}", vreg.0));
            }
            if let Err(cause) = verdict {
                let shown = self.function.show_inst(inst, self.target);
                return Err(Fault::internal(
                    inst.at,
                    "regalloc",
                    format_args!("`{shown}` in block{} {cause}", block.0),
                ));
            }
        }
        Ok(())
    }

    /// Fails if an edge leaves a block before its parked values are in their slots.
    fn check_parked(&self, visit: Visit, edge: &Edge, facts: &Facts) -> Result<()> {
        if !self.is_on_edge(edge.to)
            && edge.to != visit.rank
            && let Some(vreg) = self.parked.missing(visit.rank, facts)
        {
            let cause = format_args!("block{} does not store the parked v{}", visit.rank.0, vreg.0);
            return Err(Fault::internal(self.function.blocks[visit.rank].ends_at, "regalloc", cause));
        }
        Ok(())
    }

    /// What holds at the far end of an edge: what is live there, and each parameter where its argument has been put.
    fn follow(&self, edge: &Edge, facts: &Facts) -> Facts {
        if self.is_on_edge(edge.to) {
            return facts.clone();
        }
        let function = self.function;
        let own_slot = |vreg: VReg| self.memory.spills.slot(self.lives.root(vreg)).map(Place::Slot);
        let matters = |&(place, vreg): &Fact| {
            let life = &self.lives.all[vreg];
            (self.liveness.is_live_in(life.number, edge.to) || life.kind == Kind::Made)
                && (matches!(place, Place::Reg(_) | Place::Everywhere) || Some(place) == own_slot(vreg))
        };
        let mut arriving: BTreeSet<Fact> = facts.0.iter().copied().filter(matters).collect();
        let params = &function.values[function.blocks[edge.to].params.range()];
        for (&arg, &param) in function.values[edge.args.range()].iter().zip(params) {
            let register = self.memory.registers.values[param].defined_in.map(Place::Reg);
            let places = [register, own_slot(param), Some(Place::Everywhere)].into_iter().flatten();
            arriving.extend(places.filter(|&place| facts.contains(place, arg)).map(|place| (place, param)));
            // A parked parameter that is passed to itself stays where it is.
            if arg == param && !self.is_on_edge(edge.from) && edge.from != edge.to {
                arriving.extend(self.parked.defined_in(edge.to).filter(|&(_, vreg)| vreg == param));
            }
            if let Origin::Undefined = function.vregs[arg].origin {
                arriving.insert((Place::Everywhere, param));
            }
        }
        Facts(arriving)
    }

    /// Runs an instruction that the allocator added, which must make a constant or be a move.
    fn step_inserted(&self, inst: &Inst, facts: &mut Facts) -> Verdict {
        let operands = self.function.operands_of(inst);
        match (inst.op, inst.flow) {
            (_, Flow::Constant(vreg)) => {
                facts.write(Place::of(operands[0]).ok_or("has no register")?, &[vreg], self.target);
                Ok(())
            }
            (MachineOp::Copy(class) | MachineOp::Reload(class), _) => {
                self.step_move(operands[1], operands[0], class, facts)
            }
            (MachineOp::Spill(class), _) => self.step_move(operands[0], operands[1], class, facts),
            _ if operands.is_empty() => Ok(()),
            _ => Err("is no move, and was not there before".to_owned()),
        }
    }

    fn step_move(&self, from: Operand, to: Operand, class: ClassId, facts: &mut Facts) -> Verdict {
        let (Some(from), Some(to)) = (Place::of(from), Place::of(to)) else {
            return Err("moves something that is no place".to_owned());
        };
        // A move of a narrower class would lose a part of the value.
        let size = |class: ClassId| self.target.class(class).size;
        let is_carried = |&vreg: &VReg| size(self.function.vregs[vreg].class) <= size(class);
        let values: Vec<VReg> = facts.values_in(from).filter(is_carried).collect();
        let parts = self.moved_parts(facts, from, to, class);
        facts.write(to, &values, self.target);
        facts.0.extend(parts);
        Ok(())
    }

    /// A register that is stored whole takes along the values in its parts, and a reload brings them back.
    fn moved_parts(&self, facts: &Facts, from: Place, to: Place, class: ClassId) -> Vec<Fact> {
        let mut moved = Vec::new();
        if let (Place::Reg(reg), Place::Slot(slot)) | (Place::Slot(slot), Place::Reg(reg)) = (from, to)
            && self.target.register(reg).class == Some(class)
        {
            for (index, &part) in self.target.register(reg).parts.iter().enumerate() {
                let mut source = Place::Reg(part);
                let mut destination = Place::Part(slot, index);
                if to == Place::Reg(reg) {
                    std::mem::swap(&mut source, &mut destination);
                }
                moved.extend(facts.values_in(source).map(|vreg| (destination, vreg)));
            }
        }
        moved
    }

    /// Checks and runs an instruction that was there before allocation, with the operands `original`.
    fn step_original(&self, inst: &Inst, original: &[Operand], facts: &mut Facts) -> Verdict {
        let assignments = self.assignments(inst, original, facts);
        for &Assignment { old, new } in &assignments {
            let is_allowed = self.satisfies(inst, old.constraint, new) || self.is_folded(inst, new);
            let Some(place) = Place::of(new).filter(|_| is_allowed) else {
                return Err(format!("breaks the constraint of v{}", old.vreg.0));
            };
            if old.role == Role::Use && !facts.finds(place, old.vreg) {
                return Err(format!("does not find v{}", old.vreg.0));
            }
        }
        if self.breaks_a_run(inst) {
            return Err("has a run of registers that are not in a row".to_owned());
        } else if self.destroys_an_input(inst, &assignments) {
            return Err("reads a register that it destroys first".to_owned());
        }
        facts.destroy(self.function.clobbers(inst, self.target), self.target);
        for &Assignment { old, new } in &assignments {
            // Old copies of a result, from an earlier turn of a loop, died on the way in: it is not live there.
            if old.role != Role::Use
                && let Some(place) = Place::of(new)
            {
                facts.write(place, &[old.vreg], self.target);
            }
        }
        Ok(())
    }

    /// Pairs each virtual operand with its place. A commutable instruction may find its first two inputs swapped.
    fn assignments(&self, inst: &Inst, original: &[Operand], facts: &Facts) -> SmallVec<[Assignment; 12]> {
        let operands = self.function.operands_of(inst);
        let mut original = SmallVec::<[Operand; 12]>::from_slice(original);
        let is_at = |index: usize, vreg| Place::of(operands[index]).is_some_and(|place| facts.finds(place, vreg));
        if let MachineOp::Inst(opcode) = inst.op
            && self.target.instruction(opcode).commutable
            && let [_, Operand::Virtual(first), Operand::Virtual(second), ..] = &mut original[..]
            && is_at(1, second.vreg)
            && is_at(2, first.vreg)
        {
            std::mem::swap(&mut first.vreg, &mut second.vreg);
        }
        let assignment = |(&old, &new): (&Operand, &Operand)| match old {
            Operand::Virtual(old) => Some(Assignment { old, new }),
            _ => None,
        };
        original.iter().zip(operands).filter_map(assignment).collect()
    }

    fn breaks_a_run(&self, inst: &Inst) -> bool {
        let MachineOp::Inst(opcode) = inst.op else { return false };
        let operands = self.function.operands_of(inst);
        let number = |index: usize| operands[index].reg().map(|reg| self.target.register(reg).encoding);
        self.target.instruction(opcode).runs().any(|(first, later)| {
            (1..).zip(later).any(|(step, index)| number(index) != number(first).map(|first| first + step))
        })
    }

    /// Whether an input that could have been in any register is in one that may be written before it is read.
    fn destroys_an_input(&self, inst: &Inst, assignments: &[Assignment]) -> bool {
        let units = |each: &Assignment| each.new.reg().map_or(0, |reg| self.target.units(reg));
        // A call reads its inputs before it destroys anything, but a macro need not.
        let clobbered = match inst.flow {
            Flow::Plain => self.function.clobbers(inst, self.target),
            Flow::Assembly(assembly) => self.function.assemblies[assembly as usize].clobbers,
            _ => 0,
        };
        let early_results = assignments.iter().filter(|each| each.old.role == Role::EarlyDef);
        let written = early_results.fold(clobbered, |all, each| all | units(each));
        assignments.iter().any(|each| {
            each.old.role == Role::Use
                && matches!(each.old.constraint, Constraint::Class(_))
                && units(each) & written != 0
        })
    }

    /// Whether an operand is a slot that the instruction can read in place of a register.
    fn is_folded(&self, inst: &Inst, new: Operand) -> bool {
        let (MachineOp::Inst(opcode), Operand::Slot(..)) = (inst.op, new) else { return false };
        let operands = self.function.operands_of(inst);
        self.target.instruction(opcode).folds.iter().any(|&(index, _)| operands[usize::from(index)] == new)
    }

    fn satisfies(&self, inst: &Inst, constraint: Constraint, new: Operand) -> bool {
        match (constraint, new) {
            (Constraint::Class(class), Operand::Reg(reg)) => {
                self.target.class(class).members.contains(reg) && self.target.units(reg) & self.reserved == 0
            }
            (Constraint::Class(class), _) => self.target.class(class).lives_in_memory(),
            (Constraint::Fixed(reg), _) => new == Operand::Reg(reg),
            (Constraint::Slot | Constraint::InPlace { registers: false }, _) => new.reg().is_none(),
            (Constraint::Anywhere | Constraint::InPlace { .. }, _) => true,
            (Constraint::Tied(result), _) => new == self.function.operands_of(inst)[usize::from(result)],
        }
    }
}
