//! Each intrinsic of clang's headers computes what clang's code for it does, on random inputs and at the edges.
//!
//! `headers` finds the intrinsics, `calls` writes a function for each use, and `driver.c` runs Tablesmith's code for
//! those beside clang's.

mod calls;
mod headers;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::check::{Check, label};
use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{BRIEF_SECONDS, CommandExt};
use crate::workspace::root;
use calls::Unit;
use headers::{Intrinsic, LeftOut};

/// Some headers, and the processor for which their intrinsics are compiled.
struct Group {
    target: &'static str,
    name: &'static str,
    /// What a program includes to have them.
    includes: &'static [&'static str],
    headers: &'static [&'static str],
    flags: &'static [&'static str],
    /// An immediate is tried at all its values if it has at most so many.
    values: usize,
}

/// A translation unit has at most so many intrinsics. More would slow the sample, and fewer the reading of headers.
const UNIT_SIZE: usize = 600;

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

static GROUPS: [Group; 8] = [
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
fn folder() -> PathBuf {
    root().join("xtask/src/suites/intrinsics")
}

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for group in GROUPS.iter().filter(|group| group.target == platform.name) {
        let (all, left_out) = headers::read(platform, group)?;
        ensure!(!all.is_empty(), "no intrinsic was found in {:?}", group.headers);
        let count = all.len().div_ceil(UNIT_SIZE);
        // Each unit gets some of every family.
        let units: Arc<Vec<Vec<Intrinsic>>> =
            Arc::new((0..count).map(|first| all.iter().skip(first).step_by(count).cloned().collect()).collect());
        for level in ["-O2", "-O0"] {
            for index in 0..count {
                let units = Arc::clone(&units);
                let name = format!("{}::{}::{}", group.name, index + 1, label(&[level]));
                checks.push(Check::strict(platform, &name, move |compiler| {
                    compare(compiler, platform, group, &calls::unit(platform, group, &units[index])?, level)
                }));
            }
        }
        let name = format!("{}::count", group.name);
        checks.push(Check::strict(platform, &name, move |_| count_all(platform, group, &units, &left_out)));
    }
    if checks.is_empty() {
        checks.push(Check::left_out(platform, "intrinsics", "none of its headers is supported"));
    }
    Ok(checks)
}

/// Prints how many intrinsics the units call, and names each that they do not.
fn count_all(platform: &Platform, group: &Group, units: &[Vec<Intrinsic>], unread: &[LeftOut]) -> Result<()> {
    let units = units.iter().map(|unit| calls::unit(platform, group, unit)).collect::<Result<Vec<_>>>()?;
    let intrinsics: usize = units.iter().map(|unit| unit.intrinsics).sum();
    let calls: usize = units.iter().map(|unit| unit.calls).sum();
    let mut by_reason = BTreeMap::<&str, Vec<&str>>::new();
    for each in unread.iter().chain(units.iter().flat_map(|unit| &unit.left_out)) {
        by_reason.entry(&each.reason).or_default().push(&each.name);
    }
    let mut report = format!("{}::{}: {intrinsics} intrinsics in {calls} calls", platform.name, group.name);
    for (reason, mut names) in by_reason {
        names.sort_unstable();
        report += &format!("\n  {} left out, since {reason}: {}", names.len(), names.join(" "));
    }
    println!("{report}");
    Ok(())
}

/// Runs Tablesmith's code for a unit beside clang's, which is made from the very same IR.
fn compare(compiler: &Compiler, platform: &Platform, group: &Group, unit: &Unit, level: &str) -> Result<()> {
    let ir = platform.ir(&unit.source, &[&[level], group.flags].concat())?;
    let reference =
        platform.reference_object(&ir, &[&[level, "-Xclang", "-disable-llvm-passes"], group.flags].concat())?;
    let renamed = cache::file("reference.o", &reference, |path| {
        platform.objcopy().arg("--redefine-sym=calls=reference_calls").arg(&reference).arg(path).run()
    })?;
    let driver = platform.reference_object(&folder().join("driver.c"), &["-O2"])?;
    let scratch = tempfile::tempdir()?;
    let object = compiler.object(platform, &ir, &scratch.path().join("calls.o"))?;
    let outcome = platform.link_and_run(&[driver, object, renamed], &[], BRIEF_SECONDS)?;
    let output = outcome.success().with_context(|| ir.display().to_string())?;
    ensure!(output == format!("{} calls agree\n", unit.calls), "of {} calls, the driver says: {output}", unit.calls);
    Ok(())
}
