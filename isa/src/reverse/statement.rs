//! The instructions that one statement of assembly stands for.

use super::domain::Domains;
use crate::encoding::Code;
use crate::instruction::OperandKind;
use crate::machine::Machine;
use crate::operand::{Label, Operand, Symbol};
use crate::packing::Member;
use crate::reading::Prefixes;
use crate::relocation::ModifierId;
use crate::template::{self, Opcode};
use std::ops::Range;

/// Pseudo-instructions that nest so deep are taken to have no end.
const MAX_DEPTH: u32 = 16;
/// Each level may multiply the instructions, so depth alone does not bound them.
const MAX_PARTS: usize = 1 << 12;

/// What an expression of the text comes to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Number(i64),
    /// The assembler's number for an expression that names a symbol.
    Symbolic(u32),
}

/// The assembler's side of parsing: all that is not the same for every statement with this text.
pub trait Expressions {
    /// The expression at an offset of the statement, and its end. A modifier after it is read if `takes_suffix`.
    fn read(&mut self, at: usize, takes_suffix: bool) -> Option<(Value, usize)>;
    fn modifier(&self, expression: u32) -> Option<ModifierId>;
    /// The expression for a number in the place of a label.
    fn number_as_target(&mut self, number: i64) -> u32;
    /// The expression for the place of a pool entry that has this value.
    fn pool_entry(&mut self, value: Value, size: u8) -> u32;
    /// The first of so many expressions in a row, each a new label.
    fn new_labels(&mut self, count: u32) -> u32;
}

/// One real instruction of a statement.
#[derive(Clone)]
pub struct Part {
    pub opcode: Opcode,
    /// Among the statement's operands.
    pub operands: Range<usize>,
    /// Among its bytes.
    pub bytes: Range<usize>,
}

/// A label is `Operand::Label` and any other symbol `Symbol::Written`, each with the number of its expression.
#[derive(Default)]
pub struct Statement<'a> {
    /// All its bytes, prefixes included. A branch is there as if its label were itself.
    pub code: Code<'a>,
    pub parts: Vec<Part>,
    pub operands: Vec<Operand>,
    /// The labels that it defines, each with the number of the parts before it.
    pub labels: Vec<(u32, usize)>,
}

/// Why operands that have been read make no instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Misfit {
    /// No encoding holds them together.
    Operands,
    /// No relocation is for the symbol of this expression with its modifier.
    Modifier(u32),
}

pub(super) struct Builder<'b, 'a> {
    pub machine: &'a Machine<'a>,
    pub domains: &'b mut Domains<'a>,
    pub expressions: &'b mut dyn Expressions,
    pub statement: &'b mut Statement<'a>,
}

impl<'a> Statement<'a> {
    /// One of its instructions as a member of a bundle, without the modifier of any symbol.
    pub fn member(&self, part: &Part, source: usize) -> Member {
        let operands = self.operands[part.operands.clone()].to_vec();
        Member { is_long: self.code.wants_long_forms, ..Member::new(part.opcode, operands, source) }
    }

    /// Empties it, but for some prefixes.
    pub(super) fn start(&mut self, machine: &Machine<'a>, words: &[u8], prefixes: Prefixes) {
        self.code.clear();
        self.parts.clear();
        self.operands.clear();
        self.labels.clear();
        self.code.bytes.extend_from_slice(words);
        if prefixes != Prefixes::NONE {
            self.code.bytes.extend(machine.language.prefixes_in(prefixes).map(|prefix| prefix.byte));
        }
    }

