//! Templates: instructions on real registers, with labels and the effects that they declare.

use super::Model;
use super::fields::Place;
use super::instructions::{Kind, Operand};
use super::table::InstId;
use super::terms::{Argument, Condition, Term};
use crate::diagnostic::Result;
use crate::records::Dag;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effect {
    Allocated,
    Freed,
    Saved,
    Restored,
    FrameSet,
    FrameLeft,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    Inst(InstId),
    Label,
    Effect(Effect),
}

/// An instruction has a term for each operand, tied ones too.
pub(crate) struct Statement(pub Action, pub Vec<Term>);

pub(crate) type Template = Vec<Statement>;

pub(crate) struct Case {
    pub source: String,
    pub when: Condition,
    pub body: Template,
}

/// The names that a template or a condition may use, each for one input or a run of them.
pub(crate) struct Inputs<'n>(Vec<(&'n str, Range<usize>)>);

impl<'n> Inputs<'n> {
    pub fn named(names: &[&'n str]) -> Self {
        Self(names.iter().enumerate().map(|(index, &name)| (name, index..index + 1)).collect())
    }

    pub fn of(operands: &'n [Operand]) -> Self {
        let own = operands.iter().enumerate().map(|(index, operand)| (&*operand.name, index..index + 1));
        let groups = operands.iter().enumerate().filter_map(|(index, operand)| {
            operand.group.as_ref().map(|group| (&*group.name, index..index + group.length))
        });
        Self(own.chain(groups).collect())
    }

    pub(super) fn find(&self, name: &str, place: Place<'_>) -> Result<Range<usize>> {
        let found = self.0.iter().find(|input| input.0 == name).map(|input| input.1.clone());
        found.ok_or_else(|| {
            let known: Vec<_> = self.0.iter().map(|input| format!("`${}`", input.0)).collect();
            let help = if known.is_empty() {
                "there are none here".to_owned()
            } else {
                format!("there are {}", known.join(", "))
            };
            place.fault_at(&format!("${name}"), format!("{} has no operand `${name}`", place.record.title())).help(help)
        })
    }

    pub(super) fn single(&self, name: &str, place: Place<'_>) -> Result<Term> {
        match self.find(name, place)? {
            range if range.len() == 1 => Ok(Term::Input(range.start)),
            _ => Err(place.fault_at(
                &format!("${name}"),
                format!("`${name}` has several parts, and one of them must stand here"),
            )),
        }
    }
}

impl<'a> Model<'a> {
    pub(super) fn cases(&self, place: Place<'a>, inputs: &Inputs<'_>) -> Result<Vec<Case>> {
        let read = |case: crate::records::Record<'a>| {
            let when = self.condition(case.at("When"), &mut |name| inputs.single(name, case.at("When")))?;
            Ok(Case { source: case.source(), when, body: self.template(case.at("Body"), inputs)? })
        };
        place.records()?.into_iter().map(read).collect()
    }

    pub(super) fn template(&self, place: Place<'a>, inputs: &Inputs<'_>) -> Result<Template> {
        let dags = place.dags()?;
        let is_label = |dag: &&Dag<'a>| dag.operator.as_record().is_some_and(|operator| operator.keyword() == "label");
        let labels: Vec<_> = dags.iter().filter(is_label).filter_map(|dag| dag.arguments.first()?.1).collect();
        if labels.len() > usize::from(u8::MAX) {
            return Err(place.fault(format!("a template has at most {} labels", u8::MAX)));
        }
        dags.iter().map(|dag| self.statement(dag, place, inputs, &labels)).collect()
    }

