//! The stack frame.

use super::hardening::Hardening;
use super::registers::Template;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::Case;

/// The cases of a frame step. The first whose condition holds is taken.
pub type Steps = &'static [Case<'static>];

#[derive(Clone)]
pub struct Frame {
    pub stack_pointer: Reg,
    pub frame_pointer: Reg,
    pub base_pointer: Reg,
    /// Holds the return address after a call. Without one, a call pushes it.
    pub link: Option<Reg>,
    pub return_address_dwarf: u16,
    pub alignment: u32,
    /// The first reaches far slots. The others serve probes.
    pub scratch: &'static [Reg],
    /// A function whose frame is smaller may allocate the scratch registers.
    pub scratch_from: u64,
    /// Where a landing pad finds the exception and its selector, if the target has exceptions.
    pub exception: &'static [Reg],
    /// Any frame at all has a frame pointer.
    pub always_enters: bool,
    /// Where the scratch register cannot reach a far slot, another is borrowed.
    pub borrows: bool,
    /// The expansion of the jump destroys the link.
    pub far_jumps_use_link: bool,
    /// Only a call that must be a jump becomes one.
    pub avoids_tail_calls: bool,
    /// The largest frame that is allocated in one step, ahead of the saves.
    pub single_step_limit: u64,
    /// How far below the lowest byte that it has touched a probed function may make a call.
    pub unprobed_at_call: u32,
    /// How far below that any caller may have. It is no less.
    pub unprobed_at_entry: u32,
    /// Where the caller's frame pointer and the return address are, from the frame pointer.
    pub saved_frame_pointer: i64,
    pub saved_return_address: i64,
    /// How far `enter` points the frame pointer above the stack pointer, for size 0.
    pub frame_pointer_offset: i64,
    /// What `enter` allocates for size 0.
    pub record_size: u32,
    /// Input: how much more to allocate.
    pub enter: Steps,
    /// `leave` works wherever the stack pointer is.
    pub leave_frees_all: bool,
    pub leave: Steps,
    pub leave_and_return: Steps,
    /// Input: size.
    pub allocate: Steps,
    pub free: Steps,
    /// Inputs: register, mask.
    pub align: Steps,
    /// Inputs: destination, base, offset.
    pub address: Steps,
    /// Inputs: the register with the new stack pointer, the interval.
    pub probe_down_to: Steps,
    /// Input: bytes of arguments to free.
    pub ret: Steps,
    /// Input: the address.
    pub call_absolute: Steps,
    /// Offsets from the top of the save area.
    pub fixed_slots: &'static [(Reg, i32)],
    /// From the fewest registers to the most.
    pub routine_saves: &'static [RoutineSave],
    pub routines: &'static [Routine],
    pub list_save: Option<ListSave>,
    pub handler_return: Option<HandlerReturn>,
    pub hardening: Hardening,
}

/// Saves and restores of registers that are calls to routines.
pub struct RoutineSave {
    /// The `.td` file and line.
    pub source: &'static str,
    pub regs: &'static [Reg],
    /// It is not worth calling for fewer registers.
    pub threshold: usize,
    /// What the call that saves destroys.
    pub clobbers: &'static [Reg],
    /// The bytes of the save area that it uses.
    pub size: u32,
    /// Whether it comes after `enter`, or serves frames without a frame pointer.
    pub entered: bool,
    /// Each is empty where inline code is better.
    pub save: Template,
    pub restore_and_return: Template,
    pub restore_and_leave: Template,
}

/// Saves and restores of several registers by one instruction. The templates take a set, with bit 0 for the first.
#[derive(Clone)]
pub struct ListSave {
    /// The `.td` file and line.
    pub source: &'static str,
    /// From the lowest address. Only the last may be the link.
    pub regs: &'static [Reg],
    pub push: Template,
    pub pop: Template,
    /// It may be empty.
    pub pop_and_return: Template,
    /// Input: a spare register, or none. It is empty if `pop` takes the link.
    pub pop_link: Steps,
}

/// A function that objects carry with them if they call it.
pub struct Routine {
    /// The `.td` file and line.
    pub source: &'static str,
    pub library: u16,
    pub body: Template,
}

/// How `llvm.eh.return` leaves a function.
#[derive(Clone)]
pub struct HandlerReturn {
    pub data: &'static [Reg],
    pub offset: Reg,
    pub handler: Reg,
    pub body: Template,
}