    /// Puts a word for a prefix that stands alone, and the prefixes after it, in the order of their records.
    #[inline]
    pub(super) fn order_prefixes(&mut self, machine: &Machine<'a>, words: &[u8]) {
        let prefixes = machine.language.prefixes;
        let stands_alone = |&byte: &u8| prefixes.iter().any(|prefix| prefix.stands_alone && prefix.byte == byte);
        let Some((from, first)) = words.iter().position(stands_alone).zip(self.parts.first()) else { return };
        let is_own = |byte: &&u8| prefixes.iter().any(|prefix| prefix.is_in_encodings && prefix.byte == **byte);
        // A branch is encoded anew once its distance is known.
        let is_branch = self.operands[first.operands.clone()].iter().any(|each| matches!(each, Operand::Label(..)));
        let own = if is_branch { 0 } else { self.code.bytes[first.bytes.clone()].iter().take_while(is_own).count() };
        self.code.bytes[from..first.bytes.start + own]
            .sort_by_key(|&byte| prefixes.iter().position(|prefix| prefix.byte == byte));
    }
}

impl Builder<'_, '_> {
    /// Appends an instruction, or what a pseudo-instruction stands for.
    pub fn add(&mut self, opcode: Opcode, operands: &[Operand], depth: u32) -> Result<(), Misfit> {
        let instruction = self.machine.instruction(opcode);
        if instruction.is_macro() {
            return self.expand(opcode, operands, depth);
        }
        let Statement { code, parts, operands: all, .. } = &mut *self.statement;
        let first = all.len();
        let mut symbols = 0;
        for (info, &operand) in instruction.operands.iter().zip(operands) {
            let (Operand::Symbol(Symbol::Written(id) | Symbol::Label(id), _) | Operand::Label(Label(id), _)) = operand
            else {
                all.push(operand);
                continue;
            };
            match info.kind {
                OperandKind::Label(range) if self.expressions.modifier(id).is_none() => {
                    all.push(Operand::Label(Label(id), range.nearest_to_zero()))
                }
                _ => {
                    all.push(Operand::Symbol(Symbol::Written(id), 0));
                    symbols += 1;
                }
            }
        }
        let first_byte = code.bytes.len();
        let first_fixup = code.fixups.len();
        if !self.machine.encode(opcode, &all[first..], code) || code.fixups.len() - first_fixup < symbols {
            return Err(Misfit::Operands);
        }
        for fixup in &mut code.fixups[first_fixup..] {
            if let Operand::Symbol(Symbol::Written(id), _) = fixup.operand {
                let chosen =
                    fixup.relocation.for_modifier(self.expressions.modifier(id)).ok_or(Misfit::Modifier(id))?;
                fixup.bias += chosen.bias - fixup.relocation.bias;
                fixup.relocation = chosen;
            }
        }
        parts.push(Part { opcode, operands: first..all.len(), bytes: first_byte..code.bytes.len() });
        Ok(())
    }

    fn expand(&mut self, opcode: Opcode, inputs: &[Operand], depth: u32) -> Result<(), Misfit> {
        let registers = self.machine.registers;
        let cases = self.machine.instruction(opcode).expansions;
        // Only its author knows whether assembly needs the flags, so they count as live.
        let case = template::choose(cases, inputs, registers, || false);
        let case =
            case.filter(|_| depth < MAX_DEPTH && self.statement.parts.len() < MAX_PARTS).ok_or(Misfit::Operands)?;
        let first_label = self.expressions.new_labels(template::label_count(case.body));
        for line in case.body {
            match *line {
                template::Statement::Inst(inner, terms) => {
                    let operands: Vec<_> =
                        terms.iter().map(|term| template::fill(term, inputs, first_label, registers)).collect();
                    let domains = self.domains.of(self.machine, inner);
                    let is_stray = |(operand, domain): (&Operand, &super::domain::Domain<'_>)| match operand {
                        Operand::Reg(_) | Operand::Imm(_) => !domain.has(*operand),
                        _ => matches!(operand, Operand::Symbol(Symbol::Library(_), _)),
                    };
                    if operands.iter().zip(domains.iter()).any(is_stray) {
                        return Err(Misfit::Operands);
                    }
                    self.add(inner, &operands, depth + 1)?;
                }
                template::Statement::Mark(label) => {
                    self.statement.labels.push((first_label + u32::from(label), self.statement.parts.len()));
                }
                template::Statement::Declare(..) => {}
            }
        }
        Ok(())
    }
}
