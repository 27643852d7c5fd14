//! What formal arguments, outgoing arguments, call results and returns share.
//!
//! Each becomes ordinary IR (extensions, loads and stores) around one instruction whose
//! [`Transfer`] pairs values with registers.

use crate::convention::{self, Assignment, Location, Piece};
use crate::ir::{Extension, Inst, Op, Param, Signature, Transfer, Type, Value};
use crate::legalize::legalizer::{Legalizer, Values};
use crate::tables::{Convention, Reg};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

pub(super) type Params = SmallVec<[Param; 8]>;

pub(super) type Placed = SmallVec<[(Value, Reg); 8]>;

/// A signature with its convention applied.
pub(super) struct Placement {
    pub convention: &'static Convention,
    /// With a hidden pointer first, if the results need one.
    pub params: Params,
    pub arguments: Assignment,
    pub result_params: Params,
    pub results: Option<Assignment>,
}

impl Legalizer<'_> {
    pub(super) fn place(&mut self, signature: Signature) -> Option<Placement> {
        let convention = &self.target.conventions[signature.convention];
        let result_params: Params = self.function.params[signature.results.range()].into();
        let results = convention::results(self.target, convention, &result_params);
        let hidden = results.is_none().then(|| Param { struct_return: true, ..Param::new(self.target.pointer) });
        let params: Params =
            hidden.into_iter().chain(self.function.params[signature.params.range()].iter().copied()).collect();
        if signature.variadic && (convention.variadic.is_none() || convention.callee_pops) {
            self.refuse("this calling convention has no variadic functions".to_owned());
        }
        match convention::arguments(self.target, convention, &params, signature.variadic) {
            Ok(mut arguments) => {
                if convention.callee_pops {
                    // As in LLVM, a pushed return address is rounded up together with the arguments.
                    let pushed = if self.target.frame.link.is_some() { 0 } else { self.target.pointer.bytes() };
                    let whole = (arguments.stack_size + pushed).next_multiple_of(self.target.frame.alignment);
                    arguments.stack_size = whole - pushed;
                }
                Some(Placement { convention, params, arguments, result_params, results })
            }
            Err(ty) => {
                self.refuse(format!("this calling convention has no place for a `{ty}` argument"));
                None
            }
        }
    }

    /// A value as the pieces that carry it.
    pub(super) fn scatter(&mut self, value: Value, extension: Extension, pieces: &[Piece]) -> Values {
        let (ty, part) = (self.function.ty(value), pieces[0].ty);
        if pieces.len() == 1 && ty.bits() == part.bits() {
            return smallvec::smallvec![self.bitcast(value, part)];
        }
        let bits = self.bitcast(value, ty.as_int());
        let by_sign = match extension {
            Extension::Any => ty == Type::I32 && self.target.prefers_sign_extension,
            given => given == Extension::Sign,
        };
        let whole =
            self.resize(bits, Type::int(part.bits() * pieces.len() as u32), if by_sign { Op::Sext } else { Op::Zext });
        (0..pieces.len() as u32).map(|index| self.bit_field(whole, index * part.bits(), part)).collect()
    }

    pub(super) fn gather(&mut self, ty: Type, parts: &[Value]) -> Value {
        let part = self.function.ty(parts[0]);
        if parts.len() == 1 && ty.bits() == part.bits() {
            return self.bitcast(parts[0], ty);
        }
        let whole = self.join_bits(parts);
        self.bit_field(whole, 0, ty)
    }

    /// A `Result` for each piece in a register, and its place among the registers defined.
    pub(super) fn receive(&mut self, params: &[Param], assignment: &Assignment, defs: &mut Placed) {
        for (index, param) in params.iter().enumerate() {
            for piece in assignment.of(index).1 {
                let Location::Reg(reg) = piece.location else { continue };
                // Only a piece that fills its register says what all the upper bits hold.
                let fills =
                    self.target.home(piece.ty).is_some_and(|class| self.target.class(class).size == piece.ty.bytes());
                let known = match param.extension {
                    _ if !fills || param.ty.bits() >= piece.ty.bits() => 0,
                    Extension::Sign => -i64::from(param.ty.bits()),
                    Extension::Zero => param.ty.bits().into(),
                    Extension::Any => 0,
                };
                defs.push((
                    self.function.insts.add(Inst::new(Op::Result, piece.ty, &[], self.at).with_imm(known)),
                    reg,
                ));
            }
        }
    }

    pub(super) fn transfer(
        &mut self,
        op: Op,
        callee: &[Value],
        uses: &[(Value, Reg)],
        defs: &[(Value, Reg)],
        transfer: Transfer,
    ) {
        let uses: Placed = uses.iter().map(|&(value, reg)| (self.operand(value), reg)).collect();
        let uses = List::append(&mut self.function.placed, uses);
        let placed_defs = List::append(&mut self.function.placed, defs.iter().copied());
        self.function.transfers.push(Transfer { uses, defs: placed_defs, ..transfer });
        self.push(Inst::new(op, Type::VOID, callee, self.at).with_imm(self.function.transfers.len() as i64 - 1));
        self.function.order.extend(defs.iter().map(|&(value, _)| value));
    }

    pub(super) fn stack_alignment(&self, offset: u32) -> u8 {
        (offset | self.target.frame.alignment).trailing_zeros() as u8
    }
}
