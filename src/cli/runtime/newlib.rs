//! A whole C library, from newlib's source.
//!
//! Its own build needs a shell, make and a name that it knows. Its portable parts need none of them.

use super::archive::{self, Member};
use super::sysroot::Sysroot;
use super::{host, library, sources};
use crate::cli::failure::{Failure, Result};
use crate::cli::files;
use crate::cli::front_end::FrontEnd;
use std::path::{Path, PathBuf};
use std::process::Command;
use tablesmith_backend::Target;

type Names = &'static [&'static str];

/// The folders whose C files make each library.
#[rustfmt::skip]
const LIBRARIES: [(&str, &[&str]); 2] = [
    ("libc", &[
        "ctype", "errno", "locale", "misc", "reent", "search", "signal", "stdio", "stdlib", "string", "syscalls",
        "time",
    ]),
    ("libm", &["common", "complex", "math"]),
];

/// How the names start of the files that are left out: another `printf` and `malloc`, 64-bit variants of the calls,
/// start-up code, which the runtime has, a database, and locks for threads.
#[rustfmt::skip]
const LEFT_OUT: [&str; 14] = [
    "nano-", "fstat64r", "lseek64r", "open64r", "stat64r", "init.c", "fini.c", "environ.c", "lock.c", "ndbm",
    "hash.c", "hash_b", "hash_log2", "hash_page",
];

/// Files that are compiled several times, with each of these sets of macros.
const VARIANTS: [(Names, &[Names]); 2] = [
    (
        &["vfprintf.c", "vfwprintf.c", "vfscanf.c", "vfwscanf.c"],
        &[&[], &["INTEGER_ONLY"], &["STRING_ONLY"], &["INTEGER_ONLY", "STRING_ONLY"]],
    ),
    (
        &["mallocr.c"],
        &[
            &["DEFINE_MALLOC"],
            &["DEFINE_FREE"],
            &["DEFINE_REALLOC"],
            &["DEFINE_CALLOC"],
            &["DEFINE_CFREE"],
            &["DEFINE_MEMALIGN"],
            &["DEFINE_VALLOC"],
            &["DEFINE_PVALLOC"],
            &["DEFINE_MALLINFO"],
            &["DEFINE_MALLOC_STATS"],
            &["DEFINE_MALLOC_USABLE_SIZE"],
            &["DEFINE_MALLOPT"],
        ],
    ),
];

/// Any other is compiled once, with none.
const ONCE: &[Names] = &[&[]];

/// Its C is older than clang's defaults, and its own configuration is not there to say what the host has. Nothing
/// in it changes the rounding mode.
#[rustfmt::skip]
const FLAGS: [&str; 14] = [
    "-O2", "-std=gnu11", "-fno-builtin", "-ffp-contract=off", "-w", "-Wno-implicit-function-declaration",
    "-Wno-implicit-int", "-Wno-int-conversion", "-Wno-incompatible-pointer-types",
    "-D_COMPILING_NEWLIB", "-DINTERNAL_NEWLIB", "-DHAVE_RENAME", "-DNO_EXEC", "-D__builtin_flt_rounds()=1",
];

/// How far below the folder that is given newlib's own may be, as it is in the archives of its releases.
const MAX_DEPTH: u32 = 2;

/// One run of the compiler.
struct Unit {
    path: PathBuf,
    macros: Names,
}

/// The entries of a folder, in order.
fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = folder.read_dir().and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> =
        listed.map_err(|error| Failure::input(format!("cannot read `{}`: {error}", folder.display())))?;
    paths.sort();
    Ok(paths)
}

fn find_top(folder: &Path, depth: u32) -> Option<PathBuf> {
    if folder.join("libc/include/reent.h").is_file() {
        return Some(folder.to_owned());
    }
    let depth = depth.checked_sub(1)?;
    entries(folder).ok()?.iter().find_map(|inner| find_top(inner, depth))
}

/// The folder that has `libc` and `libm`. An archive is unpacked in `scratch`.
fn unpack(source: &Path, scratch: &Path) -> Result<PathBuf> {
    let cannot = |verb: &str, cause: String| Failure::input(format!("cannot {verb} `{}`: {cause}", source.display()));
    let source = source.canonicalize().map_err(|error| cannot("read", error.to_string()))?;
    if source.is_file() {
        let output = Command::new("tar").arg("-xf").arg(&source).arg("-C").arg(scratch).output();
        let output = output.map_err(|error| cannot("run `tar` on", error.to_string()))?;
        if !output.status.success() {
            return Err(cannot("unpack", String::from_utf8_lossy(&output.stderr).trim_end().to_owned()));
        }
    }
    let top = find_top(if source.is_file() { scratch } else { &source }, MAX_DEPTH);
    top.ok_or_else(|| cannot("find newlib in", "there is no `libc/include/reent.h`".to_owned()))
}

