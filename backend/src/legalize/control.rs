//! Walks a block, and rewrites its parameters, its terminator and its edges.

use super::legalizer::{Legalizer, Values};
use super::returns::Return;
use crate::ir::{Block, BlockId, Edge, EdgeId, Inst, Op, Symbol, Tail, Type, Value};
use std::ops::ControlFlow;
use tablesmith_mc::id::List;

/// How deep a condition is taken apart into branches. Each level may double the branches, and an operand that two
/// levels share is tested twice.
const MOST_SPLITS: u32 = 3;
/// How many times a call is taken to return for each time that it unwinds: landing pads are cold.
const RETURNS_PER_UNWIND: f32 = 4096.0;

impl Legalizer<'_> {
    /// Writes a block of the source anew, as one or more legal blocks.
    pub fn rewrite_block(&mut self, block: BlockId) {
        if self.returns.is_plain(block) {
            return;
        }
        let old = self.function.blocks[block];
        self.start_block(block);
        self.rewrite_params(block);
        for position in old.insts.range() {
            let value = self.function.order[position];
            let Inst { op, at, .. } = self.function.insts[value];
            self.at = at;
            match op {
                // A result is replaced together with its call.
                Op::Alias | Op::Result => {}
                Op::Load => self.rewrite_as(Op::Load, value),
                Op::Store => self.rewrite_as(Op::Store, value),
                Op::Add => self.rewrite_as(Op::Add, value),
                Op::IcmpEq => self.rewrite_as(Op::IcmpEq, value),
                Op::Call => {
                    let rest = List::new(position + 1, old.insts.end as usize);
                    if self.rewrite_call(value, rest, old.edges).is_break() {
                        return self.end_block(List::default());
                    }
                }
                Op::HandlerReturn if self.target.frame.handler_return.is_none() => {
                    return self.refuse("`llvm.eh.return` is not supported on this target".to_owned());
                }
                Op::Jump | Op::Brcond if self.keep_branch(value, old.edges) => return,
                _ if op.is_terminator() => {
                    self.terminate(self.function.insts[value], old.edges);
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

    /// Splits the parameters of a block into legal ones. Those of the entry block come from the convention instead.
    #[inline]
    fn rewrite_params(&mut self, block: BlockId) {
        let params = &self.function.values[self.function.blocks[block].params.range()];
        if block == BlockId::ENTRY {
            self.start_function();
        } else if params.iter().any(|&param| !self.is_legal(self.function.ty(param))) {
            self.set_params(block, &Values::from_slice(params));
        }
    }

    #[inline(never)]
    fn start_function(&mut self) {
        let params = std::mem::take(&mut self.function.blocks[BlockId::ENTRY].params);
        self.lower_entry(&Values::from_slice(&self.function.values[params.range()]));
        if self.function.traits.protects_stack {
            self.guard = Some(self.set_guard());
        }
        self.call_hook(self.function.traits.safeguards.entry_hook);
    }

    /// Gives a block the legal parameters that hold these.
    pub fn set_params(&mut self, block: BlockId, params: &[Value]) {
        let mut legal = Values::new();
        for &param in params {
            self.split_param(param, &mut legal);
        }
        self.function.blocks[block].params = List::append(&mut self.function.values, legal);
    }

    /// Rewrites a call, which the instructions `rest` and then `edges` follow. Breaks if it became a tail call.
    #[inline(never)]
    fn rewrite_call(&mut self, value: Value, rest: List, edges: List) -> ControlFlow<()> {
        let inst = self.function.insts[value];
        let call = self.function.calls[inst.imm as usize];
        let comes_back = match call.tail {
            Tail::Never => true,
            Tail::May => self.returned_after(rest, edges).is_none(),
            Tail::Must => false,
        };
        let is_ordinary = call.site.is_none() && call.assembly.is_none() && !self.takes_any_registers(&call);
        if comes_back && is_ordinary && self.lower_plain_call(value, &call) {
            return ControlFlow::Continue(());
        }
        let results: Values = (1..=call.signature.results.len() as u32).map(|index| Value(value.0 + index)).collect();
        if let Some(statement) = call.assembly {
            self.lower_assembly(&call, statement, &results);
            return ControlFlow::Continue(());
        }
        let is_last = call.tail != Tail::Never
            && self.returned_after(rest, edges).is_some_and(|returned| returned.is_empty() || returned == results);
        // The canary is checked after the callee has had its chance to overwrite it, unless the call must be a jump.
        let has_more_to_do = self.guard.is_some() || self.function.traits.safeguards.exit_hook.is_some();
        let before_return = is_last && (!has_more_to_do || call.tail == Tail::Must);
        let Some(values) = self.lower_call(inst.args[0], call, before_return) else { return ControlFlow::Break(()) };
        for (old, new) in results.into_iter().zip(values) {
            self.replace(old, new);
        }
        ControlFlow::Continue(())
    }

    /// What the function returns, if that is all that the rest of a block does.
    fn returned_after(&self, rest: List, edges: List) -> Option<Values> {
        let function = &*self.function;
        let mut insts = function.order[rest.range()].iter().map(|&value| &function.insts[value]);
        let next = insts.find(|inst| !matches!(inst.op, Op::Result | Op::LifetimeEnd))?;
        match next.op {
            Op::Ret => {
                Some(function.values[next.list().range()].iter().map(|&value| function.resolve(value)).collect())
            }
            Op::Jump => self.returns.along(function, function.edges[EdgeId(edges.start)]),
            _ => None,
        }
    }

    pub fn new_block(&mut self) -> BlockId {
        self.function.blocks.add(Block::default())
    }

    /// Begins to write a block. The one before must have ended.
    #[inline]
    pub fn start_block(&mut self, block: BlockId) {
        self.block = block;
        self.anchors.clear();
        self.halves.clear();
        self.function.blocks[block].insts.start = self.function.order.len() as u32;
    }

    #[inline]
    fn end_block(&mut self, edges: List) {
        let block = &mut self.function.blocks[self.block];
        block.insts.end = self.function.order.len() as u32;
        block.edges = edges;
    }

    /// Ends the block with a legal terminator and new edges.
    pub fn branch(&mut self, inst: Inst, edges: &[Edge]) {
        let edges = List::append(&mut self.function.edges, edges.iter().copied());
        self.push(inst);
        self.end_block(edges);
    }

    pub fn jump(&mut self, edge: Edge) {
        self.branch(Inst::new(Op::Jump, Type::VOID, &[], self.at), &[edge]);
    }

    pub fn end_unreachable(&mut self) {
        self.branch(Inst::new(Op::Unreachable, Type::VOID, &[], self.at), &[]);
    }

    /// Takes an edge if a condition holds, and goes on in a new block. `others` weighs that way.
    pub fn leave_if(&mut self, condition: Value, edge: Edge, others: f32) {
        let next = self.new_block();
        self.branch(Inst::new(Op::Brcond, Type::VOID, &[condition], self.at), &[edge, Edge::new(next, others)]);
        self.start_block(next);
    }

    /// Goes on in the first block of a loop whose state starts as `first`. Gives that block, and the state there.
    pub fn start_loop(&mut self, first: &[Value]) -> (BlockId, Values) {
        let header = self.new_block();
        let params: Values = first.iter().map(|&value| self.new_value(Op::Param, self.function.ty(value))).collect();
        self.set_params(header, &params);
        let entry = self.edge_with(header, first);
        self.jump(entry);
        self.start_block(header);
        (header, params.into_iter().map(|param| self.function.resolve(param)).collect())
    }

    /// An edge of weight 1 that carries some values.
    pub fn edge_with(&mut self, to: BlockId, values: &[Value]) -> Edge {
        let mut legal = Values::new();
        for &value in values {
            self.flatten(value, &mut legal);
        }
        Edge { to, args: List::append(&mut self.function.values, legal), weight: 1.0 }
    }

    /// Ends the block with a jump or a branch as it is, if nothing about it is to change. Says whether it did.
    #[inline(always)]
    fn keep_branch(&mut self, value: Value, edges: List) -> bool {
        let function = &*self.function;
        let inst = &function.insts[value];
        if inst.op == Op::Brcond {
            let test = &function.insts[inst.args[0]];
            if !test.op.is_test() || test.floating || inst.imm != 0 {
                return false;
            }
        }
        for edge in &function.edges.as_slice()[edges.range()] {
            let stays = |&arg: &Value| self.is_legal(function.ty(arg)) && self.is_settled(arg);
            if self.returns.is_plain(edge.to) || !function.values[edge.args.range()].iter().all(stays) {
                return false;
            }
        }
        self.function.order.push(value);
        self.end_block(edges);
        true
    }

    /// Ends the block with what a terminator of the source becomes.
    pub fn terminate(&mut self, mut inst: Inst, edges: List) {
        let first_edge = EdgeId(edges.start);
        match inst.op {
            Op::Ret => {
                let values: Values = self.function.values[inst.list().range()].into();
                return self.end_with_return(&values);
            }
            Op::Jump if let Some(values) = self.returns.along(self.function, self.function.edges[first_edge]) => {
                return self.end_with_return(&values);
            }
            // The call has taken the edges to its landing pad or its labels with it, which leaves the normal one.
            Op::Invoke => return self.terminate(Inst { op: Op::Jump, imm: 0, ..inst }, only(first_edge)),
            _ => {}
        }
        for edge in edges.ids() {
            self.rewrite_edge(edge);
        }
        self.legalize_operands(&mut inst);
        match inst.op {
            Op::Switch => self.lower_switch(inst, edges),
            Op::Brcond if inst.imm != 0 && self.environment.module.is_in_memory => self.fork_at_shadow(&inst, edges),
            Op::Brcond => self.branch_on(inst.args[0], edges, MOST_SPLITS),
            Op::Brind if self.has_several_indirect_branches => self.compare_addresses(inst.args[0], edges),
            _ => {
                self.push(inst);
                self.end_block(edges);
            }
        }
    }

    fn end_with_return(&mut self, values: &[Value]) {
        self.lower_return(values);
        self.end_block(List::default());
    }

    fn write_pending_returns(&mut self) {
        while let Some(Return { values, block }) = self.returns.pending.pop() {
            self.start_block(block);
            self.end_with_return(&values);
        }
    }

    /// Ends the block after a call that may unwind, writes where it lands, and goes on in a new block.
    ///
    /// Each call lands in a block of its own, since an unwinder makes none of the moves that an edge may need.
    pub fn split_at_invoke(&mut self, unwind: EdgeId) {
        let next = self.new_block();
        let landing = self.new_block();
        let edges = [Edge::new(next, RETURNS_PER_UNWIND), Edge::new(landing, 1.0)];
        self.branch(Inst::new(Op::Invoke, Type::VOID, &[], self.at), &edges);

        self.start_block(landing);
        // The exception and its selector are the last parameters of the source's landing pad.
        let exception = self.land();
        let args = self.function.edges[unwind].args;
        self.function.values[args.range()][args.len() - exception.len()..].copy_from_slice(&exception);
        self.terminate(Inst::new(Op::Jump, Type::VOID, &[], self.at), only(unwind));

        self.start_block(next);
    }

    /// Ends the block with a branch along two edges. A negation swaps them, and an `and` or an `or`
    /// of tests becomes a branch for each, which is shorter than making their values.
    fn branch_on(&mut self, condition: Value, edges: List, splits: u32) {
        let test = self.function.insts[condition];
        let [a, b, _] = test.args;
        let if_true = EdgeId(edges.start);
        let if_false = EdgeId(edges.start + 1);
        if test.op == Op::Xor && self.function.as_const(b) == Some(1) {
            self.function.edges.swap(if_true.0 as usize, if_false.0 as usize);
            return self.branch_on(a, edges, splits);
        }
        let is_compound = |value: Value| matches!(self.function.insts[value].op, Op::And | Op::Or);
        let is_decision = |value: Value| {
            let op = self.function.insts[value].op;
            is_compound(value) || op.is_test() || op.ends_comparison()
        };
        let is_split = splits > 0 && is_compound(condition) && (is_decision(a) || is_decision(b));
        if !is_split {
            self.push(Inst::new(Op::Brcond, Type::VOID, &[condition], self.at));
            return self.end_block(edges);
        }
        // Either operand can decide for one of the edges alone. Each is taken to do so half of the time.
        let is_and = test.op == Op::And;
        let early = if is_and { if_false } else { if_true };
        self.function.edges[early].weight /= 2.0;
        let early = self.function.edges[early];
        let remaining = self.function.edges[if_true].weight + self.function.edges[if_false].weight;
        let onward = Edge::new(self.new_block(), remaining);
        let first_edges = if is_and { [onward, early] } else { [early, onward] };
        let first_edges = List::append(&mut self.function.edges, first_edges);
        self.branch_on(a, first_edges, splits - 1);
        self.start_block(onward.to);
        self.branch_on(b, edges, splits - 1);
    }

    /// Gives an edge legal arguments, or a return of its own.
    #[inline]
    fn rewrite_edge(&mut self, id: EdgeId) {
        let edge = self.function.edges[id];
        if let Some(values) = self.returns.along(self.function, edge) {
            let block = self.returns.block_for(self.function, self.block, values);
            self.function.edges[id] = Edge::new(block, edge.weight);
            return;
        }
        for position in edge.args.range() {
            let arg = self.function.values[position];
            if !self.is_legal(self.function.ty(arg)) {
                return self.split_arguments(id, position);
            }
            self.function.values[position] = self.edge_argument(arg);
        }
    }

    /// Gives an edge a new list of arguments. Those before the position `first` of the pool are legal already.
    fn split_arguments(&mut self, id: EdgeId, first: usize) {
        let args = self.function.edges[id].args.range();
        let mut legal = Values::from_slice(&self.function.values[args.start..first]);
        for position in first..args.end {
            self.flatten(self.function.values[position], &mut legal);
        }
        self.function.edges[id].args = List::append(&mut self.function.values, legal);
    }

    /// Lowers an `indirectbr` to a comparison with each address that it may lead to.
    ///
    /// The address of a block can stand for only one edge into it, so only a function's sole `indirectbr` can jump.
    fn compare_addresses(&mut self, address: Value, edges: List) {
        for edge in edges.ids::<EdgeId>() {
            let edge = self.function.edges[edge];
            if let Some(&(label, _)) = self.function.addressed.iter().find(|&&(_, block)| block == edge.to) {
                let label = self.symbol(Symbol::Global(label), 0);
                let is_it = self.binary(Op::IcmpEq, address, label);
                self.leave_if(is_it, edge, Edge::UNKNOWN_WEIGHT);
            }
        }
        self.end_unreachable();
    }
}

/// The list of one edge.
fn only(edge: EdgeId) -> List {
    List { start: edge.0, end: edge.0 + 1 }
}
