//! Items that are made from records, under dense ids.

use crate::diagnostic::{Diagnostic, Result};
use crate::eval::ids::RecordId;
use crate::fields::Place;
use crate::records::Record;
use rustc_hash::FxHashMap;
use tablesmith_isa::meaning::StateId;
use tablesmith_isa::register::{ClassId, Reg};
use tablesmith_isa::template::Opcode;

/// The index of an item in its [`Table`].
pub(crate) trait Id: Copy {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! indices {
    ($($name:ident)*) => {$(
        impl Id for $name {
            fn from_index(index: usize) -> Self {
                Self(index as _)
            }

            fn index(self) -> usize {
                self.0 as _
            }
        }
    )*};
}

macro_rules! ids {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $name(pub usize);

        indices!($name);
    )*};
}

// The readers of these refuse more records than the ids can number.
indices!(Reg ClassId Opcode StateId);
ids!(ModifierIndex ListId ImmId TransformId RelocationId EncodingId ModeId OpId PatternId LoweringId FeatureId);

/// The items of one kind, in the order in which they were read, each with its record.
pub(crate) struct Table<'a, I, T> {
    records: Vec<Record<'a>>,
    items: Vec<T>,
    /// `None` for a record whose fault is reported.
    ids: FxHashMap<RecordId, Option<I>>,
}

impl<I, T> Default for Table<'_, I, T> {
    fn default() -> Self {
        Self { records: Vec::new(), items: Vec::new(), ids: FxHashMap::default() }
    }
}

impl<'a, I: Id, T> Table<'a, I, T> {
    /// Enters what was read from a record, or reports why it could not be.
    pub fn add(&mut self, record: Record<'a>, item: Result<T>, errors: &mut Vec<Diagnostic>) {
        self.ids.insert(record.id, item.is_ok().then(|| I::from_index(self.items.len())));
        match item {
            Ok(item) => {
                self.records.push(record);
                self.items.push(item);
            }
            Err(error) => errors.push(error),
        }
    }

    /// Takes back the last item.
    pub fn pop(&mut self) {
        self.items.pop();
        if let Some(record) = self.records.pop() {
            self.ids.remove(&record.id);
        }
    }

    pub fn id_of(&self, record: Record<'a>) -> Option<I> {
        self.ids.get(&record.id).copied().flatten()
    }

    /// The item of a record that stands at `place`, where a `what` must.
    pub fn find(&self, record: Record<'a>, what: &str, place: Place<'a>) -> Result<I> {
        match self.ids.get(&record.id) {
            Some(id) => id.ok_or_else(Diagnostic::already_reported),
            None if record.is_a("Instruction") && record.at("AssemblyOnly").flag() => {
                Err(place.fault_at(record.name(), format!("{} is for assembly only", record.title())))
            }
            None if record.is_a("Requires") => {
                Err(place.fault_at(record.name(), format!("{} needs a feature that the target lacks", record.title())))
            }
            None => Err(place.fault_at(record.name(), format!("{} is not {what}", record.title()))),
        }
    }

    /// The item of the prelude's record of this name.
    pub fn named(&self, name: &str) -> Option<I> {
        self.ids().find(|&id| self.keyword(id) == name)
    }

    pub fn record(&self, id: I) -> Record<'a> {
        self.records[id.index()]
    }

    /// Its name if the prelude defines it, and otherwise none.
    pub fn keyword(&self, id: I) -> &'a str {
        self.record(id).keyword()
    }

    /// What messages and generated code call it. Items of different layers may share a name.
    pub fn name(&self, id: I) -> &'a str {
        self.record(id).kind_name()
    }

    pub fn as_slice(&self) -> &[T] {
        &self.items
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = I> + Clone + use<I, T> {
        (0..self.items.len()).map(I::from_index)
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> + Clone {
        self.items.iter().enumerate().map(|(index, item)| (I::from_index(index), item))
    }
}

impl<I: Id, T> std::ops::Index<I> for Table<'_, I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.items[id.index()]
    }
}

impl<I: Id, T> std::ops::IndexMut<I> for Table<'_, I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.index()]
    }
}
