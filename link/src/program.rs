//! The sections and the symbols of all objects of a link, which each pass reads and changes.

use crate::elf::{SHF_ALLOC, SHT_NOBITS, STB_GLOBAL, STB_LOCAL, STT_FUNC, STT_NOTYPE, STT_OBJECT, STT_SECTION};
use crate::error::{Error, show};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use tablesmith_isa::machine::Machine;

/// Defines an id, and lets it index a list of its items.
macro_rules! id {
    ($id:ident, $item:ty) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl<'d> std::ops::Index<$id> for Vec<$item> {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self[id.0 as usize]
            }
        }

        impl<'d> std::ops::IndexMut<$id> for Vec<$item> {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self[id.0 as usize]
            }
        }
    };
}

id!(ObjectId, Object<'d>);
id!(SectionId, Section<'d>);
id!(SymbolId, Symbol<'d>);

impl ObjectId {
    /// The one that has the sections which the linker makes.
    pub const LINKER: Self = Self(0);
}

pub struct Object<'d> {
    /// Its own, or that of its archive.
    pub path: &'d str,
    pub member: Option<&'d [u8]>,
    /// The place of its file among the inputs.
    pub position: usize,
}

impl std::fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.path)?;
        self.member.map_or(Ok(()), |member| write!(f, "({})", show(member)))
    }
}

#[derive(Default)]
pub struct Section<'d> {
    pub object: ObjectId,
    pub name: &'d [u8],
    pub kind: u32,
    pub flags: u64,
    /// A power of two.
    pub alignment: u64,
    pub size: u64,
    /// All of them, unless it is only zeros.
    pub bytes: Cow<'d, [u8]>,
    /// In the order of their offsets.
    pub references: Vec<Reference>,
    /// Their addends are still in the bytes.
    pub has_implicit_addends: bool,
    /// The section that it describes, and lives and dies with.
    pub describes: Option<SectionId>,
    pub is_live: bool,
    /// A script keeps it, though nothing may lead to it.
    pub is_kept: bool,
    /// The index of its output section.
    pub output: usize,
    pub address: u64,
}

impl<'d> Section<'d> {
    pub fn is_loaded(&self) -> bool {
        self.flags & SHF_ALLOC != 0
    }

    pub fn is_zeros(&self) -> bool {
        self.kind == SHT_NOBITS
    }

    pub fn set_bytes(&mut self, bytes: Vec<u8>) {
        self.size = bytes.len() as u64;
        self.bytes = Cow::Owned(bytes);
    }
}

/// A relocation of a section.
#[derive(Clone, Copy)]
pub struct Reference {
    pub offset: u64,
    pub addend: i64,
    pub symbol: SymbolId,
    pub elf_type: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Definition {
    #[default]
    Undefined,
    /// Zeros that several objects may ask for, with their alignment.
    Common(u64),
    In(SectionId, u64),
    Absolute(u64),
    /// An address that layout has given it, within the output section of this index.
    Placed(usize, u64),
}

#[derive(Clone, Copy, Default)]
pub struct Symbol<'d> {
    pub name: &'d [u8],
    pub definition: Definition,
    pub size: u64,
    pub kind: u8,
    /// While it is undefined, it is weak if all that refer to it can do without.
    pub binding: u8,
    pub other: u8,
    /// The one that defines it.
    pub object: ObjectId,
    /// A script or the linker will give it a value, whatever objects say.
    pub is_assigned: bool,
}

impl Symbol<'_> {
    pub fn is_undefined(&self) -> bool {
        self.definition == Definition::Undefined && !self.is_assigned
    }
}

pub struct Program<'d> {
    pub machine: &'static Machine<'static>,
    /// The first is [`ObjectId::LINKER`].
    pub objects: Vec<Object<'d>>,
    pub sections: Vec<Section<'d>>,
    pub symbols: Vec<Symbol<'d>>,
    pub globals: FxHashMap<&'d [u8], SymbolId>,
    pub wants_executable_stack: bool,
    /// The target's ELF flags, with the ABI of the first object that has code.
    pub elf_flags: Option<u32>,
    pub warnings: Vec<String>,
}

