//! Building one record: its parameters, its parents, its fields and its `let`s.

use super::expr::Mode;
use super::resolve::Resolver;
use super::store::{Field, Kind, Record, RecordId, RecordKind, Report, Symbol, ValueId, Values};
use super::types::TypeId;
use super::{Evaluator, room_for_one};
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::source::Span;
use crate::syntax::ast::{self, BodyItem, ClassRef, Declaration, ExprKind};

/// A `let` with its value evaluated.
#[derive(Clone)]
pub(super) struct PendingLet {
    name: Symbol,
    /// The bits that it sets, least significant first. Empty for the whole field.
    bits: Vec<i64>,
    value: ValueId,
    name_span: Span,
    value_span: Span,
}

/// The name of a parameter without the `Class:` or `Multiclass::` before it.
fn unqualified(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

impl Evaluator {
    pub(super) fn new_record(&mut self, name: ValueId, kind: RecordKind, span: Span, end: u32) -> RecordId {
        let (parameters, fields, parents, ancestors, reports, origins) = Default::default();
        self.store.add_record(Record {
            name,
            kind,
            span,
            end,
            origins,
            parameters,
            fields,
            parents,
            ancestors,
            reports,
        })
    }

    /// Declares a variable `prefix + name` in the innermost scope, where it goes by `name`.
    pub(super) fn declare_qualified(&mut self, prefix: &str, name: &str, ty: TypeId) -> Symbol {
        let qualified = self.store.symbol(&format!("{prefix}{name}"));
        let variable = (self.store.symbol(name), self.store.variable(qualified, ty));
        self.scopes.last_mut().expect("a class or multiclass has a scope").variables.push(variable);
        qualified
    }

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
        Ok(Field { name, ty, value, span, is_open: false })
    }

    fn mismatch(&self, name: Symbol, ty: TypeId, value: ValueId, span: Span) -> Diagnostic {
        let store = &self.store;
        let (name, ty) = (unqualified(store.text(name)), store.show_type(ty));
        let (found, value) = (store.show_type(store[value].ty), store.show(value));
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
            let kind = Kind::Argument { index: index as u32, named: argument.name.is_some() };
            arguments.push(self.store.make(kind, TypeId::NONE, &[value]));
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
        let text = match &name.kind {
            ExprKind::Name(text) => *text,
            ExprKind::String(text) => text,
            _ => fail!(name.span, "expected the name of a parameter"),
        };
        let names = parameters.iter().map(|parameter| unqualified(self.store.text(parameter.name)));
        names.clone().position(|name| name == text).ok_or_else(|| {
            Diagnostic::new(name.span, format!("`{}` has no parameter `{text}`", reference.name.text))
                .suggest(text, names)
        })
    }

    /// What each parameter stands for: its argument, or else its default.
    pub(super) fn bind(&self, parameters: &[Field], arguments: &[ValueId]) -> Vec<(Symbol, ValueId)> {
        let mut bindings: Vec<_> = parameters.iter().map(|parameter| (parameter.name, parameter.value)).collect();
        for &argument in arguments {
            if let Kind::Argument { index, .. } = self.store[argument].kind {
                bindings[index as usize].1 = self.store.children(argument)[0];
            }
        }
        bindings
    }

    fn name_variable(&mut self, class: RecordId) -> Symbol {
        let store = &mut self.store;
        *self.name_variables.entry(class).or_insert_with(|| store.symbol(&format!("{}:NAME", store.record_name(class))))
    }

    pub(super) fn inherit(
        &mut self,
        record: RecordId,
        class: RecordId,
        arguments: &[ValueId],
        span: Span,
    ) -> Result<()> {
        if record == class || self.store[record].ancestors.contains(&class) {
            fail!(span, "this already is a `{}`", self.store.record_name(class));
        }
        if self.store[record].fields.is_empty() {
            self.store[record].fields = self.store[class].fields.clone();
        } else {
            self.store.steps += self.store[class].fields.len() * self.store[record].fields.len() / 16;
            for field in self.store[class].fields.clone() {
                self.add_field(record, field)?;
            }
        }
        let mut bindings = self.bind(&self.store[class].parameters, arguments);
        let name = match self.store[record].kind {
            RecordKind::Class => {
                let own = self.name_variable(record);
                self.store.variable(own, TypeId::STRING)
            }
            _ => self.store[record].name,
        };
        bindings.push((self.name_variable(class), name));
        self.adopt(record, class, bindings).map_err(|error| error.or_at(span))
    }

    /// A field that merely takes an argument is from then on where that argument is written.
    pub(super) fn place_fields(
        &mut self,
        record: RecordId,
        class: RecordId,
        reference: &ClassRef<'_>,
        arguments: &[ValueId],
    ) {
        for at in 0..self.store[class].fields.len() {
            let (store, field) = (&self.store, self.store[class].fields[at]);
            let Kind::Variable(variable) = store[field.value].kind else { continue };
            let is_taken = |&argument: &ValueId| matches!(store[argument].kind, Kind::Argument { index, .. } if store[class].parameters[index as usize].name == variable);
            if let Some(position) = arguments.iter().position(is_taken)
                && let Some(own) = self.store[record].fields.iter_mut().find(|own| own.name == field.name)
            {
                own.span = reference.arguments[position].value.span;
            }
        }
    }

    /// Makes a record that has the fields of `class` derive from it.
    pub(super) fn adopt(&mut self, record: RecordId, class: RecordId, bindings: Vec<(Symbol, ValueId)>) -> Result<()> {
        let (reports, ancestors) = (self.store[class].reports.clone(), self.store[class].ancestors.clone());
        self.store.memory += self.store[class].fields.len() * 3 / 2 + ancestors.len() / 2 + 2 * reports.len();
        self.store[record].reports.extend(reports);
        self.resolve_record(record, &mut Resolver::new(Some(record), bindings))?;
        let record = &mut self.store[record];
        record.parents.push(class);
        record.ancestors.extend(ancestors.into_iter().chain([class]));
        Ok(())
    }

    pub(super) fn resolve_record(&mut self, record: RecordId, resolver: &mut Resolver) -> Result<()> {
        self.spend(self.store[record].fields.len())?;
        self.store[record].name = self.resolve(self.store[record].name, resolver)?;
        for at in 0..self.store[record].fields.len() {
            let field = self.store[record].fields[at];
            if self.store[field.value].concrete {
                continue;
            }
            let value = self.resolve(field.value, resolver).map_err(|error| error.or_at(field.span))?;
            if value != field.value {
                let cast = self.store.cast_for_field(value, field.ty);
                self.store[record].fields[at].value =
                    cast.ok_or_else(|| self.mismatch(field.name, field.ty, value, field.span))?;
            }
        }
        for at in 0..self.store[record].reports.len() {
            self.store[record].reports[at] = self.resolve_report(self.store[record].reports[at], resolver)?;
        }
        Ok(())
    }

    pub(super) fn resolve_report(&mut self, report: Report, resolver: &mut Resolver) -> Result<Report> {
        let mut resolve = |value| self.resolve(value, resolver).map_err(|error| error.or_at(report.span));
        let condition = report.condition.map(&mut resolve).transpose()?;
        Ok(Report { condition, message: resolve(report.message)?, ..report })
    }

    /// Adds a field, or gives an existing one of that name its value.
    fn add_field(&mut self, record: RecordId, field: Field) -> Result<()> {
        match self.store[record].fields.iter().position(|old| old.name == field.name) {
            Some(at) => self.assign(record, at, field.value, field.span),
            None => {
                room_for_one(self.store[record].fields.len(), "fields", field.span)?;
                self.store[record].fields.push(field);
                Ok(())
            }
        }
    }

    fn assign(&mut self, record: RecordId, at: usize, value: ValueId, span: Span) -> Result<()> {
        let field = self.store[record].fields[at];
        let cast = self.store.cast_for_field(value, field.ty);
        let value = cast.ok_or_else(|| self.mismatch(field.name, field.ty, value, span))?;
        self.store[record].fields[at] = Field { value, span, ..field };
        Ok(())
    }

    fn field_index(&self, record: RecordId, name: Symbol, span: Span) -> Result<usize> {
        let names = self.store[record].fields.iter().map(|field| field.name);
        names.clone().position(|each| each == name).ok_or_else(|| self.unknown_name("field", name, names).or_at(span))
    }

    pub(super) fn pending_let(&mut self, item: &ast::Let<'_>, record: Option<RecordId>) -> Result<PendingLet> {
        let name = self.store.symbol(item.name.text);
        let mut bits = self.constant_ranges(&item.bits)?;
        bits.reverse();
        let expected = match record {
            Some(record) => self.store[record].fields[self.field_index(record, name, item.name.span)?].ty,
            None => TypeId::NONE,
        };
        let value = self.expr(&item.value, expected, Mode::Value)?;
        Ok(PendingLet { name, bits, value, name_span: item.name.span, value_span: item.value.span })
    }

    fn apply_let(&mut self, record: RecordId, item: &PendingLet) -> Result<()> {
        let at = self.field_index(record, item.name, item.name_span)?;
        let field = self.store[record].fields[at];
        if item.bits.is_empty() {
            if self.store[item.value].kind == Kind::Variable(item.name) {
                fail!(item.value_span, "`{}` cannot be set to itself", self.store.text(item.name));
            }
            return self.assign(record, at, item.value, item.value_span);
        }
        let Some(mut bits) = self.store.parts(field.value, Kind::Bits) else {
            fail!(item.name_span, "`{}` has no bits to set", self.store.text(item.name))
        };
        let ty = self.store.bits_type(item.bits.len());
        let Some(value) = self.store.cast(item.value, ty) else {
            fail!(item.value_span, "`{}` does not fit {} bit(s)", self.store.show(item.value), item.bits.len())
        };
        let mut is_set = vec![false; bits.len()];
        for (from, &to) in item.bits.iter().enumerate() {
            match usize::try_from(to).ok().filter(|&to| to < bits.len()) {
                Some(to) if !std::mem::replace(&mut is_set[to], true) => bits[to] = self.store.bit_of(value, from),
                Some(_) => fail!(item.name_span, "bit {to} is set twice"),
                None => fail!(item.name_span, "a field of {} bits has no bit {to}", bits.len()),
            }
        }
        let value = self.store.bits(&bits);
        self.assign(record, at, value, item.value_span)
    }

    pub(super) fn apply_enclosing_lets(&mut self, record: RecordId) -> Result<()> {
        self.spend(self.lets.len() * (1 + self.store[record].fields.len() / 16))?;
        let lets = std::mem::take(&mut self.lets);
        let applied = lets.iter().try_for_each(|item| self.apply_let(record, item));
        self.lets = lets;
        applied
    }

    pub(super) fn report(&mut self, report: &ast::Report<'_>) -> Result<Report> {
        let condition = report.condition.as_ref().map(|condition| self.expr(condition, TypeId::NONE, Mode::Value));
        let condition = condition.transpose()?;
        let mut message = self.expr(&report.message, TypeId::NONE, Mode::Value)?;
        if self.store.as_def(message).is_some() {
            message = self.build(super::operation::Operator::Repr, TypeId::STRING, &[message])?;
        }
        Ok(Report { condition, message, span: report.condition.as_ref().unwrap_or(&report.message).span })
    }

    /// Evaluates the parents and the body of the current record, within its scope.
    pub(super) fn fill(&mut self, record: RecordId, parents: &[ClassRef<'_>], body: &[BodyItem<'_>]) -> Result<()> {
        for parent in parents {
            let class = self.find_class(parent.name)?;
            let arguments = self.arguments(parent, &self.store[class].parameters.clone())?;
            self.inherit(record, class, &arguments, parent.span)?;
            self.place_fields(record, class, parent, &arguments);
        }
        self.apply_enclosing_lets(record)?;
        for item in body {
            match item {
                BodyItem::Declaration(declaration) => self.declare_field(record, declaration)?,
                BodyItem::Let(item) => {
                    self.pending_let(item, Some(record)).and_then(|item| self.apply_let(record, &item))?
                }
                BodyItem::Defvar(name, value) => self.defvar(*name, value)?,
                BodyItem::Report(report) => {
                    let report = self.report(report)?;
                    self.store[record].reports.push(report);
                }
            }
        }
        Ok(())
    }

    fn declare_field(&mut self, record: RecordId, declaration: &Declaration<'_>) -> Result<()> {
        let (name, span) = (self.store.symbol(declaration.name.text), declaration.name.span);
        let is_taken =
            self.scopes.last().is_some_and(|scope| scope.variables.iter().any(|variable| variable.0 == name));
        if is_taken || declaration.name.text == "NAME" {
            fail!(span, "`{}` is a variable here, and cannot name a field", declaration.name.text);
        }
        let ty = self.ty(&declaration.ty)?;
        let value = self.store.cast_for_field(ValueId::UNSET, ty).unwrap_or(ValueId::UNSET);
        self.add_field(record, Field { name, ty, value, span, is_open: declaration.is_field })?;
        let Some(expr) = &declaration.value else { return Ok(()) };
        let value = self.expr(expr, ty, Mode::Value)?;
        self.apply_let(record, &PendingLet { name, bits: Vec::new(), value, name_span: span, value_span: expr.span })
    }
}
