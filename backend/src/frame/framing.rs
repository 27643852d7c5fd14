//! The steps of frame lowering that follow allocation, in order.

use super::builder::{Builder, Memory};
use super::clearing::cleared_units;
use super::exits::{share_epilogues, split_exits};
use super::layout::Layout;
use super::needs::Needs;
use super::sequences::Then;
use super::wrap;
use crate::error::{Result, fail};
use crate::ir::BlockId;
use crate::ir::cfg::Cfg;
use crate::mir::{Exit, Flow, Function, MachineOp};
use crate::tables::{Tables, Units};
use tablesmith_mc::id::List;

/// The pass, with the memory that it reuses. Its public fields describe the latest function.
#[derive(Default)]
pub(crate) struct Framing {
    pub layout: Layout,
    /// The block that the prologue starts, if there is one.
    pub prologue: Option<BlockId>,
    /// Where the source has the start of that block.
    pub prologue_at: Option<u32>,
    /// If that block is the entry, why no later one would do.
    pub why_not_later: &'static str,
    memory: Memory,
}

impl Framing {
    /// Lays out the frame of an allocated function. If that has outgrown its needs, it gives the size to plan for.
    pub fn lay_out(
        &mut self,
        function: &Function,
        target: &Tables,
        needs: Needs,
        used: Units,
        withheld: Units,
    ) -> Result<Option<u64>> {
        self.layout.compute(function, target, needs, used, withheld);
        self.layout.cleared = cleared_units(function, target, withheld);
        let makes_calls = || function.insts.iter().any(|inst| matches!(inst.flow, Flow::Call(_)));
        if function.traits.is_naked && (!self.layout.is_empty() || makes_calls()) {
            fail!(function.at, "this function is `naked`, but its code needs a frame");
        }
        let size = self.layout.total + u64::from(needs.realign.unwrap_or(0));
        Ok((!needs.suffice(function, target, size)?).then_some(size))
    }

    /// Gives the function the frame that has been laid out. `cfg` is only memory to work in.
    pub fn run(&mut self, function: &mut Function, target: &Tables, needs: Needs, cfg: &mut Cfg) -> Result<()> {
        let is_fixed = needs.realign.is_none() && !function.traits.moves_stack_pointer;
        function.least_stack_size = self.layout.total - self.layout.entry;
        function.stack_size = is_fixed.then_some(function.least_stack_size);
        self.place_prologue(function, target, cfg);
        self.settle_guard(function, target);
        let shared_return = self.prologue.and_then(|_| share_epilogues(function, &self.layout));
        let first_exit = function.blocks.next_id();
        if self.prologue.is_some() {
            split_exits(function, shared_return);
        }
        self.rewrite(function, target, needs, first_exit)
    }

    /// Whether the latest function saves the link in its first block.
    pub fn saves_link_at_once(&self, target: &Tables) -> bool {
        self.prologue == Some(BlockId::ENTRY) && self.layout.saves_link(target)
    }

    fn place_prologue(&mut self, function: &mut Function, target: &Tables, cfg: &mut Cfg) {
        self.prologue = None;
        self.prologue_at = None;
        self.why_not_later = "";
        if self.layout.is_empty() && !function.traits.safeguards.guards_leaf {
            return;
        }
        let start = match wrap::find_later_start(function, target, &self.layout, cfg) {
            Ok(block) => block,
            Err(reason) => {
                self.why_not_later = reason;
                BlockId::ENTRY
            }
        };
        wrap::mark_framed(function, start, cfg);
        self.prologue = Some(start);
        self.prologue_at = Some(function.insts_of(start).first().map_or(function.at, |first| first.at));
    }

    /// Drops a guard that has nothing to protect, and a pad that the guard stands for.
    fn settle_guard(&self, function: &mut Function, target: &Tables) {
        let safeguards = &mut function.traits.safeguards;
        let Some(guard) = safeguards.guard(target) else { return };
        let comes_first =
            self.prologue == Some(BlockId::ENTRY) && safeguards.nops_after == 0 && !safeguards.calls_early;
        if !safeguards.guards_leaf && !self.layout.saves_link(target) {
            safeguards.return_guard = None;
        } else if guard.is_pad && comes_first {
            safeguards.starts_with_pad = false;
        }
    }

    /// Writes every block anew. Those from `first_exit` on are on edges that leave the frame, and get an epilogue.
    fn rewrite(&mut self, function: &mut Function, target: &Tables, needs: Needs, first_exit: BlockId) -> Result<()> {
        // The prologue comes first, since the other blocks start as it leaves things.
        let others = function.blocks.ids().filter(|&block| Some(block) != self.prologue);
        let mut builder = Builder::new(function, target, &self.layout, needs, &mut self.memory);
        for block in self.prologue.into_iter().chain(others) {
            let insts = builder.function.blocks[block].insts;
            let (starts_framed, _) = builder.function.blocks[block].framed;
            builder.start_block(starts_framed);
            // Unwind data starts from what a call leaves.
            if block == BlockId::ENTRY && target.conventions[builder.function.convention].interrupt.is_some() {
                builder.rule(MachineOp::CfaIs, target.frame.stack_pointer, self.layout.entry as i64);
            }
            if Some(block) == self.prologue {
                let first = builder.function.insts_of(block).first().map(|first| first.at);
                let at = if block == BlockId::ENTRY {
                    builder.function.at
                } else {
                    first.unwrap_or(builder.function.blocks[block].ends_at)
                };
                builder.at = builder.function.trace.build_frame(at);
                builder.prologue()?;
            }
            builder.lower_all(insts, builder.function.blocks[block].exit != Exit::Jump)?;
            if block >= first_exit {
                builder.at = builder.function.trace.leave_frame(builder.function.blocks[block].ends_at);
                builder.epilogue(Then::GoOn { freed: 0 })?;
            }
            builder.function.blocks[block].insts = List::new(builder.block_start, builder.output.len());
            builder.function.blocks[block].framed = (starts_framed, builder.is_framed());
        }
        builder.function.trace.frame_depth = builder.framed.frame_depth;
        builder.finish()?;
        Ok(())
    }
}
