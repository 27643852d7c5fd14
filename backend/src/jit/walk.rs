//! Walks this thread's stack.
//!
//! The system's unwinder takes the steps, since it alone can cross the host's frames. At each it knows the stack
//! pointer and the callee-saved registers, which are all that the locations of a statepoint count from.

use super::code::Code;
use crate::mir::record::Purpose;
use crate::stackmap::{Location, Record};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ffi::{c_int, c_void};
use std::ops::ControlFlow;

type Context = *mut c_void;

unsafe extern "C-unwind" {
    fn _Unwind_Backtrace(visit: extern "C-unwind" fn(Context, *mut c_void) -> c_int, state: *mut c_void) -> c_int;
}

unsafe extern "C" {
    fn _Unwind_GetIPInfo(context: Context, is_interrupted: *mut c_int) -> usize;
    fn _Unwind_GetCFA(context: Context) -> usize;
    fn _Unwind_GetGR(context: Context, register: c_int) -> usize;
    fn _Unwind_SetGR(context: Context, register: c_int, value: usize);
}

/// A frame of any code, while the unwinder stands at it.
pub(super) struct Step {
    context: Context,
    address: usize,
    /// A signal has stopped it, so its address is no return address.
    is_interrupted: bool,
    pub stack_pointer: usize,
}

impl Step {
    /// An address within its call, or within the instruction that is next.
    fn instruction(&self) -> usize {
        self.address.wrapping_sub(usize::from(!self.is_interrupted))
    }

    pub fn code(&self) -> Option<Code> {
        Code::at(self.instruction())
    }
}

/// Visits all frames that the unwinder can reach, from the innermost.
pub(super) fn unwind(mut visit: &mut dyn FnMut(&Step) -> ControlFlow<()>) {
    extern "C-unwind" fn step(context: Context, state: *mut c_void) -> c_int {
        const GO_ON: c_int = 0;
        const STOP: c_int = 5;
        let mut is_interrupted = 0;
        // SAFETY: the context is the unwinder's, and the state is what `unwind` gave it.
        let flow = unsafe {
            let address = _Unwind_GetIPInfo(context, &mut is_interrupted);
            // The CFA that it has reached is that of the callee.
            let stack_pointer = _Unwind_GetCFA(context);
            let visit = &mut *state.cast::<&mut dyn FnMut(&Step) -> ControlFlow<()>>();
            visit(&Step { context, address, is_interrupted: is_interrupted != 0, stack_pointer })
        };
        if flow.is_break() { STOP } else { GO_ON }
    }
    // SAFETY: `step` knows the state's type.
    unsafe { _Unwind_Backtrace(step, (&raw mut visit).cast()) };
}

/// Visits each frame of compiled code on this thread's stack, from the innermost, until `visit` breaks.
///
/// It passes over the host's frames between them, which must have unwind data, as those of Rust and C have on Linux.
/// It is not for signal handlers, since the system's unwinder may take a lock.
pub fn walk(mut visit: impl FnMut(&Frame<'_>) -> ControlFlow<()>) {
    unwind(&mut |step| {
        let Some(code) = step.code() else { return ControlFlow::Continue(()) };
        let here = code.image.records_from(code.function(), step.address).take_while(|each| each.0 == step.address);
        let mut statepoints = here.filter(|each| each.2 == Purpose::Statepoint && !step.is_interrupted);
        visit(&Frame { step, code: &code, record: statepoints.next().map(|each| each.1) })
    });
}

/// A frame of compiled code that waits for a call to return.
pub struct Frame<'w> {
    step: &'w Step,
    code: &'w Code,
    record: Option<&'w Record>,
}

/// A pointer that a frame will use after its call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Root {
    /// The reference that keeps an object alive. It is not null.
    pub object: usize,
    /// The same, or a pointer that is derived from it.
    pub pointer: usize,
}

/// A copy of one value of a statepoint's state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value(SmallVec<[u8; 16]>);

