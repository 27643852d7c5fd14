//! Reads types.

use super::glance::{Glance, Words, is_word};
use super::lexer::{lossy, small_number};
use super::parser::Parser;
use super::types::{Shape, Ty};
use crate::error::{Fault, Result, fail};
use crate::ir::Type;
use std::hint::select_unpredictable;

/// Address spaces below this are all taken for the ordinary one. Higher numbers name segments and pointers of other
/// widths.
const FIRST_SPECIAL_SPACE: u64 = 256;

/// A vector has fewer bits than this: 4096 bytes.
const VECTOR_BITS_LIMIT: u64 = 1 << 15;

/// The same bound for pointers, taken at their widest so that it does not depend on the target.
const POINTER_LANES_LIMIT: u64 = VECTOR_BITS_LIMIT / 64;

/// It stands for `ptr`, whose width is the target's.
const POINTER: Type = Type::VOID;

static USUAL_TYPES: Words<Type> = Words::new(&[
    ("ptr", POINTER),
    ("i1", Type::I1),
    ("i8", Type::I8),
    ("i16", Type::I16),
    ("i32", Type::I32),
    ("i64", Type::I64),
    ("i128", Type::I128),
    ("float", Type::F32),
    ("double", Type::F64),
]);

impl Parser<'_, '_> {
    /// One of the commonest types, and that of its value in the IR. The caller must see that its word ends there.
    #[inline(always)]
    pub fn usual_type(&self, text: &mut Glance<'_>) -> Option<(Ty, Type)> {
        let single = text.one_of(&USUAL_TYPES)?;
        let pointer = (self.pointer_type(), self.pointer);
        Some(select_unpredictable(single == POINTER, pointer, (Ty::Value(single), single)))
    }

    /// Reads any type.
    #[inline(never)]
    pub fn ty(&mut self) -> Result<Ty> {
        let mut text = self.lex.glance();
        let Some((ty, _)) = self.usual_type(&mut text).filter(|_| !is_word(text.peek())) else {
            return self.rare_type();
        };
        self.lex.resume(text);
        if matches!(self.lex.peek(), b'a' | b'*') {
            self.after_type()?;
        }
        Ok(ty)
    }

    /// Passes an address space, and refuses the `*` of a typed pointer.
    fn after_type(&mut self) -> Result<()> {
        if self.lex.eat_word("addrspace") {
            self.lex.expect(b'(')?;
            let at = self.lex.at();
            let space = self.lex.number()?;
            if space >= FIRST_SPECIAL_SPACE {
                fail!(at, "this address space is not supported");
            } else if !self.source.layout.is_ordinary(space) {
                fail!(at, "the data layout gives this address space pointers of its own, which is not supported");
            }
            self.lex.expect(b')')?;
        }
        if self.lex.peek() == b'*' {
            let fault = self.lex.fault("this IR is from an older LLVM, which had typed pointers");
            return Err(fault.help("upgrade it with `opt -S`"));
        }
        Ok(())
    }

    fn rare_type(&mut self) -> Result<Ty> {
        let start = self.lex;
        let ty = match self.lex.peek() {
            b'%' => self.named_type()?,
            b'[' | b'{' | b'<' => self.nested(Self::compound_type)?,
            _ => match self.lex.word() {
                b"void" => Ty::Void,
                b"ptr" => self.pointer_type(),
                b"double" => Ty::Value(Type::F64),
                b"float" => Ty::Value(Type::F32),
                b"half" => Ty::Value(Type::F16),
                b"bfloat" => Ty::Bfloat(Type::F16),
                b"fp128" => Ty::Value(Type::F128),
                b"x86_fp80" => Ty::Value(Type::F80),
                b"token" => Ty::TOKEN,
                word @ (b"ppc_fp128" | b"x86_amx" | b"target") => {
                    fail!(start.at(), "the type `{}` is not supported", lossy(word))
                }
                word => match word.strip_prefix(b"i").and_then(small_number) {
                    Some(bits) if (1..=Type::MAX_BITS.into()).contains(&bits) => Ty::Value(Type::int(bits as u32)),
                    Some(_) => fail!(start.at(), "an integer has 1 to {} bits", Type::MAX_BITS),
                    None => return Err(start.expected("a type")),
                },
            },
        };
        self.after_type()?;
        Ok(ty)
    }

