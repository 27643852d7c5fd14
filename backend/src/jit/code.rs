//! The handle that users hold for a function in memory.

use super::heap::Writer;
use super::image::{Function, Image, image_at};
use crate::error::{Error, Fault};
use crate::stackmap::Record;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// One definition of one function, in a [`CodeSpace`](super::CodeSpace) or a [`Jit`](super::Jit).
///
/// Its bytes stay in memory for as long as a handle lives. A signal handler may find, clone, ask and drop a handle,
/// since none of that takes a lock, allocates or frees. It may not [`invalidate`](Self::invalidate).
#[derive(Clone)]
pub struct Code {
    pub(super) image: Arc<Image>,
    pub(super) index: usize,
}

impl Code {
    /// The function that an address is in. For a return address, ask for the byte before it.
    pub fn at(address: usize) -> Option<Self> {
        image_at(address).map(|(image, index)| Self { image, index })
    }

    pub(super) fn function(&self) -> &Function {
        &self.image.functions[self.index]
    }

    /// That of its symbol.
    pub fn name(&self) -> &str {
        &self.function().name
    }

    /// The addresses of its instructions.
    pub fn range(&self) -> Range<usize> {
        self.function().code.clone()
    }

    /// The first record at an address, such as the return address of a statepoint.
    pub fn stack_map(&self, address: usize) -> Option<&Record> {
        let (place, record, _) = self.image.records_from(self.function(), address).next()?;
        (place == address).then_some(record)
    }

    fn offset(&self, address: usize) -> Option<u32> {
        address.checked_sub(self.range().start)?.try_into().ok()
    }

    /// The code of the trap, or of the access that may fault, whose instruction is at an address.
    pub fn trap(&self, address: usize) -> Option<u32> {
        self.function().notes.trap(self.offset(address)?)
    }

    /// The source position of the instruction at an address.
    pub fn position(&self, address: usize) -> Option<u32> {
        self.function().notes.position(self.offset(address)?)
    }

    /// Makes its invalidation points of this id go their second way, for good. Other threads may be running it.
    ///
    /// Once this has returned, no thread goes the first way any more.
    pub fn invalidate(&self, id: u64) -> Result<(), Error> {
        let refuse =
            |cause: String| Fault::new(0, cause).within_call(format!("invalidation point {id} of `{}`", self.name()));
        let mut points = self.function().shadows.iter().filter(|point| point.id == id).peekable();
        points.peek().ok_or_else(|| refuse("there is none".to_owned()))?;
        // SAFETY: the handle keeps the room, and the processor's rules let this jump take the place of its no-op.
        let written =
            points.try_for_each(|point| unsafe { Writer::new().store_code(point.address, &point.bytes) }.map(drop));
        written.and_then(|()| self.image.processor.settle_changed_code()).map_err(|error| refuse(error.to_string()))
    }
}

impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.image, &other.image) && self.index == other.index
    }
}

impl Eq for Code {}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` at {:#x}", self.name(), self.range().start)
    }
}
