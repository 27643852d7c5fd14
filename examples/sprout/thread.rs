//! What each thread has for itself: a heap, and a stack on which interpreted and compiled frames take turns.

use crate::bytecode::Place;
use crate::heap::{FLOAT, Heap, PAIR, Word};
use crate::runtime::Runtime;
use std::cell::RefCell;
use std::ops::ControlFlow;
use tablesmith::jit;

pub struct Thread<'r> {
    pub runtime: &'r Runtime,
    /// The interpreter's frames, and whatever else the runtime holds across a safepoint.
    pub stack: RefCell<Vec<Word>>,
    heap: RefCell<Heap>,
}

impl<'r> Thread<'r> {
    /// Runs `(main number)` on this thread, and shows its result.
    pub fn run(runtime: &'r Runtime, number: i64) -> String {
        let thread = Self { runtime, stack: vec![Word::small(number)].into(), heap: RefCell::default() };
        runtime.space.enter(|| thread.call(runtime.main)).to_string()
    }

    /// Calls a function, whose arguments it takes from the stack.
    #[allow(unsafe_code, reason = "it calls compiled code")]
    pub fn call(&self, function: usize) -> Word {
        let base = self.stack.borrow().len() - self.runtime.functions[function].arity;
        let Some(entry) = self.runtime.array_entry(function) else {
            self.runtime.count_call(function);
            return self.interpret(Place { function, pc: 0 }, base);
        };
        let arguments = self.stack.borrow_mut().split_off(base);
        // SAFETY: `compile` gives it this signature, and it reads the arguments before anything can move.
        unsafe {
            std::mem::transmute::<usize, extern "C" fn(&Self, *const Word) -> Word>(entry)(self, arguments.as_ptr())
        }
    }

    /// Where objects may move, and where the thread lets go of replaced code.
    pub fn safepoint(&self) {
        self.runtime.space.checkpoint();
        let mut heap = self.heap.borrow_mut();
        if !heap.is_full() && !self.runtime.settings.collects_always {
            return;
        }
        heap.collect(|heap| {
            for word in self.stack.borrow_mut().iter_mut() {
                *word = heap.moved(*word);
            }
            jit::walk(|frame| {
                frame.relocate(|word| heap.moved(Word(word as i64)).0 as usize);
                ControlFlow::Continue(())
            });
        });
        self.runtime.counts.collections.add();
    }

    pub fn new_pair(&self, car: Word, cdr: Word) -> Word {
        // The two may move, so they wait where the collector finds them.
        self.stack.borrow_mut().extend([car, cdr]);
        self.safepoint();
        let cdr = self.pop();
        let car = self.pop();
        self.heap.borrow_mut().add([PAIR, car, cdr])
    }

    pub fn new_float(&self, value: f64) -> Word {
        self.safepoint();
        self.heap.borrow_mut().add([FLOAT, Word(value.to_bits() as i64), Word::NIL])
    }

    pub fn pop(&self) -> Word {
        self.stack.borrow_mut().pop().expect("the bytecode is balanced")
    }
}
