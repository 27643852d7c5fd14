//! Constrained floating point: operations that heed the rounding mode, and whose exceptions can be seen.
//!
//! The passes fold no arithmetic on floats, so each is the plain operation, held in its place by a volatile store of
//! its result. Only comparisons and unsigned conversions need more, since their plain forms may raise other exceptions.

use super::intrinsic::Intrinsic;
use super::reader::BodyReader;
use crate::ir::float::Format;
use crate::ir::{Inst, Op, Type, Value};
use smallvec::SmallVec;

impl BodyReader<'_, '_> {
    /// `metadata` is the call's strings: any predicate, and then what it promises of the mode and the exceptions.
    pub(super) fn constrained_intrinsic(&mut self, call: Intrinsic<'_>, metadata: &[Vec<u8>]) -> Option<Value> {
        let name = call.name.strip_prefix("experimental.constrained.")?;
        if call.ty == Type::VOID || call.types.iter().any(|ty| ty.is_vector() && ty.lanes() != call.ty.lanes()) {
            return None;
        }
        let Some(lanes) = call.ty.lanes() else { return self.constrained(name, call.ty, call.values, metadata) };
        // A register may have more lanes than the vector, and those would raise exceptions too.
        let mut results = Vec::new();
        for lane in 0..lanes {
            let scalars = self.scalars_at(call.values, lane);
            results.push(self.constrained(name, call.ty.element(), &scalars, metadata)?);
        }
        Some(self.vector_of(call.ty, results))
    }

    fn constrained(&mut self, name: &str, ty: Type, values: &[Value], metadata: &[Vec<u8>]) -> Option<Value> {
        let types: SmallVec<[Type; 4]> = values.iter().map(|&value| self.function.ty(value)).collect();
        let value = match (name, &types[..]) {
            ("fcmp" | "fcmps", &[a, b]) if a == b && a.is_float() && ty == Type::I1 => {
                let test = super::arithmetic::float_test(metadata.first()?)?;
                self.exact_comparison(test, [values[0], values[1]], name == "fcmps")
            }
            ("fptoui", &[from]) if from.is_float() && ty.is_int() => self.exactly_to_unsigned(values[0], ty),
            ("uitofp", &[from]) if from.is_int() && ty.is_float() => self.exactly_from_unsigned(values[0], ty),
            _ => match plain_operation(name, ty, &types) {
                Some(op) => self.emit(op, ty, values),
                None => self
                    .arithmetic_intrinsic(Intrinsic { name, ty, values, types: &types })
                    .or_else(|| self.compound_intrinsic(name, &[ty], values)?.pop())?,
            },
        };
        Some(self.hold(value))
    }

    /// Makes sure that a value is computed here, and once. A test would else be made again for each of its users.
    fn hold(&mut self, value: Value) -> Value {
        let ty = self.function.ty(value);
        let size = ty.bytes().next_power_of_two();
        let align = size.min(self.unit.source.target.frame.alignment);
        let slot = self.function.add_slot(size.into(), align, self.at);
        let address = self.function.slot_address(slot, self.pointer_int());
        // So that all such slots can share their memory.
        self.lifetime(Op::LifetimeStart, address);
        let store = Inst::new(Op::Store, Type::VOID, &[value, address], self.at);
        self.append(Inst { align: align.ilog2() as u8, volatile: true, ..store });
        let held = if ty == Type::I1 { self.emit_load(ty, address, align) } else { value };
        self.lifetime(Op::LifetimeEnd, address);
        held
    }

