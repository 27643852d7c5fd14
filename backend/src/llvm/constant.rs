//! Constants, for data and for operands alike.
//!
//! A constant is never built as a tree. Its pieces go to a sink as they are read, so a large array needs no memory.

use super::glance::Glance;
use super::lexer::unescape;
use super::number;
use super::outline::block_address;
use super::parser::Parser;
use super::scalar::{Lanes, Scalar};
use super::types::{Shape, Ty};
use crate::error::{Result, fail};
use crate::ir::Type;
use crate::ir::module::GlobalId;
use smallvec::smallvec;
use std::borrow::Cow;

/// A part of a constant.
pub(super) enum Piece<'a> {
    Zero(Ty),
    Undefined(Ty),
    Bytes(Cow<'a, [u8]>),
    /// A scalar, or the lanes of a vector.
    Value(Type, &'a [Scalar]),
}

/// Takes the pieces of a constant in order, each with its offset.
pub(super) type Sink<'a, 's, 'u> = dyn FnMut(&Parser<'s, 'u>, u64, Piece<'_>) -> Result<()> + 'a;

/// Gives the pieces of one constant to a sink, from the text or from bitcode.
pub(super) trait ReadConstant<'s: 'u, 'u>:
    FnOnce(&mut Parser<'s, 'u>, &mut Sink<'_, 's, 'u>) -> Result<()>
{
}

impl<'s: 'u, 'u, F: FnOnce(&mut Parser<'s, 'u>, &mut Sink<'_, 's, 'u>) -> Result<()>> ReadConstant<'s, 'u> for F {}

impl<'s, 'u> Parser<'s, 'u> {
    /// Reads a constant of this type, which lies at `offset` in the whole.
    pub fn constant(&mut self, ty: Ty, offset: u64, sink: &mut Sink<'_, 's, 'u>) -> Result<()> {
        if self.lex.eat_word("zeroinitializer") {
            return sink(self, offset, Piece::Zero(ty));
        }
        if self.lex.eat_word("undef") || self.lex.eat_word("poison") {
            return sink(self, offset, Piece::Undefined(ty));
        }
        let Some(value) = ty.single() else {
            return self.nested(|this| this.aggregate_constant(ty, offset, sink));
        };
        let lanes = self.lanes(ty, value)?;
        sink(self, offset, Piece::Value(value, &lanes))
    }

    /// A constant of the type `ty`, whose values are of the type `value`.
    pub fn lanes(&mut self, ty: Ty, value: Type) -> Result<Lanes> {
        let Some(count) = value.lanes() else { return Ok(smallvec![self.scalar(ty)?]) };
        let element = ty.with_lanes(None);
        let at = self.lex.at();
        let mut lanes = Lanes::new();
        if matches!(self.lex.peek_word(), b"zeroinitializer" | b"undef" | b"poison") {
            lanes.resize(count as usize, self.scalar(element)?);
        } else if self.lex.eat_word("splat") {
            self.lex.expect(b'(')?;
            self.expect_type(element)?;
            lanes.resize(count as usize, self.scalar(element)?);
            self.lex.expect(b')')?;
        } else if self.lex.eat(b'<') {
            self.list(b'>', |this| {
                this.expect_type(element)?;
                lanes.push(this.scalar(element)?);
                Ok(())
            })?;
        } else {
            return self.expression(ty, value);
        }
        if lanes.len() != count as usize {
            fail!(at, "this vector has {} lanes, and its type {count}", lanes.len());
        }
        Ok(lanes)
    }

    fn aggregate_constant(&mut self, ty: Ty, offset: u64, sink: &mut Sink<'_, 's, 'u>) -> Result<()> {
        let at = self.lex.at();
        match self.types.shape(ty) {
            Some(&Shape::Array(Ty::Value(Type::I8), count)) if self.lex.rest().starts_with(b"c\"") => {
                self.lex.advance(1);
                let bytes = unescape(self.lex.string()?);
                if bytes.len() as u64 != count {
                    fail!(at, "this string has {} bytes, and its type {count}", bytes.len());
                }
                sink(self, offset, Piece::Bytes(bytes))
            }
            Some(Shape::Struct { packed: true, .. }) => {
                self.lex.expect(b'<')?;
                self.members(ty, *b"{}", offset, at, sink)?;
                self.lex.expect(b'>')
            }
            Some(Shape::Struct { .. }) => self.members(ty, *b"{}", offset, at, sink),
            _ => self.members(ty, *b"[]", offset, at, sink),
        }
    }

