//! What formal arguments, outgoing arguments, call results and returns share.

use crate::convention::{self, Assignment, Location, Piece, Share};
use crate::ir::{Extended, Extension, Inst, Op, Param, Signature, Transfer, Type, Value};
use crate::legalize::build::log2;
use crate::legalize::legalizer::{Legalizer, Values};
use crate::legalize::signatures::{Placement, is_in_registers};
use crate::tables::{Convention, Reg, Units};
use smallvec::SmallVec;
use std::sync::Arc;
use tablesmith_mc::id::List;

/// Legal values, each with the register that it is in at a transfer.
pub(super) type Placed = SmallVec<[(Value, Reg); 8]>;

/// The pieces of each share.
fn shares(pieces: &[Piece]) -> impl Iterator<Item = &[Piece]> {
    pieces.chunk_by(|a, b| a.share.index == b.share.index)
}

impl Legalizer<'_> {
    /// Applies a signature's convention. If that has no place for an argument, it refuses and gives `None`.
    pub(super) fn place(&mut self, signature: Signature) -> Option<Arc<Placement>> {
        if let Some(known) = self.placements.find(self.target, signature, &self.function.params) {
            return Some(known);
        }
        let placement = Arc::new(self.apply_convention(signature)?);
        // One that is refused must be refused in the next function too.
        if self.fault.is_none() {
            self.placements.keep(self.target, signature, &self.function.params, Arc::clone(&placement));
        }
        Some(placement)
    }

    #[cold]
    fn apply_convention(&mut self, signature: Signature) -> Option<Placement> {
        let convention = &self.target.conventions[signature.convention];
        let result_params = self.function.params[signature.results.range()].to_vec();
        let results = convention::results(self.target, convention, &result_params);
        let mut params = Vec::new();
        if results.is_none() {
            if let Some(result) =
                result_params.iter().find(|&&each| convention::refuses_result(self.target, convention, each))
            {
                self.refuse_passing(result.ty, &result.ty.to_string(), "result");
            }
            params.push(Param { struct_return: true, ..Param::new(self.target.pointer) });
        }
        params.extend_from_slice(&self.function.params[signature.params.range()]);
        if convention.interrupt.is_some() && !(params.is_empty() && result_params.is_empty()) {
            self.refuse("an interrupt function has no arguments and no result".to_owned());
        }
        // A callee cannot free arguments whose number it does not know.
        if signature.variadic && (convention.variadic.is_none() || convention.callee_pops) {
            self.refuse("this calling convention has no variadic functions".to_owned());
        }
        let mut arguments = match convention::arguments(self.target, convention, &params, signature.variadic) {
            Ok(arguments) => arguments,
            Err(ty) => {
                let is_unplaced = |&param| convention::arguments(self.target, convention, &[param], false).is_err();
                let lacks_chain = params.iter().filter(|param| param.nest).any(is_unplaced);
                let kind = if lacks_chain { "nest".to_owned() } else { ty.to_string() };
                self.refuse_passing(ty, &kind, "argument");
                return None;
            }
        };
        if convention.callee_pops {
            // As in LLVM, a pushed return address is rounded up together with the arguments.
            let pushed = if self.target.frame.link.is_some() { 0 } else { self.target.pointer.bytes() };
            let whole = (arguments.stack_size + pushed).next_multiple_of(self.target.frame.alignment);
            arguments.stack_size = whole - pushed;
        }
        let is_plain = convention.interrupt.is_none()
            && is_in_registers(&params, &arguments)
            && result_params.len() <= 1
            && results.as_ref().is_some_and(|results| is_in_registers(&result_params, results));
        let is_variadic = signature.variadic;
        let mut result_units = self.units_in(&results);
        if convention.returns_result_address && result_units == 0 && params.iter().any(|param| param.struct_return) {
            let address = [Param::new(self.target.pointer)];
            result_units = self.units_in(&convention::results(self.target, convention, &address));
        }
        Some(Placement { convention, is_variadic, params, arguments, result_params, results, result_units, is_plain })
    }

    fn units_in(&self, results: &Option<Assignment>) -> Units {
        results.iter().flat_map(|results| &results.pieces).fold(0, |units, piece| match piece.location {
            Location::Reg(reg) => units | self.target.units(reg),
            Location::Stack(_) => units,
        })
    }

    /// `kind` is how the message names the value, which has this type.
    fn refuse_passing(&mut self, ty: Type, kind: &str, role: &str) {
        let baseline = (self.target.optional.baseline)();
        let differs = baseline.features != self.target.features && !ty.is_int();
        let condition = if differs { ", with the features of this function" } else { "" };
        self.refuse(format!("this calling convention has no place for a `{kind}` {role}{condition}"));
    }

    /// A value as the pieces that carry it. They are in the order that its parts have in memory.
    pub(super) fn scatter(&mut self, value: Value, extension: Extension, pieces: &[Piece]) -> Values {
        let ty = self.function.ty(value);
        if pieces[0].share.is_whole(ty) {
            return self.scatter_bits(value, extension, pieces);
        }
        let mut parts = Values::new();
        for (value, pieces) in self.cut(value, pieces[0].share.ty).into_iter().zip(shares(pieces)) {
            let sent = self.send_share(value, pieces[0].share);
            parts.extend(self.scatter_bits(sent, Extension::Any, pieces));
        }
        parts
    }

    /// A value as shares of a type: itself, its lanes, or shorter vectors.
    fn cut(&mut self, value: Value, share: Type) -> Values {
        if self.function.ty(value) == share {
            return smallvec::smallvec![value];
        }
        let value = self.operand(value);
        let lanes = self.lanes(value);
        let Some(each) = share.lanes() else { return lanes };
        lanes.chunks(each as usize).map(|lanes| self.vector(share, lanes)).collect()
    }

    /// What travels for a share.
    pub(super) fn send_share(&mut self, mut value: Value, share: Share) -> Value {
        if share.form != share.ty {
            value = self.emit(if share.ty.is_float() { Op::Fpext } else { Op::Sext }, share.form, &[value]);
        }
        let Some(room) = share.copy else { return value };
        let size = room.bytes().next_power_of_two();
        let copy = self.temporary(size, size);
        self.store(value, copy, log2(size));
        copy
    }

    /// Cuts the bits of a value into pieces of one type.
    fn scatter_bits(&mut self, value: Value, extension: Extension, pieces: &[Piece]) -> Values {
        let ty = self.function.ty(value);
        let part = pieces[0].ty;
        let count = pieces.len() as u32;
        if count == 1 && ty.bits() == part.bits() {
            return smallvec::smallvec![self.bitcast(value, part)];
        }
        let extend = match extension {
            Extension::Sign => Op::Sext,
            Extension::Any if ty == Type::I32 && self.target.prefers_sign_extension => Op::Sext,
            Extension::Any | Extension::Zero => Op::Zext,
        };
        let bits = self.bitcast(value, ty.as_int());
        let whole = self.resize(bits, Type::int(part.bits() * count), extend);
        if count == 1 {
            return smallvec::smallvec![self.bitcast(whole, part)];
        }
        let mut parts: Values = (0..count).map(|index| self.bit_field(whole, index * part.bits(), part)).collect();
        self.byte_order().reorder(&mut parts);
        parts
    }

    /// The value that some pieces carry: the inverse of [`Self::scatter`].
    pub(super) fn gather(&mut self, ty: Type, mut parts: &[Value], pieces: &[Piece]) -> Value {
        if pieces[0].share.is_whole(ty) {
            return self.gather_bits(ty, parts);
        }
        let mut lanes = Values::new();
        for pieces in shares(pieces) {
            let (own, rest) = parts.split_at(pieces.len());
            parts = rest;
            let value = self.receive_share(own, pieces[0].share);
            if pieces[0].share.ty == ty {
                return value;
            }
            let value = self.operand(value);
            lanes.extend(self.lanes(value));
        }
        self.vector(ty, &lanes)
    }

    /// The share that has arrived in these parts.
    fn receive_share(&mut self, parts: &[Value], share: Share) -> Value {
        let value = match share.copy {
            Some(_) => self.load(share.form, parts[0], 0),
            None => self.gather_bits(share.form, parts),
        };
        self.narrow_share(value, share)
    }

    /// A share as the value has it, from the form in which it has travelled.
    pub(super) fn narrow_share(&mut self, value: Value, share: Share) -> Value {
        if share.form == share.ty {
            return value;
        }
        self.emit(if share.ty.is_float() { Op::Fptrunc } else { Op::Trunc }, share.ty, &[value])
    }

    fn gather_bits(&mut self, ty: Type, parts: &[Value]) -> Value {
        if parts.len() == 1 && ty.bits() == self.function.ty(parts[0]).bits() {
            return self.bitcast(parts[0], ty);
        }
        if let &[only] = parts
            && self.function.ty(only).is_int()
        {
            let bits = self.resize(only, ty.as_int(), Op::Zext);
            return self.bitcast(bits, ty);
        }
        let mut parts = Values::from_slice(parts);
        self.byte_order().reorder(&mut parts);
        let whole = self.join_bits(&parts);
        self.bit_field(whole, 0, ty)
    }

    /// A `Result` for each piece that arrives in a register, in the order of the pieces.
    pub(super) fn receive(&mut self, convention: &Convention, params: &[Param], assignment: &Assignment) -> Placed {
        let mut defs = Placed::new();
        for (index, param) in params.iter().enumerate() {
            for piece in assignment.pieces_of(index) {
                let Location::Reg(reg) = piece.location else { continue };
                let result = self.arrival(convention, param, piece);
                defs.push((self.function.insts.add(result), reg));
            }
        }
        defs
    }

    /// The `Result` that stands for a piece in a register.
    pub(super) fn arrival(&self, convention: &Convention, param: &Param, piece: &Piece) -> Inst {
        // Only a piece that fills its register says what all the upper bits hold.
        let fills =
            || self.target.home(piece.ty).is_some_and(|class| self.target.class(class).size == piece.ty.bytes());
        let is_extended = convention.trusts_extensions && param.ty.bits() < piece.ty.bits() && fills();
        let extension = if is_extended { param.extension } else { Extension::Any };
        let extended = Extended { extension, bits: param.ty.bits() };
        Inst::new(Op::Result, piece.ty, &[], self.at).with_imm(extended.to_imm())
    }

    /// Appends a call, the entry or a return, and then the values that it defines.
    ///
    /// `operands` is the callee, if it has one. `transfer` says all else but the registers.
    pub fn transfer(
        &mut self,
        op: Op,
        operands: &[Value],
        uses: &[(Value, Reg)],
        defs: &[(Value, Reg)],
        mut transfer: Transfer,
    ) {
        // An operand may make a call of its own, so the run is taken first.
        let start = self.function.placed.len();
        transfer.uses = List::new(start, start + uses.len());
        transfer.defs = List::new(start + uses.len(), start + uses.len() + defs.len());
        let mut are_settled = true;
        for &placed in uses {
            self.function.placed.push(placed);
            are_settled &= self.is_settled(placed.0);
        }
        for &placed in defs {
            self.function.placed.push(placed);
        }
        if !are_settled {
            for (position, &(value, _)) in (start..).zip(uses) {
                self.function.placed[position].0 = self.operand(value);
            }
        }
        let index = self.function.transfers.len();
        self.function.transfers.push(transfer);
        self.push(Inst::new(op, Type::VOID, operands, self.at).with_imm(index as i64));
        for &(value, _) in defs {
            self.function.order.push(value);
        }
    }

    /// The logarithm of the alignment that a stack argument at this offset is sure to have.
    pub(super) fn stack_alignment(&self, offset: u32) -> u8 {
        (offset | self.target.frame.alignment).trailing_zeros() as u8
    }
}
