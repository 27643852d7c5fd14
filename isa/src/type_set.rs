//! Sets of the types that descriptions can name.

use crate::types::Type;
use Set::{Named, One};
use std::fmt;

/// A set of the types that have a [name](Type::name), with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Types(u32);

impl Types {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self((1 << Type::NAMED) - 1);

    /// The set of one type, which must have a name.
    pub const fn of(ty: Type) -> Self {
        assert!(ty.index() < Type::NAMED, "only types with names stand in sets");
        Self(1 << ty.index())
    }

    pub const fn new(mut types: &[Type]) -> Self {
        let mut set = Self::EMPTY;
        while let [first, others @ ..] = types {
            set = set.or(Self::of(*first));
            types = others;
        }
        set
    }

    /// Whether it has this very type. To count `i48` as `iN`, ask for [`Type::or_any_int`].
    #[inline]
    pub const fn contains(self, ty: Type) -> bool {
        ty.index() < Type::NAMED && self.0 >> ty.index() & 1 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn filter(self, keep: impl Fn(Type) -> bool) -> Self {
        self.iter().filter(|&ty| keep(ty)).collect()
    }

    /// Its members, in the order of [`Type::index`].
    pub fn iter(self) -> impl Iterator<Item = Type> + Clone {
        Type::all_named().filter(move |&ty| self.contains(ty))
    }

    /// Its member, if it has exactly one.
    pub fn only(self) -> Option<Type> {
        self.iter().next().filter(|_| self.len() == 1)
    }
}

impl FromIterator<Type> for Types {
    fn from_iter<I: IntoIterator<Item = Type>>(types: I) -> Self {
        types.into_iter().map(Self::of).fold(Self::EMPTY, Self::or)
    }
}

/// What follows "this value is" in a message.
impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.iter().map(Type::name).collect::<Vec<_>>()[..] {
            [] => f.write_str("of no legal type"),
            [only] => f.write_str(only),
            [others @ .., last] => write!(f, "{} or {last}", others.join(", ")),
        }
    }
}

/// A set as the prelude spells it. Descriptions can read a set's members, so its nesting matters too.
#[derive(Clone, Copy, PartialEq)]
pub enum Set {
    One(Type),
    Listed(&'static [Set]),
    Named(&'static str, &'static [Set]),
}

impl Set {
    pub fn types(self) -> Types {
        match self {
            Self::One(ty) => Types::of(ty),
            Self::Listed(members) | Self::Named(_, members) => {
                members.iter().fold(Types::EMPTY, |all, member| all.or(member.types()))
            }
        }
    }
}

pub const NARROW: Set = Named("narrow", &[One(Type::I8), One(Type::I16)]);
pub const INTEGER: Set = Named("integer", &[NARROW, One(Type::I32), One(Type::I64)]);
pub const ANYINT: Set = Named("anyint", &[One(Type::I1), INTEGER, One(Type::I128), One(Type::ANY_INT)]);
pub const ANYFLOAT: Set =
    Named("anyfloat", &[One(Type::F16), One(Type::F32), One(Type::F64), One(Type::F80), One(Type::F128)]);
pub const INTVECTOR: Set =
    Named("intvector", &[One(Type::V16I8), One(Type::V8I16), One(Type::V4I32), One(Type::V2I64)]);
pub const FLOATVECTOR: Set = Named("floatvector", &[One(Type::V4F32), One(Type::V2F64)]);
pub const ANYVECTOR: Set = Named("anyvector", &[INTVECTOR, FLOATVECTOR]);
pub const ANYTYPE: Set = Named("anytype", &[ANYINT, ANYFLOAT, ANYVECTOR]);
pub const WIDEINTVECTOR: Set =
    Named("wideintvector", &[One(Type::V32I8), One(Type::V16I16), One(Type::V8I32), One(Type::V4I64)]);
pub const WIDEFLOATVECTOR: Set = Named("widefloatvector", &[One(Type::V8F32), One(Type::V4F64)]);
pub const WIDEVECTOR: Set = Named("widevector", &[WIDEINTVECTOR, WIDEFLOATVECTOR]);

/// The sets that the prelude defines, each with its comment there.
pub const DEFINED: &[(Set, &str)] = &[
    (NARROW, "`i8` and `i16`."),
    (INTEGER, "The integers that one or two registers of any target can hold: `i8` to `i64`."),
    (ANYINT, "Every integer, of any width."),
    (ANYFLOAT, "Every float."),
    (INTVECTOR, "The vectors of integers that have 128 bits."),
    (FLOATVECTOR, "The vectors of floats that have 128 bits."),
    (ANYVECTOR, "Every vector of 128 bits."),
    (ANYTYPE, "Every scalar, and every vector of 128 bits."),
    (WIDEINTVECTOR, "The vectors of integers that have 256 bits."),
    (WIDEFLOATVECTOR, "The vectors of floats that have 256 bits."),
    (WIDEVECTOR, "Every vector of 256 bits."),
];
