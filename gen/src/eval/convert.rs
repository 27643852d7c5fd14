//! Conversions of values from one type to another.

use super::data::Kind;
use super::ids::{ValueId, Values};
use super::operator::{Operation, Operator};
use super::store::Store;
use super::types::{Type, TypeId};

impl Store {
    /// The integer that a bit, a set of known bits or an integer stands for.
    #[inline(always)]
    pub fn as_int(&self, value: ValueId) -> Option<i64> {
        match self[value].kind {
            Kind::Int(int) => Some(int),
            Kind::Bit(bit) => Some(bit.into()),
            Kind::Bits => self.bits_as_int(value),
            _ => None,
        }
    }

    fn bits_as_int(&self, bits: ValueId) -> Option<i64> {
        self.children(bits).iter().rev().try_fold(0i64, |high, &bit| match self[bit].kind {
            Kind::Bit(bit) => Some(high << 1 | i64::from(bit)),
            _ => None,
        })
    }

    pub fn bit_of(&mut self, value: ValueId, index: usize) -> ValueId {
        match self[value].kind {
            Kind::Unset => value,
            Kind::Int(int) => ValueId::bit(index < 64 && int >> index & 1 != 0),
            Kind::Bits => self.children(value)[index],
            _ if self[value].ty == TypeId::BIT => value,
            _ => self.make(Kind::BitOf(index as u32), TypeId::BIT, &[value]),
        }
    }

    /// The value as one of type `ty`, if that can be had now.
    pub fn convert(&mut self, value: ValueId, ty: TypeId) -> Option<ValueId> {
        let node = self[value];
        if node.ty == ty || node.kind == Kind::Unset {
            return Some(value);
        }
        self.steps += 1;
        match (node.kind, &self.types[ty]) {
            (Kind::Bit(_) | Kind::Bits, Type::Int) => self.as_int(value).map(|int| self.int(int)),
            (Kind::Bits, Type::Bit) => (self.children(value).len() == 1).then(|| self.children(value)[0]),
            (Kind::Int(int @ (0 | 1)), Type::Bit) => Some(ValueId::bit(int == 1)),
            // Each element of a list may grow to a million bits. The caller reports the limit.
            (Kind::Int(_), _) if self.is_over_limit() => Some(ValueId::UNSET),
            (Kind::Int(int), &Type::Bits(width)) => {
                let fits = width >= 64 || int >> width == 0 || int >> width.saturating_sub(1) == -1;
                fits.then(|| self.spell_out(value, width as usize))
            }
            (Kind::List, &Type::List(element)) => {
                let elements = Values::from_slice(self.children(value));
                let elements = elements.iter().map(|&each| self.convert(each, element));
                let elements = elements.collect::<Option<Values>>()?;
                Some(self.make(Kind::List, ty, &elements))
            }
            (_, Type::Bits(1)) if node.ty == TypeId::BIT => Some(self.bits(&[value])),
            _ => self.is_a(node.ty, ty).then_some(value),
        }
    }

    /// Like [`Self::convert`], but a value that is not known yet gets a `!cast` for later.
    pub fn cast(&mut self, value: ValueId, ty: TypeId) -> Option<ValueId> {
        let from = self[value].ty;
        if self.is_a(from, ty) {
            return Some(value);
        }
        self.convert(value, ty).or_else(|| {
            let cast = Kind::Operation(Operation::of(Operator::Cast));
            self.is_convertible(from, ty).then(|| self.make(cast, ty, &[value]))
        })
    }

    /// The value as a field of type `ty` holds it: `bits` are kept one by one.
    pub fn cast_for_field(&mut self, value: ValueId, ty: TypeId) -> Option<ValueId> {
        let value = self.cast(value, ty)?;
        Some(match self.width(ty) {
            Some(width) if self[value].kind != Kind::Bits => self.spell_out(value, width),
            _ => value,
        })
    }

    /// If a value is a cast that can never be done, why that is.
    pub fn misfit(&self, cast: ValueId) -> Option<String> {
        match (self.operator(cast), self.children(cast)) {
            (Some(Operator::Cast), &[value]) if self[value].concrete => {
                Some(format!("{} does not fit a `{}`", self.show(value), self.show_type(self[cast].ty)))
            }
            _ => None,
        }
    }

    fn spell_out(&mut self, value: ValueId, width: usize) -> ValueId {
        self.steps += width;
        let bits: Values = (0..width).map(|index| self.bit_of(value, index)).collect();
        self.bits(&bits)
    }

    /// Whether no `?` stands in the value's bits or elements.
    pub fn is_complete(&self, value: ValueId) -> bool {
        match self[value].kind {
            Kind::Unset => false,
            Kind::Bits | Kind::List => self.children(value).iter().all(|&child| self.is_complete(child)),
            _ => true,
        }
    }
}
