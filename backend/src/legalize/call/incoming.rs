//! A function's own side of a call: its entry, its returns and its landing pads.

use super::arguments::words_in_registers;
use super::placement::Placed;
use crate::convention::{self, Assignment, Location, Passing, Piece};
use crate::ir::{Op, Param, SlotId, Transfer, Type, Value};
use crate::legalize::build::log2;
use crate::legalize::legalizer::{Legalizer, Values};
use crate::legalize::signatures::Placement;
use smallvec::SmallVec;

impl Legalizer<'_> {
    /// Defines the function's parameters from where its convention puts them.
    pub fn lower_entry(&mut self, formals: &[Value]) {
        let Some(placement) = self.place(self.function.signature) else {
            for &formal in formals {
                self.function.insts[formal].op = Op::Undef;
            }
            return;
        };
        let Placement { convention, is_variadic, ref params, ref arguments, ref results, .. } = *placement;
        self.incoming.result_units = placement.result_units;
        let mut defs = self.receive(convention, params, arguments);
        if placement.is_plain {
            self.keep_names(formals, &mut defs);
        }
        let named = defs.len();
        let variadic = convention.variadic.filter(|_| is_variadic);
        if let Some(rules) = variadic {
            defs.extend(self.unnamed_registers(rules, arguments));
            if let Some((count, _)) = rules.count
                && self.forwards_unnamed()
            {
                defs.push((self.new_value(Op::Result, self.target.int()), count));
            }
        }
        self.transfer(Op::Entry, &[], &[], &defs, Transfer::default());

        let mut registers = defs.iter().map(|&(value, _)| value);
        let mut formals = formals.iter();
        for (index, param) in params.iter().enumerate() {
            let (passing, pieces) = arguments.of(index);
            let mut parts = Values::new();
            for piece in pieces {
                parts.push(match piece.location {
                    Location::Reg(_) => registers.next().expect("one was made for each piece in a register"),
                    Location::Stack(offset) => self.stack_piece(param, passing, piece, offset),
                });
            }
            self.incoming.addresses.push(parts[0]);
            // The value of a `byval` parameter is the address itself.
            let value = if passing == Passing::Indirect && param.by_value.is_none() {
                self.load(param.ty, parts[0], log2(param.align))
            } else if passing == Passing::Copied && words_in_registers(pieces) > 0 {
                self.join_bytes(param, &parts, pieces)
            } else {
                self.gather(param.ty, &parts, pieces)
            };
            if param.struct_return {
                self.incoming.result_address = Some(value);
            }
            let is_hidden = index == 0 && results.is_none();
            if !is_hidden
                && let Some(&formal) = formals.next()
                && formal != value
            {
                self.replace(formal, value);
            }
        }
        if let Some(rules) = variadic {
            self.incoming.save_area = Some(self.save_unnamed(rules, arguments, &defs[named..]));
            self.incoming.unnamed = defs[named..].to_vec();
        }
        self.function.traits.pops = if convention.callee_pops { arguments.stack_size } else { 0 };
        self.incoming.arguments.clone_from(arguments);
        self.incoming.results.clone_from(results);
    }

    /// Makes each parameter the very value that its register brings, so that its users need follow no alias.
    fn keep_names(&mut self, formals: &[Value], defs: &mut Placed) {
        for (&formal, (arrived, _)) in formals.iter().zip(defs) {
            if self.function.ty(formal) == self.function.ty(*arrived) {
                self.function.insts[formal] = self.function.insts[*arrived];
                *arrived = formal;
            }
        }
    }

    /// The address of a whole copy of a `byval`, from its words in registers and the address of the rest.
    fn join_bytes(&mut self, param: &Param, parts: &[Value], pieces: &[Piece]) -> Value {
        let word = self.target.pointer.bytes();
        let size = param.by_value.unwrap_or(0);
        let copy = self.temporary(size.next_multiple_of(word), param.align.max(word));
        for (index, (&part, piece)) in (0..).zip(parts.iter().zip(pieces)) {
            let address = self.offset(copy, (index * word).into());
            match piece.location {
                Location::Reg(_) => self.store(part, address, log2(word)),
                Location::Stack(_) => self.copy_bytes(address, part, size - index * word, word),
            }
        }
        copy
    }

    /// A piece of a parameter that the caller has left on the stack. For the bytes of a `byval`, their address.
    fn stack_piece(&mut self, param: &Param, passing: Passing, piece: &Piece, offset: u32) -> Value {
        // Of a promoted integer only its own bytes are read.
        let is_promoted = passing == Passing::Direct && param.ty.is_int() && param.ty.bits() < piece.ty.bits();
        let ty = if is_promoted { param.ty } else { piece.ty };
        let offset = offset + self.byte_order().position(0, ty.bytes(), piece.ty.bytes());
        let address = self.slot_address(SlotId::INCOMING, offset.into());
        if passing == Passing::Copied { address } else { self.load(ty, address, self.stack_alignment(offset)) }
    }

    /// Appends a return of these values. The caller ends the block.
    pub fn lower_return(&mut self, values: &[Value]) {
        self.prepare_to_leave();
        let signature = self.function.signature;
        let convention = &self.target.conventions[signature.convention];
        let params = SmallVec::<[Param; 2]>::from_slice(&self.function.params[signature.results.range()]);
        let mut uses = Placed::new();
        // Taken out for a moment, since placing them borrows all of `self`.
        if let Some(results) = self.incoming.results.take() {
            self.place_results(values, &params, &results, &mut uses);
            self.incoming.results = Some(results);
        } else if let Some(address) = self.incoming.result_address {
            for (&value, param) in values.iter().zip(&params) {
                let address = self.offset(address, param.offset.into());
                let stored = self.send_share(value, convention::stored_result(self.target, convention, *param));
                self.store(stored, address, 0);
            }
        }
        if convention.returns_result_address
            && uses.is_empty()
            && let Some(address) = self.incoming.result_address
        {
            let params = [Param::new(self.target.pointer)];
            if let Some(results) = convention::results(self.target, convention, &params) {
                self.place_results(&[address], &params, &results, &mut uses);
            }
        }
        for &(_, reg) in &uses {
            self.function.traits.result_units |= self.target.units(reg);
        }
        self.transfer(Op::Ret, &[], &uses, &[], Transfer::default());
    }

    /// Adds the pieces of each result to `uses`, with their registers.
    fn place_results(&mut self, values: &[Value], params: &[Param], results: &Assignment, uses: &mut Placed) {
        for (index, (&value, param)) in values.iter().zip(params).enumerate() {
            let pieces = results.pieces_of(index);
            for (part, piece) in self.scatter(value, param.extension, pieces).into_iter().zip(pieces) {
                if let Location::Reg(reg) = piece.location {
                    uses.push((part, reg));
                }
            }
        }
    }

    /// The exception and its selector, as the unwinder hands them to a landing pad.
    pub fn land(&mut self) -> [Value; 2] {
        let exception = self.new_value(Op::Result, self.target.pointer);
        let selector = self.new_value(Op::Result, self.target.int());
        let registers = self.target.frame.exception;
        if registers.is_empty() {
            self.refuse("this target has no `Exception` registers for landing pads".to_owned());
        }
        let defs: Placed = [exception, selector].into_iter().zip(registers.iter().copied()).collect();
        self.transfer(Op::Entry, &[], &[], &defs, Transfer::default());
        self.function.traits.unwind_table = true;
        [exception, self.resize(selector, Type::I32, Op::Sext)]
    }
}
