//! The IR as text, for `--print-after`.

use super::block::BlockId;
use super::function::Function;
use crate::node::Value;
use std::fmt::{Display, from_fn};
use tablesmith_isa::op::Op;
use tablesmith_isa::types::Type;
use tablesmith_mc::id::List;

impl Function {
    /// A leaf as what it says, and any other value by its number.
    fn show_value(&self, value: Value) -> impl Display {
        from_fn(move |f| {
            let value = self.resolve(value);
            let inst = &self.insts[value];
            match inst.op {
                Op::Const => write!(f, "{}", inst.imm),
                Op::WideConst => write!(f, "{:#x?}", &self.words[inst.list().range()]),
                Op::Undef => f.write_str("undef"),
                Op::Slot => write!(f, "slot{}{:+}", inst.slot().0, inst.imm),
                Op::Symbol | Op::Pooled => write!(f, "{:?}{:+}", inst.symbol(), inst.imm),
                _ => write!(f, "v{}", value.0),
            }
        })
    }

    /// Values in brackets, or nothing if there are none.
    fn show_list(&self, list: List) -> String {
        let values: Vec<_> =
            self.values[list.range()].iter().map(|&value| self.show_value(value).to_string()).collect();
        if values.is_empty() { String::new() } else { format!("({})", values.join(", ")) }
    }

    fn show_inst(&self, block: BlockId, value: Value) -> String {
        let inst = &self.insts[value];
        let mut operands = Vec::new();
        self.for_each_operand(inst, |operand| operands.push(self.show_value(operand).to_string()));
        if inst.op.is_terminator() {
            for edge in self.edges_from(block) {
                operands.push(format!("block{}{}", edge.to.0, self.show_list(edge.args)));
            }
        }
        let result = if inst.ty == Type::VOID { String::new() } else { format!("v{}: {} = ", value.0, inst.ty) };
        format!("{result}{} {}", inst.op.name(), operands.join(", "))
    }

    /// The blocks of `order`, with an instruction a line.
    pub(crate) fn show(&self, order: &[BlockId]) -> impl Display {
        from_fn(move |f| {
            for &block in order {
                writeln!(f, "block{}{}:", block.0, self.show_list(self.blocks[block].params))?;
                for &value in self.insts_of(block) {
                    writeln!(f, "    {}", self.show_inst(block, value).trim_end())?;
                }
            }
            Ok(())
        })
    }
}
