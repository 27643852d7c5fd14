//! Random chains of probed calls, which must run into the guard below the stack wherever that lies.
//!
//! Each *link* of a chain is a function that calls the next. Most are Tablesmith's, and the others clang's.
//! `runtime/chains.c` runs each chain many times, with too little stack.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

use super::conventions::Convention;
use super::run::{Run, Tally, runtime_folder};
use crate::cache;
use crate::platform::Platform;

/// The cases of one program, which share the cost of clang, the linker and qemu.
const BATCH: u64 = 1000;
/// As in the driver.
const MAX_LINKS: usize = 4;
/// What LLVM's links keep their locals under. It probes larger frames, but on some targets with holes of its own.
const MAX_REFERENCE_LOCAL: u64 = 3900;

/// Why a processor with 64 KiB cannot run them.
pub const NO_GUARD: &str = "no page can be a guard";

const DECLARATIONS: &str = "\
@depths = external global [0 x ptr]
@zero = external global i32
@bytes = external global [0 x i8], align 16
declare void @llvm.eh.unwind.init()
declare void @llvm.va_start.p0(ptr)
";

/// Checks the chain of each seed.
pub fn check(run: &Run, seeds: Range<u64>) -> Tally {
    run.in_batches(seeds, BATCH, |seeds, folder| check_batch(run, seeds, folder))
}

/// Checks a chain that a test has written. It starts at `@start`, and stores the address of a local to `@depths`.
pub fn check_one(run: &Run, ir: &str, interval: u64) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("chain.ll");
    fs::write(&file, format!("{DECLARATIONS}{ir}\n{}", table(&[row("start", interval, 0)])))?;
    let objects = [run.compile(&file, folder.path())?];
    let program = run.link(&objects, &runtime_folder().join("chains.c"), folder.path())?;
    Tally::new(0..1, run.failing_cases(&program, 0..1)?, Vec::new()).success()
}

/// The driver's `struct chain`.
fn row(start: &str, interval: u64, seed: u64) -> String {
    format!("{{ptr, i32, i32}} {{ptr @{start}, i32 {interval}, i32 {}}}", seed as i32)
}

fn table(rows: &[String]) -> String {
    let count = rows.len();
    let rows = rows.join(",\n  ");
    format!("@chains = constant [{count} x {{ptr, i32, i32}}] [{rows}]\n@chain_count = constant i32 {count}\n")
}

fn check_batch(run: &Run, seeds: Range<u64>, folder: &Path) -> Result<Tally> {
    let mut subject = DECLARATIONS.to_owned();
    let mut reference = DECLARATIONS.to_owned();
    let mut rows = Vec::new();
    let may_pop = Convention::all(run.platform)?.iter().any(|convention| convention.callee_pops);
    for seed in seeds.clone() {
        let mut chain = Chain::draw(run.platform, may_pop, seed);
        for index in 0..chain.links.len() {
            let is_reference = chain.links[index].is_reference;
            let (own, other) =
                if is_reference { (&mut reference, &mut subject) } else { (&mut subject, &mut reference) };
            *own += &chain.define(index);
            *other += &format!("declare {}\n", chain.signature(index, false));
        }
        rows.push(row(&format!("link{seed}.0"), chain.interval, seed));
    }
    let subject_file = folder.join("chains.ll");
    fs::write(&subject_file, subject + &table(&rows))?;
    fs::write(folder.join("reference.ll"), &reference)?;
    let flags = ["-O1", "-Xclang", "-disable-llvm-passes"];
    let mut objects = vec![run.compile(&subject_file, folder)?];
    if has_reference(run.platform) {
        objects.push(run.platform.reference_object(&cache::write("chains.ll", &reference)?, &flags)?);
    }
    let program = run.link(&objects, &runtime_folder().join("chains.c"), folder)?;
    Ok(Tally::new(seeds.clone(), run.failing_cases(&program, seeds)?, Vec::new()))
}

/// Whether LLVM has probes for it.
fn has_reference(platform: &Platform) -> bool {
    platform.name != "hexagon" && !platform.is_bare()
}

/// What a link takes.
#[derive(Clone, Copy, PartialEq)]
enum Parameters {
    None,
    /// Some targets save the registers of `...` above the frame record.
    Variadic,
    /// So many bytes `byval`.
    Bytes(u64),
    /// So many words, which the link frees. A tail call between two such links may need a gap.
    Popped(u64),
}

#[derive(Clone, Copy)]
struct Link {
    /// clang compiles it.
    is_reference: bool,
    parameters: Parameters,
}

struct Chain {
    rng: Rng,
    seed: u64,
    /// The size of the guard.
    interval: u64,
    links: Vec<Link>,
}

