//! What all threads share: the program, its code, and the tier that each function is in.

use crate::bytecode::{self, Function};
use crate::compile::{self, GUESSES};
use std::error::Error;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};
use tablesmith::jit::CodeSpace;
use tablesmith::{Options, Target};

/// How a function runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Tier {
    /// Its code is a stub that calls the interpreter.
    Interpreted,
    /// Its code guesses that all numbers are small integers, and is deoptimised if one is not.
    Speculative,
    /// Its code calls the runtime for other numbers.
    Generic,
}

#[derive(Clone, Copy)]
pub struct Settings {
    /// A function is compiled at its call of this number, if ever.
    pub hot_at: Option<u64>,
    /// Each safepoint moves every object, so that a root which is missed shows at once.
    pub collects_always: bool,
}

/// How often something has happened, in any thread.
#[derive(Default)]
pub struct Count(AtomicU64);

impl Count {
    /// Gives the new number.
    pub fn add(&self) -> u64 {
        self.0.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Default)]
pub struct Counts {
    pub collections: Count,
    pub compilations: Count,
    pub patches: Count,
    pub deoptimisations: Count,
}

/// What changes of a function.
struct State {
    /// It is locked while the function is redefined.
    tier: Mutex<Tier>,
    /// What the interpreter goes by. If it is out of date, a call only takes longer.
    is_compiled: AtomicBool,
    calls: Count,
    /// The address of the code that calls it with the arguments in an array.
    array_entry: usize,
}

pub struct Runtime {
    pub functions: Vec<Function>,
    pub main: usize,
    pub settings: Settings,
    pub counts: Counts,
    pub target: &'static Target,
    pub space: CodeSpace,
    states: Vec<State>,
}

impl Runtime {
    /// Reads a program, all of which starts in the interpreter.
    pub fn new(source: &str, settings: Settings, options: &Options) -> Result<Self, Box<dyn Error>> {
        let functions = bytecode::parse(source)?;
        let main = functions.iter().position(|function| function.name == "main" && function.arity == 1);
        let main = main.ok_or("there is no `main` with one parameter")?;
        let target = tablesmith::TARGETS.iter().find(|target| target.is_host()).ok_or("no target is the host's")?;
        // The runtime's functions are called by their addresses, so the resolver need find nothing.
        let space = CodeSpace::new(target, options, |_| None)?;
        let mut states = Vec::new();
        for index in 0..functions.len() {
            compile::function(target, &functions, index, Tier::Interpreted)?.load_into(&space)?;
            let name = format!("{} from an array", compile::name(&functions, index));
            compile::array_entry(target, &functions, index, &name)?.load_into(&space)?;
            states.push(State {
                tier: Mutex::new(Tier::Interpreted),
                is_compiled: AtomicBool::new(false),
                calls: Count::default(),
                array_entry: space.address(&name).ok_or("it has just been defined")? as usize,
            });
        }
        Ok(Self { functions, main, settings, counts: Counts::default(), target, space, states })
    }

    pub fn tier(&self, function: usize) -> MutexGuard<'_, Tier> {
        self.states[function].tier.lock().expect("no thread has panicked")
    }

    /// Gives a function new code, while other threads may be running the old.
    pub fn redefine(&self, function: usize, tier: &mut Tier, new: Tier) {
        let old = self.space.code(&compile::name(&self.functions, function)).expect("each function has code");
        let module = compile::function(self.target, &self.functions, function, new);
        module.and_then(|module| module.load_into(&self.space)).expect("all bytecode compiles");
        if std::mem::replace(tier, new) == Tier::Speculative {
            // New calls reach the new code already. This gets those out that are in the middle of the old.
            old.invalidate(GUESSES).expect("it starts with such a point");
        }
        self.states[function].is_compiled.store(new != Tier::Interpreted, Ordering::Relaxed);
        self.counts.compilations.add();
    }

    /// Moves a function on from a tier, unless another thread has done so.
    pub fn promote(&self, function: usize, from: Tier, to: Tier) {
        let mut tier = self.tier(function);
        if *tier == from {
            self.redefine(function, &mut tier, to);
        }
    }

    /// Counts a call of a function that is interpreted, and compiles it once it is hot.
    pub fn count_call(&self, function: usize) {
        if self.settings.hot_at == Some(self.states[function].calls.add()) {
            self.promote(function, Tier::Interpreted, Tier::Speculative);
        }
    }

    /// The way from Rust into a function, if it is compiled.
    pub fn array_entry(&self, function: usize) -> Option<usize> {
        let state = &self.states[function];
        state.is_compiled.load(Ordering::Relaxed).then_some(state.array_entry)
    }
}
