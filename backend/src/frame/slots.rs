//! Packs the slots of a function.
//!
//! Slots whose lives do not overlap share a *cell*. Small cells go nearest the stack pointer, where short offsets reach
//! them. Where there are too many for that, those that are named most often do.

use crate::ir::{Slot, SlotId, SlotKind};
use crate::mir::{Function, Operand};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use tablesmith_mc::id::IdVec;

/// Slots of this many bytes or more are of one family, whatever their sizes. Smaller ones keep to their own power of
/// two, so that none is drawn into a large cell, out of the reach of short offsets.
const LARGE: u64 = 128;

/// The bytes above the stack pointer that the shortest offsets of most processors reach.
const NEAR: u64 = 128;

/// The slots that may share cells with each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Family {
    /// The lives of locals and those of spills are counted in different units, and cannot be compared.
    is_local: bool,
    /// The logarithm of their size.
    magnitude: u32,
}

impl Family {
    fn of(slot: &Slot) -> Self {
        Self { is_local: slot.kind == SlotKind::Local, magnitude: slot.size.clamp(1, LARGE).ilog2() }
    }
}

/// A slot that needs a cell. They sort by family, and then by the starts of their lives.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tenant {
    family: Family,
    live: Option<(u32, u32)>,
    slot: SlotId,
    cell: usize,
}

struct Cell {
    size: u64,
    align: u32,
    /// It holds the canary, which must lie between the locals and the saved registers.
    is_guard: bool,
    /// How many operands name it, if that has been counted.
    mentions: u64,
    offset: u64,
}

/// The memory that packing keeps from one function to the next.
#[derive(Default)]
pub(super) struct Packing {
    tenants: Vec<Tenant>,
    cells: Vec<Cell>,
    /// The cells of the current family that will be free again, each after the end of its latest tenant's life.
    leases: BinaryHeap<Reverse<(u32, usize)>>,
    /// The cells from the lowest address.
    order: Vec<usize>,
}

impl Packing {
    /// Gives each slot its offset from the stack pointer, and returns the size of them all.
    pub fn pack(&mut self, function: &Function, probes: bool, offsets: &mut IdVec<SlotId, u64>) -> u64 {
        self.list_tenants(function);
        self.fill_cells(function);
        let mut bottom = function.slots[SlotId::OUTGOING].size;
        if probes && !self.cells.is_empty() {
            // The last probe touches the bottom of the frame, which is thus no part of a local.
            bottom = bottom.max(1);
        }
        offsets.reset(function.slots.len(), 0);
        if self.cells.iter().map(|cell| cell.size).filter(|&size| size < LARGE).sum::<u64>() > NEAR {
            self.count_mentions(function, offsets);
        }
        let size = self.stack_cells(bottom);
        for tenant in &self.tenants {
            offsets[tenant.slot] = self.cells[tenant.cell].offset;
        }
        size
    }

    fn list_tenants(&mut self, function: &Function) {
        self.tenants.clear();
        for id in function.slots.ids() {
            let slot = &function.slots[id];
            if slot.kind != SlotKind::Arguments {
                self.tenants.push(Tenant { family: Family::of(slot), live: slot.live, slot: id, cell: 0 });
            }
        }
        self.tenants.sort_unstable();
    }

    /// Gives each tenant the cell of its family that has been free the longest, or a new one.
    fn fill_cells(&mut self, function: &Function) {
        self.cells.clear();
        for family in self.tenants.chunk_by_mut(|a, b| a.family == b.family) {
            self.leases.clear();
            for tenant in family {
                let slot = &function.slots[tenant.slot];
                tenant.cell = match (self.leases.peek(), slot.live) {
                    (Some(&Reverse((end, cell))), Some((start, _))) if end < start => {
                        self.leases.pop();
                        cell
                    }
                    _ => {
                        self.cells.push(Cell {
                            size: 1,
                            align: 1,
                            is_guard: slot.kind == SlotKind::Guard,
                            mentions: 0,
                            offset: 0,
                        });
                        self.cells.len() - 1
                    }
                };
                let cell = &mut self.cells[tenant.cell];
                cell.size = cell.size.max(slot.size);
                cell.align = cell.align.max(slot.align);
                // A slot whose life is unknown keeps its cell for good.
                if let Some((_, end)) = slot.live {
                    self.leases.push(Reverse((end, tenant.cell)));
                }
            }
        }
    }

    /// `counts` is room for a number for each slot. It is all zeros, and is left so.
    fn count_mentions(&mut self, function: &Function, counts: &mut IdVec<SlotId, u64>) {
        for operand in &function.operands {
            if let Operand::Slot(slot, _) = *operand {
                counts[slot] += 1;
            }
        }
        for tenant in &self.tenants {
            self.cells[tenant.cell].mentions += counts[tenant.slot];
        }
        counts.fill(0);
    }

    /// Gives the cells their offsets, from `bottom` up, and returns where the last ends.
    fn stack_cells(&mut self, bottom: u64) -> u64 {
        self.order.clear();
        self.order.extend(0..self.cells.len());
        self.order.sort_unstable_by_key(|&index| {
            let cell = &self.cells[index];
            let room = cell.size.max(cell.align.into());
            // Only the magnitude counts, so that cells of one size mostly stay together, with no padding between them.
            let density = if room < LARGE { (cell.mentions * LARGE / room).checked_ilog2() } else { None };
            (cell.is_guard, Reverse(density), room, index)
        });
        let mut end = bottom;
        for &index in &self.order {
            let cell = &mut self.cells[index];
            cell.offset = end.next_multiple_of(cell.align.into());
            end = cell.offset + cell.size;
        }
        end
    }
}
