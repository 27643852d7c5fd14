//! Finds an instruction's stencil: from its opcode, the class of each operand is one step through a tree.

use super::flags::FlagUse;
use super::sieve::{self, CLASSES, RegisterNumbers, SieveId, Sieves};
use super::stencil::{MAX_OPERANDS, Stencil};
use crate::id::List;
use smallvec::SmallVec;
use tablesmith_isa::encoding::{Choice, Code, Piece};
use tablesmith_isa::instruction::{Instruction, OperandKind};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::template::Opcode;
use tablesmith_isa::term::{Condition, Term};

/// The index of a fork, or after the last step that of a stencil.
type Node = u16;

/// Where a step leads that has not been taken before, and so does each step from there.
const UNKNOWN: Node = 0;

/// What can be done with an opcode.
#[derive(Clone, Copy, Default, PartialEq)]
enum Way {
    #[default]
    Unplanned,
    Stencils,
    /// It is a macro, or has too many operands or tests.
    Whole,
    Branch,
    /// Its bytes depend on what is round it.
    InPlace,
}

/// How to sort the operands of an opcode.
#[derive(Clone, Copy, Default)]
struct Plan {
    sieves: [SieveId; MAX_OPERANDS],
    /// A run of `Stencils::joint_tests`. Each is a step after those of the operands.
    joint_tests: List,
    root: Node,
    operand_count: u8,
    flags: FlagUse,
    way: Way,
}

/// What has come of an instruction.
pub(crate) enum Outcome {
    Appended(FlagUse),
    /// No stencil serves it, but its operands alone may decide its bytes.
    Unserved,
    /// It has so many operands, and its bytes depend only on those and on the distance of a label.
    Branch(u8),
    InPlace,
}

#[derive(Default)]
pub(super) struct Stencils {
    /// By opcode.
    plans: Vec<Plan>,
    sieves: Sieves,
    /// The tests that read several operands.
    joint_tests: Vec<Condition<'static>>,
    /// Where each class leads.
    forks: Vec<[Node; CLASSES]>,
    stencils: Vec<Stencil>,
    register_numbers: RegisterNumbers,
}

impl Stencils {
    pub fn new(machine: &Machine<'_>) -> Self {
        Self {
            register_numbers: RegisterNumbers::of(machine.registers),
            forks: vec![[UNKNOWN; CLASSES]],
            stencils: vec![Stencil::default()],
            ..Self::default()
        }
    }

    /// Appends an instruction. Operands beyond its own do not count.
    #[inline(always)]
    pub fn encode<T: Copy + Into<Operand>>(
        &mut self,
        machine: &Machine<'static>,
        opcode: Opcode,
        operands: &[T],
        code: &mut Code<'static>,
    ) -> Outcome {
        let plan = loop {
            match self.plans.get(usize::from(opcode.0)) {
                Some(plan) if plan.way == Way::Stencils => break plan,
                Some(plan) if plan.way == Way::Branch => return Outcome::Branch(plan.operand_count),
                Some(plan) if plan.way == Way::Whole => return Outcome::Unserved,
                Some(plan) if plan.way == Way::InPlace => return Outcome::InPlace,
                _ => self.add_plan(machine, opcode),
            }
        };
        let flags = plan.flags;
        let operands = &operands[..plan.operand_count.into()];
        let mut node = plan.root;
        let mut values = [0; MAX_OPERANDS];
        for ((&operand, &sieve), own) in operands.iter().zip(&plan.sieves).zip(&mut values) {
            let Some((place, value)) = sieve::look_at(operand.into(), &self.register_numbers) else {
                return Outcome::InPlace;
            };
            *own = value as u64;
            node = self.forks[usize::from(node)][self.sieves.class(sieve, place)];
        }
        if !plan.joint_tests.is_empty() {
            node = self.pass_joint_tests(node, plan.joint_tests, operands, machine);
        }
        if node == UNKNOWN {
            node = self.find_stencil(machine, opcode, operands).unwrap_or(UNKNOWN);
        }
        let stencil = &self.stencils[usize::from(node)];
        if stencil.size == 0 {
            return Outcome::Unserved;
        }
        stencil.fill(machine, operands, &values, code);
        Outcome::Appended(flags)
    }

