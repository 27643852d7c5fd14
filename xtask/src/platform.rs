//! How each target's programs are made by the reference tools, linked and run.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result};

use crate::cache;
use crate::process::{CommandExt, Outcome, limited};
use crate::workspace::root;

/// The reference tools' view of one target.
#[derive(Debug, Hash, PartialEq, Eq)]
pub struct Platform {
    /// The target's name, which is also qemu's name for it.
    pub name: &'static str,
    pub triple: &'static str,
    pub pointer_bits: u32,
    /// What llc and llvm-mc need, beyond the triple, to match clang's choice of processor.
    pub llvm_flags: &'static [&'static str],
    /// What llc needs to make code that can be linked here, and fairly compared.
    pub llc_flags: &'static [&'static str],
    /// What keeps llvm-objdump from decoding every extension.
    objdump_flags: &'static [&'static str],
    clang_flags: &'static [&'static str],
    /// For code that clang itself generates.
    reference_flags: &'static [&'static str],
    runtime: Runtime,
}

/// Where the C library and the linker come from.
#[derive(Debug, Hash, PartialEq, Eq)]
enum Runtime {
    /// Debian's packages, and lld.
    Glibc,
    /// The musl that ziglang builds. `elf_flags` replaces the executable's, where qemu would refuse those.
    Zig { target: &'static str, cpu: &'static str, elf_flags: Option<u8> },
}

/// The processor time for clang and for a linker. clang optimises SQLite as one file, and zig first builds a C library.
const TOOL_SECONDS: u32 = 600;

/// Where a 32-bit ELF header has `e_flags`.
const E_FLAGS_32: u64 = 36;

const GLIBC_64: Platform = Platform {
    name: "",
    triple: "",
    pointer_bits: 64,
    llvm_flags: &[],
    llc_flags: &[],
    objdump_flags: &[],
    clang_flags: &[],
    reference_flags: &[],
    runtime: Runtime::Glibc,
};

pub static PLATFORMS: [Platform; 4] = [
    Platform { name: "x86_64", triple: "x86_64-linux-gnu", ..GLIBC_64 },
    Platform {
        name: "aarch64",
        triple: "aarch64-linux-gnu",
        objdump_flags: &["--mcpu=generic", "--mattr=+v8a,+neon,+fp-armv8"],
        ..GLIBC_64
    },
    Platform { name: "riscv64", triple: "riscv64-linux-gnu", llvm_flags: &["-mattr=+m,+a,+f,+d,+c"], ..GLIBC_64 },
    Platform {
        name: "hexagon",
        triple: "hexagon-unknown-linux-musl",
        pointer_bits: 32,
        llvm_flags: &["-mcpu=hexagonv67"],
        // lld has no GP-relative relocations, and qemu misruns a few packets of several instructions.
        llc_flags: &["-hexagon-small-data-threshold=0", "-disable-packetizer"],
        objdump_flags: &[],
        clang_flags: &["-mv67", "-G0"],
        reference_flags: &["-mllvm", "-disable-packetizer"],
        // A few of musl's objects claim v68.
        runtime: Runtime::Zig { target: "hexagon-linux-musl", cpu: "hexagonv67", elf_flags: Some(0x67) },
    },
];

/// The platform of the tutorial's target, which is not built in.
pub static RISCV32: Platform = Platform {
    name: "riscv32",
    triple: "riscv32-linux-musl",
    pointer_bits: 32,
    llvm_flags: &["-mattr=+m,+a"],
    llc_flags: &[],
    objdump_flags: &[],
    clang_flags: &["-march=rv32ima", "-mabi=ilp32"],
    reference_flags: &[],
    runtime: Runtime::Zig { target: "riscv32-linux-musl", cpu: "generic_rv32+m+a", elf_flags: None },
};

