//! What the patterns of a target are good at.

use super::code::{Code, Struct, atom};
use super::emitter::Emitter;
use crate::model::patterns::{Bound, Pattern};
use crate::model::tree::{Node, Shape};
use tablesmith_isa::op::Op;
use tablesmith_isa::template::Statement;
use tablesmith_isa::term::Term;
use tablesmith_isa::types::Type;

impl Emitter<'_, '_> {
    pub(super) fn habits(&self) -> Code {
        let model = self.model;
        let patterns = || model.patterns.iter().map(|(_, pattern)| pattern);
        let has = |holds: &dyn Fn(&Node<'_>) -> bool| atom(patterns().any(|pattern| holds(&pattern.tree)));
        let forms = model.modes.iter().flat_map(|(_, mode)| &mode.forms);
        let scales_indices = forms.flat_map(|form| form.tree.walk()).any(|node| self.is_rooted_in(node, Op::Shl));
        let extends_factors = |tree: &Node<'_>| {
            self.is_rooted_in(tree, Op::Mul)
                && tree.types.contains(Type::I64)
                && tree.operands.iter().all(|factor| self.is_rooted_in(factor, Op::Sext))
        };
        Struct::tall("Habits")
            .field("scales_indices", atom(scales_indices))
            .field(
                "steps_stores",
                has(&|tree| self.is_rooted_in(tree, Op::Store) && self.is_rooted_in(&tree.operands[1], Op::Stepping)),
            )
            .field("pairs_accesses", atom(model.instructions.iter().any(|(_, each)| each.pair.is_some())))
            .field("extends_factors", has(&extends_factors))
            .field(
                "shifts_fields",
                has(&|tree| self.is_rooted_in(tree, Op::Shl) && self.is_rooted_in(&tree.operands[0], Op::And)),
            )
            .field("branches_to_choose", atom(patterns().any(|pattern| self.branches_to_choose(pattern))))
            .end()
    }

    fn is_rooted_in(&self, node: &Node<'_>, op: Op) -> bool {
        matches!(node.shape, Shape::Op(id) if self.model.operations[id].op == op)
    }

    /// Whether it is one macro that compares and chooses, and whose result is in the place of the last operand.
    fn branches_to_choose(&self, pattern: &Pattern<'_>) -> bool {
        let tree = &pattern.tree;
        let [Statement::Inst(opcode, terms)] = pattern.body[..] else { return false };
        let instruction = &self.model.instructions[opcode];
        let is_last = |term: &Term<'_>| {
            matches!(*term, Term::Input(index)
                if tree.operands[2].name.map(|name| (name, Bound::Value)) == Some(pattern.bindings[usize::from(index)]))
        };
        self.is_rooted_in(tree, Op::Select)
            && self.is_rooted_in(&tree.operands[0], Op::IcmpEq)
            && instruction.is_macro()
            && !instruction.sets_flags
            && instruction.operands.iter().zip(terms).any(|(operand, term)| operand.tied.is_some() && is_last(term))
    }
}
