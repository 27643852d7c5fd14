//! Calling conventions, argument attributes and tail calls.

use std::path::PathBuf;
use std::process::ExitCode;

use xtask::process::{BRIEF_SECONDS, limited};
use xtask::random::conventions::Convention;
use xtask::random::functions::{self, Profile};
use xtask::random::listing::Listing;
use xtask::random::{self, Check, Run};
use xtask::trials::{self, leave_out_if};
use xtask::{CommandExt, Compiler, Context, Result, cache, ensure, root};

fn main() -> Result<ExitCode> {
    let checks: [(&str, Check); _] = [
        // The seeds take the conventions in turn, so each has a dozen functions and many more calls.
        ("callee_saved_registers", |run| functions::check(run, Profile::Conventions, run.share(0..84)).success()),
        ("every_convention_agrees_with_llvm", every_convention_agrees_with_llvm),
        ("attributes_agree_with_llvm", attributes_agree_with_llvm),
        ("ten_million_tailcc_calls", |run| mutual_tail_calls(run, "tailcc", "tail", 5)),
        ("ten_million_musttail_calls", |run| mutual_tail_calls(run, "ccc", "musttail", 0)),
        ("ten_million_sibling_calls", |run| mutual_tail_calls(run, "ccc", "tail", 0)),
        ("copied_argument_lists", copied_argument_lists),
        ("preemptible_calls", preemptible_calls),
        ("unknown_convention", unknown_convention),
    ];
    trials::run(random::trials(&Compiler::at(env!("CARGO_BIN_EXE_tablesmith")), &checks)?)
}

