//! The crate in `examples/interpreter` adds a convention to x86-64, and its interpreter runs on it.

use xtask::outside::OutsideCrate;
use xtask::process::BRIEF_SECONDS;
use xtask::{CommandExt, Platform, Result};

#[test]
fn handlers_keep_their_state_in_registers_and_jump_to_each_other() -> Result<()> {
    let example = xtask::root().join("examples/interpreter");
    let compiler = OutsideCrate::at(&example)?.build()?;
    let folder = tempfile::tempdir()?;
    let assembly = folder.path().join("machine.s");
    compiler.command().args(["compile", "--verify"]).arg(example.join("machine.ll")).arg("-o").arg(&assembly).run()?;

    let text = std::fs::read_to_string(&assembly)?;
    let lines = text.lines().skip_while(|line| *line != "add:").take_while(|line| !line.starts_with(".Lend"));
    let add: Vec<_> = lines.filter_map(|line| line.strip_prefix('\t')).filter(|line| !line.starts_with('.')).collect();
    assert!(add.contains(&"addq\t%r13, %r12"), "the counter and the sum are not in their registers: {add:?}");
    assert!(add.last().is_some_and(|last| last.starts_with("jmpq\t*")), "no jump ends the handler: {add:?}");
    assert!(!add.iter().any(|line| line.contains("push") || line.contains("%rsp")), "the handler has a frame: {add:?}");

    // Twenty million calls would overflow the stack, were they not jumps.
    let platform = Platform::named("x86_64")?;
    let output = platform.link_and_run(&[platform.object_from(&assembly)?], &[], BRIEF_SECONDS)?.success()?;
    assert_eq!(output, "55\n50000005000055\n");
    Ok(())
}
