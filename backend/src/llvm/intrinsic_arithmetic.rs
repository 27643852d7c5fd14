//! The intrinsics that are one operation, a chain of one over the lanes of a vector, or just a known value.

use super::arithmetic::takes_floats;
use super::intrinsic::Intrinsic;
use super::reader::BodyReader;
use crate::ir::{Op, Type, Value};

/// The operation of an intrinsic whose operands and result all have one type.
#[rustfmt::skip]
fn uniform(name: &str) -> Option<Op> {
    use Op::*;
    Some(match name {
        "smin" => Smin, "smax" => Smax, "umin" => Umin, "umax" => Umax, "abs" => Abs,
        "ctpop" => Ctpop, "ctlz" => Ctlz, "cttz" => Cttz, "bswap" => Bswap, "bitreverse" => Bitreverse,
        "fshl" => Fshl, "fshr" => Fshr,
        "sadd.sat" => SaddSat, "uadd.sat" => UaddSat, "ssub.sat" => SsubSat, "usub.sat" => UsubSat,
        "fabs" => Fabs, "copysign" => Copysign, "sqrt" => Sqrt, "fma" => Fma, "fmuladd" => Fmuladd,
        "floor" => Floor, "ceil" => Ceil, "trunc" => Ftrunc, "rint" => Rint, "nearbyint" => Nearbyint,
        "round" => Round, "roundeven" => Roundeven, "minnum" => Minnum, "maxnum" => Maxnum,
        "sin" => Sin, "cos" => Cos, "tan" => Tan, "pow" => Pow, "exp" => Exp, "exp2" => Exp2,
        "log" => Log, "log2" => Log2, "log10" => Log10, "exp10" => Exp10,
        "asin" => Asin, "acos" => Acos, "atan" => Atan, "atan2" => Atan2,
        "sinh" => Sinh, "cosh" => Cosh, "tanh" => Tanh,
        "minimum" => Minimum, "maximum" => Maximum,
        _ => return None,
    })
}

/// The operation that `vector.reduce.*` joins lanes with.
#[rustfmt::skip]
fn reduction(name: &str) -> Option<Op> {
    use Op::*;
    Some(match name.strip_prefix("vector.reduce.")? {
        "add" => Add, "mul" => Mul, "and" => And, "or" => Or, "xor" => Xor,
        "fadd" => Fadd, "fmul" => Fmul, "fmin" => Minnum, "fmax" => Maxnum,
        "fminimum" => Minimum, "fmaximum" => Maximum,
        "smin" => Smin, "smax" => Smax, "umin" => Umin, "umax" => Umax,
        _ => return None,
    })
}

impl BodyReader<'_, '_> {
    pub(super) fn arithmetic_intrinsic(&mut self, call: Intrinsic<'_>) -> Option<Value> {
        let Intrinsic { name, ty, values, types } = call;
        if let Some(op) = uniform(name) {
            return self.uniform_operation(op, call);
        }
        if let Some(op) = reduction(name) {
            return self.reduce(op, call);
        }
        match (name, types) {
            ("scmp" | "ucmp", &[a, b])
                if a == b && !a.is_float() && !ty.is_float() && ty.element_bits() > 1 && a.lanes() == ty.lanes() =>
            {
                Some(self.emit(if name == "scmp" { Op::Scmp } else { Op::Ucmp }, ty, values))
            }
            // Each gives its first argument back.
            (
                "expect"
                | "expect.with.probability"
                | "launder.invariant.group"
                | "strip.invariant.group"
                | "ssa.copy"
                | "annotation"
                | "ptr.annotation"
                | "arithmetic.fence",
                &[a, ..],
            ) if a == ty => Some(values[0]),
            ("experimental.cttz.elts", &[vector, Type::I1]) if ty.is_int() && !vector.is_float() => {
                self.first_set_lane(values[0], ty)
            }
            ("ptrmask", &[a, b]) if a == ty && b == ty && !ty.is_float() => Some(self.emit(Op::And, ty, values)),
            // The sum gives a model that needs a call one place for it.
            ("threadlocal.address", &[a]) if a == ty && ty.is_int() => {
                let zero = self.function.constant(ty, 0);
                Some(self.emit(Op::Add, ty, &[values[0], zero]))
            }
            ("eh.typeid.for", [_]) if ty == Type::I32 => self.type_number(values[0]),
            // LLVM lets a target that has no such counter give 0.
            ("readcyclecounter" | "readsteadycounter", []) if ty == Type::I64 => Some(self.function.constant(ty, 0)),
            // And one that cannot tell says "to the nearest".
            ("get.rounding", []) if ty.is_int() => Some(self.function.constant(ty, 1)),
            // The optimiser has left these open, so each gets its cautious answer.
            ("allow.runtime.check" | "allow.ubsan.check", _) if ty == Type::I1 => Some(self.function.constant(ty, 1)),
            ("is.constant", _) if ty == Type::I1 => Some(self.function.constant(ty, 0)),
            // An unknown size is 0 if the least is asked for, and else -1.
            ("objectsize", [_, _, ..]) if ty.is_int() => {
                Some(self.function.constant(ty, self.function.as_const(values[1])? - 1))
            }
            _ => None,
        }
    }

