//! Stack maps, patch points and statepoints, as calls with a [`Site`].

use super::body::BodyReader;
use super::call::{Arguments, Head};
use super::instruction::{Outcome, one};
use super::lexer::Lexer;
use super::types::Ty;
use crate::error::{Fault, Result, fail};
use crate::ir::site::{Site, SiteKind};
use crate::ir::{BlockId, Inst, Op, Tail, Type, Value};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
pub(super) enum Token {
    /// The value of a call.
    Statepoint(Value),
    Pad(BlockId),
}

enum Projection {
    /// Which leaf of the result.
    Result(u32),
    /// Where the base and the derived pointer are in `gc-live`.
    Relocation(usize, usize),
}

/// A token may be used before the text defines it, so its users wait until the body is read.
#[derive(Default)]
pub(super) struct Tokens {
    meanings: FxHashMap<Value, Token>,
    /// The `gc-live` bundle of each statepoint.
    live: FxHashMap<Value, Vec<Value>>,
    /// A placeholder, and the token that it comes from.
    waiting: Vec<(Value, Value, Projection)>,
}

/// The id that LLVM gives a call that has only a `"deopt"` bundle.
const DEOPT_ID: u64 = 0xabcd_ef0f;

impl Arguments {
    /// The site of a plain call that has a `"deopt"` bundle.
    pub fn deopt_site(&mut self) -> Option<Site> {
        let (id, bytes) = (self.attributes.statepoint_id.unwrap_or(DEOPT_ID), self.attributes.patch_bytes.unwrap_or(0));
        self.deopt.take().map(|live| Site { live, ..Site::new(SiteKind::Statepoint, id, bytes) })
    }
}

impl BodyReader<'_, '_> {
    pub(super) fn token(&mut self, meaning: Token) -> Outcome {
        let value = self.function.insts.add(Inst::new(Op::Undef, Type::I1, &[], self.at));
        self.tokens.meanings.insert(value, meaning);
        one(Ty::TOKEN, value)
    }

    /// Takes the first argument, which is a constant up to `most`.
    fn take_number(&self, arguments: &mut Arguments, most: u64) -> Result<u64> {
        let value = self.take_scalar(arguments)?;
        let number = self
            .function
            .as_const(value)
            .map(|number| self.function.ty(value).unsigned(number))
            .filter(|&number| number <= most);
        number.ok_or_else(|| {
            Fault::new(self.at, "an id, a size, a count or the flags of this call must be a constant within bounds")
        })
    }

    fn take_scalar(&self, arguments: &mut Arguments) -> Result<Value> {
        match arguments.types.first() {
            Some((Ty::Value(_) | Ty::Pointer(_), _)) => Ok((arguments.types.remove(0), arguments.values.remove(0)).1),
            _ => fail!(self.at, "this call has too few arguments"),
        }
    }

    /// Leaves the first `count` arguments, and gives the values of the others.
    fn split_off(&self, arguments: &mut Arguments, count: u64) -> Vec<Value> {
        arguments.types.truncate(count as usize);
        let kept: u64 = arguments.types.iter().map(|(ty, _)| self.parser.leaf_count(*ty)).sum();
        arguments.values.drain(kept as usize..).collect()
    }

    /// Reads the rest of a call to `llvm.experimental.NAME`, if that is one of this family.
    pub(super) fn site(&mut self, name: &str, mut head: Head) -> Option<Outcome> {
        let kind = match name {
            "stackmap" => SiteKind::StackMap,
            "patchpoint" | "patchpoint.void" => SiteKind::PatchPoint,
            "gc.statepoint" => SiteKind::Statepoint,
            "gc.relocate" | "gc.result" => return Some(self.projection(head.result, name == "gc.relocate")),
            "deoptimize" | "deoptimize.isVoid" => return Some(self.deoptimize(head)),
            _ => return None,
        };
        (head.tail, head.variadic) = (Tail::Never, false);
        Some(self.arguments(false).and_then(|arguments| self.site_call(kind, head, arguments)))
    }

