//! A target's instructions as `isa`'s data, which the checks run and the emitter writes out.

use super::table::ModeId;
use crate::records::Record;
use tablesmith_isa::conduct::Scheduling;
use tablesmith_isa::instruction::AddressMode;
use tablesmith_isa::machine::Machine;

pub(crate) struct Described<'a> {
    pub machine: &'a Machine<'a>,
    modes: Vec<&'a AddressMode<'a>>,
    /// The `AssemblyLanguage` that holds.
    pub language: Record<'a>,
    pub scheduling: Option<&'a Scheduling<'a>>,
}

impl<'a> Described<'a> {
    pub fn new(
        machine: &'a Machine<'a>,
        modes: Vec<&'a AddressMode<'a>>,
        language: Record<'a>,
        scheduling: Option<&'a Scheduling<'a>>,
    ) -> Self {
        Self { machine, modes, language, scheduling }
    }

    pub fn mode(&self, id: ModeId) -> &'a AddressMode<'a> {
        self.modes[id.0]
    }
}
