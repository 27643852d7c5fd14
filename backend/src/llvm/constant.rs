//! Constants and constant expressions, for data and for operands alike.

use super::Parser;
use super::lexer::{lossy, small_number, unescape};
use super::outline::block_address;
use super::types::{Shape, Ty};
use crate::error::{Result, fail};
use crate::ir::Type;
use crate::ir::module::GlobalId;
use smallvec::{SmallVec, smallvec};
use std::borrow::Cow;

/// A number, plus the address of one symbol, less that of another.
#[derive(Clone)]
pub(super) struct Scalar {
    /// Least significant first, and enough for its type.
    pub words: SmallVec<[u64; 2]>,
    pub plus: Option<GlobalId>,
    pub minus: Option<GlobalId>,
}

impl Scalar {
    fn number(word: u64) -> Self {
        Self { words: smallvec![word], plus: None, minus: None }
    }
}

/// The lanes of a vector, or a scalar as one lane.
type Lanes = SmallVec<[Scalar; 1]>;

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

impl<'s, 'u> Parser<'s, 'u> {
    pub fn constant(&mut self, ty: Ty, offset: u64, sink: &mut Sink<'_, 's, 'u>) -> Result<()> {
        if self.lex.eat_word("zeroinitializer") {
            return sink(self, offset, Piece::Zero(ty));
        }
        if self.lex.eat_word("undef") || self.lex.eat_word("poison") {
            return sink(self, offset, Piece::Undefined(ty));
        }
        let (Ty::Value(value) | Ty::Pointer(value)) = ty else {
            return self.nested(|this| this.aggregate_constant(ty, offset, sink));
        };
        let lanes = self.lanes(ty, value)?;
        sink(self, offset, Piece::Value(value, &lanes))
    }

    /// A constant of the type `ty`, whose values are of the type `value`.
    fn lanes(&mut self, ty: Ty, value: Type) -> Result<Lanes> {
        let Some(count) = value.lanes() else { return Ok(smallvec![self.scalar(ty)?]) };
        let element = if let Ty::Pointer(_) = ty { Ty::Pointer(value.element()) } else { Ty::Value(value.element()) };
        let (at, mut lanes) = (self.lex.at(), Lanes::new());
        if matches!(self.lex.peek_word(), b"zeroinitializer" | b"undef" | b"poison") {
            lanes.resize(count as usize, self.scalar(element)?);
        } else if self.lex.eat_word("splat") {
            self.lex.expect(b'(')?;
            self.expect_type(element)?;
            lanes.resize(count as usize, self.scalar(element)?);
            self.lex.expect(b')')?;
        } else if self.lex.eat(b'<') {
            self.list(b'>', |this| {
                this.expect_type(element).and_then(|()| this.scalar(element)).map(|lane| lanes.push(lane))
            })?;
        } else {
            return self.expression(ty, value);
        }
        if lanes.len() != count as usize {
            fail!(at, "this vector has {} lanes, and its type {count}", lanes.len());
        }
        Ok(lanes)
    }

    #[inline]
    pub fn expect_type(&mut self, wanted: Ty) -> Result<()> {
        let (at, found) = (self.lex.at(), self.ty()?);
        if found != wanted {
            fail!(at, "expected the type `{}`, found `{}`", self.show(wanted), self.show(found));
        }
        Ok(())
    }

