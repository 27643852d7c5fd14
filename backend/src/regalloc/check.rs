//! Proves an allocation by running it on symbols.
//!
//! The checker tracks which values each register and slot holds on all paths, and demands that each
//! operand finds its value where the allocator put it. It trusts nothing of the allocator's, but
//! uses its live-in sets to forget what cannot matter.

use super::Allocation;
use crate::error::{Fault, Result};
use crate::ir::{BlockId, EdgeId, SlotId};
use crate::mir::{Flow, Function, Inst, MachineOp, Operand, Origin, VReg, Virtual};
use crate::tables::{ClassId, Constraint, Reg, Role, Tables, Units};
use std::collections::BTreeSet;
use tablesmith_mc::id::IdVec;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Reg(Reg),
    Slot(SlotId),
    /// Where a slot has one of the parts of the register that was stored in it.
    Part(SlotId, usize),
    /// An undefined value is wherever one looks for it.
    Everywhere,
}

/// Which places hold which values.
type Facts = BTreeSet<(Place, VReg)>;

fn place(operand: Operand) -> Option<Place> {
    match operand {
        Operand::Reg(reg) => Some(Place::Reg(reg)),
        Operand::Slot(slot, _) => Some(Place::Slot(slot)),
        _ => None,
    }
}

fn values_in(facts: &Facts, place: Place) -> Vec<VReg> {
    facts.range((place, VReg(0))..=(place, VReg(u32::MAX))).map(|fact| fact.1).collect()
}

struct Checker<'a> {
    function: &'a Function,
    target: &'a Tables,
    /// The operands as they were before allocation.
    original: &'a [Operand],
    reserved: Units,
    allocation: &'a Allocation,
    /// The blocks that were there before allocation.
    blocks: usize,
}

/// What the checker must know of a function before its allocation.
pub(crate) struct Before {
    operands: Vec<Operand>,
    blocks: usize,
}

impl Before {
    pub fn of(function: &Function) -> Self {
        Self { operands: function.operands.clone(), blocks: function.blocks.len() }
    }
}

pub(crate) fn check(
    function: &Function,
    target: &Tables,
    reserved: Units,
    allocation: &Allocation,
    before: &Before,
) -> Result<()> {
    let (original, blocks) = (&before.operands, before.blocks);
    let checker = Checker { function, target, original, reserved, allocation, blocks };
    let mut entries = IdVec::<BlockId, Option<Facts>>::default();
    entries.reset(function.blocks.len(), None);
    entries[BlockId::ENTRY] = Some(Facts::new());
    let mut pending = BTreeSet::from([(BlockId::ENTRY, BlockId::ENTRY)]);
    // In rounds. Going back to each loop's header at once would walk inner loops again for every outer one.
    let mut latest = (BlockId::ENTRY, BlockId::ENTRY);
    while let Some(&(rank, block)) = pending.range(latest..).next().or(pending.first()) {
        pending.remove(&(rank, block));
        latest = (rank, block);
        let mut facts = entries[block].clone().unwrap_or_default();
        for inst in function.insts_of(block) {
            let explain = |cause| {
                Fault::internal(
                    inst.at,
                    "regalloc",
                    format_args!("`{}` in block{} {cause}", function.show_inst(inst, target), block.0),
                )
            };
            checker.step(inst, &mut facts).map_err(explain)?;
        }
        for edge in function.blocks[block].edges.ids::<EdgeId>() {
            let (to, arriving) = (function.edges[edge].to, checker.follow(edge, &facts));
            let met = entries[to].as_ref().map_or_else(|| arriving.clone(), |old| meet(old, &arriving));
            if entries[to].as_ref() != Some(&met) {
                entries[to] = Some(met);
                // A block on an edge is walked right after the block that it comes from.
                pending.insert((if (to.0 as usize) < blocks { to } else { rank }, to));
            }
        }
    }
    Ok(())
}

