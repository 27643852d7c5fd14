//! Drops extensions of values whose upper bits are right already.
//!
//! It runs on machine instructions, since only those say what they leave above a narrow value: see [`Upper`].

use super::alias::Aliases;
use crate::ir::{BlockId, EdgeId, Extended, Extension};
use crate::mir::{Function, Inst, InstId, MachineOp, Operand, Origin, VReg};
use crate::tables::{Role, Tables, Upper};
use tablesmith_mc::id::{Groups, Id, IdVec};

/// Bounds the time for long chains of parameters, of which nothing is then known.
const MAX_ROUNDS: usize = 24;

/// A register is the sign extension of its low `sign` bits, and the zero extension of its low `zero`.
#[derive(Clone, Copy, PartialEq)]
struct Known {
    sign: u8,
    zero: u8,
}

impl Known {
    /// Says nothing of any bit.
    const NOTHING: Self = Self { sign: u8::MAX, zero: u8::MAX };
    /// What holds for 0, and so the most that can be known.
    const ZERO: Self = Self { sign: 1, zero: 0 };

    fn signed(bits: u8) -> Self {
        Self { sign: bits, ..Self::NOTHING }
    }

    fn unsigned(bits: u8) -> Self {
        Self { sign: bits.saturating_add(1), zero: bits }
    }

    fn of(value: i64) -> Self {
        match value {
            0.. => Self::unsigned((i64::BITS - value.leading_zeros()) as u8),
            _ => Self::signed((i64::BITS - value.leading_ones() + 1) as u8),
        }
    }

    /// What holds for a register that has one of two values.
    fn either(self, other: Self) -> Self {
        Self { sign: self.sign.max(other.sign), zero: self.zero.max(other.zero) }
    }

    /// What holds for the `and` of some values: it has zeros where any has, and copies of its sign where all have.
    fn masked(inputs: impl Iterator<Item = Self>) -> Self {
        let mut sign = Self::ZERO.sign;
        let mut zero = Self::NOTHING.zero;
        for input in inputs {
            sign = sign.max(input.sign);
            zero = zero.min(input.zero);
        }
        Self { sign: sign.min(zero.saturating_add(1)), zero }
    }
}

/// Where a register gets its value.
#[derive(Clone, Copy)]
enum Definition {
    Unknown,
    /// The entry or a call defines it, and the convention promises this much.
    Promised(Known),
    /// It is the first result of an instruction.
    Inst(InstId),
    /// It is the parameter at an index of a block.
    Param(BlockId, u32),
}

/// An instruction that does nothing but extend a register.
#[derive(Clone, Copy)]
struct Candidate {
    id: InstId,
    upper: Upper,
    result: VReg,
    input: VReg,
}

/// The analysis, and the memory that it keeps from one function to the next.
#[derive(Default)]
pub(super) struct Extensions {
    promised: Vec<(VReg, Known)>,
    candidates: Vec<Candidate>,
    definitions: IdVec<VReg, Definition>,
    /// The edges with arguments into each block.
    edges_into: Groups<EdgeId>,
    /// `None` for the registers that no extension depends on.
    known: IdVec<VReg, Option<Known>>,
    /// The registers of which what is known depends on others.
    dependents: Vec<VReg>,
    pending: Vec<VReg>,
}

#[inline]
fn upper(inst: &Inst, target: &Tables) -> Upper {
    if let MachineOp::Inst(opcode) = inst.op { target.instruction(opcode).upper } else { Upper::Unknown }
}

/// Takes the instructions of some candidates, which are in order, out of their blocks.
fn remove(function: &mut Function, dropped: &[Candidate]) {
    let insts: &mut Vec<Inst> = &mut function.insts;
    for (earlier, candidate) in dropped.iter().enumerate() {
        let end = dropped.get(earlier + 1).map_or(insts.len(), |next| next.id.index());
        insts.copy_within(candidate.id.index() + 1..end, candidate.id.index() - earlier);
    }
    insts.truncate(insts.len() - dropped.len());
    // Blocks lie in the order of their numbers.
    let mut passed = 0;
    for block in function.blocks.iter_mut() {
        block.insts.start -= passed as u32;
        passed += dropped[passed..].iter().take_while(|candidate| candidate.id.0 < block.insts.end).count();
        block.insts.end -= passed as u32;
    }
}

impl Extensions {
    pub fn clear(&mut self) {
        self.promised.clear();
    }

    /// Notes what a convention promises of an incoming argument, or of the result of a call.
    pub fn note_result(&mut self, vreg: VReg, extended: Extended) {
        let bits = extended.bits as u8;
        match extended.extension {
            Extension::Any => {}
            Extension::Sign => self.promised.push((vreg, Known::signed(bits))),
            Extension::Zero => self.promised.push((vreg, Known::unsigned(bits))),
        }
    }

