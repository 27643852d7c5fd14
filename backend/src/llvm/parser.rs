//! The state of whatever reads types, constants and attributes. Its methods are in the files of those.

use super::attributes::FunctionAttributes;
use super::bitcode::Bitcode;
use super::layout::DataLayout;
use super::lexer::Lexer;
use super::outline::Outline;
use super::requests::{Features, Warnings};
use super::types::{Ty, Types};
use crate::error::Result;
use crate::ir::Type;
use crate::tables::Tables;
use rustc_hash::FxHashMap;

/// Types and constants are read by recursion, so this bounds the stack that a worker needs.
const MAX_NESTING: u32 = 256;

/// What every reader of one module needs, and none changes.
pub(super) struct Source<'s> {
    pub text: &'s [u8],
    /// The bitcode that the text is spelt from, which has its bodies and its constants.
    pub bitcode: Option<&'s Bitcode<'s>>,
    pub target: &'s Tables,
    pub outline: Outline<'s>,
    pub layout: DataLayout,
    /// By the number after `#`.
    pub attribute_groups: FxHashMap<u64, FunctionAttributes>,
}

/// Reads types, constants and attributes, wherever they stand.
pub(super) struct Parser<'s, 'u> {
    pub lex: Lexer<'s>,
    pub source: &'u Source<'s>,
    /// The body at hand and the place of its first byte, if the source's text lacks it.
    pub fetched: Option<(&'s [u8], u32)>,
    /// The target's integer for a pointer.
    pub pointer: Type,
    pub types: Types<'u>,
    /// Each parser works out for itself the named types that it meets, so workers share nothing that changes.
    /// They are known by where their definitions stand.
    pub named_types: FxHashMap<u32, Ty>,
    /// The latest `"target-features"`, and what it says.
    pub latest_features: (&'s [u8], Features),
    /// Only those of the parser that reads the module are shown.
    pub warnings: Warnings,
    /// The types of bitcode that it has met, by their numbers.
    pub stored_types: Vec<Option<Ty>>,
    /// How many more parts of bitcode's constants it may visit.
    pub parts_left: u64,
    depth: u32,
}

impl<'s, 'u> Parser<'s, 'u> {
    pub fn new(source: &'u Source<'s>) -> Self {
        Self {
            lex: Lexer::new(source.text, 0),
            source,
            fetched: None,
            pointer: source.target.pointer,
            types: Types::new(&source.layout),
            named_types: FxHashMap::default(),
            latest_features: (b"", Features::default()),
            warnings: Warnings::default(),
            stored_types: Vec::new(),
            parts_left: source.bitcode.map_or(0, Bitcode::most_parts),
            depth: 0,
        }
    }

    /// A lexer at a place of the text, or of the body at hand.
    pub fn lexer_at(&self, at: u32) -> Lexer<'s> {
        match self.fetched {
            Some((body, base)) if at >= base => Lexer::within(body, base, at),
            _ => Lexer::new(self.source.text, at),
        }
    }

    /// Goes on at another place, and gives the one to come back to.
    pub fn jump(&mut self, at: u32) -> Lexer<'s> {
        let there = self.lexer_at(at);
        std::mem::replace(&mut self.lex, there)
    }

    /// Exchanges the types that two parsers of one text have met.
    pub fn swap_types(&mut self, other: &mut Parser<'_, '_>) {
        self.types.swap(&mut other.types);
        std::mem::swap(&mut self.named_types, &mut other.named_types);
    }

    /// The type `ptr`.
    #[inline]
    pub fn pointer_type(&self) -> Ty {
        Ty::Pointer(self.pointer)
    }

    /// Reads a part of a type or a constant, whose nesting is limited.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.lex.fault(format!("types and constants nest more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads items with commas between them, and then `close`.
    pub fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.lex.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.lex.eat(b',') {
                return self.lex.expect(close);
            }
        }
    }
}
