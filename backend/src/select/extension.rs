//! Drops extensions of values whose upper bits are right already.

use super::resolve;
use crate::id::{Groups, Id, IdVec, List};
use crate::ir::{BlockId, EdgeId};
use crate::mir::{Function, Inst, InstId, MachineOp, Operand, Origin, VReg};
use crate::tables::{Role, Tables, Upper};

/// A register is the sign extension of its low `sign` bits, and the zero extension of its low `zero`.
#[derive(Clone, Copy)]
struct Known {
    sign: u8,
    zero: u8,
}

impl Known {
    const NOTHING: Self = Self { sign: u8::MAX, zero: u8::MAX };
    const ZERO: Self = Self { sign: 1, zero: 0 };

    fn signed(bits: u8) -> Self {
        Self { sign: bits, ..Self::NOTHING }
    }

    fn unsigned(bits: u8) -> Self {
        Self { sign: bits.saturating_add(1), zero: bits }
    }

    fn of(value: i64) -> Self {
        match value {
            0.. => Self::unsigned(64 - value.leading_zeros() as u8),
            _ => Self::signed(65 - value.leading_ones() as u8),
        }
    }

    fn either(self, other: Self) -> Self {
        Self { sign: self.sign.max(other.sign), zero: self.zero.max(other.zero) }
    }
}

#[derive(Clone, Copy)]
enum Definition {
    Unknown,
    Argument(Known),
    Inst(InstId),
    Param(BlockId, u32),
}

#[derive(Default)]
pub(super) struct Extensions {
    arguments: Vec<(VReg, Known)>,
    definitions: IdVec<VReg, Definition>,
    edges_into: Groups<EdgeId>,
    /// The parameters that the current question has reached.
    assumed: Vec<VReg>,
    budget: u32,
}

fn upper(inst: &Inst, target: &Tables) -> Upper {
    if let MachineOp::Inst(opcode) = inst.op { target.instruction(opcode).upper } else { Upper::Unknown }
}

fn is_extension(inst: &Inst, target: &Tables) -> bool {
    matches!(upper(inst, target), Upper::SignExtends(_) | Upper::ZeroExtends(_))
}

impl Extensions {
    pub fn clear(&mut self) {
        self.arguments.clear();
    }

    /// `bits` is the width that a call's convention extends from: negative for the sign, 0 for none.
    pub fn note_argument(&mut self, vreg: Option<VReg>, bits: i64) {
        let known = if bits < 0 { Known::signed(-bits as u8) } else { Known::unsigned(bits as u8) };
        self.arguments.extend(vreg.filter(|_| bits != 0).map(|vreg| (vreg, known)));
    }

    pub fn drop_needless(&mut self, function: &mut Function, target: &Tables, aliases: &mut IdVec<VReg, VReg>) {
        if !function.insts.iter().any(|inst| is_extension(inst, target)) {
            return;
        }
        self.find_definitions(function);
        let mut is_dropped = vec![false; function.insts.len()];
        for (inst, dropped) in function.insts.iter().zip(&mut is_dropped).filter(|(inst, _)| is_extension(inst, target))
        {
            let &[Operand::Virtual(result), Operand::Virtual(input), ..] = function.operands_of(inst) else { continue };
            self.assumed.clear();
            self.budget = 48;
            let known = self.known(input.vreg, function, target, aliases);
            *dropped = match upper(inst, target) {
                Upper::SignExtends(bits) => known.sign <= bits,
                Upper::ZeroExtends(bits) => known.zero <= bits,
                _ => false,
            };
            if *dropped {
                aliases[result.vreg] = input.vreg;
            }
        }
        let mut kept = 0;
        for block in function.blocks.iter_mut() {
            let start = kept;
            for index in block.insts.range().filter(|&index| !is_dropped[index]) {
                ((*function.insts)[kept], kept) = ((*function.insts)[index], kept + 1);
            }
            block.insts = List::new(start, kept);
        }
        function.insts.truncate(kept);
    }

    fn find_definitions(&mut self, function: &Function) {
        self.definitions.reset(function.vregs.len(), Definition::Unknown);
        for id in function.insts.ids() {
            if let Some(Operand::Virtual(first)) = function.operands_of(&function.insts[id]).first()
                && first.role != Role::Use
            {
                self.definitions[first.vreg] = Definition::Inst(id);
            }
        }
        for block in function.blocks.ids() {
            for (index, &param) in function.values[function.blocks[block].params.range()].iter().enumerate() {
                self.definitions[param] = Definition::Param(block, index as u32);
            }
        }
        self.arguments.iter().for_each(|&(vreg, known)| self.definitions[vreg] = Definition::Argument(known));
        let edges = function.edges.ids().filter(|&edge| !function.edges[edge].args.is_empty());
        self.edges_into.fill(
            function.blocks.len(),
            edges.collect::<Vec<_>>().iter().map(|&edge| (function.edges[edge].to.index(), edge)),
        );
    }

    fn known(&mut self, vreg: VReg, function: &Function, target: &Tables, aliases: &mut IdVec<VReg, VReg>) -> Known {
        let Some(budget) = self.budget.checked_sub(1) else { return Known::NOTHING };
        self.budget = budget;
        let vreg = resolve(aliases, vreg);
        let inst = match (function.vregs[vreg].origin, self.definitions[vreg]) {
            (Origin::Constant(inst), _) => inst,
            (_, Definition::Inst(inst)) => function.insts[inst],
            (_, Definition::Argument(known)) => return known,
            (_, Definition::Unknown) => return Known::NOTHING,
            // What holds for every way into a cycle of parameters holds all round it.
            (_, Definition::Param(..)) if self.assumed.contains(&vreg) => return Known::ZERO,
            (_, Definition::Param(block, index)) => {
                self.assumed.push(vreg);
                let mut known = Known::ZERO;
                for position in 0..self.edges_into.of(block).len().min(self.budget as usize + 1) {
                    let args = function.edges[self.edges_into.of(block)[position]].args;
                    known = known.either(self.known(
                        function.values[(args.start + index) as usize],
                        function,
                        target,
                        aliases,
                    ));
                }
                self.assumed.pop();
                return known;
            }
        };
        let rule = upper(&inst, target);
        match rule {
            Upper::Unknown => Known::NOTHING,
            Upper::Sign(bits) | Upper::SignExtends(bits) => Known::signed(bits),
            Upper::Zero(bits) | Upper::ZeroExtends(bits) => Known::unsigned(bits),
            Upper::LikeAll | Upper::Masked => {
                let (mut all, mut narrowest) = (Known::ZERO, u8::MAX);
                for operand in function.operands_of(&inst) {
                    let known = match *operand {
                        Operand::Virtual(input) if input.role == Role::Use => {
                            self.known(input.vreg, function, target, aliases)
                        }
                        Operand::Virtual(_) => continue,
                        Operand::Imm(imm) => Known::of(imm),
                        Operand::Reg(reg) if target.classes.iter().any(|class| class.zero == Some(reg)) => Known::ZERO,
                        _ => Known::NOTHING,
                    };
                    (all, narrowest) = (all.either(known), narrowest.min(known.zero));
                }
                if rule == Upper::Masked {
                    Known { sign: all.sign.min(narrowest.saturating_add(1)), zero: narrowest }
                } else {
                    all
                }
            }
        }
    }
}
