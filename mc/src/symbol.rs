//! What a file says about its symbols.

use std::borrow::Cow;
use tablesmith_isa::operand::GlobalId;

/// Assemblers keep names that start so out of the symbol table.
pub const PRIVATE_PREFIX: &str = ".L";

/// How the names of labels go on after that prefix, before their numbers.
const LABEL_STEMS: [&str; 5] = ["BB", "start", "end", "CPI", "JTI"];

/// Whether assembly might have a label of this name, after [`PRIVATE_PREFIX`] and without a suffix.
pub fn is_like_label(name: &[u8]) -> bool {
    let mut rests = LABEL_STEMS.iter().filter_map(|stem| name.strip_prefix(stem.as_bytes()));
    rests.any(|rest| rest.first().is_some_and(u8::is_ascii_digit))
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Linkage {
    #[default]
    External,
    Weak,
    Common,
    Internal,
    /// Internal, and absent from the symbol table.
    Private,
}

impl Linkage {
    /// Whether no other object can name the symbol.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

/// A function or a variable, apart from its contents.
#[derive(Clone, Copy, Default)]
pub struct Declaration<'a> {
    pub name: &'a [u8],
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub is_thread_local: bool,
    pub is_defined: bool,
}

impl<'a> Declaration<'a> {
    /// Its name in a file.
    pub fn spelling(&self) -> Cow<'a, [u8]> {
        match self.linkage {
            Linkage::Private => [PRIVATE_PREFIX.as_bytes(), self.name].concat().into(),
            _ => self.name.into(),
        }
    }
}

/// The symbols that streams and data refer to by number.
pub trait Symbols {
    /// How many globals there are. Their ids count from 0.
    fn count(&self) -> u32;
    fn global(&self, id: GlobalId) -> Declaration<'_>;
    /// The name of a function of the library.
    fn library(&self, number: u32) -> &str;
    /// What the names of labels end with in assembly, so that no global has one of them.
    fn label_suffix(&self) -> &str {
        ""
    }
}
