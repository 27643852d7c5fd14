//! Every instruction of every target, over operands at the edges, has the bytes and relocations that the outside
//! assembler gives to its text. An encoding that is marked `Shorter` means what the long one does, and the
//! compiler's stencils give what the encoder does.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::process::{Command, ExitCode};

use object::{Object, ObjectSection};
use tablesmith::Target;
use tablesmith_conform::Tool;
use tablesmith_conform::encodings::{self, Encoding, show};
use tablesmith_conform::samples::{Sample, samples};
use tablesmith_isa::encoding::{Choice, Code, Need, Piece};
use tablesmith_isa::operand::Operand;
use tablesmith_mc::layout::Layout;
use tablesmith_mc::stream::{Instruction, Stream};
use xtask::trials::{self, trial};
use xtask::{CommandExt, Context, Platform, Result, anyhow, ensure};

/// A sample's text, as the outside assembler takes it.
fn respelt(sample: &Sample) -> String {
    match sample.text.strip_prefix("br\t@") {
        // llvm-mc lacks this spelling of a move to MSP430's program counter.
        Some(pointer) => format!("mov @{pointer}, r0"),
        None => sample.text.replace("%pcrel_lo(symbol)", "%pcrel_lo(high)"),
    }
}

/// The outside assembler's encoding of each sample, or its complaint.
fn assemble(target: &Target, samples: &[Sample]) -> Result<Vec<Result<Encoding, String>>> {
    let command = Platform::named(target.name())?.assembler();
    let words = [command.get_program()].into_iter().chain(command.get_args());
    let assembler: Tool = words.map(|word| word.to_string_lossy().into_owned()).collect();
    let mut texts: Vec<_> = samples.iter().map(respelt).collect();
    // RISC-V's low half of an address names the instruction that holds the high half.
    if texts.iter().any(|text| text.contains("%pcrel_lo(high)")) {
        texts.push("high: auipc a0, %pcrel_hi(symbol)".to_owned());
    }
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let scratch = tempfile::tempdir()?;
    encodings::assemble(&target.tables, &texts, &assembler, scratch.path()).map_err(|problem| anyhow!(problem))
}

fn check(target: &Target) -> Result<()> {
    let samples = samples(&target.tables).map_err(|problem| anyhow!(problem))?;
    let references = assemble(target, &samples)?;
    ensure!(!samples.is_empty() && references.len() >= samples.len(), "the assembler did not answer for every sample");

    let mut faults = BTreeMap::<_, Vec<_>>::new();
    for (sample, reference) in samples.iter().zip(references) {
        let ours = (sample.bytes.clone(), sample.relocations.clone());
        if reference.as_ref() != Ok(&ours) {
            let theirs = reference.map_or_else(|complaint| complaint, |encoding| show(&encoding));
            let fault = format!("{}\n       ours: {}\n     theirs: {theirs}\n", sample.text, show(&ours));
            faults.entry(target.tables.instruction(sample.opcode).name).or_default().push(fault);
        }
    }
    let describe = |(name, list): (_, &Vec<String>)| format!("{name}, {} samples, such as: {}", list.len(), list[0]);
    let report: String = faults.iter().map(describe).collect();
    ensure!(faults.is_empty(), "{} instructions differ\n{report}", faults.len());
    Ok(())
}

/// The compiler makes its bytes from stencils, each of which is cut for one sample and then serves others.
fn check_stencils(target: &Target) -> Result<()> {
    let machine = &target.tables.machine;
    let mut stream = Stream::default();
    let mut layout = Layout::default();
    stream.has_own_slots = true;
    stream.serve(machine);
    for sample in samples(&target.tables).map_err(|problem| anyhow!(problem))? {
        let Sample { opcode, ref operands, .. } = sample;
        let is_branch = operands.iter().any(|operand| matches!(operand, Operand::Label(..)));
        if is_branch || machine.instruction(opcode).loaded_by.is_some() {
            continue;
        }
        stream.reset(0);
        stream.encode(machine, Instruction { opcode, operands: &operands[..], is_call: false, origin: 0 });
        let fragment = layout.run(machine, &mut stream, 1).map_err(|error| anyhow!("{}: {error:?}", sample.text))?;
        let mut code = Code::default();
        machine.encode(opcode, operands, &mut code);
        let patches = fragment.patches.iter().map(|patch| (patch.offset, patch.relocation.elf_type, patch.addend));
        let fixups = code.fixups.iter().map(|fixup| (fixup.offset, fixup.relocation.elf_type, fixup.bias));
        ensure!(fragment.bytes == code.bytes && patches.eq(fixups), "the stencil of `{}` is wrong", sample.text);
    }
    Ok(())
}

