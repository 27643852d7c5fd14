//! The instructions that end a block.

use super::function::Function;
use super::module::Result;
use super::words::{Block, Value};
use crate::ir::{self, Edge, EdgeId, Inst, Op};
use tablesmith_mc::id::List;

impl Function<'_> {
    /// Ends the current block with a terminator and its ways out, each a block and the values for its parameters.
    fn end(&mut self, inst: Inst, ways: &[(Block, &[Value])]) -> Result<()> {
        let mut edges = Vec::new();
        for &(block, args) in ways {
            let to = self.own_block(block)?;
            let types: Vec<_> = self.params_of(to).iter().map(|&param| self.body.ty(param)).collect();
            edges.push(Edge { to, args: self.list(args, &types)?, weight: 0.0 });
        }
        self.append(inst)?;
        self.body.blocks[self.current].edges = List::append(&mut self.body.edges, edges);
        Ok(())
    }

    /// Ends the block, and goes to another with values for its parameters.
    pub fn jump(&mut self, to: Block, args: &[Value]) -> Result<()> {
        self.start("jump");
        self.end(Inst::new(Op::Jump, ir::Type::VOID, &[], self.at), &[(to, args)])
    }

    /// Ends the block, and goes the first way if the condition holds.
    pub fn branch(&mut self, condition: Value, then: (Block, &[Value]), otherwise: (Block, &[Value])) -> Result<()> {
        self.start("branch");
        let condition = self.typed(condition, ir::Type::I1)?;
        self.end(Inst::new(Op::Brcond, ir::Type::VOID, &[condition], self.at), &[then, otherwise])
    }

    /// Ends the block, and goes to that of the case which an integer equals. None has parameters.
    pub fn switch(&mut self, value: Value, cases: &[(i64, Block)], default: Block) -> Result<()> {
        self.start("switch");
        let (value, ty) = self.own(value)?;
        self.require(ty.is_int(), || format!("it cannot take a `{ty}`"))?;
        // The edges that `end` is about to add: the default's, and then one for each case.
        let default_edge = self.body.edges.len() as u32;
        let mut ways: Vec<(Block, &[Value])> = vec![(default, &[])];
        let mut listed = Vec::with_capacity(cases.len());
        for &(number, block) in cases {
            listed.push((self.body.constant(ty, number), EdgeId(default_edge + ways.len() as u32)));
            ways.push((block, &[]));
        }
        let listed = List::append(&mut self.body.cases, listed);
        self.end(Inst::new(Op::Switch, ir::Type::VOID, &[value], self.at).with_list(listed), &ways)
    }

    /// Ends the block, and returns these results.
    pub fn ret(&mut self, results: &[Value]) -> Result<()> {
        self.start("ret");
        let types: Vec<_> =
            self.body.params[self.body.signature.results.range()].iter().map(|result| result.ty).collect();
        let inst = Inst::new(Op::Ret, ir::Type::VOID, &[], self.at).with_list(self.list(results, &types)?);
        self.end(inst, &[])
    }

    /// Ends the block, and stops the program.
    pub fn trap(&mut self) -> Result<()> {
        self.start("trap");
        self.emit(Op::Trap, ir::Type::VOID, &[])?;
        self.end(Inst::new(Op::Unreachable, ir::Type::VOID, &[], self.at), &[])
    }
}
