//! What the JIT needs of the processor and of the process that it runs in.

use crate::tables::{FeatureSet, Target};
use std::ffi::{CStr, CString, c_int};
use std::io;
use std::ops::Range;
use std::sync::{LazyLock, Once};

/// What a processor lets one thread do to code that others run, and the few instructions that the JIT writes itself.
pub(super) struct Rules {
    architecture: &'static str,
    /// A store to an aligned word of so many bytes is fetched whole or not at all.
    pub word: u32,
    /// The ELF types of calls and of jumps to functions.
    pub calls: &'static [u32],
    /// Such a call may get another destination while it runs, if its last [`CALL_FIELD`] bytes lie in one word.
    pub calls_may_change: bool,
    /// The jumps that may take the place of a no-op while that runs.
    pub jumps: &'static [Jump],
    /// Jumps to the address in a cell, and destroys no more than a linker's stub may.
    pub stub: &'static [u8],
    pub stub_fixups: &'static [StubFixup],
    pub fetch: Fetch,
}

/// The bytes that the relocation of a call that may change fills in.
pub(super) const CALL_FIELD: usize = 4;

pub(super) struct Jump {
    /// Its first four bytes, lowest first, have the bits of `mask` as `bits` has them.
    pub mask: u32,
    pub bits: u32,
    /// One instruction of the same length.
    pub nop: &'static [u8],
}

/// A relocation in the stub. One that has a partner names the stub's start, and any other the cell.
pub(super) struct StubFixup {
    pub offset: usize,
    pub elf_type: u32,
    pub addend: i64,
}

/// What it takes, after [`flush`], until no thread can run the bytes that were there before.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fetch {
    /// A [`barrier`], but only if threads may be running them. A jump to new code finds it.
    Coherent,
    /// A [`barrier`] in any case.
    NeedsBarrier,
    /// Nothing, since the flush interrupts all cores.
    FlushSuffices,
}

static RULES: [Rules; 3] = [
    Rules {
        architecture: "x86_64",
        word: 8,
        // R_X86_64_PLT32
        calls: &[4],
        calls_may_change: true,
        jumps: &[
            Jump { mask: 0xff, bits: 0xeb, nop: &[0x66, 0x90] },
            Jump { mask: 0xff, bits: 0xe9, nop: &[0x0f, 0x1f, 0x44, 0, 0] },
        ],
        // jmp *cell(%rip), by R_X86_64_PC32
        stub: &[0xff, 0x25, 0, 0, 0, 0],
        stub_fixups: &[StubFixup { offset: 2, elf_type: 2, addend: -4 }],
        fetch: Fetch::Coherent,
    },
    // `b`, `bl` and `nop` are among the few instructions that the architecture lets change while they run.
    Rules {
        architecture: "aarch64",
        word: 4,
        // R_AARCH64_JUMP26, R_AARCH64_CALL26
        calls: &[282, 283],
        calls_may_change: true,
        jumps: &[Jump { mask: 0xfc00_0000, bits: 0x1400_0000, nop: &[0x1f, 0x20, 0x03, 0xd5] }],
        // adrp x16, cell; ldr x16, [x16, :lo12:cell]; br x16
        stub: &[0x10, 0, 0, 0x90, 0x10, 0x02, 0x40, 0xf9, 0, 0x02, 0x1f, 0xd6],
        stub_fixups: &[
            StubFixup { offset: 0, elf_type: 275, addend: 0 },
            StubFixup { offset: 4, elf_type: 286, addend: 0 },
        ],
        fetch: Fetch::NeedsBarrier,
    },
    // Ziccif makes the fetch of an aligned instruction atomic. A call is two instructions, so it cannot change.
    Rules {
        architecture: "riscv64",
        word: 4,
        // R_RISCV_CALL, R_RISCV_CALL_PLT
        calls: &[18, 19],
        calls_may_change: false,
        jumps: &[
            Jump { mask: 0xe003, bits: 0xa001, nop: &[0x01, 0] },
            Jump { mask: 0xfff, bits: 0x06f, nop: &[0x13, 0, 0, 0] },
        ],
        // 1: auipc t1, %pcrel_hi(cell); ld t1, %pcrel_lo(1b)(t1); jr t1
        stub: &[0x17, 0x03, 0, 0, 0x03, 0x33, 0x03, 0, 0x67, 0, 0x03, 0],
        stub_fixups: &[
            StubFixup { offset: 0, elf_type: 23, addend: 0 },
            StubFixup { offset: 4, elf_type: 24, addend: 0 },
        ],
        fetch: Fetch::FlushSuffices,
    },
];

impl Rules {
    pub fn of(target: &Target) -> Option<&'static Self> {
        RULES.iter().find(|rules| target.serves(rules.architecture))
    }
}

impl Target {
    /// Whether its code runs on this machine.
    pub fn is_host(&self) -> bool {
        self.serves(std::env::consts::ARCH)
    }

    /// Its baseline, and whatever else this machine has if that runs its code.
    #[doc(hidden)]
    pub fn host_features(&self) -> FeatureSet {
        static DETECTED: LazyLock<Vec<&str>> = LazyLock::new(detect_features);
        let tables = &self.tables;
        let detected = tables.features_where(|feature| DETECTED.contains(&feature.name) && self.is_host());
        tables.features.or(tables.implied_by(detected))
    }
}

