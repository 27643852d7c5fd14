//! Reading the fields of records, with a located error for each that is missing or ill-formed.

use crate::diagnostic::{Diagnostic, Result};
use crate::records::{Dag, Record, Value};
use crate::source::Span;
use std::ops::RangeInclusive;

/// The checks and the emitter recurse on a field's value, and so does rustc on what is made of it.
const MAX_FIELD_DEPTH: u16 = 64;
/// Values share their parts, and the model does not, so a few lines could otherwise make it any size.
const MAX_FIELD_BYTES: u32 = 1 << 16;
/// The greatest power of two that an `i32` holds.
const MAX_ALIGNMENT: i64 = 1 << 30;

/// A field of a record, as the place of faults.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub record: Record<'a>,
    field: &'static str,
}

impl<'a> Place<'a> {
    /// Where the field got its value, or else where the record is.
    pub fn span(self) -> Span {
        self.record.span_of(self.field).unwrap_or(self.record.span())
    }

    pub fn fault(self, message: impl Into<String>) -> Diagnostic {
        self.record.trace(Diagnostic::new(self.span(), message))
    }

    /// Where the source has `text`: in the field, or else anywhere in the record's statement.
    fn find(self, text: &str) -> Option<Span> {
        let mut spans = self.record.span_of(self.field).into_iter().chain([self.record.statement()]);
        spans.find_map(|span| self.record.sources().find(span, text))
    }

    /// A fault whose caret is at `text`, if the source has that in this place.
    pub fn fault_at(self, text: &str, message: impl Into<String>) -> Diagnostic {
        self.fault_at_first([text], message)
    }

    /// A fault whose caret is at the first of some texts that the source has in this place.
    pub fn fault_at_first<'t>(
        self,
        texts: impl IntoIterator<Item = &'t str>,
        message: impl Into<String>,
    ) -> Diagnostic {
        let span = texts.into_iter().find_map(|text| self.find(text));
        self.record.trace(Diagnostic::new(span.unwrap_or(self.span()), message))
    }

    /// A fault in a range of the field's own text, wherever the source has that.
    pub fn fault_within(self, text: &str, range: std::ops::Range<usize>, message: String) -> Diagnostic {
        let within = |whole: Span| Span::new(whole.start as usize + range.start, whole.start as usize + range.end);
        self.record.trace(Diagnostic::new(self.find(text).map_or(self.span(), within), message))
    }

    /// Itself, unless the field is missing or `?`.
    pub fn optional(self) -> Option<Self> {
        self.record.get(self.field).filter(|value| !value.is_unset()).map(|_| self)
    }

    pub fn value(self) -> Result<Value<'a>> {
        let value = self.record.get(self.field).filter(|value| !value.is_unset());
        match value.map(|value| (value, value.extent())) {
            None => Err(self.fault(format!("{} needs a value for `{}`", self.record.title(), self.field))),
            Some((value, (..=MAX_FIELD_DEPTH, ..=MAX_FIELD_BYTES))) => Ok(value),
            Some(_) => Err(self.fault(format!(
                "`{}` nests more than {MAX_FIELD_DEPTH} deep, or has more than {MAX_FIELD_BYTES} bytes",
                self.field
            ))),
        }
    }

    fn convert<T>(self, value: Value<'a>, what: &str, convert: fn(Value<'a>) -> Option<T>) -> Result<T> {
        convert(value).ok_or_else(|| self.fault(format!("`{}` has `{value}` where {what} must stand", self.field)))
    }

    fn list<T>(self, what: &str, convert: fn(Value<'a>) -> Option<T>) -> Result<Vec<T>> {
        let elements = self.convert(self.value()?, "a list", Value::as_list)?;
        elements.into_iter().map(|element| self.convert(element, what, convert)).collect()
    }

    pub fn int(self) -> Result<i64> {
        self.convert(self.value()?, "a number", Value::as_int)
    }

    pub fn within<T: TryFrom<i64>>(self, range: RangeInclusive<i64>) -> Result<T> {
        let value = self.int()?;
        let fitting = T::try_from(value).ok().filter(|_| range.contains(&value));
        fitting.ok_or_else(|| {
            self.fault(format!("`{}` is {value}, and must be from {} to {}", self.field, range.start(), range.end()))
        })
    }

    pub fn alignment(self) -> Result<u32> {
        let value = self.within::<u32>(1..=MAX_ALIGNMENT)?;
        if !value.is_power_of_two() {
            return Err(self.fault(format!("`{}` must be a power of two", self.field)));
        }
        Ok(value)
    }

    pub fn flag(self) -> bool {
        self.int().is_ok_and(|bit| bit != 0)
    }

    pub fn text(self) -> Result<&'a str> {
        self.convert(self.value()?, "a string", Value::as_str)
    }

    /// The one of `choices` that the field spells.
    pub fn choice(self, choices: &[&'static str]) -> Result<&'static str> {
        let text = self.text()?;
        let unknown =
            || self.fault(format!("`{}` cannot be \"{text}\"", self.field)).help(format!("it is one of {choices:?}"));
        choices.iter().copied().find(|&choice| choice == text).ok_or_else(unknown)
    }

    pub fn record(self) -> Result<Record<'a>> {
        self.convert(self.value()?, "a record", Value::as_record)
    }

    /// The record that a name in the field means to the file that wrote it there.
    pub fn def(self, name: &str) -> Option<Record<'a>> {
        self.record.named_in(self.field, name)
    }

    pub fn dag(self) -> Result<Dag<'a>> {
        self.convert(self.value()?, "a dag", Value::as_dag)
    }

    pub fn ints(self) -> Result<Vec<i64>> {
        self.list("a number", Value::as_int)
    }

    pub fn texts(self) -> Result<Vec<&'a str>> {
        self.list("a string", Value::as_str)
    }

    pub fn records(self) -> Result<Vec<Record<'a>>> {
        self.list("a record", Value::as_record)
    }

    pub fn dags(self) -> Result<Vec<Dag<'a>>> {
        self.list("a dag", Value::as_dag)
    }

    pub fn operator(self, dag: &Dag<'a>) -> Result<Record<'a>> {
        self.convert(dag.operator, "a record", Value::as_record)
    }
}

