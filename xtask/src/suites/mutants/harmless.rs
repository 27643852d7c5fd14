//! Tells the faults that change no behaviour from those that have been missed. Only those that nothing finds come here.

use anyhow::Result;
use regex_lite::Regex;

use super::faults::Kind;
use super::nursery::{Mutant, errors};

/// Numbers that are the author's to choose, each by the text before it. Any that the checks take gives right programs.
const CHOICES: [(&str, &str); 4] = [
    (r"\b(Imm|Picks)<[^>]*$|\bPredicate = ", "the immediate matches other numbers, and no pattern is wrong for them"),
    (r"\bExamples = ", "it is another example"),
    (r"\b(SingleStepLimit|ScratchFrom) = ", "frames change their steps at another size"),
    (r"\bImageBase = ", "programs lie at another address"),
];

/// A meaning is taken to be the same if the processor agrees with it on the inputs of these seeds too.
const OTHER_SEEDS: [&str; 3] = ["--seed=2", "--seed=3", "--seed=4"];

/// The generated Rust without its table of meanings, and that table.
fn split_meanings(rust: &str) -> (String, &str) {
    let Some((before, rest)) = rust.split_once("static DOES") else { return (rust.to_owned(), "") };
    let (table, after) = rest.split_once("static FILLS").unwrap_or((rest, ""));
    (format!("{before}{after}"), table)
}

/// Whether the probes have run all the meanings that have changed, and go on agreeing.
fn are_probed(mutant: &Mutant<'_>, table: &str, sound_table: &str, summary: &str) -> Result<bool> {
    let place = Regex::new(r"\w+\.td:\d+")?;
    // A comment with its line starts each entry.
    let changed = table.split("// ").filter(|entry| !sound_table.contains(entry));
    let mut lines = changed.filter_map(|entry| place.find_iter(entry.lines().next()?).last());
    if lines.any(|line| summary.contains(&format!("{}: meaning of", line.as_str()))) {
        return Ok(false);
    }
    for seed in OTHER_SEEDS {
        if errors(&mutant.conform(&["--only=meaning of", seed])?).is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Why a fault changes no behaviour, if that is known. `summary` is that of a `conform` which has passed.
pub fn reason(mutant: &Mutant<'_>, summary: &str) -> Result<Option<&'static str>> {
    let fault = mutant.fault;
    let (rest, table) = split_meanings(&mutant.generated.rust);
    let (sound_rest, sound_table) = split_meanings(&mutant.sound.rust);
    if table != sound_table {
        let is_same = rest == sound_rest && are_probed(mutant, table, sound_table, summary)?;
        return Ok(is_same.then_some("only a meaning is spelt otherwise, and the processor agrees with both"));
    }
    let may_be_pattern = fault.kind != Kind::OpcodeBit || fault.is_in_pattern()?;
    if may_be_pattern && mutant.proves(&format!("{}:{}", fault.file_name(), fault.lines()?.start()))? {
        return Ok(Some("the pattern is proved with the fault too"));
    }
    let before = fault.text_before()?;
    for (text, reason) in CHOICES {
        if Regex::new(text)?.is_match(&before) {
            return Ok(Some(reason));
        }
    }
    Ok(None)
}
