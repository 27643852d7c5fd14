//! What a module holds besides the bodies of its functions.

pub(crate) use crate::node::GlobalId;
use std::borrow::Cow;
use tablesmith_mc::id::IdVec;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Linkage {
    #[default]
    External,
    Weak,
    Common,
    Internal,
    /// Internal, and absent from the symbol table.
    Private,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Definition {
    /// Another object defines it.
    #[default]
    Elsewhere,
    Function,
    /// The address of a block.
    Label,
    Data(Box<Data>),
    Alias(GlobalId, i64),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Data {
    pub size: u64,
    /// Its start. The rest is zeros.
    pub bytes: Vec<u8>,
    pub addresses: Vec<Address>,
    pub distances: Vec<Distance>,
    pub differences: Vec<Difference>,
    pub constant: bool,
    /// A string whose address does not matter, which the linker may merge with others.
    pub mergeable_string: bool,
}

/// Four bytes of data that say how far apart two labels are, which assembly leaves to the assembler.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Distance {
    pub offset: u64,
    pub function: GlobalId,
    /// `None` for the start of the function.
    pub from: Option<tablesmith_isa::operand::Label>,
    pub to: tablesmith_isa::operand::Label,
}

/// One `blockaddress` less another of the same function, within data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    pub offset: u64,
    pub size: u8,
    pub plus: GlobalId,
    pub minus: GlobalId,
    pub addend: i64,
}

/// How a thread-local variable may be reached, from the most general way to the fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ThreadModel {
    Dynamic,
    InitialExec,
    LocalExec,
}

/// An address within data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    pub offset: u64,
    pub size: u8,
    pub symbol: GlobalId,
    pub addend: i64,
    /// It counts from its own place.
    pub relative: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Global<'s> {
    pub name: Cow<'s, [u8]>,
    pub at: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// It ends up in the executable or library that this module does.
    pub dso_local: bool,
    pub thread_local: Option<ThreadModel>,
    pub is_function: bool,
    /// `llvm.used` lists it, so the linker must keep it though nothing refers to it.
    pub is_retained: bool,
    pub align: u32,
    pub section: Option<Cow<'s, [u8]>>,
    pub comdat: Option<Cow<'s, [u8]>>,
    pub definition: Definition,
}

impl Global<'_> {
    pub fn is_defined(&self) -> bool {
        !matches!(self.definition, Definition::Elsewhere)
    }

    pub fn is_internal(&self) -> bool {
        matches!(self.linkage, Linkage::Internal | Linkage::Private)
    }
}

#[derive(Default)]
pub(crate) struct Module<'s> {
    pub source_name: Option<Cow<'s, [u8]>>,
    pub globals: IdVec<GlobalId, Global<'s>>,
    /// Its source says that it will be in no shared library.
    pub is_executable: bool,
}
