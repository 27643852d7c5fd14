//! The state of the walk, and its course through a function.
//!
//! The walk's other methods are in the files that each name a part of its work.

use super::boundaries::Boundaries;
use super::liveness::Liveness;
use super::plan::Plan;
use super::position::position;
use super::registers::Registers;
use super::spills::Spills;
use super::webs::Webs;
use crate::error::Result;
use crate::ir::BlockId;
use crate::mir::{Function, Inst, MachineOp, Operand, VReg};
use crate::tables::{Reg, Tables, Units};
use tablesmith_mc::id::List;

/// The memory that the walk keeps from one function to the next.
#[derive(Default)]
pub(super) struct Memory {
    registers: Registers,
    boundaries: Boundaries,
    spills: Spills,
    output: Vec<Inst>,
    written: Vec<List>,
}

pub(super) struct Walk<'a> {
    pub function: &'a mut Function,
    pub target: &'a Tables,
    pub reserved: Units,
    pub liveness: &'a Liveness,
    pub webs: &'a Webs,
    pub plan: &'a mut Plan,
    pub registers: &'a mut Registers,
    pub boundaries: &'a mut Boundaries,
    pub spills: &'a mut Spills,
    /// The new instructions. The function keeps its old ones until the end, since positions count those.
    pub output: &'a mut Vec<Inst>,
    /// Where each block that has been walked is in the output.
    written: &'a mut Vec<List>,
    pub block: BlockId,
    pub position: u32,
    /// How often the code being written runs.
    pub frequency: f32,
    /// Where the source has that code.
    pub at: u32,
    /// The registers that the current instruction is known to read or write.
    pub locked: Units,
    /// The registers that it or its fixed inputs will overwrite, to which no value may be moved for safety.
    pub doomed: Units,
}

impl<'a> Walk<'a> {
    pub fn new(
        function: &'a mut Function,
        target: &'a Tables,
        reserved: Units,
        liveness: &'a Liveness,
        webs: &'a Webs,
        plan: &'a mut Plan,
        memory: &'a mut Memory,
    ) -> Self {
        let Memory { registers, boundaries, spills, output, written } = memory;
        registers.reset(function.vregs.len());
        boundaries.reset(function);
        spills.reset(function.vregs.len());
        output.clear();
        written.clear();
        Self {
            at: function.at,
            function,
            target,
            reserved,
            liveness,
            webs,
            plan,
            registers,
            boundaries,
            spills,
            output,
            written,
            block: BlockId::ENTRY,
            position: 0,
            frequency: 1.0,
            locked: 0,
            doomed: 0,
        }
    }

    /// Allocates the whole function, and gives it its new instructions.
    pub fn run(&mut self) -> Result<()> {
        for block in self.function.blocks.ids() {
            self.walk_block(block)?;
        }
        self.connect_edges();
        if self.function.trace.follows_values {
            self.trace_slots();
        }
        // The blocks that edges have gained come after these, and point into the output already.
        for (block, &insts) in self.function.blocks.iter_mut().zip(self.written.iter()) {
            block.insts = insts;
        }
        std::mem::swap(&mut *self.function.insts, self.output);
        self.hoist_stores();
        Ok(())
    }

    fn walk_block(&mut self, block: BlockId) -> Result<()> {
        let start = self.output.len();
        let insts = self.function.blocks[block].insts.range();
        self.enter(block);
        if self.function.trace.follows_values {
            self.trace_registers();
        }
        for index in insts.clone() {
            self.position = position(block, index);
            if index + 1 == insts.end {
                self.before_branch();
            }
            self.instruction((*self.function.insts)[index])?;
        }
        self.leave();
        self.written.push(List::new(start, self.output.len()));
        Ok(())
    }

    /// Appends a `Copy`, a `Spill` or a `Reload`.
    pub fn push(&mut self, op: MachineOp, operands: [Operand; 2]) {
        let inst = self.function.make(op, operands, self.at);
        self.output.push(inst);
    }

    /// Whether no part of a register holds a value.
    #[inline]
    pub fn is_vacant(&self, reg: Reg) -> bool {
        self.target.units(reg) & self.registers.occupied == 0
    }

    #[inline]
    pub fn lives_in_memory(&self, vreg: VReg) -> bool {
        self.target.class(self.function.vregs[vreg].class).lives_in_memory()
    }
}
