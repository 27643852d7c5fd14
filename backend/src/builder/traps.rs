//! Traps, and the instructions that check for them.

use super::function::{Function, require};
use super::module::Result;
use super::words::{Binary, Block, Value};
use crate::ir::{self, Edge, Op};

impl Function<'_> {
    /// Gives a trap code to what the current instruction adds from here on.
    pub(super) fn set_trap_code(&mut self, code: u32) {
        self.start_part();
        self.body.remarks.traps.push((self.at, code));
    }

    fn end_in_trap(&mut self) {
        self.emit(Op::Trap, ir::Type::VOID, &[]);
        self.end(Op::Unreachable, &[], []);
    }

    /// Traps if a condition holds, and else goes on in a new block.
    fn check(&mut self, condition: ir::Value, code: u32) {
        let [Block(trap, _), Block(rest, _)] = [(); 2].map(|()| self.block(&[]));
        self.end(Op::Brcond, &[condition], [trap, rest].map(|to| Edge::new(to, Edge::UNKNOWN_WEIGHT)));
        self.write_to(trap);
        self.set_trap_code(code);
        self.end_in_trap();
        self.start_part();
        self.go_on_in(rest);
    }

    /// Ends the block, and stops the program.
    pub fn trap(&mut self) -> Result<()> {
        self.start_in_block("trap")?;
        self.end_in_trap();
        Ok(())
    }

    /// As [`Self::trap`], with a code that [`Notes::trap`](crate::notes::Notes::trap) gives for the instruction.
    pub fn trap_with(&mut self, code: u32) -> Result<()> {
        self.start_in_block("trap_with")?;
        self.set_trap_code(code);
        self.end_in_trap();
        Ok(())
    }

    /// Traps with a code if the condition holds. The block goes on.
    pub fn trap_if(&mut self, condition: Value, code: u32) -> Result<()> {
        self.start_in_block("trap_if")?;
        let condition = self.typed(condition, ir::Type::I1)?;
        self.check(condition, code);
        Ok(())
    }

    /// A quotient or a remainder of integers, which traps with the code `by_zero` if `b` is 0.
    ///
    /// Of the least integer and -1, `Sdiv` traps with the code `overflow`, and `Srem` is 0. The operands are tested,
    /// since only some processors fault on them.
    pub fn divide_or_trap(&mut self, op: Binary, a: Value, b: Value, by_zero: u32, overflow: u32) -> Result<Value> {
        self.start_in_block("divide_or_trap")?;
        let op = op.op();
        require!(self, matches!(op, Op::Sdiv | Op::Udiv | Op::Srem | Op::Urem), "`{}` is no division", op.name());
        let (a, ty) = self.own(a)?;
        require!(self, ty.is_int() && ty != ir::Type::I1, "it cannot take a `{ty}`");
        let mut b = self.typed(b, ty)?;
        let known = self.body.as_const(b);
        let zero = self.body.constant(ty, 0);
        if known.is_none_or(|divisor| divisor == 0) {
            let is_zero = self.emit(Op::IcmpEq, ir::Type::I1, &[b, zero]);
            self.check(is_zero, by_zero);
        }
        if matches!(op, Op::Sdiv | Op::Srem) && known.is_none_or(|divisor| divisor == -1) {
            let minus_one = self.body.constant(ty, -1);
            let negates = self.emit(Op::IcmpEq, ir::Type::I1, &[b, minus_one]);
            if op == Op::Srem {
                let one = self.body.constant(ty, 1);
                b = self.emit(Op::Select, ty, &[negates, one, b]);
            } else {
                let is_least = self.emit(Op::Ssubo, ir::Type::I1, &[zero, a]);
                let overflows = self.emit(Op::And, ir::Type::I1, &[negates, is_least]);
                self.check(overflows, overflow);
            }
        }
        Ok(self.give(op, ty, &[a, b]))
    }
}
