//! Operations on the stack itself: `alloca` at run time, and the addresses of frames and of returns.

use super::build::log2;
use super::legalizer::Legalizer;
use crate::ir::{FramePointer, Inst, Op, SlotId, Type, Value};

impl Legalizer<'_> {
    /// Lowers an `alloca` that has no slot, and so moves the stack pointer.
    pub fn lower_alloca(&mut self, inst: Inst) -> Value {
        let size = inst.args[0];
        let align = inst.imm.max(self.target.frame.alignment.into());
        // `StackSave` and `StackRestore` count from above the outgoing arguments.
        let top = self.emit(Op::StackSave, self.target.pointer, &[]);
        let lowered = self.binary(Op::Sub, top, size);
        let address = self.with_constant(Op::And, lowered, -align);
        let op = if self.function.traits.probe_interval.is_some() { Op::ProbeStack } else { Op::StackRestore };
        self.emit(op, Type::VOID, &[address]);
        if self.function.traits.is_unoptimized {
            self.keep_address(address);
        }
        address
    }

    /// Stores the address of an array, so that a debugger finds it after its last use too.
    fn keep_address(&mut self, address: Value) {
        let size = self.target.pointer.bytes();
        let slot = self.function.add_slot(size.into(), size.min(self.target.frame.alignment), self.at);
        let place = self.slot_address(slot, 0);
        self.store(address, place, log2(self.function.slots[slot].align));
        self.function.kept_addresses.insert(address, slot);
    }

    /// Lowers a `FrameAddress` or a `ReturnAddress`, whose `imm` says how many callers up the frame is.
    pub fn lower_frame_query(&mut self, inst: Inst) -> Value {
        let frame = &self.target.frame;
        let depth = inst.imm as usize;
        if inst.op == Op::ReturnAddress && depth == 0 && frame.link.is_none() {
            let address = self.pushed_return_address(0);
            return self.load_pointer(address);
        }
        self.function.traits.frame_pointer = FramePointer::Always;
        let mut frame_address = self.push(Inst::new(Op::FrameAddress, self.target.pointer, &[], self.at));
        for _ in 0..depth {
            let saved = self.offset(frame_address, frame.saved_frame_pointer);
            frame_address = self.load_pointer(saved);
        }
        if inst.op == Op::FrameAddress {
            return frame_address;
        }
        let saved = self.offset(frame_address, frame.saved_return_address);
        let address = self.load_pointer(saved);
        self.strip_return_address(address, depth)
    }

    /// Takes the protection from a return address. A caller may have protected its own, whatever this function does.
    fn strip_return_address(&mut self, address: Value, depth: usize) -> Value {
        let guard = match depth {
            0 => self.function.traits.safeguards.guard(self.target),
            _ => self.target.frame.hardening.return_guards.iter().find(|guard| guard.strip.is_some()),
        };
        let Some(strip) = guard.and_then(|guard| guard.strip) else { return address };
        let spare = self.constant(self.target.int(), 0);
        let inst = Inst::new(Op::Intrinsic, self.target.pointer, &[address, spare, spare], self.at);
        self.build(inst.with_imm(strip as i64))
    }

    /// Where a target without a link register has the return address: just below the stack arguments, if those start
    /// `shift` bytes above the incoming ones.
    pub fn pushed_return_address(&mut self, shift: i64) -> Value {
        self.slot_address(SlotId::INCOMING, shift - i64::from(self.target.pointer.bytes()))
    }
}
