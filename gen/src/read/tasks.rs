//! Reads the operations that stand in the places of instructions.

use super::patterns::MAX_BINDINGS;
use super::template::{Inputs, Reader};
use super::terms::{Argument, Scope};
use super::tree::Inference;
use crate::diagnostic::{Diagnostic, Result};
use crate::fields::Place;
use crate::model::Model;
use crate::model::patterns::Bound;
use crate::model::tasks::{Draft, Expression, Line, Makeshift, Outcome, Task};
use crate::model::tree::{Node, Shape};
use crate::records::{Dag, Record, Value, ValueKind};
use tablesmith_isa::term::Term;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

fn is_task(dag: &Dag<'_>) -> bool {
    dag.operator.as_record().is_some_and(|operator| operator.keyword() == "set" || operator.is_a("Operation"))
}

/// Whether a template has an operation in the place of an instruction.
pub(crate) fn has_tasks(template: Place<'_>) -> bool {
    template.dags().is_ok_and(|dags| dags.iter().any(is_task))
}

/// The same of a list of cases.
pub(crate) fn cases_have_tasks(cases: Place<'_>) -> bool {
    cases.records().is_ok_and(|cases| cases.iter().any(|case| has_tasks(case.at("Body"))))
}

/// A part of a task for a message, which leaves its transforms out.
fn spell((value, name): Argument<'_>) -> String {
    let Some(dag) = value.as_dag() else { return name.map_or_else(|| value.to_string(), |name| format!("${name}")) };
    let operands: Vec<_> = dag.arguments.iter().map(|&argument| spell(argument)).collect();
    let is_left_out = |operator: Record<'_>| operator.is_a("Transform") || operator.keyword() == "seq";
    match dag.operator.as_record().is_some_and(is_left_out) {
        true => operands.concat(),
        false => format!("({} {})", dag.operator, operands.join(", ")),
    }
}

fn binding<'a>(node: &Node<'a>, place: Place<'a>) -> Result<Bound> {
    Ok(match node.shape {
        Shape::Int(_) | Shape::Imm(_) => Bound::Constant,
        Shape::Symbol(_) | Shape::Pooled => Bound::Symbol,
        Shape::Address(_) => return Err(place.fault("the tree of a `Makeshift` has no address mode")),
        _ if node.types == Types::of(Type::BLOCK) => Bound::Target,
        _ => Bound::Value,
    })
}

impl<'a> Model<'a> {
    fn expression(
        &self,
        argument: Argument<'a>,
        place: Place<'a>,
        scope: &mut Scope<'_, 'a>,
    ) -> Result<Expression<'a>> {
        let ValueKind::Dag(dag) = argument.0.kind() else {
            return self.term(argument, place, scope).map(Expression::Leaf);
        };
        match (place.operator(&dag)?, &dag.arguments[..]) {
            (operator, &[only]) if operator.keyword() == "seq" => self.expression(only, place, scope),
            (operator, &[only]) if operator.is_a("Types") => {
                let several = || place.fault_at(operator.name(), "exactly one type must stand here");
                let ty = self.types(operator, place)?.only().ok_or_else(several)?;
                Ok(Expression::Typed(ty, Box::new(self.expression(only, place, scope)?)))
            }
            (operator, arguments) if operator.is_a("Operation") => {
                let operands = arguments.iter().map(|&argument| self.expression(argument, place, scope));
                let operands = operands.collect::<Result<_>>()?;
                Ok(Expression::Apply(self.operation(&dag, place)?, operands))
            }
            _ => self.term(argument, place, scope).map(Expression::Leaf),
        }
    }

    fn line(&self, whole: Value<'a>, place: Place<'a>, reader: &Reader<'_, 'a>) -> Result<Line<'a>> {
        let dag = whole.as_dag().ok_or_else(Diagnostic::already_reported)?;
        if !is_task(&dag) {
            return reader.statement(&dag).map(Line::Plain);
        }
        let mut scope = |name| reader.named(name);
        let (result, value) = match (place.operator(&dag)?.keyword(), &dag.arguments[..]) {
            ("set", &[result, value]) => (Some(self.term(result, place, &mut scope)?), value),
            ("set", _) => return Err(place.fault_at("set", "`set` takes a register and a value")),
            _ => (None, (whole, None)),
        };
        Ok(Line::Task(Task { result, value: self.expression(value, place, &mut scope)?, text: spell((whole, None)) }))
    }

    pub(crate) fn draft_lines(&self, place: Place<'a>, inputs: &Inputs<'_>) -> Result<Vec<Line<'a>>> {
        let reader = Reader::new(self, place, inputs, &place.dags()?)?;
        place.value()?.as_list().into_iter().flatten().map(|line| self.line(line, place, &reader)).collect()
    }

    pub(crate) fn drafts(&self, place: Place<'a>, inputs: &Inputs<'_>) -> Result<Vec<Draft<'a>>> {
        let read = |case: Record<'a>| {
            let when = self.condition(case.at("When"), &mut |name| inputs.single(name, case.at("When")))?;
            let mut source = case.source();
            // The library's cases are the same for all, so the line that has asked for them tells more.
            if case.is_in_prelude() && !place.record.is_in_prelude() {
                source = format!("{} from {}", case.line(), place.record.line());
            }
            Ok(Draft { source: self.arena.alloc_str(&source), when, lines: self.draft_lines(case.at("Body"), inputs)? })
        };
        place.records()?.into_iter().map(read).collect()
    }

    fn outcome(&self, whole: Value<'a>, place: Place<'a>, scope: &mut Scope<'_, 'a>) -> Result<Outcome<'a>> {
        let dag = whole.as_dag().ok_or_else(|| place.fault(format!("`{whole}` is no result")))?;
        let operator = place.operator(&dag)?;
        if !operator.is_a("Instruction") {
            return self.expression((whole, None), place, scope).map(Outcome::Value);
        }
        let inputs = dag.arguments.iter().map(|&argument| self.expression(argument, place, scope));
        Ok(Outcome::Instruction(operator, inputs.collect::<Result<_>>()?))
    }

    pub(crate) fn read_makeshift(&self, record: Record<'a>) -> Result<Makeshift<'a>> {
        let place = record.at("Tree");
        let mut inference = Inference::new(self, place);
        let root = inference.variable(Types::ALL, "the whole".to_owned());
        let mut tree = inference.node((place.value()?, None), root)?;
        inference.finish(&mut tree)?;
        if tree.shape == Shape::Value {
            return Err(place.fault("a pattern matches an operation, a constant or a symbol"));
        }
        let place = record.at("Result");
        let mut bindings = Vec::new();
        let mut scope = |name: &'a str| {
            let unbound = || place.fault_at(&format!("${name}"), format!("`${name}` is not bound by the pattern"));
            let own = (name, binding(tree.find(name).ok_or_else(unbound)?, place)?);
            let index = bindings.iter().position(|&known| known == own).unwrap_or(bindings.len());
            bindings.extend((index == bindings.len()).then_some(own));
            if bindings.len() > MAX_BINDINGS {
                return Err(place.fault(format!("a pattern passes on at most {} operands", MAX_BINDINGS)));
            }
            Ok(Term::Input(index as u8))
        };
        let result = self.outcome(place.value()?, place, &mut scope)?;
        let others = record.at("OrElse").value()?.as_list().unwrap_or_default();
        let others = others.into_iter().map(|other| self.outcome(other, place, &mut scope)).collect::<Result<_>>()?;
        Ok(Makeshift { tree, bindings, result, others })
    }
}
