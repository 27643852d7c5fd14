//! Mutates bitcode, as bytes and as records. Each mutant must compile, or be refused under its file's name.

#[path = "records.rs"]
mod records;

use std::fs;

use fastrand::Rng;
use tablesmith::{Error, FileType, Input, Options, TARGETS, Target};
use xtask::sources::files_below;
use xtask::suites::bitcode::assemble;
use xtask::{Context, Platform, Result, cache, ensure, root};

use records::Item;

/// A larger text would spend the time in compiling what the mutation has not touched.
const MAX_TEXT_BYTES: usize = 12_000;

/// The tags of bundles, the kinds of metadata and the table for linkers. They are long, and the same in every file.
const DULL_BLOCKS: [u64; 3] = [21, 22, 25];

const EDGES: [u64; 14] = [0, 1, 2, 3, 31, 32, 33, 64, 255, 1 << 16, 1 << 31, u32::MAX as u64, 1 << 63, u64::MAX];

fn compile(bytes: &[u8], target: &Target, file_type: FileType) -> Result<Vec<u8>, Error> {
    let mut options = Options::default();
    options.verify = true;
    options.threads = 1;
    options.file_type = file_type;
    Ok(Input::new("mutant.bc", bytes)?.compile(target, &options)?.bytes)
}

fn compiles(bytes: &[u8], seed: u64) -> bool {
    // A module that names a triple is of use only on its own target.
    let triple = Input::new("", bytes).ok().and_then(|input| input.triple());
    let own = TARGETS.iter().copied().find(|target| triple.is_some_and(|triple| target.serves(triple)));
    let target = own.unwrap_or(crate::target_of(seed));
    let file_type = if seed.is_multiple_of(5) { FileType::Assembly } else { FileType::Object };
    let Err(error) = compile(bytes, target, file_type) else { return true };
    let is_located = error.to_string().contains("--> mutant.bc");
    assert!(is_located && !error.message().starts_with("internal error"), "{}: {error}", target.name());
    false
}

/// The way to each item that is worth changing: its index in each block.
fn find_paths(items: &[Item], path: &mut Vec<usize>, paths: &mut Vec<Vec<usize>>) {
    for (index, item) in items.iter().enumerate() {
        path.push(index);
        paths.push(path.clone());
        if let Item::Block { id, items, .. } = item
            && !DULL_BLOCKS.contains(id)
        {
            find_paths(items, path, paths);
        }
        path.pop();
    }
}

fn change_number(rng: &mut Rng, numbers: &mut Vec<u64>) {
    let at = rng.usize(..numbers.len());
    let other = rng.usize(..numbers.len());
    match rng.u8(..10) {
        0 => numbers.truncate(at + 1),
        1 => numbers.insert(at + 1, numbers[other]),
        2 => numbers.swap(at, other),
        3 | 4 => numbers[at] = EDGES[rng.usize(..EDGES.len())],
        5 => numbers[at] ^= 1 << rng.u8(..20),
        6 => numbers[at] = rng.u64(..70),
        _ => numbers[at] = numbers[at].wrapping_add_signed(rng.i64(-3..=3)),
    }
}

fn mutate_records(rng: &mut Rng, file: &[Item], paths: &[Vec<usize>]) -> Vec<u8> {
    let mut file = file.to_vec();
    for _ in 0..rng.usize(1..=2) {
        let (&at, outer) = paths[rng.usize(..paths.len())].split_last().expect("no path is empty");
        // An earlier change may have taken the item away.
        let siblings = outer.iter().try_fold(&mut file, |items, &index| match items.get_mut(index)? {
            Item::Block { items, .. } => Some(items),
            Item::Record { .. } => None,
        });
        let Some(items) = siblings.filter(|items| at < items.len()) else { continue };
        let other = rng.usize(..items.len());
        match (rng.u8(..12), &mut items[at]) {
            (0, _) => drop(items.remove(at)),
            (1, _) => items.insert(at, items[other].clone()),
            (2, _) => items[at] = items[other].clone(),
            (3, _) => items.swap(at, other),
            (_, Item::Block { id, .. }) => *id = rng.u64(8..24),
            (4..8, Item::Record { blob: Some(blob), .. }) => *blob = crate::mutate_bytes(rng, std::mem::take(blob)),
            (_, Item::Record { numbers, .. }) => change_number(rng, numbers),
        }
    }
    records::write(&file)
}

/// The small texts of the tests, and a program with debugging information, as bitcode.
fn corpus(host: &Target) -> Result<Vec<Vec<u8>>> {
    let mut texts = Vec::new();
    for file in files_below(&root().join("tests"), ".ll")? {
        let text = fs::read_to_string(file)?.replace("iWORD", "i64").replace("iINT", "i32");
        if text.len() <= MAX_TEXT_BYTES && compile(text.as_bytes(), host, FileType::Object).is_ok() {
            texts.push(cache::write("seed.ll", &text)?);
        }
    }
    for level in ["-O0", "-O1", "-O2"] {
        texts.push(Platform::host()?.ir(&root().join("tests/bitcode/described.cpp"), &[level, "-g"])?);
    }
    texts.iter().map(|text| Ok(fs::read(assemble(text)?)?)).collect()
}

/// Returns how many mutants failed.
pub fn fuzz_all() -> Result<usize> {
    let host = TARGETS.iter().find(|target| target.is_host()).context("no target serves this machine")?;
    let files = corpus(host)?;
    let mut trees = Vec::new();
    for file in &files {
        let items = records::read(file);
        let object = |bytes: &[u8]| compile(bytes, host, FileType::Object);
        ensure!(object(file)? == object(&records::write(&items))?, "bitcode means something else unabbreviated");
        let mut paths = Vec::new();
        find_paths(&items, &mut Vec::new(), &mut paths);
        trees.push((items, paths));
    }
    let of_bytes = |rng: &mut Rng| {
        let file = files[rng.usize(..files.len())].clone();
        crate::mutate_bytes(rng, file)
    };
    let of_records = |rng: &mut Rng| {
        let (items, paths) = &trees[rng.usize(..trees.len())];
        mutate_records(rng, items, paths)
    };
    Ok(crate::fuzz("bitcode", 1_000, of_bytes, compiles) + crate::fuzz("records", 1_500, of_records, compiles))
}
