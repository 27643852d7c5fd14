//! What to make of a module, and what came of it.

use crate::notes::Notes;
use std::path::PathBuf;
use std::time::Duration;

/// What [`Input::compile`](crate::Input::compile) writes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum FileType {
    /// A relocatable ELF object.
    #[default]
    Object,
    /// Assembly text.
    Assembly,
}

/// Where the code may be loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum RelocationModel {
    /// Anywhere, in an executable or in a shared library.
    #[default]
    Pic,
    /// In an executable at a fixed address, so that every symbol is within reach.
    Static,
}

/// The passes that each function goes through, in order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pass {
    /// From text to the IR.
    Read,
    /// Types, operations, calls and `switch`, until patterns cover all.
    Legalize,
    /// Loops, frequencies and the lives of locals.
    Prepare,
    /// From the IR to instructions.
    Select,
    /// From virtual registers to real ones.
    Regalloc,
    /// Prologue, epilogues and the addresses of slots.
    Frame,
    /// Stalls, bundles and delay slots, on a target that has any.
    Schedule,
    /// The order of blocks, and the bytes.
    Emit,
}

impl Pass {
    /// All of them, in order.
    pub const ALL: &[Self] = &[
        Self::Read,
        Self::Legalize,
        Self::Prepare,
        Self::Select,
        Self::Regalloc,
        Self::Frame,
        Self::Schedule,
        Self::Emit,
    ];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Legalize => "legalize",
            Self::Prepare => "prepare",
            Self::Select => "select",
            Self::Regalloc => "regalloc",
            Self::Frame => "frame",
            Self::Schedule => "schedule",
            Self::Emit => "emit",
        }
    }
}

/// How to compile. Start from [`Options::default`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// An object, or assembly.
    pub file_type: FileType,
    /// Where the code may be loaded.
    pub relocation_model: RelocationModel,
    /// Prefer small code in every function, as the `optsize` attribute does in one.
    pub optimize_size: bool,
    /// Give each function a section of its own, which a linker can drop, and so its jump and exception tables.
    pub function_sections: bool,
    /// Give each variable a section of its own.
    pub data_sections: bool,
    /// Call those sections `.text`, `.data` and so on, without the name of what they hold.
    pub plain_section_names: bool,
    /// Put variables that start as zeros among those with bytes in the file, and not in `.bss`.
    pub zeros_in_data: bool,
    /// How many threads to use, or 0 for one a core. The output does not depend on it.
    pub threads: usize,
    /// Check each function after each pass, and prove its register allocation.
    pub verify: bool,
    /// The names of registers that the code must leave alone.
    pub reserved_registers: Vec<String>,
    /// The `"target-cpu"` of a function that states neither that nor features, if not empty.
    pub processor: String,
    /// The `"target-features"` of such a function, as `+a,-b`. Each must be one that the description names.
    pub features: String,
    /// How many of a statepoint's pointers may stay in callee-saved registers, rather than in slots.
    pub gc_registers: usize,
    /// Where `.include` and `.incbin` in inline assembly look, after the current folder.
    pub include_dirs: Vec<PathBuf>,
    /// Show each function after this pass, in [`Output::listing`].
    pub print_after: Option<Pass>,
    /// Measure the passes, in [`Output::times`].
    pub time_passes: bool,
    /// Name each function in memory in `/tmp/perf-PID.map`, where `perf report` looks for it.
    pub perf_map: bool,
    /// Tell gdb of each function in memory and of its frame, through its interface for JITs.
    ///
    /// Only such code can take a breakpoint, and each change to it costs system calls.
    pub announce_to_debugger: bool,
    /// Measure the frames, in [`Output::frames`].
    #[doc(hidden)]
    pub measure_frames: bool,
}

/// A compiled module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The object, or the assembly text.
    pub bytes: Vec<u8>,
    /// What the module asks for and the code lacks, each with its place and the source line. Show them to the user.
    pub warnings: Vec<String>,
    /// What [`Options::print_after`] asked for. It is for people, and its form may change.
    pub listing: String,
    /// The time in each pass, over all threads, if [`Options::time_passes`] asked for it.
    pub times: Vec<(Pass, Duration)>,
    /// The name of each built function that has trap codes or positions, and where its code in an object has them.
    pub notes: Vec<(String, Notes)>,
    /// The frame of each function, if [`Options::measure_frames`] asked for them.
    #[doc(hidden)]
    pub frames: Vec<FrameSize>,
}

/// How much stack a function takes.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct FrameSize {
    pub function: Vec<u8>,
    /// Without what the call itself pushes.
    pub bytes: u64,
    /// It takes more than that, by an amount that is known only when it runs.
    pub grows: bool,
}
