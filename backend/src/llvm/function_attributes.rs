//! The attributes of functions and calls: which are honoured, which are harmless, and which are refused.
//!
//! A refusal is only noted here. It counts once a definition has the attribute, since a declaration's asks nothing
//! of this module, unless it changes how the function is called.
//!
//! The words are a closed list. A string that is not named here, or by the description, is harmless: docs/limits.md
//! gives the reasons for those that LLVM knows.

use super::attributes::{CallAttributes, DataKind, FunctionAttributes, Protector};
use super::lexer::small_number;
use super::parser::Parser;
use super::requests::{Features, Unmet, answer, is_on};
use crate::error::Result;
use crate::ir::FramePointer;
use crate::ir::site::Site;
use crate::tables::Answer;
use rustc_hash::FxHashMap;
use std::num::NonZeroU32;

/// A longer interval between probes is cut to this, so that it fits 32 bits. To probe more often is safe.
pub(super) const MAX_PROBE_INTERVAL: u64 = 1 << 30;

/// Where attributes stand, which decides what an unknown word is.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// After a header or a call: it starts whatever comes next.
    Inline,
    /// Between the braces of a group: it is an attribute too.
    Group,
}

/// A `"name"="value"`, and where each half stands.
struct StringAttribute<'s> {
    name: &'s [u8],
    value: &'s [u8],
    at: u32,
    value_at: u32,
}

/// Attributes that no code here depends on.
#[rustfmt::skip]
fn is_harmless(word: &[u8]) -> bool {
    matches!(word,
        // Promises to the optimiser.
        b"allockind" | b"allocsize" | b"argmemonly" | b"convergent" | b"hot" | b"inaccessiblemem_or_argmemonly"
        | b"inaccessiblememonly" | b"memory" | b"mustprogress" | b"nocallback" | b"nocreateundeforpoison"
        | b"nodivergencesource" | b"nofree" | b"norecurse" | b"nosync" | b"readnone" | b"readonly" | b"speculatable"
        | b"vscale_range" | b"willreturn" | b"writeonly"
        // Orders for the optimiser.
        | b"alwaysinline" | b"builtin" | b"coro_elide_safe" | b"coro_only_destroy_when_complete" | b"inlinehint"
        | b"jumptable" | b"nobuiltin" | b"noduplicate" | b"noinline" | b"null_pointer_is_valid" | b"optdebug"
        | b"optforfuzzing" | b"presplitcoroutine" | b"strictfp"
        // Orders for passes that instrument the IR, which have run.
        | b"disable_sanitizer_instrumentation" | b"noprofile" | b"nosanitize_bounds" | b"nosanitize_coverage"
        | b"sanitize_address" | b"sanitize_alloc_token" | b"sanitize_hwaddress" | b"sanitize_memory"
        | b"sanitize_numerical_stability" | b"sanitize_realtime" | b"sanitize_realtime_blocking" | b"sanitize_thread"
        | b"sanitize_type" | b"skipprofile"
        // It forbids what no code here does.
        | b"noredzone")
}

/// Notes an attribute that is a word, and says whether it is a known one.
fn note_keyword(found: &mut FunctionAttributes, word: &[u8], at: u32) -> bool {
    match word {
        b"nounwind" => found.no_unwind = true,
        b"uwtable" => found.unwind_table = true,
        b"optsize" | b"minsize" => found.optimize_size = true,
        b"returns_twice" => found.returns_twice = true,
        b"cold" | b"noreturn" => found.cold = true,
        b"alignstack" => found.force_realign = true,
        b"noimplicitfloat" => found.no_implicit_float = true,
        b"naked" => found.is_naked = true,
        b"optnone" => found.is_unoptimized = true,
        b"nomerge" => found.no_merge = true,
        b"nocf_check" => found.safeguards.is_unchecked = true,
        b"nonlazybind" => found.binds_eagerly = true,
        b"ssp" => found.protector = found.protector.max(Protector::Buffers),
        b"sspstrong" => found.protector = found.protector.max(Protector::Locals),
        b"sspreq" => found.protector = Protector::All,
        b"fn_ret_thunk_extern"
        | b"hybrid_patchable"
        | b"safestack"
        | b"sanitize_memtag"
        | b"shadowcallstack"
        | b"speculative_load_hardening" => found.refused = Some(Unmet { at, reason: "" }),
        b"preallocated" => refuse_with_calls(found, Unmet { at, reason: "" }),
        _ => return is_harmless(word),
    }
    true
}