    fn aggregate_constant(&mut self, ty: Ty, offset: u64, sink: &mut Sink<'_, 's, 'u>) -> Result<()> {
        let at = self.lex.at();
        let (open, close, packed) = match self.shape(ty) {
            Some(&Shape::Array(Ty::Value(Type::I8), count)) if self.lex.rest().starts_with(b"c\"") => {
                self.lex.advance(1);
                let bytes = unescape(self.lex.string()?);
                if bytes.len() as u64 != count {
                    fail!(at, "this string has {} bytes, and its type {count}", bytes.len());
                }
                return sink(self, offset, Piece::Bytes(bytes));
            }
            Some(&Shape::Struct { packed, .. }) => (b'{', b'}', packed),
            _ => (b'[', b']', false),
        };
        if packed {
            self.lex.expect(b'<')?;
        }
        self.lex.expect(open)?;
        let mut index = 0;
        self.list(close, |this| {
            let Some((member, start, _)) = this.member(ty, index) else {
                fail!(this.lex.at(), "the type has no room for this")
            };
            index += 1;
            this.expect_type(member)?;
            this.constant(member, offset + start, sink)
        })?;
        if self.member(ty, index).is_some() {
            fail!(at, "this has fewer members than its type");
        }
        if packed { self.lex.expect(b'>') } else { Ok(()) }
    }

    pub fn global(&mut self) -> Result<GlobalId> {
        let (at, name) = (self.lex.at(), self.lex.name(b'@')?);
        match self.source.outline.global_ids.get(name) {
            Some(&global) => Ok(global),
            None => fail!(at, "`@{}` is not declared", lossy(name)),
        }
    }

    pub fn scalar(&mut self, ty: Ty) -> Result<Scalar> {
        let (start, pointer) = (self.lex, Ty::Pointer(self.source.target.pointer));
        let (Ty::Value(value) | Ty::Pointer(value)) = ty else { return Err(start.expected("a scalar constant")) };
        let address = |global| Scalar { plus: Some(global), ..Scalar::number(0) };
        match self.lex.peek() {
            _ if value.is_vector() => return Err(start.expected("a scalar constant")),
            b'@' if ty == pointer => return self.global().map(address),
            b'0'..=b'9' | b'-' | b'+' if value.is_float() => return self.float(value),
            b'0'..=b'9' | b'-' if ty != pointer => return self.integer(value),
            _ => {}
        }
        let zero = || Scalar { words: smallvec![0; value.bits().div_ceil(64) as usize], ..Scalar::number(0) };
        match self.lex.word() {
            b"null" if ty == pointer => Ok(zero()),
            b"zeroinitializer" | b"undef" | b"poison" => Ok(zero()),
            word @ (b"true" | b"false") if value == Type::I1 => Ok(Scalar::number((word == b"true").into())),
            b"dso_local_equivalent" | b"no_cfi" if ty == pointer => self.global().map(address),
            b"blockaddress" if ty == pointer => {
                let (function, block) = block_address(&mut self.lex)?;
                let outline = &self.source.outline;
                let labels = outline.global_ids.get(function).and_then(|function| outline.labels.get(function));
                match labels.into_iter().flatten().find(|label| label.block == block) {
                    Some(label) => Ok(address(label.symbol)),
                    None => fail!(start.at(), "`@{}` is not declared", lossy(function)),
                }
            }
            _ => {
                self.lex = start;
                Ok(self.expression(ty, value)?.swap_remove(0))
            }
        }
    }

    fn expression(&mut self, ty: Ty, value: Type) -> Result<Lanes> {
        let (start, count) = (self.lex, value.lanes().unwrap_or(1) as usize);
        match self.lex.word() {
            b"getelementptr" if matches!(ty, Ty::Pointer(_)) => self.nested(|this| this.constant_address(count)),
            word @ (b"ptrtoint" | b"ptrtoaddr" | b"inttoptr" | b"trunc" | b"bitcast" | b"addrspacecast" | b"add"
            | b"sub" | b"xor")
                if value.element_bits() <= 64 =>
            {
                self.nested(|this| this.constant_arithmetic(word, ty, value, start.at()))
            }
            _ => Err(start.expected(&format!("a value of type `{}`", self.show(ty)))),
        }
    }

