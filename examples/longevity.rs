//! Prints what many modules and many functions cost a process, and fails if mappings or memory grow with them.

#![allow(unsafe_code, reason = "it calls the functions, to show that they are real")]

use std::error::Error;
use std::time::Instant;
use tablesmith::builder::{Binary, Module, Signature, Type};
use tablesmith::jit::CodeSpace;
use tablesmith::{Options, Target};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Unary = extern "C-unwind" fn(i64) -> i64;

const MODULES: usize = 50_000;
const MAX_MAPPINGS: usize = 1000;
const FUNCTIONS: i64 = 1_000_000;
/// So many of those are in the space at a time.
const ALIVE: i64 = 1000;
/// Less than two bytes for each function.
const MAX_GROWTH_KIB: usize = 1024;

/// `name(x)` is `callee(x) + number`.
fn module(target: &'static Target, name: &str, number: i64) -> Result<Module> {
    let signature = Signature::new(&[Type::I64], &[Type::I64]);
    let mut module = Module::new(target);
    let [own, callee] = [name, "callee"].map(|name| module.declare(name));
    let mut function = module.define(own, &signature)?;
    let callee = function.address(callee)?;
    let result = function.call(callee, &signature, &[function.param(function.entry(), 0)?])?[0];
    let number = function.constant(Type::I64, number);
    let sum = function.binary(Binary::Add, result, number)?;
    function.ret(&[sum])?;
    function.finish()?;
    Ok(module)
}

/// Gives its argument, or panics for a negative one.
extern "C-unwind" fn callee(x: i64) -> i64 {
    if x < 0 { std::panic::resume_unwind(Box::new(())) } else { x }
}

fn resolve(_: &str) -> Option<usize> {
    Some(callee as *const () as usize)
}

fn unary(address: Option<*const u8>) -> Unary {
    // SAFETY: `module` gives each function this signature.
    unsafe { std::mem::transmute::<*const u8, Unary>(address.expect("it is defined")) }
}

/// The median microseconds of a panic through a function.
fn panic_time(function: Unary) -> f64 {
    let time = |_| {
        let start = Instant::now();
        assert!(std::panic::catch_unwind(|| function(-1)).is_err());
        start.elapsed()
    };
    let mut times: Vec<_> = (0..2000).map(time).collect();
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1e6
}

fn mappings() -> Result<usize> {
    Ok(std::fs::read_to_string("/proc/self/maps")?.lines().count())
}

fn resident_kib() -> Result<usize> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("the status has no `VmRSS`")?;
    Ok(line.trim_end_matches("kB").trim().parse()?)
}

fn many_functions(target: &'static Target) -> Result<()> {
    let space = CodeSpace::new(target, &Options::default(), resolve)?;
    let start = Instant::now();
    let mut early = 0;
    for number in 0..FUNCTIONS {
        let name = format!("f{number}");
        module(target, &name, number)?.load_into(&space)?;
        assert_eq!(space.enter(|| unary(space.address(&name))(1)), number + 1);
        if number >= ALIVE {
            space.free(&format!("f{}", number - ALIVE))?;
        }
        if number == FUNCTIONS / 100 {
            early = resident_kib()?;
        }
    }
    let each = start.elapsed().as_secs_f64() * 1e6 / FUNCTIONS as f64;
    let late = resident_kib()?;
    println!(
        "| Resident memory, after {} functions and after {FUNCTIONS} | {early} KiB | {late} KiB |",
        FUNCTIONS / 100
    );
    println!("| Building, adding, running and freeing one of them, by the clock | | {each:.1} µs |");
    if late > early + MAX_GROWTH_KIB { Err("memory grows with the functions that are gone".into()) } else { Ok(()) }
}

fn many_modules(target: &'static Target) -> Result<()> {
    let load = |_| Ok(module(target, "f", 0)?.load(&Options::default(), &resolve)?);
    let first = load(0)?;
    let few = mappings()?;
    let before = panic_time(unary(first.address("f")));
    let _others = (1..MODULES).map(load).collect::<Result<Vec<_>>>()?;
    let many = mappings()?;
    let after = panic_time(unary(first.address("f")));
    println!("| Mappings of the process, with one module and with {MODULES} | {few} | {many} |");
    println!("| A panic through the first of them | {before:.1} µs | {after:.1} µs |");
    if many >= MAX_MAPPINGS { Err("the modules take too many mappings".into()) } else { Ok(()) }
}

fn main() -> Result<()> {
    let target = tablesmith::TARGETS.iter().find(|target| target.is_host()).ok_or("no target serves this machine")?;
    many_functions(target)?;
    many_modules(target)
}
