//! The backward walk over blocks and instructions, and what comes before and after it.

use super::graph::copy_graph;
use super::selector::{Selection, Selector};
use crate::environment::Environment;
use crate::error::Result;
use crate::ir::{self, BlockId, EdgeId, Op};
use crate::mir;
use crate::prepare::Prepared;
use crate::tables::{Tables, Usage};
use std::hint::select_unpredictable;
use tablesmith_mc::id::List;

impl Selection {
    /// Selects a function into `output`, which takes its jump tables and its pooled constants away from it.
    pub fn run(
        &mut self,
        source: &mut ir::Function,
        prepared: &Prepared,
        environment: &Environment<'_>,
        output: &mut mir::Function,
    ) -> Result<()> {
        copy_graph(source, prepared, output);
        self.count_uses(source, &prepared.loops.order, output);
        if environment.target.steps_addresses {
            self.find_steps(source, &prepared.loops.order, environment.target);
        }
        self.vregs.reset(source.insts.len(), None);
        self.aliases.clear();
        self.constants.clear();
        self.pending.clear();
        self.reversed.clear();
        self.extensions.clear();
        let target = environment.target;
        let at = source.at;
        let mut selector = Selector {
            source,
            output,
            target,
            environment,
            state: self,
            edge: EdgeId(0),
            earlier: List::default(),
            at,
        };
        for (rank, &block) in prepared.loops.order.iter().enumerate().rev() {
            selector.block(block, BlockId(rank as u32))?;
        }
        self.forget_steps(source);
        std::mem::swap(&mut output.constants, &mut source.constants);
        self.finish(output, target);
        Ok(())
    }

    /// The register that holds a value of the latest function, if any does.
    pub fn register_of(&self, value: ir::Value) -> Option<mir::VReg> {
        Some(self.aliases.resolve((*self.vregs.get(value.0 as usize)?)?))
    }

    /// Returns to the source what [`Self::run`] took from it, so that it can be selected again.
    pub fn give_back(source: &mut ir::Function, output: &mut mir::Function) {
        std::mem::swap(&mut output.tables, &mut source.tables);
        std::mem::swap(&mut output.constants, &mut source.constants);
    }

    /// Fills in `usage`, by which the matcher knows what it may fold. `graph` says which edges are reached.
    fn count_uses(&mut self, function: &ir::Function, order: &[BlockId], graph: &mir::Function) {
        self.usage.reset(function.insts.len(), Usage { uses: 0, block: u32::MAX, epoch: 0 });
        let mut epoch = 0;
        let mut has_lanes = false;
        for (rank, &block) in order.iter().enumerate() {
            for &value in function.insts_of(block) {
                let inst = &function.insts[value];
                let usage = &mut self.usage[value];
                usage.block = rank as u32;
                usage.epoch = epoch;
                // A terminator has an effect, so no epoch spans two blocks.
                epoch += u32::from(inst.op.has_effect() | inst.volatile);
                has_lanes |= inst.op == Op::Extractelement;
                let Some(operands) = function.plain_operands(inst) else {
                    function.for_each_operand(inst, |operand| self.usage[operand].uses += 1);
                    continue;
                };
                // The end of a loop over so few would be hard to predict.
                for (index, operand) in operands.into_iter().enumerate() {
                    let is_used = index < inst.op.operands();
                    self.usage[select_unpredictable(is_used, operand, value)].uses += u32::from(is_used);
                }
            }
        }
        // Edges are taken as they lie, which spares a loop for each block.
        for (copy, edge) in graph.edges.iter().zip(function.edges.iter()) {
            if (copy.from != BlockId::NONE) & !edge.args.is_empty() {
                for &arg in &function.values[edge.args.range()] {
                    self.usage[arg].uses += 1;
                }
            }
        }
        if has_lanes {
            self.forget_unused_lanes(function, order);
        }
    }

    /// A shuffle leaves the extractions that it was made of, whose uses would keep their operands from folding.
    fn forget_unused_lanes(&mut self, function: &ir::Function, order: &[BlockId]) {
        for &value in order.iter().rev().flat_map(|&block| function.insts_of(block).iter().rev()) {
            let inst = &function.insts[value];
            let moves_lanes = inst.op == Op::Bitcast || (Op::Extractelement..=Op::JoinHalves).contains(&inst.op);
            if moves_lanes && self.usage[value].uses == 0 {
                function.for_each_operand(inst, |operand| self.usage[operand].uses -= 1);
            }
        }
    }

    /// Turns the instructions round, drops needless extensions, and resolves aliases.
    fn finish(&mut self, function: &mut mir::Function, target: &Tables) {
        let count = self.reversed.len();
        self.reversed.reverse();
        std::mem::swap(&mut *function.insts, &mut self.reversed);
        for block in function.blocks.iter_mut() {
            block.insts = List::new(count - block.insts.end as usize, count - block.insts.start as usize);
        }
        self.aliases.settle(function);
        self.extensions.drop_needless(function, target, &mut self.aliases);
        self.aliases.publish(function);
    }
}

impl Selector<'_> {
    /// Selects a block of the source from its end, as the block `new`. Its run is in `reversed` until `finish`.
    fn block(&mut self, block: BlockId, new: BlockId) -> Result<()> {
        let ir::Block { insts, params, edges } = self.source.blocks[block];
        let start = self.state.reversed.len();
        self.edge = EdgeId(edges.start);
        for edge in edges.ids::<EdgeId>() {
            let args = self.source.edges[edge].args;
            if !args.is_empty() {
                self.output.edges[edge].args = self.vreg_list(args)?;
            }
        }
        for position in insts.range().rev() {
            let value = self.source.order[position];
            let inst = &self.source.insts[value];
            if self.state.vregs[value].is_some() || inst.op.has_effect() || inst.volatile {
                self.output.traits.has_volatile |= inst.volatile;
                self.output.traits.has_atomics |= inst.op.orders_memory();
                self.at = inst.at;
                self.earlier = List::new(insts.start as usize, position);
                self.in_order(|this| this.instruction(value))?;
            }
            while let Some((leaf, vreg)) = self.state.pending.pop() {
                self.in_order(|this| this.select(leaf, Some(vreg)))?;
            }
        }
        if !params.is_empty() {
            self.output.blocks[new].params = self.vreg_list(params)?;
        }
        self.output.blocks[new].insts = List::new(start, self.state.reversed.len());
        Ok(())
    }

    /// Lets `emit` append instructions in the order in which they run.
    #[inline]
    fn in_order(&mut self, emit: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let start = self.state.reversed.len();
        emit(self)?;
        if let several @ [_, _, ..] = &mut self.state.reversed[start..] {
            several.reverse();
        }
        Ok(())
    }

    /// The registers of a list of values.
    #[inline]
    fn vreg_list(&mut self, values: List) -> Result<List> {
        let start = self.output.values.len();
        for position in values.range() {
            let vreg = self.vreg(self.source.values[position])?;
            self.output.values.push(vreg);
        }
        Ok(List::new(start, self.output.values.len()))
    }
}
