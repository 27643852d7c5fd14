//! The state of the walk, and its course through a function.
//!
//! The walk's other methods are in the files that each name a part of its work.

use super::file::RegisterFile;
use super::liveness::Liveness;
use super::lives::Kind;
use super::loops::LoopHomes;
use super::plan::{Plan, Subject};
use super::position::{function_end, position};
use super::registers::{Registers, Resident};
use super::spills::Spills;
use super::survey::{Form, Survey};
use crate::error::Result;
use crate::ir::{BlockId, SlotId};
use crate::mir::{Function, Inst, MachineOp, Operand, VReg, Virtual};
use crate::tables::{Reg, Tables, Units};
use tablesmith_mc::id::{IdVec, List};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Reg(Reg),
    Slot(SlotId),
    /// A constant that must be made, or an undefined value.
    Nowhere,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub vreg: VReg,
    pub from: Place,
    pub to: Place,
}

/// An operand that needs a place, as it was before allocation, after its index in the pool.
pub(super) type Numbered = (usize, Virtual);

/// How a value arrives at a join, from the predecessors that have been walked.
#[derive(Clone, Copy)]
pub(super) struct Tally {
    /// The register that it was first seen in, and whether its slot holds it along every edge.
    pub resident: Resident,
    /// How often it comes in a register.
    pub frequency: f32,
    /// Along how many edges it comes in that one.
    pub agreeing: u32,
}

/// A block whose edges may need moves.
#[derive(Clone, Copy)]
pub(super) struct Join {
    pub block: BlockId,
    /// What the registers hold as it starts, but for its parameters.
    pub entry: List,
    /// Each edge brings all that where it is wanted, so only the parameters may need moves.
    pub is_agreed: bool,
}

/// What the walk remembers of the starts and the ends of blocks.
#[derive(Default)]
pub(super) struct Boundaries {
    /// The pool that `joins` and `exits` point into.
    pub residents: Vec<Resident>,
    pub joins: Vec<Join>,
    /// What the registers hold as each block ends, before the moves on its edges.
    pub exits: IdVec<BlockId, List>,
    /// Which of those registers may hold a value whose home is another.
    pub astray: IdVec<BlockId, Units>,
    /// The values that some edge brings to the current block in a register, in the order in which they were seen.
    pub tallies: Vec<Tally>,
    /// The values that the current edge must store.
    pub unsaved: Vec<Resident>,
}

/// The memory that the walk keeps from one function to the next.
#[derive(Default)]
pub(super) struct Memory {
    pub registers: Registers,
    boundaries: Boundaries,
    pub spills: Spills,
    output: Vec<Inst>,
    written: Vec<List>,
    moves: Vec<Move>,
    inputs: Vec<Numbered>,
    results: Vec<Numbered>,
}

pub(super) struct Walk<'a> {
    pub function: &'a mut Function,
    pub target: &'a Tables,
    pub file: &'a RegisterFile,
    pub reserved: Units,
    pub survey: &'a Survey,
    pub liveness: &'a Liveness,
    pub plan: &'a mut Plan,
    pub loop_homes: &'a mut LoopHomes,
    pub registers: &'a mut Registers,
    pub boundaries: &'a mut Boundaries,
    pub spills: &'a mut Spills,
    /// The new instructions. The function keeps its old ones until the end, since positions count those.
    pub output: &'a mut Vec<Inst>,
    /// Where each block that has been walked is in the output.
    written: &'a mut Vec<List>,
    /// The moves that are to be made all at once.
    pub moves: &'a mut Vec<Move>,
    /// The operands of the current instruction.
    pub inputs: &'a mut Vec<Numbered>,
    pub results: &'a mut Vec<Numbered>,
    pub block: BlockId,
    pub position: u32,
    /// The position after the function's last.
    pub end: u32,
    /// How often the code being written runs.
    pub frequency: f32,
    /// Where the source has that code.
    pub at: u32,
    /// The registers that the current instruction is known to read or write.
    pub locked: Units,
    /// The registers that it or its fixed inputs will overwrite, to which no value may be moved for safety.
    pub doomed: Units,
    /// The registers that may hold a value whose home is another.
    pub astray: Units,
}

