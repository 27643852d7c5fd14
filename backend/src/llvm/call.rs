//! `call`. One of a function becomes an `Op::Call`, with an `Op::Result` after it for each leaf of its result.

use super::arguments::Arguments;
use super::attributes::{CallAttributes, ParamAttributes};
use super::lexer::lossy;
use super::reader::{BodyReader, Outcome};
use super::signature::Origin;
use super::types::Ty;
use super::unit::Callee;
use crate::error::Result;
use crate::ir::module::GlobalId;
use crate::ir::site::Site;
use crate::ir::{Call, CallMarks, Inst, Op, Signature, Symbol, Tail, Type, Value};
use std::borrow::Cow;
use tablesmith_mc::id::List;

/// What a call says before its callee.
#[derive(Clone, Copy)]
pub(super) struct Head {
    pub convention: usize,
    pub result: Ty,
    pub result_attributes: ParamAttributes,
    /// How many arguments are not of the `...`.
    pub named: usize,
    pub variadic: bool,
    pub tail: Tail,
}

impl Head {
    /// The head of the call that an intrinsic stands for, which is never a tail call and never variadic.
    pub fn plain(self) -> Self {
        Self { tail: Tail::Never, variadic: false, ..self }
    }
}

/// A quick test of the text of a callee.
#[inline]
pub(super) fn may_name_intrinsic(text: &[u8]) -> bool {
    matches!(text, [b'@', b'l', b'l', b'v', ..] | [b'@', b'"', b'l' | b'\\', ..])
}

impl<'s, 'u> BodyReader<'s, 'u> {
    /// Reads a call up to its callee, after its first word.
    #[inline]
    pub(super) fn call_head(&mut self, keyword: &[u8]) -> Result<Head> {
        if keyword != b"call" {
            self.parser.lex.expect_word("call")?;
        }
        if keyword != b"musttail"
            && let Some(head) = self.straight_head(keyword == b"tail")
        {
            return Ok(head);
        }
        self.flags();
        let tail = self.tail(keyword == b"tail", keyword == b"musttail");
        let convention = self.parser.convention_name();
        let convention = self.parser.find_convention(convention)?;
        let result_attributes = self.parser.param_attributes()?;
        let mut head = Head { convention, result: Ty::Void, result_attributes, named: 0, variadic: false, tail };
        self.function_type(&mut head)?;
        Ok(head)
    }

    #[inline]
    pub(super) fn tail(&self, may: bool, must: bool) -> Tail {
        match (may && !self.attributes.no_tail_calls, must) {
            (_, true) => Tail::Must,
            (true, false) => Tail::May,
            (false, false) => Tail::Never,
        }
    }

    /// Reads the rest of a call, whose first word is `call`, `tail`, `musttail` or `notail`.
    pub(super) fn call(&mut self, keyword: &[u8]) -> Outcome {
        let head = self.call_head(keyword)?;
        if self.parser.lex.eat_word("asm") {
            return self.assembly(head, false);
        }
        let at = self.parser.lex.at();
        if let Some(name) = self.intrinsic_name() {
            return self.intrinsic(&lossy(&name["llvm.".len()..]), head, at);
        }
        let callee = self.operand(self.parser.pointer_type())?;
        self.call_function(callee, head)
    }

    /// Reads the arguments of a call of something that is no intrinsic, and makes it.
    pub(super) fn call_function(&mut self, callee: Value, head: Head) -> Outcome {
        let mut arguments = Arguments::default();
        self.read_arguments(&mut arguments)?;
        if head.variadic && self.unit.source.target.front_end.is_some() {
            self.load_unnamed_scalars(head.named, &mut arguments)?;
        }
        let site = arguments.deopt_site();
        self.finish_call(callee, head, &mut arguments, site)
    }

