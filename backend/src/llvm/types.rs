//! The types of the source, which has pointers and aggregates where the IR has none.

use super::Parser;
use super::lexer::{Lexer, lossy, small_number};
use crate::error::{Fault, Result, fail};
use crate::ir::Type;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Ty {
    Void,
    Value(Type),
    /// A pointer, or a vector of them, with the integer type that stands for it.
    Pointer(Type),
    /// An index into `Types::aggregates`. Equal shapes have equal indices.
    Aggregate(u32),
}

impl Ty {
    /// No arithmetic takes a pointer, and no real pointer is so narrow.
    pub const TOKEN: Self = Self::Pointer(Type::I1);
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Array(Ty, u64),
    Struct { fields: Vec<Ty>, packed: bool },
}

pub(super) struct Aggregate {
    pub shape: Shape,
    size: u64,
    align: u32,
    /// How many values of the IR it is, or `u64::MAX`.
    leaves: u64,
    /// For each field of a struct, its offset and how many leaves come before it.
    starts: Vec<(u64, u64)>,
}

/// Each reader works out for itself the named types that it meets.
#[derive(Default)]
pub(super) struct Types<'s> {
    aggregates: Vec<Aggregate>,
    by_shape: FxHashMap<Shape, u32>,
    named: FxHashMap<&'s [u8], Ty>,
}

/// The most values that one aggregate may be taken apart into.
const MAX_LEAVES: u64 = 1 << 16;

impl Parser<'_, '_> {
    #[inline]
    pub fn ty(&mut self) -> Result<Ty> {
        let word = self.lex.peek_word();
        let ty = match word {
            b"ptr" => Ty::Pointer(self.source.target.pointer),
            b"i32" => Ty::Value(Type::I32),
            b"i64" => Ty::Value(Type::I64),
            b"i8" => Ty::Value(Type::I8),
            b"i1" => Ty::Value(Type::I1),
            _ => return self.rare_type(),
        };
        self.lex.advance(word.len());
        if matches!(self.lex.peek(), b'a' | b'*') {
            self.after_type()?;
        }
        Ok(ty)
    }

    fn after_type(&mut self) -> Result<()> {
        if self.lex.eat_word("addrspace") {
            self.lex.expect(b'(')?;
            let at = self.lex.at();
            // Higher numbers name segments and pointers of other widths.
            if self.lex.number()? >= 256 {
                fail!(at, "this address space is not supported");
            }
            self.lex.expect(b')')?;
        }
        match self.lex.peek() {
            b'*' => Err(self
                .lex
                .fault("this IR is from an older LLVM, which had typed pointers")
                .help("upgrade it with `opt -S`")),
            _ => Ok(()),
        }
    }

    fn rare_type(&mut self) -> Result<Ty> {
        let start = self.lex;
        let ty = match self.lex.peek() {
            b'%' => self.named_type()?,
            b'[' | b'{' | b'<' => self.nested(Self::compound_type)?,
            _ => match self.lex.word() {
                b"void" => Ty::Void,
                b"double" => Ty::Value(Type::F64),
                b"float" => Ty::Value(Type::F32),
                b"half" => Ty::Value(Type::F16),
                b"fp128" => Ty::Value(Type::F128),
                b"x86_fp80" => Ty::Value(Type::F80),
                b"token" => Ty::TOKEN,
                word @ (b"bfloat" | b"ppc_fp128" | b"x86_amx" | b"target") => {
                    fail!(start.at(), "the type `{}` is not supported", lossy(word))
                }
                word => match word.strip_prefix(b"i").and_then(small_number) {
                    Some(bits) if (1..=Type::MAX_BITS.into()).contains(&bits) => Ty::Value(Type::int(bits as u32)),
                    Some(_) => fail!(start.at(), "an integer has 1 to {} bits", Type::MAX_BITS),
                    None => return Err(start.expected("a type")),
                },
            },
        };
        self.after_type().map(|()| ty)
    }

