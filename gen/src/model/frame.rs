//! The frame and its steps.

use super::hardening::Hardening;
use super::template::Template;
use crate::records::Record;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::Case;

/// A field of `Frame` that lists cases.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    Enter,
    Leave,
    LeaveAndReturn,
    Allocate,
    Free,
    Align,
    Address,
    ProbeDownTo,
    Return,
    CallAbsolute,
}

impl Step {
    pub const ALL: [Self; 10] = [
        Self::Enter,
        Self::Leave,
        Self::LeaveAndReturn,
        Self::Allocate,
        Self::Free,
        Self::Align,
        Self::Address,
        Self::ProbeDownTo,
        Self::Return,
        Self::CallAbsolute,
    ];

    /// Its name in the prelude.
    pub fn field(self) -> &'static str {
        match self {
            Self::Enter => "Enter",
            Self::Leave => "Leave",
            Self::LeaveAndReturn => "LeaveAndReturn",
            Self::Allocate => "Allocate",
            Self::Free => "Free",
            Self::Align => "Align",
            Self::Address => "Address",
            Self::ProbeDownTo => "ProbeDownTo",
            Self::Return => "Return",
            Self::CallAbsolute => "CallAbsolute",
        }
    }

    /// The names that its cases may use, in the order in which the engines give them.
    pub fn inputs(self) -> &'static [&'static str] {
        match self {
            Self::Enter | Self::Allocate | Self::Free | Self::Return => &["size"],
            Self::Leave | Self::LeaveAndReturn => &[],
            Self::Align => &["reg", "mask"],
            Self::Address => &["dst", "base", "offset"],
            Self::ProbeDownTo => &["limit", "interval"],
            Self::CallAbsolute => &["address"],
        }
    }
}

#[derive(Default)]
pub(crate) struct Frame<'a> {
    pub stack_pointer: Reg,
    pub frame_pointer: Reg,
    pub base_pointer: Reg,
    pub link: Option<Reg>,
    pub return_address_dwarf: u16,
    pub alignment: u32,
    pub scratch: Vec<Reg>,
    pub scratch_from: u64,
    pub single_step_limit: u64,
    pub unprobed_at_call: u32,
    pub unprobed_at_entry: u32,
    pub exception: Vec<Reg>,
    /// In the order of [`Step::ALL`].
    pub steps: [Vec<Case<'a>>; Step::ALL.len()],
    pub fixed_slots: Vec<FixedSlot<'a>>,
    pub routines: Vec<Routine<'a>>,
    pub routine_saves: Vec<RoutineSave<'a>>,
    pub handler_return: Option<HandlerReturn<'a>>,
    pub list_save: Option<ListSave<'a>>,
    pub hardening: Hardening<'a>,
}

impl<'a> Frame<'a> {
    /// The one that reaches far slots, if there is any.
    pub fn first_scratch(&self) -> &[Reg] {
        &self.scratch[..self.scratch.len().min(1)]
    }

    pub fn step(&self, step: Step) -> &[Case<'a>] {
        &self.steps[step as usize]
    }
}

/// Where a register is always saved.
#[derive(Clone, Copy)]
pub(crate) struct FixedSlot<'a> {
    pub record: Record<'a>,
    pub reg: Reg,
    pub offset: i32,
}

/// A function that the description writes out, and that each object which calls it has a copy of.
pub(crate) struct Routine<'a> {
    pub record: Record<'a>,
    pub name: &'a str,
    pub body: Template<'a>,
}

/// A way to save and restore several registers at once.
pub(crate) struct RoutineSave<'a> {
    pub record: Record<'a>,
    pub regs: Vec<Reg>,
    pub threshold: u32,
    pub clobbers: Vec<Reg>,
    pub save: Template<'a>,
    pub restore_and_return: Template<'a>,
    pub restore_and_leave: Template<'a>,
}

/// How a function returns to an exception's handler.
pub(crate) struct HandlerReturn<'a> {
    pub record: Record<'a>,
    pub data: Vec<Reg>,
    pub offset: Reg,
    pub handler: Reg,
    pub body: Template<'a>,
}

/// How several registers are saved with one instruction.
pub(crate) struct ListSave<'a> {
    pub record: Record<'a>,
    /// From the lowest address.
    pub regs: &'a [Reg],
    pub push: Template<'a>,
    pub pop: Template<'a>,
    pub pop_and_return: Template<'a>,
    pub pop_link: Vec<Case<'a>>,
}
