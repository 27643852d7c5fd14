//! Stored types and constants, as the parser would have read them from their text.

use super::codes::{BINARY_OPERATORS, CASTS};
use super::constant_table::{Constant, ConstantId, Form};
use super::module::Bitcode;
use super::stream::{NOWHERE, damaged, entry};
use super::type_table::TypeId;
use crate::error::{Fault, Result, fail};
use crate::ir::Type;
use crate::ir::module::GlobalId;
use crate::llvm::constant::{Piece, Sink};
use crate::llvm::expression::{cast_lanes, combine, is_constant_operator, lane_count};
use crate::llvm::number;
use crate::llvm::parser::Parser;
use crate::llvm::scalar::{Lanes, Scalar, Words};
use crate::llvm::types::{Shape, Ty};
use smallvec::smallvec;

/// Constants share their parts, so a few bytes can name any number. The initialisers of a module may have so many, and
/// one more for each bit of the file. Their text would have hundreds of megabytes.
const PARTS_OF_MODULE: u64 = 1 << 25;

/// The same for one operand. Its leaves are limited too, but not its empty members or its arithmetic.
pub(super) const PARTS_OF_OPERAND: u64 = 1 << 18;

/// So many bytes of a string are copied in the time of one part.
const BYTES_PER_PART: u64 = 32;

/// An operator may keep its operands, and so counts as this many parts.
const PARTS_PER_OPERATOR: u64 = 64;

impl Bitcode<'_> {
    /// How many parts all initialisers together may have.
    pub(in crate::llvm) fn most_parts(&self) -> u64 {
        PARTS_OF_MODULE + 8 * self.stream.bytes.len() as u64
    }
}

#[cold]
fn misfit() -> Fault {
    damaged("a constant does not fit its type")
}

impl<'s, 'u> Parser<'s, 'u> {
    #[inline]
    pub(super) fn bitcode(&self) -> &'s Bitcode<'s> {
        self.source.bitcode.expect("only bitcode is decoded")
    }

    #[inline]
    pub(super) fn stored_type(&mut self, id: TypeId) -> Result<Ty> {
        match self.stored_types.get(id.0 as usize) {
            Some(&Some(ty)) => Ok(ty),
            _ => self.read_stored_type(id),
        }
    }

    #[cold]
    fn read_stored_type(&mut self, id: TypeId) -> Result<Ty> {
        let types = &self.bitcode().types;
        let resume = self.jump(types.spelling(id).start);
        let ty = self.ty()?;
        self.lex = resume;
        self.stored_types.resize(types.count(), None);
        self.stored_types[id.0 as usize] = Some(ty);
        Ok(ty)
    }

    /// A type that values can have.
    #[inline]
    pub(super) fn sized_stored_type(&mut self, id: TypeId) -> Result<Ty> {
        match self.stored_type(id)? {
            Ty::Void => Err(damaged("a value is of the type `void`")),
            ty => Ok(ty),
        }
    }

    /// Reads the `^NUMBER` that stands for a constant in the spelt text, if one stands here.
    fn stored_name(&mut self) -> Result<Option<ConstantId>> {
        let is_here = self.source.bitcode.is_some() && self.lex.eat(b'^');
        is_here.then(|| self.lex.number().map(ConstantId)).transpose()
    }

    /// Reads an initialiser of text or of bitcode.
    pub(in crate::llvm) fn initializer(&mut self, ty: Ty, sink: &mut Sink<'_, 's, 'u>) -> Result<()> {
        match self.stored_name()? {
            Some(id) => self.stored_constant(id, ty, 0, sink),
            None => self.constant(ty, 0, sink),
        }
    }

    /// Reads a scalar or a vector of bitcode, if one stands here.
    pub(in crate::llvm) fn named_lanes(&mut self, ty: Ty) -> Result<Option<Lanes>> {
        self.stored_name()?.map(|id| self.stored_lanes(id, ty)).transpose()
    }

    #[inline]
    fn spend(&mut self, parts: u64) -> Result<()> {
        let Some(left) = self.parts_left.checked_sub(parts) else {
            fail!(NOWHERE, "constants that repeat their parts so often are not supported")
        };
        self.parts_left = left;
        Ok(())
    }

    /// The form of a constant that must be of this type.
    #[inline]
    fn form_of(&mut self, id: ConstantId, ty: Ty) -> Result<Form> {
        self.spend(1)?;
        let Constant { ty: own, form } = self.bitcode().constants.get(id)?;
        if self.stored_type(own)? == ty { Ok(form) } else { Err(misfit()) }
    }