fn refuse_with_calls(found: &mut FunctionAttributes, unmet: Unmet) {
    found.refused = Some(unmet);
    found.refused_in_calls = Some(unmet);
}

impl<'s> Parser<'s, '_> {
    /// Reads every `attributes #N = { ... }` of the module.
    pub fn attribute_groups(&mut self) -> Result<FxHashMap<u64, FunctionAttributes>> {
        let mut groups = FxHashMap::default();
        for &at in &self.source.outline.attribute_groups {
            self.jump(at);
            self.lex.expect(b'#')?;
            let number = self.lex.number()?;
            self.lex.expect(b'=')?;
            self.lex.expect(b'{')?;
            let mut attributes = FunctionAttributes::default();
            while self.function_attribute(&mut attributes, Context::Group)? {}
            self.lex.expect(b'}')?;
            groups.insert(number, attributes);
        }
        Ok(groups)
    }

    /// Reads the attributes after a header or a call, up to something that is none.
    pub fn function_attributes(&mut self, found: &mut FunctionAttributes) -> Result<()> {
        while self.function_attribute(found, Context::Inline)? {}
        Ok(())
    }

    /// The same after a call, where there is seldom more than the number of one group.
    #[inline]
    pub fn call_attributes(&mut self, found: &mut CallAttributes) -> Result<()> {
        let mut text = self.lex.glance();
        let mut group = None;
        if text.eat(b"#")
            && let Some(number) = text.number()
        {
            group = self.source.attribute_groups.get(&number.into());
            text = text.after_blanks();
        }
        let is_end = text.peek() == b',' || text.is_at_instruction();
        if !is_end || group.is_none() && self.lex.peek() == b'#' {
            return self.spelt_call_attributes(found);
        }
        if let Some(group) = group {
            found.merge(&group.of_call());
            self.lex.resume(text);
        }
        Ok(())
    }

    fn spelt_call_attributes(&mut self, found: &mut CallAttributes) -> Result<()> {
        let mut all = FunctionAttributes::default();
        self.function_attributes(&mut all)?;
        found.merge(&all.of_call());
        Ok(())
    }

    /// Reads one attribute or the number of a group, and says whether one stood here.
    fn function_attribute(&mut self, found: &mut FunctionAttributes, context: Context) -> Result<bool> {
        let before = self.lex;
        if self.lex.is_at_numbered(b'#') {
            self.lex.advance(1);
            if let Some(group) = self.source.attribute_groups.get(&self.lex.number()?) {
                found.merge(group);
            }
            return Ok(true);
        }
        // A string or a word before a colon is the label of the next block.
        if self.lex.peek() == b'"' {
            let name = self.lex.string()?;
            if self.lex.peek() == b':' {
                self.lex = before;
                return Ok(false);
            }
            let has_value = self.lex.eat(b'=');
            let value_at = self.lex.at();
            let value = if has_value { self.lex.string()? } else { b"" };
            self.note_string(found, StringAttribute { name, value, at: before.at(), value_at });
            return Ok(true);
        }
        let word = self.lex.word();
        if word.is_empty() || self.lex.peek() == b':' {
            self.lex = before;
            return Ok(false);
        }
        if !note_keyword(found, word, before.at()) {
            if context == Context::Inline {
                self.lex = before;
                return Ok(false);
            }
            found.refused = Some(Unmet { at: before.at(), reason: "it is not known in a group of attributes" });
        }
        if word == b"alignstack" {
            self.lex.eat(b'=');
            found.stack_align = Some(self.parenthesized_alignment()?);
            return Ok(true);
        }
        self.lex.skip_parentheses()?;
        if context == Context::Group && self.lex.eat(b'=') {
            self.lex.skip()?;
        }
        Ok(true)
    }

    /// Reads `"name"="value"`. Without the second part, the value is empty.
    pub fn string_attribute(&mut self) -> Result<(&'s [u8], &'s [u8])> {
        let name = self.lex.string()?;
        let value = if self.lex.eat(b'=') { self.lex.string()? } else { b"" };
        Ok((name, value))
    }

    fn note_string(&mut self, found: &mut FunctionAttributes, attribute: StringAttribute<'s>) {
        let StringAttribute { name, value, at, value_at } = attribute;
        let target = self.source.target;
        let at_most = |most: u64| small_number(value).map(|number| number.min(most) as u32);
        let refused = Some(Unmet { at, reason: "" });
        let mut section = |kind: DataKind| {
            found.sections[kind as usize] = NonZeroU32::new(value_at).filter(|_| !value.is_empty());
        };
        match name {
            b"bss-section" => section(DataKind::Zeros),
            b"data-section" => section(DataKind::Writable),
            b"rodata-section" => section(DataKind::Constant),
            b"relro-section" => section(DataKind::Relocated),
            b"frame-pointer" => match value {
                b"all" => found.frame_pointer = FramePointer::Always,
                b"non-leaf-no-reserve" => found.frame_pointer = FramePointer::NonLeaf,
                b"non-leaf" | b"reserved" => {
                    found.frame_pointer = FramePointer::NonLeaf;
                    found.reserves_frame_pointer = true;
                }
                _ => {}
            },
            b"target-features" if !value.is_empty() => found.features = Some(self.features(value, value_at)),
            b"target-cpu" => {
                found.processor = Some(target.processor(value).unwrap_or(target.features));
                let mut processors = target.wide_vector_processors.iter().copied();
                found.wide_vector_processor = processors.find(|processor| processor.as_bytes() == value);
            }
            b"probe-stack" => found.probes = true,
            b"stack-probe-size" => found.probe_interval = at_most(MAX_PROBE_INTERVAL),
            b"stack-protector-buffer-size" => found.buffer_size = at_most(u32::MAX.into()),
            b"statepoint-id" => found.statepoint_id = small_number(value),
            b"statepoint-num-patch-bytes" => found.patch_bytes = at_most(Site::MAX_BYTES.into()),
            b"stackrealign" => found.force_realign = true,
            b"dontcall-error" => found.error_if_called = Some(at),
            b"dontcall-warn" => found.warning_if_called = Some(at),
            b"trap-func-name" if !value.is_empty() => found.trap_function = Some(at),
            b"interrupt" if target.interrupt_convention().is_some() => {
                // The value stands between quotes.
                let start = value_at + u32::from(!value.is_empty());
                found.interrupt = Some([start, start + value.len() as u32]);
            }
            b"xray-instruction-threshold" => found.refused = refused,
            _ if !is_on(value) => {}
            b"disable-tail-calls" => found.no_tail_calls = value == b"true",
            b"no-jump-tables" => found.no_jump_tables = true,
            // A target may say that its floats are soft anyway, or that any function can handle an interrupt.
            b"use-soft-float" | b"interrupt" if answer(target, name, value).is_none() => {
                let reason = "if the target's code meets it anyway, a `HarmlessRequest` in `Target.Requests` says so";
                found.refused = Some(Unmet { at, reason });
            }
            b"function-instrument"
            | b"mnop-mcount"
            | b"mrecord-mcount"
            | b"no_caller_saved_registers"
            | b"patchable-function"
            | b"split-stack" => found.refused = refused,
            b"no_callee_saved_registers" => refuse_with_calls(found, Unmet { at, reason: "" }),
            _ => {
                if let Err(reason) = found.safeguards.note(target, name, value, value_at) {
                    found.refused = Some(Unmet { at, reason });
                }
            }
        }
        match answer(target, name, value) {
            // The processor that a callee is made for is nothing to its caller.
            Some(Answer::Refused(reason)) if name == b"target-cpu" => found.refused = Some(Unmet { at, reason }),
            Some(Answer::Refused(reason)) => refuse_with_calls(found, Unmet { at, reason }),
            Some(Answer::Warned(reason)) => found.warned = Some(Unmet { at, reason }),
            _ => {}
        }
    }

    /// Most groups of a module have the same features, and the list may be long. So the latest is remembered.
    fn features(&mut self, list: &'s [u8], at: u32) -> Features {
        if self.latest_features.0 != list {
            self.latest_features = (list, Features::parse(self.source.target, list, at));
        }
        let mut features = self.latest_features.1;
        features.at = at;
        features
    }
}
