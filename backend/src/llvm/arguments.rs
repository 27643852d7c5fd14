//! The arguments of a call, and the attributes and bundles after them.

use super::attributes::{CallAttributes, ParamAttributes};
use super::lexer::{Lexer, lossy, unescape};
use super::reader::BodyReader;
use super::types::Ty;
use crate::error::{Result, fail};
use crate::ir::Value;
use smallvec::SmallVec;

/// The address space of the pointers that a collector moves, in each of LLVM's strategies that has statepoints.
pub(super) const COLLECTED_SPACE: u64 = 1;

/// The address space that the type of a pointer, or of a vector of them, names here. A `Ty` does not keep it.
fn address_space(mut lex: Lexer<'_>) -> Option<u64> {
    if lex.eat(b'<') {
        lex.number().ok()?;
        lex.expect_word("x").ok()?;
    }
    if lex.eat_word("ptr") && lex.eat_word("addrspace") && lex.eat(b'(') { lex.number().ok() } else { None }
}

/// What the text says about one argument, besides its value.
#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub ty: Ty,
    pub attributes: ParamAttributes,
}

/// All that a call says after its callee. It is large, so it is filled in place and lent.
#[derive(Default)]
pub(super) struct Arguments {
    pub declared: SmallVec<[Argument; 6]>,
    /// The leaves of them all.
    pub values: SmallVec<[Value; 8]>,
    pub attributes: CallAttributes,
    /// The `"deopt"` bundle.
    pub deopt: Option<Vec<Value>>,
    /// Those of its values that a collector may move.
    pub deopt_pointers: Vec<Value>,
    /// The `"gc-live"` bundle.
    pub gc_live: Option<Vec<Value>>,
    /// For each `metadata` argument its string, or that of its first member. It is empty where there is none.
    pub metadata: Vec<Vec<u8>>,
}

impl Arguments {
    /// `collected` are those of the bundle's values that a collector may move.
    pub fn add_bundle(&mut self, name: &[u8], values: Vec<Value>, collected: Vec<Value>, at: u32) -> Result<()> {
        match name {
            b"deopt" => {
                self.deopt = Some(values);
                self.deopt_pointers.extend(collected);
            }
            b"gc-live" => self.gc_live = Some(values),
            b"gc-transition" => {}
            _ => fail!(at, "the operand bundle \"{}\" is not supported", lossy(name)),
        }
        Ok(())
    }
}

impl BodyReader<'_, '_> {
    /// Reads from the opening parenthesis to the end of the call.
    pub(super) fn read_arguments(&mut self, arguments: &mut Arguments) -> Result<()> {
        if self.unit.source.bitcode.is_some() {
            return self.decode_arguments(arguments);
        }
        self.parser.lex.expect(b'(')?;
        self.straight_arguments(arguments);
        let mut is_first = arguments.declared.is_empty();
        while !self.parser.lex.eat(b')') {
            if !std::mem::take(&mut is_first) {
                self.parser.lex.expect(b',')?;
            }
            // A `musttail` call hands on the function's own, whether or not it says so.
            if self.parser.lex.peek() == b'.' {
                self.parser.lex.expect_word("...")?;
                continue;
            }
            if self.parser.lex.eat_word("metadata") {
                arguments.metadata.push(self.metadata_string().unwrap_or_default());
                self.parser.lex.skip_metadata()?;
                continue;
            }
            let ty = self.parser.sized_type()?;
            arguments.declared.push(Argument { ty, attributes: self.parser.param_attributes()? });
            match ty {
                Ty::Aggregate(_) => arguments.values.extend(self.operands(ty)?),
                _ => arguments.values.push(self.operand(ty)?),
            }
        }
        self.parser.call_attributes(&mut arguments.attributes)?;
        if self.parser.lex.eat(b'[') {
            self.bundle(arguments)?;
            while self.parser.lex.eat(b',') {
                self.bundle(arguments)?;
            }
            self.parser.lex.expect(b']')?;
        }
        Ok(())
    }

    /// The string that stands here as metadata, or first in the node that does.
    fn metadata_string(&self) -> Option<Vec<u8>> {
        let mut lex = self.parser.lex;
        if lex.is_at_numbered(b'!') {
            let source = &self.unit.source;
            lex = Lexer::new(source.text, source.outline.metadata.get(lex.node_number().ok()??)?);
        }
        lex.expect(b'!').ok()?;
        if lex.eat(b'{') {
            lex.expect(b'!').ok()?;
        }
        Some(unescape(lex.string().ok()?).into_owned())
    }

    /// Passes the same text, for a call that makes no code. So it may have any bundles.
    pub(super) fn skip_arguments(&mut self) -> Result<()> {
        if self.unit.source.bitcode.is_some() {
            return Ok(());
        }
        self.parser.lex.skip_parentheses()?;
        self.parser.call_attributes(&mut CallAttributes::default())?;
        if self.parser.lex.peek() == b'[' { self.parser.lex.skip() } else { Ok(()) }
    }

    /// Reads one `"name"(...)`.
    fn bundle(&mut self, arguments: &mut Arguments) -> Result<()> {
        let at = self.parser.lex.at();
        let name = self.parser.lex.string()?;
        let mut values = Vec::new();
        let mut collected = Vec::new();
        self.parser.lex.expect(b'(')?;
        while !self.parser.lex.eat(b')') {
            let start = self.parser.lex;
            let ty = self.parser.sized_type()?;
            let is_collected = matches!(ty, Ty::Pointer(_)) && address_space(start) == Some(COLLECTED_SPACE);
            let leaves = self.operands(ty)?;
            if is_collected {
                collected.extend(&leaves);
            }
            values.extend(leaves);
            self.parser.lex.eat(b',');
        }
        arguments.add_bundle(name, values, collected, at)
    }
}
