//! `call`, of a function or of an empty piece of assembly.

use super::attributes::{FunctionAttributes, ParamAttributes};
use super::body::{BodyReader, Leaves};
use super::instruction::Outcome;
use super::lexer::{lossy, small_number};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::site::Site;
use crate::ir::{Call, Inst, Op, Param, Signature, Symbol, Tail, Type, Value};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

/// The arguments of a call: each one's type and attributes, and all their leaves.
#[derive(Default)]
pub(super) struct Arguments {
    pub types: SmallVec<[(Ty, ParamAttributes); 6]>,
    pub values: SmallVec<[Value; 8]>,
    pub attributes: FunctionAttributes,
    pub deopt: Option<Vec<Value>>,
    pub gc_live: Option<Vec<Value>>,
}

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

impl BodyReader<'_, '_> {
    pub(super) fn call(&mut self, keyword: &[u8]) -> Outcome {
        if keyword != b"call" {
            self.parser.lex.expect_word("call")?;
        }
        self.flags();
        let tail = match keyword {
            b"musttail" => Tail::Must,
            b"tail" if !self.attributes.no_tail_calls => Tail::May,
            _ => Tail::Never,
        };
        let (convention, result_attributes) = (self.parser.convention()??, self.parser.param_attributes()?);
        let mut head = Head { convention, result: Ty::Void, result_attributes, named: 0, variadic: false, tail };
        self.function_type(&mut head)?;
        if self.parser.lex.eat_word("asm") {
            return self.assembly(head.result);
        }
        if self.parser.lex.rest().starts_with(b"@llvm.") {
            let (at, name) = (self.parser.lex.at(), self.parser.lex.name(b'@')?);
            return self.intrinsic(&lossy(&name["llvm.".len()..]), head, at);
        }
        let callee = self.operand(Ty::Pointer(self.unit.source.target.pointer))?;
        let mut arguments = self.arguments(false)?;
        let site = arguments.deopt_site();
        self.finish_call(callee, head, arguments, site)
    }

    /// Reads the type of a result, and those of the parameters if they follow.
    pub(super) fn function_type(&mut self, head: &mut Head) -> Result<()> {
        (head.result, head.named, head.variadic) = (self.parser.ty()?, 0, false);
        if !self.parser.lex.eat(b'(') {
            return Ok(());
        }
        self.parser.list(b')', |parser| {
            head.variadic = parser.lex.eat_word("...");
            head.named += usize::from(!head.variadic);
            if head.variadic || parser.lex.eat_word("metadata") { Ok(()) } else { parser.ty().map(drop) }
        })
    }

    pub(super) fn runtime_symbol(&mut self, name: &str) -> Value {
        let target = self.unit.source.target;
        self.function.insts.add(
            Inst::new(Op::Symbol, target.pointer, &[], self.at)
                .with_symbol(Symbol::Library(target.runtime(name).into())),
        )
    }

    pub(super) fn append_call(&mut self, callee: Value, call: Call) {
        self.function.calls.push(call);
        self.append(Inst::new(Op::Call, Type::VOID, &[callee], self.at).with_imm(self.function.calls.len() as i64 - 1));
    }

    pub(super) fn finish_call(
        &mut self,
        callee: Value,
        head: Head,
        mut arguments: Arguments,
        site: Option<Site>,
    ) -> Outcome {
        let Head { convention, result, mut result_attributes, named, variadic, tail } = head;
        if self.function.insts[callee].op == Op::Symbol
            && let Symbol::Global(global) = self.function.insts[callee].symbol()
            && let Some(declared) = self.unit.callees.get(global.0 as usize)
        {
            arguments.attributes.merge(&declared.attributes);
            let given = [&mut result_attributes]
                .into_iter()
                .chain(arguments.types.iter_mut().map(|(_, attributes)| attributes));
            for (given, declared) in given.zip(&declared.params).filter(|(given, _)| !given.affects_calls()) {
                *given = *declared;
            }
        }
        let (params, template) = (&mut self.function.params, Param::new(Type::VOID));
        let start = params.len();
        self.parser.add_params(result, result_attributes, template, params)?;
        let results = List::new(start, params.len());
        for (position, &(ty, attributes)) in arguments.types.iter().enumerate() {
            let template = Param { unnamed: variadic && position >= named, position: position as u32, ..template };
            self.parser.add_params(ty, attributes, template, params)?;
        }
        self.attributes.check_features(&params[start..], self.at)?;
        let signature =
            Signature { convention, params: List::new(results.end as usize, params.len()), results, variadic };
        self.function.traits.calls_returns_twice |= arguments.attributes.returns_twice;
        let args = List::append(&mut self.function.values, arguments.values);
        let site = site.map(|site| List::append(&mut self.function.sites, [site]).start);
        let tail = if site.is_some() { Tail::Never } else { tail };
        self.append_call(callee, Call { signature, args, tail, cold: arguments.attributes.cold, site, unwind: None });
        let leaves = self.new_values(Op::Result, result)?;
        self.function.order.extend(&leaves);
        Ok((result, leaves))
    }

