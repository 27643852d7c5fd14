//! The places at which a runtime changes code while other threads run it.

use super::function::{Function, require};
use super::module::Result;
use super::words::{Block, Signature, Type, Value};
use crate::ir::site::{Site, SiteKind};
use crate::ir::{self, Inst, Op};
use tablesmith_mc::id::List;

impl Function<'_> {
    /// A [`statepoint`](Self::statepoint) whose callee [`CodeSpace::patch`](crate::jit::CodeSpace::patch) can change.
    ///
    /// The first callee is a constant or the address of a symbol. In an object, it stays the only one.
    pub fn patchable_call(
        &mut self,
        id: u64,
        callee: Value,
        signature: &Signature,
        args: &[Value],
        state: &[Value],
    ) -> Result<Vec<Value>> {
        self.start_in_block("patchable_call")?;
        let first = self.body.insts[self.typed(callee, self.pointer)?];
        let is_known = first.op == Op::Const && first.imm != 0 || first.op == Op::Symbol && first.imm == 0;
        require!(self, is_known, "its callee must be the address of a symbol, or a constant that is not null");
        let site = Site { is_patchable: true, ..self.site(SiteKind::Statepoint, id, 0, state)? };
        self.make_collecting_call(callee, signature, args, site)
    }

    /// Ends the block, and goes the first way until [`Code::invalidate`](crate::jit::Code::invalidate) is called.
    ///
    /// It is a stack map whose shadow is one no-op, which then becomes a jump. In an object it stays valid.
    pub fn invalidation_point(&mut self, id: u64, valid: (Block, &[Value]), invalid: (Block, &[Value])) -> Result<()> {
        self.start_in_block("invalidation_point")?;
        let edges = [self.edge(valid.0, valid.1)?, self.edge(invalid.0, invalid.1)?];
        let always = self.constant(Type::I1, 1).0;
        let site = List::append(&mut self.body.sites, [Site::new(SiteKind::StackMap, id, 0)]);
        self.terminate(Inst::new(Op::Brcond, ir::Type::VOID, &[always], self.at).with_imm(site.end.into()), edges);
        Ok(())
    }
}
