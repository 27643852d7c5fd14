//! Attributes of functions and parameters, and calling conventions.

use super::Parser;
use super::lexer::{lossy, small_number};
use super::types::{Shape, Ty};
use crate::error::{Fault, Result, fail};
use crate::ir::{Extension, FramePointer, Param};

/// String attributes that ask for other code than a function would get.
const REFUSED: [&str; 10] = [
    "fentry-call",
    "function-instrument",
    "instrument-function-entry-inlined",
    "instrument-function-exit-inlined",
    "interrupt",
    "no_caller_saved_registers",
    "patchable-function-entry",
    "split-stack",
    "use-soft-float",
    "zero-call-used-regs",
];

#[derive(Clone, Copy, Default)]
pub(super) struct FunctionAttributes {
    pub frame_pointer: FramePointer,
    pub optimize_size: bool,
    pub unwind_table: bool,
    pub no_unwind: bool,
    pub returns_twice: bool,
    pub cold: bool,
    pub no_tail_calls: bool,
    pub force_realign: bool,
    pub probes: bool,
    pub probe_interval: Option<u32>,
    /// The size of the smallest local that makes the stack protector guard the function.
    pub protects_from: Option<u64>,
    pub statepoint_id: Option<u64>,
    pub patch_bytes: Option<u32>,
    /// Entries of `"target-features"` that change how wide vectors, and how floats, are passed.
    wide_vectors: Option<&'static str>,
    soft_floats: Option<&'static str>,
    /// An attribute that a definition cannot be compiled with, and where it stands.
    pub unsupported: Option<(&'static str, u32)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ParamAttributes {
    pub extension: Extension,
    /// The size and the alignment of its type.
    by_value: Option<(u32, u32)>,
    pub align: Option<u32>,
    stack_align: Option<u32>,
    struct_return: bool,
    nest: bool,
    /// Where the parenthesis after `elementtype` stands.
    pub element_type: Option<u32>,
}

impl ParamAttributes {
    pub fn affects_calls(&self) -> bool {
        *self != Self { align: self.align, element_type: self.element_type, ..Self::default() }
    }
}

impl FunctionAttributes {
    pub fn merge(&mut self, other: &Self) {
        self.frame_pointer =
            if other.frame_pointer == FramePointer::IfNeeded { self.frame_pointer } else { other.frame_pointer };
        self.optimize_size |= other.optimize_size;
        self.unwind_table |= other.unwind_table;
        self.no_unwind |= other.no_unwind;
        self.returns_twice |= other.returns_twice;
        self.cold |= other.cold;
        self.no_tail_calls |= other.no_tail_calls;
        self.force_realign |= other.force_realign;
        self.probes |= other.probes;
        self.probe_interval = other.probe_interval.or(self.probe_interval);
        self.protects_from = other.protects_from.or(self.protects_from);
        self.statepoint_id = other.statepoint_id.or(self.statepoint_id);
        self.patch_bytes = other.patch_bytes.or(self.patch_bytes);
        self.unsupported = other.unsupported.or(self.unsupported);
        self.wide_vectors = other.wide_vectors.or(self.wide_vectors);
        self.soft_floats = other.soft_floats.or(self.soft_floats);
    }

