//! How each target's programs are made by the reference tools, linked and run.

use std::fs::{self, File};
use std::hash::Hash;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};

use crate::bare::{self, Toolchain};
use crate::cache;
use crate::process::{CommandExt, Outcome, limited};
use crate::workspace::root;

/// The reference tools' view of one target.
#[derive(Debug, Hash, PartialEq, Eq)]
pub struct Platform {
    /// The target's name.
    pub name: &'static str,
    /// The triple of its IR. Where LLVM does not know the processor, that is its front end's.
    pub triple: &'static str,
    pub pointer_bits: u32,
    pub is_big_endian: bool,
    /// What the names of GNU's tools start with, where those are the reference since LLVM does not know the processor.
    gnu_prefix: Option<&'static str>,
    emulator: Emulator,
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
    /// How many of the meanings that do not always trap `conform` must reach. It reaches none on a linker's tables.
    pub probed_percent: u8,
}

/// Where the C library and the linker come from.
#[derive(Debug, Hash, PartialEq, Eq)]
enum Runtime {
    /// Debian's packages, and lld.
    Glibc,
    /// The musl that ziglang builds. `elf_flags` replaces the executable's, where qemu would refuse those.
    Zig { target: &'static str, cpu: &'static str, elf_flags: Option<u8> },
    /// The tests' own small library.
    Bare(Toolchain),
}

