//! Random programs on several threads, which collect at every safepoint, while another redefines, patches and frees.
//!
//! A seed gives the program and the meddling, though not how the threads interleave. `SEEDS=FIRST..END` chooses others.

use crate::bytecode::{Op, Place};
use crate::callbacks::{self, METHODS};
use crate::runtime::{Count, Runtime, Settings, Tier};
use crate::thread::Thread;
use crate::{THREADS, compile};
use fastrand::Rng;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use tablesmith::builder::{Module, Type};
use tablesmith::jit::Code;
use tablesmith::{Error, Options};

const SEEDS: Range<u64> = 0..8;
/// How often the meddler acts on one program. The other threads run it again and again meanwhile.
const ACTIONS: usize = 30;
const FUNCTIONS: usize = 5;
const DEPTH: u32 = 4;
/// How many turns each loop takes.
const TURNS: u32 = 3;
/// A function makes no further call once it would run so many expressions.
const BUDGET: u32 = 400;

/// Writes programs that end, and never fail. Each function takes a number `n` and any value `v`, and gives any value.
struct Writer {
    rng: Rng,
    /// How many expressions each function so far may run. It calls only those before it.
    costs: Vec<u32>,
    cost: u32,
    /// How often the expression at hand runs.
    turns: u32,
}

impl Writer {
    fn program(seed: u64) -> String {
        let mut writer = Self { rng: Rng::with_seed(seed), costs: Vec::new(), cost: 0, turns: 1 };
        let mut text = String::new();
        for index in 0..FUNCTIONS {
            let [first, last] = [writer.any(DEPTH), writer.any(DEPTH)];
            text += &format!("(def f{index} (n v) (let m 1 (let x v (set v {first}) (cons {last} (+ m (size x))))))\n");
            writer.costs.push(std::mem::take(&mut writer.cost));
        }
        let calls = (0..FUNCTIONS).fold("nil".to_owned(), |inner, index| format!("(f{index} n {inner})"));
        text + &format!("(def main (n) {calls})")
    }

    fn pick(&mut self, words: &[&str]) -> String {
        words[self.rng.usize(..words.len())].to_owned()
    }

    fn number(&mut self, depth: u32) -> String {
        self.cost += self.turns;
        let Some(depth) = depth.checked_sub(1) else {
            let is_rare = self.rng.u8(..20) == 0;
            return self.pick(if is_rare { &["0.5", "4611686018427387903"] } else { &["n", "m", "1", "-3", "7"] });
        };
        match self.rng.u8(..6) {
            0 => format!("(size {})", self.any(depth)),
            1 => format!("(set {} {})", self.pick(&["n", "m"]), self.number(depth)),
            2 => format!("(if {} {} {})", self.test(depth), self.number(depth), self.number(depth)),
            3 => self.number(0),
            _ => format!("({} {} {})", self.pick(&["+", "-"]), self.number(depth), self.number(depth)),
        }
    }

    fn test(&mut self, depth: u32) -> String {
        match self.rng.bool() {
            true => format!("(< {} {})", self.number(depth), self.number(depth)),
            false => format!("(pair {})", self.any(depth)),
        }
    }

    /// One side of each pair is a number, so that no value prints much longer than it took to make.
    fn any(&mut self, depth: u32) -> String {
        self.cost += self.turns;
        let Some(depth) = depth.checked_sub(1) else { return self.pick(&["v", "v", "x", "x", "nil", "n"]) };
        match self.rng.u8(..10) {
            0 => format!("(cons {} {})", self.any(depth), self.number(depth)),
            1 => format!("(cons {} {})", self.number(depth), self.any(depth)),
            2 => format!("(set {} {})", self.pick(&["v", "x"]), self.any(depth)),
            3 => format!("(if {} {} {})", self.test(depth), self.any(depth), self.any(depth)),
            4 => format!(
                "(let x {} (if (pair x) ({} x) {}))",
                self.any(depth),
                self.pick(&["car", "cdr"]),
                self.any(depth)
            ),
            5 | 6 => {
                self.turns *= TURNS;
                let body = format!("(set x {}) (set v (cons {} v))", self.any(depth), self.number(depth));
                self.turns /= TURNS;
                format!("(let i 0 (while (< i {TURNS}) (set i (+ i 1)) {body}) x)")
            }
            _ => self.call(depth).unwrap_or_else(|| self.number(depth)),
        }
    }

    fn call(&mut self, depth: u32) -> Option<String> {
        let callee = self.rng.choice(0..self.costs.len())?;
        self.cost = Some(self.cost + self.turns * self.costs[callee]).filter(|&cost| cost <= BUDGET)?;
        Some(format!("(f{callee} {} {})", self.number(depth), self.any(depth)))
    }
}

