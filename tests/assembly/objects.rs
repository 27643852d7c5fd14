//! Objects have the sections, symbols and relocations of the outside assembler's.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::read::elf::{ElfFile, FileHeader, Sym};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, RelocationTarget, SectionKind, SymbolKind};
use tablesmith::assembly::{Options, assemble};
use tempfile::TempDir;
use xtask::process::expect_same;
use xtask::{CommandExt, Context, Platform, Result, ensure, root};

use crate::common::compiler;

fn input(name: &str) -> PathBuf {
    root().join("tests/assembly").join(name)
}

/// A text for every target, as this one spells it.
fn common_text(platform: &Platform, name: &str) -> Result<PathBuf> {
    let mut text = platform.respelt(&fs::read_to_string(input(name))?);
    if !platform.has_llvm() {
        // GNU as puts local commons last, and pads each section to its alignment.
        text = text.replace(".local own", "").replace("\t.end\n", ".data\n.balign 16\n.end\n");
    }
    xtask::cache::write(name, &text)
}

/// Our object for a text, and the outside assembler's.
fn both(platform: &Platform, text: &Path, scratch: &TempDir) -> Result<[PathBuf; 2]> {
    let [ours, theirs] = ["ours.o", "theirs.o"].map(|name| scratch.path().join(name));
    compiler().assemble(platform, text, &ours)?;
    platform.assembler().arg(text).arg("-o").arg(&theirs).run()?;
    Ok([ours, theirs])
}

/// What an object says, in an order and a form in which assemblers do not differ. Without `is_whole`, that is only
/// the bytes of its sections and the types of their relocations.
fn summary(path: &Path, is_whole: bool) -> Result<String> {
    let bytes = fs::read(path)?;
    let lines = match object::File::parse(&*bytes)? {
        object::File::Elf32(file) => lines_of(&file, is_whole)?,
        object::File::Elf64(file) => lines_of(&file, is_whole)?,
        _ => BTreeSet::new(),
    };
    ensure!(!lines.is_empty(), "{} has nothing", path.display());
    Ok(lines.into_iter().map(|line| line + "\n").collect())
}

fn lines_of<Header: FileHeader<Endian = Endianness>>(
    file: &ElfFile<'_, Header>,
    is_whole: bool,
) -> Result<BTreeSet<String>> {
    let mut lines = BTreeSet::new();
    let section_name = |symbol: &object::read::elf::ElfSymbol<'_, '_, Header>| {
        symbol.section_index().and_then(|index| file.section_by_index(index).ok()?.name().ok()).unwrap_or("-")
    };
    for section in file.sections() {
        let name = section.name()?;
        let is_derived =
            [".eh_frame", ".debug_"].iter().any(|stem| name.starts_with(stem)) || name.ends_with(".attributes");
        if is_derived || section.kind() == SectionKind::Metadata || section.size() == 0 || name == ".group" {
            continue;
        }
        if is_whole {
            // llvm-mc aligns code as it likes.
            let align = if section.kind() == SectionKind::Text { 1 } else { section.align() };
            lines.insert(format!("{name}: {:?}, {} bytes, aligned to {}", section.flags(), section.size(), align));
        }
        for (index, row) in section.data()?.chunks(16).enumerate() {
            lines.insert(format!("{name}+{:04x}: {row:02x?}", 16 * index));
        }
        for (offset, relocation) in section.relocations() {
            let mut line = format!("{name}+{offset:04x}: {:?}", relocation.flags());
            if let (RelocationTarget::Symbol(index), true) = (relocation.target(), is_whole) {
                let symbol = file.symbol_by_index(index)?;
                match symbol.is_local() {
                    true => {
                        write!(line, " {}+{}", section_name(&symbol), symbol.address() as i64 + relocation.addend())?
                    }
                    false => write!(line, " {}+{}", symbol.name()?, relocation.addend())?,
                }
            }
            lines.insert(line);
        }
    }
    for symbol in file.symbols().filter(|symbol| is_whole && symbol.kind() != SymbolKind::Section) {
        let name = symbol.name()?;
        if !name.starts_with(".L") && !name.starts_with('$') {
            let entry = symbol.elf_symbol();
            let value = entry.st_value(file.endian()).into();
            lines.insert(format!(
                "{name}: {:?} {:?} {}+{value}, {} bytes",
                entry.st_info(),
                entry.st_other(),
                section_name(&symbol),
                symbol.size()
            ));
        }
    }
    Ok(lines)
}

fn expect_alike(platform: &Platform, text: &Path, is_whole: bool) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [ours, theirs] = both(platform, text, &scratch)?;
    expect_same(&summary(&ours, is_whole)?, &summary(&theirs, is_whole)?)
}

/// The target's aliases, pseudo-instructions, modifiers and own directives.
pub fn by_hand(platform: &'static Platform) -> Result<()> {
    expect_alike(platform, &input(&format!("{}.s", platform.name)), false)
}

pub fn directives(platform: &'static Platform) -> Result<()> {
    expect_alike(platform, &common_text(platform, "directives.s")?, true)
}

