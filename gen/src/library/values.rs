//! Selects the instructions for an expression before registers are allocated, where each value has its own.

use super::ways::{Finder, Given, Sort, Way};
use crate::model::operands::{Kind, Operand};
use crate::model::tasks::{Expression, Outcome};
use crate::model::template::instructions_of;
use tablesmith_isa::register::ClassId;
use tablesmith_isa::template::{Opcode, Statement};
use tablesmith_isa::term::Term;
use tablesmith_isa::types::Type;

/// The body of a pattern, so far.
#[derive(Clone, Default)]
pub(super) struct Selection<'a> {
    pub temps: Vec<ClassId>,
    pub body: Vec<Statement<'a>>,
}

impl<'a> Selection<'a> {
    fn temp(&mut self, class: ClassId) -> Option<Term<'a>> {
        self.temps.push(class);
        u8::try_from(self.temps.len() - 1).ok().map(Term::Temp)
    }

    fn suits(&self, finder: &Finder<'_, 'a>, term: Term<'a>, operand: &Operand, is_result: bool) -> bool {
        let model = finder.model;
        let home = |class: ClassId| Some(model.classes[class].home) == model.home_of_operand(operand);
        match (term, operand.kind) {
            (Term::Temp(temp), _) => home(self.temps[usize::from(temp)]),
            (Term::Reg(_), _) if is_result || operand.tied.is_some() => false,
            (Term::Reg(reg), Kind::Class(class)) => model.classes[class].members.contains(&reg),
            (Term::Input(_), _) if let Sort::Register(class) = finder.sort(term) => home(class),
            (Term::Input(_), _) => !operand.is_register(),
            _ => true,
        }
    }

    fn push(&mut self, finder: &Finder<'_, 'a>, opcode: Opcode, terms: &[Term<'a>]) -> Option<()> {
        let instruction = &finder.model.instructions[opcode];
        let suits = |(index, (&term, operand))| self.suits(finder, term, operand, index < instruction.first_input);
        terms.iter().zip(&instruction.operands).enumerate().all(suits).then_some(())?;
        self.body.push(Statement::Inst(opcode, finder.model.arena.alloc_slice_copy(terms)));
        Some(())
    }

    fn given(&mut self, finder: &Finder<'_, 'a>, given: &Given<'a>) -> Option<Term<'a>> {
        match given {
            Given::Term(term) => Some(*term),
            Given::Computed(expression, ty) => self.compute(finder, expression, *ty),
        }
    }

    fn follow(&mut self, finder: &Finder<'_, 'a>, way: &Way<'_, 'a>) -> Option<Term<'a>> {
        let inputs = way.given.iter().map(|given| self.given(finder, given)).collect::<Option<Vec<_>>>()?;
        let temps = way.pattern.temps.iter().map(|&class| self.temp(class)).collect::<Option<Vec<_>>>()?;
        let own = |term: &Term<'a>| match *term {
            Term::Temp(temp) => temps[usize::from(temp)],
            _ => finder.model.substitute(term, &inputs),
        };
        for (opcode, terms) in instructions_of(&way.pattern.body) {
            self.push(finder, opcode, &terms.iter().map(own).collect::<Vec<_>>())?;
        }
        Some(own(&way.pattern.result))
    }

    /// Appends the instructions of the first way that needs no condition, and gives their value.
    fn compute(&mut self, finder: &Finder<'_, 'a>, expression: &Expression<'a>, ty: Type) -> Option<Term<'a>> {
        finder.ways(expression, ty).iter().filter(|way| way.conditions.is_empty()).find_map(|way| {
            let mut longer = self.clone();
            let value = longer.follow(finder, way)?;
            *self = longer;
            Some(value)
        })
    }

    /// The value in a register of its own, or in that of an input.
    fn value(&mut self, finder: &Finder<'_, 'a>, expression: &Expression<'a>, ty: Type) -> Option<Term<'a>> {
        self.given(finder, finder.in_register(expression, ty).last()?)
    }

    fn instruction(&mut self, finder: &Finder<'_, 'a>, opcode: Opcode, inputs: &[Expression<'a>]) -> Option<Term<'a>> {
        let instruction = &finder.model.instructions[opcode];
        let (results, operands) = instruction.operands.split_at(instruction.first_input);
        let input = |(expression, operand): (&Expression<'a>, &Operand)| match (
            finder.model.home_of_operand(operand),
            expression,
        ) {
            (Some(class), _) => self.value(finder, expression, finder.whole(class)),
            (None, &Expression::Leaf(term)) => Some(term),
            _ => None,
        };
        let inputs = inputs
            .iter()
            .zip(operands)
            .map(input)
            .collect::<Option<Vec<_>>>()
            .filter(|_| inputs.len() == operands.len())?;
        let results = results.iter().map(|result| self.temp(finder.model.home_of_operand(result)?));
        let terms = [results.collect::<Option<Vec<_>>>()?, inputs].concat();
        self.push(finder, opcode, &terms)?;
        Some(terms.first().copied().filter(|_| instruction.has_result).unwrap_or(Term::Absent))
    }

    /// The instructions for the result of a makeshift, and their value.
    pub fn of(finder: &Finder<'_, 'a>, outcome: &Outcome<'a>, ty: Type) -> Option<(Self, Term<'a>)> {
        let mut selection = Self::default();
        let value = match outcome {
            Outcome::Value(expression) => selection.value(finder, expression, ty),
            Outcome::Instruction(record, inputs) => {
                selection.instruction(finder, finder.model.instructions.id_of(*record)?, inputs)
            }
        };
        Some((selection, value?))
    }
}
