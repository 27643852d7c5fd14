//! Substitution of variables, which drives all late evaluation.

use super::data::Kind;
use super::evaluator::{Evaluator, Pass};
use super::ids::{RecordId, Symbol, ValueId, Values};
use super::operator::{Operation, Operator};
use super::plain::Outcome;
use super::resolver::{Binding, Resolver};
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result};
use crate::layers::Layer;
use smallvec::SmallVec;

impl Evaluator {
    /// A value with the resolver's variables replaced, and folded as far as that allows.
    #[inline(always)]
    pub(super) fn resolve(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        let node = &self.store[value];
        if node.concrete || node.variables & resolver.variables == 0 && !resolver.is_final && !resolver.reads_fields {
            return Ok(value);
        }
        self.resolve_open(value, resolver)
    }

    fn resolve_open(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        self.store.steps += 1;
        match self.resolve_plain(value, resolver) {
            Some(found) => Ok(found),
            None => self.nested(|this| this.resolve_node(value, resolver)),
        }
    }

    /// Most of what is open is a variable, a field, or a small test on those. That makes no value, and cannot fail.
    fn resolve_plain(&self, value: ValueId, resolver: &Resolver) -> Option<ValueId> {
        /// A failure is tried again at each level below, so the size must be bounded.
        const MAX_WEIGHT: u32 = 256;
        let store = &self.store;
        let node = &store[value];
        let child = |index: usize| {
            let child = store.child(node, index);
            let found = match store[child].kind {
                _ if store[child].concrete => return Some(child),
                Kind::Variable(name) => resolver.known(name, store)?,
                _ => self.resolve_plain(child, resolver)?,
            };
            store[found].concrete.then_some(found)
        };
        match node.kind {
            Kind::Variable(name) => resolver.known(name, store),
            _ if node.weight > MAX_WEIGHT => None,
            Kind::Field(name) => {
                let def = store.as_def(child(0)?).filter(|&def| Some(def) != resolver.record)?;
                Some(store[def].field(name)?.value).filter(|&value| store[value].concrete)
            }
            Kind::Operation(Operation { operator, .. }) if operator.is_plain() => {
                let first = child(0)?;
                let outcome = match store.outcome_of_first(operator, first) {
                    Some(outcome) => outcome,
                    None => store.outcome(operator, first, child(1)?)?,
                };
                match outcome {
                    Outcome::Value(value) => Some(value),
                    Outcome::Int(int) => store.small_int(int),
                    Outcome::Operand(index) => child(index),
                }
            }
            _ => None,
        }
    }

    /// What a variable stands for. Its value is resolved in turn, once.
    fn look_up(&mut self, name: Symbol, resolver: &mut Resolver) -> Result<Option<ValueId>> {
        if resolver.shadowed.contains(&name) {
            return Ok(None);
        }
        let mut found = resolver.bindings.iter().position(|binding| binding.0 == name);
        if found.is_none()
            && resolver.reads_fields
            && let Some(field) = resolver.record.and_then(|record| self.store[record].field(name))
            && field.value != ValueId::UNSET
        {
            found = Some(resolver.bindings.len());
            resolver.bindings.push((name, Binding::Pending(field.value)));
        }
        let Some(at) = found else { return Ok(None) };
        match resolver.bindings[at].1 {
            Binding::Busy => Ok(None),
            Binding::Done(value) => Ok(Some(value)),
            Binding::Pending(value) if self.store[value].concrete => Ok(Some(value)),
            Binding::Pending(value) if resolver.bindings.len() == 1 && !resolver.reads_fields => Ok(Some(value)),
            Binding::Pending(value) => {
                // The bound value stands outside whatever expression mentions it.
                resolver.bindings[at].1 = Binding::Busy;
                let shadowed = std::mem::take(&mut resolver.shadowed);
                let value = self.resolve_in_pass(value, resolver.reads_fields, resolver)?;
                resolver.shadowed = shadowed;
                resolver.bindings[at].1 = Binding::Done(value);
                Ok(Some(value))
            }
        }
    }

