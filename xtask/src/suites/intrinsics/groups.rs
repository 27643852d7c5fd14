//! The headers whose intrinsics are called.

use std::path::PathBuf;

use crate::workspace::root;

/// Some headers, and the processor for which their intrinsics are compiled.
pub struct Group {
    pub target: &'static str,
    pub name: &'static str,
    /// What a program includes to have them.
    pub includes: &'static [&'static str],
    pub headers: &'static [&'static str],
    pub flags: &'static [&'static str],
    /// An immediate is tried at all its values if it has at most so many.
    pub values: usize,
}

const SSE2: [&str; 2] = ["xmmintrin.h", "emmintrin.h"];
const SSE4: [&str; 9] = [
    "pmmintrin.h",
    "tmmintrin.h",
    "smmintrin.h",
    "nmmintrin.h",
    "popcntintrin.h",
    "crc32intrin.h",
    "__wmmintrin_aes.h",
    "__wmmintrin_pclmul.h",
    "shaintrin.h",
];
const AVX2_FLAGS: [&str; 4] = ["-march=x86-64-v3", "-maes", "-mpclmul", "-msha"];
const X86: Group = Group { target: "x86_64", name: "", includes: &["x86.h"], headers: &[], flags: &[], values: 32 };

pub static GROUPS: [Group; 8] = [
    Group { name: "sse2", headers: &SSE2, ..X86 },
    Group { name: "sse4", headers: &SSE4, flags: &["-msse4.2", "-maes", "-mpclmul", "-msha"], ..X86 },
    Group { name: "avx", headers: &["avxintrin.h"], flags: &["-mavx"], ..X86 },
    Group {
        name: "avx2",
        headers: &["avxintrin.h", "avx2intrin.h", "fmaintrin.h", "bmiintrin.h", "bmi2intrin.h"],
        flags: &AVX2_FLAGS,
        ..X86
    },
    // With AVX, the older intrinsics have other encodings.
    Group { name: "sse2-vex", headers: &SSE2, flags: &AVX2_FLAGS, ..X86 },
    Group { name: "sse4-vex", headers: &SSE4, flags: &AVX2_FLAGS, ..X86 },
    Group {
        target: "aarch64",
        name: "neon",
        includes: &["arm_neon.h", "arm_acle.h"],
        headers: &["arm_neon.h", "arm_acle.h"],
        flags: &["-march=armv8-a+crc+aes+sha2"],
        values: 4,
    },
    Group {
        target: "riscv64",
        name: "bitmanip",
        includes: &["riscv_bitmanip.h"],
        headers: &["riscv_bitmanip.h"],
        flags: &["-march=rv64gc_zba_zbb"],
        values: 4,
    },
];

/// The folder of the suite's C.
pub fn folder() -> PathBuf {
    root().join("xtask/src/suites/intrinsics")
}
