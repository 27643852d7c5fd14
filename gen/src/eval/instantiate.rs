//! From prototypes to finished records: loops, multiclasses and class instances.

use super::data::{Kind, Origin, RecordKind, Report};
use super::evaluator::Evaluator;
use super::ids::{RecordId, ValueId};
use super::needs::Needs;
use super::operator::{Operation, Operator};
use super::pending::{Entry, Expansion, Loop};
use super::resolver::Resolver;
use super::store::Store;
use super::types::TypeId;
use crate::diagnostic::{Diagnostic, Result, fail};
use crate::limits::MAX_STEPS;
use crate::source::Span;

impl Store {
    /// Adds to a fault the chain of loops and `defm`s that made a record.
    pub fn trace(&self, mut error: Diagnostic, record: RecordId) -> Diagnostic {
        /// A class that instantiates itself makes a chain of thousands, whose start says enough.
        const MOST_OWNERS: usize = 8;
        let owner = |&record: &RecordId| match self[record].origins[..] {
            [Origin::Within(owner)] => Some(owner),
            _ => None,
        };
        for record in std::iter::successors(Some(record), owner).take(MOST_OWNERS).map(|record| &self[record]) {
            let name = self.as_str(record.name).filter(|_| record.kind != RecordKind::Anonymous);
            let label = name.map_or_else(|| "in this record".to_owned(), |name| format!("in `{name}`"));
            error = self.trace_origins(error.within(record.span, record.statement(), label), &record.origins);
        }
        error
    }

    fn trace_origins(&self, error: Diagnostic, origins: &[Origin]) -> Diagnostic {
        origins.iter().fold(error, |error, origin| match *origin {
            Origin::Defm(span) => error.note(span, "made by this `defm`"),
            Origin::Loop(span, value) => {
                let error = error.note(span, format!("made by this `foreach`, for `{}`", self.show(value)));
                let nameless = self.as_def(value).filter(|&def| self[def].kind == RecordKind::Anonymous);
                nameless.into_iter().fold(error, |error, def| error.note(self[def].span, "which is this"))
            }
            Origin::Within(_) => error,
        })
    }

    /// How often the loops among some entries are sure to turn.
    fn least_turns(&self, entries: &[Entry]) -> usize {
        let turns = |entry: &Entry| match entry {
            Entry::Loop(each) if self[each.list].kind == Kind::List => {
                self.children(each.list).len().saturating_mul(self.least_turns(&each.entries).saturating_add(1))
            }
            _ => 0,
        };
        entries.iter().map(turns).fold(0, usize::saturating_add)
    }
}

/// What one turn of a loop costs.
const TURN_STEPS: usize = 8;
/// What a `dump` costs once it is shown with its line.
const DUMP_MEMORY: usize = 512;
/// What an entry costs that is left for later. Reports and loops are counted nowhere else.
const ENTRY_MEMORY: usize = 8;

impl Evaluator {
    /// Leaves an entry to the loop or multiclass round it, or else carries it out.
    pub(super) fn add_entry(&mut self, entry: Entry) -> Result<()> {
        if let Some(enclosing) = self.loops.last_mut() {
            enclosing.entries.push(entry);
            return Ok(());
        }
        // Loops that cannot end within the limit are refused before they start.
        if let Entry::Loop(each) = &entry {
            let steps = self.store.least_turns(std::slice::from_ref(&entry)).saturating_mul(TURN_STEPS);
            self.spend(if steps > MAX_STEPS { steps } else { 0 }).map_err(|error| error.or_at(each.span))?;
        }
        match (entry, &mut self.multiclass) {
            (Entry::Loop(each), None) => self.unroll(&each, &mut Expansion { is_final: true, ..Default::default() }),
            (Entry::Loop(each), Some(_)) => {
                let mut expansion = Expansion { output: Some(Vec::new()), ..Default::default() };
                self.unroll(&each, &mut expansion)?;
                if let Some(multiclass) = &mut self.multiclass {
                    multiclass.entries.extend(expansion.output.into_iter().flatten());
                }
                Ok(())
            }
            (entry, Some(multiclass)) => {
                multiclass.entries.push(entry);
                Ok(())
            }
            (Entry::Record(record), None) => self.define(record),
            (Entry::Report(report), None) => self.obey_top_level(report),
        }
    }

