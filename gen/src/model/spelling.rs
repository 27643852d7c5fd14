//! Trees as text.

use super::Model;
use super::tree::{Node, Shape};
use tablesmith_isa::types::Type;

impl Model<'_> {
    /// A tree as a description would spell it, with its types.
    pub fn spell(&self, node: &Node<'_>) -> String {
        let kind = match node.shape {
            Shape::Op(op) => {
                let operands: Vec<_> =
                    node.operands.iter().map(|operand| format!(" {}", self.spell(operand))).collect();
                return format!("({}{})", self.operations.name(op), operands.join(","));
            }
            Shape::Int(value) => value.to_string(),
            Shape::Imm(imm) => self.imms[imm].range.name.to_owned(),
            Shape::Symbol(_) => "symbol".to_owned(),
            Shape::Pooled => "pooled".to_owned(),
            Shape::Address(mode) => self.modes.name(mode).to_owned(),
            Shape::Value => node.types.iter().map(Type::name).collect::<Vec<_>>().join("|"),
        };
        node.name.map_or_else(|| kind.clone(), |name| format!("{kind}:${name}"))
    }
}
