//! Stack maps, patch points and statepoints: programs that rely on them, and the records as llvm-readobj reads them.
//!
//! `cargo xtask stackmaps` runs thousands more random functions.

use std::fs;
use std::process::ExitCode;

use xtask::process::{BRIEF_SECONDS, limited};
use xtask::random::functions::{self, Profile};
use xtask::random::listing::Listing;
use xtask::random::{self, Check, Run, collector};
use xtask::{CommandExt, Compiler, Context, Result, cache, ensure, root, trials};

const IN_REGISTERS: &[&str] = &["--gc-registers", "3"];

fn main() -> Result<ExitCode> {
    let checks: [(&str, Check); _] = [
        ("moving_collector", collector::check),
        ("moving_collector_in_assembly", |run| collector::check(&Run { assembly: true, ..*run })),
        ("random_functions", |run| functions::check(run, Profile::StackMaps, run.share(0..100)).success()),
        ("random_functions_in_assembly", |run| {
            functions::check(&Run { assembly: true, ..*run }, Profile::StackMaps, run.share(100..150)).success()
        }),
        ("random_pointers_in_registers", |run| {
            functions::check(&Run { flags: IN_REGISTERS, ..*run }, Profile::StackMaps, run.share(150..200)).success()
        }),
        ("features_run", |run| run.check_text(&features(run), &root().join("tests/engines/stackmaps.c"))),
        ("assembly_gives_the_same_section", assembly_gives_the_same_section),
        ("kinds_of_location", kinds_of_location),
        ("stack_sizes", stack_sizes),
        ("shadows", shadows),
        ("patch_points", patch_points),
        ("any_register", any_register),
        ("distinct_pairs", distinct_pairs),
        ("unspilled_pointers", unspilled_pointers),
        ("slots_are_reused", slots_are_reused),
        ("pointers_stay_in_their_slots", pointers_stay_in_their_slots),
        ("pointers_in_registers", pointers_in_registers),
        ("deopt_state", deopt_state),
        ("refusals", refusals),
    ];
    trials::run(random::trials(&Compiler::at(env!("CARGO_BIN_EXE_tablesmith")), &checks)?)
}

/// The address at which the driver puts code.
const CODE_AT: &str = "805306368";

fn features(run: &Run) -> String {
    let text = include_str!("engines/stackmaps.ll").replace("iINT", if run.platform.is_tiny() { "i16" } else { "i32" });
    match run.platform.name {
        "thumbv6m" => text.replace(CODE_AT, &0x3000_0001.to_string()),
        "msp430" => text.replace(CODE_AT, &0xe000.to_string()),
        _ => text,
    }
}

/// What `llvm-readobj --stackmap` prints for the features.
struct Section(String);

struct Record {
    id: u64,
    offset: u64,
    /// As in `Indirect [R#7 + 8]`, each with its size.
    locations: Vec<(String, u32)>,
    live_outs: String,
}

/// The number that follows `label`.
fn number_after(text: &str, label: &str) -> Result<u64> {
    let (_, rest) = text.split_once(label).with_context(|| format!("no `{label}` in {text}"))?;
    Ok(rest.split(|char: char| !char.is_ascii_digit()).next().unwrap_or_default().parse()?)
}

impl Section {
    fn of(run: &Run) -> Result<Section> {
        let folder = tempfile::tempdir()?;
        let object = run.compile(&cache::write("features.ll", &features(run))?, folder.path())?;
        let text = limited("llvm-readobj-22", BRIEF_SECONDS).arg("--stackmap").arg(object).stdout_text()?;
        Ok(Section(text.split_once("LLVM StackMap Version: 3\n").context("no section of version 3")?.1.into()))
    }

    fn record(&self, id: u64) -> Result<Record> {
        let mut records = self.0.split("Record ID: ").filter(|record| record.starts_with(&format!("{id},")));
        let text = records.next().with_context(|| format!("no record {id} in\n{}", self.0))?;
        let location = |line: &str| {
            let (place, size) = line.trim().strip_prefix('#')?.split_once(": ")?.1.split_once(", size: ")?;
            Some((place.to_owned(), size.parse().ok()?))
        };
        let live_outs = text.split_once("live-outs: ").context("no live-outs")?.1.trim().to_owned();
        let offset = number_after(text, "instruction offset: ")?;
        Ok(Record { id, offset, locations: text.lines().filter_map(location).collect(), live_outs })
    }
}

