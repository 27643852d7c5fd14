//! An encoding with its choices made, for all operands of the same classes.

use super::flags::FlagUse;
use super::sieve::{self, SieveId, Sieves};
use crate::id::List;
use rustc_hash::FxHashMap;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::encoding::{Choice, Code, Field, Fixup, Piece};
use tablesmith_isa::instruction::{Instruction, OperandKind};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::relocation::Bits;
use tablesmith_isa::template::Opcode;
use tablesmith_isa::term::{Condition, Term};

/// The classes of so many fill a word.
const MAX_OPERANDS: usize = size_of::<u64>();
/// The answers to so many tests of several operands share a word with the opcode.
const MAX_JOINT_TESTS: usize = (u64::BITS - u16::BITS) as usize;
/// An instruction with more fields, or with more bytes than a `u128`, is rare enough to be left to the encoder.
const MAX_HOLES: usize = 10;

/// What can be done with an opcode.
#[derive(Clone, Copy, Default, PartialEq)]
enum Way {
    #[default]
    Unplanned,
    Stencils,
    /// It is a macro, or has too many operands or tests.
    Whole,
    /// Its bytes depend on what is round it.
    InPlace,
}

/// How to sort the operands of an opcode.
#[derive(Clone, Copy, Default)]
struct Plan {
    sieves: [SieveId; MAX_OPERANDS],
    /// A run of `Stencils::joint_tests`.
    joint_tests: List,
    operand_count: u8,
    flags: FlagUse,
    way: Way,
}

/// A field, whose place counts in the whole instruction.
#[derive(Clone, Copy, Default)]
struct Hole {
    /// An operand, or from `MAX_OPERANDS` on one of the stencil's terms.
    source: u8,
    from: u8,
    /// 64 less its length.
    spare: u8,
    to: u8,
}

#[derive(Default)]
struct Stencil {
    /// The instruction as one number, in the order of its words.
    fixed: u128,
    holes: [Hole; MAX_HOLES],
    hole_count: u8,
    /// 0 if it serves nothing.
    size: u8,
    /// An index into `Stencils::extras`, or 0.
    extras: u32,
}

/// What few stencils have.
#[derive(Default)]
struct Extras {
    terms: Vec<Term<'static>>,
    /// Each with the index of its operand, and an offset from the start of the instruction.
    fixups: Vec<(u8, Fixup<'static>)>,
}

/// What has come of an instruction.
pub(super) enum Outcome {
    Appended(FlagUse),
    /// No stencil serves it, but its operands alone may decide its bytes.
    Unserved,
    InPlace,
}

#[derive(Default)]
pub(super) struct Stencils {
    /// By opcode.
    plans: Vec<Plan>,
    sieves: Sieves,
    joint_tests: Vec<Condition<'static>>,
    /// By the classes of the operands, and the opcode with the answers to its joint tests.
    known: FxHashMap<(u64, u64), Stencil>,
    extras: Vec<Extras>,
    /// What a field takes for each register. In the machine's own table these lie far apart.
    register_numbers: Vec<u16>,
}

impl Stencils {
    pub fn new(machine: &Machine<'_>) -> Self {
        let register_numbers = machine.registers.iter().map(|register| register.encoding).collect();
        Self { register_numbers, extras: vec![Extras::default()], ..Self::default() }
    }

