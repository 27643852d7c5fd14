//! Checks that every value is defined on all paths to its uses, and that the legalizer has done its job.

use super::block::{BlockId, Edge};
use super::cfg::Cfg;
use super::function::Function;
use crate::error::{Fault, Result, fail};
use crate::node::{Inst, Value};
use crate::tables::Tables;
use tablesmith_isa::types::Type;
use tablesmith_mc::id::List;

/// The memory that the checks keep from one function to the next.
#[derive(Default)]
pub(crate) struct Verifier {
    /// For each value that the walk has passed, the blocks that may use it. A first entry stands for no operand.
    scopes: Vec<Scope>,
}

/// A run of the numbers that [`Cfg::dominated_by`] gives to blocks.
#[derive(Clone, Copy)]
struct Scope {
    first: u32,
    count: u32,
}

impl Scope {
    const EVERYWHERE: Self = Self { first: 0, count: u32::MAX };
    const NOWHERE: Self = Self { first: 0, count: 0 };

    /// Whether the block whose own scope this is may use a value. An alias is defined nowhere.
    #[inline(always)]
    fn sees(self, value: Value, scopes: &[Self]) -> bool {
        scopes.get(value.index_after_none()).is_some_and(|theirs| self.first.wrapping_sub(theirs.first) < theirs.count)
    }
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
        let scope_of = |inst: &Inst| if inst.floating { Scope::EVERYWHERE } else { Scope::NOWHERE };
        self.scopes.clear();
        self.scopes.push(Scope::EVERYWHERE);
        self.scopes.extend(function.insts.iter().map(scope_of));
        let scopes = &mut self.scopes[..=function.insts.len()];
        for &block in &cfg.order {
            let dominated = cfg.dominated_by(block);
            let here = Scope { first: dominated.start, count: dominated.len() as u32 };
            for &param in &function.values[function.blocks[block].params.range()] {
                scopes[param.index_after_none()] = here;
            }
            for &value in function.insts_of(block) {
                let inst = &function.insts[value];
                let sees = |[first, second]: [Value; 2]| here.sees(first, scopes) && here.sees(second, scopes);
                if !function.plain_operands(inst).is_some_and(sees) {
                    check_operands(function, inst, here, scopes)?;
                }
                scopes[value.index_after_none()] = here;
            }
            for edge in function.edges_from(block).iter().filter(|edge| !edge.args.is_empty()) {
                if !function.values[edge.args.range()].iter().all(|&arg| here.sees(function.resolve(arg), scopes)) {
                    return Err(undefined(function.terminator(block)));
                }
            }
        }
        Ok(())
    }
}

/// Checks all that any instruction reads, the arguments of its edges aside.
#[inline(never)]
fn check_operands(function: &Function, inst: &Inst, here: Scope, scopes: &mut [Scope]) -> Result<()> {
    let mut are_defined = true;
    function.for_each_operand(inst, |operand| are_defined &= here.sees(function.resolve(operand), scopes));
    if !are_defined {
        return Err(undefined(inst));
    }
    for &(_, relocated) in function.site_of(inst).iter().flat_map(|site| &site.relocations) {
        scopes[relocated.index_after_none()] = here;
    }
    Ok(())
}

#[cold]
fn undefined(user: &Inst) -> Fault {
    let subject = if user.op.is_terminator() { "this, or a phi that it leads to," } else { "this" };
    Fault::new(user.at, format!("{subject} uses a value that is not defined on every path here"))
}
