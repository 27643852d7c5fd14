//! Puts the arguments of a call or of a tail call in their places.

use super::placement::Placed;
use crate::convention::{self, Location, Passing, Piece};
use crate::ir::{Inst, Op, Param, SlotId, Type, Value};
use crate::legalize::build::log2;
use crate::legalize::legalizer::{Legalizer, Values};
use crate::legalize::signatures::Placement;
use smallvec::SmallVec;

/// Where a call's stack arguments go.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Area {
    /// At the bottom of the frame.
    Outgoing,
    /// For a tail call: over the function's own, from `shift` bytes above their start.
    Incoming { shift: i64 },
}

/// The first bytes of a `byval`, which are still to be copied to this offset in the outgoing area.
struct Head {
    offset: u32,
    source: Value,
    size: u32,
    align: u32,
}

/// The most bytes of one copy that may not call. Even byte by byte, that is within the limit of such a copy.
const INLINE_CHUNK: u32 = 4096;

/// The bytes of a parameter that is passed in memory.
fn size_in_memory(param: &Param) -> u32 {
    param.by_value.unwrap_or(param.ty.bytes())
}

/// How many of the first words of a `byval` go in registers.
pub(super) fn words_in_registers(pieces: &[Piece]) -> u32 {
    pieces.iter().filter(|piece| matches!(piece.location, Location::Reg(_))).count() as u32
}

impl Legalizer<'_> {
    /// Stores the stack arguments, and pairs the others with their registers.
    pub(super) fn pass_arguments(&mut self, placement: &Placement, args: &[Value], area: Area) -> Placed {
        // Whatever may itself be a call comes first, before anything is in its place.
        let mut parts = SmallVec::<[Values; 8]>::new();
        for (index, (&arg, param)) in args.iter().zip(&placement.params).enumerate() {
            parts.push(match placement.arguments.of(index) {
                (Passing::Direct, pieces) => self.scatter(arg, param.extension, pieces),
                (Passing::Copied, pieces @ [Piece { location: Location::Reg(_), .. }, ..]) => {
                    self.split_bytes(arg, param, pieces, area)
                }
                (Passing::Copied, _) if area == Area::Outgoing => smallvec::smallvec![arg],
                // A tail call may read a `byval` from the very area that it writes, so that goes by way of a copy too.
                _ => smallvec::smallvec![self.private_copy(arg, param)],
            });
        }
        self.copy_memory_arguments(placement, &mut parts, area);
        let mut uses = self.place_pieces(placement, &parts, area);
        self.pass_count(placement, &mut uses);
        uses
    }

    /// Tells a variadic callee how many registers hold arguments, if its convention asks for that.
    pub(super) fn pass_count(&mut self, placement: &Placement, uses: &mut Placed) {
        if placement.is_variadic
            && let Some(rules) = placement.convention.variadic
            && let Some((reg, bank)) = rules.count
        {
            let count = placement.arguments.taken(self.target, rules.banks[usize::from(bank)].0);
            uses.push((self.constant(self.target.int(), count as i64), reg));
        }
    }

    /// The words of a `byval` that go in registers, and then the address of any other bytes.
    fn split_bytes(&mut self, mut source: Value, param: &Param, pieces: &[Piece], area: Area) -> Values {
        let word = self.target.pointer.bytes();
        let size = size_in_memory(param);
        let mut align = param.align;
        // The last register may take more bytes than there are.
        if area != Area::Outgoing || size < word * words_in_registers(pieces) {
            align = align.max(word);
            let copy = self.temporary(size.next_multiple_of(word), align);
            self.copy_bytes(copy, source, size, param.align);
            source = copy;
        }
        let part = |(index, piece): (u32, &Piece)| {
            let address = self.offset(source, (index * word).into());
            match piece.location {
                Location::Reg(_) => self.load(piece.ty, address, log2(align.min(word))),
                Location::Stack(_) => address,
            }
        };
        (0..).zip(pieces).map(part).collect()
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

    /// The bytes at the start of the outgoing area that a call of the library's `memcpy` may overwrite.
    fn stack_of_library_call(&self) -> u32 {
        let params = [Param::new(self.target.pointer); 3];
        let convention = &self.target.conventions[convention::C];
        convention::arguments(self.target, convention, &params, false).map_or(0, |arguments| arguments.stack_size)
    }

    /// Moves the bytes of the arguments that are passed in memory to where the callee reads them.
    ///
    /// A long copy calls the library, whose own arguments may lie at the start of the outgoing area. The bytes that
    /// belong there are copied last, and without a call.
    fn copy_memory_arguments(&mut self, placement: &Placement, parts: &mut [Values], area: Area) {
        if placement.arguments.stack_size == 0 && area == Area::Outgoing {
            return;
        }
        let exposed = if area == Area::Outgoing { self.stack_of_library_call() } else { 0 };
        if exposed > 0 {
            // The address of a thread's variable may take a call too.
            for part in parts.iter_mut().flatten() {
                *part = self.operand(*part);
            }
        }
        let mut heads = SmallVec::<[Head; 2]>::new();
        for (index, param) in placement.params.iter().enumerate() {
            let size = size_in_memory(param);
            let source = parts[index][0];
            match placement.arguments.of(index) {
                (Passing::Copied, pieces @ &[.., Piece { location: Location::Stack(offset), .. }]) => {
                    let skipped = words_in_registers(pieces) * self.target.pointer.bytes();
                    let size = size - skipped;
                    let source = parts[index][pieces.len() - 1];
                    let align = 1 << (param.align | skipped).trailing_zeros().min(self.stack_alignment(offset).into());
                    let head = exposed.saturating_sub(offset).next_multiple_of(align).min(size);
                    if head > 0 {
                        heads.push(Head { offset, source, size: head, align });
                    }
                    let to = self.argument_address(area, offset + head);
                    let source = if head > 0 { self.offset(source, head.into()) } else { source };
                    self.copy_bytes(to, source, size - head, align);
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
        for head in heads {
            self.copy_without_call(head);
        }
    }

    fn copy_without_call(&mut self, Head { offset, source, size, align }: Head) {
        for start in (0..size).step_by(INLINE_CHUNK as usize) {
            let to = self.argument_address(Area::Outgoing, offset + start);
            let from = self.offset(source, start.into());
            let length = self.constant(self.target.pointer, (size - start).min(INLINE_CHUNK).into());
            let copy = Inst::new(Op::Memcpy, Type::VOID, &[to, from, length], self.at).with_imm(Inst::WITHOUT_CALL);
            self.build(Inst { align: log2(align), ..copy });
        }
    }

    /// Stores the pieces that go on the stack, and gives the others with their registers.
    fn place_pieces(&mut self, placement: &Placement, parts: &[Values], area: Area) -> Placed {
        let mut uses = Placed::new();
        for (index, parts) in parts.iter().enumerate() {
            let (passing, pieces) = placement.arguments.of(index);

            for (&part, piece) in parts.iter().zip(pieces) {
                match piece.location {
                    Location::Reg(reg) => uses.push((part, reg)),
                    Location::Stack(_) if passing == Passing::Copied => {}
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