    /// Reads from the opening parenthesis to the end of the call.
    pub(super) fn arguments(&mut self, ignores_bundles: bool) -> Result<Arguments> {
        let mut arguments = Arguments::default();
        self.parser.lex.expect(b'(')?;
        while !self.parser.lex.eat(b')') {
            if !arguments.types.is_empty() {
                self.parser.lex.expect(b',')?;
            }
            if self.parser.lex.peek() == b'.' {
                fail!(self.parser.lex.at(), "forwarding `...` to a call is not supported");
            }
            if self.parser.lex.eat_word("metadata") {
                self.parser.lex.skip_metadata()?;
                continue;
            }
            let ty = self.parser.sized_type()?;
            arguments.types.push((ty, self.parser.param_attributes()?));
            match ty {
                Ty::Aggregate(_) => arguments.values.extend(self.operands(ty)?),
                _ => arguments.values.push(self.operand(ty)?),
            }
        }
        self.after_arguments(&mut arguments, ignores_bundles).map(|()| arguments)
    }

    pub(super) fn after_arguments(&mut self, arguments: &mut Arguments, ignores_bundles: bool) -> Result<()> {
        self.parser.function_attributes(&mut arguments.attributes, false)?;
        if self.parser.lex.peek() == b'[' && ignores_bundles {
            return self.parser.lex.skip();
        }
        let mut goes_on = self.parser.lex.eat(b'[');
        while goes_on {
            let (at, name, mut values) = (self.parser.lex.at(), self.parser.lex.string()?, Vec::new());
            self.parser.lex.expect(b'(')?;
            while !self.parser.lex.eat(b')') {
                let ty = self.parser.sized_type()?;
                values.extend(self.operands(ty)?);
                self.parser.lex.eat(b',');
            }
            match name {
                b"deopt" => arguments.deopt = Some(values),
                b"gc-live" => arguments.gc_live = Some(values),
                b"gc-transition" => {}
                _ => fail!(at, "the operand bundle \"{}\" is not supported", lossy(name)),
            }
            goes_on = self.parser.lex.eat(b',') || self.parser.lex.expect(b']').map(|()| false)?;
        }
        Ok(())
    }

    /// Assembly with no instructions: each output is the input that is tied to it.
    fn assembly(&mut self, result: Ty) -> Outcome {
        let lex = &mut self.parser.lex;
        while !lex.word().is_empty() {}
        let at = lex.at();
        if !super::lexer::unescape(lex.string()?).iter().all(u8::is_ascii_whitespace) {
            fail!(at, "inline assembly is supported only with an empty template");
        }
        lex.expect(b',')?;
        let (at, constraints) = (lex.at(), lex.string()?);
        let arguments = self.arguments(false)?;
        let outputs = self.parser.leaves(result, at)?;
        let mut leaves: Leaves = outputs.iter().map(|&(ty, _)| self.function.constant(ty, 0)).collect();
        let mut inputs = arguments.values.into_iter();
        for constraint in constraints.split(|&byte| byte == b',').filter(|text| !text.is_empty() && text[0] != b'~') {
            if constraint.contains(&b'{') {
                fail!(at, "inline assembly that names a register is not supported");
            }
            let input = if constraint[0] == b'=' && !constraint.contains(&b'*') { None } else { inputs.next() };
            let output = small_number(constraint).and_then(|index| leaves.get_mut(index as usize));
            if let Some((input, output)) = input.zip(output) {
                let (from, to) = (self.function.ty(input), self.function.ty(*output));
                *output = match from == to || from.is_int() && to.is_int() {
                    true => self.resize(input, to, Op::Zext),
                    false => fail!(at, "tied operands of types `{from}` and `{to}` are not supported"),
                };
            }
        }
        self.emit(Op::Barrier, Type::VOID, &[]);
        Ok((result, leaves))
    }
}
