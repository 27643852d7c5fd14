//! At each instruction of a random optimised program, each variable is right or absent.

use anyhow::{Context, Result, ensure};

use super::session::{self, Emulator};
use crate::cache;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{CommandExt, limited};
use crate::random::assignments;
use crate::suites::check::Check;

const SEEDS: u64 = 12;

/// Fewer values than this share of the variables in scope would leave too little to be wrong.
const LEAST_SHARE: f64 = 0.4;

pub fn checks(platform: &'static Platform) -> Vec<Check> {
    let obstacle = match platform.name {
        "hexagon" => Some("qemu 7.2 aborts when a debugger asks for its registers"),
        _ => session::obstacle(platform).filter(|_| program_counter(platform).is_none()),
    };
    let check =
        |seed| Check::strict(platform, &format!("steps::{seed}"), move |compiler| check(compiler, platform, seed));
    (1..=SEEDS).map(|seed| check(seed).unless(obstacle)).collect()
}

/// Its number among qemu's registers, where `stub.py` stands in for gdb.
fn program_counter(platform: &Platform) -> Option<&'static str> {
    (platform.name == "or1k").then_some("33")
}

fn check(compiler: &Compiler, platform: &Platform, seed: u64) -> Result<()> {
    let source = cache::write("assignments.c", &assignments::program(seed, platform.has_glibc()))?;
    let tables = if seed % 4 < 2 { "-fno-asynchronous-unwind-tables" } else { "-funwind-tables" };
    let frame_pointer = if seed.is_multiple_of(3) { "-fno-omit-frame-pointer" } else { "-fomit-frame-pointer" };
    let level = if seed.is_multiple_of(4) { "-Os" } else { "-O2" };
    let ir = platform.ir(&source, &[level, "-g", "-fno-vectorize", tables, frame_pointer])?;
    let scratch = tempfile::tempdir()?;
    let executable = scratch.path().join("steps");
    let output = executable.with_extension(if seed.is_multiple_of(2) { "s" } else { "o" });
    platform.link(&[compiler.object(platform, &ir, &output)?], &[], &executable)?;
    let printed = match program_counter(platform) {
        None => session::gdb(platform, &executable, "steps.py", &format!("'{}'", source.display()))?,
        Some(counter) => {
            let emulator = Emulator::start(platform, &executable)?;
            let mut stub = limited("python3", session::SECONDS);
            stub.arg(session::file("stub.py")).args([&executable, &emulator.socket]);
            stub.args([if platform.is_big_endian { "big" } else { "little" }, counter]).stdout_text()?
        }
    };
    let wrong: Vec<_> = printed.lines().filter_map(|line| line.strip_prefix('!')).collect();
    ensure!(
        wrong.is_empty(),
        "{} values are wrong in {}\n{}",
        wrong.len(),
        ir.display(),
        wrong[..wrong.len().min(8)].join("\n")
    );
    let counts = printed.lines().find_map(|line| line.strip_prefix('@')?.split_once(' '));
    let (all, present) = counts.with_context(|| format!("the session did not end\n{printed}"))?;
    ensure!(
        present.parse::<f64>()? > LEAST_SHARE * all.parse::<f64>()?,
        "of {all} variables, only {present} had values"
    );
    Ok(())
}