    /// Reads a callee whose name starts with `llvm.`, however it is spelt.
    #[inline]
    fn intrinsic_name(&mut self) -> Option<Cow<'s, [u8]>> {
        let mut ahead = self.parser.lex;
        if !may_name_intrinsic(ahead.rest()) {
            return None;
        }
        let name = ahead.identifier(b'@').ok()?.bytes().filter(|name| name.starts_with(b"llvm."))?;
        self.parser.lex = ahead;
        Some(name)
    }

    /// Reads the type of a result, and those of the parameters if they follow.
    pub(super) fn function_type(&mut self, head: &mut Head) -> Result<()> {
        head.result = self.parser.ty()?;
        head.named = 0;
        head.variadic = false;
        if !self.parser.lex.eat(b'(') {
            return Ok(());
        }
        self.parser.list(b')', |parser| {
            head.variadic = parser.lex.eat_word("...");
            if !head.variadic {
                head.named += 1;
                if !parser.lex.eat_word("metadata") {
                    parser.ty()?;
                }
            }
            Ok(())
        })
    }

    /// The address of a function of the runtime libraries.
    pub(super) fn runtime_symbol(&mut self, name: &str) -> Value {
        let target = self.unit.source.target;
        let symbol = Symbol::Library(target.runtime(name).into());
        self.function.insts.add(Inst::new(Op::Symbol, target.pointer, &[], self.at).with_symbol(symbol))
    }

    #[inline]
    pub(super) fn append_call(&mut self, callee: Value, call: Call) {
        let index = self.function.calls.len();
        self.function.calls.push(call);
        self.append(Inst::new(Op::Call, Type::VOID, &[callee], self.at).with_imm(index as i64));
    }

    /// The same, with what its attributes say of it and of the function.
    #[inline]
    pub(super) fn append_marked_call(&mut self, callee: Value, call: Call, attributes: &CallAttributes) {
        let CallAttributes { returns_twice, is_unchecked, cold, no_merge, .. } = *attributes;
        self.function.traits.keeps_tails_apart |= no_merge;
        self.function.traits.calls_returns_twice |= returns_twice;
        self.append_call(callee, Call { marks: CallMarks { returns_twice, is_unchecked }, cold, ..call });
    }

    /// Appends a call that is wholly read, and its results. The call is the first instruction that this adds.
    pub(super) fn finish_call(
        &mut self,
        callee: Value,
        mut head: Head,
        arguments: &mut Arguments,
        site: Option<Site>,
    ) -> Outcome {
        self.inherit_attributes(callee, &mut head, arguments);
        if let Some(unmet) = arguments.attributes.refused {
            return Err(unmet.refusal(self.parser.lexer_at(unmet.at), "calls"));
        }
        let signature = self.call_signature(&head, arguments)?;
        let args = List::append(&mut self.function.values, arguments.values.iter().copied());
        // A record describes this frame, which a tail call would give up.
        let tail = if site.is_some() { Tail::Never } else { head.tail };
        let site = site.map(|site| List::append(&mut self.function.sites, [site]).start);
        self.append_marked_call(callee, Call { signature, args, tail, site, ..Call::default() }, &arguments.attributes);
        let leaves = self.new_values(Op::Result, head.result)?;
        for &leaf in leaves.as_slice() {
            self.function.order.push(leaf);
        }
        Ok((head.result, leaves))
    }

    /// The function that a callee is, if its declaration adds anything to a call.
    #[inline]
    pub(super) fn declaration_of(&self, callee: Value) -> Option<(GlobalId, &'u Callee)> {
        let callee = &self.function.insts[callee];
        if callee.op != Op::Symbol {
            return None;
        }
        let Symbol::Global(global) = callee.symbol() else { return None };
        Some((global, self.unit.callees.get(global.0 as usize)?.as_deref()?))
    }

    /// A direct call has the attributes of its callee's declaration too, wherever it has none of its own.
    fn inherit_attributes(&mut self, callee: Value, head: &mut Head, arguments: &mut Arguments) {
        let Some((global, declaration)) = self.declaration_of(callee) else { return };
        self.note_if_forbidden(global, declaration.ban);
        arguments.attributes.merge(&declaration.attributes);
        let mut inherited = declaration.params.iter();
        head.result_attributes.inherit(inherited.next());
        for argument in &mut arguments.declared {
            argument.attributes.inherit(inherited.next());
        }
    }

    fn call_signature(&mut self, head: &Head, arguments: &Arguments) -> Result<Signature> {
        let pool = &mut self.function.params;
        let start = pool.len();
        self.parser.add_params(head.result, &head.result_attributes, Origin::RESULT, pool)?;
        let results = List::new(start, pool.len());
        for (position, argument) in arguments.declared.iter().enumerate() {
            let origin = Origin { position: position as u32, unnamed: head.variadic && position >= head.named };
            self.parser.add_params(argument.ty, &argument.attributes, origin, pool)?;
        }
        self.attributes.check_features(
            &self.unit.source.target.conventions[head.convention],
            &pool[start..],
            self.at,
        )?;
        let params = List::new(results.end as usize, pool.len());
        Ok(Signature { convention: head.convention, params, results, variadic: head.variadic })
    }
}
