//! Picks for each operand one of the things that its constraint allows.
//!
//! A constant is best, and then a register. Memory is best for what is there already, and for all that may be there
//! once the registers would run out.

use super::carrier::Carrier;
use crate::ir::inline::{Code, Request, Statement, Subject};
use crate::ir::{Op, Symbol, Type, Value};
use crate::legalize::legalizer::Legalizer;
use crate::tables::inline::Meaning;
use crate::tables::{Constraint, Immediate, Opcode, Reg, Role, Units};

#[derive(Clone)]
pub(super) enum Choice {
    Immediate(i64),
    Zero(Reg),
    Symbol(Symbol, i32),
    Label(usize),
    Flag(Opcode),
    /// Where the output of this number is.
    Tied(usize),
    Registers(Carrier),
    Memory {
        takes_offset: bool,
    },
    /// The operand is an address, which is printed as the memory there.
    Address,
}

/// The operands of a statement, as its call has them.
pub(super) struct Subjects<'a> {
    pub statement: &'a Statement,
    pub arguments: &'a [Value],
    pub results: &'a [Value],
}

/// The codes of an operand in an alternative. One that has fewer alternatives than the others keeps its last.
fn codes_of(request: &Request, alternative: usize) -> &[Code] {
    &request.alternatives[alternative.min(request.alternatives.len() - 1)]
}

/// One operand, and what its choice depends on.
struct Question<'a> {
    request: &'a Request,
    /// The input itself, unless it is behind a pointer.
    value: Option<Value>,
    /// What registers would have to hold, which for an output may be the wider input that is tied to it.
    ty: Option<Type>,
    has_memory: bool,
}

