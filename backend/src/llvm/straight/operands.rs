//! Types, values and blocks. The rarer ones are borrowed from the general way, one at a time.
//!
//! What is not inlined takes its glance by value and gives a new one, so that the caller's stays in registers.

use crate::ir::{BlockId, Type, Value};
use crate::llvm::glance::Glance;
use crate::llvm::name::Name;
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
        let mut ahead = *text;
        if ahead.eat(b"%") {
            if let Some(number) = ahead.number()
                && let Some(value) = self.locals.numbered_value(number, ty)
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
        let mut ahead = text;
        if ahead.eat(b"%") {
            return Some((self.value_named(ahead.name()?, ty, self.parser.lex.offset_of(text)).ok()?, ahead));
        }
        if ty == self.parser.pointer_type() {
            if ahead.eat(b"null") && matches!(ahead.peek(), b',' | b')' | b'\n') {
                return Some((self.function.constant(self.pointer_int(), 0), ahead));
            }
            ahead = text;
            if let Some((global, offset)) = self.parser.usual_address(&mut ahead) {
                return Some((self.address_past(global, offset), ahead));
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
        if let Some(number) = text.number() {
            return self.block_named(Name::Number(number.into()), at).ok();
        }
        let block;
        (block, *text) = self.spelt_block(*text, at)?;
        Some(block)
    }

    #[inline(never)]
    fn spelt_block(&mut self, mut text: Glance<'s>, at: u32) -> Option<(BlockId, Glance<'s>)> {
        Some((self.block_named(text.name()?, at).ok()?, text))
    }
}
