//! TableGen's types. They are interned, so equal types have equal ids.

use super::ids::RecordId;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(u32);

impl TypeId {
    /// The type of `?`, which has none.
    pub const NONE: Self = Self(0);
    pub const BIT: Self = Self(1);
    pub const INT: Self = Self(2);
    pub const STRING: Self = Self(3);
    pub const DAG: Self = Self(4);
    /// A record of any class.
    pub const RECORD: Self = Self(5);
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    None,
    Bit,
    Int,
    String,
    Dag,
    /// A record that derives from all these classes, sorted by name.
    Record(Arc<[RecordId]>),
    Bits(u32),
    List(TypeId),
}

pub(crate) struct Types {
    all: Vec<Type>,
    ids: rustc_hash::FxHashMap<Type, TypeId>,
    /// The type of each class alone, which most records have.
    pub(super) of_classes: rustc_hash::FxHashMap<RecordId, TypeId>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { all: Vec::new(), ids: Default::default(), of_classes: Default::default() };
        // In the order of the constants of `TypeId`.
        for ty in [Type::None, Type::Bit, Type::Int, Type::String, Type::Dag, Type::Record([].into())] {
            types.intern(ty);
        }
        types
    }
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with_key(|ty| {
            self.all.push(ty.clone());
            TypeId(self.all.len() as u32 - 1)
        })
    }
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.all[id.0 as usize]
    }
}
