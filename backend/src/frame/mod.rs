//! Frame lowering: layout, prologue and epilogues, and the addresses of slots.

mod builder;
pub(crate) mod layout;
mod pairs;
mod sequences;
mod sites;
mod wrap;

use crate::error::{Result, fail};
use crate::ir::cfg::Cfg;
use crate::ir::{BlockId, FramePointer, SlotKind};
use crate::mir::{Block, Edge, Exit, Flow, Function, Inst, MachineOp, Operand};
use crate::tables::{Constraint, Tables, Units};
use builder::Builder;
use layout::Layout;
use tablesmith_mc::id::List;

/// What must be settled before registers are allocated.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    pub frame_pointer: bool,
    pub base_pointer: bool,
    /// The alignment that the prologue must give the stack pointer.
    pub realign: Option<u32>,
    pub scratch: bool,
    pub probes: bool,
    /// What the allocator must leave alone.
    pub reserved: Units,
}

impl Needs {
    pub fn of(function: &Function, target: &Tables, withheld: Units) -> Result<Self> {
        let (frame, traits) = (&target.frame, &function.traits);
        let align = function.slots.iter().map(|slot| slot.align).max().unwrap_or(1);
        let realign = (align > frame.alignment || traits.force_realign).then_some(align.max(frame.alignment));
        // No frame is larger than this, whatever gets spilled.
        let mut bound = 32 * function.vregs.len() as u64 + 1024 + u64::from(align);
        for slot in function.slots.iter() {
            bound = bound.saturating_add(slot.size).saturating_add(slot.align.into());
            if bound >> (target.pointer.bits() - 1).min(47) != 0 {
                fail!(slot.at, "the frame of this function is too large for the target");
            }
        }
        let probes =
            traits.probe_interval.is_some_and(|interval| bound >= interval.into() || traits.moves_stack_pointer);
        let frame_pointer = realign.is_some()
            || probes
            // Unwind rules have 32 bits for the distance from the stack pointer.
            || bound > i32::MAX as u64
            || traits.moves_stack_pointer
            || traits.frame_pointer == FramePointer::Always
            || traits.frame_pointer == FramePointer::NonLeaf && traits.has_calls;
        let (base_pointer, scratch) =
            (realign.is_some() && traits.moves_stack_pointer, probes || bound >= frame.scratch_from);
        let pointers = [(frame_pointer, frame.frame_pointer), (base_pointer, frame.base_pointer)];
        let kept =
            pointers.iter().filter(|pointer| pointer.0).fold(withheld, |all, pointer| all | target.units(pointer.1));
        check_kept(function, target, kept, withheld)?;
        let scratch_units =
            target.units_of(&frame.scratch[..if probes { frame.scratch.len() } else { usize::from(scratch) }]);
        Ok(Self {
            frame_pointer,
            base_pointer,
            realign,
            scratch,
            probes,
            reserved: target.reserved | kept | scratch_units,
        })
    }
}

/// Refuses a function whose conventions or instructions need a register that it must keep.
fn check_kept(function: &Function, target: &Tables, kept: Units, withheld: Units) -> Result<()> {
    for inst in function.insts.iter().filter(|_| kept != 0) {
        let fixed = function.operands_of(inst).iter().filter_map(|operand| match operand {
            Operand::Virtual(operand) if let Constraint::Fixed(reg) = operand.constraint => Some(target.units(reg)),
            _ => None,
        });
        let clobbers = function.clobbers(inst, target) & if inst.flow == Flow::Plain { Units::MAX } else { !withheld };
        let needed = fixed.fold(clobbers, |all, units| all | units) & kept;
        if let Some(register) = target.registers.iter().find(|register| register.units & needed != 0) {
            fail!(inst.at, "this needs the register `{}`, which is reserved in this function", register.name);
        }
    }
    Ok(())
}