    /// Removes each extension that would change nothing, and makes its result an alias of its input.
    pub fn drop_needless(&mut self, function: &mut Function, target: &Tables, aliases: &mut Aliases) {
        self.scan_instructions(function, target);
        if self.candidates.is_empty() {
            return;
        }
        self.find_other_definitions(function);
        self.solve(function, target, aliases);
        self.candidates.retain(|&Candidate { upper, input, .. }| {
            let known = self.known[aliases.resolve(input)].unwrap_or(Known::NOTHING);
            match upper {
                Upper::SignExtends(bits) => known.sign <= bits,
                Upper::ZeroExtends(bits) => known.zero <= bits,
                _ => false,
            }
        });
        if !self.candidates.is_empty() {
            self.candidates.iter().for_each(|candidate| aliases.add(candidate.result, candidate.input));
            aliases.settle(function);
            remove(function, &self.candidates);
        }
    }

    /// Finds the candidates, and the results of the instructions that say anything of their upper bits.
    fn scan_instructions(&mut self, function: &Function, target: &Tables) {
        self.candidates.clear();
        self.definitions.reset(function.vregs.len(), Definition::Unknown);
        for (inst, id) in function.insts.iter().zip(function.insts.ids()) {
            let upper = upper(inst, target);
            if matches!(upper, Upper::Unknown) {
                continue;
            }
            let [Operand::Virtual(result), others @ ..] = function.operands_of(inst) else { continue };
            if result.role != Role::Use {
                self.definitions[result.vreg] = Definition::Inst(id);
            }
            if let (Upper::SignExtends(_) | Upper::ZeroExtends(_), [Operand::Virtual(input), ..]) = (upper, others) {
                self.candidates.push(Candidate { id, upper, result: result.vreg, input: input.vreg });
            }
        }
    }

    fn find_other_definitions(&mut self, function: &Function) {
        for block in function.blocks.ids() {
            for (index, &param) in function.values[function.blocks[block].params.range()].iter().enumerate() {
                self.definitions[param] = Definition::Param(block, index as u32);
            }
        }
        for &(vreg, known) in &self.promised {
            self.definitions[vreg] = Definition::Promised(known);
        }
    }

    /// Finds what is known of the inputs of extensions, and of all that this depends on.
    ///
    /// It starts from the best case and weakens that until it holds, so it sees through loops.
    fn solve(&mut self, function: &Function, target: &Tables, aliases: &Aliases) {
        self.assume_best(function, target, aliases);
        // Selection numbers the registers from the last to the first, so this puts most after their inputs.
        self.dependents.sort_unstable_by(|a, b| b.cmp(a));
        for _ in 0..MAX_ROUNDS {
            let mut changed = false;
            for &vreg in &self.dependents {
                let new = Some(self.derive(vreg, function, target, |input| self.of(aliases.resolve(input))));
                changed |= self.known[vreg] != new;
                self.known[vreg] = new;
            }
            if !changed {
                return;
            }
        }
        // What has not settled is still too hopeful.
        for &vreg in &self.dependents {
            self.known[vreg] = None;
        }
    }

    /// Finds the registers that matter, and what would hold for each if all its inputs were 0.
    fn assume_best(&mut self, function: &Function, target: &Tables, aliases: &Aliases) {
        self.known.reset(function.vregs.len(), None);
        self.dependents.clear();
        let mut has_edges = false;
        let mut pending = std::mem::take(&mut self.pending);
        pending.extend(self.candidates.iter().map(|candidate| aliases.resolve(candidate.input)));
        while let Some(vreg) = pending.pop() {
            if self.known[vreg].is_none() {
                if matches!(self.definitions[vreg], Definition::Param(..)) && !has_edges {
                    self.find_edges(function);
                    has_edges = true;
                }
                let asked = pending.len();
                let known = self.derive(vreg, function, target, |input| {
                    pending.push(aliases.resolve(input));
                    Known::ZERO
                });
                self.known[vreg] = Some(known);
                if pending.len() > asked {
                    self.dependents.push(vreg);
                }
            }
        }
        self.pending = pending;
    }

    fn find_edges(&mut self, function: &Function) {
        let with_args = function.edges.iter().enumerate().filter(|(_, edge)| !edge.args.is_empty());
        let pairs = with_args.map(|(index, edge)| (edge.to.index(), EdgeId::from_index(index)));
        self.edges_into.fill(function.blocks.len(), pairs);
    }

    fn of(&self, vreg: VReg) -> Known {
        self.known[vreg].unwrap_or(Known::NOTHING)
    }

    /// What holds for a register, given what does for the `input`s of its definition.
    fn derive(&self, vreg: VReg, function: &Function, target: &Tables, mut input: impl FnMut(VReg) -> Known) -> Known {
        let inst = match (function.vregs[vreg].origin, self.definitions[vreg]) {
            (Origin::Constant(inst), _) => inst,
            (_, Definition::Inst(inst)) => function.insts[inst],
            (_, Definition::Promised(known)) => return known,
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
            // An extension that changes nothing hands on all that is known of its input.
            Upper::SignExtends(bits) => inputs.take(1).find(|known| known.sign <= bits).unwrap_or(Known::signed(bits)),
            Upper::ZeroExtends(bits) => {
                inputs.take(1).find(|known| known.zero <= bits).unwrap_or(Known::unsigned(bits))
            }
            Upper::LikeAll => inputs.fold(Known::ZERO, Known::either),
            Upper::Masked => Known::masked(inputs),
            Upper::MaskedBelow(bits) => Known::unsigned(Known::masked(inputs).zero.min(bits)),
        }
    }
}
