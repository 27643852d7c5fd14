//! The types of the source, which has pointers and aggregates where the IR has none.
//!
//! A value of the source is a list of *leaves*: the scalars and vectors in it, in order.

use super::layout::DataLayout;
use crate::error::{Fault, Result, fail};
use crate::ir::Type;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::mem::discriminant;

/// The most values that one aggregate may be taken apart into. A few bytes of text can name an array of any length.
const MAX_LEAVES: u64 = 1 << 16;

/// Sizes are less than this, so that adding a few of them, or rounding one up, cannot overflow.
const SIZE_LIMIT: u64 = 1 << 60;

/// Types are walked by recursion. The parser's own limit does not bound that, for it skips the names that it knows.
const MAX_DEPTH: u32 = 1024;

/// A message leaves out the fields of a struct with more leaves than this.
const MAX_SHOWN_LEAVES: u64 = 16;

/// Or with more types in it than this, which a struct without leaves may have.
const MAX_SHOWN_TYPES: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Ty {
    Void,
    Value(Type),
    /// A pointer, or a vector of them, with the integer type that stands for it.
    Pointer(Type),
    /// A `bfloat`, or a vector of them, with the type of halves that carries its bits.
    Bfloat(Type),
    /// An index into `Types::aggregates`. Equal shapes have equal indices.
    Aggregate(u32),
}

impl Ty {
    /// No arithmetic takes a pointer, and no real pointer is so narrow.
    pub const TOKEN: Self = Self::Pointer(Type::I1);

    /// The type of its one value in the IR, unless it is `void` or an aggregate.
    #[inline]
    pub fn single(self) -> Option<Type> {
        match self {
            Self::Value(ty) | Self::Pointer(ty) | Self::Bfloat(ty) => Some(ty),
            Self::Void | Self::Aggregate(_) => None,
        }
    }

    /// Whether both are the same scalar or vector. Unlike `==`, it needs no jump that depends on which.
    #[inline(always)]
    pub fn is_same_single(self, other: Self) -> bool {
        discriminant(&self) == discriminant(&other) && self.single().is_some_and(|own| Some(own) == other.single())
    }

    /// Whether it is one integer, and not a pointer or a vector.
    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Value(ty) if ty.is_int())
    }

    /// A vector of the same elements, or for `None` one of them.
    pub fn with_lanes(self, lanes: Option<u32>) -> Self {
        match self {
            Self::Pointer(int) => Self::Pointer(int.with_lanes(lanes)),
            Self::Value(value) => Self::Value(value.with_lanes(lanes)),
            Self::Bfloat(carrier) => Self::Bfloat(carrier.with_lanes(lanes)),
            other => other,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Array(Ty, u64),
    Struct { fields: Vec<Ty>, packed: bool },
}

/// A field of a struct, or an element of an array.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub ty: Ty,
    pub offset: u64,
    /// How many leaves of the aggregate come before it.
    pub first_leaf: u64,
}

/// One of the values of the IR that a value of the source is.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub ty: Type,
    /// In bytes, from the start of the whole.
    pub offset: u64,
}

/// A shape, laid out.
struct Aggregate {
    shape: Shape,
    size: u64,
    align: u32,
    /// How many values of the IR it is, or `u64::MAX`.
    leaves: u64,
    /// How deep aggregates nest in it, and how many types it is spelt with.
    depth: u32,
    types: u32,
    /// Empty for an array.
    fields: Vec<Member>,
}

/// The aggregates that one parser has met, and the sizes of all types.
pub(super) struct Types<'u> {
    layout: &'u DataLayout,
    aggregates: Vec<Aggregate>,
    by_shape: FxHashMap<Shape, u32>,
}

impl<'u> Types<'u> {
    pub fn new(layout: &'u DataLayout) -> Self {
        Self { layout, aggregates: Vec::new(), by_shape: FxHashMap::default() }
    }

    /// Exchanges all aggregates with another table of the same layout.
    pub fn swap(&mut self, other: &mut Types<'_>) {
        std::mem::swap(&mut self.aggregates, &mut other.aggregates);
        std::mem::swap(&mut self.by_shape, &mut other.by_shape);
    }

