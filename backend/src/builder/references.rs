//! Makes calls into statepoints, and renames each reference after them.
//!
//! A collector may move objects during such a call, so each reference that is live across it is a new value afterwards.
//! To keep the function in SSA form, each block gets a new parameter for each reference that is live into it. Renaming
//! then never looks beyond one block.

use crate::error::{Result, fail};
use crate::ir::cfg::Cfg;
use crate::ir::site::{Site, SiteKind};
use crate::ir::{BlockId, Edge, EdgeId, Function, Inst, Op, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use tablesmith_mc::id::{IdVec, List};

/// References, in an order that does not vary from run to run.
type Live = BTreeSet<Value>;

/// Which references are live where.
struct Liveness {
    into_block: IdVec<BlockId, Live>,
    /// For each collecting call.
    across_call: FxHashMap<Value, Live>,
}

/// What each reference is called at one place in a block.
#[derive(Default)]
struct Names(FxHashMap<Value, Value>);

impl Names {
    fn of(&self, value: Value) -> Value {
        self.0.get(&value).copied().unwrap_or(value)
    }

    fn apply(&self, values: &mut [Value]) {
        for value in values {
            *value = self.of(*value);
        }
    }

    /// A new list with the present names of the values in an old one, and then those of `more`.
    fn list(&self, function: &mut Function, list: List, more: &Live) -> List {
        let values: Vec<_> = function.values[list.range()].iter().chain(more).map(|&value| self.of(value)).collect();
        List::append(&mut function.values, values)
    }
}

/// What the user has said about the references of one function.
#[derive(Default)]
pub(super) struct References {
    /// The base of each reference, which for most is itself.
    pub bases: FxHashMap<Value, Value>,
    /// The calls during which objects may move, in order.
    pub collecting: Vec<usize>,
}

impl References {
    /// Relocates every reference at every collecting call that it is live across.
    pub fn relocate(&self, function: &mut Function, cfg: &Cfg) -> Result<()> {
        if self.bases.is_empty() {
            return Ok(());
        }
        let liveness = self.liveness(function, cfg);
        // Dominance is checked already, so this can only be a base that a derived pointer keeps alive.
        if !liveness.into_block[BlockId::ENTRY].is_empty() {
            fail!(function.at, "the base of a derived pointer is not defined on every path to its uses");
        }
        for &block in &cfg.order {
            self.check_edges(function, block)?;
        }
        for &block in &cfg.order {
            self.rename(function, block, &liveness);
        }
        Ok(())
    }

    fn liveness(&self, function: &Function, cfg: &Cfg) -> Liveness {
        let mut liveness = Liveness { into_block: IdVec::default(), across_call: FxHashMap::default() };
        liveness.into_block.reset(function.blocks.len(), Live::new());
        let mut changed = true;
        while changed {
            changed = false;
            for &block in cfg.order.iter().rev() {
                let live = self.walk_back(function, block, &mut liveness);
                changed |= live != liveness.into_block[block];
                liveness.into_block[block] = live;
            }
        }
        liveness
    }

    /// A derived pointer keeps its base alive, since a collector needs both.
    fn note_use(&self, value: Value, live: &mut Live) {
        if let Some(&base) = self.bases.get(&value) {
            live.extend([value, base]);
        }
    }

    /// What is live into a block. On the way, it notes what each collecting call must relocate.
    fn walk_back(&self, function: &Function, block: BlockId, liveness: &mut Liveness) -> Live {
        let mut live = Live::new();
        for edge in function.blocks[block].edges.ids::<EdgeId>().map(|edge| function.edges[edge]) {
            live.extend(&liveness.into_block[edge.to]);
            for &arg in &function.values[edge.args.range()] {
                self.note_use(arg, &mut live);
            }
        }
        for &value in function.insts_of(block).iter().rev() {
            let inst = &function.insts[value];
            live.remove(&value);
            if inst.op == Op::Call && self.collecting.binary_search(&(inst.imm as usize)).is_ok() {
                // A runtime reads the state after it has collected, too.
                for &state in function.site_of(inst).iter().flat_map(|site| &site.live) {
                    self.note_use(state, &mut live);
                }
                liveness.across_call.insert(value, live.clone());
            }
            function.for_each_operand(inst, |operand| self.note_use(operand, &mut live));
        }
        for param in &function.values[function.blocks[block].params.range()] {
            live.remove(param);
        }
        live
    }

    /// A reference that went into an unmarked parameter would be hidden from the collector.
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

    fn rename(&self, function: &mut Function, block: BlockId, liveness: &Liveness) {
        let mut names = Names::default();
        let live_in = &liveness.into_block[block];
        for &old in live_in {
            let param = function.insts.add(Inst::new(Op::Param, function.ty(old), &[], function.at));
            names.0.insert(old, param);
        }
        function.blocks[block].params = names.list(function, function.blocks[block].params, live_in);

        for position in function.blocks[block].insts.range() {
            let value = function.order[position];
            let mut inst = function.insts[value];
            names.apply(&mut inst.args[..inst.op.operands()]);
            match inst.op {
                Op::Ret => inst = inst.with_list(names.list(function, inst.list(), &Live::new())),
                Op::Call => self.rename_call(function, &inst, liveness.across_call.get(&value), &mut names),
                _ => {}
            }
            function.insts[value] = inst;
        }

        for edge in function.blocks[block].edges.ids::<EdgeId>() {
            let Edge { to, args, .. } = function.edges[edge];
            function.edges[edge].args = names.list(function, args, &liveness.into_block[to]);
        }
    }

    /// Renames what a call reads. If it collects, each reference that is live `across` it then gets a new name.
    fn rename_call(&self, function: &mut Function, inst: &Inst, across: Option<&Live>, names: &mut Names) {
        let mut call = function.calls[inst.imm as usize];
        call.args = names.list(function, call.args, &Live::new());
        if let Some(site) = call.site {
            names.apply(&mut function.sites[site as usize].live);
        }
        if let Some(live) = across {
            let new_site = || List::append(&mut function.sites, [Site::new(SiteKind::Statepoint, 0, 0)]).start;
            let site = *call.site.get_or_insert_with(new_site);
            function.sites[site as usize].pairs =
                live.iter().map(|&old| (names.of(self.bases[&old]), names.of(old))).collect();
            for &old in live {
                let new = function.relocate(site, names.of(old), inst.at);
                names.0.insert(old, new);
            }
        }
        function.calls[inst.imm as usize] = call;
    }
}
