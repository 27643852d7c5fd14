//! `switch`, as jump tables, bit tests and a search by comparisons.
//!
//! The cases are sorted and joined into runs. A group of runs that suits one of the three forms gets it, and any
//! other is cut in two by a comparison.

use super::build::log2;
use super::legalizer::Legalizer;
use crate::ir::{Edge, EdgeId, Inst, Op, Symbol, Type, Value};
use rustc_hash::FxHashMap;
use tablesmith_mc::id::List;

/// Up to so many runs are compared one by one. That takes no more than a table's check of the range, its load and its
/// indirect jump.
const MAX_COMPARED_RUNS: usize = 3;
/// Bit tests take a branch for each destination, so they are bounded as comparisons are.
const MAX_BIT_TESTS: usize = 3;
/// A bit test is about twice as long as a comparison, so on average each must replace more runs than this.
const RUNS_PER_BIT_TEST: usize = 2;
/// The most entries that a jump table may have for each run. It bounds the bytes that holes and long runs waste.
const MAX_ENTRIES_PER_RUN: u64 = 10;
/// The same in code that is to be small, where a run's entries should take about the bytes of a comparison and a
/// branch.
const MAX_ENTRIES_PER_RUN_FOR_SIZE: u64 = 3;
/// A table whose first case is below this starts at 0, since so few more entries save a subtraction.
const PADDED_BELOW: i64 = 4;

/// The least weight of an edge. Edges of which nothing is known get it, and so count alike.
const MIN_WEIGHT: f32 = 1.0;

/// Consecutive values that lead the same way.
#[derive(Clone, Copy)]
struct Run {
    low: i64,
    /// The last value, which is included.
    high: i64,
    edge: EdgeId,
    weight: f32,
}

/// What all groups of a `switch`'s runs share.
struct Switch {
    value: Value,
    default: Edge,
    /// The default is unreachable, so the value is one of the cases.
    is_total: bool,
}

fn weight(runs: &[Run]) -> f32 {
    runs.iter().map(|run| run.weight).sum()
}

/// The distance from the first value of some sorted runs to the last.
fn span(runs: &[Run]) -> u64 {
    runs[runs.len() - 1].high.abs_diff(runs[0].low)
}

/// The index of the run before which a group is cut in two.
fn split_point(runs: &[Run]) -> usize {
    let gap_before = |index: usize| runs[index].low.abs_diff(runs[index - 1].high);
    match (1..runs.len()).max_by_key(|&index| gap_before(index)) {
        // A gap of more than half the span likely parts a dense group from some outliers.
        Some(widest) if gap_before(widest) > span(runs) / 2 => widest,
        _ => runs.len() / 2,
    }
}

/// A jump table being filled, and the edges of the branch that goes through it.
struct Table {
    /// The id that the first of `edges` will have.
    first_edge: usize,
    edges: Vec<Edge>,
    /// The place in `edges` of each edge of the `switch`. `None` is the default.
    places: FxHashMap<Option<EdgeId>, usize>,
    entries: Vec<EdgeId>,
}

impl Table {
    /// Adds entries for an edge until there are `end`. If that adds any, the edge's weight counts towards its total.
    fn fill(&mut self, end: u64, key: Option<EdgeId>, edge: Edge) {
        if self.entries.len() >= end as usize {
            return;
        }
        let place = *self.places.entry(key).or_insert(self.edges.len());
        if place == self.edges.len() {
            self.edges.push(edge);
        } else {
            self.edges[place].weight += edge.weight;
        }
        self.entries.resize(end as usize, EdgeId((self.first_edge + place) as u32));
    }
}

