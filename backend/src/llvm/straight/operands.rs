//! Types, values and blocks. The rarer ones are borrowed from the general way, one at a time.
//!
//! What is not inlined takes its glance by value and gives a new one, so that the caller's stays in registers.

use crate::ir::{BlockId, Type, Value};
use crate::llvm::glance::{Glance, Words};
use crate::llvm::locals::Meaning;
use crate::llvm::reader::BodyReader;
use crate::llvm::types::Ty;
use std::hint::select_unpredictable;

/// It stands for `ptr`, whose width is the target's.
const POINTER: Type = Type::VOID;

static TYPES: Words<Type> = Words::new(&[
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

impl<'s> BodyReader<'s, '_> {
    /// One of the commonest types, and that of its value in the IR.
    #[inline(always)]
    pub(super) fn usual_type(&self, text: &mut Glance<'s>) -> Option<(Ty, Type)> {
        let single = text.one_of(&TYPES)?;
        let pointer = self.pointer_int();
        Some(select_unpredictable(single == POINTER, (Ty::Pointer(pointer), pointer), (Ty::Value(single), single)))
    }

    /// The same for a vector too.
    #[inline(always)]
    pub(super) fn single_type(&mut self, text: &mut Glance<'s>) -> Option<(Ty, Type)> {
        if let Some(usual) = self.usual_type(text) {
            return Some(usual);
        }
        let ty;
        (ty, *text) = self.compound_type(*text)?;
        Some((ty, ty.single()?))
    }

    /// A vector, an array or a struct.
    #[inline(never)]
    pub(super) fn compound_type(&mut self, text: Glance<'s>) -> Option<(Ty, Glance<'s>)> {
        if !matches!(text.peek(), b'%' | b'[' | b'<' | b'{') {
            return None;
        }
        self.parser.lex.resume(text);
        Some((self.parser.sized_type().ok()?, self.parser.lex.glance_back()))
    }

    /// An operand of a type that is no aggregate.
    #[inline(always)]
    pub(super) fn usual_operand(&mut self, text: &mut Glance<'s>, ty: Ty) -> Option<Value> {
        let mut ahead = *text;
        if ahead.eat(b"%") {
            if let Meaning::Value(found, value) = self.locals.meaning(ahead.name()?)
                && found == ty
            {
                *text = ahead;
                return Some(value);
            }
        } else if let Ty::Value(int) = ty
            && int.is_int()
            && let Some(number) = text.number()
        {
            return Some(self.function.constant(int, number.into()));
        }
        let value;
        (value, *text) = self.other_operand(*text, ty)?;
        Some(value)
    }

    #[inline(never)]
    fn other_operand(&mut self, text: Glance<'s>, ty: Ty) -> Option<(Value, Glance<'s>)> {
        let pointer = self.pointer_int();
        if ty == Ty::Pointer(pointer) {
            let mut ahead = text;
            if ahead.eat(b"null") && matches!(ahead.peek(), b',' | b')' | b'\n') {
                return Some((self.function.constant(pointer, 0), ahead));
            }
            ahead = text;
            if ahead.eat(b"@") {
                let global = *self.unit.source.outline.global_ids.get(&ahead.name()?)?;
                return Some((self.address_of(global), ahead));
            }
        }
        self.parser.lex.resume(text);
        Some((self.operand(ty).ok()?, self.parser.lex.glance_back()))
    }

    /// Reads `%name`, a block.
    #[inline(always)]
    pub(super) fn usual_block(&mut self, text: &mut Glance<'s>) -> Option<BlockId> {
        let at = self.parser.lex.offset_of(*text);
        text.expect(b"%")?;
        self.block_named(text.name()?, at).ok()
    }
}
