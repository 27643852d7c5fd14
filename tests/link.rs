//! The linker: its bytes and symbols are lld's, and its messages name the object and the place.
//!
//! `suites.rs` runs programs that it has linked.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use expect_test::{Expect, expect};
use object::{Object, ObjectSymbol};
use tempfile::TempDir;
use xtask::process::{BRIEF_SECONDS, expect_same, limited};
use xtask::sources::files;
use xtask::{CommandExt, Platform, Result, ensure, root};

/// A folder with the files of `tests/link`, in which commands run.
struct Session(TempDir);

impl Session {
    fn new() -> Result<Self> {
        let session = Self(tempfile::tempdir()?);
        for file in files(&root().join("tests/link"), "")? {
            fs::copy(&file, session.0.path().join(file.file_name().unwrap_or_default()))?;
        }
        Ok(session)
    }

    /// The same, with `board.o`.
    fn with_board() -> Result<Self> {
        let session = Self::new()?;
        session.command("tablesmith asm --target riscv64 board.s -o board.o").run().map(|()| session)
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = match words.next() {
            Some("tablesmith") => common::compiler().command(),
            program => limited(program.unwrap_or_default(), BRIEF_SECONDS),
        };
        command.args(words).current_dir(&self.0);
        command
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.0.path().join(name), text)?)
    }

    fn read(&self, name: &str) -> Result<Vec<u8>> {
        Ok(fs::read(self.0.path().join(name))?)
    }

    fn assemble(&self, name: &str, text: &str) -> Result<()> {
        self.write("text.s", text)?;
        self.command(&format!("tablesmith asm --target riscv64 text.s -o {name}")).run()
    }

    /// Links to the files `ours` and `theirs`.
    fn link_both(&self, arguments: &str) -> Result<()> {
        self.command(&format!("ld.lld-22 --no-relax {arguments} -o theirs")).run()?;
        self.command(&format!("tablesmith link {arguments} -o ours")).run()
    }

    /// lld's own raw images have no thread-local variables, so its executable is turned into one.
    fn expect_same_image(&self, arguments: &str) -> Result<()> {
        self.command(&format!("ld.lld-22 --no-relax {arguments} -o theirs")).run()?;
        self.command("llvm-objcopy-22 -O binary theirs").run()?;
        self.expect_their_image(arguments)
    }

    /// Our raw image must have the bytes of the file `theirs`.
    fn expect_their_image(&self, arguments: &str) -> Result<()> {
        self.command(&format!("tablesmith link {arguments} --oformat binary -o ours")).run()?;
        let dump = |name| self.command(&format!("od -Ax -tx1 {name}")).stdout_text();
        ensure!(!self.read("ours")?.is_empty(), "the image is empty");
        expect_same(&dump("ours")?, &dump("theirs")?)
    }

    fn globals(&self, name: &str) -> Result<BTreeMap<String, u64>> {
        let bytes = self.read(name)?;
        let file = object::File::parse(&*bytes)?;
        let globals = file.symbols().filter(ObjectSymbol::is_global);
        globals.map(|symbol| Ok((symbol.name()?.to_owned(), symbol.address()))).collect()
    }

    /// A link must fail with this message, and write nothing.
    fn refuses(&self, arguments: &str, message: Expect) -> Result<()> {
        let outcome = self.command(&format!("tablesmith link {arguments} -o refused")).outcome()?;
        ensure!(
            outcome.status.code() == Some(1) && self.read("refused").is_err(),
            "{}: {}",
            outcome.status,
            outcome.stderr
        );
        message.assert_eq(&outcome.stderr);
        Ok(())
    }
}

