//! Probes of a branch at the ends of a range. Nothing lies between the branch and its landing, so any reach is cheap.

use super::harness::Harness;
use super::map::{Landing, Map};
use super::probe::Probe;
use super::subject::Subject;
use fastrand::Rng;
use std::ops::Range;
use tablesmith_backend::tables::OperandKind;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::operand::Operand;

/// A probe starts at a multiple of this, which no harness exceeds.
pub const ALIGNMENT: usize = 16;

/// Some code, at an offset from the start of its probe.
pub struct Block {
    pub offset: i64,
    pub bytes: Vec<u8>,
}

impl Block {
    fn end(&self) -> i64 {
        self.offset + self.bytes.len() as i64
    }
}

/// The farthest distance that a branch with these operands has the encoding for which ends near `limit`, and a random
/// one that needs the same highest bit. `None` if no encoding of theirs ends there. A negative `limit` is backwards.
pub fn distances(map: &Map, subject: &Subject, operands: &[Operand], limit: i64, rng: &mut Rng) -> Option<[i64; 2]> {
    let range = subject.instruction.operands.iter().find_map(|info| match info.kind {
        OperandKind::Label(range) => Some(range),
        _ => None,
    })?;
    let step = limit.signum() * range.step.max(map.target.machine.object.instruction_alignment.into());
    let size = |steps: i64| {
        let at = |&operand: &Operand| match operand {
            Operand::Label(label, _) => Operand::Label(label, steps * step),
            other => other,
        };
        let mut code = Code::default();
        let operands: Vec<_> = operands.iter().map(at).collect();
        map.target.machine.encode(subject.opcode, &operands, &mut code).then_some(code.bytes.len())
    };
    let quarter = limit / step / 4;
    let own = size(3 * quarter).filter(|&own| size(5 * quarter) != Some(own))?;
    let mut within = 3 * quarter;
    let mut beyond = 5 * quarter;
    while beyond - within > 1 {
        let middle = within.midpoint(beyond);
        *(if size(middle) == Some(own) { &mut within } else { &mut beyond }) = middle;
    }
    Some([within * step, rng.i64(3 * quarter..=within) * step])
}

/// The code round a probe, and that round its far landing. Each has a way out of its own, on the side away from the
/// other. `None` if they do not fit.
pub fn blocks(map: &Map, harness: &Harness, probe: &Probe<'_>) -> Option<[Block; 2]> {
    let far = probe.far?;
    let landing_size = i64::from(harness.landing_size);
    let room = harness.leave.len().next_multiple_of(ALIGNMENT) as i64;
    let before = |offset: i64| offset - offset.rem_euclid(ALIGNMENT as i64) - room;
    let after = |offset: i64| offset + (-offset).rem_euclid(ALIGNMENT as i64);
    let with_leave = |offset: i64, code: Vec<u8>, leave: i64| {
        let start = offset.min(leave);
        let mut bytes = vec![0; ((offset + code.len() as i64).max(leave + room) - start) as usize];
        bytes[(offset - start) as usize..][..code.len()].copy_from_slice(&code);
        bytes[(leave - start) as usize..][..harness.leave.len()].copy_from_slice(&harness.leave);
        Block { offset: start, bytes }
    };
    // A branch that falls short and runs on through the zeros meets this first.
    let decoy = far - landing_size;
    let (own, near_leave, far_leave) = match far > 0 {
        true => (Landing::Ahead, before(0), after(far + landing_size)),
        false => (Landing::Behind, after(probe.size().into()), before(decoy)),
    };
    let landings = [harness.landing(map, Landing::Next, decoy, far_leave)?, harness.landing(map, own, far, far_leave)?];
    let near = with_leave(0, probe.landed(map, harness, near_leave)?, near_leave);
    let far = with_leave(decoy, landings.concat(), far_leave);
    (near.end() <= far.offset || far.end() <= near.offset).then_some([near, far])
}

/// Code in which the blocks of many probes share the space between.
pub struct Floor {
    placed: Vec<(usize, Vec<u8>)>,
    /// No block is put below this.
    lowest: usize,
}

impl Floor {
    pub fn new(start: Vec<u8>) -> Self {
        Self { lowest: start.len(), placed: vec![(0, start)] }
    }

    fn is_free(&self, wanted: Range<usize>) -> bool {
        self.placed.iter().all(|(start, bytes)| wanted.end <= *start || start + bytes.len() <= wanted.start)
    }

    /// Gives the offset of the blocks' probe.
    pub fn place(&mut self, blocks: [Block; 2]) -> usize {
        let below = blocks[0].offset.min(blocks[1].offset).unsigned_abs() as usize;
        let start = |probe: usize, block: &Block| probe.wrapping_add_signed(block.offset as isize);
        let fits = |&probe: &usize| {
            blocks.iter().all(|block| self.is_free(start(probe, block)..start(probe, block) + block.bytes.len()))
        };
        let first = (self.lowest + below).next_multiple_of(ALIGNMENT);
        let probe = (first..).step_by(ALIGNMENT).find(fits).expect("there is room after all the others");
        self.lowest = probe - below;
        self.placed.extend(blocks.map(|block| (start(probe, &block), block.bytes)));
        probe
    }

    pub fn bytes(self) -> Vec<u8> {
        let mut all = vec![0; self.placed.iter().map(|(start, bytes)| start + bytes.len()).max().unwrap_or(0)];
        for (start, bytes) in self.placed {
            all[start..][..bytes.len()].copy_from_slice(&bytes);
        }
        all
    }
}