    /// Copies entries, with the bindings of the expansion substituted in them.
    pub(super) fn expand(&mut self, entries: &[Entry], expansion: &mut Expansion) -> Result<()> {
        for entry in entries {
            if expansion.output.is_some() {
                self.store.memory += ENTRY_MEMORY;
            }
            self.store.steps += expansion.bindings.len().pow(2) / 32 + expansion.bindings.len();
            let made = match entry {
                Entry::Loop(each) => {
                    self.unroll(each, expansion)?;
                    continue;
                }
                Entry::Report(report) => {
                    Entry::Report(self.resolve_report(*report, &mut Resolver::new(None, &expansion.bindings))?)
                }
                &Entry::Record(prototype) => {
                    let mut record = self.store[prototype].clone();
                    record.origins.reserve_exact(expansion.origins.len());
                    record.origins.extend(expansion.origins.iter().rev());
                    let record = self.store.add_record(record);
                    let mut resolver = Resolver::new(Some(record), &expansion.bindings);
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

    /// Expands a loop once for each element. While its list is not known, it stays a loop.
    fn unroll(&mut self, each: &Loop, expansion: &mut Expansion) -> Result<()> {
        let placed = |error: Diagnostic| error.or_at(each.span);
        let mut resolver = Resolver::new(None, &expansion.bindings);
        let mut list = self.spend(1).and_then(|()| self.resolve(each.list, &mut resolver)).map_err(placed)?;
        // How many records there are must be known now, though their fields may wait.
        if expansion.is_final
            && let Some(mut operands) = self.store.parts(list, Kind::Operation(Operation::of(Operator::If)))
        {
            resolver.make_final();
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
        let outer_bindings = expansion.bindings.len();
        let outer_origins = expansion.origins.len();
        for element in elements {
            self.spend(TURN_STEPS).map_err(placed)?;
            if let Some(variable) = each.variable {
                expansion.bindings.push((variable, element));
                expansion.origins.push(Origin::Loop(each.span, element));
            }
            self.expand(&each.entries, expansion)?;
            expansion.bindings.truncate(outer_bindings);
            expansion.origins.truncate(outer_origins);
        }
        Ok(())
    }

    pub(super) fn anonymous_name(&mut self) -> ValueId {
        let number = self.settled_names.len() as u32;
        self.settled_names.push(None);
        self.store.add_node(Kind::AnonymousName(number), TypeId::STRING, &[])
    }

    /// Finishes a record and enters it under its name.
    fn define(&mut self, record: RecordId) -> Result<()> {
        let def = self.finish(record).and_then(|def| self.check_resolved(record).map(|()| def));
        let def = def.map_err(|error| self.store.trace(error, record))?;
        for at in 0..self.defsets.len() {
            let element = self.defsets[at].element;
            if !self.store.is_a(self.store[def].ty, element) {
                let error = Diagnostic::unplaced(format!(
                    "the enclosing `defset` holds only `{}`",
                    self.store.show_type(element)
                ));
                return Err(self.store.trace(error, record));
            }
            self.defsets[at].members.push(def);
        }
        Ok(())
    }

    fn finish(&mut self, record: RecordId) -> Result<ValueId> {
        let layer = self.store[record].layer;
        // Copies of one anonymous prototype share a name, which all but the first must give up.
        let name = self.settle_name(self.store[record].name);
        let is_named_late =
            self.store[name].needs.meets(Needs::FINAL_NAME) && !self.store[name].needs.meets(Needs::VARIABLES);
        let is_taken = self.store.as_symbol(name).is_some_and(|name| self.store.defs.find(layer, name).is_some());
        let new_name = (is_taken && self.store[record].kind == RecordKind::Anonymous).then(|| self.anonymous_name());
        let renaming = new_name.map(|new_name| (self.store[record].name, new_name));
        let mut resolver = Resolver::finishing(record, renaming, &self.store);
        self.resolve_record(record, &mut resolver)?;
        let Some(name) = self.store.as_symbol(self.store[record].name) else {
            fail!(
                self.store[record].span,
                "this name is not known in time: `{}`",
                self.store.show(self.store[record].name)
            )
        };
        if let Some(earlier) = self.store.defs.get(layer, name).and_then(|&def| self.store.as_def(def)) {
            let error =
                Diagnostic::new(self.store[record].span, format!("`{}` is defined twice", self.store.text(name)));
            // A nameless `defm` in a loop has one name in all turns, and llvm-tblgen keeps the first.
            if is_named_late && self.store[earlier].span == self.store[record].span {
                self.store.memory += DUMP_MEMORY;
                self.dumps.push(error.help("only the first is kept; give its `defm` a name"));
                return Ok(self.store.def(earlier));
            }
            return Err(error.note(self.store[earlier].span, "the first one is here"));
        }
        let def = self.store.def(record);
        self.store.defs.insert(layer, name, def);
        for report in std::mem::take(&mut self.store[record].reports) {
            self.obey(report)?;
        }
        Ok(def)
    }

    /// Fails if a field of a finished record still waits for something.
    fn check_resolved(&self, record: RecordId) -> Result<()> {
        let store = &self.store;
        let record = &store[record];
        // A bit may stay a reference to a field that has no value: an operand of an encoding.
        let is_settled = |&bit: &ValueId| {
            let source = if let Kind::BitOf(_) = store[bit].kind { store.children(bit)[0] } else { bit };
            store[bit].concrete || matches!(store[source].kind, Kind::Variable(name) if record.field(name).is_some())
        };
        for field in record.fields.iter().filter(|field| !field.has_field_keyword && !store[field.value].concrete) {
            let is_bits = store[field.value].kind == Kind::Bits;
            let parts = if is_bits { store.children(field.value) } else { std::slice::from_ref(&field.value) };
            let Some(&open) = parts.iter().find(|part| !is_bits || !is_settled(part)) else { continue };
            let open = if let Kind::BitOf(_) = store[open].kind { store.children(open)[0] } else { open };
            let name = store.text(field.name);
            match (store[open].kind, store.children(open)) {
                _ if let Some(misfit) = store.misfit(open) => fail!(field.span, "{misfit}, in `{name}`"),
                (Kind::Variable(other), _)
                    if record.field(other).is_some_and(|other| other.value == ValueId::UNSET) =>
                {
                    fail!(field.span, "`{}` has no value, and `{name}` needs it", store.text(other))
                }
                (Kind::Operation(Operation { operator: Operator::Element, .. }), &[list, index])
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
        resolver.make_final();
        let report = self.resolve_report(report, &mut resolver)?;
        self.obey(report)
    }

    /// Carries out an `assert` or a `dump`.
    fn obey(&mut self, report: Report) -> Result<()> {
        if report.condition.is_none() {
            self.store.memory += DUMP_MEMORY;
            self.spend(4 * self.store[report.message].weight as usize).map_err(|error| error.or_at(report.span))?;
        }
        let message = self.store.show_bare(report.message);
        match report.condition.map(|condition| self.store.as_int(condition)) {
            None => self.dumps.push(Diagnostic::new(report.span, message.to_string())),
            Some(Some(0)) => fail!(report.span, "assertion failed: {message}"),
            Some(Some(_)) => {}
            Some(None) => fail!(report.span, "the condition of an `assert` must be a known number"),
        }
        Ok(())
    }

    /// Makes the record for a `Class<arguments>` that has none, once no variable is left in the arguments.
    pub(super) fn instantiate_if_closed(
        &mut self,
        instance: ValueId,
        class: RecordId,
        place: Span,
        owner: Option<RecordId>,
    ) -> Result<ValueId> {
        if self.mentions(instance, &|_| true) {
            self.instance_places.entry(instance).or_insert(place);
            return Ok(instance);
        }
        let name = self.anonymous_name();
        let record = self.new_record(name, RecordKind::Anonymous, place, place.end);
        self.store[record].origins = owner.map_or_else(Vec::new, |owner| vec![Origin::Within(owner)]);
        self.store[record].fields = self.store[class].fields.clone();
        let bindings = self.bind(&self.store[class].parameters, self.store.children(instance));
        let def = self.adopt(record, class, &bindings).and_then(|()| self.finish(record));
        let def = def.map_err(|error| self.store.trace(error, record))?;
        self.instances.insert(instance, def);
        Ok(def)
    }
}