impl Legalizer<'_> {
    /// Ends the block with what a `switch` becomes. Its edges have been rewritten.
    pub fn lower_switch(&mut self, inst: Inst, edges: List) {
        let value = inst.args[0];
        let default_id = EdgeId(edges.start);
        let default = self.function.edges[default_id];
        let mut cases = self.function.cases[inst.list().range()].to_vec();
        cases.retain(|&(_, edge)| edge != default_id);

        // Runs are signed 64-bit numbers. A wider case does not fit, and an `i1` is held as 0 or 1, not by its sign.
        let ty = self.function.ty(value);
        if ty.bits() > i64::BITS || ty == Type::I1 {
            for (case, edge) in cases {
                let is_it = self.binary(Op::IcmpEq, value, case);
                self.leave_if(is_it, self.function.edges[edge], Edge::UNKNOWN_WEIGHT);
            }
            return self.jump(default);
        }

        let runs = self.runs_of(&cases, edges);
        let first_of_default = self.function.order.get(self.function.blocks[default.to].insts.start as usize);
        let is_total = first_of_default.is_some_and(|&first| self.function.insts[first].op == Op::Unreachable);
        let default = Edge { weight: default.weight.max(MIN_WEIGHT), ..default };
        self.search(&Switch { value, default, is_total }, &runs);
    }

    /// The cases as sorted runs. The cases of an edge share its weight equally.
    fn runs_of(&mut self, cases: &[(Value, EdgeId)], edges: List) -> Vec<Run> {
        let place = |edge: EdgeId| (edge.0 - edges.start) as usize;
        let mut cases_of_edge = vec![0.0; edges.len()];
        for &(_, edge) in cases {
            cases_of_edge[place(edge)] += 1.0;
        }
        let run = |&(case, edge): &(Value, EdgeId)| {
            let case = self.function.insts[case].imm;
            let weight = self.function.edges[edge].weight.max(MIN_WEIGHT) / cases_of_edge[place(edge)];
            Run { low: case, high: case, edge, weight }
        };
        let mut runs: Vec<_> = cases.iter().map(run).collect();
        runs.sort_unstable_by_key(|run| run.low);
        if let Some(twice) = runs.windows(2).find(|pair| pair[0].low == pair[1].low) {
            self.refuse(format!("the case {} stands twice in this `switch`", twice[0].low));
            return Vec::new();
        }
        runs.dedup_by(|next, run| {
            let continues = next.edge == run.edge && next.low - 1 == run.high;
            if continues {
                run.high = next.high;
                run.weight += next.weight;
            }
            continues
        });
        runs
    }

    /// Ends the block with the best way to tell some runs from each other and from the default.
    fn search(&mut self, switch: &Switch, runs: &[Run]) {
        if runs.is_empty() {
            return self.jump(switch.default);
        }
        let mut destinations: Vec<_> = runs.iter().map(|run| run.edge).collect();
        destinations.sort_unstable();
        destinations.dedup();
        let suits_bit_tests = span(runs) < self.target.pointer.bits().into()
            && destinations.len() <= MAX_BIT_TESTS
            && runs.len() > RUNS_PER_BIT_TEST * destinations.len();
        let entries_per_run =
            if self.function.traits.optimize_size { MAX_ENTRIES_PER_RUN_FOR_SIZE } else { MAX_ENTRIES_PER_RUN };
        if suits_bit_tests {
            self.test_bits(switch, runs, &destinations);
        } else if runs.len() <= MAX_COMPARED_RUNS {
            self.compare_each(switch, runs);
        } else if !self.function.traits.no_jump_tables && span(runs) < entries_per_run * runs.len() as u64 {
            self.jump_through_table(switch, runs);
        } else {
            self.search_halves(switch, runs);
        }
    }

    fn search_halves(&mut self, switch: &Switch, runs: &[Run]) {
        let (lower, upper) = runs.split_at(split_point(runs));
        let is_lower = self.with_constant(Op::IcmpSlt, switch.value, upper[0].low);
        let below = self.new_block();
        self.leave_if(is_lower, Edge::new(below, weight(lower)), weight(upper));
        self.search(switch, upper);
        self.start_block(below);
        self.search(switch, lower);
    }

    /// Tests for one run after another, the likeliest first.
    fn compare_each(&mut self, switch: &Switch, runs: &[Run]) {
        let mut runs = runs.to_vec();
        runs.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        for (index, run) in runs.iter().enumerate() {
            let edge = Edge { weight: run.weight, ..self.function.edges[run.edge] };
            let later = &runs[index + 1..];
            if switch.is_total && later.is_empty() {
                return self.jump(edge);
            }
            let is_it = if run.low == run.high {
                self.with_constant(Op::IcmpEq, switch.value, run.low)
            } else {
                let within = self.with_constant(Op::Sub, switch.value, run.low);
                self.with_constant(Op::IcmpUle, within, run.high.wrapping_sub(run.low))
            };
            self.leave_if(is_it, edge, weight(later) + switch.default.weight);
        }
        self.jump(switch.default);
    }

    /// Leaves for the default unless the value is from `low` to the last run. Gives it less `low`, as a pointer.
    fn checked_index(&mut self, switch: &Switch, low: i64, runs: &[Run]) -> Value {
        let index = self.with_constant(Op::Sub, switch.value, low);
        if !switch.is_total {
            let is_outside = self.with_constant(Op::IcmpUgt, index, runs[runs.len() - 1].high.wrapping_sub(low));
            self.leave_if(is_outside, switch.default, weight(runs));
        }
        // An `i32` that is in range has no sign bit, so the cheaper extension does.
        let by_sign = self.function.ty(index) == Type::I32 && self.target.prefers_sign_extension;
        self.resize(index, self.target.pointer, if by_sign { Op::Sext } else { Op::Zext })
    }

    /// Looks the value up in one constant for each destination, which has a bit for each of its cases.
    fn test_bits(&mut self, switch: &Switch, runs: &[Run], destinations: &[EdgeId]) {
        let pointer = self.target.pointer;
        // Cases that are numbers of bits already need no subtraction.
        let are_bit_numbers = runs[0].low >= 0 && runs[runs.len() - 1].high < pointer.bits().into();
        let low = if are_bit_numbers { 0 } else { runs[0].low };
        let index = self.checked_index(switch, low, runs);
        for &edge in destinations {
            let own: Vec<_> = runs.iter().filter(|run| run.edge == edge).copied().collect();
            let mask = own.iter().flat_map(|run| run.low..=run.high).fold(0, |mask, case| mask | 1 << (case - low));
            let mask = self.constant(pointer, mask);
            let shifted = self.binary(Op::Lshr, mask, index);
            let bit = self.with_constant(Op::And, shifted, 1);
            let is_it = self.with_constant(Op::IcmpNe, bit, 0);
            let others = weight(runs) - weight(&own) + switch.default.weight;
            self.leave_if(is_it, Edge { weight: weight(&own), ..self.function.edges[edge] }, others);
        }
        self.jump(switch.default);
    }

    fn jump_through_table(&mut self, switch: &Switch, runs: &[Run]) {
        let low = if (0..PADDED_BELOW).contains(&runs[0].low) { 0 } else { runs[0].low };
        let index = self.checked_index(switch, low, runs);
        let number = self.function.tables.len() as u32;
        let base = self.symbol(Symbol::Table(number), 0);
        let size = u32::from(self.target.machine.table_entry());
        let offset = self.with_constant(Op::Shl, index, log2(size));
        let entry = self.binary(Op::Add, base, offset);
        let mut address = self.load(Type::int(8 * size), entry, log2(size));
        if self.target.machine.has_relative_tables() {
            let distance = self.resize(address, self.target.pointer, Op::Sext);
            address = self.binary(Op::Add, distance, base);
        }

        let mut table = Table {
            first_edge: self.function.edges.len(),
            edges: Vec::new(),
            places: FxHashMap::default(),
            entries: Vec::new(),
        };
        // There may be a hole before each run.
        let hole = Edge { weight: switch.default.weight / runs.len() as f32, ..switch.default };
        for run in runs {
            table.fill(run.low.abs_diff(low), None, hole);
            let edge = Edge { weight: run.weight, ..self.function.edges[run.edge] };
            table.fill(run.high.abs_diff(low) + 1, Some(run.edge), edge);
        }
        self.function.tables.push(table.entries);
        let branch = Inst::new(Op::Brind, Type::VOID, &[address], self.at).with_imm(i64::from(number) + 1);
        self.branch(branch, &table.edges);
    }
}
