//! What attributes, features and module flags ask for shows in the code, and the code still runs.

use tablesmith::{Error, Input, Options, Output, TARGETS};
use xtask::random::Run;
use xtask::random::listing::Listing;
use xtask::trials::leave_out_if;
use xtask::{Context, Result, ensure, root};

/// The features with which a kernel is built, but for those that take the registers of floats away, and then those.
fn features(run: &Run) -> (&'static str, &'static str) {
    match run.platform.name {
        "x86_64" => ("+sse", "-sse,-sse2,-x87"),
        "aarch64" => ("+reserve-x9,+reserve-x18,+strict-align", "-fp-armv8,-neon"),
        "riscv64" => ("+reserve-x4,+reserve-x9,+reserve-x18", "-f,-d"),
        "hexagon" => ("+reserved-r19", "+v67"),
        // The bare processors have no floats, and no such features.
        _ => ("+strict-align", "+strict-align"),
    }
}

fn subject(run: &Run) -> String {
    let (common, without_floats) = features(run);
    format!(
        "{}attributes #0 = {{ \"no-jump-tables\"=\"true\" \"target-features\"=\"{common},{without_floats}\" }}
        attributes #1 = {{ \"target-features\"=\"{common}\" }}",
        include_str!("requests.ll")
    )
}

fn compile(run: &Run, ir: &str) -> Result<std::result::Result<Output, Error>> {
    let target = TARGETS.iter().find(|target| target.name() == run.platform.name).context("no such target")?;
    Ok(Input::new("in.ll", ir).and_then(|input| input.compile(target, &Options::default())))
}

fn expect_refusal(run: &Run, ir: &str, text: &str) -> Result<()> {
    let outcome = compile(run, ir)?.map(|output| output.warnings);
    ensure!(outcome.as_ref().is_err_and(|error| error.message().contains(text)), "{ir}\ngives {outcome:?}");
    Ok(())
}

/// `!llvm.module.flags`, from names and values.
fn flags(all: &[(&str, &str)]) -> String {
    let numbers: Vec<_> = (0..all.len()).map(|index| format!("!{index}")).collect();
    let mut text = format!("!llvm.module.flags = !{{{}}}\n", numbers.join(", "));
    for (number, (name, value)) in numbers.iter().zip(all) {
        text += &format!("{number} = !{{i32 1, !\"{name}\", {value}}}\n");
    }
    text
}

pub fn kernel_code(run: &Run) -> Result<()> {
    let ir = subject(run);
    run.check_text(&ir, &root().join("tests/engines/requests.c"))?;
    let listing = Listing::of(run, &ir)?;
    let (forbidden, got): (&[&str], _) = match run.platform.name {
        "x86_64" => (&["xmm"], "twice@GOTPCREL"),
        "aarch64" => (&[" q0", " v0", " d0", " s0", "x9", "w9", "x18"], ":got:twice"),
        "riscv64" => (&["s1", "s2"], "twice"),
        "hexagon" => (&["r19"], "twice@GOT"),
        _ => (&[], "twice"),
    };
    for name in ["copy", "ones", "packed", "sum"] {
        listing.function(name)?.lacks(forbidden)?;
    }
    listing.function("eager")?.has(&[got])?;
    // Static code has no table of addresses to go through.
    if !run.platform.is_bare() {
        listing.function("eager")?.lacks(&["call twice", "callq twice", "bl twice"])?;
    }
    listing.function("choose")?.lacks(&["jmpq *", "br x", "jr a", "jumpr r0", "jumpr r1", "jumpr r2"])?;
    if run.platform.name == "aarch64" {
        listing.function("packed")?.lacks(&["ldr w", "ldrh", "strh"])?;
        listing.function("add_lanes")?.lacks(&["ldr q0, [x", "str q0, [x", "ldr d0, [x"])?;
    }
    Ok(())
}

/// More values are live than there are registers.
pub fn reserved_by_features(run: &Run) -> Result<()> {
    let (feature, spelling) = match run.platform.name {
        "aarch64" => ("+reserve-x20", "w20"),
        "riscv64" => ("+reserve-x18", "s2"),
        "hexagon" => ("+reserved-r19", "r19"),
        _ => return leave_out_if(true, "no feature reserves a register"),
    };
    let loads: String = (0..40).map(|n| format!("%v{n} = load volatile i32, ptr %p\n")).collect();
    let stores: String = (0..40).map(|n| format!("store volatile i32 %v{n}, ptr %p\n")).collect();
    let function = |name: &str, list: &str| {
        format!("define void @{name}(ptr %p) \"target-features\"=\"{list}\" {{\n{loads}{stores}ret void\n}}\n")
    };
    let taken_back = format!("{feature},-{}", &feature[1..]);
    let listing = Listing::of(run, &(function("kept", feature) + &function("free", &taken_back)))?;
    listing.function("kept")?.lacks(&[spelling])?;
    listing.function("free")?.has(&[spelling])
}

