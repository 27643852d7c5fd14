//! A `!DIExpression`, taken apart.

use crate::ir::metadata::{Kind, Metadata, NodeId, operation};
use gimli::DwOp;
use std::ops::Range;

/// An expression of more numbers is not described. LLVM's own stop at half as many.
const MAX_NUMBERS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Operation {
    pub code: u64,
    pub operands: [u64; 2],
}

impl Operation {
    pub fn is_constant(self) -> bool {
        matches!(self.standard(), gimli::DW_OP_constu | gimli::DW_OP_consts)
    }

    /// It is 0, which is no operation, for one of LLVM's own.
    pub fn standard(self) -> DwOp {
        DwOp(self.code.try_into().unwrap_or(0))
    }
}

/// What the operations of an expression give.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Gives {
    Value,
    Address,
}

pub(crate) struct Expression {
    /// Without the fragment, and without what only says what they give.
    pub operations: Vec<Operation>,
    /// It is `None` for one that cannot be described.
    pub gives: Option<Gives>,
    /// The bits of the variable that it is about, unless that is all.
    pub fragment: Option<Range<u64>>,
}

fn operand_count(code: u64) -> usize {
    match (code, DwOp(code.try_into().unwrap_or(0))) {
        (operation::FRAGMENT | operation::CONVERT | operation::SIGNED_BITS | operation::UNSIGNED_BITS, _) => 2,
        (operation::TAG_OFFSET | operation::ENTRY_VALUE | operation::ARGUMENT, _) => 1,
        (_, gimli::DW_OP_constu | gimli::DW_OP_consts | gimli::DW_OP_plus_uconst | gimli::DW_OP_deref_size) => 1,
        _ => 0,
    }
}

impl Expression {
    /// `input` is what its operand is: the variable's value, or its address.
    pub fn read(metadata: &dyn Metadata, id: Option<NodeId>, input: Gives) -> Self {
        let mut expression = Self { operations: Vec::new(), gives: None, fragment: None };
        let node = id.and_then(|id| metadata.node(id));
        let Some(node) = node.filter(|node| node.kind == Kind::Expression && node.items.len() <= MAX_NUMBERS) else {
            return expression;
        };
        let mut numbers = node.items.iter().map(|item| item.number().unwrap_or(0) as u64);
        while let Some(code) = numbers.next() {
            let operands =
                [0, 1].map(|index| if index < operand_count(code) { numbers.next().unwrap_or(0) } else { 0 });
            match code {
                operation::FRAGMENT => expression.fragment = Some(operands[0]..operands[0].saturating_add(operands[1])),
                operation::TAG_OFFSET => {}
                _ => expression.operations.push(Operation { code, operands }),
            }
        }
        expression.gives = expression.settle(input);
        expression
    }

    /// Finds what the operations give, and drops a last one that only says so.
    fn settle(&mut self, input: Gives) -> Option<Gives> {
        let Some(&last) = self.operations.last() else { return Some(input) };
        let gives = match (last.standard(), input) {
            (gimli::DW_OP_stack_value, _) => Gives::Value,
            (gimli::DW_OP_deref, Gives::Value) => Gives::Address,
            _ => {
                let extracts = matches!(last.code, operation::SIGNED_BITS | operation::UNSIGNED_BITS);
                let is_operand = last.code == operation::ARGUMENT && self.operations.len() == 1;
                let is_clear = if input == Gives::Address { !extracts } else { extracts || is_operand };
                return is_clear.then_some(input);
            }
        };
        self.operations.pop();
        Some(gives)
    }
}
