//! Checks that every value is defined on all paths to its uses, and that the legalizer has done its job.

use super::block::{BlockId, Edge};
use super::cfg::Cfg;
use super::function::Function;
use crate::error::{Result, fail};
use crate::node::{Inst, Value};
use crate::tables::Tables;
use tablesmith_isa::types::Type;
use tablesmith_mc::id::{IdVec, List};

/// The memory that the checks keep from one function to the next.
#[derive(Default)]
pub(crate) struct Verifier {
    /// The block of each value that the walk has passed.
    defined_in: IdVec<Value, BlockId>,
}

impl Verifier {
    /// Checks that registers can hold every value and that edges fit their blocks, as well as dominance.
    pub fn check_legal(&mut self, function: &Function, cfg: &Cfg, target: &Tables) -> Result<()> {
        for &block in &cfg.order {
            let types = |list: List| function.values[list.range()].iter().map(|&value| function.ty(value));
            for inst in function.insts_of(block).iter().map(|&value| &function.insts[value]) {
                let mut is_legal = inst.ty == Type::VOID || target.home(inst.ty).is_some();
                function.for_each_operand(inst, |operand| {
                    is_legal &= target.home(function.ty(operand)).is_some() && function.resolve(operand) == operand
                });
                if !is_legal {
                    fail!(inst.at, "`{}` has a value that no register can hold", inst.op.name());
                }
            }
            let fits = |edge: &Edge| types(edge.args).eq(types(function.blocks[edge.to].params));
            if !function.edges_from(block).iter().all(fits) {
                fail!(function.terminator(block).at, "the arguments of an edge do not fit its block");
            }
        }
        self.check_dominance(function, cfg)
    }

    /// Checks that each definition dominates its uses. The passes rely on that, so all input is checked.
    pub fn check_dominance(&mut self, function: &Function, cfg: &Cfg) -> Result<()> {
        if !cfg.predecessors.of(BlockId::ENTRY).is_empty() {
            fail!(function.at, "a branch leads to the entry block");
        }
        self.defined_in.reset(function.insts.len(), BlockId::NONE);
        for &block in &cfg.order {
            for &param in &function.values[function.blocks[block].params.range()] {
                self.defined_in[param] = block;
            }
            for &value in function.insts_of(block) {
                let inst = &function.insts[value];
                if !self.has_operands(function, cfg, block, inst) {
                    let user = if inst.op.is_terminator() { "this, or a phi that it leads to," } else { "this" };
                    fail!(inst.at, "{user} uses a value that is not defined on every path here");
                }
                self.defined_in[value] = block;
                if let Some(site) = function.site_of(inst) {
                    for &(_, relocated) in &site.relocations {
                        self.defined_in[relocated] = block;
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether all that an instruction of `block` reads is defined by now. A terminator reads its edges' arguments.
    #[inline]
    fn has_operands(&self, function: &Function, cfg: &Cfg, block: BlockId, inst: &Inst) -> bool {
        let mut are_defined = true;
        let mut check = |operand| {
            let operand = function.resolve(operand);
            let home = self.defined_in[operand];
            are_defined &= home == block
                || function.insts[operand].floating
                || home != BlockId::NONE && cfg.dominates(home, block);
        };
        function.for_each_operand(inst, &mut check);
        if inst.op.is_terminator() {
            for edge in function.edges_from(block) {
                for &arg in &function.values[edge.args.range()] {
                    check(arg);
                }
            }
        }
        are_defined
    }
}