    /// The one type of this shape.
    pub fn aggregate(&mut self, shape: Shape, at: u32) -> Result<Ty> {
        if let Some(&index) = self.by_shape.get(&shape) {
            return Ok(Ty::Aggregate(index));
        }
        let aggregate = self.lay_out(&shape).ok_or_else(|| Fault::new(at, "this type is too large"))?;
        let index = self.aggregates.len() as u32;
        self.aggregates.push(aggregate);
        self.by_shape.insert(shape, index);
        Ok(Ty::Aggregate(index))
    }

    /// `None` if it is too large.
    fn lay_out(&self, shape: &Shape) -> Option<Aggregate> {
        let mut new =
            Aggregate { shape: shape.clone(), size: 0, align: 1, leaves: 0, depth: 1, types: 1, fields: Vec::new() };
        let members = match shape {
            Shape::Array(element, _) => std::slice::from_ref(element),
            Shape::Struct { fields, .. } => fields,
        };
        for &member in members {
            let inner = self.laid_out(member);
            new.depth = new.depth.max(1 + inner.map_or(0, |inner| inner.depth));
            new.types = new.types.saturating_add(inner.map_or(1, |inner| inner.types));
        }
        match shape {
            &Shape::Array(element, count) => {
                new.size = self.size_of(element).checked_mul(count).filter(|&size| size < SIZE_LIMIT)?;
                new.align = self.align_of(element);
                new.leaves = self.leaf_count(element).saturating_mul(count);
            }
            Shape::Struct { fields, packed } => {
                for &ty in fields {
                    let align = if *packed { 1 } else { self.align_of(ty) };
                    let offset = new.size.next_multiple_of(align.into());
                    new.fields.push(Member { ty, offset, first_leaf: new.leaves });
                    new.size = offset.checked_add(self.size_of(ty)).filter(|&size| size < SIZE_LIMIT)?;
                    new.align = new.align.max(align);
                    new.leaves = new.leaves.saturating_add(self.leaf_count(ty));
                }
                if !*packed {
                    new.align = new.align.max(self.layout.structs.required);
                }
                new.size = new.size.next_multiple_of(new.align.into());
            }
        }
        (new.depth <= MAX_DEPTH).then_some(new)
    }

    fn laid_out(&self, ty: Ty) -> Option<&Aggregate> {
        if let Ty::Aggregate(index) = ty { Some(&self.aggregates[index as usize]) } else { None }
    }

    #[inline]
    pub fn shape(&self, ty: Ty) -> Option<&Shape> {
        self.laid_out(ty).map(|aggregate| &aggregate.shape)
    }

    #[inline]
    pub fn align_of(&self, ty: Ty) -> u32 {
        match ty {
            Ty::Void => 1,
            Ty::Pointer(ty) if !ty.is_vector() => self.layout.pointers.required,
            Ty::Value(ty) | Ty::Pointer(ty) | Ty::Bfloat(ty) => self.layout.alignment(ty).required,
            Ty::Aggregate(index) => self.aggregates[index as usize].align,
        }
    }

    /// The alignment of a variable that states none. LLVM's optimiser counts on it, though the type needs less.
    pub fn variable_alignment(&self, ty: Ty) -> u32 {
        /// A variable of more bytes than this is aligned to so many.
        const LARGE: u32 = 16;
        let mut element = ty;
        while let Some(&Shape::Array(inner, _)) = self.shape(element) {
            element = inner;
        }
        let preferred = match element {
            Ty::Void => 1,
            Ty::Pointer(ty) if !ty.is_vector() => self.layout.pointers.preferred,
            Ty::Value(ty) | Ty::Pointer(ty) | Ty::Bfloat(ty) => self.layout.alignment(ty).preferred,
            Ty::Aggregate(_) => self.layout.structs.preferred,
        };
        let least = if self.size_of(ty) > LARGE.into() { LARGE } else { 1 };
        preferred.max(least).max(self.align_of(ty))
    }

