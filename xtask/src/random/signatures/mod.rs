//! Random C signatures, with Tablesmith on one side of each call and clang on the other.
//!
//! A batch is one C file with a caller and a callee for each signature. Its IR is compiled twice, under two sets of
//! names, and each copy's callers call the other's callees.

mod types;

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use super::run::{Run, Tally, runtime_folder};
use crate::cache;
use crate::platform::Platform;
use types::{Class, Type, Types};

/// The cases of one program, which share the cost of clang, the linker and qemu.
const BATCH: u64 = 100;
const MAX_ARGUMENTS: usize = 20;

/// Checks the signature of each seed, both ways round.
pub fn check(run: &Run, seeds: Range<u64>) -> Tally {
    run.in_batches(seeds, BATCH, |seeds, folder| check_batch(run, seeds, folder))
}

fn check_batch(run: &Run, seeds: Range<u64>, folder: &Path) -> Result<Tally> {
    let source = folder.join("signatures.c");
    fs::write(&source, batch_source(run.platform, seeds.clone()))?;
    let ir = fs::read_to_string(run.platform.ir(&source, &["-O2", "-fno-strict-aliasing"])?)?;
    let half =
        |own: &str, other: &str| ir.replace("@OWN_", &format!("@{own}_")).replace("@OTHER_", &format!("@{other}_"));
    let by_clang = |ir: &str| run.platform.reference_object(&cache::write("signatures.ll", ir)?, &["-O1"]);
    let subject = half("subject", "reference");
    let subject_file = folder.join("subject.ll");
    fs::write(&subject_file, &subject)?;
    let reference = by_clang(&half("reference", "subject"))?;
    let failures_with = |object| {
        let program = run.link(&[object, reference.clone()], &runtime_folder().join("signatures.c"), folder)?;
        run.failing_cases(&program, seeds.clone())
    };
    let mut failures = failures_with(run.compile(&subject_file, folder)?)?;
    let mut left_out = Vec::new();
    if !failures.is_empty() {
        let of_clang = failures_with(by_clang(&subject)?)?;
        let is_excused = |failure: &mut (u64, String)| of_clang.iter().any(|other| other.0 == failure.0);
        left_out.extend(failures.extract_if(.., is_excused).map(|failure| failure.0));
    }
    Ok(Tally::new(seeds, failures, left_out))
}

fn batch_source(platform: &Platform, seeds: Range<u64>) -> String {
    let mut text = format!("#include <stddef.h>\n{}{}", include_str!("../runtime/signatures.h"), types::PRELUDE);
    text.extend(seeds.clone().map(|seed| Signature::draw(platform, seed).source()));
    text += "\nconst struct signature OWN_signatures[] = {\n";
    for seed in seeds.clone() {
        text += &format!("  {{caller{seed}, leaves{seed}, sizeof leaves{seed} / sizeof(struct leaf), {seed}}},\n");
    }
    text + &format!("}};\nconst unsigned OWN_signature_count = {};\n", seeds.count())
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
                _ => "BYTES",
            };
            format!("  {{{} + {offset}, sizeof({}), {kind}, {}}},\n", self.offset, scalar.name, self.number)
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
    fn draw(platform: &Platform, seed: u64) -> Signature {
        let mut types = Types::new(platform, seed);
        let count = types.rng.usize(1..=MAX_ARGUMENTS);
        let named = types.chance(25).then(|| types.rng.usize(1..=count));
        let passed = |types: &mut Types, number: usize| {
            // `va_start` needs the last named argument to be of a type that is not promoted, too.
            let may_be_promoted = named.is_none_or(|named| number < named);
            let mut ty = types.any();
            while !may_be_promoted && ty.scalar.is_some_and(|scalar| scalar.is_promoted) {
                ty = types.any();
            }
            let is_narrow = ty.scalar.is_some_and(|scalar| matches!(scalar.class, Class::Bool | Class::Narrow { .. }));
            Passed { number, ty, offset: format!("at{seed}_{number}"), is_widened: is_narrow && types.chance(75) }
        };
        let result = types.chance(90).then(|| passed(&mut types, 0));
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
            next = format!("{offset} + (sizeof({}) + 63 & -64)", ty.name);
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