impl<'a> Record<'a> {
    pub(crate) fn at(self, field: &'static str) -> Place<'a> {
        Place { record: self, field }
    }

    pub(crate) fn fault(self, message: impl Into<String>) -> Diagnostic {
        self.at("").fault(message)
    }

    /// Its name, or for an anonymous one that of its class.
    pub(crate) fn kind_name(self) -> &'a str {
        self.superclasses().last().filter(|_| self.is_anonymous()).unwrap_or(self).name()
    }

    /// What a message calls it.
    pub(crate) fn title(self) -> String {
        format!("{}`{}`", if self.is_anonymous() { "this " } else { "" }, self.kind_name())
    }

    pub(crate) fn is_in_prelude(self) -> bool {
        self.sources().is_prelude(self.span())
    }

    /// Its file and line.
    pub(crate) fn line(self) -> String {
        self.locations().next().map(show_line).unwrap_or_default()
    }

    /// Its file and line, and those of the `defm` that made it, or of the record that has it from the prelude.
    pub(crate) fn source(self) -> String {
        let outermost = self.own_places().pop().or(self.defms().next_back()).filter(|&place| place != self.span());
        let outermost = outermost.map(|place| show_line(self.sources().line(place)));
        outermost.map_or_else(|| self.line(), |outermost| format!("{} from {outermost}", self.line()))
    }
}

/// Only the prelude's files have a folder.
pub(crate) fn show_line((path, line): (&std::path::Path, usize)) -> String {
    let folder = if path.parent().is_some_and(|folder| folder.ends_with("tablesmith")) { "tablesmith/" } else { "" };
    format!("{folder}{}:{line}", path.file_name().unwrap_or_default().display())
}
