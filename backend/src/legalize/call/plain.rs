//! The short way for most calls: those that come back, record nothing, and have each value in one register.

use super::placement::Placed;
use crate::convention::{Location, Piece};
use crate::ir::{Call, Transfer, Value};
use crate::legalize::legalizer::Legalizer;
use crate::legalize::signatures::Registers;
use crate::tables::Reg;

fn register_of(piece: &Piece) -> Reg {
    match piece.location {
        Location::Reg(reg) => reg,
        Location::Stack(_) => unreachable!("a plain placement has nothing on the stack"),
    }
}

impl Legalizer<'_> {
    /// Lowers the call that is `value` if its placement is plain, and says whether it did.
    pub fn lower_plain_call(&mut self, value: Value, call: &Call) -> bool {
        if let Some(registers) = self.placements.find_registers(self.target, call.signature, &self.function.params) {
            self.call_in_registers(value, call, &registers);
            return true;
        }
        let Some(placement) = self.place(call.signature).filter(|placement| placement.is_plain) else { return false };
        let convention = placement.convention;
        let callee = self.callee(self.function.insts[value].args[0]);
        let mut uses = Placed::new();
        let places = placement.params.iter().zip(&placement.arguments.pieces[..]);
        for (position, (param, piece)) in call.args.range().zip(places) {
            let mut arg = self.function.values[position];
            if piece.ty != param.ty {
                arg = self.scatter(arg, param.extension, std::slice::from_ref(piece))[0];
            }
            uses.push((arg, register_of(piece)));
        }
        self.pass_count(&placement, &mut uses);

        let transfer = Transfer { clobbers: placement.clobbers(), ..Transfer::default() };
        let Some((param, results)) = placement.result_params.first().zip(placement.results.as_ref()) else {
            self.make_call(callee, call, &uses, &[], transfer);
            return true;
        };
        let result = Value(value.0 + 1);
        let piece = &results.pieces[0];
        let arrival = self.arrival(convention, param, piece);
        if piece.ty == param.ty {
            // It keeps its name, so that its users need follow no alias.
            self.function.insts[result] = arrival;
            self.make_call(callee, call, &uses, &[(result, register_of(piece))], transfer);
        } else {
            let part = self.function.insts.add(arrival);
            self.make_call(callee, call, &uses, &[(part, register_of(piece))], transfer);
            let whole = self.gather(param.ty, &[part], &results.pieces);
            self.replace(result, whole);
        }
        true
    }

    /// The same where no value is converted, as in most calls.
    #[inline]
    fn call_in_registers(&mut self, value: Value, call: &Call, registers: &Registers) {
        let callee = self.callee(self.function.insts[value].args[0]);
        let mut uses = registers.arguments.map(|reg| (Value::NONE, reg));
        for (placed, &arg) in uses.iter_mut().zip(&self.function.values[call.args.range()]) {
            placed.0 = arg;
        }
        let result = registers.result.map(|reg| (Value(value.0 + 1), reg));
        if let Some((result, _)) = result {
            self.function.insts[result].at = self.at;
        }
        let transfer = Transfer { clobbers: registers.clobbers, ..Transfer::default() };
        self.make_call(callee, call, &uses[..call.args.len()], result.as_slice(), transfer);
    }
}