impl<'a> Walk<'a> {
    pub fn new(
        function: &'a mut Function,
        subject: Subject<'a>,
        plan: &'a mut Plan,
        loop_homes: &'a mut LoopHomes,
        memory: &'a mut Memory,
    ) -> Self {
        let Subject { target, file, reserved, survey, liveness } = subject;
        let Memory { registers, boundaries, spills, output, written, moves, inputs, results } = memory;
        registers.reset(&survey.lives);
        boundaries.residents.clear();
        boundaries.joins.clear();
        boundaries.exits.clear();
        boundaries.astray.clear();
        spills.reset();
        output.clear();
        written.clear();
        moves.clear();
        Self {
            at: function.at,
            end: function_end(function),
            function,
            target,
            file,
            reserved,
            survey,
            liveness,
            plan,
            loop_homes,
            registers,
            boundaries,
            spills,
            output,
            written,
            moves,
            inputs,
            results,
            block: BlockId::ENTRY,
            position: 0,
            frequency: 1.0,
            locked: 0,
            doomed: 0,
            astray: 0,
        }
    }

    /// Allocates the whole function, and gives it its new instructions.
    pub fn run(&mut self) -> Result<()> {
        let walked = self.function.blocks.ids().try_for_each(|block| self.walk_block(block));
        self.loop_homes.finish();
        walked?;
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

    #[inline]
    fn walk_block(&mut self, block: BlockId) -> Result<()> {
        let start = self.output.len();
        let insts = self.function.blocks[block].insts.range();
        self.enter(block);
        if self.function.trace.follows_values {
            self.trace_registers();
        }
        let mut index = insts.start;
        while index < insts.end {
            // Values that are astray go home before the last instruction, so that one is then taken on its own.
            let is_astray = self.astray & self.registers.occupied != 0;
            if is_astray && index + 1 == insts.end {
                self.position = position(block, index);
                self.at = (*self.function.insts)[index].at;
                self.before_branch();
            }
            let end = if is_astray && index + 1 < insts.end { insts.end - 1 } else { insts.end };
            index = self.go_straight(index, end);
            if index < end {
                let inst = (*self.function.insts)[index];
                self.position = position(block, index);
                self.at = inst.at;
                match self.survey.shapes[index].form {
                    Form::Fixed => self.transfer(&inst),
                    _ => self.instruction(&inst)?,
                }
                index += 1;
            }
        }
        self.leave();
        self.written.push(List::new(start, self.output.len()));
        Ok(())
    }

    /// Appends a `Copy`, a `Spill` or a `Reload`.
    #[inline]
    pub fn push(&mut self, op: MachineOp, operands: [Operand; 2]) {
        let inst = self.function.make(op, operands, self.at);
        self.output.push(inst);
    }

    /// Puts a value that is in no register into one that is free.
    #[inline(always)]
    pub fn lodge(&mut self, resident: Resident) {
        let root = self.registers.insert(resident, self.file).root;
        if self.plan.homes[root].is_some_and(|home| home != resident.reg) {
            self.astray |= self.file.units(resident.reg);
        }
    }

    #[inline]
    pub fn home(&self, vreg: VReg) -> Option<Reg> {
        self.plan.homes[self.registers.values[vreg].root]
    }

    /// Whether code defines the value, which is thus neither a constant nor undefined.
    #[inline]
    pub fn is_defined(&self, vreg: VReg) -> bool {
        self.registers.values[vreg].kind != Kind::Made
    }

    /// Whether no part of a register holds a value.
    #[inline]
    pub fn is_vacant(&self, reg: Reg) -> bool {
        self.file.units(reg) & self.registers.occupied == 0
    }

    #[inline]
    pub fn lives_in_memory(&self, vreg: VReg) -> bool {
        self.target.class(self.registers.values[vreg].class).lives_in_memory()
    }
}
