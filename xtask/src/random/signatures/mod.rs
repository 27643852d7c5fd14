//! Random C signatures, with Tablesmith on one side of each call and the outside compiler on the other.
//!
//! A batch is one C file with a caller and a callee for each signature. It is compiled twice, under two sets of
//! names, and each copy's callers call the other's callees.

mod bare;
mod types;
mod vectors;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::run::{Run, Tally, runtime_folder};
use crate::cache;
use crate::platform::Platform;
use bare::Bare;
use types::{Class, Type, Types};
use vectors::Vector;

/// The cases of one program, which share the cost of clang, the linker and qemu.
const BATCH: u64 = 250;
/// One seed in so many returns the next of all the vectors. Most targets pass few of them as vectors, but return all.
const VECTOR_RESULT_PERIOD: u64 = 3;
const MAX_ARGUMENTS: usize = 20;

/// The names of a half: its own, and the other's.
type Names = [&'static str; 2];
const SUBJECT: Names = ["subject_", "reference_"];
const REFERENCE: Names = ["reference_", "subject_"];

/// Who compiles a half.
#[derive(Clone, Copy)]
enum Maker {
    Tablesmith,
    Reference,
    /// The outside compiler with its late optimisations, which leave other values in the registers.
    OptimisingReference,
}

/// Checks the signature of each seed, both ways round.
pub fn check(run: &Run, seeds: Range<u64>) -> Tally {
    run.in_batches(seeds, BATCH, |seeds, folder| check_batch(run, seeds, folder))
}

/// Checks each type of vector in IR, as an argument and a result, both ways round, unless LLVM disagrees with itself.
pub fn check_bare_vectors(run: &Run, convention: &str) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let all = Bare::all(run.platform);
    let ir = bare::module(&all, convention);
    let against_clang =
        |subject| run_halves(run, [subject, by_clang(run.platform, &half(&ir, REFERENCE))?], all.len(), folder.path());
    let mut failures = against_clang(by_subject(run, &half(&ir, SUBJECT), folder.path())?)?;
    if !failures.is_empty() {
        let of_clang = against_clang(by_clang(run.platform, &half(&ir, SUBJECT))?)?;
        failures.retain(|failure| of_clang.iter().all(|other| other.0 != failure.0));
    }
    let lines: Vec<_> =
        failures.iter().map(|(index, message)| format!("{}: {message}", all[*index as usize].ty)).collect();
    ensure!(lines.is_empty(), "{}", lines.join("\n"));
    Ok(())
}

fn check_batch(run: &Run, seeds: Range<u64>, folder: &Path) -> Result<Tally> {
    let all: Vec<u64> = seeds.clone().collect();
    let mut failures = failures_of(run, &all, folder, Maker::Tablesmith)?;
    let mut left_out = Vec::new();
    // A callee that looks in the wrong register may find the value there by chance, so one agreement shows little.
    for (name, maker) in [("reference", Maker::Reference), ("optimised", Maker::OptimisingReference)] {
        if failures.is_empty() {
            break;
        }
        let again = folder.join(name);
        fs::create_dir_all(&again)?;
        let failed: Vec<u64> = failures.iter().map(|failure| failure.0).collect();
        let of_reference = failures_of(run, &failed, &again, maker)?;
        let is_excused = |failure: &mut (u64, String)| of_reference.iter().any(|other| other.0 == failure.0);
        left_out.extend(failures.extract_if(.., is_excused).map(|failure| failure.0));
    }
    Ok(Tally::new(seeds, failures, left_out))
}

fn by_subject(run: &Run, ir: &str, folder: &Path) -> Result<PathBuf> {
    let file = folder.join("subject.ll");
    fs::write(&file, ir)?;
    run.compile(&file, folder)
}

/// The object for IR that is optimised already.
///
/// LLVM's late optimisations would take most of the suite's time. The selector is still that of optimised builds,
/// which places the values, and which relies on extended arguments where the quick selectors extend them again.
fn by_clang(platform: &Platform, ir: &str) -> Result<PathBuf> {
    let flags = ["-O0", "-fno-global-isel", "-mllvm", "-fast-isel=0"];
    platform.reference_object(&cache::write("signatures.ll", ir)?, &flags)
}

fn half(text: &str, [own, other]: Names) -> String {
    text.replace("OWN_", own).replace("OTHER_", other)
}

