//! The parts of a call. Each is tried by the general way, which goes on where they stop.

use crate::llvm::arguments::{Argument, Arguments};
use crate::llvm::attributes::ParamAttributes;
use crate::llvm::call::Head;
use crate::llvm::glance::Glance;
use crate::llvm::reader::BodyReader;
use crate::llvm::types::Ty;

impl<'s> BodyReader<'s, '_> {
    /// Reads a call up to its callee, after the word `call`.
    #[inline]
    pub(in crate::llvm) fn straight_head(&mut self, may_be_tail: bool) -> Option<Head> {
        let mut text = self.parser.lex.glance();
        let convention = if text.eat(b"fastcc ") { self.unit.fast_convention? } else { 0 };
        let mut result_attributes = ParamAttributes::default();
        let result = if text.eat(b"void") {
            Ty::Void
        } else {
            text.usual_attributes(&mut result_attributes);
            self.usual_type(&mut text)?.0
        };
        text.expect(b" ")?;
        if !matches!(text.peek(), b'@' | b'%') {
            return None;
        }
        self.parser.lex.resume(text);
        let tail = self.tail(may_be_tail, false);
        Some(Head { convention, result, result_attributes, named: 0, variadic: false, tail })
    }

    /// Reads as many arguments as it can, from the first on, and stops before a comma or the closing parenthesis.
    #[inline]
    pub(in crate::llvm) fn straight_arguments(&mut self, arguments: &mut Arguments) {
        let mut done = self.parser.lex.glance();
        let mut text = done;
        while self.straight_argument(&mut text, arguments).is_some() {
            done = text;
            if !text.eat(b", ") {
                break;
            }
        }
        self.parser.lex.resume(done);
    }

    #[inline(always)]
    fn straight_argument(&mut self, text: &mut Glance<'s>, arguments: &mut Arguments) -> Option<()> {
        let (ty, _) = self.usual_type(text)?;
        text.expect(b" ")?;
        let mut attributes = ParamAttributes::default();
        text.usual_attributes(&mut attributes);
        // Any other word may be an attribute.
        if !matches!(text.peek(), b'%' | b'@' | b'-' | b'0'..=b'9') && !text.starts_with(b"null") {
            return None;
        }
        let value = self.usual_operand(text, ty)?;
        arguments.declared.push(Argument { ty, attributes });
        arguments.values.push(value);
        Some(())
    }
}
