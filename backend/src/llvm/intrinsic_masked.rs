//! Loads and stores of just the lanes that a mask picks.
//!
//! Each lane is one access, in order. That of a lane which is off goes to a spare slot of the frame instead, so it
//! needs no branch, and neither faults nor races.

use super::arguments::Arguments;
use super::intrinsic::Intrinsic;
use super::reader::BodyReader;
use super::types::Ty;
use crate::ir::{Inst, Op, Type, Value};

/// Where the lanes are in memory.
#[derive(Clone, Copy, PartialEq)]
enum Spread {
    /// As in a whole vector.
    InPlace,
    /// Those that are on, as the elements of an array.
    Packed,
    /// Each has a pointer of its own.
    Scattered,
}

/// One call, whose types fit.
struct Masked {
    spread: Spread,
    is_store: bool,
    /// What is stored, or for a load what the lanes that are off become.
    data: Value,
    address: Value,
    mask: Value,
    /// Of `address`, or of each of its lanes, in bytes.
    align: u32,
}

impl BodyReader<'_, '_> {
    /// A store answers with its last instruction.
    pub(super) fn masked_intrinsic(&mut self, call: Intrinsic<'_>, arguments: &Arguments) -> Option<Value> {
        let Masked { spread, is_store, data, mut address, mask, align } = self.masked(call, arguments)?;
        let ty = self.function.ty(data);
        let element = ty.element();
        let pointer = self.pointer_int();
        let stride = match spread {
            Spread::Packed => self.parser.types.size_of(Ty::Value(element)) as u32,
            _ => element.bytes(),
        };
        let align = align.min(1 << stride.trailing_zeros());
        let spare = self.function.add_slot(element.bytes().into(), align, self.at);
        let spare = self.function.slot_address(spare, pointer);
        let mut results = Vec::new();
        for lane in 0..ty.lanes()? {
            let is_on = self.extract(mask, lane);
            let own = match spread {
                Spread::InPlace => {
                    let offset = self.function.constant(pointer, (lane * stride).into());
                    self.emit(Op::Add, pointer, &[address, offset])
                }
                Spread::Packed => address,
                Spread::Scattered => self.extract(address, lane),
            };
            let place = self.emit(Op::Select, pointer, &[is_on, own, spare]);
            let given = self.extract(data, lane);
            results.push(if is_store {
                let store = Inst::new(Op::Store, Type::VOID, &[given, place], self.at);
                self.append(Inst { align: align.ilog2() as u8, ..store })
            } else {
                let loaded = self.emit_load(element, place, align);
                self.emit(Op::Select, element, &[is_on, loaded, given])
            });
            if spread == Spread::Packed {
                let stride = self.function.constant(pointer, stride.into());
                let next = self.emit(Op::Add, pointer, &[address, stride]);
                address = self.emit(Op::Select, pointer, &[is_on, next, address]);
            }
        }
        if is_store { results.pop() } else { Some(self.vector_of(ty, results)) }
    }

    fn masked(&self, call: Intrinsic<'_>, arguments: &Arguments) -> Option<Masked> {
        let (spread, is_store) = match call.name.strip_prefix("masked.")? {
            "load" => (Spread::InPlace, false),
            "store" => (Spread::InPlace, true),
            "expandload" => (Spread::Packed, false),
            "compressstore" => (Spread::Packed, true),
            "gather" => (Spread::Scattered, false),
            "scatter" => (Spread::Scattered, true),
            _ => return None,
        };
        // Before LLVM 22 the alignment was an argument, which that still reads.
        let (data, address, mask, stated) = match (is_store, call.values) {
            (true, &[data, address, mask]) | (false, &[address, mask, data]) => (data, address, mask, None),
            (true, &[data, address, align, mask]) | (false, &[address, align, mask, data]) => {
                (data, address, mask, Some(u32::try_from(self.function.as_const(align)?).ok()?))
            }
            _ => return None,
        };
        let align = stated.or(arguments.declared.get(usize::from(is_store))?.attributes.align).unwrap_or(1).max(1);
        let ty = self.function.ty(data);
        let lanes = Some(ty.lanes()?);
        let addresses = self.pointer_int().with_lanes(lanes.filter(|_| spread == Spread::Scattered));
        // Lanes that share a byte cannot be written one without the other.
        let has_own_bytes = spread != Spread::InPlace || ty.element_bits().is_multiple_of(8);
        let fits = call.ty == if is_store { Type::VOID } else { ty }
            && self.function.ty(mask) == Type::I1.with_lanes(lanes)
            && self.function.ty(address) == addresses
            && align.is_power_of_two()
            && has_own_bytes;
        fits.then_some(Masked { spread, is_store, data, address, mask, align })
    }
}
