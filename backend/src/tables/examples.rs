//! What a generator of tests must know about a description, beyond what the engines read.
//!
//! Trees are text, which costs rustc nothing. A text holds one tree for each way to type it, with `;` between. A node
//! is `HEAD:TYPE` or `HEAD:TYPE:NAME`, and an operation is `( NODE OPERANDS )`. The head of a leaf is `?` for any
//! value, `=N` for a number, `#N` for one of `constants[N]`, `@N` for a symbol of those ways, `&N` for one of
//! `forms[N]`, or `pooled`.

use super::{Code, Constraint, Opcode, Operand, OperandKind, Pattern, Tables};
use crate::mir::Label;

type Named = (&'static str, fn(i64) -> bool);

pub struct Examples {
    pub patterns: &'static [(&'static Pattern, &'static str)],
    /// The `.td` line of each expansion, and the operations that it serves.
    pub expansions: &'static [(&'static str, &'static str)],
    pub library_calls: &'static [(&'static str, &'static str)],
    /// For each address mode, the line and the trees of each form.
    pub forms: &'static [&'static [(&'static str, &'static str)]],
    /// For each `Imm`, members at its edges, in order and with spaces between.
    pub constants: &'static [&'static str],
    /// For each `Imm`, its name and its test.
    pub immediates: &'static [Named],
    /// The line and the title of each class, encoding, immediate and transform that others are made of.
    pub ingredients: &'static [(&'static str, &'static str)],
    /// For the line of a pattern, an instruction or a case, its `ingredients`, with spaces between.
    pub recipes: &'static [(&'static str, &'static str)],
}

/// The powers of two at which a branch needs a longer encoding, or no longer has one.
pub fn branch_limits(target: &Tables, opcode: Opcode) -> Vec<u32> {
    let instruction = target.instruction(opcode);
    // Short forms may take only some registers.
    let size = |reach: i32, choice: usize| {
        let operand = |kind| match kind {
            OperandKind::Reg(_, Constraint::Class(class)) => {
                let members: Vec<_> = target.class(class).members.iter().collect();
                Operand::Reg(members[choice % members.len()])
            }
            OperandKind::Reg(_, Constraint::Fixed(reg)) => Operand::Reg(reg),
            OperandKind::Imm(imm) => Operand::Imm(imm.examples[0]),
            OperandKind::Label(_) => Operand::Label { label: Label(0), reach },
            _ => Operand::None,
        };
        let operands: Vec<_> = instruction.operands.iter().map(|info| operand(info.kind)).collect();
        let mut code = Code::default();
        (instruction.encode)(&operands, &mut code).then_some(code.bytes.len())
    };
    let changes = |limit: i32| (0..32).any(|choice| size(limit / 4 * 3, choice) != size(limit / 4 * 5, choice));
    (5..30).map(|bit| 1 << bit).filter(|&limit| changes(limit as i32)).collect()
}