impl<'d> Program<'d> {
    pub fn new(machine: &'static Machine<'static>) -> Self {
        Self {
            machine,
            objects: vec![Object { path: "<linker>", member: None, position: usize::MAX }],
            sections: Vec::new(),
            symbols: Vec::new(),
            globals: FxHashMap::default(),
            wants_executable_stack: false,
            elf_flags: None,
            warnings: Vec::new(),
        }
    }

    pub fn section_ids(&self) -> impl Iterator<Item = SectionId> + use<> {
        (0..self.sections.len() as u32).map(SectionId)
    }

    pub fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    pub fn add_symbol(&mut self, symbol: Symbol<'d>) -> SymbolId {
        self.symbols.push(symbol);
        SymbolId(self.symbols.len() as u32 - 1)
    }

    /// A symbol without a name for a place.
    pub fn add_label(&mut self, section: SectionId, offset: u64) -> SymbolId {
        let object = self.sections[section].object;
        let definition = Definition::In(section, offset);
        self.add_symbol(Symbol { definition, kind: STT_NOTYPE, binding: STB_LOCAL, object, ..Symbol::default() })
    }

    /// An empty section of the linker's own.
    pub fn add_section(&mut self, name: &'static str, kind: u32, flags: u64, alignment: u64) -> SectionId {
        let name = name.as_bytes();
        self.sections.push(Section {
            name,
            kind,
            flags,
            alignment,
            is_live: true,
            is_kept: true,
            ..Section::default()
        });
        SectionId(self.sections.len() as u32 - 1)
    }

    /// The global symbol of a name. A new one is undefined, and has this binding.
    pub fn global(&mut self, name: &'d [u8], binding: u8) -> SymbolId {
        *self.globals.entry(name).or_insert_with(|| {
            self.symbols.push(Symbol { name, binding, ..Symbol::default() });
            SymbolId(self.symbols.len() as u32 - 1)
        })
    }

    pub fn find(&self, name: &str) -> Option<SymbolId> {
        self.globals.get(name.as_bytes()).copied()
    }

    /// Marks a global symbol as one that layout will give a value.
    pub fn assign_later(&mut self, id: SymbolId) {
        self.symbols[id].is_assigned = true;
        self.symbols[id].binding = STB_GLOBAL;
    }

    pub fn section_of(&self, symbol: SymbolId) -> Option<SectionId> {
        if let Definition::In(section, _) = self.symbols[symbol].definition { Some(section) } else { None }
    }

    /// The value of a symbol after layout, unless it is undefined or its section is left out.
    #[inline]
    pub fn address(&self, symbol: SymbolId) -> Option<u64> {
        match self.symbols[symbol].definition {
            Definition::In(section, offset) => {
                let section = &self.sections[section];
                section.is_live.then(|| section.address.wrapping_add(offset))
            }
            Definition::Absolute(value) | Definition::Placed(_, value) => Some(value),
            Definition::Undefined | Definition::Common(_) => None,
        }
    }

    /// What a message calls a symbol.
    pub fn symbol_name(&self, symbol: SymbolId) -> String {
        match (&self.symbols[symbol], self.section_of(symbol)) {
            (own, Some(section)) if own.kind == STT_SECTION || own.name.is_empty() => show(self.sections[section].name),
            (own, _) => show(own.name),
        }
    }

    /// What a message or a map calls a section.
    pub fn section_name(&self, section: SectionId) -> String {
        let section = &self.sections[section];
        format!("{}:({})", self.objects[section.object], show(section.name))
    }

    /// A place in an object, with the function or the variable that it is in.
    pub fn place(&self, id: SectionId, offset: u64) -> String {
        let section = &self.sections[id];
        let surrounds = |symbol: &&Symbol<'_>| match (symbol.definition, symbol.kind) {
            (Definition::In(own, start), STT_FUNC | STT_OBJECT) => {
                own == id && offset.wrapping_sub(start) < symbol.size
            }
            _ => false,
        };
        let within = self.symbols.iter().find(surrounds).map(|symbol| format!(", in `{}`", show(symbol.name)));
        format!("{}:({}+{offset:#x}){}", self.objects[section.object], show(section.name), within.unwrap_or_default())
    }

    pub fn fault(&self, section: SectionId, offset: u64, cause: impl std::fmt::Display) -> Error {
        Error::new(cause).at(self.place(section, offset))
    }
}
