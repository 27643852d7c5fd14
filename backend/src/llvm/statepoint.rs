//! Stack maps, patch points and statepoints, as calls with a [`Site`].
//!
//! Their arguments are taken from the front, until only those of the real call are left:
//!
//! ```text
//! stackmap    id, bytes, live...
//! patchpoint  id, bytes, callee, count, arguments..., live...
//! statepoint  id, bytes, callee, count, flags, arguments..., 0, 0
//! ```

use super::arguments::Arguments;
use super::call::Head;
use super::pending::{Projection, Token, TokenUse, Tokens};
use super::reader::{BodyReader, Outcome, one};
use super::types::Ty;
use crate::error::{Fault, Result, fail};
use crate::ir::site::{Site, SiteKind};
use crate::ir::{BlockId, Function, Inst, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The id that LLVM gives a call that has only a `"deopt"` bundle.
const DEOPT_ID: u64 = 0xabcd_ef0f;

/// Both flags that LLVM defines for a statepoint: a transition of the collector, and deopt state that is live in.
const ALL_FLAGS: u64 = 0b11;

impl Arguments {
    /// The site of a plain call that has a `"deopt"` bundle.
    pub fn deopt_site(&mut self) -> Option<Site> {
        let live = self.deopt.take()?;
        let id = self.attributes.statepoint_id.unwrap_or(DEOPT_ID);
        let bytes = self.attributes.patch_bytes.unwrap_or(0);
        Some(Site { live, ..Site::new(SiteKind::Statepoint, id, bytes) })
    }
}

impl BodyReader<'_, '_> {
    /// Reads the rest of a call to `llvm.experimental.NAME`, if that is one of this family.
    pub(super) fn site(&mut self, name: &str, head: Head) -> Option<Outcome> {
        let make: fn(&mut Self, Head, &mut Arguments) -> Outcome = match name {
            "stackmap" => Self::stack_map,
            "patchpoint" | "patchpoint.void" => Self::patch_point,
            "gc.statepoint" => Self::statepoint,
            "gc.relocate" => Self::gc_relocate,
            "gc.result" => Self::gc_result,
            "deoptimize" | "deoptimize.isVoid" => Self::deoptimize,
            _ => return None,
        };
        let mut arguments = Arguments::default();
        Some(self.read_arguments(&mut arguments).and_then(|()| make(self, head.plain(), &mut arguments)))
    }

    /// A new value of the type `token`. It is only a key in `Tokens::meanings`.
    pub(super) fn token(&mut self, meaning: Token) -> Outcome {
        let value = self.new_value(Op::Undef, Type::I1);
        self.tokens.meanings.insert(value, meaning);
        one(Ty::TOKEN, value)
    }

    /// Takes the first argument, which is no aggregate.
    fn take_scalar(&self, arguments: &mut Arguments) -> Result<Value> {
        if arguments.declared.first().is_none_or(|first| first.ty.single().is_none()) {
            fail!(self.at, "this call has too few arguments");
        }
        arguments.declared.remove(0);
        Ok(arguments.values.remove(0))
    }

    /// Takes the first argument, which is a constant up to `most`.
    fn take_number(&self, arguments: &mut Arguments, most: u64) -> Result<u64> {
        let value = self.take_scalar(arguments)?;
        match self.function.as_const(value).map(|number| self.function.ty(value).unsigned(number)) {
            Some(number) if number <= most => Ok(number),
            _ => fail!(self.at, "an id, a size, a count or the flags of this call must be a constant within bounds"),
        }
    }

    /// Takes the id and the bytes.
    fn take_site(&self, kind: SiteKind, arguments: &mut Arguments) -> Result<Site> {
        let id = self.take_number(arguments, u64::MAX)?;
        let bytes = self.take_number(arguments, Site::MAX_BYTES.into())?;
        Ok(Site::new(kind, id, bytes as u32))
    }

    /// Takes the callee and the count of its arguments. So many `others` stand between the count and those.
    fn take_callee(&self, arguments: &mut Arguments, others: usize) -> Result<(Value, u64)> {
        let callee = self.take_scalar(arguments)?;
        let most = arguments.declared.len().saturating_sub(1 + others);
        let count = self.take_number(arguments, most as u64)?;
        if self.function.ty(callee) != self.pointer_int() {
            return Err(self.wrong_types());
        }
        Ok((callee, count))
    }

    fn wrong_types(&self) -> Fault {
        Fault::new(self.at, "this call has the wrong types for its intrinsic")
    }

    /// Leaves the first `count` arguments, and gives the values of the others.
    fn split_off(&self, arguments: &mut Arguments, count: u64) -> Vec<Value> {
        arguments.declared.truncate(count as usize);
        let kept: u64 = arguments.declared.iter().map(|argument| self.parser.types.leaf_count(argument.ty)).sum();
        arguments.values.drain(kept as usize..).collect()
    }

    fn stack_map(&mut self, head: Head, arguments: &mut Arguments) -> Outcome {
        let mut site = self.take_site(SiteKind::StackMap, arguments)?;
        if head.result != Ty::Void {
            return Err(self.wrong_types());
        }
        site.live = self.split_off(arguments, 0);
        let null = self.function.constant(self.pointer_int(), 0);
        self.finish_call(null, head, arguments, Some(site))
    }

    fn patch_point(&mut self, head: Head, arguments: &mut Arguments) -> Outcome {
        let mut site = self.take_site(SiteKind::PatchPoint, arguments)?;
        let (callee, count) = self.take_callee(arguments, 0)?;
        site.live = self.split_off(arguments, count);
        self.finish_call(callee, head, arguments, Some(site))
    }

    fn statepoint(&mut self, mut head: Head, arguments: &mut Arguments) -> Outcome {
        let mut site = self.take_site(SiteKind::Statepoint, arguments)?;
        let element_type = arguments.declared.first().and_then(|callee| callee.attributes.element_type);
        let (callee, count) = self.take_callee(arguments, 1)?;
        site.flags = self.take_number(arguments, ALL_FLAGS)? as u32;
        self.split_off(arguments, count);

        // The real call has the type in the callee's `elementtype(...)`.
        let Some(parenthesis) = element_type.filter(|_| head.result == Ty::TOKEN) else {
            fail!(self.at, "a statepoint gives a `token`, and its callee has an `elementtype`")
        };
        let resume = self.parser.jump(parenthesis + 1);
        self.function_type(&mut head)?;
        self.parser.lex = resume;

        let gc_live = arguments.gc_live.take().unwrap_or_default();
        site.live = arguments.deopt.take().unwrap_or_default();
        site.allocas = gc_live.iter().copied().filter(|&value| self.function.insts[value].op == Op::Slot).collect();
        self.tokens.deopt_pointers.push((self.function.sites.len(), std::mem::take(&mut arguments.deopt_pointers)));
        let call = self.function.insts.next_id();
        self.finish_call(callee, head, arguments, Some(site))?;
        self.tokens.live.insert(call, gc_live);
        self.token(Token::Statepoint(call))
    }

    /// The runtime never comes back from it, so the result that the source goes on to return is undefined.
    fn deoptimize(&mut self, head: Head, arguments: &mut Arguments) -> Outcome {
        let callee = self.runtime_symbol("__llvm_deoptimize");
        let Some(site) = arguments.deopt_site() else {
            fail!(self.at, "`llvm.experimental.deoptimize` needs a \"deopt\" bundle")
        };
        self.finish_call(callee, Head { result: Ty::Void, ..head }, arguments, Some(site))?;
        self.emit(Op::Trap, Type::VOID, &[]);
        Ok((head.result, self.new_values(Op::Undef, head.result)?))
    }

    fn gc_result(&mut self, head: Head, arguments: &mut Arguments) -> Outcome {
        let token = self.take_scalar(arguments)?;
        let leaves = self.new_values(Op::Undef, head.result)?;
        for (index, &placeholder) in (0..).zip(&leaves) {
            self.tokens.uses.push(TokenUse { placeholder, token, projection: Projection::Result(index) });
        }
        Ok((head.result, leaves))
    }

    fn gc_relocate(&mut self, head: Head, arguments: &mut Arguments) -> Outcome {
        let token = self.take_scalar(arguments)?;
        let leaves = self.new_values(Op::Undef, head.result)?;
        for &placeholder in &leaves {
            let base = self.take_number(arguments, u32::MAX.into())? as usize;
            let derived = self.take_number(arguments, u32::MAX.into())? as usize;
            let projection = Projection::Relocation { base, derived };
            self.tokens.uses.push(TokenUse { placeholder, token, projection });
        }
        Ok((head.result, leaves))
    }

    /// Makes each `gc.result` and `gc.relocate` another name for something that its statepoint defines.
    pub(super) fn connect_tokens(&mut self) -> Result<()> {
        let Tokens { meanings, live, uses, deopt_pointers } = std::mem::take(&mut self.tokens);
        let function = &mut self.function;
        let invokers = sole_invokers(function, &live);
        let mut relocated = FxHashMap::default();
        for TokenUse { placeholder, token, projection } in uses {
            let Inst { ty, at, .. } = function.insts[placeholder];
            let call = match meanings.get(&function.resolve(token)) {
                Some(&Token::Statepoint(call)) => call,
                Some(Token::Pad(block)) => match invokers.get(block) {
                    Some(&Some(call)) => call,
                    _ => fail!(at, "exactly one statepoint must unwind to this landing pad"),
                },
                // The token is undefined, and so the value stays.
                None => continue,
            };
            let value = match projection {
                Projection::Result(leaf) => result_of(function, call, leaf),
                Projection::Relocation { base, derived } => {
                    let pair = live[&call].get(base).copied().zip(live[&call].get(derived).copied());
                    pair.and_then(|pair| relocate(function, &mut relocated, call, pair, at))
                }
            };
            let Some(value) = value.filter(|&value| function.ty(value) == ty) else {
                fail!(at, "its statepoint has no such value, or not of this type")
            };
            function.insts[placeholder] = Inst::new(Op::Alias, ty, &[value], at);
        }
        for (site, pointers) in deopt_pointers {
            add_own_bases(function, site, &pointers);
        }
        Ok(())
    }
}

/// Makes each of the pointers that a site does not relocate yet a pair with itself, as its own base.
///
/// A runtime reads deopt state after it has collected, and its collector looks only at the pairs.
fn add_own_bases(function: &mut Function, site: usize, pointers: &[Value]) {
    if pointers.is_empty() {
        return;
    }
    let mut seen: FxHashSet<_> = function.sites[site].pairs.iter().map(|pair| function.resolve(pair.1)).collect();
    for &pointer in pointers {
        let pointer = function.resolve(pointer);
        if seen.insert(pointer) {
            function.sites[site].pairs.push((pointer, pointer));
        }
    }
}

/// The statepoint that unwinds to each landing pad, or `None` if several do.
fn sole_invokers(function: &Function, statepoints: &FxHashMap<Value, Vec<Value>>) -> FxHashMap<BlockId, Option<Value>> {
    let mut invokers = FxHashMap::default();
    for &call in statepoints.keys() {
        if let Some(unwind) = function.calls[function.insts[call].imm as usize].unwind {
            invokers.entry(function.edges[unwind].to).and_modify(|only| *only = None).or_insert(Some(call));
        }
    }
    invokers
}

/// One leaf of a call's result. They are the values that follow the call's own.
fn result_of(function: &Function, call: Value, leaf: u32) -> Option<Value> {
    let results = function.calls[function.insts[call].imm as usize].signature.results;
    ((leaf as usize) < results.len()).then_some(Value(call.0 + 1 + leaf))
}

/// Records a base and a derived pointer at a statepoint, and gives what the latter is after it.
///
/// `relocated` has that value by call and pointer, so that a pointer which is relocated twice gets only one.
fn relocate(
    function: &mut Function,
    relocated: &mut FxHashMap<(Value, Value), Value>,
    call: Value,
    (base, derived): (Value, Value),
    at: u32,
) -> Option<Value> {
    let site = function.calls[function.insts[call].imm as usize].site?;
    let base = function.resolve(base);
    let derived = function.resolve(derived);
    function.sites[site as usize].pairs.push((base, derived));
    Some(*relocated.entry((call, derived)).or_insert_with(|| function.relocate(site, derived, at)))
}
