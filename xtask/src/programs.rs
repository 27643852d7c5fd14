//! Real C libraries, each made a program by a driver in `tests/programs`.
//!
//! A program's output is the same on every target, so clang's build for the host is the reference for all.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::ValueEnum;

use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::{CommandExt, expect_same};
use crate::sources::{crate_folder, files, stem};
use crate::workspace::root;
use crate::{cache, parallel};

/// The processor time of one run. Only a hang reaches it, even from `-O0` IR under qemu.
const SECONDS: u32 = 120;

/// Why a processor with 16-bit pointers has none of them.
pub const TOO_LARGE: &str = "the real programs do not fit in 64 KiB";

#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, ValueEnum)]
pub enum Program {
    Lua,
    Sqlite,
    Zlib,
    Pcre2,
    Stb,
    Secp256k1,
    Bzip2,
    Opus,
}

/// A library's C files, and what clang needs to read them and the driver.
pub struct Library {
    pub files: Vec<PathBuf>,
    pub flags: Vec<String>,
}

impl Library {
    fn new(files: Vec<PathBuf>, headers: &Path, flags: &[&str]) -> Library {
        let flags = flags.iter().map(|&flag| flag.to_owned());
        Library { files, flags: flags.chain([format!("-I{}", headers.display())]).collect() }
    }
}

impl Program {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn library(self) -> Result<Library> {
        let whole = |folder: PathBuf, flags| Ok(Library::new(files(&folder, ".c")?, &folder, flags));
        match self {
            Program::Lua => whole(crate_folder("lua-src")?.join("lua-5.4.9"), &["-DLUA_USE_POSIX"]),
            Program::Zlib => whole(crate_folder("libz-sys")?.join("src/zlib"), &["-DHAVE_UNISTD_H"]),
            Program::Sqlite => {
                let folder = crate_folder("libsqlite3-sys")?.join("sqlite3");
                Ok(Library::new(vec![folder.join("sqlite3.c")], &folder, &[]))
            }
            Program::Pcre2 => {
                let folder = crate_folder("pcre2-sys")?.join("upstream");
                let included = ["pcre2_jit_match.c", "pcre2_jit_misc.c", "pcre2_ucptables.c"];
                let mut files = files(&folder.join("src"), ".c")?;
                files.retain(|file| !included.iter().any(|name| file.ends_with(name)));
                let flags = ["-DPCRE2_CODE_UNIT_WIDTH=8", "-DHAVE_CONFIG_H", "-DHAVE_MEMMOVE", "-DSUPPORT_UNICODE"];
                Ok(Library::new(files, &folder.join("include"), &flags))
            }
            // Portable C alone, and no fused multiply-add, which would round differently from target to target.
            Program::Stb => {
                Ok(Library::new(Vec::new(), Path::new("/usr/include/stb"), &["-DSTBI_NO_SIMD", "-ffp-contract=off"]))
            }
            Program::Secp256k1 => {
                let folder = crate_folder("secp256k1-sys")?.join("depend/secp256k1");
                let files = ["secp256k1.c", "precomputed_ecmult.c", "precomputed_ecmult_gen.c"];
                let files = files.map(|name| folder.join("src").join(name));
                Ok(Library::new(files.into(), &folder.join("include"), &[]))
            }
            Program::Bzip2 => {
                let folder = crate_folder("bzip2-sys")?.join("bzip2-1.0.8");
                let names = ["blocksort", "bzlib", "compress", "crctable", "decompress", "huffman", "randtable"];
                let files = names.map(|name| folder.join(format!("{name}.c")));
                Ok(Library::new(files.into(), &folder, &["-DBZ_NO_STDIO"]))
            }
            Program::Opus => opus(&crate_folder("opusic-sys")?.join("opus")),
        }
    }

    pub fn driver(self) -> PathBuf {
        root().join(format!("tests/programs/{}.c", self.name()))
    }