    fn flatten(
        &self,
        argument: Argument<'a>,
        place: Place<'a>,
        inputs: &Inputs<'_>,
        labels: &[&str],
        terms: &mut Vec<Term>,
    ) -> Result<()> {
        let label = |name: &str| labels.iter().position(|&label| label == name).map(|index| Term::Label(index as u8));
        match (argument.0.as_dag(), argument.1) {
            (Some(dag), _) if place.operator(&dag)?.is_a("AddressMode") => {
                return dag.arguments.into_iter().try_for_each(|part| self.flatten(part, place, inputs, labels, terms));
            }
            (None, Some(name)) if label(name).is_none() => terms.extend(inputs.find(name, place)?.map(Term::Input)),
            _ => terms.push(
                self.term(argument, place, &mut |name| label(name).map_or_else(|| inputs.single(name, place), Ok))?,
            ),
        }
        Ok(())
    }

    fn statement(&self, dag: &Dag<'a>, place: Place<'a>, inputs: &Inputs<'_>, labels: &[&str]) -> Result<Statement> {
        let (operator, mut terms) = (place.operator(dag)?, Vec::new());
        dag.arguments.iter().try_for_each(|&argument| self.flatten(argument, place, inputs, labels, &mut terms))?;
        let (action, wanted) = match operator.keyword() {
            "label" => (Action::Label, 1),
            "allocated" => (Action::Effect(Effect::Allocated), 1),
            "freed" => (Action::Effect(Effect::Freed), 1),
            "saved" => (Action::Effect(Effect::Saved), 2),
            "restored" => (Action::Effect(Effect::Restored), 1),
            "frame_set" => (Action::Effect(Effect::FrameSet), 1),
            "frame_left" => (Action::Effect(Effect::FrameLeft), 1),
            _ => {
                let id = self.instructions.find(operator, "an instruction", place)?;
                (
                    Action::Inst(id),
                    self.instructions[id].operands.iter().filter(|operand| operand.tied.is_none()).count(),
                )
            }
        };
        let fault = |message: String| Err(place.fault_at(operator.name(), message));
        if terms.len() != wanted {
            return fault(format!("`{}` takes {wanted} operands in a template, not {}", operator.name(), terms.len()));
        }
        if !terms.iter().all(Term::transforms_an_input) {
            return fault("in a template, a transform takes a `$name` or a number".to_owned());
        }
        let Action::Inst(id) = action else { return Ok(Statement(action, terms)) };
        for (index, operand) in self.instructions[id].operands.iter().enumerate() {
            if let Some(result) = operand.tied {
                terms.insert(index, terms[result].clone());
            }
            if !self.suits(&terms[index], operand.kind) {
                return fault(format!(
                    "`${}` of `{}` is given the wrong kind of operand",
                    operand.name,
                    operator.name()
                ));
            }
        }
        Ok(Statement(action, terms))
    }

    /// Whether a term can be an operand of this kind, as far as its form tells.
    pub(super) fn suits(&self, term: &Term, kind: Kind) -> bool {
        match (term, kind) {
            (Term::Input(_) | Term::None, _)
            | (Term::Label(_), Kind::Label(_) | Kind::Symbol)
            | (Term::Function(_), Kind::Symbol) => true,
            (Term::Reg(_) | Term::Part(..) | Term::Temp(_), Kind::Class(_) | Kind::Fixed(_))
            | (Term::Int(_) | Term::Apply(..), Kind::Imm(_)) => true,
            (Term::Label(_) | Term::Function(_), Kind::Imm(imm)) => self.imms[imm].or_symbol,
            _ => false,
        }
    }

    pub fn sets_flags(&self, template: &[Statement]) -> bool {
        template.iter().any(|statement| matches!(statement.0, Action::Inst(id) if self.instructions[id].sets_flags))
    }
}

impl Term {
    /// The input that it is, or transforms.
    pub fn input(&self) -> Option<usize> {
        match self {
            Self::Input(index) | Self::Part(index, _) => Some(*index),
            Self::Apply(_, inner) => inner.input(),
            _ => None,
        }
    }

    pub fn is_constant(&self) -> bool {
        self.input().is_none()
    }

    pub(super) fn transforms_an_input(&self) -> bool {
        if let Self::Apply(_, inner) = self {
            matches!(**inner, Self::Input(_) | Self::Apply(..)) && inner.transforms_an_input()
        } else {
            true
        }
    }
}
