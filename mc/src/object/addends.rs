//! Addends that lie in the bits which their relocations fill in, as those of `REL` do.

use super::parts::Section;
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::encoding::Piece;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::relocation::{Bits, Relocation};
use tablesmith_isa::term::Term;

/// The bits of a word that hold an addend.
#[derive(PartialEq)]
struct Holder {
    size: u8,
    order: ByteOrder,
    bits: Vec<Bits>,
}

impl Holder {
    /// A relocation's own bits, or else those of its operand, if all words that take it have the same.
    fn of(machine: &Machine<'_>, relocation: &Relocation<'_>) -> Option<Self> {
        let data =
            [2, 4, 8].into_iter().flat_map(|size| [machine.object.absolute(size), machine.object.relative(size)]);
        let same = data.flatten().filter(|each| each.elf_type == relocation.elf_type);
        if let Some(patch) = [relocation].into_iter().chain(same).find_map(|each| each.patch) {
            return Some(Self { size: patch.size, order: patch.order, bits: patch.bits.to_vec() });
        }
        let mut all = Vec::new();
        for opcode in machine.opcodes() {
            let instruction = machine.instruction(opcode);
            let order = if instruction.loaded_by.is_some() { machine.data_order } else { machine.instruction_order };
            Self::gather(instruction.encoding, relocation.elf_type, order, &mut all);
        }
        all.dedup();
        all.pop().filter(|_| all.is_empty())
    }

    fn gather(pieces: &[Piece<'_>], elf_type: u32, order: ByteOrder, all: &mut Vec<Self>) {
        let mut operand = None;
        for piece in pieces {
            match *piece {
                Piece::Relocate(own, index) if own.kin.iter().chain([&own]).any(|each| each.elf_type == elf_type) => {
                    operand = Some(Term::Input(index));
                }
                Piece::Word(size, _, fields) if let Some(operand) = operand.take() => {
                    let bits = fields.iter().filter(|field| field.0 == operand).map(|field| field.1).collect();
                    all.push(Self { size, order, bits });
                }
                Piece::OneOf(choices) => choices.iter().for_each(|choice| Self::gather(choice.2, elf_type, order, all)),
                _ => {}
            }
        }
    }
}

/// Whether an object can say this addend, so that a linker reads it back.
pub fn holds_addend(machine: &Machine<'_>, relocation: &Relocation<'_>, addend: i64) -> bool {
    if !machine.object.has_implicit_addends || addend == 0 {
        return true;
    }
    let Some(holder) = Holder::of(machine, relocation) else { return false };
    let mask = holder.bits.iter().fold(0, |mask, bits| mask | bits.extract(u64::MAX));
    let spare = mask.leading_zeros() % u64::BITS;
    let held = (addend & mask as i64) << spare >> spare;
    // Sums wrap as addresses do.
    held.wrapping_sub(addend) << (u64::BITS - 8 * u32::from(machine.address_size)) == 0
}

/// The bytes of a section, with the addends in them if that is where they go.
pub(super) fn with_addends<'s>(machine: &Machine<'_>, section: &'s Section<'_>) -> Cow<'s, [u8]> {
    let mut bytes = Cow::Borrowed(&*section.bytes);
    if !machine.object.has_implicit_addends {
        return bytes;
    }
    let mut holders = FxHashMap::default();
    for reference in section.references.iter().filter(|reference| reference.addend != 0) {
        let relocation = reference.relocation;
        let holder = holders.entry(relocation.elf_type).or_insert_with(|| Holder::of(machine, relocation));
        let Some(Holder { size, order, bits }) = holder else { continue };
        let start = reference.offset as usize;
        let end = (start + usize::from(*size)).min(section.size as usize);
        let bytes = bytes.to_mut();
        bytes.resize(bytes.len().max(end), 0);
        order.merge(&mut bytes[start..end], bits.iter().fold(0, |word, bits| word | bits.place(reference.addend)));
    }
    bytes
}
