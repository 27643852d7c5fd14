//! What a file says about its symbols.

use std::borrow::Cow;
use tablesmith_isa::operand::GlobalId;

/// Assemblers keep names that start so out of the symbol table.
pub const PRIVATE_PREFIX: &str = ".L";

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
}
