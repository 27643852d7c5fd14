//! A processor's assembly language and its listings, beyond the texts of the compiler's instructions.

use crate::bundle::Bundling;
use crate::immediate::Transform;
use crate::instruction::Instruction;
use crate::linking::Linking;
use crate::reading::{Prefixes, Settings};
use crate::register::{ClassId, Reg, RegSet};
use crate::relocation::Relocation;
use crate::template::Opcode;

pub struct Language<'a> {
    /// Those that the compiler never uses. Their opcodes follow the others'.
    pub instructions: &'a [Instruction<'a>],
    /// The members of each class.
    pub classes: &'a [RegSet],
    /// The registers that assembly may name besides, in an operand of a class at a width.
    pub also: &'a [(ClassId, u16, &'a [Reg])],
    /// What starts a comment that runs to the end of the line.
    pub comments: &'a [&'a str],
    /// What parts two statements of one line, or nothing.
    pub separator: &'a str,
    /// The characters of formats that text may leave out.
    pub optional_marks: &'a str,
    /// A number in the place of a label is a distance from the instruction, and not an address.
    pub numbers_are_distances: bool,
    /// `>>` fills with the sign, and not with zeros.
    pub shifts_keep_sign: bool,
    pub modifiers: &'a [Modifier<'a>],
    /// All of them, for their names.
    pub relocations: &'a [&'a Relocation<'a>],
    pub data: &'a [DataRelocation<'a>],
    pub directives: &'a [Directive<'a>],
    pub prefixes: &'a [Prefix<'a>],
    /// The no-ops that the assembler pads with, the longest first, if those are not the compiler's.
    pub padding: &'a [Opcode],
    /// While one of these is on, only required choices of encodings are taken.
    pub long_forms: Settings,
    pub dialect: Option<Dialect<'a>>,
    pub bundling: Option<&'a Bundling<'a>>,
    pub at_entry: AtEntry,
    pub listing: Listing<'a>,
    pub linking: &'a Linking<'a>,
}

impl<'a> Language<'a> {
    /// That of a build without the assembler, and what a generated table leaves unsaid.
    pub const EMPTY: Self = Self {
        instructions: &[],
        classes: &[],
        also: &[],
        comments: &[],
        separator: "",
        optional_marks: "",
        numbers_are_distances: true,
        shifts_keep_sign: false,
        modifiers: &[],
        relocations: &[],
        data: &[],
        directives: &[],
        prefixes: &[],
        padding: &[],
        long_forms: Settings::NONE,
        dialect: None,
        bundling: None,
        at_entry: AtEntry { stack_pointer: 0, return_address: 0, is_pushed: false },
        listing: Listing { format: "", unit: 1, column: 0, comment: "", here: "", first_stub: 0, stub_size: 0 },
        linking: &Linking::EMPTY,
    };

    /// The text that asks for an extending word, if there is one.
    pub fn long_mark(&self) -> Option<&'a str> {
        self.bundling.map(|bundling| bundling.long_mark).filter(|mark| !mark.is_empty())
    }

    pub fn prefixes_in(&self, set: Prefixes) -> impl Iterator<Item = &'a Prefix<'a>> + use<'a> {
        self.prefixes.iter().enumerate().filter(move |(index, _)| set.contains(*index)).map(|(_, prefix)| prefix)
    }

    /// The record by which people know a type of relocation. Of several, that has ELF's own name, which starts so.
    pub fn relocation_of_type(&self, elf_type: u32) -> Option<&'a Relocation<'a>> {
        let of_type = self.relocations.iter().copied().filter(|known| known.elf_type == elf_type);
        of_type.min_by_key(|known| !known.name.starts_with("R_"))
    }
}

/// What holds for an unwinder at the first instruction of every function, in DWARF's numbers.
#[derive(Clone, Copy)]
pub struct AtEntry {
    pub stack_pointer: u16,
    pub return_address: u16,
    /// A call leaves the return address on the stack rather than in its register.
    pub is_pushed: bool,
}

/// The text round a symbol that asks for a relocation.
pub struct Modifier<'a> {
    pub before: &'a str,
    pub after: &'a str,
    /// What it makes of a plain number, if it takes those.
    pub of_number: Option<&'a Transform<'a>>,
}

/// How the linker fills in so many bytes of data.
pub struct DataRelocation<'a> {
    pub size: u8,
    /// It counts from its own place.
    pub is_relative: bool,
    pub relocation: &'a Relocation<'a>,
}

/// A directive of the processor's own. `*` in its pattern is any text, and spaces do not count.
#[derive(Clone, Copy)]
pub struct Directive<'a>(pub &'a str, pub Meaning<'a>);

#[derive(Clone, Copy, Debug)]
pub enum Meaning<'a> {
    /// It is another name of this common directive.
    Synonym(&'a str),
    /// It adds this letter to the augmentation of the procedure's unwind data.
    FrameLetter(u8),
    /// It changes nothing that the assembler writes.
    Harmless,
    TurnOn(Settings),
    TurnOff(Settings),
    /// It notes the settings, for `Restore` to bring back.
    Save,
    Restore,
    /// It sets these bits in `st_other` of the symbol that it names.
    Mark(u8),
    /// The next label is a function.
    NextIsFunction,
}

/// A byte that changes the instruction after it. Several may come in any order.
pub struct Prefix<'a> {
    pub byte: u8,
    /// Its words as a statement, or before an instruction. A listing shows the first.
    pub words: &'a [&'a str],
    /// The text that it puts before an address.
    pub before_address: &'a str,
    /// If not 0, the width at which an address then names its registers.
    pub address_width: u16,
    /// Encodings have it among their own bytes. They have several in the order of the language's list.
    pub is_in_encodings: bool,
    /// It may go with any instruction, and has a line of its own where it comes first.
    pub stands_alone: bool,
    /// Bytes that have it right after one of these are no instruction.
    pub not_after: &'a [u8],
}

/// A second way to write every instruction.
#[derive(Clone, Copy)]
pub struct Dialect<'a> {
    pub setting: Settings,
    pub reverses_operands: bool,
    /// The characters of formats that it does without.
    pub dropped_marks: &'a str,
    /// The words that may stand before an address, to say the size of what it names.
    pub accesses: &'a [&'a str],
    /// The word before a symbol that is an immediate.
    pub symbol_word: &'a str,
}

/// How a disassembly is laid out.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    /// The name of the format of files.
    pub format: &'a str,
    /// An instruction's bytes are shown as words of up to so many.
    pub unit: u8,
    /// The column at which its text starts after them.
    pub column: u8,
    /// What starts a remark after an instruction.
    pub comment: &'a str,
    /// If not empty, a label is shown as this and its distance.
    pub here: &'a str,
    /// The offset of the first stub in `.plt`, and the size of each, or 0.
    pub first_stub: u16,
    pub stub_size: u16,
}