    /// The distance between two of them in an array.
    #[inline]
    pub fn size_of(&self, ty: Ty) -> u64 {
        match ty {
            Ty::Void => 0,
            Ty::Value(Type::I8) => 1,
            Ty::Value(value) | Ty::Pointer(value) | Ty::Bfloat(value) => {
                // An alignment is a power of two.
                let spare = self.align_of(ty) - 1;
                ((value.bits().div_ceil(8) + spare) & !spare).into()
            }
            Ty::Aggregate(index) => self.aggregates[index as usize].size,
        }
    }

    pub fn leaf_count(&self, ty: Ty) -> u64 {
        match ty {
            Ty::Void => 0,
            Ty::Aggregate(index) => self.aggregates[index as usize].leaves,
            _ => 1,
        }
    }

    /// `None` if the type has no such member, or is no aggregate.
    pub fn member(&self, ty: Ty, index: u64) -> Option<Member> {
        let Ty::Aggregate(aggregate) = ty else { return None };
        let aggregate = &self.aggregates[aggregate as usize];
        match aggregate.shape {
            Shape::Array(ty, count) => (index < count).then(|| Member {
                ty,
                offset: index * self.size_of(ty),
                first_leaf: index.saturating_mul(self.leaf_count(ty)),
            }),
            Shape::Struct { .. } => aggregate.fields.get(index as usize).copied(),
        }
    }

    #[inline]
    pub fn check_leaf_count(&self, ty: Ty, at: u32) -> Result<()> {
        if self.leaf_count(ty) > MAX_LEAVES {
            fail!(at, "a value with more than {MAX_LEAVES} scalars in it is not supported");
        }
        Ok(())
    }

    /// The values of the IR that a value of this type is.
    pub fn leaves(&self, ty: Ty, at: u32) -> Result<SmallVec<[Leaf; 2]>> {
        self.check_leaf_count(ty, at)?;
        let mut leaves = SmallVec::new();
        self.add_leaves(ty, 0, &mut leaves);
        Ok(leaves)
    }

    fn add_leaves(&self, ty: Ty, offset: u64, leaves: &mut SmallVec<[Leaf; 2]>) {
        match ty.single() {
            Some(ty) => leaves.push(Leaf { ty, offset }),
            // An array of empty structs may be too long to walk.
            None if self.leaf_count(ty) == 0 => {}
            None => {
                for member in (0..).map_while(|index| self.member(ty, index)) {
                    self.add_leaves(member.ty, offset + member.offset, leaves);
                }
            }
        }
    }

    /// Whether a type's leaves have exactly these types.
    pub fn has_leaves(&self, ty: Ty, wanted: &[Type], at: u32) -> Result<bool> {
        Ok(self.leaves(ty, at)?.iter().map(|leaf| &leaf.ty).eq(wanted))
    }

    /// A type as a message spells it.
    pub fn show(&self, ty: Ty) -> String {
        let is_long = self.laid_out(ty).is_some_and(|all| all.leaves > MAX_SHOWN_LEAVES || all.types > MAX_SHOWN_TYPES);
        match (ty, self.shape(ty)) {
            (Ty::TOKEN, _) => "token".to_owned(),
            (Ty::Value(ty), _) => ty.to_string(),
            (Ty::Pointer(ty), _) => ty.lanes().map_or("ptr".to_owned(), |lanes| format!("<{lanes} x ptr>")),
            (Ty::Bfloat(ty), _) => ty.lanes().map_or("bfloat".to_owned(), |lanes| format!("<{lanes} x bfloat>")),
            (_, Some(&Shape::Array(element, count))) => format!("[{count} x {}]", self.show(element)),
            (_, Some(Shape::Struct { .. })) if is_long => "{ ... }".to_owned(),
            (_, Some(Shape::Struct { fields, .. })) => {
                format!("{{ {} }}", fields.iter().map(|&field| self.show(field)).collect::<Vec<_>>().join(", "))
            }
            _ => "void".to_owned(),
        }
    }
}
