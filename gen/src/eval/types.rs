//! TableGen's types. They are interned, so equal types have equal ids.

use super::ids::RecordId;
use rustc_hash::FxHashMap;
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
    ids: FxHashMap<Type, TypeId>,
    /// The type of the records with these parents, which spares sorting them again.
    pub(super) of_parents: FxHashMap<Box<[RecordId]>, TypeId>,
    /// The type of the lists of each type, once that is made.
    lists: Vec<Option<TypeId>>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types =
            Self { all: Vec::new(), ids: FxHashMap::default(), of_parents: FxHashMap::default(), lists: Vec::new() };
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
            let id = TypeId(self.all.len() as u32);
            self.all.push(ty.clone());
            self.lists.push(None);
            if let Type::List(element) = ty {
                self.lists[element.0 as usize] = Some(id);
            }
            id
        })
    }

    pub fn known_list_of(&self, element: TypeId) -> Option<TypeId> {
        self.lists[element.0 as usize]
    }
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.all[id.0 as usize]
    }
}
