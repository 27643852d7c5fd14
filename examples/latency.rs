//! Prints how many microseconds it takes to build a function of 100 instructions and compile it into memory.

#![allow(unsafe_code, reason = "it calls the function, to show that it is real")]

use std::time::Instant;
use tablesmith::builder::{Binary, Compare, Module, Signature, Type};
use tablesmith::jit::Jit;
use tablesmith::{Error, Options, Target};

/// Nine diamonds of eleven instructions each, and a return.
const DIAMONDS: i32 = 9;

fn compile(target: &'static Target) -> Result<Jit, Error> {
    let mut module = Module::new(target);
    let symbol = module.declare("mix");
    let mut function = module.define(symbol, &Signature::new(&[Type::Pointer, Type::I64], &[Type::I64]))?;
    let [array, mut sum] = function.params(function.entry())?[..] else { unreachable!("it has two parameters") };
    for index in 0..DIAMONDS {
        let (odd, even, join) = (function.block(&[]), function.block(&[]), function.block(&[Type::I64]));
        let three = function.constant(Type::I64, 3);
        let element = function.load(Type::I64, array, 8 * index)?;
        let product = function.binary(Binary::Mul, element, sum)?;
        let is_less = function.compare(Compare::Ult, element, sum)?;
        function.branch(is_less, (odd, &[]), (even, &[]))?;
        function.switch_to(odd)?;
        let shifted = function.binary(Binary::Lshr, product, three)?;
        let mixed = function.binary(Binary::Xor, shifted, element)?;
        function.jump(join, &[mixed])?;
        function.switch_to(even)?;
        let more = function.binary(Binary::Add, product, three)?;
        let less = function.binary(Binary::Sub, more, sum)?;
        function.store(less, array, 8 * index)?;
        function.jump(join, &[less])?;
        function.switch_to(join)?;
        sum = function.params(join)?[0];
    }
    function.ret(&[sum])?;
    function.finish()?;
    module.load(&Options::default(), &|_| None)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let target = tablesmith::TARGETS.iter().find(|target| target.is_host()).ok_or("no target serves this machine")?;
    let mut times = Vec::new();
    for _ in 0..2000 {
        let start = Instant::now();
        let jit = compile(target)?;
        times.push(start.elapsed());

        let (address, mut array) = (jit.address("mix").ok_or("it is defined")?, [40; DIAMONDS as usize]);
        // SAFETY: that is its signature, and the array has an element for each diamond.
        let result = unsafe {
            std::mem::transmute::<*const u8, extern "C" fn(*mut u64, u64) -> u64>(address)(array.as_mut_ptr(), 7)
        };
        let diamond = |sum: u64, _| if 40 < sum { (40 * sum) >> 3 ^ 40 } else { 40 * sum + 3 - sum };
        assert_eq!(result, (0..DIAMONDS).fold(7, diamond));
    }
    times.sort_unstable();
    println!("{:.1}", times[times.len() / 2].as_secs_f64() * 1e6);
    Ok(())
}
