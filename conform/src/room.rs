//! How much a program may take of a processor's memory.

use object::{Object, ObjectSegment};
use tablesmith_backend::tables::Tables;

/// A program has about so many bytes of code and rows together, where memory is large.
const PROGRAM_SIZE: usize = 1 << 20;
/// Else it has this share of all addresses. The rest is for the work area, the library and the stack.
const PROGRAM_SHARE: u64 = 3;
/// The stack has this share, and so has the longest branch.
const STACK_SHARE: u64 = 8;

#[derive(Clone, Copy)]
pub struct Room {
    addresses: u64,
}

impl Room {
    pub fn of(target: &Tables) -> Self {
        Self { addresses: target.pointer.unsigned(-1) }
    }

    pub fn program(self) -> usize {
        (self.addresses / PROGRAM_SHARE).min(PROGRAM_SIZE as u64) as usize
    }

    /// Whether a program may be too large for it.
    pub fn is_tight(self) -> bool {
        self.program() < PROGRAM_SIZE
    }

    /// What is left of a size that the user allows for the stack or for a branch.
    pub fn limit(self, size: u32) -> u32 {
        if self.is_tight() { size.min((self.addresses / STACK_SHARE + 1) as u32) } else { size }
    }

    /// Whether an executable leaves such a stack, with half as much again for devices and the driver.
    pub fn leaves_stack(self, executable: &[u8], stack: u32) -> bool {
        let Ok(file) = object::File::parse(executable) else { return true };
        let size: u64 = file.segments().map(|segment| segment.size()).sum();
        size + u64::from(self.limit(stack)) * 3 / 2 <= self.addresses
    }
}
