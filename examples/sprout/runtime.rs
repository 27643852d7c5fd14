//! What compiled code calls: allocation, the inline cache's methods, and deoptimisation.

use crate::bytecode::{self, Function};
use crate::compile::{compile, entry_name};
use crate::heap::{FLOAT, Heap, PAIR, View, Word};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use tablesmith::jit::Jit;
use tablesmith::stackmap::{Location, Record};

/// An instruction of the bytecode. It is the id of the stack maps of its code.
#[derive(Clone, Copy)]
pub struct Place {
    pub function: usize,
    pub pc: usize,
}

impl Place {
    pub fn id(self) -> u64 {
        (self.function as u64) << 32 | self.pc as u64
    }

    fn of(id: u64) -> Self {
        Self { function: (id >> 32) as usize, pc: id as u32 as usize }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub collections: u64,
    pub repatches: u64,
    pub deoptimisations: u64,
}

#[derive(Default)]
pub struct Runtime {
    pub functions: Vec<Function>,
    pub counts: Cell<Counts>,
    /// The interpreter's frames, and whatever else the runtime holds across an allocation.
    pub stack: RefCell<Vec<Word>>,
    heap: RefCell<Heap>,
    jit: OnceCell<Jit>,
    /// The stack pointer at each call from compiled code that has not returned.
    exits: RefCell<Vec<usize>>,
}

/// A statepoint's locations after the convention and the flags: its state, and its pairs of pointers.
fn state_and_pointers(record: &Record) -> (&[Location], &[Location]) {
    let [_, _, Location::Constant(length), rest @ ..] = &record.locations[..] else { panic!("this is no statepoint") };
    rest.split_at(*length as usize)
}

/// The slot of a location. These frames have a fixed size, so all count from the stack pointer.
fn slot(location: Location, stack_pointer: usize) -> Option<*mut Word> {
    let Location::Indirect { offset, .. } = location else { return None };
    Some(stack_pointer.wrapping_add_signed(offset as isize) as *mut Word)
}

impl Runtime {
    /// It is boxed because the code holds its address.
    pub fn new(source: &str) -> Result<Box<Self>, Box<dyn std::error::Error>> {
        let runtime = Box::new(Self { functions: bytecode::parse(source)?, ..Self::default() });
        runtime.main().ok_or("there is no `main` without parameters")?;
        let target = tablesmith::TARGETS.iter().find(|target| target.is_host() && target.name() == "x86_64");
        let jit = compile(&runtime, target.ok_or("this runtime walks the frames of x86-64")?)?;
        runtime.jit.get_or_init(|| jit);
        Ok(runtime)
    }

    fn main(&self) -> Option<usize> {
        self.functions.iter().position(|function| function.name == "main" && function.arity == 0)
    }

    fn jit(&self) -> &Jit {
        self.jit.get().expect("`new` compiles it")
    }

    pub fn run(&self) -> String {
        self.call(self.main().expect("`new` checks it"), &[]).to_string()
    }

    pub fn call(&self, function: usize, arguments: &[Word]) -> Word {
        let entry = self.jit().address(&entry_name(&self.functions[function])).expect("each function has one");
        // SAFETY: `compile` gives it this signature, and it reads the arguments before anything can move.
        unsafe { std::mem::transmute::<*const u8, extern "C" fn(*const Word) -> Word>(entry)(arguments.as_ptr()) }
    }

    fn count(&self, which: fn(&mut Counts) -> &mut u64) {
        let mut counts = self.counts.get();
        *which(&mut counts) += 1;
        self.counts.set(counts);
    }

    /// The compiled frames from a stack pointer up, each with its record. A call pushes its return address.
    fn frames(&self, mut stack_pointer: usize) -> impl Iterator<Item = (usize, &Record)> {
        std::iter::from_fn(move || {
            // SAFETY: it is the stack pointer of a frame that is in a call.
            let (function, record) = self.jit().stack_map(unsafe { *(stack_pointer as *const usize).sub(1) })?;
            let callers = stack_pointer + function.stack_size? as usize + size_of::<usize>();
            Some((std::mem::replace(&mut stack_pointer, callers), record))
        })
    }

