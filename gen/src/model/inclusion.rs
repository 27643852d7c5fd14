//! Whether one tree matches all that another does.

use super::Model;
use super::tree::{Node, Shape};

impl Model<'_> {
    /// Whether `wide` matches all that `narrow` does, where `has_types` holds of each pair of their nodes.
    ///
    /// It may say no where ranges have predicates.
    pub fn includes(
        &self,
        wide: &Node<'_>,
        narrow: &Node<'_>,
        has_types: &dyn Fn(&Node<'_>, &Node<'_>) -> bool,
    ) -> bool {
        let in_order = |operands: &mut dyn Iterator<Item = &Node<'_>>| {
            wide.operands.iter().zip(operands).all(|(wide, narrow)| self.includes(wide, narrow, has_types))
        };
        has_types(wide, narrow)
            && match (wide.shape, narrow.shape) {
                (Shape::Value, _) => true,
                (Shape::Op(op), Shape::Op(own)) if op == own => {
                    in_order(&mut narrow.operands.iter())
                        || self.operations[op].commutative && in_order(&mut narrow.operands.iter().rev())
                }
                (wide, narrow) if wide == narrow => true,
                (Shape::Address(mode), _) => {
                    self.modes[mode].forms.iter().any(|form| self.includes(&form.tree, narrow, has_types))
                }
                (Shape::Imm(imm), Shape::Int(number)) => self.imms[imm].accepts(number),
                (Shape::Imm(imm), Shape::Imm(own)) => {
                    let own = self.imms[own].range;
                    self.imms[imm].range.covers(own.min, own.max)
                }
                (Shape::Imm(imm), Shape::Pooled) => narrow.types.iter().all(|ty| self.imms[imm].covers(ty)),
                (Shape::Symbol(ways), Shape::Symbol(own)) => own & !ways == 0,
                _ => false,
            }
    }
}
