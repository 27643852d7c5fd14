//! What compiled code calls: allocation, deoptimisation, and the methods of the inline cache.

use crate::bytecode::Place;
use crate::heap::{View, Word};
use crate::runtime::Runtime;

pub extern "C" fn cons(runtime: &Runtime, stack_pointer: usize, car: Word, cdr: Word) -> Word {
    runtime.on_behalf_of(stack_pointer, || runtime.new_pair(car, cdr))
}

pub extern "C" fn float(runtime: &Runtime, stack_pointer: usize, bits: u64) -> Word {
    runtime.on_behalf_of(stack_pointer, || runtime.new_float(f64::from_bits(bits)))
}

/// Rebuilds the interpreter's frame from the caller's stack map, and runs it to its end.
pub extern "C" fn deoptimise(runtime: &Runtime, stack_pointer: usize) -> Word {
    let frame = runtime.frames(stack_pointer).next().expect("the call is a statepoint");
    let base = runtime.stack.borrow().len();
    runtime.stack.borrow_mut().extend(frame.state());
    runtime.count(|counts| &mut counts.deoptimisations);
    runtime.on_behalf_of(stack_pointer, || runtime.interpret(Place::from_id(frame.record.id), base))
}

/// What a patch point calls: it takes the runtime, the patch point's id and a value, and gives the value's size.
type Method = extern "C" fn(&Runtime, u64, Word) -> Word;

/// The method for one kind, which checks that the cache's guess still holds.
extern "C" fn method<const SIZE: i64>(runtime: &Runtime, site: u64, value: Word) -> Word {
    if value.size() == SIZE { Word::small(SIZE) } else { miss(runtime, site, value) }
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
