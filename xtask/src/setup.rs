//! Installs the reference tools that are missing, on Debian 12.

use std::process::Command;

use anyhow::{Context, Result};

use crate::platform::{python_packages, ziglang};
use crate::process::CommandExt;

const DEBIAN_PACKAGES: &str = "\
    clang-22 lld-22 llvm-22 llvm-22-dev libclang-rt-22-dev qemu-user binutils gdb gdb-multiarch make time xz-utils \
    libc6-dev libc6-dev-arm64-cross libc6-dev-riscv64-cross \
    libstdc++-12-dev libstdc++-12-dev-arm64-cross libstdc++-12-dev-riscv64-cross \
    csmith libcsmith-dev gcc-12-source libstb-dev z3 python3 chromium \
    newlib-source binutils-or1k-elf gcc-or1k-elf mspdebug qemu-system-arm";

/// A C library and a linker for Hexagon.
const ZIGLANG: &str = "ziglang==0.16.0";

pub fn run() -> Result<()> {
    let has_ziglang = ziglang().is_ok();
    let needs_pip = !has_ziglang && pip().arg("--version").run().is_err();
    install(&format!("{DEBIAN_PACKAGES} {}", if needs_pip { "python3-pip" } else { "" }))?;
    if !has_ziglang {
        pip().args(["install", "--quiet", "--target"]).arg(python_packages()).arg(ZIGLANG).run_visibly()?;
    }
    Ok(())
}

/// Installs those of some packages that are missing. They have spaces between them.
pub(crate) fn install(packages: &str) -> Result<()> {
    let missing = missing_of(packages)?;
    if !missing.is_empty() {
        eprintln!("Installing {}", missing.join(" "));
        apt_get()?.arg("update").run_visibly()?;
        apt_get()?.args(["install", "--yes", "--no-install-recommends"]).args(missing).run_visibly()?;
    }
    Ok(())
}

fn missing_of(packages: &str) -> Result<Vec<&str>> {
    let mut query = Command::new("dpkg-query");
    query.args(["--show", "--showformat=${Package} ${db:Status-Status}\n"]);
    let listing = query.stdout_text().with_context(|| format!("without apt, install these: {packages}"))?;
    let installed: Vec<_> = listing.lines().filter_map(|line| line.strip_suffix(" installed")).collect();
    Ok(packages.split_whitespace().filter(|package| !installed.contains(package)).collect())
}

fn apt_get() -> Result<Command> {
    let is_root = Command::new("id").arg("-u").stdout_text()?.trim_end() == "0";
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet"]);
    Ok(command)
}

fn pip() -> Command {
    let mut command = Command::new("python3");
    command.args(["-m", "pip"]);
    command
}
