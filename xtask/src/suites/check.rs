//! One check of a suite, and how a selection of them is run.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::compiler::Compiler;
use crate::parallel;
use crate::platform::Platform;

/// How a check ends when it finds no fault.
pub enum Verdict {
    Passed,
    /// The input cannot tell, for the reason given.
    Skipped(String),
}

type Body = dyn Fn(&Compiler) -> Result<Verdict> + Send + Sync;

pub struct Check {
    name: String,
    platform: &'static Platform,
    body: Box<Body>,
    /// Why the platform cannot have it.
    left_out: Option<&'static str>,
}

impl Check {
    pub(super) fn new(
        platform: &'static Platform,
        name: &str,
        body: impl Fn(&Compiler) -> Result<Verdict> + Send + Sync + 'static,
    ) -> Check {
        Check { name: format!("{}::{name}", platform.name), platform, body: Box::new(body), left_out: None }
    }

    /// A check that cannot be skipped.
    pub(super) fn strict(
        platform: &'static Platform,
        name: &str,
        body: impl Fn(&Compiler) -> Result<()> + Send + Sync + 'static,
    ) -> Check {
        Check::new(platform, name, move |compiler| body(compiler).map(|()| Verdict::Passed))
    }

    /// A check that the platform cannot have, so that the tally says why.
    pub(super) fn left_out(platform: &'static Platform, name: &str, reason: &'static str) -> Check {
        Check::strict(platform, name, |_| Ok(())).unless(Some(reason))
    }

    /// Leaves it out if there is a reason.
    pub(super) fn unless(self, reason: Option<&'static str>) -> Check {
        Check { left_out: self.left_out.or(reason), ..self }
    }

    pub fn why_left_out(&self) -> Option<&'static str> {
        self.left_out
    }

    pub fn name(&self) -> &str {
        &self.name
    }
}

/// Which checks of a suite to run.
#[derive(clap::Args)]
pub struct Selection {
    /// Only the checks whose names contain one of these.
    filters: Vec<String>,
    /// Only this target. May be repeated.
    #[arg(long = "target", value_name = "NAME")]
    targets: Vec<String>,
    /// Only every Nth check.
    #[arg(long, value_name = "N", default_value = "1")]
    every: std::num::NonZero<usize>,
    /// Prints the checks' names, and runs nothing.
    #[arg(long)]
    list: bool,
    /// Also names each check that is skipped.
    #[arg(long)]
    verbose: bool,
}

impl Selection {
    /// Runs the chosen part of the suite that gives these checks for each target.
    pub fn run(&self, suite: impl Fn(&'static Platform) -> Result<Vec<Check>>) -> Result<()> {
        let compiler = Compiler::release()?;
        let is_chosen =
            |check: &Check| self.filters.is_empty() || self.filters.iter().any(|part| check.name.contains(part));
        let mut checks = Vec::new();
        for platform in compiler.platforms(&self.targets)? {
            checks.extend(suite(platform)?.into_iter().filter(is_chosen).step_by(self.every.get()));
        }
        if self.list {
            checks.iter().for_each(|check| println!("{}", check.name));
            return Ok(());
        }
        println!("{}", run(&compiler, &checks, self.verbose)?);
        Ok(())
    }
}

/// Runs checks, prints each failure as it comes, and gives a tally. It is an error if any fails, or none passes.
pub fn run(compiler: &Compiler, checks: &[Check], names_skipped: bool) -> Result<String> {
    let verdicts = parallel::map(checks, |check| {
        let verdict =
            check.left_out.map_or_else(|| (check.body)(compiler), |reason| Ok(Verdict::Skipped(reason.into())));
        match &verdict {
            Ok(Verdict::Skipped(reason)) if names_skipped => eprintln!("skipped {}: {reason}", check.name),
            Err(error) => eprintln!("FAILED {}: {error:#}", check.name),
            Ok(_) => {}
        }
        verdict
    });
    let mut counts = BTreeMap::<_, usize>::new();
    for (check, verdict) in checks.iter().zip(&verdicts) {
        let ending = match verdict {
            Ok(Verdict::Passed) => "passed".to_owned(),
            Ok(Verdict::Skipped(reason)) => format!("skipped: {reason}"),
            Err(_) => "FAILED".to_owned(),
        };
        *counts.entry((check.platform.name, ending)).or_default() += 1;
    }
    let lines: Vec<_> =
        counts.iter().map(|((target, ending), count)| format!("{target:8}{count:6} {ending}")).collect();
    let tally = lines.join("\n");
    ensure!(verdicts.iter().all(Result::is_ok), "some checks failed\n{tally}");
    let has_passed = verdicts.iter().any(|verdict| matches!(verdict, Ok(Verdict::Passed)));
    let is_left_out = !checks.is_empty() && checks.iter().all(|check| check.left_out.is_some());
    ensure!(has_passed || is_left_out, "no check passed\n{tally}");
    Ok(tally)
}

/// A name for clang's options, such as `O2-g`.
pub(super) fn label(options: &[&str]) -> String {
    options.concat().trim_start_matches('-').to_owned()
}
