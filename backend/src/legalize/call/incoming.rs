//! A function's own side of a call: its entry, its returns and its landing pads.

use super::placement::{Params, Placed, Placement};
use crate::convention::{self, Assignment, Location, Passing};
use crate::ir::{Inst, Op, Param, SlotId, Transfer, Type, Value};
use crate::legalize::legalizer::{Incoming, Legalizer, Values};

impl Legalizer<'_> {
    pub(crate) fn lower_entry(&mut self, values: &[Value]) {
        let signature = self.function.signature;
        let Some(Placement { convention, params, arguments, results, .. }) = self.place(signature) else {
            return values.iter().for_each(|&value| self.function.insts[value].op = Op::Undef);
        };
        let mut defs = Placed::new();
        self.receive(&params, &arguments, &mut defs);
        let named = defs.len();
        let variadic = convention.variadic.filter(|_| signature.variadic);
        defs.extend(variadic.into_iter().flat_map(|variadic| self.unnamed_registers(variadic, &arguments)));
        self.transfer(Op::Entry, &[], &[], &defs, Transfer::default());
        let mut incoming = Incoming::default();
        let (mut registers, mut values) = (defs.iter().map(|&(value, _)| value), values.iter());
        for (index, param) in params.iter().enumerate() {
            let (passing, pieces) = arguments.of(index);
            let mut parts = Values::new();
            for piece in pieces {
                parts.push(match piece.location {
                    Location::Reg(_) => registers.next().expect("one was made for each piece in a register"),
                    Location::Stack(offset) if passing == Passing::Copied => {
                        self.slot_address(SlotId::INCOMING, offset.into())
                    }
                    Location::Stack(offset) => {
                        let is_narrow =
                            passing == Passing::Direct && param.ty.is_int() && param.ty.bits() < piece.ty.bits();
                        let address = self.slot_address(SlotId::INCOMING, offset.into());
                        self.load(if is_narrow { param.ty } else { piece.ty }, address, self.stack_alignment(offset))
                    }
                });
            }
            incoming.addresses.push(parts[0]);
            let value = match passing {
                Passing::Indirect if param.by_value.is_none() => {
                    self.load(param.ty, parts[0], param.align.ilog2() as u8)
                }
                _ => self.gather(param.ty, &parts),
            };
            if param.struct_return {
                incoming.result_address = Some(value);
            }
            if (index > 0 || results.is_some())
                && let Some(&formal) = values.next()
            {
                self.replace(formal, value);
            }
        }
        if let Some(variadic) = variadic {
            incoming.save_area = self.save_unnamed(variadic, &arguments, &defs[named..]);
        }
        self.function.traits.pops = if convention.callee_pops { arguments.stack_size } else { 0 };
        self.incoming = Incoming { arguments, results, ..incoming };
    }

    pub(crate) fn lower_return(&mut self, values: &[Value]) {
        self.check_guard();
        let signature = self.function.signature;
        let (convention, params): (_, Params) =
            (&self.target.conventions[signature.convention], self.function.params[signature.results.range()].into());
        let mut uses = Placed::new();
        let results = self.incoming.results.take();
        match (&results, self.incoming.result_address) {
            (Some(results), _) => self.place_results(values, &params, results, &mut uses),
            (None, Some(address)) => {
                for (&value, param) in values.iter().zip(&params) {
                    let address = self.offset(address, param.offset.into());
                    self.store(value, address, 0);
                }
            }
            (None, None) => {}
        }
        self.incoming.results = results;
        if let Some(address) =
            self.incoming.result_address.filter(|_| convention.returns_result_address && uses.is_empty())
        {
            let params = [Param::new(self.target.pointer)];
            let results = convention::results(self.target, convention, &params).unwrap_or_default();
            self.place_results(&[address][..results.places.len()], &params, &results, &mut uses);
        }
        self.function.traits.result_units |= uses.iter().fold(0, |all, &(_, reg)| all | self.target.units(reg));
        self.transfer(Op::Ret, &[], &uses, &[], Transfer::default());
    }

    fn place_results(&mut self, values: &[Value], params: &[Param], results: &Assignment, uses: &mut Placed) {
        for (index, (&value, param)) in values.iter().zip(params).enumerate() {
            let pieces = results.of(index).1;
            for (part, piece) in self.scatter(value, param.extension, pieces).into_iter().zip(pieces) {
                if let Location::Reg(reg) = piece.location {
                    uses.push((part, reg));
                }
            }
        }
    }

    /// The exception and its selector, as the unwinder hands them to a landing pad.
    pub(crate) fn land(&mut self) -> [Value; 2] {
        let values =
            [self.target.pointer, Type::I32].map(|ty| self.function.insts.add(Inst::new(Op::Result, ty, &[], self.at)));
        if self.target.frame.exception.is_empty() {
            self.refuse("this target has no `Exception` registers for landing pads".to_owned());
        }
        let defs: Placed = values.into_iter().zip(self.target.frame.exception.iter().copied()).collect();
        self.transfer(Op::Entry, &[], &[], &defs, Transfer::default());
        self.function.traits.unwind_table = true;
        values
    }
}
