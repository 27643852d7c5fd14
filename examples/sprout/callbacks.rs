//! What compiled code calls: the interpreter, allocation, and the methods of the inline cache. All may collect.

use crate::bytecode::{Op, Place};
use crate::heap::{View, Word};
use crate::runtime::Tier;
use crate::thread::Thread;
use std::ops::ControlFlow;
use tablesmith::jit::{self, Frame};

/// Looks at the compiled frame that has called the runtime, and at the id of that call.
fn with_caller<T>(mut look: impl FnMut(&Frame<'_>, u64) -> T) -> T {
    let mut seen = None;
    jit::walk(|frame| {
        seen = frame.id().map(|id| look(frame, id));
        ControlFlow::Break(())
    });
    seen.expect("compiled code calls the runtime by statepoints")
}

/// Makes the interpreter's frame from the state of the caller's. Gives its place, and where it starts on the stack.
fn take_over(thread: &Thread<'_>) -> (Place, usize) {
    let base = thread.stack.borrow().len();
    with_caller(|frame, id| {
        thread.stack.borrow_mut().extend(frame.state().map(|value| Word(value.bits() as i64)));
        (Place::from_id(id), base)
    })
}

/// What the stub of an interpreted function calls.
pub extern "C" fn interpret(thread: &Thread<'_>) -> Word {
    let (place, base) = take_over(thread);
    thread.runtime.count_call(place.function);
    thread.interpret(place, base)
}

/// Runs the rest of a function whose code is no longer valid.
pub extern "C" fn leave(thread: &Thread<'_>) -> Word {
    let (place, base) = take_over(thread);
    thread.runtime.counts.deoptimisations.add();
    thread.interpret(place, base)
}

/// Runs the rest of a function whose code has guessed wrong, and gives it code that does not guess.
pub extern "C" fn deoptimise(thread: &Thread<'_>) -> Word {
    let place = with_caller(|_, id| Place::from_id(id));
    thread.runtime.promote(place.function, Tier::Speculative, Tier::Generic);
    leave(thread)
}

pub extern "C" fn safepoint(thread: &Thread<'_>) -> Word {
    thread.safepoint();
    Word::NIL
}

/// Does an instruction that allocates, or may. A float has no use for the operands.
pub extern "C" fn operate(thread: &Thread<'_>, id: u64, a: Word, b: Word) -> Word {
    let Place { function, pc } = Place::from_id(id);
    match thread.runtime.functions[function].code[pc] {
        Op::Float(value) => thread.new_float(value),
        op => thread.binary(op, a, b),
    }
}

/// What an inline cache calls for the size of a value.
pub type Method = extern "C" fn(&Thread<'_>, Word) -> Word;

/// Those for `nil`, integers, pairs and floats.
pub const METHODS: [Method; 4] = [method::<0>, method::<1>, method::<2>, method::<7>];

/// The method for one kind, which checks that the cache's guess still holds.
extern "C" fn method<const SIZE: i64>(thread: &Thread<'_>, value: Word) -> Word {
    if value.size() == SIZE { size(thread, value) } else { miss(thread, value) }
}

/// The method for any kind.
pub extern "C" fn size(thread: &Thread<'_>, value: Word) -> Word {
    let size = Word::small(value.size());
    thread.safepoint();
    size
}

/// Looks the method up, and makes the call that has come here go straight to it from now on, in every thread.
pub extern "C" fn miss(thread: &Thread<'_>, value: Word) -> Word {
    let found = METHODS[match value.view() {
        View::Nil => 0,
        View::Integer(_) => 1,
        View::Pair(..) => 2,
        View::Float(_) => 3,
    }];
    let patched = with_caller(|frame, id| thread.runtime.space.patch(frame.code(), id, found as *const u8));
    patched.expect("the call is a patchable one");
    thread.runtime.counts.patches.add();
    found(thread, value)
}
