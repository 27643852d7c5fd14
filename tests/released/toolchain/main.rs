//! What the release of the whole toolchain added keeps working: its public items, its commands and its flags.

mod items;

use xtask::{CommandExt, Compiler, Result, ensure};

/// An unknown flag follows each known one, so that nothing runs. The complaint must not be about the known one.
#[test]
fn every_command_and_flag_is_known() -> Result<()> {
    for line in include_str!("flags.txt").lines().filter(|line| !line.starts_with('#')) {
        let (command, flags) = line.split_once(": ").expect("a line has a command and its flags");
        for flag in flags.split(' ') {
            let mut call = Compiler::at(env!("CARGO_BIN_EXE_tablesmith")).command();
            let said = call.args(command.split(' ')).args([flag, "--zzz"]).outcome()?.stderr;
            ensure!(said.starts_with("error: unexpected argument '--zzz'"), "`{command} {flag}` gives\n{said}");
        }
    }
    Ok(())
}
