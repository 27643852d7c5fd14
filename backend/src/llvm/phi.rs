//! Phis, which become the parameters of blocks and the arguments of edges.

use super::pending::Incoming;
use super::reader::{BodyReader, Leaves, Outcome};
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::{BlockId, EdgeId, Function, Inst, Op, Type, Value};
use rustc_hash::FxHashMap;
use tablesmith_mc::id::List;

/// The last parameters of a landing pad: the exception and its selector.
const PAD_PARAMS: usize = 2;
/// The edges of a block that has more are hashed, so that a large `switch` takes linear time.
const MOST_SEARCHED: usize = 16;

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

    #[inline]
    pub(super) fn may_have_phi(&self) -> bool {
        self.block != BlockId::ENTRY && self.is_at_block_start()
    }

    /// Gives the block a parameter for each leaf.
    #[inline]
    pub(super) fn start_phi(&mut self, ty: Ty) -> Result<Leaves> {
        if !self.may_have_phi() {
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
        let first_argument = function.values.len();
        add_empty_arguments(function);
        let mut many_edges = FxHashMap::default();
        for incoming in &self.incoming {
            let Some(edge) = find_edge(function, incoming.from, incoming.block, &mut many_edges) else {
                fail!(incoming.at, "this block does not branch to the phi's")
            };
            function.values[(function.edges[edge].args.start + incoming.param) as usize] =
                function.resolve(incoming.value);
        }
        if function.values[first_argument..].contains(&Value::NONE) { check_arguments(function) } else { Ok(()) }
    }
}

/// The edge from one block to another. `many` gets all the edges of a block that has too many to search.
#[inline]
fn find_edge(
    function: &Function,
    from: BlockId,
    to: BlockId,
    many: &mut FxHashMap<(BlockId, BlockId), EdgeId>,
) -> Option<EdgeId> {
    let edges = function.blocks[from].edges;
    if edges.len() <= MOST_SEARCHED {
        return edges.ids().find(|&edge| function.edges[edge].to == to);
    }
    if !many.contains_key(&(from, to)) {
        many.extend(edges.ids().map(|edge| ((from, function.edges[edge].to), edge)));
    }
    many.get(&(from, to)).copied()
}

/// Gives each edge room for an argument for each parameter of its block.
fn add_empty_arguments(function: &mut Function) {
    let mut end = function.values.len();
    for edge in function.edges.iter_mut() {
        edge.args = List::new(end, end + function.blocks[edge.to].params.len());
        end = edge.args.end as usize;
    }
    function.values.resize(end, Value::NONE);
    if function.exceptions.pads.is_empty() {
        return;
    }
    for edge in function.edges.iter().filter(|edge| function.exceptions.pads.contains_key(&edge.to)) {
        // The legalizer puts the exception in their place.
        let unknown = function.insts.add(Inst::new(Op::Undef, Type::I32, &[], function.at));
        function.values[edge.args.range()][edge.args.len() - PAD_PARAMS..].fill(unknown);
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
