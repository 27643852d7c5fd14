//! TableGen's types, and the rules between them.

use super::store::{RecordId, Store};
use crate::limits::MAX_NESTING;
use std::rc::Rc;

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
    Record(Rc<[RecordId]>),
    Bits(u32),
    List(TypeId),
}

pub(crate) struct Types {
    all: Vec<Type>,
    ids: rustc_hash::FxHashMap<Type, TypeId>,
    of_classes: rustc_hash::FxHashMap<RecordId, TypeId>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { all: Vec::new(), ids: Default::default(), of_classes: Default::default() };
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

impl Store {
    pub fn list_type(&mut self, element: TypeId) -> TypeId {
        if std::iter::successors(Some(element), |&ty| self.element_type(ty)).count() > MAX_NESTING {
            self.excess.get_or_insert_with(|| format!("this type nests more than {MAX_NESTING} deep"));
        }
        self.types.intern(Type::List(element))
    }

    pub fn bits_type(&mut self, width: usize) -> TypeId {
        self.types.intern(Type::Bits(width as u32))
    }

    pub fn class_type(&mut self, class: RecordId) -> TypeId {
        self.types.of_classes.get(&class).copied().unwrap_or_else(|| {
            let ty = self.record_type(vec![class]);
            *self.types.of_classes.entry(class).or_insert(ty)
        })
    }

    pub fn record_type(&mut self, mut classes: Vec<RecordId>) -> TypeId {
        classes.sort_by_key(|&class| self.record_name(class));
        self.types.intern(Type::Record(classes.into()))
    }

    pub fn element_type(&self, ty: TypeId) -> Option<TypeId> {
        match self.types[ty] {
            Type::List(element) => Some(element),
            _ => None,
        }
    }

    pub fn width(&self, ty: TypeId) -> Option<usize> {
        match self.types[ty] {
            Type::Bits(width) => Some(width as usize),
            _ => None,
        }
    }

    pub fn classes(&self, ty: TypeId) -> Option<&[RecordId]> {
        match &self.types[ty] {
            Type::Record(classes) => Some(classes),
            _ => None,
        }
    }

    fn any_derives_from(&self, classes: &[RecordId], base: RecordId) -> bool {
        classes.iter().any(|&class| class == base || self[class].ancestors.contains(&base))
    }

    /// Whether a value of `from` is one of `to` as it stands.
    pub fn is_a(&self, from: TypeId, to: TypeId) -> bool {
        from == to
            || match (&self.types[from], &self.types[to]) {
                (Type::List(from), Type::List(to)) => self.is_a(*from, *to),
                (Type::Record(from), Type::Record(to)) => to.iter().all(|&base| self.any_derives_from(from, base)),
                _ => false,
            }
    }

    /// Whether a value of `from` may be cast to `to`.
    pub fn is_convertible(&self, from: TypeId, to: TypeId) -> bool {
        match (&self.types[from], &self.types[to]) {
            (Type::Bit, Type::Int | Type::Bits(1)) | (Type::Bits(1), Type::Bit) => true,
            (Type::Bits(_), Type::Int) | (Type::Int, Type::Bit | Type::Bits(_)) => true,
            (Type::List(from), Type::List(to)) => self.is_convertible(*from, *to),
            _ => self.is_a(from, to),
        }
    }

    /// The type that values of both types can take.
    pub fn common_type(&mut self, a: TypeId, b: TypeId) -> Option<TypeId> {
        if a == b || b == TypeId::NONE {
            return Some(a);
        }
        match (self.types[a].clone(), self.types[b].clone()) {
            (Type::None, _) => Some(b),
            (Type::Record(ours), Type::Record(theirs)) => {
                let (mut pending, mut common) = (ours.to_vec(), Vec::new());
                while let Some(class) = pending.pop() {
                    self.steps += self[class].ancestors.len();
                    if !self.any_derives_from(&theirs, class) {
                        pending.extend(&self[class].parents);
                    } else if !common.contains(&class) {
                        common.push(class);
                    }
                }
                Some(self.record_type(common))
            }
            _ if self.is_convertible(a, b) => Some(b),
            _ if self.is_convertible(b, a) => Some(a),
            (Type::List(a), Type::List(b)) => self.common_type(a, b).map(|element| self.list_type(element)),
            _ => None,
        }
    }
}
