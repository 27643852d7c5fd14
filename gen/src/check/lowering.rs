//! Finds for each operation without a pattern a way that ends in patterns.
//!
//! A way is an expansion, a library call, or the engine's own splitting of integers. Each needs other operations, so
//! they form a graph with cycles. The solver first finds all that can be done at all, and all that can be done
//! without a call, and then chooses one way for each so that none leads back to itself.

use crate::model::Model;
use crate::model::lowering::{Callee, Expansion, Way};
use crate::model::operations::Signature;
use crate::model::table::LoweringId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::op::Op;
use tablesmith_isa::split::Splitting;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// Below the default of a `Lowering`, so that a description's or the prelude's way comes first.
const SPLITTING_PRIORITY: i64 = -1;

/// One way to do an operation.
pub(super) struct Candidate {
    /// `None` for the engine's own splitting of integers.
    pub lowering: Option<LoweringId>,
    priority: i64,
    /// It calls the library itself, whatever its needs do.
    calls: bool,
    pub needs: Vec<Signature>,
}

impl Candidate {
    fn needs_only(&self, set: &FxHashSet<Signature>) -> bool {
        self.needs.iter().all(|need| set.contains(need))
    }
}

/// The way that an operation is done.
#[derive(Clone, Copy)]
pub(super) struct Choice<'s> {
    /// `None` for the engine's own splitting of integers.
    pub lowering: Option<LoweringId>,
    /// It calls the library, itself or through what it needs.
    calls: bool,
    pub needs: &'s [Signature],
}

/// How ways of one priority are preferred, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    CallFree,
    LibraryCall,
    /// An expansion round a call, or a call at a wider type.
    CallsItself,
    /// What it needs may make any number of calls.
    NeedsCalls,
}

pub(super) struct Solver<'m, 'a> {
    model: &'m Model<'a>,
    pub candidates: BTreeMap<Signature, Vec<Candidate>>,
    /// What needs no lowering.
    given: FxHashSet<Signature>,
    pub solvable: FxHashSet<Signature>,
    call_free: FxHashSet<Signature>,
}

impl<'m, 'a> Solver<'m, 'a> {
    /// `legal` is what patterns cover in a function with these features.
    pub fn new(model: &'m Model<'a>, features: FeatureSet, legal: &BTreeSet<Signature>) -> Self {
        let types = model.legal_with(features);
        let mut candidates = BTreeMap::<_, Vec<_>>::new();
        for (op, operation) in model.operations.iter().filter(|(_, operation)| operation.op.splitting().is_some()) {
            for typing in operation.scheme.typings() {
                let signature = Signature::of(op, &typing);
                if let Some(candidate) = by_splitting(model, types, signature) {
                    candidates.entry(signature).or_default().push(candidate);
                }
            }
        }
        for (id, lowering) in model.lowerings.iter().filter(|(_, lowering)| features.has_all(lowering.needs)) {
            for &signature in lowering.signatures.iter().filter(|signature| !legal.contains(signature)) {
                if let Some(candidate) = by_lowering(model, id, signature) {
                    candidates.entry(signature).or_default().push(candidate);
                }
            }
        }
        let mut solver = Self {
            model,
            candidates,
            given: legal.iter().copied().collect(),
            solvable: FxHashSet::default(),
            call_free: FxHashSet::default(),
        };
        solver.saturate();
        solver
    }

    /// Takes an operation as done.
    pub fn assume(&mut self, signature: Signature) {
        self.given.insert(signature);
        self.saturate();
    }

    /// Grows `solvable` and `call_free` until no way adds to them.
    fn saturate(&mut self) {
        for (set, may_call) in [(&mut self.solvable, true), (&mut self.call_free, false)] {
            set.extend(&self.given);
            loop {
                let before = set.len();
                for (&signature, ways) in &self.candidates {
                    if !set.contains(&signature)
                        && ways.iter().any(|way| (may_call || !way.calls) && way.needs_only(set))
                    {
                        set.insert(signature);
                    }
                }
                if set.len() == before {
                    break;
                }
            }
        }
    }

