//! What a name means where it stands.

use super::expr::Mode;
use super::operation::Operator;
use super::store::{RecordId, RecordKind, Symbol, ValueId};
use super::types::TypeId;
use super::{Evaluator, room_for_one};
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::syntax::ast::{Expr, Name};

#[derive(Default)]
pub(super) struct Scope {
    /// `defvar`s, loop variables and template parameters.
    pub variables: Vec<(Symbol, ValueId)>,
    /// The record whose fields are in scope.
    pub record: Option<RecordId>,
}

impl Evaluator {
    pub(super) fn within<T>(&mut self, scope: Scope, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(scope);
        let result = self.nested(run);
        self.scopes.pop();
        result
    }

    pub(super) fn look_up_name(&mut self, text: &str, mode: Mode) -> Result<ValueId> {
        let name = self.store.symbol(text);
        for scope in self.scopes.iter().rev() {
            if let Some(&(_, value)) = scope.variables.iter().rfind(|variable| variable.0 == name) {
                return Ok(value);
            }
            if let Some(field) = scope.record.and_then(|record| self.store[record].field(name)) {
                return Ok(self.store.variable(name, field.ty));
            }
        }
        if mode == Mode::Name {
            return Ok(self.store.string(text));
        }
        if let Some(&value) = self.store.defs.get(&name).or_else(|| self.globals.get(&name)) {
            return Ok(value);
        }
        // A record may name itself. The cast resolves once it is finished.
        if let Some(record) = self.current.map(|record| &self.store[record])
            && record.kind != RecordKind::Class
            && self.store.as_symbol(record.name) == Some(name)
        {
            let own_name = record.name;
            let ty = self.store.record_type(record.parents.clone());
            return self.build(Operator::Cast, ty, &[own_name]);
        }
        let local = self.scopes.iter().flat_map(|scope| {
            let fields = scope.record.into_iter().flat_map(|record| &self.store[record].fields);
            scope.variables.iter().map(|variable| variable.0).chain(fields.map(|field| field.name))
        });
        let global = self.store.defs.keys().chain(self.globals.keys()).copied();
        Err(self.unknown_name("record or variable", name, local.chain(global)))
    }

    pub(super) fn unknown_name(&self, what: &str, name: Symbol, known: impl Iterator<Item = Symbol>) -> Diagnostic {
        if self.failed_names.contains(&name) {
            return Diagnostic::already_reported();
        }
        let text = self.store.text(name);
        Diagnostic::unplaced(format!("there is no {what} named `{text}`"))
            .suggest(text, known.map(|name| self.store.text(name)))
    }

    pub(super) fn find_class(&mut self, name: Name<'_>) -> Result<RecordId> {
        let symbol = self.store.symbol(name.text);
        let classes = &self.store.classes;
        let found = classes.get(&symbol).copied();
        found.ok_or_else(|| self.unknown_name("class", symbol, classes.keys().copied()).or_at(name.span))
    }

    pub(super) fn defvar(&mut self, name: Name<'_>, value: &Expr<'_>) -> Result<()> {
        let value = self.expr(value, TypeId::NONE, Mode::Value)?;
        let symbol = self.store.symbol(name.text);
        let Some(scope) = self.scopes.last_mut() else { return self.define_global(name, value) };
        let is_field = scope.record.is_some_and(|record| self.store[record].field(symbol).is_some());
        if is_field || scope.variables.iter().any(|variable| variable.0 == symbol) {
            fail!(name.span, "`{}` is already defined in this scope", name.text);
        }
        room_for_one(scope.variables.len(), "variables", name.span)?;
        scope.variables.push((symbol, value));
        Ok(())
    }

    pub(super) fn define_global(&mut self, name: Name<'_>, value: ValueId) -> Result<()> {
        let symbol = self.store.symbol(name.text);
        if self.store.defs.contains_key(&symbol) || self.globals.insert(symbol, value).is_some() {
            fail!(name.span, "`{}` is already defined", name.text);
        }
        Ok(())
    }
}
