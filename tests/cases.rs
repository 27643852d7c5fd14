//! The self-checking programs and scripts in `cases/`, on each target that they apply to.
//! `cases/README.md` has the rules.

mod common;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use xtask::process::{BRIEF_SECONDS, limited};
use xtask::sources::{files, stem};
use xtask::suites::{Verdict, bitcode};
use xtask::trials::{self, Trial, leave_out_if, trial};
use xtask::{CommandExt, Platform, Result, bail, root};

#[derive(Clone)]
struct Case {
    path: PathBuf,
    text: String,
    link_flags: &'static [&'static str],
}

impl Case {
    /// The words of the comment that starts with `key:`.
    fn setting(&self, key: &str) -> Option<Vec<&str>> {
        let mut comments = self.text.lines().filter_map(|line| line.strip_prefix("// ").or(line.strip_prefix("; ")));
        comments.find_map(|comment| Some(comment.strip_prefix(key)?.strip_prefix(':')?.split_whitespace().collect()))
    }

    fn applies_to(&self, platform: &Platform) -> bool {
        self.setting("targets").is_none_or(|names| names.contains(&platform.name))
    }

    /// Leaves it out if the platform lacks something that it needs.
    fn require_needs(&self, platform: &Platform) -> Result<()> {
        for need in self.setting("needs").unwrap_or_default() {
            let lacks = match need {
                "little-endian" => platform.is_big_endian,
                "32-bit-registers" | "megabytes" => platform.is_tiny(),
                "fp128" => platform.is_bare(),
                "odd-vectors" => platform.is_bare() && platform.name != "thumbv6m",
                _ => bail!("`{need}` is no need that cases/README.md lists"),
            };
            leave_out_if(lacks, &format!("it needs {need}"))?;
        }
        Ok(())
    }

    fn clang_flags<'a>(&'a self, more: &[&'a str]) -> Vec<&'a str> {
        [&["-O2"], &self.setting("cflags").unwrap_or_default()[..], more].concat()
    }

    /// Tablesmith compiles one half of the C, and clang the other.
    fn check_halves(&self, platform: &Platform, ours: &str, theirs: &str) -> Result<()> {
        self.require_needs(platform)?;
        let other_half = platform.reference_object(&self.path, &self.clang_flags(&[theirs]))?;
        self.check_ir(platform, &platform.ir(&self.path, &self.clang_flags(&[ours]))?, Some(other_half))
    }

    /// Tablesmith compiles the whole file, and clang the driver, if there is one.
    fn check_whole(&self, platform: &Platform) -> Result<()> {
        self.require_needs(platform)?;
        let flags = self.clang_flags(&[]);
        let driver = self.path.with_extension("driver.c");
        let driver = driver.exists().then(|| platform.reference_object(&driver, &flags)).transpose()?;
        self.check_ir(platform, &self.ir(platform, &[])?, driver)
    }

    /// The IR of the case. For C it is made with these flags, which come after `-O2`.
    fn ir(&self, platform: &Platform, flags: &[&str]) -> Result<PathBuf> {
        let is_ir = self.path.extension().is_some_and(|extension| extension == "ll");
        if is_ir { Ok(self.path.clone()) } else { platform.ir(&self.path, &self.clang_flags(flags)) }
    }

    /// Compiles IR to a file of this name, which clang assembles if it is text.
    fn check_assembly(&self, platform: &Platform, flags: &[&str], output: &str) -> Result<()> {
        self.require_needs(platform)?;
        let scratch = tempfile::tempdir()?;
        let object = common::compiler().object(platform, &self.ir(platform, flags)?, &scratch.path().join(output))?;
        platform
            .link_and_run(&[object], &self.setting("ldflags").unwrap_or_default(), BRIEF_SECONDS)?
            .success()
            .map(drop)
    }

    fn check_as_bitcode(&self, platform: &Platform, flags: &[&str]) -> Result<()> {
        self.require_needs(platform)?;
        match bitcode::compare(&common::compiler(), platform, &self.ir(platform, flags)?)? {
            Verdict::Passed => Ok(()),
            Verdict::Skipped(reason) => bail!(reason),
        }
    }

    fn check_in_memory(&self, platform: &Platform) -> Result<()> {
        common::compiler().command().args(["run", "--verify"]).arg(self.ir(platform, &[])?).run()
    }

    fn check_ir(&self, platform: &Platform, ir: &Path, partner: Option<PathBuf>) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let object = common::compiler().object(platform, ir, &scratch.path().join("case.o"))?;
        let objects: Vec<_> = partner.into_iter().chain([object]).collect();
        let flags = [self.link_flags, &self.setting("ldflags").unwrap_or_default()].concat();
        platform.link_and_run(&objects, &flags, BRIEF_SECONDS)?.success().map(drop)
    }
}