/// The names of the features that a macro of the standard library detects. LLVM's name follows where it is another.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! detected {
    ($detect:ident: $($name:tt $(as $llvm:literal)?),*) => {
        [$((std::arch::$detect!($name), [$($llvm,)? $name][0])),*].into_iter().filter(|each| each.0).map(|each| each.1)
    };
}

/// AVX-512 is left out: no code gains by it, and it changes how vectors are passed.
#[cfg(target_arch = "x86_64")]
fn detect_features() -> Vec<&'static str> {
    detected!(is_x86_feature_detected:
        "sse3", "ssse3", "sse4.1", "sse4.2", "popcnt", "lzcnt", "movbe", "adx", "bmi1" as "bmi", "bmi2",
        "cmpxchg16b" as "cx16", "sse4.2" as "crc32", "aes", "pclmulqdq" as "pclmul", "sha", "avx", "avx2", "fma",
        "f16c", "xsave", "rdrand" as "rdrnd", "rdseed"
    )
    .collect()
}

#[cfg(target_arch = "aarch64")]
fn detect_features() -> Vec<&'static str> {
    detected!(is_aarch64_feature_detected: "lse", "crc", "aes", "sha2").collect()
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn detect_features() -> Vec<&'static str> {
    Vec::new()
}

/// What a program of C or C++ is linked with, and a Rust process may not have loaded.
const RUNTIME_LIBRARIES: [&CStr; 4] = [c"libm.so.6", c"libgcc_s.so.1", c"libatomic.so.1", c"libstdc++.so.6"];

/// Looks a symbol up in this process, and in the runtime libraries of C and C++.
pub fn process_symbol(name: &str) -> Option<usize> {
    static LOAD_LIBRARIES: Once = Once::new();
    let name = match name {
        // The C library links these into each executable, rather than exporting them.
        "atexit" => return Some(libc::atexit as *const () as usize),
        // Any address in the executable serves as its handle.
        "__dso_handle" => return Some(&raw const LOAD_LIBRARIES as usize),
        _ => CString::new(name).ok()?,
    };
    loaded_symbol(&name).or_else(|| {
        LOAD_LIBRARIES.call_once(load_runtime_libraries);
        loaded_symbol(&name)
    })
}

fn loaded_symbol(name: &CStr) -> Option<usize> {
    // SAFETY: the string ends in a zero byte.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    (!address.is_null()).then_some(address as usize)
}

fn load_runtime_libraries() {
    for library in RUNTIME_LIBRARIES {
        // SAFETY: they are the system's own, and one that is missing is only not searched.
        unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL) };
    }
}

pub(super) fn page_size() -> usize {
    // SAFETY: it only reads a setting.
    static SIZE: LazyLock<usize> = LazyLock::new(|| unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize });
    *SIZE
}

/// Makes the instruction caches of all cores agree with some bytes that have been written.
pub(super) fn flush(code: Range<usize>) {
    unsafe extern "C" {
        fn __clear_cache(start: usize, end: usize);
    }
    // SAFETY: it only maintains caches, for bytes that are mapped.
    unsafe { __clear_cache(code.start, code.end) };
}

/// Makes every running thread of the process drop the instructions that it has fetched.
pub(super) fn barrier() -> io::Result<()> {
    const SYNC_CORE: c_int = 1 << 5;
    const REGISTER_SYNC_CORE: c_int = 1 << 6;
    // SAFETY: it takes only numbers.
    let succeeds = |command: c_int| unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) } == 0;
    if succeeds(SYNC_CORE) || succeeds(REGISTER_SYNC_CORE) && succeeds(SYNC_CORE) {
        return Ok(());
    }
    let error = io::Error::last_os_error();
    Err(io::Error::new(error.kind(), format!("`membarrier` fails: {error}")))
}

/// The two symbols of gdb's interface for JITs. They are weak, since another JIT in the program may have them too.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64"))]
pub(super) fn debugger_symbols() -> Option<(usize, unsafe extern "C" fn())> {
    unsafe extern "C" {
        static mut __jit_debug_descriptor: u8;
        fn __jit_debug_register_code();
    }
    Some((&raw mut __jit_debug_descriptor as usize, __jit_debug_register_code))
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")))]
pub(super) fn debugger_symbols() -> Option<(usize, unsafe extern "C" fn())> {
    None
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64"))]
std::arch::global_asm!(
    ".pushsection .text.__jit_debug_register_code, \"ax\", %progbits",
    ".balign 4",
    ".weak __jit_debug_register_code",
    ".type __jit_debug_register_code, %function",
    "__jit_debug_register_code: ret",
    ".popsection",
    ".pushsection .data.__jit_debug_descriptor, \"aw\", %progbits",
    ".balign 8",
    ".weak __jit_debug_descriptor",
    ".type __jit_debug_descriptor, %object",
    // Version 1, no action and no entries.
    "__jit_debug_descriptor: .4byte 1, 0, 0, 0, 0, 0",
    ".popsection",
);
