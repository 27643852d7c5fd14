//! What the builder offers, each run in memory on the host and as an object on other targets.

#![allow(unsafe_code, reason = "it calls the code that it compiles")]

mod arithmetic;
mod control;
#[path = "../common/embedding.rs"]
mod embedding;
mod faults;
mod memory;
mod misuse;
mod printing;
mod random;
mod references;
mod suite;
mod unwinding;

use suite::Suite;
use xtask::Platform;

/// All that needs nothing of a system.
#[test]
fn integers_and_branches_run_everywhere() -> xtask::Result<()> {
    let fill = |suite: &mut Suite| {
        control::variables(suite)?;
        control::branches(suite)?;
        memory::data(suite)
    };
    suite::run(fill, |_| true)
}

#[test]
fn wide_values_run_wherever_there_is_room() -> xtask::Result<()> {
    let fill = |suite: &mut Suite| {
        arithmetic::integers(suite)?;
        arithmetic::vectors(suite)?;
        memory::accesses(suite)
    };
    suite::run(fill, |platform| !platform.is_tiny())
}

#[test]
fn what_needs_a_system_runs_on_linux() -> xtask::Result<()> {
    let fill = |suite: &mut Suite| {
        arithmetic::floats(suite)?;
        arithmetic::wide_integers(suite)?;
        control::tail_calls(suite)?;
        memory::atomics(suite)?;
        memory::stack(suite)
    };
    suite::run(fill, Platform::has_glibc)
}
