//! How far each branch leads at most, before it is known what is in a bundle.

use super::node::{Kind, Line, NodeId};
use super::setting::Setting;
use crate::mir::{Function, Label, MachineOp, Operand};
use tablesmith_mc::id::IdVec;

/// The half-words that are allowed for an instruction. Most end up with two or fewer. If a distance turns out longer
/// than its bundle has room for, `mc` finds a way round.
const HALF_WORDS_EACH: i64 = 3;
/// So many instructions are allowed for a pinned macro, and for a statement of inline assembly.
const IN_A_MACRO: i64 = 8;
const IN_ASSEMBLY: i64 = 256;

/// The offsets of a function, in bytes.
#[derive(Default)]
pub(super) struct Distances {
    labels: IdVec<Label, i64>,
    /// Of the branches and jumps that are still to come, the last first.
    branches: Vec<i64>,
    word: i64,
}

impl Distances {
    pub fn measure(&mut self, function: &Function, line: &Line, setting: &Setting<'_>) {
        self.labels.reset(line.uses.len(), 0);
        self.branches.clear();
        self.word = setting.target.machine.object.instruction_alignment.into();
        let each = HALF_WORDS_EACH * self.word / 2;
        let mut offset = 0;
        let mut counted = line.nodes.len();
        for &NodeId(index) in &line.fixed {
            // Only plain instructions lie between two that are fixed.
            offset -= each * (counted - index as usize - 1) as i64;
            counted = index as usize;
            let node = &line.nodes[NodeId(index)];
            offset -= match node.kind {
                Kind::Label(_) => 0,
                Kind::Mark => function.operands_of(&node.inst).first().and_then(Operand::imm).unwrap_or(0),
                Kind::Pinned => each * if node.inst.op == MachineOp::Assembly { IN_ASSEMBLY } else { IN_A_MACRO },
                _ => each,
            };
            match node.kind {
                Kind::Label(label) => self.labels[label] = offset,
                Kind::Branch(_) | Kind::Jump(_) => self.branches.push(offset),
                _ => {}
            }
        }
    }

    /// That of the next branch or jump, in whole words.
    #[inline]
    pub fn next(&mut self, to: Label) -> i64 {
        let from = self.branches.pop().expect("each branch is asked about once");
        (self.labels[to] - from) / self.word * self.word
    }
}
