//! Delay slots. A delayed instruction is the first of a bundle, whose other members are in its slots.
//!
//! Layout makes that bundle for one that stands alone, and gives no-ops to the slots that a bundle leaves empty.

use crate::id::List;
use crate::stream::{Entry, EntryId, Item, Origin, Stream};
use tablesmith_isa::machine::Machine;

/// No-ops for so many slots.
pub(super) fn fillers(machine: &Machine<'_>, count: u8, origin: Origin) -> impl Iterator<Item = Entry> + use<> {
    let filler =
        |opcode| Entry { item: Item::Instruction { opcode, operands: List::default(), is_call: false }, origin };
    (count != 0).then(|| std::iter::repeat_n(filler(machine.slot_filler()), count.into())).into_iter().flatten()
}

/// Makes a bundle of a delayed instruction and no-ops.
pub(super) fn enclose(machine: &Machine<'_>, stream: &mut Stream, id: EntryId, slots: u8) {
    let entry = stream.entries[id];
    let start = Entry { item: Item::BundleStart, ..entry };
    let end = Entry { item: Item::BundleEnd, ..entry };
    stream.replace(id, [start, entry].into_iter().chain(fillers(machine, slots, entry.origin)).chain([end]));
}

/// Puts so many no-ops before the end of a bundle.
pub(super) fn complete(machine: &Machine<'_>, stream: &mut Stream, end: EntryId, slots: u8) {
    let entry = stream.entries[end];
    stream.replace(end, fillers(machine, slots, entry.origin).chain([entry]));
}

/// Takes a delayed branch out of its bundle, if what is in its slots can run before it instead. Says whether it did.
///
/// That is so for no-ops, which are dropped, and for the slots of a branch that reads nothing.
pub(super) fn release(machine: &Machine<'_>, stream: &mut Stream, branch: EntryId, end: EntryId) -> bool {
    let is_slot = |id: &EntryId| matches!(stream.entries[*id].item, Item::Instruction { .. });
    let slots: Vec<_> = (branch.0 + 1..end.0).map(EntryId).take_while(is_slot).collect();
    let is_filler =
        |entry: &Entry| matches!(entry.item, Item::Instruction { opcode, .. } if opcode == machine.slot_filler());
    let work: Vec<_> = slots.iter().map(|&id| stream.entries[id]).filter(|entry| !is_filler(entry)).collect();
    let is_jump = matches!(stream.entries[branch].item, Item::Instruction { opcode, .. } if opcode == machine.jump);
    if !is_jump && !work.is_empty() {
        return false;
    }
    stream.replace(EntryId(branch.0 - 1), work);
    for id in slots.into_iter().chain([end]) {
        stream.replace(id, []);
    }
    true
}
