//! Calls. Their head and their arguments are tried by the general way, which goes on where they stop.

use crate::error::Result;
use crate::ir::Op;
use crate::llvm::arguments::{Argument, Arguments};
use crate::llvm::attributes::ParamAttributes;
use crate::llvm::call::Head;
use crate::llvm::glance::Glance;
use crate::llvm::name::Name;
use crate::llvm::reader::BodyReader;
use crate::llvm::types::Ty;

impl<'s> BodyReader<'s, '_> {
    /// Reads a whole instruction from its `call` or its `tail` on, and gives the token after it.
    #[inline(never)]
    pub(super) fn call_line(&mut self, name: Option<Name<'s>>, mut text: Glance<'s>) -> Result<Glance<'s>> {
        if name.is_none()
            && let Some(next) = self.straight_marker(text)
        {
            return Ok(next);
        }
        let keyword = if text.peek() == b't' { b"tail" } else { b"call" };
        text.advance(keyword.len());
        self.parser.lex.resume(text);
        let (ty, leaves) = self.call(keyword)?;
        self.attachments()?;
        self.name_result(name, ty, &leaves)?;
        Ok(self.parser.lex.glance())
    }

    /// The start or the end of a lifetime, which in C++ and Rust may be every second call.
    #[inline]
    fn straight_marker(&mut self, mut text: Glance<'s>) -> Option<Glance<'s>> {
        text.expect(b"call void @llvm.lifetime.")?;
        let op = if text.eat(b"start") { Op::LifetimeStart } else { text.expect(b"end").map(|()| Op::LifetimeEnd)? };
        text.expect(b".p0(ptr ")?;
        text.eat(b"nonnull ");
        if text.peek() != b'%' {
            return None;
        }
        let address = self.usual_operand(&mut text, self.parser.pointer_type())?;
        text.expect(b")")?;
        if text.eat(b" #") {
            text.number()?;
        }
        text.end_line()?;
        if !text.is_at_instruction() {
            return None;
        }
        self.lifetime(op, address);
        Some(text)
    }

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
            self.parser.usual_type(&mut text)?.0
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
        let (ty, _) = self.parser.usual_type(text)?;
        text.expect(b" ")?;
        let mut attributes = ParamAttributes::default();
        text.usual_attributes(&mut attributes);
        // Any other word may be an attribute.
        if !matches!(text.peek(), b'%' | b'@' | b'-' | b'0'..=b'9')
            && !text.starts_with(b"null")
            && !text.starts_with(b"getelem")
        {
            return None;
        }
        let value = self.usual_operand(text, ty)?;
        arguments.declared.push(Argument { ty, attributes });
        arguments.values.push(value);
        Some(())
    }
}
