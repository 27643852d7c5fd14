//! gdb prints the frames and the variables of a program as it does for LLVM's code.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::session;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::programs::{Library, Program, link_ir};
use crate::suites::check::Check;
use crate::suites::languages::{rust_ir, rust_library_flags};
use crate::{cache, parallel};

/// Nothing that Lua does may depend on an address outside its heap, and each call must keep its frame.
const REPEATABLE: [&str; 5] =
    ["-g", "-Dluai_makeseed(L)=0", "-DSTRCACHE_N=1", "-DSTRCACHE_M=1", "-fno-optimize-sibling-calls"];

/// At -O2, at least so many values must be there for each that clang's build has.
const LEAST_SHARE: f64 = 0.9;

/// What `frames.py` has printed for each scalar.
type Values = BTreeMap<String, String>;

const ABSENT: &str = "?";

pub fn checks(platform: &'static Platform) -> Vec<Check> {
    let obstacle = session::obstacle(platform);
    let off_host = (!platform.is_host()).then_some("it runs on the host");
    let without_glibc = (!platform.has_glibc()).then_some("the library of C++ comes with glibc");
    let mut checks = Vec::new();
    for (form, extension) in [("object", "o"), ("assembly", "s")] {
        for (source, reason) in [("types.c", None), ("types.cpp", without_glibc), ("types.rs", off_host)] {
            let check = move |compiler: &Compiler| small(compiler, platform, source, extension);
            checks
                .push(Check::strict(platform, &format!("values::{source}::{form}"), check).unless(obstacle.or(reason)));
        }
    }
    let unoptimised = Check::strict(platform, "values::lua::O0", |compiler| unoptimised_lua(compiler, platform));
    let optimised = Check::strict(platform, "values::lua::O2", |compiler| optimised_lua(compiler, platform));
    checks.extend([unoptimised.unless(off_host), optimised.unless(off_host)]);
    checks
}

/// A program, and how it is looked at.
struct Subject<'a> {
    platform: &'a Platform,
    ir: PathBuf,
    libraries: Vec<String>,
    is_thorough: bool,
}

impl Subject<'_> {
    fn session(&self, object: &Path) -> Result<String> {
        let scratch = tempfile::tempdir()?;
        let executable = scratch.path().join("program");
        self.platform.link(&[object], &self.libraries.iter().map(String::as_str).collect::<Vec<_>>(), &executable)?;
        session::gdb(self.platform, &executable, "frames.py", if self.is_thorough { "True" } else { "False" })
    }

    fn own(&self, compiler: &Compiler, extension: &str) -> Result<Values> {
        let scratch = tempfile::tempdir()?;
        let object =
            compiler.object(self.platform, &self.ir, &scratch.path().join("main").with_extension(extension))?;
        values(&self.session(&object)?)
    }

    /// Those for LLVM's code from the same IR.
    fn reference(&self, level: &str) -> Result<Values> {
        let object = self.platform.reference_object(&self.ir, &[level, "-Xclang", "-disable-llvm-passes"])?;
        let key = (&object, cache::digest(&session::file("frames.py"))?);
        values(&cache::text("frames", key, || self.session(&object))?)
    }
}

fn values(printed: &str) -> Result<Values> {
    let pairs = printed.lines().filter_map(|line| line.strip_prefix('@')?.split_once('\t'));
    // That buffer holds registers, which differ from build to build.
    let pairs = pairs.filter(|(path, _)| !path.contains("__jmpbuf"));
    let values: Values = pairs.map(|(path, value)| (path.to_owned(), value.to_owned())).collect();
    ensure!(values.get("exit status").is_some_and(|status| status == "0"), "the program has failed\n{printed}");
    ensure!(values.keys().any(|path| path.contains(':')), "gdb has printed no variable");
    Ok(values)
}

fn expect_none(differences: Vec<String>, ir: &Path) -> Result<()> {
    let first = differences[..differences.len().min(12)].join("\n");
    ensure!(differences.is_empty(), "{} values differ for {}\n{first}", differences.len(), ir.display());
    Ok(())
}

