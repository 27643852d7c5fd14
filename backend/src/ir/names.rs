//! The names that the compiler makes up.
//!
//! Some go into the text of functions before their symbols exist, so none is tried against the others. Instead, if the
//! source has any name like one of them, they all get a suffix that no name of the source ends with.

use super::module::{Global, Linkage, Module};
use tablesmith_mc::symbol::{PRIVATE_PREFIX, is_like_label};

/// A kind of made-up name, which says how it starts.
#[derive(Clone, Copy)]
pub(crate) struct Stem {
    text: &'static str,
    /// Its symbols are all private, so only a name that a file spells as a private one can be in their way.
    is_private: bool,
}

impl Stem {
    pub const UNNAMED: Self = Self::any("__unnamed_");
    pub const POINTER: Self = Self::any("DW.ref.");
    pub const STACK_MAPS: Self = Self::any("__LLVM_StackMaps");
    pub const NAMESAKE: Self = Self::any("static.");
    pub const BLOCK: Self = Self::private("block.address.");
    pub const HOOK: Self = Self::private("hook.");
    pub const PROPERTIES: Self = Self::private("gnu.properties");
    pub const NOPS: Self = Self::private("nops.");
    pub const EXCEPTIONS: Self = Self::private("exceptions.");
    pub const DEBUG: Self = Self::private(".debug_");
    pub const LOCAL_ALIAS: Self = Self::private("local.");
    pub const START: Self = Self::private("start.of.");
    pub const STUB: Self = Self::private("stub.");
    pub const RENAMED: Self = Self::private("renamed.");

    const ALL: [Self; 14] = [
        Self::UNNAMED,
        Self::POINTER,
        Self::STACK_MAPS,
        Self::NAMESAKE,
        Self::BLOCK,
        Self::HOOK,
        Self::PROPERTIES,
        Self::NOPS,
        Self::EXCEPTIONS,
        Self::DEBUG,
        Self::LOCAL_ALIAS,
        Self::START,
        Self::STUB,
        Self::RENAMED,
    ];

    const fn any(text: &'static str) -> Self {
        Self { text, is_private: false }
    }

    const fn private(text: &'static str) -> Self {
        Self { text, is_private: true }
    }

    /// The name without the module's suffix.
    pub fn with(self, rest: &[u8]) -> Vec<u8> {
        [self.text.as_bytes(), rest].concat()
    }
}

/// Whether the compiler might make up a name that a file spells as it does this global's.
fn is_in_the_way(global: &Global<'_>) -> bool {
    let (name, is_private) = match global.name.strip_prefix(PRIVATE_PREFIX.as_bytes()) {
        Some(rest) => (rest, true),
        None => (&*global.name, global.linkage == Linkage::Private),
    };
    let has_stem = |stem: &Stem| (is_private || !stem.is_private) && name.starts_with(stem.text.as_bytes());
    !global.is_unnamed && (Stem::ALL.iter().any(has_stem) || is_private && is_like_label(name))
}

impl Module<'_> {
    /// Chooses the suffix, while the module has only the source's globals, and gives it to those that have no name.
    pub fn choose_suffix(&mut self) {
        if !self.globals.iter().any(is_in_the_way) {
            return;
        }
        let underscores = |global: &Global<'_>| global.name.iter().rev().take_while(|&&byte| byte == b'_').count();
        self.suffix = "_".repeat(1 + self.globals.iter().map(underscores).max().unwrap_or(0));
        for global in self.globals.iter_mut().filter(|global| global.is_unnamed) {
            global.name.to_mut().extend(self.suffix.bytes());
        }
    }

    /// A name that no global of the source has.
    pub fn made_up(&self, stem: Stem, rest: &[u8]) -> Vec<u8> {
        [stem.text.as_bytes(), rest, self.suffix.as_bytes()].concat()
    }

    pub fn numbered(&self, stem: Stem, number: u32) -> Vec<u8> {
        self.made_up(stem, number.to_string().as_bytes())
    }
}
