//! Spells out the forms of an address that a broader pattern would take from their mode.
//!
//! A pattern's size leaves out the form that its address has. So one for `(load (add $a, $b))` would win against a
//! load of any mode, even where that has a form for `(add $b, simm12:$o)`. Spelt out, the form is the larger.

use crate::model::Model;
use crate::model::patterns::{Bound, Form, Pattern};
use crate::model::tree::{Node, Shape};
use tablesmith_isa::op::Op;
use tablesmith_isa::template::Statement;
use tablesmith_isa::term::Term;

/// Whether a pattern takes only some addresses.
fn is_choosy(model: &Model<'_>, pattern: &Pattern<'_>) -> bool {
    let is_access = |node: &&Node<'_>| match node.shape {
        Shape::Op(op) => matches!(model.operations[op].op, Op::Load | Op::Store),
        _ => false,
    };
    let mut addresses = pattern.tree.walk().into_iter().filter(is_access).filter_map(|access| access.operands.last());
    addresses.any(|address| match address.shape {
        Shape::Address(mode) => !model.modes[mode].is_total(),
        shape => matches!(shape, Shape::Op(_)),
    })
}

/// The name that something of a form has within a pattern.
fn renamed<'a>(model: &Model<'a>, address: &str, name: &str) -> &'a str {
    model.arena.alloc_str(&format!("{address}_{name}"))
}

/// A form's tree with names and variables that the pattern round it has not.
fn apart<'a>(model: &Model<'a>, node: &Node<'a>, address: &str, variables: usize) -> Node<'a> {
    Node {
        name: node.name.map(|name| renamed(model, address, name)),
        operands: node.operands.iter().map(|operand| apart(model, operand, address, variables)).collect(),
        variable: node.variable + variables,
        ..*node
    }
}

fn replaced<'a>(node: &Node<'a>, address: &str, form: &Node<'a>) -> Node<'a> {
    match node.name == Some(address) {
        true => form.clone(),
        false => Node { operands: node.operands.iter().map(|each| replaced(each, address, form)).collect(), ..*node },
    }
}

/// A pattern with one form in the place of an address.
fn spelt_out<'a>(model: &Model<'a>, pattern: &Pattern<'a>, address: &str, form: &Form<'a>) -> Pattern<'a> {
    let variables = pattern.tree.walk().iter().map(|node| node.variable + 1).max().unwrap_or(0);
    let tree = replaced(&pattern.tree, address, &apart(model, &form.tree, address, variables));
    let mut bindings: Vec<_> =
        form.bindings.iter().map(|&(name, bound)| (renamed(model, address, name), bound)).collect();
    let mut inputs = Vec::new();
    for &(name, bound) in &pattern.bindings {
        inputs.push(match bound {
            Bound::Part(part) if name == address => form.parts[part],
            _ => {
                bindings.push((name, bound));
                Term::Input(bindings.len() as u8 - 1)
            }
        });
    }
    let statement = |statement: &Statement<'a>| match *statement {
        Statement::Inst(opcode, terms) => {
            let terms: Vec<_> = terms.iter().map(|term| model.substitute(term, &inputs)).collect();
            Statement::Inst(opcode, model.arena.alloc_slice_copy(&terms))
        }
        other => other,
    };
    let body = pattern.body.iter().map(statement).collect();
    let result = model.substitute(&pattern.result, &inputs);
    Pattern { tree, bindings, body, result, is_derived: true, ..pattern.clone() }
}

pub(super) fn add(model: &mut Model<'_>) {
    let choosy: Vec<_> = model.patterns.as_slice().iter().filter(|pattern| is_choosy(model, pattern)).collect();
    let share_types = |a: &Node<'_>, b: &Node<'_>| !a.types.and(b.types).is_empty();
    let mut new = Vec::new();
    for (id, pattern) in model.patterns.iter().filter(|(_, pattern)| pattern.also.is_none()) {
        let competes =
            |rival: &&Pattern<'_>| rival.tree.shape == pattern.tree.shape && rival.priority == pattern.priority;
        let mut rivals: Vec<_> = choosy.iter().copied().filter(competes).collect();
        rivals.retain(|rival| !model.includes(&rival.tree, &pattern.tree, &share_types));
        if rivals.is_empty() || pattern.tree.repeats_a_name() {
            continue;
        }
        for node in pattern.tree.walk() {
            let (Shape::Address(mode), Some(address)) = (node.shape, node.name) else { continue };
            for form in model.modes[mode].forms.iter().filter(|form| form.tree.shape != Shape::Value) {
                let own = spelt_out(model, pattern, address, form);
                let is_broader = |rival: &&Pattern<'_>| {
                    model.includes(&rival.tree, &own.tree, &share_types) && !is_matched_by(model, rival, &own)
                };
                if own.bindings.len() <= crate::read::MAX_BINDINGS && rivals.iter().any(is_broader) {
                    new.push((model.patterns.record(id), own));
                }
            }
        }
    }
    for (record, pattern) in new {
        model.patterns.add(record, Ok(pattern), &mut Vec::new());
    }
}

/// Whether a rival, in each form of its address that matches all that `own` does, matches no more.
fn is_matched_by(model: &Model<'_>, rival: &Pattern<'_>, own: &Pattern<'_>) -> bool {
    let any_types = |_: &Node<'_>, _: &Node<'_>| true;
    let mut trees = vec![rival.tree.clone()];
    for node in rival.tree.walk() {
        let (Shape::Address(mode), Some(address)) = (node.shape, node.name) else { continue };
        trees = model.modes[mode].forms.iter().map(|form| replaced(&rival.tree, address, &form.tree)).collect();
    }
    let first = trees.iter().find(|tree| model.includes(tree, &own.tree, &any_types));
    first.is_none_or(|tree| model.includes(&own.tree, tree, &any_types))
}
