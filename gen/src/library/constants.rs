//! Finds the macros that make more constants than their patterns ask of them.
//!
//! A description may leave long constants to the pool, which no frame step can read.

use super::adoption::tried;
use crate::claims::Typing;
use crate::model::Model;
use crate::model::meanings::Meanings;
use crate::model::operands::Kind;
use crate::model::patterns::Pattern;
use crate::model::tree::{Node, Shape};
use tablesmith_isa::template::Statement;
use tablesmith_isa::term::Term;
use tablesmith_isa::type_set::Types;

/// Each such pattern again, for all the pointer-sized numbers that its macro takes.
pub(super) fn widened<'a>(model: &Model<'a>, meanings: &Meanings<'a>) -> Vec<Pattern<'a>> {
    let widen = |pattern: &Pattern<'a>| {
        let Shape::Imm(matched) = pattern.tree.shape else { return None };
        let [Statement::Inst(opcode, [_, Term::Input(_)])] = pattern.body[..] else { return None };
        let Kind::Imm(taken) = model.instructions[opcode].operands[1].kind else { return None };
        if !pattern.tree.types.contains(model.pointer) || model.imms[matched].covers(model.pointer) {
            return None;
        }
        let tree = Node { shape: Shape::Imm(taken), types: Types::of(model.pointer), ..pattern.tree.clone() };
        let typing = Typing::from_iter([(tree.variable, model.pointer)]);
        let wider = Pattern { tree, ..pattern.clone() };
        (taken != matched && !tried(model, meanings, &wider, vec![typing]).is_empty()).then_some(wider)
    };
    model.patterns.as_slice().iter().filter_map(widen).collect()
}
