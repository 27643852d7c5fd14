//! `invoke`, `landingpad` and `resume`.

use super::body::BodyReader;
use super::constant::Piece;
use super::instruction::Outcome;
use super::statepoint::Token;
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::module::GlobalId;
use crate::ir::{BlockId, Call, EdgeId, Inst, Op, Param, Signature, Symbol, Type, Value};
use tablesmith_mc::id::List;

impl<'s> BodyReader<'s, '_> {
    pub(super) fn invoke(&mut self, name: Option<&'s [u8]>) -> Result<()> {
        let calls = self.function.calls.len();
        let (ty, leaves) = self.call(b"call")?;
        self.parser.lex.expect_word("to")?;
        let normal = self.edge()?;
        self.parser.lex.expect_word("unwind")?;
        let unwind = self.edge()?;
        if normal == unwind || self.function.exceptions.personality.is_none() {
            fail!(self.at, "an `invoke` leads to two blocks, in a function that has a `personality`");
        }
        if let Some(call) = self.function.calls.get_mut(calls) {
            call.unwind = Some(unwind);
        }
        self.emit(Op::Invoke, Type::VOID, &[]);
        self.attachments()?;
        self.name_result(name, ty, &leaves)
    }

    /// The exception and its selector become the last two parameters of the block.
    pub(super) fn landing_pad(&mut self) -> Outcome {
        let (ty, pointer) = (self.parser.sized_type()?, self.unit.source.target.pointer);
        let is_first = self.function.order.len() == self.function.blocks[self.block].insts.start as usize;
        let has_usual_type = self.parser.leaves(ty, self.at)?.iter().map(|leaf| leaf.0).eq([pointer, Type::I32]);
        if !is_first
            || self.block == BlockId::ENTRY
            || self.function.exceptions.pads.contains_key(&self.block)
            || !has_usual_type && ty != Ty::TOKEN
        {
            fail!(
                self.at,
                "a `landingpad` gives a `{{ ptr, i32 }}` or a `token`, and only phis come before it in its block"
            );
        }
        let (cleans_up, mut actions) = (self.parser.lex.eat_word("cleanup"), Vec::new());
        while let is_filter = self.parser.lex.eat_word("filter")
            && (is_filter || self.parser.lex.eat_word("catch"))
        {
            let types = self.type_infos()?;
            let numbers: Vec<_> = types.into_iter().map(|info| self.function.exceptions.number(info)).collect();
            actions.push(if is_filter {
                self.function.exceptions.filter(&numbers)
            } else {
                numbers.first().copied().unwrap_or(0)
            });
        }
        actions.extend((cleans_up && !actions.is_empty()).then_some(0));
        self.function.exceptions.pads.insert(self.block, actions);
        let values = [pointer, Type::I32].map(|ty| self.function.insts.add(Inst::new(Op::Param, ty, &[], self.at)));
        self.params.extend(values);
        self.emit(Op::Barrier, Type::VOID, &[]);
        if has_usual_type { Ok((ty, values[..].into())) } else { self.token(Token::Pad(self.block)) }
    }

    /// The symbols in a typed constant. A null one catches everything.
    fn type_infos(&mut self) -> Result<Vec<Option<GlobalId>>> {
        let (ty, at, mut found) = (self.parser.sized_type()?, self.at, Vec::new());
        self.parser.constant(ty, 0, &mut |parser, _, piece| {
            match piece {
                Piece::Value(_, scalars) => found.extend(scalars.iter().map(|scalar| scalar.plus)),
                Piece::Zero(ty) => found.extend(parser.leaves(ty, at)?.iter().map(|_| None)),
                _ => fail!(at, "a clause names the symbols of types"),
            }
            Ok(())
        })?;
        Ok(found)
    }

    pub(super) fn type_number(&mut self, info: Value) -> Option<Value> {
        let inst = self.function.insts[info];
        let info = match inst.op {
            Op::Symbol if let Symbol::Global(global) = inst.symbol() => Some(global),
            Op::Const => None,
            _ => return None,
        };
        let number = self.function.exceptions.number(info);
        Some(self.function.constant(Type::I32, number))
    }

    pub(super) fn resume(&mut self) -> Result<Inst> {
        let (ty, target) = (self.parser.sized_type()?, self.unit.source.target);
        let Some(&exception) = self.operands(ty)?.first().filter(|&&first| self.function.ty(first) == target.pointer)
        else {
            fail!(self.at, "`resume` takes a `{{ ptr, i32 }}`")
        };
        let callee = self.runtime_symbol("_Unwind_Resume");
        let params = List::append(&mut self.function.params, [Param::new(target.pointer)]);
        let args = List::append(&mut self.function.values, [exception]);
        self.append_call(
            callee,
            Call { signature: Signature { params, ..Signature::default() }, args, cold: true, ..Call::default() },
        );
        Ok(Inst::new(Op::Unreachable, Type::VOID, &[], self.at))
    }

    /// Checks that unwinding, and nothing else, leads to landing pads.
    pub(super) fn check_pads(&self) -> Result<()> {
        let function = &self.function;
        for block in function
            .blocks
            .ids()
            .filter(|_| function.exceptions.personality.is_some() || !function.exceptions.pads.is_empty())
        {
            for (index, edge) in function.blocks[block].edges.ids::<EdgeId>().enumerate() {
                let unwinds = index == 1 && function.terminator(block).op == Op::Invoke;
                if unwinds != function.exceptions.pads.contains_key(&function.edges[edge].to) {
                    fail!(
                        function.terminator(block).at,
                        "a block starts with a `landingpad` exactly if `invoke`s unwind to it"
                    );
                }
            }
        }
        Ok(())
    }
}
