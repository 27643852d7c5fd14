//! What a module holds besides the bodies of its functions.

pub(crate) use crate::node::GlobalId;
use crate::tables::{Tables, Units};
use std::borrow::Cow;
use tablesmith_isa::features::FeatureSet;
pub(crate) use tablesmith_mc::data::{Address, Data, Difference, Distance, Way};
use tablesmith_mc::id::IdVec;
use tablesmith_mc::section::Contents;
use tablesmith_mc::symbol::{Declaration, Symbols};
pub(crate) use tablesmith_mc::symbol::{Linkage, Visibility};

#[derive(Clone, Debug, Default)]
pub(crate) enum Definition {
    /// Another object defines it.
    #[default]
    Elsewhere,
    Function,
    /// The address of a block of this function.
    Label(GlobalId),
    /// A function that only jumps to this one.
    Stub(GlobalId),
    Data(Box<Data>),
    Alias(GlobalId, i64),
    /// An `ifunc`: the function whose address this one returns, when the loader calls it.
    ChosenBy(GlobalId),
}

/// How a thread-local variable may be reached, from the most general way to the fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ThreadModel {
    Dynamic,
    InitialExec,
    LocalExec,
}

/// How code in memory gets at a symbol, where that is neither by its place in the module nor by the resolver's word.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Binding {
    #[default]
    Usual,
    /// It is at this address.
    Fixed(usize),
    /// A function that may be redefined. Its address is this, and its calls name it, so that the JIT can aim them.
    Entry(usize),
    /// The callee of one patchable call.
    Patchable { id: u64, first: FirstCallee },
    /// The C function at `locate` gives, for `key`, the address of this thread's copy. The symbol is `offset` into it.
    ThreadLocal { locate: usize, key: usize, offset: i64 },
}

/// What a patchable call calls until it is patched.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FirstCallee {
    Address(usize),
    Global(GlobalId),
}

impl Binding {
    /// Whether its calls may be aimed elsewhere while they run.
    pub fn is_linked(self) -> bool {
        matches!(self, Self::Entry(_) | Self::Patchable { .. })
    }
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
    /// That or `llvm.compiler.used` lists it, so something that is not in the IR may name it.
    pub is_used_unseen: bool,
    /// The source gave it a number, and so its name is made up.
    pub is_unnamed: bool,
    /// Calls take its address from the global offset table, and go through no stub.
    pub binds_eagerly: bool,
    pub align: u32,
    /// `align` is more than a choice of this module: whichever definition the linker takes has it.
    pub is_align_promised: bool,
    pub section: Option<Cow<'s, [u8]>>,
    /// What that section holds, if the other variables in it make that more than this one needs.
    pub shared_contents: Option<Contents>,
    /// A private name for it, by which the module reaches it where a linker would let others take its own.
    pub local_alias: Option<GlobalId>,
    /// The offsets in its data of the distances that lead to a `dso_local_equivalent`, in order.
    pub equivalents: Vec<u64>,
    pub comdat: Option<Cow<'s, [u8]>>,
    /// A group of sections that is no COMDAT: the linker keeps or drops them together, but never for another's copy.
    pub kept_group: Option<Cow<'s, [u8]>>,
    /// The function or variable that it describes, and that the linker drops it with.
    pub associated: Option<GlobalId>,
    /// The words before a function by which a sanitizer checks its type.
    pub type_words: Option<[u32; 2]>,
    /// The section for the address of a function's patchable no-ops, if that is not the usual one.
    pub patch_section: Option<Cow<'s, [u8]>>,
    /// Nothing takes this function's address, so it needs no landing pad.
    pub is_only_called: bool,
    pub binding: Binding,
    pub definition: Definition,
}

impl Global<'_> {
    pub fn is_defined(&self) -> bool {
        !matches!(self.definition, Definition::Elsewhere)
    }

    pub fn is_internal(&self) -> bool {
        self.linkage.is_local()
    }

    /// Whether the linker may take another object's definition in place of this one.
    pub fn is_replaceable(&self) -> bool {
        matches!(self.linkage, Linkage::Weak | Linkage::Common)
    }

    /// What its address is sure to be a multiple of.
    pub fn known_align(&self) -> u32 {
        let is_own = self.is_defined() && !self.is_replaceable();
        if is_own || self.is_align_promised { self.align.max(1) } else { 1 }
    }
}

/// Where the stack protector finds the canary.
#[derive(Clone, Copy, Default)]
pub(crate) enum GuardPlace {
    /// Where the description says, or else in the C library's variable.
    #[default]
    Usual,
    /// In that variable.
    Variable,
    /// At a symbol's address or at 0, plus an offset, from the base that this intrinsic of the target counts from.
    Based { load: usize, symbol: Option<GlobalId>, offset: i64 },
}

#[derive(Clone, Default)]
pub(crate) struct Module<'s> {
    pub source_name: Option<Cow<'s, [u8]>>,
    pub globals: IdVec<GlobalId, Global<'s>>,
    /// Its source says that it will be in no shared library.
    pub is_executable: bool,
    /// The registers that its system keeps.
    pub platform_units: Units,
    /// All that any of its functions has.
    pub features: FeatureSet,
    /// What every name that the compiler makes up ends with. See [`names`](super::names).
    pub suffix: String,
    /// Some global has a `local_alias`.
    pub has_local_aliases: bool,
    /// `Global::binds_eagerly`, for the functions of the target's library.
    pub library_binds_eagerly: bool,
    pub guard: GuardPlace,
    /// Its flags ask for landing pads, so even the functions that the compiler makes up have them.
    pub has_pads: bool,
    /// The lines of `module asm`, each with where the source has it.
    pub assembly: Vec<(String, u32)>,
    /// It has those, or some template that is not empty. So its bytes are those that an assembler makes of its text.
    pub needs_assembler: bool,
    /// It goes into this process, and into no file.
    pub is_in_memory: bool,
    /// What the JIT wants a jump or a call to start at a multiple of, so that one store can change it. Or 0.
    pub patch_alignment: u32,
    /// The JIT changes calls so, and not just jumps.
    pub calls_may_change: bool,
}

impl Module<'_> {
    /// The function or the variable that a symbol lies in.
    pub fn base(&self, id: GlobalId) -> GlobalId {
        match self.globals[id].definition {
            Definition::Alias(base, _) | Definition::Label(base) => base,
            _ => id,
        }
    }

    /// Whether it defines the function of the library that a file would call so.
    pub fn defines(&self, name: &[u8]) -> bool {
        self.globals.iter().any(|global| {
            global.name == name
                && global.is_defined()
                && global.linkage != Linkage::Private
                && self.may_stand_for_library(global)
        })
    }

    /// Whether the compiler's own calls of a library function reach a global that has its name.
    pub fn may_stand_for_library(&self, global: &Global<'_>) -> bool {
        // Assembly may name it, so it cannot step aside.
        !global.is_internal() || global.is_used_unseen || self.needs_assembler
    }

    /// Where the source has the global of a name, or else the first assembly that has the name.
    pub fn place_of(&self, name: &[u8]) -> u32 {
        let global = self.globals.iter().find(|global| global.name == name).map(|global| global.at);
        let mut lines = self.assembly.iter().filter(|(line, _)| memchr::memmem::find(line.as_bytes(), name).is_some());
        global.or_else(|| Some(lines.next()?.1)).unwrap_or(0)
    }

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

    fn label_suffix(&self) -> &str {
        &self.module.suffix
    }
}
