//! The commands and their options, as scripts use them. `docs.rs` runs the examples of the manual too.

use std::fs;
use std::process::Command;

use expect_test::expect;
use tempfile::TempDir;
use xtask::programs::Program;
use xtask::{CommandExt, Compiler, Platform, Result, root};

/// A folder with `hello.ll`, in which commands run.
struct Session(TempDir);

impl Session {
    fn new() -> Result<Self> {
        let session = Self(tempfile::tempdir()?);
        session.write("hello.ll", include_str!("../examples/hello.ll"))?;
        Ok(session)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(fs::write(self.0.path().join(name), text)?)
    }

    fn read(&self, name: &str) -> Result<Vec<u8>> {
        Ok(fs::read(self.0.path().join(name))?)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Compiler::at(env!("CARGO_BIN_EXE_tablesmith")).command();
        command.current_dir(&self.0).args(line.split(' '));
        command
    }

    fn output(&self, line: &str) -> Result<String> {
        self.command(line).stdout_text()
    }
}

/// Puts the start of each `.td` line that a text names in the place of its number.
fn quote_lines(text: &str, target: &str) -> Result<String> {
    let quote = |word: &str| -> Option<String> {
        let (file, line) = word.trim_end_matches([':', ',', '\n', ' ']).split_once(".td:")?;
        let folder =
            if file.starts_with("tablesmith/") { "gen/prelude".to_owned() } else { format!("target-defs/{target}") };
        let source = fs::read_to_string(root().join(format!("{folder}/{file}.td"))).ok()?;
        let quoted = source.lines().nth(line.parse::<usize>().ok()? - 1)?.trim();
        Some(word.replace(&format!(":{line}"), &format!(" `{quoted:.48}`")))
    };
    Ok(text.split_inclusive([' ', '\n']).map(|word| quote(word).unwrap_or(word.to_owned())).collect())
}

#[test]
fn the_output_is_chosen_by_name_or_by_option() -> Result<()> {
    let session = Session::new()?;
    session.output("compile hello.ll -o hello.o")?;
    session.output("compile hello.ll -o hello.s")?;
    assert!(session.read("hello.o")?.starts_with(b"\x7fELF"));
    session.output("compile -filetype=obj -relocation-model=pic -O0 hello.ll -o object.s")?;
    assert_eq!(session.read("object.s")?, session.read("hello.o")?);
    let piped =
        session.command("compile - -o -").stdin(fs::File::open(session.0.path().join("hello.ll"))?).stdout_text()?;
    assert_eq!(piped.into_bytes(), session.read("hello.s")?);
    Ok(())
}

#[test]
fn the_target_comes_from_an_option_or_the_triple() -> Result<()> {
    let session = Session::new()?;
    let named = session.output("compile --target aarch64 hello.ll -o -")?;
    assert!(named.contains("\tbl\tprintf\n"));
    assert_eq!(session.output("compile -mtriple=aarch64-unknown-linux-gnu hello.ll -o -")?, named);
    session
        .write("own.ll", &format!("target triple = \"aarch64-linux-gnu\"\n{}", include_str!("../examples/hello.ll")))?;
    assert_eq!(session.output("compile own.ll -o -")?, named);
    Ok(())
}

