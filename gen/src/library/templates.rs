//! Finds the instructions for the tasks of a template, whose registers are real ones.

use super::ways::{Finder, Sort, Way, terms};
use crate::derive::operand_of;
use crate::model::instructions::Instruction;
use crate::model::operands::Kind;
use crate::model::registers::Move;
use crate::model::tasks::{Draft, Expression, Line, Task};
use crate::model::template::{Flags, Template, instructions_of};
use crate::model::tree::Shape;
use std::collections::BTreeSet;
use tablesmith_isa::meaning::{Action, Location, Meaning};
use tablesmith_isa::op::Op;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::template::{Case, Opcode, Statement};
use tablesmith_isa::term::{Condition, Term};
use tablesmith_isa::types::Type;

/// One way to do a line.
#[derive(Clone, Default)]
struct Piece<'a> {
    statements: Vec<Statement<'a>>,
    conditions: Vec<Condition<'a>>,
}

impl<'a> Piece<'a> {
    fn of(statement: Statement<'a>) -> Self {
        Self { statements: vec![statement], conditions: Vec::new() }
    }
}

/// The texts of a template's tasks that no instruction does.
pub(super) struct Undone(pub Vec<String>);

pub(super) struct Filler<'m, 'a> {
    pub finder: Finder<'m, 'a>,
    /// A tied input may be copied to its result first. In a macro, the two might be one register, or another input's.
    pub may_copy: bool,
    /// Values that stand for all that the numbers among the inputs may have.
    pub samples: Vec<i64>,
}

/// Whether an instruction does nothing but fill its result with its one input.
fn only_copies(instruction: &Instruction<'_>, meaning: &Meaning) -> bool {
    let mut effects =
        meaning.effects.iter().filter(|effect| !matches!(effect.action, Action::Set(Location::Beyond(_), _)));
    let (Some(effect), None) = (effects.next(), effects.next()) else { return false };
    let Action::Set(Location::Operand(0), value) = effect.action else { return false };
    instruction.operands.len() == 2 && meaning.formula.is(effect.guard, 1) && operand_of(meaning, value) == Some(1)
}