impl Chain {
    fn draw(platform: &Platform, may_pop: bool, seed: u64) -> Chain {
        let mut rng = Rng::with_seed(seed);
        // A guard is a page at least.
        let interval = if rng.u32(..5) == 0 || platform.name == "or1k" { 8192 } else { 4096 };
        let count = rng.usize(2..=MAX_LINKS);
        let mut chain = Chain { rng, seed, interval, links: Vec::new() };
        let pops = chain.chance(15) && may_pop;
        for index in 0..count {
            // On RISC-V, two of LLVM's frames in a row do step over the guard. Links in between may be tail calls.
            let may_be_reference = has_reference(platform) && !chain.links.iter().any(|link| link.is_reference);
            let is_reference = may_be_reference && !pops && chain.chance(20);
            let follows_reference = chain.links.last().is_some_and(|link| link.is_reference);
            let parameters = match chain.rng.u32(..10) {
                _ if index == 0 || is_reference || follows_reference => Parameters::None,
                0..=2 if pops => Parameters::Popped(chain.size().min(interval + 2048) / 8),
                _ if pops => Parameters::Popped(chain.rng.u64(..20)),
                0 => Parameters::Variadic,
                1 | 2 => Parameters::Bytes(chain.size()),
                _ => Parameters::None,
            };
            chain.links.push(Link { is_reference, parameters });
        }
        chain
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    /// A number of bytes, often near a limit of what may go unprobed.
    fn size(&mut self) -> u64 {
        let interval = self.interval;
        let limits = [64, 1024, interval / 2, interval - 1024, interval, interval, 2 * interval];
        match self.rng.u32(..3) {
            0 => self.rng.u64(1..interval + interval / 2),
            _ => limits[self.rng.usize(..limits.len())] + 16 - self.rng.u64(..80),
        }
    }

    /// A link's convention, result, name and parameters. For a call, those have values.
    fn signature(&self, index: usize, is_call: bool) -> String {
        let name = format!("@link{}.{index}", self.seed);
        let value = |text| if is_call { text } else { "" };
        match self.links[index].parameters {
            Parameters::None => format!("void {name}()"),
            Parameters::Variadic if is_call => format!("void (...) {name}()"),
            Parameters::Variadic => format!("void {name}(...)"),
            Parameters::Bytes(size) => format!("void {name}(ptr byval([{size} x i8]) align 8{})", value(" @bytes")),
            Parameters::Popped(words) => format!("tailcc void {name}([{words} x i64]{})", value(" zeroinitializer")),
        }
    }

    fn define(&mut self, index: usize) -> String {
        let link = self.links[index];
        let is_last = index + 1 == self.links.len();
        let is_own = !link.is_reference;
        let mut attributes = format!(r#""probe-stack"="inline-asm" "stack-probe-size"="{}""#, self.interval);
        for attribute in ["optsize", "nounwind", r#""frame-pointer"="all""#] {
            if self.chance(25) {
                attributes += &format!(" {attribute}");
            }
        }
        let mut entry = String::new();
        let mut body = String::new();
        if is_own && self.chance(10) {
            body += "  call void @llvm.eh.unwind.init()\n";
        }
        if link.parameters == Parameters::Variadic {
            entry += "  %list = alloca [32 x i8], align 8\n";
            body += "  call void @llvm.va_start.p0(ptr %list)\n";
        }
        if self.chance(85) {
            let size = if is_own { self.size() } else { self.size().min(MAX_REFERENCE_LOCAL) };
            let align = if is_own { self.alignment() } else { 8 };
            entry += &format!("  %fixed = alloca [{size} x i8], align {align}\n");
            body += &self.use_local("%fixed", 2 * index, is_last);
        }
        if is_own && self.chance(25) {
            body += &format!("  %none = load volatile i32, ptr @zero\n  %size = add i32 %none, {}\n", self.size());
            body += &format!("  %grown = alloca i8, i32 %size, align {}\n", self.alignment());
            body += &self.use_local("%grown", 2 * index + 1, is_last);
        }
        if !is_last {
            let is_tail = self.chance(if matches!(link.parameters, Parameters::Popped(_)) { 70 } else { 20 });
            body += &format!("  {}call {}\n", if is_tail { "tail " } else { "" }, self.signature(index + 1, true));
        }
        // A way out that needs no frame invites shrink-wrapping.
        if self.chance(30) {
            entry += "  %flag = load volatile i32, ptr @zero\n  %stays = icmp eq i32 %flag, 0\n";
            entry += "  br i1 %stays, label %body, label %early\nearly:\n  ret void\nbody:\n";
        }
        format!("define {} {attributes} {{\n{entry}{body}  ret void\n}}\n", self.signature(index, false))
    }

    fn alignment(&mut self) -> u64 {
        if self.chance(80) { 8 } else { [32, 256, 1024, 2048, 4096, 8192][self.rng.usize(..6)] }
    }

    /// Tells the driver where a local is. Its lowest byte is mostly left alone, since a store there is a probe.
    fn use_local(&mut self, name: &str, row: usize, is_last: bool) -> String {
        let mut text = format!("  store volatile ptr {name}, ptr getelementptr (ptr, ptr @depths, i32 {row})\n");
        if is_last || self.chance(20) {
            text += &format!("  store volatile i8 1, ptr {name}\n");
        }
        text
    }
}