    /// Reads `%name`, and at its first use its definition. One that holds itself meets the limit on nesting.
    fn named_type(&mut self) -> Result<Ty> {
        let at = self.lex.at();
        let name = self.lex.identifier(b'%')?;
        let Some(&definition) = self.source.outline.types.get(&name) else { fail!(at, "there is no type `%{name}`") };
        if let Some(&ty) = self.named_types.get(&definition) {
            return Ok(ty);
        }
        let resume = self.jump(definition);
        let ty = if self.lex.eat_word("opaque") {
            self.types.aggregate(Shape::Struct { fields: Vec::new(), packed: false }, at)?
        } else {
            self.nested(Self::ty)?
        };
        self.lex = resume;
        self.named_types.insert(definition, ty);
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

    /// Reads a type that must be this one.
    #[inline]
    pub fn expect_type(&mut self, wanted: Ty) -> Result<()> {
        let at = self.lex.at();
        let found = self.ty()?;
        if found != wanted {
            fail!(at, "expected the type `{}`, found `{}`", self.types.show(wanted), self.types.show(found));
        }
        Ok(())
    }

    /// A struct, an array or a vector.
    fn compound_type(&mut self) -> Result<Ty> {
        let at = self.lex.at();
        if !self.lex.eat(b'<') {
            return if self.lex.eat(b'{') { self.struct_type(false, at) } else { self.array_type(at) };
        }
        let ty = if self.lex.eat(b'{') { self.struct_type(true, at)? } else { self.vector_type(at)? };
        self.lex.expect(b'>')?;
        Ok(ty)
    }

    /// Reads from after the opening brace.
    fn struct_type(&mut self, packed: bool, at: u32) -> Result<Ty> {
        let mut fields = Vec::new();
        self.list(b'}', |this| {
            fields.push(this.sized_type()?);
            Ok(())
        })?;
        self.types.aggregate(Shape::Struct { fields, packed }, at)
    }

    fn array_type(&mut self, at: u32) -> Result<Ty> {
        self.lex.expect(b'[')?;
        let (count, element) = self.count_and_element(at)?;
        self.lex.expect(b']')?;
        self.types.aggregate(Shape::Array(element, count), at)
    }

    /// Reads what stands between the angles.
    fn vector_type(&mut self, at: u32) -> Result<Ty> {
        let (count, element) = self.count_and_element(at)?;
        if !(1..=Type::MAX_LANES.into()).contains(&count) {
            fail!(at, "a vector has 1 to {} lanes", Type::MAX_LANES);
        }
        let is_possible = match element {
            Ty::Value(ty) | Ty::Bfloat(ty) => !ty.is_vector() && count * u64::from(ty.bits()) < VECTOR_BITS_LIMIT,
            Ty::Pointer(ty) => !ty.is_vector() && count < POINTER_LANES_LIMIT,
            Ty::Void | Ty::Aggregate(_) => false,
        };
        if !is_possible {
            fail!(at, "a vector holds integers, floats or pointers, and less than 4096 bytes");
        }
        Ok(element.with_lanes(Some(count as u32)))
    }

    /// Reads `4 x i32`.
    fn count_and_element(&mut self, at: u32) -> Result<(u64, Ty)> {
        if self.lex.eat_word("vscale") {
            let fault = Fault::new(at, "scalable vectors are not supported");
            let owner = self.source.target.optional.absent.iter().find(|extension| extension.has_scalable_vectors);
            return Err(match owner {
                Some(owner) => fault.help(format!("they belong to {}", owner.name)),
                None => fault,
            });
        }
        let count = self.lex.number()?;
        self.lex.expect_word("x")?;
        Ok((count, self.sized_type()?))
    }
}
