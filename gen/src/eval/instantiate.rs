//! From prototypes to finished records: loops, multiclasses and class instances.

use super::Evaluator;
use super::operation::Operator;
use super::resolve::Resolver;
use super::store::{Field, Kind, Origin, RecordId, RecordKind, Report, Store, Symbol, ValueId, Values};
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::source::Span;

/// What a statement leaves in the loop or multiclass around it.
pub(super) enum Entry {
    Record(RecordId),
    Loop(Loop),
    Report(Report),
}

/// A `foreach`, or one branch of an `if`, which loops once or not at all.
pub(super) struct Loop {
    pub variable: Option<Symbol>,
    pub list: ValueId,
    pub entries: Vec<Entry>,
    pub span: Span,
}

pub(super) struct Multiclass {
    pub parameters: Vec<Field>,
    /// Its `NAME`.
    pub name_variable: Symbol,
    pub entries: Vec<Entry>,
}

/// One pass over some entries.
#[derive(Default)]
pub(super) struct Expansion {
    pub bindings: Vec<(Symbol, ValueId)>,
    pub origins: Vec<Origin>,
    /// Every loop must unroll now.
    pub is_final: bool,
    /// Collects the results. Without it, records are finished as they come.
    pub output: Option<Vec<Entry>>,
}

impl Store {
    /// Adds to a fault the chain of loops and `defm`s that made a record.
    pub fn trace(&self, error: Diagnostic, record: RecordId) -> Diagnostic {
        let (name, record) = (self.record_name(record), &self[record]);
        let label =
            if record.kind == RecordKind::Anonymous { "in this record".to_owned() } else { format!("in `{name}`") };
        self.trace_origins(error.or_at(record.span).note(record.span, label), &record.origins)
    }

    fn trace_origins(&self, error: Diagnostic, origins: &[Origin]) -> Diagnostic {
        origins.iter().fold(error, |error, origin| match *origin {
            Origin::Defm(span) => error.note(span, "made by this `defm`"),
            Origin::Loop(span, value) => error.note(span, format!("in this loop, at {}", self.show(value))),
        })
    }
}

impl Evaluator {
    pub(super) fn add_entry(&mut self, entry: Entry) -> Result<()> {
        if let Some(enclosing) = self.loops.last_mut() {
            enclosing.entries.push(entry);
            return Ok(());
        }
        match (entry, &mut self.multiclass) {
            (Entry::Loop(each), None) => self.unroll(&each, &mut Expansion { is_final: true, ..Default::default() }),
            (Entry::Loop(each), Some(_)) => {
                let mut expansion = Expansion { output: Some(Vec::new()), ..Default::default() };
                self.unroll(&each, &mut expansion)?;
                if let Some((_, entries)) = &mut self.multiclass {
                    entries.extend(expansion.output.into_iter().flatten());
                }
                Ok(())
            }
            (entry, Some((_, entries))) => {
                entries.push(entry);
                Ok(())
            }
            (Entry::Record(record), None) => self.define(record),
            (Entry::Report(report), None) => self.obey_top_level(report),
        }
    }

    pub(super) fn expand(&mut self, entries: &[Entry], expansion: &mut Expansion) -> Result<()> {
        for entry in entries {
            let mut resolver = Resolver::new(None, expansion.bindings.iter().copied());
            let made = match entry {
                Entry::Loop(each) => {
                    self.unroll(each, expansion)?;
                    continue;
                }
                Entry::Report(report) => Entry::Report(self.resolve_report(*report, &mut resolver)?),
                &Entry::Record(prototype) => {
                    let mut record = self.store[prototype].clone();
                    record.origins.extend(expansion.origins.iter().rev());
                    self.spend(2 * record.fields.len() + record.ancestors.len())?;
                    let record = self.store.add_record(record);
                    resolver.record = Some(record);
                    self.resolve_record(record, &mut resolver).map_err(|error| self.store.trace(error, record))?;
                    Entry::Record(record)
                }
            };
            match (&mut expansion.output, made) {
                (Some(output), made) => output.push(made),
                (None, Entry::Record(record)) => self.define(record)?,
                (None, Entry::Report(report)) => {
                    self.obey_top_level(report).map_err(|error| self.store.trace_origins(error, &expansion.origins))?;
                }
                (None, Entry::Loop(_)) => unreachable!("loops are unrolled above"),
            }
        }
        Ok(())
    }

