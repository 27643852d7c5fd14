//! No flag of clang is ignored in silence by `tablesmith cc`.
//!
//! In go the flags of `clang-22 --help`. Where one changes clang's object for the probe, it must change ours, or be
//! refused or warned of, or be listed as harmless in `docs/limits.md`.

mod harmless;
mod probe;
mod spellings;

use anyhow::{Result, bail, ensure};
use std::sync::Arc;

use super::check::{Check, Verdict};
use crate::compiler::Compiler;
use crate::platform::Platform;
use harmless::Harmless;
use probe::Probe;

/// One flag for each way in which a check can pass, and those that builds use most.
const SAMPLE: [&str; 8] = [
    "-ffunction-sections",
    "-fdata-sections",
    "-fno-unique-section-names",
    "-fno-zero-initialized-in-bss",
    "-femulated-tls",
    "-fno-addrsig",
    "-fno-jump-tables",
    "-gz=zlib",
];

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    checks_of(platform, spellings::all()?)
}

pub fn sample(platform: &'static Platform) -> Result<Vec<Check>> {
    checks_of(platform, SAMPLE.map(str::to_owned).into())
}

fn checks_of(platform: &'static Platform, flags: Vec<String>) -> Result<Vec<Check>> {
    if !platform.has_llvm() {
        return Ok(vec![Check::left_out(platform, "flags", "clang makes no object to compare with")]);
    }
    let shared = Arc::new((Probe::new(platform)?, Harmless::read()?));
    let check = |flag: String| {
        let shared = shared.clone();
        Check::new(platform, &flag.clone(), move |compiler| check(compiler, &shared.0, &shared.1, &flag))
    };
    Ok(flags.into_iter().map(check).collect())
}

fn check(compiler: &Compiler, probe: &Probe, harmless: &Harmless, flag: &str) -> Result<Verdict> {
    let skipped = |reason: &str| Ok(Verdict::Skipped(reason.to_owned()));
    let setting = spellings::setting(flag);
    let flagged = format!("{setting} {flag}");
    let Some(job) = probe.job(&flagged)? else { return skipped("clang rejects it, or makes no object") };
    let Some(usual_job) = probe.job(setting)? else { bail!("clang rejects `{setting}`") };
    if job == usual_job {
        return skipped("it does not reach clang's compiler");
    }
    let Some(theirs) = probe.their_object(&flagged)? else { return skipped("clang rejects it, or makes no object") };
    if Some(theirs) == probe.their_object(setting)? {
        return skipped("it does not change clang's object");
    }

    let (outcome, ours) = probe.our_object(compiler, &flagged)?;
    let says = &outcome.stderr;
    if outcome.status.code() == Some(1) {
        ensure!(!says.contains("internal error"), "{says}");
        ensure!(
            flag.split(' ').any(|word| says.contains(word)) || says.starts_with("probe.c:"),
            "the refusal has no flag and no place: {says}"
        );
        return Ok(Verdict::Passed);
    }
    let is_warned_of = says.contains("warning");
    outcome.success()?;
    let changed: Vec<_> = job.symmetric_difference(&usual_job).collect();
    let is_harmless = harmless.has(flag) || changed.iter().all(|flag| harmless.has(flag));
    ensure!(
        is_warned_of || is_harmless || ours != probe.our_usual_object(compiler, setting)?,
        "it is ignored in silence, and `clang -cc1` differs in {changed:?}"
    );
    Ok(Verdict::Passed)
}
