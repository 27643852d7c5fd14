//! The state of the rewriting, and its account of where the stack pointer is.
//!
//! The account follows the effects that frame code declares. Unwind data and the address of every slot come from it.

use super::layout::Layout;
use super::needs::Needs;
use crate::error::{Result, fail};
use crate::ir::SlotId;
use crate::mir::trace::Unwinding;
use crate::mir::{Function, Inst, MachineOp, Operand};
use crate::tables::{Reg, Tables, Units};
use tablesmith_mc::unwind::data_factor;

/// How much of the frame is there, at one point of the code.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct State {
    /// How far the stack pointer is below the CFA, leaving aside realignment and `alloca`.
    pub depth: i64,
    /// How far the frame pointer is below the CFA, once it is set.
    pub frame_depth: Option<i64>,
    /// The prologue is complete, and no epilogue has begun.
    pub is_whole: bool,
}

/// The memory that a builder keeps from one function to the next.
#[derive(Default)]
pub(super) struct Memory {
    output: Vec<Inst>,
    saved: Vec<(Reg, i64)>,
}

pub(super) struct Builder<'a> {
    pub function: &'a mut Function,
    pub target: &'a Tables,
    pub layout: &'a Layout,
    pub needs: Needs,
    pub output: &'a mut Vec<Inst>,
    /// Where the current block starts in the output.
    pub block_start: usize,
    /// At the end of the output.
    pub state: State,
    /// As the function is entered.
    bare: State,
    /// As the prologue leaves things.
    pub framed: State,
    /// The registers that the prologue saves, each with its offset from the CFA.
    saved: &'a mut Vec<(Reg, i64)>,
    /// While the prologue is written: the depth of the lowest byte that is sure to have been touched, if it has saved
    /// or probed anything.
    pub touched: Option<i64>,
    /// The instruction being lowered is a branch, so nothing may follow it.
    pub may_leave: bool,
    /// What the return or the tail call being lowered reads.
    pub live_out: Units,
    /// The epilogue being written is that of `llvm.eh.return`.
    pub goes_to_handler: bool,
    /// The bytes of emergency slots, which lie below the frame.
    pub borrowed: i64,
    /// Where the source has the code being written.
    pub at: u32,
}

impl<'a> Builder<'a> {
    pub fn new(
        function: &'a mut Function,
        target: &'a Tables,
        layout: &'a Layout,
        needs: Needs,
        memory: &'a mut Memory,
    ) -> Self {
        let Memory { output, saved } = memory;
        output.clear();
        saved.clear();
        let bare = State { depth: layout.entry as i64, frame_depth: None, is_whole: false };
        Self {
            at: function.at,
            function,
            target,
            layout,
            needs,
            output,
            block_start: 0,
            state: bare,
            bare,
            framed: bare,
            saved,
            touched: None,
            may_leave: false,
            live_out: 0,
            goes_to_handler: false,
            borrowed: 0,
        }
    }

    #[inline]
    pub fn start_block(&mut self, is_framed: bool) {
        self.block_start = self.output.len();
        self.state = if is_framed { self.framed } else { self.bare };
    }

    /// Whether the frame is there, unless it is partly so.
    #[inline]
    pub fn is_framed(&self) -> Option<bool> {
        (self.state.is_whole || self.state == self.bare).then_some(self.state.is_whole)
    }

    /// Appends an instruction that needs no lowering.
    #[inline]
    pub fn push(&mut self, op: MachineOp, operands: &[Operand]) {
        let inst = self.function.make(op, operands.iter().copied(), self.at);
        self.output.push(inst);
    }

    /// The register and the offset that reach a place in a slot now.
    pub fn locate(&self, slot: SlotId, within: i64) -> (Reg, i64) {
        let frame = &self.target.frame;
        let State { depth, frame_depth, is_whole } = self.state;
        let offset = self.layout.offsets[slot] as i64 + within;
        match (slot, frame_depth) {
            // Saved registers are addressed as this slot too. Prologues and epilogues reach them from the stack
            // pointer, which is put near them, unless `Leave` spares the epilogue from setting it at all.
            (SlotId::INCOMING, Some(frame_depth)) if is_whole || frame.leave_frees_all => {
                (frame.frame_pointer, frame_depth + within)
            }
            (SlotId::INCOMING, _) => (frame.stack_pointer, depth + within),
            (SlotId::OUTGOING, _) => (frame.stack_pointer, within + self.borrowed),
            _ if self.needs.base_pointer => (frame.base_pointer, offset),
            (_, Some(frame_depth)) if self.function.traits.moves_stack_pointer => {
                (frame.frame_pointer, offset - (depth - self.borrowed - frame_depth))
            }
            _ => (frame.stack_pointer, offset + self.borrowed),
        }
    }