    /// Reads all the members of an aggregate, each with its type, between two brackets.
    fn members(
        &mut self,
        ty: Ty,
        [open, close]: [u8; 2],
        offset: u64,
        at: u32,
        sink: &mut Sink<'_, 's, 'u>,
    ) -> Result<()> {
        self.lex.expect(open)?;
        let mut index = 0;
        self.list(close, |this| {
            let Some(member) = this.types.member(ty, index) else {
                fail!(this.lex.at(), "the type has no room for this")
            };
            index += 1;
            if let Some((int, number)) = this.usual_integer(member.ty) {
                let scalar = Scalar::number(smallvec![number as u64]);
                return sink(this, offset + member.offset, Piece::Value(int, &[scalar]));
            }
            this.expect_type(member.ty)?;
            this.constant(member.ty, offset + member.offset, sink)
        })?;
        if self.types.member(ty, index).is_some() {
            fail!(at, "this has fewer members than its type");
        }
        Ok(())
    }

    /// Reads a type and a small number, if the type is `wanted`, an integer of one word. Tables are full of those.
    #[inline]
    fn usual_integer(&mut self, wanted: Ty) -> Option<(Type, i64)> {
        let mut text = self.lex.glance();
        let (ty, int) = self.usual_type(&mut text)?;
        text.expect(b" ")?;
        let sign = if text.eat(b"-") { -1 } else { 1 };
        let number = text.long_number().filter(|_| ty == wanted && ty.is_integer() && int.bits() <= 64)?;
        self.lex.resume(text);
        Some((int, sign * i64::from(number)))
    }

    /// Reads `@name`, or a few bytes past that as the optimiser spells it.
    pub fn usual_address(&self, text: &mut Glance<'s>) -> Option<(GlobalId, i64)> {
        let has_offset = text.peek() == b'g' && text.eat(b"getelementptr inbounds nuw (i8, ptr ");
        text.expect(b"@")?;
        let global = *self.source.outline.global_ids.get(&text.name()?)?;
        if !has_offset {
            return Some((global, 0));
        }
        if !text.eat(b", i64 ") {
            text.expect(b", i32 ")?;
        }
        let offset = text.number()?;
        text.expect(b")")?;
        Some((global, self.pointer.normalize(offset.into())))
    }

    /// Reads `@name`.
    pub fn global(&mut self) -> Result<GlobalId> {
        let at = self.lex.at();
        let name = self.lex.identifier(b'@')?;
        match self.source.outline.global_ids.get(&name) {
            Some(&global) => Ok(global),
            None => fail!(at, "`@{name}` is not declared"),
        }
    }

    /// Reads a constant of a type that is no aggregate and no vector.
    pub fn scalar(&mut self, ty: Ty) -> Result<Scalar> {
        let start = self.lex;
        let Some(value) = ty.single().filter(|value| !value.is_vector()) else {
            return Err(start.expected("a scalar constant"));
        };
        let is_pointer = ty == self.pointer_type();
        match self.lex.peek() {
            b'@' if is_pointer => return self.global().map(Scalar::address),
            b'0'..=b'9' | b'-' | b'+' if value.is_float() => {
                return number::float(&mut self.lex, ty).map(Scalar::number);
            }
            b'0'..=b'9' | b'-' if !is_pointer => return number::integer(&mut self.lex, value).map(Scalar::number),
            b'u' | b's' if ty.is_integer() && self.lex.rest()[1..].starts_with(b"0x") => {
                return number::hexadecimal(&mut self.lex, value).map(Scalar::number);
            }
            _ => {}
        }
        match self.lex.word() {
            b"null" if is_pointer => Ok(Scalar::number(number::zero(value))),
            b"zeroinitializer" => Ok(Scalar::number(number::zero(value))),
            b"undef" | b"poison" => Ok(Scalar::undefined(number::zero(value))),
            b"true" if value == Type::I1 => Ok(Scalar::number(smallvec![1])),
            b"false" if value == Type::I1 => Ok(Scalar::number(smallvec![0])),
            b"dso_local_equivalent" if is_pointer => {
                Ok(Scalar { is_equivalent: true, ..Scalar::address(self.global()?) })
            }
            b"no_cfi" if is_pointer => self.global().map(Scalar::address),
            b"blockaddress" if is_pointer => self.block_symbol(start.at()).map(Scalar::address),
            _ => {
                self.lex = start;
                Ok(self.expression(ty, value)?.swap_remove(0))
            }
        }
    }

    /// Reads what follows `blockaddress`, and gives the symbol that the outline made for it.
    fn block_symbol(&mut self, at: u32) -> Result<GlobalId> {
        let (function, block) = block_address(&mut self.lex)?;
        let outline = &self.source.outline;
        let labels = outline.global_ids.get(&function).and_then(|function| outline.labels.get(function));
        match labels.into_iter().flatten().find(|label| label.block == block) {
            Some(label) => Ok(label.symbol),
            None => fail!(at, "`@{function}` is not declared"),
        }
    }
}
