//! Inline assembly with no instructions, which programs use to hide values and memory from the optimiser.

use super::arguments::Arguments;
use super::lexer::{small_number, unescape};
use super::reader::{BodyReader, Leaves, Outcome};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{Op, Type, Value};

impl BodyReader<'_, '_> {
    /// Reads the rest of a call after `asm`. Each output is the input that is tied to it, or else 0.
    pub(super) fn assembly(&mut self, result: Ty) -> Outcome {
        let lex = &mut self.parser.lex;
        // Words such as `sideeffect`.
        while !lex.word().is_empty() {}
        let at = lex.at();
        if !unescape(lex.string()?).iter().all(u8::is_ascii_whitespace) {
            fail!(at, "inline assembly is supported only with an empty template");
        }
        lex.expect(b',')?;
        let at = lex.at();
        let constraints = lex.string()?;
        let mut arguments = Arguments::default();
        self.read_arguments(&mut arguments)?;

        let output_leaves = self.parser.types.leaves(result, at)?;
        let mut outputs: Leaves = output_leaves.iter().map(|leaf| self.function.constant(leaf.ty, 0)).collect();
        let mut inputs = arguments.values.into_iter();
        for constraint in constraints.split(|&byte| byte == b',') {
            let is_clobber = constraint.starts_with(b"~");
            if constraint.is_empty() || is_clobber {
                continue;
            }
            if constraint.contains(&b'{') {
                fail!(at, "inline assembly that names a register is not supported");
            }
            // An output takes no argument, unless it is written through a pointer.
            if constraint.starts_with(b"=") && !constraint.contains(&b'*') {
                continue;
            }
            // A number ties an input to that output.
            if let Some(input) = inputs.next()
                && let Some(output) = small_number(constraint).and_then(|index| outputs.get_mut(index as usize))
            {
                *output = self.tie(input, self.function.ty(*output), at)?;
            }
        }
        self.emit(Op::Barrier, Type::VOID, &[]);
        Ok((result, outputs))
    }

    /// An input as an output of the type `to`.
    fn tie(&mut self, input: Value, to: Type, at: u32) -> Result<Value> {
        let from = self.function.ty(input);
        if from != to && !(from.is_int() && to.is_int()) {
            fail!(at, "tied operands of types `{from}` and `{to}` are not supported");
        }
        Ok(self.resize(input, to, Op::Zext))
    }
}