/// The memory that frame lowering keeps from one function to the next.
#[derive(Default)]
pub(crate) struct Framing {
    pub layout: Layout,
    /// The block that the prologue starts, if there is one.
    pub prologue: Option<BlockId>,
    /// Where the source has the start of that block, and for the entry why no later one would do.
    pub prologue_at: Option<u32>,
    pub why_not_later: &'static str,
    output: Vec<Inst>,
}

impl Framing {
    pub fn run(
        &mut self,
        function: &mut Function,
        target: &Tables,
        needs: Needs,
        withheld: Units,
        cfg: &mut Cfg,
    ) -> Result<()> {
        self.layout.compute(function, target, needs, withheld);
        let is_fixed = needs.realign.is_none() && !function.traits.moves_stack_pointer;
        function.stack_size = is_fixed.then(|| self.layout.total - self.layout.entry);
        let start = (!self.layout.is_empty()).then(|| wrap::place_prologue(function, target, &self.layout, cfg));
        (self.prologue, self.why_not_later) = (
            start.map(|start| start.unwrap_or(BlockId::ENTRY)),
            start.and_then(|start| start.err()).unwrap_or_default(),
        );
        self.prologue_at =
            self.prologue.map(|block| function.insts_of(block).first().map_or(function.at, |first| first.at));
        let shared = self.prologue.and_then(|_| share_epilogues(function, &self.layout));
        let leaving = wrap::split_exits(function, shared);
        self.output.clear();
        let mut builder = Builder::new(function, target, &self.layout, &mut self.output);
        // The prologue comes first, since the other blocks start as it leaves things.
        let others = builder.function.blocks.ids().filter(|&block| Some(block) != self.prologue);
        for block in self.prologue.into_iter().chain(others) {
            let (start, data) = (builder.output.len(), builder.function.blocks[block]);
            builder.start_block(data.framed.0);
            if Some(block) == self.prologue {
                builder.prologue()?;
            }
            for index in data.insts.range() {
                builder.lower((*builder.function.insts)[index])?;
            }
            if leaving.contains(&block) {
                builder.epilogue(sequences::Then::GoOn(0))?;
            }
            let (insts, framed) = (List::new(start, builder.output.len()), (data.framed.0, builder.is_framed()));
            builder.function.blocks[block] = Block { insts, framed, ..data };
        }
        builder.describe_states();
        std::mem::swap(&mut *function.insts, &mut self.output);
        Ok(())
    }
}

/// Makes all returns within the frame lead to one, unless the epilogue is as short as a jump.
fn share_epilogues(function: &mut Function, layout: &Layout) -> Option<BlockId> {
    let returns = |&block: &BlockId| {
        function.blocks[block].framed.1 == Some(true)
            && function.insts_of(block).last().is_some_and(|inst| inst.op == MachineOp::Return)
    };
    let blocks: Vec<_> = function.blocks.ids().filter(returns).collect();
    let has_slots = function.slots.iter().any(|slot| slot.kind != SlotKind::Arguments);
    let least = if layout.saves.len() + usize::from(has_slots) > 1 { 2 } else { usize::MAX };
    if blocks.len() < least {
        return None;
    }
    let (shared, ret) = (function.blocks.next_id(), *function.insts_of(blocks[0]).last()?);
    let mut total = 0.0;
    for from in blocks {
        let frequency = function.blocks[from].frequency;
        let edges = List::append(&mut function.edges, [Edge { from, to: shared, args: List::default(), frequency }]);
        let block = &mut function.blocks[from];
        (block.insts.end, block.edges, block.exit, total) = (block.insts.end - 1, edges, Exit::Jump, total + frequency);
    }
    let (insts, none) = (List::append(&mut function.insts, [ret]), List::default());
    Some(function.blocks.add(Block {
        insts,
        params: none,
        edges: none,
        exit: Exit::Other,
        frequency: total,
        rank: shared.0,
        heads: None,
        framed: (true, Some(true)),
    }))
}