    fn unroll(&mut self, each: &Loop, expansion: &mut Expansion) -> Result<()> {
        let placed = |error: Diagnostic| error.or_at(each.span);
        let mut resolver = Resolver::new(None, expansion.bindings.iter().copied());
        let mut list = self.resolve(each.list, &mut resolver).map_err(placed)?;
        // How many records there are must be known now, though their fields may wait.
        if expansion.is_final
            && let Some(mut operands) = self.store.parts(list, Kind::Operation(Operator::If, TypeId::NONE))
        {
            resolver.is_final = true;
            operands[0] = self.resolve(operands[0], &mut resolver).map_err(placed)?;
            list = self.build(Operator::If, self.store[list].ty, &operands)?;
        }
        let Some(elements) = self.store.parts(list, Kind::List) else {
            let Some(outer) = expansion.output.take().filter(|_| !expansion.is_final) else {
                fail!(each.span, "this is not known in time: `{}`", self.store.show(list))
            };
            expansion.output = Some(Vec::new());
            self.expand(&each.entries, expansion)?;
            let entries = expansion.output.replace(outer).unwrap_or_default();
            expansion.output.get_or_insert_default().push(Entry::Loop(Loop { list, entries, ..*each }));
            return Ok(());
        };
        let outer = (expansion.bindings.len(), expansion.origins.len());
        for element in elements {
            self.spend(4).map_err(placed)?;
            expansion.bindings.extend(each.variable.map(|variable| (variable, element)));
            expansion.origins.extend(each.variable.map(|_| Origin::Loop(each.span, element)));
            self.expand(&each.entries, expansion)?;
            expansion.bindings.truncate(outer.0);
            expansion.origins.truncate(outer.1);
        }
        Ok(())
    }

    pub(super) fn anonymous_name(&mut self) -> ValueId {
        self.anonymous_count += 1;
        self.store.make(Kind::AnonymousName(self.anonymous_count - 1), TypeId::STRING, &[])
    }

    /// Finishes a record and enters it under its name.
    fn define(&mut self, record: RecordId) -> Result<()> {
        let def = self.finish(record).and_then(|def| self.check_resolved(record).map(|()| def));
        let def = def.map_err(|error| self.store.trace(error, record))?;
        for at in 0..self.defsets.len() {
            let element = self.defsets[at].0;
            if !self.store.is_a(self.store[def].ty, element) {
                let error = Diagnostic::unplaced(format!(
                    "the enclosing `defset` holds only `{}`",
                    self.store.show_type(element)
                ));
                return Err(self.store.trace(error, record));
            }
            self.defsets[at].1.push(def);
        }
        Ok(())
    }

    fn finish(&mut self, record: RecordId) -> Result<ValueId> {
        // Copies of one anonymous prototype share a name, which all but the first must give up.
        let name = self.settle_name(self.store[record].name);
        let is_taken = self.store.as_symbol(name).is_some_and(|name| self.store.defs.contains_key(&name));
        let new_name = (is_taken && self.store[record].kind == RecordKind::Anonymous).then(|| self.anonymous_name());
        let renaming = new_name.map(|new_name| (self.store[record].name, new_name));
        self.resolve_record(record, &mut Resolver::finishing(record, renaming))?;
        let Some(name) = self.store.as_symbol(self.store[record].name) else {
            fail!(
                self.store[record].span,
                "this name is not known in time: `{}`",
                self.store.show(self.store[record].name)
            )
        };
        if let Some(earlier) = self.store.defs.get(&name).and_then(|&def| self.store.as_def(def)) {
            let error = Diagnostic::unplaced(format!("`{}` is defined twice", self.store.text(name)));
            return Err(error.or_at(self.store[record].span).note(self.store[earlier].span, "the first one is here"));
        }
        let def = self.store.def(record);
        self.store.defs.insert(name, def);
        for report in std::mem::take(&mut self.store[record].reports) {
            self.obey(report)?;
        }
        Ok(def)
    }

