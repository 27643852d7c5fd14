//! The intrinsics for memory and for the frame. One that gives nothing answers with its instruction.

use super::arguments::Arguments;
use super::intrinsic::Intrinsic;
use super::reader::BodyReader;
use super::types::Ty;
use crate::ir::{Inst, Op, SlotId, Type, Value};

/// `frameaddress` and `returnaddress` go up fewer frames than this, since each frame is a load in the code.
const DEPTH_LIMIT: i64 = 1 << 10;

/// The logarithm of the alignment that all the pointers among the arguments have.
fn common_alignment(arguments: &Arguments) -> u8 {
    let pointers = arguments.declared.iter().filter(|argument| matches!(argument.ty, Ty::Pointer(_)));
    pointers.map(|pointer| pointer.attributes.align.unwrap_or(1)).min().unwrap_or(1).ilog2() as u8
}

impl BodyReader<'_, '_> {
    pub(super) fn memory_intrinsic(&mut self, call: Intrinsic<'_>, arguments: &Arguments) -> Option<Value> {
        let Intrinsic { name, ty, values, types } = call;
        let pointer = self.pointer_int();
        let is_void = ty == Type::VOID;
        match (name.strip_suffix(".inline").unwrap_or(name), types) {
            ("memcpy", _) => self.block_operation(Op::Memcpy, call, arguments),
            ("memmove", _) => self.block_operation(Op::Memmove, call, arguments),
            ("memset", _) => self.block_operation(Op::Memset, call, arguments),
            ("lifetime.start", _) if is_void => Some(self.lifetime(Op::LifetimeStart, *values.last()?)),
            ("lifetime.end", _) if is_void => Some(self.lifetime(Op::LifetimeEnd, *values.last()?)),
            // A target that can fetch ahead has a row for it.
            ("prefetch", _) if is_void => values.first().copied(),
            // Only `invariant.end` takes the result, and that is a hint.
            ("invariant.start", _) if ty == pointer => Some(self.function.constant(pointer, 0)),
            ("load.relative", &[base, offset]) if ty == pointer && base == pointer && offset.is_int() => {
                Some(self.load_relative(values[0], values[1]))
            }
            _ => None,
        }
    }

    /// A copy or a fill. It takes the destination, the source or the byte, the length, and whether it is volatile.
    fn block_operation(&mut self, op: Op, call: Intrinsic<'_>, arguments: &Arguments) -> Option<Value> {
        let Intrinsic { name, ty, values, types } = call;
        let pointer = self.pointer_int();
        let source = if op == Op::Memset { Type::I8 } else { pointer };
        let &[to, from, length, Type::I1] = types else { return None };
        if ty != Type::VOID || to != pointer || from != source || !length.is_int() {
            return None;
        }
        let length = self.resize(values[2], pointer, Op::Zext);
        let mut inst = Inst::new(op, ty, &[values[0], values[1], length], self.at);
        inst.align = common_alignment(arguments);
        inst.volatile = self.function.as_const(values[3]) != Some(0);
        Some(self.append(if name.ends_with(".inline") { inst.with_imm(Inst::WITHOUT_CALL) } else { inst }))
    }

    /// Only a slot of the frame can share its memory, so for any other address there is no instruction.
    pub(super) fn lifetime(&mut self, op: Op, address: Value) -> Value {
        let inst = self.function.insts[address];
        if inst.op != Op::Slot {
            return address;
        }
        self.append(Inst::new(op, Type::VOID, &[], self.at).with_imm(inst.slot().0.into()))
    }

    /// `base` plus the `i32` at an offset from it.
    fn load_relative(&mut self, base: Value, offset: Value) -> Value {
        let pointer = self.pointer_int();
        let offset = self.resize(offset, pointer, Op::Sext);
        let entry = self.emit(Op::Add, pointer, &[base, offset]);
        let distance = self.emit_load(Type::I32, entry, Type::I32.bytes());
        let distance = self.resize(distance, pointer, Op::Sext);
        self.emit(Op::Add, pointer, &[base, distance])
    }

    /// Those for traps, the stack, variadic arguments and the unwinder.
    pub(super) fn frame_intrinsic(&mut self, call: Intrinsic<'_>) -> Option<Value> {
        let Intrinsic { name, ty, values, types } = call;
        let pointer = self.pointer_int();
        let gives_pointer = ty == pointer;
        let is_void = ty == Type::VOID;
        Some(match (name.strip_suffix(".inline").unwrap_or(name), types) {
            // An `alloca` is where `stacksave` points just after it.
            ("get.dynamic.area.offset", []) if gives_pointer => self.function.constant(ty, 0),
            ("trap" | "debugtrap" | "ubsantrap", _) if is_void => self.emit(Op::Trap, ty, &[]),
            ("stacksave", []) if gives_pointer => self.emit(Op::StackSave, ty, &[]),
            ("stackrestore", &[saved]) if is_void && saved == pointer => self.emit(Op::StackRestore, ty, values),
            ("va_start", &[list]) if is_void && list == pointer && self.function.signature.variadic => {
                self.emit(Op::VaStart, ty, values)
            }
            ("va_copy", &[to, from]) if is_void && to == pointer && from == pointer => {
                self.emit(Op::VaCopy, ty, values)
            }
            (name @ ("frameaddress" | "returnaddress"), [Type::I16 | Type::I32]) if gives_pointer => {
                let depth = self.function.as_const(values[0]).filter(|depth| (0..DEPTH_LIMIT).contains(depth))?;
                let op = if name == "frameaddress" { Op::FrameAddress } else { Op::ReturnAddress };
                self.append(Inst::new(op, ty, &[], self.at).with_imm(depth))
            }
            ("eh.dwarf.cfa", [Type::I16 | Type::I32]) if gives_pointer => {
                let base = self.function.slot_address(SlotId::INCOMING, pointer);
                let offset = self.resize(values[0], pointer, Op::Sext);
                self.emit(Op::Add, pointer, &[base, offset])
            }
            ("eh.unwind.init", []) if is_void => {
                self.function.traits.saves_everything = true;
                self.emit(Op::Barrier, ty, &[])
            }
            ("eh.return", &[offset, handler]) if is_void && offset == pointer && handler == pointer => {
                self.function.traits.saves_everything = true;
                self.function.traits.returns_to_handler = true;
                self.emit(Op::HandlerReturn, ty, values)
            }
            _ => return None,
        })
    }
}
