//! What an object consists of.

use crate::section::SectionKey;
use crate::symbol::{Linkage, Visibility};
use std::borrow::Cow;
use tablesmith_isa::machine::ObjectFormat;
use tablesmith_isa::operand::GlobalId;
use tablesmith_isa::relocation::Relocation;

crate::ids! {
    pub SectionId;
    pub SymbolId;
}

impl From<GlobalId> for SymbolId {
    /// The globals come first among an object's symbols, under their own numbers.
    fn from(global: GlobalId) -> Self {
        Self(global.0)
    }
}

/// A place in a section that a relocation fills in.
pub struct Reference {
    pub offset: u64,
    pub relocation: &'static Relocation<'static>,
    pub symbol: SymbolId,
    pub addend: i64,
}

pub struct Section<'a> {
    pub key: SectionKey<'a>,
    /// Its start. The rest is zeros.
    pub bytes: Vec<u8>,
    pub size: u64,
    pub align: u32,
    pub references: Vec<Reference>,
    /// The symbol of its start.
    pub symbol: SymbolId,
    /// The section whose order in the program it follows.
    pub link: Option<SectionId>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum SymbolKind {
    #[default]
    Plain,
    Function,
    /// A function that gives the address of the real one.
    Resolver,
    Object,
    ThreadLocal,
    Section,
}

#[derive(Clone, Default)]
pub struct ObjectSymbol<'a> {
    pub name: Cow<'a, [u8]>,
    pub kind: SymbolKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub section: Option<SectionId>,
    /// Its offset, or the alignment of a common symbol.
    pub value: u64,
    pub size: u64,
    /// It has no section, and its value is a number.
    pub is_absolute: bool,
    /// A process has one of its name, whatever libraries define it.
    pub is_unique: bool,
    /// Further bits of `st_other`.
    pub other: u8,
    /// It goes into the symbol table.
    pub is_needed: bool,
}

impl ObjectSymbol<'_> {
    /// Its value as the file has it, which for a function may have a mark.
    pub fn address(&self, format: &ObjectFormat<'_>) -> u64 {
        let is_marked = matches!(self.kind, SymbolKind::Function | SymbolKind::Resolver) && self.section.is_some();
        if is_marked { self.value | u64::from(format.function_mark) } else { self.value }
    }
}
