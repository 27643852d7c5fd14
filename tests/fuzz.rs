//! Mutates IR, bitcode, stack maps, assembly, machine code, what a linker reads, and programs. Each mutant must end in
//! a result or a located error.
//!
//! `cargo test --test fuzz -- --seconds 1200 --seed 5000` runs it for longer, and `--only` with `ir`, `bitcode`,
//! `records`, `stackmaps`, `debug`, `assembler`, `decoder`, `objects`, `archives`, `scripts` or `programs` runs one
//! part.

#[path = "bitcode/fuzz.rs"]
mod bitcode;
#[path = "link/fuzz.rs"]
mod linker;
#[path = "sim/fuzz.rs"]
mod simulator;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::Instant;

use fastrand::Rng;
use object::{Object, ObjectSection};
use tablesmith::assembly::{self, ListingOptions};
use tablesmith::stackmap::StackMaps;
use tablesmith::{FileType, Input, Options, TARGETS};
use xtask::sources::files_below;
use xtask::{Context, Result, ensure, root};

/// A run stops after so many failures, which by then are one fault over and over.
const MAX_FAILURES: usize = 100;

#[rustfmt::skip]
const WORDS: [&str; 40] = [
    "0", "1", "-1", "3", "64", "4096", "2147483647", "4294967296", "-9223372036854775808", "undef", "poison", "null",
    "i1", "i7", "i8", "i32", "i64", "i128", "i200", "half", "float", "fp128", "x86_fp80", "ptr", "void", "token",
    "<2 x i64>", "<3 x i8>", "<4 x i1>", "<8 x float>", "<2 x ptr>", "{}", "{ i8, ptr }", "[0 x i8]", "[3 x double]",
    "zeroinitializer", "volatile", "tailcc", "anyregcc", "musttail",
];

fn option(flag: &str) -> Option<String> {
    std::env::args().skip_while(|argument| argument != flag).nth(1)
}

/// Tries one mutant for each seed. Returns how many failed.
fn fuzz(name: &str, quick: u64, mutant: impl Fn(&mut Rng) -> Vec<u8>, accepts: impl Fn(&[u8], u64) -> bool) -> usize {
    let number = |flag| option(flag).map(|text| text.parse::<u64>().expect("a number"));
    let start = Instant::now();
    let first = number("--seed").unwrap_or(0);
    let seconds = number("--seconds");
    let mut count = 0;
    let mut accepted = 0;
    let mut failed = 0;
    let is_wanted = option("--only").is_none_or(|only| only == name);
    while is_wanted
        && failed < MAX_FAILURES
        && seconds.map_or(count < quick, |seconds| start.elapsed().as_secs() < seconds)
    {
        let seed = first + count;
        let bytes = mutant(&mut Rng::with_seed(first + count));
        match catch_unwind(AssertUnwindSafe(|| accepts(&bytes, seed))) {
            Ok(is_accepted) => accepted += usize::from(is_accepted),
            Err(_) => {
                let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{seed}"));
                std::fs::write(&kept, bytes).expect("the folder can be written");
                eprintln!("failed: {}", kept.display());
                failed += 1;
            }
        }
        count += 1;
    }
    println!("{name}: {count} mutants in {:.0?}, {accepted} accepted, {failed} failed", start.elapsed());
    failed
}

/// Names, words and single marks, each with the space after it.
fn tokens(text: &str) -> Vec<&str> {
    text.split_inclusive([' ', '\n', '(', '<']).flat_map(|word| word.split_inclusive([',', ')', '>'])).collect()
}

fn mutate_ir(rng: &mut Rng, text: &str) -> Vec<u8> {
    let mut lines: Vec<_> = text.lines().map(|line| format!("{line}\n")).collect();
    for _ in 0..rng.usize(1..=2) {
        let at = rng.usize(..lines.len());
        let other = rng.usize(..lines.len());
        let word = |rng: &mut Rng, line: &str| {
            rng.choice(tokens(line)).unwrap_or_default().trim_end_matches([' ', '\n', '(', ',', ')']).to_owned()
        };
        let old = word(rng, &lines[at]);
        let listed = WORDS[rng.usize(..WORDS.len())];
        let near = (at + rng.usize(..8)).saturating_sub(4).min(lines.len() - 1);
        match rng.u8(..10) {
            0 => lines[at].clear(),
            1 => lines.swap(at, near),
            2 => lines[at] = lines[other].clone(),
            _ if old.is_empty() => {}
            3 | 4 => lines[at] = lines[at].replacen(&old, listed, 1),
            5 | 6 => lines[at] = lines[at].replacen(&old, &word(rng, &lines[near]), 1),
            // A type that changes everywhere leaves the module well typed.
            _ => {
                let old = rng.choice(&WORDS[12..24]).unwrap_or(&"i32");
                let new = WORDS[rng.usize(12..35)];
                let retype = |token: &str| match token.strip_prefix(old) {
                    Some(rest) if rest.len() <= 1 && !rest.starts_with(char::is_alphanumeric) => format!("{new}{rest}"),
                    _ => token.to_owned(),
                };
                for line in &mut lines {
                    *line = tokens(line).into_iter().map(retype).collect();
                }
            }
        }
    }
    let bytes = lines.concat().into_bytes();
    if rng.u8(..16) == 0 { mutate_bytes(rng, bytes) } else { bytes }
}

