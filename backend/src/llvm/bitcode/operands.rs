//! The fields of an instruction, and the types, values and blocks that they name.
//!
//! An operand is first only found. It is made when the text would have read it, which may be in another order.

use super::constant_table::{ConstantId, Form, Referent};
use super::constants::{PARTS_OF_OPERAND, with_sign};
use super::function_table::StoredBody;
use super::stream::{damaged, entry, too_short, unknown};
use super::type_table::TypeId;
use crate::error::{Fault, Result, fail};
use crate::ir::{BlockId, EdgeId, Value};
use crate::llvm::locals::Meaning;
use crate::llvm::reader::{BodyReader, Leaves};
use crate::llvm::types::Ty;
use smallvec::smallvec;

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub ty: Ty,
    pub referent: Referent,
}

impl Operand {
    pub fn is_constant(self) -> bool {
        matches!(self.referent, Referent::Constant(_))
    }
}

impl<'s> BodyReader<'s, '_> {
    #[inline]
    pub(super) fn stored_body(&self) -> &'s StoredBody {
        &self.parser.bitcode().bodies[self.decoding.body as usize]
    }

    #[inline]
    pub(super) fn fields_left(&self) -> usize {
        self.decoding.record.fields.len() - self.decoding.next_field
    }

    #[inline]
    pub(super) fn optional_field(&mut self) -> Option<u64> {
        let field = *self.decoding.record.fields.get(self.decoding.next_field)?;
        self.decoding.next_field += 1;
        Some(field)
    }

    #[inline]
    pub(super) fn field(&mut self) -> Result<u64> {
        self.optional_field().ok_or_else(too_short)
    }

    #[inline]
    pub(super) fn type_id_field(&mut self) -> Result<TypeId> {
        let number = self.field()?;
        self.parser.bitcode().types.id(number)
    }

    #[inline]
    pub(super) fn type_field(&mut self) -> Result<Ty> {
        let id = self.type_id_field()?;
        self.parser.sized_stored_type(id)
    }

    /// The type of the instruction's own value.
    #[inline]
    pub(super) fn result_field(&mut self) -> Result<Ty> {
        self.decoding.origin = self.type_id_field()?;
        self.parser.sized_stored_type(self.decoding.origin)
    }

    /// A field that counts back from the next value, in 32 bits that wrap for a later one.
    #[inline]
    pub(super) fn relative_field(&mut self) -> Result<u64> {
        Ok((self.decoding.next_value as u32).wrapping_sub(self.field()? as u32).into())
    }

    #[inline]
    pub(super) fn numbered(&self, number: u64, ty: Ty) -> Operand {
        Operand { ty, referent: self.stored_body().numbering.referent(number) }
    }

    /// An operand whose type is known.
    #[inline]
    pub(super) fn operand_field(&mut self, ty: Ty) -> Result<Operand> {
        let number = self.relative_field()?;
        Ok(self.numbered(number, ty))
    }

    /// An operand of any type, which follows it if it is not defined yet. Also gives what `Decoding::origins` has.
    #[inline]
    pub(super) fn traced_field(&mut self) -> Result<(Operand, TypeId)> {
        let number = self.relative_field()?;
        let body = self.stored_body();
        let referent = body.numbering.referent(number);
        let id = match referent {
            Referent::Constant(id) => self.parser.bitcode().constants.get(id)?.ty,
            Referent::Local(_) if number >= self.decoding.next_value => self.type_id_field()?,
            Referent::Local(local) => {
                return match (self.locals.meaning(body.value_name(local)), entry(&self.decoding.origins, local)) {
                    (Meaning::Value(ty, _), Some(&origin)) => Ok((Operand { ty, referent }, origin)),
                    _ => Err(unknown("value", number)),
                };
            }
        };
        Ok((Operand { ty: self.parser.sized_stored_type(id)?, referent }, id))
    }

    #[inline]
    pub(super) fn typed_field(&mut self) -> Result<Operand> {
        Ok(self.traced_field()?.0)
    }

    /// An operand whose pointers are in the address space of the instruction's own.
    #[inline]
    pub(super) fn leading_field(&mut self) -> Result<Operand> {
        let operand;
        (operand, self.decoding.origin) = self.traced_field()?;
        Ok(operand)
    }

    /// The value of an operand that is no aggregate.
    #[inline]
    pub(super) fn value_of(&mut self, operand: Operand) -> Result<Value> {
        let Operand { ty, referent } = operand;
        match (ty, referent) {
            (Ty::Void | Ty::Aggregate(_), _) => fail!(self.at, "a `{}` cannot stand here", self.parser.types.show(ty)),
            (_, Referent::Local(local)) => self.local_value(local, ty),
            (_, Referent::Constant(id)) => self.single_stored_constant(id, ty),
        }
    }

    #[inline]
    pub(super) fn typed_value_of(&mut self, operand: Operand) -> Result<(Ty, Value)> {
        Ok((operand.ty, self.value_of(operand)?))
    }

    /// The value of an operand that must be a `ptr`.
    #[inline]
    pub(super) fn pointer_of(&mut self, operand: Operand) -> Result<Value> {
        self.value_of(Operand { ty: self.parser.pointer_type(), ..operand })
    }

    /// The leaves of an operand of any type.
    pub(super) fn leaves_of(&mut self, operand: Operand) -> Result<Leaves> {
        match operand.referent {
            Referent::Local(local) => self.local_value(local, operand.ty).map(|packed| self.unpack(operand.ty, packed)),
            Referent::Constant(id) => self.stored_leaves(id, operand.ty),
        }
    }

    /// As `any_operand` does.
    #[inline]
    pub(super) fn any_leaves_of(&mut self, operand: Operand) -> Result<Leaves> {
        if let Ty::Aggregate(_) = operand.ty { self.leaves_of(operand) } else { Ok(smallvec![self.value_of(operand)?]) }
    }

    #[inline]
    fn local_value(&mut self, local: u64, ty: Ty) -> Result<Value> {
        let name = self.stored_body().value_name(local);
        match self.locals.meaning(name) {
            Meaning::Value(found, value) if found == ty => Ok(value),
            Meaning::Unused => self.await_value(name, ty, self.at),
            _ => Err(self.not_of_type(ty)),
        }
    }

    #[cold]
    fn not_of_type(&self, ty: Ty) -> Fault {
        damaged(&format!("an operand is not a `{}`", self.parser.types.show(ty)))
    }

    /// It has the short cuts of `single_constant`, which also make a small number of a wide type an `Op::Const`.
    fn single_stored_constant(&mut self, id: ConstantId, ty: Ty) -> Result<Value> {
        let table = &self.parser.bitcode().constants;
        let constant = table.get(id)?;
        if self.parser.stored_type(constant.ty)? != ty {
            return Err(self.not_of_type(ty));
        }
        match (constant.form, ty) {
            (Form::Integer(number), Ty::Value(int)) if int.is_int() && int.bits() <= 64 => {
                return Ok(self.function.constant(int, number));
            }
            (Form::Null, Ty::Value(int) | Ty::Pointer(int)) if int.is_int() => {
                return Ok(self.function.constant(int, 0));
            }
            (Form::Global(global), _) if ty == self.parser.pointer_type() => return Ok(self.address_of(global)),
            (Form::Wide(words), Ty::Value(int)) if int.is_int() => {
                let words = with_sign(&table.numbers[words.range()], int);
                if let Ok(number) = i64::try_from(words[0])
                    && words[1..].iter().all(|&word| word == 0)
                {
                    return Ok(self.function.constant(int, number));
                }
            }
            _ => {}
        }
        Ok(self.stored_leaves(id, ty)?[0])
    }

    fn stored_leaves(&mut self, id: ConstantId, ty: Ty) -> Result<Leaves> {
        self.parser.types.check_leaf_count(ty, self.at)?;
        self.parser.parts_left = PARTS_OF_OPERAND;
        self.leaves_of_constant(|parser, sink| parser.stored_constant(id, ty, 0, sink))
    }

    #[inline]
    pub(super) fn block_numbered(&mut self, number: u64) -> Result<BlockId> {
        let body = self.stored_body();
        if number >= body.block_count {
            return Err(unknown("block", number));
        }
        self.block_named(body.block_name(number), self.at)
    }

    #[inline]
    pub(super) fn edge_numbered(&mut self, number: u64) -> Result<EdgeId> {
        self.block_numbered(number).map(|block| self.edge_to(block))
    }

    pub(super) fn edge_field(&mut self) -> Result<EdgeId> {
        let number = self.field()?;
        self.edge_numbered(number)
    }
}