    /// Processors differ on whether a comparison for order signals a quiet NaN. So it is given none, and the
    /// exception is raised apart.
    fn exact_comparison(&mut self, test: Op, operands: [Value; 2], signals: bool) -> Value {
        let ty = self.function.ty(operands[0]);
        let zero = self.function.constant(ty, 0);
        let is_unordered = self.emit(Op::FcmpUno, Type::I1, &operands);
        let is_unordered = self.hold(is_unordered);
        if signals {
            let infinity = self.power_of_two(ty, Format::of(ty).top_exponent, false);
            let term = self.emit(Op::Select, ty, &[is_unordered, infinity, zero]);
            let difference = self.emit(Op::Fsub, ty, &[term, term]);
            self.hold(difference);
        }
        let numbers = operands.map(|operand| self.emit(Op::Select, ty, &[is_unordered, zero, operand]));
        let of_numbers = self.emit(test, Type::I1, &numbers);
        let of_nans = self.function.constant(Type::I1, holds_for_nan(test).into());
        self.emit(Op::Select, Type::I1, &[is_unordered, of_nans, of_numbers])
    }

    /// Without an instruction, the plain operation converts twice and picks one result. This converts once.
    fn exactly_to_unsigned(&mut self, value: Value, to: Type) -> Value {
        let from = self.function.ty(value);
        if to != Type::I64 || from == Type::F16 || self.unit.source.target.legality.allows(Op::Fptoui, to, from) {
            return self.emit(Op::Fptoui, to, &[value]);
        }
        let top_bit = self.power_of_two(from, to.bits() - 1, false);
        let is_large = self.emit(Op::FcmpOge, Type::I1, &[value, top_bit]);
        let zero = self.function.constant(from, 0);
        let excess = self.emit(Op::Select, from, &[is_large, top_bit, zero]);
        let rest = self.emit(Op::Fsub, from, &[value, excess]);
        let low = self.emit(Op::Fptosi, to, &[rest]);
        let high = self.emit(Op::Zext, to, &[is_large]);
        let place = self.function.constant(to, (to.bits() - 1).into());
        let high = self.emit(Op::Shl, to, &[high, place]);
        self.emit(Op::Xor, to, &[low, high])
    }

    /// The same the other way. Half of a large number, with a one for any bit that is lost, rounds as that does.
    fn exactly_from_unsigned(&mut self, value: Value, to: Type) -> Value {
        let from = self.function.ty(value);
        let rounds = matches!(to, Type::F32 | Type::F64);
        if from != Type::I64 || !rounds || self.unit.source.target.legality.allows(Op::Uitofp, to, from) {
            return self.emit(Op::Uitofp, to, &[value]);
        }
        let [zero, one] = [0, 1].map(|number| self.function.constant(from, number));
        let is_large = self.emit(Op::IcmpSlt, Type::I1, &[value, zero]);
        let half = self.emit(Op::Lshr, from, &[value, one]);
        let lost = self.emit(Op::And, from, &[value, one]);
        let half = self.emit(Op::Or, from, &[half, lost]);
        let signed = self.emit(Op::Select, from, &[is_large, half, value]);
        let converted = self.emit(Op::Sitofp, to, &[signed]);
        let nothing = self.function.constant(to, 0);
        let other_half = self.emit(Op::Select, to, &[is_large, converted, nothing]);
        self.emit(Op::Fadd, to, &[converted, other_half])
    }
}

fn holds_for_nan(test: Op) -> bool {
    use Op::*;
    matches!(test, FcmpUeq | FcmpUne | FcmpUlt | FcmpUle | FcmpUgt | FcmpUge | FcmpUno)
}

/// The operation of a name that is an instruction's, if the types fit it.
#[rustfmt::skip]
fn plain_operation(name: &str, ty: Type, types: &[Type]) -> Option<Op> {
    use Op::*;
    match *types {
        [a, b] if a == ty && b == ty && ty.is_float() => Some(match name {
            "fadd" => Fadd, "fsub" => Fsub, "fmul" => Fmul, "fdiv" => Fdiv, "frem" => Frem,
            _ => return None,
        }),
        [from] => match (name, from.is_float(), ty.is_float()) {
            ("fptosi", true, false) => Some(Fptosi),
            ("sitofp", false, true) => Some(Sitofp),
            ("fpext", true, true) if from.bits() < ty.bits() => Some(Fpext),
            ("fptrunc", true, true) if from.bits() > ty.bits() => Some(Fptrunc),
            _ => None,
        },
        _ => None,
    }
}
