//! A small C library, a linker's script and a runner, for processors that have no system.
//!
//! The outside compiler builds the library from `library/` and from newlib's mathematics, once. Nothing in it comes
//! from Tablesmith's code generator, so a program that the outside compiler has compiled is a true reference.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::cache;
use crate::process::{BRIEF_SECONDS, CommandExt, limited};
use crate::sources::{files, files_below};
use crate::workspace::root;

/// What the script has the linker say of a program that is too large.
pub const TOO_LARGE: &str = "the program does not fit the processor";

/// The files of newlib's `libm` that the library has, without `.c`.
const MATHEMATICS: &str = "\
    math/s_floor math/sf_floor math/s_ceil math/sf_ceil common/s_rint common/sf_rint math/s_fabs math/sf_fabs \
    common/s_copysign common/sf_copysign common/s_scalbn \
    common/sf_scalbn math/s_frexp math/sf_frexp common/s_modf common/sf_modf math/e_sqrt math/ef_sqrt math/e_fmod \
    math/ef_fmod math/e_pow math/s_sin math/s_cos math/k_sin math/k_cos math/e_rem_pio2 math/k_rem_pio2";

/// Those of a further archive, with the elementary functions.
const ELEMENTARY: &str = "\
    math/e_acos math/ef_acos math/e_asin math/ef_asin math/s_atan math/sf_atan math/e_atan2 math/ef_atan2 \
    math/e_cosh math/ef_cosh math/e_sinh math/ef_sinh math/s_tanh math/sf_tanh math/e_exp math/ef_exp \
    common/s_expm1 common/sf_expm1 math/e_log math/ef_log math/e_log10 math/ef_log10 math/ef_pow \
    math/s_tan math/sf_tan math/k_tan math/kf_tan math/sf_sin math/sf_cos math/kf_sin math/kf_cos \
    math/ef_rem_pio2 math/kf_rem_pio2";

/// The outside tools of one processor.
#[derive(Debug, Hash, PartialEq, Eq)]
pub struct Toolchain {
    /// The words that compile C.
    pub compiler: &'static [&'static str],
    /// The words that link. They define `__origin`, `__limit` and `__page` for the script.
    pub linker: &'static [&'static str],
    /// The compiler brings its helpers for arithmetic. Otherwise they are the library's.
    pub has_libgcc: bool,
}

fn folder() -> PathBuf {
    root().join("xtask/src/bare")
}

/// The program that runs an executable for MSP430 under mspdebug.
pub fn mspdebug() -> PathBuf {
    folder().join("mspdebug.py")
}

/// Debian's archive of newlib's source.
pub fn newlib_archive() -> Result<PathBuf> {
    let archives = files(Path::new("/usr/src/newlib"), ".tar.xz").ok();
    archives.and_then(|mut all| all.pop()).context("newlib is missing (`cargo xtask setup` installs it)")
}

fn newlib() -> Result<PathBuf> {
    let archive = newlib_archive()?;
    cache::file("newlib", &archive, |folder| {
        fs::create_dir(folder)?;
        let mut tar = Command::new("tar");
        tar.arg("-xf").arg(&archive).arg("-C").arg(folder).args(["--strip-components=2", "--wildcards"]);
        tar.args(["*/newlib/libc/include", "*/newlib/libm/common", "*/newlib/libm/math"]).run()
    })
}

/// The flags that find the headers: newlib's, behind a few of the library's own.
///
/// Those are a copy in the cache, so the flags change with their contents.
pub fn include_flags() -> Result<Vec<String>> {
    let own = folder().join("library/include");
    let key = cache::digests(&files_below(&own, ".h")?)?;
    let copy = cache::file("include", key, |copy| Command::new("cp").arg("-R").arg(&own).arg(copy).run())?;
    Ok([copy, newlib()?.join("libc/include")].map(|folder| format!("-isystem{}", folder.display())).into())
}

impl Toolchain {
    /// The compiler, with the library's headers.
    pub fn compiler(&self, seconds: u32) -> Result<Command> {
        let mut command = limited(self.compiler[0], seconds);
        command.args(&self.compiler[1..]).args(include_flags()?);
        Ok(command)
    }

    fn object(&self, source: &Path) -> Result<PathBuf> {
        let key = (self.compiler, cache::digest(source)?, include_flags()?);
        cache::file(&cache::renamed(source, "o"), key, |object| {
            let mut compiler = self.compiler(BRIEF_SECONDS)?;
            compiler.args(["-c", "-w", "-O2", "-fno-builtin", "-fno-strict-aliasing", "-ffreestanding"]);
            compiler.args(["-ffunction-sections", "-fdata-sections", "-I"]).arg(newlib()?.join("libm/common"));
            compiler.arg(source).arg("-o").arg(object).run()
        })
    }

    /// An archive with an object for each source. Its path changes with their contents.
    fn archive(&self, name: &str, sources: &[PathBuf]) -> Result<PathBuf> {
        cache::file(name, (self.compiler, cache::digests(sources)?, include_flags()?), |archive| {
            let objects = sources.iter().map(|source| self.object(source)).collect::<Result<Vec<_>>>()?;
            Command::new("llvm-ar-22").arg("qc").arg(archive).args(objects).run()
        })
    }

    /// An archive with the rest of the functions that the compiler may call on a `float` or a `double`, but for `fma`.
    pub fn elementary_functions(&self) -> Result<PathBuf> {
        let libm = newlib()?.join("libm");
        let sources = ELEMENTARY.split_whitespace().map(|name| libm.join(name).with_extension("c"));
        self.archive("libelementary.a", &sources.chain([folder().join("elementary.c")]).collect::<Vec<_>>())
    }

    /// An archive with a `floor` and a `ceil` that are right where `int` has 16 bits.
    pub fn floors(&self) -> Result<PathBuf> {
        self.archive("libfloors.a", &[folder().join("floors.c")])
    }

    /// The words that follow the objects in a link. They change with all that they name.
    pub fn libraries(&self) -> Result<Vec<String>> {
        let libm = newlib()?.join("libm");
        let mut sources = files(&folder().join("library"), ".c")?;
        sources.extend(MATHEMATICS.split_whitespace().map(|name| libm.join(name).with_extension("c")));
        let helpers = if self.has_libgcc {
            let ask = || self.compiler(BRIEF_SECONDS)?.arg("-print-libgcc-file-name").stdout_text();
            cache::text("libgcc", self.compiler, ask)?.trim_end().into()
        } else {
            self.archive("libhelpers.a", &files(&folder().join("helpers"), ".c")?)?
        };
        let script = cache::write("program.ld", &fs::read_to_string(folder().join("program.ld"))?)?;
        let [script, library, helpers] =
            [script, self.archive("libc.a", &sources)?, helpers].map(|path| path.display().to_string());
        Ok(["--gc-sections", "-T", &script, "--start-group", &library, &helpers, "--end-group"].map(Into::into).into())
    }
}