    /// Gives a sink the pieces of a constant, which lies at `offset` in the whole.
    pub(super) fn stored_constant(
        &mut self,
        id: ConstantId,
        ty: Ty,
        offset: u64,
        sink: &mut Sink<'_, 's, 'u>,
    ) -> Result<()> {
        match (self.form_of(id, ty)?, ty.single()) {
            (Form::Undefined, _) => sink(self, offset, Piece::Undefined(ty)),
            (form, Some(value)) if !value.is_vector() => {
                let scalar = self.scalar_of(form, ty, value)?;
                sink(self, offset, Piece::Value(value, &[scalar]))
            }
            (Form::Null, _) => sink(self, offset, Piece::Zero(ty)),
            (form, Some(value)) => {
                let lanes = self.lanes_of(form, ty, value)?;
                sink(self, offset, Piece::Value(value, &lanes))
            }
            (form, None) => self.nested(|this| this.stored_members(form, ty, offset, sink)),
        }
    }

    fn stored_members(&mut self, form: Form, ty: Ty, offset: u64, sink: &mut Sink<'_, 's, 'u>) -> Result<()> {
        let table = &self.bitcode().constants;
        match (form, self.types.shape(ty)) {
            (Form::Bytes(bytes), Some(&Shape::Array(Ty::Value(Type::I8), count))) if bytes.len() as u64 == count => {
                self.spend(count / BYTES_PER_PART)?;
                sink(self, offset, Piece::Bytes(table.bytes[bytes.range()].into()))
            }
            (Form::Elements(all), Some(&Shape::Array(element @ (Ty::Value(value) | Ty::Bfloat(value)), count)))
                if all.len() as u64 == count && value.bits() <= 64 && !value.is_vector() =>
            {
                self.spend(count)?;
                let stride = self.types.size_of(element);
                for (index, &bits) in (0..).zip(&table.numbers[all.range()]) {
                    sink(self, offset + index * stride, Piece::Value(value, &[Scalar::number(smallvec![bits])]))?;
                }
                Ok(())
            }
            (Form::Members(all), Some(_)) if self.types.member(ty, all.len() as u64).is_none() => {
                for (index, &id) in (0..).zip(&table.numbers[all.range()]) {
                    let member = self.types.member(ty, index).ok_or_else(misfit)?;
                    self.stored_constant(ConstantId(id), member.ty, offset + member.offset, sink)?;
                }
                Ok(())
            }
            _ => Err(misfit()),
        }
    }

    /// A constant that debug data names, with its type, if it is a scalar.
    pub(super) fn stored_scalar(&mut self, id: ConstantId) -> Option<(Type, Scalar)> {
        let Constant { ty, form } = self.bitcode().constants.get(id).ok()?;
        let ty = self.stored_type(ty).ok()?;
        let value = ty.single().filter(|value| !value.is_vector())?;
        self.parts_left = PARTS_OF_OPERAND;
        Some((value, self.scalar_of(form, ty, value).ok()?))
    }

    /// The lanes of a vector, or a scalar as one lane.
    pub(super) fn stored_lanes(&mut self, id: ConstantId, ty: Ty) -> Result<Lanes> {
        let form = self.form_of(id, ty)?;
        let value = ty.single().ok_or_else(misfit)?;
        self.nested(|this| this.lanes_of(form, ty, value))
    }

    fn lanes_of(&mut self, form: Form, ty: Ty, value: Type) -> Result<Lanes> {
        let numbers = &self.bitcode().constants.numbers;
        let count = lane_count(value);
        let element = ty.with_lanes(None);
        self.spend(count as u64)?;
        match form {
            Form::Members(all) if value.is_vector() && all.len() == count => {
                let lane = |&id: &u64| {
                    let form = self.form_of(ConstantId(id), element)?;
                    self.scalar_of(form, element, value.element())
                };
                numbers[all.range()].iter().map(lane).collect()
            }
            Form::Elements(all) if value.is_vector() && all.len() == count && value.element_bits() <= 64 => {
                Ok(numbers[all.range()].iter().map(|&bits| Scalar::number(smallvec![bits])).collect())
            }
            Form::Binary(..) | Form::Cast(..) | Form::Address(..) => self.stored_expression(form, ty, value),
            _ => Ok(smallvec![self.scalar_of(form, element, value.element())?; count]),
        }
    }

