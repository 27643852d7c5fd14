//! Checks that every value is defined on all paths to its uses.

use super::block::BlockId;
use super::cfg::Cfg;
use super::function::Function;
use crate::error::{Result, fail};
use crate::node::Value;
use crate::tables::Tables;
use tablesmith_isa::types::Type;
use tablesmith_mc::id::{IdVec, List};

#[derive(Default)]
pub(crate) struct Verifier {
    /// The block of each value that the walk has passed.
    defined_in: IdVec<Value, BlockId>,
}

impl Verifier {
    /// Also checks that registers can hold every value, and that edges fit their blocks.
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
            let edges = &(*function.edges)[function.blocks[block].edges.range()];
            if edges.iter().any(|edge| !types(edge.args).eq(types(function.blocks[edge.to].params))) {
                fail!(function.terminator(block).at, "the arguments of an edge do not fit its block");
            }
        }
        self.check_dominance(function, cfg)
    }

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
                let (inst, mut available) = (&function.insts[value], true);
                let mut check = |operand| {
                    let operand = function.resolve(operand);
                    let home = self.defined_in[operand];
                    available &= home == block
                        || function.insts[operand].floating
                        || home != BlockId::NONE && cfg.dominates(home, block);
                };
                function.for_each_operand(inst, &mut check);
                if inst.op.is_terminator() {
                    let edges = &(*function.edges)[function.blocks[block].edges.range()];
                    edges.iter().flat_map(|edge| &function.values[edge.args.range()]).for_each(|&arg| check(arg));
                }
                if !available {
                    let user = if inst.op.is_terminator() { "this, or a phi that it leads to," } else { "this" };
                    fail!(inst.at, "{user} uses a value that is not defined on every path here");
                }
                self.defined_in[value] = block;
                for &(_, new) in function.site_of(inst).iter().flat_map(|site| &site.relocations) {
                    self.defined_in[new] = block;
                }
            }
        }
        Ok(())
    }
}