/// A reader of DWARF finds the same rows in both.
pub fn unwind_and_line_data(platform: &'static Platform) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [ours, theirs] = both(platform, &common_text(platform, "debug.s")?, &scratch)?;
    if !platform.has_llvm() {
        return expect_same(&gnu_rows(platform, &ours)?, &gnu_rows(platform, &theirs)?);
    }
    let rows = |object: PathBuf| -> Result<String> {
        let dump = Command::new("llvm-dwarfdump-22")
            .args(["--eh-frame", "--debug-frame", "--debug-line"])
            .arg(object)
            .stdout_text()?;
        let is_row = |line: &&str| {
            line.trim_start().starts_with("0x")
                || [" name:", "md5", "include_dir", "Augmentation: "].iter().any(|text| line.contains(text))
        };
        let mut rows = String::new();
        let mut has_addresses = true;
        for line in dump.lines() {
            // llvm-dwarfdump cannot apply Hexagon's relocation for a distance, and llvm-mc has none for MSP430.
            if line.ends_with(" contents:") {
                has_addresses = !["hexagon", "msp430"].contains(&platform.name) || !line.starts_with(".eh_frame");
            } else if is_row(&line) {
                let unplaced = line.split_once(": CFA").filter(|_| !has_addresses);
                writeln!(rows, "{}", unplaced.map_or(line, |(_, rules)| rules))?;
            }
        }
        Ok(rows)
    };
    let ours = rows(ours)?;
    ensure!(
        ours.contains("CFA=") && ours.contains("prologue_end") && ours.contains("\"zPLRS\""),
        "rows are missing:\n{ours}"
    );
    expect_same(&ours, &rows(theirs)?)
}

/// The rows of lines and those that say where a register is, as GNU's readelf shows them.
fn gnu_rows(platform: &Platform, object: &Path) -> Result<String> {
    let mut readelf = platform.gnu_tool("readelf").context("the platform has no GNU tools")?;
    let dump = readelf.arg("-wFL").arg(object).stdout_text()?;
    let is_row = |line: &&str| line.contains(" c-") || line.contains(".c ") || line.contains(".h ");
    let mut rows: Vec<_> = dump.lines().filter(is_row).collect();
    ensure!(rows.len() > 10, "rows are missing:\n{dump}");
    rows.sort();
    Ok(rows.join("\n"))
}

fn riscv() -> &'static tablesmith::Target {
    tablesmith::TARGETS.iter().find(|target| target.name() == "riscv64").expect("it is built in")
}

pub fn saved_as_users_save() -> Result<()> {
    let clean = fs::read_to_string(input("directives.s"))?;
    let object = |text: String| assemble(riscv(), "in.s", text, &Options::default()).map(|output| output.bytes);
    for saved in [clean.replace('\n', "\r\n"), clean.replace('\n', "\r"), format!("\u{feff}{clean}")] {
        ensure!(object(saved)? == object(clean.clone())?, "the objects differ");
    }
    Ok(())
}

pub fn includes_and_definitions() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let text = ".data\n.include \"pair.s\"\npair WIDTH, -DEPTH\n.incbin \"pair.s\", 3, 5\n.warning \"mind this\"";
    fs::write(scratch.path().join("in.s"), text)?;
    let mut command = compiler().command();
    command.current_dir(&scratch).args(["asm", "in.s", "-o", "out.o", "--target=riscv64", "--defsym", "WIDTH=0x10"]);
    let outcome = command.arg("--defsym=DEPTH=-2").arg("-I").arg(input("included")).outcome()?;
    ensure!(outcome.stderr.starts_with("warning: mind this\n --> in.s:5:1"), "{}", outcome.stderr);
    expect_same(&summary(&scratch.path().join("out.o"), false)?, ".data+0000: [10, 02, 54, 77, 6f, 20, 62]\n")
}

/// A branch that does not reach grows, or becomes its inverse round a jump, and the program still runs.
pub fn far_branches() -> Result<()> {
    let platform = Platform::named("riscv64")?;
    let scratch = tempfile::tempdir()?;
    let mut text = String::from(".globl main\nmain: li a0, 0\n");
    for gap in [2, 254, 256, 4090, 4096, 100_000] {
        writeln!(text, "li a1, 0\nbeqz a1, 1f\n.fill {gap}\n1: addi a0, a0, 1")?;
    }
    fs::write(scratch.path().join("far.s"), text + "ret\n")?;
    compiler().assemble(platform, &scratch.path().join("far.s"), &scratch.path().join("far.o"))?;
    let outcome = platform.link_and_run(&[scratch.path().join("far.o")], &[], 10)?;
    ensure!(outcome.status.code() == Some(6), "{}", outcome.status);
    Ok(())
}

/// The tutorial's target is not built in.
pub fn description_without_a_build() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let description = root().join("examples/rv32/target-defs/riscv32/target.td");
    fs::write(scratch.path().join("in.s"), "again: addi a0, a0, -1\nbne a0, zero, again\n")?;
    let run = |arguments: &[&str]| {
        compiler().command().current_dir(&scratch).args(arguments).arg("--description").arg(&description).stdout_text()
    };
    run(&["asm", "in.s", "-o", "out.o"])?;
    let listing = run(&["disasm", "out.o"])?;
    ensure!(listing.contains("fff50513     \taddi\ta0, a0, -1\n") && listing.contains("0x0 <again>\n"), "{listing}");
    Ok(())
}
