//! The numbers at which an instruction or a step starts to treat an input in another way.
//!
//! Conditions and ranges cut the integers into intervals, within each of which all numbers fare alike. So to try the
//! numbers on both sides of each cut is to try them all. A bound on a transform is traced back to its argument, which
//! is exact if the transform is linear. Where it is not, or a predicate has a say, small ranges are tried in full.

use super::trial::MAX_DEPTH;
use crate::model::Model;
use crate::model::immediates::Imm;
use crate::model::operands::Kind;
use crate::model::template::instructions_of;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use tablesmith_isa::encoding::{Choice, Piece};
use tablesmith_isa::immediate::Immediate;
use tablesmith_isa::snippet::{Binary, Snippet, Unary};
use tablesmith_isa::template::{Case, Opcode, Statement};
use tablesmith_isa::term::{Condition, Term};

/// A range with no more steps than this is small. That takes in a field of 13 bits.
const MAX_ENUMERATED: u64 = 1 << 13;
/// Each level of macros may multiply the cuts, so no more than this are kept.
const MAX_CUTS: usize = 256;

#[derive(Clone, Default)]
pub(super) struct Cuts {
    values: BTreeSet<i64>,
    /// Numbers between two cuts may yet fare differently.
    pub is_inexact: bool,
}

impl Cuts {
    /// None is known, and numbers may fare in any way.
    pub fn inexact() -> Self {
        Self { values: BTreeSet::new(), is_inexact: true }
    }

    /// Where a term starts and stops being in a range.
    pub fn add_range(&mut self, term: &Term<'_>, range: &Immediate<'_>) {
        let mut own = Self { values: BTreeSet::from([range.min, range.max]), is_inexact: range.predicate.is_some() };
        if let Some(predicate) = &range.predicate {
            add_literals(predicate, &mut own.values);
        }
        self.add_through(term, &own);
    }

    /// Those of the input of a term, given those of its value.
    fn add_through(&mut self, term: &Term<'_>, cuts: &Self) {
        self.is_inexact |= cuts.is_inexact || !is_linear(term);
        for &cut in cuts.values.iter().take(MAX_CUTS.saturating_sub(self.values.len())) {
            match term {
                Term::Apply(..) => self.values.extend([1, -1].into_iter().filter_map(|sign| crossing(term, cut, sign))),
                _ => _ = self.values.insert(cut),
            }
        }
    }

    fn add_condition(&mut self, condition: &Condition<'_>, input: usize) {
        for_each_test(condition, &mut |test| match *test {
            Condition::Fits(term, range) if term.input() == Some(input) => self.add_range(&term, range),
            Condition::Same(term, Term::Int(value)) | Condition::Same(Term::Int(value), term)
                if term.input() == Some(input) =>
            {
                self.add_through(&term, &Self { values: BTreeSet::from([value]), is_inexact: false });
            }
            _ => {}
        });
    }

    /// The multiples of `step` on both sides of each cut and of zero.
    pub fn near(&self, step: i64) -> impl Iterator<Item = i64> {
        self.values.iter().chain(&[0]).flat_map(move |cut| {
            let below = cut.saturating_sub(cut.rem_euclid(step));
            [below.saturating_sub(step), below, below.saturating_add(step)]
        })
    }

    /// The members of an immediate that stand for all, in order.
    pub fn members(&self, imm: &Imm<'_>) -> Vec<i64> {
        let range = imm.range;
        let mut members: Vec<_> = self.near(range.step).collect();
        members.extend([imm.members[0], imm.members[imm.members.len() - 1]]);
        if self.is_inexact || range.predicate.is_some() {
            members.extend(&imm.members);
            members.extend(self.runs(range));
        }
        members.sort_unstable();
        members.dedup();
        members.retain(|&value| range.accepts(value));
        members
    }

    /// All of a small range. Of a large one, an equal share from each cut on, both ways.
    fn runs(&self, range: &Immediate<'_>) -> Vec<i64> {
        let run = |from: i64, step: i64, count: u64| {
            let first = from.saturating_sub(from.rem_euclid(range.step));
            (0..=count as i64).map_while(move |index| first.checked_add(index.checked_mul(step)?))
        };
        let steps = range.max.abs_diff(range.min) / range.step as u64;
        if steps <= MAX_ENUMERATED {
            return run(range.min, range.step, steps + 1).collect();
        } else if range.predicate.is_none() {
            return Vec::new();
        }
        let cuts: Vec<_> = self.values.range(range.min..=range.max).collect();
        let share = MAX_ENUMERATED / 2 / cuts.len().max(1) as u64;
        cuts.into_iter().flat_map(|&cut| run(cut, range.step, share).chain(run(cut, -range.step, share))).collect()
    }
}

/// Finds cuts, and remembers those of each instruction's operands.
pub(super) struct Cutter<'m, 'a> {
    model: &'m Model<'a>,
    known: FxHashMap<(Opcode, usize), Cuts>,
    depth: u32,
}

impl<'m, 'a> Cutter<'m, 'a> {
    pub fn new(model: &'m Model<'a>) -> Self {
        Self { model, known: FxHashMap::default(), depth: 0 }
    }