impl Record {
    fn places(&self) -> Vec<&str> {
        self.locations.iter().map(|location| location.0.as_str()).collect()
    }

    /// Requires just these locations. One that ends in `…` says only how it starts.
    fn is(&self, expected: &[&str]) -> Result<()> {
        let fits = |(place, wanted): (&&str, &&str)| {
            wanted.strip_suffix('…').map_or(place == wanted, |start| place.starts_with(start))
        };
        let places = self.places();
        ensure!(
            places.len() == expected.len() && places.iter().zip(expected).all(fits),
            "record {}: {places:?}",
            self.id
        );
        Ok(())
    }

    /// A statepoint's pairs of pointers, where it has no deopt state.
    fn pairs(&self) -> Vec<[&str; 2]> {
        self.places()[3..].as_chunks().0.to_vec()
    }
}

fn assembly_gives_the_same_section(run: &Run) -> Result<()> {
    xtask::process::expect_same(&Section::of(&Run { assembly: true, ..*run })?.0, &Section::of(run)?.0)
}

fn kinds_of_location(run: &Run) -> Result<()> {
    let section = Section::of(run)?;
    let record = section.record(1)?;
    let pooled = "ConstantIndex #0 (81985529216486895)";
    record.is(&["Register R#…", "Constant 7", "Constant 4294967291", pooled, pooled, "Constant 0", "Direct R#…"])?;
    ensure!(record.locations[6].1 * 8 == run.platform.pointer_bits, "an address has the size of a pointer");
    // No target has registers for them all.
    let crowded = section.record(2)?;
    let has = |kind| crowded.places().iter().any(|place| place.starts_with(kind));
    ensure!(crowded.locations.len() == 34 && has("Register") && has("Indirect"), "{:?}", crowded.places());
    Ok(())
}

/// The random functions check the sizes of fixed frames as they run.
fn stack_sizes(run: &Run) -> Result<()> {
    let Section(text) = Section::of(run)?;
    ensure!(
        text.matches(&format!("stack size: {}", u64::MAX)).count() == 2,
        "a dynamic and a realigned frame:\n{text}"
    );
    Ok(())
}

fn shadows(run: &Run) -> Result<()> {
    let section = Section::of(run)?;
    let listing = Listing::of(run, &features(run))?;
    let distance = section.record(11)?.offset - section.record(10)?.offset;
    ensure!(distance == 24, "a shadow of 24 bytes has {distance}");
    listing.function("bare_shadow")?.has(&["nop"])?;
    let with = listing.function("filled_shadow")?;
    let without = listing.function("no_shadow")?;
    // A delay slot may have one.
    with.require(with.count("nop") <= without.count("nop"), "no padding")?;
    with.require(with.count(without.instructions()[0]) == 6, "the six stores that it has without a stack map")
}

fn patch_points(run: &Run) -> Result<()> {
    let section = Section::of(run)?;
    let listing = Listing::of(run, &features(run))?;
    for (id, bytes) in [(20, 48), (21, 40), (22, 12)] {
        let distance = section.record(id + 1)?.offset - section.record(id)?.offset;
        ensure!(distance == bytes, "patch point {id} has {distance} bytes for {bytes}");
    }
    listing.function("patch_sizes")?.has(&["nop", "nothing", "nop"])?;
    // Of an ordinary call, only the live values are recorded.
    section.record(24)?.is(&["Constant 99"])
}

fn any_register(run: &Run) -> Result<()> {
    let record = Section::of(run)?.record(30)?;
    record.is(&["Register…", "Register…", "Register…", "Register…", "Constant 5"])?;
    let kept = record.places()[1].trim_start_matches("Register ");
    ensure!(record.live_outs.contains(&format!(" {kept} (")), "{kept} is not among {}", record.live_outs);
    let function = Listing::of(run, &features(run))?.function("any_register")?;
    function.require(function.instructions().iter().filter(|line| !line.contains("nop")).count() <= 12, "no spills")
}

fn distinct_pairs(run: &Run) -> Result<()> {
    let record = Section::of(run)?.record(40)?;
    let mut pairs = record.pairs();
    pairs.sort_by_key(|[base, derived]| base != derived);
    let is_right =
        matches!(pairs[..], [[object, same], [base, inner]] if object == same && base == object && inner != base);
    ensure!(is_right && pairs.concat().iter().all(|place| place.starts_with("Indirect")), "{pairs:?}");
    Ok(())
}

