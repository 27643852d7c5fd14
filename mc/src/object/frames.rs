//! Writes `.eh_frame` and `.debug_frame`.
//!
//! gimli's writer has no way to pass on the bytes of `.cfi_escape`.

use super::parts::{Reference, SymbolId};
use crate::leb128;
use crate::section::{Contents, SectionKey};
use crate::unwind::{Rule, data_factor, direct};
use gimli::constants as dw;
use tablesmith_isa::language::AtEntry;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::relocation::Relocation;

/// Registers below this share a byte with their instruction, and so do advances.
const INLINE_LIMIT: u16 = 0x40;
/// The bits of a pointer's encoding that give its size, and those that say where it counts from.
const SIZE_BITS: u8 = 0x0f;
const ORIGIN_BITS: u8 = 0x70;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Exceptions,
    Debugging,
}

impl Purpose {
    pub(super) fn section(self) -> SectionKey<'static> {
        match self {
            Self::Exceptions => SectionKey::plain(".eh_frame", Contents::ReadOnly),
            Self::Debugging => SectionKey::plain(".debug_frame", Contents::UNLOADED),
        }
    }
}

/// An address in unwind data.
#[derive(Clone, Copy, PartialEq)]
pub struct Pointer {
    /// A `DW_EH_PE_*`.
    pub encoding: u8,
    pub symbol: SymbolId,
    pub addend: i64,
}

/// What frames may share.
#[derive(Clone, Copy, PartialEq)]
pub struct Common {
    pub personality: Option<Pointer>,
    pub return_address: u16,
    /// The function is entered by a signal, so its caller's address is no return address.
    pub is_signal: bool,
    /// No rules hold at its start.
    pub is_simple: bool,
    /// What the target adds to the augmentation. It has no data.
    pub letter: Option<u8>,
}

impl Common {
    pub fn of(at_entry: AtEntry) -> Self {
        Self {
            personality: None,
            return_address: at_entry.return_address,
            is_signal: false,
            is_simple: false,
            letter: None,
        }
    }
}

/// How to unwind a run of code.
pub struct Frame<Rules = Vec<(u32, Rule)>> {
    pub start: (SymbolId, i64),
    pub size: u32,
    /// Each with its offset from the start, in order.
    pub rules: Rules,
    pub common: Common,
    pub table: Option<Pointer>,
}

/// The size and the relocation of a pointer in an encoding, if the machine has one.
pub fn pointer_format(machine: &Machine<'static>, encoding: u8) -> Option<(u8, &'static Relocation<'static>)> {
    let size = match gimli::DwEhPe(encoding & SIZE_BITS) {
        dw::DW_EH_PE_absptr => machine.address_size,
        dw::DW_EH_PE_udata4 | dw::DW_EH_PE_sdata4 => 4,
        dw::DW_EH_PE_udata8 | dw::DW_EH_PE_sdata8 => 8,
        _ => return None,
    };
    let relocation = match gimli::DwEhPe(encoding & ORIGIN_BITS) {
        dw::DW_EH_PE_absptr => machine.object.absolute(size),
        dw::DW_EH_PE_pcrel => machine.object.relative(size),
        _ => None,
    };
    Some((size, relocation?))
}

struct Writer<'m> {
    machine: &'m Machine<'static>,
    at_entry: AtEntry,
    purpose: Purpose,
    bytes: Vec<u8>,
    references: Vec<Reference>,
}

/// The bytes and the relocations of the section. `own` is where they will lie.
pub(super) fn write(
    machine: &Machine<'static>,
    at_entry: AtEntry,
    frames: &[Frame<impl AsRef<[(u32, Rule)]>>],
    purpose: Purpose,
    own: (SymbolId, i64),
) -> (Vec<u8>, Vec<Reference>) {
    let mut writer = Writer { machine, at_entry, purpose, bytes: Vec::new(), references: Vec::new() };
    let mut written = Vec::new();
    for frame in frames {
        let key = match purpose {
            Purpose::Exceptions => (frame.common, frame.table.map(|table| table.encoding)),
            // It has no place for the rest.
            Purpose::Debugging => (Common { personality: None, is_signal: false, letter: None, ..frame.common }, None),
        };
        let common = written.iter().find(|(known, _)| *known == key).map(|entry| entry.1).unwrap_or_else(|| {
            written.push((key, writer.bytes.len()));
            writer.entry(|writer| writer.common(key.0, key.1))
        });
        writer.entry(|writer| writer.frame(frame, common, own));
    }
    (writer.bytes, writer.references)
}