/// All must be the same, but that a value may be there where LLVM's code has none.
fn compare(actual: &Values, expected: &Values, ir: &Path) -> Result<()> {
    let differs = |path: &&String| match (actual.get(*path), expected.get(*path)) {
        (Some(actual), Some(expected)) => actual != expected && expected != ABSENT,
        _ => true,
    };
    let paths = expected.keys().chain(actual.keys().filter(|path| !expected.contains_key(*path)));
    let show = |path| format!("{path} is {:?}, not {:?}", actual.get(path), expected.get(path));
    expect_none(paths.filter(differs).map(show).collect(), ir)
}

fn small(compiler: &Compiler, platform: &Platform, name: &str, extension: &str) -> Result<()> {
    let source = session::file(name);
    let (ir, libraries) = match name {
        "types.rs" => (rust_ir(&source, "-g")?, rust_library_flags()?.into()),
        "types.cpp" => (platform.ir(&source, &["-O0", "-g"])?, vec!["-lstdc++".to_owned()]),
        _ => (platform.ir(&source, &["-O0", "-g"])?, Vec::new()),
    };
    let subject = Subject { platform, ir, libraries, is_thorough: true };
    compare(&subject.own(compiler, extension)?, &subject.reference("-O0")?, &subject.ir)
}

fn lua<'a>(platform: &'a Platform, options: &[&str]) -> Result<Subject<'a>> {
    let Library { mut files, flags } = Program::Lua.library()?;
    files.push(session::file("lua.c"));
    let flags: Vec<_> = flags.iter().map(String::as_str).chain(REPEATABLE).chain(options.iter().copied()).collect();
    let modules = parallel::map(&files, |file| platform.ir(file, &flags));
    let ir = link_ir("lua", &modules.into_iter().collect::<Result<Vec<_>>>()?)?;
    Ok(Subject { platform, ir, libraries: Vec::new(), is_thorough: false })
}

fn unoptimised_lua(compiler: &Compiler, platform: &Platform) -> Result<()> {
    let subject = lua(platform, &["-O0", "-ftrivial-auto-var-init=zero"])?;
    let actual = subject.own(compiler, "o")?;
    compare(&actual, &subject.reference("-O0")?, &subject.ir)?;
    ensure!(actual.values().all(|value| value != ABSENT), "some variable cannot be printed");
    eprintln!("Lua at -O0: {} frames and values are as in clang's build", actual.len());
    Ok(())
}

/// The truth is what clang's unoptimised build has at the same call, in the same frame, inlined or not.
///
/// Two such builds that fill new variables differently tell which have never been assigned.
fn optimised_lua(compiler: &Compiler, platform: &Platform) -> Result<()> {
    let mut truth = lua(platform, &["-O0", "-ftrivial-auto-var-init=zero"])?.reference("-O0")?;
    let other = lua(platform, &["-O0", "-ftrivial-auto-var-init=pattern"])?.reference("-O0")?;
    truth.retain(|path, value| other.get(path) == Some(value));
    let subject = lua(platform, &["-O2"])?;
    let actual = subject.own(compiler, "o")?;
    let clang = subject.reference("-O2")?;
    let mut differences = Vec::new();
    for (path, expected) in &truth {
        let shown = actual.get(path);
        let is_right = match expected.rsplit_once(':').filter(|_| !path.contains(':')) {
            // The optimiser drops the line of a call that it has made of several.
            Some((function, _)) if clang.get(path) != Some(expected) => {
                shown.is_some_and(|frame| frame.starts_with(function))
            }
            Some(_) => shown == Some(expected),
            None => shown.is_none_or(|shown| shown == ABSENT || shown == expected),
        };
        if !is_right {
            differences.push(format!("{path} is {shown:?}, not {expected}. clang's build has {:?}", clang.get(path)));
        }
    }
    expect_none(differences, &subject.ir)?;
    let variables = || truth.iter().filter(|(path, _)| path.contains(':'));
    let share = |values: &Values, is_right: bool| {
        let is_counted = |(path, expected): &(&String, &String)| {
            values.get(*path).is_some_and(|shown| shown != ABSENT && (shown == *expected) == is_right)
        };
        100.0 * variables().filter(is_counted).count() as f64 / variables().count() as f64
    };
    eprintln!(
        "Lua at -O2: {:.1}% of {} values are shown, and none wrong. clang's build shows {:.1}%, and {:.1}% more wrong",
        share(&actual, true),
        variables().count(),
        share(&clang, true),
        share(&clang, false),
    );
    ensure!(share(&actual, true) >= LEAST_SHARE * share(&clang, true), "too few values are shown");
    Ok(())
}