impl Platform {
    pub fn named(name: &str) -> Result<&'static Platform> {
        let found = PLATFORMS.iter().find(|platform| platform.name == name);
        found.with_context(|| format!("xtask/src/platform.rs does not say how to run programs for `{name}`"))
    }

    /// The platform whose programs need no emulator.
    pub fn host() -> Result<&'static Platform> {
        Platform::named(std::env::consts::ARCH)
    }

    pub fn is_host(&self) -> bool {
        self.name == std::env::consts::ARCH
    }

    /// Whether it links against glibc, and so has shared libraries and an unwinder.
    pub fn has_glibc(&self) -> bool {
        self.runtime == Runtime::Glibc
    }

    /// The flags with which clang finds the C library's headers.
    pub fn include_flags(&self) -> Result<Vec<String>> {
        let Runtime::Zig { target, .. } = self.runtime else { return Ok(Vec::new()) };
        let headers = ziglang()?.join("lib/libc/include");
        let folders = [target, "generic-musl", &target.replace("musl", "any"), "any-linux-any"];
        let flags = folders.map(|folder| format!("-isystem{}", headers.join(folder).display()));
        Ok(flags.into_iter().chain(["-nostdlibinc".to_owned()]).collect())
    }

    /// clang, set up for this target.
    pub fn clang(&self) -> Result<Command> {
        self.clang_within(TOOL_SECONDS)
    }

    /// The same, with so many seconds of processor time.
    pub(crate) fn clang_within(&self, seconds: u32) -> Result<Command> {
        let mut clang = limited("clang-22", seconds);
        clang.arg(format!("--target={}", self.triple)).args(self.clang_flags).args(self.include_flags()?);
        Ok(clang)
    }

    /// clang's IR for a source file, cached. `flags` hold the optimisation level.
    pub fn ir(&self, source: &Path, flags: &[&str]) -> Result<PathBuf> {
        self.cached_clang(source, "ll", &[flags, &["-S", "-emit-llvm"]].concat())
    }

    /// clang's assembly text for a source file, cached.
    pub fn assembly(&self, source: &Path, flags: &[&str]) -> Result<PathBuf> {
        self.cached_clang(source, "s", &[flags, &["-S"]].concat())
    }

    /// llvm-mc, set up for this target.
    pub fn llvm_mc(&self) -> Command {
        let mut command = Command::new("llvm-mc-22");
        command.args(["-triple", self.triple]).args(self.llvm_flags);
        command
    }

    /// llvm-objdump, with just this target's features.
    pub fn llvm_objdump(&self) -> Command {
        let mut command = Command::new("llvm-objdump-22");
        command.args(self.llvm_flags.iter().map(|flag| format!("-{flag}"))).args(self.objdump_flags);
        command
    }

    /// clang's own object for a file of C or IR, cached.
    pub fn reference_object(&self, source: &Path, flags: &[&str]) -> Result<PathBuf> {
        self.cached_clang(source, "o", &[flags, self.reference_flags, &["-c"]].concat())
    }

    fn cached_clang(&self, source: &Path, extension: &str, flags: &[&str]) -> Result<PathBuf> {
        let key = (self.triple, self.clang_flags, cache::digest(source)?, flags);
        cache::file(&cache::renamed(source, extension), key, |output| {
            self.clang()?.arg("-w").args(flags).arg(source).arg("-o").arg(output).run()
        })
    }

    /// Turns assembly text into an object, with clang's assembler.
    pub fn assemble(&self, text: &Path, object: &Path) -> Result<()> {
        self.clang()?.arg("-c").arg(text).arg("-o").arg(object).run()
    }

    /// A compiler's output as an object: that file, or one beside it if it is assembly text.
    pub fn object_from(&self, output: &Path) -> Result<PathBuf> {
        let object = output.with_extension("o");
        if object != output {
            self.assemble(output, &object)?;
        }
        Ok(object)
    }

    /// The words of a command that links: those before the objects.
    fn linker(&self) -> Result<Vec<String>> {
        let mut words = match self.runtime {
            Runtime::Glibc => {
                vec!["clang-22".to_owned(), format!("--target={}", self.triple), "-fuse-ld=lld".to_owned()]
            }
            Runtime::Zig { target, cpu, .. } => {
                let zig = ziglang()?.join("zig").display().to_string();
                let cpu = format!("-mcpu={cpu}");
                [&*zig, "cc", "-target", target, &cpu, "-O2", "-Wl,--no-gc-sections"].map(str::to_owned).into()
            }
        };
        if !self.is_host() {
            words.push("-static".to_owned());
        }
        Ok(words)
    }

    /// Links an executable: position-independent on the host, static elsewhere.
    pub fn link(&self, objects: &[impl AsRef<Path>], flags: &[&str], executable: &Path) -> Result<()> {
        let words = self.linker()?;
        let mut linker = limited(&words[0], TOOL_SECONDS);
        linker.args(&words[1..]).args(objects.iter().map(AsRef::as_ref));
        linker.args(flags).args(["-lm", "-o"]).arg(executable).run()?;
        if let Runtime::Zig { elf_flags: Some(flags), .. } = self.runtime {
            File::options().write(true).open(executable)?.write_all_at(&[flags], E_FLAGS_32)?;
        }
        Ok(())
    }

    /// The options that give `tablesmith conform` the reference tools.
    pub fn conform_options(&self) -> Result<Vec<String>> {
        let mut link = format!("{} {{in}} -lm -o {{out}}", shlex::try_join(self.linker()?.iter().map(String::as_str))?);
        if let Runtime::Zig { elf_flags: Some(flags), .. } = self.runtime {
            let patch = format!("printf \\\\{flags:o} | dd of=$0 bs=1 seek={E_FLAGS_32} conv=notrunc status=none");
            link = format!("sh -c '\"$@\" && {patch}' {{out}} {link}");
        }
        let clang_flags = [self.clang_flags, self.reference_flags].concat().join(" ");
        let mut options = vec![
            format!("--link={link}"),
            format!("--assembler=llvm-mc-22 -filetype=obj -triple={} {}", self.triple, self.llvm_flags.join(" ")),
            format!("--compiler=clang-22 -w -c -O1 -fPIC --target={} {clang_flags}", self.triple),
        ];
        if !self.is_host() {
            options.push(format!("--run=qemu-{}", self.name));
        }
        // ziglang's lld sends a general-dynamic TLS call for Hexagon to address 0.
        if self.name != "hexagon" {
            options.push("--thread-locals".to_owned());
        }
        Ok(options)
    }

    /// The command that runs an executable, natively or under qemu, for at most so many seconds of processor time.
    pub fn command(&self, executable: &Path, seconds: u32) -> Command {
        if self.is_host() {
            return limited(executable, seconds);
        }
        let mut qemu = limited(format!("qemu-{}", self.name), seconds);
        if self.has_glibc() {
            qemu.arg("-L").arg(format!("/usr/{}", self.triple));
        }
        qemu.arg(executable);
        qemu
    }

    /// Runs an executable without arguments.
    pub fn run(&self, executable: &Path, seconds: u32) -> Result<Outcome> {
        self.command(executable, seconds).outcome()
    }

    /// Links objects in a temporary folder, and runs the result.
    pub fn link_and_run(&self, objects: &[impl AsRef<Path>], flags: &[&str], seconds: u32) -> Result<Outcome> {
        let scratch = tempfile::tempdir()?;
        let executable = scratch.path().join("program");
        self.link(objects, flags, &executable)?;
        self.command(&executable, seconds).current_dir(scratch.path()).outcome()
    }
}

/// Where `cargo xtask setup` puts Python packages.
pub(crate) fn python_packages() -> PathBuf {
    root().join("target/xtask/python")
}

/// The folder of the Python package ziglang.
pub(crate) fn ziglang() -> Result<&'static Path> {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    if let Some(folder) = FOLDER.get() {
        return Ok(folder);
    }
    let mut python = Command::new("python3");
    python.env("PYTHONPATH", python_packages()).args(["-c", "import ziglang; print(ziglang.__path__[0])"]);
    let folder = python.stdout_text().context("ziglang is missing (`cargo xtask setup` installs it)")?;
    let folder = fs::canonicalize(folder.trim_end())?;
    Ok(FOLDER.get_or_init(|| folder))
}
