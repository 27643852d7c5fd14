//! The no-ops that give shadows their length, and exact runs their size.
//!
//! They are counted before relaxation, from the least size of each instruction. Branches only grow, so a shadow stays
//! long enough; an exact run holds no branch.

use super::error::Error;
use super::packets;
use super::state::Layout;
use crate::id::List;
use crate::stream::{Entry, EntryId, Item, Stream};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::template::Opcode;

impl Layout {
    pub(super) fn fill_reservations(&mut self, machine: &Machine<'static>, stream: &mut Stream) -> Result<(), Error> {
        // The bytes that the latest shadow or exact run still lacks.
        let mut owed = 0;
        let mut exact = None;
        // Padding for a member of a bundle goes before the whole of it.
        let mut bundle_start = None;
        for id in stream.body().ids() {
            let Entry { item, origin } = stream.entries[id];
            match (item, exact) {
                (Item::BundleStart, _) => bundle_start = Some(id),
                (Item::BundleEnd, _) => bundle_start = None,
                (Item::Shadow(bytes), _) => owed = i64::from(bytes),
                (Item::ExactStart(bytes), _) => {
                    owed = i64::from(bytes);
                    exact = Some(bytes);
                }
                (Item::ExactEnd, Some(bytes)) => {
                    if owed < 0 {
                        return Err(Error::Overfull { origin, bytes, needed: i64::from(bytes) - owed });
                    } else if self.pad_before(machine, stream, id, owed) != 0 {
                        return Err(Error::Unfillable { origin, bytes });
                    }
                    owed = 0;
                    exact = None;
                }
                (_, Some(_)) => owed -= self.least_size(machine, stream, id, bundle_start.is_some())?,
                (_, None) if owed > 0 => {
                    // Text may have no bytes at all, and labels anywhere.
                    let is_text = matches!(item, Item::Text(..));
                    owed -= if is_text { 0 } else { self.least_size(machine, stream, id, bundle_start.is_some())? };
                    // A call's own bytes count, since its return address lies after them.
                    if is_text
                        || matches!(item, Item::Packet(packet) if stream.members(packet).iter().any(|own| own.is_call))
                        || matches!(item, Item::Label(_) | Item::Align(_) | Item::Instruction { is_call: true, .. })
                    {
                        let bytes = (owed.max(0) as u64).next_multiple_of(machine.object.instruction_alignment.into());
                        self.pad_before(machine, stream, bundle_start.unwrap_or(id), bytes as i64);
                        owed = 0;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn size_of(&mut self, machine: &Machine<'static>, opcode: Opcode, operands: &[Operand]) -> i64 {
        self.scratch.clear();
        machine.encode(opcode, operands, &mut self.scratch);
        self.scratch.bytes.len() as i64
    }

    /// The size of an entry before any branch has grown.
    fn least_size(
        &mut self,
        machine: &Machine<'static>,
        stream: &mut Stream,
        id: EntryId,
        is_in_bundle: bool,
    ) -> Result<i64, Error> {
        self.clear();
        self.bundle = is_in_bundle.then_some(0);
        self.add(machine, stream, id)?;
        let mut size = self.fixed.bytes.len() as i64;
        for index in 0..self.spans.len() {
            match stream.entries[self.spans[index].entry].item {
                Item::Instruction { opcode, operands, .. } => {
                    size += self.size_of(machine, opcode, stream.operands(operands))
                }
                Item::Packet(packet) => {
                    self.scratch.clear();
                    packets::pack(stream, packet, &mut self.scratch);
                    size += self.scratch.bytes.len() as i64;
                }
                _ => {}
            }
        }
        Ok(size)
    }

    /// Puts no-ops before an entry. Returns how many bytes they fall short.
    fn pad_before(&mut self, machine: &Machine<'static>, stream: &mut Stream, id: EntryId, mut bytes: i64) -> i64 {
        let entry = stream.entries[id];
        let mut parts = Vec::new();
        for &opcode in machine.nops {
            let size = self.size_of(machine, opcode, &[]).max(1);
            let item = Item::Instruction { opcode, operands: List::default(), is_call: false };
            parts.extend(std::iter::repeat_n(Entry { item, ..entry }, (bytes / size) as usize));
            bytes %= size;
        }
        if !parts.is_empty() {
            parts.push(entry);
            stream.replace(id, parts);
        }
        bytes
    }
}
