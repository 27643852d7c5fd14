//! The part of `fuzz.rs` that mutates objects, archives and linker scripts.

use std::fs;
use std::process::Command;

use fastrand::Rng;
use object::{Object, ObjectSection};
use tablesmith::TARGETS;
use tablesmith::link::{Format, Input, Options, link};
use xtask::{CommandExt, Platform, Result, ensure, root};

use super::{fuzz, mutate_bytes};

/// Numbers at which sizes, offsets and indices go wrong.
const EDGES: [u64; 12] = [0, 1, 2, 3, 4, 8, 0x7f, 0xfff1, 0xfff2, 1 << 31, 1 << 63, u64::MAX];

/// What each object has besides its own relocations: unwind data, a group, a common symbol and an `ifunc`.
const EXTRAS: &str = r#"
    .section .text.shared, "axG", %progbits, shared, comdat
    .weak shared
shared: .cfi_startproc
    nop
    .cfi_endproc
    .type chosen, %gnu_indirect_function
chosen: nop
    .comm common_zeros, 8, 8
    .section .init_array.5, "aw", %init_array
    .4byte shared, common_zeros, __init_array_end
"#;

/// Changes a few fields, which leaves the rest of the file where its tables say.
fn mutate_fields(rng: &mut Rng, mut bytes: Vec<u8>) -> Vec<u8> {
    if rng.u8(..8) == 0 {
        return mutate_bytes(rng, bytes);
    }
    for _ in 0..rng.usize(1..4) {
        let size = 1 << rng.u8(..4);
        let at = rng.usize(..bytes.len() / size) * size;
        let number =
            if rng.bool() { EDGES[rng.usize(..EDGES.len())].wrapping_sub(rng.u64(..2)) } else { rng.u64(..64) };
        bytes[at..at + size].copy_from_slice(&number.to_le_bytes()[..size]);
    }
    bytes
}

fn mutate_script(rng: &mut Rng, text: &str) -> Vec<u8> {
    #[rustfmt::skip]
    const ODD: [&str; 24] = [
        "0", "1", "3", "-1", "0xffffffff", "0x7fffffffffffffff", "0xfffffffffffffff0", "1<<63", ".", "(", "}", ";",
        "\"", "/*", "*", "[!", "é", "", "SIZEOF_HEADERS", "ALIGN(0)", "(INFO)", "AT(0)", "SUBALIGN(1)", "QUAD(.)",
    ];
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    let mut words: Vec<_> = text.as_bytes().chunk_by(|a, b| is_in_word(a) && is_in_word(b)).collect();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..words.len());
        let new = if rng.bool() { ODD[rng.usize(..ODD.len())].as_bytes() } else { words[rng.usize(..words.len())] };
        let is_number = |index: &usize| words[*index].first().is_some_and(u8::is_ascii_digit);
        let number = (at..words.len()).find(is_number).filter(|_| rng.bool());
        words[number.unwrap_or(at)] = new;
    }
    if rng.u8(..16) == 0 { mutate_bytes(rng, words.concat()) } else { words.concat() }
}

/// The seed chooses the options.
fn links(files: &[&[u8]], seed: u64) -> bool {
    let mut options = Options::default();
    options.inputs = files.iter().map(|&bytes| Input::Bytes("mutant".to_owned(), bytes.to_vec())).collect();
    options.gc_sections = seed.is_multiple_of(5);
    options.map = true;
    options.eh_frame_hdr = true;
    options.format = [Format::Binary, Format::IntelHex].get(seed as usize % 7).copied();
    match link(TARGETS, &options) {
        Ok(linked) if linked.format == Format::Elf => {
            let file = object::File::parse(&*linked.bytes).expect("the executable is well formed");
            file.sections()
                .all(|section| section.file_range().is_none_or(|(start, _)| start <= linked.bytes.len() as u64))
        }
        Ok(_) => true,
        Err(error) => {
            assert!(error.to_string().starts_with("error: "), "{error}");
            false
        }
    }
}

/// Returns how many mutants failed.
pub fn fuzz_all() -> Result<usize> {
    let scratch = tempfile::tempdir()?;
    let read = |name: &str| fs::read_to_string(root().join("tests/link").join(name));
    let assemble = |target: &str, text: String| -> Result<Vec<u8>> {
        fs::write(scratch.path().join("text.s"), text)?;
        let mut assembler = Platform::named(target)?.assembler();
        assembler.args((target == "riscv64").then_some("-target-abi=lp64d"));
        assembler.args(["text.s", "-o", "a-member-with-a-long-name.o"]).current_dir(&scratch).run()?;
        Ok(fs::read(scratch.path().join("a-member-with-a-long-name.o"))?)
    };
    let layout = read("fixed.ld")?;
    let layout = layout.as_bytes();
    let mut objects = Vec::new();
    let mut tiny_objects = Vec::new();
    let mut archives = Vec::new();
    for name in TARGETS.iter().map(|target| target.name()) {
        let platform = Platform::named(name)?;
        // Only the start-up code of glibc resolves an `ifunc`.
        let extras = match platform.has_glibc() {
            true => format!("{EXTRAS}.4byte chosen\n"),
            false if platform.is_bare() => platform.respelt(EXTRAS).replace("gnu_indirect_function", "function"),
            false => EXTRAS.to_owned(),
        };
        let object = assemble(name, read(&format!("{name}.s"))? + &extras)?;
        // It needs a script with smaller addresses.
        if platform.is_tiny() {
            tiny_objects.push(object);
            continue;
        }
        objects.push(object);
        for flags in ["rc", "rcS"] {
            let archive = scratch.path().join(format!("{name}-{flags}.a"));
            Command::new("llvm-ar-22")
                .arg(flags)
                .arg(&archive)
                .arg("a-member-with-a-long-name.o")
                .current_dir(&scratch)
                .run()?;
            archives.push(fs::read(archive)?);
        }
    }
    let board = assemble("riscv64", read("board.s")? + EXTRAS + ".section .tbss, \"awT\", %nobits\n.zero 8\n")?;
    let script = read("board.ld")?.replace("INCLUDE memory.ld", &read("memory.ld")?);
    let are_sound = objects.iter().chain(&archives).all(|file| links(&[file, layout], 2));
    ensure!(are_sound && links(&[&board, script.as_bytes()], 2), "a file does not link even as it is");

    let tiny_layout = read("fixed.ld")?.replace("0x12", "0x");
    ensure!(tiny_objects.iter().all(|file| links(&[file, tiny_layout.as_bytes()], 2)), "a small object does not link");

    let mut failed = 0;
    let parts = [
        ("objects", &objects, layout),
        ("objects", &tiny_objects, tiny_layout.as_bytes()),
        ("archives", &archives, layout),
    ];
    for (name, files, layout) in parts.into_iter().filter(|part| !part.1.is_empty()) {
        let mutant = |rng: &mut Rng| {
            let original = files[rng.usize(..files.len())].clone();
            mutate_fields(rng, original)
        };
        failed += fuzz(name, 500, mutant, |bytes, seed| links(&[bytes, layout], seed));
    }
    Ok(failed + fuzz("scripts", 1_000, |rng| mutate_script(rng, &script), |bytes, seed| links(&[&board, bytes], seed)))
}
