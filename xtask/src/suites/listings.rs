//! The disassembler reads libraries and random bytes as the outside one does.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use fastrand::Rng;
use regex_lite::{Captures, Regex};

use super::check::Check;
use super::extensions::{has_idle_prefix, is_beyond_avx2};
use crate::compiler::Compiler;
use crate::platform::Platform;
use crate::process::CommandExt;

const UNKNOWN: &str = "<unknown>";
/// A failure shows so many kinds of difference.
const MAX_SHOWN: usize = 100;
/// On x86-64, each random instruction starts at a multiple of this. No-ops after it bring both tools back in step.
const STRIDE: usize = 32;

/// An instruction of a listing, without its remarks.
struct Line {
    bytes: String,
    text: String,
}

/// By the number of the section and the address.
type Listing = BTreeMap<(usize, u64), Line>;

/// The checks of `words` random words, and of some libraries: those given, or else the C and maths libraries.
pub fn checks(platform: &'static Platform, seed: u64, words: usize, files: &[PathBuf]) -> Result<Vec<Check>> {
    if platform.name == "hexagon" {
        return Ok(vec![Check::left_out(platform, "random", "few random words make a packet; see `tests/assembly`")]);
    }
    let mut checks = vec![Check::strict(platform, "random", move |compiler| random(compiler, platform, seed, words))];
    for file in if files.is_empty() { usual_libraries(platform)? } else { files.to_vec() } {
        let name = file.file_name().unwrap_or_default().display().to_string();
        checks.push(Check::strict(platform, &name, move |compiler| compare(compiler, platform, &file, 1)));
    }
    Ok(checks)
}

fn usual_libraries(platform: &Platform) -> Result<Vec<PathBuf>> {
    if platform.is_bare() {
        return Ok(platform
            .bare_link_arguments()?
            .iter()
            .filter(|word| word.ends_with(".a"))
            .map(Into::into)
            .collect());
    }
    let find = |name: &str| {
        let path = platform.clang()?.arg(format!("-print-file-name={name}")).stdout_text()?;
        Ok(PathBuf::from(path.trim_end()))
    };
    ["libc.a", "libm.so.6"].into_iter().map(find).collect()
}

/// Whether llvm-objdump crashes on an instruction, as it does on MSP430's `push` of what a register points to.
pub fn crashes_llvm(platform: &Platform, bytes: &[u8]) -> bool {
    platform.name == "msp430" && matches!(bytes, [0x21 | 0x24..=0x2f | 0x31 | 0x34..=0x3f, 0x12, ..])
}

/// Bytes that are instructions more often than uniform ones would be.
fn random_instruction(platform: &Platform, rng: &mut Rng) -> Vec<u8> {
    match platform.name {
        "x86_64" => {
            let prefixes: [&[u8]; 9] = [&[], &[], &[], &[0x66], &[0xf2], &[0xf3], &[0x64], &[0x67], &[0x66, 0xf2]];
            let rex: [&[u8]; 4] = [&[], &[], &[0x48], &[0x40 + rng.u8(..16)]];
            let escapes: [&[u8]; 6] = [&[], &[], &[0x0f], &[0x0f], &[0x0f, 0x38], &[0x0f, 0x3a]];
            let mut bytes = [prefixes[rng.usize(..9)], rex[rng.usize(..4)], escapes[rng.usize(..6)]].concat();
            bytes.resize_with(STRIDE / 2, || rng.u8(..));
            bytes.resize(STRIDE, 0x90);
            bytes
        }
        "riscv64" => {
            // Aliases are for registers and immediates that are zero. Longer encodings than four bytes are left out.
            let zeros = [0, 0, 0xf80, 0xf_8000, 0x1f0_0000, 0xfff0_0000, 0xfe00_0000][rng.usize(..7)];
            let word = rng.u32(..) & !zeros;
            let word = if word & 31 == 31 { word - 4 } else { word };
            word.to_le_bytes()[..if word & 3 == 3 { 4 } else { 2 }].to_vec()
        }
        "or1k" => {
            // Most instructions have fields that must be zero.
            let zeros =
                [0, 0, 0x4f0, 0x7f0, 0x7ff, 0xfff0, 0x3e0_07ff, 0x3ff_07ff, 0x1e_0000, 0xff_0000][rng.usize(..10)];
            let word = rng.u32(..) & !zeros;
            // objdump ignores the reserved field of `l.ff1` and `l.fl1`.
            let word = if word & 0xfc00_000f == 0xe000_000f { word & !0xf800 } else { word };
            word.to_be_bytes().to_vec()
        }
        "thumbv6m" => match rng.u16(..) {
            // The first half of a long instruction. The tools skip different amounts of one that they do not know.
            first @ 0xe800.. => [first & 0x7ff | 0xf000, rng.u16(..) | 0xd000].map(u16::to_le_bytes).concat(),
            // LLVM has names of its own for two of the undefined instructions.
            0xdef9 | 0xdefe => vec![0, 0xde],
            // Most uses of `pc` among the high registers are unpredictable.
            high @ 0x4400..0x4800 if high & 0x87 == 0x87 || high & 0x78 == 0x78 => (high & !9).to_le_bytes().to_vec(),
            short => short.to_le_bytes().to_vec(),
        },
        "msp430" => {
            // The words after it are no-ops, or else its operands.
            const NOP: u16 = 0x4303;
            // The manual gives no meaning to a constant as a destination, and r0 as one has several names.
            let word = rng.u16(..);
            let is_jump = (0x2000..0x4000).contains(&word);
            let word = if word & 12 == 0 && !is_jump { word + 4 } else { word };
            // After a byte the stack pointer still steps by two, which the description has only for `mov`.
            let word = if word & 0x0f70 == 0x0170 && word >= 0x5000 { word - 0x40 } else { word };
            let word = if crashes_llvm(platform, &word.to_le_bytes()) { word - 0x20 } else { word };
            [word, NOP, NOP, NOP].map(u16::to_le_bytes).concat()
        }
        _ => rng.u32(..).to_le_bytes().to_vec(),
    }
}