/// Changes the code of a runtime behind its back, in ways that change no result.
struct Meddler<'r> {
    runtime: &'r Runtime,
    rng: Rng,
    /// The call that goes to the function [`DETOUR`], if one may.
    detoured: Option<(Code, u64)>,
}

/// A method that is compiled code itself, and so can be freed while threads are in it.
const DETOUR: &str = "detour";

impl Meddler<'_> {
    fn act(&mut self) -> Result<(), Error> {
        let function = self.rng.usize(..self.runtime.functions.len());
        let Some((code, id)) = self.cache(function).filter(|_| self.rng.bool()) else {
            let tier = [Tier::Interpreted, Tier::Speculative, Tier::Speculative, Tier::Generic][self.rng.usize(..4)];
            self.runtime.redefine(function, &mut self.runtime.tier(function), tier);
            return Ok(());
        };
        let space = &self.runtime.space;
        if self.rng.bool() {
            return space.patch(&code, id, METHODS[self.rng.usize(..METHODS.len())] as *const u8);
        }
        if let Some((code, id)) = self.detoured.replace((code.clone(), id)) {
            space.patch(&code, id, callbacks::miss as *const u8)?;
            space.free(DETOUR)?;
        }
        self.detour()?.load_into(space)?;
        space.patch(&code, id, space.address(DETOUR).expect("it has just been defined"))
    }

    /// One of the inline caches of a function's present code, if it has any.
    fn cache(&mut self, function: usize) -> Option<(Code, u64)> {
        let functions = &self.runtime.functions;
        let code = &functions[function].code;
        let caches: Vec<_> = (0..code.len()).filter(|&pc| matches!(code[pc], Op::Size)).collect();
        let id = Place { function, pc: self.rng.choice(caches)? }.id();
        let tier = self.runtime.tier(function);
        let code = self.runtime.space.code(&compile::name(functions, function))?;
        (*tier != Tier::Interpreted).then_some((code, id))
    }

    fn detour(&self) -> Result<Module, Error> {
        let mut module = Module::new(self.runtime.target);
        let symbol = module.declare(DETOUR);
        let mut function = module.define(symbol, &compile::words(1))?;
        let size = function.constant(Type::Pointer, callbacks::size as *const () as i64);
        let results = function.call(size, &compile::words(1), &function.params(function.entry())?)?;
        function.ret(&results)?;
        function.finish()?;
        Ok(module)
    }
}

/// Lets the other threads go, also if the meddler panics.
struct Raise<'f>(&'f AtomicBool);

impl Drop for Raise<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Gives the runtime, for its counts.
fn try_seed(seed: u64, runs: &Count) -> Runtime {
    let source = Writer::program(seed);
    let mut options = Options::default();
    options.verify = true;
    let interpreter = Runtime::new(&source, Settings { hot_at: None, collects_always: false }, &options).unwrap();
    let expected = crate::run_threads(&interpreter);
    let runtime = Runtime::new(&source, Settings { hot_at: Some(2), collects_always: true }, &options).unwrap();
    let is_over = AtomicBool::new(false);
    let run = |number: i64| {
        // The last run starts after the last change.
        let mut is_last = false;
        while !is_last {
            is_last = is_over.load(Ordering::Relaxed);
            assert_eq!(Thread::run(&runtime, number), expected[number as usize], "seed {seed}:\n{source}");
            runs.add();
        }
    };
    std::thread::scope(|scope| {
        let _over = Raise(&is_over);
        for number in 0..THREADS {
            scope.spawn(move || run(number));
        }
        let mut meddler = Meddler { runtime: &runtime, rng: Rng::with_seed(seed), detoured: None };
        for _ in 0..ACTIONS {
            meddler.act().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            std::thread::yield_now();
        }
    });
    runtime
}

#[test]
fn compiled_code_agrees_with_the_interpreter_whatever_is_done_to_it() {
    let parse =
        |text: String| text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    let seeds = std::env::var("SEEDS").map_or(Some(SEEDS), parse).expect("`SEEDS` is `FIRST..END`");
    let runs = Count::default();
    let mut totals = [0; 4];
    for seed in seeds {
        let counts = try_seed(seed, &runs).counts;
        let counts = [counts.collections, counts.compilations, counts.patches, counts.deoptimisations];
        totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count.get());
    }
    println!("{} runs; collections, compilations, patches and deoptimisations: {totals:?}", runs.get());
    assert!(!totals.contains(&0));
}