/// The seeds that fail with the outside compiler on one side, and `subject` on the other.
fn failures_of(run: &Run, seeds: &[u64], folder: &Path, subject: Maker) -> Result<Vec<(u64, String)>> {
    let platform = run.platform;
    let source = folder.join("signatures.c");
    let text = batch_source(platform, seeds);
    fs::write(&source, &text)?;
    let ir = fs::read_to_string(platform.ir(&source, &["-O2", "-fno-strict-aliasing"])?)?;
    let object = |maker, names| match maker {
        Maker::Tablesmith => by_subject(run, &half(&ir, names), folder),
        Maker::Reference if platform.has_llvm() => by_clang(platform, &half(&ir, names)),
        Maker::OptimisingReference if platform.has_llvm() => {
            platform.reference_object(&cache::write("signatures.ll", &half(&ir, names))?, &["-O2"])
        }
        Maker::Reference | Maker::OptimisingReference => {
            let source = cache::write("signatures.c", &half(&text, names))?;
            platform.reference_object(&source, &["-O1", "-fno-strict-aliasing"])
        }
    };
    let objects = [object(subject, SUBJECT)?, object(Maker::Reference, REFERENCE)?];
    let failures = run_halves(run, objects, seeds.len(), folder)?;
    Ok(failures.into_iter().map(|(index, message)| (seeds[index as usize], message)).collect())
}

/// Runs the two halves against each other, and gives the index and the message of each case that fails.
fn run_halves(run: &Run, objects: [PathBuf; 2], count: usize, folder: &Path) -> Result<Vec<(u64, String)>> {
    let program = run.link(&objects, &runtime_folder().join("signatures.c"), folder)?;
    run.failing_cases(&program, 0..count as u64)
}

fn batch_source(platform: &Platform, seeds: &[u64]) -> String {
    let mut text = format!("#include <stddef.h>\n{}{}", include_str!("../runtime/signatures.h"), types::PRELUDE);
    let vectors = Vector::all(platform);
    text.extend(vectors.iter().flatten().map(|vector| vector.definition()));
    text.extend(seeds.iter().map(|&seed| Signature::draw(platform, &vectors, seed).source()));
    text += "\nconst struct signature OWN_signatures[] = {\n";
    for seed in seeds {
        text += &format!("  {{caller{seed}, leaves{seed}, sizeof leaves{seed} / sizeof(struct leaf), {seed}}},\n");
    }
    text + &format!("}};\nconst unsigned OWN_signature_count = {};\n", seeds.len())
}

/// An argument or a result.
struct Passed {
    /// 0 for the result.
    number: usize,
    ty: Type,
    /// The name of the constant that is its offset in the pools.
    offset: String,
    /// The sender cuts it from eight random bytes, and the receiver widens it again, which shows its upper bits.
    is_widened: bool,
}

impl Passed {
    fn sent(&self) -> String {
        let Passed { ty: Type { name, scalar, .. }, offset, .. } = self;
        match scalar {
            Some(scalar) if self.is_widened && scalar.class != Class::Bool => {
                format!("({name})*(volatile long long *)(sent + {offset})")
            }
            _ => format!("*({name} *)(sent + {offset})"),
        }
    }

    fn receive(&self, value: &str) -> String {
        let name = if self.is_widened { "long long" } else { &self.ty.name };
        format!("  *({name} *)(received + {}) = {value};\n", self.offset)
    }

    fn leaves(&self) -> impl Iterator<Item = String> {
        self.ty.leaves.iter().map(|(offset, scalar)| {
            let kind = match (scalar.class, self.is_widened) {
                (Class::Bool, false) => "BOOL",
                (Class::Bool, true) => "WIDENED_BOOL",
                (Class::Narrow { is_signed: true }, true) => "SIGNED",
                (Class::Narrow { is_signed: false }, true) => "UNSIGNED",
                (Class::LongDouble, _) => "LONG_DOUBLE",
                (Class::Lanes { is_quiet: true, .. }, _) => "QUIET_DOUBLE",
                _ => "BYTES",
            };
            let (size, spare_bits) = match scalar.class {
                Class::Lanes { bits, .. } => (bits.div_ceil(8).to_string(), bits.next_multiple_of(8) - bits),
                _ => (format!("sizeof({})", scalar.name), 0),
            };
            format!("  {{{} + {offset}, {size}, {spare_bits}, {kind}, {}}},\n", self.offset, self.number)
        })
    }
}

struct Signature {
    seed: u64,
    definitions: String,
    /// The attribute that chooses its convention, if any.
    convention: Option<&'static str>,
    result: Option<Passed>,
    arguments: Vec<Passed>,
    /// How many arguments come before the `...`, if it has one.
    named: Option<usize>,
    /// The callee reads on from a copy of its `va_list` at this argument.
    copies_list_at: usize,
    is_indirect: bool,
}

