//! Puts the arguments of a call or of a tail call in their places.

use super::placement::{Placed, Placement};
use crate::convention::{Location, Passing, Piece};
use crate::ir::{Param, SlotId, Type, Value};
use crate::legalize::build::log2;
use crate::legalize::legalizer::{Legalizer, Values};
use smallvec::SmallVec;

/// Where a call's stack arguments go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Area {
    /// At the bottom of the frame.
    Outgoing,
    /// For a tail call: over the function's own, from `shift` bytes above their start.
    Incoming { shift: i64 },
}

/// The bytes of a parameter that is passed in memory.
fn size_in_memory(param: &Param) -> u32 {
    param.by_value.unwrap_or(param.ty.bytes())
}

impl Legalizer<'_> {
    /// Stores the stack arguments, and pairs the others with their registers.
    pub(super) fn pass_arguments(&mut self, placement: &Placement, args: &[Value], area: Area) -> Placed {
        // Whatever may itself be a call comes first, before anything is in its place.
        let mut parts = SmallVec::<[Values; 8]>::new();
        for (index, (&arg, param)) in args.iter().zip(&placement.params).enumerate() {
            parts.push(match placement.arguments.of(index) {
                (Passing::Direct, pieces) => self.scatter(arg, param.extension, pieces),
                (Passing::Copied, _) if area == Area::Outgoing => smallvec::smallvec![arg],
                // A tail call may read a `byval` from the very area that it writes, so that goes by way of a copy too.
                _ => smallvec::smallvec![self.private_copy(arg, param)],
            });
        }
        self.copy_memory_arguments(placement, &mut parts, area);
        let mut uses = self.place_pieces(placement, &parts, area);
        if placement.is_variadic
            && let Some(rules) = placement.convention.variadic
            && let Some((reg, bank)) = rules.count
        {
            let count = placement.arguments.taken(self.target, rules.banks[usize::from(bank)].0);
            uses.push((self.constant(Type::I32, count as i64), reg));
        }
        uses
    }

    /// The address of a new copy of an argument, or for a `byval` of what it points to.
    fn private_copy(&mut self, arg: Value, param: &Param) -> Value {
        let copy = self.temporary(size_in_memory(param), param.align);
        match param.by_value {
            Some(size) => self.copy_bytes(copy, arg, size, param.align),
            None => self.store(arg, copy, log2(param.align)),
        }
        copy
    }

    /// Moves the bytes of the arguments that are passed in memory to where the callee reads them.
    fn copy_memory_arguments(&mut self, placement: &Placement, parts: &mut [Values], area: Area) {
        for (index, param) in placement.params.iter().enumerate() {
            let size = size_in_memory(param);
            let source = parts[index][0];
            match placement.arguments.of(index) {
                (Passing::Copied, &[Piece { location: Location::Stack(offset), .. }]) => {
                    let to = self.argument_address(area, offset);
                    self.copy_bytes(to, source, size, param.align.min(1 << self.stack_alignment(offset)));
                }
                // The frame is gone after a tail call, so it reuses the memory that the caller's argument came in.
                (Passing::Indirect, _) if area != Area::Outgoing => {
                    let to = self.incoming.addresses[index];
                    self.copy_bytes(to, source, size, param.align);
                    parts[index][0] = to;
                }
                _ => {}
            }
        }
    }

    /// Stores the pieces that go on the stack, and gives the others with their registers.
    fn place_pieces(&mut self, placement: &Placement, parts: &[Values], area: Area) -> Placed {
        let mut uses = Placed::new();
        for (index, parts) in parts.iter().enumerate() {
            let (passing, pieces) = placement.arguments.of(index);
            if passing == Passing::Copied {
                continue;
            }
            for (&part, piece) in parts.iter().zip(pieces) {
                match piece.location {
                    Location::Reg(reg) => uses.push((part, reg)),
                    Location::Stack(offset) => {
                        let address = self.argument_address(area, offset);
                        self.store(part, address, self.stack_alignment(offset));
                    }
                }
                if let Some(mirror) = piece.mirror {
                    uses.push((self.bitcast(part, piece.ty.as_int()), mirror));
                }
            }
        }
        uses
    }

    fn argument_address(&mut self, area: Area, offset: u32) -> Value {
        match area {
            Area::Outgoing => self.slot_address(SlotId::OUTGOING, offset.into()),
            Area::Incoming { shift } => self.slot_address(SlotId::INCOMING, shift + i64::from(offset)),
        }
    }
}