/// What runs its programs on another processor.
#[derive(Debug, Hash, PartialEq, Eq)]
enum Emulator {
    /// The qemu that has the target's name.
    Qemu,
    QemuFor(&'static str),
    Mspdebug,
}

/// The processor time for clang and for a linker. clang optimises SQLite as one file, and zig first builds a C library.
const TOOL_SECONDS: u32 = 600;

/// Where a 32-bit ELF header has `e_flags`.
const E_FLAGS_32: u64 = 36;

const GLIBC_64: Platform = Platform {
    name: "",
    triple: "",
    pointer_bits: 64,
    is_big_endian: false,
    gnu_prefix: None,
    emulator: Emulator::Qemu,
    llvm_flags: &[],
    llc_flags: &[],
    objdump_flags: &[],
    clang_flags: &[],
    reference_flags: &[],
    runtime: Runtime::Glibc,
    probed_percent: 90,
};

pub static PLATFORMS: [Platform; 7] = [
    Platform { name: "x86_64", triple: "x86_64-linux-gnu", ..GLIBC_64 },
    Platform {
        name: "aarch64",
        triple: "aarch64-linux-gnu",
        objdump_flags: &["--mcpu=generic", "--mattr=+v8a,+lse,+neon,+fp-armv8,+crc,+aes,+sha2"],
        ..GLIBC_64
    },
    Platform {
        name: "riscv64",
        triple: "riscv64-linux-gnu",
        llvm_flags: &["-mattr=+m,+a,+f,+d,+c"],
        objdump_flags: &["--mattr=+zba,+zbb,+zbs"],
        ..GLIBC_64
    },
    Platform {
        name: "hexagon",
        triple: "hexagon-unknown-linux-musl",
        pointer_bits: 32,
        llvm_flags: &["-mcpu=hexagonv67"],
        // lld has no GP-relative relocations.
        llc_flags: &["-hexagon-small-data-threshold=0"],
        clang_flags: &["-mv67", "-G0"],
        // qemu misruns some of LLVM's packets that have a store before a load.
        reference_flags: &["-mllvm", "-disable-packetizer"],
        // A few of musl's objects claim v68.
        runtime: Runtime::Zig { target: "hexagon-linux-musl", cpu: "hexagonv67", elf_flags: Some(0x67) },
        ..GLIBC_64
    },
    Platform {
        name: "or1k",
        triple: "sparc-unknown-elf",
        pointer_bits: 32,
        is_big_endian: true,
        gnu_prefix: Some("or1k-elf-"),
        clang_flags: &[
            "-fpack-struct=4",
            "-fmax-type-align=4",
            "-Xclang",
            "-mlong-double-64",
            "-Usparc",
            "-U__sparc",
            "-U__sparc__",
            "-U__sparcv8",
            "-U__sparcv8__",
            "-D__or1k__",
            "-D__OR1K__",
        ],
        runtime: Runtime::Bare(Toolchain {
            compiler: &["or1k-elf-gcc"],
            linker: &[
                "or1k-elf-ld",
                "--defsym=__origin=0x10000",
                "--defsym=__limit=0x40000000",
                "--defsym=__page=8192",
            ],
            has_libgcc: true,
        }),
        ..GLIBC_64
    },
    Platform {
        name: "thumbv6m",
        triple: "thumbv6m-none-eabi",
        pointer_bits: 32,
        objdump_flags: &["--triple=thumbv6m-none-eabi"],
        // Its model of the Cortex-M0 runs no programs of Linux. This one has more instructions, and needs no alignment.
        emulator: Emulator::QemuFor("arm"),
        // A tenth need a board or a pool. The case `special-registers.sh` runs those on a board.
        probed_percent: 85,
        runtime: Runtime::Bare(Toolchain {
            compiler: &["clang-22", "--target=thumbv6m-none-eabi", "-nostdlibinc"],
            linker: &[
                "ld.lld-22",
                "--no-rosegment",
                "-znorelro",
                "--defsym=__origin=0x10000",
                "--defsym=__limit=0x40000000",
                "--defsym=__page=65536",
            ],
            has_libgcc: false,
        }),
        ..GLIBC_64
    },
    Platform {
        name: "msp430",
        triple: "msp430",
        pointer_bits: 16,
        emulator: Emulator::Mspdebug,
        runtime: Runtime::Bare(Toolchain {
            compiler: &["clang-22", "--target=msp430", "-nostdlibinc"],
            // Devices lie below the origin, and the stack above the limit.
            linker: &["ld.lld-22", "-N", "--defsym=__origin=0x200", "--defsym=__limit=0xf000", "--defsym=__page=2"],
            has_libgcc: false,
        }),
        ..GLIBC_64
    },
];

/// The platform of the tutorial's target, which is not built in.
pub static RISCV32: Platform = Platform {
    name: "riscv32",
    triple: "riscv32-linux-musl",
    pointer_bits: 32,
    llvm_flags: &["-mattr=+m,+a"],
    clang_flags: &["-march=rv32ima", "-mabi=ilp32"],
    runtime: Runtime::Zig { target: "riscv32-linux-musl", cpu: "generic_rv32+m+a", elf_flags: None },
    ..GLIBC_64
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

    /// Whether it has no system, and so only the tests' small C library: no files and no threads.
    pub fn is_bare(&self) -> bool {
        matches!(self.runtime, Runtime::Bare(_))
    }

    /// Whether all of a program must fit in 64 KiB. `int` then has 16 bits.
    pub fn is_tiny(&self) -> bool {
        self.pointer_bits == 16
    }

    /// Whether LLVM can assemble and generate its code. Otherwise the outside compiler is GCC, which reads no IR.
    pub fn has_llvm(&self) -> bool {
        self.gnu_prefix.is_none()
    }

    pub fn has_qemu(&self) -> bool {
        self.emulator != Emulator::Mspdebug
    }

    /// The name of the outside compiler.
    pub fn reference_name(&self) -> &'static str {
        if self.has_llvm() { "clang" } else { "GCC" }
    }

    /// One of GNU's tools, such as `as`, if those are the reference.
    pub fn gnu_tool(&self, name: &str) -> Option<Command> {
        self.gnu_prefix.map(|prefix| limited(format!("{prefix}{name}"), TOOL_SECONDS))
    }