#[test]
fn a_wrong_call_has_status_2() -> Result<()> {
    let session = Session::new()?;
    for line in ["compile hello.ll", "compile --target vax hello.ll -o -", "compile --reserve r99 hello.ll -o -", "fly"]
    {
        let outcome = session.command(line).outcome()?;
        assert!(
            outcome.status.code() == Some(2) && outcome.stderr.starts_with("error: "),
            "{line}: {}",
            outcome.stderr
        );
    }
    Ok(())
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() -> Result<()> {
    let session = Session::new()?;
    let lua = Program::Lua.ir(Platform::host()?, &["-O2"])?;
    for threads in [1, 2, 7] {
        session.command(&format!("compile -j {threads} -o {threads}.o")).arg(&lua).run()?;
        assert!(session.read(&format!("{threads}.o"))? == session.read("1.o")?, "{threads} threads differ");
    }
    Ok(())
}

#[test]
fn passes_are_shown_and_timed() -> Result<()> {
    let said =
        Session::new()?.command("compile --print-after select --time-passes hello.ll -o hello.o").outcome()?.stderr;
    assert!(said.starts_with("; fib, after select\n"), "{said}");
    let timed: Vec<_> =
        said.lines().filter(|line| line.ends_with('%')).filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(timed, ["read", "legalize", "prepare", "select", "regalloc", "frame", "schedule", "emit"]);
    Ok(())
}

#[test]
fn run_passes_on_arguments_and_the_status() -> Result<()> {
    let session = Session::new()?;
    let host = Platform::host()?;
    let source = "#include <math.h>\n#include <stdio.h>\nstatic int base;\n\
                  __attribute__((constructor)) static void start(void) { base = 40; }\n\
                  int main(int count, char **words) { printf(\"%s %.3f\\n\", words[2], cbrt(count)); return base + count; }";
    let ir = host.ir(&xtask::cache::write("echo.c", source)?, &["-O0"])?;
    let outcome = session.command("run").arg(ir).args(["--", "one", "-two"]).outcome()?;
    assert_eq!((outcome.status.code(), &*outcome.stdout), (Some(43), "-two 1.442\n"), "{}", outcome.stderr);
    Ok(())
}

#[test]
fn explain_call_names_the_rules() -> Result<()> {
    let signature = "i128 (i8 signext, double, i64, i64, i64, i64, i64, i64, i128, fp128, ..., double)";
    let text = Session::new()?.command("explain call --target riscv64").arg(signature).stdout_text()?;
    expect![[r#"
        value        type    place     as                  rule
        argument 1   i8      a0        i64, sign-extended  tablesmith/usual.td `[CCAssignPartsToReg<arguments>]<CCAction>, toSta` from calls.td `class LP64D<string keyword, int number>`
        argument 2   double  fa0       double              calls.td `class FloatsIn<RegisterList registers> : CCIfTyp`
        argument 3   i64     a1        i64                 tablesmith/usual.td `[CCAssignPartsToReg<arguments>]<CCAction>, toSta` from calls.td `class LP64D<string keyword, int number>`
        argument 4   i64     a2        i64                 tablesmith/usual.td `[CCAssignPartsToReg<arguments>]<CCAction>, toSta` from calls.td `class LP64D<string keyword, int number>`
        argument 5   i64     a3        i64                 tablesmith/usual.td `[CCAssignPartsToReg<arguments>]<CCAction>, toSta` from calls.td `class LP64D<string keyword, int number>`
        argument 6   i64     a4        i64                 tablesmith/usual.td `[CCAssignPartsToReg<arguments>]<CCAction>, toSta` from calls.td `class LP64D<string keyword, int number>`
        argument 7   i64     a5        i64                 tablesmith/usual.td `[CCAssignPartsToReg<arguments>]<CCAction>, toSta` from calls.td `class LP64D<string keyword, int number>`
        argument 8   i64     a6        i64                 tablesmith/usual.td `[CCAssignPartsToReg<arguments>]<CCAction>, toSta` from calls.td `class LP64D<string keyword, int number>`
        argument 9   i128    a7        i64, part 1 of 2    tablesmith/usual.td `[CCAssignPartsToReg<arguments>]<CCAction>, toSta` from calls.td `class LP64D<string keyword, int number>`
        argument 9   i128    stack+0   i64, part 2 of 2    tablesmith/usual.td `defvar toStack = [CCAssignToStack<bytes, bytes, ` from calls.td `class LP64D<string keyword, int number>`
        argument 10  fp128   stack+16  i64, part 1 of 2    tablesmith/usual.td `defvar toStack = [CCAssignToStack<bytes, bytes, ` from calls.td `class LP64D<string keyword, int number>`
        argument 10  fp128   stack+24  i64, part 2 of 2    tablesmith/usual.td `defvar toStack = [CCAssignToStack<bytes, bytes, ` from calls.td `class LP64D<string keyword, int number>`
        argument 11  double  stack+32  i64                 tablesmith/usual.td `defvar toStack = [CCAssignToStack<bytes, bytes, ` from calls.td `class LP64D<string keyword, int number>`
        result       i128    a0        i64, part 1 of 2    tablesmith/usual.td `let Results = !listconcat(FirstForResults, asWor` from calls.td `class LP64D<string keyword, int number>`
        result       i128    a1        i64, part 2 of 2    tablesmith/usual.td `let Results = !listconcat(FirstForResults, asWor` from calls.td `class LP64D<string keyword, int number>`
        40 bytes of stack, which the caller frees
    "#]]
    .assert_eq(&quote_lines(&text, "riscv64")?);
    Ok(())
}

#[test]
fn explain_frame_draws_each_area() -> Result<()> {
    let session = Session::new()?;
    let ir = "declare void @use(ptr, ptr)\n\
              define i32 @f(i32 %n) {\n\
              %buffer = alloca [40 x i8], align 32\n\
              %is_empty = icmp eq i32 %n, 0\n\
              br i1 %is_empty, label %early, label %work\n\
              early:\nret i32 0\n\
              work:\n%more = alloca i8, i32 %n\ncall void @use(ptr %buffer, ptr %more)\nret i32 %n\n}\n";
    session.write("f.ll", ir)?;
    expect![[r#"
        The frame of `f` has 96 bytes. Offsets count from the stack pointer before the call.

        offset       size  address  holds
        0                  r30+8    incoming arguments
        -8           8     r30+0    frame record
        -16          8     r30-8    saved r17:16
        -56          8     r30-48   saved r27:26
        -96 or less  40    r27+0    local %buffer, of line 3

        `r30` is the frame pointer, since the frame is realigned.
        `r27` is the base pointer, since the frame both is realigned and grows.
        The prologue is at line 9, since every use of the frame comes after that, and it is in no loop.
    "#]]
    .assert_eq(&session.output("explain frame --target hexagon f.ll f")?);
    Ok(())
}

#[test]
fn explain_select_says_why_a_pattern_lost() -> Result<()> {
    let session = Session::new()?;
    session.write("f.ll", "define i32 @f(i32 %a) {\n  %b = add i32 %a, 5000\n  ret i32 %b\n}\n")?;
    let instructions = fs::read_to_string(root().join("target-defs/riscv64/instructions.td"))?;
    let line =
        1 + instructions.lines().position(|line| line.starts_with("def ADDIW ")).expect("it has that instruction");
    let text = session.output(&format!("explain select --target riscv64 f.ll f --why instructions.td:{line}"))?;
    // The first line of an expectation cannot be indented.
    expect![[r#"
        It prints:
            1  define i32 @f(i32 %a) {
                tablesmith/makeshifts.td `def : Makeshift<(integer (trunc integer:$a)), (s`: `trunc` of i32, made by the library
            2  %b = add i32 %a, 5000
                patterns.td `def : Pat<(TypeSet<[i1, word]> simm32:$c), (LI $`: `const` of i32
                instructions.td `def ADDW : Arithmetic<0b0000000, 0b000, OP_32, [`: `add` of i32, derived from `Does`
                not instructions.td `def ADDIW : WithImmediate<simm12, [CI<0b001, 0b0`, `(add i32, i32 constant)`: `$imm` is 5000, which is no `simm12`
                    lui a1, 1
                    addiw a1, a1, 904
                    addw a0, a0, a1
            3  ret i32 %b
                patterns.td `def : Pat<(integer (sext from:$a)), (signed $a)>` from patterns.td `defm : Extensions<i32, ZEXT_W, SEXT_W>;`: `sext` of i64
                    ret
    "#]].assert_eq(&format!("It prints:\n{}", quote_lines(&text, "riscv64")?));
    Ok(())
}

#[test]
fn stackmaps_reads_objects_and_executables() -> Result<()> {
    let session = Session::new()?;
    let platform = Platform::named("x86_64")?;
    let ir = "define i32 @main(i32 %count) {\n  %local = alloca i64\n\
              call void (i64, i32, ...) @llvm.experimental.stackmap(i64 7, i32 0, i32 %count, ptr %local, i64 -5)\n\
              ret i32 0\n}\n";
    session.write("f.ll", ir)?;
    session.output("compile --target x86_64 f.ll -o f.o")?;
    let text = session.output("stackmaps f.o")?;
    expect![[r#"
        main, stack size 8
          id 7 at +0x1
            0: 4 bytes in rdi
            1: the address rsp+0
            2: the constant -5
    "#]]
    .assert_eq(&text);
    platform.link(&[session.0.path().join("f.o")], &[], &session.0.path().join("f"))?;
    assert_eq!(session.output("stackmaps f")?, text);
    Ok(())
}

fn description(target: &str) -> String {
    root().join("target-defs").join(target).join("target.td").display().to_string()
}

#[test]
fn generated_code_names_the_lines_that_it_came_from() -> Result<()> {
    let rust = Session::new()?.command("gen").arg(description("riscv64")).stdout_text()?;
    let lines: Vec<_> = rust.lines().map(str::trim).collect();
    let at = lines.iter().position(|line| line.starts_with("pub static ADD_AS_ADDIW:")).expect("it is named so");
    expect![[r#"
        /// instructions.td `def ADDIW : WithImmediate<simm12, [CI<0b001, 0b0`: `(add i32:$rs1, simm12:$imm)`
        pub static ADD_AS_ADDIW: Pattern = Pattern {
        source: "instructions.td:94", is_derived: true, needs: feature::NONE, temps: &[class::GPR], result: Temp(0), also: None,
        body: &[Inst(op::ADDIW, &[Temp(0), Input(0), Input(1)])],
        };
        /// instructions.td `def ORI : WithImmediate<simm12, [IType<0b110, OP`: `(or i1|i8|i16|i32|i64:$rs1, simm12:$imm)`
        pub static OR_AS_ORI: Pattern = Pattern {
        source: "instructions.td:103", is_derived: true, needs: feature::NONE, temps: &[class::GPR], result: Temp(0), also: None,
        body: &[Inst(op::ORI, &[Temp(0), Input(0), Input(1)])],
        };
        /// instructions.td `def XORI : WithImmediate<simm12, [IType<0b100, O`: `(xor i1|i8|i16|i32|i64:$rs1, simm12:$imm)`
        pub static XOR_AS_XORI: Pattern = Pattern {
        source: "instructions.td:104", is_derived: true, needs: feature::NONE, temps: &[class::GPR], result: Temp(0), also: None,"#]]
    .assert_eq(&quote_lines(&lines[at - 1..at + 12].join("\n"), "riscv64")?);
    Ok(())
}

#[test]
fn help_and_completions_know_the_commands() -> Result<()> {
    let session = Session::new()?;
    assert!(session.output("compile --help")?.contains("tablesmith compile --target x86_64 hello.ll -o hello.o"));
    session.write("completions.sh", &session.output("completions bash")?)?;
    let script = "source completions.sh; COMP_WORDS=(tablesmith con); COMP_CWORD=1; \
                  _tablesmith tablesmith con tablesmith; echo ${COMPREPLY[@]}";
    assert_eq!(Command::new("bash").current_dir(&session.0).args(["-c", script]).stdout_text()?, "conform\n");
    Ok(())
}