impl Value {
    /// Its low 64 bits. Those above the width of its type may be anything, so cast it to that.
    pub fn bits(&self) -> u64 {
        self.0.iter().take(size_of::<u64>()).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    /// Its bytes, as memory has them. A constant that fits 64 bits has eight, whatever its type.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// Where a frame has a pointer.
#[derive(Clone, Copy)]
enum Home {
    Memory(usize),
    Register(u16),
}

/// The locations of a statepoint start with its convention, its flags and the length of its state.
const HEADER: usize = 3;

impl Frame<'_> {
    /// The function, in the definition that runs here.
    pub fn code(&self) -> &Code {
        self.code
    }

    /// Where it will go on.
    pub fn address(&self) -> usize {
        self.step.address
    }

    /// The source position of its call.
    pub fn position(&self) -> Option<u32> {
        self.code.position(self.step.instruction())
    }

    /// The id of its statepoint. A call that has no record, as that of `call_leaf`, has no id, state or roots.
    pub fn id(&self) -> Option<u64> {
        self.record.map(|record| record.id)
    }

    /// The locations of its state, and those after them.
    fn locations(&self) -> (&[Location], &[Location]) {
        match self.record.and_then(|record| record.locations.split_at_checked(HEADER)) {
            Some((&[.., Location::Constant(length)], rest)) => rest.split_at(length as usize),
            _ => (&[], &[]),
        }
    }

    fn register(&self, number: u16) -> usize {
        let tables = &self.code.image.processor.target.tables;
        if tables.register(tables.frame.stack_pointer).dwarf == Some(number) {
            return self.step.stack_pointer;
        }
        // SAFETY: a statepoint names only callee-saved registers, and the unwinder has a place for each of those.
        unsafe { _Unwind_GetGR(self.step.context, number.into()) }
    }

    fn based(&self, register: u16, offset: i32) -> usize {
        self.register(register).wrapping_add_signed(offset as isize)
    }

    /// The values of its statepoint's state, in their order. References among them are read where they are now.
    pub fn state(&self) -> impl ExactSizeIterator<Item = Value> {
        let word = |number: u64| Value(number.to_ne_bytes()[..].into());
        self.locations().0.iter().map(move |&location| match location {
            Location::Constant(number) => word(number as u64),
            Location::Register { register, .. } => word(self.register(register) as u64),
            Location::Direct { register, offset } => word(self.based(register, offset) as u64),
            Location::Indirect { register, offset, size } => {
                // SAFETY: it is a slot of this frame.
                Value(
                    unsafe { std::slice::from_raw_parts(self.based(register, offset) as *const u8, size.into()) }
                        .into(),
                )
            }
        })
    }

    /// The home of one lane of a location. A constant and the address of a local have none, and never move.
    fn home(&self, location: Location, lane: usize) -> Option<Home> {
        match location {
            Location::Register { register, .. } => Some(Home::Register(register)),
            Location::Indirect { register, offset, size } => {
                // A vector of pointers may have one base for all.
                let within = (lane * size_of::<usize>()) % usize::from(size);
                Some(Home::Memory(self.based(register, offset) + within))
            }
            Location::Direct { .. } | Location::Constant(_) => None,
        }
    }

    fn read(&self, home: Home) -> usize {
        match home {
            // SAFETY: it is a slot of this frame.
            Home::Memory(address) => unsafe { (address as *const usize).read_unaligned() },
            Home::Register(number) => self.register(number),
        }
    }

    fn write(&self, home: Home, pointer: usize) {
        // SAFETY: it is a slot of this frame, or a register that its callees will restore from where this writes.
        unsafe {
            match home {
                Home::Memory(address) => (address as *mut usize).write_unaligned(pointer),
                Home::Register(number) => _Unwind_SetGR(self.step.context, number.into(), pointer),
            }
        }
    }

    /// Each root, with the homes of its object and of its pointer.
    fn homed_roots(&self) -> impl Iterator<Item = (Root, Home, Home)> {
        let pairs = self.locations().1.as_chunks().0.iter().flat_map(move |&[base, derived]| {
            let lanes = match derived {
                Location::Indirect { size, .. } => usize::from(size) / size_of::<usize>(),
                _ => 1,
            };
            (0..lanes).filter_map(move |lane| Some((self.home(base, lane)?, self.home(derived, lane)?)))
        });
        let root = |(base, derived)| (Root { object: self.read(base), pointer: self.read(derived) }, base, derived);
        pairs.map(root).filter(|(root, ..)| root.object != 0)
    }

    /// The references and the derived pointers that are live across its call. One object may be in several.
    pub fn roots(&self) -> impl Iterator<Item = Root> {
        self.homed_roots().map(|(root, ..)| root)
    }

    /// Asks `moved` once for each object of its roots where that is now, and updates all pointers to it and into it.
    pub fn relocate(&self, mut moved: impl FnMut(usize) -> usize) {
        // Roots share homes, so all are read before any is written.
        let roots: SmallVec<[_; 8]> = self.homed_roots().collect();
        let mut objects = FxHashMap::default();
        for (Root { object, pointer }, base, derived) in roots {
            let new = *objects.entry(object).or_insert_with(|| moved(object));
            self.write(base, new);
            self.write(derived, new.wrapping_add(pointer.wrapping_sub(object)));
        }
    }
}