    fn named_type(&mut self) -> Result<Ty> {
        let (at, name) = (self.lex.at(), self.lex.name(b'%')?);
        if let Some(&ty) = self.types.named.get(name) {
            return Ok(ty);
        }
        let Some(&definition) = self.source.outline.types.get(name) else {
            fail!(at, "there is no type `%{}`", lossy(name))
        };
        let resume = std::mem::replace(&mut self.lex, Lexer::new(self.source.text, definition));
        let ty = match self.lex.eat_word("opaque") {
            true => self.aggregate(Shape::Struct { fields: Vec::new(), packed: false }, at)?,
            false => self.nested(Self::ty)?,
        };
        self.lex = resume;
        self.types.named.insert(name, ty);
        Ok(ty)
    }

    /// A type that values can have.
    #[inline]
    pub fn sized_type(&mut self) -> Result<Ty> {
        let at = self.lex.at();
        match self.ty()? {
            Ty::Void => fail!(at, "`void` cannot stand here"),
            ty => Ok(ty),
        }
    }

    fn compound_type(&mut self) -> Result<Ty> {
        let (at, angled) = (self.lex.at(), self.lex.eat(b'<'));
        let ty = if self.lex.eat(b'{') {
            let mut fields = Vec::new();
            self.list(b'}', |this| this.sized_type().map(|field| fields.push(field)))?;
            self.aggregate(Shape::Struct { fields, packed: angled }, at)?
        } else {
            if !angled {
                self.lex.expect(b'[')?;
            }
            if self.lex.eat_word("vscale") {
                fail!(at, "scalable vectors are not supported");
            }
            let count = self.lex.number()?;
            self.lex.expect_word("x")?;
            let element = self.sized_type()?;
            if !angled {
                return self.lex.expect(b']').and_then(|()| self.aggregate(Shape::Array(element, count), at));
            }
            let lanes = Some(count as u32);
            match element {
                _ if !(1..=Type::MAX_LANES.into()).contains(&count) => {
                    fail!(at, "a vector has 1 to {} lanes", Type::MAX_LANES)
                }
                Ty::Value(ty) if !ty.is_vector() && count * u64::from(ty.bits()) < 1 << 15 => {
                    Ty::Value(ty.with_lanes(lanes))
                }
                Ty::Pointer(ty) if !ty.is_vector() && count < 1 << 9 => Ty::Pointer(ty.with_lanes(lanes)),
                _ => fail!(at, "a vector holds integers, floats or pointers, and less than 4096 bytes"),
            }
        };
        if angled {
            self.lex.expect(b'>')?;
        }
        Ok(ty)
    }

    pub fn aggregate(&mut self, shape: Shape, at: u32) -> Result<Ty> {
        if let Some(&index) = self.types.by_shape.get(&shape) {
            return Ok(Ty::Aggregate(index));
        }
        let limited = |size: Option<u64>| {
            size.filter(|&size| size < 1 << 60).ok_or_else(|| Fault::new(at, "this type is too large"))
        };
        let mut new = Aggregate { shape: shape.clone(), size: 0, align: 1, leaves: 0, starts: Vec::new() };
        match &shape {
            &Shape::Array(element, count) => {
                new.size = limited(self.size_of(element).checked_mul(count))?;
                (new.align, new.leaves) = (self.align_of(element), self.leaf_count(element).saturating_mul(count));
            }
            Shape::Struct { fields, packed } => {
                for &field in fields {
                    let align = if *packed { 1 } else { self.align_of(field) };
                    let offset = new.size.next_multiple_of(align.into());
                    new.starts.push((offset, new.leaves));
                    new.size = limited(offset.checked_add(self.size_of(field)))?;
                    (new.align, new.leaves) = (new.align.max(align), new.leaves.saturating_add(self.leaf_count(field)));
                }
                new.size = new.size.next_multiple_of(new.align.into());
            }
        }
        let index = self.types.aggregates.len() as u32;
        self.types.aggregates.push(new);
        self.types.by_shape.insert(shape, index);
        Ok(Ty::Aggregate(index))
    }

