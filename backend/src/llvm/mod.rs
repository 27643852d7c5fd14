//! The reader of LLVM 22's textual IR.
//!
//! A quick scan finds the top-level entities. Everything but the bodies of functions is then read
//! at once; each body is read by whichever worker compiles it, so bodies never change the module.

mod arithmetic;
mod atomic;
mod attributes;
mod body;
mod call;
mod constant;
mod debug;
mod exception;
mod globals;
mod instruction;
mod intrinsic;
mod layout;
mod lexer;
mod math;
mod members;
mod memory;
mod outline;
mod phi;
mod statepoint;
mod terminator;
mod types;

use crate::error::Result;
use crate::ir::module::{GlobalId, Module};
use crate::tables::Tables;
use attributes::{FunctionAttributes, ParamAttributes};
pub(crate) use body::BodyReader;
use layout::DataLayout;
use lexer::Lexer;
pub(crate) use outline::Outline;
use rustc_hash::FxHashMap;
use types::Types;

/// What every reader of one module needs, and none changes.
pub(crate) struct Source<'s> {
    text: &'s [u8],
    target: &'s Tables,
    outline: Outline<'s>,
    layout: DataLayout,
    attribute_groups: FxHashMap<u64, FunctionAttributes>,
}

/// What a declaration adds to the calls of a function.
#[derive(Clone, Default)]
struct Callee {
    attributes: FunctionAttributes,
    /// The result first. Empty if none has attributes that matter.
    params: Vec<ParamAttributes>,
}

/// A module whose functions are not read yet.
pub(crate) struct Unit<'s> {
    source: Source<'s>,
    pub module: Module<'s>,
    callees: tablesmith_mc::id::IdVec<GlobalId, Callee>,
    /// The functions to compile, with the range of each in the text.
    pub bodies: Vec<Body>,
}

/// A function that is still text.
pub(crate) struct Body {
    pub id: GlobalId,
    /// From its `define` to its closing brace.
    pub range: std::ops::Range<u32>,
}

/// Reads types, constants and attributes, wherever they stand.
struct Parser<'s, 'u> {
    lex: Lexer<'s>,
    source: &'u Source<'s>,
    types: Types<'s>,
    depth: u32,
    /// That of the latest header.
    personality: Option<GlobalId>,
}

impl<'s, 'u> Parser<'s, 'u> {
    fn new(source: &'u Source<'s>) -> Self {
        Self { lex: Lexer::new(source.text, 0), source, types: Types::default(), depth: 0, personality: None }
    }

    /// Reads a part of a type or a constant, whose nesting is limited.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        const MAX_NESTING: u32 = 256;
        if self.depth >= MAX_NESTING {
            return Err(self.lex.fault(format!("types and constants nest more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads items with commas between them, and then `close`.
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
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
