//! Checks that every value is defined on all paths to its uses, and that the legalizer has done its job.

use super::block::{BlockId, Edge};
use super::cfg::Cfg;
use super::function::{Function, has_list};
use crate::error::{Fault, Result, fail};
use crate::node::{Inst, Value};
use crate::tables::Tables;
use tablesmith_isa::types::Type;
use tablesmith_mc::id::{Id, IdVec, List};

/// The memory that the checks keep from one function to the next.
#[derive(Default)]
pub(crate) struct Verifier {
    /// For each value that the walk has passed, the blocks that may use it. A last entry stands for no operand.
    scopes: IdVec<Value, List>,
}

const EVERYWHERE: List = List { start: 0, end: u32::MAX };
const NOWHERE: List = List { start: 0, end: 0 };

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
        self.scopes.clear();
        self.scopes.extend(function.insts.iter().map(|inst| if inst.floating { EVERYWHERE } else { NOWHERE }));
        self.scopes.push(EVERYWHERE);
        for &block in &cfg.order {
            let scope = cfg.dominated_by(block);
            for &param in &function.values[function.blocks[block].params.range()] {
                self.scopes[param] = scope;
            }
            for &value in function.insts_of(block) {
                let inst = &function.insts[value];
                if !self.has_plain_operands(inst, scope) {
                    self.check_operands(function, inst, scope)?;
                }
                self.scopes[value] = scope;
            }
            for edge in function.edges_from(block) {
                if !function.values[edge.args.range()].iter().all(|&arg| self.is_defined(function.resolve(arg), scope))
                {
                    return Err(undefined(function.terminator(block)));
                }
            }
        }
        Ok(())
    }

    /// Whether the block whose own scope is `here` may use a value. An alias is defined nowhere.
    #[inline]
    fn is_defined(&self, value: Value, here: List) -> bool {
        let scope = self.scopes[value.min(Value::from_index(self.scopes.len() - 1))];
        (scope.start <= here.start) & (here.start < scope.end)
    }

    /// Whether an instruction has at most two operands and no list, and they are defined. This takes one branch.
    #[inline]
    fn has_plain_operands(&self, inst: &Inst, here: List) -> bool {
        let [first, second, third] = inst.args;
        self.is_defined(first, here) & self.is_defined(second, here) & (third == Value::NONE) & !has_list(inst.op)
    }

    /// Checks all that any instruction reads, the arguments of its edges aside.
    fn check_operands(&mut self, function: &Function, inst: &Inst, here: List) -> Result<()> {
        let mut are_defined = true;
        function.for_each_operand(inst, |operand| are_defined &= self.is_defined(function.resolve(operand), here));
        if !are_defined {
            return Err(undefined(inst));
        }
        if let Some(site) = function.site_of(inst) {
            for &(_, relocated) in &site.relocations {
                self.scopes[relocated] = here;
            }
        }
        Ok(())
    }
}

#[cold]
fn undefined(user: &Inst) -> Fault {
    let subject = if user.op.is_terminator() { "this, or a phi that it leads to," } else { "this" };
    Fault::new(user.at, format!("{subject} uses a value that is not defined on every path here"))
}
