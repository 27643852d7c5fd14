//! Sprout: a small Lisp whose functions are compiled into memory.
//!
//! - Its collector moves every object at every allocation, and finds the compiled code's roots in stack maps.
//! - `(size x)` is an inline cache: a patch point that is redirected to the method of the kind that it last met.
//! - Compiled arithmetic takes only small integers. For anything else the function is deoptimised: the interpreter
//!   takes over its state from a stack map, and goes on in the middle of it.
//!
//! Read it in the order `heap`, `bytecode`, `runtime`, `interpret`, `callbacks`, `compile`. The last shows the builder,
//! and `runtime` and `callbacks` show stack maps and patch points.
//!
//! `cargo run --example sprout [FILE]` runs a program, by default `demo.lisp`.

#![allow(unsafe_code, reason = "a runtime reads the frames of compiled code, and calls it")]

mod bytecode;
mod callbacks;
mod compile;
mod heap;
mod interpret;
mod runtime;

use runtime::{Counts, Runtime};
use std::error::Error;

const DEMO: &str = include_str!("demo.lisp");

/// Compiles a program. The runtime is boxed because the code holds its address.
fn load(source: &str) -> Result<Box<Runtime>, Box<dyn Error>> {
    let runtime = Box::new(Runtime::new(bytecode::parse(source)?)?);
    let target = tablesmith::TARGETS.iter().find(|target| target.is_host() && target.name() == "x86_64");
    let target = target.ok_or("this runtime walks the frames of x86-64")?;
    runtime.set_code(compile::compile(&runtime, target)?);
    Ok(runtime)
}

fn main() -> Result<(), Box<dyn Error>> {
    let source = match std::env::args().nth(1) {
        Some(path) => std::fs::read_to_string(path)?,
        None => DEMO.to_owned(),
    };
    let runtime = load(&source)?;
    println!("{}", runtime.run());
    let Counts { collections, repatches, deoptimisations } = runtime.counts.get();
    println!("{collections} collections, {repatches} repatches, {deoptimisations} deoptimisations");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The result, and the numbers of collections, repatches and deoptimisations.
    fn run(source: &str) -> (String, [u64; 3]) {
        let runtime = load(source).unwrap();
        let result = runtime.run();
        let counts = runtime.counts.get();
        (result, [counts.collections, counts.repatches, counts.deoptimisations])
    }

    #[test]
    fn the_demo_uses_everything_at_once() {
        assert_eq!(run(DEMO), ("(256 . (256.5 . 14))".to_owned(), [524, 4, 1]));
    }

    #[test]
    fn objects_that_compiled_frames_hold_survive_each_move() {
        let source = "(def list (n) (if (< n 1) nil (cons (cons n n) (list (- n 1))))) (def main () (list 3))";
        assert_eq!(run(source), ("((3 . 3) . ((2 . 2) . ((1 . 1) . nil)))".to_owned(), [6, 0, 0]));
    }

    #[test]
    fn the_cache_is_repatched_only_when_the_kind_changes() {
        let program = |arguments: [&str; 3]| {
            let [a, b, c] = arguments;
            run(&format!("(def of (x) (size x)) (def main () (+ (of {a}) (+ (of {b}) (of {c}))))"))
        };
        assert_eq!(program(["4", "5", "6"]), ("3".to_owned(), [0, 1, 0]));
        assert_eq!(program(["4", "(cons 1 2)", "6"]), ("4".to_owned(), [1, 3, 0]));
    }

    #[test]
    fn the_interpreter_gets_the_arguments_and_the_operands_of_a_deoptimised_frame() {
        let source = "(def mix (p x) (cons (car p) (cons (+ x 1) p))) (def main () (mix (cons (cons 7 8) 9) 0.5))";
        assert_eq!(run(source), ("((7 . 8) . (1.5 . ((7 . 8) . 9)))".to_owned(), [6, 0, 1]));
    }

    #[test]
    fn an_overflow_deoptimises_too() {
        assert_eq!(run("(def main () (+ 4611686018427387903 1))"), ("4.611686018427388e18".to_owned(), [1, 0, 1]));
    }
}
