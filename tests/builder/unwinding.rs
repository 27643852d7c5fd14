//! `invoke`, under Rust's panics and C++'s exceptions.

use std::sync::atomic::{AtomicI64, Ordering};

use tablesmith::builder::Type::*;
use tablesmith::builder::{Binary, Compare, Module, Signature};
use tablesmith::jit::process_symbol;

use crate::control::update;
use crate::suite::{self, Result, call, define, host, signature, verified, with};

/// `cleans(a, b)` gives `callee(a, b) + callee(b, a) + 20`. If one unwinds, it tells `note` of which, and resumes.
fn define_cleanup(module: &mut Module, personality: &str) -> Result {
    let [personality, callee, note] = [personality, "callee", "note"].map(|name| module.declare(name));
    define(module, "cleans", |f, a, b| {
        let [callee, note] = [f.address(callee)?, f.address(note)?];
        let pad = f.landing_pad(personality, &[], true)?;
        let progress = f.variable(I64);
        update(f, progress, Binary::Add, 10)?;
        let first = f.invoke(callee, &signature(), &[a, b], pad)?[0];
        update(f, progress, Binary::Add, 10)?;
        let second = f.invoke(callee, &signature(), &[b, a], pad)?[0];

        f.switch_to(pad)?;
        let reached = f.read(progress)?;
        f.call_leaf(note, &Signature::new(&[I64; 2], &[]), &[reached, b])?;
        f.resume(f.param(pad, 0)?)?;

        f.switch_to(f.entry())?;
        let sum = f.binary(Binary::Add, first, second)?;
        let reached = f.read(progress)?;
        f.binary(Binary::Add, sum, reached)
    })
    .map(drop)
}

#[test]
fn a_panic_runs_the_cleanup() -> Result {
    static NOTED: AtomicI64 = AtomicI64::new(0);
    extern "C-unwind" fn callee(a: i64, _: i64) -> i64 {
        if a < 0 { std::panic::resume_unwind(Box::new(a)) } else { a }
    }
    extern "C" fn note(progress: i64, b: i64) {
        NOTED.store(100 * progress + b, Ordering::Relaxed);
    }
    let mut module = Module::new(host());
    define_cleanup(&mut module, "__gcc_personality_v0")?;
    let jit = module.load(&verified(), &|name| match name {
        "callee" => Some(callee as *const () as usize),
        "note" => Some(note as *const () as usize),
        _ => process_symbol(name),
    })?;
    assert_eq!(call(&jit, "cleans", 1, 2), 23);
    for (a, b, noted) in [(-1, 2, 1002), (1, -2, 1998)] {
        let payload = std::panic::catch_unwind(|| call(&jit, "cleans", a, b)).unwrap_err();
        assert_eq!((payload.downcast_ref(), NOTED.load(Ordering::Relaxed)), (Some(&a.min(b)), noted));
    }
    Ok(())
}

/// `catches(a, b)` gives `cleans(a, b)`, or -1 if that throws an `int`, or -2 if it throws anything else.
fn define_catch(module: &mut Module) -> Result {
    let names = ["__gxx_personality_v0", "_ZTIi", "cleans", "__cxa_begin_catch", "__cxa_end_catch"];
    let [personality, int, cleans, begin, end] = names.map(|name| module.declare(name));
    define(module, "catches", |f, a, b| {
        let [cleans, begin, end] = [f.address(cleans)?, f.address(begin)?, f.address(end)?];
        let pad = f.landing_pad(personality, &[Some(int), None], false)?;
        let result = f.invoke(cleans, &signature(), &[a, b], pad)?;
        f.ret(&result)?;
        f.switch_to(pad)?;
        f.call(begin, &Signature::new(&[Pointer], &[Pointer]), &[f.param(pad, 0)?])?;
        f.call(end, &Signature::new(&[], &[]), &[])?;
        let of_int = f.selector(Some(int))?;
        let is_int = f.compare(Compare::Eq, f.param(pad, 1)?, of_int)?;
        let is_int = f.convert(tablesmith::builder::Convert::Zext, is_int, I64)?;
        with(f, Binary::Sub, is_int, 2)
    })
    .map(drop)
}

#[test]
fn exceptions_are_caught_by_their_types() -> xtask::Result<()> {
    let driver = r#"
        extern "C" {
            int printf(const char *, ...);
            long long catches(long long, long long);
            long long callee(long long a, long long) { if (a == -1) throw 1; if (a == -2) throw 1.5; return a; }
            void note(long long progress, long long b) { printf("(%lld %lld) ", progress, b); }
        }
        int main() {
            printf("%lld ", catches(1, 2));
            printf("%lld ", catches(-1, 2));
            printf("%lld", catches(1, -2));
        }"#;
    for (target, platform) in suite::targets(xtask::Platform::has_glibc)? {
        let mut module = Module::new(target);
        define_cleanup(&mut module, "__gxx_personality_v0")?;
        define_catch(&mut module)?;
        let object = module.compile(&verified())?.bytes;
        let printed = suite::run_object(platform, &object, ("throws.cpp", driver), &["-lstdc++"])?;
        assert_eq!(printed, "23 (10 2) -1 (20 -2) -2");
    }
    Ok(())
}