    /// Resolves a value as the last pass over a record would, or as an earlier one would.
    fn resolve_in_pass(&mut self, value: ValueId, is_last: bool, resolver: &mut Resolver) -> Result<ValueId> {
        let is_final = std::mem::replace(&mut resolver.is_final, is_last);
        let keeps_unset_bits = std::mem::replace(&mut resolver.keeps_unset_bits, is_last);
        let resolved = self.resolve(value, resolver);
        resolver.is_final = is_final;
        resolver.keeps_unset_bits = keeps_unset_bits;
        resolved
    }

    #[inline(never)]
    fn resolve_node(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        /// So many children are kept on the stack, which spares most values an allocation.
        const FEW: usize = 8;
        match (self.store[value].kind, self.store.children(value).len()) {
            (Kind::Variable(name), _) => Ok(self.look_up(name, resolver)?.unwrap_or(value)),
            (Kind::AnonymousName(_), _) => Ok(self.resolve_anonymous_name(value, resolver)),
            (Kind::Bits, _) => self.resolve_bits(value, resolver),
            (Kind::Instance(_), _) => self.resolve_instance(value, resolver),
            (_, count @ ..=FEW) => self.resolve_children(value, &mut [ValueId::UNSET; FEW][..count], resolver),
            (_, count) => self.resolve_children(value, &mut vec![ValueId::UNSET; count], resolver),
        }
    }

    /// Resolves the children of a value into `children`, and makes the value anew from them.
    fn resolve_children(
        &mut self,
        value: ValueId,
        children: &mut [ValueId],
        resolver: &mut Resolver,
    ) -> Result<ValueId> {
        let node = self.store[value];
        self.store.steps += children.len() / 4;
        let operator = self.store.operator(value);
        let binders = operator.map_or(&[][..], Operator::binders);
        let mut is_changed = false;
        // llvm-tblgen comes to a dag's operator last, which shows in the numbers of anonymous records.
        let first = if node.kind == Kind::Dag { 2 } else { 0 };
        for at in (first..children.len()).chain(0..first) {
            let child = self.store.child(&node, at);
            if !binders.is_empty() && at + 1 == children.len() {
                let outer = resolver.shadowed.len();
                let keeps_unset_bits = std::mem::take(&mut resolver.keeps_unset_bits);
                resolver.shadowed.extend(binders.iter().filter_map(|&at| self.store.as_symbol(children[at])));
                children[at] = self.resolve(child, resolver)?;
                resolver.shadowed.truncate(outer);
                resolver.keeps_unset_bits = keeps_unset_bits;
            } else {
                children[at] = self.resolve(child, resolver)?;
            }
            is_changed |= children[at] != child;
            if at == 0
                && let Some(operator) = operator
                && let Some(outcome) = self.store.outcome_of_first(operator, children[0])
            {
                return match outcome {
                    Outcome::Value(value) => Ok(value),
                    Outcome::Int(int) => Ok(self.store.int(int)),
                    Outcome::Operand(index) => self.resolve(self.store.child(&node, index), resolver),
                };
            }
        }
        let waits_for_the_end = matches!(operator, Some(Operator::Cast | Operator::Exists | Operator::Instances));
        if !(is_changed || resolver.is_final && waits_for_the_end) {
            return Ok(value);
        }
        match node.kind {
            Kind::BitOf(index) => Ok(self.store.bit_of(children[0], index as usize)),
            Kind::Field(name) => self.access_field(children[0], name, node.ty, resolver.record),
            Kind::Operation(mut operation) => {
                if operation.layer != Layer::Own {
                    operation.layer = self.writer_after(value, operation.layer, resolver);
                }
                self.apply(operation, node.ty, children, Pass { record: resolver.record, is_final: resolver.is_final })
            }
            kind => Ok(self.store.make(kind, node.ty, children)),
        }
    }

