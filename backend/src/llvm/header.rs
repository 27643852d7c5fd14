//! The header of a function: all of a `declare`, and a `define` up to its body.

use super::attributes::{FunctionAttributes, ParamAttributes};
use super::name::Name;
use super::parser::Parser;
use super::signature::ConventionName;
use super::types::Ty;
use crate::error::Result;
use crate::ir::module::{Definition, Global, GlobalId};

/// Few functions have more parameters.
const USUAL_PARAMS: usize = 8;

/// A function up to its body. A definition's is read twice: for the module, and again with the body, since types
/// belong to the parser that read them.
pub(super) struct Header<'s> {
    pub global: Global<'s>,
    /// Whether it is a `define`. Its body may still be only a copy for the optimiser.
    pub has_body: bool,
    pub convention: Option<ConventionName<'s>>,
    pub result: Ty,
    pub result_attributes: ParamAttributes,
    pub params: Vec<Parameter<'s>>,
    pub variadic: bool,
    pub attributes: FunctionAttributes,
    pub personality: Option<GlobalId>,
}

pub(super) struct Parameter<'s> {
    pub ty: Ty,
    pub attributes: ParamAttributes,
    pub name: Option<Name<'s>>,
}

impl<'s> Parser<'s, '_> {
    /// Reads from `define` or `declare` on.
    pub fn header(&mut self) -> Result<Header<'s>> {
        let has_body = self.lex.word() == b"define";
        let mut global = Global { is_function: true, ..Global::default() };
        // A declaration has its metadata first.
        while self.global_attachment(&mut global)? {}
        let qualifiers = self.qualifiers(&mut global)?;
        if has_body && !qualifiers.available_externally {
            global.definition = Definition::Function;
        }
        let convention = self.convention_name();
        let result_attributes = self.param_attributes()?;
        let result = self.ty()?;
        self.symbol_name(&mut global)?;

        let mut params = Vec::new();
        let mut variadic = false;
        if global.name.starts_with(b"llvm.") {
            // An intrinsic may take what nothing else can, such as `metadata`. Each call of it is checked instead.
            self.lex.skip_parentheses()?;
        } else {
            self.lex.expect(b'(')?;
            params.reserve(USUAL_PARAMS);
            self.list(b')', |this| {
                variadic = variadic || this.lex.eat_word("...");
                if !variadic {
                    params.push(this.parameter()?);
                }
                Ok(())
            })?;
        }

        self.qualifiers(&mut global)?;
        let mut attributes = FunctionAttributes::default();
        let mut personality = None;
        self.function_attributes(&mut attributes)?;
        while self.property(&mut global, &mut personality)? {
            self.function_attributes(&mut attributes)?;
        }
        global.binds_eagerly = attributes.binds_eagerly;
        global.patch_section = attributes.safeguards.patch_section(self.source.text)?;
        Ok(Header {
            global,
            has_body,
            convention,
            result,
            result_attributes,
            params,
            variadic,
            attributes,
            personality,
        })
    }

    fn parameter(&mut self) -> Result<Parameter<'s>> {
        let ty = self.sized_type()?;
        let attributes = self.param_attributes()?;
        let name = if self.lex.peek() == b'%' { Some(self.lex.identifier(b'%')?) } else { None };
        Ok(Parameter { ty, attributes, name })
    }
}