impl<'a> Filler<'_, 'a> {
    fn suits(&self, term: Term<'a>, kind: Kind) -> bool {
        let model = self.finder.model;
        match (term, kind, self.finder.sort(term)) {
            (Term::Reg(reg), Kind::Class(class), _) => model.classes[class].members.contains(&reg),
            (Term::Absent, ..) => true,
            (_, Kind::Fixed(reg), _) => term == Term::Reg(reg),
            (_, Kind::Class(class), Sort::Register(own)) => {
                model.order(own).iter().all(|reg| model.classes[class].members.contains(reg))
            }
            (_, _, sort) => !matches!(kind, Kind::Class(_)) && !matches!(sort, Sort::Register(_)),
        }
    }

    /// An instruction, after a copy if a tie needs one.
    fn instruction(&self, opcode: Opcode, mut terms: Vec<Term<'a>>, may_copy: bool) -> Option<Vec<Statement<'a>>> {
        let model = self.finder.model;
        let instruction = &model.instructions[opcode];
        let mut statements = Vec::new();
        for (index, operand) in instruction.operands.iter().enumerate() {
            let Some(result) = operand.tied.map(|result| terms[result]).filter(|&result| result != terms[index]) else {
                continue;
            };
            // A signal may come at any time, so the stack pointer never has a value on its way.
            let is_needed =
                terms[instruction.first_input..].contains(&result) || result == Term::Reg(model.frame.stack_pointer);
            if !may_copy || is_needed {
                return None;
            }
            statements = self.copy(result, terms[index])?;
            terms[index] = result;
        }
        let suits = terms.iter().zip(&instruction.operands).all(|(&term, operand)| self.suits(term, operand.kind));
        statements.push(Statement::Inst(opcode, model.arena.alloc_slice_copy(&terms)));
        (suits && instruction.clobbers & model.allocatable() == 0).then_some(statements)
    }

    /// A way that needs no register but `result`.
    fn follow(&self, way: &Way<'_, 'a>, result: Option<Term<'a>>, may_copy: bool) -> Option<Piece<'a>> {
        let model = self.finder.model;
        let pattern = way.pattern;
        let inputs = terms(&way.given)?;
        let body: Vec<_> = instructions_of(&pattern.body).collect();
        let mut statements = Vec::new();
        for (index, &(opcode, terms)) in body.iter().enumerate() {
            let is_read = |term: &Term<'a>| body[index + 1..].iter().any(|later| later.1.contains(term));
            let own = |term: &Term<'a>| match *term {
                Term::Temp(_) if is_read(term) => None,
                Term::Temp(_) if *term == pattern.result && result.is_some() => {
                    result.filter(|_| index + 1 == body.len())
                }
                Term::Temp(temp) => model.classes[pattern.temps[usize::from(temp)]].zero.map(Term::Reg),
                _ => Some(model.substitute(term, &inputs)),
            };
            statements.extend(self.instruction(opcode, terms.iter().map(own).collect::<Option<_>>()?, may_copy)?);
        }
        let mut conditions = way.conditions.clone();
        // The copy before a tie leaves a value on its way in the result, and that may be the stack pointer.
        if let Some(input @ Term::Input(_)) = result.filter(|_| statements.len() > body.len()) {
            let is_stack_pointer = Condition::Same(input, Term::Reg(model.frame.stack_pointer));
            conditions.push(Condition::Not(model.arena.alloc(is_stack_pointer)));
        }
        matches!(pattern.result, Term::Temp(_) | Term::Absent).then_some(Piece { statements, conditions })
    }

    fn by_patterns(
        &self,
        result: Option<Term<'a>>,
        value: &Expression<'a>,
        ty: Type,
        may_copy: bool,
    ) -> Vec<Piece<'a>> {
        let ways = self.finder.ways(value, ty);
        let mut pieces: Vec<_> = ways.iter().filter_map(|way| self.follow(way, result, may_copy)).collect();
        pieces.sort_by_key(|piece| (self.finder.model.sets_flags(&piece.statements), piece.statements.len()));
        pieces
    }

    /// The instructions that only copy, and that can be had wherever a type can.
    fn copiers(&self, ty: Type) -> impl Iterator<Item = (Opcode, &Instruction<'a>)> {
        let Finder { model, repertoire, .. } = self.finder;
        model.instructions.iter().filter(move |(opcode, instruction)| {
            let meaning = repertoire.meanings.instructions.get(opcode);
            model.needs_of_type(ty).has_all(instruction.needs)
                && meaning.is_some_and(|meaning| only_copies(instruction, meaning))
        })
    }

    /// By patterns, or else by an instruction that has none, since the macro for all constants has taken its place.
    fn constant(&self, to: Term<'a>, number: Term<'a>) -> Vec<Piece<'a>> {
        let ty = self.finder.type_of(to);
        let load = |(opcode, instruction): (Opcode, &Instruction<'a>)| {
            let Kind::Imm(imm) = instruction.operands[1].kind else { return None };
            let condition = self.finder.takes_number(Shape::Imm(imm), number, ty)?;
            Some(Piece { statements: self.instruction(opcode, vec![to, number], false)?, conditions: vec![condition] })
        };
        let mut pieces = self.by_patterns(Some(to), &Expression::Leaf(number), ty, false);
        pieces.extend(self.copiers(ty).filter_map(load));
        pieces
    }

    /// As the class's `Moves` do it, or else an instruction that does nothing more, or else one that can.
    fn copy(&self, to: Term<'a>, from: Term<'a>) -> Option<Vec<Statement<'a>>> {
        let Finder { model, repertoire, .. } = self.finder;
        let ty = self.finder.type_of(to);
        let stated = model.classes[model.home(ty)?].moves.as_ref().map(|moves| moves.of(Move::Copy));
        if let Some(&[Statement::Inst(opcode, terms)]) = stated
            && terms.iter().all(|term| !matches!(term, Term::Part(..)))
        {
            return self.instruction(
                opcode,
                terms.iter().map(|term| model.substitute(term, &[to, from])).collect(),
                false,
            );
        }
        let with = |(op, other)| {
            let value =
                Expression::Apply(model.core_operation(op)?, vec![Expression::Leaf(from), Expression::Leaf(other)]);
            self.by_patterns(Some(to), &value, ty, false).into_iter().next().map(|piece| piece.statements)
        };
        let neutral = [(Op::Add, Term::Int(0)), (Op::Or, Term::Int(0)), (Op::Or, from), (Op::Copysign, from)];
        let plain = self.copiers(ty).filter_map(|(opcode, _)| self.instruction(opcode, vec![to, from], false));
        let effects = |(opcode, _)| repertoire.meanings.instructions.get(&opcode).map_or(0, |own| own.effects.len());
        let harm = |body: &Vec<_>| (model.sets_flags(body), instructions_of(body).map(effects).sum::<usize>());
        plain.chain(neutral.into_iter().filter_map(with)).min_by_key(harm)
    }

    /// The ways to do a task, the best first.
    fn pieces(&self, task: &Task<'a>) -> Vec<Piece<'a>> {
        let Finder { model, repertoire, .. } = self.finder;
        let plain =
            |opcode, terms: &[Term<'a>]| vec![Piece::of(Statement::Inst(opcode, model.arena.alloc_slice_copy(terms)))];
        let op = if let Expression::Apply(op, operands) = &task.value {
            Some((model.operations[*op].op, &operands[..]))
        } else {
            None
        };
        match (task.result, &task.value, op) {
            (Some(to), &Expression::Leaf(from), _) if matches!(self.finder.sort(from), Sort::Register(_)) => {
                Vec::from_iter(self.copy(to, from).map(|statements| Piece { statements, conditions: Vec::new() }))
            }
            (Some(to), &Expression::Leaf(number), _) if self.finder.sort(number) == Sort::Number => {
                self.constant(to, number)
            }
            (Some(to), value, _) => self.by_patterns(Some(to), value, self.finder.type_of(to), self.may_copy),
            (_, _, Some((Op::Brind, &[Expression::Leaf(label)]))) if self.finder.sort(label) == Sort::Label => {
                model.jump().map_or(Vec::new(), |jump| plain(jump, &[label]))
            }
            (_, _, Some((Op::Brind, &[Expression::Leaf(Term::Reg(reg))])))
                if let Some(opcode) = repertoire.jumps.to_link.filter(|_| Some(reg) == model.frame.link) =>
            {
                plain(opcode, &[])
            }
            (_, value, Some((Op::Load, _))) => self.by_patterns(None, value, model.pointer, false),
            (_, value, _) => self.by_patterns(None, value, Type::VOID, false),
        }
    }

    fn options(&self, lines: &[Line<'a>]) -> Result<Vec<Vec<Piece<'a>>>, Undone> {
        let mut options = Vec::new();
        let mut undone = Vec::new();
        for line in lines {
            match line {
                Line::Plain(statement) => options.push(vec![Piece::of(*statement)]),
                Line::Task(task) => match self.pieces(task) {
                    pieces if pieces.is_empty() => undone.push(task.text.clone()),
                    pieces => options.push(pieces),
                },
            }
        }
        if undone.is_empty() { Ok(options) } else { Err(Undone(undone)) }
    }

    /// Whether a condition holds where each number is `sample`, unless that depends on other inputs.
    fn holds(&self, condition: &Condition<'a>, sample: i64) -> Option<bool> {
        let is_known = |term: &Term<'a>| term.input().is_none_or(|index| self.finder.sorts[index] == Sort::Number);
        let is_decided = match condition {
            Condition::Always => true,
            Condition::All(parts) if parts.iter().any(|part| self.holds(part, sample) == Some(false)) => true,
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().all(|part| self.holds(part, sample).is_some())
            }
            Condition::Not(part) => self.holds(part, sample).is_some(),
            Condition::Same(a, b) => is_known(a) && is_known(b),
            Condition::In(term, _) | Condition::Fits(term, _) | Condition::IsSymbol(term) => is_known(term),
        };
        let inputs = vec![Operand::Imm(sample); self.finder.sorts.len()];
        is_decided.then(|| condition.holds(&inputs, self.finder.model.registers.as_slice()))
    }

    fn takes(&self, piece: &Piece<'a>, sample: i64) -> bool {
        piece.conditions.iter().all(|condition| self.holds(condition, sample) != Some(false))
    }

    /// A template that has no conditions, with the instructions that hold the most numbers.
    pub fn template(&self, lines: &[Line<'a>]) -> Result<Template<'a>, Undone> {
        let reach = |piece: &Piece<'a>| self.samples.iter().filter(|&&sample| self.takes(piece, sample)).count();
        let widest = |pieces: Vec<Piece<'a>>| pieces.into_iter().rev().max_by_key(reach);
        let statements: Vec<_> =
            self.options(lines)?.into_iter().filter_map(widest).flat_map(|piece| piece.statements).collect();
        Ok(self.finder.model.arena.alloc_slice_copy(&statements))
    }

    fn case(&self, draft: &Draft<'a>, options: &[Vec<Piece<'a>>], choice: &[usize], flags: Flags) -> Case<'a> {
        let model = self.finder.model;
        let mut conditions = vec![draft.when];
        let mut body = Vec::new();
        for piece in options.iter().zip(choice).map(|(pieces, &index)| &pieces[index]) {
            body.extend_from_slice(&piece.statements);
            conditions.extend_from_slice(&piece.conditions);
        }
        conditions.dedup();
        Case {
            source: draft.source,
            when: model.all_of(conditions),
            needs_dead_flags: flags == Flags::Kept && model.sets_flags(&body),
            body: model.arena.alloc_slice_copy(&body),
        }
    }

    /// A case for each choice of instructions that is the first to take some sample.
    ///
    /// If some sample is left for want of an instruction, it gives what the draft lacks that lacks the least.
    pub fn cases(&self, drafts: &[Draft<'a>], flags: Flags) -> (Vec<Case<'a>>, Option<Undone>) {
        let mut cases = Vec::new();
        let mut undone: Option<Undone> = None;
        let mut waiting = self.samples.clone();
        for draft in drafts {
            let may_apply = |&sample: &i64| self.holds(&draft.when, sample) != Some(false);
            let is_plain = draft.lines.iter().all(|line| matches!(line, Line::Plain(_)));
            if waiting.is_empty() || !is_plain && !waiting.iter().any(may_apply) {
                continue;
            }
            let options = match self.options(&draft.lines) {
                Ok(options) => options,
                Err(tasks) => {
                    undone = undone.into_iter().chain([tasks]).min_by_key(|tasks| tasks.0.len());
                    continue;
                }
            };
            let mut choices = BTreeSet::from_iter(is_plain.then(|| vec![0; options.len()]));
            waiting.retain(|sample| {
                let first = |pieces: &Vec<Piece<'a>>| pieces.iter().position(|piece| self.takes(piece, *sample));
                let Some(choice) = options.iter().map(first).collect::<Option<Vec<_>>>().filter(|_| may_apply(sample))
                else {
                    return true;
                };
                let case = self.case(draft, &options, &choice, flags);
                let is_sure = self.holds(&case.when, *sample).is_some() && !case.needs_dead_flags;
                choices.insert(choice);
                !is_sure
            });
            cases.extend(choices.iter().map(|choice| self.case(draft, &options, choice, flags)));
        }
        let may_hold = |condition: &Condition<'a>, sample| self.holds(condition, sample) != Some(false);
        let is_wanted = |&sample: &i64| {
            drafts.iter().any(|draft| may_hold(&draft.when, sample))
                && !cases.iter().any(|case: &Case<'a>| may_hold(&case.when, sample))
        };
        let undone = undone.filter(|_| waiting.iter().any(is_wanted));
        (cases, undone)
    }
}