    /// Appends an instruction. Operands beyond its own do not count.
    #[inline(never)]
    pub fn encode<T: Copy + Into<Operand>>(
        &mut self,
        machine: &Machine<'static>,
        opcode: Opcode,
        operands: &[T],
        code: &mut Code<'static>,
    ) -> Outcome {
        let index = usize::from(opcode.0);
        if self.plans.get(index).is_none_or(|plan| plan.way == Way::Unplanned) {
            self.add_plan(machine, opcode);
        }
        let plan = &self.plans[index];
        if plan.way != Way::Stencils {
            return if plan.way == Way::Whole { Outcome::Unserved } else { Outcome::InPlace };
        }
        let flags = plan.flags;
        let operands = &operands[..plan.operand_count.into()];
        let mut classes = 0;
        let mut values = [0; MAX_OPERANDS];
        for (index, (&operand, &sieve)) in operands.iter().zip(&plan.sieves).enumerate() {
            let Some((place, value)) = sieve::look_at(operand.into(), &self.register_numbers) else {
                return Outcome::InPlace;
            };
            values[index] = value;
            let known = self.sieves.class(sieve, place);
            let Some(class) = known.or_else(|| self.sieves.sort(sieve, operands, index, place, machine.registers))
            else {
                return Outcome::Unserved;
            };
            classes = classes << u8::BITS | u64::from(class);
        }
        let mut rest = u64::from(opcode.0);
        if !plan.joint_tests.is_empty() {
            let tests = &self.joint_tests[plan.joint_tests.range()];
            rest |= sieve::answers(tests, operands, machine.registers) << u16::BITS;
        }
        let stencil = match self.known.get(&(classes, rest)) {
            Some(stencil) => stencil,
            None => {
                let stencil = self.cut(machine, opcode, &sieve::plain(operands)).unwrap_or_default();
                &*self.known.entry((classes, rest)).or_insert(stencil)
            }
        };
        if stencil.size == 0 {
            return Outcome::Unserved;
        }
        let extras = || &self.extras[stencil.extras as usize];
        let mut number = stencil.fixed;
        for hole in &stencil.holes[..stencil.hole_count.into()] {
            let value = values.get(usize::from(hole.source)).copied().unwrap_or_else(|| {
                let term = &extras().terms[usize::from(hole.source) - MAX_OPERANDS];
                term.evaluate(operands, machine.registers).bits(machine.registers)
            });
            number |= u128::from(value as u64 >> hole.from << hole.spare >> hole.spare) << hole.to;
        }
        let start = code.bytes.len();
        if stencil.extras != 0 {
            for &(index, fixup) in &extras().fixups {
                let operand = operands[usize::from(index)].into();
                code.fixups.push(Fixup { offset: start as u32 + fixup.offset, operand, ..fixup });
            }
        }
        // A copy of a fixed length takes no call.
        code.bytes.extend_from_slice(&match machine.instruction_order {
            ByteOrder::Little => number.to_le_bytes(),
            ByteOrder::Big => number.to_be_bytes(),
        });
        code.bytes.truncate(start + usize::from(stencil.size));
        Outcome::Appended(flags)
    }

    #[cold]
    fn add_plan(&mut self, machine: &Machine<'static>, opcode: Opcode) {
        let instruction = machine.instruction(opcode);
        let is_branch = instruction.operands.iter().any(|info| matches!(info.kind, OperandKind::Label(_)));
        let plan = if is_branch || instruction.delay_slots != 0 || instruction.loaded_by.is_some() {
            Plan { way: Way::InPlace, ..Plan::default() }
        } else {
            self.plan(instruction).unwrap_or(Plan { way: Way::Whole, ..Plan::default() })
        };
        let index = usize::from(opcode.0);
        self.plans.resize(self.plans.len().max(index + 1), Plan::default());
        self.plans[index] = plan;
    }

    fn plan(&mut self, instruction: &Instruction<'static>) -> Option<Plan> {
        let count = instruction.operands.len();
        if instruction.is_macro() || count > MAX_OPERANDS {
            return None;
        }
        let mut tests = Vec::new();
        for (index, info) in (0..).zip(instruction.operands) {
            if let OperandKind::Imm(range) = info.kind {
                tests.push(Condition::Fits(Term::Input(index), range));
            }
        }
        gather_tests(instruction.encoding, &mut tests);
        let mut sieves = [SieveId::default(); MAX_OPERANDS];
        for (index, sieve) in sieves[..count].iter_mut().enumerate() {
            *sieve = self.sieves.of(tests.extract_if(.., |test| operands_of_test(test) == 1 << index).collect())?;
        }
        if tests.len() > MAX_JOINT_TESTS {
            return None;
        }
        let joint_tests = List::append(&mut self.joint_tests, tests);
        Some(Plan {
            sieves,
            joint_tests,
            operand_count: count as u8,
            flags: FlagUse::of(instruction),
            way: Way::Stencils,
        })
    }

