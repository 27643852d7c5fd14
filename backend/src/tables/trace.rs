//! Which parts of a description a compilation uses.

use super::{Alternative, Expansion, Op, Opcode, Pattern, Rule, Template};
use std::cell::{Cell, RefCell};

#[derive(Clone, Copy)]
pub enum Use {
    Pattern(&'static Pattern),
    Expansion(&'static Expansion, Op),
    /// A rule that changed or placed an argument.
    Rule(&'static Rule),
    Case(&'static Alternative),
    /// Any template on real registers, by its address.
    Template(*const Template),
    Instruction(Opcode),
    /// A branch in the final code, and its distance.
    Branch(Opcode, i32),
}

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
    static USES: RefCell<Vec<Use>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub(crate) fn note(used: Use) {
    if IS_ON.get() {
        keep(used);
    }
}

#[cold]
fn keep(used: Use) {
    USES.with_borrow_mut(|uses| uses.push(used));
}

/// What `compile` uses on this thread.
pub fn record<T>(compile: impl FnOnce() -> T) -> (T, Vec<Use>) {
    IS_ON.set(true);
    let result = compile();
    IS_ON.set(false);
    (result, USES.take())
}
