//! The sections of a file, for objects and assembly alike.

use object::elf;
pub use object::elf::{SHF_ALLOC, SHF_EXECINSTR, SHF_WRITE};
use std::borrow::Cow;
use tablesmith_isa::operand::GlobalId;

/// The section of stack maps.
pub const STACK_MAPS: &str = ".llvm_stackmaps";

/// In assembly, sections with an owner are numbered from here, above those that differ in their flags.
const FIRST_OWNER: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Contents {
    Code,
    ReadOnly,
    Writable,
    Zeros,
    ThreadLocal {
        is_zeros: bool,
    },
    /// Constants of this size, of which the linker keeps one of each.
    Constants(u32),
    Strings,
    /// Nothing that is loaded, with this ELF type.
    Note(u32),
    /// Whatever else assembly text asks for.
    Stated {
        elf_type: u32,
        flags: u64,
        entry_size: u32,
    },
}

impl Contents {
    /// Plain bytes that are not loaded, as debug data is.
    pub const UNLOADED: Self = Self::Note(elf::SHT_PROGBITS.0);

    /// Strings that are not loaded, and that the linker merges.
    pub const UNLOADED_STRINGS: Self =
        Self::Stated { elf_type: elf::SHT_PROGBITS.0, flags: elf::SHF_MERGE.0 | elf::SHF_STRINGS.0, entry_size: 1 };

    /// Those of a section of this name, with an ELF type, flags and a size of entries.
    pub fn with(name: &[u8], elf_type: u32, flags: u64, entry_size: u32) -> Self {
        let usual = [
            Self::Code,
            Self::ReadOnly,
            Self::Writable,
            Self::Zeros,
            Self::ThreadLocal { is_zeros: false },
            Self::ThreadLocal { is_zeros: true },
            Self::Constants(entry_size),
            Self::Strings,
            Self::Note(elf_type),
        ];
        let fits = |&contents: &Self| {
            let key = SectionKey { name: name.into(), ..SectionKey::plain("", contents) };
            key.elf_type().0 == elf_type && key.flags().0 == flags && key.entry_size() == entry_size
        };
        usual.into_iter().find(fits).unwrap_or(Self::Stated { elf_type, flags, entry_size })
    }
}

/// What tells one section from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SectionKey<'a> {
    pub name: Cow<'a, [u8]>,
    pub contents: Contents,
    /// The group that the linker keeps or drops as a whole.
    pub comdat: Option<Cow<'a, [u8]>>,
    /// It keeps the groups of that name in all objects, rather than the first.
    pub keeps_copies: bool,
    /// It describes this global, and the linker drops it with that.
    pub link: Option<GlobalId>,
    /// The linker keeps it though nothing refers to it.
    pub is_retained: bool,
    /// The one function or variable that it is for, where its name does not set it apart.
    pub owner: Option<GlobalId>,
}

/// The flags of sections, each with its letter in assembly, in the order in which they are printed.
pub(crate) const FLAG_LETTERS: [(elf::SectionFlags, char); 9] = [
    (elf::SHF_ALLOC, 'a'),
    (elf::SHF_WRITE, 'w'),
    (elf::SHF_EXECINSTR, 'x'),
    (elf::SHF_MERGE, 'M'),
    (elf::SHF_STRINGS, 'S'),
    (elf::SHF_TLS, 'T'),
    (elf::SHF_LINK_ORDER, 'o'),
    (elf::SHF_GNU_RETAIN, 'R'),
    (elf::SHF_GROUP, 'G'),
];

impl<'a> SectionKey<'a> {
    pub fn plain(name: &'a str, contents: Contents) -> Self {
        let name = name.as_bytes().into();
        Self { name, contents, comdat: None, keeps_copies: false, link: None, is_retained: false, owner: None }
    }

    /// The section for pool entries of a size.
    pub(crate) fn of_constant(size: usize) -> Self {
        let name = format!(".rodata.cst{size}").into_bytes().into();
        Self { name, ..Self::plain("", Contents::Constants(size as u32)) }
    }

    /// The empty section that tells a linker that the stack need not be executable.
    pub(crate) fn stack_note() -> Self {
        Self::plain(".note.GNU-stack", Contents::UNLOADED)
    }

    pub fn is_zeros(&self) -> bool {
        match self.contents {
            Contents::Stated { elf_type, .. } => elf_type == elf::SHT_NOBITS.0,
            contents => matches!(contents, Contents::Zeros | Contents::ThreadLocal { is_zeros: true }),
        }
    }

