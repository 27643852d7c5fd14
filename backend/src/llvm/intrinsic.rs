//! Calls of `llvm.*`: which family has a name, and the few that belong to none.
//!
//! Declarations of intrinsics are not read. So each family checks the types of the call, and answers `None` both for
//! a name that it does not know and for types that do not fit it.

use super::arguments::{Argument, Arguments};
use super::attributes::ParamAttributes;
use super::call::Head;
use super::intrinsic_direct::shorter_names;
use super::reader::{BodyReader, Outcome, nothing, one};
use super::types::Ty;
use crate::error::fail;
use crate::ir::{Inst, Op, Type, Value};
use smallvec::{SmallVec, smallvec};

/// Room for any C library's `jmp_buf`, whose size no description gives, and an alignment that suits them all.
const JMP_BUF_SIZE: u64 = 1024;
const JMP_BUF_ALIGN: u32 = 16;

/// A call of an intrinsic that gives one value or none, as its family sees it.
#[derive(Clone, Copy)]
pub(super) struct Intrinsic<'a> {
    /// Without `llvm.`, and without the types that end it.
    pub name: &'a str,
    /// `VOID` if the result is not one value.
    pub ty: Type,
    pub values: &'a [Value],
    /// Those of the values.
    pub types: &'a [Type],
}

/// An intrinsic's name without the types that end it.
fn stem(name: &str) -> &str {
    shorter_names(name).last().unwrap_or(name)
}

/// Whether an intrinsic only tells the optimiser or a debugger something, so that no code is needed for it.
fn is_hint(name: &str) -> bool {
    name.starts_with("dbg.")
        || matches!(
            name,
            "assume"
                | "donothing"
                | "sideeffect"
                | "va_end"
                | "invariant.end"
                | "fake.use"
                | "experimental.noalias.scope.decl"
                | "var.annotation"
                | "codeview.annotation"
                | "pseudoprobe"
        )
}