fn unspilled_pointers(run: &Run) -> Result<()> {
    let section = Section::of(run)?;
    let record = section.record(41)?;
    let places = &record.places()[3..];
    let count = |kind| places.iter().filter(|place| place.starts_with(kind)).count();
    // An alloca is one location, after the pairs.
    ensure!(count("Constant") == 4 && places.len() == 5 && places[4].starts_with("Direct"), "{places:?}");
    let vector = section.record(42)?;
    let bytes: u32 = vector.locations[3..].iter().map(|location| location.1).sum();
    ensure!(bytes * 8 == 4 * run.platform.pointer_bits, "two bases and two derived pointers: {:?}", vector.locations);
    Ok(())
}

fn slots_are_reused(run: &Run) -> Result<()> {
    let section = Section::of(run)?;
    let first = section.record(43)?;
    let second = section.record(44)?;
    ensure!(first.pairs().len() == 1 && first.pairs() == second.pairs(), "{:?}, {:?}", first.pairs(), second.pairs());
    Ok(())
}

/// Between the first statepoint and the last lies a loop, and nothing there may touch the frame.
fn pointers_stay_in_their_slots(run: &Run) -> Result<()> {
    let function = Listing::of(run, &features(run))?.function("stays_in_slot")?;
    let instructions = function.instructions();
    let stretches: Vec<_> = instructions.split(|line| line.contains("nothing")).collect();
    let touches_frame = |line: &&str| {
        ["sp)", "bp)", "[sp", "[x29", "(s0)", "(r29", "(r30", "(r1)", "(r2)"].iter().any(|base| line.contains(base))
    };
    function
        .require(stretches.len() == 4 && !stretches[1..3].concat().iter().any(touches_frame), "one store and one load")
}

fn pointers_in_registers(run: &Run) -> Result<()> {
    for (flags, expected) in [(&[][..], 0), (&["--gc-registers", "1"], 1), (IN_REGISTERS, 3)] {
        let record = Section::of(&Run { flags, ..*run })?.record(50)?;
        let in_registers = record.pairs().iter().filter(|pair| pair[1].starts_with("Register")).count();
        ensure!(record.pairs().len() == 4 && in_registers == expected, "{flags:?}: {:?}", record.pairs());
    }
    Ok(())
}

/// A statepoint's record starts with its convention, its flags and the size of its deopt state.
fn deopt_state(run: &Run) -> Result<()> {
    let section = Section::of(run)?;
    section.record(60)?.is(&["Constant 8", "Constant 1", "Constant 2", "Constant 11", "Direct…"])?;
    let distance = section.record(61)?.offset - section.record(60)?.offset;
    ensure!(distance == 20, "20 patch bytes take {distance}");
    section.record(0xabcd_ef0f)?.is(&["Constant 0", "Constant 0", "Constant 2", "Constant 12", "…"])?;
    let listing = Listing::of(run, &features(run))?;
    let function = listing.function("transition")?;
    function.require(function.count("nothing") == 1, "nops in place of the second call")?;
    listing.function("gives_up")?.has(&["__llvm_deoptimize"])
}

fn refusals(run: &Run) -> Result<()> {
    // Four bytes hold a call to any address of 16 bits.
    let bytes = if run.platform.is_tiny() { 2 } else { 4 };
    let patch_point = format!(
        "call void (i64, i32, ptr, i32, ...) \
        @llvm.experimental.patchpoint.void(i64 1, i32 {bytes}, ptr inttoptr (i32 305419896 to ptr), i32 0)"
    );
    let statepoint = "call anyregcc token (i64, i32, ptr, i32, i32, ...) \
        @llvm.experimental.gc.statepoint.p0(i64 1, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0)";
    for (instruction, cause) in [(&*patch_point, "bytes"), (statepoint, "anyregcc")] {
        let folder = tempfile::tempdir()?;
        let ir = folder.path().join("refused.ll");
        let object = folder.path().join("refused.o");
        fs::write(
            &ir,
            format!(
                "define void @refused() gc \"statepoint-example\" {{\n  {instruction}\n  ret void\n}}\n{}",
                features(run)
            ),
        )?;
        let outcome = run.compiler.compile_command(run.platform, &ir, &object).outcome()?;
        let message = outcome.stderr;
        let names_cause = message.lines().any(|line| line.contains(cause) && !line.contains("@llvm"));
        ensure!(outcome.status.code() == Some(1) && message.contains("refused.ll:2:") && names_cause, "{message}");
    }
    Ok(())
}
