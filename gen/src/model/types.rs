//! Types and sets of them.

use super::Model;
use super::fields::Place;
use crate::diagnostic::Result;
use crate::records::Record;
use std::fmt;

/// An index into `NAMES`. Those below `ANY_INT` are numbered as the engines number them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Ty(pub u8);

#[rustfmt::skip]
const NAMES: [(&str, u32); 20] = [
    ("void", 0), ("i1", 1), ("i8", 8), ("i16", 16), ("i32", 32), ("i64", 64), ("i128", 128),
    ("f16", 16), ("f32", 32), ("f64", 64), ("f80", 80), ("f128", 128),
    ("v16i8", 128), ("v8i16", 128), ("v4i32", 128), ("v2i64", 128), ("v4f32", 128), ("v2f64", 128),
    ("iN", 0), ("block", 0),
];

impl Ty {
    pub const VOID: Self = Self(0);
    pub const I1: Self = Self(1);
    pub const I8: Self = Self(2);
    pub const I16: Self = Self(3);
    pub const I32: Self = Self(4);
    pub const I64: Self = Self(5);
    /// An integer of a width that has no name.
    pub const ANY_INT: Self = Self(18);
    pub const BLOCK: Self = Self(19);

    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)].0
    }

    pub fn bits(self) -> u32 {
        NAMES[usize::from(self.0)].1
    }

    pub fn is_int(self) -> bool {
        self.name().starts_with('i')
    }

    pub fn is_vector(self) -> bool {
        (12..18).contains(&self.0)
    }

    pub fn element(self) -> Self {
        if self.is_vector() { Self([2, 3, 4, 5, 8, 9][usize::from(self.0) - 12]) } else { self }
    }

    pub fn lanes(self) -> u32 {
        self.bits() / self.element().bits().max(1)
    }

    pub fn int(bits: u32) -> Self {
        Types::ALL.iter().find(|ty| ty.is_int() && ty.bits() == bits).unwrap_or(Self::ANY_INT)
    }

    /// A constant as the IR keeps it.
    pub fn normalize(self, value: i64) -> i64 {
        match self.element().bits() {
            1 => value & 1,
            bits @ 2..64 => value << (64 - bits) >> (64 - bits),
            _ => value,
        }
    }

    /// The least and the greatest constant.
    pub fn range(self) -> (i64, i64) {
        let least = i64::MIN >> (64 - self.element().bits().clamp(1, 64));
        if self == Self::I1 { (0, 1) } else { (least, !least) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Types(pub u32);

impl Types {
    pub const ALL: Self = Self((1 << NAMES.len()) - 1);

    pub fn of(ty: Ty) -> Self {
        Self(1 << ty.0)
    }

    pub fn contains(self, ty: Ty) -> bool {
        self.0 >> ty.0 & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn filter(self, keep: impl Fn(Ty) -> bool) -> Self {
        self.iter().filter(|&ty| keep(ty)).collect()
    }

    pub fn iter(self) -> impl Iterator<Item = Ty> + Clone {
        (0..NAMES.len() as u8).map(Ty).filter(move |&ty| self.contains(ty))
    }

    pub fn only(self) -> Option<Ty> {
        self.iter().next().filter(|_| self.0.is_power_of_two())
    }
}

impl FromIterator<Ty> for Types {
    fn from_iter<I: IntoIterator<Item = Ty>>(types: I) -> Self {
        types.into_iter().map(Self::of).fold(Self(0), Self::or)
    }
}

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.iter().map(Ty::name).collect::<Vec<_>>()[..] {
            [] => f.write_str("of no legal type"),
            [only] => f.write_str(only),
            [others @ .., last] => write!(f, "{} or {last}", others.join(", ")),
        }
    }
}

impl<'a> Model<'a> {
    pub fn types(&self, record: Record<'a>, place: Place<'a>) -> Result<Types> {
        if record.is_a("TypeSet") {
            return self.type_list(record.at("Members"));
        }
        let found = Types::ALL
            .iter()
            .find(|ty| ty.name() == record.name())
            .or((record.name() == "iptr").then_some(self.pointer));
        found
            .map(Types::of)
            .ok_or_else(|| place.fault_at(record.name(), format!("{} is not a type of the prelude", record.title())))
    }

    pub fn type_list(&self, place: Place<'a>) -> Result<Types> {
        // A set may be named many times over, or by itself.
        let (mut pending, mut seen, mut all) = (vec![place], rustc_hash::FxHashSet::default(), Types(0));
        while let Some(place) = pending.pop() {
            for member in place.records()?.into_iter().filter(|&member| seen.insert(member)) {
                match member.is_a("TypeSet") {
                    true => pending.push(member.at("Members")),
                    false => all = all.or(self.types(member, place)?),
                }
            }
        }
        Ok(all)
    }

    /// The one type that a field names, which a register could hold.
    pub fn value_type(&self, place: Place<'a>) -> Result<Ty> {
        let only = self.types(place.record()?, place)?.only();
        only.filter(|ty| ty.bits() != 0).ok_or_else(|| place.fault("exactly one type must stand here"))
    }
}