    /// The stencil of the choices that some operands take.
    #[cold]
    fn cut(&mut self, machine: &Machine<'static>, opcode: Opcode, operands: &[Operand]) -> Option<Stencil> {
        // The encoder says whether there are any, and what the fixups are.
        let mut code = Code::default();
        if !machine.encode(opcode, operands, &mut code) || code.bytes.len() > size_of::<u128>() {
            return None;
        }
        let mut chosen = Vec::new();
        choose(machine.instruction(opcode).encoding, operands, machine, &mut chosen);
        let mut stencil = Stencil::default();
        let mut extras = Extras::default();
        for piece in chosen {
            match *piece {
                Piece::Word(size, fixed, fields) => {
                    let position = machine.instruction_order.position(stencil.size.into(), size.into(), u128::BITS / 8);
                    stencil.add_word(position as u8 * 8, size, fixed, fields, &mut extras.terms)?;
                }
                Piece::Relocate(_, index) if matches!(operands[usize::from(index)], Operand::Symbol(..)) => {
                    extras.fixups.push((index, code.fixups[extras.fixups.len()]));
                }
                _ => {}
            }
        }
        if !extras.terms.is_empty() || !extras.fixups.is_empty() {
            stencil.extras = self.extras.len() as u32;
            self.extras.push(extras);
        }
        Some(stencil)
    }
}

impl Stencil {
    /// Adds a word of `size` bytes, whose lowest bit is bit `low` of the whole.
    fn add_word(
        &mut self,
        low: u8,
        size: u8,
        fixed: u64,
        fields: &[Field<'static>],
        terms: &mut Vec<Term<'static>>,
    ) -> Option<()> {
        self.fixed |= u128::from(fixed) << low;
        self.size += size;
        for &Field(term, Bits(from, length, to)) in fields {
            let source = match term {
                Term::Input(index) => index,
                _ => {
                    terms.push(term);
                    (MAX_OPERANDS + terms.len() - 1) as u8
                }
            };
            let hole = Hole { source, from, spare: u64::BITS as u8 - length, to: low + to };
            *self.holes.get_mut(usize::from(self.hole_count))? = hole;
            self.hole_count += 1;
        }
        Some(())
    }
}

/// Appends the pieces of the choices that apply, or none. Says whether all do.
fn choose(
    pieces: &'static [Piece<'static>],
    operands: &[Operand],
    machine: &Machine<'_>,
    chosen: &mut Vec<&'static Piece<'static>>,
) -> bool {
    let start = chosen.len();
    for piece in pieces {
        let Piece::OneOf(choices) = piece else {
            chosen.push(piece);
            continue;
        };
        let mut applying = choices.iter().filter(|choice| choice.1.holds(operands, machine.registers));
        if !applying.any(|choice| choose(choice.2, operands, machine, chosen)) {
            chosen.truncate(start);
            return false;
        }
    }
    true
}

/// Adds the plain tests of an encoding that are not there yet.
fn gather_tests(pieces: &[Piece<'static>], tests: &mut Vec<Condition<'static>>) {
    fn add(condition: &Condition<'static>, tests: &mut Vec<Condition<'static>>) {
        match condition {
            Condition::Always => {}
            Condition::All(parts) | Condition::Any(parts) => parts.iter().for_each(|part| add(part, tests)),
            Condition::Not(part) => add(part, tests),
            _ if tests.contains(condition) => {}
            _ => tests.push(*condition),
        }
    }
    for piece in pieces {
        let Piece::OneOf(choices) = piece else { continue };
        for Choice(_, when, pieces) in *choices {
            add(when, tests);
            gather_tests(pieces, tests);
        }
    }
}

/// A bit for each operand that a plain test reads.
fn operands_of_test(test: &Condition<'_>) -> u32 {
    fn of_term(term: &Term<'_>) -> u32 {
        match *term {
            Term::Sum(a, b) => 1 << a | 1 << b,
            Term::Apply(_, argument) => of_term(argument),
            _ => term.input().map_or(0, |index| 1 << index),
        }
    }
    match test {
        Condition::Same(a, b) => of_term(a) | of_term(b),
        Condition::In(term, _) | Condition::Fits(term, _) | Condition::IsSymbol(term) => of_term(term),
        Condition::Always | Condition::All(_) | Condition::Any(_) | Condition::Not(_) => unreachable!("it is plain"),
    }
}