fn meet(a: &Facts, b: &Facts) -> Facts {
    let holds =
        |facts: &Facts, fact: &(Place, VReg)| facts.contains(fact) || facts.contains(&(Place::Everywhere, fact.1));
    a.union(b).filter(|fact| holds(a, fact) && holds(b, fact)).copied().collect()
}

impl Checker<'_> {
    fn follow(&self, edge: EdgeId, facts: &Facts) -> Facts {
        let (function, edge) = (self.function, self.function.edges[edge]);
        if edge.to.0 as usize >= self.blocks {
            return facts.clone();
        }
        let live = self.allocation.liveness.live_in.of(edge.to);
        let matters = |vreg: VReg| {
            live.binary_search_by_key(&vreg, |live| live.0).is_ok()
                || !matches!(function.vregs[vreg].origin, Origin::Defined)
        };
        let mut arriving: Facts = facts.iter().filter(|fact| matters(fact.1)).copied().collect();
        let pairs =
            function.values[edge.args.range()].iter().zip(&function.values[function.blocks[edge.to].params.range()]);
        let by_value: BTreeSet<_> =
            facts.iter().filter(|_| !edge.args.is_empty()).map(|&(place, vreg)| (vreg, place)).collect();
        for (&arg, &param) in pairs {
            arriving.extend(
                by_value.range((arg, Place::Reg(Reg(0)))..=(arg, Place::Everywhere)).map(|&(_, place)| (place, param)),
            );
            arriving
                .extend(matches!(function.vregs[arg].origin, Origin::Undefined).then_some((Place::Everywhere, param)));
        }
        arriving
    }

    fn destroy(&self, facts: &mut Facts, units: Units) {
        let in_registers = facts.range(..(Place::Slot(SlotId(0)), VReg(0)));
        let lost: Vec<_> = in_registers
            .filter(|fact| matches!(fact.0, Place::Reg(reg) if self.target.units(reg) & units != 0))
            .copied()
            .collect();
        lost.iter().for_each(|fact| _ = facts.remove(fact));
    }

    fn write(&self, facts: &mut Facts, place: Place, values: Vec<VReg>) {
        match place {
            Place::Reg(reg) => self.destroy(facts, self.target.units(reg)),
            Place::Slot(slot) => {
                let parts = facts.range((Place::Part(slot, 0), VReg(0))..(Place::Part(slot, usize::MAX), VReg(0)));
                let whole = values_in(facts, place).into_iter().map(|vreg| (place, vreg));
                let lost: Vec<_> = parts.copied().chain(whole).collect();
                lost.iter().for_each(|fact| _ = facts.remove(fact));
            }
            Place::Part(..) | Place::Everywhere => {}
        }
        facts.extend(values.into_iter().map(|vreg| (place, vreg)));
    }

    /// A register that is stored whole takes along the values in its parts, and a reload brings them back.
    fn moved_parts(&self, facts: &Facts, from: Place, to: Place, class: ClassId) -> Vec<(Place, VReg)> {
        let ((Place::Reg(reg), Place::Slot(slot)) | (Place::Slot(slot), Place::Reg(reg))) = (from, to) else {
            return Vec::new();
        };
        let register = self.target.register(reg);
        let parts = register.parts.iter().enumerate().filter(|_| register.class == Some(class));
        let moved = parts.flat_map(|(index, &part)| {
            let (inside, stored) = (Place::Reg(part), Place::Part(slot, index));
            let (from, to) = if from == Place::Reg(reg) { (inside, stored) } else { (stored, inside) };
            values_in(facts, from).into_iter().map(move |vreg| (to, vreg))
        });
        moved.collect()
    }

    fn step(&self, inst: &Inst, facts: &mut Facts) -> std::result::Result<(), String> {
        let operands = self.function.operands_of(inst);
        let Some(original) = self.original.get(inst.operands.range()) else {
            let (to, from, class) = match (inst.op, inst.flow) {
                (_, Flow::Constant(vreg)) => {
                    return place(operands[0])
                        .map(|to| self.write(facts, to, vec![vreg]))
                        .ok_or("has no register".to_owned());
                }
                (MachineOp::Copy(class) | MachineOp::Reload(class), _) => (operands[0], operands[1], class),
                (MachineOp::Spill(class), _) => (operands[1], operands[0], class),
                _ if operands.is_empty() => return Ok(()),
                _ => return Err("is no move, and was not there before".to_owned()),
            };
            let (to, from) = place(to).zip(place(from)).ok_or("moves something that is no place")?;
            let mut values = values_in(facts, from);
            values.retain(|&vreg| {
                self.target.class(self.function.vregs[vreg].class).size <= self.target.class(class).size
            });
            let parts = self.moved_parts(facts, from, to, class);
            self.write(facts, to, values);
            facts.extend(parts);
            return Ok(());
        };
        let mut original: smallvec::SmallVec<[Operand; 12]> = original.into();
        let is_commutable = matches!(inst.op, MachineOp::Inst(opcode) if self.target.instruction(opcode).commutable);
        if let [_, Operand::Virtual(first), Operand::Virtual(second), ..] = &mut original[..]
            && is_commutable
            && [(1, second.vreg), (2, first.vreg)]
                .iter()
                .all(|&(index, vreg)| place(operands[index]).is_some_and(|place| facts.contains(&(place, vreg))))
        {
            std::mem::swap(&mut first.vreg, &mut second.vreg);
        }
        let virtuals = || {
            original
                .iter()
                .zip(operands)
                .filter_map(|(old, &new)| if let Operand::Virtual(old) = *old { Some((old, new)) } else { None })
        };
        for (old, new) in virtuals() {
            let place = place(new)
                .filter(|_| self.satisfies(old, new, operands) || self.is_folded(inst, new))
                .ok_or(format!("breaks the constraint of v{}", old.vreg.0))?;
            if old.role == Role::Use
                && !facts.contains(&(place, old.vreg))
                && !facts.contains(&(Place::Everywhere, old.vreg))
            {
                return Err(format!("does not find v{}", old.vreg.0));
            }
        }
        let units = |operand: Operand| operand.reg().map_or(0, |reg| self.target.units(reg));
        let clobbers = self.function.clobbers(inst, self.target);
        let early = virtuals()
            .filter(|(old, _)| old.role == Role::EarlyDef)
            .fold(if inst.flow == Flow::Plain { clobbers } else { 0 }, |all, (_, new)| all | units(new));
        if virtuals().any(|(old, new)| {
            old.role == Role::Use && matches!(old.constraint, Constraint::Class(_)) && units(new) & early != 0
        }) {
            return Err("reads a register that it destroys first".to_owned());
        }
        self.destroy(facts, clobbers);
        for (old, new) in virtuals().filter(|(old, _)| old.role != Role::Use) {
            // Old copies of it, from an earlier turn of a loop, died on the way in: it is not live there.
            place(new).into_iter().for_each(|place| self.write(facts, place, vec![old.vreg]));
        }
        Ok(())
    }

    fn is_folded(&self, inst: &Inst, new: Operand) -> bool {
        let (MachineOp::Inst(opcode), Operand::Slot(..)) = (inst.op, new) else { return false };
        let mut folds = self.target.instruction(opcode).folds.iter();
        folds.any(|fold| self.function.operands_of(inst)[usize::from(fold.0)] == new)
    }

    fn satisfies(&self, old: Virtual, new: Operand, operands: &[Operand]) -> bool {
        match (old.constraint, new) {
            (Constraint::Class(class), Operand::Reg(reg)) => {
                self.target.class(class).members.contains(reg) && self.target.units(reg) & self.reserved == 0
            }
            (Constraint::Class(class), _) => self.target.class(class).units == 0,
            (Constraint::Fixed(reg), _) => new == Operand::Reg(reg),
            (Constraint::Slot | Constraint::InPlace { registers: false }, _) => new.reg().is_none(),
            (Constraint::Anywhere | Constraint::InPlace { .. }, _) => true,
            (Constraint::Tied(result), _) => new == operands[usize::from(result)],
        }
    }
}