/// Whether an intrinsic does to a `bfloat` just what it does to the half with the same bits.
fn only_moves_bits(name: &str) -> bool {
    let moves_lanes = ["masked.", "vector.", "experimental.vector."].iter().any(|start| name.starts_with(start));
    moves_lanes && !name.contains("reduce") || matches!(name, "fabs" | "copysign" | "ssa.copy" | "arithmetic.fence")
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

impl BodyReader<'_, '_> {
    /// Reads the rest of a call of `llvm.FULL_NAME`, whose name stands at `at`.
    pub(super) fn intrinsic(&mut self, full_name: &str, head: Head, at: u32) -> Outcome {
        let name = stem(full_name);
        if let Some(outcome) = name.strip_prefix("experimental.").and_then(|name| self.site(name, head)) {
            return outcome;
        }
        if head.result == Ty::Void && is_hint(name) {
            self.skip_arguments()?;
            return nothing();
        }
        if matches!(name, "read_register" | "read_volatile_register" | "write_register") {
            return self.register_access(head.result);
        }
        let mut arguments = Arguments::default();
        self.read_arguments(&mut arguments)?;
        if name.ends_with("trap") {
            self.function.traits.keeps_tails_apart |= arguments.attributes.no_merge;
            if let Some(attribute) = arguments.attributes.trap_function {
                return self.call_for_trap(attribute, head, &mut arguments);
            }
        }
        let takes_pointer = matches!(arguments.declared[..], [Argument { ty: Ty::Pointer(int), .. }] if int.is_int());
        match name {
            "clear_cache" => {
                let callee = self.runtime_symbol("__clear_cache");
                self.finish_call(callee, head, &mut arguments, None)
            }
            "asan.check.memaccess" => self.check_access(head, &mut arguments, at),
            "eh.sjlj.setjmp" if takes_pointer => self.builtin_setjmp(head, &mut arguments),
            "eh.sjlj.longjmp" if takes_pointer => self.builtin_longjmp(head, &mut arguments),
            _ if full_name.as_bytes().array_windows().any(|window| window == b"bf16") && !only_moves_bits(name) => {
                match self.bfloat_intrinsic(name, head.result, &arguments) {
                    Some(leaves) => Ok((head.result, leaves)),
                    None => fail!(at, "the intrinsic `llvm.{full_name}` is not supported, or not with these operands"),
                }
            }
            _ => self.inline_intrinsic(full_name, name, head.result, &arguments, at),
        }
    }

    /// An intrinsic that becomes operations of the IR, rather than a call.
    fn inline_intrinsic(&mut self, full_name: &str, name: &str, result: Ty, arguments: &Arguments, at: u32) -> Outcome {
        let values = &arguments.values[..];
        let types: SmallVec<[Type; 4]> = values.iter().map(|&value| self.function.ty(value)).collect();
        let call = Intrinsic { name, ty: result.single().unwrap_or(Type::VOID), values, types: &types };
        let mut misfit = None;
        if self.has_direct(full_name) && self.own_intrinsic(full_name, call).is_none() {
            match self.direct_intrinsic(full_name, result, arguments, at)? {
                Ok(leaves) => return Ok((result, leaves)),
                Err(cause) => misfit = cause,
            }
        }
        let value = self
            .arithmetic_intrinsic(call)
            .or_else(|| self.memory_intrinsic(call, arguments))
            .or_else(|| self.frame_intrinsic(call))
            .or_else(|| self.masked_intrinsic(call, arguments))
            .or_else(|| self.lane_intrinsic(call))
            .or_else(|| self.constrained_intrinsic(call, &arguments.metadata))
            .or_else(|| self.target_intrinsic(full_name, call));
        match value {
            Some(_) if result == Ty::Void => return nothing(),
            Some(value) if call.ty != Type::VOID => return one(result, value),
            // The call wants an aggregate, which none of those gives.
            Some(_) => {}
            None => {
                let results: SmallVec<[Type; 2]> =
                    self.parser.types.leaves(result, at)?.iter().map(|leaf| leaf.ty).collect();
                let leaves = self.deinterleave(name, &results, values);
                if let Some(leaves) = leaves.or_else(|| self.compound_intrinsic(name, &results, values)) {
                    return Ok((result, leaves));
                }
            }
        }
        if let Some((op, test)) = checked(name)
            && let [a, b] = types[..]
            && a == b
            && !a.is_float()
        {
            let flag = Type::I1.with_lanes(a.lanes());
            if !self.parser.types.has_leaves(result, &[a, flag], at)? {
                fail!(at, "`llvm.{name}` gives its operands' type and a flag");
            }
            return Ok((result, smallvec![self.emit(op, a, values), self.emit(test, flag, values)]));
        }
        let is_its = |prefix: &&str| prefix.strip_prefix("llvm.").is_some_and(|start| full_name.starts_with(start));
        let mut absent = self.unit.source.target.optional.absent.iter().filter(|_| misfit.is_none());
        if let Some(extension) = absent.find(|extension| extension.prefixes.iter().any(is_its)) {
            fail!(at, "the intrinsic `llvm.{full_name}` belongs to {}, which is not supported", extension.name);
        }
        let cause = misfit.as_deref().unwrap_or("is not supported, or not with these operands");
        fail!(at, "the intrinsic `llvm.{full_name}` {cause}")
    }

    /// The index of one that the description declares, by its name with or without the types that end it.
    fn own_intrinsic(&self, full_name: &str, call: Intrinsic<'_>) -> Option<usize> {
        let Intrinsic { name, ty, types, .. } = call;
        self.unit.source.target.intrinsics.iter().position(|each| {
            each.name.strip_prefix("llvm.").is_some_and(|own| own == full_name || own == name)
                && each.result == ty
                && each.operands == types
        })
    }

    fn target_intrinsic(&mut self, full_name: &str, call: Intrinsic<'_>) -> Option<Value> {
        let index = self.own_intrinsic(full_name, call)?;
        let inst = self.function.intrinsic(index, call.ty, call.values, self.at);
        Some(self.append(inst))
    }

    /// The address of the second word of the buffer of `__builtin_setjmp`, which is the compiler's to use.
    ///
    /// That and `__builtin_longjmp` become calls of the C library's. Their buffer is too small for it, so this word
    /// points to one in the frame.
    fn jump_buffer_link(&mut self, buffer: Value) -> Value {
        let pointer = self.pointer_int();
        let word = self.function.constant(pointer, pointer.bytes().into());
        self.emit(Op::Add, pointer, &[buffer, word])
    }

    fn builtin_setjmp(&mut self, head: Head, arguments: &mut Arguments) -> Outcome {
        let pointer = self.pointer_int();
        let link = self.jump_buffer_link(arguments.values[0]);
        let slot = self.function.add_slot(JMP_BUF_SIZE, JMP_BUF_ALIGN, self.at);
        let buffer = self.function.slot_address(slot, pointer);
        let align = pointer.bytes().ilog2() as u8;
        self.append(Inst { align, ..Inst::new(Op::Store, Type::VOID, &[buffer, link], self.at) });
        arguments.values[0] = buffer;
        arguments.attributes.returns_twice = true;
        let callee = self.runtime_symbol("_setjmp");
        self.finish_call(callee, head.plain(), arguments, None)
    }

    fn builtin_longjmp(&mut self, head: Head, arguments: &mut Arguments) -> Outcome {
        let pointer = self.pointer_int();
        let link = self.jump_buffer_link(arguments.values[0]);
        arguments.values[0] = self.emit_load(pointer, link, pointer.bytes());
        // What `setjmp` then returns.
        let int = self.unit.source.target.int();
        arguments.values.push(self.function.constant(int, 1));
        arguments.declared.push(Argument { ty: Ty::Value(int), attributes: ParamAttributes::default() });
        let callee = self.runtime_symbol("_longjmp");
        self.finish_call(callee, head.plain(), arguments, None)
    }
}
