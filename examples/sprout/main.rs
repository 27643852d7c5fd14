//! Sprout: a small Lisp with a tiered JIT, whose threads share one code space.
//!
//! - A function starts in the interpreter. Once it is hot it is compiled for small integers alone.
//! - For any other number that code is deoptimised: the interpreter takes over its frame, and goes on in the middle of
//!   it. The function gets code that does not guess, and all frames of the old code leave it when they next can.
//! - `(size x)` is an inline cache: a call that is patched to the method of the kind that it last met.
//! - Each thread has its own heap, whose collector moves every object, and finds compiled code's roots by the walker.
//!
//! Read it in the order `heap`, `bytecode`, `runtime`, `thread`, `interpret`, `callbacks`, `compile`. The last shows
//! the builder, `runtime` the code space, and `thread` and `callbacks` the walker. `stress` tests them all at once.
//!
//! `cargo run --example sprout [FILE]` runs a program, by default `demo.lisp`: each thread calls `(main NUMBER)`.

mod bytecode;
mod callbacks;
mod compile;
mod heap;
mod interpret;
mod runtime;
#[cfg(test)]
mod stress;
mod thread;

use runtime::{Counts, Runtime, Settings};
use std::error::Error;
use tablesmith::Options;
use thread::Thread;

const DEMO: &str = include_str!("demo.lisp");
const THREADS: i64 = 3;
/// So few calls make a function hot that a small program reaches every tier.
const HOT_AT: u64 = 10;

/// What `main` gives on each thread.
fn run_threads(runtime: &Runtime) -> Vec<String> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS).map(|number| scope.spawn(move || Thread::run(runtime, number))).collect();
        threads.into_iter().map(|thread| thread.join().expect("it has not panicked")).collect()
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let source = match std::env::args().nth(1) {
        Some(path) => std::fs::read_to_string(path)?,
        None => DEMO.to_owned(),
    };
    let settings = Settings { hot_at: Some(HOT_AT), collects_always: false };
    let runtime = Runtime::new(&source, settings, &Options::default())?;
    for result in run_threads(&runtime) {
        println!("{result}");
    }
    let Counts { collections, compilations, patches, deoptimisations } = &runtime.counts;
    let [collections, compilations, patches, deoptimisations] =
        [collections, compilations, patches, deoptimisations].map(|count| count.get());
    println!(
        "{collections} collections, {compilations} compilations, {patches} patches, {deoptimisations} deoptimisations"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The result on one thread, and the numbers of compilations, patches and deoptimisations.
    ///
    /// The first call of each function is interpreted, and compiles it for the others.
    fn run(source: &str) -> (String, [u64; 3]) {
        let settings = Settings { hot_at: Some(1), collects_always: true };
        let runtime = Runtime::new(source, settings, &Options::default()).unwrap();
        let result = Thread::run(&runtime, 0);
        let Counts { compilations, patches, deoptimisations, .. } = &runtime.counts;
        (result, [compilations.get(), patches.get(), deoptimisations.get()])
    }

    #[test]
    fn the_demo_uses_everything_at_once() {
        let settings = Settings { hot_at: Some(HOT_AT), collects_always: false };
        let runtime = Runtime::new(DEMO, settings, &Options::default()).unwrap();
        assert_eq!(run_threads(&runtime), [64, 128, 256].map(|leaves| format!("({leaves} . (256.5 . 260))")));
        let Counts { collections, compilations, patches, deoptimisations } = &runtime.counts;
        // Four functions become hot, and one of them meets a float.
        assert_eq!(compilations.get(), 5);
        assert!([collections, patches, deoptimisations].iter().all(|count| count.get() > 0));
    }

    #[test]
    fn objects_that_compiled_frames_hold_survive_each_move() {
        let source = "(def list (n) (if (< n 1) nil (cons (cons n n) (list (- n 1))))) (def main (_) (list 4))";
        assert_eq!(run(source), ("((4 . 4) . ((3 . 3) . ((2 . 2) . ((1 . 1) . nil))))".to_owned(), [2, 0, 0]));
    }

    #[test]
    fn the_cache_is_patched_only_when_the_kind_changes() {
        let program = |[a, b, c]: [&str; 3]| {
            run(&format!("(def of (x) (size x)) (def main (_) (+ (of nil) (+ (of {a}) (+ (of {b}) (of {c})))))"))
        };
        assert_eq!(program(["4", "5", "6"]), ("3".to_owned(), [2, 1, 0]));
        assert_eq!(program(["4", "(cons 1 2)", "6"]), ("4".to_owned(), [2, 3, 0]));
    }

    #[test]
    fn the_interpreter_gets_the_arguments_and_the_operands_of_a_deoptimised_frame() {
        let source = "(def mix (p x) (cons (car p) (cons (+ x 1) p)))
                      (def main (_) (let p (cons (cons 7 8) 9) (mix p 1) (mix p 0.5)))";
        assert_eq!(run(source), ("((7 . 8) . (1.5 . ((7 . 8) . 9)))".to_owned(), [3, 0, 1]));
    }

    #[test]
    fn an_overflow_deoptimises_only_once() {
        let source = "(def next (n) (+ n 1))
                      (def main (n) (let large 4611686018427387903 (next n) (next large) (next large)))";
        assert_eq!(run(source), ("4.611686018427388e18".to_owned(), [3, 0, 1]));
    }

    #[test]
    fn frames_of_invalid_code_leave_it_after_their_calls() {
        // The innermost of four compiled frames meets the float. No sum of the other three would.
        let source = "(def down (n) (if (< n 1) (< n 0.5) (cons (down (- n 1)) n))) (def main (_) (down 4))";
        assert_eq!(run(source), ("((((1 . 1) . 2) . 3) . 4)".to_owned(), [3, 0, 4]));
    }
}
