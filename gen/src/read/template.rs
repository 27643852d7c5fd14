//! Reads templates, and the cases that choose among them.

use super::terms::{Argument, transforms_an_input};
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::operands::{Kind, Operand};
use crate::model::template::{EFFECTS, Flags, Template};
use crate::records::{Dag, Record};
use std::ops::Range;
use tablesmith_isa::template::{Case, Statement};
use tablesmith_isa::term::Term;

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
        if let Some((_, range)) = self.0.iter().find(|input| input.0 == name) {
            return Ok(range.clone());
        }
        let known: Vec<_> = self.0.iter().map(|input| format!("`${}`", input.0)).collect();
        let help =
            if known.is_empty() { "there are none here".to_owned() } else { format!("there are {}", known.join(", ")) };
        Err(place
            .fault_at(&format!("${name}"), format!("{} has no operand `${name}`", place.record.title()))
            .help(help))
    }

    pub(super) fn single(&self, name: &str, place: Place<'_>) -> Result<Term<'static>> {
        let range = self.find(name, place)?;
        if range.len() != 1 {
            let message = format!("`${name}` has several parts, and one of them must stand here");
            return Err(place.fault_at(&format!("${name}"), message));
        }
        Ok(Term::Input(range.start as u8))
    }
}

/// Reads the statements of one template.
pub(super) struct Reader<'r, 'a> {
    model: &'r Model<'a>,
    place: Place<'a>,
    inputs: &'r Inputs<'r>,
    labels: Vec<&'a str>,
}

impl<'a> Model<'a> {
    pub(super) fn cases(&self, place: Place<'a>, inputs: &Inputs<'_>, flags: Flags) -> Result<Vec<Case<'a>>> {
        let read = |case: Record<'a>| {
            let when = self.condition(case.at("When"), &mut |name| inputs.single(name, case.at("When")))?;
            let body = self.template(case.at("Body"), inputs)?;
            let needs_dead_flags = flags == Flags::Kept && self.sets_flags(body);
            Ok(Case { source: self.arena.alloc_str(&case.source()), when, needs_dead_flags, body })
        };
        place.records()?.into_iter().map(read).collect()
    }

    pub(super) fn template(&self, place: Place<'a>, inputs: &Inputs<'_>) -> Result<Template<'a>> {
        let dags = place.dags()?;
        let reader = Reader::new(self, place, inputs, &dags)?;
        let statements = dags.iter().map(|dag| reader.statement(dag)).collect::<Result<Vec<_>>>()?;
        Ok(self.arena.alloc_slice_copy(&statements))
    }

    /// Whether a term can be an operand of this kind, as far as its form tells.
    pub(super) fn suits(&self, term: &Term<'_>, kind: Kind) -> bool {
        match (term, kind) {
            (Term::Input(_) | Term::Absent, _)
            | (Term::Label(_), Kind::Label(_) | Kind::Symbol)
            | (Term::Library(_), Kind::Symbol)
            | (Term::Reg(_) | Term::Part(..) | Term::Temp(_), Kind::Class(_) | Kind::Fixed(_))
            | (Term::Int(_) | Term::Apply(..) | Term::Sum(..), Kind::Imm(_)) => true,
            (Term::Label(_) | Term::Library(_), Kind::Imm(imm)) => self.imms[imm].range.or_symbol,
            _ => false,
        }
    }
}

impl<'r, 'a> Reader<'r, 'a> {
    pub fn new(model: &'r Model<'a>, place: Place<'a>, inputs: &'r Inputs<'r>, dags: &[Dag<'a>]) -> Result<Self> {
        let is_label = |dag: &&Dag<'a>| dag.operator.as_record().is_some_and(|operator| operator.keyword() == "label");
        let labels: Vec<_> = dags.iter().filter(is_label).filter_map(|dag| dag.arguments.first()?.1).collect();
        if labels.len() > usize::from(u8::MAX) {
            return Err(place.fault(format!("a template has at most {} labels", u8::MAX)));
        }
        Ok(Self { model, place, inputs, labels })
    }

    /// The label or the input of a name.
    pub fn named(&self, name: &str) -> Result<Term<'a>> {
        self.label(name).map_or_else(|| self.inputs.single(name, self.place), Ok)
    }

    fn label(&self, name: &str) -> Option<Term<'a>> {
        self.labels.iter().position(|&label| label == name).map(|index| Term::Label(index as u8))
    }

    /// Appends the term for an argument, or for an address those for its parts.
    fn add_terms(&self, argument: Argument<'a>, terms: &mut Vec<Term<'a>>) -> Result<()> {
        let Self { model, place, inputs, .. } = *self;
        match (argument.0.as_dag(), argument.1) {
            (Some(dag), _) if place.operator(&dag)?.is_a("AddressMode") => {
                for part in dag.arguments {
                    self.add_terms(part, terms)?;
                }
            }
            (None, Some(name)) if self.label(name).is_none() => {
                terms.extend(inputs.find(name, place)?.map(|index| Term::Input(index as u8)));
            }
            _ => terms.push(model.term(argument, place, &mut |name| self.named(name))?),
        }
        Ok(())
    }

    pub fn statement(&self, dag: &Dag<'a>) -> Result<Statement<'a>> {
        let Self { model, place, .. } = *self;
        let operator = place.operator(dag)?;
        let mut terms = Vec::new();
        for &argument in &dag.arguments {
            self.add_terms(argument, &mut terms)?;
        }
        if operator.keyword() == "label" {
            self.check_terms(operator, &terms, 1)?;
            let Term::Label(label) = terms[0] else { return Err(place.fault_at("label", "`label` takes a `$name`")) };
            return Ok(Statement::Mark(label));
        }
        if let Some(&(_, effect, wanted)) = EFFECTS.iter().find(|effect| effect.0 == operator.keyword()) {
            self.check_terms(operator, &terms, wanted)?;
            return Ok(Statement::Declare(effect, model.arena.alloc_slice_copy(&terms)));
        }
        self.instruction(operator, terms)
    }

    fn check_terms(&self, operator: Record<'a>, terms: &[Term<'a>], wanted: usize) -> Result<()> {
        let name = operator.name();
        if terms.len() != wanted {
            let message = format!("`{name}` takes {wanted} operands in a template, not {}", terms.len());
            return Err(self.place.fault_at(name, message));
        } else if !terms.iter().all(transforms_an_input) {
            return Err(self.place.fault_at(name, "in a template, a transform takes a `$name` or a number"));
        }
        Ok(())
    }

    /// A template leaves out the inputs that are tied, and the statement has them.
    fn instruction(&self, operator: Record<'a>, mut terms: Vec<Term<'a>>) -> Result<Statement<'a>> {
        let opcode = self.model.instructions.find(operator, "an instruction", self.place)?;
        let operands = &self.model.instructions[opcode].operands;
        self.check_terms(operator, &terms, operands.iter().filter(|operand| operand.tied.is_none()).count())?;
        for (index, operand) in operands.iter().enumerate() {
            if let Some(result) = operand.tied {
                terms.insert(index, terms[result]);
            }
            if !self.model.suits(&terms[index], operand.kind) {
                let name = operator.name();
                let message = format!("`${}` of `{name}` is given the wrong kind of operand", operand.name);
                return Err(self.place.fault_at(name, message));
            }
            if let (Term::Label(label), Kind::Symbol | Kind::Imm(_)) = (terms[index], operand.kind) {
                terms[index] = Term::LabelSymbol(label);
            }
        }
        Ok(Statement::Inst(opcode, self.model.arena.alloc_slice_copy(&terms)))
    }
}
