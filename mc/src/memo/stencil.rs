//! An encoding with its choices made: fixed bytes, and holes for the operands.

use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::encoding::{Code, Field, Fixup, Piece};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::relocation::Bits;
use tablesmith_isa::template::Opcode;
use tablesmith_isa::term::Term;

/// An instruction with more is rare enough to be left to the encoder. So is one with more bytes than a `u128`.
pub(super) const MAX_OPERANDS: usize = 8;

/// So many holes are filled without a loop. They serve a number, and two registers that are each split in two.
const USUAL_HOLES: usize = 5;

/// What the fields take for each operand.
pub(super) type Values = [u64; MAX_OPERANDS];

/// The part of a field that lies in one half of the bytes.
#[derive(Clone, Copy)]
struct Hole {
    term: Term<'static>,
    half: usize,
    /// How far the term's value turns to the left, and which bits of it then stay.
    turn: u8,
    mask: u64,
}

/// What few stencils have.
#[derive(Default)]
struct Extras {
    holes: Vec<Hole>,
    /// Each with the index of its operand, and an offset from the start of the instruction.
    fixups: Vec<(u8, Fixup<'static>)>,
}

#[derive(Default)]
pub(super) struct Stencil {
    /// The first eight bytes and the next, each as a number in the order of instructions.
    fixed: [u64; 2],
    // The usual holes, which take plain operands into the first half. A spare one has an empty mask.
    masks: [u64; USUAL_HOLES],
    sources: [u8; USUAL_HOLES],
    turns: [u8; USUAL_HOLES],
    /// 0 if it serves nothing.
    pub size: u8,
    extras: Option<Box<Extras>>,
}

impl Stencil {
    /// That of the choices that some operands take.
    #[cold]
    pub fn cut(machine: &Machine<'static>, opcode: Opcode, operands: &[Operand]) -> Option<Self> {
        // The encoder says whether there are any, and what the fixups are.
        let mut code = Code::default();
        if !machine.encode(opcode, operands, &mut code) || code.bytes.len() > size_of::<u128>() {
            return None;
        }
        let mut chosen = Vec::new();
        choose(machine.instruction(opcode).encoding, operands, machine, &mut chosen);
        let mut stencil = Self::default();
        let mut fixups = code.fixups.into_iter();
        for piece in chosen {
            match *piece {
                Piece::Word(size, fixed, fields) => stencil.add_word(size, fixed, fields, machine.instruction_order),
                Piece::Relocate(_, index) if matches!(operands[usize::from(index)], Operand::Symbol(..)) => {
                    stencil.extras.get_or_insert_default().fixups.push((index, fixups.next()?));
                }
                _ => {}
            }
        }
        Some(stencil)
    }

    /// Appends an instruction.
    #[inline(always)]
    pub fn fill<T: Copy + Into<Operand>>(
        &self,
        machine: &Machine<'static>,
        operands: &[T],
        values: &Values,
        code: &mut Code<'static>,
    ) {
        let mut halves = self.fixed;
        for ((&source, &turn), &mask) in self.sources.iter().zip(&self.turns).zip(&self.masks) {
            halves[0] |= values[usize::from(source) % MAX_OPERANDS].rotate_left(turn.into()) & mask;
        }
        if let Some(extras) = &self.extras {
            halves = extras.fill(machine, operands, halves, code);
        }
        let end = code.bytes.len() + usize::from(self.size);
        let bytes = match machine.instruction_order {
            ByteOrder::Little => halves.map(u64::to_le_bytes),
            ByteOrder::Big => halves.map(u64::to_be_bytes),
        };
        // A copy of a fixed length takes no call.
        code.bytes.extend_from_slice(bytes.as_flattened());
        code.bytes.truncate(end);
    }

    fn add_word(&mut self, size: u8, fixed: u64, fields: &[Field<'static>], order: ByteOrder) {
        let low = order.position(self.size.into(), size.into(), u128::BITS / u8::BITS) * u8::BITS;
        let halves = |bits: u64| {
            let whole = u128::from(bits) << low;
            let mut halves = [whole as u64, (whole >> u64::BITS) as u64];
            order.reorder(&mut halves);
            halves
        };
        self.size += size;
        for (own, bits) in self.fixed.iter_mut().zip(halves(fixed)) {
            *own |= bits;
        }
        for &Field(term, bits @ Bits(from, _, to)) in fields {
            let turn = ((low + u32::from(to)).wrapping_sub(from.into()) % u64::BITS) as u8;
            for (half, mask) in halves(bits.place(-1)).into_iter().enumerate().filter(|&(_, mask)| mask != 0) {
                self.add_hole(Hole { term, half, turn, mask });
            }
        }
    }

    fn add_hole(&mut self, hole: Hole) {
        match (hole.term, hole.half, self.masks.iter().position(|&mask| mask == 0)) {
            (Term::Input(source), 0, Some(spare)) => {
                self.masks[spare] = hole.mask;
                self.sources[spare] = source;
                self.turns[spare] = hole.turn;
            }
            _ => self.extras.get_or_insert_default().holes.push(hole),
        }
    }
}

impl Extras {
    /// Adds the fixups of the instruction that is about to be appended, and completes its halves.
    #[inline(never)]
    fn fill<T: Copy + Into<Operand>>(
        &self,
        machine: &Machine<'static>,
        operands: &[T],
        mut halves: [u64; 2],
        code: &mut Code<'static>,
    ) -> [u64; 2] {
        for &(index, fixup) in &self.fixups {
            let operand = operands[usize::from(index)].into();
            code.fixups.push(Fixup { offset: code.bytes.len() as u32 + fixup.offset, operand, ..fixup });
        }
        for hole in &self.holes {
            let value = hole.term.evaluate(operands, machine.registers).bits(machine.registers) as u64;
            halves[hole.half] |= value.rotate_left(hole.turn.into()) & hole.mask;
        }
        halves
    }
}

/// Appends the pieces of the choices that apply, or none. Says whether all do.
fn choose(
    pieces: &'static [Piece<'static>],
    operands: &[Operand],
    machine: &Machine<'_>,
    chosen: &mut Vec<&'static Piece<'static>>,
) -> bool {
    let start = chosen.len();
    for piece in pieces {
        let Piece::OneOf(choices) = piece else {
            chosen.push(piece);
            continue;
        };
        let mut applying = choices.iter().filter(|choice| choice.1.holds(operands, machine.registers));
        if !applying.any(|choice| choose(choice.2, operands, machine, chosen)) {
            chosen.truncate(start);
            return false;
        }
    }
    true
}