    pub(crate) fn elf_type(&self) -> elf::SectionType {
        const BY_NAME: [(&str, elf::SectionType); 4] = [
            (".init_array", elf::SHT_INIT_ARRAY),
            (".fini_array", elf::SHT_FINI_ARRAY),
            (".preinit_array", elf::SHT_PREINIT_ARRAY),
            (".note.", elf::SHT_NOTE),
        ];
        match self.contents {
            _ if self.is_zeros() => elf::SHT_NOBITS,
            Contents::Note(elf_type) | Contents::Stated { elf_type, .. } => elf::SectionType(elf_type),
            _ => {
                let named = BY_NAME.iter().find(|(prefix, _)| self.name.starts_with(prefix.as_bytes()));
                named.map_or(elf::SHT_PROGBITS, |&(_, elf_type)| elf_type)
            }
        }
    }

    pub fn flags(&self) -> elf::SectionFlags {
        let mut flags = match self.contents {
            Contents::Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            Contents::ReadOnly => elf::SHF_ALLOC,
            Contents::Writable | Contents::Zeros => elf::SHF_ALLOC | elf::SHF_WRITE,
            Contents::ThreadLocal { .. } => elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_TLS,
            Contents::Constants(_) => elf::SHF_ALLOC | elf::SHF_MERGE,
            Contents::Strings => elf::SHF_ALLOC | elf::SHF_MERGE | elf::SHF_STRINGS,
            Contents::Note(_) => elf::SectionFlags::default(),
            Contents::Stated { flags, .. } => elf::SectionFlags(flags),
        };
        if self.is_retained {
            flags |= elf::SHF_GNU_RETAIN;
        }
        if self.link.is_some() {
            flags |= elf::SHF_LINK_ORDER;
        }
        if self.comdat.is_some() {
            flags |= elf::SHF_GROUP;
        }
        flags
    }

    /// The number that tells it from other sections of its name in assembly, where those could have other flags.
    ///
    /// An assembler holds all sections of one name and number to the same flags, and knows some names beforehand.
    pub(crate) fn unique_number(&self) -> Option<u32> {
        if *self.name == *STACK_MAPS.as_bytes() && self.contents == Contents::Writable && !self.is_retained {
            // LLVM's assembler has a read-only section of this name, but its addresses must be relocated.
            return Some(0);
        }
        if let Some(owner) = self.owner {
            return Some(FIRST_OWNER + owner.0);
        }
        let retained = u32::from(self.is_retained);
        if self.has_usual_contents() {
            return self.is_retained.then_some(retained);
        }
        let kind = match self.contents {
            Contents::Code => 1,
            Contents::ReadOnly => 2,
            Contents::Writable => 3,
            Contents::Zeros => 4,
            Contents::ThreadLocal { is_zeros } => 5 + u32::from(is_zeros),
            Contents::Constants(_) => 7,
            Contents::Strings => 8,
            Contents::Note(_) | Contents::Stated { .. } => 9,
        };
        Some(2 * kind + retained)
    }

    /// Whether it holds what its name leads an assembler, or the rest of a file, to expect.
    fn has_usual_contents(&self) -> bool {
        let starts = |prefix: &str| self.name.starts_with(prefix.as_bytes());
        let any = |prefixes: &[&str]| prefixes.iter().any(|prefix| starts(prefix));
        match self.contents {
            contents if starts(".rodata.cst") => matches!(contents, Contents::Constants(_)),
            contents if starts(".rodata.str1.") => contents == Contents::Strings,
            contents if starts(".text") => contents == Contents::Code,
            contents if any(&[".rodata", ".gcc_except_table"]) => contents == Contents::ReadOnly,
            contents if any(&[".data", ".init_array", ".fini_array", ".preinit_array"]) => {
                contents == Contents::Writable
            }
            contents if starts(".bss") => contents == Contents::Zeros,
            contents if starts(".tdata") => contents == Contents::ThreadLocal { is_zeros: false },
            contents if starts(".tbss") => contents == Contents::ThreadLocal { is_zeros: true },
            contents if *self.name == *b".debug_str" => contents == Contents::UNLOADED_STRINGS,
            contents if any(&[".debug_", ".note.GNU-stack"]) => contents == Contents::UNLOADED,
            _ if any(&[".eh_frame", ".comment", ".llvm_"]) => false,
            // Under any other name, whoever makes the file gives all variables the same contents.
            contents => contents != Contents::Code,
        }
    }

    /// The size of the entries that the linker merges, or 0.
    pub(crate) fn entry_size(&self) -> u32 {
        match self.contents {
            Contents::Constants(size) | Contents::Stated { entry_size: size, .. } => size,
            Contents::Strings => 1,
            _ => 0,
        }
    }
}

/// Where a function goes.
pub struct Placement<'a> {
    pub code: SectionKey<'a>,
    pub jump_tables: SectionKey<'a>,
    /// The least alignment of its start.
    pub align: u32,
}
