//! Finds for each operation without a pattern a way that ends in patterns.

use crate::model::Model;
use crate::model::lowering::{Callee, Way};
use crate::model::operations::Signature;
use crate::model::table::LoweringId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use tablesmith_isa::types::Type;

pub(super) struct Candidate {
    /// `None` for the engine's own splitting of integers.
    pub lowering: Option<LoweringId>,
    priority: i64,
    calls: bool,
    pub needs: Vec<Signature>,
}

pub(super) struct Solver<'m, 'a> {
    model: &'m Model<'a>,
    pub candidates: BTreeMap<Signature, Vec<Candidate>>,
    /// What needs no lowering.
    given: FxHashSet<Signature>,
    pub solvable: FxHashSet<Signature>,
    call_free: FxHashSet<Signature>,
    /// The lowering of each, and whether it ends in a call.
    pub chosen: FxHashMap<Signature, (Option<LoweringId>, bool)>,
}

impl<'m, 'a> Solver<'m, 'a> {
    pub fn new(model: &'m Model<'a>, legal: &BTreeSet<Signature>) -> Self {
        let (candidates, solvable, call_free, chosen) = Default::default();
        let mut solver =
            Self { model, candidates, given: legal.iter().copied().collect(), solvable, call_free, chosen };
        for (op, operation) in model.operations.iter() {
            operation.scheme.typings().for_each(|typing| solver.add_splitting(Signature::of(op, &typing)));
        }
        for (id, lowering) in model.lowerings.iter() {
            for &signature in lowering.signatures.iter().filter(|signature| !legal.contains(signature)) {
                let (calls, needs) = match &lowering.way {
                    Way::Call(_) => (true, Some(Vec::new())),
                    Way::Expand(expansion) => (
                        expansion.steps.iter().any(|step| matches!(step.callee, Callee::Library(_))),
                        solver.needs(expansion, signature),
                    ),
                };
                let candidate =
                    needs.map(|needs| Candidate { lowering: Some(id), priority: lowering.priority, calls, needs });
                solver.candidates.entry(signature).or_default().extend(candidate);
            }
        }
        solver.saturate();
        solver
    }

    /// The operations that an expansion makes, unless one of them cannot have its types.
    fn needs(&self, expansion: &crate::model::lowering::Expansion<'_>, at: Signature) -> Option<Vec<Signature>> {
        let mut needs = Vec::new();
        for step in &expansion.steps {
            let Callee::Op(op) = step.callee else { continue };
            let typing: Vec<_> = [step.shape]
                .into_iter()
                .chain(step.operands.iter().map(|operand| operand.1))
                .map(|shape| expansion.shapes[shape].at(at))
                .collect();
            let (signature, name) = (Signature::of(op, &typing), self.model.operations.name(op));
            let is_idle = matches!(name, "zext" | "sext" | "trunc") && signature.result == signature.operand;
            if !is_idle && !self.model.operations[op].scheme.typings().any(|possible| possible == typing) {
                return None;
            }
            // The engine has a way for these at any types.
            let is_free = is_idle
                || matches!(name, "bitcast" | "extractelement" | "insertelement")
                || typing.iter().any(|ty| ty.is_vector()) && !self.model.operations[op].optional;
            needs.extend((!is_free).then_some(signature));
        }
        Some(needs)
    }

