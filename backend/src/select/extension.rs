//! Drops extensions of values whose upper bits are right already.

use super::alias::resolve;
use crate::ir::{BlockId, EdgeId};
use crate::mir::{Function, Inst, InstId, MachineOp, Operand, Origin, VReg};
use crate::tables::{Role, Tables, Upper};
use tablesmith_mc::id::{Groups, Id, IdVec, List};

/// Bounds the time for long chains of parameters, of which nothing is then known.
const MAX_ROUNDS: usize = 24;

/// A register is the sign extension of its low `sign` bits, and the zero extension of its low `zero`.
#[derive(Clone, Copy, PartialEq)]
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
    known: IdVec<VReg, Option<Known>>,
    /// The registers of which what is known depends on others.
    dependents: Vec<VReg>,
}

fn upper(inst: &Inst, target: &Tables) -> Upper {
    if let MachineOp::Inst(opcode) = inst.op { target.instruction(opcode).upper } else { Upper::Unknown }
}

/// The index, the result and the input of each extension.
fn extensions<'a>(function: &'a Function, target: &'a Tables) -> impl Iterator<Item = (usize, VReg, VReg)> + 'a {
    function.insts.iter().enumerate().filter_map(|(index, inst)| {
        match (upper(inst, target), function.operands_of(inst)) {
            (
                Upper::SignExtends(_) | Upper::ZeroExtends(_),
                [Operand::Virtual(result), Operand::Virtual(input), ..],
            ) => Some((index, result.vreg, input.vreg)),
            _ => None,
        }
    })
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
        if extensions(function, target).next().is_none() {
            return;
        }
        self.find_definitions(function);
        self.solve(function, target, aliases);
        let mut is_dropped = vec![false; function.insts.len()];
        for (index, result, input) in extensions(function, target) {
            let known = self.of(resolve(aliases, input));
            is_dropped[index] = match upper(&(*function.insts)[index], target) {
                Upper::SignExtends(bits) => known.sign <= bits,
                Upper::ZeroExtends(bits) => known.zero <= bits,
                _ => false,
            };
            if is_dropped[index] {
                aliases[result] = input;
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

    /// Finds what is known of the inputs of extensions, and of all that this depends on.
    ///
    /// It starts from the best case and weakens that until it holds, so it sees through loops.
    fn solve(&mut self, function: &Function, target: &Tables, aliases: &mut IdVec<VReg, VReg>) {
        self.known.reset(function.vregs.len(), None);
        self.dependents.clear();
        let mut pending: Vec<_> = extensions(function, target).map(|(_, _, input)| resolve(aliases, input)).collect();
        while let Some(vreg) = pending.pop() {
            if self.known[vreg].is_none() {
                let asked = pending.len();
                let known = self.derive(vreg, function, target, |input| {
                    pending.push(resolve(aliases, input));
                    Known::ZERO
                });
                self.known[vreg] = Some(known);
                self.dependents.extend((pending.len() > asked).then_some(vreg));
            }
        }
        // Selection numbers the registers from the last to the first.
        self.dependents.sort_unstable_by(|a, b| b.cmp(a));
        for _ in 0..MAX_ROUNDS {
            let mut changed = false;
            for &vreg in &self.dependents {
                let new = Some(self.derive(vreg, function, target, |input| self.of(resolve(aliases, input))));
                changed |= std::mem::replace(&mut self.known[vreg], new) != new;
            }
            if !changed {
                return;
            }
        }
        self.dependents.iter().for_each(|&vreg| self.known[vreg] = None);
    }

    fn of(&self, vreg: VReg) -> Known {
        self.known[vreg].unwrap_or(Known::NOTHING)
    }

    /// What holds for a register, given what does for the `input`s of its definition.
    fn derive(&self, vreg: VReg, function: &Function, target: &Tables, mut input: impl FnMut(VReg) -> Known) -> Known {
        let inst = match (function.vregs[vreg].origin, self.definitions[vreg]) {
            (Origin::Constant(inst), _) => inst,
            (_, Definition::Inst(inst)) => function.insts[inst],
            (_, Definition::Argument(known)) => return known,
            (_, Definition::Unknown) => return Known::NOTHING,
            (_, Definition::Param(block, index)) => {
                let arg = |&edge: &EdgeId| function.values[(function.edges[edge].args.start + index) as usize];
                return self.edges_into.of(block).iter().map(arg).map(input).fold(Known::ZERO, Known::either);
            }
        };
        let inputs = function.operands_of(&inst).iter().filter_map(|operand| match *operand {
            Operand::Virtual(operand) => (operand.role == Role::Use).then(|| input(operand.vreg)),
            Operand::Imm(imm) => Some(Known::of(imm)),
            Operand::Reg(reg) if target.classes.iter().any(|class| class.zero == Some(reg)) => Some(Known::ZERO),
            _ => Some(Known::NOTHING),
        });
        match upper(&inst, target) {
            Upper::Unknown => Known::NOTHING,
            Upper::Sign(bits) => Known::signed(bits),
            Upper::Zero(bits) => Known::unsigned(bits),
            Upper::SignExtends(bits) => inputs.take(1).find(|known| known.sign <= bits).unwrap_or(Known::signed(bits)),
            Upper::ZeroExtends(bits) => {
                inputs.take(1).find(|known| known.zero <= bits).unwrap_or(Known::unsigned(bits))
            }
            Upper::LikeAll => inputs.fold(Known::ZERO, Known::either),
            Upper::Masked => {
                let (sign, zero) =
                    inputs.fold((1, u8::MAX), |(sign, zero), known| (known.sign.max(sign), known.zero.min(zero)));
                Known { sign: sign.min(zero.saturating_add(1)), zero }
            }
        }
    }
}
