//! The state of a running program, and the walk over compiled frames that finds the collector's roots.

use crate::bytecode::Function;
use crate::heap::{FLOAT, Heap, PAIR, Word};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use tablesmith::jit::Jit;
use tablesmith::stackmap::{Location, Record};

/// How often each of the three mechanisms has been used.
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
    main: usize,
    heap: RefCell<Heap>,
    /// It comes later than the rest, since compiling needs the runtime's address.
    jit: OnceCell<Jit>,
    /// The stack pointer at each call from compiled code that has not returned.
    exits: RefCell<Vec<usize>>,
}

/// A frame of compiled code that is in a call, which is a statepoint.
pub struct Frame<'r> {
    stack_pointer: usize,
    pub record: &'r Record,
}

impl Frame<'_> {
    /// The record's locations after the convention and the flags: its state, and its pairs of pointers.
    fn state_and_pointers(&self) -> (&[Location], &[Location]) {
        let [_, _, Location::Constant(length), rest @ ..] = &self.record.locations[..] else {
            panic!("this is no statepoint")
        };
        rest.split_at(*length as usize)
    }

    /// The slot of a location. These frames have a fixed size, so all count from the stack pointer.
    fn slot(&self, location: Location) -> Option<*mut Word> {
        let Location::Indirect { offset, .. } = location else { return None };
        Some(self.stack_pointer.wrapping_add_signed(offset as isize) as *mut Word)
    }

    /// The slots of the references that are live after the call.
    fn roots(&self) -> impl Iterator<Item = *mut Word> {
        let (_, pointers) = self.state_and_pointers();
        pointers.iter().filter_map(|&location| self.slot(location))
    }

    /// The values that the compiler gave the statepoint as its state.
    pub fn state(&self) -> impl Iterator<Item = Word> {
        let (state, _) = self.state_and_pointers();
        state.iter().map(|&location| match location {
            Location::Constant(word) => Word(word),
            // SAFETY: it is a slot of this frame, which is still in its call.
            _ => unsafe { *self.slot(location).expect("state is a constant, or in a slot") },
        })
    }
}

impl Runtime {
    /// It cannot run before [`Self::set_code`].
    pub fn new(functions: Vec<Function>) -> Result<Self, &'static str> {
        let main = functions.iter().position(|function| function.name == "main" && function.arity == 0);
        let main = main.ok_or("there is no `main` without parameters")?;
        Ok(Self { functions, main, ..Self::default() })
    }

    pub fn set_code(&self, jit: Jit) {
        self.jit.get_or_init(|| jit);
    }

    pub fn jit(&self) -> &Jit {
        self.jit.get().expect("a program is compiled before it runs")
    }

    /// Runs `main`, and shows its result.
    pub fn run(&self) -> String {
        self.call(self.main, &[]).to_string()
    }

    /// Runs the compiled code of a function.
    pub fn call(&self, function: usize, arguments: &[Word]) -> Word {
        let entry = self.jit().address(&self.functions[function].entry_name()).expect("each function has one");
        // SAFETY: `compile` gives it this signature, and it reads the arguments before anything can move.
        unsafe { std::mem::transmute::<*const u8, extern "C" fn(*const Word) -> Word>(entry)(arguments.as_ptr()) }
    }

    /// Adds 1 to one of the counts.
    pub fn count(&self, which: fn(&mut Counts) -> &mut u64) {
        let mut counts = self.counts.get();
        *which(&mut counts) += 1;
        self.counts.set(counts);
    }

    /// The compiled frames from a stack pointer up, as far as the Rust code that called the first of them.
    pub fn frames(&self, mut stack_pointer: usize) -> impl Iterator<Item = Frame<'_>> {
        std::iter::from_fn(move || {
            // SAFETY: it is the stack pointer of a frame that is in a call, and a call pushes its return address.
            let return_address = unsafe { *(stack_pointer as *const usize).sub(1) };
            let (function, record) = self.jit().stack_map(return_address)?;
            let frame = Frame { stack_pointer, record };
            // Above the frame lies its own return address, and then its caller's frame.
            stack_pointer += function.stack_size? as usize + size_of::<usize>();
            Some(frame)
        })
    }

    fn collect(&self) {
        // It is a set because a pointer that is its own base stands twice in a record.
        let mut slots = BTreeSet::new();
        for &exit in self.exits.borrow().iter() {
            for frame in self.frames(exit) {
                slots.extend(frame.roots());
            }
        }
        let mut stack = self.stack.borrow_mut();
        let roots = slots.into_iter().chain(stack.iter_mut().map(std::ptr::from_mut));
        // SAFETY: these are the slots of live frames, and the words of our own stack.
        unsafe { self.heap.borrow_mut().collect(roots) };
        self.count(|counts| &mut counts.collections);
    }

    pub fn new_pair(&self, car: Word, cdr: Word) -> Word {
        // The two may move, so they wait where the collector finds them.
        self.stack.borrow_mut().extend([car, cdr]);
        self.collect();
        let cdr = self.pop();
        let car = self.pop();
        self.heap.borrow_mut().add([PAIR, car, cdr])
    }

    pub fn new_float(&self, value: f64) -> Word {
        self.collect();
        self.heap.borrow_mut().add([FLOAT, Word(value.to_bits() as i64), Word::NIL])
    }

    pub fn pop(&self) -> Word {
        self.stack.borrow_mut().pop().expect("the bytecode is balanced")
    }

    /// Does work that may collect for compiled code, whose frames start at this stack pointer.
    pub fn on_behalf_of(&self, stack_pointer: usize, work: impl FnOnce() -> Word) -> Word {
        self.exits.borrow_mut().push(stack_pointer);
        let result = work();
        self.exits.borrow_mut().pop();
        result
    }
}