fn mutate_bytes(rng: &mut Rng, mut bytes: Vec<u8>) -> Vec<u8> {
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=bytes.len());
        match (rng.u8(..8), bytes.get_mut(at)) {
            (0, _) | (_, None) => bytes.truncate(at),
            (1, _) => bytes.insert(at, rng.u8(..)),
            (2 | 3, Some(byte)) => *byte = [0, 0xff][rng.usize(..2)],
            (_, Some(byte)) => *byte ^= 1 << rng.u8(..8),
        }
    }
    bytes
}

fn compiles(bytes: &[u8], seed: u64) -> bool {
    let mut options = Options::default();
    options.verify = true;
    options.threads = 1;
    options.file_type = if seed.is_multiple_of(5) { FileType::Assembly } else { FileType::Object };
    let target = target_of(seed);
    let Err(error) = Input::new("mutant.ll", bytes).and_then(|input| input.compile(target, &options)) else {
        return true;
    };
    assert!(error.position().is_some() && !error.message().starts_with("internal error"), "{}: {error}", target.name());
    false
}

/// A module's declarations with each of its functions in turn, so that a mutant is small and often valid.
fn modules(text: &str) -> Vec<String> {
    let parts: Vec<_> = text.split("\ndefine ").collect();
    let declared = |part: &str| {
        let (head, body) = part.split_once("{\n")?;
        let head = head.replace("internal ", "").replace("private ", "");
        Some(format!("declare {}\n{}", head.split(" personality").next()?, body.split_once("\n}")?.1))
    };
    let with = |chosen: usize| {
        let part = |(index, &part): (usize, &&str)| match index {
            0 => format!("{part}\n"),
            _ if index == chosen => format!("define {part}\n"),
            _ => declared(part).unwrap_or_default() + "\n",
        };
        parts.iter().enumerate().map(part).collect()
    };
    (1..parts.len()).map(with).collect()
}

/// A run of lines of a text, with a few of their words changed.
fn mutate_assembly(rng: &mut Rng, text: &str) -> Vec<u8> {
    const MOST_LINES: usize = 24;
    #[rustfmt::skip]
    const ODD: [&str; 24] = [
        "0", "1", "-1", "3", "4096", "0x7fffffff", "0x80000000", "0x7fffffffffffffff", "-0x8000000000000000", ".",
        ".+3",
        ".-1", "1f", "1b", "late", "late-1b", "(", ")", ",", "\"", "\\", "\n", ";", "",
    ];
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let mut chosen = String::from("1:\n");
    for _ in 0..rng.usize(1..=2) {
        let first = rng.usize(..lines.len());
        chosen.extend(lines[first..].iter().take(rng.usize(1..MOST_LINES)).copied());
    }
    chosen += "1: late:\n";
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    let words = |text| <[u8]>::chunk_by(text, move |a, b| is_in_word(a) && is_in_word(b)).collect::<Vec<_>>();
    let mut own = words(chosen.as_bytes());
    for _ in 0..rng.usize(..4) {
        let at = rng.usize(..own.len());
        let donor = words(lines[rng.usize(..lines.len())].as_bytes());
        own[at] = if rng.bool() { ODD[rng.usize(..ODD.len())].as_bytes() } else { donor[rng.usize(..donor.len())] };
    }
    if rng.u8(..16) == 0 { mutate_bytes(rng, own.concat()) } else { own.concat() }
}

fn target_of(seed: u64) -> &'static tablesmith::Target {
    TARGETS[seed as usize % TARGETS.len()]
}

fn assembles(text: &[u8], seed: u64) -> bool {
    match assembly::assemble(target_of(seed), "mutant.s", text, &Default::default()) {
        Ok(output) => object::File::parse(&*output.bytes).map(|_| true).expect("the object is well formed"),
        Err(error) => error.position().map(|_| false).expect("the error has a place"),
    }
}

/// Lists the bytes as a file and as plain code, which must always work.
fn lists(bytes: &[u8], seed: u64) -> bool {
    let mut options = ListingOptions::default();
    options.relocations = true;
    assembly::disassemble_bytes(target_of(seed), bytes, seed << 40, &options, std::io::sink())
        .expect("any bytes are listed");
    assembly::disassemble(TARGETS, "mutant.o", bytes, &options, std::io::sink()).is_ok()
}

