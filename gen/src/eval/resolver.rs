//! What variables stand for during one substitution.

use super::ids::{RecordId, Symbol, ValueId};
use super::needs::Needs;
use super::store::Store;
use smallvec::SmallVec;

/// Variables with their values.
pub(super) type Bindings = SmallVec<[(Symbol, ValueId); 12]>;

#[derive(Clone, Copy)]
pub(super) enum Binding {
    /// May mention the other variables of the same resolver.
    Pending(ValueId),
    Done(ValueId),
    /// Being resolved. A mention of it now is a cycle, and stays as it is.
    Busy,
}

/// The bindings of one substitution, and its rules.
#[derive(Default)]
pub(super) struct Resolver {
    pub bindings: SmallVec<[(Symbol, Binding); 12]>,
    /// It can change only the values that need some of this.
    pub offers: Needs,
    /// Variables that an enclosing `!foreach`, `!filter` or `!foldl` binds.
    pub shadowed: SmallVec<[Symbol; 4]>,
    /// The record whose fields are being resolved.
    pub record: Option<RecordId>,
    /// Whether variables stand for the fields of `record`.
    pub reads_fields: bool,
    /// The old and the new name of an anonymous `record`.
    pub renaming: Option<(ValueId, ValueId)>,
    /// No later pass will come, so what is missing is an error.
    pub is_final: bool,
    /// A bit that resolves to `?` keeps its reference, which is how encodings name operands.
    pub keeps_unset_bits: bool,
}

impl Resolver {
    #[inline]
    pub fn new(record: Option<RecordId>, bindings: &[(Symbol, ValueId)]) -> Self {
        let mut resolver = Self { record, ..Self::default() };
        for &(name, value) in bindings {
            resolver.bind(name, value);
        }
        resolver
    }

    /// Of two bindings of one name, the later counts.
    #[inline(always)]
    pub fn bind(&mut self, name: Symbol, value: ValueId) {
        let variable = Needs::variable(name);
        if self.offers.meets(variable) {
            self.bindings.retain(|binding| binding.0 != name);
        }
        self.offers |= variable | Needs::ANY_PASS;
        self.bindings.push((name, Binding::Pending(value)));
    }

    /// Makes it the last pass.
    pub fn make_final(&mut self) {
        self.is_final = true;
        self.offers |= Needs::LAST_PASS;
    }

    /// Runs something as the last pass over a record would, or as an earlier one would.
    #[inline(always)]
    pub fn in_pass<T>(&mut self, is_last: bool, run: impl FnOnce(&mut Self) -> T) -> T {
        let is_final = std::mem::replace(&mut self.is_final, is_last);
        let keeps_unset_bits = std::mem::replace(&mut self.keeps_unset_bits, is_last);
        let result = run(self);
        self.is_final = is_final;
        self.keeps_unset_bits = keeps_unset_bits;
        result
    }

    /// Gives the variables other values, in their order. Where two had one name, the later value counts.
    #[inline]
    pub fn rebind(&mut self, values: &[ValueId]) {
        for (binding, &value) in self.bindings.iter_mut().rev().zip(values.iter().rev()) {
            binding.1 = Binding::Pending(value);
        }
    }

    /// What a variable stands for, if that needs no more work.
    #[inline(always)]
    pub fn known(&self, name: Symbol, store: &Store) -> Option<ValueId> {
        let value = match self.bindings.iter().find(|binding| binding.0 == name) {
            _ if !self.shadowed.is_empty() && self.shadowed.contains(&name) => return None,
            Some(&(_, Binding::Done(value))) => return Some(value),
            Some(&(_, Binding::Pending(value))) => value,
            None if self.reads_fields => {
                Some(store[self.record?].field(name)?.value).filter(|&value| value != ValueId::UNSET)?
            }
            _ => return None,
        };
        store[value].concrete.then_some(value)
    }

    /// Whether this substitution replaces a variable.
    pub fn binds(&self, name: Symbol) -> bool {
        self.reads_fields || self.bindings.iter().any(|binding| binding.0 == name)
    }

    /// The last pass over a record, in which its fields may refer to each other.
    pub fn finishing(record: RecordId, renaming: Option<(ValueId, ValueId)>, store: &Store) -> Self {
        let fields = store[record].fields.iter().map(|field| Needs::variable(field.name));
        Self {
            offers: fields.fold(Needs::LAST_PASS, |all, field| all | field),
            record: Some(record),
            reads_fields: true,
            renaming,
            is_final: true,
            keeps_unset_bits: true,
            ..Self::default()
        }
    }
}
