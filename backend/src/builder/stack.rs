//! The function's frame: its locals, its stack pointer, and its probes.

use super::function::{Function, require};
use super::module::Result;
use super::words::Value;
use crate::ir::{self, FramePointer, Inst, Op};

/// The greatest distance between probes, which keeps the frame's sums of it within 32 bits.
const MAX_PROBE_INTERVAL: u32 = 1 << 30;

impl Function<'_> {
    /// The address of so many new bytes in the frame.
    pub fn local(&mut self, size: u32, align: u32) -> Result<Value> {
        self.start("local");
        require!(self, align.is_power_of_two(), "an alignment is a power of two");
        let slot = self.body.add_slot(size.into(), align, self.at);
        let address = self.body.slot_address(slot, self.pointer);
        Ok(self.handle(address))
    }

    /// The address of `size` new bytes of stack, each time that it runs. That is a `Pointer`.
    ///
    /// They last until the function returns, or until [`Self::restore_stack`].
    pub fn dynamic_local(&mut self, size: Value, align: u32) -> Result<Value> {
        self.start_in_block("dynamic_local")?;
        require!(self, align.is_power_of_two(), "an alignment is a power of two");
        let size = self.typed(size, self.pointer)?;
        self.work.moves_stack_pointer = true;
        let address = self.append(Inst::new(Op::Alloca, self.pointer, &[size], self.at).with_imm(align.into()));
        Ok(self.handle(address))
    }

    /// How far the stack has grown, for [`Self::restore_stack`].
    pub fn save_stack(&mut self) -> Result<Value> {
        self.start_in_block("save_stack")?;
        Ok(self.give(Op::StackSave, self.pointer, &[]))
    }

    /// Frees the dynamic locals since a [`Self::save_stack`].
    pub fn restore_stack(&mut self, saved: Value) -> Result<()> {
        self.start_in_block("restore_stack")?;
        let saved = self.typed(saved, self.pointer)?;
        self.work.moves_stack_pointer = true;
        self.emit(Op::StackRestore, ir::Type::VOID, &[saved]);
        Ok(())
    }

    /// The stack pointer wherever the value is used. The locations of stack maps count from it, so a runtime can be
    /// given it.
    pub fn stack_pointer(&mut self) -> Result<Value> {
        self.start("stack_pointer");
        let base = self.body.slot_address(ir::SlotId::OUTGOING, self.pointer);
        self.work.stack_pointers.push(base);
        Ok(self.handle(base))
    }

    /// The frame pointer, which the function then keeps.
    pub fn frame_address(&mut self) -> Result<Value> {
        self.start_in_block("frame_address")?;
        Ok(self.give(Op::FrameAddress, self.pointer, &[]))
    }

    /// The address that the function will return to.
    pub fn return_address(&mut self) -> Result<Value> {
        self.start_in_block("return_address")?;
        Ok(self.give(Op::ReturnAddress, self.pointer, &[]))
    }

    /// Has the function keep a frame pointer though it needs none, for profilers that follow those.
    pub fn keep_frame_pointer(&mut self) {
        self.body.traits.frame_pointer = FramePointer::Always;
    }

    /// Has the function touch its stack at least every `interval` bytes as it grows, so that it skips no guard page.
    pub fn probe_stack(&mut self, interval: u32) -> Result<()> {
        self.start("probe_stack");
        let is_possible = interval.is_power_of_two() && interval <= MAX_PROBE_INTERVAL;
        require!(self, is_possible, "an interval is a power of two, up to {MAX_PROBE_INTERVAL}");
        self.body.traits.probe_interval = Some(interval);
        Ok(())
    }
}