pub fn needed_registers(run: &Run) -> Result<()> {
    leave_out_if(run.platform.is_bare(), "no feature takes registers away")?;
    let with = |list: &str, body: &str| {
        format!(
            "define void @f(ptr %p) \"frame-pointer\"=\"all\" \"target-features\"=\"{list}\" {{\n{body}\nret void\n}}"
        )
    };
    let floats = "%a = load double, ptr %p, align 8\n%b = fadd double %a, %a\nstore double %b, ptr %p, align 8";
    let passes_float = "call void %p(double 1.0)";
    match run.platform.name {
        "x86_64" => expect_refusal(run, &with(features(run).1, floats), "takes away")?,
        // Their floats are soft then, but the ABI still wants them in registers.
        "aarch64" => expect_refusal(run, &with("-neon", passes_float), "no place for a `double`")?,
        "riscv64" => expect_refusal(run, &with("-d", passes_float), "no place for a `double`")?,
        _ => {}
    }
    match run.platform.name {
        "aarch64" => expect_refusal(run, &with("+reserve-x1", "call void %p(i32 1, i32 2)"), "`x1`"),
        "riscv64" => expect_refusal(run, &with("+reserve-x8", ""), "`s0`"),
        "x86_64" => expect_refusal(run, &with("-x87", &floats.replace("double", "x86_fp80")), "`st(0)`"),
        _ => expect_refusal(run, &with("+v67,+long-calls", ""), "`+long-calls`"),
    }
}

pub fn guard_places(run: &Run) -> Result<()> {
    let guarded = |all: &[(&str, &str)]| {
        let body = "%local = alloca [16 x i8]\ncall void %use(ptr %local)\nret void";
        format!(
            "define void @f(ptr %use) ssp {{\n{body}\n}}
            define void @small(ptr %use) ssp \"stack-protector-buffer-size\"=\"17\" {{\n{body}\n}}\n{}",
            flags(all)
        )
    };
    let shows = |all: &[(&str, &str)], texts: &[&str]| {
        let listing = Listing::of(run, &guarded(all))?;
        listing.function("small")?.lacks(&["__stack_chk"])?;
        listing.function("f")?.has(texts)
    };
    let kind = |value| ("stack-protector-guard", value);
    let register = |value| ("stack-protector-guard-reg", value);
    let offset = ("stack-protector-guard-offset", "i32 1240");
    // An address may lie in a pool after the code.
    shows(&[kind("!\"global\"")], &["__stack_chk_guard"])?;
    shows(&[kind("!\"global\"")], &["__stack_chk_fail"])?;
    expect_refusal(run, &guarded(&[kind("!\"tls\""), register("!\"other\"")]), "stack-protector-guard-reg")?;
    match run.platform.name {
        "x86_64" => {
            shows(&[offset], &["$1240", "%fs:("])?;
            shows(&[("Code Model", "i32 2")], &["$40", "%gs:("])?;
            shows(&[register("!\"gs\""), ("stack-protector-guard-symbol", "!\"canary\"")], &["canary", "%gs:("])
        }
        "aarch64" => shows(&[kind("!\"sysreg\""), register("!\"sp_el0\""), offset], &["SP_EL0", "ldr"]),
        "riscv64" => shows(&[kind("!\"tls\""), register("!\"tp\""), offset], &["1240", ", tp", "ld"]),
        _ => Ok(()),
    }
}

pub fn diagnostics(run: &Run) -> Result<()> {
    let calling = |attribute: &str, first: &str| {
        format!(
            "declare void @bad() \"{attribute}\"=\"too\\20small\"
            define void @f() {{\n{first}\nlater:\ncall void @bad()\nret void\n}}"
        )
    };
    expect_refusal(run, &calling("dontcall-error", "br label %later"), "too small")?;
    let warnings = |ir: &str| -> Result<Vec<String>> { Ok(compile(run, ir)??.warnings) };
    ensure!(warnings(&calling("dontcall-error", "ret void"))?.is_empty(), "a dead call counts");
    let said = warnings(&calling("dontcall-warn", "br label %later"))?;
    ensure!(matches!(&said[..], [only] if only.contains("too small") && only.contains("in.ll:5:1")), "{said:?}");
    let said = warnings(&flags(&[("cf-protection-branch", "i32 1"), ("cf-protection-return", "i32 1")]))?;
    let is_described = matches!(run.platform.name, "x86_64" | "riscv64");
    ensure!(said.len() == usize::from(!is_described), "{said:?}");
    ensure!(warnings(&flags(&[("cf-protection-branch", "i32 0")]))?.is_empty(), "a flag that is off counts");
    Ok(())
}

pub fn sections_by_kind(run: &Run) -> Result<()> {
    let ir = r#"@zeros = global i32 0 #0
        @written = global i32 1 #0
        @fixed = constant i32 1 #0
        @pointer = constant ptr @fixed #0
        attributes #0 = { "bss-section"="my.b" "data-section"="my.d" "rodata-section"="my.c" "relro-section"="my.r" }"#;
    let bytes = compile(run, ir)??.bytes;
    for name in ["my.b", "my.d", "my.c", "my.r"] {
        ensure!(bytes.windows(name.len()).any(|window| window == name.as_bytes()), "there is no section `{name}`");
    }
    Ok(())
}
