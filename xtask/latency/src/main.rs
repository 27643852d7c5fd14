//! Prints a table of how long a JIT waits from its first call of the builder to code that it can call.

mod interpreter;
mod ours;
mod shapes;
mod theirs;

use std::time::Instant;

use anyhow::{Result, ensure};

use shapes::{Shape, WORDS};

/// The compilers take so many turns, so that a slow spell of the machine hits all alike.
const TURNS: usize = 20;
/// In its turn, each compiles so many functions, and so finds the caches as a busy JIT would.
const RUNS: usize = 50;

trait Compiler {
    /// Gives the address of a new function, which lives as long as the compiler.
    fn compile(&mut self, shape: &Shape, name: &str) -> Result<*const u8>;
}

/// Wrong code gets no time.
fn check(shape: &Shape, address: *const u8) -> Result<()> {
    const SEED: u64 = 0x1234_5678_9abc;
    let objects: [u64; WORDS] = std::array::from_fn(|index| 0x1_0001 * index as u64 + 5);
    let mut words = objects.each_ref().map(|object| std::ptr::from_ref(object).expose_provenance() as u64);
    let mut expected_words = words;
    let read = |address: u64| objects[(address as usize - objects.as_ptr().addr()) / size_of::<u64>()];
    let expected = interpreter::run(shape, &mut expected_words, SEED, read);
    // SAFETY: every shape has this signature, and keeps within `words` and the objects that those point to.
    let found = unsafe {
        std::mem::transmute::<*const u8, extern "C" fn(*mut u64, u64) -> u64>(address)(words.as_mut_ptr(), SEED)
    };
    ensure!(found == expected && words == expected_words, "wrong code for: {}", shape.name);
    Ok(())
}

/// The median of each compiler's times, in microseconds.
fn measure(shape: &Shape) -> Result<[f64; 3]> {
    let mut compilers: [Box<dyn Compiler>; 3] = [
        Box::new(ours::Tablesmith::new()?),
        Box::new(theirs::Cranelift::new("backtracking")?),
        Box::new(theirs::Cranelift::new("single_pass")?),
    ];
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..TURNS {
        for (compiler, times) in compilers.iter_mut().zip(&mut times) {
            for _ in 0..RUNS {
                let name = format!("f{}", times.len());
                let start = Instant::now();
                let address = compiler.compile(shape, &name)?;
                times.push(start.elapsed());
                check(shape, address)?;
            }
        }
    }
    Ok(times.map(|mut times| times.select_nth_unstable(TURNS * RUNS / 2).1.as_secs_f64() * 1e6))
}

fn main() -> Result<()> {
    println!("| Shape | Tablesmith | Speed against Cranelift | Against its single-pass allocator |\n|---|---|---|---|");
    for shape in shapes::all() {
        let [ours, usual, single_pass] = measure(&shape)?;
        println!("| {} | {ours:.1} µs | {:.2}× | {:.2}× |", shape.name, usual / ours, single_pass / ours);
    }
    Ok(())
}
