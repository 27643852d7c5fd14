//! What follows from meanings, as the report lists it, and how it stands to what a description says.

use crate::common::Project;
use expect_test::expect;
use regex_lite::Regex;
use std::path::{Path, PathBuf};
use tablesmith_gen::records::Options;

const BUILT_IN: [&str; 4] = ["aarch64", "hexagon", "riscv64", "x86_64"];

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn report(file: &Path) -> String {
    let mut options = Options::default();
    options.include_dirs.push(workspace().join("target-defs"));
    tablesmith_gen::report(file, &options).unwrap_or_else(|error| panic!("{error}"))
}

/// The rows of a section's table.
fn rows(page: &str, section: &str) -> Vec<String> {
    let section = page.split(&format!("id=\"{section}\"")).nth(1).unwrap().split("</section>").next().unwrap();
    let tag = Regex::new("<[^>]*>").unwrap();
    let plain = |row: &str| tag.replace_all(&row.replace("<td>", " | "), "").replace("&lt;", "<").replace("&gt;", ">");
    section.split("<tr class=\"item\"").skip(1).map(|row| plain(&format!("<tr{row}")).trim_end().to_owned()).collect()
}

/// A line for each instruction that something is derived for: its name, its patterns and its fields.
fn derived_in(file: &Path) -> Vec<String> {
    rows(&report(file), "derived")
}

/// The same for the instructions whose names start with `NEW`, in a built-in description with some more.
fn derived(base: &str, text: &str) -> String {
    let project = Project::new(&[("target.td", format!("include \"{base}/target.td\"\n{text}\n"))]);
    let rows = derived_in(&project.folder.path().join("target.td"));
    rows.into_iter().filter(|row| row.starts_with("NEW")).map(|row| row + "\n").collect()
}

/// RISC-V instructions on two registers, with these values.
fn giving(values: &[&str]) -> String {
    let define = |(index, value)| format!("def NEW{index} : Arithmetic<0b1110000, {index}, OP>, Gives<{value}>;\n");
    values.iter().enumerate().map(define).collect()
}

