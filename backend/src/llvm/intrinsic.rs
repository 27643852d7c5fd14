//! Calls of `llvm.*`, as operations of the IR.

use super::body::BodyReader;
use super::call::{Arguments, Head};
use super::instruction::{Outcome, nothing, one};
use super::types::Ty;
use crate::error::{Fault, fail};
use crate::ir::{Inst, Op, Tail, Type, Value};
use smallvec::smallvec;

/// An intrinsic's name without the types that end it.
fn stem(mut name: &str) -> &str {
    while let Some((start, last)) = name.rsplit_once('.')
        && matches!(last.as_bytes(), [b'i' | b'f' | b'p' | b'v', b'0'..=b'9', ..])
    {
        name = start;
    }
    name
}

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
        "asin" => Asin, "acos" => Acos, "atan" => Atan, "atan2" => Atan2, "sinh" => Sinh, "cosh" => Cosh, "tanh" => Tanh,
        "minimum" => Minimum, "maximum" => Maximum,
        _ => return None,
    })
}

/// The arithmetic and the test of `*.with.overflow`.
#[rustfmt::skip]
fn checked(name: &str) -> Option<(Op, Op)> {
    use Op::*;
    Some(match name.strip_suffix(".with.overflow")? {
        "sadd" => (Add, Saddo), "ssub" => (Sub, Ssubo), "smul" => (Mul, Smulo),
        "uadd" => (Add, Uaddo), "usub" => (Sub, Usubo), "umul" => (Mul, Umulo),
        _ => return None,
    })
}

#[rustfmt::skip]
fn reduction(name: &str) -> Option<Op> {
    use Op::*;
    Some(match name.strip_prefix("vector.reduce.")? {
        "add" => Add, "mul" => Mul, "and" => And, "or" => Or, "xor" => Xor,
        "fadd" => Fadd, "fmul" => Fmul, "fmin" => Minnum, "fmax" => Maxnum, "fminimum" => Minimum, "fmaximum" => Maximum,
        "smin" => Smin, "smax" => Smax, "umin" => Umin, "umax" => Umax,
        _ => return None,
    })
}

fn takes_floats(op: Op) -> bool {
    op >= Op::Fadd
}

impl BodyReader<'_, '_> {
    pub(super) fn intrinsic(&mut self, full_name: &str, head: Head, at: u32) -> Outcome {
        let (name, result) = (stem(full_name), head.result);
        if let Some(outcome) = name.strip_prefix("experimental.").and_then(|name| self.site(name, head)) {
            return outcome;
        }
        let is_hint = matches!(
            name,
            "assume" | "donothing" | "sideeffect" | "prefetch" | "va_end" | "invariant.end" | "fake.use"
        ) || matches!(name, "experimental.noalias.scope.decl" | "var.annotation" | "pseudoprobe")
            || name.starts_with("dbg.");
        if is_hint && result == Ty::Void {
            self.parser.skip_parentheses()?;
            return self.after_arguments(&mut Default::default(), true).and_then(|()| nothing());
        }
        let arguments = self.arguments(false)?;
        let pointers = arguments.types.iter().filter(|(ty, _)| matches!(ty, Ty::Pointer(_)));
        let align = pointers.map(|(_, attributes)| attributes.align.unwrap_or(1)).min().unwrap_or(1).ilog2() as u8;
        if name == "clear_cache" {
            let callee = self.runtime_symbol("__clear_cache");
            return self.finish_call(callee, head, arguments, None);
        }
        if let Some(name @ ("setjmp" | "longjmp")) = name.strip_prefix("eh.sjlj.")
            && let [(Ty::Pointer(pointer), _)] = arguments.types[..]
            && pointer.is_int()
        {
            return self.nonlocal_jump(name == "setjmp", head, arguments);
        }
        let values = arguments.values;
        let types: smallvec::SmallVec<[Type; 4]> = values.iter().map(|&value| self.function.ty(value)).collect();
        let ty = if let Ty::Value(ty) | Ty::Pointer(ty) = result { ty } else { Type::VOID };
        let value = self
            .arithmetic_intrinsic(name, ty, &values, &types)
            .or_else(|| self.other_intrinsic(name, ty, &values, &types, align));
        let value = value.or_else(|| self.target_intrinsic(full_name, ty, &values, &types));
        if value.is_none() {
            let results: Vec<_> = self.parser.leaves(result, at)?.iter().map(|leaf| leaf.0).collect();
            if let Some(leaves) = self.compound_by_lanes(name, &results, &values) {
                return Ok((result, leaves));
            }
        }
        match (value, checked(name), &types[..]) {
            (Some(_), ..) if result == Ty::Void => nothing(),
            (Some(value), ..) if ty != Type::VOID => one(result, value),
            (_, Some((op, test)), &[a, b]) if a == b && !a.is_float() => {
                let flag = Type::I1.with_lanes(a.lanes());
                if !self.parser.leaves(result, at)?.iter().map(|leaf| leaf.0).eq([a, flag]) {
                    fail!(at, "`llvm.{name}` gives its operands' type and a flag");
                }
                Ok((result, smallvec![self.emit(op, a, &values), self.emit(test, flag, &values)]))
            }
            _ => Err(Fault::new(
                at,
                format!("the intrinsic `llvm.{full_name}` is not supported, or not with these operands"),
            )),
        }
    }

