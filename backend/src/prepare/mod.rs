//! What selection and the later passes need to know about a legal function.

mod frequency;
mod lifetime;

use crate::ir::Function;
use crate::ir::cfg::Cfg;
use crate::ir::loops::Loops;
pub(crate) use frequency::Frequencies;

#[derive(Default)]
pub(crate) struct Prepared {
    pub loops: Loops,
    pub frequencies: Frequencies,
}

impl Prepared {
    pub fn compute(&mut self, function: &mut Function, cfg: &Cfg) {
        self.loops.compute(cfg);
        self.frequencies.compute(function, &self.loops);
        lifetime::bound_slots(function, &self.loops);
    }
}