    /// Why it cannot be linked and run on a platform.
    pub fn obstacle(self, platform: &Platform) -> Option<&'static str> {
        match self {
            _ if platform.is_tiny() => Some(TOO_LARGE),
            Program::Zlib | Program::Secp256k1 => None,
            _ => platform.is_bare().then_some("it needs a whole C library; the suite `newlib` has Lua with one"),
        }
    }

    /// The library and its driver, with the flags for a platform.
    pub fn sources(self, platform: &Platform) -> Result<Library> {
        let Library { mut files, mut flags } = self.library()?;
        files.push(self.driver());
        if platform.is_bare() {
            // These need a system.
            files.retain(|file| self != Program::Zlib || !stem(file).starts_with("gz"));
            flags.retain(|flag| flag != "-DLUA_USE_POSIX");
            flags.extend(["-DSQLITE_OS_OTHER", "-DSQLITE_THREADSAFE=0", "-DSTBI_NO_THREAD_LOCALS"].map(str::to_owned));
        }
        Ok(Library { files, flags })
    }

    /// Those as one module of IR. `options` are clang's, such as `-O2`.
    pub fn ir(self, platform: &Platform, options: &[&str]) -> Result<PathBuf> {
        let Library { files, flags } = self.sources(platform)?;
        let flags: Vec<_> = flags.iter().map(String::as_str).chain(options.iter().copied()).collect();
        let modules = parallel::map(&files, |file| platform.ir(file, &flags));
        link_ir(&self.name(), &modules.into_iter().collect::<Result<Vec<_>>>()?)
    }

    /// The files that it reads.
    fn inputs(self) -> Result<Vec<PathBuf>> {
        if self == Program::Lua { files(&root().join("tests/programs/lua"), ".lua") } else { Ok(Vec::new()) }
    }

    /// The command that runs a build of it. The work grows with `scale`; 1 suits the slowest emulator.
    pub fn command(self, platform: &Platform, executable: &Path, scale: u32) -> Result<Command> {
        let mut command = platform.command(executable, SECONDS);
        command.arg(scale.to_string()).args(self.inputs()?);
        Ok(command)
    }

    /// What clang's build prints.
    pub fn expected_output(self, scale: u32) -> Result<String> {
        let host = Platform::host()?;
        let ir = self.ir(host, &["-O2"])?;
        cache::text("output", (cache::digest(&ir)?, cache::digests(&self.inputs()?)?, scale), || {
            let object = host.reference_object(&ir, &["-O0"])?;
            let executable = cache::file(&self.name(), &object, |path| host.link(&[&object], &[], path))?;
            self.command(host, &executable, scale)?.stdout_text()
        })
    }

    /// Runs a build of it, and compares its output with clang's.
    pub fn check_executable(self, platform: &Platform, executable: &Path, scale: u32) -> Result<()> {
        expect_same(&self.command(platform, executable, scale)?.stdout_text()?, &self.expected_output(scale)?)
    }

    /// Compiles, links and runs it. `output` is `o`, or `s` to go through assembly text.
    pub fn check(self, compiler: &Compiler, platform: &Platform, options: &[&str], output: &str) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let executable = scratch.path().join(self.name());
        let object = compiler.object(platform, &self.ir(platform, options)?, &executable.with_extension(output))?;
        platform.link(&[object], &[], &executable)?;
        self.check_executable(platform, &executable, 1)
    }
}

/// In fixed point, which gives the same samples on every target.
fn opus(folder: &Path) -> Result<Library> {
    let folders = ["celt", "silk", "silk/fixed"].map(|name| folder.join(name));
    let mut sources = folders.iter().map(|folder| files(folder, ".c")).collect::<Result<Vec<_>>>()?.concat();
    sources.retain(|file| !["opus_custom_demo", "mini_kfft"].contains(&stem(file).as_str()));
    let interface = ["opus", "opus_encoder", "opus_decoder", "repacketizer", "extensions"];
    sources.extend(interface.map(|name| folder.join(format!("src/{name}.c"))));
    let flags = ["-DOPUS_BUILD", "-DFIXED_POINT", "-DDISABLE_FLOAT_API", "-DVAR_ARRAYS"];
    let mut library = Library::new(sources, &folder.join("include"), &flags);
    library.flags.extend(folders.iter().map(|folder| format!("-I{}", folder.display())));
    Ok(library)
}

/// Joins modules of IR into one, cached.
pub fn link_ir(name: &str, modules: &[PathBuf]) -> Result<PathBuf> {
    cache::file(&format!("{name}.ll"), cache::digests(modules)?, |output| {
        Command::new("llvm-link-22").arg("-S").args(modules).arg("-o").arg(output).run()
    })
}
