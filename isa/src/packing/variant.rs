//! Instructions that act as the compiler's do, but under a guard or on the results of other members: both ways.

use super::member::{Borrowed, Member};
use super::substitute::takes;
use crate::instruction::{Constraint, OperandKind};
use crate::machine::Machine;
use crate::operand::Operand;
use crate::register::Reg;
use crate::template::{Case, Opcode, Statement};
use crate::term::{Condition, Term};

/// What a guard asks of the lowest bit of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub register: Reg,
    /// It holds if the bit is clear.
    pub is_negated: bool,
    /// The register is as another member writes it.
    pub is_new: bool,
}

impl Test {
    /// The guard of an instruction, if it has one.
    pub fn of(machine: &Machine<'_>, opcode: Opcode, operands: &[Operand]) -> Option<Self> {
        let guard = machine.instruction(opcode).reading.membership.guard?;
        let is_set = |index: Option<u8>| index.is_some_and(|index| operands[usize::from(index)] != Operand::Imm(0));
        let register = operands[usize::from(guard.register)].reg()?;
        Some(Self { register, is_negated: is_set(guard.sense), is_new: is_set(guard.is_new) })
    }
}

/// How a variant is to differ from the compiler's instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Wish {
    pub guard: Option<Test>,
    /// A bit for each operand that is to be as another member writes it.
    pub fresh: u32,
}

/// The most that the variants of an instruction can grant.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// One of them may serve with nothing to wish for.
    pub unwished: bool,
    pub guard: bool,
    /// As in a [`Wish`].
    pub fresh: u32,
}

/// One of the compiler's instructions, as a variant does it.
pub struct Acted {
    pub opcode: Opcode,
    pub operands: Vec<Operand>,
    pub wish: Wish,
}

/// The operands of a variant that other members give it, with a bit for each.
fn fresh_operands(machine: &Machine<'_>, opcode: Opcode, operands: &[Operand]) -> u32 {
    let membership = machine.instruction(opcode).reading.membership;
    let is_new = Test::of(machine, opcode, operands).is_some_and(|test| test.is_new);
    let guard = membership.guard.filter(|_| is_new).map(|guard| guard.register);
    guard.into_iter().chain(membership.forwarded).fold(0, |set, index| set | 1 << index)
}

fn lines<'a>(case: &Case<'a>) -> impl Iterator<Item = (Opcode, &'a [Term<'a>])> + use<'a> {
    case.body
        .iter()
        .filter_map(|line| if let Statement::Inst(opcode, terms) = *line { Some((opcode, terms)) } else { None })
}

/// How the line of a case with some terms differs in a variant.
fn wish_of(machine: &Machine<'_>, opcode: Opcode, operands: &[Operand], terms: &[Term<'_>]) -> Wish {
    let fresh = fresh_operands(machine, opcode, operands);
    let is_fresh = |term: &Term<'_>| matches!(*term, Term::Input(index) if fresh >> index & 1 != 0);
    let guard = machine.instruction(opcode).reading.membership.guard;
    let is_named = guard.is_some_and(|guard| terms.contains(&Term::Input(guard.register)));
    Wish {
        guard: Test::of(machine, opcode, operands).filter(|_| !is_named),
        fresh: terms.iter().rev().fold(0, |set, term| set << 1 | u32::from(is_fresh(term))),
    }
}

/// What an instruction acts as, by each case that applies. Of two, the first gives its result to the second alone.
pub fn acted(machine: &Machine<'_>, opcode: Opcode, operands: &[Operand]) -> impl Iterator<Item = Vec<Acted>> {
    let act = move |(plain, terms): (Opcode, &[Term<'_>])| Acted {
        opcode: plain,
        operands: terms.iter().map(|term| term.evaluate(operands, machine.registers)).collect(),
        wish: wish_of(machine, opcode, operands, terms),
    };
    let cases = machine.instruction(opcode).reading.membership.acts_as.iter();
    cases.filter(|case| case.when.holds(operands, machine.registers)).map(move |case| lines(case).map(act).collect())
}

pub struct Variants<'a> {
    machine: &'a Machine<'a>,
    /// By the opcode of the first instruction that they act as.
    by_first: Vec<Vec<Variant<'a>>>,
}

/// A case of an instruction, with enough of it at hand to pass over most.
#[derive(Clone)]
struct Variant<'a> {
    opcode: Opcode,
    case: &'a Case<'a>,
    /// The opcode of the second instruction that it acts as, if there is one.
    second: Option<Opcode>,
    /// It has a guard that the first lacks.
    adds_guard: bool,
    /// An operand of the first is forwarded to it.
    takes_fresh: bool,
    /// The operands of the first that it can take from other members.
    fresh: u32,
}

