//! Every instruction of a target's tables, over operands at the edges.

use std::collections::BTreeMap;
use std::fmt::Write;

use tablesmith_isa::encoding::Code;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::reverse::{Effort, RoundTrip, samples};
use xtask::suites::listings;
use xtask::{CommandExt, Context, Platform, Result, ensure};

fn target_of(platform: &Platform) -> Result<&'static tablesmith::Target> {
    tablesmith::TARGETS.iter().copied().find(|target| target.name() == platform.name).context("no such target")
}

fn machine_of(platform: &Platform) -> Result<&'static Machine<'static>> {
    Ok(&target_of(platform)?.tables.machine)
}

fn no_faults(faults: BTreeMap<&str, String>) -> Result<()> {
    let report: String = faults.iter().take(30).map(|(name, fault)| format!("{name}: {fault}\n")).collect();
    ensure!(faults.is_empty(), "{} instructions fail, such as\n{report}", faults.len());
    Ok(())
}

/// Parsing undoes printing, and decoding undoes encoding.
pub fn each_instruction_comes_back(platform: &'static Platform) -> Result<()> {
    let machine = machine_of(platform)?;
    let mut trip = RoundTrip::new(machine);
    let mut faults = BTreeMap::new();
    for opcode in machine.opcodes() {
        let instruction = machine.instruction(opcode);
        if instruction.is_macro() || instruction.loaded_by.is_some() {
            continue;
        }
        // Another instruction may stand in for one of the compiler's, but its text must still give its bytes.
        let is_compiled = usize::from(opcode.0) < machine.instructions.len();
        let is_one_line = instruction.syntax.iter().all(|syntax| !syntax.1.contains('\n'));
        let is_data = instruction.syntax.iter().all(|syntax| syntax.1.starts_with('.'));
        let all = samples(machine, opcode, Effort::Thorough);
        ensure!(!all.is_empty() || instruction.reading.is_opaque, "`{}` has no samples", instruction.name);
        for operands in all {
            let mut outcome = trip.check(opcode, &operands);
            if is_compiled && is_one_line && !is_data && !instruction.reading.parses {
                outcome = outcome.and_then(|()| trip.check_text(opcode, &operands));
            }
            if let Err(confusion) = outcome {
                faults.entry(instruction.name).or_insert_with(|| format!("{confusion:?}"));
            }
        }
    }
    no_faults(faults)
}

/// The outside disassembler reads the bytes of each instruction that only assembly has as its text.
/// `encodings.rs` has the others.
pub fn each_instruction_is_read_alike(platform: &'static Platform) -> Result<()> {
    let machine = machine_of(platform)?;
    let mut bytes = Vec::new();
    let mut names = BTreeMap::new();
    // LLVM lacks some of MSP430's forms. Zeros after each instruction bring it back in step.
    let stride = if platform.name == "msp430" { 16 } else { 1 };
    for opcode in machine.opcodes().skip(target_of(platform)?.tables.examples.matched) {
        let instruction = machine.instruction(opcode);
        if instruction.is_macro() || !instruction.reading.decodes || instruction.reading.is_opaque {
            continue;
        }
        for operands in samples(machine, opcode, Effort::Quick) {
            let mut code = Code::default();
            if !operands.iter().any(|operand| matches!(operand, Operand::Symbol(..)))
                && machine.encode(opcode, &operands, &mut code)
                && !listings::crashes_llvm(platform, &code.bytes)
            {
                names.insert(bytes.len() as u64, instruction.name);
                bytes.append(&mut code.bytes);
                bytes.resize(bytes.len().next_multiple_of(stride), 0);
            }
        }
    }
    ensure!(!names.is_empty(), "the target has no instructions for assembly alone");
    let scratch = tempfile::tempdir()?;
    let mut text = String::new();
    bytes.iter().try_for_each(|byte| writeln!(text, ".byte {byte}"))?;
    std::fs::write(scratch.path().join("all.s"), text)?;
    platform.assembler().current_dir(&scratch).args(["all.s", "-o", "all.o"]).run()?;
    platform.objcopy().current_dir(&scratch).args(["--strip-all", "--keep-section=.text", "all.o"]).run()?;
    if !platform.has_llvm() || stride > 1 {
        return listings::compare(&crate::common::compiler(), platform, &scratch.path().join("all.o"), stride);
    }
    let [ours, theirs] = crate::listings::both(platform, &scratch.path().join("all.o"), &["-z"])?;
    let by_address = |listing: &str| {
        let line = |line: &str| Some((u64::from_str_radix(line.split_once(':')?.0.trim(), 16).ok()?, line.to_owned()));
        listing.lines().filter_map(line).collect::<BTreeMap<_, _>>()
    };
    let ours = by_address(&ours);
    let mut faults = BTreeMap::new();
    for (address, line) in by_address(&theirs) {
        if let Some((_, name)) = names.range(..=address).next_back().filter(|_| ours.get(&address) != Some(&line)) {
            faults
                .entry(*name)
                .or_insert_with(|| format!("`{line}` is `{}`", ours.get(&address).map_or("", |own| own)));
        }
    }
    no_faults(faults)
}
