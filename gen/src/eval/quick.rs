//! The quick way of substitution, for the variables, fields, tests and sums that most open values are.
//!
//! It only reads the store, so what lies between the leaves and the result never becomes a value.

use super::data::{Kind, Node};
use super::ids::ValueId;
use super::operator::Operator;
use super::plain::Outcome;
use super::resolver::Resolver;
use super::store::Store;

impl Store {
    /// What a value resolves to, if that needs no new value but the result, and cannot fail.
    #[inline(always)]
    pub(super) fn resolve_quickly(&mut self, value: ValueId, resolver: &Resolver) -> Option<ValueId> {
        /// A failure is tried again at each level below, so the size must be bounded.
        const MAX_WEIGHT: u32 = 256;
        let node = &self[value];
        if let Kind::Variable(name) = node.kind {
            return resolver.known(name, self);
        }
        if !(node.is_plain && node.needs.has_variables_within(resolver.offers) && node.weight <= MAX_WEIGHT) {
            return None;
        }
        let outcome = self.compute(node, resolver)?;
        Some(self.value_of(outcome))
    }

    /// A child that is known, or becomes so.
    #[inline(always)]
    fn operand(&self, parent: &Node, index: usize, resolver: &Resolver) -> Option<Outcome> {
        let child = self.child(parent, index);
        let node = &self[child];
        match node.kind {
            _ if node.concrete => Some(Outcome::Value(child)),
            Kind::Variable(name) => {
                resolver.known(name, self).filter(|&found| self[found].concrete).map(Outcome::Value)
            }
            _ => self.compute(node, resolver),
        }
    }

    /// What a field or a plain operation comes to.
    fn compute(&self, node: &Node, resolver: &Resolver) -> Option<Outcome> {
        let first = self.operand(node, 0, resolver)?;
        let operator = match (node.kind, first) {
            (Kind::Operation(operation), _) => operation.operator,
            (Kind::Field(name), Outcome::Value(record)) => {
                let def = self.as_def(record).filter(|&def| Some(def) != resolver.record)?;
                let value = self[def].field(name)?.value;
                return self[value].concrete.then_some(Outcome::Value(value));
            }
            _ => return None,
        };
        if operator == Operator::If {
            return self.operand(node, self.branch(first)?, resolver);
        }
        self.outcome_of_first(operator, first)
            .or_else(|| self.outcome(operator, first, self.operand(node, 1, resolver)?))
    }
}
