//! The steps that harden a function, or let tools watch it.

use super::table::OpId;
use super::template::Template;
use crate::records::Record;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::Opcode;

/// A bit for each of [`Hardening::switches`].
pub(crate) type Switches = u32;

#[derive(Default)]
pub(crate) struct Hardening<'a> {
    /// All that has been read into this.
    pub records: Vec<Record<'a>>,
    /// The attributes and module flags that those name.
    pub switches: Vec<&'a str>,
    pub properties: Vec<Property>,
    pub pads: Option<LandingPads<'a>>,
    pub return_guards: Vec<ReturnGuard<'a>>,
    pub cleared: Vec<Cleared<'a>>,
    pub profiler: Option<Profiler<'a>>,
    pub patchable: Option<Record<'a>>,
}

pub(crate) struct Property {
    pub flag: Switches,
    pub kind: u32,
    pub mask: u32,
}

pub(crate) struct LandingPads<'a> {
    pub record: Record<'a>,
    pub switch: Switches,
    pub for_calls: Template<'a>,
    pub for_jumps: Template<'a>,
    pub alignment: u32,
    pub tail_call_register: Option<Reg>,
    /// Each with the usual instruction, and then its twin.
    pub twins: Vec<(Record<'a>, Opcode, Opcode)>,
}

pub(crate) struct ReturnGuard<'a> {
    pub record: Record<'a>,
    pub switches: Switches,
    pub in_leaves: Switches,
    pub protect: Template<'a>,
    pub check: Template<'a>,
    pub unwind_toggle: Vec<u8>,
    /// With its directive.
    pub letter: Option<(u8, &'a str)>,
    pub strip: Option<OpId>,
}

pub(crate) struct Cleared<'a> {
    pub record: Record<'a>,
    pub regs: Vec<Reg>,
    pub way: Clearing<'a>,
}

pub(crate) enum Clearing<'a> {
    Each(Template<'a>),
    Stack { depth: u8, push: Template<'a>, pop: Template<'a> },
}

pub(crate) struct Profiler<'a> {
    pub record: Record<'a>,
    pub early: Template<'a>,
}
