//! Moves arithmetic down to its first user in the block, where that keeps no more registers busy.
//!
//! The optimiser tends to put all products of a sum before its first addition, and the next value of a counter before
//! the last use of the old one. The first makes spills, and the second a copy in each turn of the loop.

use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, Function, Inst, Op, Value};
use crate::tables::Tables;
use tablesmith_mc::id::IdVec;

/// A shorter block seldom runs out of registers by its own values, and is not worth the time.
const LONG_BLOCK: usize = 48;

#[derive(Clone, Copy)]
struct State {
    /// The run of instructions that it may move within, or 0 if it is not to move, or has its new place.
    run: u32,
    /// Its uses in its block that have no new place yet.
    waiting: u32,
    /// The latest block in which something that has its new place uses it.
    needed_in: BlockId,
}

#[derive(Default)]
pub(super) struct Sinking {
    states: IdVec<Value, State>,
    /// How many runs there have been. A run ends at each effect but a plain store.
    runs: u32,
    /// The block's instructions as they were, each with its run.
    old: Vec<(Value, u32)>,
    /// What is to get the next places, counting from the end of the block.
    pulled: Vec<Value>,
}

impl Sinking {
    pub fn run(&mut self, function: &mut Function, cfg: &Cfg, target: &Tables) {
        self.runs = 0;
        let is_long = |function: &Function, block: BlockId| function.blocks[block].insts.len() >= LONG_BLOCK;
        for &block in &cfg.order {
            if is_long(function, block) {
                self.sink(function, block, target);
            }
        }
        for back in cfg.retreating.chunk_by(|a, b| a.0 == b.0) {
            let latch = back[0].0;
            let carries_values = back.iter().any(|&(_, header)| !function.blocks[header].params.is_empty());
            if carries_values && !is_long(function, latch) {
                self.sink(function, latch, target);
            }
        }
    }

    fn sink(&mut self, function: &mut Function, block: BlockId, target: &Tables) {
        if self.runs == 0 {
            self.states.reset(function.insts.len(), State { run: 0, waiting: 0, needed_in: BlockId::NONE });
        }
        self.count_uses(function, block);
        self.reorder(function, block, target);
    }

    fn count_uses(&mut self, function: &Function, block: BlockId) {
        self.old.clear();
        self.runs += 1;
        for &value in function.insts_of(block) {
            let inst = &function.insts[value];
            self.old.push((value, self.runs));
            self.states[value].run = self.runs;
            self.states[value].waiting = 0;
            for_each_input(function, block, inst, |input| self.states[input].waiting += 1);
            self.runs += u32::from(inst.op.has_effect() && inst.op != Op::Store);
        }
    }

    /// Gives the instructions their places from the last on. Each pulls after it what it is the first to use.
    fn reorder(&mut self, function: &mut Function, block: BlockId, target: &Tables) {
        let mut position = function.blocks[block].insts.end as usize;
        while let Some((user, run)) = self.old.pop() {
            if std::mem::take(&mut self.states[user].run) == 0 {
                continue;
            }
            self.pulled.push(user);
            while let Some(value) = self.pulled.pop() {
                position -= 1;
                function.order[position] = value;
                self.pull_inputs(function, block, value, run, target);
            }
        }
    }

    fn pull_inputs(&mut self, function: &Function, block: BlockId, user: Value, run: u32, target: &Tables) {
        let first = self.pulled.len();
        for_each_input(function, block, &function.insts[user], |input| {
            let state = &mut self.states[input];
            state.needed_in = block;
            state.waiting -= 1;
            if state.waiting == 0 && state.run == run {
                self.pulled.push(input);
            }
        });
        let mut kept = first;
        for index in first..self.pulled.len() {
            let input = self.pulled[index];
            if self.may_sink(function, block, input, target) {
                self.states[input].run = 0;
                self.pulled[kept] = input;
                kept += 1;
            }
        }
        self.pulled.truncate(kept);
        // They keep their order among themselves.
        self.pulled[first..].sort_unstable_by_key(|&input| function.insts[input].at);
    }

    /// Whether the operands that would live longer take no more registers than the value does.
    fn may_sink(&self, function: &Function, block: BlockId, value: Value, target: &Tables) -> bool {
        let inst = &function.insts[value];
        if !is_movable(inst) {
            return false;
        }
        let mut prolonged = 0;
        for &operand in inst.operands() {
            let operand = function.resolve(operand);
            let source = &function.insts[operand];
            // It may yet become one instruction with that load.
            if source.op == Op::Load {
                return false;
            }
            if !source.floating && self.states[operand].needed_in != block {
                prolonged += registers(function, source, target);
            }
        }
        // Selection makes a test where it is used in any case.
        inst.op.is_test() || prolonged <= registers(function, inst, target)
    }
}

/// Calls `visit` with each value that an instruction reads. A terminator reads the arguments of its edges.
#[inline]
fn for_each_input(function: &Function, block: BlockId, inst: &Inst, mut visit: impl FnMut(Value)) {
    if inst.op == Op::Alias {
        return;
    }
    function.for_each_operand(inst, |operand| visit(function.resolve(operand)));
    if inst.op.is_terminator() {
        for edge in function.edges_from(block) {
            function.values[edge.args.range()].iter().for_each(|&arg| visit(function.resolve(arg)));
        }
    }
}

/// Whether it is quick, and cannot trap.
fn is_movable(inst: &Inst) -> bool {
    let divides = matches!(inst.op, Op::Sdiv | Op::Udiv | Op::Srem | Op::Urem);
    let is_arithmetic = (Op::Add..=Op::Fmul).contains(&inst.op) || inst.op.is_resize();
    is_arithmetic && !divides && !inst.volatile
}

/// About how many registers a value takes. The zeros of an extension need none.
fn registers(function: &Function, inst: &Inst, target: &Tables) -> u32 {
    let ty = if inst.op == Op::Zext && !inst.ty.is_vector() { function.ty(inst.args[0]) } else { inst.ty };
    ty.bits().div_ceil(target.pointer.bits())
}
