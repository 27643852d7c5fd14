//! Targets, options, and text compiled to a file or into memory.

use std::ffi::CString;
use std::time::Duration;

use tablesmith::jit::{Jit, Resolver, process_symbol};
use tablesmith::{Error, FileType, Input, Options, Output, Pass, RelocationModel, TARGETS, Target};

use crate::host;

const ANSWER: &str = "define i32 @answer() { ret i32 42 }";

fn target(name: &str) -> &'static Target {
    let all: &'static [&'static Target] = TARGETS;
    all.iter().find(|target| target.name() == name).expect("it is built in")
}

#[test]
fn targets_describe_themselves() {
    for name in ["aarch64", "hexagon", "riscv64", "x86_64"] {
        let target = target(name);
        let texts: [&'static str; 3] = [target.name(), target.description(), target.triple()];
        assert!(texts.iter().all(|text| !text.is_empty()));
        assert!(target.serves(target.triple()) && !target.serves("other-linux-gnu"));
        assert_eq!(target.is_host(), name == std::env::consts::ARCH);
    }
    let flags: &'static [&'static str] = target("hexagon").clang_flags();
    assert!(!flags.is_empty());
    assert!(target("x86_64").can_reserve("r12") && !target("x86_64").can_reserve("rsp"));
}

#[test]
fn passes_are_listed_in_order() {
    let passes = [Pass::Read, Pass::Legalize, Pass::Prepare, Pass::Select, Pass::Regalloc, Pass::Frame, Pass::Emit];
    assert_eq!(passes.map(Pass::name), ["read", "legalize", "prepare", "select", "regalloc", "frame", "emit"]);
    let all: &'static [Pass] = Pass::ALL;
    assert!(all.iter().filter(|pass| passes.contains(pass)).eq(&passes));
}

#[test]
fn text_compiles_with_each_option() -> Result<(), Error> {
    let mut options = Options::default();
    assert_eq!(options.file_type, FileType::Object);
    assert_eq!(options.relocation_model, RelocationModel::Pic);
    assert!(Input::new("answer.ll", ANSWER)?.compile(host(), &options)?.bytes.starts_with(b"\x7fELF"));

    options.file_type = FileType::Assembly;
    options.relocation_model = RelocationModel::Static;
    options.optimize_size = true;
    options.threads = 1_usize;
    options.verify = true;
    options.reserved_registers = vec!["r12".to_owned()];
    options.gc_registers = 2_usize;
    options.print_after = Some(Pass::Select);
    options.time_passes = true;
    let output: Output = Input::new("answer.ll", ANSWER.as_bytes())?.compile(target("x86_64"), &options)?;
    let bytes: Vec<u8> = output.bytes;
    let listing: String = output.listing;
    let times: Vec<(Pass, Duration)> = output.times;
    assert!(String::from_utf8_lossy(&bytes).contains("$42"));
    assert!(listing.contains("answer"));
    assert!(times.iter().any(|(pass, _)| *pass == Pass::Regalloc));
    Ok(())
}

#[test]
fn errors_have_a_place() -> Result<(), Error> {
    let input: Input<'static> = Input::new("other.ll", "\ntarget triple = \"other-linux\"")?;
    let triple: Option<&'static str> = input.triple();
    assert_eq!(triple, Some("other-linux"));
    let error: Error = input.refuse_triple("not this one");
    let position: Option<(usize, usize)> = error.position();
    assert_eq!(error.message(), "not this one");
    assert_eq!(position.map(|(line, _)| line), Some(2));
    assert!(error.to_string().contains("other.ll:2:"));
    Ok(())
}

#[test]
fn text_runs_in_memory() -> Result<(), Error> {
    let text = "declare i32 @abs(i32)\ndefine i32 @f(i32 %a) {\n%b = call i32 @abs(i32 %a)\nret i32 %b\n}";
    let resolver: &Resolver<'_> = &process_symbol;
    assert_eq!(process_symbol("no such symbol"), None::<usize>);
    let jit: Jit = Input::new("f.ll", text)?.load(host(), &Options::default(), resolver)?;
    let address: *const u8 = jit.address("f").expect("it is defined");
    // SAFETY: it has this signature, and `jit` outlives the call.
    let f: extern "C" fn(i32) -> i32 = unsafe { std::mem::transmute(address) };
    assert_eq!(f(-7), 7);

    let error: Error = jit.exec(&[CString::from(c"f")]);
    assert!(error.message().contains("`main`") && error.position().is_none());
    Ok(())
}
