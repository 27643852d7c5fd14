//! The metadata that is attached to instructions and to globals.
//!
//! `debug.rs` comes back to the text for `!dbg` and `!DIAssignID`. A kind that is not named here is harmless:
//! docs/limits.md gives the reasons for those that LLVM knows.

use super::lexer::{Lexer, lossy};
use super::parser::Parser;
use super::reader::BodyReader;
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::module::{Global, GlobalId};
use crate::ir::{EdgeId, Type};

impl<'s> Parser<'s, '_> {
    /// Reads one `!kind !node` of a function or a variable, and says whether one stood here.
    pub fn global_attachment(&mut self, global: &mut Global<'_>) -> Result<bool> {
        let at = self.lex.at();
        let mut ahead = self.lex;
        if ahead.peek() != b'!' {
            return Ok(false);
        }
        // `!name = ...` is the next entity instead.
        let Some(kind) = ahead.name(b'!').ok().filter(|_| ahead.peek() == b'!') else { return Ok(false) };
        self.lex = ahead;
        self.lex.skip_metadata()?;
        match kind {
            // Its value is at no fixed distance from the code.
            b"absolute_symbol" => global.dso_local = false,
            b"associated" => global.associated = self.within_tuple(ahead, Self::associated)?,
            b"func_sanitize" => global.type_words = Some(self.within_tuple(ahead, Self::type_words)?),
            b"exclude" | b"kcfi_type" | b"pcsections" => fail!(at, "the metadata `!{}` is not supported", lossy(kind)),
            _ => {}
        }
        Ok(true)
    }

    /// Reads the members of the tuple that stands or is named at `node`, and comes back.
    fn within_tuple<T>(&mut self, mut node: Lexer<'s>, read: fn(&mut Self) -> Result<T>) -> Result<T> {
        if node.is_at_numbered(b'!') {
            let start = node;
            let defined = node.node_number()?.and_then(|number| self.source.outline.metadata.get(number));
            node = Lexer::new(self.source.text, defined.ok_or_else(|| start.fault("this node is not defined"))?);
        }
        node.eat_word("distinct");
        node.expect(b'!')?;
        node.expect(b'{')?;
        let back = std::mem::replace(&mut self.lex, node);
        let members = read(self);
        self.lex = back;
        members
    }

    /// The optimiser leaves `null` in the place of a global that it has dropped.
    fn associated(&mut self) -> Result<Option<GlobalId>> {
        if self.lex.peek() == b'}' || self.lex.eat_word("null") {
            return Ok(None);
        }
        let ty = self.ty()?;
        Ok(self.scalar(ty)?.plus)
    }

    fn type_words(&mut self) -> Result<[u32; 2]> {
        let mut words = [0; 2];
        for (word, end) in words.iter_mut().zip(*b",}") {
            self.lex.expect_word("i32")?;
            *word = self.scalar(Ty::Value(Type::I32))?.words[0] as u32;
            self.lex.expect(end)?;
        }
        Ok(words)
    }
}

/// Refuses a kind of an instruction's metadata that cannot be honoured. Says whether it is the one that has weights.
#[inline]
pub(super) fn screen_kind(kind: &[u8], at: u32) -> Result<bool> {
    if kind == b"pcsections" {
        fail!(at, "the metadata `!pcsections` is not supported");
    }
    Ok(kind == b"prof")
}

impl BodyReader<'_, '_> {
    /// Passes the metadata after an instruction. Returns the number of its `!prof`.
    #[inline]
    pub(super) fn attachments(&mut self) -> Result<Option<u64>> {
        let lex = &mut self.parser.lex;
        let mut profile = None;
        while lex.eat(b',') {
            let at = lex.at();
            let is_profile = screen_kind(lex.name(b'!')?, at)?;
            if lex.is_at_numbered(b'!') {
                let node = lex.node_number()?;
                if is_profile {
                    profile = node;
                }
            } else {
                lex.skip_metadata()?;
            }
        }
        Ok(profile)
    }

    /// Applies `!{!"branch_weights", i32 A, i32 B, ...}` to the ways of a branch. Anything else is only a lost hint.
    pub(super) fn weigh(&mut self, ways: &[EdgeId], profile: u64) {
        let Some(node) = self.unit.source.outline.metadata.get(profile) else { return };
        let mut lex = Lexer::new(self.unit.source.text, node);
        if !(lex.eat(b'!') && lex.eat(b'{') && lex.name(b'!').is_ok_and(|kind| kind == b"branch_weights")) {
            return;
        }
        let mut ways = ways.iter();
        while lex.eat(b',') {
            if !lex.eat_word("i32") {
                // Such as `!"expected"`.
                _ = lex.skip_metadata();
                continue;
            }
            // A weight is unsigned, though a large one is spelt as a negative `i32`.
            let weight = lossy(lex.word()).parse::<i64>().map(|weight| weight as u32);
            if let Some(&edge) = ways.next()
                && let Ok(weight) = weight
            {
                self.add_weight(edge, weight);
            }
        }
    }

    /// Several ways may share an edge, and an edge of weight 0 is one that nothing is known about.
    pub(super) fn add_weight(&mut self, edge: EdgeId, weight: u32) {
        self.function.edges[edge].weight += weight.max(1) as f32;
    }
}
