//! The stack protector: a canary above the locals, which every way out checks.
//!
//! Its accesses are volatile, so that the check reads memory again and trusts no copy that may have been spilled.

use super::build::log2;
use super::legalizer::Legalizer;
use crate::ir::module::GuardPlace;
use crate::ir::{Edge, Extension, Inst, Op, SlotId, SlotKind, Symbol, Type, Value};

impl Legalizer<'_> {
    /// The process's canary, from where the module says.
    fn canary(&mut self) -> Value {
        let pointer = self.target.pointer;
        match self.environment.module.guard {
            GuardPlace::Usual if self.target.legality.allows(Op::StackGuard, pointer, Type::VOID) => {
                self.emit(Op::StackGuard, pointer, &[])
            }
            GuardPlace::Usual | GuardPlace::Variable => {
                let address = self.symbol(Symbol::Library(self.target.runtime("__stack_chk_guard").into()), 0);
                self.volatile_load(pointer, address, log2(pointer.bytes()))
            }
            GuardPlace::Based { load, symbol, offset } => {
                let distance = match symbol {
                    Some(symbol) => self.symbol(Symbol::Global(symbol), offset),
                    None => self.constant(pointer, offset),
                };
                let spare = self.constant(self.target.int(), 0);
                self.build(Inst::new(Op::Intrinsic, pointer, &[distance, spare, spare], self.at).with_imm(load as i64))
            }
        }
    }

    /// Stores the canary in a new slot.
    pub fn set_guard(&mut self) -> SlotId {
        let size = self.target.pointer.bytes();
        let canary = self.canary();
        let slot = self.function.add_slot(size.into(), size, self.at);
        self.function.slots[slot].kind = SlotKind::Guard;
        let address = self.slot_address(slot, 0);
        let store = Inst::new(Op::Store, Type::VOID, &[canary, address], self.at);
        self.build(Inst { align: log2(size), volatile: true, ..store });
        slot
    }

    /// Ends the program if the function has a canary and that has changed.
    pub fn check_guard(&mut self) {
        let Some(slot) = self.guard else { return };
        let pointer = self.target.pointer;
        let address = self.slot_address(slot, 0);
        let canary = self.canary();
        let intact = self.new_block();
        let found = self.volatile_load(pointer, address, log2(pointer.bytes()));
        let is_intact = self.binary(Op::IcmpEq, found, canary);
        // It needs no weights: a way that ends in `Unreachable` is cold.
        self.leave_if(is_intact, Edge::new(intact, Edge::UNKNOWN_WEIGHT), Edge::UNKNOWN_WEIGHT);
        self.library_call(self.target.runtime("__stack_chk_fail"), Type::VOID, &[], Extension::Any);
        self.end_unreachable();
        self.start_block(intact);
    }
}