    pub fn shape(&self, ty: Ty) -> Option<&Shape> {
        if let Ty::Aggregate(index) = ty { Some(&self.types.aggregates[index as usize].shape) } else { None }
    }

    pub fn align_of(&self, ty: Ty) -> u32 {
        match ty {
            Ty::Void => 1,
            Ty::Pointer(ty) if !ty.is_vector() => self.source.layout.pointer_alignment,
            Ty::Value(ty) | Ty::Pointer(ty) => self.source.layout.alignment(ty),
            Ty::Aggregate(index) => self.types.aggregates[index as usize].align,
        }
    }

    /// The distance between two of them in an array.
    #[inline]
    pub fn size_of(&self, ty: Ty) -> u64 {
        match ty {
            Ty::Void => 0,
            Ty::Value(Type::I8) => 1,
            Ty::Value(value) | Ty::Pointer(value) => value.bytes().next_multiple_of(self.align_of(ty)).into(),
            Ty::Aggregate(index) => self.types.aggregates[index as usize].size,
        }
    }

    pub fn leaf_count(&self, ty: Ty) -> u64 {
        match ty {
            Ty::Void => 0,
            Ty::Aggregate(index) => self.types.aggregates[index as usize].leaves,
            _ => 1,
        }
    }

    /// The type of a field or an element, its offset, and how many leaves come before it.
    pub fn member(&self, ty: Ty, index: u64) -> Option<(Ty, u64, u64)> {
        let Ty::Aggregate(aggregate) = ty else { return None };
        let aggregate = &self.types.aggregates[aggregate as usize];
        match &aggregate.shape {
            &Shape::Array(element, count) => (index < count)
                .then(|| (element, index * self.size_of(element), index.saturating_mul(self.leaf_count(element)))),
            Shape::Struct { fields, .. } => {
                aggregate.starts.get(index as usize).map(|&(offset, leaves)| (fields[index as usize], offset, leaves))
            }
        }
    }

    /// The values of the IR that a value of this type is, each with its offset.
    pub fn leaves(&self, ty: Ty, at: u32) -> Result<smallvec::SmallVec<[(Type, u64); 2]>> {
        if self.leaf_count(ty) > MAX_LEAVES {
            fail!(at, "a value with more than {MAX_LEAVES} scalars in it is not supported");
        }
        Ok(match ty {
            Ty::Value(ty) | Ty::Pointer(ty) => smallvec::smallvec![(ty, 0)],
            _ if self.leaf_count(ty) == 0 => Default::default(),
            _ => {
                let mut all = smallvec::SmallVec::new();
                for (member, start, _) in (0..).map_while(|index| self.member(ty, index)) {
                    all.extend(self.leaves(member, at)?.into_iter().map(|(leaf, offset)| (leaf, start + offset)));
                }
                all
            }
        })
    }

    pub fn show(&self, ty: Ty) -> String {
        match (ty, self.shape(ty)) {
            (Ty::TOKEN, _) => "token".to_owned(),
            (Ty::Value(ty), _) => ty.to_string(),
            (Ty::Pointer(ty), _) => ty.lanes().map_or("ptr".to_owned(), |lanes| format!("<{lanes} x ptr>")),
            (_, Some(&Shape::Array(element, count))) => format!("[{count} x {}]", self.show(element)),
            (_, Some(Shape::Struct { .. })) if self.leaf_count(ty) > 16 => "{ ... }".to_owned(),
            (_, Some(Shape::Struct { fields, .. })) => {
                format!("{{ {} }}", fields.iter().map(|&field| self.show(field)).collect::<Vec<_>>().join(", "))
            }
            _ => "void".to_owned(),
        }
    }
}
