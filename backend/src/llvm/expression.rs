//! Constant expressions, which are worked out lane by lane as they are read.

use super::parser::Parser;
use super::scalar::{Lanes, Scalar};
use super::types::{Shape, Ty};
use crate::error::{Result, fail};
use crate::ir::Type;
use crate::ir::module::GlobalId;
use smallvec::smallvec;

/// What one index of `getelementptr` does: it adds `offset + index * stride`, of which one part is 0.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The type that the next index goes into.
    pub ty: Ty,
    pub offset: u64,
    pub stride: u64,
}

impl Step {
    /// The bytes that it adds for this index.
    pub fn distance(self, index: i64) -> u64 {
        self.offset.wrapping_add(self.stride.wrapping_mul(index as u64))
    }
}

impl Parser<'_, '_> {
    /// Reads an expression of the type `ty`, whose values are of the type `value`.
    pub fn expression(&mut self, ty: Ty, value: Type) -> Result<Lanes> {
        if let Some(lanes) = self.named_lanes(ty)? {
            return Ok(lanes);
        }
        let start = self.lex;
        match self.lex.word() {
            b"getelementptr" if matches!(ty, Ty::Pointer(_)) => {
                self.nested(|this| this.constant_address(lane_count(value)))
            }
            word if is_constant_operator(word, value) => {
                self.nested(|this| this.constant_arithmetic(word, ty, value, start.at()))
            }
            _ => Err(start.expected(&format!("a value of type `{}`", self.types.show(ty)))),
        }
    }

    fn typed_lanes(&mut self, count: usize) -> Result<(Type, Lanes)> {
        let at = self.lex.at();
        let ty = self.ty()?;
        self.spread(ty, count, at, |this, value| this.lanes(ty, value))
    }

    /// An operand of an expression with `count` lanes, and the type of each. A scalar stands in every lane.
    pub fn spread(
        &mut self,
        ty: Ty,
        count: usize,
        at: u32,
        read: impl FnOnce(&mut Self, Type) -> Result<Lanes>,
    ) -> Result<(Type, Lanes)> {
        let Some(value) = ty.single() else { fail!(at, "expected a scalar or a vector") };
        if value.lanes().is_some_and(|lanes| lanes as usize != count) {
            fail!(at, "a constant expression that changes the number of lanes is not supported");
        }
        let mut lanes = read(self, value)?;
        lanes.resize(count, lanes[0].clone());
        Ok((value.element(), lanes))
    }

    /// Reads the rest of a cast, or of an operation on two operands.
    fn constant_arithmetic(&mut self, operator: &[u8], ty: Ty, value: Type, at: u32) -> Result<Lanes> {
        while self.lex.eat_word("nuw") || self.lex.eat_word("nsw") {}
        self.lex.expect(b'(')?;
        let (from, mut lanes) = self.typed_lanes(lane_count(value))?;
        if self.lex.eat_word("to") {
            self.expect_type(ty)?;
            cast_lanes(operator, &mut lanes, from, value, at)?;
        } else {
            self.lex.expect(b',')?;
            self.expect_type(ty)?;
            for (left, right) in lanes.iter_mut().zip(self.lanes(ty, value)?) {
                *left = combine(operator, left, &right, at)?;
            }
        }
        self.lex.expect(b')')?;
        Ok(lanes)
    }

    /// Reads the rest of a `getelementptr` with `count` lanes.
    fn constant_address(&mut self, count: usize) -> Result<Lanes> {
        while matches!(self.lex.peek_word(), b"inbounds" | b"nuw" | b"nusw" | b"inrange") {
            if self.lex.word() == b"inrange" {
                self.lex.skip()?;
            }
        }
        self.lex.expect(b'(')?;
        let mut ty = self.sized_type()?;
        self.lex.expect(b',')?;
        let (_, mut addresses) = self.typed_lanes(count)?;
        let mut is_first = true;
        while self.lex.eat(b',') {
            let at = self.lex.at();
            let indices = self.typed_lanes(count)?;
            ty = self.add_constant_index(&mut addresses, ty, is_first, indices, at)?;
            is_first = false;
        }
        self.lex.expect(b')')?;
        Ok(addresses)
    }

