//! Substitution of variables, which drives all late evaluation.

use super::data::{ANONYMOUS, Kind, Node};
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
        if self.store[value].needs.meets(resolver.offers) { self.resolve_open(value, resolver) } else { Ok(value) }
    }

    #[inline(never)]
    fn resolve_open(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        self.store.steps += 1;
        match self.store.resolve_quickly(value, resolver) {
            Some(found) => Ok(found),
            None => self.nested(|this| this.resolve_node(value, resolver)),
        }
    }

    /// What a variable stands for. Its value is resolved in turn, once.
    #[inline(never)]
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
                let value = resolver.in_pass(resolver.reads_fields, |resolver| self.resolve(value, resolver))?;
                resolver.shadowed = shadowed;
                resolver.bindings[at].1 = Binding::Done(value);
                Ok(Some(value))
            }
        }
    }

    #[inline(always)]
    fn resolve_node(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        let node = &self.store[value];
        match node.kind {
            Kind::Variable(name) => Ok(self.look_up(name, resolver)?.unwrap_or(value)),
            Kind::AnonymousName(_) => Ok(self.resolve_anonymous_name(value, resolver)),
            Kind::Bits => self.resolve_bits(value, resolver),
            Kind::Instance(class) => self.resolve_instance(value, class, resolver),
            Kind::Field(name) => {
                let ty = node.ty;
                let old = self.store.child(node, 0);
                let record = self.resolve(old, resolver)?;
                if record == old { Ok(value) } else { self.access_field(record, name, ty, resolver.record) }
            }
            Kind::Operation(Operation { operator: Operator::If, .. }) => self.resolve_if(value, resolver),
            Kind::Operation(Operation { operator: Operator::StrConcat, .. }) => self.resolve_paste(value, resolver),
            Kind::Operation(operation @ Operation { operator: Operator::Foreach | Operator::Filter, .. }) => {
                self.resolve_loop::<3>(value, operation, resolver)
            }
            Kind::Operation(operation @ Operation { operator: Operator::Foldl, .. }) => {
                self.resolve_loop::<5>(value, operation, resolver)
            }
            Kind::Operation(operation) if node.len == 2 => self.resolve_binary(value, operation, resolver),
            Kind::Operation(operation) => self.resolve_operation(value, operation, resolver),
            _ => self.resolve_parts(value, resolver),
        }
    }

    /// A list, a dag, a bit or a named argument.
    #[inline(never)]
    fn resolve_parts(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        let mut parts = Values::from_slice(self.store.children(value));
        self.store.steps += parts.len() / 4;
        let Node { kind, ty, .. } = self.store[value];
        // llvm-tblgen comes to a dag's operator last, which shows in the numbers of anonymous records.
        let (last, first) = parts.split_at_mut(if kind == Kind::Dag { 2 } else { 0 });
        let is_changed = self.resolve_each(first, resolver)? | self.resolve_each(last, resolver)?;
        match kind {
            _ if !is_changed => Ok(value),
            Kind::BitOf(index) => Ok(self.store.bit_of(parts[0], index as usize)),
            _ => Ok(self.store.make(kind, ty, &parts)),
        }
    }

    /// Resolves values in place, and tells whether any has changed.
    #[inline(always)]
    fn resolve_each(&mut self, values: &mut [ValueId], resolver: &mut Resolver) -> Result<bool> {
        let mut is_changed = false;
        for value in values {
            let new = self.resolve(*value, resolver)?;
            is_changed |= std::mem::replace(value, new) != new;
        }
        Ok(is_changed)
    }

    /// Only the branch that is taken is resolved, once that is known.
    #[inline(never)]
    fn resolve_if(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        let Node { kind, ty, .. } = self.store[value];
        let old = self.store.operands::<3>(value);
        let test = self.resolve(old[0], resolver)?;
        if let Some(taken) = self.store.branch(Outcome::Value(test)) {
            return self.resolve(old[taken], resolver);
        }
        let new = [test, self.resolve(old[1], resolver)?, self.resolve(old[2], resolver)?];
        Ok(if new == old { value } else { self.store.make(kind, ty, &new) })
    }

    /// A chain of `!strconcat`s, which groups from the right. The known strings at its end are joined at once.
    #[inline(never)]
    fn resolve_paste(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        let Node { kind, ty, .. } = self.store[value];
        let mut parts = SmallVec::<[ValueId; 16]>::new();
        let mut is_changed = false;
        let mut rest = Some(value);
        while let Some(link) = rest {
            let node = &self.store[link];
            let goes_on = self.store.operator(link) == Some(Operator::StrConcat) && node.needs.meets(resolver.offers);
            let old = if goes_on { self.store.child(node, 0) } else { link };
            rest = goes_on.then(|| self.store.child(node, 1));
            let new = self.resolve(old, resolver)?;
            is_changed |= new != old;
            parts.push(new);
        }
        self.store.steps += parts.len();
        if !is_changed {
            return Ok(value);
        }
        let known = parts.iter().rev().take_while(|&&part| self.store.as_symbol(part).is_some()).count();
        let (open, end) = parts.split_at(parts.len() - known.max(1));
        let end = if let [only] = *end { only } else { self.store.joined(end) };
        Ok(open.iter().rfold(end, |right, &left| self.store.make(kind, ty, &[left, right])))
    }

    /// Most operations have two operands.
    #[inline(never)]
    fn resolve_binary(&mut self, value: ValueId, operation: Operation, resolver: &mut Resolver) -> Result<ValueId> {
        let old = self.store.operands::<2>(value);
        let first = self.resolve(old[0], resolver)?;
        if let Some(outcome) = self.store.outcome_of_first(operation.operator, Outcome::Value(first)) {
            return Ok(self.store.value_of(outcome));
        }
        let new = [first, self.resolve(old[1], resolver)?];
        self.apply_anew(value, operation, &new, new != old, resolver)
    }

    /// A loop with so many operands. In the last, its own variables hide those of the resolver.
    #[inline(never)]
    fn resolve_loop<const N: usize>(
        &mut self,
        value: ValueId,
        operation: Operation,
        resolver: &mut Resolver,
    ) -> Result<ValueId> {
        let old = self.store.operands::<N>(value);
        let mut new = old;
        let (body, others) = new.split_last_mut().expect("a loop has a body");
        self.resolve_each(others, resolver)?;
        if self.store[*body].needs.meets(resolver.offers) {
            let outer = resolver.shadowed.len();
            let keeps_unset_bits = std::mem::take(&mut resolver.keeps_unset_bits);
            for name in operation.operator.binders().iter().filter_map(|&at| self.store.as_symbol(others[at])) {
                resolver.shadowed.push(name);
            }
            *body = self.resolve_open(*body, resolver)?;
            resolver.shadowed.truncate(outer);
            resolver.keeps_unset_bits = keeps_unset_bits;
        }
        self.apply_anew(value, operation, &new, new != old, resolver)
    }

    #[inline(never)]
    fn resolve_operation(&mut self, value: ValueId, operation: Operation, resolver: &mut Resolver) -> Result<ValueId> {
        let mut operands = Values::from_slice(self.store.children(value));
        self.store.steps += operands.len() / 4;
        let is_changed = self.resolve_each(&mut operands, resolver)?;
        self.apply_anew(value, operation, &operands, is_changed, resolver)
    }

    /// Gives an operation its resolved operands.
    #[inline(always)]
    fn apply_anew(
        &mut self,
        value: ValueId,
        mut operation: Operation,
        operands: &[ValueId],
        is_changed: bool,
        resolver: &mut Resolver,
    ) -> Result<ValueId> {
        let waits_for_the_end = matches!(operation.operator, Operator::Cast | Operator::Exists | Operator::Instances);
        if !(is_changed || resolver.is_final && waits_for_the_end) {
            return Ok(value);
        }
        if operation.layer != Layer::Own {
            operation.layer = self.writer_after(value, operation.layer, resolver);
        }
        let pass = Pass { record: resolver.record, is_final: resolver.is_final };
        self.apply(operation, self.store[value].ty, operands, pass)
    }

    fn resolve_anonymous_name(&mut self, value: ValueId, resolver: &Resolver) -> ValueId {
        let name = resolver.renaming.filter(|renaming| renaming.0 == value).map_or(value, |renaming| renaming.1);
        if resolver.is_final { self.settle_name(name) } else { name }
    }

    /// The string for a name that may be an anonymous one.
    pub(super) fn settle_name(&mut self, name: ValueId) -> ValueId {
        match self.store[name].kind {
            Kind::AnonymousName(number) => *self.settled_names[number as usize]
                .get_or_insert_with(|| self.store.numbered(ANONYMOUS, number.into())),
            _ => name,
        }
    }

    #[inline(never)]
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

    #[inline(never)]
    fn resolve_instance(&mut self, value: ValueId, class: RecordId, resolver: &mut Resolver) -> Result<ValueId> {
        let mut arguments = Values::from_slice(self.store.children(value));
        if !resolver.in_pass(false, |resolver| self.resolve_each(&mut arguments, resolver))? {
            return Ok(value);
        }
        let instance = self.store.make(Kind::Instance(class), self.store[value].ty, &arguments);
        if let Some(&def) = self.instances.get(&instance) {
            return Ok(def);
        }
        let place = self.instance_places.get(&value).copied().unwrap_or_default();
        self.instantiate_if_closed(instance, class, place, resolver.record)
    }

    /// Whether a variable that `wanted` accepts is free in the value. An anonymous name counts as `None`.
    pub(super) fn mentions(&self, value: ValueId, wanted: &dyn Fn(Option<Symbol>) -> bool) -> bool {
        let node = &self.store[value];
        let children = self.store.children(value);
        match node.kind {
            _ if !node.has_variable() => false,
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
