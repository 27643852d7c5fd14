//! Calling conventions, and the parameters that a signature has in the IR.

use super::attributes::ParamAttributes;
use super::lexer::{lossy, small_number};
use super::parser::Parser;
use super::types::{Shape, Ty};
use crate::error::{Fault, Result, fail};
use crate::ir::{Param, Type};

/// A calling convention as the text names it. It is looked up only for a call or a body, so that a declaration
/// which nothing calls may have any.
#[derive(Clone, Copy)]
pub(super) struct ConventionName<'s> {
    at: u32,
    /// Such as `fastcc`.
    word: &'s [u8],
    /// That of `cc 10` or `cc10`.
    number: Option<u64>,
}

impl ConventionName<'_> {
    /// As bitcode names it. C's is 0.
    #[inline]
    pub fn numbered(number: u64, at: u32) -> Option<Self> {
        (number != 0).then_some(Self { at, word: b"cc", number: Some(number) })
    }
}

/// Which argument of the source some parameters come from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub position: u32,
    /// Whether it is one of the `...`.
    pub unnamed: bool,
}

impl Origin {
    pub const RESULT: Self = Self { position: 0, unnamed: false };
}

impl<'s> Parser<'s, '_> {
    /// Reads a calling convention, if one stands here.
    pub fn convention_name(&mut self) -> Option<ConventionName<'s>> {
        let at = self.lex.at();
        let word = self.lex.peek_word();
        let mut number = word.strip_prefix(b"cc").and_then(small_number);
        if number.is_none() && !word.ends_with(b"cc") {
            return None;
        }
        self.lex.advance(word.len());
        if word == b"cc" {
            number = small_number(self.lex.word());
        }
        Some(ConventionName { at, word, number })
    }

    /// An index into the target's conventions. The first is C's, which needs no name.
    pub fn find_convention(&self, name: Option<ConventionName<'_>>) -> Result<usize> {
        let Some(ConventionName { at, word, number }) = name else { return Ok(0) };
        let conventions = self.source.target.conventions;
        let found =
            conventions.iter().position(|each| number == Some(each.number.into()) || each.keyword.as_bytes() == word);
        found.ok_or_else(|| {
            let spell =
                |keyword: &str, number| if keyword.is_empty() { format!("cc {number}") } else { keyword.to_owned() };
            let name = number.map_or(lossy(word).into_owned(), |number| format!("cc {number}"));
            let known: Vec<_> = conventions.iter().map(|each| spell(each.keyword, each.number)).collect();
            Fault::new(at, format!("this target has no calling convention `{name}`"))
                .help(format!("it has {}", known.join(", ")))
        })
    }

    /// Appends one parameter of a signature for each leaf of `ty`.
    #[inline(always)]
    pub fn add_params(
        &self,
        ty: Ty,
        attributes: &ParamAttributes,
        origin: Origin,
        params: &mut Vec<Param>,
    ) -> Result<()> {
        match ty.single() {
            Some(single) if attributes.by_value.is_none() => params.push(self.param(single, attributes, origin)),
            None if ty == Ty::Void && attributes.by_value.is_none() => {}
            _ => return self.add_leaves(ty, attributes, origin, params),
        }
        Ok(())
    }

    /// The parameter for a type that is no aggregate.
    #[inline(always)]
    fn param(&self, ty: Type, attributes: &ParamAttributes, origin: Origin) -> Param {
        let of_copy = attributes.by_value.map(|copied| attributes.align.unwrap_or(copied.align));
        Param {
            ty,
            extension: attributes.extension,
            by_value: attributes.by_value.map(|copied| copied.size),
            align: attributes.stack_align.or(of_copy).unwrap_or_else(|| self.types.align_of(Ty::Value(ty))),
            struct_return: attributes.struct_return,
            nest: attributes.nest,
            unnamed: origin.unnamed,
            elements: 1,
            in_array: false,
            offset: 0,
            position: origin.position,
        }
    }

    fn add_leaves(&self, ty: Ty, attributes: &ParamAttributes, origin: Origin, params: &mut Vec<Param>) -> Result<()> {
        let leaves = self.types.leaves(ty, self.lex.at())?;
        if attributes.by_value.is_some() && ty != self.pointer_type() {
            fail!(self.lex.at(), "only a pointer can be `byval`");
        }
        // Some conventions keep the members of such an aggregate together.
        let is_uniform = leaves.iter().all(|leaf| leaf.ty == leaves[0].ty);
        let is_uniform_array = is_uniform && matches!(self.types.shape(ty), Some(Shape::Array(..)));
        for (index, leaf) in leaves.iter().enumerate() {
            let is_first = index == 0;
            let own = ParamAttributes { stack_align: attributes.stack_align.filter(|_| is_first), ..*attributes };
            params.push(Param {
                elements: if is_uniform && is_first { leaves.len() as u32 } else { 1 },
                in_array: is_uniform_array,
                offset: leaf.offset as u32,
                ..self.param(leaf.ty, &own, origin)
            });
        }
        Ok(())
    }
}
