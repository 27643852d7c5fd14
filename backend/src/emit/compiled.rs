//! One function, once it is laid out.

use crate::ir::BlockId;
use crate::ir::data::Spot;
use crate::ir::exceptions::Exceptions;
use crate::ir::module::GlobalId;
use crate::mir::record::Entry;
use crate::notes::Notes;
use tablesmith_mc::fragment::Fragment;
use tablesmith_mc::unwind;

/// Places in it are offsets from its start.
#[derive(Default)]
pub(crate) struct Compiled {
    pub fragment: Fragment,
    /// It has unwind data.
    pub unwinds: bool,
    /// A letter for the augmentation of that, with its directive.
    pub letter: Option<(u8, &'static str)>,
    /// Where its patchable no-ops start, which may be before it.
    pub patchable: Option<i64>,
    /// The functions whose address it takes, though they were presumed to be only called.
    pub taken: Vec<GlobalId>,
    pub handlers: Option<Box<Handlers>>,
    pub records: Vec<Entry<Spot>>,
    /// For those records, the size of the frame, unless it varies.
    pub stack_size: Option<u64>,
    /// The size of the part of the frame that does not vary.
    pub least_stack_size: u64,
    pub notes: Notes,
    /// Its instructions and tables as assembly, if that is wanted.
    pub text: String,
    /// For offsets in that, where the source has what starts there.
    pub origins: Vec<(usize, u32)>,
}

/// A call that unwinds to a landing pad.
#[derive(Clone, Copy)]
pub(crate) struct CallSite<Place> {
    pub start: Place,
    pub end: Place,
    pub pad: Place,
    /// The key of its actions in [`Exceptions::pads`].
    pub actions: BlockId,
}

/// All that the exception table of a function is made from.
pub(crate) struct Handlers {
    pub exceptions: Exceptions,
    pub sites: Vec<CallSite<Spot>>,
    pub end: Spot,
    /// The table and its personality routine, once they are in the module.
    pub symbols: Option<unwind::Handlers>,
}