    /// `__builtin_setjmp` and `__builtin_longjmp`, as calls of the C library's.
    ///
    /// Their buffer is too small for it, so its second word, which is the compiler's, points to one in the frame.
    fn nonlocal_jump(&mut self, is_setjmp: bool, mut head: Head, mut arguments: Arguments) -> Outcome {
        const ANY_JMP_BUF: u64 = 1024;
        let pointer = self.unit.source.target.pointer;
        let word = self.function.constant(pointer, pointer.bytes().into());
        let (link, align) = (self.emit(Op::Add, pointer, &[arguments.values[0], word]), pointer.bytes().ilog2() as u8);
        if is_setjmp {
            let slot = self.function.add_slot(ANY_JMP_BUF, 16, self.at);
            arguments.values[0] = self.function.slot_address(slot, pointer);
            self.append(Inst { align, ..Inst::new(Op::Store, Type::VOID, &[arguments.values[0], link], self.at) });
            arguments.attributes.returns_twice = true;
        } else {
            arguments.values[0] = self.append(Inst { align, ..Inst::new(Op::Load, pointer, &[link], self.at) });
            arguments.values.push(self.function.constant(Type::I32, 1));
            arguments.types.push((Ty::Value(Type::I32), Default::default()));
        }
        (head.tail, head.variadic) = (Tail::Never, false);
        let callee = self.runtime_symbol(if is_setjmp { "_setjmp" } else { "_longjmp" });
        self.finish_call(callee, head, arguments, None)
    }

    fn target_intrinsic(&mut self, name: &str, ty: Type, values: &[Value], types: &[Type]) -> Option<Value> {
        let mut known = self.unit.source.target.intrinsics.iter();
        let index = known.position(|each| {
            each.name.strip_prefix("llvm.") == Some(name) && each.result == ty && each.operands == types
        })?;
        let operands: [Value; 3] = std::array::from_fn(|index| {
            values.get(index).copied().unwrap_or_else(|| self.function.constant(Type::I32, 0))
        });
        Some(self.append(Inst::new(Op::Intrinsic, ty, &operands, self.at).with_imm(index as i64)))
    }

