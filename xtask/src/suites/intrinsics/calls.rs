//! Writes the C that calls some intrinsics. clang's own messages tell the ranges of immediates, and what a processor
//! lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::groups::{Group, folder};
use super::headers::{self, Intrinsic, LeftOut, Parameter};
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::{Rng, cache};

/// No immediate takes this.
const TOO_LARGE: i64 = 99_999;
/// How many values are tried of an immediate that has too many to try all.
const MOST_PICKS: usize = 8;
/// A count that is no immediate is tried as these constants too, which clang compiles in other ways.
const CONSTANT_COUNTS: [i64; 3] = [1, 13, 70];

pub struct Unit {
    pub source: PathBuf,
    pub intrinsics: usize,
    pub calls: usize,
    pub left_out: Vec<LeftOut>,
}

/// One use of an intrinsic.
struct Call<'a> {
    intrinsic: &'a Intrinsic,
    /// By the places of their parameters.
    constants: BTreeMap<usize, i64>,
}

impl Call<'_> {
    fn title(&self) -> String {
        let constants: Vec<_> = self.constants.values().map(i64::to_string).collect();
        let name = &self.intrinsic.name;
        if constants.is_empty() { name.clone() } else { format!("{name}({})", constants.join(",")) }
    }

    /// A function on one line. `calls.h` has the macros.
    fn function(&self, number: usize) -> String {
        let Intrinsic { name, callee, result, parameters } = self.intrinsic;
        let argument = |(place, parameter): (usize, &Parameter)| match parameter {
            _ if let Some(constant) = self.constants.get(&place) => constant.to_string(),
            // The indices must lead into the memory that there is.
            Parameter::Value(ty, own) if name.contains("gather") && own == "i" => {
                let mask = if name.contains("i32gather") { "0xf0000000f" } else { "0xf" };
                format!("((IN({ty}, {place}) & {mask}) - 8)")
            }
            Parameter::Value(ty, _) => format!("IN({ty}, {place})"),
            _ => format!("POINTER({})", parameters[..place].iter().filter(|&each| *each == Parameter::Pointer).count()),
        };
        let arguments: Vec<_> = parameters.iter().enumerate().map(argument).collect();
        let target = if result == "void" { String::new() } else { format!("OUT({result}) = ") };
        format!("FUNCTION(call_{number}_{name}) {{ {target}{callee}({}); }}", arguments.join(", "))
    }

    /// Its line of the table.
    fn entry(&self, number: usize) -> String {
        let Intrinsic { name, result, parameters, .. } = self.intrinsic;
        let float_bytes = match &**result {
            "double" | "__m128d" | "__m256d" => 8,
            "float" | "__m128" | "__m256" => 4,
            _ => [2, 4, 8].into_iter().find(|bytes| result.starts_with(&format!("float{}", 8 * bytes))).unwrap_or(0),
        };
        let has_pointer = u8::from(parameters.contains(&Parameter::Pointer));
        format!("{{\"{}\", call_{number}_{name}, {}, {float_bytes}, {has_pointer}}},", self.title(), parameters.len())
    }
}