    fn resolve_anonymous_name(&mut self, value: ValueId, resolver: &Resolver) -> ValueId {
        let name = resolver.renaming.filter(|renaming| renaming.0 == value).map_or(value, |renaming| renaming.1);
        if resolver.is_final { self.settle_name(name) } else { name }
    }

    /// The string for a name that may be an anonymous one.
    pub(super) fn settle_name(&mut self, name: ValueId) -> ValueId {
        match self.store[name].kind {
            Kind::AnonymousName(_) => {
                let text = self.store.show(name).to_string();
                self.store.string(&text)
            }
            _ => name,
        }
    }

    fn resolve_bits(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        let mut bits = SmallVec::<[ValueId; 64]>::from_slice(self.store.children(value));
        self.spend(bits.len() / 4)?;
        // Neighbours are mostly bits of one value, which is then resolved once.
        let mut last_source = ValueId::UNSET;
        let mut resolved = ValueId::UNSET;
        for bit in &mut bits {
            let (source, index) = match self.store[*bit].kind {
                Kind::Bit(_) | Kind::Unset => continue,
                Kind::BitOf(index) => (self.store.children(*bit)[0], index as usize),
                _ => (*bit, 0),
            };
            if source != last_source {
                last_source = source;
                resolved = self.resolve(source, resolver)?;
            }
            if resolved != source {
                let new = self.store.bit_of(resolved, index);
                if new != ValueId::UNSET || !resolver.keeps_unset_bits {
                    *bit = new;
                }
            }
        }
        Ok(if self.store.has_children(value, &bits) { value } else { self.store.bits(&bits) })
    }

    fn resolve_instance(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        let mut arguments = Values::from_slice(self.store.children(value));
        for argument in &mut arguments {
            let given = self.store.children(*argument)[0];
            let resolved = self.resolve_in_pass(given, false, resolver)?;
            if resolved != given {
                *argument = self.store.make(self.store[*argument].kind, TypeId::NONE, &[resolved]);
            }
        }
        if self.store.has_children(value, &arguments) {
            return Ok(value);
        }
        let node = self.store[value];
        let instance = self.store.make(node.kind, node.ty, &arguments);
        let place = self.instance_places.get(&value).copied().unwrap_or_default();
        self.instantiate_if_closed(instance, place, resolver.record)
    }

    /// Whether a variable that `wanted` accepts is free in the value. An anonymous name counts as `None`.
    pub(super) fn mentions(&self, value: ValueId, wanted: &dyn Fn(Option<Symbol>) -> bool) -> bool {
        let node = self.store[value];
        let children = self.store.children(value);
        match node.kind {
            _ if !node.has_variable => false,
            Kind::Variable(name) => wanted(Some(name)),
            Kind::AnonymousName(_) => wanted(None),
            Kind::Operation(Operation { operator, .. }) if !operator.binders().is_empty() => {
                let is_bound = |name| operator.binders().iter().any(|&at| self.store.as_symbol(children[at]) == name);
                let (&body, others) = children.split_last().expect("a binder has a body");
                others.iter().any(|&child| self.mentions(child, wanted))
                    || self.mentions(body, &|name| !is_bound(name) && wanted(name))
            }
            _ => children.iter().any(|&child| self.mentions(child, wanted)),
        }
    }

    /// `record.name`, which waits while the record or that field is not known.
    pub(super) fn access_field(
        &mut self,
        record: ValueId,
        name: Symbol,
        ty: TypeId,
        current: Option<RecordId>,
    ) -> Result<ValueId> {
        if let Some(def) = self.store.as_def(record) {
            if Some(def) == current {
                let field = self.store.text(name);
                return Err(Diagnostic::unplaced(format!("a record cannot read its own `{field}` through its name")));
            }
            if let Some(field) = self.store[def].field(name).filter(|field| self.store[field.value].concrete) {
                return Ok(field.value);
            }
        }
        Ok(self.store.make(Kind::Field(name), ty, &[record]))
    }
}
