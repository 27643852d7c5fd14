//! A claim's negation in SMT-LIB. Every name in it is made up, so no text of a description reaches the solver.

use super::floats;
use super::integers::integer;
use super::terms::{number, slice};
use crate::claims::claim::Claim;
use rustc_hash::FxHashMap;
use std::fmt::Write;
use tablesmith_isa::meaning::float::{FloatOp, Format};
use tablesmith_isa::meaning::{Formula, Kind, Node, NodeId};
use tablesmith_isa::op::Op::*;

/// Each costly node is compared with so many earlier ones of its kind: all lanes of two vectors of bytes.
const MAX_TWINS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    /// Of what is costly for a solver, it knows only that equal operands give equal values, and a NaN a NaN.
    Rough,
    Exact,
}

pub(super) struct Query {
    pub text: String,
    /// The name of each variable of the claim, if the text has it.
    pub variables: Vec<Option<String>>,
}

fn is_costly(formula: &Formula, node: &Node) -> bool {
    match node.kind {
        Kind::Int(Mul | Smulh | Umulh | Smulo | Umulo | Sdiv | Udiv | Srem | Urem) => {
            node.operands().iter().all(|&operand| formula.as_constant(operand).is_none())
        }
        Kind::Float(_) => true,
        _ => false,
    }
}

struct Writer<'c> {
    formula: &'c Formula,
    precision: Precision,
    names: FxHashMap<NodeId, String>,
    /// The costly nodes so far.
    costly: Vec<NodeId>,
    uses_floats: bool,
}

impl Writer<'_> {
    fn operands(&self, id: NodeId) -> Vec<&str> {
        self.formula[id].operands().iter().map(|operand| &*self.names[operand]).collect()
    }

    fn widths(&self, id: NodeId) -> Vec<u32> {
        self.formula[id].operands().iter().chain([&id]).map(|&each| self.formula.bits(each)).collect()
    }

    /// That a node equals each earlier one of its kind that has the same operands.
    fn like_its_twins(&self, id: NodeId) -> Vec<String> {
        let kind = self.formula[id].kind;
        let own = self.operands(id);
        let mut orders = vec![own.clone()];
        match kind {
            Kind::Int(op) if op.is_commutative() => orders.push(vec![own[1], own[0]]),
            Kind::Float(FloatOp::Add | FloatOp::Mul | FloatOp::Fma) => {
                orders.push([&[own[0], own[2], own[1]], &own[3..]].concat());
            }
            _ => {}
        }
        let is_twin = |&&other: &&NodeId| self.formula[other].kind == kind && self.widths(other) == self.widths(id);
        let mut facts = Vec::new();
        for &twin in self.costly.iter().rev().filter(is_twin).take(MAX_TWINS) {
            for order in &orders {
                let pairs: String =
                    order.iter().zip(self.operands(twin)).map(|(a, b)| format!(" (= {a} {b})")).collect();
                facts.push(format!("(=> (and true{pairs}) (= {} {}))", self.names[&id], self.names[&twin]));
            }
        }
        facts
    }

    /// That a NaN goes through an operation from floats to a float.
    fn keeps_nans(&self, id: NodeId) -> Option<String> {
        let node = &self.formula[id];
        let Kind::Float(op) = node.kind else { return None };
        if matches!(op, FloatOp::FromSigned | FloatOp::FromUnsigned | FloatOp::ToSigned | FloatOp::ToUnsigned) {
            return None;
        }
        let from = self.formula.bits(node.operands()[1]);
        let format = Format::of(from)?;
        let tests: String = self.operands(id)[1..].iter().map(|each| floats::is_nan(each, from, format)).collect();
        let nan = number(node.bits(), Format::of(node.bits())?.nan());
        Some(format!("(=> (or false {tests}) (= {} {nan}))", self.names[&id]))
    }

    /// What says which value a node has. One that cannot be spelt has any.
    fn definition(&mut self, id: NodeId) -> Option<String> {
        let node = &self.formula[id];
        let name = &self.names[&id];
        let bits = node.bits();
        let operands: Vec<_> = node.operands().iter().map(|operand| &*self.names[operand]).collect();
        let from = |index: usize| self.formula.bits(node.operands()[index]);
        let term = match node.kind {
            Kind::Constant(value) => number(bits, value),
            Kind::Input(_) | Kind::Exceptions(..) => return None,
            Kind::Int(op) => integer(op, bits, from(0), &operands)?,
            Kind::Slice(low) => slice(operands[0], low.into(), bits),
            Kind::Join => format!("(concat {})", operands.join(" ")),
            Kind::Float(op) => match floats::on_bits(op, bits, from(1), &operands) {
                Some(term) => term,
                None => {
                    self.uses_floats = true;
                    return floats::in_theory(op, name, bits, from(1), &operands);
                }
            },
        };
        Some(format!("(= {name} {term})"))
    }

    fn facts(&mut self, id: NodeId) -> Vec<String> {
        if !is_costly(self.formula, &self.formula[id]) {
            return Vec::from_iter(self.definition(id));
        }
        // These follow from the definitions too, but a solver would be long in finding them.
        let mut facts = self.like_its_twins(id);
        self.costly.push(id);
        facts.extend(if self.precision == Precision::Exact { self.definition(id) } else { self.keeps_nans(id) });
        facts
    }
}

/// To leave a node open proves nothing false, and the evaluator checks each refutation.
pub(super) fn write(claim: &Claim, precision: Precision) -> Query {
    let formula = &claim.formula;
    let roots: Vec<_> = claim.demands.iter().map(|demand| demand.holds).chain([claim.given]).collect();
    let mut writer = Writer { formula, precision, names: FxHashMap::default(), costly: Vec::new(), uses_floats: false };
    let mut variables = vec![None; claim.variables.len()];
    let mut body = String::new();
    for (index, id) in formula.needed_by(&roots).into_iter().enumerate() {
        // A name for each node, since z3 would write a definition out at each of its uses.
        let name = format!("n{index}");
        _ = writeln!(body, "(declare-const {name} (_ BitVec {}))", formula.bits(id));
        if let Kind::Input(variable) = formula[id].kind {
            variables[variable as usize] = Some(name.clone());
        }
        writer.names.insert(id, name);
        body.extend(writer.facts(id).into_iter().map(|fact| format!("(assert {fact})\n")));
    }
    let names = &writer.names;
    let failures: String = claim.demands.iter().map(|demand| format!(" (= {} #b0)", names[&demand.holds])).collect();
    let given = &names[&claim.given];
    let logic = if writer.uses_floats { "QF_BVFP" } else { "QF_BV" };
    let text =
        format!("(set-logic {logic})\n{body}(assert (= {given} #b1))\n(assert (or false{failures}))\n(check-sat)\n");
    Query { text, variables }
}
