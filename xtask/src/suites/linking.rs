//! Objects link into static, fixed and position-independent executables and shared libraries, with each linker.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::check::Check;
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::CommandExt;
use crate::workspace::root;

/// How a file is compiled: clang's option, and the relocation model.
type Code = (&'static str, &'static str);
const FIXED: Code = ("-fno-pic", "static");
const PIE: Code = ("-fPIE", "pic");
const PIC: Code = ("-fPIC", "pic");

#[derive(Clone, Copy)]
struct Mode {
    name: &'static str,
    main: Code,
    library: Code,
    is_shared: bool,
    link_flag: &'static str,
}

const MODES: [Mode; 7] = [
    Mode { name: "static", main: FIXED, library: FIXED, is_shared: false, link_flag: "-static" },
    Mode { name: "static-from-pic", main: PIC, library: PIC, is_shared: false, link_flag: "-static" },
    Mode { name: "fixed", main: FIXED, library: PIE, is_shared: false, link_flag: "-no-pie" },
    Mode { name: "pie", main: PIE, library: PIE, is_shared: false, link_flag: "-pie" },
    Mode { name: "pie-from-pic", main: PIC, library: PIC, is_shared: false, link_flag: "-pie" },
    Mode { name: "shared-under-pie", main: PIE, library: PIC, is_shared: true, link_flag: "-pie" },
    Mode { name: "shared-under-fixed", main: FIXED, library: PIC, is_shared: true, link_flag: "-no-pie" },
];

pub fn checks(platform: &'static Platform) -> Result<Vec<Check>> {
    if platform.is_bare() {
        return Ok(vec![Check::left_out(platform, "static", "the program needs a system's thread-local variables")]);
    }
    let gnu = if platform.is_host() { &[("bfd", "object", "o")][..] } else { &[] };
    let mut checks = Vec::new();
    // ziglang links statically here, and its lld sends a general-dynamic TLS call for Hexagon to address 0.
    for mode in MODES.into_iter().filter(|mode| platform.has_glibc() || mode.name == "static") {
        for &(linker, form, extension) in [("lld", "object", "o"), ("lld", "assembly", "s")].iter().chain(gnu) {
            let name = format!("{}::{linker}::{form}", mode.name);
            checks.push(Check::strict(platform, &name, move |compiler| {
                check(compiler, platform, mode, linker, extension)
            }));
        }
    }
    Ok(checks)
}

fn check(compiler: &Compiler, platform: &Platform, mode: Mode, linker: &str, extension: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let compile = |name: &str, (option, model): Code| -> Result<PathBuf> {
        let ir = platform.ir(&root().join(format!("tests/programs/linkage/{name}.c")), &["-O2", "-fcommon", option])?;
        let output = scratch.path().join(name).with_extension(extension);
        compiler.compile(platform, &ir, &["--relocation-model", model], &output)?;
        platform.object_from(&output)
    };
    let link = |inputs: &[&Path], flag: &str, name: &str| -> Result<PathBuf> {
        let output = scratch.path().join(name);
        let strictly = "-Wl,--fatal-warnings,-z,text,--gc-sections";
        if platform.has_glibc() {
            platform
                .clang()?
                .args([flag, strictly, &format!("-fuse-ld={linker}")])
                .args(inputs)
                .arg("-o")
                .arg(&output)
                .run()?;
        } else {
            platform.link(inputs, &[], &output)?;
        }
        Ok(output)
    };
    let main = compile("main", mode.main)?;
    let mut library = compile("library", mode.library)?;
    if mode.is_shared {
        library = link(&[&library], "-shared", "library.so")?;
    }
    let output = platform.run(&link(&[&main, &library], mode.link_flag, "program")?, 10)?.success()?;
    crate::process::expect_same(&output, "main\ndestructor\n")
}