fn without_shorter(pieces: &[Piece<'static>]) -> &'static [Piece<'static>] {
    let keep = |&Choice(need, when, pieces): &Choice<'static>| {
        (need == Need::Required).then(|| Choice(need, when, without_shorter(pieces)))
    };
    let strip = |piece: &Piece<'static>| match *piece {
        Piece::OneOf(choices) => Piece::OneOf(choices.iter().filter_map(keep).collect::<Vec<_>>().leak()),
        other => other,
    };
    pieces.iter().map(strip).collect::<Vec<_>>().leak()
}

/// llvm-mc reads the long forms back to text, and from that it must come to our short forms.
fn check_shorter(target: &Target) -> Result<()> {
    let machine = &target.tables.machine;
    let long_forms: Vec<_> = machine.instructions.iter().map(|it| without_shorter(it.encoding)).collect();
    let mut input = String::new();
    let mut short_bytes = Vec::new();
    for sample in samples(&target.tables).map_err(|problem| anyhow!(problem))? {
        let mut long = Code::default();
        let pieces = long_forms[usize::from(sample.opcode.0)];
        let has_long_form = long.encode(pieces, &sample.operands, machine.registers, machine.instruction_order);
        ensure!(has_long_form, "`{}` has only encodings that are marked `Shorter`", sample.text);
        if long.fixups.is_empty() && long.bytes != sample.bytes {
            ensure!(long.bytes.len() > sample.bytes.len(), "`{}` is no shorter for its mark", sample.text);
            writeln!(input, "{}", long.bytes.iter().map(u8::to_string).collect::<Vec<_>>().join(" "))?;
            short_bytes.extend(sample.bytes);
        }
    }
    ensure!(!short_bytes.is_empty(), "no encoding is marked `Shorter`");

    let platform = Platform::named(target.name())?;
    let scratch = tempfile::tempdir()?;
    let llvm_mc = |arguments: &[&str]| {
        let mut command = Command::new("llvm-mc-22");
        command.args(["-triple", platform.triple]).args(platform.llvm_flags).current_dir(scratch.path());
        command.args(arguments).outcome()?.success()
    };
    fs::write(scratch.path().join("long.txt"), input)?;
    llvm_mc(&["-disassemble", "long.txt", "-o", "long.s"])?;
    // On Hexagon `##` asks for the long form, and on MSP430 a number without its sign does.
    let text = fs::read_to_string(scratch.path().join("long.s"))?.replace("##", "#");
    let text = if target.name() == "msp430" { text.replace("#65535", "#-1") } else { text };
    fs::write(scratch.path().join("short.s"), text)?;
    llvm_mc(&["-filetype=obj", "short.s", "-o", "short.o"])?;
    let elf = fs::read(scratch.path().join("short.o"))?;
    let file = object::File::parse(elf.as_slice())?;
    let theirs = file.section_by_name(".text").context("no .text")?.data()?;
    let same = theirs.iter().zip(&short_bytes).take_while(|(theirs, ours)| theirs == ours).count();
    let around = |bytes: &[u8]| bytes[same.saturating_sub(4)..bytes.len().min(same + 4)].to_vec();
    let [ours, theirs] = [&short_bytes[..], theirs].map(|bytes| (bytes.len(), around(bytes)));
    ensure!(ours == theirs, "a long form means something else than its short one: {ours:02x?}, not {theirs:02x?}");
    Ok(())
}

fn main() -> Result<ExitCode> {
    let mut trials: Vec<_> = tablesmith::TARGETS.iter().map(|target| trial(target.name(), || check(target))).collect();
    for target in tablesmith::TARGETS {
        trials.push(trial(format!("stencils::{}", target.name()), || check_stencils(target)));
    }
    // No instruction of these has two lengths.
    for target in tablesmith::TARGETS.iter().filter(|target| !["aarch64", "or1k", "thumbv6m"].contains(&target.name()))
    {
        trials.push(trial(format!("shorter::{}", target.name()), || check_shorter(target)));
    }
    trials::run(trials)
}
