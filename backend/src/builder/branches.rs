//! The instructions that end a block, and how likely their ways are.

use super::function::{Function, require};
use super::module::Result;
use super::words::{Block, Symbol, Type, Value};
use crate::ir::module::{Global, Linkage};
use crate::ir::names::Stem;
use crate::ir::{self, BlockId, Edge, EdgeId, Inst, Op};
use tablesmith_mc::id::List;

/// What a weight of 0 stands for, since the IR takes that for an unknown one.
const LEAST_WEIGHT: f32 = 1.0 / 1024.0;

impl Function<'_> {
    /// The way to a block, with the values for its parameters.
    #[inline]
    pub(super) fn edge(&mut self, to: Block, args: &[Value]) -> Result<Edge> {
        let to = self.own_block(to)?;
        let params = self.body.blocks[to].params;
        let args = self.list(args, params.len(), |body, index| body.ty(body.values[params.start as usize + index]))?;
        Ok(Edge { to, args, weight: Edge::UNKNOWN_WEIGHT })
    }

    /// Ends the current block, which is open.
    pub(super) fn end(&mut self, op: Op, operands: &[ir::Value], edges: impl IntoIterator<Item = Edge>) {
        self.terminate(Inst::new(op, ir::Type::VOID, operands, self.at), edges);
    }

    /// Ends the block, and goes to another with values for its parameters.
    pub fn jump(&mut self, to: Block, args: &[Value]) -> Result<()> {
        self.start_in_block("jump")?;
        let edge = self.edge(to, args)?;
        self.end(Op::Jump, &[], [edge]);
        Ok(())
    }

    /// Ends the block, and goes the first way if the condition holds.
    pub fn branch(&mut self, condition: Value, then: (Block, &[Value]), otherwise: (Block, &[Value])) -> Result<()> {
        self.start_in_block("branch")?;
        let condition = self.typed(condition, ir::Type::I1)?;
        let edges = [self.edge(then.0, then.1)?, self.edge(otherwise.0, otherwise.1)?];
        self.end(Op::Brcond, &[condition], edges);
        Ok(())
    }

    /// Ends the block, and goes to that of the case which an integer equals. None has parameters.
    pub fn switch(&mut self, value: Value, cases: &[(i64, Block)], default: Block) -> Result<()> {
        self.start_in_block("switch")?;
        let (value, ty) = self.own(value)?;
        require!(self, ty.is_int(), "it cannot take a `{ty}`");
        let mut edges = vec![self.edge(default, &[])?];
        for &(_, block) in cases {
            self.edge(block, &[])?;
        }
        // The edges that are about to be added: the default's, and then one for each block of some case.
        let default_edge = self.body.edges.next_id();
        let start = self.body.cases.len();
        for &(number, Block(to, _)) in cases {
            let known = self.work.drafts[to].case.filter(|&edge| edge > default_edge);
            let edge = known.unwrap_or_else(|| {
                edges.push(Edge::new(to, Edge::UNKNOWN_WEIGHT));
                EdgeId(default_edge.0 + edges.len() as u32 - 1)
            });
            self.work.drafts[to].case = Some(edge);
            let number = self.body.constant(ty, number);
            self.body.cases.push((number, edge));
        }
        let cases = List::new(start, self.body.cases.len());
        self.terminate(Inst::new(Op::Switch, ir::Type::VOID, &[value], self.at).with_list(cases), edges);
        Ok(())
    }

    /// Ends the block, and returns these results.
    pub fn ret(&mut self, results: &[Value]) -> Result<()> {
        self.start_in_block("ret")?;
        let results = self.arguments(results, self.body.signature.results)?;
        self.terminate(Inst::new(Op::Ret, ir::Type::VOID, &[], self.at).with_list(results), []);
        Ok(())
    }

    /// The symbol for the address of a block, which only [`Self::indirect_jump`] of this function may go to.
    ///
    /// [`Self::address`] makes a value of it, and [`Data::address`](super::Data::address) an entry of a table.
    pub fn label(&mut self, block: Block) -> Result<Symbol> {
        self.start("label");
        let block = self.own_block(block)?;
        require!(self, block != BlockId::ENTRY, "no branch may lead to the entry block");
        require!(self, self.params_of(block).is_empty(), "a block with parameters has no address");
        let label = *self.work.drafts[block].label.get_or_insert_with(|| {
            let name = Stem::BLOCK.with(self.at.to_string().as_bytes()).into();
            let private = Global { linkage: Linkage::Private, dso_local: true, ..Global::default() };
            let label = self.module.add_global(Global { name, is_unnamed: true, ..private });
            self.body.addressed.push((label, block));
            label
        });
        Ok(Symbol(label, self.module.owner))
    }

    /// Ends the block, and goes to the address of the [`Self::label`] of one of these blocks.
    ///
    /// It is one jump if all those of the function list the same blocks, and else a search among them.
    pub fn indirect_jump(&mut self, address: Value, blocks: &[Block]) -> Result<()> {
        self.start_in_block("indirect_jump")?;
        let address = self.typed(address, self.pointer)?;
        require!(self, !blocks.is_empty(), "it lists no block to go to");
        let mut blocks = blocks.iter().map(|&block| Ok(self.edge(block, &[])?.to)).collect::<Result<Vec<_>>>()?;
        blocks.sort_unstable();
        blocks.dedup();
        // An address stands for one edge, on which there may be moves. So the jumps to one set of blocks are shared.
        let dispatcher = match self.work.dispatchers.get(&blocks) {
            Some(&known) => known,
            None => self.add_dispatcher(blocks),
        };
        let args = List::append(&mut self.body.values, [address]);
        self.end(Op::Jump, &[], [Edge { to: dispatcher, args, weight: Edge::UNKNOWN_WEIGHT }]);
        Ok(())
    }

    /// A block that jumps to its parameter, which is the address of one of these.
    fn add_dispatcher(&mut self, blocks: Vec<BlockId>) -> BlockId {
        let current = self.current;
        let Block(dispatcher, _) = self.block(&[Type::Pointer]);
        let address = self.params_of(dispatcher)[0];
        self.write_to(dispatcher);
        self.end(Op::Brind, &[address], blocks.iter().map(|&to| Edge::new(to, Edge::UNKNOWN_WEIGHT)));
        self.write_to(current);
        self.work.dispatchers.insert(blocks, dispatcher);
        dispatcher
    }

    /// Says how often the branch or the switch that has ended the current block goes to each block, as a profile would.
    ///
    /// A block that is not listed has the weight 0.
    pub fn weigh(&mut self, weights: &[(Block, u32)]) -> Result<()> {
        self.start("weigh");
        let edges = self.body.blocks[self.current].edges;
        require!(self, edges.len() > 1, "its block has not ended in a branch or a switch");
        let mut given = Vec::with_capacity(weights.len());
        for &(block, weight) in weights {
            given.push((self.own_block(block)?, weight));
        }
        given.sort_unstable();
        let mut reached: Vec<_> = self.body.edges_from(self.current).iter().map(|edge| edge.to).collect();
        reached.sort_unstable();
        for (block, _) in &given {
            require!(self, reached.binary_search(block).is_ok(), "its block does not lead to block {}", block.0);
        }
        for id in edges.ids::<EdgeId>() {
            let edge = &mut self.body.edges[id];
            let weight = given.binary_search_by_key(&edge.to, |&(block, _)| block).map_or(0, |index| given[index].1);
            edge.weight = (weight as f32).max(LEAST_WEIGHT);
        }
        Ok(())
    }

    /// Says that a block seldom runs. It is laid out of the way, and spills are moved into it rather than round it.
    pub fn set_cold(&mut self, block: Block) -> Result<()> {
        let block = self.own_block(block)?;
        self.work.drafts[block].is_cold = true;
        self.work.has_cold_blocks = true;
        Ok(())
    }
}
