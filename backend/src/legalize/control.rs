//! Blocks, edges and terminators.

use super::legalizer::{Legalizer, Values};
use crate::ir::{Block, BlockId, Edge, EdgeId, Inst, Op, Symbol, Tail, Type, Value};
use tablesmith_mc::id::List;

/// How deep a condition is taken apart into branches.
const MOST_SPLITS: u32 = 3;

impl Legalizer<'_> {
    pub(super) fn rewrite_block(&mut self, block: BlockId) {
        if self.returns.plain[block].is_some() {
            return;
        }
        let old = self.function.blocks[block];
        self.start_block(block);
        let params: Values = self.function.values[old.params.range()].into();
        if block == BlockId::ENTRY {
            self.function.blocks[block].params = List::default();
            self.lower_entry(&params);
            self.guard = self.function.traits.protects_stack.then(|| self.set_guard());
        } else if params.iter().any(|&param| !self.is_legal(self.function.ty(param))) {
            let mut legal = Values::new();
            params.iter().for_each(|&param| self.split_param(param, &mut legal));
            self.function.blocks[block].params = List::append(&mut self.function.values, legal);
        }
        for position in old.insts.range() {
            let value = self.function.order[position];
            let inst = self.function.insts[value];
            self.at = inst.at;
            match inst.op {
                Op::Alias | Op::Result => {}
                Op::Call if self.rewrite_call(value, List::new(position + 1, old.insts.end as usize), old.edges) => {}
                Op::Call => return self.end_block(List::default()),
                Op::HandlerReturn if self.target.frame.handler_return.is_none() => {
                    return self.refuse("`llvm.eh.return` is not supported on this target".to_owned());
                }
                op if op.is_terminator() => {
                    self.terminate(inst, old.edges);
                    return self.write_pending_returns();
                }
                _ => self.rewrite(value),
            }
            // What a refused instruction defines may have no parts.
            if self.fault.is_some() {
                return;
            }
        }
    }

    /// Says whether the block goes on after the call.
    fn rewrite_call(&mut self, value: Value, rest: List, edges: List) -> bool {
        let inst = self.function.insts[value];
        let call = self.function.calls[inst.imm as usize];
        let results: Values = (1..=call.signature.results.len() as u32).map(|index| Value(value.0 + index)).collect();
        let before_return = call.tail != Tail::Never
            && self.returned_after(rest, edges).is_some_and(|values| values.is_empty() || values == results);
        let Some(values) =
            self.lower_call(inst.args[0], call, before_return && (self.guard.is_none() || call.tail == Tail::Must))
        else {
            return false;
        };
        results.into_iter().zip(values).for_each(|(old, new)| self.replace(old, new));
        true
    }

    /// What the function returns, if that is all that the rest of a block does.
    fn returned_after(&self, rest: List, edges: List) -> Option<Values> {
        let mut insts = self.function.order[rest.range()].iter().map(|&value| &self.function.insts[value]);
        let next = insts.find(|inst| !matches!(inst.op, Op::Result | Op::LifetimeEnd))?;
        match next.op {
            Op::Ret => Some(
                self.function.values[next.list().range()].iter().map(|&value| self.function.resolve(value)).collect(),
            ),
            Op::Jump => self.returned_along(self.function.edges[EdgeId(edges.start)]),
            _ => None,
        }
    }

    fn returned_along(&self, edge: Edge) -> Option<Values> {
        let (params, ret) = (*self.returns.plain.get(edge.to.0 as usize)?)?;
        let (function, pool) = (&*self.function, &self.function.values);
        let follow = |&value: &Value| {
            let value = function.resolve(value);
            let index = pool[params.range()].iter().position(|&param| param == value);
            index.map_or(value, |index| function.resolve(pool[edge.args.range()][index]))
        };
        Some(pool[ret.list().range()].iter().map(follow).collect())
    }

    pub(super) fn new_block(&mut self) -> BlockId {
        self.function.blocks.add(Block::default())
    }

    pub(super) fn start_block(&mut self, block: BlockId) {
        self.block = block;
        self.anchors.clear();
        self.function.blocks[block].insts.start = self.function.order.len() as u32;
    }

    fn end_block(&mut self, edges: List) {
        let block = &mut self.function.blocks[self.block];
        (block.insts.end, block.edges) = (self.function.order.len() as u32, edges);
    }

    /// Ends the block with a legal terminator and new edges.
    pub(super) fn branch(&mut self, inst: Inst, edges: impl IntoIterator<Item = Edge>) {
        let edges = List::append(&mut self.function.edges, edges);
        self.push(inst);
        self.end_block(edges);
    }

    pub(super) fn jump(&mut self, edge: Edge) {
        self.branch(Inst::new(Op::Jump, Type::VOID, &[], self.at), [edge]);
    }

    /// Takes an edge if a condition holds, and goes on in a new block. `others` weighs that way.
    pub(super) fn leave_if(&mut self, condition: Value, edge: Edge, others: f32) {
        let next = self.new_block();
        self.branch(
            Inst::new(Op::Brcond, Type::VOID, &[condition], self.at),
            [edge, Edge { to: next, args: List::default(), weight: others }],
        );
        self.start_block(next);
    }

    fn terminate(&mut self, mut inst: Inst, edges: List) {
        let returned = match inst.op {
            Op::Ret => Some(self.function.values[inst.list().range()].into()),
            Op::Jump => self.returned_along(self.function.edges[EdgeId(edges.start)]),
            Op::Invoke => return self.terminate(Inst { op: Op::Jump, ..inst }, List { end: edges.start + 1, ..edges }),
            _ => None,
        };
        if let Some(values) = returned {
            self.lower_return(&values);
            return self.end_block(List::default());
        }
        edges.ids().for_each(|edge| self.rewrite_edge(edge));
        for index in 0..inst.op.operands() {
            inst.args[index] = self.operand(inst.args[index]);
        }
        match inst.op {
            Op::Switch => self.lower_switch(inst, edges),
            Op::Brcond => self.branch_on(inst.args[0], edges, MOST_SPLITS),
            Op::Brind if self.returns.indirect_branches > 1 => self.compare_addresses(inst.args[0], edges),
            _ => {
                self.push(inst);
                self.end_block(edges);
            }
        }
    }

    fn write_pending_returns(&mut self) {
        while let Some((values, block)) = self.returns.pending.pop() {
            self.start_block(block);
            self.lower_return(&values);
            self.end_block(List::default());
        }
    }

    /// Ends the block after a call that may unwind, writes where it lands, and goes on in a new block.
    pub(crate) fn split_at_invoke(&mut self, unwind: EdgeId) {
        let (next, landing, edge) = (self.new_block(), self.new_block(), self.function.edges[unwind]);
        let ways = [(next, 4096.0), (landing, 1.0)].map(|(to, weight)| Edge { to, args: List::default(), weight });
        self.branch(Inst::new(Op::Invoke, Type::VOID, &[], self.at), ways);
        self.start_block(landing);
        let exception = self.land();
        self.function.values[edge.args.range()][edge.args.len() - 2..].copy_from_slice(&exception);
        self.terminate(Inst::new(Op::Jump, Type::VOID, &[], self.at), List { start: unwind.0, end: unwind.0 + 1 });
        self.start_block(next);
    }

    /// Ends the block with a branch along two edges. A negation swaps them, and an `and` or an `or`
    /// of tests becomes a branch for each, which is shorter than making their values.
    fn branch_on(&mut self, condition: Value, edges: List, splits: u32) {
        let (test, first) = (self.function.insts[condition], edges.start as usize);
        let [a, b, _] = test.args;
        if test.op == Op::Xor && self.function.as_const(b) == Some(1) {
            self.function.edges.swap(first, first + 1);
            return self.branch_on(a, edges, splits);
        }
        // The edge that either operand can decide for alone.
        let (early, is_and) = (EdgeId(edges.start + u32::from(test.op == Op::And)), test.op == Op::And);
        let is_compound = |value: Value| matches!(self.function.insts[value].op, Op::And | Op::Or);
        let is_decision = |value: Value| is_compound(value) || self.function.insts[value].op.is_test();
        if splits == 0 || !is_compound(condition) || !is_decision(a) && !is_decision(b) {
            self.push(Inst::new(Op::Brcond, Type::VOID, &[condition], self.at));
            return self.end_block(edges);
        }
        self.function.edges[early].weight /= 2.0;
        let weight = edges.ids::<EdgeId>().map(|edge| self.function.edges[edge].weight).sum();
        let (early, onward) =
            (self.function.edges[early], Edge { to: self.new_block(), args: List::default(), weight });
        let before = List::append(&mut self.function.edges, if is_and { [onward, early] } else { [early, onward] });
        self.branch_on(a, before, splits - 1);
        self.start_block(onward.to);
        self.branch_on(b, edges, splits - 1);
    }

    fn rewrite_edge(&mut self, id: EdgeId) {
        let edge = self.function.edges[id];
        if let Some(values) = self.returned_along(edge) {
            self.function.edges[id] = Edge { to: self.return_block(values), args: List::default(), ..edge };
            return;
        }
        let mut legal = Values::new();
        for position in edge.args.range() {
            self.flatten(self.function.values[position], &mut legal);
        }
        match legal.len() == edge.args.len() {
            true => self.function.values[edge.args.range()].copy_from_slice(&legal),
            false => self.function.edges[id].args = List::append(&mut self.function.values, legal),
        }
    }

    fn return_block(&mut self, values: Values) -> BlockId {
        const REMEMBERED: usize = 8;
        /// Exits from the first blocks may need no frame, so they share nothing with later ones.
        const EARLY_BLOCKS: u32 = 2;
        let function = &*self.function;
        let same = |(&a, &b): (&Value, &Value)| {
            a == b || function.as_const(a).is_some_and(|a| Some(a) == function.as_const(b))
        };
        let mut recent = self.returns.recent.iter().rev().take(REMEMBERED);
        if let Some(&(_, block)) = recent.find(|(theirs, _)| theirs.iter().zip(&values).all(same)) {
            return block;
        }
        let block = self.new_block();
        if self.block.0 >= EARLY_BLOCKS {
            self.returns.recent.push((values.clone(), block));
        }
        self.returns.pending.push((values, block));
        block
    }

    /// The address of a block can stand for only one edge into it, so several `indirectbr`s compare.
    fn compare_addresses(&mut self, address: Value, edges: List) {
        for edge in edges.ids::<EdgeId>() {
            let edge = self.function.edges[edge];
            if let Some(&(label, _)) = self.function.addressed.iter().find(|addressed| addressed.1 == edge.to) {
                let label = self.symbol(Symbol::Global(label), 0);
                let is_it = self.binary(Op::IcmpEq, address, label);
                self.leave_if(is_it, edge, 0.0);
            }
        }
        self.branch(Inst::new(Op::Unreachable, Type::VOID, &[], self.at), []);
    }
}