#[test]
fn an_instruction_that_does_one_tree_is_its_pattern() {
    let values = [
        "(and $rs1, (xor $rs2, -1))",
        "(add (shl $rs1, 2), $rs2)",
        "(umin $rs1, $rs2)",
        "(sext (i32 (rotr $rs1, $rs2)))",
        // The built-in description has two instructions for this, and one for the next.
        "(icmp_sle $rs1, $rs2)",
        "(mul $rs1, $rs2)",
    ];
    expect![[r#"
        NEW0 | (and i8|i16|i32|i64:$rs1, (xor i8|i16|i32|i64:$rs2, -1)) |
        NEW1 | (add (shl i8|i16|i32|i64:$rs1, 2), i8|i16|i32|i64:$rs2) |
        NEW2 | (umin i64:$rs1, i64:$rs2) |
        NEW3 | (rotr i32:$rs1, i32:$rs2) | Upper = SignAbove<32>
        NEW4 | (icmp_sle i64:$rs1, i64:$rs2); (icmp_sge i64:$rs2, i64:$rs1) | Upper = ZeroAbove<1>
    "#]]
    .assert_eq(&derived("riscv64", &giving(&values)));
}

#[test]
fn what_is_right_for_nearly_all_values_is_no_pattern() {
    let values = [
        "(select (icmp_eq $rs1, 0x1b2d3c4d5e6f7081), 0, (umin $rs1, $rs2))",
        "(smax $rs1, (slice (sext (slice $rs2, 0, 63)), 0, 64))",
        "(rotl $rs1, (and $rs2, 31))",
    ];
    expect![[r#"
        NEW2 | (rotl i64:$rs1, (and i64:$rs2, 31)) |
    "#]]
    .assert_eq(&derived("riscv64", &giving(&values)));
}

#[test]
fn what_a_description_says_comes_first() {
    let text = giving(&["(umin $rs1, $rs2)", "(umax $rs1, $rs2)", "(smin $rs1, $rs2)"])
        + "def : Pat<(umin i64:$a, $b), (NEW0 $b, $a)>;
           def : Expand<(umax i64:$a, $b), (xor (umin (xor $a, -1), (xor $b, -1)), -1)>;
           let IsPattern = 0 in def NEW3 : Arithmetic<0b1110000, 3, OP>, Gives<(smax $rs1, $rs2)>;";
    expect![[r#"
        NEW2 | (smin i64:$rs1, i64:$rs2) |
    "#]]
    .assert_eq(&derived("riscv64", &text));
}

#[test]
fn flags_registers_and_inverses_are_derived() {
    let text = r#"
        def NEW_CARRIES : Plain<"new1", [0x0f, 0x04]>, Doing<[(set RBX, (add RSI, (zext FlagC))), (set FlagZ, 0)]>;
        def NEW_JOINS : UpdatesRm<"new2", Q, (ins GPR:$reg), "%$reg, ", [Direct<Q, [0x0f, 0x0a]>]>,
                        Gives<(umax $old, $reg)>;
        class Jumps<int opcode, dag test>
            : Instruction<(outs), (ins near_label:$target), "new" # opcode # "\t$target",
                          [Concat<[Bytes<[0x0f, opcode]>, Relocated<R_X86_64_PLT32>]>]>,
              Doing<[(when test, (set PC, $target))]>;
        def NEW_IF_BOTH : Jumps<0x24, (and FlagS, FlagP)>;
        def NEW_IF_ONE : Jumps<0x25, (xor FlagS, FlagP)>;
        def NEW_UNLESS_BOTH : Jumps<0x26, (or (xor FlagS, 1), (xor FlagP, 1))>;
        def NEW_IF_ZERO_TOO : Jumps<0x27, (seq FlagZ)>;"#;
    expect![[r#"
        NEW_CARRIES |  | Defs = [RBX, EFLAGS]; Uses = [RSI, EFLAGS]
        NEW_JOINS | (umax i64:$old, i64:$reg) | Commutable = 1
        NEW_IF_BOTH |  | Uses = [EFLAGS]; Inverse = NEW_UNLESS_BOTH
        NEW_IF_ONE |  | Uses = [EFLAGS]
        NEW_UNLESS_BOTH |  | Uses = [EFLAGS]; Inverse = NEW_IF_BOTH
        NEW_IF_ZERO_TOO |  | Uses = [EFLAGS]
    "#]]
    .assert_eq(&derived("x86_64", text));
}

/// The released description, with the built-in files of today in the place of all of its own but `kept`.
fn released_with_built_in_files(name: &str, kept: &str) -> Project {
    let released = workspace().join(format!("tests/released/target-defs/released_{name}"));
    let read = |file: &str| std::fs::read_to_string(released.join(file)).unwrap();
    let built_in = read("target.td").replace("include \"", &format!("include \"{name}/"));
    let first =
        ["tablesmith.td", kept].iter().fold(built_in, |text, file| text.replace(&format!("{name}/{file}"), file));
    Project::new(&[("target.td", first), (kept, read(kept))])
}

#[test]
fn whoever_includes_the_released_files_gets_all_their_patterns() {
    for name in BUILT_IN {
        let with_patterns = |page: &str| -> Vec<String> {
            let names = rows(page, "derived").into_iter().filter(|row| row.contains("| ("));
            names.map(|row| row.split(' ').next().unwrap().to_owned()).collect()
        };
        let page = report(&workspace().join(format!("target-defs/{name}/target.td")));
        let own = with_patterns(&page);
        for kept in ["calls.td", "registers.td"] {
            let project = released_with_built_in_files(name, kept);
            let page = report(&project.folder.path().join("target.td"));
            // They lack the instructions of files that came after the release.
            let shared: Vec<_> = own.iter().filter(|each| page.contains(&format!(">{each}<"))).collect();
            assert!(shared.len() > 30, "{name}: {shared:?}");
            let theirs = with_patterns(&page);
            let lost: Vec<_> = shared.iter().filter(|each| !theirs.contains(each)).collect();
            assert!(lost.is_empty(), "{name} with its own {kept} has no patterns for {lost:?}");
        }
    }
}

#[test]
fn built_in_instructions_without_their_patterns_give_none() {
    let project = released_with_built_in_files("riscv64", "patterns.td");
    let file = project.folder.path().join("patterns.td");
    let text = std::fs::read_to_string(&file).unwrap();
    std::fs::write(&file, text.replace("defm : BothWidths<sdiv, DIV, DIVW>;", "")).unwrap();
    let rows = derived_in(&project.folder.path().join("target.td"));
    assert!(rows.iter().any(|row| row.starts_with("FADD_D | (fadd")), "{rows:?}");
    assert!(rows.iter().all(|row| !row.contains("sdiv")), "{rows:?}");
}
