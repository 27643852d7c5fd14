//! Brings the values of an intrinsic that is one instruction into the classes of its operands, and back.

use super::legalizer::{Legalizer, Values};
use super::native::integer_lanes;
use crate::ir::direct::DirectUse;
use crate::ir::{Inst, Op, Type, Value};
use crate::tables::{ClassId, Term};

impl Legalizer<'_> {
    pub fn lower_direct(&mut self, inst: Inst) -> Value {
        let used = DirectUse::of(&inst);
        let row = &self.target.directs[used.row];
        let instruction = self.target.instruction(row.opcode);
        let mut inputs = Values::new();
        for ((position, operand), term) in inst.list().range().zip(instruction.inputs()).zip(row.inputs) {
            let mut value = self.operand(self.function.values[position]);
            if matches!(term, Term::Input(_))
                && let Some(home) = self.target.home_of_operand(instruction, operand)
            {
                let carrier = self.carrier(self.function.ty(value), home);
                let carried = self.carry(value, carrier);
                value = self.operand(carried);
            }
            inputs.push(value);
        }
        let target = self.target;
        let mut homes = instruction.outputs().filter_map(|operand| target.home_of_operand(instruction, operand));
        let mut carrier_of = |this: &mut Self, ty: Type| homes.next().map_or(ty, |home| this.carrier(ty, home));
        if inst.op == Op::Direct {
            let carrier = carrier_of(self, inst.ty);
            let legal = self.function.direct(used, carrier, &inputs, self.at);
            let carried = self.push(legal);
            return self.take_out(carried, inst.ty);
        }
        let mut results = Values::new();
        for old in used.results() {
            let carrier = carrier_of(self, self.function.ty(old));
            results.push(self.new_value(Op::Result, carrier));
        }
        let legal = self.function.direct(DirectUse::with_results(used.row, &results), Type::VOID, &inputs, self.at);
        let value = self.push(legal);
        self.function.order.extend(&results);
        for (old, carried) in used.results().zip(results) {
            let new = self.take_out(carried, self.function.ty(old));
            self.replace(old, new);
        }
        value
    }

    /// The legal type in whose low bits a value of a type is in a register of a class.
    fn carrier(&mut self, ty: Type, home: ClassId) -> Type {
        let target = self.target;
        let is_held = |ty: Type| {
            target.home(ty).is_some_and(|own| {
                own == home
                    || target.class(home).order.first().is_some_and(|&reg| target.class(own).members.contains(reg))
            })
        };
        let whole = |ty: Type| if self.is_short(ty) { self.layout(ty).0 } else { ty };
        let fitting = Type::all_named().filter(|&own| is_held(own) && own.bits() >= ty.bits());
        // A vector whose first lane is the value takes it by one insertion.
        let rank = |own: &Type| (own.bits(), own.element_bits() != ty.bits(), own.is_float() != ty.is_float());
        let direct = [whole(ty), whole(integer_lanes(ty))].into_iter().find(|&own| is_held(own));
        direct.or_else(|| fitting.min_by_key(rank)).unwrap_or_else(|| {
            self.refuse(format!("the instruction of this intrinsic has no operand that holds a `{ty}`"));
            target.pointer
        })
    }

    /// The short vector of a type's lanes whose register is the carrier, if there is one.
    fn short_form(&self, ty: Type, carrier: Type) -> Option<Type> {
        [ty, integer_lanes(ty)].into_iter().find(|&own| self.is_short(own) && self.layout(own).0 == carrier)
    }

    fn carry(&mut self, value: Value, carrier: Type) -> Value {
        let ty = self.function.ty(value);
        if ty.bits() == carrier.bits() {
            return self.bitcast(value, carrier);
        } else if let Some(short) = self.short_form(ty, carrier) {
            let short = self.bitcast(value, short);
            return self.parts(short)[0];
        } else if carrier.is_vector() && ty.bits() <= carrier.element_bits() {
            let lane = self.carry(value, carrier.element());
            // Only the first lane counts, so a lane of another vector need not leave its class.
            let source = self.function.insts[lane];
            if source.op == Op::Extractelement && self.function.ty(source.args[0]) == carrier {
                if self.known_lane(&source) == Some(0) {
                    return source.args[0];
                } else if self.target.legality.allows(Op::Splat, carrier, carrier.element()) {
                    return self.emit(Op::Splat, carrier, &[lane]);
                }
            }
            let zeros = self.constant(carrier, 0);
            let first = self.constant(Type::I32, 0);
            return self.emit(Op::Insertelement, carrier, &[zeros, lane, first]);
        }
        let bits = self.bitcast(value, ty.as_int());
        let bits = self.resize(bits, carrier.as_int(), Op::Zext);
        self.bitcast(bits, carrier)
    }

    /// Undoes [`Self::carry`].
    fn take_out(&mut self, carried: Value, ty: Type) -> Value {
        let carrier = self.function.ty(carried);
        if ty.bits() == carrier.bits() {
            return self.bitcast(carried, ty);
        } else if let Some(short) = self.short_form(ty, carrier) {
            let short = self.whole(short, &[carried]);
            return self.bitcast(short, ty);
        } else if carrier.is_vector() && ty.bits() <= carrier.element_bits() {
            let first = self.constant(Type::I32, 0);
            let lane = self.emit(Op::Extractelement, carrier.element(), &[carried, first]);
            return self.take_out(lane, ty);
        }
        let bits = self.bitcast(carried, carrier.as_int());
        self.bit_field(bits, 0, ty)
    }
}
