//! The records of a module itself: its variables, functions and aliases, and the strings that they share.

use super::codes::module;
use super::stream::{Record, bytes_of, damaged, too_short, unknown};
use crate::error::Result;
use crate::ir::module::GlobalId;
use crate::llvm::name::Name;
use tablesmith_mc::id::List;

/// The layout of records in which values are relative and names are in a table of their own.
const VERSION: u64 = 2;

/// No triple has more bytes. The library keeps a copy of each.
const MAX_TRIPLE: usize = 200;

/// Text has its globals in this order, so their ids are.
const ORDER: [u32; 4] = [module::VARIABLE, module::ALIAS, module::IFUNC, module::FUNCTION];

/// The fields of a global after its name. Those that it lacks are 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Properties {
    pub ty: u64,
    pub address_space: u64,
    pub linkage: u64,
    pub visibility: u64,
    pub thread_model: u64,
    pub unnamed_addr: u64,
    pub dso_local: bool,
    pub is_constant: bool,
    pub has_body: bool,
    pub convention: u64,
    pub attributes: u64,
    pub align: u64,
    pub sanitizers: u64,
    pub code_model: u64,
    /// An offset and a size in the table of names.
    pub partition: [u64; 2],
    // These count from 1, so that 0 is none.
    pub section: u64,
    pub comdat: u64,
    pub collector: u64,
    /// An initialiser, what an alias names, or a resolver.
    pub value: u64,
    pub personality: u64,
    pub prefix: u64,
    pub prologue: u64,
}

impl Properties {
    fn of(code: u32, fields: &[u64]) -> Self {
        let field = |index: usize| fields.get(index).copied().unwrap_or(0);
        let none = Self { ty: field(0), ..Self::default() };
        let indirect = Self {
            address_space: field(1),
            value: field(2).saturating_add(1),
            linkage: field(3),
            visibility: field(4),
            ..none
        };
        match code {
            module::VARIABLE => Self {
                is_constant: field(1) & 1 != 0,
                address_space: field(1) >> 2,
                value: field(2),
                linkage: field(3),
                align: field(4),
                section: field(5),
                visibility: field(6),
                thread_model: field(7),
                unnamed_addr: field(8),
                comdat: field(11),
                attributes: field(12),
                dso_local: field(13) != 0,
                partition: [field(14), field(15)],
                sanitizers: field(16),
                code_model: field(17),
                ..none
            },
            module::FUNCTION => Self {
                convention: field(1),
                has_body: field(2) == 0,
                linkage: field(3),
                attributes: field(4),
                align: field(5),
                section: field(6),
                visibility: field(7),
                collector: field(8),
                unnamed_addr: field(9),
                prologue: field(10),
                comdat: field(12),
                prefix: field(13),
                personality: field(14),
                dso_local: field(15) != 0,
                address_space: field(16),
                partition: [field(17), field(18)],
                ..none
            },
            module::ALIAS => Self {
                thread_model: field(6),
                unnamed_addr: field(7),
                dso_local: field(8) != 0,
                partition: [field(9), field(10)],
                ..indirect
            },
            _ => Self { dso_local: field(5) != 0, partition: [field(6), field(7)], ..indirect },
        }
    }
}

pub(super) struct StoredGlobal<'s> {
    pub code: u32,
    /// A global without a name has a number, as in text.
    pub name: Name<'s>,
    /// The number of its value.
    pub value: u32,
    /// An index into the module's bodies.
    pub body: Option<u32>,
    /// Where it is spelt.
    pub at: u32,
    fields: List,
}

pub(super) struct Comdat<'s> {
    pub name: &'s [u8],
    pub keeps_every_copy: bool,
}

#[derive(Default)]
pub(super) struct GlobalTable<'s> {
    /// The names of all symbols.
    pub strings: &'s [u8],
    /// By `GlobalId`, once they are sorted.
    pub globals: Vec<StoredGlobal<'s>>,
    /// By the number of the value.
    pub ids: Vec<GlobalId>,
    fields: Vec<u64>,
    pub comdats: Vec<Comdat<'s>>,
    pub sections: Vec<Vec<u8>>,
    pub collectors: Vec<Vec<u8>>,
    pub triple: Vec<u8>,
    pub data_layout: Vec<u8>,
    pub source_name: Vec<u8>,
    pub assembly: Vec<u8>,
}

impl<'s> GlobalTable<'s> {
    pub fn new(strings: &'s [u8]) -> Self {
        Self { strings, ..Self::default() }
    }

    pub fn properties(&self, global: &StoredGlobal<'_>) -> Properties {
        Properties::of(global.code, &self.fields[global.fields.range()])
    }

    pub fn string(&self, [offset, size]: [u64; 2]) -> Result<&'s [u8]> {
        let find = || self.strings.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(size).ok()?);
        find().ok_or_else(|| damaged("a name lies outside the table of names"))
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        /// The kind of COMDAT that the text calls `nodeduplicate`.
        const EVERY_COPY: u64 = 4;
        let fields = &record.fields[..];
        let named = || fields.split_first_chunk().ok_or_else(too_short);
        match record.code {
            module::VERSION if fields == [VERSION] => {}
            module::VERSION => return Err(damaged("its version is not LLVM 22's")),
            module::TRIPLE if fields.len() > MAX_TRIPLE => return Err(damaged("its triple is too long")),
            module::TRIPLE => self.triple = bytes_of(fields),
            module::DATA_LAYOUT => self.data_layout = bytes_of(fields),
            module::SOURCE_NAME => self.source_name = bytes_of(fields),
            module::ASSEMBLY => self.assembly = bytes_of(fields),
            module::SECTION => self.sections.push(bytes_of(fields)),
            module::COLLECTOR => self.collectors.push(bytes_of(fields)),
            module::COMDAT => {
                let (&name, rest) = named()?;
                self.comdats.push(Comdat { name: self.string(name)?, keeps_every_copy: rest == [EVERY_COPY] });
            }
            code if ORDER.contains(&code) => {
                let (&name, rest) = named()?;
                let name = Name::Plain(self.string(name)?);
                let fields = List::append(&mut self.fields, rest.iter().copied());
                let value = self.globals.len() as u32;
                self.globals.push(StoredGlobal { code, name, value, body: None, at: 0, fields });
            }
            module::NAMES_OFFSET | module::HASH => {}
            code => return Err(unknown("record of a module", code)),
        }
        Ok(())
    }

    /// Gives the globals their ids, and numbers to those without names.
    pub fn sort(&mut self) {
        self.globals.sort_by_key(|global| ORDER.iter().position(|&code| code == global.code));
        self.ids.resize(self.globals.len(), GlobalId(0));
        let mut unnamed = 0;
        for (id, global) in (0..).zip(&mut self.globals) {
            self.ids[global.value as usize] = GlobalId(id);
            if let Name::Plain([]) = global.name {
                global.name = Name::Number(unnamed);
                unnamed += 1;
            }
        }
    }
}