fn random(compiler: &Compiler, platform: &Platform, seed: u64, words: usize) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut rng = Rng::with_seed(seed);
    let bytes: Vec<_> = (0..words).flat_map(|_| random_instruction(platform, &mut rng)).collect();
    std::fs::write(scratch.path().join("code.bin"), bytes)?;
    std::fs::write(scratch.path().join("code.s"), ".incbin \"code.bin\"\n")?;
    platform.assembler().current_dir(&scratch).args(["code.s", "-o", "code.o"]).run()?;
    // Its mapping symbols say that it is data.
    platform.objcopy().current_dir(&scratch).args(["--strip-all", "--keep-section=.text", "code.o"]).run()?;
    let stride = match platform.name {
        "x86_64" => STRIDE,
        "msp430" => random_instruction(platform, &mut rng).len(),
        _ => 1,
    };
    compare(compiler, platform, &scratch.path().join("code.o"), stride)
}

/// Takes out what is only the taste of GNU's objdump, or ours: spaces, and the base of numbers.
fn in_common_form(listing: &str) -> Result<String> {
    let text = listing.replace(":\t", ": ").replace(", ", ",").replace("*unknown*", UNKNOWN);
    let text = Regex::new(r"(\.\w+) ([0-9a-f]+ <)")?.replace_all(&text, "$1 0x$2");
    let decimal = |digits: &Captures| u64::from_str_radix(&digits[1], 16).unwrap_or_default().to_string();
    Ok(Regex::new(r"0x([0-9a-f]+)")?.replace_all(&text, decimal).replace("nop 0\n", "nop\n"))
}

fn listing(platform: &Platform, command: &mut Command, file: &Path) -> Result<Listing> {
    let mut lines = Listing::new();
    let mut section = 0;
    let mut text = command.arg("-z").arg(file).stdout_text()?;
    if !platform.has_llvm() {
        text = in_common_form(&text)?;
    }
    for line in text.lines() {
        section += usize::from(line.starts_with("Disassembly of section"));
        let Some((address, rest)) = line.trim_start_matches(' ').split_once(": ") else { continue };
        let (Ok(address), Some((bytes, text))) = (u64::from_str_radix(address, 16), rest.split_once('\t')) else {
            continue;
        };
        let is_remark = |word: &&str| ["#", "//", "@"].contains(word) || word.starts_with('<') && *word != UNKNOWN;
        let words: Vec<_> = text.split_whitespace().take_while(|word| !is_remark(word)).collect();
        lines.insert((section, address), Line { bytes: bytes.trim_end().to_owned(), text: words.join(" ") });
    }
    Ok(lines)
}

