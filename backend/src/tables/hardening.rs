//! The steps that harden a function, or let tools watch it.

use super::registers::Template;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::Opcode;

/// A bit for each of [`Hardening::switches`].
pub type Switches = u32;

#[derive(Clone)]
pub struct Hardening {
    /// The attributes and module flags that ask for any of this, as `name` or `name=value`.
    pub switches: &'static [&'static str],
    pub properties: &'static [ObjectProperty],
    pub pads: Option<LandingPads>,
    /// The first whose switches a function has is taken.
    pub return_guards: &'static [ReturnGuard],
    pub cleared: &'static [Cleared],
    pub profiler: Option<ProfilerCalls>,
    pub patchable: Option<PatchableEntries>,
}

impl Hardening {
    pub const NONE: Self = Self {
        switches: &[],
        properties: &[],
        pads: None,
        return_guards: &[],
        cleared: &[],
        profiler: None,
        patchable: None,
    };
}

/// Bits that a module flag sets in `.note.gnu.property`.
pub struct ObjectProperty {
    pub flag: Switches,
    pub kind: u32,
    pub mask: u32,
}

/// What marks the places that an indirect call or jump may reach.
#[derive(Clone)]
pub struct LandingPads {
    pub switch: Switches,
    pub for_calls: Template,
    pub for_jumps: Template,
    pub alignment: u32,
    /// Even a function that is only called by name needs one.
    pub in_every_function: bool,
    /// What an indirect tail call must go through.
    pub tail_call_register: Option<Reg>,
    /// Indirect calls and jumps, each with the twin that needs no pad.
    pub twins: &'static [(Opcode, Opcode)],
}

/// What protects the link while the stack holds it.
pub struct ReturnGuard {
    pub switches: Switches,
    /// With this one, so is a function that never saves the link.
    pub in_leaves: Switches,
    pub protect: Template,
    pub check: Template,
    /// `protect` serves as the pad for calls.
    pub is_pad: bool,
    /// The unwind data that follows each of the two.
    pub unwind_toggle: &'static [u8],
    /// A letter for the augmentation of that data, with the directive for it.
    pub letter: Option<(u8, &'static str)>,
    /// The index of the intrinsic that gives the plain address.
    pub strip: Option<usize>,
}

/// Registers that can be set to zero when a function is left.
pub struct Cleared {
    pub regs: &'static [Reg],
    pub way: ClearingWay,
}

pub enum ClearingWay {
    /// Input: the register.
    Each(Template),
    /// They are the top of a stack, whose free places are all filled and then emptied.
    Stack { depth: u8, push: Template, pop: Template },
}

#[derive(Clone)]
pub struct ProfilerCalls {
    /// `mcount` takes it as an argument.
    pub passes_return_address: bool,
    /// The call before the prologue. It may be empty.
    pub early: Template,
}

#[derive(Clone)]
pub struct PatchableEntries {
    /// The no-ops at a function's start are as few as fill their bytes.
    pub is_joined: bool,
}