    fn collect(&self) {
        let (exits, mut stack) = (self.exits.borrow(), self.stack.borrow_mut());
        let frames = exits.iter().flat_map(|&exit| self.frames(exit));
        let slots = frames
            .flat_map(|(frame, record)| state_and_pointers(record).1.iter().filter_map(move |&at| slot(at, frame)));
        // A pointer that is its own base stands twice.
        let slots: BTreeSet<_> = slots.collect();
        // SAFETY: these are the slots of live frames, and the words of our own stack.
        unsafe { self.heap.borrow_mut().collect(slots.into_iter().chain(stack.iter_mut().map(std::ptr::from_mut))) };
        self.count(|counts| &mut counts.collections);
    }

    pub fn new_pair(&self, car: Word, cdr: Word) -> Word {
        self.stack.borrow_mut().extend([cdr, car]);
        self.collect();
        self.heap.borrow_mut().add([PAIR, self.pop(), self.pop()])
    }

    pub fn new_float(&self, value: f64) -> Word {
        self.collect();
        self.heap.borrow_mut().add([FLOAT, Word(value.to_bits() as i64), Word::NIL])
    }

    pub fn pop(&self) -> Word {
        self.stack.borrow_mut().pop().expect("the bytecode is balanced")
    }

    fn on_behalf_of(&self, stack_pointer: usize, work: impl FnOnce() -> Word) -> Word {
        self.exits.borrow_mut().push(stack_pointer);
        let result = work();
        self.exits.borrow_mut().pop();
        result
    }
}

pub extern "C" fn cons(runtime: &Runtime, stack_pointer: usize, car: Word, cdr: Word) -> Word {
    runtime.on_behalf_of(stack_pointer, || runtime.new_pair(car, cdr))
}

pub extern "C" fn float(runtime: &Runtime, stack_pointer: usize, bits: u64) -> Word {
    runtime.on_behalf_of(stack_pointer, || runtime.new_float(f64::from_bits(bits)))
}

/// Rebuilds the interpreter's frame from the caller's stack map, and runs it to its end.
pub extern "C" fn deoptimise(runtime: &Runtime, stack_pointer: usize) -> Word {
    let (_, record) = runtime.frames(stack_pointer).next().expect("the call is a statepoint");
    let (state, base) = (state_and_pointers(record).0, runtime.stack.borrow().len());
    runtime.stack.borrow_mut().extend(state.iter().map(|&location| match location {
        Location::Constant(word) => Word(word),
        // SAFETY: it is a slot of the caller's frame.
        _ => unsafe { *slot(location, stack_pointer).expect("state is a constant, or in a slot") },
    }));
    runtime.count(|counts| &mut counts.deoptimisations);
    runtime.on_behalf_of(stack_pointer, || runtime.interpret(Place::of(record.id), base))
}

/// The kind of a value, as the number that `size` gives for it.
pub fn size(value: Word) -> i64 {
    match value.view() {
        View::Nil => 0,
        View::Integer(_) => 1,
        View::Pair(..) => 2,
        View::Float(_) => 7,
    }
}

type Method = extern "C" fn(&Runtime, u64, Word) -> Word;

/// The method for one kind, which checks that the cache's guess still holds.
extern "C" fn method<const SIZE: i64>(runtime: &Runtime, site: u64, value: Word) -> Word {
    if size(value) == SIZE { Word(2 * SIZE + 1) } else { miss(runtime, site, value) }
}

/// Looks the method up, and makes the patch point that is calling go straight to it from now on.
pub extern "C" fn miss(runtime: &Runtime, site: u64, value: Word) -> Word {
    let found: Method = match value.view() {
        View::Nil => method::<0>,
        View::Integer(_) => method::<1>,
        View::Pair(..) => method::<2>,
        View::Float(_) => method::<7>,
    };
    // SAFETY: every method has the signature of the patch point, and there is one thread.
    unsafe { runtime.jit().repatch(site, found as *const u8) }.expect("there is room for a call");
    runtime.count(|counts| &mut counts.repatches);
    found(runtime, site, value)
}