#[test]
fn relocations_give_the_bytes_that_the_outside_linker_gives() -> Result<()> {
    for platform in common::platforms()? {
        let session = Session::new()?;
        let source = format!("{}.s", platform.name);
        let abi = (platform.name == "riscv64").then_some("-target-abi=lp64d");
        platform.assembler().args(abi).args([&source, "-o", "text.o"]).current_dir(&session.0).run()?;
        if platform.is_tiny() {
            session.write("fixed.ld", &include_str!("link/fixed.ld").replace("0x12", "0x"))?;
        }
        let compare = || {
            let Some(mut linker) = platform.gnu_tool("ld") else {
                return session.expect_same_image("text.o -T fixed.ld");
            };
            linker.args(["text.o", "-T", "fixed.ld", "-o", "theirs"]).current_dir(&session.0).run()?;
            platform.objcopy().args(["-O", "binary", "theirs"]).current_dir(&session.0).run()?;
            session.expect_their_image("text.o -T fixed.ld")
        };
        compare().map_err(|error| error.context(platform.name))?;
    }
    Ok(())
}

#[test]
fn addends_may_be_in_the_bytes() -> Result<()> {
    let session = Session::new()?;
    session.command("yaml2obj-22 implicit.yaml -o implicit.o").run()?;
    session.expect_same_image("implicit.o -T fixed.ld")
}

