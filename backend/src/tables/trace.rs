//! Which parts of a description a compilation uses. Only `conform` asks, so other builds note nothing.

use super::calls::Rule;
use super::lowering::Expansion;
use super::selection::Pattern;
use std::cell::{Cell, RefCell};
use tablesmith_isa::op::Op;
use tablesmith_isa::template::{Case, Opcode, Statement};
use tablesmith_mc::layout::Event;

#[derive(Clone, Copy)]
pub enum Use {
    Pattern(&'static Pattern),
    Expansion(&'static Expansion, Op),
    /// A rule that changed or placed an argument.
    Rule(&'static Rule),
    Case(&'static Case<'static>),
    /// Any template on real registers.
    Template(&'static [Statement<'static>]),
    Instruction(Opcode),
    /// A branch in the final code, and its distance.
    Branch(Opcode, i64),
}

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
    static USES: RefCell<Vec<Use>> = const { RefCell::new(Vec::new()) };
}

#[inline]
fn is_on() -> bool {
    cfg!(feature = "inspect") && IS_ON.get()
}

#[inline]
pub(crate) fn note(used: Use) {
    if is_on() {
        keep(used);
    }
}

#[cold]
fn keep(used: Use) {
    USES.with_borrow_mut(|uses| uses.push(used));
}

/// What layout must tell of its own uses, if they are wanted.
pub(crate) fn layout_observer() -> Option<fn(Event)> {
    let observe = |event| match event {
        Event::Instruction(opcode) => keep(Use::Instruction(opcode)),
        Event::Branch(opcode, distance) => keep(Use::Branch(opcode, distance)),
        Event::Case(case) => {
            keep(Use::Case(case));
            keep(Use::Template(case.body));
        }
    };
    is_on().then_some(observe)
}

/// What `compile` uses on this thread.
#[cfg(feature = "inspect")]
pub fn record<T>(compile: impl FnOnce() -> T) -> (T, Vec<Use>) {
    IS_ON.set(true);
    let result = compile();
    IS_ON.set(false);
    (result, USES.take())
}