/// Each way in which a case of inline assembly is built.
fn assembly_trials(name: &str, case: &Case, platform: &'static Platform) -> Vec<Trial> {
    type Form = fn(&Case, &Platform) -> Result<()>;
    let forms: [(&str, Form); _] = [
        ("object", |case, platform| case.check_assembly(platform, &[], "case.o")),
        ("unoptimised", |case, platform| case.check_assembly(platform, &["-O0", "-g"], "case.o")),
        ("text", |case, platform| case.check_assembly(platform, &["-g"], "case.s")),
        ("memory", Case::check_in_memory),
    ];
    let forms = forms.into_iter().filter(|(form, _)| *form != "memory" || platform.is_host());
    let make = |(form, check): (&str, Form)| {
        let case = case.clone();
        trial(format!("{name}::{form}"), move || check(&case, platform))
    };
    forms.map(make).collect()
}

/// Runs a script in an empty folder.
fn check_script(script: &Path) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut bash = limited("bash", BRIEF_SECONDS);
    bash.arg(script).current_dir(&scratch).env("TABLESMITH", common::compiler().path()).run()
}

fn main() -> Result<ExitCode> {
    let platforms = common::platforms()?;
    let mut all = Vec::new();
    for (folder, link_flags) in [("abi", &[][..]), ("run", &[]), ("assembly", &[]), ("stackmap", &["-no-pie"])] {
        let cases = root().join("tests/cases").join(folder);
        let paths = [files(&cases, ".c")?, files(&cases, ".ll")?].concat();
        for path in paths.into_iter().filter(|path| !stem(path).ends_with(".driver")) {
            let case = Case { text: fs::read_to_string(&path)?, path, link_flags };
            // Reading is the same on all targets, so one will do.
            let own = platforms.iter().filter(|platform| case.applies_to(platform));
            if let Some(&platform) = own.min_by_key(|platform| !platform.is_host()) {
                let name = format!("{}::{folder}::{}::bitcode", platform.name, stem(&case.path));
                let flags = if folder == "abi" { &["-DCALLEE=0"][..] } else { &[] };
                let case = case.clone();
                all.push(trial(name, move || case.check_as_bitcode(platform, flags)));
            }
            for &platform in platforms.iter().filter(|platform| case.applies_to(platform)) {
                let name = format!("{}::{folder}::{}", platform.name, stem(&case.path));
                let case = case.clone();
                if folder == "abi" {
                    let caller = "-DCALLEE=0";
                    let callee = "-DCALLEE=1";
                    let copy = case.clone();
                    all.push(trial(format!("{name}::caller"), move || copy.check_halves(platform, caller, callee)));
                    all.push(trial(format!("{name}::callee"), move || case.check_halves(platform, callee, caller)));
                } else if folder == "assembly" {
                    all.extend(assembly_trials(&name, &case, platform));
                } else {
                    all.push(trial(name, move || case.check_whole(platform)));
                }
            }
        }
    }
    for script in files(&root().join("tests/cases/script"), ".sh")? {
        all.push(trial(format!("script::{}", stem(&script)), move || check_script(&script)));
    }
    trials::run(all)
}
