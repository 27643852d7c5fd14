//! The attributes of functions and calls: which are honoured, which are harmless, and which are refused.
//!
//! A refusal is only noted here. It counts once a definition has the attribute, since a declaration's asks nothing
//! of this module.

use super::attributes::FunctionAttributes;
use super::lexer::small_number;
use super::parser::Parser;
use crate::error::Result;
use crate::ir::FramePointer;
use crate::ir::site::Site;
use rustc_hash::FxHashMap;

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

/// Values with which a string attribute asks for nothing.
const TURNED_OFF: [&[u8]; 4] = [b"false", b"skip", b"xray-never", b"0"];

/// Under plain `ssp`, a local of so many bytes is guarded. It is LLVM's default for `stack-protector-buffer-size`.
const PROTECTED_BUFFER: u64 = 8;

/// A longer interval between probes is cut to this, so that it fits 32 bits. To probe more often is safe.
const MAX_PROBE_INTERVAL: u64 = 1 << 30;

/// Where attributes stand, which decides what an unknown word is.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// After a header or a call: it starts whatever comes next.
    Inline,
    /// Between the braces of a group: it is an attribute too.
    Group,
}

/// Attributes that no code here depends on: most are promises to the optimiser, or orders for it.
fn is_harmless(word: &[u8]) -> bool {
    matches!(
        word,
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
            | b"writeonly"
    )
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
        b"ssp" => found.protects_from = Some(PROTECTED_BUFFER),
        b"sspstrong" => found.protects_from = Some(1),
        b"sspreq" => found.protects_from = Some(0),
        b"naked" => found.unsupported = Some(("naked", at)),
        b"safestack" => found.unsupported = Some(("safestack", at)),
        b"shadowcallstack" => found.unsupported = Some(("shadowcallstack", at)),
        _ => return is_harmless(word),
    }
    true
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
            let (name, value) = self.string_attribute()?;
            if !self.note_string(found, name, value, before.at()) && self.lex.peek() == b':' {
                self.lex = before;
                return Ok(false);
            }
            return Ok(true);
        }
        let word = self.lex.word();
        let may_be_one = !word.is_empty() && self.lex.peek() != b':';
        if !(may_be_one && (note_keyword(found, word, before.at()) || context == Context::Group)) {
            self.lex = before;
            return Ok(false);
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

    /// Notes an attribute that is a string, and says whether it is a known one.
    fn note_string(&self, found: &mut FunctionAttributes, name: &[u8], value: &[u8], at: u32) -> bool {
        let at_most = |most: u64| small_number(value).map(|number| number.min(most) as u32);
        match (name, value) {
            (b"frame-pointer", b"all") => found.frame_pointer = FramePointer::Always,
            (b"frame-pointer", b"non-leaf" | b"non-leaf-no-reserve" | b"reserved") => {
                found.frame_pointer = FramePointer::NonLeaf
            }
            (b"target-features", features) => {
                let has = |wanted: &&str| features.split(|&byte| byte == b',').any(|each| each == wanted.as_bytes());
                found.wide_vectors = self.source.target.wide_vector_features.iter().copied().find(has);
                found.soft_floats = self.source.target.soft_float_features.iter().copied().find(has);
            }
            (b"probe-stack", _) => found.probes = true,
            (b"stack-probe-size", _) => found.probe_interval = at_most(MAX_PROBE_INTERVAL),
            (b"statepoint-id", _) => found.statepoint_id = small_number(value),
            (b"statepoint-num-patch-bytes", _) => found.patch_bytes = at_most(Site::MAX_BYTES.into()),
            (b"disable-tail-calls", b"true") => found.no_tail_calls = true,
            (b"stackrealign", _) => found.force_realign = true,
            _ if TURNED_OFF.contains(&value) => {}
            _ => match REFUSED.into_iter().find(|refused| refused.as_bytes() == name) {
                Some(refused) => found.unsupported = Some((refused, at)),
                None => return false,
            },
        }
        true
    }
}
