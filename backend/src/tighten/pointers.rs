//! Gives a loop a pointer for each array that it walks, where it would work the addresses out from a counter.
//!
//! A test of the counter becomes one of a pointer, so that the counter itself may go.

use super::body::{self, Body};
use super::neighbours::MIN_PAIRED_BYTES;
use super::steps::MAX_SHORT;
use super::sums::Sum;
use crate::ir::cfg::Cfg;
use crate::ir::span::address_index;
use crate::ir::{EdgeId, Function, Inst, Op, Type, Value, Values};
use crate::tables::Tables;
use rustc_hash::{FxHashMap, FxHashSet};
use tablesmith_mc::id::{IdVec, List};

/// Each pointer takes a register, and an instruction or two before the loop.
const MAX_POINTERS: usize = 8;
/// Addresses so near each other share a pointer. Most processors have offsets of that reach.
const MAX_DISTANCE: u64 = 1024;
/// A wider access is several, of which the last is at an offset.
const MAX_WHOLE_BYTES: u32 = 16;
/// A pointer with no longer a step cannot go all round memory without touching a page that is not there.
const PAGE: u64 = 4096;

/// How often each value is used in the function. It is counted once a loop asks.
#[derive(Default)]
pub(super) struct Uses(IdVec<Value, u32>);

impl Uses {
    fn count(&mut self, function: &Function, cfg: &Cfg) {
        if !self.0.is_empty() {
            return;
        }
        self.0.reset(function.insts.len(), 0);
        let mut note = |value| self.0[function.resolve(value)] += 1;
        for &block in &cfg.order {
            let insts = function.insts_of(block).iter().map(|&value| &function.insts[value]);
            insts.filter(|inst| inst.op != Op::Alias).for_each(|inst| function.for_each_operand(inst, &mut note));
            for edge in function.edges_from(block) {
                function.values[edge.args.range()].iter().copied().for_each(&mut note);
            }
        }
    }
}

/// The index of a member of the body, and a position in `Function::order`.
type Place = (usize, u32);

/// A parameter of the header that changes by the same amount in each turn.
struct Counter {
    param: Value,
    first: Value,
    next: Value,
    step: Sum,
}

struct Access {
    value: Value,
    place: Place,
    /// The offset of its address's sum.
    offset: i64,
    bytes: u32,
}

/// Accesses at constant distances from each other.
struct Walk {
    /// The address of the first.
    address: Sum,
    /// What that is in the first turn, and how it changes in each.
    start: Sum,
    step: Sum,
    accesses: Vec<Access>,
}

/// A branch on whether a counter has come to a limit.
struct Test {
    member: usize,
    walk: usize,
    /// The walk's address where the counter has.
    end: Sum,
}

struct Rewrite<'a> {
    function: &'a mut Function,
    body: &'a Body,
    target: &'a Tables,
    /// All that the loop defines.
    inside: FxHashSet<Value>,
    counters: Vec<Counter>,
    walks: Vec<Walk>,
}

/// The values that nothing uses once the loop is rewritten.
#[derive(Clone, Default)]
struct Savings {
    /// How many uses each value has lost.
    lost: FxHashMap<Value, u32>,
    dead: FxHashSet<Value>,
}

pub(super) fn introduce(function: &mut Function, body: &Body, uses: &mut Uses, cfg: &Cfg, target: &Tables) {
    let params = &function.values[function.blocks[body.header()].params.range()];
    let backs = &function.values[function.edges[body.back].args.range()];
    let may_count = |&next: &Value| {
        let next = &function.insts[function.resolve(next)];
        next.ty == target.pointer && matches!(next.op, Op::Add | Op::Sub)
    };
    if params.is_empty() || !backs.iter().any(may_count) {
        return;
    }
    let mut inside = FxHashSet::default();
    for member in &body.members {
        inside.extend(&function.values[function.blocks[member.block].params.range()]);
        inside.extend(function.insts_of(member.block));
    }
    let mut rewrite = Rewrite { function, body, target, inside, counters: Vec::new(), walks: Vec::new() };
    rewrite.find_counters();
    rewrite.find_walks();
    if !(1..=MAX_POINTERS).contains(&rewrite.walks.len()) {
        return;
    }
    uses.count(rewrite.function, cfg);
    let test = (0..body.members.len()).rev().find_map(|member| rewrite.test_at(member));
    let (savings, test) = rewrite.savings(test, uses);
    if rewrite.gain(&savings) > 0 {
        rewrite.apply(test, &savings);
    }
}

