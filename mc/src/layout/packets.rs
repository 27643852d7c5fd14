//! Packets, whose order and size depend on the distances of their branches.

use super::error::Error;
use super::state::{Event, Layout};
use crate::id::List;
use crate::memo::name_among;
use crate::stream::{Entry, EntryId, Item, Stream};
use smallvec::SmallVec;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::{Label, Operand};
use tablesmith_isa::packing::Few;

/// For each branch of a packet, the index among all operands of its label, with that label and its distance.
#[inline]
pub(super) fn branch_targets(stream: &Stream, packet: List) -> SmallVec<[(usize, Label, i64); 2]> {
    let mut targets = SmallVec::new();
    for index in stream.members(packet).iter().filter_map(|member| member.target) {
        if let Operand::Label(label, distance) = stream.operands[index as usize] {
            targets.push((index as usize, label, distance));
        }
    }
    targets
}

/// Appends the words of a packet. If its members do not fit, it appends nothing and says so.
pub(super) fn pack(stream: &mut Stream, packet: List, code: &mut Code<'static>) -> bool {
    let packing = stream.packing.as_mut().expect("a stream with packets has a packer");
    let members = &stream.members[packet.range()];
    let operands = |index: usize| &stream.operands[members[index].operands.range()];
    let mut ids = Few::default();
    for (index, member) in members.iter().enumerate() {
        let id = member.item.or_else(|| packing.find(member.opcode, operands(index), 0));
        if id.and_then(|id| ids.push(id)).is_none() {
            return false;
        }
    }
    packing.append(&ids, &|index| name_among(operands(index)), code)
}

/// Leads the farthest branch of a packet to a jump just before it, which the way into the packet jumps over.
///
/// Nothing comes after the packet, since the address there may be that to which a call of it returns.
pub(super) fn add_stepping_stone(
    machine: &Machine<'_>,
    stream: &mut Stream,
    id: EntryId,
    packet: List,
) -> Result<(), Error> {
    let entry = stream.entries[id];
    let farthest = branch_targets(stream, packet).into_iter().max_by_key(|target| target.2.abs());
    // A stone is no further than two jumps away, and a jump no longer than a packet.
    let stone_reach = 2 * i64::from(machine.object.instruction_alignment) * tablesmith_isa::bundle::MAX_WORDS as i64;
    let (index, ..) = farthest.filter(|target| target.2.abs() > stone_reach).ok_or(Error::OutOfReach(entry.origin))?;
    let stone = stream.new_label();
    let past = stream.new_label();
    let far = std::mem::replace(&mut stream.operands[index], Operand::Label(stone, 0));
    let mut jump = |to: Operand| Item::Instruction {
        opcode: machine.jump,
        operands: List::append(&mut stream.operands, [to]),
        is_call: false,
    };
    let items = [jump(Operand::Label(past, 0)), Item::Label(stone), jump(far), Item::Label(past), entry.item];
    stream.replace(id, items.map(|item| Entry { item, ..entry }));
    Ok(())
}

impl Layout {
    /// Appends a packet to the fixed bytes or to the spans.
    pub(super) fn add_packet(&mut self, stream: &mut Stream, id: EntryId, packet: List) -> Result<(), Error> {
        stream.members(packet).iter().for_each(|member| self.note(Event::Instruction(member.opcode)));
        if stream.members(packet).iter().any(|member| member.target.is_some()) {
            self.add_span(id);
        } else if pack(stream, packet, &mut self.fixed) {
            self.fixup_spans.resize(self.fixed.fixups.len(), self.spans.len() as u32);
        } else {
            return Err(Error::NoPacket(stream.entries[id].origin));
        }
        Ok(())
    }
}
