//! Memory, as the few places that a claim allows its instructions to touch.

use super::claim::Claim;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::meaning::NodeId;
use tablesmith_isa::op::Op;

#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub address: NodeId,
    pub initial: NodeId,
    pub content: NodeId,
    pub is_writable: bool,
}

/// No two cells overlap.
pub(super) struct Memory {
    order: ByteOrder,
    pub cells: Vec<Cell>,
    /// Each access at a new address makes a cell.
    pub is_open: bool,
}

/// Where an access is in a cell, if `is_inside`.
struct Overlap {
    is_inside: NodeId,
    /// In bits, and as wide as the cell.
    shift: NodeId,
}

impl Cell {
    fn overlap(&self, claim: &mut Claim, address: NodeId, bits: u32, order: ByteOrder) -> Option<Overlap> {
        let formula = &mut claim.formula;
        let width = formula.bits(self.content);
        let spare_bytes = width.checked_sub(bits)? / 8;
        if spare_bytes == 0 {
            return Some(Overlap {
                is_inside: formula.equal(address, self.address),
                shift: formula.constant(width, 0),
            });
        }
        let offset = formula.binary(Op::Sub, address, self.address);
        let is_inside = formula.with_number(Op::IcmpUle, offset, spare_bytes.into());
        let mut bytes = formula.resize(Op::Zext, offset, width);
        if order == ByteOrder::Big {
            let last = formula.constant(width, spare_bytes.into());
            bytes = formula.binary(Op::Sub, last, bytes);
        }
        let in_bits = formula.with_number(Op::Shl, bytes, 3);
        let zero = formula.constant(width, 0);
        Some(Overlap { is_inside, shift: formula.select(is_inside, in_bits, zero) })
    }
}

impl Memory {
    pub fn new(order: ByteOrder) -> Self {
        Self { order, cells: Vec::new(), is_open: false }
    }

    /// The index of the cell at an address, which gets its content from `initial` if it is new.
    pub fn cell(
        &mut self,
        claim: &mut Claim,
        address: NodeId,
        bits: u32,
        initial: impl FnOnce(&mut Claim) -> NodeId,
    ) -> usize {
        let is_this = |cell: &Cell| cell.address == address && claim.formula.bits(cell.content) == bits;
        if let Some(index) = self.cells.iter().position(is_this) {
            return index;
        }
        for other in &self.cells {
            for (from, to, bits) in
                [(address, other.address, bits), (other.address, address, claim.formula.bits(other.content))]
            {
                let distance = claim.formula.binary(Op::Sub, to, from);
                let is_clear = claim.formula.with_number(Op::IcmpUge, distance, (bits / 8).into());
                claim.assume(is_clear);
            }
        }
        let initial = initial(claim);
        self.cells.push(Cell { address, initial, content: initial, is_writable: self.is_open });
        self.cells.len() - 1
    }

    /// The cells that an access may be in. It must be in one if it happens.
    fn find(
        &mut self,
        claim: &mut Claim,
        happens: NodeId,
        address: NodeId,
        bits: u32,
        writes: bool,
    ) -> Vec<(usize, Overlap)> {
        if self.is_open {
            self.cell(claim, address, bits, |claim| claim.integer("the memory", bits));
        }
        let allowed = self.cells.iter().enumerate().filter(|(_, cell)| cell.is_writable || !writes);
        let mut found: Vec<_> = allowed
            .filter_map(|(index, cell)| Some((index, cell.overlap(claim, address, bits, self.order)?)))
            .collect();
        if let Some(certain) = found.iter().position(|(_, overlap)| claim.formula.is(overlap.is_inside, 1)) {
            found = vec![found.swap_remove(certain)];
        }
        let is_stray = found.iter().fold(happens, |all, (_, overlap)| {
            let is_outside = claim.formula.not(overlap.is_inside);
            claim.formula.and(all, is_outside)
        });
        let is_allowed = claim.formula.not(is_stray);
        let addresses = found.first().map(|&(index, _)| [self.cells[index].address, address]);
        let verb = if writes { "writes" } else { "reads" };
        claim.demand(is_allowed, addresses, || format!("it {verb} {} bytes at an address where it may not", bits / 8));
        found
    }

    pub fn load(&mut self, claim: &mut Claim, happens: NodeId, address: NodeId, bits: u32) -> NodeId {
        let mut value = None;
        for (index, overlap) in self.find(claim, happens, address, bits, false) {
            let shifted = claim.formula.binary(Op::Lshr, self.cells[index].content, overlap.shift);
            let own = claim.formula.slice(shifted, 0, bits);
            value = Some(value.map_or(own, |other| claim.formula.select(overlap.is_inside, own, other)));
        }
        value.unwrap_or_else(|| claim.noise(bits))
    }

    pub fn store(&mut self, claim: &mut Claim, happens: NodeId, address: NodeId, value: NodeId) {
        let bits = claim.formula.bits(value);
        let found = self.find(claim, happens, address, bits, true);
        let formula = &mut claim.formula;
        for (index, overlap) in &found {
            let old = self.cells[*index].content;
            let ones = formula.constant(bits, -1);
            let [mask, placed] = [ones, value].map(|each| {
                let wide = formula.resize(Op::Zext, each, formula.bits(old));
                formula.binary(Op::Shl, wide, overlap.shift)
            });
            let others = formula.not(mask);
            let kept = formula.and(old, others);
            let new = formula.or(kept, placed);
            // `find` has demanded that it is in some cell.
            let is_here = if found.len() == 1 { happens } else { formula.and(happens, overlap.is_inside) };
            self.cells[*index].content = formula.select(is_here, new, old);
        }
    }
}