    /// Moves each address by its lane of an index into `ty`, and gives the type that the next index goes into.
    pub fn add_constant_index(
        &self,
        addresses: &mut Lanes,
        ty: Ty,
        is_first: bool,
        (index_type, indices): (Type, Lanes),
        at: u32,
    ) -> Result<Ty> {
        let mut inner = ty;
        for (address, index) in addresses.iter_mut().zip(indices) {
            if index.has_symbols() {
                fail!(at, "an address as a constant index is not supported");
            }
            let index = index_type.signed(index.words[0] as i64);
            let step = self.index_step(ty, is_first, Some(index), at)?;
            address.words[0] = address.words[0].wrapping_add(step.distance(index));
            inner = step.ty;
        }
        Ok(inner)
    }

    /// Follows one index of `getelementptr` into `ty`. The first steps over whole values of that type.
    #[inline]
    pub fn index_step(&self, ty: Ty, is_first: bool, index: Option<i64>, at: u32) -> Result<Step> {
        let element = if is_first {
            ty
        } else if let Some(&Shape::Array(element, _)) = self.types.shape(ty) {
            element
        } else if ty.single().is_some_and(|value| value.is_vector()) {
            ty.with_lanes(None)
        } else {
            let Some(field) = index.and_then(|index| self.types.member(ty, index as u64)) else {
                fail!(at, "`{}` has no such field", self.types.show(ty))
            };
            return Ok(Step { ty: field.ty, offset: field.offset, stride: 0 });
        };
        Ok(Step { ty: element, offset: 0, stride: self.types.size_of(element) })
    }
}

/// Whether a cast or an operation on two operands can give a constant of this type. They are worked out in one word.
#[rustfmt::skip]
pub(super) fn is_constant_operator(operator: &[u8], result: Type) -> bool {
    result.element_bits() <= 64 && matches!(operator,
        b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" | b"trunc" | b"bitcast" | b"addrspacecast" | b"add" | b"sub" | b"xor")
}

/// Turns lanes of the type `from` into those of a `to`.
pub(super) fn cast_lanes(operator: &[u8], lanes: &mut Lanes, from: Type, to: Type, at: u32) -> Result<()> {
    if operator == b"bitcast" && to.element_bits() != from.bits() {
        fail!(at, "a constant expression that changes the number of lanes is not supported");
    }
    for lane in lanes {
        if lane.mixed.is_some() && to.element_bits() > from.bits() {
            fail!(at, "this constant expression is not supported");
        }
        lane.words.truncate(1);
        // A number is extended with zeros. Whoever uses it cuts it to its type.
        if lane.plus.is_none() {
            lane.words[0] = from.unsigned(lane.words[0] as i64);
        }
    }
    Ok(())
}

pub(super) fn lane_count(ty: Type) -> usize {
    ty.lanes().unwrap_or(1) as usize
}

/// One lane of `add`, `sub` or `xor`.
pub(super) fn combine(operator: &[u8], left: &Scalar, right: &Scalar, at: u32) -> Result<Scalar> {
    let word = match operator {
        b"add" => left.words[0].wrapping_add(right.words[0]),
        b"sub" => left.words[0].wrapping_sub(right.words[0]),
        b"xor" if !left.has_symbols() && !right.has_symbols() => left.words[0] ^ right.words[0],
        b"xor" => {
            let mixed = Some(Box::new([left.clone(), right.clone()]));
            return Ok(Scalar { mixed, ..Scalar::number(smallvec![0]) });
        }
        _ => fail!(at, "this constant expression is not supported"),
    };
    // The symbols that the right operand adds and takes away.
    let (plus, minus) = match operator {
        b"add" => (right.plus, right.minus),
        b"sub" => (right.minus, right.plus),
        _ => (None, None),
    };
    let (left_plus, minus) = cancel(left.plus, minus);
    let (plus, left_minus) = cancel(plus, left.minus);
    let has_spare_mixture = right.mixed.is_some() && (left.mixed.is_some() || operator == b"sub");
    if has_spare_mixture || (left_plus.is_some() && plus.is_some()) || (left_minus.is_some() && minus.is_some()) {
        fail!(at, "a sum of addresses is not supported as a constant");
    }
    let is_equivalent =
        left_plus.is_some() && left.is_equivalent || operator == b"add" && plus.is_some() && right.is_equivalent;
    let mixed = left.mixed.clone().or_else(|| right.mixed.clone());
    let number = Scalar::number(smallvec![word]);
    Ok(Scalar { plus: left_plus.or(plus), minus: left_minus.or(minus), is_equivalent, mixed, ..number })
}

/// A symbol that is added and one that is taken away, or neither if they are the same.
fn cancel(plus: Option<GlobalId>, minus: Option<GlobalId>) -> (Option<GlobalId>, Option<GlobalId>) {
    if plus == minus { (None, None) } else { (plus, minus) }
}