    fn site_call(&mut self, kind: SiteKind, mut head: Head, mut arguments: Arguments) -> Outcome {
        let mut site = Site::new(
            kind,
            self.take_number(&mut arguments, u64::MAX)?,
            self.take_number(&mut arguments, Site::MAX_BYTES.into())? as u32,
        );
        let (pointer, function_type) = (
            self.unit.source.target.pointer,
            arguments.types.first().and_then(|(_, attributes)| attributes.element_type),
        );
        let callee = if kind == SiteKind::StackMap {
            self.function.constant(pointer, 0)
        } else {
            self.take_scalar(&mut arguments)?
        };
        let most = arguments.types.len().saturating_sub(if kind == SiteKind::Statepoint { 2 } else { 1 });
        let count = if kind == SiteKind::StackMap { 0 } else { self.take_number(&mut arguments, most as u64)? };
        if self.function.ty(callee) != pointer || head.result != Ty::Void && kind == SiteKind::StackMap {
            fail!(self.at, "this call has the wrong types for its intrinsic");
        }
        if kind != SiteKind::Statepoint {
            site.live = self.split_off(&mut arguments, count);
            return self.finish_call(callee, head, arguments, Some(site));
        }
        site.flags = self.take_number(&mut arguments, 3)? as u32;
        self.split_off(&mut arguments, count);
        let Some(at) = function_type.filter(|_| head.result == Ty::TOKEN) else {
            fail!(self.at, "a statepoint gives a `token`, and its callee has an `elementtype`")
        };
        let resume = std::mem::replace(&mut self.parser.lex, Lexer::new(self.unit.source.text, at + 1));
        self.function_type(&mut head)?;
        (self.parser.lex, site.live) = (resume, arguments.deopt.take().unwrap_or_default());
        let (live, call) = (arguments.gc_live.take().unwrap_or_default(), self.function.insts.next_id());
        site.allocas = live.iter().copied().filter(|&value| self.function.insts[value].op == Op::Slot).collect();
        self.finish_call(callee, head, arguments, Some(site))?;
        self.tokens.live.insert(call, live);
        self.token(Token::Statepoint(call))
    }

    fn deoptimize(&mut self, head: Head) -> Outcome {
        let (mut arguments, callee) = (self.arguments(false)?, self.runtime_symbol("__llvm_deoptimize"));
        let site = arguments
            .deopt_site()
            .ok_or_else(|| Fault::new(self.at, "`llvm.experimental.deoptimize` needs a \"deopt\" bundle"))?;
        self.finish_call(
            callee,
            Head { result: Ty::Void, variadic: false, tail: Tail::Never, ..head },
            arguments,
            Some(site),
        )?;
        self.emit(Op::Trap, Type::VOID, &[]);
        Ok((head.result, self.new_values(Op::Undef, head.result)?))
    }

    fn projection(&mut self, ty: Ty, relocates: bool) -> Outcome {
        let mut arguments = self.arguments(false)?;
        let (token, leaves) = (self.take_scalar(&mut arguments)?, self.new_values(Op::Undef, ty)?);
        for (index, &leaf) in (0..).zip(&leaves) {
            let mut place = || self.take_number(&mut arguments, u32::MAX.into()).map(|place| place as usize);
            let projection =
                if relocates { Projection::Relocation(place()?, place()?) } else { Projection::Result(index) };
            self.tokens.waiting.push((leaf, token, projection));
        }
        Ok((ty, leaves))
    }

    /// Makes each `gc.result` and `gc.relocate` another name for something that its statepoint defines.
    pub(super) fn connect_tokens(&mut self) -> Result<()> {
        let (Tokens { meanings, live, waiting }, function) = (std::mem::take(&mut self.tokens), &mut self.function);
        let mut invokers = FxHashMap::default();
        for (&call, unwind) in
            live.keys().filter_map(|call| Some((call, function.calls[function.insts[*call].imm as usize].unwind?)))
        {
            invokers.entry(function.edges[unwind].to).and_modify(|only| *only = None).or_insert(Some(call));
        }
        let mut relocated = FxHashMap::default();
        for (placeholder, token, projection) in waiting {
            let Inst { ty, at, .. } = function.insts[placeholder];
            let call = match meanings.get(&function.resolve(token)) {
                Some(&Token::Statepoint(call)) => call,
                Some(Token::Pad(block)) => invokers
                    .get(block)
                    .copied()
                    .flatten()
                    .ok_or_else(|| Fault::new(at, "exactly one statepoint must unwind to this landing pad"))?,
                None => continue,
            };
            let crate::ir::Call { signature, site, .. } = function.calls[function.insts[call].imm as usize];
            let value = match projection {
                Projection::Result(leaf) => {
                    Some(Value(call.0 + 1 + leaf)).filter(|_| (leaf as usize) < signature.results.len())
                }
                Projection::Relocation(base, derived) => {
                    live[&call].get(base).zip(live[&call].get(derived)).zip(site).map(|((&base, &derived), site)| {
                        let (base, derived) = (function.resolve(base), function.resolve(derived));
                        function.sites[site as usize].pairs.push((base, derived));
                        *relocated.entry((call, derived)).or_insert_with(|| function.relocate(site, derived, at))
                    })
                }
            };
            let value = value
                .filter(|&value| function.ty(value) == ty)
                .ok_or_else(|| Fault::new(at, "its statepoint has no such value, or not of this type"))?;
            function.insts[placeholder] = Inst::new(Op::Alias, ty, &[value], at);
        }
        Ok(())
    }
}