    fn integer(&mut self, ty: Type) -> Result<Scalar> {
        let (start, word) = (self.lex, self.lex.word());
        let digits = word.strip_prefix(b"-").unwrap_or(word);
        if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) || digits.len() > Type::MAX_BITS as usize {
            return Err(start.expected("an integer"));
        }
        let mut words: SmallVec<[u64; 2]> = smallvec![0; ty.bits().div_ceil(64) as usize];
        for chunk in digits.chunks(19) {
            let mut carry = u128::from(small_number(chunk).unwrap_or(0));
            for word in &mut words {
                carry += u128::from(*word) * 10u128.pow(chunk.len() as u32);
                (*word, carry) = (carry as u64, carry >> 64);
            }
        }
        if digits.len() != word.len() {
            let mut carry = true;
            words.iter_mut().for_each(|word| (*word, carry) = (!*word).overflowing_add(carry.into()));
        }
        Ok(Scalar { words, plus: None, minus: None })
    }

    fn float(&mut self, ty: Type) -> Result<Scalar> {
        let (start, rest) = (self.lex, self.lex.rest());
        let length =
            rest.iter().position(|byte| !byte.is_ascii_alphanumeric() && !b".+-".contains(byte)).unwrap_or(rest.len());
        let text = &*lossy(&rest[..length]);
        self.lex.advance(length);
        let hex = |prefix: &str| text.strip_prefix(prefix).and_then(|digits| u128::from_str_radix(digits, 16).ok());
        let double =
            || hex("0x").and_then(|bits| u64::try_from(bits).ok()).or_else(|| text.parse().ok().map(f64::to_bits));
        let bits = match ty {
            Type::F16 => hex("0xH").or_else(|| narrow(double()?, 5, 10).map(u128::from)),
            Type::F32 => double().and_then(|bits| narrow(bits, 8, 23)).map(u128::from),
            Type::F64 => double().map(u128::from),
            Type::F80 => hex("0xK"),
            _ => hex("0xL").map(|bits| bits.rotate_left(64)),
        };
        let bits = bits.ok_or_else(|| start.fault(format!("this is not a value of type `{ty}`")))?;
        Ok(Scalar { words: smallvec![bits as u64, (bits >> 64) as u64], plus: None, minus: None })
    }

    /// An operand of an expression with `count` lanes, and the type of each. A scalar stands in every lane.
    fn typed_lanes(&mut self, count: usize) -> Result<(Type, Lanes)> {
        let at = self.lex.at();
        let ty @ (Ty::Value(value) | Ty::Pointer(value)) = self.ty()? else {
            fail!(at, "expected a scalar or a vector")
        };
        if value.lanes().is_some_and(|lanes| lanes as usize != count) {
            fail!(at, "a constant expression that changes the number of lanes is not supported");
        }
        let mut lanes = self.lanes(ty, value)?;
        lanes.resize(count, lanes[0].clone());
        Ok((value.element(), lanes))
    }

    fn constant_arithmetic(&mut self, operator: &[u8], ty: Ty, value: Type, at: u32) -> Result<Lanes> {
        while self.lex.eat_word("nuw") || self.lex.eat_word("nsw") {}
        self.lex.expect(b'(')?;
        let (from, mut lanes) = self.typed_lanes(value.lanes().unwrap_or(1) as usize)?;
        lanes.iter_mut().for_each(|lane| lane.words.truncate(1));
        if self.lex.eat_word("to") {
            self.expect_type(ty)?;
            if operator == b"bitcast" && value.element_bits() != from.bits() {
                fail!(at, "a constant expression that changes the number of lanes is not supported");
            }
            for lane in lanes.iter_mut().filter(|lane| lane.plus.is_none()) {
                lane.words[0] = from.unsigned(lane.words[0] as i64);
            }
            return self.lex.expect(b')').map(|()| lanes);
        }
        self.lex.expect(b',')?;
        self.expect_type(ty)?;
        for (left, right) in lanes.iter_mut().zip(self.lanes(ty, value)?) {
            let word = left.words[0];
            let (plus, minus, result) = match operator {
                b"add" => (right.plus, right.minus, word.wrapping_add(right.words[0])),
                b"sub" => (right.minus, right.plus, word.wrapping_sub(right.words[0])),
                b"xor" if left.plus.or(right.plus).is_none() => (None, None, word ^ right.words[0]),
                _ => fail!(at, "this constant expression is not supported"),
            };
            if left.plus.and(plus).or(left.minus.and(minus)).is_some() {
                fail!(at, "a sum of addresses is not supported as a constant");
            }
            *left = Scalar { words: smallvec![result], plus: left.plus.or(plus), minus: left.minus.or(minus) };
        }
        self.lex.expect(b')').map(|()| lanes)
    }

    fn constant_address(&mut self, count: usize) -> Result<Lanes> {
        while matches!(self.lex.peek_word(), b"inbounds" | b"nuw" | b"nusw" | b"inrange") {
            if self.lex.word() == b"inrange" {
                self.lex.skip()?;
            }
        }
        self.lex.expect(b'(')?;
        let (mut ty, mut is_first) = (self.sized_type()?, true);
        self.lex.expect(b',')?;
        let (_, mut addresses) = self.typed_lanes(count)?;
        while self.lex.eat(b',') {
            let (at, outer, (index_type, indices)) = (self.lex.at(), ty, self.typed_lanes(count)?);
            for (address, index) in addresses.iter_mut().zip(indices) {
                if index.plus.or(index.minus).is_some() {
                    fail!(at, "an address as a constant index is not supported");
                }
                let index = index_type.normalize(index.words[0] as i64);
                ty = outer;
                let (offset, stride) = self.index_step(&mut ty, is_first, Some(index), at)?;
                address.words[0] =
                    address.words[0].wrapping_add(offset).wrapping_add(stride.wrapping_mul(index as u64));
            }
            is_first = false;
        }
        self.lex.expect(b')').map(|()| addresses)
    }

    /// Follows one index of `getelementptr` into `ty`. It adds an offset, or itself times a stride.
    #[inline]
    pub fn index_step(&self, ty: &mut Ty, is_first: bool, index: Option<i64>, at: u32) -> Result<(u64, u64)> {
        *ty = match (*ty, self.shape(*ty)) {
            _ if is_first => *ty,
            (_, Some(&Shape::Array(element, _))) => element,
            (Ty::Value(vector), _) if vector.is_vector() => Ty::Value(vector.element()),
            (Ty::Pointer(vector), _) if vector.is_vector() => Ty::Pointer(vector.element()),
            _ => match index.and_then(|index| self.member(*ty, index as u64)) {
                Some((field, offset, _)) => {
                    *ty = field;
                    return Ok((offset, 0));
                }
                None => fail!(at, "`{}` has no such field", self.show(*ty)),
            },
        };
        Ok((0, self.size_of(*ty)))
    }
}

/// The narrower float that is exactly this double. The text spells every small float as a double.
fn narrow(double: u64, exponent_bits: u32, fraction_bits: u32) -> Option<u64> {
    let (exponent, fraction) = ((double >> 52 & 0x7ff) as i32, double & ((1 << 52) - 1));
    let (top, dropped) = ((1 << exponent_bits) - 1, 52 - fraction_bits);
    let (exponent, fraction, dropped) = match exponent - 1023 + top / 2 {
        _ if exponent == 0x7ff => (top, fraction, dropped),
        _ if exponent == 0 => (0, fraction, 63),
        biased @ ..=0 => (0, fraction | 1 << 52, (dropped + 1 + biased.unsigned_abs()).min(63)),
        biased if biased < top => (biased, fraction, dropped),
        _ => return None,
    };
    let sign_and_exponent = double >> 63 << exponent_bits | exponent as u64;
    (fraction.trailing_zeros() >= dropped).then_some(sign_and_exponent << fraction_bits | fraction >> dropped)
}
