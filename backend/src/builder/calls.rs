//! Calls, stack maps and patch points, and the references that calls relocate.

use super::function::Function;
use super::module::Result;
use super::words::{Signature, Type, Value};
use crate::ir::site::{Site, SiteKind};
use crate::ir::{self, Call, Extension, Inst, Op, Param};
use tablesmith_mc::id::List;

/// How far apart results lie if they are returned in memory, as the members of a struct: no [`Type`] has more bytes.
const PARAM_STRIDE: u32 = 8;

/// As C extends an integer: `int` and `unsigned` alike by the sign, where a convention does at all.
fn extension(ty: ir::Type) -> Extension {
    match ty {
        ir::Type::I32 => Extension::Sign,
        _ if ty.bits() < 32 => Extension::Zero,
        _ => Extension::Any,
    }
}

impl Function<'_> {
    /// Adds a signature's results and parameters to the function's pool.
    pub(super) fn signature(&mut self, signature: &Signature) -> Result<ir::Signature> {
        let target = self.module.target;
        let convention = target.tables.conventions.iter().position(|each| each.number == signature.convention);
        self.require(convention.is_some(), || {
            format!("this target has no calling convention `cc {}`", signature.convention)
        })?;
        let mut next_offset = 0;
        let mut lower = |ty: Type| {
            let ty = ty.on(target);
            let offset = next_offset;
            next_offset += PARAM_STRIDE;
            Param { extension: extension(ty), offset, ..Param::new(ty) }
        };
        // All results have the position 0, as the members of one struct would.
        let results = List::append(&mut self.body.params, signature.results.iter().map(|&ty| lower(ty)));
        let params = signature.params.iter().enumerate().map(|(position, &ty)| {
            let unnamed = signature.named.is_some_and(|named| position >= named);
            Param { unnamed, position: position as u32, ..lower(ty) }
        });
        let params = List::append(&mut self.body.params, params);
        Ok(ir::Signature { convention: convention.unwrap_or(0), params, results, variadic: signature.named.is_some() })
    }

    /// What makes a call leave a record in the stack maps.
    fn site(&self, kind: SiteKind, id: u64, bytes: u32, live: &[Value]) -> Result<Site> {
        self.require(bytes <= Site::MAX_BYTES, || format!("it has at most {} bytes", Site::MAX_BYTES))?;
        let live = live.iter().map(|&value| self.own(value).map(|(value, _)| value)).collect::<Result<_>>()?;
        Ok(Site { live, ..Site::new(kind, id, bytes) })
    }

    /// Appends a call, and an instruction for each of its results.
    fn make_call(
        &mut self,
        callee: Value,
        signature: &Signature,
        args: &[Value],
        site: Option<Site>,
    ) -> Result<Vec<Value>> {
        let types: Vec<_> = signature.params.iter().map(|&ty| self.ty(ty)).collect();
        let callee = self.typed(callee, self.ty(Type::Pointer))?;
        let args = self.list(args, &types)?;
        let lowered = self.signature(signature)?;
        self.append(Inst::new(Op::Call, ir::Type::VOID, &[callee], self.at).with_imm(self.body.calls.len() as i64))?;
        let site = site.map(|site| List::append(&mut self.body.sites, [site]).start);
        self.body.calls.push(Call { signature: lowered, args, site, ..Call::default() });
        signature.results.iter().map(|&ty| self.append(Inst::new(Op::Result, self.ty(ty), &[], self.at))).collect()
    }

    /// Appends a call during which objects may move.
    fn make_collecting_call(
        &mut self,
        callee: Value,
        signature: &Signature,
        args: &[Value],
        site: Option<Site>,
    ) -> Result<Vec<Value>> {
        let index = self.body.calls.len();
        let results = self.make_call(callee, signature, args, site)?;
        self.references.collecting.push(index);
        Ok(results)
    }

    /// Calls a function, and gives its results.
    ///
    /// If the function has marked any reference, this is a statepoint of id 0: it records the
    /// references that are live after it, and they then have whatever values a collector left there.
    pub fn call(&mut self, callee: Value, signature: &Signature, args: &[Value]) -> Result<Vec<Value>> {
        self.start("call");
        self.make_collecting_call(callee, signature, args, None)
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
        let site = self.site(SiteKind::Statepoint, id, 0, state)?;
        self.make_collecting_call(callee, signature, args, Some(site))
    }

    /// Records where some values are here. The next `shadow` bytes of code may be overwritten.
    pub fn stack_map(&mut self, id: u64, shadow: u32, live: &[Value]) -> Result<()> {
        self.start("stack_map");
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
        self.start("patch_point");
        let site = self.site(SiteKind::PatchPoint, id, bytes, live)?;
        self.make_call(callee, signature, args, Some(site))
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
        let value = self.typed(value, self.ty(Type::Pointer))?;
        let base = self.typed(base, self.ty(Type::Pointer))?;
        // A constant, a symbol or a local never moves.
        if !self.body.insts[value].floating && !self.body.insts[base].floating {
            // If `base` is itself derived, its own base is the object.
            let base = *self.references.bases.entry(base).or_insert(base);
            self.references.bases.insert(value, base);
        }
        Ok(())
    }
}
