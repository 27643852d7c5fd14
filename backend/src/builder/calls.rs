//! Calls, stack maps and patch points, and the references that calls relocate.

use super::{Function, Result, Signature, Type, Value};
use crate::ir::site::{Site, SiteKind};
use crate::ir::{self, Call, Extension, Inst, Op, Param};
use tablesmith_mc::id::List;

impl Function<'_> {
    pub(super) fn signature(&mut self, signature: &Signature) -> Result<ir::Signature> {
        let (target, named) = (self.module.target, signature.named.unwrap_or(usize::MAX));
        let convention = target.tables.conventions.iter().position(|each| each.number == signature.convention);
        self.require(convention.is_some(), || {
            format!("this target has no calling convention `cc {}`", signature.convention)
        })?;
        let mut offset = 0;
        let mut param = |(position, ty): (usize, &Type)| {
            let (ty, unnamed) = (ty.on(target), position >= named);
            // As C extends them: `int` and `unsigned` alike by the sign, where a convention does at all.
            let extension = if ty.bits() < 32 {
                Extension::Zero
            } else if ty == ir::Type::I32 {
                Extension::Sign
            } else {
                Extension::Any
            };
            offset += 8;
            Param { extension, unnamed, offset: offset - 8, position: position as u32, ..Param::new(ty) }
        };
        let results = List::append(
            &mut self.body.params,
            signature.results.iter().map(|ty| Param { unnamed: false, ..param((0, ty)) }),
        );
        let params = List::append(&mut self.body.params, signature.params.iter().enumerate().map(param));
        Ok(ir::Signature { convention: convention.unwrap_or(0), params, results, variadic: signature.named.is_some() })
    }

    fn site(&self, kind: SiteKind, id: u64, bytes: u32, live: &[Value]) -> Result<Option<Site>> {
        self.require(bytes <= Site::MAX_BYTES, || format!("it has at most {} bytes", Site::MAX_BYTES))?;
        let live = live.iter().map(|&value| self.own(value).map(|(value, _)| value)).collect::<Result<_>>()?;
        Ok(Some(Site { live, ..Site::new(kind, id, bytes) }))
    }

    fn make_call(
        &mut self,
        callee: Value,
        signature: &Signature,
        args: &[Value],
        site: Option<Site>,
    ) -> Result<Vec<Value>> {
        let types: Vec<_> = signature.params.iter().map(|&ty| self.ty(ty)).collect();
        let (callee, args, lowered) =
            (self.typed(callee, self.ty(Type::Pointer))?, self.list(args, &types)?, self.signature(signature)?);
        self.append(Inst::new(Op::Call, ir::Type::VOID, &[callee], self.at).with_imm(self.body.calls.len() as i64))?;
        let site = site.map(|site| List::append(&mut self.body.sites, [site]).start);
        self.body.calls.push(Call { signature: lowered, args, site, ..Call::default() });
        signature.results.iter().map(|&ty| self.append(Inst::new(Op::Result, self.ty(ty), &[], self.at))).collect()
    }

    /// Calls a function, and gives its results.
    ///
    /// If the function has marked any reference, this is a statepoint of id 0: it records the
    /// references that are live after it, and they then have whatever values a collector left there.
    pub fn call(&mut self, callee: Value, signature: &Signature, args: &[Value]) -> Result<Vec<Value>> {
        self.start("call");
        let index = self.body.calls.len();
        self.make_call(callee, signature, args, None).inspect(|_| self.references.collecting.push(index))
    }

    /// Calls a function that never collects, so that no reference is recorded.
    pub fn call_leaf(&mut self, callee: Value, signature: &Signature, args: &[Value]) -> Result<Vec<Value>> {
        self.start("call_leaf");
        self.make_call(callee, signature, args, None)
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
        self.start("statepoint");
        let (index, site) = (self.body.calls.len(), self.site(SiteKind::Statepoint, id, 0, state)?);
        self.make_call(callee, signature, args, site).inspect(|_| self.references.collecting.push(index))
    }

    /// Records where some values are here. The next `shadow` bytes of code may be overwritten.
    pub fn stack_map(&mut self, id: u64, shadow: u32, live: &[Value]) -> Result<()> {
        self.start("stack_map");
        let (site, null) = (self.site(SiteKind::StackMap, id, shadow, live)?, self.constant(Type::Pointer, 0));
        self.make_call(null, &Signature::new(&[], &[]), &[], site).map(drop)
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
        self.start("patch_point");
        self.make_call(callee, signature, args, self.site(SiteKind::PatchPoint, id, bytes, live)?)
    }

    /// Says that a value points to an object that a collector may move, or is null.
    ///
    /// Parameters of blocks that are given references must be marked too.
    pub fn mark_reference(&mut self, value: Value) -> Result<()> {
        self.mark_derived(value, value)
    }

    /// Says that a value points into the object of the reference `base`, and moves with it.
    pub fn mark_derived(&mut self, value: Value, base: Value) -> Result<()> {
        self.start("mark");
        let (value, base) = (self.typed(value, self.ty(Type::Pointer))?, self.typed(base, self.ty(Type::Pointer))?);
        if !self.body.insts[value].floating && !self.body.insts[base].floating {
            let base = *self.references.bases.entry(base).or_insert(base);
            self.references.bases.insert(value, base);
        }
        Ok(())
    }
}
