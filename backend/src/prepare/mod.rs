//! What selection and the later passes need to know about a legal function.
//!
//! **In:** a legal function and its graph. **Out:** its loops, the order of its blocks from here on, how often each
//! block and edge runs, and in each slot that has lifetime markers the bounds of its life. No instruction changes.
//!
//! Frequencies are guesses, and only the quality of the code may depend on them. A slot's bounds must cover every
//! position at which it holds something, since slots whose bounds do not meet share memory.

mod frequency;
mod lifetime;

use crate::ir::Function;
use crate::ir::cfg::Cfg;
use crate::ir::loops::Loops;
use frequency::Frequencies;

/// The results of the analyses. It keeps its memory from one function to the next.
#[derive(Default)]
pub(crate) struct Prepared {
    pub loops: Loops,
    pub frequencies: Frequencies,
}

impl Prepared {
    pub fn compute(&mut self, function: &mut Function, cfg: &mut Cfg) {
        self.loops.compute(cfg);
        self.frequencies.compute(function, &self.loops);
        lifetime::bound_slots(function, &self.loops);
    }
}
