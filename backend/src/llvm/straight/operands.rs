//! Types, values and blocks. The rarer ones are borrowed from the general way, one at a time.
//!
//! They are not inlined into each form, so that all the forms together fit a processor's cache of instructions.

use crate::ir::{BlockId, Type, Value};
use crate::llvm::glance::{Glance, Taken};
use crate::llvm::reader::BodyReader;
use crate::llvm::types::Ty;

impl<'s> BodyReader<'s, '_> {
    /// A scalar or a vector type, and that of its value in the IR.
    #[inline(always)]
    pub(super) fn single_type(&mut self, text: &mut Glance<'s>) -> Option<(Ty, Type)> {
        if let Some(usual) = self.parser.usual_type(text) {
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
        text.call(|text| self.take_operand(text, ty))
    }

    #[inline(never)]
    fn take_operand(&mut self, text: Glance<'s>, ty: Ty) -> Option<Taken<Value>> {
        let mut after = text;
        if after.eat(b"%")
            && let Some(number) = after.long_number()
            && let Some(value) = self.locals.numbered_value(number, ty)
        {
            return text.taken(value, after);
        }
        self.take_integer(text, ty)
    }

    #[inline(never)]
    fn take_integer(&mut self, text: Glance<'s>, ty: Ty) -> Option<Taken<Value>> {
        let mut after = text;
        if let Ty::Value(int) = ty
            && int.is_int()
            && let Some(number) = after.long_number()
        {
            return text.taken(self.function.constant(int, number.into()), after);
        }
        self.take_other_operand(text, ty)
    }

    #[inline(never)]
    fn take_other_operand(&mut self, text: Glance<'s>, ty: Ty) -> Option<Taken<Value>> {
        let mut after = text;
        if after.eat(b"%") {
            return text.taken(self.value_named(after.name()?, ty, self.parser.lex.offset_of(text)).ok()?, after);
        }
        if ty == self.parser.pointer_type() {
            if after.eat(b"null") && matches!(after.peek(), b',' | b')' | b'\n') {
                return text.taken(self.function.constant(self.pointer_int(), 0), after);
            }
            after = text;
            if let Some((global, offset)) = self.parser.usual_address(&mut after) {
                return text.taken(self.address_past(global, offset), after);
            }
        }
        self.parser.lex.resume(text);
        text.taken(self.operand(ty).ok()?, self.parser.lex.glance_back())
    }

    /// Reads `%name`, a block.
    #[inline(never)]
    pub(super) fn take_block(&mut self, text: Glance<'s>) -> Option<Taken<BlockId>> {
        let at = self.parser.lex.offset_of(text);
        let mut after = text;
        after.expect(b"%")?;
        if let Some(number) = after.long_number()
            && let Some(block) = self.numbered_block(number, at)
        {
            return text.taken(block, after);
        }
        self.take_other_block(text, at)
    }

    #[inline(never)]
    fn take_other_block(&mut self, text: Glance<'s>, at: u32) -> Option<Taken<BlockId>> {
        let mut after = text;
        after.expect(b"%")?;
        text.taken(self.block_named(after.name()?, at).ok()?, after)
    }
}