/// A translation unit, in which the function of call n is on line n + 1 of `calls`.
fn source(group: &Group, calls: &[Call<'_>]) -> Result<PathBuf> {
    let mut text = headers::includes(group)? + &fs::read_to_string(folder().join("calls.h"))? + "#line 1 \"calls\"\n";
    for (number, call) in calls.iter().enumerate() {
        writeln!(text, "{}", call.function(number))?;
    }
    text += "const struct call calls[] = {\n";
    for (number, call) in calls.iter().enumerate() {
        writeln!(text, "{}", call.entry(number))?;
    }
    cache::write(&format!("{}.c", group.name), &(text + "{0}};\n"))
}

/// The errors that clang finds in each call.
fn errors(platform: &Platform, group: &Group, calls: &[Call<'_>], mode: &[&str]) -> Result<Vec<Vec<String>>> {
    let source = source(group, calls)?;
    let messages = cache::text("errors", (platform.triple, &source, group.flags, mode), || {
        let mut clang = platform.clang()?;
        let outcome = clang.args(group.flags).args(mode).arg("-ferror-limit=0").arg(&source).outcome()?;
        if outcome.status.code() == Some(1) { Ok(outcome.stderr) } else { outcome.success().map(|_| String::new()) }
    })?;
    let mut errors = vec![Vec::new(); calls.len()];
    for (place, message) in messages.lines().filter_map(|line| line.split_once(": error: ")) {
        let line = place.strip_prefix("calls:").and_then(|rest| rest.split(':').next()?.parse::<usize>().ok());
        match line.and_then(|line| errors.get_mut(line - 1)) {
            Some(own) => own.push(message.to_owned()),
            None => bail!("{}: {place}: {message}", source.display()),
        }
    }
    Ok(errors)
}

/// The values to try of an immediate, from what clang says of one that is too large.
fn values(group: &Group, messages: &[String], random: &mut Rng) -> Vec<i64> {
    if messages.iter().any(|message| message.contains("must be 1, 2, 4, or 8")) {
        return vec![1, 2, 4, 8];
    }
    let range = |message: &String| {
        let (least, greatest) = message.split_once("valid range [")?.1.split_once(']')?.0.split_once(", ")?;
        Some((least.parse::<i64>().ok()?, greatest.parse::<i64>().ok()?))
    };
    let common = messages.iter().filter_map(range).reduce(|a, b| (a.0.max(b.0), a.1.min(b.1)));
    // A macro that takes any number uses its low bits.
    let (least, greatest) = common.unwrap_or((0, u8::MAX.into()));
    if greatest - least < group.values as i64 {
        return (least..=greatest).collect();
    }
    let mut picks = BTreeSet::from([least, greatest]);
    while picks.len() < group.values.min(MOST_PICKS) {
        // Counts of bytes and of bits are mostly small.
        let end = if picks.len() % 2 == 0 { greatest } else { greatest.min(least + group.values.max(16) as i64 / 2) };
        picks.insert(random.i64(least..=end));
    }
    picks.into_iter().collect()
}

fn immediates(intrinsic: &Intrinsic) -> impl Iterator<Item = usize> {
    (0..).zip(&intrinsic.parameters).filter(|(_, own)| **own == Parameter::Immediate).map(|(place, _)| place)
}

/// The calls of some intrinsics, with several values of each immediate.
fn all_calls<'a>(platform: &Platform, group: &Group, intrinsics: &'a [Intrinsic]) -> Result<Vec<Call<'a>>> {
    let mut probes = Vec::new();
    for intrinsic in intrinsics {
        for probed in immediates(intrinsic) {
            let constant = |place| (place, if place == probed { TOO_LARGE } else { 0 });
            probes.push(Call { intrinsic, constants: immediates(intrinsic).map(constant).collect() });
        }
    }
    let mut messages = errors(platform, group, &probes, &["-fsyntax-only"])?.into_iter();
    let mut random = Rng::with_seed(1);
    let mut calls = Vec::new();
    for intrinsic in intrinsics {
        let each =
            immediates(intrinsic).zip(&mut messages).map(|(place, said)| (place, values(group, &said, &mut random)));
        let each: Vec<_> = each.collect();
        for turn in 0..each.iter().map(|(_, values)| values.len()).max().unwrap_or(1) {
            // Two immediates do not go in step.
            let pick =
                |(ahead, (place, values)): (usize, &(usize, Vec<i64>))| (*place, values[(turn + ahead) % values.len()]);
            calls.push(Call { intrinsic, constants: each.iter().enumerate().map(pick).collect() });
        }
        if let [_, Parameter::Value(ty, own)] = &intrinsic.parameters[..]
            && ty == "int"
            && own == "__count"
        {
            calls.extend(CONSTANT_COUNTS.map(|count| Call { intrinsic, constants: [(1, count)].into() }));
        }
    }
    Ok(calls)
}

pub fn unit(platform: &Platform, group: &Group, intrinsics: &[Intrinsic]) -> Result<Unit> {
    let all = all_calls(platform, group, intrinsics)?;
    let errors =
        errors(platform, group, &all, &["-Xclang", "-emit-llvm-only", "-Xclang", "-disable-llvm-passes", "-c"])?;
    let mut calls = Vec::new();
    let mut lacking = Vec::new();
    for (call, errors) in all.into_iter().zip(errors) {
        let Some(error) = errors.first() else {
            calls.push(call);
            continue;
        };
        let Some((_, feature)) = error.split_once(" target feature ") else { bail!("{}: {error}", call.title()) };
        let feature = feature.split(", ").next().unwrap_or(feature).replace('\'', "").replace(",neon", "");
        lacking.push((call, format!("they need `{}`", feature.trim_start_matches("neon,"))));
    }
    let called: BTreeSet<_> = calls.iter().map(|call| &call.intrinsic.name).collect();
    let name = |call: &Call<'_>| {
        if called.contains(&call.intrinsic.name) { call.title() } else { call.intrinsic.name.clone() }
    };
    let left_out: BTreeMap<_, _> = lacking.into_iter().map(|(call, reason)| (name(&call), reason)).collect();
    Ok(Unit {
        source: source(group, &calls)?,
        intrinsics: called.len(),
        calls: calls.len(),
        left_out: left_out.into_iter().map(|(name, reason)| LeftOut { name, reason }).collect(),
    })
}
