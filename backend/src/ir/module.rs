//! What a module holds besides the bodies of its functions.

pub(crate) use crate::node::GlobalId;
use crate::tables::Tables;
use std::borrow::Cow;
pub(crate) use tablesmith_mc::data::{Address, Data, Difference, Distance};
use tablesmith_mc::id::IdVec;
use tablesmith_mc::symbol::{Declaration, Symbols};
pub(crate) use tablesmith_mc::symbol::{Linkage, Visibility};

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

/// How a thread-local variable may be reached, from the most general way to the fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ThreadModel {
    Dynamic,
    InitialExec,
    LocalExec,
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
        self.linkage.is_local()
    }
}

#[derive(Default)]
pub(crate) struct Module<'s> {
    pub source_name: Option<Cow<'s, [u8]>>,
    pub globals: IdVec<GlobalId, Global<'s>>,
    /// Its source says that it will be in no shared library.
    pub is_executable: bool,
}

impl Module<'_> {
    pub fn symbols<'a>(&'a self, target: &'a Tables) -> ModuleSymbols<'a> {
        ModuleSymbols { module: self, target }
    }
}

/// The symbols that a module's code may name: its globals, and the functions of the target's library.
#[derive(Clone, Copy)]
pub(crate) struct ModuleSymbols<'a> {
    pub module: &'a Module<'a>,
    pub target: &'a Tables,
}

impl Symbols for ModuleSymbols<'_> {
    fn count(&self) -> u32 {
        self.module.globals.len() as u32
    }

    fn global(&self, id: GlobalId) -> Declaration<'_> {
        let global = &self.module.globals[id];
        Declaration {
            name: &global.name,
            linkage: global.linkage,
            visibility: global.visibility,
            is_thread_local: global.thread_local.is_some(),
            is_defined: global.is_defined(),
        }
    }

    fn library(&self, number: u32) -> &str {
        self.target.library_name(number)
    }
}