    pub fn of_operand(&mut self, opcode: Opcode, index: usize) -> Cuts {
        let instruction = &self.model.instructions[opcode];
        let (Kind::Imm(imm) | Kind::Label(imm)) = instruction.operands[index].kind else { return Cuts::default() };
        if let Some(known) = self.known.get(&(opcode, index)) {
            return known.clone();
        }
        let mut cuts = Cuts::default();
        cuts.add_range(&Term::Input(index as u8), self.model.imms[imm].range);
        for_each_condition(instruction.encoding, &mut |condition| cuts.add_condition(condition, index));
        // A macro that uses itself finds this much.
        self.known.insert((opcode, index), cuts.clone());
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            cuts.add_through(&Term::Input(0), &self.of_cases(&instruction.cases, index));
            self.depth -= 1;
        }
        self.known.insert((opcode, index), cuts.clone());
        cuts
    }

    pub fn of_cases(&mut self, cases: &[Case<'_>], input: usize) -> Cuts {
        let mut cuts = Cuts::default();
        for case in cases {
            cuts.add_condition(&case.when, input);
        }
        for case in cases {
            self.add_template(case.body, input, &mut cuts);
        }
        cuts
    }

    pub fn add_template(&mut self, body: &[Statement<'_>], input: usize, cuts: &mut Cuts) {
        for (opcode, terms) in instructions_of(body) {
            for (index, term) in terms.iter().enumerate().filter(|(_, term)| term.input() == Some(input)) {
                cuts.add_through(term, &self.of_operand(opcode, index));
            }
        }
    }
}

/// Visits the condition of each choice, at any depth.
pub(super) fn for_each_condition<'a>(pieces: &[Piece<'a>], visit: &mut dyn FnMut(&Condition<'a>)) {
    for piece in pieces {
        let Piece::OneOf(choices) = piece else { continue };
        for Choice(_, when, pieces) in *choices {
            visit(when);
            for_each_condition(pieces, visit);
        }
    }
}

/// Visits the parts of a condition that are not made of others.
pub(super) fn for_each_test<'a>(condition: &Condition<'a>, visit: &mut dyn FnMut(&Condition<'a>)) {
    match *condition {
        Condition::Always => {}
        Condition::All(parts) | Condition::Any(parts) => {
            for part in parts {
                for_each_test(part, visit);
            }
        }
        Condition::Not(part) => for_each_test(part, visit),
        _ => visit(condition),
    }
}

/// Whether a condition asks about an input.
pub(super) fn asks_about(condition: &Condition<'_>, input: usize) -> bool {
    let mut found = false;
    for_each_test(condition, &mut |test| match test {
        Condition::Same(a, b) => found |= a.input() == Some(input) || b.input() == Some(input),
        Condition::In(term, _) | Condition::Fits(term, _) | Condition::IsSymbol(term) => {
            found |= term.input() == Some(input)
        }
        _ => {}
    });
    found
}

/// The value of a term whose input is a number.
pub(super) fn apply(term: &Term<'_>, value: i64) -> i64 {
    match term {
        Term::Apply(transform, argument) => transform.apply(apply(argument, value)),
        _ => value,
    }
}

/// Whether a term only adds to its input, scales it or negates it.
pub(super) fn is_linear(term: &Term<'_>) -> bool {
    fn keeps_order(snippet: &Snippet<'_>) -> bool {
        use Binary::{Add, Div, Mul, Shl, Shr, Sub};
        match *snippet {
            Snippet::Value => true,
            // Such a pair of shifts drops the upper bits.
            Snippet::Binary(Shr, Snippet::Binary(Shl, ..), _) => false,
            Snippet::Unary(Unary::Neg | Unary::Not, a)
            | Snippet::Binary(Add | Sub | Mul | Div | Shl | Shr, a, Snippet::Int(_))
            | Snippet::Binary(Add | Sub | Mul, Snippet::Int(_), a) => keeps_order(a),
            _ => false,
        }
    }
    match term {
        Term::Apply(transform, argument) => keeps_order(&transform.body) && is_linear(argument),
        _ => true,
    }
}

/// The input nearest to zero, on the side of `sign`, after which a term passes a bound.
fn crossing(term: &Term<'_>, bound: i64, sign: i64) -> Option<i64> {
    let side = |distance: i64| apply(term, sign * distance).cmp(&bound);
    // The bound itself counts as within.
    let is_beyond = |distance: i64| side(distance) != side(0) && side(distance).is_ne();
    let mut beyond = (0..i64::BITS - 1).map(|bit| 1 << bit).find(|&distance| is_beyond(distance))?;
    let mut within = beyond / 2;
    while beyond - within > 1 {
        let middle = within.midpoint(beyond);
        if is_beyond(middle) {
            beyond = middle;
        } else {
            within = middle;
        }
    }
    Some(sign * within)
}

/// A predicate is likely to change its answer at the numbers that it names.
fn add_literals(snippet: &Snippet<'_>, found: &mut BTreeSet<i64>) {
    match *snippet {
        Snippet::Int(value) => _ = found.insert(value),
        Snippet::Value | Snippet::Local(_) => {}
        Snippet::Unary(_, a) => add_literals(a, found),
        Snippet::Binary(_, a, b) | Snippet::Let(a, b) => {
            add_literals(a, found);
            add_literals(b, found);
        }
        Snippet::If(test, then, otherwise) => {
            for part in [test, then, otherwise] {
                add_literals(part, found);
            }
        }
    }
}
