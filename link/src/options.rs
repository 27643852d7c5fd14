//! What a link is asked for, and what it gives.

use std::path::PathBuf;

/// How to link. Start from [`Options::default`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Sections keep the order of these.
    pub inputs: Vec<Input>,
    /// Where libraries are looked for, and the files that scripts name: `-L`.
    pub library_dirs: Vec<PathBuf>,
    /// The symbol or the number at which the program starts, whatever a script says: `-e`.
    pub entry: Option<String>,
    /// Symbols that are wanted from archives, and kept, though nothing may refer to them: `-u`.
    pub undefined: Vec<String>,
    /// Assignments such as `top=base+0x100`: `--defsym`.
    pub definitions: Vec<String>,
    /// The addresses of some output sections, whatever a script says: `--section-start`.
    pub section_starts: Vec<(String, u64)>,
    /// The address of an executable that no script places, instead of the target's.
    pub image_base: Option<u64>,
    /// Sections that nothing leads to are left out: `--gc-sections`.
    pub gc_sections: bool,
    /// Unwind data gets an index even under a script: `--eh-frame-hdr`.
    pub eh_frame_hdr: bool,
    /// By default, what a script says, or else ELF.
    pub format: Option<Format>,
    /// What an ELF file leaves out.
    pub strip: Strip,
    /// [`Linked::map`] is written: `-Map`.
    pub map: bool,
}

/// Something to link.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Input {
    /// An object, an archive or a script.
    File(PathBuf),
    /// The same in memory, with a name for messages.
    Bytes(String, Vec<u8>),
    /// `libNAME.a` in a library folder, or for `:NAME` that very file: `-l`.
    Library(String),
    /// A script, which may be in a library folder too: `-T`.
    Script(PathBuf),
    /// Whether all members of the archives that follow are linked: `--whole-archive`.
    WholeArchives(bool),
}

/// The kinds of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// An executable.
    Elf,
    /// The bytes that are loaded, from the lowest load address on, with zeros in the gaps.
    Binary,
    /// The same bytes as Intel HEX.
    IntelHex,
}

/// What an executable can do without.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strip {
    /// It keeps all.
    #[default]
    Nothing,
    /// Debug data: `-S`.
    Debug,
    /// Symbols too: `-s`.
    All,
}

/// What a link has made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Linked {
    /// The output file.
    pub bytes: Vec<u8>,
    /// What that is.
    pub format: Format,
    /// Where each section and symbol went, if [`Options::map`] asked for it. Its form may change.
    pub map: String,
    /// Whole messages.
    pub warnings: Vec<String>,
}