impl Signature {
    fn draw(platform: &Platform, vectors: &[Vec<Vector>], seed: u64) -> Signature {
        let mut types = Types::new(platform, vectors, seed);
        let count = types.rng.usize(1..=MAX_ARGUMENTS);
        let named = types.chance(25).then(|| types.rng.usize(1..=count));
        let passed = |types: &mut Types, number: usize| {
            // `va_start` needs the last named argument to be of a type that is not promoted, too.
            let may_be_promoted = named.is_none_or(|named| number < named);
            // One such vector would have the whole signature left out, so they come seldom.
            let may_be_lost = named.is_none_or(|named| number <= named) || types.chance(5);
            // On MSP430, clang's `va_arg` looks for a structure elsewhere than its callers put it, and crashes on a
            // complex number.
            let takes_scalars_alone = platform.name == "msp430" && named.is_some_and(|named| number > named);
            let is_unfit = |ty: &Type| {
                takes_scalars_alone && ty.scalar.is_none()
                    || !may_be_promoted && ty.scalar.is_some_and(|scalar| scalar.is_promoted)
                    || !may_be_lost && ty.vector.is_some_and(|vector| vector.is_lost_if_unnamed(platform))
            };
            let mut ty = types.any();
            while is_unfit(&ty) {
                ty = types.any();
            }
            let is_narrow = ty.scalar.is_some_and(|scalar| matches!(scalar.class, Class::Bool | Class::Narrow { .. }));
            Passed { number, ty, offset: format!("at{seed}_{number}"), is_widened: is_narrow && types.chance(75) }
        };
        let mut result = types.chance(90).then(|| passed(&mut types, 0));
        if seed.is_multiple_of(VECTOR_RESULT_PERIOD) && !vectors.is_empty() {
            let all = vectors.concat();
            let ty = all[(seed / VECTOR_RESULT_PERIOD % all.len() as u64) as usize].into();
            result = Some(Passed { number: 0, ty, offset: format!("at{seed}_0"), is_widened: false });
        }
        let arguments = (1..=count).map(|number| passed(&mut types, number)).collect();
        let conventions: &[&str] = match (platform.name, named) {
            ("x86_64", Some(_)) => &["ms_abi"],
            ("x86_64", None) => &["ms_abi", "ms_abi", "preserve_most", "preserve_all"],
            ("aarch64", None) => &["preserve_most", "preserve_all"],
            _ => &[],
        };
        let convention = types.rng.choice(conventions).copied().filter(|_| types.chance(12));
        let copies_list_at = types.rng.usize(..count * 2);
        let is_indirect = types.chance(20);
        let definitions = types.definitions;
        Signature { seed, definitions, convention, result, arguments, named, copies_list_at, is_indirect }
    }

    fn source(&self) -> String {
        let seed = self.seed;
        let all = || self.result.iter().chain(&self.arguments);
        let mut text = format!("\n{}enum {{\n", self.definitions);
        let mut next = "0".to_owned();
        for Passed { offset, ty, .. } in all() {
            text += &format!("  {offset} = {next},\n");
            next = format!("{offset} + (sizeof({}) + POOL_ALIGNMENT - 1 & -POOL_ALIGNMENT)", ty.name);
        }
        text += &format!("}};\n_Static_assert({next} <= POOL_BYTES);\nstatic const struct leaf leaves{seed}[] = {{\n");
        text.extend(all().flat_map(Passed::leaves));
        format!("{text}}};\n{};\n{}{}", self.prototype("OTHER"), self.callee(), self.caller())
    }

    fn named_arguments(&self) -> &[Passed] {
        &self.arguments[..self.named.unwrap_or(self.arguments.len())]
    }

    fn prototype(&self, half: &str) -> String {
        let named = self.named_arguments().iter().map(|passed| format!("{} a{}", passed.ty.name, passed.number));
        let parameters: Vec<_> = named.chain(self.named.map(|_| "...".into())).collect();
        let attribute = self.convention.map(|name| format!("__attribute__(({name})) ")).unwrap_or_default();
        let result = self.result.as_ref().map_or("void", |result| &result.ty.name);
        format!("{attribute}{result} {half}_callee{}({})", self.seed, parameters.join(", "))
    }

    fn callee(&self) -> String {
        let mut text = self.prototype("OWN") + " {\n";
        text.extend(self.named_arguments().iter().map(|passed| passed.receive(&format!("a{}", passed.number))));
        if let Some(named) = self.named {
            let va = if self.convention == Some("ms_abi") { "__builtin_ms_va" } else { "__builtin_va" };
            text += &format!("  {va}_list list, copy;\n  {va}_start(list, a{named});\n");
            let mut list = "list";
            for passed in &self.arguments[named..] {
                if passed.number == self.copies_list_at {
                    text += &format!("  {va}_copy(copy, list);\n  {va}_end(list);\n");
                    list = "copy";
                }
                text += &passed.receive(&format!("__builtin_va_arg({list}, {})", passed.ty.name));
            }
            text += &format!("  {va}_end({list});\n");
        }
        text.extend(self.result.iter().map(|result| format!("  return {};\n", result.sent())));
        text + "}\n"
    }

    fn caller(&self) -> String {
        let seed = self.seed;
        let arguments = self.arguments.iter().map(Passed::sent).collect::<Vec<_>>();
        let qualifier = if self.is_indirect { "volatile" } else { "const" };
        let callee = format!("  typeof(OTHER_callee{seed}) *{qualifier} callee = OTHER_callee{seed};\n");
        let call = format!("callee({})", arguments.join(", "));
        let statement = self.result.as_ref().map_or_else(|| format!("  {call};\n"), |result| result.receive(&call));
        format!("static void caller{seed}(void) {{\n{callee}{statement}}}\n")
    }
}
