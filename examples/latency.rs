//! Prints how many microseconds it takes to build a function of 100 instructions and compile it into memory.

#![allow(unsafe_code, reason = "it calls the function, to show that it is real")]

use std::time::Instant;
use tablesmith::builder::{Binary, Compare, Module, Signature, Type};
use tablesmith::jit::Jit;
use tablesmith::{Error, Options, Target};

/// Nine diamonds of eleven instructions each, and a return.
const DIAMONDS: i32 = 9;

/// It is compiled so often, and the median is printed, so that a few slow runs do not count.
const RUNS: usize = 2000;

/// Builds and loads `u64 mix(u64 *array, u64 sum)`, which has one [`diamond`] for each element of the array.
fn compile(target: &'static Target) -> Result<Jit, Error> {
    let mut module = Module::new(target);
    let symbol = module.declare("mix");
    let mut function = module.define(symbol, &Signature::new(&[Type::Pointer, Type::I64], &[Type::I64]))?;
    let [array, mut sum] = function.params(function.entry())?[..] else { unreachable!("it has two parameters") };
    for index in 0..DIAMONDS {
        let below = function.block(&[]);
        let otherwise = function.block(&[]);
        // A block's parameter does the work of a phi.
        let join = function.block(&[Type::I64]);

        let three = function.constant(Type::I64, 3);
        let element = function.load(Type::I64, array, 8 * index)?;
        let product = function.binary(Binary::Mul, element, sum)?;
        let is_less = function.compare(Compare::Ult, element, sum)?;
        function.branch(is_less, (below, &[]), (otherwise, &[]))?;

        function.switch_to(below)?;
        let shifted = function.binary(Binary::Lshr, product, three)?;
        let mixed = function.binary(Binary::Xor, shifted, element)?;
        function.jump(join, &[mixed])?;

        function.switch_to(otherwise)?;
        let more = function.binary(Binary::Add, product, three)?;
        let less = function.binary(Binary::Sub, more, sum)?;
        function.store(less, array, 8 * index)?;
        function.jump(join, &[less])?;

        function.switch_to(join)?;
        sum = function.params(join)?[0];
    }
    function.ret(&[sum])?;
    function.finish()?;
    // It uses no symbol from outside, so the resolver need find none.
    module.load(&Options::default(), &|_| None)
}

/// What one diamond makes of the sum.
fn diamond(sum: u64, element: u64) -> u64 {
    let product = element * sum;
    if element < sum { (product >> 3) ^ element } else { product + 3 - sum }
}

/// Runs the compiled function, and compares its result with Rust's.
fn check(jit: &Jit) {
    let address = jit.address("mix").expect("the module defines it");
    // SAFETY: `compile` gives it this signature.
    let mix = unsafe { std::mem::transmute::<*const u8, extern "C" fn(*mut u64, u64) -> u64>(address) };
    let mut array = [40; DIAMONDS as usize];
    let expected = array.into_iter().fold(7, diamond);
    assert_eq!(mix(array.as_mut_ptr(), 7), expected);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let target = tablesmith::TARGETS.iter().find(|target| target.is_host()).ok_or("no target serves this machine")?;
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        let jit = compile(target)?;
        times.push(start.elapsed());
        check(&jit);
    }
    times.sort_unstable();
    println!("{:.1}", times[times.len() / 2].as_secs_f64() * 1e6);
    Ok(())
}
