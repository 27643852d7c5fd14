//! Makes calls into statepoints, and renames each reference after them.

use crate::error::{Result, fail};
use crate::ir::cfg::Cfg;
use crate::ir::site::{Site, SiteKind};
use crate::ir::{BlockId, EdgeId, Function, Inst, Op, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use tablesmith_mc::id::{IdVec, List};

type Live = BTreeSet<Value>;

#[derive(Default)]
pub(super) struct References {
    /// The base of each reference, which for most is itself.
    pub bases: FxHashMap<Value, Value>,
    /// The calls during which objects may move, in order.
    pub collecting: Vec<usize>,
}

impl References {
    fn note_use(&self, value: Value, live: &mut Live) {
        live.extend(self.bases.get(&value).into_iter().flat_map(|&base| [value, base]));
    }

    /// What is live into a block. `at_call` sees each collecting call with what it must relocate.
    fn walk_back(
        &self,
        function: &Function,
        block: BlockId,
        live_in: &IdVec<BlockId, Live>,
        mut at_call: impl FnMut(Value, &Live),
    ) -> Live {
        let mut live = Live::new();
        for edge in function.blocks[block].edges.ids::<EdgeId>().map(|edge| function.edges[edge]) {
            live.extend(&live_in[edge.to]);
            function.values[edge.args.range()].iter().for_each(|&arg| self.note_use(arg, &mut live));
        }
        for &value in function.insts_of(block).iter().rev() {
            let inst = &function.insts[value];
            live.remove(&value);
            if inst.op == Op::Call && self.collecting.binary_search(&(inst.imm as usize)).is_ok() {
                // A runtime reads the state after it has collected, too.
                function
                    .site_of(inst)
                    .iter()
                    .flat_map(|site| &site.live)
                    .for_each(|&state| self.note_use(state, &mut live));
                at_call(value, &live);
            }
            function.for_each_operand(inst, |operand| self.note_use(operand, &mut live));
        }
        function.values[function.blocks[block].params.range()].iter().for_each(|param| _ = live.remove(param));
        live
    }

    /// Each block gets a new parameter for each reference that is live into it, so renaming is local.
    pub fn relocate(&self, function: &mut Function, cfg: &Cfg) -> Result<()> {
        if self.bases.is_empty() {
            return Ok(());
        }
        let (mut live_in, mut changed, mut across) = (IdVec::<BlockId, Live>::default(), true, FxHashMap::default());
        live_in.reset(function.blocks.len(), Live::new());
        while std::mem::take(&mut changed) {
            for &block in cfg.order.iter().rev() {
                let live =
                    self.walk_back(function, block, &live_in, |call, live| _ = across.insert(call, live.clone()));
                changed |= std::mem::replace(&mut live_in[block], live) != live_in[block];
            }
        }
        if !live_in[BlockId::ENTRY].is_empty() {
            fail!(function.at, "the base of a derived pointer is not defined on every path to its uses");
        }
        cfg.order.iter().try_for_each(|&block| self.check_edges(function, block))?;
        cfg.order.iter().for_each(|&block| self.rename(function, block, &live_in, &across));
        Ok(())
    }

    fn check_edges(&self, function: &Function, block: BlockId) -> Result<()> {
        for edge in function.blocks[block].edges.ids::<EdgeId>().map(|edge| function.edges[edge]) {
            let mut pairs = function.values[edge.args.range()]
                .iter()
                .zip(&function.values[function.blocks[edge.to].params.range()]);
            if pairs.any(|(arg, param)| self.bases.contains_key(arg) && !self.bases.contains_key(param)) {
                fail!(function.terminator(block).at, "it gives a reference to a parameter that is not marked as one");
            }
        }
        Ok(())
    }

    fn rename(
        &self,
        function: &mut Function,
        block: BlockId,
        live_in: &IdVec<BlockId, Live>,
        across: &FxHashMap<Value, Live>,
    ) {
        let param = |&old: &Value| (old, function.insts.add(Inst::new(Op::Param, function.ty(old), &[], function.at)));
        let mut names: FxHashMap<_, _> = live_in[block].iter().map(param).collect();
        let name = |names: &FxHashMap<Value, Value>, value: Value| names.get(&value).copied().unwrap_or(value);
        let renamed = |function: &mut Function, names: &FxHashMap<Value, Value>, list: List, more: &Live| {
            let values: Vec<_> =
                function.values[list.range()].iter().chain(more).map(|&value| name(names, value)).collect();
            List::append(&mut function.values, values)
        };
        function.blocks[block].params = renamed(function, &names, function.blocks[block].params, &live_in[block]);
        for position in function.blocks[block].insts.range() {
            let (value, mut inst) = (function.order[position], function.insts[function.order[position]]);
            inst.args[..inst.op.operands()].iter_mut().for_each(|operand| *operand = name(&names, *operand));
            function.insts[value] = if inst.op == Op::Ret {
                inst.with_list(renamed(function, &names, inst.list(), &Live::new()))
            } else {
                inst
            };
            let Some(mut call) = function.calls.get(inst.imm as usize).copied().filter(|_| inst.op == Op::Call) else {
                continue;
            };
            call.args = renamed(function, &names, call.args, &Live::new());
            call.site.into_iter().for_each(|site| {
                function.sites[site as usize].live.iter_mut().for_each(|state| *state = name(&names, *state))
            });
            if let Some(live) = across.get(&value) {
                let site = *call.site.get_or_insert_with(|| {
                    List::append(&mut function.sites, [Site::new(SiteKind::Statepoint, 0, 0)]).start
                });
                function.sites[site as usize].pairs =
                    live.iter().map(|old| (name(&names, self.bases[old]), name(&names, *old))).collect();
                live.iter().for_each(|&old| _ = names.insert(old, function.relocate(site, name(&names, old), inst.at)));
            }
            function.calls[inst.imm as usize] = call;
        }
        for edge in function.blocks[block].edges.ids::<EdgeId>() {
            function.edges[edge].args =
                renamed(function, &names, function.edges[edge].args, &live_in[function.edges[edge].to]);
        }
    }
}