/// Tries the assembler and the decoder. Returns how many mutants failed.
/// Makes nodes of metadata name others, so that they form circles or have the wrong kinds, and changes numbers.
fn mutate_metadata(rng: &mut Rng, text: &str) -> Vec<u8> {
    const NUMBERS: [&str; 7] = ["0", "1", "7", "64", "-1", "4294967296", "18446744073709551615"];
    let mut words: Vec<_> = text.split_inclusive([' ', '\n', '(', '{', ',', ')', '}']).map(str::to_owned).collect();
    let is_node = |word: &str| word.starts_with('!') && word[1..].starts_with(|first: char| first.is_ascii_digit());
    // A definition is followed by a space, and stays.
    let nodes: Vec<_> = (0..words.len()).filter(|&at| is_node(&words[at]) && !words[at].ends_with(' ')).collect();
    let is_field = |&at: &usize| words[at - 1].ends_with(": ") || at > 2 && words[at - 2].starts_with("DW_OP");
    let numbers: Vec<_> =
        (1..words.len()).filter(is_field).filter(|&at| words[at].starts_with(char::is_numeric)).collect();
    for _ in 0..rng.usize(1..60) {
        let (at, new) = match rng.u8(..4) {
            0 => (numbers[rng.usize(..numbers.len())], NUMBERS[rng.usize(..NUMBERS.len())]),
            _ => {
                let donor = &words[nodes[rng.usize(..nodes.len())]];
                (nodes[rng.usize(..nodes.len())], &donor[..donor.len() - 1])
            }
        };
        words[at] = format!("{new}{}", &words[at][words[at].len() - 1..]);
    }
    words.concat().into_bytes()
}

fn fuzz_debug_data(host: usize) -> Result<usize> {
    let mut corpus = Vec::new();
    for name in ["types.c", "types.cpp"] {
        for level in ["-O0", "-O2"] {
            let ir = xtask::Platform::host()?.ir(&root().join("tests/programs/debug").join(name), &[level, "-g"])?;
            corpus.push(std::fs::read_to_string(ir)?);
        }
    }
    let mutant = |rng: &mut Rng| {
        let original = &corpus[rng.usize(..corpus.len())];
        if rng.u8(..8) == 0 { mutate_ir(rng, original) } else { mutate_metadata(rng, original) }
    };
    Ok(fuzz("debug", 300, mutant, |bytes, seed| compiles(bytes, seed * TARGETS.len() as u64 + host as u64)))
}

fn fuzz_assembly() -> Result<usize> {
    let read = |name: &str| std::fs::read_to_string(root().join(format!("tests/assembly/{name}.s")));
    let common = read("directives")? + &read("debug")?;
    let own = TARGETS.iter().map(|target| read(target.name())).collect::<std::io::Result<Vec<_>>>()?;
    let mutant = |rng: &mut Rng| {
        // The seed chooses the target too.
        let text = if rng.get_seed().is_multiple_of(3) { &common } else { &own[rng.get_seed() as usize % own.len()] };
        mutate_assembly(rng, text)
    };
    let failed = fuzz("assembler", 2_000, mutant, assembles);

    let assemble = |(target, text)| Ok(assembly::assemble(target, "whole.s", text, &Default::default())?.bytes);
    let objects = TARGETS.iter().copied().zip(&own).map(assemble).collect::<Result<Vec<_>>>()?;
    let mutant = |rng: &mut Rng| match rng.bool() {
        true => (0..rng.usize(1..1 << 14)).map(|_| rng.u8(..)).collect(),
        false => {
            let object = objects[rng.usize(..objects.len())].clone();
            (0..rng.usize(1..8)).fold(object, |bytes, _| mutate_bytes(rng, bytes))
        }
    };
    Ok(failed + fuzz("decoder", 200, mutant, lists))
}

fn main() -> Result<()> {
    let mut corpus = Vec::new();
    for file in [files_below(&root().join("tests"), ".ll")?, files_below(&root().join("examples"), ".ll")?].concat() {
        corpus.extend(modules(&std::fs::read_to_string(file)?.replace("iWORD", "i64").replace("iINT", "i32")));
    }
    let host = TARGETS.iter().position(|target| target.is_host()).context("no target serves this machine")?;
    corpus.retain(|module| compiles(module.as_bytes(), host as u64));
    let mutant = |rng: &mut Rng| {
        let original = &corpus[rng.usize(..corpus.len())];
        mutate_ir(rng, original)
    };
    let mut failed = fuzz("ir", 10_000, mutant, compiles);
    failed += bitcode::fuzz_all()?;

    let features = include_str!("engines/stackmaps.ll").replace("iINT", "i32");
    let features = Input::new("stackmaps.ll", &features)?;
    let object = features.compile(TARGETS[host], &Options::default())?.bytes;
    let section = object::File::parse(&*object)?.section_by_name(".llvm_stackmaps").context("no section")?.data()?;
    let mutant = |rng: &mut Rng| mutate_bytes(rng, section.to_vec());
    failed += fuzz("stackmaps", 20_000, mutant, |bytes, _| StackMaps::parse(bytes).is_ok());
    failed += fuzz_debug_data(host)?;
    failed += fuzz_assembly()?;
    failed += linker::fuzz_all()?;
    failed += simulator::fuzz_all()?;
    ensure!(failed == 0, "{failed} mutants failed");
    Ok(())
}
