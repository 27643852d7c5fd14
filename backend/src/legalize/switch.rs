//! `switch`, as jump tables, bit tests and a search by comparisons.

use super::legalizer::Legalizer;
use crate::ir::{Edge, EdgeId, Inst, Op, Symbol, Type, Value};
use rustc_hash::FxHashMap;
use tablesmith_mc::id::List;

/// Consecutive values that lead the same way.
#[derive(Clone, Copy)]
struct Run {
    low: i64,
    high: i64,
    edge: EdgeId,
    weight: f32,
}

struct Switch {
    value: Value,
    default: Edge,
    /// The default is unreachable, so the value is one of the cases.
    is_total: bool,
}

fn weight(runs: &[Run]) -> f32 {
    runs.iter().map(|run| run.weight).sum()
}

impl Legalizer<'_> {
    pub(super) fn lower_switch(&mut self, inst: Inst, edges: List) {
        let (value, default) = (inst.args[0], EdgeId(edges.start));
        let mut cases = self.function.cases[inst.list().range()].to_vec();
        cases.retain(|&(_, edge)| edge != default);
        let ty = self.function.ty(value);
        if ty.bits() > 64 || ty == Type::I1 {
            for (case, edge) in cases {
                let is_it = self.binary(Op::IcmpEq, value, case);
                self.leave_if(is_it, self.function.edges[edge], 0.0);
            }
            return self.jump(self.function.edges[default]);
        }
        let mut counts = vec![0.0; edges.len()];
        cases.iter().for_each(|&(_, edge)| counts[(edge.0 - edges.start) as usize] += 1.0);
        let run = |&(case, edge): &(Value, EdgeId)| {
            let share = self.function.edges[edge].weight.max(1.0) / counts[(edge.0 - edges.start) as usize];
            Run { low: self.function.insts[case].imm, high: self.function.insts[case].imm, edge, weight: share }
        };
        let mut runs: Vec<_> = cases.iter().map(run).collect();
        runs.sort_unstable_by_key(|run| run.low);
        if let Some(twice) = runs.windows(2).find(|pair| pair[0].low == pair[1].low) {
            self.refuse(format!("the case {} stands twice in this `switch`", twice[0].low));
            runs.clear();
        }
        runs.dedup_by(|next, run| {
            let continues = next.edge == run.edge && next.low - 1 == run.high;
            if continues {
                (run.high, run.weight) = (next.high, run.weight + next.weight);
            }
            continues
        });
        let default = self.function.edges[default];
        let first = self.function.order.get(self.function.blocks[default.to].insts.start as usize);
        let is_total = first.is_some_and(|&first| self.function.insts[first].op == Op::Unreachable);
        self.search(&Switch { value, default: Edge { weight: default.weight.max(1.0), ..default }, is_total }, &runs);
    }

    fn search(&mut self, switch: &Switch, runs: &[Run]) {
        const SHORT: usize = 3;
        let (Some(first), Some(last)) = (runs.first(), runs.last()) else { return self.jump(switch.default) };
        let span = last.high.abs_diff(first.low);
        let mut destinations: Vec<_> = runs.iter().map(|run| run.edge).collect();
        destinations.sort_unstable();
        destinations.dedup();
        let entries_per_run = if self.function.traits.optimize_size { 3 } else { 10 };
        if span < self.target.pointer.bits().into()
            && destinations.len() <= SHORT
            && runs.len() > 2 * destinations.len()
        {
            self.test_bits(switch, runs, &destinations);
        } else if runs.len() <= SHORT {
            self.compare_each(switch, runs);
        } else if span < entries_per_run * runs.len() as u64 {
            self.jump_through_table(switch, runs);
        } else {
            // A wide gap likely parts a dense group from some outliers.
            let gap = |&at: &usize| runs[at].low.abs_diff(runs[at - 1].high);
            let split = (1..runs.len()).max_by_key(gap).filter(|at| gap(at) > span / 2).unwrap_or(runs.len() / 2);
            let (lower, upper) = runs.split_at(split);
            let is_lower = self.with_constant(Op::IcmpSlt, switch.value, upper[0].low);
            let below = self.new_block();
            self.leave_if(is_lower, Edge { to: below, args: List::default(), weight: weight(lower) }, weight(upper));
            self.search(switch, upper);
            self.start_block(below);
            self.search(switch, lower);
        }
    }

    fn compare_each(&mut self, switch: &Switch, runs: &[Run]) {
        let mut runs = runs.to_vec();
        runs.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        for (at, run) in runs.iter().enumerate() {
            let edge = Edge { weight: run.weight, ..self.function.edges[run.edge] };
            if switch.is_total && at + 1 == runs.len() {
                return self.jump(edge);
            }
            let is_it = if run.low == run.high {
                self.with_constant(Op::IcmpEq, switch.value, run.low)
            } else {
                let index = self.with_constant(Op::Sub, switch.value, run.low);
                self.with_constant(Op::IcmpUle, index, run.high.wrapping_sub(run.low))
            };
            self.leave_if(is_it, edge, weight(&runs[at + 1..]) + switch.default.weight);
        }
        self.jump(switch.default);
    }

    /// Leaves for the default unless the value is from `low` to the last run. Gives it less `low`.
    fn index(&mut self, switch: &Switch, low: i64, runs: &[Run]) -> Value {
        let index = self.with_constant(Op::Sub, switch.value, low);
        if !switch.is_total {
            let is_outside = self.with_constant(Op::IcmpUgt, index, runs[runs.len() - 1].high.wrapping_sub(low));
            self.leave_if(is_outside, switch.default, weight(runs));
        }
        let is_word = self.function.ty(index) == Type::I32;
        let extend = if is_word && self.target.prefers_sign_extension { Op::Sext } else { Op::Zext };
        self.resize(index, self.target.pointer, extend)
    }

    fn test_bits(&mut self, switch: &Switch, runs: &[Run], destinations: &[EdgeId]) {
        let pointer = self.target.pointer;
        let low = if runs[0].low >= 0 && runs[runs.len() - 1].high < pointer.bits().into() { 0 } else { runs[0].low };
        let index = self.index(switch, low, runs);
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

    /// An entry is the distance from the table to its block, in 32 bits.
    fn jump_through_table(&mut self, switch: &Switch, runs: &[Run]) {
        let low = if (0..4).contains(&runs[0].low) { 0 } else { runs[0].low };
        let index = self.index(switch, low, runs);
        let table = self.symbol(Symbol::Table(self.function.tables.len() as u32), 0);
        let offset = self.with_constant(Op::Shl, index, 2);
        let entry = self.binary(Op::Add, table, offset);
        let distance = self.load(Type::I32, entry, 2);
        let distance = self.resize(distance, self.target.pointer, Op::Sext);
        let address = self.binary(Op::Add, distance, table);
        let (first_edge, mut edges, mut positions) = (self.function.edges.len(), Vec::new(), FxHashMap::default());
        let mut entries = Vec::new();
        for run in runs {
            let hole = (
                Edge { weight: 0.0, ..switch.default },
                None,
                run.low.abs_diff(low),
                switch.default.weight / runs.len() as f32,
            );
            let own = (
                Edge { weight: 0.0, ..self.function.edges[run.edge] },
                Some(run.edge),
                run.high.abs_diff(low) + 1,
                run.weight,
            );
            for (edge, key, end, weight) in [hole, own] {
                if entries.len() < end as usize {
                    let position =
                        *positions.entry(key).or_insert_with(|| List::append(&mut edges, [edge]).start as usize);
                    edges[position].weight += weight;
                    entries.resize(end as usize, EdgeId((first_edge + position) as u32));
                }
            }
        }
        self.function.tables.push(entries);
        self.branch(
            Inst::new(Op::Brind, Type::VOID, &[address], self.at).with_imm(self.function.tables.len() as i64),
            edges,
        );
    }
}