    /// The flags with which clang finds the C library's headers.
    pub fn include_flags(&self) -> Result<Vec<String>> {
        if self.is_bare() {
            return Ok([bare::include_flags()?, vec!["-nostdlibinc".to_owned()]].concat());
        }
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

    /// clang's IR for a source file, cached. `flags` hold the optimisation level, and `TABLESMITH_CFLAGS` follow them.
    pub fn ir(&self, source: &Path, flags: &[&str]) -> Result<PathBuf> {
        let further = std::env::var("TABLESMITH_CFLAGS").unwrap_or_default();
        let further: Vec<_> = further.split_whitespace().collect();
        self.cached_clang(source, "ll", &[flags, &further, &["-S", "-emit-llvm"]].concat())
    }

    /// The outside compiler's assembly text for a source file, cached.
    pub fn assembly(&self, source: &Path, flags: &[&str]) -> Result<PathBuf> {
        self.cached_reference(source, "s", &[flags, &["-S"]].concat())
    }

    /// llvm-mc, set up for this target.
    pub fn llvm_mc(&self) -> Command {
        let mut command = Command::new("llvm-mc-22");
        command.args(["-triple", self.triple]).args(self.llvm_flags);
        command
    }

    /// The outside assembler, set up for this target. It takes `TEXT -o OBJECT`.
    pub fn assembler(&self) -> Command {
        self.gnu_tool("as").unwrap_or_else(|| {
            let mut command = self.llvm_mc();
            command.arg("-filetype=obj");
            command
        })
    }

    /// Assembly text for any target, with this one's spellings.
    pub fn respelt(&self, text: &str) -> String {
        match self.name {
            "or1k" => text.replace("nop", "l.nop"),
            // `;` starts a comment, and no relocation gives a distance of four bytes.
            "msp430" => text.replace("; .", "\n.").replace(" 0x9b, ", " 3, ").replace(" 0x1b, ", " 3, "),
            // `@` starts a comment.
            "thumbv6m" => text.replace(", @", ", %").replace(".symver", "@"),
            _ => text.to_owned(),
        }
    }

    /// The outside `objcopy`.
    pub fn objcopy(&self) -> Command {
        self.gnu_tool("objcopy").unwrap_or_else(|| Command::new("llvm-objcopy-22"))
    }

    /// The outside disassembler, which lists the file that follows.
    pub fn disassembler(&self) -> Command {
        let mut command = self.gnu_tool("objdump").unwrap_or_else(|| self.llvm_objdump());
        command.arg("-d").args(self.has_llvm().then_some("--no-print-imm-hex"));
        command
    }

    /// llvm-objdump, with just this target's features.
    pub fn llvm_objdump(&self) -> Command {
        let mut command = Command::new("llvm-objdump-22");
        command.args(self.llvm_flags.iter().map(|flag| format!("-{flag}"))).args(self.objdump_flags);
        command
    }

    /// The outside compiler's object for a file of C, or of IR if that is clang, cached.
    pub fn reference_object(&self, source: &Path, flags: &[&str]) -> Result<PathBuf> {
        self.cached_reference(source, "o", &[flags, self.reference_flags, &["-c"]].concat())
    }

    fn cached_reference(&self, source: &Path, extension: &str, flags: &[&str]) -> Result<PathBuf> {
        let Some(mut gcc) = self.gnu_tool("gcc") else { return self.cached_clang(source, extension, flags) };
        ensure!(source.extension().is_none_or(|extension| extension != "ll"), "GCC reads no IR");
        let includes = bare::include_flags()?;
        cache::file(
            &cache::renamed(source, extension),
            (self.name, &includes, cache::digest(source)?, flags),
            |output| gcc.arg("-w").args(&includes).args(flags).arg(source).arg("-o").arg(output).run(),
        )
    }

    fn cached_clang(&self, source: &Path, extension: &str, flags: &[&str]) -> Result<PathBuf> {
        let key = (self.triple, self.clang_flags, cache::digest(source)?, flags);
        let name = cache::renamed(source, extension);
        let make = |output: &Path| self.clang()?.arg("-w").args(flags).arg(source).arg("-o").arg(output).run();
        // Only the small library's headers change.
        if self.is_bare() {
            cache::file(&name, (key, bare::include_flags()?), make)
        } else {
            cache::file(&name, key, make)
        }
    }

    /// Turns assembly text into an object, with the outside compiler's assembler.
    pub fn assemble(&self, text: &Path, object: &Path) -> Result<()> {
        match self.gnu_tool("as") {
            Some(mut assembler) => assembler.arg(text).arg("-o").arg(object).run(),
            None => self.clang()?.arg("-c").arg(text).arg("-o").arg(object).run(),
        }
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
            Runtime::Bare(Toolchain { linker, .. }) => linker.iter().map(|&word| word.to_owned()).collect(),
        };
        if !self.is_host() {
            words.push("-static".to_owned());
        }
        Ok(words)
    }

    /// What the outcome of a program depends on, besides its objects.
    pub(crate) fn cache_key(&self) -> Result<impl Hash> {
        let runner = (!self.has_qemu()).then(|| cache::digest(&bare::mspdebug())).transpose()?;
        Ok((self, self.libraries()?, runner))
    }

    /// The words that follow the objects.
    fn libraries(&self) -> Result<Vec<String>> {
        if let Runtime::Bare(toolchain) = &self.runtime { toolchain.libraries() } else { Ok(vec!["-lm".to_owned()]) }
    }

