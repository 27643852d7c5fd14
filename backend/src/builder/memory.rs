//! Loads, stores, atomics, and copies of blocks of memory.

use super::function::{Function, require};
use super::module::Result;
use super::words::{Access, Type, Update, Value};
use crate::ir::{self, Inst, Op, atomic};
use std::sync::atomic::Ordering;

fn strength(ordering: Ordering) -> atomic::Ordering {
    match ordering {
        Ordering::Relaxed => atomic::Ordering::Relaxed,
        Ordering::Acquire | Ordering::Release | Ordering::AcqRel => atomic::Ordering::OneWay,
        _ => atomic::Ordering::Total,
    }
}

impl Function<'_> {
    /// `address + offset`, for an access to a `ty`. It makes the last checks, so the access must follow.
    #[inline]
    fn reach(&mut self, ty: ir::Type, address: Value, offset: i32, access: Access) -> Result<ir::Value> {
        let base = self.typed(address, self.pointer)?;
        if access.ordering.is_some() {
            require!(self, !access.is_unaligned, "an atomic access cannot be unaligned");
            require!(self, ty != ir::Type::I1 && !ty.is_vector(), "an atomic access cannot take a `{ty}`");
        }
        if offset == 0 {
            return Ok(base);
        }
        let offset = self.body.constant(self.pointer, offset.into());
        Ok(self.emit(Op::Add, self.pointer, &[base, offset]))
    }

    /// Appends an access to a `ty`, which is also the type of its value unless it is a store.
    #[inline]
    fn access(&mut self, op: Op, ty: ir::Type, operands: &[ir::Value], imm: i64, access: Access) -> ir::Value {
        if let Some(code) = access.trap {
            self.set_trap_code(code);
        }
        let result = if matches!(op, Op::Store | Op::StoreSeqCst) { ir::Type::VOID } else { ty };
        let align = if access.is_unaligned { 0 } else { ty.bytes().ilog2() as u8 };
        // One that may fault is never dropped, and never becomes part of another instruction.
        let volatile = (access.is_volatile || access.trap.is_some()) && access.ordering.is_none();
        self.append(Inst { align, volatile, imm, ..Inst::new(op, result, operands, self.at) })
    }

    /// The same bits in another type. Atomics work on integers.
    fn reinterpret(&mut self, value: ir::Value, to: ir::Type) -> ir::Value {
        if self.body.ty(value) == to { value } else { self.emit(Op::Bitcast, to, &[value]) }
    }

    #[inline]
    fn read_memory(&mut self, ty: Type, address: Value, offset: i32, access: Access) -> Result<Value> {
        let ty = self.ty(ty);
        let releases = matches!(access.ordering, Some(Ordering::Release | Ordering::AcqRel));
        require!(self, !releases, "a load cannot release");
        let address = self.reach(ty, address, offset, access)?;
        let value = match access.ordering {
            None => self.access(Op::Load, ty, &[address], 0, access),
            Some(ordering) => {
                let bits = self.access(Op::LoadSeqCst, ty.as_int(), &[address], strength(ordering) as i64, access);
                self.reinterpret(bits, ty)
            }
        };
        Ok(self.handle(value))
    }

    #[inline]
    fn write_memory(&mut self, value: Value, address: Value, offset: i32, access: Access) -> Result<()> {
        let (value, ty) = self.own(value)?;
        let acquires = matches!(access.ordering, Some(Ordering::Acquire | Ordering::AcqRel));
        require!(self, !acquires, "a store cannot acquire");
        let address = self.reach(ty, address, offset, access)?;
        match access.ordering {
            None => self.access(Op::Store, ty, &[value, address], 0, access),
            Some(ordering) => {
                let bits = self.reinterpret(value, ty.as_int());
                self.access(Op::StoreSeqCst, ty, &[bits, address], strength(ordering) as i64, access)
            }
        };
        Ok(())
    }

    /// Reads `address + offset`, which must be a multiple of the type's size.
    pub fn load(&mut self, ty: Type, address: Value, offset: i32) -> Result<Value> {
        self.start_in_block("load")?;
        self.read_memory(ty, address, offset, Access::new())
    }

    /// Writes `address + offset`, which must be a multiple of the value's size.
    pub fn store(&mut self, value: Value, address: Value, offset: i32) -> Result<()> {
        self.start_in_block("store")?;
        self.write_memory(value, address, offset, Access::new())
    }

    /// A load that is unaligned, volatile or atomic, or that may fault.
    pub fn load_with(&mut self, ty: Type, address: Value, offset: i32, access: Access) -> Result<Value> {
        self.start_in_block("load_with")?;
        self.read_memory(ty, address, offset, access)
    }

    /// A store that is unaligned, volatile or atomic, or that may fault.
    pub fn store_with(&mut self, value: Value, address: Value, offset: i32, access: Access) -> Result<()> {
        self.start_in_block("store_with")?;
        self.write_memory(value, address, offset, access)
    }

    /// Updates the integer at an address in one step, and gives what it was. Any ordering is made `SeqCst`.
    pub fn atomic_update(&mut self, how: Update, value: Value, address: Value, access: Access) -> Result<Value> {
        self.start_in_block("atomic_update")?;
        let (value, ty) = self.own(value)?;
        require!(self, !ty.is_float(), "it cannot take a `{ty}`");
        let access = access.atomic(Ordering::SeqCst);
        let address = self.reach(ty, address, 0, access)?;
        let index = atomic::Update::ALL.iter().position(|&(_, update)| update == how.update());
        let index = index.expect("the IR has each of the builder's updates");
        let old = self.access(Op::AtomicUpdate, ty, &[value, address], index as i64, access);
        Ok(self.handle(old))
    }

    /// Stores `new` if the integer at an address is `expected`, in one step, and gives what it was.
    ///
    /// It never fails without cause. Any ordering is made `SeqCst`.
    pub fn compare_exchange(&mut self, expected: Value, new: Value, address: Value, access: Access) -> Result<Value> {
        self.start_in_block("compare_exchange")?;
        let (expected, ty) = self.own(expected)?;
        require!(self, !ty.is_float(), "it cannot take a `{ty}`");
        let new = self.typed(new, ty)?;
        let access = access.atomic(Ordering::SeqCst);
        let address = self.reach(ty, address, 0, access)?;
        let old = self.access(Op::Cmpxchg, ty, &[expected, new, address], atomic::Ordering::Total as i64, access);
        Ok(self.handle(old))
    }

    /// As [`std::sync::atomic::fence`].
    pub fn fence(&mut self, ordering: Ordering) -> Result<()> {
        self.start_in_block("fence")?;
        require!(self, ordering != Ordering::Relaxed, "a fence cannot be relaxed");
        let is_total = strength(ordering) == atomic::Ordering::Total;
        self.emit(if is_total { Op::FenceSeqCst } else { Op::FenceAcqRel }, ir::Type::VOID, &[]);
        Ok(())
    }

    /// A copy or a fill, whose operands are the destination, the source or the byte, and the length.
    fn block_operation(&mut self, op: Op, [to, from, length]: [Value; 3], align: u32) -> Result<()> {
        require!(self, align.is_power_of_two(), "an alignment is a power of two");
        let source = if op == Op::Memset { ir::Type::I8 } else { self.pointer };
        let operands = [self.typed(to, self.pointer)?, self.typed(from, source)?, self.typed(length, self.pointer)?];
        self.append(Inst { align: align.ilog2() as u8, ..Inst::new(op, ir::Type::VOID, &operands, self.at) });
        Ok(())
    }

    /// Copies `length` bytes that do not overlap. That is a `Pointer`, and both addresses are multiples of `align`.
    ///
    /// A short constant length makes loads and stores, and any other a call of the C library, which never collects.
    pub fn memcpy(&mut self, to: Value, from: Value, length: Value, align: u32) -> Result<()> {
        self.start_in_block("memcpy")?;
        self.block_operation(Op::Memcpy, [to, from, length], align)
    }

    /// As [`Self::memcpy`], for bytes that may overlap.
    pub fn memmove(&mut self, to: Value, from: Value, length: Value, align: u32) -> Result<()> {
        self.start_in_block("memmove")?;
        self.block_operation(Op::Memmove, [to, from, length], align)
    }

    /// As [`Self::memcpy`], but it stores one `I8` in each byte.
    pub fn memset(&mut self, to: Value, byte: Value, length: Value, align: u32) -> Result<()> {
        self.start_in_block("memset")?;
        self.block_operation(Op::Memset, [to, byte, length], align)
    }
}