    #[inline(never)]
    fn pass_joint_tests<T: Copy + Into<Operand>>(
        &self,
        node: Node,
        tests: List,
        operands: &[T],
        machine: &Machine<'_>,
    ) -> Node {
        let answers = self.joint_tests[tests.range()].iter().map(|test| test.holds(operands, machine.registers));
        answers.fold(node, |node, holds| self.forks[usize::from(node)][usize::from(holds)])
    }

    /// Takes the steps again, for operands whose classes are not kept or are new. It adds what the tree lacks.
    #[inline(never)]
    fn find_stencil<T: Copy + Into<Operand>>(
        &mut self,
        machine: &Machine<'static>,
        opcode: Opcode,
        operands: &[T],
    ) -> Option<Node> {
        let plan = self.plans[usize::from(opcode.0)];
        let mut steps = SmallVec::<[usize; MAX_OPERANDS]>::new();
        for (index, (&operand, &sieve)) in operands.iter().zip(&plan.sieves).enumerate() {
            let (place, _) = sieve::look_at(operand.into(), &self.register_numbers)?;
            steps.push(self.sieves.sort(sieve, operands, index, place, machine.registers)?);
        }
        for test in &self.joint_tests[plan.joint_tests.range()] {
            steps.push(test.holds(operands, machine.registers).into());
        }
        // The fork that the latest step has left, and that step.
        let mut way_in: Option<(usize, usize)> = None;
        let mut node = plan.root;
        for depth in 0..=steps.len() {
            if node == UNKNOWN {
                node =
                    if depth < steps.len() { self.add_fork()? } else { self.add_stencil(machine, opcode, operands)? };
                match way_in {
                    Some((fork, step)) => self.forks[fork][step] = node,
                    None => self.plans[usize::from(opcode.0)].root = node,
                }
            }
            if let Some(&step) = steps.get(depth) {
                way_in = Some((node.into(), step));
                node = self.forks[usize::from(node)][step];
            }
        }
        Some(node)
    }

    fn add_fork(&mut self) -> Option<Node> {
        let node = Node::try_from(self.forks.len()).ok()?;
        self.forks.push([UNKNOWN; CLASSES]);
        Some(node)
    }

    fn add_stencil<T: Copy + Into<Operand>>(
        &mut self,
        machine: &Machine<'static>,
        opcode: Opcode,
        operands: &[T],
    ) -> Option<Node> {
        let node = Node::try_from(self.stencils.len()).ok()?;
        self.stencils.push(Stencil::cut(machine, opcode, &sieve::plain(operands)).unwrap_or_default());
        Some(node)
    }

    #[cold]
    fn add_plan(&mut self, machine: &Machine<'static>, opcode: Opcode) {
        let instruction = machine.instruction(opcode);
        let only = |way| Plan { way, operand_count: instruction.operands.len() as u8, ..Plan::default() };
        let plan = if instruction.delay_slots != 0 || instruction.loaded_by.is_some() {
            only(Way::InPlace)
        } else if !instruction.operands.iter().any(|info| matches!(info.kind, OperandKind::Label(_))) {
            self.plan(instruction).unwrap_or(only(Way::Whole))
        } else if instruction.is_macro() || instruction.label_page_bits().is_some() {
            only(Way::InPlace)
        } else {
            only(Way::Branch)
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
        Some(Plan {
            sieves,
            joint_tests: List::append(&mut self.joint_tests, tests),
            root: UNKNOWN,
            operand_count: count as u8,
            flags: FlagUse::of(instruction),
            way: Way::Stencils,
        })
    }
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