fn add_headers(sysroot: &mut Sysroot, from: &Path, to: &Path) -> Result {
    for path in entries(from)? {
        let name = to.join(path.file_name().unwrap_or_default());
        if path.is_dir() && !path.is_symlink() {
            add_headers(sysroot, &path, &name)?;
        } else if path.extension().is_some_and(|extension| extension == "h") {
            sysroot.add(name, files::read(&path)?.to_vec());
        }
    }
    Ok(())
}

/// The header that says which release this is, from the input of its `configure`.
fn version_header(top: &Path) -> Result<String> {
    let path = top.join("acinclude.m4");
    let text = String::from_utf8_lossy(&files::read(&path)?).into_owned();
    let number = |part: &str| {
        let (_, rest) = text.split_once(&format!("[NEWLIB_{part}_VERSION],["))?;
        rest.split(']').next()?.parse::<u32>().ok()
    };
    let [Some(major), Some(minor), Some(patch)] = ["MAJOR", "MINOR", "PATCHLEVEL"].map(number) else {
        return Err(Failure::input(format!("`{}` does not say newlib's version", path.display())));
    };
    Ok(format!(
        "#pragma once\n\n#define _NEWLIB_VERSION \"{major}.{minor}.{patch}\"\n#define __NEWLIB__ {major}\n\
         #define __NEWLIB_MINOR__ {minor}\n#define __NEWLIB_PATCHLEVEL__ {patch}\n"
    ))
}

fn units(folder: &Path) -> Result<Vec<Unit>> {
    let mut units = Vec::new();
    for path in entries(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.ends_with(".c") && !LEFT_OUT.iter().any(|start| name.starts_with(start)) {
            let variants = VARIANTS.iter().find(|(names, _)| names.contains(&&*name));
            let variants = variants.map_or(ONCE, |(_, variants)| variants);
            units.extend(variants.iter().map(|macros| Unit { path: path.clone(), macros }));
        }
    }
    Ok(units)
}

pub(super) fn build(target: &Target, front_end: &FrontEnd, source: &Path) -> Result<Sysroot> {
    let unpacked = files::scratch_folder()?;
    let top = unpack(source, unpacked.path())?;
    let mut sysroot = library::build(target, front_end)?;
    let jump_buffer = sysroot.take("include/machine/setjmp.h").unwrap_or_default();
    add_headers(&mut sysroot, &top.join("libc/include"), Path::new("include"))?;
    sysroot.add("include/machine/setjmp.h", jump_buffer);
    sysroot.add("include/_newlib_version.h", version_header(&top)?);
    sources::add(&mut sysroot, "newlib/include/", "include/");

    let scratch = files::scratch_folder()?;
    sysroot.write(scratch.path())?;
    let mut own = Sysroot::default();
    sources::add(&mut own, "", "source/");
    own.write(scratch.path())?;
    let includes = [scratch.path().join("include"), top.join("libm/common")];
    let includes = includes.iter().map(|folder| format!("-I{}", folder.display()));
    let flags: Vec<_> = FLAGS.map(str::to_owned).into_iter().chain(includes).chain(host::macros(target)).collect();
    let compile = |unit: &Unit| {
        let macros = unit.macros.iter().map(|name| format!("-D{name}"));
        let own_folder = unit.path.parent().map(|folder| format!("-I{}", folder.display()));
        let ir = front_end.translate(&unit.path, own_folder.into_iter().chain(flags.iter().cloned()).chain(macros))?;
        let stem = unit.path.file_stem().unwrap_or_default().to_string_lossy();
        Member::compile(target, &[&[&*stem], unit.macros].concat().join("-"), &ir)
    };
    // Each call is a member of its own, so that a board can have its own `_write`.
    let system = front_end.translate(&scratch.path().join("source/newlib/system.c"), &flags)?;
    let mut members = library::members(target, &system)?;
    for (name, folders) in LIBRARIES {
        for folder in folders {
            members.extend(archive::members(&units(&top.join(name).join(folder))?, compile)?);
        }
        sysroot.add(format!("lib/{name}.a"), archive::write(&std::mem::take(&mut members))?);
    }
    Ok(sysroot)
}
