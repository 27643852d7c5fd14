//! The flags to try, each with a value if it takes one.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::Result;

use crate::cache;
use crate::process::CommandExt;

/// How the flags start that may bear on code. The rest are for the preprocessor, for messages and for the linker.
const FAMILIES: [&str; 6] = ["-f", "-m", "-g", "-p", "-G", "-Q"];

/// Words in the flags of other languages, and of other processors than the one that the probe is compiled for.
const FOREIGN: [&str; 14] = [
    "objc",
    "openmp",
    "openacc",
    "cuda",
    "hip-",
    "gpu",
    "sycl",
    "offload",
    "module",
    "pch",
    "apinotes",
    "diagnostics",
    "-print-",
    "-fspv",
];

/// For a flag whose values clang does not list. It does as a count, a size, an alignment and a name.
const ANY_VALUE: &str = "64";

/// Values that matter, and flags that the help leaves out or only hints at. A target skips those of the others.
#[rustfmt::skip]
const MORE: &[&str] = &[
    "-O0", "-O1", "-O3", "-Os", "-Oz", "--coverage", "-fPIC", "-fpic", "-fno-pic", "-fno-pie", "-static", "-save-temps",
    "-fomit-frame-pointer", "-fno-omit-frame-pointer", "-fno-asynchronous-unwind-tables", "-funwind-tables",
    "-falign-functions=64", "-fno-integrated-as", "-ftls-model=initial-exec", "-fpatchable-function-entry=4,2",
    "-fbasic-block-sections=all", "-fbinutils-version=2.40", "-fsanitize=address", "-fsanitize=undefined",
    "-fsanitize=kcfi", "-fsanitize=shadow-call-stack", "-fsanitize=safe-stack", "-fsanitize-coverage=trace-pc",
    "-gz=zlib", "-G8", "-masm=intel", "-mno-red-zone", "-mstack-alignment=8", "-mtls-size=12", "-mtls-size=32",
    "-mtls-dialect=desc", "-mtls-dialect=gnu2", "-mtls-dialect=trad", "-mcmodel=tiny", "-mcmodel=kernel",
    "-mcmodel=medium", "-mcmodel=large", "-mcmodel=medany", "-march=x86-64-v3", "-march=armv8.5-a", "-march=rv64imafd",
    "-march=rv64gc_zba_zbb", "-march=rv64imac -mabi=lp64", "-mabi=lp64f", "-mabi=ms", "-mcpu=cortex-a53",
    "-mtune=znver3", "-mno-sse", "-mno-sse2", "-mno-80387", "-mno-mmx", "-mavx2", "-mretpoline",
    "-mretpoline-external-thunk", "-mspeculative-load-hardening", "-mharden-sls=all", "-mbranch-protection=standard",
    "-mbranch-protection=bti", "-mbranch-protection=pac-ret+leaf+b-key", "-mbranch-protection=pac-ret+pc",
    "-mbranch-protection=gcs", "-fsanitize=function", "-fsanitize=undefined -fsanitize-trap=all",
    "-fprofile-instr-generate -fcoverage-mapping",
    "-mbranches-within-32B-boundaries", "-mstack-protector-guard=global", "-mstack-protector-guard=tls",
    "-mstack-protector-guard-reg=gs", "-mllvm -align-all-functions=6", "-mllvm -trap-unreachable", "-Wa,--noexecstack",
    "-Wa,-L", "-Wa,-mrelax-relocations=no",
    "-Wa,--gsframe,--allow-experimental-sframe", "-Wa,--crel,--allow-experimental-crel",
    "-Wa,-mmapsyms=implicit", "-Wa,--compress-debug-sections=zlib",
];

pub fn all() -> Result<Vec<String>> {
    let help = ask("--help")?;
    let mut flags: BTreeSet<_> = MORE.iter().map(|&flag| flag.to_owned()).collect();
    for line in help.lines().filter_map(|line| line.strip_prefix("  ")) {
        let mut words = line.split(' ');
        let flag = words.next().unwrap_or_default();
        if !FAMILIES.iter().any(|start| flag.starts_with(start)) || FOREIGN.iter().any(|word| flag.contains(word)) {
            continue;
        }
        let takes_next = words.next().is_some_and(|word| word.starts_with('<'));
        match flag.split_once('<') {
            Some((start, _)) => flags.extend(values(start)?.iter().map(|value| format!("{start}{value}"))),
            None if takes_next => {
                flags.extend(values(&format!("{flag},"))?.iter().map(|value| format!("{flag} {value}")))
            }
            None => _ = flags.insert(flag.to_owned()),
        }
    }
    Ok(flags.into_iter().collect())
}

/// The flags without which this one would have nothing to change.
pub fn setting(flag: &str) -> &'static str {
    let has = |words: &[&str]| words.iter().any(|word| flag.contains(word));
    if has(&["debug", "dwarf"]) || flag.starts_with("-g") && flag != "-g" {
        "-O2 -g"
    } else if has(&["-guard", "ssp"]) {
        "-O2 -fstack-protector-all"
    } else if has(&["section-names"]) {
        "-O2 -ffunction-sections"
    } else if has(&["tls-dialect", "tls-model", "interposition", "plt"]) {
        "-O2 -fPIC"
    } else if has(&["mcount", "fentry"]) {
        "-O2 -pg"
    } else if has(&["stack-probe"]) {
        "-O2 -fstack-clash-protection"
    } else {
        "-O2"
    }
}

/// The values that clang offers to a shell, after the start of a flag.
fn values(start: &str) -> Result<Vec<String>> {
    let offered = ask(&format!("--autocomplete={start}"))?;
    let words = offered.lines().filter(|line| !line.is_empty() && !line.starts_with('-'));
    let values: Vec<_> = words.map(str::to_owned).collect();
    Ok(if values.is_empty() { vec![ANY_VALUE.to_owned()] } else { values })
}

fn ask(flag: &str) -> Result<String> {
    cache::text("answer", flag, || Command::new("clang-22").arg(flag).stdout_text())
}
