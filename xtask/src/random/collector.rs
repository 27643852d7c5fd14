//! A tree-building program under a collector that moves every object at every allocation.

use anyhow::Result;

use super::run::{Run, runtime_folder};
use crate::cache;
use crate::process::{BRIEF_SECONDS, CommandExt, limited};

/// Runs it, on any platform whose processor `runtime/machine.h` knows. RV32 is one of them.
pub fn check(run: &Run) -> Result<()> {
    let source = runtime_folder().join("trees.ll");
    let ir = cache::file("trees.ll", (run.platform.triple, cache::digest(&source)?), |output| {
        let mut opt = limited("opt-22", BRIEF_SECONDS);
        opt.args(["-S", "-passes=rewrite-statepoints-for-gc", "-mtriple", run.platform.triple]);
        // The pass would otherwise compute most interior pointers afresh, rather than have them relocated.
        opt.arg("-spp-rematerialization-threshold=0").arg(&source).arg("-o").arg(output).run()
    })?;
    run.check_program(&ir, &runtime_folder().join("collector.c"))
}