    /// Refuses parameters that C would pass in another way under the function's features.
    #[inline]
    pub fn check_features(&self, params: &[Param], at: u32) -> Result<()> {
        for Param { ty, .. } in params.iter().filter(|_| self.wide_vectors.or(self.soft_floats).is_some()) {
            let wide = self.wide_vectors.filter(|_| ty.is_vector() && ty.bits() > 128);
            if let Some(feature) = wide.or(self.soft_floats.filter(|_| !ty.is_int())) {
                fail!(at, "the feature `{feature}` changes how a `{ty}` is passed, which is not supported");
            }
        }
        Ok(())
    }
}

impl<'s> Parser<'s, '_> {
    #[inline]
    pub fn param_attributes(&mut self) -> Result<ParamAttributes> {
        let mut found = ParamAttributes::default();
        while self.lex.peek().is_ascii_lowercase() || self.lex.peek() == b'"' {
            let before = self.lex;
            match self.lex.word() {
                b"noundef" | b"nonnull" | b"noalias" | b"readonly" | b"writeonly" | b"readnone" | b"nocapture"
                | b"nofree" | b"returned" | b"immarg" | b"writable" | b"dead_on_unwind" | b"allocptr"
                | b"allocalign" | b"noext" => {}
                b"dereferenceable"
                | b"dereferenceable_or_null"
                | b"captures"
                | b"range"
                | b"initializes"
                | b"nofpclass"
                | b"dead_on_return"
                | b"byref" => self.skip_parentheses()?,
                b"elementtype" => {
                    found.element_type = Some(self.lex.at());
                    self.skip_parentheses()?;
                }
                b"align" => found.align = Some(self.parenthesized_alignment()?),
                b"alignstack" => found.stack_align = Some(self.parenthesized_alignment()?),
                b"signext" => found.extension = Extension::Sign,
                b"zeroext" => found.extension = Extension::Zero,
                b"nest" => found.nest = true,
                b"sret" => found.struct_return = self.skip_parentheses().map(|()| true)?,
                b"byval" => {
                    self.lex.expect(b'(')?;
                    let ty = self.sized_type()?;
                    let size = Some(self.size_of(ty)).filter(|&size| size < 1 << 24);
                    let size =
                        size.ok_or_else(|| before.fault("an argument of 16 MiB or more cannot be passed by value"))?;
                    found.by_value = Some((size as u32, self.align_of(ty)));
                    self.lex.expect(b')')?;
                }
                word @ (b"inreg" | b"inalloca" | b"preallocated" | b"swiftself" | b"swiftasync" | b"swifterror") => {
                    fail!(before.at(), "the attribute `{}` is not supported", lossy(word))
                }
                b"" => drop(self.string_attribute()?),
                _ => {
                    self.lex = before;
                    break;
                }
            }
        }
        Ok(found)
    }

    pub fn skip_parentheses(&mut self) -> Result<()> {
        if self.lex.peek() == b'(' { self.lex.skip() } else { Ok(()) }
    }

    fn parenthesized_alignment(&mut self) -> Result<u32> {
        let open = self.lex.eat(b'(');
        let align = self.lex.alignment()?;
        if open { self.lex.expect(b')').map(|()| align) } else { Ok(align) }
    }

    fn string_attribute(&mut self) -> Result<(&'s [u8], &'s [u8])> {
        Ok((self.lex.string()?, if self.lex.eat(b'=') { self.lex.string()? } else { b"" }))
    }

    /// Reads attributes up to something that is none. Within a group, every word is one.
    pub fn function_attributes(&mut self, found: &mut FunctionAttributes, in_group: bool) -> Result<()> {
        loop {
            let before = self.lex;
            let mut refuse = |name| found.unsupported = Some((name, before.at()));
            if self.lex.peek() == b'#' && self.lex.rest().get(1).is_some_and(u8::is_ascii_digit) {
                self.lex.advance(1);
                found.merge(&self.source.attribute_groups.get(&self.lex.number()?).copied().unwrap_or_default());
                continue;
            }
            if self.lex.peek() == b'"' {
                match self.string_attribute()? {
                    (b"frame-pointer", b"all") => found.frame_pointer = FramePointer::Always,
                    (b"frame-pointer", b"non-leaf" | b"non-leaf-no-reserve" | b"reserved") => {
                        found.frame_pointer = FramePointer::NonLeaf
                    }
                    (b"target-features", features) => {
                        let has =
                            |wanted: &&str| features.split(|&byte| byte == b',').any(|each| each == wanted.as_bytes());
                        found.wide_vectors = self.source.target.wide_vector_features.iter().copied().find(has);
                        found.soft_floats = self.source.target.soft_float_features.iter().copied().find(has);
                    }
                    (b"probe-stack", _) => found.probes = true,
                    (b"stack-probe-size", size) => {
                        found.probe_interval = small_number(size).map(|size| size.min(1 << 30) as u32)
                    }
                    (b"statepoint-id", id) => found.statepoint_id = small_number(id),
                    (b"statepoint-num-patch-bytes", bytes) => {
                        found.patch_bytes = small_number(bytes).map(|bytes| bytes.min(1 << 20) as u32)
                    }
                    (b"disable-tail-calls", b"true") => found.no_tail_calls = true,
                    (b"stackrealign", _) => found.force_realign = true,
                    (_, b"false" | b"skip" | b"xray-never" | b"0") => {}
                    (name, _) if let Some(name) = REFUSED.iter().find(|each| each.as_bytes() == name) => refuse(name),
                    // The label of the next block.
                    _ if self.lex.peek() == b':' => self.lex = before,
                    _ => {}
                }
                if self.lex.at() == before.at() {
                    return Ok(());
                }
                continue;
            }
            let word = self.lex.word();
            match word {
                _ if self.lex.peek() == b':' => self.lex = before,
                b"nounwind" => found.no_unwind = true,
                b"uwtable" => found.unwind_table = true,
                b"optsize" | b"minsize" => found.optimize_size = true,
                b"returns_twice" => found.returns_twice = true,
                b"cold" | b"noreturn" => found.cold = true,
                b"alignstack" => found.force_realign = true,
                b"naked" => refuse("naked"),
                b"ssp" => found.protects_from = Some(8),
                b"sspstrong" => found.protects_from = Some(1),
                b"sspreq" => found.protects_from = Some(0),
                b"safestack" => refuse("safestack"),
                b"shadowcallstack" => refuse("shadowcallstack"),
                b"allockind"
                | b"allocsize"
                | b"alwaysinline"
                | b"builtin"
                | b"convergent"
                | b"hot"
                | b"inlinehint"
                | b"memory"
                | b"mustprogress"
                | b"nobuiltin"
                | b"nocallback"
                | b"noduplicate"
                | b"nofree"
                | b"noimplicitfloat"
                | b"noinline"
                | b"nomerge"
                | b"nonlazybind"
                | b"norecurse"
                | b"noredzone"
                | b"nosync"
                | b"null_pointer_is_valid"
                | b"optnone"
                | b"readnone"
                | b"readonly"
                | b"speculatable"
                | b"strictfp"
                | b"willreturn"
                | b"writeonly" => {}
                _ if !in_group => self.lex = before,
                _ => {}
            }
            if self.lex.at() == before.at() {
                return Ok(());
            }
            self.skip_parentheses()?;
            if in_group && self.lex.eat(b'=') {
                self.lex.skip()?;
            }
        }
    }

