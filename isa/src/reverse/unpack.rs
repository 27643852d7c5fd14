//! From bytes to one bundle.

use super::decode::{Decoded, Decoder, Found};
use crate::bundle::{BundleSuffix, Bundling, Issue};
use crate::instruction::{Constraint, OperandKind};
use crate::machine::Machine;
use crate::operand::Operand;
use crate::packing::{Member, arrange, check_company, check_registers, result};
use crate::template::{self, Statement};

/// An instruction of a bundle, or a word that extends one. A label has its distance from the start of the bundle.
pub struct Line {
    pub decoded: Decoded,
    pub operands: Vec<Operand>,
    /// The number of its word. The halves of a pair share one.
    pub word: usize,
}

/// What some bytes start with.
pub enum Unpacked<'a> {
    Bundle {
        lines: Vec<Line>,
        suffix: Option<&'a BundleSuffix<'a>>,
    },
    /// So many words that are no bundle of the description. What they mean would depend on the one that is unknown.
    Unknown(usize),
}

#[derive(Clone, Copy)]
pub struct Unpacker<'a> {
    pub machine: &'a Machine<'a>,
    pub bundling: &'a Bundling<'a>,
}

/// The bundle that is being read.
#[derive(Default)]
struct Progress {
    lines: Vec<Line>,
    /// The bytes of the words that extend the next.
    extension: Vec<u8>,
    /// The lines that are instructions.
    members: Vec<Member>,
    issues: Vec<Issue>,
}

impl<'a> Unpacker<'a> {
    fn word_size(&self) -> usize {
        self.machine.object.instruction_alignment as usize
    }

    pub fn unpack(&self, decoder: &mut Decoder<'a>, bytes: &[u8]) -> Unpacked<'a> {
        let Bundling { most_words, place_bits, last, .. } = *self.bundling;
        let all = bytes.chunks_exact(self.word_size()).take(most_words.into());
        let words: Vec<_> = all.map(|word| self.machine.instruction_order.read(word)).collect();
        let is_last = |&word: &u64| word & place_bits == last || self.bundling.pairing_of(word).is_some();
        let Some(end) = words.iter().position(is_last) else { return Unpacked::Unknown(1) };
        self.read(decoder, &words[..=end]).unwrap_or(Unpacked::Unknown(end + 1))
    }

    fn read(&self, decoder: &mut Decoder<'a>, words: &[u64]) -> Option<Unpacked<'a>> {
        let Bundling { place_bits, last, inner, marked, suffixes, .. } = *self.bundling;
        let mut progress = Progress::default();
        let mut marks = 0;
        for (number, &word) in words.iter().enumerate() {
            if let Some(pairing) = self.bundling.pairing_of(word) {
                for half in pairing.split(word) {
                    self.add_instruction(decoder, half, number, &mut progress)?;
                }
                continue;
            }
            if number + 1 < words.len() && word & place_bits != inner {
                marks |= (word & place_bits == marked).then_some(1 << number)?;
            }
            let own = self.bundling.placed(word, last);
            if self.bundling.issue_of(own)?.slots != 0 {
                self.add_instruction(decoder, own, number, &mut progress)?;
                continue;
            }
            let extender = self.bundling.placed(word, inner);
            progress.lines.push(self.line(decoder, &[], extender, number)?);
            self.machine.instruction_order.append(&mut progress.extension, extender, self.word_size());
        }
        let suffix = if marks == 0 { None } else { Some(suffixes.iter().find(|suffix| suffix.marks == marks)?) };
        let is_valid = progress.extension.is_empty() && self.keeps_rules(&progress, suffix);
        is_valid.then_some(Unpacked::Bundle { lines: progress.lines, suffix })
    }

    /// The instruction that is just a word after some that extend it.
    fn line(&self, decoder: &mut Decoder<'a>, extension: &[u8], word: u64, number: usize) -> Option<Line> {
        let mut bytes = extension.to_vec();
        self.machine.instruction_order.append(&mut bytes, word, self.word_size());
        let Found::Instruction(mut decoded) = decoder.decode(&bytes) else { return None };
        decoded.details.is_extended = !extension.is_empty();
        for (index, info) in self.machine.instruction(decoded.opcode).operands.iter().enumerate() {
            let is_unsigned = matches!(info.kind, OperandKind::Imm(range) if range.is_listed_unsigned);
            decoded.details.unsigned |= u32::from(is_unsigned && decoded.details.is_extended) << index;
        }
        (decoded.size == bytes.len()).then(|| Line { decoded, operands: decoder.operands().to_vec(), word: number })
    }

    fn add_instruction(
        &self,
        decoder: &mut Decoder<'a>,
        word: u64,
        number: usize,
        progress: &mut Progress,
    ) -> Option<()> {
        let mut line = self.line(decoder, &std::mem::take(&mut progress.extension), word, number)?;
        let instruction = self.machine.instruction(line.decoded.opcode);
        if let Some(index) = instruction.reading.membership.forwarded.map(usize::from) {
            let distance = line.operands[index].bits(self.machine.registers) as usize;
            let producer = progress.members.get(progress.members.len().checked_sub(distance)?)?;
            let OperandKind::Reg(_, Constraint::Class(class)) = instruction.operands[index].kind else { return None };
            let class = self.machine.language.classes[usize::from(class.0)];
            line.operands[index] = Operand::Reg(result(self.machine, producer).filter(|&reg| class.contains(reg))?);
        }
        progress.members.push(Member::new(line.decoded.opcode, line.operands.clone(), 0));
        progress.issues.push(*self.bundling.issue_of(word)?);
        progress.lines.push(line);
        Some(())
    }

    fn keeps_rules(&self, progress: &Progress, suffix: Option<&BundleSuffix<'_>>) -> bool {
        let members: Vec<_> = progress.members.iter().flat_map(|member| self.replaced_by(member)).collect();
        check_registers(self.machine, self.bundling, &members).is_ok()
            && check_company(self.bundling, &progress.issues, &suffix.copied().unwrap_or_default()).is_ok()
            && arrange(&progress.issues, |_, _| false).is_some()
    }

    /// The members that one stands for, or else itself.
    fn replaced_by(&self, member: &Member) -> Vec<Member> {
        let registers = self.machine.registers;
        let cases = self.machine.instruction(member.opcode).reading.membership.stands_for;
        let Some(case) = template::choose(cases, &member.operands, registers, || true) else {
            return vec![member.clone()];
        };
        let filled = |line: &Statement<'_>| {
            let Statement::Inst(opcode, terms) = *line else { return None };
            Some(Member::new(opcode, terms.iter().map(|term| term.evaluate(&member.operands, registers)).collect(), 0))
        };
        case.body.iter().filter_map(filled).collect()
    }
}
