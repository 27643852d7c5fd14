//! The attributes of parameters, arguments and results: which are honoured, which are harmless, and which are refused.

use super::attributes::{ByValue, ParamAttributes};
use super::glance::Glance;
use super::lexer::lossy;
use super::parser::Parser;
use crate::error::{Result, fail};
use crate::ir::Extension;

/// What is passed `byval` is smaller than this, which keeps the offsets of stack arguments small.
const BY_VALUE_LIMIT: u64 = 1 << 24;

impl Glance<'_> {
    /// Reads the commonest attributes, each with the space after it, up to anything else.
    #[inline(always)]
    pub fn usual_attributes(&mut self, found: &mut ParamAttributes) {
        self.eat(b"noundef ");
        self.eat(b"nonnull ");
        while self.peek().is_ascii_lowercase()
            && let Some(after) = self.after_attribute(found)
        {
            *self = after;
        }
    }

    #[inline(never)]
    fn after_attribute(mut self, found: &mut ParamAttributes) -> Option<Self> {
        if self.eat(b"nonnull ") || self.eat(b"noundef ") || self.eat(b"noalias ") {
            return Some(self);
        }
        if self.eat(b"align ") {
            let align = self.number().filter(|align| align.is_power_of_two())?;
            self.expect(b" ")?;
            found.align = Some(align);
        } else if self.eat(b"dereferenceable(") {
            self.number()?;
            self.expect(b") ")?;
        } else if self.eat(b"zeroext ") {
            found.extension = Extension::Zero;
        } else if self.eat(b"signext ") {
            found.extension = Extension::Sign;
        } else if !(self.eat(b"readonly ") || self.eat(b"writeonly ") || self.eat(b"captures(none) ")) {
            return None;
        }
        Some(self)
    }
}

impl Parser<'_, '_> {
    /// Reads attributes up to a word that is none, which is then a type or a value.
    #[inline(never)]
    pub fn param_attributes(&mut self) -> Result<ParamAttributes> {
        let mut found = ParamAttributes::default();
        let mut text = self.lex.glance();
        text.usual_attributes(&mut found);
        self.lex.resume(text);
        while self.lex.peek().is_ascii_lowercase() || self.lex.peek() == b'"' {
            let before = self.lex;
            match self.lex.word() {
                // Harmless: none of them changes how the value is passed.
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
                | b"byref" => self.lex.skip_parentheses()?,
                b"" => drop(self.string_attribute()?),

                // Honoured.
                b"elementtype" => {
                    found.element_type = Some(self.lex.at());
                    self.lex.skip_parentheses()?;
                }
                b"align" => found.align = Some(self.parenthesized_alignment()?),
                b"alignstack" => found.stack_align = Some(self.parenthesized_alignment()?),
                b"signext" => found.extension = Extension::Sign,
                b"zeroext" => found.extension = Extension::Zero,
                b"nest" => found.nest = true,
                b"sret" => {
                    found.struct_return = true;
                    self.lex.skip_parentheses()?;
                }
                b"byval" => found.by_value = Some(self.by_value(before.at())?),

                // It is for the convention of the processor that the front end stands in for.
                b"inreg" if self.source.target.front_end.is_some() => {}

                // Refused: they ask for ways of passing that conventions cannot describe.
                word @ (b"inreg" | b"inalloca" | b"preallocated" | b"swiftself" | b"swiftasync" | b"swifterror") => {
                    fail!(before.at(), "the attribute `{}` is not supported", lossy(word))
                }
                _ => {
                    self.lex = before;
                    break;
                }
            }
        }
        Ok(found)
    }

    /// Reads the type after `byval`.
    fn by_value(&mut self, at: u32) -> Result<ByValue> {
        self.lex.expect(b'(')?;
        let ty = self.sized_type()?;
        let size = self.types.size_of(ty);
        if size >= BY_VALUE_LIMIT {
            fail!(at, "an argument of 16 MiB or more cannot be passed by value");
        }
        self.lex.expect(b')')?;
        let scalar = ty.single().filter(|ty| !ty.is_vector());
        Ok(ByValue { size: size as u32, align: self.types.align_of(ty), scalar })
    }

    /// Reads `8` or `(8)`.
    pub fn parenthesized_alignment(&mut self) -> Result<u32> {
        let is_open = self.lex.eat(b'(');
        let align = self.lex.alignment()?;
        if is_open {
            self.lex.expect(b')')?;
        }
        Ok(align)
    }
}
