//! Phis, which become the parameters of blocks and the arguments of edges.

use super::pending::Incoming;
use super::reader::{BodyReader, Leaves, Outcome};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{BlockId, EdgeId, Function, Inst, Op, Type, Value};
use tablesmith_mc::id::{Id, List};

/// The last parameters of a landing pad: the exception and its selector.
const PAD_PARAMS: usize = 2;

impl BodyReader<'_, '_> {
    pub(super) fn phi(&mut self) -> Outcome {
        self.flags();
        let ty = self.parser.sized_type()?;
        let leaves = self.start_phi(ty)?;
        // In a block that nothing leads to, it has no values.
        if self.parser.lex.peek() != b'[' {
            return Ok((ty, leaves));
        }
        loop {
            self.parser.lex.expect(b'[')?;
            let values = self.any_operand(ty)?;
            self.parser.lex.expect(b',')?;
            let at = self.parser.lex.at();
            let from = self.block_name()?;
            self.add_incoming(&values, from, at);
            self.parser.lex.expect(b']')?;
            if !self.more() {
                return Ok((ty, leaves));
            }
        }
    }

    /// Gives the block a parameter for each leaf.
    #[inline]
    pub(super) fn start_phi(&mut self, ty: Ty) -> Result<Leaves> {
        if self.block == BlockId::ENTRY || !self.is_at_block_start() {
            fail!(self.at, "a phi stands at the start of a block, and not of the first");
        }
        let leaves = self.new_values(Op::Param, ty)?;
        self.params.extend(&leaves);
        Ok(leaves)
    }

    /// Notes the leaves that the latest phi has when control comes from a block.
    #[inline]
    pub(super) fn add_incoming(&mut self, values: &[Value], from: BlockId, at: u32) {
        let first_param = (self.params.len() - values.len()) as u32;
        for (param, &value) in (first_param..).zip(values) {
            self.incoming.push(Incoming { block: self.block, param, from, value, at });
        }
    }

    /// Turns what the phis say into the arguments of edges.
    pub(super) fn connect_phis(&mut self) -> Result<()> {
        let function = &mut self.function;
        if self.incoming.is_empty() && function.blocks.iter().skip(1).all(|block| block.params.is_empty()) {
            return Ok(());
        }
        add_empty_arguments(function);
        // Each group is in the order of the blocks that its edges leave, so it can be searched.
        let edges =
            function.blocks.iter().enumerate().flat_map(|(from, block)| {
                block.edges.ids::<EdgeId>().map(move |edge| (BlockId::from_index(from), edge))
            });
        self.edges_into
            .fill(function.blocks.len(), edges.map(|(from, edge)| (function.edges[edge].to.index(), (from, edge))));
        for incoming in &self.incoming {
            let edges = self.edges_into.of(incoming.block);
            let Ok(found) = edges.binary_search_by_key(&incoming.from, |&(from, _)| from) else {
                fail!(incoming.at, "this block does not branch to the phi's")
            };
            let (_, edge) = edges[found];
            function.values[(function.edges[edge].args.start + incoming.param) as usize] = incoming.value;
        }
        check_arguments(function)
    }
}

/// Gives each edge room for an argument for each parameter of its block.
fn add_empty_arguments(function: &mut Function) {
    for edge in function.edges.iter_mut() {
        let count = function.blocks[edge.to].params.len();
        edge.args = List::append(&mut function.values, std::iter::repeat_n(Value::NONE, count));
        if function.exceptions.pads.contains_key(&edge.to) {
            // The legalizer puts the exception in their place.
            let unknown = function.insts.add(Inst::new(Op::Undef, Type::I32, &[], function.at));
            function.values[edge.args.end as usize - PAD_PARAMS..].fill(unknown);
        }
    }
}

/// Checks that the phis have filled that room. An edge into the first block is a fault that the verifier reports.
fn check_arguments(function: &Function) -> Result<()> {
    for edge in function.edges.iter().filter(|edge| edge.to != BlockId::ENTRY) {
        if let Some(missing) = function.values[edge.args.range()].iter().position(|&arg| arg == Value::NONE) {
            let param = function.values[function.blocks[edge.to].params.range()][missing];
            fail!(function.insts[param].at, "this phi has no value for one of the blocks that branch here");
        }
    }
    Ok(())
}
