//! Calls that reach any address, and that can be aimed anew while other threads run them.
//!
//! The calls of one module to one callee share a stub, which jumps to the address in a cell. A store to a cell is safe
//! on any processor. Where the processor lets a call change too, and it reaches, the call goes to the callee directly.

use super::heap::Writer;
use super::host::{CALL_FIELD, Rules};
use super::processor::{Fixup, Processor, Site};
use crate::error::{Fault, Result};
use smallvec::SmallVec;
use std::io;

/// Each stub has so many bytes, and starts at a multiple of that.
pub(super) const STUB_SIZE: usize = 16;

pub(super) struct Link {
    pub stub: usize,
    pub cell: usize,
    pub calls: Vec<Call>,
    /// That of its one call, if that is patchable.
    pub id: Option<u64>,
}

pub(super) struct Call {
    /// Where its relocation is.
    pub place: usize,
    pub fixup: &'static Fixup,
    pub addend: i64,
}

impl Call {
    fn may_change(&self, rules: &Rules) -> bool {
        rules.calls_may_change && self.place % rules.word as usize + CALL_FIELD <= rules.word as usize
    }
}

impl Link {
    /// The bytes of its stub.
    pub fn stub_code(&self, processor: &Processor) -> Result<SmallVec<[u8; STUB_SIZE]>> {
        let rules = processor.known_rules()?;
        let unfit = || Fault::new(0, "this target's description lacks a relocation that the JIT's stubs need");
        let mut code = SmallVec::from_slice(rules.stub);
        for each in rules.stub_fixups {
            let fixup = processor.fixup(each.elf_type).ok_or_else(unfit)?;
            let place = if fixup.has_partner() { self.stub } else { self.stub + each.offset };
            let site = Site { leads_to: self.cell.wrapping_add_signed(each.addend as isize), place };
            processor.fill(fixup, site, &mut code[each.offset..]).map_err(|_| unfit())?;
        }
        Ok(code)
    }

    /// Makes its calls go to `callee`. Says whether that has changed an instruction, which must then be settled.
    ///
    /// # Safety
    ///
    /// Its room must still be there.
    pub unsafe fn aim(&self, callee: usize, processor: &Processor, writer: &mut Writer) -> io::Result<bool> {
        // SAFETY: the cell is an aligned address, which only the stub reads.
        unsafe { writer.store(self.cell, &callee.to_ne_bytes())? };
        let mut has_changed = false;
        for call in self.calls.iter().filter(|call| processor.rules.is_some_and(|rules| call.may_change(rules))) {
            // SAFETY: it is code of the room, which none but the writer changes.
            let mut field = unsafe { (call.place as *const [u8; CALL_FIELD]).read() };
            let mut reaches = |address: usize| {
                let site = Site { leads_to: address.wrapping_add_signed(call.addend as isize), place: call.place };
                processor.fill(call.fixup, site, &mut field).is_ok()
            };
            let is_aimed = reaches(callee) || reaches(self.stub);
            assert!(is_aimed, "the call was loaded with its stub in reach");
            // SAFETY: the processor's rules allow this change.
            has_changed |= unsafe { writer.store_code(call.place, &field)? };
        }
        Ok(has_changed)
    }
}
