//! The stack protector: a canary above the locals, which every way out checks.

use super::legalizer::Legalizer;
use crate::ir::{Edge, Extension, Inst, Op, SlotId, SlotKind, Symbol, Type, Value};
use tablesmith_mc::id::List;

impl Legalizer<'_> {
    fn canary(&mut self) -> Value {
        let pointer = self.target.pointer;
        if self.target.legality.allows(Op::StackGuard, pointer, Type::VOID) {
            return self.emit(Op::StackGuard, pointer, &[]);
        }
        let address = self.symbol(Symbol::Library(self.target.runtime("__stack_chk_guard").into()), 0);
        self.access_canary(Op::Load, &[address])
    }

    fn access_canary(&mut self, op: Op, operands: &[Value]) -> Value {
        let (ty, align) =
            (if op == Op::Load { self.target.pointer } else { Type::VOID }, self.target.pointer.bytes().ilog2() as u8);
        self.build(Inst { align, volatile: true, ..Inst::new(op, ty, operands, self.at) })
    }

    pub(super) fn set_guard(&mut self) -> SlotId {
        let (size, canary) = (self.target.pointer.bytes(), self.canary());
        let slot = self.function.add_slot(size.into(), size, self.at);
        self.function.slots[slot].kind = SlotKind::Guard;
        let address = self.slot_address(slot, 0);
        self.access_canary(Op::Store, &[canary, address]);
        slot
    }

    pub(crate) fn check_guard(&mut self) {
        let Some(slot) = self.guard else { return };
        let (address, canary, intact) = (self.slot_address(slot, 0), self.canary(), self.new_block());
        let found = self.access_canary(Op::Load, &[address]);
        let is_intact = self.binary(Op::IcmpEq, found, canary);
        self.leave_if(is_intact, Edge { to: intact, args: List::default(), weight: 0.0 }, 0.0);
        self.library_call(self.target.runtime("__stack_chk_fail"), Type::VOID, &[], Extension::Any);
        self.branch(Inst::new(Op::Unreachable, Type::VOID, &[], self.at), []);
        self.start_block(intact);
    }
}
