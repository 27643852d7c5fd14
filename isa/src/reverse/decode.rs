//! From bytes to one instruction.

use super::domain::Domains;
use super::heads::heads;
use super::solve::{Problem, Reference, Solver};
use super::tree::Tree;
use crate::bytes::ByteOrder;
use crate::language::Prefix;
use crate::machine::Machine;
use crate::operand::Operand;
use crate::print::Details;
use crate::reading::Prefixes;
use crate::template::Opcode;

/// No instruction with its prefixes is taken to be longer.
const MAX_SIZE: usize = 32;
/// Of those bytes, so many may be prefixes.
const MAX_PREFIXES: usize = 14;

/// An instruction. Its operands are the decoder's until the next is decoded.
#[derive(Clone, Copy)]
pub struct Decoded {
    pub opcode: Opcode,
    pub size: usize,
    pub details: Details,
    pub reference: Option<Reference>,
    /// How many bits of its start its encoding fixes.
    pub fixed_bits: u32,
}

/// What some bytes start with.
#[derive(Clone, Copy)]
pub enum Found<'a> {
    Instruction(Decoded),
    /// One byte that stands alone.
    Prefix(&'a Prefix<'a>),
    /// So many bytes that are no instruction of the description.
    Unknown(usize),
}

impl Found<'_> {
    pub fn size(&self) -> usize {
        match self {
            Self::Instruction(decoded) => decoded.size,
            Self::Prefix(_) => 1,
            Self::Unknown(size) => *size,
        }
    }
}

pub struct Decoder<'a> {
    machine: &'a Machine<'a>,
    tree: Tree<'a>,
    domains: Domains<'a>,
    solver: Solver<'a>,
    /// The prefixes that each byte is.
    prefixes: [Prefixes; 256],
}

impl<'a> Decoder<'a> {
    pub fn new(machine: &'a Machine<'a>) -> Self {
        let mut prefixes = [Prefixes::NONE; 256];
        for (index, prefix) in machine.language.prefixes.iter().enumerate() {
            let own = &mut prefixes[usize::from(prefix.byte)];
            *own = own.or(Prefixes::only(index));
        }
        Self {
            machine,
            tree: Tree::new(heads(machine)),
            domains: Domains::default(),
            solver: Solver::default(),
            prefixes,
        }
    }

    /// Those of the latest instruction. A label has its distance from the start of that.
    pub fn operands(&self) -> &[Operand] {
        &self.solver.operands
    }

    /// Reads the start of some bytes, of which there is at least one.
    pub fn decode(&mut self, bytes: &[u8]) -> Found<'a> {
        let is_prefix = |byte: &&u8| self.prefixes[usize::from(**byte)] != Prefixes::NONE;
        let run = bytes.iter().take(MAX_PREFIXES).take_while(is_prefix).count();
        let mut first = bytes[..run].iter().take(1).flat_map(|&byte| self.prefixes_of(byte));
        if let Some(prefix) = first.find(|prefix| prefix.stands_alone) {
            return Found::Prefix(prefix);
        }
        let found = match self.decode_exactly(bytes) {
            Some(decoded) => Some(Found::Instruction(decoded)),
            None if run > 0 => self.decode_after(&bytes[..run], &bytes[run..]),
            None => None,
        };
        match found {
            Some(Found::Instruction(decoded)) if self.machine.instruction(decoded.opcode).reading.is_opaque => {
                Found::Unknown(decoded.size)
            }
            Some(found) => found,
            None => Found::Unknown(bytes.len().min(self.machine.object.instruction_alignment as usize)),
        }
    }

    fn prefixes_of(&self, byte: u8) -> impl Iterator<Item = &'a Prefix<'a>> + use<'a> {
        self.machine.language.prefixes_in(self.prefixes[usize::from(byte)])
    }

    /// The instruction whose encoding has these very bytes.
    fn decode_exactly(&mut self, bytes: &[u8]) -> Option<Decoded> {
        let window = match bytes.first_chunk() {
            Some(first) => u64::from_le_bytes(*first),
            None => ByteOrder::Little.read(bytes),
        };
        for head in self.tree.matching(window) {
            let domains = self.domains.of(self.machine, head.opcode);
            if self.solver.solve(Problem { machine: self.machine, domains: &domains, bytes }, head.encoding) {
                return Some(Decoded {
                    opcode: head.opcode,
                    size: self.solver.size,
                    details: Details { unsigned: self.solver.unsigned(&domains), ..Details::default() },
                    reference: self.solver.reference(),
                    fixed_bits: head.mask.count_ones(),
                });
            }
        }
        None
    }

    /// The instruction after a run of prefixes. If one of those does nothing to it, all of its bytes are unknown.
    fn decode_after(&mut self, run: &[u8], rest: &[u8]) -> Option<Found<'a>> {
        let present = run.iter().fold(Prefixes::NONE, |all, &byte| all.or(self.prefixes[usize::from(byte)]));
        let own: Vec<_> = self
            .machine
            .language
            .prefixes_in(present)
            .filter(|prefix| prefix.is_in_encodings)
            .map(|prefix| prefix.byte)
            .collect();
        // The encoding has all of those that encodings may have, or else all but one, or none.
        let all_but = |left_out: &u8| own.iter().copied().filter(|byte| byte != left_out).collect();
        for kept in [own.clone()].into_iter().chain(own.iter().map(all_but)).chain([Vec::new()]) {
            let Some(mut decoded) = self.decode_exactly(&[&kept, &rest[..rest.len().min(MAX_SIZE)]].concat()) else {
                continue;
            };
            let added = run.len() - kept.len();
            decoded.size += added;
            if let Some(reference) = &mut decoded.reference {
                reference.distance = reference.distance.wrapping_add(added as i64);
            }
            let repeats = (1..run.len()).any(|index| run[..index].contains(&run[index]));
            let clashes =
                run.windows(2).any(|pair| self.prefixes_of(pair[1]).any(|prefix| prefix.not_after.contains(&pair[0])));
            let is_sound = !repeats && !clashes && own.len() <= kept.len() + 1;
            let others = run.iter().copied().filter(|byte| !kept.contains(byte));
            return Some(match self.account_for(decoded.opcode, others).filter(|_| is_sound) {
                Some(prefixes) => {
                    Found::Instruction(Decoded { details: Details { prefixes, ..decoded.details }, ..decoded })
                }
                None => Found::Unknown(decoded.size),
            });
        }
        None
    }

    /// The prefixes that some bytes are before an instruction, if its text can show each.
    fn account_for(&self, opcode: Opcode, bytes: impl Iterator<Item = u8>) -> Option<Prefixes> {
        let instruction = self.machine.instruction(opcode);
        let modes = instruction.operands.iter().filter_map(|info| info.address);
        let shown = modes.fold(instruction.reading.prefixes, |all, (_, mode)| all.or(mode.prefixes));
        let mut all = Prefixes::NONE;
        for byte in bytes {
            let own = self.prefixes[usize::from(byte)];
            if own.and(shown) == Prefixes::NONE && !self.prefixes_of(byte).any(|prefix| prefix.stands_alone) {
                return None;
            }
            all = all.or(own);
        }
        let before_address = self.machine.language.prefixes_in(all).filter(|prefix| !prefix.before_address.is_empty());
        (before_address.count() <= 1).then_some(all)
    }
}
