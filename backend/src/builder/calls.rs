//! Calls, stack maps and patch points.

use super::function::{Function, require};
use super::module::Result;
use super::words::{Signature, Type, Value};
use crate::ir::site::{Site, SiteKind};
use crate::ir::{self, Call, Inst, Op, Tail};
use tablesmith_mc::id::List;

impl Function<'_> {
    /// What makes a call leave a record in the stack maps.
    pub(super) fn site(&self, kind: SiteKind, id: u64, bytes: u32, live: &[Value]) -> Result<Site> {
        require!(self, bytes <= Site::MAX_BYTES, "it has at most {} bytes", Site::MAX_BYTES);
        for &value in live {
            self.own(value)?;
        }
        Ok(Site { live: live.iter().map(|value| value.0).collect(), ..Site::new(kind, id, bytes) })
    }

    /// Appends a call to a block that is open, and an instruction for each of its results.
    pub(super) fn make_call(
        &mut self,
        callee: Value,
        signature: &Signature,
        args: &[Value],
        site: Option<Site>,
    ) -> Result<Vec<Value>> {
        let callee = self.typed(callee, self.pointer)?;
        let signature = self.signature(signature)?;
        let args = self.arguments(args, signature.params)?;
        self.append(Inst::new(Op::Call, ir::Type::VOID, &[callee], self.at).with_imm(self.body.calls.len() as i64));
        let site = site.map(|site| List::append(&mut self.body.sites, [site]).start);
        self.body.calls.push(Call { signature, args, site, ..Call::default() });
        self.work.references.collects.push(false);
        Ok(signature.results.range().map(|result| self.give(Op::Result, self.body.params[result].ty, &[])).collect())
    }

    /// Appends a call during which objects may move. Its site gets the references that are live across it.
    pub(super) fn make_collecting_call(
        &mut self,
        callee: Value,
        signature: &Signature,
        args: &[Value],
        site: Site,
    ) -> Result<Vec<Value>> {
        let index = self.body.calls.len();
        let results = self.make_call(callee, signature, args, Some(site))?;
        self.work.references.collects[index] = true;
        Ok(results)
    }

    pub(super) fn latest_call(&mut self) -> &mut Call {
        self.body.calls.last_mut().expect("a call has just been made")
    }

    /// Calls a function, and gives its results.
    ///
    /// This is a statepoint of id 0. It records the references that are live after it, and they then have whatever
    /// values a collector left there. If there are none it still has a record, by which a walk gets past the frame.
    pub fn call(&mut self, callee: Value, signature: &Signature, args: &[Value]) -> Result<Vec<Value>> {
        self.start_in_block("call")?;
        self.make_collecting_call(callee, signature, args, Site::new(SiteKind::Statepoint, 0, 0))
    }

    /// Calls a function that never collects and never walks the stack, so the call has no record.
    pub fn call_leaf(&mut self, callee: Value, signature: &Signature, args: &[Value]) -> Result<Vec<Value>> {
        self.start_in_block("call_leaf")?;
        self.make_call(callee, signature, args, None)
    }

    /// Ends the block, gives up the frame and jumps to a function with the same results.
    ///
    /// Compiling fails where the convention does not allow that. C's does unless the callee needs more stack for its
    /// arguments, and `cc 18` (`tailcc`) always does. No argument may point to a local.
    pub fn tail_call(&mut self, callee: Value, signature: &Signature, args: &[Value]) -> Result<()> {
        self.start_in_block("tail_call")?;
        let own = self.body.params[self.body.signature.results.range()].iter().map(|result| result.ty);
        let is_alike = own.eq(signature.results.iter().map(|&ty| self.ty(ty)));
        require!(self, is_alike, "the callee's results are not those of this function");
        let results = self.make_call(callee, signature, args, None)?;
        self.latest_call().tail = Tail::Must;
        let results = List::append(&mut self.body.values, results.iter().map(|result| result.0));
        self.terminate(Inst::new(Op::Ret, ir::Type::VOID, &[], self.at).with_list(results), []);
        Ok(())
    }

    /// A call that is a statepoint of this id, whose record also says where the `state` is.
    pub fn statepoint(
        &mut self,
        id: u64,
        callee: Value,
        signature: &Signature,
        args: &[Value],
        state: &[Value],
    ) -> Result<Vec<Value>> {
        self.start_in_block("statepoint")?;
        let site = self.site(SiteKind::Statepoint, id, 0, state)?;
        self.make_collecting_call(callee, signature, args, site)
    }

    /// Records where some values are here. The next `shadow` bytes of code may be overwritten.
    pub fn stack_map(&mut self, id: u64, shadow: u32, live: &[Value]) -> Result<()> {
        self.start_in_block("stack_map")?;
        let site = self.site(SiteKind::StackMap, id, shadow, live)?;
        let null = self.constant(Type::Pointer, 0);
        self.make_call(null, &Signature::new(&[], &[]), &[], Some(site)).map(drop)
    }

    /// A call in exactly `bytes` bytes, which [`Jit::repatch`](crate::jit::Jit::repatch) can redirect.
    ///
    /// The callee is a constant, null or the address of a symbol. It must not collect.
    pub fn patch_point(
        &mut self,
        id: u64,
        bytes: u32,
        callee: Value,
        signature: &Signature,
        args: &[Value],
        live: &[Value],
    ) -> Result<Vec<Value>> {
        self.start_in_block("patch_point")?;
        let site = self.site(SiteKind::PatchPoint, id, bytes, live)?;
        self.make_call(callee, signature, args, Some(site))
    }
}
