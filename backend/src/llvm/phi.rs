//! Phis, which become the parameters of blocks and the arguments of edges.

use super::body::BodyReader;
use super::instruction::Outcome;
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{BlockId, EdgeId, Inst, Op, Type, Value};
use smallvec::smallvec;
use tablesmith_mc::id::{Id, List};

/// What one leaf of a phi is when control comes from one block.
#[derive(Clone, Copy)]
pub(super) struct Incoming {
    block: BlockId,
    /// Which of the block's parameters.
    param: u32,
    from: BlockId,
    value: Value,
    at: u32,
}

impl BodyReader<'_, '_> {
    pub(super) fn phi(&mut self) -> Outcome {
        if self.block == BlockId::ENTRY
            || self.function.order.len() != self.function.blocks[self.block].insts.start as usize
        {
            fail!(self.at, "a phi stands at the start of a block, and not of the first");
        }
        self.flags();
        let ty = self.parser.sized_type()?;
        let (first, leaves) = (self.params.len() as u32, self.new_values(Op::Param, ty)?);
        self.params.extend(&leaves);
        loop {
            self.parser.lex.expect(b'[')?;
            let values = if let Ty::Aggregate(_) = ty { self.operands(ty)? } else { smallvec![self.operand(ty)?] };
            self.parser.lex.expect(b',')?;
            let (at, from, block) = (self.parser.lex.at(), self.block_name()?, self.block);
            self.incoming.extend((first..).zip(values).map(|(param, value)| Incoming {
                block,
                param,
                from,
                value,
                at,
            }));
            self.parser.lex.expect(b']')?;
            if !self.more() {
                return Ok((ty, leaves));
            }
        }
    }

    /// Turns what the phis say into the arguments of edges.
    pub(super) fn connect_phis(&mut self) -> Result<()> {
        let function = &mut self.function;
        if self.incoming.is_empty() && function.exceptions.pads.is_empty() {
            return Ok(());
        }
        for edge in function.edges.iter_mut() {
            edge.args = List::append(
                &mut function.values,
                std::iter::repeat_n(Value::NONE, function.blocks[edge.to].params.len()),
            );
            if function.exceptions.pads.contains_key(&edge.to) {
                // The legalizer puts the exception in their place.
                let unknown = function.insts.add(Inst::new(Op::Undef, Type::I32, &[], function.at));
                function.values[edge.args.end as usize - 2..].fill(unknown);
            }
        }
        let edges = function.blocks.ids().map(|from| (from, function.blocks[from].edges)).collect::<Vec<_>>();
        let pairs = edges.iter().flat_map(|&(from, edges)| edges.ids().map(move |edge: EdgeId| (from, edge)));
        self.edges_into
            .fill(function.blocks.len(), pairs.map(|(from, edge)| (function.edges[edge].to.index(), (from, edge))));
        for incoming in &self.incoming {
            let edges = self.edges_into.of(incoming.block);
            let Ok(found) = edges.binary_search_by_key(&incoming.from, |&(from, _)| from) else {
                fail!(incoming.at, "this block does not branch to the phi's")
            };
            function.values[(function.edges[edges[found].1].args.start + incoming.param) as usize] = incoming.value;
        }
        for edge in function.edges.iter().filter(|edge| edge.to != BlockId::ENTRY) {
            if let Some(missing) = function.values[edge.args.range()].iter().position(|&arg| arg == Value::NONE) {
                let param = function.values[function.blocks[edge.to].params.range()][missing];
                fail!(function.insts[param].at, "this phi has no value for one of the blocks that branch here");
            }
        }
        Ok(())
    }
}