    /// Reads a calling convention if one stands here, and finds it in the target.
    pub fn convention(&mut self) -> Result<Result<usize>> {
        let (at, word, conventions) = (self.lex.at(), self.lex.peek_word(), self.source.target.conventions);
        let number = match word.strip_prefix(b"cc").and_then(small_number) {
            Some(number) => Some(number),
            None if word == b"cc" => {
                self.lex.advance(2);
                small_number(self.lex.peek_word())
            }
            None if word.ends_with(b"cc") => None,
            None => return Ok(Ok(0)),
        };
        self.lex.word();
        let found =
            conventions.iter().position(|each| number == Some(each.number.into()) || each.keyword.as_bytes() == word);
        Ok(found.ok_or_else(|| {
            let spell =
                |keyword: &str, number| if keyword.is_empty() { format!("cc {number}") } else { keyword.to_owned() };
            let name = number.map_or(lossy(word).into_owned(), |number| format!("cc {number}"));
            let known: Vec<_> = conventions.iter().map(|each| spell(each.keyword, each.number)).collect();
            Fault::new(at, format!("this target has no calling convention `{name}`"))
                .help(format!("it has {}", known.join(", ")))
        }))
    }

    /// Appends one parameter of a signature for each leaf of `ty`.
    pub fn add_params(
        &self,
        ty: Ty,
        attributes: ParamAttributes,
        template: Param,
        params: &mut Vec<Param>,
    ) -> Result<()> {
        let leaves = self.leaves(ty, self.lex.at())?;
        if attributes.by_value.is_some() && ty != Ty::Pointer(self.source.target.pointer) {
            fail!(self.lex.at(), "only a pointer can be `byval`");
        }
        let is_array =
            matches!(self.shape(ty), Some(Shape::Array(..))) && leaves.iter().all(|leaf| leaf.0 == leaves[0].0);
        for (index, &(leaf, offset)) in leaves.iter().enumerate() {
            let by_value_align = attributes.by_value.map(|(_, align)| attributes.align.unwrap_or(align));
            params.push(Param {
                ty: leaf,
                extension: attributes.extension,
                by_value: attributes.by_value.map(|(size, _)| size),
                align: attributes
                    .stack_align
                    .filter(|_| index == 0)
                    .or(by_value_align)
                    .unwrap_or_else(|| self.align_of(Ty::Value(leaf))),
                struct_return: attributes.struct_return,
                nest: attributes.nest,
                elements: if is_array && index == 0 { leaves.len() as u32 } else { 1 },
                offset: offset as u32,
                ..template
            });
        }
        Ok(())
    }
}