/// The move that one of MSP430's aliases stands for. LLVM uses them for only some operands.
fn without_alias(text: &str) -> String {
    match text.split_once(' ') {
        Some(("br", source)) => format!("mov {source}, r0"),
        Some(("pop", destination)) => format!("mov @r1+, {destination}"),
        _ => text.to_owned(),
    }
}

/// Compares the instructions at the multiples of `stride`.
pub fn compare(compiler: &Compiler, platform: &Platform, file: &Path, stride: usize) -> Result<()> {
    let ours = listing(platform, compiler.command().arg("disasm"), file)?;
    // It would list a file of debug data in the place of a stripped library, if it found one.
    let theirs = listing(
        platform,
        platform.disassembler().args(platform.has_llvm().then_some("--debug-file-directory=.")),
        file,
    )?;
    let mut differences = Vec::new();
    let mut unknown = Vec::new();
    let mut same = 0;
    let mut of_extensions = 0;
    for (place, line) in theirs.iter().filter(|(place, _)| place.1 % stride as u64 == 0) {
        match ours.get(place).map_or("(no instruction starts here)", |own| &own.text) {
            own if own == line.text => same += usize::from(own != UNKNOWN),
            UNKNOWN if ["x86_64", "thumbv6m"].contains(&platform.name) => unknown.push(line),
            // LLVM lacks some forms that the manual has.
            _ if platform.name == "msp430" && line.text == UNKNOWN => {}
            own if platform.name == "msp430" && without_alias(own) == without_alias(&line.text) => same += 1,
            // The extension for floats.
            UNKNOWN if platform.name == "or1k" && line.text.starts_with("lf.") => of_extensions += 1,
            own => differences.push((line, own)),
        }
    }
    differences.extend(wrongly_unknown(platform, &unknown)?.into_iter().map(|line| (line, UNKNOWN)));
    ensure!(same > 0, "{} has no instructions", file.display());
    println!(
        "{} {}: {same} read the same, {} unknown by right",
        platform.name,
        file.display(),
        unknown.len() + of_extensions
    );
    let kinds: BTreeMap<_, _> = differences.iter().map(|entry| (entry.0.text.split(' ').next(), entry)).collect();
    let mut report = String::new();
    for (line, own) in kinds.values().take(MAX_SHOWN) {
        writeln!(report, "{}: `{}` is read as `{own}`", line.bytes, line.text)?;
    }
    ensure!(
        differences.is_empty(),
        "{} instructions of {} kinds differ, such as\n{report}",
        differences.len(),
        kinds.len()
    );
    Ok(())
}

/// Those instructions that the target has, and that have no prefix or bit which does nothing.
///
/// LLVM decodes all extensions, whatever it is told. What does nothing is gone once its text is assembled again.
fn wrongly_unknown<'l>(platform: &Platform, lines: &[&'l Line]) -> Result<Vec<&'l Line>> {
    let is_thumb = platform.name == "thumbv6m";
    let is_excused = |line: &Line| match is_thumb {
        // ARMv6-M has no `f` to mask, and no more hints than those with names.
        true => line.text.starts_with("hint") || line.text.starts_with("cps") && !line.text.ends_with(" i"),
        false => is_beyond_avx2(&line.text, &line.bytes) || has_idle_prefix(&line.text),
    };
    let lines: Vec<_> = lines.iter().copied().filter(|line| !is_excused(line)).collect();
    let scratch = tempfile::tempdir()?;
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        writeln!(text, "line_{index}: {}", line.text)?;
    }
    std::fs::write(scratch.path().join("again.s"), text)?;
    // A line that it refuses has no encoding after its label.
    let again = platform.llvm_mc().current_dir(&scratch).args(["-show-encoding", "again.s"]).outcome()?.stdout;
    let mut wrong = Vec::new();
    for (line, part) in lines.iter().zip(again.split("line_").skip(1)) {
        let encodings = part.split("encoding: [").skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
        let bytes = encodings.collect::<Vec<_>>().join(",").replace("0x", "");
        let bytes: Vec<_> = bytes.split(',').collect();
        // A listing shows Thumb's code in halves of words.
        let units: Vec<String> =
            bytes.chunks(1 + usize::from(is_thumb)).map(|unit| unit.iter().rev().copied().collect()).collect();
        if units.join(" ") == line.bytes {
            wrong.push(*line);
        }
    }
    Ok(wrong)
}
