//! Frames: random ones that run, and the shape of the code for each feature.
//!
//! The random ones meet the system's unwinder too, wherever there is one. `cargo xtask frames` runs thousands more.

#[path = "engines/requests.rs"]
mod requests;

use std::path::PathBuf;
use std::process::ExitCode;

use xtask::random::conventions::Convention;
use xtask::random::functions::{self, Profile};
use xtask::random::listing::{Function, Listing};
use xtask::random::{self, Check, Run, chains};
use xtask::trials::{self, leave_out_if};
use xtask::{Compiler, Result, bail, root};

fn main() -> Result<ExitCode> {
    let checks: [(&str, Check); _] = [
        ("random_frames", |run| functions::check(run, Profile::Frames, run.share(0..150)).success()),
        ("random_frames_in_assembly", |run| {
            functions::check(&Run { assembly: true, ..*run }, Profile::Frames, run.share(150..200)).success()
        }),
        ("random_frames_for_size", |run| {
            functions::check(&Run { flags: &["-Os"], ..*run }, Profile::Frames, run.share(200..250)).success()
        }),
        ("random_chains", |run| needs_guard(run).and_then(|()| chains::check(run, run.share(0..200)).success())),
        ("reserved_register", reserved_register),
        ("reserved_by_features", requests::reserved_by_features),
        ("needed_registers", requests::needed_registers),
        ("kernel_code", requests::kernel_code),
        ("guard_places", requests::guard_places),
        ("diagnostics", requests::diagnostics),
        ("sections_by_kind", requests::sections_by_kind),
        ("features_run", |run| run.check_text(&features(run), &input("frames.c"))),
        ("frameless_leaf", frameless_leaf),
        ("frame_pointer_attribute", frame_pointer_attribute),
        ("shared_slots", shared_slots),
        ("shrink_wrapping", shrink_wrapping),
        ("probes", probes),
        ("probed_gap", probed_gap),
        ("outgrown_estimate", outgrown_estimate),
        ("unwind_init_saves_everything", unwind_init_saves_everything),
        ("handler_return", handler_return),
        ("aarch64::paired_saves", paired_saves),
        ("riscv64::routines", riscv_routines),
        ("hexagon::routines", hexagon_routines),
        ("hexagon::fixed_slots", hexagon_fixed_slots),
        ("hexagon::allocframe_limit", hexagon_allocframe_limit),
    ];
    trials::run(random::trials(&Compiler::at(env!("CARGO_BIN_EXE_tablesmith")), &checks)?)
}

