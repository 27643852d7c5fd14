//! What a name means where it stands.

use super::data::RecordKind;
use super::defvars::Defvar;
use super::evaluator::{Evaluator, Mode, Scope, room_for_one};
use super::ids::{RecordId, Symbol, ValueId};
use super::operator::Operator;
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::layers::Layer;
use crate::source::Span;
use crate::syntax::ast::{Expr, Name};

impl Evaluator {
    pub(super) fn within<T>(&mut self, scope: Scope, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scopes.push(scope);
        let result = self.nested(run);
        self.scopes.pop();
        result
    }

    /// The value of an identifier: the innermost local of its name, or else the nearest layer's global.
    pub(super) fn look_up_name(&mut self, text: &str, span: Span, mode: Mode) -> Result<ValueId> {
        let name = self.store.symbol(text);
        let value = self.meaning_of(name, text, mode)?;
        self.store.defvars.note(name, value, span);
        Ok(value)
    }

    fn meaning_of(&mut self, name: Symbol, text: &str, mode: Mode) -> Result<ValueId> {
        // A field that the prelude gained must not hide what a description calls so itself.
        let mut gained = None;
        for scope in self.scopes.iter().rev() {
            if let Some(&(_, value)) = scope.variables.iter().rfind(|variable| variable.0 == name) {
                return Ok(value);
            }
            match scope.record.and_then(|record| self.store[record].field_named(name, self.layer)) {
                Some(&field) if field.may_be_new_to(self.layer) => gained = Some(field),
                Some(field) => return Ok(self.store.variable(field.name, field.ty)),
                None => {}
            }
        }
        if let Some(field) = gained
            && self.global(self.layer, name).is_none()
            && self.current_named(name).is_none()
        {
            return Ok(self.store.variable(field.name, field.ty));
        }
        if mode == Mode::Name {
            return Ok(self.store.string(text));
        }
        for layer in self.layer.search_order() {
            if let Some(value) = self.global(layer, name) {
                return Ok(value);
            }
            // A record may name itself. The cast resolves once it is finished.
            if let Some(record) = self.current_named(name) {
                let ty = self.store.record_type(&self.store[record].parents.clone());
                return self.build(Operator::Cast, ty, &[self.store[record].name]);
            }
        }
        let local = self.scopes.iter().flat_map(|scope| {
            let fields = scope.record.into_iter().flat_map(|record| &self.store[record].fields);
            scope.variables.iter().map(|variable| variable.0).chain(fields.map(|field| field.name))
        });
        let global = self.store.defs.names().chain(self.globals.names());
        Err(self.unknown_name("record or variable", name, &mut local.chain(global)))
    }

    fn global(&self, layer: Layer, name: Symbol) -> Option<ValueId> {
        self.store.defs.get(layer, name).or_else(|| self.globals.get(layer, name)).copied()
    }

    /// The `def` being evaluated, if it has this name.
    fn current_named(&self, name: Symbol) -> Option<RecordId> {
        self.current.filter(|&id| {
            let record = &self.store[id];
            record.kind != RecordKind::Class && self.store.as_symbol(record.name) == Some(name)
        })
    }

    /// Whether a field of the record keeps the current statement from giving this name to a variable.
    pub(super) fn field_takes_name(&self, record: RecordId, name: Symbol) -> bool {
        self.store[record].field_named(name, self.layer).is_some_and(|field| !field.may_be_new_to(self.layer))
    }

    /// The fault of a name that is not among those `known`.
    pub(super) fn unknown_name(&self, what: &str, name: Symbol, known: &mut dyn Iterator<Item = Symbol>) -> Diagnostic {
        if self.failed_names.find(self.layer, name).is_some() {
            return Diagnostic::already_reported();
        }
        let text = self.store.text(name);
        Diagnostic::unplaced(format!("there is no {what} named `{text}`"))
            .suggest(text, known.map(|name| self.store.text(name)))
    }

    pub(super) fn find_class(&mut self, name: Name<'_>) -> Result<RecordId> {
        let symbol = self.store.symbol(name.text);
        let classes = &self.store.classes;
        let found = classes.find(self.layer, symbol).copied();
        found.ok_or_else(|| self.unknown_name("class", symbol, &mut classes.names()).or_at(name.span))
    }

    /// The type that a `deftype` or a class gives a name.
    pub(super) fn find_type(&mut self, name: Name<'_>) -> Result<TypeId> {
        let symbol = self.store.symbol(name.text);
        for layer in self.layer.search_order() {
            if let Some(&ty) = self.type_aliases.get(layer, symbol) {
                return Ok(ty);
            }
            if self.store.classes.has(layer, symbol) {
                break;
            }
        }
        let class = self.find_class(name)?;
        Ok(self.store.record_type(&[class]))
    }

    /// Whether a name means a class rather than a multiclass. Within one layer, the class wins.
    pub(super) fn means_class(&self, name: Symbol) -> bool {
        let has_either = |&layer: &Layer| self.store.classes.has(layer, name) || self.multiclasses.has(layer, name);
        self.layer.search_order().into_iter().find(has_either).is_some_and(|layer| self.store.classes.has(layer, name))
    }

    pub(super) fn defvar(&mut self, name: Name<'_>, value: &Expr<'_>) -> Result<()> {
        let span = Span { end: value.span.end, ..name.span };
        let value = self.expr(value, TypeId::NONE, Mode::Value)?;
        let symbol = self.store.symbol(name.text);
        self.store.defvars.define(Defvar { name: symbol, span }, value);
        let record = self.scopes.last().and_then(|scope| scope.record);
        let is_field = record.is_some_and(|record| self.field_takes_name(record, symbol));
        let Some(scope) = self.scopes.last_mut() else { return self.define_global(name, value) };
        if is_field || scope.variables.iter().any(|variable| variable.0 == symbol) {
            fail!(name.span, "`{}` is already defined in this scope", name.text);
        }
        room_for_one(scope.variables.len(), "variables", name.span)?;
        scope.variables.push((symbol, value));
        Ok(())
    }

    pub(super) fn define_global(&mut self, name: Name<'_>, value: ValueId) -> Result<()> {
        let symbol = self.store.symbol(name.text);
        if self.store.defs.has(self.layer, symbol) || self.globals.insert(self.layer, symbol, value).is_some() {
            fail!(name.span, "`{}` is already defined", name.text);
        }
        Ok(())
    }
}
