//! The few rewrites that LLVM's optimiser leaves to a code generator, since they depend on the processor.
//!
//! **In:** IR as the reader or the builder makes it, with its graph. **Out:** the same graph, with other instructions
//! in some blocks.
//!
//! 1. One walk finds [`carries`], and notes the loads that [`extensions`] and [`bytes`] may replace.
//! 2. [`sinking`] moves arithmetic down to its users, in long blocks and at the ends of loops.
//!
//! What must hold:
//! - No access to memory passes an effect, and nothing passes a call. So no value is live at a statepoint that was
//!   not before.
//! - A value that is replaced becomes an alias, and what only it has used stays for selection to skip.

mod bytes;
mod carries;
mod extensions;
mod insertions;
mod sinking;

use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, Function, Inst, Op};
use crate::tables::Tables;
use extensions::Extension;
use insertions::{Insertions, Places};
use sinking::Sinking;

/// The pass, with the memory that it reuses.
#[derive(Default)]
pub(crate) struct Improvement {
    places: Places,
    /// The extensions of loads that may be made at once.
    extensions: Vec<Extension>,
    /// The blocks that shift a loaded byte by whole bytes.
    with_bytes: Vec<BlockId>,
    insertions: Insertions,
    sinking: Sinking,
}

impl Improvement {
    pub fn run(&mut self, function: &mut Function, cfg: &Cfg, target: &Tables) {
        if function.traits.is_unoptimized {
            return;
        }
        self.survey(function, cfg, target);
        if !self.extensions.is_empty() || !self.with_bytes.is_empty() {
            self.count_arguments(function, cfg);
            for &block in &self.with_bytes {
                bytes::join_loads(function, block, &self.places, target, &mut self.insertions);
            }
            extensions::extend_at_loads(function, &mut self.extensions, &self.places, target, &mut self.insertions);
            self.insertions.apply(function);
        }
        self.sinking.run(function, cfg, target);
    }

    /// Finds the candidates, and where each instruction stands.
    fn survey(&mut self, function: &mut Function, cfg: &Cfg, target: &Tables) {
        self.extensions.clear();
        self.with_bytes.clear();
        self.places.reset(function);
        let mut is_candidate = [false; 256];
        for op in [Op::Sext, Op::Shl, Op::IcmpUlt] {
            is_candidate[op as usize] = true;
        }
        is_candidate[Op::Zext as usize] = target.prefers_sign_extension;
        let mut epoch = 0;
        for &block in &cfg.order {
            for position in function.blocks[block].insts.range() {
                let value = function.order[position];
                let Inst { op, volatile, .. } = function.insts[value];
                if is_candidate[op as usize] {
                    self.consider(function, block, position, target);
                }
                self.places.note(function, value, block, position as u32, epoch);
                epoch += u32::from(op.has_effect() | volatile);
            }
        }
    }

    #[inline(never)]
    fn consider(&mut self, function: &mut Function, block: BlockId, position: usize, target: &Tables) {
        let value = function.order[position];
        let inst = &function.insts[value];
        match inst.op {
            Op::Sext if function.insts[inst.args[0]].op == Op::Load => {
                self.extensions.push(Extension { load: inst.args[0], extended: value });
            }
            Op::Zext if extensions::zeroes_loaded_word(function, inst) => {
                self.extensions.push(Extension { load: inst.args[0], extended: value });
            }
            Op::Shl if self.with_bytes.last() != Some(&block) && bytes::places_byte(function, value) => {
                self.with_bytes.push(block);
            }
            Op::IcmpUlt if carries::tests_carry(function, inst) => {
                carries::ask_addition(function, function.blocks[block].insts.start as usize, position, target);
            }
            _ => {}
        }
    }

    /// Adds the uses on edges. It goes by their destinations, of which few have parameters.
    fn count_arguments(&mut self, function: &Function, cfg: &Cfg) {
        for &block in cfg.order.iter().filter(|&&block| !function.blocks[block].params.is_empty()) {
            for &(_, edge) in cfg.predecessors.of(block) {
                function.values[function.edges[edge].args.range()].iter().for_each(|&arg| self.places.add_use(arg));
            }
        }
    }
}
