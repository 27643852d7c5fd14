//! Small functions of one shape, and ways to run them.

use std::process::Command;

use tablesmith::Target;
use tablesmith::builder::{Binary, Function, Module, Signature, Type, Value};
use tablesmith::jit::{CodeSpace, process_symbol};
use xtask::process::{BRIEF_SECONDS, CommandExt, limited};

pub use crate::embedding::{Result, host, verified};

pub type Unary = extern "C-unwind" fn(i64) -> i64;

pub fn new_space() -> CodeSpace {
    CodeSpace::new(host(), &verified(), process_symbol).unwrap()
}

pub fn unary() -> Signature {
    Signature::new(&[Type::I64], &[Type::I64])
}

/// Adds a function from `i64` to `i64`. Its body gets the argument and the addresses of `uses`, and gives the result.
pub fn define<const N: usize>(
    module: &mut Module,
    name: &str,
    uses: [&str; N],
    body: impl FnOnce(&mut Function<'_>, Value, [Value; N]) -> Result<Value>,
) -> Result {
    let own = module.declare(name);
    let uses = uses.map(|name| module.declare(name));
    let mut function = module.define(own, &unary())?;
    let argument = function.params(function.entry())?[0];
    let addresses = uses.map(|symbol| function.address(symbol).unwrap());
    let result = body(&mut function, argument, addresses)?;
    function.ret(&[result])?;
    function.finish()
}

/// A module that has only such a function.
pub fn single<const N: usize>(
    target: &'static Target,
    name: &str,
    uses: [&str; N],
    body: impl FnOnce(&mut Function<'_>, Value, [Value; N]) -> Result<Value>,
) -> Module {
    let mut module = Module::new(target);
    define(&mut module, name, uses, body).unwrap();
    module
}

pub fn plus(function: &mut Function<'_>, value: Value, number: i64) -> Result<Value> {
    let number = function.constant(Type::I64, number);
    function.binary(Binary::Add, value, number)
}

/// `name(x)` is `x + number`.
pub fn adder(target: &'static Target, name: &str, number: i64) -> Module {
    single(target, name, [], |function, x, []| plus(function, x, number))
}

/// `name(x)` is `callee(x) + number`.
pub fn caller(target: &'static Target, name: &str, callee: &str, number: i64) -> Module {
    single(target, name, [callee], |function, x, [callee]| {
        let result = function.call(callee, &unary(), &[x])?[0];
        plus(function, result, number)
    })
}

/// `name(x)` is `callee(x) + number`, for a function of the test.
pub fn host_caller(name: &str, callee: Unary, number: i64) -> Module {
    single(host(), name, [], |function, x, []| {
        let result = call_host(function, callee, x)?;
        plus(function, result, number)
    })
}

pub fn call_host(function: &mut Function<'_>, callee: Unary, argument: Value) -> Result<Value> {
    let callee = function.constant(Type::Pointer, callee as usize as i64);
    Ok(function.call(callee, &unary(), &[argument])?[0])
}

/// `name(x)` is `callee(x)`, by the patchable call 1. It adds 1000 once the invalidation point 2 after that is invalid.
pub fn patchable(target: &'static Target, name: &str, callee: &str) -> Module {
    single(target, name, [callee], |function, x, [callee]| {
        let invalid = function.block(&[Type::I64]);
        let done = function.block(&[Type::I64]);
        let result = function.patchable_call(1, callee, &unary(), &[x], &[x])?[0];
        function.invalidation_point(2, (done, &[result]), (invalid, &[result]))?;
        function.switch_to(invalid)?;
        let more = plus(function, function.params(invalid)?[0], 1000)?;
        function.jump(done, &[more])?;
        function.switch_to(done)?;
        Ok(function.params(done)?[0])
    })
}

/// It keeps a frame of its own, which a backtrace can show.
#[inline(never)]
pub fn call_address(address: *const u8, argument: i64) -> i64 {
    // SAFETY: the tests' functions have this signature, and each test keeps its code while it calls.
    let function = unsafe { std::mem::transmute::<*const u8, Unary>(address) };
    std::hint::black_box(function(argument))
}

pub fn call(space: &CodeSpace, name: &str, argument: i64) -> i64 {
    space.enter(|| call_address(space.address(name).expect("it is defined"), argument))
}

pub extern "C-unwind" fn give_up(x: i64) -> i64 {
    std::panic::resume_unwind(Box::new(x))
}

/// What `give_up` was given, in a call that must end in it.
pub fn caught(run: impl FnOnce() -> i64) -> i64 {
    *std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).unwrap_err().downcast().unwrap()
}

const ALONE: &str = "TABLESMITH_TEST_IS_ALONE";

pub fn is_alone() -> bool {
    std::env::var_os(ALONE).is_some()
}

/// Makes a command, which ends in this program, run the current test and no other.
pub fn with_this_test(mut command: Command) -> Command {
    command.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]).env(ALONE, "1");
    command
}

pub fn this_test_alone() -> Command {
    with_this_test(limited(std::env::current_exe().unwrap(), BRIEF_SECONDS))
}

/// Runs a test in a process of its own, since it looks at the whole process or changes that.
pub fn alone(test: impl FnOnce() -> Result) -> Result {
    if is_alone() {
        return test();
    }
    assert!(this_test_alone().stdout_text().unwrap().contains("1 passed"));
    Ok(())
}

/// The addresses and the rights of each mapping of the process.
pub fn mappings() -> Vec<(std::ops::Range<usize>, String)> {
    let parse = |line: &str| {
        let (range, rest) = line.split_once(' ')?;
        let mut ends = range.split('-').map(|end| usize::from_str_radix(end, 16).unwrap());
        Some((ends.next()?..ends.next()?, rest[..3].to_owned()))
    };
    std::fs::read_to_string("/proc/self/maps").unwrap().lines().map(|line| parse(line).unwrap()).collect()
}