    fn check_resolved(&self, record: RecordId) -> Result<()> {
        let (store, record) = (&self.store, &self.store[record]);
        // A bit may stay a reference to a field that has no value: an operand of an encoding.
        let is_settled = |&bit: &ValueId| {
            let source = if let Kind::BitOf(_) = store[bit].kind { store.children(bit)[0] } else { bit };
            store[bit].concrete || matches!(store[source].kind, Kind::Variable(name) if record.field(name).is_some())
        };
        for field in record.fields.iter().filter(|field| !field.is_open && !store[field.value].concrete) {
            let is_bits = store[field.value].kind == Kind::Bits;
            let parts = if is_bits { store.children(field.value) } else { std::slice::from_ref(&field.value) };
            let Some(&open) = parts.iter().find(|part| !is_bits || !is_settled(part)) else { continue };
            let open = if let Kind::BitOf(_) = store[open].kind { store.children(open)[0] } else { open };
            let name = store.text(field.name);
            match (store[open].kind, store.children(open)) {
                (Kind::Operation(Operator::Cast, _), &[value]) if store[value].concrete => {
                    fail!(
                        field.span,
                        "{} does not fit a `{}`, in `{name}`",
                        store.show(value),
                        store.show_type(store[open].ty)
                    )
                }
                (Kind::Operation(Operator::Element, _), &[list, index])
                    if store[list].concrete && store[index].concrete =>
                {
                    fail!(field.span, "a list of {} has no element {}", store.children(list).len(), store.show(index))
                }
                _ => fail!(field.span, "`{name}` cannot be resolved: `{}`", store.show(open)),
            }
        }
        Ok(())
    }

    fn obey_top_level(&mut self, report: Report) -> Result<()> {
        let mut resolver = Resolver::default();
        resolver.is_final = true;
        let report = self.resolve_report(report, &mut resolver)?;
        self.obey(report)
    }

    fn obey(&mut self, report: Report) -> Result<()> {
        let message = self.store.show_bare(report.message);
        match report.condition.map(|condition| self.store.as_int(condition)) {
            None => self.dumps.push(Diagnostic::new(report.span, message.to_string())),
            Some(Some(0)) => fail!(report.span, "assertion failed: {message}"),
            Some(Some(_)) => {}
            Some(None) => fail!(report.span, "the condition of an `assert` must be a known number"),
        }
        Ok(())
    }

    /// Makes the record for `Class<arguments>`, once no variable is left in the arguments.
    pub(super) fn instantiate_if_closed(&mut self, instance: ValueId) -> Result<ValueId> {
        if let Some(&def) = self.instances.get(&instance) {
            return Ok(def);
        }
        let Kind::Instance(class) = self.store[instance].kind else { return Ok(instance) };
        if self.mentions(instance, &|_| true) {
            return Ok(instance);
        }
        let name = self.anonymous_name();
        let record = self.new_record(name, RecordKind::Anonymous, self.place);
        self.store[record].fields = self.store[class].fields.clone();
        let bindings = self.bind(&self.store[class].parameters, &Values::from_slice(self.store.children(instance)));
        let def = self.adopt(record, class, bindings).and_then(|()| self.finish(record));
        let def = def.map_err(|error| self.store.trace(error, record))?;
        self.instances.insert(instance, def);
        Ok(def)
    }
}