impl<'a> Variant<'a> {
    fn new(machine: &Machine<'_>, opcode: Opcode, case: &'a Case<'a>, first: &[Term<'_>]) -> Self {
        let membership = machine.instruction(opcode).reading.membership;
        let new_guard = membership.guard.filter(|guard| guard.is_new.is_some()).map(|guard| guard.register);
        let is_fresh =
            |term: &Term<'_>| new_guard.into_iter().chain(membership.forwarded).any(|at| *term == Term::Input(at));
        Self {
            fresh: first.iter().rev().fold(0, |set, term| set << 1 | u32::from(is_fresh(term))),
            opcode,
            case,
            second: lines(case).nth(1).map(|line| line.0),
            adds_guard: membership.guard.is_some_and(|guard| !first.contains(&Term::Input(guard.register))),
            takes_fresh: membership.forwarded.is_some_and(|index| first.contains(&Term::Input(index))),
        }
    }

    fn may_be(&self, plain: &[Borrowed<'_>], wish: Wish) -> bool {
        self.second == plain.get(1).map(|second| second.opcode)
            && self.adds_guard == wish.guard.is_some()
            && (wish.fresh != 0 || !self.takes_fresh)
            && wish.fresh & !self.fresh == 0
    }
}

impl<'a> Variants<'a> {
    pub fn new(machine: &'a Machine<'a>) -> Self {
        let mut by_first = vec![Vec::new(); machine.instructions.len()];
        for opcode in machine.opcodes() {
            for case in machine.instruction(opcode).reading.membership.acts_as {
                if let Some((first, terms)) = lines(case).next() {
                    by_first[usize::from(first.0)].push(Variant::new(machine, opcode, case, terms));
                }
            }
        }
        Self { machine, by_first }
    }

    /// That of the variants that act as an instruction alone, or else as it and a second.
    pub fn scope(&self, first: Opcode, is_alone: bool) -> Scope {
        let all = self.by_first[usize::from(first.0)].iter().filter(|each| each.second.is_none() == is_alone);
        all.fold(Scope::default(), |scope, each| Scope {
            unwished: scope.unwished || !each.adds_guard && !each.takes_fresh,
            guard: scope.guard || each.adds_guard,
            fresh: scope.fresh | each.fresh,
        })
    }

    /// Those that act as one or two instructions, the first of them as is wished. An encoding may yet refuse them.
    pub fn of<'s>(&'s self, plain: &'s [Borrowed<'_>], wish: Wish) -> impl Iterator<Item = Member> + 's {
        let all = self.by_first.get(usize::from(plain[0].opcode.0)).into_iter().flatten();
        all.filter(move |each| each.may_be(plain, wish)).filter_map(move |&Variant { opcode, case, .. }| {
            Some(Member { opcode, ..plain[0].with(self.bind(opcode, case, plain, wish)?) })
        })
    }

    /// The operands for which a case gives some instructions, which have the opcodes of its first lines.
    fn bind(&self, opcode: Opcode, case: &Case<'_>, plain: &[Borrowed<'_>], wish: Wish) -> Option<Vec<Operand>> {
        let registers = self.machine.registers;
        let instruction = self.machine.instruction(opcode);
        let mut lines = lines(case).map(|line| line.1);
        let terms = [lines.next()?, lines.next().unwrap_or_default()];
        let first = terms[0];
        if lines.next().is_some() {
            return None;
        }
        let open = |kind| match kind {
            OperandKind::Reg(_, Constraint::Fixed(reg)) => Operand::Reg(reg),
            _ => Operand::Imm(0),
        };
        let mut operands: Vec<_> = instruction.operands.iter().map(|info| open(info.kind)).collect();
        let mut set = |index: u8, operand| operands[usize::from(index)] = operand;
        if let Some(guard) = instruction.reading.membership.guard {
            let named = first.iter().position(|term| *term == Term::Input(guard.register));
            let is_new = named.map_or(wish.guard.is_some_and(|test| test.is_new), |at| wish.fresh >> at & 1 != 0);
            guard.is_new.into_iter().for_each(|index| set(index, Operand::Imm(is_new.into())));
            if let Some(test) = wish.guard {
                set(guard.register, Operand::Reg(test.register));
                guard.sense.into_iter().for_each(|index| set(index, Operand::Imm(test.is_negated.into())));
            }
        }
        case.when.for_each_part(&mut |part| {
            if let Condition::Same(Term::Input(index), constant) = *part
                && constant.is_constant()
            {
                set(index, constant.evaluate(&[] as &[Operand], registers));
            }
        });
        for (terms, member) in terms.iter().zip(plain) {
            for (term, &operand) in terms.iter().zip(member.operands) {
                if let Term::Input(index) = *term {
                    set(index, operand);
                }
            }
        }
        // The register between two instructions is never written, so any may stand for it.
        let between = first.first().filter(|_| plain.len() > 1);
        for (terms, member) in terms.iter().zip(plain) {
            for (term, &operand) in terms.iter().zip(member.operands) {
                let is_between = between == Some(term);
                if operand != if is_between { plain[0].operands[0] } else { term.evaluate(&operands, registers) } {
                    return None;
                }
            }
        }
        let is_right = case.when.holds(&operands, registers)
            && instruction.operands.iter().zip(&operands).all(|(info, &operand)| takes(self.machine, info, operand))
            && wish_of(self.machine, opcode, &operands, first) == wish;
        is_right.then_some(operands)
    }
}
