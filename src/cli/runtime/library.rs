//! The runtime's own library and headers.

use super::archive::{self, Member};
use super::jumps::{self, Jumps};
use super::pieces::Module;
use super::sysroot::Sysroot;
use super::{entries, host, sources};
use crate::cli::failure::Result;
use crate::cli::files;
use crate::cli::front_end::FrontEnd;
use std::fmt::Write;
use tablesmith_backend::Target;

/// Vectors would only be taken apart again on most targets, and their registers may be off when a board starts.
const OPTIMIZE: [&str; 3] = ["-Os", "-fno-vectorize", "-fno-slp-vectorize"];

/// No loop may become a call of the function that it is in, and no sum a fused one, which would round otherwise.
const LANGUAGE: [&str; 5] =
    ["-std=gnu17", "-ffreestanding", "-fno-strict-aliasing", "-ffp-contract=off", "-fforce-enable-int128"];

/// Further names for functions of the runtime, each with the first.
const ALIASES: [(&str, &str); 1] = [("_setjmp", "setjmp")];

/// The macros that tell the C about a target.
fn macros(target: &Target) -> Vec<String> {
    let mut macros = host::macros(target);
    macros.push(format!("-DSTACK_ALIGNMENT={}", target.tables.frame.alignment));
    macros.push(format!("-DRETURN_ADDRESS_BYTES={}", jumps::return_address_bytes(&target.tables)));
    // A convention may have no place for these, and then nothing can call their helpers.
    for (name, ty) in [("F16", "half"), ("F80", "x86_fp80")] {
        if Member::compile(target, name, &format!("define {ty} @f({ty} %x) {{\n  ret {ty} %x\n}}\n")).is_ok() {
            macros.push(format!("-DPASSES_{name}"));
        }
    }
    macros
}

fn is_in_assembly(target: &Target, name: &str) -> bool {
    target.tables.examples.assembly_helpers.iter().any(|helper| helper.0 == name)
}

/// The member for an `AssemblyHelper`, with any further names that it has.
fn assembly_member(target: &Target, name: &str, lines: &[&str]) -> Result<Member> {
    let format = &target.tables.machine.object;
    let aliases = target
        .tables
        .examples
        .renamed_helpers
        .iter()
        .filter(|&&(alias, first)| first == name && !is_in_assembly(target, alias));
    let mut text = format!("{}\n.balign {}\n", format.preamble.join("\n"), format.function_alignment);
    for symbol in [name].into_iter().chain(aliases.map(|alias| alias.0)) {
        _ = writeln!(text, ".globl {symbol}\n.type {symbol}, {}function\n{symbol}:", format.type_mark);
    }
    _ = writeln!(text, "{}\n.size {name}, . - {name}", lines.join("\n"));
    let ir: String = text.lines().map(|line| format!("module asm {}\n", host::quoted(line))).collect();
    Member::compile(target, name, &ir)
}

/// A member for each symbol that some IR exports.
pub(super) fn members(target: &Target, ir: &str) -> Result<Vec<Member>> {
    let module = Module::read(ir);
    let mut exports = module.exports();
    exports.retain(|name| !is_in_assembly(target, name));
    archive::members(&exports, |&name| {
        let mut piece = module.piece(name);
        let aliases = ALIASES.iter().chain(target.tables.examples.renamed_helpers);
        for (alias, _) in
            aliases.filter(|&&(alias, first)| first == name && alias != name && !is_in_assembly(target, alias))
        {
            match target.tables.helper_convention(alias) {
                Some(index) => piece += &module.copy(name, alias, target.tables.conventions[index].number),
                None => _ = writeln!(piece, "@{} = dso_local alias void (), ptr @{name}", host::quoted(alias)),
            }
        }
        Member::compile(target, name, &piece)
    })
}

/// A sysroot without libraries.
pub(super) fn headers(jumps: &Jumps) -> Sysroot {
    let mut sysroot = Sysroot::default();
    sources::add(&mut sysroot, "include/", "include/");
    sysroot.add("include/machine/setjmp.h", &*jumps.header);
    sysroot
}

pub(super) fn build(target: &Target, front_end: &FrontEnd) -> Result<Sysroot> {
    let jumps = Jumps::of(target)?;
    let scratch = files::scratch_folder()?;
    let folder = scratch.path();
    let mut inputs = Sysroot::default();
    sources::add(&mut inputs, "", "");
    inputs.add("include/machine/setjmp.h", &*jumps.header);
    inputs.write(folder)?;

    // The optimiser runs once the entries are there.
    let mut flags = macros(target);
    flags.extend(OPTIMIZE.into_iter().chain(LANGUAGE).chain(["-Xclang", "-disable-llvm-passes"]).map(str::to_owned));
    flags.push(format!("-I{}", folder.join("include").display()));
    let plain = front_end.translate(&folder.join("runtime.c"), flags)?;
    files::write(&folder.join("runtime.ll"), entries::add(&plain))?;
    let optimized = front_end.translate(&folder.join("runtime.ll"), OPTIMIZE)?;
    let mut members = members(target, &(optimized + &host::functions(target) + &jumps.functions))?;
    for (name, lines) in target.tables.examples.assembly_helpers {
        members.push(assembly_member(target, name, lines)?);
    }

    let mut sysroot = headers(&jumps);
    sysroot.add("lib/libruntime.a", archive::write(&members)?);
    // Build files ask for these whether they need them or not.
    for name in ["lib/libc.a", "lib/libm.a"] {
        sysroot.add(name, archive::write(&[])?);
    }
    Ok(sysroot)
}
