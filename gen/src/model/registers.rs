//! Register classes, and how their values move.

use super::template::Template;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::register::{ClassId, Reg};
use tablesmith_isa::type_set::Types;

pub(crate) struct Class<'a> {
    pub members: Vec<Reg>,
    pub holds: Types,
    pub zero: Option<Reg>,
    pub size: u32,
    /// The bits that a copy or a spill keeps.
    pub bits: u32,
    pub in_memory: bool,
    pub needs: FeatureSet,
    /// The class that its values belong to: itself, unless it only narrows another.
    pub home: ClassId,
    pub moves: Option<Moves<'a>>,
}

/// The templates of a `Moves` record.
#[derive(Default)]
pub(crate) struct Moves<'a> {
    /// In the order of [`Move::ALL`].
    pub templates: [Template<'a>; Move::ALL.len()],
}

impl<'a> Moves<'a> {
    pub fn of(&self, kind: Move) -> Template<'a> {
        self.templates[kind as usize]
    }
}

/// A field of `Moves`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Move {
    Copy,
    Spill,
    Reload,
    SpillPair,
    ReloadPair,
    Push,
    Pop,
    PushPair,
    PopPair,
}

impl Move {
    pub const ALL: [Self; 9] = [
        Self::Copy,
        Self::Spill,
        Self::Reload,
        Self::SpillPair,
        Self::ReloadPair,
        Self::Push,
        Self::Pop,
        Self::PushPair,
        Self::PopPair,
    ];

    /// Its name in the prelude.
    pub fn field(self) -> &'static str {
        match self {
            Self::Copy => "Copy",
            Self::Spill => "Spill",
            Self::Reload => "Reload",
            Self::SpillPair => "SpillPair",
            Self::ReloadPair => "ReloadPair",
            Self::Push => "Push",
            Self::Pop => "Pop",
            Self::PushPair => "PushPair",
            Self::PopPair => "PopPair",
        }
    }

    /// The names that its template may use, in the order in which the engines give them.
    pub fn inputs(self) -> &'static [&'static str] {
        match self {
            Self::Copy => &["dst", "src"],
            Self::Spill | Self::Reload => &["reg", "base", "offset"],
            Self::SpillPair | Self::ReloadPair => &["first", "second", "base", "offset"],
            Self::Push | Self::Pop => &["reg"],
            Self::PushPair | Self::PopPair => &["first", "second"],
        }
    }

    /// Whether the allocator inserts it. It does so anywhere, between a comparison and its user too.
    pub fn is_the_allocators(self) -> bool {
        matches!(self, Self::Copy | Self::Spill | Self::Reload)
    }
}