#[test]
fn a_description_links_under_a_number_that_no_tool_knows() -> Result<()> {
    let session = Session::new()?;
    for file in files(&root().join("examples/rv32/target-defs/riscv32"), ".td")? {
        let text = fs::read_to_string(&file)?.replace("ElfMachine = 243", "ElfMachine = 0x7357");
        session.write(&file.file_name().unwrap_or_default().to_string_lossy(), &text)?;
    }
    session.write("text.s", "lui a0, %hi(far + 0x400)\naddi a0, a0, %lo(far + 0x400)\ncall odd\n")?;
    session.command("llvm-mc-22 -triple riscv32 -filetype=obj text.s -o known.o").run()?;
    session.command("ld.lld-22 known.o --defsym odd=0x123c58 -T fixed.ld --oformat binary -o theirs").run()?;
    session.command("tablesmith asm --description target.td text.s -o own.o").run()?;
    session
        .command(
            "tablesmith link --description target.td own.o --defsym odd=0x123c58 -T fixed.ld --oformat binary -o ours",
        )
        .run()?;
    assert_eq!(session.read("ours")?, session.read("theirs")?);
    session.refuses(
        "own.o",
        expect![[r#"
        error: cannot link `own.o`: it is for ELF machine 29527 (32 bits, little-endian), and no target here is
    "#]],
    )
}

#[test]
fn a_board_gets_the_image_and_the_symbols_that_lld_gives() -> Result<()> {
    let session = Session::with_board()?;
    for flags in ["--no-gc-sections", "--gc-sections", "--defsym stack_size=0x40+0x40"] {
        session.expect_same_image(&format!("board.o {flags} -T board.ld"))?;
        session.link_both(&format!("board.o {flags} -T board.ld"))?;
        assert_eq!(session.globals("ours")?, session.globals("theirs")?);
    }
    Ok(())
}

#[test]
fn intel_hex_and_the_executable_hold_the_image() -> Result<()> {
    let session = Session::with_board()?;
    for format in ["elf", "binary", "ihex"] {
        session.command(&format!("tablesmith link board.o -T board.ld --oformat {format} -o {format}")).run()?;
    }
    for (name, kind) in [("elf", "elf64-littleriscv"), ("ihex", "ihex")] {
        session.command(&format!("llvm-objcopy-22 -I {kind} -O binary {name} copied")).run()?;
        assert_eq!(session.read("copied")?, session.read("binary")?, "{name}");
    }
    Ok(())
}

#[test]
fn a_map_shows_regions_sections_and_symbols() -> Result<()> {
    let map =
        Session::with_board()?.command("tablesmith link board.o -T board.ld --gc-sections -Map=-").stdout_text()?;
    // Without a first line at the margin, `expect!` would strip the map's own indentation.
    expect![[r#"
        Map:
                  Origin           Length     Used     %  Region
                2000ff80             1000       b0     5  FLASH
                20100000              800      480    57  RAM

                 Address             Load     Size Align  Out In  Symbol
                2000ff80         2000ff80       17     1  .vectors
                2000ff80         2000ff80       10     1      board.o:(.vectors)
                2000ffa0         2000ffa0       80    16  .text
                2000ffa0         2000ffa0       30     2      board.o:(.text.reset)
                2000ffa0         2000ffa0       30                reset
                2000ffd0         2000ffd0        4     2      board.o:(.text.any)
                2000ffd0         2000ffd0        0                on_any
                2000ffd4         2000ffd4        2     2      board.o:(.text.timer)
                2000ffd4         2000ffd4        0                on_timer
                2000ffd8         2000ffd8       3d     1      board.o:(.rodata.greeting)
                20010020         20010020        0            text_end
                20100000         20010020       10     1  .data
                20100000         20010020        0            data_start
                20100000         20010020        c     1      board.o:(.data)
                20100010         20010030        0            data_end
                20100010         20010030       64     8  .bss
                20100010         20010030        0            bss_start
                20100010         20010030       64     1      board.o:(.bss)
                20100074         20010094        0            bss_end
                20100074         20010094      40c     1  .stack
                20100480         200104a0        0            stack_end
                       0                0       4a     1  .riscv.attributes
                       0                0       4a     1      board.o:(.riscv.attributes)
                     400              400        0        stack_size
                20100800         20100800        0        stack_top
                2000ffd0         2000ffd0        0        on_fault
                20010020         20010020        0        data_load
                20010030         20010030        0        image_end
    "#]]
    .assert_eq(&format!("Map:\n{map}"));
    Ok(())
}

#[test]
fn archives_serve_wherever_they_stand() -> Result<()> {
    let session = Session::new()?;
    session.assemble("main.o", ".globl _start\n_start: call first")?;
    session.assemble("first.o", ".globl first\nfirst: call second")?;
    session.assemble("second.o", ".globl second\nsecond: ret")?;
    session.assemble("spare.o", ".globl spare\nspare: ret")?;
    session.command("llvm-ar-22 rc libfirst.a first.o spare.o").run()?;
    session.command("llvm-ar-22 rcS libunindexed.a second.o").run()?;
    session.write("libboth.a", "GROUP(-lunindexed libfirst.a)")?;
    for (arguments, count) in [
        ("-lunindexed main.o -lfirst", 3),
        ("main.o -lboth", 3),
        ("main.o -lboth -u spare", 4),
        ("main.o --whole-archive -lfirst --no-whole-archive -lunindexed", 4),
    ] {
        session.link_both(&format!("-static -L. {arguments}"))?;
        let names = |file| session.globals(file).map(|all| all.into_keys().collect::<Vec<_>>());
        assert_eq!((names("ours")?.len(), names("ours")?), (count, names("theirs")?), "{arguments}");
    }
    Ok(())
}

#[test]
fn faults_of_objects_name_the_object_and_the_place() -> Result<()> {
    let session = Session::with_board()?;
    session.assemble("main.o", ".globl _start\n.type _start, @function\n_start: nop\njal far\n.size _start, 6")?;
    session.command("llvm-ar-22 rc libmain.a main.o").run()?;
    session.refuses(
        "libmain.a",
        expect![[r#"
        error: undefined symbol `far`
         --> libmain.a(main.o):(.text+0x2), in `_start`
    "#]],
    )?;
    session.refuses(
        "main.o --defsym far=0x200000",
        expect![[r#"
        error: relocation R_RISCV_JAL to `far` is out of range: 2031382 is not from -1048576 to 1048575
         --> main.o:(.text+0x2), in `_start`
          = note: `far` is 0x200000
    "#]],
    )?;
    session.refuses(
        "main.o --defsym far=0x10001",
        expect![[r#"
        error: relocation R_RISCV_JAL to `far` needs a multiple of 2
         --> main.o:(.text+0x2), in `_start`
          = note: `far` is 0x10001
    "#]],
    )?;
    session.refuses(
        "main.o main.o",
        expect![[r#"
        error: `_start` is defined twice
         --> main.o:(.text)
         --> main.o:(.text)
    "#]],
    )?;
    session.assemble("descriptor.o", "auipc a0, %tlsdesc_hi(local)")?;
    session.refuses(
        "descriptor.o",
        expect![[r#"
        error: relocation R_RISCV_TLSDESC_HI20 is not supported
         --> descriptor.o:(.text+0x0)
          = help: the target's description must say what it `Fills`
    "#]],
    )?;
    session.assemble("dynamic.o", ".section .odd, \"\", @11\n.byte 0")?;
    session.refuses(
        "dynamic.o",
        expect![[r#"
        error: cannot link `dynamic.o`: `.odd` is a table of dynamic linking, which no object has
    "#]],
    )?;
    session.write("soft.s", "nop")?;
    session.command("llvm-mc-22 -triple riscv64 -filetype=obj soft.s -o soft.o").run()?;
    session.refuses(
        "main.o soft.o",
        expect![[r#"
        error: cannot link `soft.o`: it follows another ABI: its ELF flags are 0x0, not 0x5
    "#]],
    )?;
    Platform::named("aarch64")?
        .llvm_mc()
        .args(["-filetype=obj", "soft.s", "-o", "other.o"])
        .current_dir(&session.0)
        .run()?;
    session.refuses("main.o other.o", expect![[r#"
        error: cannot link `other.o`: it is for ELF machine 183 (64 bits, little-endian), and the link for ELF machine 243 (64 bits, little-endian)
    "#]])
}

#[test]
fn a_section_at_the_last_address_is_refused() -> Result<()> {
    let session = Session::new()?;
    session.assemble("idle.o", ".globl _start\n_start: nop")?;
    session.write("last.ld", "SECTIONS { . = -1; .text : { *(.text) } }")?;
    session.refuses(
        "idle.o -T last.ld",
        expect![[r#"
        error: `.text` does not fit in addresses of 64 bits
    "#]],
    )
}

#[test]
fn faults_of_scripts_name_the_line() -> Result<()> {
    let session = Session::with_board()?;
    session.refuses(
        "board.o -T board.ld --defsym stack_size=2000",
        expect![[r#"
        error: the stack does not fit
          --> board.ld:35:1
           |
        35 | ASSERT(stack_end <= stack_top, "the stack does not fit")
           | ^^^^^^
        error: region `RAM` is full: it has 2048 bytes, and needs 80 more
          --> board.ld:32:3
           |
        32 |   .stack (NOLOAD) : { . = ALIGN(16); . += stack_size; stack_end = .; } > RAM
           |   ^^^^^^
          = note: the first that does not fit is `.stack`
    "#]],
    )?;
    session.write("memory.ld", "MEMORY { FLASH : o = 0x1000, l = 100  RAM : o = 0x2000, l = 2K }")?;
    session.refuses(
        "board.o -T board.ld",
        expect![[r#"
        error: region `FLASH` is full: it has 100 bytes, and needs 76 more
          --> board.ld:15:3
           |
        15 |   .text : ALIGN(16) {
           |   ^^^^^
          = note: the first that does not fit is board.o:(.rodata.greeting), in `.text`
    "#]],
    )?;
    session.assemble("small.o", ".globl _start\n_start: j _start\n.data\n.word _start")?;
    let refuses = |script: &str, message| {
        session.write("own.ld", script).and_then(|()| session.refuses("small.o -T own.ld", message))
    };
    refuses(
        "PHDRS { all PT_LOAD; }",
        expect![[r#"
        error: `PHDRS` is not supported
         --> own.ld:1:1
          |
        1 | PHDRS { all PT_LOAD; }
          | ^^^^^
    "#]],
    )?;
    refuses(
        "SECTIONS { .text : { *(.text) . = 1; } }",
        expect![[r#"
        error: the dot cannot move back, from 0x4 to 0x1
         --> own.ld:1:31
          |
        1 | SECTIONS { .text : { *(.text) . = 1; } }
          |                               ^
    "#]],
    )?;
    refuses(
        "SECTIONS { .text 0 : { *(.text) } .data 1 : { *(.data) } }",
        expect![[r#"
        error: the addresses of `.text` (0x0 to 0x4) and `.data` (0x1 to 0x5) overlap
    "#]],
    )?;
    refuses(
        "SECTIONS { /DISCARD/ : { *(.text) } }",
        expect![[r#"
        error: `_start` is in a section that is discarded
         --> small.o:(.data+0x0)
          = note: that is small.o:(.text)
    "#]],
    )?;
    refuses(
        "SECTIONS { .text : { *(.text) . += 1 << 40; } }",
        expect![[r#"
        error: the output would have more than 268435456 bytes of gaps, up to the end of `.data`
          = help: load data beside the code with `AT>`, and reserve memory in a `(NOLOAD)` section
    "#]],
    )?;
    refuses(
        "a = b + 1; b = a;",
        expect![[r#"
            error: `a` never settles: a value depends on itself
             --> own.ld:1:1
              |
            1 | a = b + 1; b = a;
              | ^
        "#]],
    )?;
    refuses(
        "INCLUDE own.ld",
        expect![[r#"
        error: a link has at most 100 scripts, and `./own.ld` is one more
         --> ./own.ld:1:9
          |
        1 | INCLUDE own.ld
          |         ^^^^^^
    "#]],
    )
}

#[test]
fn a_script_reads_only_within_the_folders_that_it_was_given() -> Result<()> {
    let session = Session::with_board()?;
    fs::create_dir(session.0.path().join("inner"))?;
    session.write("inner/own.ld", "INCLUDE ../board.ld")?;
    session.refuses(
        "board.o -T inner/own.ld",
        expect![[r#"
        error: there is no `../board.ld` within the script's own folder, or within one of `-L`
         --> inner/own.ld:1:9
          |
        1 | INCLUDE ../board.ld
          |         ^^^^^^^^^^^
    "#]],
    )?;
    session.command("tablesmith link board.o -T inner/own.ld -L.").run()
}

#[test]
fn a_program_claims_the_protections_that_all_its_code_has() -> Result<()> {
    let session = Session::new()?;
    for (name, function, flag) in [("start", "_start", "full"), ("same", "f", "full"), ("less", "f", "branch")] {
        session.write("own.c", &format!("void {function}(void) {{}}"))?;
        session.command(&format!("tablesmith cc --target x86_64 -fcf-protection={flag} -c own.c -o {name}.o")).run()?;
    }
    session.command("tablesmith cc --target x86_64 -c own.c -o plain.o").run()?;
    let link = |other: &str| -> Result<(String, String)> {
        let outcome = session.command(&format!("tablesmith link start.o {other} --gc-sections -u f")).outcome()?;
        ensure!(outcome.status.success(), "{}", outcome.stderr);
        Ok((session.command("llvm-readelf-22 --notes --segments a.out").stdout_text()?, outcome.stderr))
    };

    let (listing, warnings) = link("same.o")?;
    let has_one_note = listing.matches("x86 feature: IBT, SHSTK").count() == 1;
    ensure!(has_one_note && listing.contains("  GNU_PROPERTY ") && warnings.is_empty(), "{listing}{warnings}");
    let (listing, warnings) = link("plain.o")?;
    ensure!(!listing.contains("PROPERTY") && warnings.is_empty(), "{listing}{warnings}");
    let (listing, warnings) = link("less.o")?;
    ensure!(!listing.contains("PROPERTY") && warnings.contains("claims no protection"), "{listing}{warnings}");
    Ok(())
}

#[test]
fn long_options_with_one_dash_are_no_runs_of_short_ones() -> Result<()> {
    let session = Session::with_board()?;
    for option in ["-shared", "-soname", "-sort-common", "-export-dynamic"] {
        let outcome = session.command(&format!("tablesmith link board.o -T board.ld {option}")).outcome()?;
        ensure!(outcome.status.code() == Some(2) && outcome.stderr.contains(option), "{option}: {}", outcome.stderr);
    }
    Ok(())
}
