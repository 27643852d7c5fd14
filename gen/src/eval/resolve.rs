//! Substitution of variables, which drives all late evaluation.

use super::Evaluator;
use super::operation::Operator;
use super::store::{Kind, RecordId, Store, Symbol, ValueId, Values};
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result};
use crate::limits::MAX_DEPTH;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
enum Binding {
    /// May mention the other variables of the same resolver.
    Pending(ValueId),
    Done(ValueId),
    /// Being resolved. A mention of it now is a cycle, and stays as it is.
    Busy,
}

/// What variables stand for during one substitution.
#[derive(Default)]
pub(super) struct Resolver {
    bindings: SmallVec<[(Symbol, Binding); 8]>,
    /// The bit of each bound variable.
    variables: u32,
    /// Variables that an enclosing `!foreach`, `!filter` or `!foldl` binds.
    shadowed: SmallVec<[Symbol; 4]>,
    /// The record whose fields are being resolved.
    pub record: Option<RecordId>,
    /// Whether variables stand for the fields of `record`.
    reads_fields: bool,
    /// The old and the new name of an anonymous `record`.
    renaming: Option<(ValueId, ValueId)>,
    /// No later pass will come, so what is missing is an error.
    pub is_final: bool,
    /// A bit that resolves to `?` keeps its reference, which is how encodings name operands.
    keeps_unset_bits: bool,
}

impl Resolver {
    pub fn new(record: Option<RecordId>, bindings: impl IntoIterator<Item = (Symbol, ValueId)>) -> Self {
        let mut resolver = Self { record, ..Self::default() };
        for (name, value) in bindings {
            if resolver.variables & name.bit() != 0 {
                resolver.bindings.retain(|binding| binding.0 != name);
            }
            resolver.variables |= name.bit();
            resolver.bindings.push((name, Binding::Pending(value)));
        }
        resolver
    }

    /// What a variable stands for, if that needs no more work.
    #[inline]
    fn known(&self, name: Symbol, store: &Store) -> Option<ValueId> {
        let value = match self.bindings.iter().find(|binding| binding.0 == name) {
            _ if self.shadowed.contains(&name) => return None,
            Some(&(_, Binding::Done(value))) => return Some(value),
            Some(&(_, Binding::Pending(value))) => value,
            None if self.reads_fields => {
                Some(store[self.record?].field(name)?.value).filter(|&value| value != ValueId::UNSET)?
            }
            _ => return None,
        };
        store[value].concrete.then_some(value)
    }

    /// The last pass over a record, in which its fields may refer to each other.
    pub fn finishing(record: RecordId, renaming: Option<(ValueId, ValueId)>) -> Self {
        Self { reads_fields: true, renaming, is_final: true, keeps_unset_bits: true, ..Self::new(Some(record), []) }
    }
}