    fn add_splitting(&mut self, signature: Signature) {
        let (model, Signature { op, result, operand }) = (self.model, signature);
        let (name, is_illegal) = (model.operations.name(op), |ty: Type| ty != Type::VOID && !model.legal.contains(ty));
        let on_words = |name: &str| {
            let result = if name.starts_with("icmp_") { Type::I1 } else { model.word() };
            model.operations.named(name).map(|op| Signature { op, result, operand: model.word() })
        };
        let has_odd_width = result == Type::ANY_INT || operand == Type::ANY_INT;
        let (calls, needs) = match &model.operations[op].splits_into {
            _ if result.is_vector() || operand.is_vector() => return,
            _ if matches!(name, "select" | "load" | "store") && (is_illegal(result) || is_illegal(operand)) => {
                (false, Vec::new())
            }
            // A comparison is made of comparisons of words, which thus cannot be widened to it.
            _ if name.starts_with("icmp_") && is_illegal(operand) => {
                let on_words = |name: &str| Some(Signature { result, ..on_words(name)? });
                (false, [name, &name.replace("_s", "_u"), "icmp_eq"].into_iter().filter_map(on_words).collect())
            }
            Some(others) if is_illegal(result) || is_illegal(operand) => {
                // The top words compare as the whole does, and the lower ones without a sign.
                let unsigned = name.strip_prefix("icmp_s").map(|relation| format!("icmp_u{relation}"));
                let own = Some(name).filter(|_| !matches!(name, "zext" | "sext" | "trunc"));
                (false, others.iter().copied().chain(own).chain(unsigned.as_deref()).filter_map(on_words).collect())
            }
            None if has_odd_width
                && matches!(name, "sdiv" | "udiv" | "srem" | "urem" | "fptosi" | "fptoui" | "sitofp" | "uitofp") =>
            {
                (true, Vec::new())
            }
            _ => return,
        };
        self.candidates.entry(signature).or_default().push(Candidate { lowering: None, priority: -1, calls, needs });
    }

    /// Takes an operation as done.
    pub fn assume(&mut self, signature: Signature) {
        self.given.insert(signature);
        self.saturate();
    }

    fn saturate(&mut self) {
        for (set, may_call) in [(&mut self.solvable, true), (&mut self.call_free, false)] {
            set.extend(&self.given);
            let mut known = 0;
            while std::mem::replace(&mut known, set.len()) != set.len() {
                for (&signature, candidates) in &self.candidates {
                    if !set.contains(&signature)
                        && candidates
                            .iter()
                            .any(|way| (may_call || !way.calls) && way.needs.iter().all(|need| set.contains(need)))
                    {
                        set.insert(signature);
                    }
                }
            }
        }
    }

    pub fn choose_all(&mut self) {
        let mut chosen = FxHashMap::default();
        for &signature in self.candidates.keys() {
            self.choose(signature, true, &mut Vec::new(), &mut chosen);
        }
        self.chosen = chosen;
    }

    /// Says whether the way that is found ends in a call. No way leads back to one that is `open`.
    fn choose(
        &self,
        signature: Signature,
        may_call: bool,
        open: &mut Vec<Signature>,
        chosen: &mut FxHashMap<Signature, (Option<LoweringId>, bool)>,
    ) -> Option<bool> {
        match chosen.get(&signature) {
            _ if self.given.contains(&signature) => return Some(false),
            Some(&(_, calls)) => return Some(calls).filter(|_| may_call || !calls),
            None if open.contains(&signature) => return None,
            None => open.push(signature),
        }
        let within = |set: &FxHashSet<Signature>, way: &Candidate| way.needs.iter().all(|need| set.contains(need));
        let is_call =
            |way: &Candidate| way.lowering.is_some_and(|id| matches!(self.model.lowerings[id].way, Way::Call(_)));
        let mut attempts = Vec::new();
        for way in self.candidates.get(&signature).into_iter().flatten().filter(|way| within(&self.solvable, way)) {
            attempts.extend((!way.calls && within(&self.call_free, way)).then_some((0, way)));
            attempts.extend(may_call.then(|| {
                (
                    if is_call(way) {
                        1
                    } else if way.calls {
                        2
                    } else {
                        3
                    },
                    way,
                )
            }));
        }
        attempts.sort_by_key(|&(rank, way)| (Reverse(way.priority), rank));
        let found = attempts.into_iter().find_map(|(rank, way)| {
            let calls = way
                .needs
                .iter()
                .try_fold(way.calls, |calls, &need| Some(self.choose(need, rank != 0, open, chosen)? || calls))?;
            Some((way.lowering, calls))
        });
        open.pop();
        chosen.extend(found.map(|found| (signature, found)));
        found.map(|(_, calls)| calls)
    }
}
