//! The calls by which a profiler learns that a function is entered or left.

use super::legalizer::{Legalizer, Values};
use crate::ir::safeguards::Hook;
use crate::ir::{Extension, Inst, Op, Symbol, Type};

impl Legalizer<'_> {
    #[inline]
    pub fn call_hook(&mut self, hook: Option<Hook>) {
        let Some(hook @ (Hook::Counter(function) | Hook::Tracer(function))) = hook else { return };
        let is_tracer = matches!(hook, Hook::Tracer(_));
        let mut args = Values::new();
        if let Some(own) = self.function.traits.safeguards.own.filter(|_| is_tracer) {
            args.push(self.symbol(Symbol::Global(own), 0));
        }
        let profiler = self.target.frame.hardening.profiler.as_ref();
        if is_tracer || profiler.is_some_and(|profiler| profiler.passes_return_address) {
            args.push(self.lower_frame_query(Inst::new(Op::ReturnAddress, self.target.pointer, &[], self.at)));
        }
        self.library_call(function, Type::VOID, &args, Extension::Any);
    }

    /// Appends what comes before each return and each tail call.
    #[inline]
    pub fn prepare_to_leave(&mut self) {
        self.call_hook(self.function.traits.safeguards.exit_hook);
        self.check_guard();
    }
}