impl Evaluator {
    #[inline(always)]
    pub(super) fn resolve(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        let node = &self.store[value];
        match node.concrete || node.variables & resolver.variables == 0 && !resolver.is_final && !resolver.reads_fields
        {
            true => Ok(value),
            false => self.resolve_open(value, resolver),
        }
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
        let (store, node) = (&self.store, &self.store[value]);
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
            Kind::Operation(operator @ (Operator::Eq | Operator::Ne), _) => {
                self.compare(operator, child(0)?, child(1)?)
            }
            Kind::Operation(Operator::And, _) => match store.as_int(child(0)?)? {
                0 => store.small_int(0),
                first => store.small_int(first & store.as_int(child(1)?)?),
            },
            Kind::Operation(Operator::Or, _) => store.small_int(store.as_int(child(0)?)? | store.as_int(child(1)?)?),
            Kind::Operation(Operator::Element, _) => {
                let list = child(0).filter(|&list| store[list].kind == Kind::List)?;
                store.children(list).get(usize::try_from(store.as_int(child(1)?)?).ok()?).copied()
            }
            Kind::Operation(Operator::If, _) => child(if store.as_int(child(0)?)? != 0 { 1 } else { 2 }),
            _ => None,
        }
    }

    /// Runs one level deeper in the recursion whose depth is limited.
    #[inline]
    pub(super) fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            return Err(too_deep());
        }
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        let value = result?;
        self.spend(1).map(|()| value)
    }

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
                let inner = (std::mem::take(&mut resolver.shadowed), resolver.is_final, resolver.keeps_unset_bits);
                (resolver.is_final, resolver.keeps_unset_bits) = (resolver.reads_fields, resolver.reads_fields);
                let value = self.resolve(value, resolver)?;
                (resolver.shadowed, resolver.is_final, resolver.keeps_unset_bits) = inner;
                resolver.bindings[at].1 = Binding::Done(value);
                Ok(Some(value))
            }
        }
    }

    #[inline(never)]
    fn resolve_node(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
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
        let (node, mut is_changed) = (self.store[value], false);
        self.store.steps += children.len() / 4;
        let operator = match node.kind {
            Kind::Operation(operator, _) => Some(operator),
            _ => None,
        };
        let binders = operator.map_or(&[][..], Operator::binders);
        for at in 0..children.len() {
            let child = self.store.child(&node, at);
            if !binders.is_empty() && at + 1 == children.len() {
                let outer = (resolver.shadowed.len(), std::mem::take(&mut resolver.keeps_unset_bits));
                resolver.shadowed.extend(binders.iter().filter_map(|&at| self.store.as_symbol(children[at])));
                children[at] = self.resolve(child, resolver)?;
                resolver.shadowed.truncate(outer.0);
                resolver.keeps_unset_bits = outer.1;
            } else {
                children[at] = self.resolve(child, resolver)?;
            }
            is_changed |= children[at] != child;
            if at == 0 && matches!(operator, Some(Operator::If | Operator::And | Operator::Or)) {
                match (operator, self.store.as_int(children[0])) {
                    (Some(Operator::If), Some(test)) => {
                        return self.resolve(self.store.child(&node, if test != 0 { 1 } else { 2 }), resolver);
                    }
                    (Some(Operator::And), Some(int @ 0)) | (Some(Operator::Or), Some(int @ -1)) => {
                        return Ok(self.store.int(int));
                    }
                    _ => {}
                }
            }
        }
        let waits_for_the_end = matches!(operator, Some(Operator::Cast | Operator::Exists | Operator::Instances));
        if !(is_changed || resolver.is_final && waits_for_the_end) {
            return Ok(value);
        }
        match node.kind {
            Kind::BitOf(index) => Ok(self.store.bit_of(children[0], index as usize)),
            Kind::Field(name) => self.access_field(children[0], name, node.ty, resolver.record),
            Kind::Operation(operator, ty) => {
                self.apply(operator, ty, node.ty, children, resolver.record, resolver.is_final)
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
        let mut last = (ValueId::UNSET, ValueId::UNSET);
        for bit in &mut bits {
            let (source, index) = match self.store[*bit].kind {
                Kind::Bit(_) | Kind::Unset => continue,
                Kind::BitOf(index) => (self.store.children(*bit)[0], index as usize),
                _ => (*bit, 0),
            };
            if source != last.0 {
                last = (source, self.resolve(source, resolver)?);
            }
            if last.1 != source {
                let new = self.store.bit_of(last.1, index);
                if new != ValueId::UNSET || !resolver.keeps_unset_bits {
                    *bit = new;
                }
            }
        }
        Ok(if self.store.has_children(value, &bits) { value } else { self.store.bits(&bits) })
    }

    fn resolve_instance(&mut self, value: ValueId, resolver: &mut Resolver) -> Result<ValueId> {
        let outer = (resolver.is_final, resolver.keeps_unset_bits);
        (resolver.is_final, resolver.keeps_unset_bits) = (false, false);
        let mut arguments = Values::from_slice(self.store.children(value));
        for argument in &mut arguments {
            let given = self.store.children(*argument)[0];
            let resolved = self.resolve(given, resolver)?;
            if resolved != given {
                *argument = self.store.make(self.store[*argument].kind, TypeId::NONE, &[resolved]);
            }
        }
        (resolver.is_final, resolver.keeps_unset_bits) = outer;
        if self.store.has_children(value, &arguments) {
            return Ok(value);
        }
        let node = self.store[value];
        let instance = self.store.make(node.kind, node.ty, &arguments);
        let place = self.instance_places.get(&value).copied().unwrap_or_default();
        self.instantiate_if_closed(instance, place, resolver.record)
    }

    /// Whether a variable that `wanted` accepts is free in the value.
    pub(super) fn mentions(&self, value: ValueId, wanted: &dyn Fn(Option<Symbol>) -> bool) -> bool {
        let (node, children) = (self.store[value], self.store.children(value));
        match node.kind {
            _ if !node.has_variable => false,
            Kind::Variable(name) => wanted(Some(name)),
            Kind::AnonymousName(_) => wanted(None),
            Kind::Operation(operator, _) if !operator.binders().is_empty() => {
                let is_bound = |name| operator.binders().iter().any(|&at| self.store.as_symbol(children[at]) == name);
                let (&body, others) = children.split_last().expect("a binder has a body");
                others.iter().any(|&child| self.mentions(child, wanted))
                    || self.mentions(body, &|name| !is_bound(name) && wanted(name))
            }
            _ => children.iter().any(|&child| self.mentions(child, wanted)),
        }
    }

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

#[cold]
fn too_deep() -> Diagnostic {
    Diagnostic::unplaced(format!("evaluation recurses more than {MAX_DEPTH} deep"))
        .help("a class that instantiates itself needs an `!if` that ends the recursion")
}