fn input(name: &str) -> PathBuf {
    root().join("tests/engines").join(name)
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// A type, its attributes, and a constant of it.
type Argument = (&'static str, &'static str, String);

fn words(count: u64) -> Vec<Argument> {
    (1..=count).map(|number| ("i64", "", (number * 0x0101_0101_0101).to_string())).collect()
}

fn doubles(count: u64) -> Vec<Argument> {
    (1..=count).map(|number| ("double", "", format!("{number}.25"))).collect()
}

/// A callee that has the driver check its arguments, and a caller of its twin in the other half.
fn caller_and_callee(name: usize, keyword: &str, arguments: &[Argument]) -> String {
    let parameters =
        listed(arguments.iter().enumerate().map(|(n, (ty, attributes, _))| format!("{ty} {attributes} %a{n}")));
    let mut text = format!("declare {keyword} void @OTHER_callee{name}({parameters})\n");
    text += &format!("define {keyword} void @OWN_callee{name}({parameters}) {{\n");
    for (n, (ty, attributes, value)) in arguments.iter().enumerate() {
        text += &match attributes.split_once(" align ") {
            Some((_, align)) => format!("  call void @check_copy(ptr %a{n}, i32 {align})\n"),
            None => format!(
                "  %got{n} = alloca {ty}\n  %want{n} = alloca {ty}\n  \
                 store {ty} %a{n}, ptr %got{n}\n  store {ty} {value}, ptr %want{n}\n  \
                 call void @check_same(ptr %got{n}, ptr %want{n}, ptr getelementptr ({ty}, ptr null, i32 1))\n"
            ),
        };
    }
    let values = listed(arguments.iter().map(|(ty, attributes, value)| format!("{ty} {attributes} {value}")));
    let call = format!("  call {keyword} void @OTHER_callee{name}({values})\n");
    // A second call finds a wrong stack pointer if the two sides disagree on who frees what.
    format!("{text}  ret void\n}}\ndefine internal void @caller{name}() {{\n{call}{call}  ret void\n}}\n")
}

/// Calls each signature both ways round, between Tablesmith's code and LLVM's, or else Tablesmith's own.
fn check_both_ways(run: &Run, signatures: &[(&str, Vec<Argument>)], against_llvm: bool) -> Result<()> {
    let mut ir = "declare void @check_same(ptr, ptr, ptr)\ndeclare void @check_copy(ptr, i32)\n".to_owned();
    ir += "@original = external global [64 x i8], align 64\n";
    ir.extend(signatures.iter().enumerate().map(|(name, (keyword, all))| caller_and_callee(name, keyword, all)));
    let callers = listed((0..signatures.len()).map(|name| format!("ptr @caller{name}")));
    ir += &format!("@OWN_callers = constant [{} x ptr] [{callers}, ptr null]\n", signatures.len() + 1);
    let half = |own, other| cache::write("half.ll", &ir.replace("OWN", own).replace("OTHER", other));
    let folder = tempfile::tempdir()?;
    let other_folder = tempfile::tempdir()?;
    let other = half("reference", "subject")?;
    let objects = [
        run.compile(&half("subject", "reference")?, folder.path())?,
        if against_llvm {
            run.platform
                .reference_object(&other, &["-O1", if run.platform.is_bare() { "-fno-pic" } else { "-fPIC" }])?
        } else {
            run.compile(&other, other_folder.path())?
        },
    ];
    run.platform.command(&run.link(&objects, &input("both-ways.c"), folder.path())?, BRIEF_SECONDS).run()
}

fn every_convention_agrees_with_llvm(run: &Run) -> Result<()> {
    let mixed = |index: usize| match index % 6 {
        0 => ("float", "", format!("{index}.5")),
        1 => ("i8", "signext", format!("-{index}")),
        2 => ("double", "", format!("{index}.75")),
        3 => ("i32", "", format!("{index}000")),
        4 => ("i16", "zeroext", format!("{index}00")),
        _ => ("i64", "", format!("{index}000000000000")),
    };
    let lists = [Vec::new(), words(3), words(15), words(16), doubles(23), (0..40).map(mixed).collect()];
    for Convention { keyword, .. } in Convention::all(run.platform)? {
        let is_our_own = !run.platform.has_llvm()
            || matches!(
                (run.platform.name, keyword),
                ("aarch64" | "thumbv6m" | "msp430", "coldcc")
                    | ("riscv64", "coldcc" | "tailcc" | "preserve_allcc")
                    | ("hexagon", "tailcc" | "preserve_mostcc" | "preserve_allcc")
            );
        check_both_ways(run, &lists.clone().map(|list| (keyword, list)), !is_our_own).context(keyword)?;
    }
    Ok(())
}

fn attributes_agree_with_llvm(run: &Run) -> Result<()> {
    leave_out_if(!run.platform.has_llvm(), "LLVM lacks the processor")?;
    let original = || "@original".to_owned();
    let chained = ("ccc", [vec![("ptr", "nest", original())], words(10)].concat());
    let mut signatures = if run.platform.name == "thumbv6m" { Vec::new() } else { vec![chained] };
    // The ABIs of the bare processors align no argument more than the stack.
    let byvals: &[_] = match run.platform.name {
        "msp430" => &["byval([64 x i8]) align 2"],
        "thumbv6m" => &["byval([64 x i8]) align 4", "byval([64 x i8]) align 8"],
        _ => &["byval([64 x i8]) align 8", "byval([64 x i8]) align 16", "byval([64 x i8]) align 64"],
    };
    // An odd and an even number of words put the stack at either phase.
    for before in [0, 9, 10] {
        for &byval in byvals {
            let copy = vec![("ptr", byval, original())];
            signatures.push(("ccc", [words(before), copy.clone(), words(1), copy].concat()));
        }
        let pair = vec![("[2 x double]", "alignstack(16)", "[double 1.5, double 2.5]".into())];
        if run.platform.name == "aarch64" {
            signatures.push(("ccc", [doubles(before), pair, doubles(1)].concat()));
        }
    }
    check_both_ways(run, &signatures, true)
}

/// Two functions jump to each other, one of them through a pointer, and turn their stack arguments round.
fn mutual_tail_calls(run: &Run, keyword: &str, marker: &str, further: usize) -> Result<()> {
    let has_convention = Convention::all(run.platform)?.iter().any(|convention| convention.keyword == keyword);
    leave_out_if(!has_convention, "the processor has only its ABI's convention")?;
    let is_costly = run.platform.name == "thumbv6m" && marker == "tail";
    leave_out_if(is_costly, "no jump reaches as far as a call, so only `musttail` makes one")?;
    // Thumb has no register left for a pointer.
    let back = if run.platform.name == "thumbv6m" { "@ping" } else { "%next" };
    let names = |range: std::ops::Range<usize>| listed(range.map(|n| format!("i32 %a{n}")));
    let all = names(0..12);
    let turned = names(1..12);
    let uneven = listed((0..=further).map(|n| format!("i32 %b{n}")));
    let ones = listed((0..=further).map(|_| "i32 %a0".into()));
    let ir = format!(
        "declare i32 @arrive({all})
        @next = internal global ptr @ping
        define {keyword} i32 @ping(i32 %left, {all}) {{
          %is.done = icmp eq i32 %left, 0
          br i1 %is.done, label %done, label %more
        done:
          %verdict = notail call i32 @arrive({all})
          ret i32 %verdict
        more:
          %result = {marker} call {keyword} i32 @pong(i32 %left, {turned}, {ones})
          ret i32 %result
        }}
        define {keyword} i32 @pong(i32 %left, {turned}, {uneven}) {{
          %less = sub i32 %left, 2
          %last = add i32 %b{further}, 1
          %next = load volatile ptr, ptr @next
          %result = {marker} call {keyword} i32 {back}(i32 %less, {turned}, i32 %last)
          ret i32 %result
        }}
        define i32 @bounce(i32 %calls, {all}) {{
          %result = call {keyword} i32 @ping(i32 %calls, {all})
          ret i32 %result
        }}"
    );
    run.check_text(&ir, &input("tail-calls.c"))
}

fn copied_argument_lists(run: &Run) -> Result<()> {
    let source = input("va-copy.c");
    let folder = tempfile::tempdir()?;
    let object = run.compile(&run.platform.ir(&source, &["-O2"])?, folder.path())?;
    run.platform.link_and_run(&[object], &[], BRIEF_SECONDS)?.success().map(drop)
}

/// A library's calls reach the executable's function of the same name, unless its own is hidden or protected.
fn preemptible_calls(run: &Run) -> Result<()> {
    leave_out_if(run.platform.is_bare(), "there are no shared libraries")?;
    let folder = tempfile::tempdir()?;
    let library = folder.path().join("library.so");
    let program = folder.path().join("program");
    let object = run.compile(&input("preemptible.ll"), folder.path())?;
    limited("ld.lld-22", BRIEF_SECONDS).arg("-shared").arg(object).arg("-o").arg(&library).run()?;
    let relocations = limited("llvm-readelf-22", BRIEF_SECONDS).arg("--relocs").arg(&library).stdout_text()?;
    ensure!(relocations.contains("open_answer") && !relocations.contains("closed_answer"), "{relocations}");
    if !run.platform.has_glibc() {
        // There is no dynamic linker to run it with.
        return Ok(());
    }
    let main = run.platform.reference_object(&input("preemptible.c"), &[])?;
    run.platform.clang()?.arg("-fuse-ld=lld").args([&main, &library]).arg("-o").arg(&program).run()?;
    run.platform.command(&program, BRIEF_SECONDS).run()
}

fn unknown_convention(run: &Run) -> Result<()> {
    let ir = "declare cc 700 void @callee()\n\ndefine void @caller() {\n  call cc 700 void @callee()\n  ret void\n}\n";
    let message = format!("{:#}", Listing::of(run, ir).err().context("it was accepted")?);
    ensure!(message.contains("subject.ll:4:") && message.contains("convention"), "{message}");
    Ok(())
}