    fn uniform_operation(&mut self, op: Op, call: Intrinsic<'_>) -> Option<Value> {
        let ty = call.ty;
        // Further arguments, such as the flag of `ctlz`, only allow poison.
        let values = call.values.get(..op.operands())?;
        if call.types[..values.len()].iter().any(|&operand| operand != ty) || ty.is_float() != takes_floats(op) {
            return None;
        }
        Some(match op {
            Op::Bswap if !ty.element_bits().is_multiple_of(16) => return None,
            Op::Fshl if values[0] == values[1] => self.emit(Op::Rotl, ty, &values[1..]),
            Op::Fshr if values[0] == values[1] => self.emit(Op::Rotr, ty, &values[1..]),
            _ => self.emit(op, ty, values),
        })
    }

    /// Joins the lanes from first to last, which is the order that floats need. A scalar to start from may come first.
    fn reduce(&mut self, op: Op, call: Intrinsic<'_>) -> Option<Value> {
        let ty = call.ty;
        let (&(mut vector), start) = call.values.split_last()?;
        let vector_type = self.function.ty(vector);
        let mut lanes = vector_type.lanes()?;
        let fits = call.types.iter().all(|each| each.element() == ty) && ty.is_float() == takes_floats(op);
        if !fits || start.len() > 1 || call.types[..start.len()].contains(&vector_type) {
            return None;
        }
        // Integers may be joined in any order, so halves go first. Few targets multiply every kind of lane.
        let is_halved = ty.is_int() && ty != Type::I1 && op != Op::Mul;
        while is_halved && lanes > 2 && lanes.is_power_of_two() {
            lanes /= 2;
            let half = vector_type.with_lanes(Some(lanes));
            let halves = [0, lanes].map(|first| {
                let own: Vec<_> = (first..first + lanes).map(|lane| self.extract(vector, lane)).collect();
                self.vector_of(half, own)
            });
            vector = self.emit(op, half, &halves);
            let shorter = format!("{}.v{lanes}i{}", call.name, ty.bits());
            if start.is_empty()
                && let Some(result) = self.direct_value(&shorter, ty, &[vector])
            {
                return Some(result);
            }
        }
        let mut terms = start.to_vec();
        for lane in 0..lanes {
            terms.push(self.extract(vector, lane));
        }
        terms.into_iter().reduce(|so_far, next| self.emit(op, ty, &[so_far, next]))
    }

    /// The number of the first lane that is not zero, or of all the lanes if none is, as a `ty`.
    fn first_set_lane(&mut self, vector: Value, ty: Type) -> Option<Value> {
        let vector_type = self.function.ty(vector);
        let lanes = vector_type.lanes()?;
        let zero = self.function.constant(vector_type.element(), 0);
        let mut first = self.function.constant(ty, lanes.into());
        for lane in (0..lanes).rev() {
            let element = self.extract(vector, lane);
            let number = self.function.constant(ty, lane.into());
            let is_set = self.emit(Op::IcmpNe, Type::I1, &[element, zero]);
            first = self.emit(Op::Select, ty, &[is_set, number, first]);
        }
        Some(first)
    }
}