    /// A way for each operation that needs one and has one.
    pub fn choose_all(&self) -> FxHashMap<Signature, Choice<'_>> {
        let mut chosen = FxHashMap::default();
        for &signature in self.candidates.keys() {
            self.choose(signature, true, &mut Vec::new(), &mut chosen);
        }
        chosen
    }

    /// Says whether the way that is found ends in a call. No way leads back to one that is `open`.
    fn choose<'s>(
        &'s self,
        signature: Signature,
        may_call: bool,
        open: &mut Vec<Signature>,
        chosen: &mut FxHashMap<Signature, Choice<'s>>,
    ) -> Option<bool> {
        if self.given.contains(&signature) {
            return Some(false);
        }
        if let Some(choice) = chosen.get(&signature) {
            return (may_call || !choice.calls).then_some(choice.calls);
        }
        if open.contains(&signature) {
            return None;
        }
        open.push(signature);
        let found = self.attempts(signature, may_call).into_iter().find_map(|(rank, way)| {
            let mut calls = way.calls;
            for &need in &way.needs {
                calls |= self.choose(need, rank != Rank::CallFree, open, chosen)?;
            }
            Some(Choice { lowering: way.lowering, calls, needs: &way.needs })
        });
        open.pop();
        let choice = found?;
        chosen.insert(signature, choice);
        Some(choice.calls)
    }

    /// The ways to try, best first. One that might do without calls stands twice, since a cycle may yet force some.
    fn attempts(&self, signature: Signature, may_call: bool) -> Vec<(Rank, &Candidate)> {
        let mut attempts = Vec::new();
        for way in self.candidates.get(&signature).into_iter().flatten().filter(|way| way.needs_only(&self.solvable)) {
            if !way.calls && way.needs_only(&self.call_free) {
                attempts.push((Rank::CallFree, way));
            }
            if may_call {
                let rank = match way.lowering.map(|id| &self.model.lowerings[id].way) {
                    Some(Way::Call(_)) => Rank::LibraryCall,
                    _ if way.calls => Rank::CallsItself,
                    _ => Rank::NeedsCalls,
                };
                attempts.push((rank, way));
            }
        }
        attempts.sort_by_key(|&(rank, way)| (Reverse(way.priority), rank));
        attempts
    }
}

/// The engine's own way, if the operation has one and an illegal type that it serves.
fn by_splitting(model: &Model<'_>, legal: Types, Signature { op, result, operand }: Signature) -> Option<Candidate> {
    let op = model.operations[op].op;
    let splitting = op.splitting()?;
    let calls = splitting == Splitting::Library;
    let is_served = |ty: Type| if calls { ty == Type::ANY_INT } else { ty != Type::VOID && !legal.contains(ty) };
    if result.is_vector() || operand.is_vector() || !(is_served(result) || is_served(operand)) {
        return None;
    }
    let on_words = |need: Op| {
        let result = if need.is_test() { Type::I1 } else { model.word() };
        Some(Signature { op: model.core_operation(need)?, result, operand: model.word() })
    };
    let mut needs: Vec<_> = op.needs_on_words().into_iter().filter_map(on_words).collect();
    // The prelude converts narrow integers by way of `i32`. If that is split, it is converted by way of a word.
    if splitting == Splitting::Resize && !model.legal.contains(Type::I32) {
        let as_word = |ty: Type| if model.legal.contains(ty) { ty } else { model.word() };
        let on_word = Signature { op: model.core_operation(op)?, result: as_word(result), operand: as_word(operand) };
        needs.extend((on_word.result != on_word.operand).then_some(on_word));
    }
    Some(Candidate { lowering: None, priority: SPLITTING_PRIORITY, calls, needs })
}

fn by_lowering(model: &Model<'_>, id: LoweringId, at: Signature) -> Option<Candidate> {
    let lowering = &model.lowerings[id];
    let call = Candidate { lowering: Some(id), priority: lowering.priority, calls: true, needs: Vec::new() };
    match &lowering.way {
        Way::Call(_) => Some(call),
        Way::Expand(expansion) => Some(Candidate {
            calls: expansion.steps.iter().any(|step| matches!(step.callee, Callee::Library(_))),
            needs: needs(model, expansion, at)?,
            ..call
        }),
    }
}

/// The operations that an expansion makes, unless one of them cannot have its types.
fn needs(model: &Model<'_>, expansion: &Expansion<'_>, at: Signature) -> Option<Vec<Signature>> {
    let mut needs = Vec::new();
    for step in &expansion.steps {
        let Callee::Op(op) = step.callee else { continue };
        let operation = &model.operations[op];
        let shapes = std::iter::once(step.shape).chain(step.operands.iter().map(|operand| operand.1));
        let typing: Vec<_> = shapes.map(|shape| expansion.shapes[shape].at(at)).collect();
        let signature = Signature::of(op, &typing);
        // An expansion that serves many widths may convert a type to itself, which the engine skips.
        if operation.op.is_resize() && signature.result == signature.operand {
            continue;
        }
        if !operation.scheme.allows(&typing) {
            return None;
        }
        // The engine can do these at any types: through memory, or lane by lane.
        let is_free = matches!(operation.op, Op::Bitcast | Op::Extractelement | Op::Insertelement)
            || typing.iter().any(|ty| ty.is_vector()) && !operation.optional;
        if !is_free {
            needs.push(signature);
        }
    }
    Some(needs)
}