    /// Takes a declared effect into the account, and appends the unwind rules that follow from it.
    pub fn effect(&mut self, effect: MachineOp, operands: &[Operand]) {
        let cfa_before = self.cfa(self.state);
        let number = operands.last().and_then(Operand::imm).unwrap_or(0);
        match (effect, operands.first()) {
            (MachineOp::Allocated, _) => self.state.depth += number,
            (MachineOp::Freed, _) => self.state.depth -= number,
            (MachineOp::FrameSet, _) => self.state.frame_depth = Some(self.state.depth - number),
            (MachineOp::FrameLeft, _) => {
                self.state.frame_depth = None;
                self.state.depth = self.layout.below_gap as i64 + number;
            }
            (MachineOp::Saved, Some(&Operand::Reg(reg))) => {
                let from_cfa = number - self.state.depth;
                self.saved.push((reg, from_cfa));
                self.touched = self.touched.max(Some(-from_cfa));
                self.rule(MachineOp::CfaSaved, reg, from_cfa);
            }
            (MachineOp::Restored, Some(&Operand::Reg(reg))) => self.rule(MachineOp::CfaRestored, reg, 0),
            _ => {}
        }
        let (reg, offset) = self.cfa(self.state);
        if (reg, offset) != cfa_before {
            self.rule(MachineOp::CfaIs, reg, offset);
        }
    }

    /// The register and the offset from which an unwinder finds the CFA.
    fn cfa(&self, state: State) -> (Reg, i64) {
        match state.frame_depth {
            Some(frame_depth) => (self.target.frame.frame_pointer, frame_depth),
            None => (self.target.frame.stack_pointer, state.depth),
        }
    }

    /// Appends an unwind rule, if rules are wanted. A register without a DWARF number is described by its parts.
    pub fn rule(&mut self, op: MachineOp, reg: Reg, offset: i64) {
        let is_wanted = self.function.traits.unwind_table;
        if !is_wanted && !self.function.trace.is_on {
            return;
        }
        let register = self.target.register(reg);
        match register.dwarf {
            Some(_) if is_wanted => return self.push(op, &[Operand::Reg(reg), Operand::Imm(offset)]),
            Some(number) => {
                let position = self.output.len() as u32;
                return self.function.trace.rules.extend(op.rule(number, offset).map(|rule| (position, rule)));
            }
            None => {}
        }
        let size = register.class.map_or(0, |class| self.target.class(class).size);
        for (index, &part) in (0..).zip(register.parts) {
            let each = size / register.parts.len() as u32;
            self.rule(op, part, offset + i64::from(self.target.machine.data_order.position(index * each, each, size)));
        }
    }

    /// A register that is saved where no rule can say.
    fn misplaced(&self) -> Option<Reg> {
        self.saved.iter().find(|saved| saved.1 % i64::from(data_factor(&self.target.machine)) != 0).map(|saved| saved.0)
    }

    /// Gives the function its new instructions, and the rules for a block that does not follow one in the same state.
    pub fn finish(&mut self) -> Result<()> {
        if self.function.traits.unwind_table
            && let Some(reg) = self.misplaced()
        {
            let name = self.target.register(reg).name;
            fail!(self.function.at, "the target saves `{name}` at a place that unwind data cannot name");
        }
        self.describe_state(false);
        self.describe_state(true);
        std::mem::swap(&mut *self.function.insts, self.output);
        Ok(())
    }

    /// Writes the rules that tell an unwinder that the frame is there, or that it is not, whatever it was told before.
    fn describe_state(&mut self, is_framed: bool) {
        let start = self.output.len();
        let traced = self.function.trace.rules.len();
        let (reg, offset) = self.cfa(if is_framed { self.framed } else { self.bare });
        self.rule(MachineOp::CfaIs, reg, offset);
        for index in 0..self.saved.len() {
            let (reg, offset) = self.saved[index];
            self.rule(if is_framed { MachineOp::CfaSaved } else { MachineOp::CfaRestored }, reg, offset);
        }
        let rules = &mut self.function.frame_rules[usize::from(is_framed)];
        rules.clear();
        rules.extend(self.output.drain(start..));
        // A debugger could not follow a link that is changed, or a place that the format cannot name.
        let is_plain = self.misplaced().is_none() && self.function.traits.safeguards.guard(self.target).is_none();
        let trace = &mut self.function.trace;
        if is_plain && trace.rules.len() > traced {
            let mut state = Unwinding::default();
            state.apply(trace.rules.drain(traced..).map(|rule| rule.1));
            trace.states.push(state);
        }
    }
}
