//! Runs a program under a debugger, with one of the scripts in `tests/programs/debug`.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::platform::Platform;
use crate::process::{CommandExt, limited};
use crate::workspace::root;

/// The processor time of a debugger, or of an emulator under one. Only a hang reaches it.
pub const SECONDS: u32 = 300;

/// An emulator has so many pauses of this length to open its socket.
const PAUSES: u32 = 6000;
const PAUSE: Duration = Duration::from_millis(10);

pub fn file(name: &str) -> PathBuf {
    root().join("tests/programs/debug").join(name)
}

/// Why gdb cannot debug a platform's programs.
pub fn obstacle(platform: &Platform) -> Option<&'static str> {
    let is_known = matches!(platform.name, "x86_64" | "aarch64" | "riscv64" | "thumbv6m");
    (!is_known).then_some("Debian's gdb does not know the processor")
}

/// qemu, which waits for a debugger on a socket beside the program. It ends when this is dropped.
pub struct Emulator {
    child: Child,
    pub socket: PathBuf,
}

impl Emulator {
    pub fn start(platform: &Platform, executable: &Path) -> Result<Emulator> {
        let socket = executable.with_extension("socket");
        let mut command = platform.command(executable, SECONDS);
        command.env("QEMU_GDB", &socket).stdout(Stdio::null()).stderr(Stdio::null());
        let emulator = Emulator { child: command.spawn().context("cannot start qemu")?, socket };
        for _ in (0..PAUSES).take_while(|_| !emulator.socket.exists()) {
            std::thread::sleep(PAUSE);
        }
        ensure!(emulator.socket.exists(), "qemu has opened no socket");
        Ok(emulator)
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        // The child is `timeout`, which passes on only a signal that it can catch.
        _ = Command::new("kill").arg(self.child.id().to_string()).output();
        _ = self.child.wait();
    }
}

/// What gdb prints as it calls a script's `session`, with these arguments after the first.
pub fn gdb(platform: &Platform, executable: &Path, script: &str, arguments: &str) -> Result<String> {
    let emulator = (!platform.is_host()).then(|| Emulator::start(platform, executable)).transpose()?;
    let mut gdb = limited(if emulator.is_some() { "gdb-multiarch" } else { "gdb" }, SECONDS);
    gdb.args(["--batch", "--nx", "-iex", "set debuginfod enabled off", "-iex", "set auto-load python-scripts off"]);
    gdb.arg("-x").arg(file(script));
    if let Some(Emulator { socket, .. }) = &emulator {
        gdb.arg("-ex").arg(format!("target remote {}", socket.display()));
    }
    let start = if emulator.is_some() { "continue" } else { "run" };
    let outcome = gdb.arg("-ex").arg(format!("python session('{start}', {arguments})")).arg(executable).outcome()?;
    ensure!(
        !outcome.stderr.contains("Python Exception") && !outcome.stderr.contains("Traceback"),
        "{}",
        outcome.stderr
    );
    outcome.success()
}