    fn arithmetic_intrinsic(&mut self, name: &str, ty: Type, values: &[Value], types: &[Type]) -> Option<Value> {
        if let Some(op) = uniform(name) {
            let fits =
                types.get(..op.operands())?.iter().all(|&operand| operand == ty) && ty.is_float() == takes_floats(op);
            let values = &values[..op.operands()];
            return (fits && (op != Op::Bswap || ty.element_bits().is_multiple_of(16))).then(|| match op {
                Op::Fshl if values[0] == values[1] => self.emit(Op::Rotl, ty, &values[1..]),
                Op::Fshr if values[0] == values[1] => self.emit(Op::Rotr, ty, &values[1..]),
                _ => self.emit(op, ty, values),
            });
        }
        if let Some(op) = reduction(name) {
            let (&vector, start) = values.split_last()?;
            let lanes = types.last()?.lanes()?;
            if !types.iter().all(|each| each.element() == ty)
                || start.len() > 1
                || types[..start.len()].contains(types.last()?)
                || ty.is_float() != takes_floats(op)
            {
                return None;
            }
            let terms: Vec<_> =
                start.iter().copied().chain((0..lanes).map(|lane| self.extract(vector, lane))).collect();
            return terms.into_iter().reduce(|so_far, next| self.emit(op, ty, &[so_far, next]));
        }
        match (name, types) {
            ("scmp" | "ucmp", &[a, b])
                if a == b && !a.is_float() && !ty.is_float() && ty.element_bits() > 1 && a.lanes() == ty.lanes() =>
            {
                Some(self.emit(if name == "scmp" { Op::Scmp } else { Op::Ucmp }, ty, values))
            }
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
                let (lanes, zero) = (vector.lanes()?, self.function.constant(vector.element(), 0));
                let none = self.function.constant(ty, lanes.into());
                Some((0..lanes).rev().fold(none, |later, lane| {
                    let (element, index) = (self.extract(values[0], lane), self.function.constant(ty, lane.into()));
                    let is_set = self.emit(Op::IcmpNe, Type::I1, &[element, zero]);
                    self.emit(Op::Select, ty, &[is_set, index, later])
                }))
            }
            ("ptrmask", &[a, b]) if a == ty && b == ty && !ty.is_float() => Some(self.emit(Op::And, ty, values)),
            // The sum gives a model that needs a call one place for it.
            ("threadlocal.address", &[a]) if a == ty && ty.is_int() => {
                let zero = self.function.constant(ty, 0);
                Some(self.emit(Op::Add, ty, &[values[0], zero]))
            }
            ("eh.typeid.for", [_]) if ty == Type::I32 => self.type_number(values[0]),
            ("readcyclecounter" | "readsteadycounter", []) if ty == Type::I64 => Some(self.function.constant(ty, 0)),
            ("allow.runtime.check" | "allow.ubsan.check", _) if ty == Type::I1 => Some(self.function.constant(ty, 1)),
            ("is.constant", _) if ty == Type::I1 => Some(self.function.constant(ty, 0)),
            ("objectsize", [_, _, ..]) if ty.is_int() => {
                Some(self.function.constant(ty, self.function.as_const(values[1])? - 1))
            }
            _ => None,
        }
    }

    /// The intrinsics for memory and the frame. One that gives nothing returns its instruction.
    fn other_intrinsic(&mut self, name: &str, ty: Type, values: &[Value], types: &[Type], align: u8) -> Option<Value> {
        let pointer = self.unit.source.target.pointer;
        let (gives_pointer, is_void) = (ty == pointer, ty == Type::VOID);
        let traits = &mut self.function.traits;
        let must_inline = name.ends_with(".inline");
        Some(match (name.trim_end_matches(".inline"), types) {
            (name @ ("memcpy" | "memmove" | "memset"), &[to, from, length, Type::I1])
                if is_void && to == pointer && length.is_int() =>
            {
                let (op, source) = match name {
                    "memcpy" => (Op::Memcpy, pointer),
                    "memmove" => (Op::Memmove, pointer),
                    _ => (Op::Memset, Type::I8),
                };
                let length = (from == source).then(|| self.resize(values[2], pointer, Op::Zext))?;
                let volatile = self.function.as_const(values[3]) != Some(0);
                let inst = Inst { align, volatile, ..Inst::new(op, ty, &[values[0], values[1], length], self.at) };
                self.append(if must_inline { inst.with_imm(Inst::WITHOUT_CALL) } else { inst })
            }
            (name @ ("lifetime.start" | "lifetime.end"), [.., _]) if is_void => {
                let address = self.function.insts[*values.last()?];
                let op = if name == "lifetime.start" { Op::LifetimeStart } else { Op::LifetimeEnd };
                if address.op != Op::Slot {
                    return values.last().copied();
                }
                self.append(Inst::new(op, ty, &[], self.at).with_imm(address.slot().0.into()))
            }
            ("invariant.start", _) if gives_pointer => self.function.constant(pointer, 0),
            ("load.relative", &[base, offset]) if gives_pointer && base == pointer && offset.is_int() => {
                let offset = self.resize(values[1], pointer, Op::Sext);
                let entry = self.emit(Op::Add, pointer, &[values[0], offset]);
                let distance = self.append(Inst { align: 2, ..Inst::new(Op::Load, Type::I32, &[entry], self.at) });
                let distance = self.resize(distance, pointer, Op::Sext);
                self.emit(Op::Add, pointer, &[values[0], distance])
            }
            ("trap" | "debugtrap" | "ubsantrap", _) if is_void => self.emit(Op::Trap, ty, &[]),
            ("stacksave", []) if gives_pointer => self.emit(Op::StackSave, ty, &[]),
            ("stackrestore", &[saved]) if is_void && saved == pointer => self.emit(Op::StackRestore, ty, values),
            ("va_start", &[list]) if is_void && list == pointer && self.function.signature.variadic => {
                self.emit(Op::VaStart, ty, values)
            }
            ("va_copy", &[to, from]) if is_void && to == pointer && from == pointer => {
                self.emit(Op::VaCopy, ty, values)
            }
            (name @ ("frameaddress" | "returnaddress"), [Type::I32]) if gives_pointer => {
                let depth = self.function.as_const(values[0]).filter(|depth| (0..1 << 10).contains(depth))?;
                let op = if name == "frameaddress" { Op::FrameAddress } else { Op::ReturnAddress };
                self.append(Inst::new(op, ty, &[], self.at).with_imm(depth))
            }
            ("eh.dwarf.cfa", [Type::I32]) if gives_pointer => {
                let base = self.function.slot_address(crate::ir::SlotId::INCOMING, pointer);
                let offset = self.resize(values[0], pointer, Op::Sext);
                self.emit(Op::Add, pointer, &[base, offset])
            }
            ("eh.unwind.init", []) if is_void => {
                traits.saves_everything = true;
                self.emit(Op::Barrier, ty, &[])
            }
            ("eh.return", &[offset, handler]) if is_void && offset == pointer && handler == pointer => {
                (traits.saves_everything, traits.returns_to_handler) = (true, true);
                self.emit(Op::HandlerReturn, ty, values)
            }
            _ => return None,
        })
    }
}
