//! `!foreach`, `!filter` and `!foldl`, which evaluate their last operand for each element.

use super::data::Kind;
use super::evaluator::Evaluator;
use super::fold::{Folded, known};
use super::ids::{RecordId, ValueId, Values};
use super::needs::Needs;
use super::operator::Operator;
use super::resolver::Resolver;
use super::turns::Turn;
use super::types::TypeId;
use crate::diagnostic::Result;
use smallvec::SmallVec;

/// What it costs to set up the body for one element.
const ELEMENT_STEPS: usize = 4;

impl Evaluator {
    /// A resolver for the variables that `names` spell, which [`Self::substitute`] gives their values.
    #[inline]
    fn loop_resolver(&self, names: &[ValueId], record: Option<RecordId>) -> Resolver {
        let mut resolver = Resolver::new(record, &[]);
        for name in names.iter().filter_map(|&name| self.store.as_symbol(name)) {
            resolver.bind(name, ValueId::UNSET);
        }
        resolver
    }

    /// Evaluates `body` for one turn of a loop.
    #[inline]
    fn substitute(&mut self, body: ValueId, values: &[ValueId], resolver: &mut Resolver) -> Result<ValueId> {
        self.spend(ELEMENT_STEPS)?;
        resolver.rebind(values);
        self.resolve(body, resolver)
    }

    /// Evaluates the body of a `!foreach` or a `!filter` for one element, and remembers a result that will not change.
    fn take_turn(&mut self, turn: Turn, record: Option<RecordId>) -> Result<ValueId> {
        let result = self.substitute(turn.body, &[turn.element], &mut self.loop_resolver(&[turn.variable], record))?;
        let store = &self.store;
        if store[turn.element].concrete && store[result].concrete && !store[turn.body].needs.meets(Needs::RECORDS) {
            self.turns.remember(turn, result);
        }
        Ok(result)
    }

    /// Runs a loop, once its list or dag is known.
    pub(super) fn iterate(
        &mut self,
        operator: Operator,
        ty: TypeId,
        operands: &[ValueId],
        record: Option<RecordId>,
    ) -> Folded {
        let body = operands[operands.len() - 1];
        if self.store[operands[1]].kind == Kind::Dag {
            return self.map_dag(operands[1], body, &mut self.loop_resolver(&operands[..1], record)).map(Some);
        }
        let list = self.store[operands[1]];
        if list.kind != Kind::List {
            return Ok(None);
        }
        let count = list.len as usize;
        if operator == Operator::Foldl {
            let mut resolver = self.loop_resolver(&operands[2..4], record);
            let step = |so_far, at| self.substitute(body, &[so_far, self.store.child(&list, at)], &mut resolver);
            return (0..count).try_fold(operands[0], step).map(Some);
        }
        self.spend(count)?;
        let mut results = SmallVec::<[ValueId; 32]>::new();
        for at in 0..count {
            let turn = Turn { variable: operands[0], body, element: self.store.child(&list, at) };
            let result = self.turns.recall(turn).map_or_else(|| self.take_turn(turn, record), Ok)?;
            if operator == Operator::Foreach {
                results.push(result);
            } else if known!(self.store.as_int(result)) != 0 {
                results.push(turn.element);
            }
        }
        Ok(Some(self.store.make(Kind::List, ty, &results)))
    }

    fn map_dag(&mut self, dag: ValueId, body: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        let mut parts = Values::from_slice(self.store.children(dag));
        for part in parts.iter_mut().step_by(2) {
            *part = match self.store[*part].kind {
                Kind::Dag => self.map_dag(*part, body, resolver)?,
                _ => self.substitute(body, &[*part], resolver)?,
            };
        }
        Ok(self.store.make(Kind::Dag, TypeId::DAG, &parts))
    }
}
