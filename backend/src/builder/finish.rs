//! Finishes a function: all that can be checked or settled only when the whole of it is there.

use super::function::{Function, require};
use super::module::Result;
use super::spare::{self, Workspace};
use crate::error;
use crate::ir::module::Definition;
use crate::ir::{self, EdgeId, Inst, Op};
use tablesmith_mc::id::List;

/// How often any other way is taken for each time that one to a cold block is. It cancels more than two loops.
const HOT_PER_COLD: f32 = 2048.0;

impl Function<'_> {
    /// Checks that each block has ended and each value is defined wherever it is used, and adds the
    /// function to its module.
    pub fn finish(mut self) -> Result<()> {
        self.start("finish");
        self.write_to(self.current);
        for block in self.work.drafts.ids() {
            let is_ended = self.work.drafts[self.work.drafts[block].rest].is_ended;
            require!(self, is_ended, "block {} does not end in a branch or a return", block.0);
        }
        let Self { module, id, mut body, mut work, .. } = self;
        join_runs(&mut body, &mut work.runs);
        if work.moves_stack_pointer {
            follow_stack_pointer(&mut body, &work.stack_pointers);
        }
        // In a single block, each value is made before its uses.
        let has_flow = !body.edges.is_empty() || body.blocks.len() > 1;
        if has_flow || !work.variables.visits.is_empty() || !work.references.marks.is_empty() {
            settle_flow(&mut body, &mut work).map_err(|fault| module.locate(fault))?;
        }
        body.traits.is_verified = true;
        body.traits.keeps_origins = !body.remarks.is_empty();
        // Shared code would have the trap code and the position of only one of its sources.
        body.traits.keeps_tails_apart = body.traits.keeps_origins;
        for &(label, _) in &body.addressed {
            module.global_mut(label).definition = Definition::Label(id);
        }
        spare::keep_workspace(work, &body);
        module.add_function(id, body);
        Ok(())
    }
}

/// Gives each block its instructions as one run. Those of a block that was left and taken up again are copied for it.
fn join_runs(body: &mut ir::Function, runs: &mut [(ir::BlockId, List)]) {
    if runs.len() > body.blocks.len() {
        runs.sort_by_key(|&(block, _)| block);
    }
    for runs in runs.chunk_by(|a, b| a.0 == b.0) {
        let (block, mut whole) = runs[0];
        if runs.len() > 1 {
            let start = body.order.len();
            for (_, run) in runs {
                body.order.extend_from_within(run.range());
            }
            whole = List::new(start, body.order.len());
        }
        body.blocks[block].insts = whole;
    }
}

/// Where the stack pointer moves, it is no constant, and each use must read it anew.
fn follow_stack_pointer(body: &mut ir::Function, values: &[ir::Value]) {
    for &value in values {
        let read = Inst::new(Op::StackSave, body.ty(value), &[], body.at).with_imm(Inst::BELOW_ARGUMENTS);
        body.insts[value] = Inst { floating: true, ..read };
    }
}

/// Does all that needs the graph of the blocks.
fn settle_flow(body: &mut ir::Function, work: &mut Workspace) -> error::Result<()> {
    work.cfg.compute(body);
    let first_join = body.insts.next_id();
    if !work.variables.visits.is_empty() {
        work.variables.resolve(body, &work.cfg, &mut work.joins, &mut work.references.marks)?;
    }
    work.verifier.check_dominance(body, &work.cfg)?;
    if !work.references.marks.is_empty() {
        work.references.relocate(body, &work.cfg, &mut work.joins, first_join)?;
    }
    if work.has_cold_blocks {
        weigh_cold_ways(body, work);
    }
    Ok(())
}

/// Makes the ways to cold blocks rare, and those to blocks that lead only to such.
fn weigh_cold_ways(body: &mut ir::Function, work: &mut Workspace) {
    for &block in work.cfg.order.iter().rev() {
        let edges = body.edges_from(block);
        let cold = edges.iter().filter(|edge| work.drafts[edge.to].is_cold).count();
        if cold == 0 {
            continue;
        } else if cold == edges.len() {
            work.drafts[block].is_cold = true;
            continue;
        }
        for id in body.blocks[block].edges.ids::<EdgeId>() {
            let edge = &mut body.edges[id];
            edge.weight = edge.weight.max(1.0) * if work.drafts[edge.to].is_cold { 1.0 } else { HOT_PER_COLD };
        }
    }
}