impl Legalizer<'_> {
    /// A choice for each operand, from the first alternative that has one for all; or why there is none.
    pub(super) fn choose_all(&self, subjects: &Subjects<'_>) -> Result<Vec<Choice>, String> {
        let operands = &subjects.statement.operands;
        let choose = |alternative, spares_registers| -> Result<Vec<Choice>, String> {
            (0..operands.len()).map(|index| self.choose(subjects, index, alternative, spares_registers)).collect()
        };
        let count = operands.iter().map(|operand| operand.alternatives.len()).max().unwrap_or(1);
        let alternative = (0..count).find(|&alternative| count > 1 && choose(alternative, false).is_ok()).unwrap_or(0);
        let choices = choose(alternative, false)?;
        if self.may_run_out(subjects.statement, &choices) { choose(alternative, true) } else { Ok(choices) }
    }

    pub(super) fn subject_type(&self, subjects: &Subjects<'_>, subject: Subject) -> Option<Type> {
        match subject {
            Subject::Argument(index) => Some(self.function.ty(subjects.arguments[index])),
            Subject::Result(index) => Some(self.function.ty(subjects.results[index])),
            Subject::Pointee(_, ty) => ty,
            Subject::Label(_) => None,
        }
    }

    /// Whether some class has more operands than registers, if none share one and the frame keeps all that it may.
    fn may_run_out(&self, statement: &Statement, choices: &[Choice]) -> bool {
        let target = self.target;
        let frame = &target.frame;
        let mut taken: Units = statement.clobbers | self.environment.withheld | self.function.traits.withheld;
        taken |= target.units_of(&[frame.frame_pointer, frame.base_pointer]) | target.units_of(frame.scratch);
        let mut classes = Vec::new();
        for choice in choices {
            let Choice::Registers(carrier) = choice else { continue };
            for &place in &carrier.places {
                match place {
                    Constraint::Fixed(reg) => taken |= target.units(reg),
                    Constraint::Class(class) => classes.push(target.class(class)),
                    _ => {}
                }
            }
        }
        let addresses = statement.operands.iter().filter(|operand| matches!(operand.subject, Subject::Pointee(..)));
        classes.extend(addresses.map(|_| target.class(target.pointer_class())));
        classes.retain(|class| !class.lives_in_memory());
        classes.sort_by_key(|class| class.order.len());
        classes.into_iter().any(|class| {
            let free = class.order.iter().map(|&reg| target.units(reg)).find(|units| units & taken == 0);
            taken |= free.unwrap_or(0);
            free.is_none()
        })
    }

    fn choose(
        &self,
        subjects: &Subjects<'_>,
        index: usize,
        alternative: usize,
        spares_registers: bool,
    ) -> Result<Choice, String> {
        let operands = &subjects.statement.operands;
        let request = &operands[index];
        let value = match request.subject {
            Subject::Label(label) => return Ok(Choice::Label(label)),
            Subject::Argument(argument) => Some(subjects.arguments[argument]),
            _ => None,
        };
        let tied = operands.iter().find(|input| codes_of(input, alternative).contains(&Code::Tied(index)));
        let types = tied.into_iter().chain([request]).filter_map(|each| self.subject_type(subjects, each.subject));
        let question = Question {
            request,
            value,
            ty: types.max_by_key(|ty| ty.bits()),
            has_memory: !subjects.statement.template.dialect.memory.is_empty(),
        };
        let prefers_memory = spares_registers || matches!(request.subject, Subject::Pointee(..));
        let rank = |choice: &Choice| match choice {
            Choice::Immediate(_) | Choice::Zero(_) | Choice::Symbol(..) | Choice::Label(_) | Choice::Flag(_) => 0,
            Choice::Tied(_) => 1,
            Choice::Memory { .. } if prefers_memory => 2,
            Choice::Registers(_) => 3,
            Choice::Memory { .. } | Choice::Address => 4,
        };
        let mut unknown = None;
        let mut choices = Vec::new();
        for code in codes_of(request, alternative) {
            match self.choices_of(code, &question) {
                Ok(more) => choices.extend(more.into_iter().flatten()),
                Err(cause) => unknown = unknown.or(Some(cause)),
            }
        }
        // Only a register can be an input too.
        choices.retain(|choice| tied.is_none() || matches!(choice, Choice::Registers(_)));
        choices.into_iter().min_by_key(rank).ok_or_else(|| {
            let operand = match (value.and_then(|value| self.function.as_const(value)), question.ty) {
                (Some(number), Some(ty)) if ty.is_int() => format!("the constant {number}"),
                (_, Some(ty)) => format!("a value of the type `{ty}`"),
                _ => "a value in memory".to_owned(),
            };
            unknown.unwrap_or_else(|| format!("the operand `${index}`, {operand}, does not fit `{}`", request.spelling))
        })
    }

    /// What each meaning of a code makes of an operand. It fails if the code has none.
    fn choices_of(&self, code: &Code, question: &Question<'_>) -> Result<Vec<Option<Choice>>, String> {
        let target = self.target;
        let letters = match code {
            Code::Tied(output) => return Ok(vec![question.ty.map(|_| Choice::Tied(*output))]),
            Code::Register(name) => {
                let reg = target.register_named(name);
                let reg = reg.ok_or_else(|| format!("this target has no register `{name}` for an operand"))?;
                return Ok(vec![
                    question.ty.and_then(|ty| Carrier::in_registers(target, ty, &[reg])).map(Choice::Registers),
                ]);
            }
            Code::Letters(letters) => letters.as_str(),
        };
        let own = target.inline.constraints.iter().filter(|(codes, _)| codes.contains(&letters));
        let own: Vec<_> = own.map(|&(_, meaning)| self.by_meaning(meaning, question)).collect();
        if !own.is_empty() {
            return Ok(own);
        }
        let in_classes = |classes: &[_]| question.ty.and_then(|ty| Carrier::in_classes(target, ty, classes));
        let general: Vec<_> = [target.pointer, target.word()].into_iter().filter_map(|ty| target.home(ty)).collect();
        let general = in_classes(&general).map(Choice::Registers);
        let number = self.by_meaning(Meaning::Immediate(&Immediate::ANY), question);
        let symbol = self.by_meaning(Meaning::Symbol, question);
        let memory = question.has_memory.then_some(Choice::Memory { takes_offset: true });
        Ok(match letters {
            "r" => vec![general],
            "i" => vec![number, symbol],
            "n" | "E" | "F" => vec![number],
            "s" => vec![symbol],
            "g" => vec![number, symbol, general, memory],
            "X" => {
                let at_home = question.ty.and_then(|ty| in_classes(&[target.home(ty)?])).map(Choice::Registers);
                vec![number, symbol, at_home, general, memory]
            }
            "m" | "o" | "V" | "<" | ">" | "p" if !question.has_memory => {
                return Err(format!("the constraint `{letters}` needs an `InlineDialect` in the target's description"));
            }
            "m" | "o" | "V" | "<" | ">" => vec![memory],
            "p" => vec![question.value.filter(|_| question.ty == Some(target.pointer)).map(|_| Choice::Address)],
            _ => return Err(format!("this target has no constraint `{letters}`")),
        })
    }

    fn by_meaning(&self, meaning: Meaning, question: &Question<'_>) -> Option<Choice> {
        match meaning {
            Meaning::Classes(classes) => Carrier::in_classes(self.target, question.ty?, classes).map(Choice::Registers),
            Meaning::Fixed(regs) => Carrier::in_registers(self.target, question.ty?, regs).map(Choice::Registers),
            Meaning::Immediate(range) => {
                let readings = self.readings(question.value?)?;
                readings.into_iter().find(|&number| range.accepts(number)).map(Choice::Immediate)
            }
            Meaning::Zero(reg) => (self.readings(question.value?)? == [0, 0]).then_some(Choice::Zero(reg)),
            Meaning::Symbol => {
                let inst = self.function.insts[question.value?];
                let addend = i32::try_from(inst.imm).ok().filter(|_| inst.op == Op::Symbol)?;
                Some(Choice::Symbol(inst.symbol(), addend))
            }
            Meaning::Base => question.has_memory.then_some(Choice::Memory { takes_offset: false }),
            Meaning::Flag(read) => {
                (question.request.role != Role::Use && question.ty?.is_int()).then_some(Choice::Flag(read))
            }
        }
    }

    /// A constant with its sign, and without. Of a float they are its bits.
    fn readings(&self, value: Value) -> Option<[i64; 2]> {
        let ty = self.function.ty(value);
        let low = self.function.word(value, 0).filter(|_| !ty.is_vector())?;
        let extension = if (low as i64) < 0 { u64::MAX } else { 0 };
        let is_small = (1..ty.bits().div_ceil(u64::BITS) as usize).all(|index| {
            self.function.word(value, index).is_some_and(|word| word == extension || index == 1 && word == 0)
        });
        is_small.then_some([ty.normalize(low as i64), ty.unsigned(low as i64) as i64])
    }
}