impl Rewrite<'_> {
    fn argument(&self, edge: EdgeId, index: usize) -> Value {
        self.function.resolve(self.function.values[self.function.edges[edge].args.start as usize + index])
    }

    fn counter(&self, value: Value) -> Option<&Counter> {
        self.counters.iter().find(|counter| counter.param == value)
    }

    fn find_counters(&mut self) {
        let function = &*self.function;
        for (index, &param) in function.values[function.blocks[self.body.header()].params.range()].iter().enumerate() {
            let next = self.argument(self.body.back, index);
            let first = self.argument(self.body.entry, index);
            if function.ty(param) == self.target.pointer
                && function.insts[first].op != Op::Undef
                && let Some(sum) = Sum::of(next, function, &self.inside)
                && let step = sum.plus(&Sum::whole(param, function).times(-1), function)
                && step.terms.iter().all(|term| !self.inside.contains(&term.value))
            {
                self.counters.push(Counter { param, first, next, step });
            }
        }
    }

    fn find_walks(&mut self) {
        for (index, member) in self.body.members.iter().enumerate() {
            for position in self.function.blocks[member.block].insts.range() {
                self.note_access(self.function.order[position], (index, position as u32));
            }
        }
    }

    fn note_access(&mut self, value: Value, place: Place) -> Option<()> {
        let function = &*self.function;
        let inst = &function.insts[value];
        let address = inst.args[address_index(inst).filter(|_| !inst.volatile)?];
        let address =
            Sum::of(address, function, &self.inside).filter(|_| function.ty(address) == self.target.pointer)?;
        let mut varying = address.terms.iter().filter(|term| self.inside.contains(&term.value)).peekable();
        let is_pointer = matches!(address.terms[..], [only] if only.scale == 1 && only.factor.is_none());
        if is_pointer || varying.peek().is_none() || varying.any(|term| self.counter(term.value).is_none()) {
            return None;
        }
        let bytes = if inst.op == Op::Load { inst.ty } else { function.ty(inst.args[0]) }.bytes();
        let access = Access { value, place, offset: address.offset, bytes };
        let is_near = |walk: &Walk| {
            walk.address.offset.abs_diff(address.offset) <= MAX_DISTANCE && walk.address.is_parallel(&address, function)
        };
        if let Some(known) = self.walks.iter().position(is_near) {
            self.walks[known].accesses.push(access);
        } else if self.walks.len() <= MAX_POINTERS {
            let start = address.with(function, |value| Some(Sum::whole(self.counter(value)?.first, function)))?;
            let change = |value| Some(self.counter(value).map(|counter| counter.step.clone()).unwrap_or_default());
            let step = Sum { offset: 0, ..address.clone() }.with(function, change)?;
            self.walks.push(Walk { address, start, step, accesses: vec![access] });
        }
        Some(())
    }

    fn is_certain(&self, access: &Access) -> bool {
        self.body.members[access.place.0].is_certain
    }

    /// The test that ends a member, if a pointer can stand for the counter in it.
    fn test_at(&self, member: usize) -> Option<Test> {
        let function = &*self.function;
        let block = self.body.members[member].block;
        let is_certain = self.body.members[member].is_certain;
        let branch = Some(function.terminator(block)).filter(|branch| branch.op == Op::Brcond && is_certain)?;
        let test = &function.insts[function.resolve(branch.args[0])];
        if !matches!(test.op, Op::IcmpEq | Op::IcmpNe) || function.ty(test.args[0]) != self.target.pointer {
            return None;
        }
        let [left, right] = [0, 1].map(|index| Sum::of(test.args[index], function, &self.inside));
        let difference = left?.plus(&right?.times(-1), function);
        let sole_term = |sum: &Sum| {
            let mut varying = sum.terms.iter().filter(|term| self.inside.contains(&term.value));
            varying.next().copied().filter(|term| term.factor.is_none() && varying.next().is_none())
        };
        let counted = sole_term(&difference).filter(|term| term.scale.unsigned_abs() == 1)?;
        let limit = Sum::whole(counted.value, function).plus(&difference.times(-counted.scale), function);
        // With an even scale, a pointer comes to its end at other values of the counter too. The loop cannot get to
        // those if it has no other way out, and would first run through all of memory.
        let if_equal = function.edges_from(block)[usize::from(test.op == Op::IcmpNe)].to;
        let edges = self.body.members.iter().flat_map(|member| function.edges_from(member.block));
        let is_sole_exit =
            !self.body.contains(if_equal) && edges.filter(|edge| !self.body.contains(edge.to)).count() == 1;
        let serves = |walk: &Walk| {
            let Some(term) = sole_term(&walk.address).filter(|term| term.value == counted.value) else { return false };
            let touches_all = walk.step.as_number().is_some_and(|step| (1..=PAGE).contains(&step.unsigned_abs()))
                && walk.accesses.iter().any(|access| self.is_certain(access));
            term.scale % 2 != 0 || is_sole_exit && touches_all
        };
        let walk = self.walks.iter().position(serves)?;
        let end = self.walks[walk].address.with(function, |value| (value == counted.value).then(|| limit.clone()))?;
        Some(Test { member, walk, end })
    }

    /// Takes one use from a value, and so on from the operands of arithmetic that has none left.
    fn release(&self, value: Value, uses: &Uses, savings: &mut Savings) {
        let mut pending = Values::from_slice(&[value]);
        while let Some(value) = pending.pop() {
            let value = self.function.resolve(value);
            let is_other_param = self.function.insts[value].op == Op::Param && self.counter(value).is_none();
            if is_other_param || !self.inside.contains(&value) {
                continue;
            }
            let lost = savings.lost.entry(value).or_default();
            *lost += 1;
            if *lost == uses.0[value] {
                savings.dead.insert(value);
                pending.extend_from_slice(self.function.insts[value].operands());
            }
        }
    }

    /// What the pointers make needless. The test is left as it is unless that frees a counter.
    fn savings(&self, test: Option<Test>, uses: &Uses) -> (Savings, Option<Test>) {
        let mut savings = Savings::default();
        for access in self.walks.iter().flat_map(|walk| &walk.accesses) {
            let inst = &self.function.insts[access.value];
            self.release(inst.args[usize::from(inst.op == Op::Store)], uses, &mut savings);
        }
        let counters_gone =
            |savings: &Savings| savings.dead.iter().filter(|&&each| self.counter(each).is_some()).count();
        let plain = self.without_counters(savings.clone(), uses);
        let Some(test) = test else { return (plain, None) };
        self.release(self.function.terminator(self.body.members[test.member].block).args[0], uses, &mut savings);
        let tested = self.without_counters(savings, uses);
        if counters_gone(&tested) > counters_gone(&plain) { (tested, Some(test)) } else { (plain, None) }
    }

    /// Adds the counters that serve only themselves.
    fn without_counters(&self, mut savings: Savings, uses: &Uses) -> Savings {
        for counter in &self.counters {
            let mut trial = savings.clone();
            self.release(counter.next, uses, &mut trial);
            if trial.dead.contains(&counter.param) {
                savings = trial;
            }
        }
        savings
    }

    /// The offset at which a walk's pointer stands.
    fn origin(&self, walk: &Walk) -> i64 {
        let offsets = walk.accesses.iter().map(|access| access.offset);
        self.stepper(walk).map(|last| last.offset).or(offsets.min()).unwrap_or(0)
    }

    /// The last access of a walk, if it can do the step as well, and would not rather be one of a pair.
    fn stepper<'w>(&self, walk: &'w Walk) -> Option<&'w Access> {
        let (last, earlier) = walk.accesses.split_last()?;
        let op = |access: &Access| self.function.insts[access.value].op;
        let is_partner = |other: &Access| {
            op(other) == op(last)
                && other.bytes == last.bytes
                && other.offset.abs_diff(last.offset) == last.bytes.into()
        };
        let may_pair = self.target.habits.pairs_accesses && i64::from(last.bytes) >= MIN_PAIRED_BYTES;
        let is_able = self.target.steps_addresses
            && (op(last) == Op::Load || self.target.habits.steps_stores)
            && self.is_certain(last)
            && last.bytes <= MAX_WHOLE_BYTES
            && walk.step.as_number().is_some_and(|step| step.unsigned_abs() <= MAX_SHORT)
            && earlier.iter().all(|other| other.offset.abs_diff(last.offset) <= MAX_SHORT);
        (is_able && !(may_pair && earlier.last().is_some_and(is_partner))).then_some(last)
    }

    /// The additions that addresses do themselves as the loop stands.
    fn folded(&self) -> FxHashSet<Value> {
        let function = &*self.function;
        let operand = |value: Value, index: usize| function.resolve(function.insts[value].args[index]);
        let mut folded = FxHashSet::default();
        let mut needed = Values::new();
        for access in self.walks.iter().flat_map(|walk| &walk.accesses) {
            let address = operand(access.value, usize::from(function.insts[access.value].op == Op::Store));
            if function.insts[address].op != Op::Add {
                continue;
            }
            let index = operand(address, 1);
            let count = (function.insts[index].op == Op::Shl).then(|| function.as_const(operand(index, 1)));
            let is_scaled_right = count.is_none_or(|count| count == Some(access.bytes.trailing_zeros().into()));
            if function.as_const(index).is_some() {
                folded.insert(address);
                needed.push(operand(address, 0));
            } else if self.target.habits.scales_indices && is_scaled_right && access.bytes <= MAX_WHOLE_BYTES {
                folded.insert(address);
            } else {
                needed.push(address);
            }
        }
        folded.retain(|value| !needed.contains(value) && self.counters.iter().all(|counter| counter.next != *value));
        folded
    }

    /// About how many instructions fewer two turns take. What is not certain is taken to run in one of them.
    fn gain(&self, savings: &Savings) -> i64 {
        let folded = self.folded();
        // Where addresses scale an index, so do additions.
        let costs = |&&value: &&Value| match self.function.insts[value].op {
            _ if !savings.dead.contains(&value) || folded.contains(&value) => false,
            Op::Shl => !self.target.habits.scales_indices,
            op => !op.is_test(),
        };
        let saved = self.body.members.iter().map(|member| {
            self.function.insts_of(member.block).iter().filter(costs).count() * if member.is_certain { 2 } else { 1 }
        });
        let spent = 2 * self.walks.iter().filter(|walk| self.stepper(walk).is_none()).count();
        saved.sum::<usize>() as i64 - spent as i64
    }

    fn apply(&mut self, test: Option<Test>, savings: &Savings) {
        let ty = self.target.pointer;
        let mut setup = Vec::new();
        let mut insertions = Vec::<(Place, Value)>::new();
        let mut pointers = Vec::new();
        for (index, walk) in std::mem::take(&mut self.walks).into_iter().enumerate() {
            let origin = self.origin(&walk);
            let shift = origin.wrapping_sub(walk.address.offset);
            let first = walk.start.clone().plus_number(shift).compute(self.function, ty, &mut setup);
            let pointer = self.function.insts.add(Inst::new(Op::Param, ty, &[], self.function.at));
            for access in &walk.accesses {
                let offset = self.function.constant(ty, access.offset.wrapping_sub(origin));
                let address = self.add_at(access.place, Op::Add, [pointer, offset], &mut insertions);
                let inst = &mut self.function.insts[access.value];
                inst.args[usize::from(inst.op == Op::Store)] = address;
            }
            let step = walk.step.compute(self.function, ty, &mut setup);
            let place = self.place_of_step(&walk);
            let next = self.add_at(place, Op::Add, [pointer, step], &mut insertions);
            pointers.push([pointer, first, next]);
            if let Some(test) = test.as_ref().filter(|test| test.walk == index) {
                let has_stepped = place.0 <= test.member;
                let end = test.end.clone().plus_number(shift);
                let end = if has_stepped { end.plus(&walk.step, self.function) } else { end };
                let end = end.compute(self.function, ty, &mut setup);
                self.replace_test(test.member, [if has_stepped { next } else { pointer }, end], &mut insertions);
            }
        }
        self.replace_params(&pointers, savings);
        insertions.sort_by_key(|&(place, _)| place);
        for (index, member) in self.body.members.iter().enumerate() {
            let own = insertions.iter().filter(|(place, _)| place.0 == index);
            body::insert(self.function, member.block, own.map(|&(place, value)| (place.1, value)));
            body::remove(self.function, member.block, |value| savings.dead.contains(&value));
        }
        for &value in &savings.dead {
            let inst = &mut self.function.insts[value];
            *inst = Inst::new(Op::Undef, inst.ty, &[], inst.at);
        }
        self.body.prepare(self.function, &setup);
    }

    /// A new instruction before that at a place.
    fn add_at(&mut self, place: Place, op: Op, operands: [Value; 2], insertions: &mut Vec<(Place, Value)>) -> Value {
        let at = self.function.insts[self.function.order[place.1 as usize]].at;
        let ty = if op.is_test() { Type::I1 } else { self.target.pointer };
        let value = self.function.insts.add(Inst::new(op, ty, &operands, at));
        insertions.push((place, value));
        value
    }

    /// At the end of the block of an access that can do it, or else at the end of the loop.
    fn place_of_step(&self, walk: &Walk) -> Place {
        let member = self.stepper(walk).map_or(self.body.members.len() - 1, |last| last.place.0);
        (member, self.function.blocks[self.body.members[member].block].insts.end - 1)
    }

    fn replace_test(&mut self, member: usize, operands: [Value; 2], insertions: &mut Vec<(Place, Value)>) {
        let position = self.function.blocks[self.body.members[member].block].insts.end - 1;
        let branch = self.function.order[position as usize];
        let op = self.function.insts[self.function.resolve(self.function.insts[branch].args[0])].op;
        self.function.insts[branch].args[0] = self.add_at((member, position), op, operands, insertions);
    }

    /// Drops the dead counters, and adds some pointers, each with its first value and its next.
    fn replace_params(&mut self, pointers: &[[Value; 3]], savings: &Savings) {
        let Body { entry, back, .. } = *self.body;
        let function = &mut *self.function;
        let params = function.blocks[self.body.header()].params;
        let old = [params, function.edges[entry].args, function.edges[back].args];
        let [params, firsts, nexts] = [0, 1, 2].map(|list| {
            let both = function.values[params.range()].iter().zip(&function.values[old[list].range()]);
            let kept = both.filter(|(param, _)| !savings.dead.contains(param)).map(|(_, &value)| value);
            let all: Values = kept.chain(pointers.iter().map(|pointer| pointer[list])).collect();
            List::append(&mut function.values, all)
        });
        function.blocks[self.body.header()].params = params;
        function.edges[entry].args = firsts;
        function.edges[back].args = nexts;
    }
}