    /// What any linker needs, besides the objects, for a program with the small library.
    pub fn bare_link_arguments(&self) -> Result<Vec<String>> {
        Ok(self.linker()?.into_iter().filter(|word| word.starts_with("--defsym")).chain(self.libraries()?).collect())
    }

    /// Links an executable: position-independent on the host, static elsewhere.
    pub fn link(&self, objects: &[impl AsRef<Path>], flags: &[&str], executable: &Path) -> Result<()> {
        let words = self.linker()?;
        let mut linker = limited(&words[0], TOOL_SECONDS);
        linker.args(&words[1..]).args(objects.iter().map(AsRef::as_ref));
        linker.args(flags).args(self.libraries()?).arg("-o").arg(executable).run()?;
        if let Runtime::Zig { elf_flags: Some(flags), .. } = self.runtime {
            File::options().write(true).open(executable)?.write_all_at(&[flags], E_FLAGS_32)?;
        }
        Ok(())
    }

    /// An archive with the elementary functions, if its C library lacks them.
    pub fn elementary_functions(&self) -> Result<Option<PathBuf>> {
        let Runtime::Bare(toolchain) = &self.runtime else { return Ok(None) };
        toolchain.elementary_functions().map(Some)
    }

    /// The options that give `tablesmith conform` the reference tools, with some archives for what its library lacks.
    pub fn conform_options(&self, archives: &[PathBuf]) -> Result<Vec<String>> {
        let joined = |words: Vec<String>| shlex::try_join(words.iter().map(String::as_str));
        let mut libraries = self.libraries()?;
        let end = libraries.iter().position(|word| word == "--end-group").unwrap_or(libraries.len());
        libraries.splice(end..end, archives.iter().map(|archive| archive.display().to_string()));
        if let Runtime::Bare(toolchain) = &self.runtime
            && self.is_tiny()
        {
            libraries.insert(0, toolchain.floors()?.display().to_string());
        }
        // Each round of missing functions costs a new program.
        libraries.extend((self.is_bare() && self.has_llvm()).then(|| "--error-limit=0".to_owned()));
        let mut link = format!("{} {{in}} {} -o {{out}}", joined(self.linker()?)?, joined(libraries)?);
        if let Runtime::Zig { elf_flags: Some(flags), .. } = self.runtime {
            let patch = format!("printf \\\\{flags:o} | dd of=$0 bs=1 seek={E_FLAGS_32} conv=notrunc status=none");
            link = format!("sh -c '\"$@\" && {patch}' {{out}} {link}");
        }
        let mut options = vec![format!("--link={link}")];
        if let Some(prefix) = self.gnu_prefix {
            options.push(format!("--assembler={prefix}as"));
        } else {
            let llvm_flags = self.llvm_flags.join(" ");
            let clang_flags = [self.clang_flags, self.reference_flags].concat().join(" ");
            let model = if self.is_bare() { "-fno-pic" } else { "-fPIC" };
            options.push(format!("--assembler=llvm-mc-22 -filetype=obj -triple={} {llvm_flags}", self.triple));
            options.push(format!("--compiler=clang-22 -w -c -O1 {model} --target={} {clang_flags}", self.triple));
        }
        if !self.is_host() {
            options.push(format!("--run={}", joined(vec![self.emulator()])?));
        }
        // ziglang's lld sends a general-dynamic TLS call for Hexagon to address 0. The small library has no threads.
        if self.name != "hexagon" && !self.is_bare() {
            options.push("--thread-locals".to_owned());
        }
        Ok(options)
    }

    fn emulator(&self) -> String {
        match self.emulator {
            Emulator::Qemu => format!("qemu-{}", self.name),
            Emulator::QemuFor(processor) => format!("qemu-{processor}"),
            Emulator::Mspdebug => bare::mspdebug().display().to_string(),
        }
    }

    /// The command that runs an executable, natively or in an emulator, for at most so many seconds of processor time.
    pub fn command(&self, executable: &Path, seconds: u32) -> Command {
        if self.is_host() {
            return limited(executable, seconds);
        }
        let mut emulator = limited(self.emulator(), seconds);
        if self.has_glibc() {
            emulator.arg("-L").arg(format!("/usr/{}", self.triple));
        }
        emulator.arg(executable);
        emulator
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