impl Writer<'_> {
    fn word(&mut self, number: u64, size: u8) {
        self.machine.data_order.append(&mut self.bytes, number, size.into());
    }

    fn pointer(&mut self, Pointer { encoding, symbol, addend }: Pointer) {
        let (size, relocation) = pointer_format(self.machine, encoding).expect("each pointer has a relocation");
        self.references.push(Reference { offset: self.bytes.len() as u64, relocation, symbol, addend });
        self.word(0, size);
    }

    /// Writes an entry under its length, and gives its offset.
    fn entry(&mut self, contents: impl FnOnce(&mut Self)) -> usize {
        let start = self.bytes.len();
        self.word(0, 4);
        contents(self);
        self.bytes.resize(self.bytes.len().next_multiple_of(self.machine.address_size.into()), dw::DW_CFA_nop.0);
        let length = self.bytes.len() - start - 4;
        self.machine.data_order.merge(&mut self.bytes[start..start + 4], length as u64);
        start
    }

    /// Writes data of the augmentation, which is always shorter than 128 bytes, under its length.
    fn augmentation(&mut self, contents: impl FnOnce(&mut Self)) {
        if self.purpose == Purpose::Exceptions {
            let start = self.bytes.len();
            self.bytes.push(0);
            contents(self);
            self.bytes[start] = (self.bytes.len() - start - 1) as u8;
        }
    }

    fn common(&mut self, common: Common, table_encoding: Option<u8>) {
        const VERSION: u8 = 1;
        /// Rules count code in bytes.
        const CODE_FACTOR: u8 = 1;
        self.word(if self.purpose == Purpose::Exceptions { 0 } else { u32::MAX.into() }, 4);
        self.bytes.push(VERSION);
        if self.purpose == Purpose::Exceptions {
            let letters = [
                (b'z', true),
                (b'P', common.personality.is_some()),
                (b'L', table_encoding.is_some()),
                (b'R', true),
                (b'S', common.is_signal),
            ];
            self.bytes.extend(letters.iter().filter(|letter| letter.1).map(|letter| letter.0).chain(common.letter));
        }
        self.bytes.extend([0, CODE_FACTOR]);
        leb128::signed(&mut self.bytes, data_factor(self.machine).into());
        self.bytes.push(common.return_address as u8);
        self.augmentation(|writer| {
            if let Some(personality) = common.personality {
                writer.bytes.push(personality.encoding);
                writer.pointer(personality);
            }
            writer.bytes.extend(table_encoding.into_iter().chain([direct(writer.machine).0]));
        });
        let pushed = if self.at_entry.is_pushed { self.machine.address_size.into() } else { 0 };
        if !common.is_simple {
            self.rule(Rule::CfaIs(self.at_entry.stack_pointer, pushed), &mut None);
            if self.at_entry.is_pushed {
                self.rule(Rule::Saved(self.at_entry.return_address, -pushed), &mut None);
            }
        }
    }

    /// `common` is the offset of what it shares.
    fn frame(&mut self, frame: &Frame<impl AsRef<[(u32, Rule)]>>, common: usize, own: (SymbolId, i64)) {
        let (symbol, addend) = frame.start;
        if self.purpose == Purpose::Exceptions {
            self.word((self.bytes.len() - common) as u64, 4);
            self.pointer(Pointer { encoding: direct(self.machine).0, symbol, addend });
            self.word(frame.size.into(), 4);
        } else {
            self.pointer(Pointer { encoding: dw::DW_EH_PE_udata4.0, symbol: own.0, addend: own.1 + common as i64 });
            // Readers take the size of an address from the class of the file, so it is never less than 4 bytes.
            let (encoding, size) = match self.machine.address_size {
                ..4 => (dw::DW_EH_PE_udata4.0, 4),
                size => (dw::DW_EH_PE_absptr.0, size),
            };
            self.pointer(Pointer { encoding, symbol, addend });
            self.word(frame.size.into(), size);
        }
        self.augmentation(|writer| frame.table.into_iter().for_each(|table| writer.pointer(table)));
        let mut cfa_register = (!frame.common.is_simple).then_some(self.at_entry.stack_pointer);
        let mut reached = 0;
        for &(offset, rule) in frame.rules.as_ref() {
            self.advance(offset - reached);
            reached = offset;
            self.rule(rule, &mut cfa_register);
        }
    }

    fn advance(&mut self, bytes: u32) {
        let (instruction, size) = match bytes {
            0 => return,
            _ if bytes < INLINE_LIMIT.into() => return self.bytes.push(dw::DW_CFA_advance_loc.0 | bytes as u8),
            1..=0xff => (dw::DW_CFA_advance_loc1, 1),
            0x100..=0xffff => (dw::DW_CFA_advance_loc2, 2),
            _ => (dw::DW_CFA_advance_loc4, 4),
        };
        self.bytes.push(instruction.0);
        self.word(bytes.into(), size);
    }

    /// `cfa_register` follows the rules while it is known, so that one which keeps it can be the shorter instruction.
    fn rule(&mut self, rule: Rule, cfa_register: &mut Option<u16>) {
        let factor = i64::from(data_factor(self.machine));
        let bytes = &mut self.bytes;
        let mut start = |instruction: gimli::DwCfa, register: Option<u16>| {
            bytes.push(instruction.0);
            register.into_iter().for_each(|register| leb128::unsigned(bytes, register.into()));
        };
        match rule {
            Rule::CfaIs(register, offset) => {
                let is_kept = cfa_register.replace(register) == Some(register);
                if offset < 0 {
                    start(dw::DW_CFA_def_cfa_sf, Some(register));
                    return leb128::signed(bytes, offset / factor);
                }
                if is_kept {
                    start(dw::DW_CFA_def_cfa_offset, None)
                } else {
                    start(dw::DW_CFA_def_cfa, Some(register))
                }
                leb128::unsigned(bytes, offset as u64);
            }
            Rule::Saved(register @ ..INLINE_LIMIT, offset @ ..=0) => {
                bytes.push(dw::DW_CFA_offset.0 | register as u8);
                leb128::unsigned(bytes, (offset / factor) as u64);
            }
            Rule::Saved(register, offset) => {
                start(dw::DW_CFA_offset_extended_sf, Some(register));
                leb128::signed(bytes, offset / factor);
            }
            Rule::Restored(register @ ..INLINE_LIMIT) => bytes.push(dw::DW_CFA_restore.0 | register as u8),
            Rule::Restored(register) => start(dw::DW_CFA_restore_extended, Some(register)),
            Rule::Byte(byte) => {
                *cfa_register = None;
                bytes.push(byte);
            }
        }
    }
}