/// How a target's assembly spells things.
struct Dialect {
    stack_pointer: &'static str,
    sets_frame_pointer: &'static str,
    /// A conditional branch holds one of these.
    branches: &'static [&'static str],
    /// The read or write that a probe is, or else what only its loop has.
    probe: &'static str,
    /// A callee-saved register: its name, and how it is printed at any width.
    saved_register: (&'static str, &'static [&'static str]),
    /// The DWARF numbers of the registers that `llvm.eh.return` hands on. None where the ABI has no such return.
    exception_data: &'static [u32],
}

fn dialect(run: &Run) -> Result<Dialect> {
    Ok(match run.platform.name {
        "x86_64" => Dialect {
            stack_pointer: "%rsp",
            sets_frame_pointer: "movq %rsp, %rbp",
            branches: &["je ", "jne "],
            probe: "cmpb $0, (%rsp)",
            saved_register: ("r14", &["%r14"]),
            exception_data: &[0, 1],
        },
        "aarch64" => Dialect {
            stack_pointer: "sp",
            sets_frame_pointer: "mov x29, sp",
            branches: &["cbz ", "cbnz ", "b.eq ", "b.ne "],
            probe: "ldr xzr, [sp]",
            saved_register: ("x21", &["x21", "w21"]),
            exception_data: &[0, 1, 2, 3],
        },
        "riscv64" => Dialect {
            stack_pointer: "sp",
            sets_frame_pointer: "addi s0, sp, ",
            branches: &["beq", "bne"],
            probe: "ld zero, 0(sp)",
            saved_register: ("s3", &["s3"]),
            exception_data: &[10, 11, 12, 13],
        },
        "hexagon" => Dialect {
            stack_pointer: "r29",
            sets_frame_pointer: "allocframe",
            branches: &["if ("],
            probe: "memw(r29+#0) += #0",
            saved_register: ("r17", &["r17"]),
            exception_data: &[0, 1, 2, 3],
        },
        "or1k" => Dialect {
            stack_pointer: "r1,",
            sets_frame_pointer: "l.addi r2, r1, ",
            branches: &["l.bf ", "l.bnf "],
            probe: "l.lwz r15, 0(r1)",
            saved_register: ("r18", &["r18"]),
            exception_data: &[25, 27],
        },
        "thumbv6m" => Dialect {
            stack_pointer: "sp",
            sets_frame_pointer: "mov r7, sp",
            branches: &["beq ", "bne "],
            probe: "cmp sp, ",
            saved_register: ("r5", &["r5"]),
            exception_data: &[],
        },
        "msp430" => Dialect {
            stack_pointer: "(r1)",
            sets_frame_pointer: "mov r1, r4",
            branches: &["jeq ", "jne "],
            probe: "0(r1)",
            saved_register: ("r8", &["r8"]),
            exception_data: &[],
        },
        name => bail!("tests/frames.rs does not know the assembly of `{name}`"),
    })
}

fn input(name: &str) -> PathBuf {
    root().join("tests/engines").join(name)
}

fn features(run: &Run) -> String {
    let mut text = include_str!("engines/frames.ll").replace("iWORD", &format!("i{}", run.platform.pointer_bits));
    if dialect(run).is_ok_and(|dialect| dialect.exception_data.is_empty()) {
        text.truncate(text.find("define void @returns_to_handler").unwrap_or(text.len()));
    }
    if run.platform.is_tiny() { text.replace("300000", "30000") } else { text }
}

fn needs_guard(run: &Run) -> Result<()> {
    leave_out_if(run.platform.is_tiny(), chains::NO_GUARD)
}

fn feature(run: &Run, name: &str) -> Result<Function> {
    Listing::of(run, &features(run))?.function(name)
}

/// A function that keeps so many words across a call, and then returns or jumps on.
fn keeping(run: &Run, count: usize, attributes: &str, jumps: bool) -> Result<Listing> {
    let mut ir = format!("declare void @callee()\ndefine void @keeps(ptr %cell) uwtable {attributes} {{\n");
    // The pointer is one of them.
    ir.extend((1..count).map(|n| format!("  %v{n} = load volatile i32, ptr %cell\n")));
    ir += "  call void @callee()\n  store volatile i32 0, ptr %cell\n";
    ir.extend((1..count).map(|n| format!("  store volatile i32 %v{n}, ptr %cell\n")));
    Listing::of(run, &format!("{ir}{}  ret void\n}}\n", if jumps { "  tail call void @callee()\n" } else { "" }))
}

/// The greatest number among a function's instructions and the offsets of its frame: the size of a large frame.
fn greatest_number(function: &Function) -> u64 {
    let offsets = function.lines.iter().map(String::as_str).filter(|line| line.starts_with(".cfi_def_cfa"));
    let numbers = function
        .instructions()
        .into_iter()
        .chain(offsets)
        .flat_map(|line| line.split(|char: char| !char.is_ascii_digit()));
    numbers.filter_map(|digits| digits.parse().ok()).max().unwrap_or(0)
}

fn reserved_register(run: &Run) -> Result<()> {
    let (name, spellings) = dialect(run)?.saved_register;
    let free = keeping(run, 12, "", false)?.function("keeps")?;
    let reserving = Run { flags: &["--reserve", name], ..*run };
    free.has(&spellings[..1])?;
    keeping(&reserving, 12, "", false)?.function("keeps")?.lacks(spellings)?;
    functions::check(&reserving, Profile::Frames, run.share(250..300)).success()
}

fn frameless_leaf(run: &Run) -> Result<()> {
    feature(run, "leaf")?.lacks(&[dialect(run)?.stack_pointer, "push", ".cfi_def_cfa", ".cfi_offset"])
}

fn frame_pointer_attribute(run: &Run) -> Result<()> {
    let sets = dialect(run)?.sets_frame_pointer;
    feature(run, "leaf_with_pointer")?.has(&[sets])?;
    feature(run, "leaf_with_pointer_if_it_calls")?.lacks(&[sets])?;
    keeping(run, 1, "\"frame-pointer\"=\"non-leaf\"", false)?.function("keeps")?.has(&[sets])?;
    // Any frame has a frame pointer where one instruction makes both.
    if run.platform.name == "hexagon" { Ok(()) } else { keeping(run, 1, "", false)?.function("keeps")?.lacks(&[sets]) }
}

fn shared_slots(run: &Run) -> Result<()> {
    let apart = feature(run, "lives_apart")?;
    let together = feature(run, "lives_together")?;
    apart.require((800..900).contains(&greatest_number(&apart)), "room for one array")?;
    together.require(greatest_number(&together) >= 1600, "room for two arrays")
}

/// The early exit uses an argument that the other path, a loop, keeps across calls.
fn shrink_wrapping(run: &Run) -> Result<()> {
    let has_two_operands = run.platform.name == "msp430";
    leave_out_if(has_two_operands, "an addition overwrites its operand, so the early exit uses the saved register")?;
    let Dialect { branches, .. } = dialect(run)?;
    let function = feature(run, "early_exit")?;
    let is_branch = |line: &String| branches.iter().any(|branch| line.contains(branch));
    let is_prologue = |line: &String| line.starts_with(".cfi_def_cfa") || line.starts_with(".cfi_offset");
    let branch = function.lines.iter().position(is_branch);
    let prologue = function.lines.iter().position(is_prologue);
    function.require(branch.is_some() && branch < prologue, "a branch before the prologue")?;
    let call = function.lines.iter().position(|line| line.contains("note")).unwrap_or(0);
    let mut in_loop = function.lines[..call].iter().rev().take_while(|line| !line.ends_with(':'));
    function.require(call > 0 && !in_loop.any(is_prologue), "the prologue outside the loop")
}

fn probes(run: &Run) -> Result<()> {
    let probe = dialect(run)?.probe;
    feature(run, "probed")?.has(&[probe])?;
    feature(run, "probed_dynamic")?.has(&[probe])?;
    // Thumb's single touch before a call is the same loop, with no rounds.
    if run.platform.name != "thumbv6m" {
        feature(run, "probed_small")?.lacks(&[probe])?;
    }
    feature(run, "lives_together")?.lacks(&[probe])
}

/// A tail call whose arguments take more than an interval needs probes before there is a frame record.
fn probed_gap(run: &Run) -> Result<()> {
    let has_tailcc = Convention::all(run.platform)?.iter().any(|convention| convention.callee_pops);
    leave_out_if(!has_tailcc, "the processor has only its ABI's convention")?;
    let text = r#"
        define tailcc void @takes([1200 x i64] %words) "probe-stack"="inline-asm" {
          %local = alloca i8
          store volatile ptr %local, ptr @depths
          ret void
        }
        define tailcc void @jumps() "probe-stack"="inline-asm" {
          musttail call tailcc void @takes([1200 x i64] zeroinitializer)
          ret void
        }
        define void @start() "probe-stack"="inline-asm" {
          call tailcc void @jumps()
          ret void
        }"#;
    chains::check_one(run, text, 4096)
}

/// Each of many edges swaps more values than there are registers, and each swap takes a slot of its own. So only after
/// allocation is the frame known to need probes. Its jump table and its constants must survive the second attempt.
fn outgrown_estimate(run: &Run) -> Result<()> {
    needs_guard(run)?;
    const VALUES: u32 = 48;
    // Odd, so that the values end up swapped.
    const WAYS: u32 = 41;
    let each = |count: u32, line: &dyn Fn(u32) -> String| (0..count).map(line).collect::<String>();
    let loads =
        each(VALUES, &|i| format!("store volatile i64 {i}, ptr %cell\n%first{i} = load volatile i64, ptr %cell\n"));
    let swapped = |i: u32| each(WAYS, &|way| format!(", [%v{}, %way{way}]", i ^ 1));
    let phis = each(VALUES, &|i| format!("%v{i} = phi i64 [%first{i}, %entry]{}\n", swapped(i)));
    let again = each(WAYS, &|way| format!(", [%next, %way{way}]"));
    let cases = each(WAYS, &|way| format!("i32 {way}, label %way{way}\n"));
    let ways = each(WAYS, &|way| format!("way{way}: br label %head\n"));
    let checks = each(VALUES, &|i| format!("call void @expect(i64 %v{i}, i64 {})\n", i ^ 1));
    let fifth = 0.2f64.to_bits();
    let text = format!(
        r#"declare void @abort()
        define void @expect(i64 %seen, i64 %wanted) "probe-stack"="inline-asm" {{
          %same = icmp eq i64 %seen, %wanted
          br i1 %same, label %good, label %bad
        good: ret void
        bad: call void @abort()
          unreachable
        }}
        define void @start() "probe-stack"="inline-asm" "stack-probe-size"="16384" {{
        entry: %cell = alloca i64
          store volatile ptr %cell, ptr @depths
          {loads} br label %head
        head: {phis} %choice = phi i32 [0, %entry]{again}
          %next = add i32 %choice, 1
          switch i32 %choice, label %exit [{cases}]
        {ways}
        exit: {checks}
          store volatile double 0x3FB999999999999A, ptr %cell
          %tenth = load volatile double, ptr %cell
          %sum = fadd double %tenth, 0x3FB999999999999A
          %bits = bitcast double %sum to i64
          call void @expect(i64 %bits, i64 {fifth})
          ret void
        }}"#
    );
    chains::check_one(run, &text, 16384)
}

/// Requires unwind data for each of these registers.
fn saves(function: &Function, mut numbers: impl Iterator<Item = u32>) -> Result<()> {
    numbers.try_for_each(|number| function.has(&[&format!(".cfi_offset {number},")]))
}

fn callee_saved(run: &Run) -> Result<impl Iterator<Item = u32>> {
    let mask = Convention::all(run.platform)?[0].general;
    Ok((0..32).filter(move |number| mask >> number & 1 == 1))
}

fn unwind_init_saves_everything(run: &Run) -> Result<()> {
    saves(&feature(run, "saves_everything")?, callee_saved(run)?)
}

fn handler_return(run: &Run) -> Result<()> {
    leave_out_if(dialect(run)?.exception_data.is_empty(), "the ABI has no return to a handler")?;
    let function = feature(run, "returns_to_handler")?;
    saves(&function, callee_saved(run)?.chain(dialect(run)?.exception_data.iter().copied()))?;
    // It is optimised for size, and must save inline all the same.
    function.lacks(&["_save_", "_restore_"])?;
    if run.platform.name == "hexagon" { function.has(&["deallocframe", "r29 = add(r29,r28)"]) } else { Ok(()) }
}

fn paired_saves(run: &Run) -> Result<()> {
    // Seven registers and the link.
    let function = keeping(run, 7, "", false)?.function("keeps")?;
    function.require(function.count("stp x") == 4 && function.count("ldp x") == 4, "four pairs")?;
    function.lacks(&["str x", "ldr x"])
}

/// Requires the module to carry a routine, hidden and in a COMDAT of its own.
fn carries(listing: &Listing, name: &str) -> Result<()> {
    let whole = Function { lines: listing.text.lines().map(|line| line.replace('\t', " ")).collect() };
    whole.has(&[&format!(",{name},comdat"), &format!(".hidden {name}"), &format!("{name}:")])
}

fn riscv_routines(run: &Run) -> Result<()> {
    let listing = keeping(run, 5, "optsize", false)?;
    listing.function("keeps")?.has(&["call t0, __riscv_save_5", "tail __riscv_restore_5"])?;
    listing.function("keeps")?.lacks(&["sd ", "ld "])?;
    carries(&listing, "__riscv_save_5")?;
    carries(&listing, "__riscv_restore_5")?;
    keeping(run, 5, "", false)?.function("keeps")?.lacks(&["__riscv"])
}

fn hexagon_routines(run: &Run) -> Result<()> {
    let one_pair = keeping(run, 2, "optsize", false)?.function("keeps")?;
    one_pair.has(&["= r17:16", "jump __restore_r16_through_r17_and_deallocframe"])?;
    one_pair.lacks(&["__save"])?;
    let routines = ["__save_r16_through_r19", "__restore_r16_through_r19_and_deallocframe"];
    let two_pairs = keeping(run, 4, "minsize", false)?;
    two_pairs.function("keeps")?.has(&routines)?;
    routines.iter().try_for_each(|routine| carries(&two_pairs, routine))?;
    let before_jump = ["call __restore_r16_through_r27_and_deallocframe_before_tailcall", "jump callee"];
    keeping(run, 12, "optsize", true)?.function("keeps")?.has(&before_jump)?;
    keeping(run, 12, "", false)?.function("keeps")?.lacks(&["__save", "__restore"])
}

/// Unwind data counts from the top of the frame record, which is eight bytes above the frame pointer.
fn hexagon_fixed_slots(run: &Run) -> Result<()> {
    let all = keeping(run, 12, "", false)?.function("keeps")?;
    for (pair, low) in (16..28).step_by(2).enumerate() {
        let offset = -8 - 8 * (pair as i32 + 1);
        all.has(&[&format!("= r{}:{low}", low + 1), &format!(".cfi_offset {low}, {offset}")])?;
        all.has(&[&format!(".cfi_offset {}, {}", low + 1, offset + 4)])?;
    }
    all.has(&["dealloc_return"])?;
    // Half of a pair saves the whole, unless the other half is reserved.
    keeping(run, 1, "", false)?.function("keeps")?.has(&["= r17:16"])?;
    let half = keeping(&Run { flags: &["--reserve", "r17"], ..*run }, 11, "", false)?.function("keeps")?;
    half.has(&[") = r16", ".cfi_offset 16, -16"])?;
    half.lacks(&["r17"])
}

fn hexagon_allocframe_limit(run: &Run) -> Result<()> {
    let with_local = |size: u32| {
        let body = format!("%local = alloca [{size} x i8], align 8\ncall void @use(ptr %local)\nret void");
        Listing::of(run, &format!("declare void @use(ptr)\ndefine void @sized() {{\n{body}\n}}\n"))?.function("sized")
    };
    with_local(16376)?.has(&["allocframe(#16376)"])?;
    with_local(16376)?.lacks(&["r29 = "])?;
    with_local(16384)?.has(&["allocframe(#0)", "r29 = add(r29,#-16384)", "dealloc_return"])
}
