//! Threads whose stacks hold the deepest recursion that the limits allow.

use crate::limits::STACK_SIZE;
use std::cell::Cell;
use std::thread::{Builder, Scope, ScopedJoinHandle};

thread_local! {
    static IS_LARGE: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread has such a stack.
pub(crate) fn is_large() -> bool {
    IS_LARGE.get()
}

/// Starts a thread with such a stack. Only the pages that it touches take memory.
pub(crate) fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    let marked = || {
        IS_LARGE.set(true);
        work()
    };
    Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, marked).expect("the system can start a thread")
}

/// Does some work on such a stack, and waits for it.
pub(crate) fn with_large<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let mut result = None;
    run(&mut || result = work.take().map(|work| work()));
    result.expect("the work has run")
}

/// It is not generic, so that the code which starts a thread is compiled once.
fn run(work: &mut (dyn FnMut() + Send)) {
    if is_large() {
        work();
    } else if let Err(panic) = std::thread::scope(|scope| spawn(scope, work).join()) {
        std::panic::resume_unwind(panic);
    }
}
