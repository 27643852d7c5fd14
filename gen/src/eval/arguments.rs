//! The parameters of classes and multiclasses, and the arguments that they are given.

use super::data::{Field, Kind};
use super::evaluator::{Evaluator, Mode, room_for_one};
use super::ids::{Symbol, ValueId, Values};
use super::resolver::Bindings;
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::source::Span;
use crate::syntax::ast::{self, ClassRef, Declaration, ExprKind};

/// The name of a parameter without the `Class:` or `Multiclass::` before it.
fn unqualified(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

impl Evaluator {
    /// Declares a variable `prefix + name` in the innermost scope, where it goes by `name`.
    pub(super) fn declare_qualified(&mut self, prefix: &str, name: &str, ty: TypeId) -> Symbol {
        // Another layer may have a class of the same name, with a parameter of the same name.
        let qualified = self.store.symbol(&format!("{prefix}{name}")).private_to(self.layer);
        let variable = (self.store.symbol(name), self.store.variable(qualified, ty));
        self.scopes.last_mut().expect("a class or multiclass has a scope").variables.push(variable);
        qualified
    }

    /// Declares a parameter in the innermost scope, and evaluates its default.
    pub(super) fn parameter(
        &mut self,
        prefix: &str,
        declaration: &Declaration<'_>,
        earlier: &[Field],
    ) -> Result<Field> {
        room_for_one(earlier.len(), "parameters", declaration.name.span)?;
        let ty = self.ty(&declaration.ty)?;
        let name = self.declare_qualified(prefix, declaration.name.text, ty);
        if declaration.name.text == "NAME" || earlier.iter().any(|parameter| parameter.name == name) {
            fail!(declaration.name.span, "there already is a parameter `{}`", declaration.name.text);
        }
        let (value, span) = match &declaration.value {
            Some(value) => (self.expr(value, ty, Mode::Value)?, value.span),
            None => (ValueId::UNSET, declaration.name.span),
        };
        let value = self.store.cast_for_field(value, ty).ok_or_else(|| self.mismatch(name, ty, value, span))?;
        Ok(Field { name, ty, value, span, has_field_keyword: false, home: self.layer, writer: self.layer })
    }

    /// The fault of a value that does not fit its field or parameter.
    pub(super) fn mismatch(&self, name: Symbol, ty: TypeId, value: ValueId, span: Span) -> Diagnostic {
        let store = &self.store;
        let name = unqualified(store.text(name));
        let ty = store.show_type(ty);
        let found = store.show_type(store[value].ty);
        let value = store.show(value);
        Diagnostic::new(span, format!("`{name}` is a `{ty}`, but `{value}` is a `{found}`"))
    }

    /// Evaluates the arguments of a class or multiclass, and casts them to their parameters' types.
    pub(super) fn arguments(&mut self, reference: &ClassRef<'_>, parameters: &[Field]) -> Result<Values> {
        self.spend(parameters.len() * (1 + parameters.len() / 32))?;
        let mut arguments = Values::new();
        let mut given: smallvec::SmallVec<[bool; 16]> = smallvec::smallvec![false; parameters.len()];
        for (position, argument) in reference.arguments.iter().enumerate() {
            let span = argument.value.span;
            let index = match &argument.name {
                Some(name) => self.parameter_index(name, reference, parameters)?,
                None if position > 0 && reference.arguments[position - 1].name.is_some() => {
                    fail!(span, "an argument without a name cannot follow one with a name")
                }
                None if position >= parameters.len() => {
                    fail!(span, "`{}` takes at most {} argument(s)", reference.name.text, parameters.len())
                }
                None => position,
            };
            let parameter = parameters[index];
            if std::mem::replace(&mut given[index], true) {
                fail!(span, "`{}` is given twice", unqualified(self.store.text(parameter.name)));
            }
            let value = self.expr(&argument.value, parameter.ty, Mode::Value)?;
            let cast = self.store.cast(value, parameter.ty);
            let value = cast.ok_or_else(|| self.mismatch(parameter.name, parameter.ty, value, span))?;
            arguments.push(match argument.name {
                Some(_) => self.store.make(Kind::NamedArgument(index as u32), TypeId::NONE, &[value]),
                None => value,
            });
        }
        match parameters.iter().zip(given).find(|(parameter, given)| !given && !self.store.is_complete(parameter.value))
        {
            Some((parameter, _)) => {
                let name = unqualified(self.store.text(parameter.name));
                let error =
                    Diagnostic::new(reference.span, format!("`{}` needs a value for `{name}`", reference.name.text));
                Err(error.note(parameter.span, "the parameter is declared here"))
            }
            None => Ok(arguments),
        }
    }

    fn parameter_index(&self, name: &ast::Expr<'_>, reference: &ClassRef<'_>, parameters: &[Field]) -> Result<usize> {
        let (ExprKind::Name(text) | ExprKind::String(text)) = name.kind else {
            fail!(name.span, "expected the name of a parameter")
        };
        let names = parameters.iter().map(|parameter| unqualified(self.store.text(parameter.name)));
        names.clone().position(|name| name == text).ok_or_else(|| {
            Diagnostic::new(name.span, format!("`{}` has no parameter `{text}`", reference.name.text))
                .suggest(text, names)
        })
    }

    /// What each parameter stands for: its argument, or else its default.
    pub(super) fn bind(&self, parameters: &[Field], arguments: &[ValueId]) -> Bindings {
        let mut bindings = Bindings::new();
        for parameter in parameters {
            bindings.push((parameter.name, parameter.value));
        }
        for (position, &argument) in arguments.iter().enumerate() {
            let (index, value) = self.store.argument(position, argument);
            bindings[index].1 = value;
        }
        bindings
    }
}
