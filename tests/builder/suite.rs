//! Functions from two `i64`s to one, and what they must give.

use std::fmt::Write;

use tablesmith::builder::{Binary, Function, Module, Signature, Symbol, Type, Value};
use tablesmith::jit::{Jit, process_symbol};
use tablesmith::{TARGETS, Target};
use xtask::Platform;
use xtask::process::BRIEF_SECONDS;

pub use crate::embedding::{Result, host, verified};

pub fn signature() -> Signature {
    Signature::new(&[Type::I64; 2], &[Type::I64])
}

/// `a op number`, in the type of an `i64`.
pub fn with(f: &mut Function<'_>, op: Binary, a: Value, number: i64) -> Result<Value> {
    let number = f.constant(Type::I64, number);
    f.binary(op, a, number)
}

/// Defines a function of [`signature`], which returns what `body` gives.
pub fn define(
    module: &mut Module,
    name: &str,
    body: impl FnOnce(&mut Function<'_>, Value, Value) -> Result<Value>,
) -> Result<Symbol> {
    let symbol = module.declare(name);
    let mut f = module.define(symbol, &signature())?;
    let [a, b] = [f.param(f.entry(), 0)?, f.param(f.entry(), 1)?];
    let result = body(&mut f, a, b)?;
    f.ret(&[result])?;
    f.finish()?;
    Ok(symbol)
}

/// Calls a function of [`signature`].
pub fn call(jit: &Jit, name: &str, a: i64, b: i64) -> i64 {
    type Code = extern "C-unwind" fn(i64, i64) -> i64;
    // SAFETY: the tests ask only for functions of this signature, and `jit` outlives the call.
    unsafe { std::mem::transmute::<*const u8, Code>(jit.address(name).expect("it is defined"))(a, b) }
}

pub struct Suite {
    pub module: Module,
    pub is_big_endian: bool,
    pub pointer_bytes: u64,
    /// The name of a function, its arguments and its result, in the order in which they run.
    checks: Vec<(String, [i64; 3])>,
}

impl Suite {
    fn new(target: &'static Target, platform: &Platform, fill: impl Fn(&mut Self) -> Result) -> Result<Self> {
        let mut suite = Self {
            module: Module::new(target),
            is_big_endian: platform.is_big_endian,
            pointer_bytes: (platform.pointer_bits / 8).into(),
            checks: Vec::new(),
        };
        fill(&mut suite)?;
        Ok(suite)
    }

    /// Each row has two arguments and the result.
    pub fn expect(&mut self, name: &str, rows: &[[i64; 3]]) {
        self.checks.extend(rows.iter().map(|&row| (name.to_owned(), row)));
    }

    pub fn case(
        &mut self,
        name: &str,
        rows: &[[i64; 3]],
        body: impl FnOnce(&mut Function<'_>, Value, Value) -> Result<Value>,
    ) -> Result {
        let name = format!("case_{name}");
        self.expect(&name, rows);
        define(&mut self.module, &name, body).map(drop)
    }

    /// A C program that prints the number and the name of each check that fails.
    fn driver(&self) -> String {
        let mut declarations = "int puts(const char *);\n".to_owned();
        let mut calls = String::new();
        for (number, (name, [a, b, result])) in self.checks.iter().enumerate() {
            _ = writeln!(declarations, "unsigned long long {name}(long long, long long);");
            _ = writeln!(calls, "if ({name}({a:#x}ULL, {b:#x}ULL) != {result:#x}ULL) puts(\"{number}: {name}\");");
        }
        format!("{declarations}int main(void) {{\n{calls}puts(\"done\");\nreturn 0;\n}}\n")
    }
}

/// The built-in targets whose platforms `suit`.
pub fn targets(suits: impl Fn(&Platform) -> bool) -> xtask::Result<Vec<(&'static Target, &'static Platform)>> {
    let all = TARGETS.iter().map(|&target| Ok((target, Platform::named(target.name())?)));
    Ok(all.collect::<xtask::Result<Vec<_>>>()?.into_iter().filter(|(_, platform)| suits(platform)).collect())
}

/// Links an object with a driver that the outside compiler compiles, and gives what they print.
pub fn run_object(platform: &Platform, bytes: &[u8], driver: (&str, &str), flags: &[&str]) -> xtask::Result<String> {
    let folder = tempfile::tempdir()?;
    let object = folder.path().join("built.o");
    std::fs::write(&object, bytes)?;
    let driver = platform.reference_object(&xtask::cache::write(driver.0, driver.1)?, &[])?;
    platform.link_and_run(&[object, driver], flags, BRIEF_SECONDS)?.success()
}

/// Runs the checks in memory, and as an object on each platform that `suits`.
pub fn run(fill: impl Fn(&mut Suite) -> Result, suits: impl Fn(&Platform) -> bool) -> xtask::Result<()> {
    let Suite { module, checks, .. } = Suite::new(host(), Platform::host()?, &fill)?;
    let jit = module.load(&verified(), &process_symbol)?;
    for (name, [a, b, result]) in checks {
        assert_eq!(call(&jit, &name, a, b), result, "{name}({a}, {b})");
    }
    for (target, platform) in targets(suits)? {
        let suite = Suite::new(target, platform, &fill)?;
        let driver = suite.driver();
        let output = suite.module.compile(&verified());
        let output = output.unwrap_or_else(|error| panic!("for {}: {error}", platform.name));
        assert_eq!(run_object(platform, &output.bytes, ("driver.c", &driver), &[])?, "done\n", "on {}", platform.name);
    }
    Ok(())
}
