//! Making types, and the rules between them.

use super::ids::RecordId;
use super::store::Store;
use super::types::{Type, TypeId};
use crate::limits::MAX_NESTING;

impl Store {
    pub fn list_type(&mut self, element: TypeId) -> TypeId {
        if let Some(known) = self.types.known_list_of(element) {
            return known;
        }
        if std::iter::successors(Some(element), |&ty| self.element_type(ty)).count() > MAX_NESTING {
            self.excess.get_or_insert_with(|| format!("this type nests more than {MAX_NESTING} deep"));
        }
        self.types.intern(Type::List(element))
    }

    pub fn bits_type(&mut self, width: usize) -> TypeId {
        self.types.intern(Type::Bits(width as u32))
    }

    /// The type of the records that derive from all these classes.
    pub fn record_type(&mut self, classes: &[RecordId]) -> TypeId {
        self.types.of_parents.get(classes).copied().unwrap_or_else(|| {
            let mut sorted = classes.to_vec();
            sorted.sort_by_key(|&class| self.record_name(class));
            let ty = self.types.intern(Type::Record(sorted.into()));
            self.types.of_parents.insert(classes.into(), ty);
            ty
        })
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
                let mut pending = ours.to_vec();
                let mut common = Vec::new();
                while let Some(class) = pending.pop() {
                    self.steps += self[class].ancestors.len();
                    if !self.any_derives_from(&theirs, class) {
                        pending.extend(&self[class].parents);
                    } else if !common.contains(&class) {
                        common.push(class);
                    }
                }
                Some(self.record_type(&common))
            }
            _ if self.is_convertible(a, b) => Some(b),
            _ if self.is_convertible(b, a) => Some(a),
            (Type::List(a), Type::List(b)) => self.common_type(a, b).map(|element| self.list_type(element)),
            _ => None,
        }
    }
}
