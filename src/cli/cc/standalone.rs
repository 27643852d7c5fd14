//! The link of a program that has no other tools.

use super::call::Call;
use super::job::Job;
use crate::cli::failure::{Failure, Result};
use crate::cli::link::{Link, ONE_DASH};
use crate::cli::runtime;
use clap::{Args, FromArgMatches};
use std::ffi::OsString;
use std::path::Path;
use tablesmith_backend::Target;

/// These ask for what a static executable from our linker cannot be, or are rare spellings of the options below.
#[rustfmt::skip]
const REFUSED: [&str; 13] = [
    "-shared", "--shared", "-pie", "-static-pie", "-r", "-rdynamic", "-rpath", "-fuse-ld", "--ld-path",
    "--entry", "--for-linker", "--force-link", "--library-directory",
];

/// Options of the driver that the linker spells alike. A value may be joined to them.
const PASSED_ON: [&str; 6] = ["-l", "-L", "-T", "-e", "-u", "-z"];
/// Others that start as those do.
const NOT_PASSED_ON: [&str; 3] = ["-emit-", "-undef", "-unwindlib"];

/// Refuses what would be dropped from a link in silence.
pub(super) fn check(call: &Call) -> Result {
    let is_refused = |text: &String| text.split(['=', ' ']).next().is_some_and(|name| REFUSED.contains(&name));
    match call.arguments().map(|argument| argument.text()).find(is_refused) {
        Some(flag) => Err(Failure::input(format!(
            "`{flag}` is not supported with `--standalone`, which makes static executables with its own linker"
        ))),
        None => Ok(()),
    }
}

/// What `link` takes, in the place of the `job` that would run another linker.
///
/// Drivers add a system's files and flags to that job, so it only says which of the call's words are files.
pub(super) fn link_words(call: &Call, jobs: &[Job], job: &Job, sysroot: &Path) -> Vec<OsString> {
    let mut makers: Vec<_> = jobs.iter().filter(|other| other.is_clang()).collect();
    let mut product = |source: &OsString| {
        let mut path = Path::new(source);
        while let Some(index) = makers.iter().position(|maker| maker.input() == path) {
            path = makers.remove(index).path("-o")?;
        }
        job.words.iter().find(|word| Path::new(word) == path).cloned()
    };
    let mut words = job.path("-o").map_or(Vec::new(), |output| vec!["-o".into(), output.into()]);
    for argument in call.arguments() {
        let name = argument.name().to_string_lossy();
        let starts_as = |options: &[&str]| options.iter().any(|option| name.starts_with(option));
        match &*name {
            "-Xlinker" => words.extend(argument.value().cloned()),
            "-s" => words.push(argument.name().clone()),
            _ if let Some(list) = name.strip_prefix("-Wl,") => words.extend(list.split(',').map(OsString::from)),
            _ if starts_as(&PASSED_ON) && !starts_as(&NOT_PASSED_ON) => words.extend_from_slice(argument.0),
            _ if name == "-" || !name.starts_with('-') => words.extend(product(argument.name())),
            _ => {}
        }
    }
    words.extend(call.last_inputs.iter().skip(1).filter_map(product));
    words.extend(runtime::link_words(sysroot, !call.has("-nostdlib") && !call.has("-nodefaultlibs")));
    words
}

/// Runs the command `link` with these words.
pub(super) fn link(target: &'static Target, mut words: Vec<OsString>) -> Result {
    for word in &mut words {
        if word.to_string_lossy().split('=').next().is_some_and(|option| ONE_DASH.contains(&option)) {
            *word = ["-".as_ref(), &**word].into_iter().collect();
        }
    }
    let syntax = Link::augment_args(clap::Command::new("link").no_binary_name(true));
    let parsed = syntax.try_get_matches_from(words).and_then(|matches| Link::from_arg_matches(&matches));
    parsed.map_err(|error| Failure::Input(error.to_string().trim_end().to_owned()))?.run(&[target])
}
