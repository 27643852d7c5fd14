//! `invoke`, `landingpad` and `resume`.

use super::constant::{Piece, ReadConstant};
use super::name::Name;
use super::pending::Token;
use super::reader::{BodyReader, Outcome};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{BlockId, Call, EdgeId, Inst, Op, Param, Signature, Symbol, Type, Value};
use tablesmith_mc::id::List;

impl<'s, 'u> BodyReader<'s, 'u> {
    /// A call, and then an `Op::Invoke` that ends the block: its first edge is the normal one, and its second unwinds.
    pub(super) fn invoke(&mut self, name: Option<Name<'s>>) -> Result<()> {
        let index = self.function.calls.len();
        let (ty, leaves) = self.call(b"call")?;
        self.parser.lex.expect_word("to")?;
        let normal = self.edge()?;
        self.parser.lex.expect_word("unwind")?;
        let unwind = self.edge()?;
        self.finish_invoke(index, normal, unwind)?;
        self.attachments()?;
        self.name_result(name, ty, &leaves)
    }

    /// `index` is that which the call has, if one was made.
    pub(super) fn finish_invoke(&mut self, index: usize, normal: EdgeId, unwind: EdgeId) -> Result<()> {
        if normal == unwind || self.function.exceptions.personality.is_none() {
            fail!(self.at, "an `invoke` leads to two blocks, in a function that has a `personality`");
        }
        // An intrinsic or a piece of assembly may have made no call.
        if let Some(call) = self.function.calls.get_mut(index) {
            call.unwind = Some(unwind);
        }
        self.emit(Op::Invoke, Type::VOID, &[]);
        Ok(())
    }

    pub(super) fn landing_pad(&mut self) -> Outcome {
        let ty = self.parser.sized_type()?;
        let cleans_up = self.parser.lex.eat_word("cleanup");
        let mut actions = Vec::new();
        while let b"filter" | b"catch" = self.parser.lex.peek_word() {
            let is_filter = self.parser.lex.word() == b"filter";
            let ty = self.parser.sized_type()?;
            actions.push(self.clause(is_filter, |parser, sink| parser.constant(ty, 0, sink))?);
        }
        self.start_pad(ty, cleans_up, actions)
    }

    /// The exception and its selector become the last two parameters of the block.
    pub(super) fn start_pad(&mut self, ty: Ty, cleans_up: bool, mut actions: Vec<i64>) -> Outcome {
        let usual = [self.pointer_int(), Type::I32];
        let has_usual_type = self.parser.types.has_leaves(ty, &usual, self.at)?;
        let is_first = self.is_at_block_start() && !self.function.exceptions.pads.contains_key(&self.block);
        if !is_first || self.block == BlockId::ENTRY || !(has_usual_type || ty == Ty::TOKEN) {
            fail!(
                self.at,
                "a `landingpad` gives a `{{ ptr, i32 }}` or a `token`, and only phis come before it in its block"
            );
        }
        // A pad without actions is a cleanup already.
        if cleans_up && !actions.is_empty() {
            actions.push(0);
        }
        self.function.exceptions.pads.insert(self.block, actions);
        let values = usual.map(|ty| self.new_value(Op::Param, ty));
        self.params.extend(values);
        // The block is no longer empty, so no phi can add a parameter after these.
        self.emit(Op::Barrier, Type::VOID, &[]);
        if has_usual_type { Ok((ty, values[..].into())) } else { self.token(Token::Pad(self.block)) }
    }

    /// The number that the exception table has for a clause, whose constant names types. A null one catches everything.
    pub(super) fn clause(&mut self, is_filter: bool, read: impl ReadConstant<'s, 'u>) -> Result<i64> {
        let at = self.at;
        let mut found = Vec::new();
        read(&mut self.parser, &mut |parser, _, piece| {
            match piece {
                Piece::Value(_, scalars) => found.extend(scalars.iter().map(|scalar| scalar.plus)),
                Piece::Zero(ty) => found.extend(parser.types.leaves(ty, at)?.iter().map(|_| None)),
                _ => fail!(at, "a clause names the symbols of types"),
            }
            Ok(())
        })?;
        let exceptions = &mut self.function.exceptions;
        let numbers: Vec<_> = found.into_iter().map(|info| exceptions.number(info)).collect();
        Ok(if is_filter { exceptions.filter(&numbers) } else { numbers.first().copied().unwrap_or(0) })
    }

    /// `llvm.eh.typeid.for`: the selector that a landing pad gets for this type.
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
        let ty = self.parser.sized_type()?;
        let leaves = self.operands(ty)?;
        self.resume_with(&leaves)
    }

    /// Calls the unwinder, and gives the terminator that follows.
    pub(super) fn resume_with(&mut self, leaves: &[Value]) -> Result<Inst> {
        let pointer = self.pointer_int();
        let Some(&exception) = leaves.first().filter(|&&first| self.function.ty(first) == pointer) else {
            fail!(self.at, "`resume` takes a `{{ ptr, i32 }}`")
        };
        let callee = self.runtime_symbol("_Unwind_Resume");
        let params = List::append(&mut self.function.params, [Param::new(pointer)]);
        let args = List::append(&mut self.function.values, [exception]);
        let signature = Signature { params, ..Signature::default() };
        self.append_call(callee, Call { signature, args, cold: true, ..Call::default() });
        Ok(Inst::new(Op::Unreachable, Type::VOID, &[], self.at))
    }

    /// Checks that unwinding, and nothing else, leads to landing pads.
    pub(super) fn check_pads(&self) -> Result<()> {
        let function = &self.function;
        if function.exceptions.personality.is_none() && function.exceptions.pads.is_empty() {
            return Ok(());
        }
        for block in function.blocks.ids() {
            for (index, edge) in function.blocks[block].edges.ids::<EdgeId>().enumerate() {
                let terminator = function.terminator(block);
                let unwinds = index == 1 && terminator.op == Op::Invoke && terminator.imm != Inst::OF_ASSEMBLY;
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
