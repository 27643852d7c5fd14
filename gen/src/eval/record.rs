//! Building one record: its parents, its fields and its `let`s.

use super::data::{Field, Kind, Record, RecordKind, Report};
use super::evaluator::{Evaluator, Mode, room_for_one};
use super::ids::{Classes, RecordId, Symbol, ValueId};
use super::operator::Operator;
use super::pending::PendingLet;
use super::resolver::Resolver;
use super::store::memory_of_lists;
use super::types::TypeId;
use crate::diagnostic::{Result, fail};
use crate::layers::Layer;
use crate::prelude;
use crate::source::Span;
use crate::syntax::ast::{self, BodyItem, ClassRef, Declaration};
use smallvec::SmallVec;

impl Evaluator {
    pub(super) fn new_record(&mut self, name: ValueId, kind: RecordKind, span: Span, end: u32) -> RecordId {
        self.store.add_record(Record {
            name,
            kind,
            layer: self.layer,
            span,
            end,
            origins: Vec::new(),
            parameters: Default::default(),
            fields: Vec::new(),
            parents: Classes::new(),
            ancestors: Classes::new(),
            reports: Vec::new(),
            value: None,
        })
    }

    /// Gives a record the fields of a class, with these arguments in them.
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
            let count = self.store[class].fields.len();
            self.store[record].fields.reserve_exact(count);
            for at in 0..count {
                self.add_field(record, self.store[class].fields[at])?;
            }
        }
        let mut bindings = self.bind(&self.store[class].parameters, arguments);
        let name = match self.store[record].kind {
            RecordKind::Class => self.store.variable(self.name_variables[&record], TypeId::STRING),
            _ => self.store[record].name,
        };
        bindings.push((self.name_variables[&class], name));
        self.adopt(record, class, &bindings).map_err(|error| error.or_at(span))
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
            let store = &self.store;
            let field = store[class].fields[at];
            let Kind::Variable(variable) = store[field.value].kind else { continue };
            let is_taken = |&position: &usize| {
                let (index, _) = store.argument(position, arguments[position]);
                store[class].parameters[index].name == variable
            };
            if let Some(position) = (0..arguments.len()).find(is_taken)
                && let Some(own) = self.store[record].fields.iter_mut().find(|own| own.name == field.name)
            {
                own.span = reference.arguments[position].value.span;
            }
        }
    }

    /// Makes a record that has the fields of `class` derive from it.
    pub(super) fn adopt(&mut self, record: RecordId, class: RecordId, bindings: &[(Symbol, ValueId)]) -> Result<()> {
        let base = &self.store[class];
        let reports = base.reports.clone();
        let ancestors = SmallVec::<[RecordId; 8]>::from_slice(&base.ancestors);
        self.store.memory += memory_of_lists(base);
        self.store[record].reports.extend(reports);
        self.resolve_record(record, &mut Resolver::new(Some(record), bindings))?;
        let record = &mut self.store[record];
        record.parents.push(class);
        record.ancestors.extend_from_slice(&ancestors);
        record.ancestors.push(class);
        Ok(())
    }

    /// Substitutes in a record's name, fields and reports.
    pub(super) fn resolve_record(&mut self, record: RecordId, resolver: &mut Resolver) -> Result<()> {
        self.spend(self.store[record].fields.len())?;
        self.store[record].name = self.resolve(self.store[record].name, resolver)?;
        let mut next = 0;
        while let Some(at) = self.next_field_to_resolve(record, next, resolver) {
            next = at + 1;
            let field = self.store[record].fields[at];
            let value = self.resolve(field.value, resolver).map_err(|error| error.or_at(field.span))?;
            if value != field.value {
                let cast = self.store.cast_for_field(value, field.ty);
                self.store[record].fields[at].value =
                    cast.ok_or_else(|| self.mismatch(field.name, field.ty, value, field.span))?;
                // The model finds records by name only in these.
                if field.writer < self.layer && matches!(field.ty, TypeId::STRING | TypeId::DAG) {
                    self.store[record].fields[at].writer = self.writer_after(field.value, field.writer, resolver);
                }
            }
        }
        for at in 0..self.store[record].reports.len() {
            self.store[record].reports[at] = self.resolve_report(self.store[record].reports[at], resolver)?;
        }
        Ok(())
    }

    /// The index of the first field from `from` on that a substitution may change.
    #[inline]
    fn next_field_to_resolve(&self, record: RecordId, from: usize, resolver: &Resolver) -> Option<usize> {
        let fields = &self.store[record].fields[from..];
        fields
            .iter()
            .position(|field| self.store[field.value].needs.meets(resolver.offers))
            .map(|skipped| from + skipped)
    }

    pub(super) fn resolve_report(&mut self, report: Report, resolver: &mut Resolver) -> Result<Report> {
        let mut resolve = |value| self.resolve(value, resolver).map_err(|error| error.or_at(report.span));
        let condition = report.condition.map(&mut resolve).transpose()?;
        Ok(Report { condition, message: resolve(report.message)?, ..report })
    }

    /// Adds a field, or gives an existing one of that name its value.
    fn add_field(&mut self, record: RecordId, field: Field) -> Result<()> {
        match self.store[record].fields.iter().position(|old| old.name == field.name) {
            Some(at) => self.assign(record, at, field.value, field.span, field.writer),
            None => {
                room_for_one(self.store[record].fields.len(), "fields", field.span)?;
                self.store[record].fields.push(field);
                Ok(())
            }
        }
    }

    fn assign(&mut self, record: RecordId, at: usize, value: ValueId, span: Span, writer: Layer) -> Result<()> {
        let field = self.store[record].fields[at];
        let cast = self.store.cast_for_field(value, field.ty);
        let value = cast.ok_or_else(|| self.mismatch(field.name, field.ty, value, span))?;
        self.store[record].fields[at] = Field { value, span, writer, ..field };
        Ok(())
    }

    /// Where the field is that a layer means by a name.
    fn field_index(&self, record: RecordId, name: Symbol, reader: Layer, span: Span) -> Result<usize> {
        let record = &self.store[record];
        let index = record.field_named(name, reader).and_then(|field| record.fields.element_offset(field));
        let mut names = record.fields.iter().map(|field| field.name);
        index.ok_or_else(|| self.unknown_name("field", name, &mut names).or_at(span))
    }

    /// Evaluates a `let` in the body of a record, or without one a `let` round statements.
    pub(super) fn pending_let(&mut self, item: &ast::Let<'_>, record: Option<RecordId>) -> Result<PendingLet> {
        let name = self.store.symbol(item.name.text);
        let mut bits = self.constant_ranges(item.bits)?;
        bits.reverse();
        let expected = match record {
            Some(record) => self.store[record].fields[self.field_index(record, name, self.layer, item.name.span)?].ty,
            None => TypeId::NONE,
        };
        let value = self.expr(&item.value, expected, Mode::Value)?;
        Ok(PendingLet { name, bits, value, name_span: item.name.span, value_span: item.value.span, layer: self.layer })
    }

    fn apply_let(&mut self, record: RecordId, item: &PendingLet) -> Result<()> {
        let at = self.field_index(record, item.name, item.layer, item.name_span)?;
        let field = self.store[record].fields[at];
        if item.bits.is_empty() {
            if self.store[item.value].kind == Kind::Variable(field.name) {
                fail!(item.value_span, "`{}` cannot be set to itself", self.store.text(item.name));
            }
            return self.assign(record, at, item.value, item.value_span, item.layer);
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
        self.assign(record, at, value, item.value_span, item.layer)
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
            message = self.build(Operator::Repr, TypeId::STRING, &[message])?;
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
                    let item = self.pending_let(item, Some(record))?;
                    self.apply_let(record, &item)?;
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
        let name = self.store.symbol(declaration.name.text);
        let span = declaration.name.span;
        let is_taken =
            self.scopes.last().is_some_and(|scope| scope.variables.iter().any(|variable| variable.0 == name));
        if is_taken || declaration.name.text == "NAME" {
            fail!(span, "`{}` is a variable here, and cannot name a field", declaration.name.text);
        }
        let ty = self.ty(&declaration.ty)?;
        let value = self.store.cast_for_field(ValueId::UNSET, ty).unwrap_or(ValueId::UNSET);
        let layer = self.layer;
        let variable = if self.is_gained(record, name) { name.private_to(layer) } else { name };
        let has_field_keyword = declaration.has_field_keyword;
        self.add_field(
            record,
            Field { name: variable, ty, value, span, has_field_keyword, home: layer, writer: layer },
        )?;
        let Some(expr) = &declaration.value else { return Ok(()) };
        let value = self.expr(expr, ty, Mode::Value)?;
        let item = PendingLet { name, bits: Vec::new(), value, name_span: span, value_span: expr.span, layer };
        self.apply_let(record, &item)
    }

    /// Whether the field being declared is one that the prelude has gained since the format's first version.
    fn is_gained(&self, class: RecordId, name: Symbol) -> bool {
        if self.layer != Layer::Prelude || self.store[class].field(name).is_some() {
            return false;
        }
        let text = self.store.text(name);
        prelude::first_fields(self.store.record_name(class)).is_none_or(|mut first| first.all(|field| field != text))
    }
}
