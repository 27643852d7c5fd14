//! The traps and checks of sanitizers that become calls.

use super::arguments::Arguments;
use super::call::Head;
use super::reader::{BodyReader, Outcome};
use crate::error::fail;
use crate::ir::{Extension, Inst, Op, Symbol, Type};

/// The number that `llvm.asan.check.memaccess` takes has the logarithm of the size in these bits.
const SIZE_BITS: i64 = 0b1_1110;
const IS_STORE: i64 = 0b10_0000;
/// The runtime checks up to 16 bytes at once.
const MAX_SIZE_LOG: i64 = 4;

impl BodyReader<'_, '_> {
    /// Calls the function that `"trap-func-name"`, which stands at `at`, names in place of a trap.
    pub(super) fn call_for_trap(&mut self, at: u32, head: Head, arguments: &mut Arguments) -> Outcome {
        let Some(&(_, function)) = self.unit.trap_functions.iter().find(|each| each.0 == at) else {
            fail!(at, "the attribute `trap-func-name` is supported only in a group of attributes");
        };
        for kind in &mut arguments.declared {
            kind.attributes.extension = Extension::Zero;
        }
        let callee = Inst::new(Op::Symbol, self.pointer_int(), &[], self.at).with_symbol(Symbol::Global(function));
        let callee = self.function.insts.add(callee);
        self.finish_call(callee, head.plain(), arguments, None)
    }

    /// Makes `llvm.asan.check.memaccess` a call of the runtime's check for that kind of access.
    pub(super) fn check_access(&mut self, head: Head, arguments: &mut Arguments, at: u32) -> Outcome {
        let access = match arguments.values[..] {
            [address, access] if self.function.ty(address) == self.pointer_int() && arguments.declared.len() == 2 => {
                self.function.as_const(access).filter(|_| self.function.ty(access) == Type::I32)
            }
            _ => None,
        };
        let size_log = |access: i64| (access & SIZE_BITS) >> SIZE_BITS.trailing_zeros();
        let Some(access) = access.filter(|&access| size_log(access) <= MAX_SIZE_LOG) else {
            fail!(at, "`llvm.asan.check.memaccess` takes a pointer, and a constant for an access of up to 16 bytes");
        };
        let verb = if access & IS_STORE != 0 { "store" } else { "load" };
        let callee = self.runtime_symbol(&format!("__asan_{verb}{}", 1 << size_log(access)));
        arguments.values.pop();
        arguments.declared.pop();
        self.finish_call(callee, head.plain(), arguments, None)
    }
}
