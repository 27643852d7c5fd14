//! Calls. Of one that is not taken whole, the general way still has the head and the first arguments read here.

use crate::error::Result;
use crate::ir::{Call, Op, Signature, Value};
use crate::llvm::arguments::{Argument, Arguments};
use crate::llvm::attributes::{CallAttributes, FunctionAttributes, ParamAttributes};
use crate::llvm::call::{Head, may_name_intrinsic};
use crate::llvm::glance::Glance;
use crate::llvm::name::Name;
use crate::llvm::reader::BodyReader;
use crate::llvm::signature::Origin;
use crate::llvm::types::Ty;
use tablesmith_mc::id::List;

impl<'s> BodyReader<'s, '_> {
    /// Reads a whole instruction from its `call` or its `tail` on, and gives the token after it.
    #[inline(never)]
    pub(super) fn call_line(&mut self, name: Option<Name<'s>>, text: Glance<'s>) -> Result<Glance<'s>> {
        if name.is_none()
            && let Some(next) = self.straight_marker(text)
        {
            return Ok(next);
        }
        let Some((result, next)) = self.straight_call(text) else { return self.other_call(name, text) };
        match result {
            Some((ty, value)) => self.define_packed(name, ty, value)?,
            None => self.name_result(name, Ty::Void, &[])?,
        }
        Ok(next)
    }

    #[inline(never)]
    fn other_call(&mut self, name: Option<Name<'s>>, mut text: Glance<'s>) -> Result<Glance<'s>> {
        let keyword = if text.peek() == b't' { b"tail" } else { b"call" };
        text.advance(keyword.len());
        self.parser.lex.resume(text);
        let (ty, leaves) = self.call(keyword)?;
        self.attachments()?;
        self.name_result(name, ty, &leaves)?;
        Ok(self.parser.lex.glance())
    }

    /// A call of a function, with no bundle and no aggregate. Gives its result if it has one, and the token after it.
    #[inline]
    fn straight_call(&mut self, mut text: Glance<'s>) -> Option<(Option<(Ty, Value)>, Glance<'s>)> {
        let may_be_tail = text.eat(b"tail ");
        text.expect(b"call ")?;
        let mut head = self.usual_head(&mut text, may_be_tail)?;
        if may_name_intrinsic(text.rest) {
            return None;
        }
        let callee = self.usual_operand(&mut text, self.parser.pointer_type())?;
        let declaration = self.declaration_of(callee).map(|(_, declaration)| declaration);
        let mut inherited = declaration.map_or(&[][..], |declaration| &declaration.params).iter();

        let first_result = self.function.params.len();
        head.result_attributes.inherit(inherited.next());
        self.parser.add_params(head.result, &head.result_attributes, Origin::RESULT, &mut self.function.params).ok()?;
        let results = List::new(first_result, self.function.params.len());
        // No operand of a usual type adds to either pool.
        let first_arg = self.function.values.len();
        text.expect(b"(")?;
        let mut origin = Origin { position: 0, unnamed: false };
        while !text.eat(b")") {
            if origin.position > 0 {
                text.expect(b", ")?;
            }
            let mut attributes = ParamAttributes::default();
            let (ty, value) = self.usual_argument(&mut text, &mut attributes)?;
            attributes.inherit(inherited.next());
            self.parser.add_params(ty, &attributes, origin, &mut self.function.params).ok()?;
            self.function.values.push(value);
            origin.position += 1;
        }
        let mut attributes = self.usual_ending(&mut text)?;
        if let Some(declaration) = declaration {
            attributes.merge(&declaration.attributes);
        }
        if attributes.refused.is_some() || declaration.is_some_and(|declaration| declaration.ban.is_some()) {
            return None;
        }
        let convention = &self.unit.source.target.conventions[head.convention];
        self.attributes.check_features(convention, &self.function.params[first_result..], self.at).ok()?;

        let params = List::new(results.end as usize, self.function.params.len());
        let signature = Signature { convention: head.convention, params, results, variadic: false };
        let args = List::new(first_arg, self.function.values.len());
        self.append_marked_call(callee, Call { signature, args, tail: head.tail, ..Call::default() }, &attributes);
        Some((head.result.single().map(|single| (head.result, self.emit(Op::Result, single, &[]))), text))
    }

    /// Reads from after the arguments to the end of the line, where there is at most the number of a group.
    #[inline(never)]
    fn usual_ending(&self, text: &mut Glance<'s>) -> Option<CallAttributes> {
        let group = if text.eat(b" #") { self.unit.source.attribute_groups.get(&text.number()?.into()) } else { None };
        let has_attachments = text.peek() == b',';
        text.end_line()?;
        let is_end = has_attachments || text.is_at_instruction();
        is_end.then(|| group.map(FunctionAttributes::of_call).unwrap_or_default())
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
        self.usual_ending(&mut text)?;
        self.lifetime(op, address);
        Some(text)
    }

    /// Reads a call up to its callee, after the word `call`.
    #[inline]
    pub(in crate::llvm) fn straight_head(&mut self, may_be_tail: bool) -> Option<Head> {
        let mut text = self.parser.lex.glance();
        let head = self.usual_head(&mut text, may_be_tail)?;
        self.parser.lex.resume(text);
        Some(head)
    }

    #[inline(always)]
    fn usual_head(&self, text: &mut Glance<'s>, may_be_tail: bool) -> Option<Head> {
        let convention = if text.eat(b"fastcc ") { self.unit.fast_convention? } else { 0 };
        let mut result_attributes = ParamAttributes::default();
        let result = if text.eat(b"void") {
            Ty::Void
        } else {
            text.usual_attributes(&mut result_attributes);
            self.parser.usual_type(text)?.0
        };
        text.expect(b" ")?;
        if !matches!(text.peek(), b'@' | b'%') {
            return None;
        }
        let tail = self.tail(may_be_tail, false);
        Some(Head { convention, result, result_attributes, named: 0, variadic: false, tail })
    }

    /// Reads as many arguments as it can, from the first on, and stops before a comma or the closing parenthesis.
    #[inline]
    pub(in crate::llvm) fn straight_arguments(&mut self, arguments: &mut Arguments) {
        let mut done = self.parser.lex.glance();
        let mut text = done;
        loop {
            let mut attributes = ParamAttributes::default();
            let Some((ty, value)) = self.usual_argument(&mut text, &mut attributes) else { break };
            arguments.declared.push(Argument { ty, attributes });
            arguments.values.push(value);
            done = text;
            if !text.eat(b", ") {
                break;
            }
        }
        self.parser.lex.resume(done);
    }

    #[inline(always)]
    fn usual_argument(&mut self, text: &mut Glance<'s>, attributes: &mut ParamAttributes) -> Option<(Ty, Value)> {
        let (ty, _) = self.parser.usual_type(text)?;
        text.expect(b" ")?;
        text.usual_attributes(attributes);
        // Any other word may be an attribute.
        if !matches!(text.peek(), b'%' | b'@' | b'-' | b'0'..=b'9')
            && !text.starts_with(b"null")
            && !text.starts_with(b"getelem")
        {
            return None;
        }
        Some((ty, self.usual_operand(text, ty)?))
    }
}
