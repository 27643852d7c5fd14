//! What hardens a function, or lets tools watch it.

use crate::node::GlobalId;
use crate::tables::{LandingPads, ReturnGuard, Tables};

/// Which registers are set to zero when a function is left. Each field narrows all that could be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clearing {
    pub only_used: bool,
    /// Only those of the class that holds pointers.
    pub only_general: bool,
    pub only_arguments: bool,
}

/// A function of a profiler, by its number in the library.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Hook {
    /// `mcount` and its kin, which take nothing or the return address.
    Counter(u16),
    /// It takes the function's address and its return address.
    Tracer(u16),
}

/// Each is set only if the target has the steps for it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Safeguards {
    /// The places in it that an indirect jump may reach have landing pads.
    pub has_pads: bool,
    /// So has its start.
    pub starts_with_pad: bool,
    /// An index into the target's guards. Frame lowering takes it away from a function that needs none.
    pub return_guard: Option<u8>,
    /// That guard is wanted even if the link is never saved.
    pub guards_leaf: bool,
    pub clearing: Option<Clearing>,
    /// How many no-ops stand before its start, and after it.
    pub nops_before: u16,
    pub nops_after: u16,
    /// It calls a profiler before its prologue.
    pub calls_early: bool,
    pub entry_hook: Option<Hook>,
    pub exit_hook: Option<Hook>,
    /// The function itself, if a hook may take its address.
    pub own: Option<GlobalId>,
}

impl Safeguards {
    pub fn pads<'t>(&self, target: &'t Tables) -> Option<&'t LandingPads> {
        target.frame.hardening.pads.as_ref().filter(|_| self.has_pads)
    }

    pub fn guard(&self, target: &Tables) -> Option<&'static ReturnGuard> {
        self.return_guard.map(|index| &target.frame.hardening.return_guards[usize::from(index)])
    }

    /// Whether something comes between an epilogue and its return, so that no step may be both.
    pub fn parts_return_from_epilogue(&self) -> bool {
        self.return_guard.is_some() || self.clearing.is_some()
    }
}