    fn scalar_of(&mut self, form: Form, ty: Ty, value: Type) -> Result<Scalar> {
        let bitcode = self.bitcode();
        let numbers = &bitcode.constants.numbers;
        let is_pointer = ty == self.pointer_type();
        let global = |id: ConstantId| match bitcode.constants.get(id)?.form {
            Form::Global(global) => Ok(Scalar::address(global)),
            _ => Err(misfit()),
        };
        Ok(match form {
            Form::Global(global) if is_pointer => Scalar::address(global),
            Form::Null => Scalar::number(number::zero(value)),
            Form::Undefined => Scalar::undefined(number::zero(value)),
            Form::Integer(number) if ty.is_integer() && value.bits() <= 64 => {
                Scalar::number(smallvec![value.normalize(number) as u64])
            }
            Form::Wide(words) if ty.is_integer() => Scalar::number(with_sign(&numbers[words.range()], value)),
            Form::Float(words) if value.is_float() => Scalar::number(float_bits(&numbers[words.range()], value)?),
            Form::Label(function, block) if is_pointer => Scalar::address(bitcode.label_symbol(function, block)?),
            Form::Equivalent(id) if is_pointer => Scalar { is_equivalent: true, ..global(id)? },
            Form::Same(id) if is_pointer => global(id)?,
            Form::Binary(..) | Form::Cast(..) | Form::Address(..) => {
                self.stored_expression(form, ty, value)?.swap_remove(0)
            }
            Form::Unsupported => return Err(unsupported()),
            _ => return Err(misfit()),
        })
    }

    /// An operand of an expression with `count` lanes, and the type of each.
    fn stored_operand(&mut self, id: ConstantId, count: usize) -> Result<(Type, Lanes)> {
        let ty = self.stored_type(self.bitcode().constants.get(id)?.ty)?;
        self.spend(count as u64)?;
        self.spread(ty, count, NOWHERE, |this, _| this.stored_lanes(id, ty))
    }

    fn stored_expression(&mut self, form: Form, ty: Ty, value: Type) -> Result<Lanes> {
        let numbers = &self.bitcode().constants.numbers;
        let count = lane_count(value);
        let allowed = |operator: &'static str| {
            Some(operator.as_bytes()).filter(|operator| is_constant_operator(operator, value)).ok_or_else(unsupported)
        };
        match form {
            Form::Binary(operator, operands) => {
                let operator = allowed(BINARY_OPERATORS[usize::from(operator)])?;
                self.spend(PARTS_PER_OPERATOR * count as u64)?;
                let operands = &numbers[operands.range()];
                let left = self.stored_lanes(ConstantId(operands[0]), ty)?;
                let right = self.stored_lanes(ConstantId(operands[1]), ty)?;
                left.iter().zip(&right).map(|(left, right)| combine(operator, left, right, NOWHERE)).collect()
            }
            Form::Cast(cast, operand) => {
                let cast = allowed(CASTS[usize::from(cast)])?;
                let (from, mut lanes) = self.stored_operand(operand, count)?;
                cast_lanes(cast, &mut lanes, from, value, NOWHERE).map(|()| lanes)
            }
            Form::Address(into, operands) if matches!(ty, Ty::Pointer(_)) => {
                let (&base, indices) = numbers[operands.range()].split_first().ok_or_else(misfit)?;
                let mut into = self.sized_stored_type(into)?;
                let (_, mut addresses) = self.stored_operand(ConstantId(base), count)?;
                for (position, &index) in indices.iter().enumerate() {
                    let index = self.stored_operand(ConstantId(index), count)?;
                    into = self.add_constant_index(&mut addresses, into, position == 0, index, NOWHERE)?;
                }
                Ok(addresses)
            }
            _ => Err(misfit()),
        }
    }
}

impl Bitcode<'_> {
    /// The symbols of blocks are numbered after the globals.
    fn label_symbol(&self, function: u32, block: u64) -> Result<GlobalId> {
        let &function = entry(&self.globals.ids, function.into()).ok_or_else(misfit)?;
        let index = self.labels.binary_search(&(function, block)).map_err(|_| misfit())?;
        Ok(GlobalId((self.globals.ids.len() + index) as u32))
    }
}

#[cold]
fn unsupported() -> Fault {
    Fault::new(NOWHERE, "this constant expression is not supported")
}

/// All the words of an integer. Its sign fills the last, as it does for the text's negative numbers.
pub(super) fn with_sign(stored: &[u64], ty: Type) -> Words {
    let mut words = number::zero(ty);
    for (word, &stored) in words.iter_mut().zip(stored) {
        *word = stored;
    }
    let spare = 64 * words.len() as u32 - ty.bits();
    if let Some(last) = words.last_mut() {
        *last = ((*last << spare) as i64 >> spare) as u64;
    }
    words
}

fn float_bits(stored: &[u64], ty: Type) -> Result<Words> {
    match *stored {
        [bits] if ty.bits() <= 64 => Ok(smallvec![bits]),
        // The lowest 16 bits come last.
        [high, low] if ty == Type::F80 => Ok(smallvec![high << 16 | low & 0xffff, high >> 48]),
        [low, high] if ty == Type::F128 => Ok(smallvec![low, high]),
        _ => Err(misfit()),
    }
}
