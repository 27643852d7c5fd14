//! What each pattern, instruction and case is made of, so that a fault can be followed into what they share.

use crate::fields::show_line;
use crate::records::{Record, Records, Value, ValueKind};
use crate::source::{Sources, Span};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// The classes of the records that a failing test points at.
const PRODUCTS: [&str; 4] = ["Pat", "Instruction", "Case", "Form"];
/// The classes of the records that those share. The classes and the `defvar`s of a description count too.
const INGREDIENTS: [&str; 4] = ["Encoding", "Imm", "Transform", "Relocation"];

#[derive(Default)]
pub(crate) struct Recipes<'a> {
    /// The line and the title of each ingredient.
    pub ingredients: Vec<(String, String)>,
    /// The ingredients of the records on each line.
    pub by_line: BTreeMap<String, BTreeSet<usize>>,
    /// The same for each record, by its number as a suspect.
    pub by_record: FxHashMap<u32, BTreeSet<usize>>,
    /// The index of the ingredient that starts at each place in the text.
    numbers: FxHashMap<u32, usize>,
    /// What each shared record and each class is made of, itself included.
    known: FxHashMap<Record<'a>, BTreeSet<usize>>,
}

impl<'a> Recipes<'a> {
    pub fn of(records: &'a Records) -> Self {
        let mut recipes = Self::default();
        // Of equally likely ingredients the first are named, and these hold what sets a record apart.
        for record in PRODUCTS.iter().flat_map(|class| records.derived_from(class)) {
            recipes.makers(record);
        }
        let mut shared: Vec<_> = INGREDIENTS.iter().flat_map(|class| records.derived_from(class)).collect();
        // A record is finished after those that it names, so theirs are known by then.
        shared.sort_by_key(|record| record.finishing_order());
        for record in shared {
            let mut parts = recipes.parts(record);
            parts.extend(recipes.number(record, ""));
            recipes.known.insert(record, parts);
        }
        for record in PRODUCTS.iter().flat_map(|class| records.derived_from(class)) {
            let parts = recipes.parts(record);
            if !parts.is_empty() {
                recipes.by_record.insert(record.as_suspect().number, parts.clone());
                recipes.by_line.entry(record.source()).or_default().extend(parts);
            }
        }
        recipes
    }

    /// The prelude is not the user's to mend. All that comes from one place in the text is one ingredient.
    fn number_at(&mut self, sources: &Sources, span: Span, title: impl FnOnce() -> String) -> Option<usize> {
        let new = || {
            self.ingredients.push((show_line(sources.line(span)), title()));
            self.ingredients.len() - 1
        };
        (!sources.is_prelude(span)).then(|| *self.numbers.entry(span.start).or_insert_with(new))
    }

    fn number(&mut self, record: Record<'a>, keyword: &str) -> Option<usize> {
        self.number_at(record.sources(), record.span(), || format!("{keyword}`{}`", record.kind_name()))
    }

    fn defvars(&mut self, record: Record<'a>) -> BTreeSet<usize> {
        let number = |(name, span)| self.number_at(record.sources(), span, || format!("defvar `{name}`"));
        record.defvars().filter_map(number).collect()
    }

    /// The loops and the uses of multiclasses that have made a record. The outermost use is in its source already.
    fn makers(&mut self, record: Record<'a>) -> Vec<usize> {
        let uses = record.defms().rev().skip(1).map(|span| (span, "a use of a multiclass"));
        let makers = uses.chain(record.loops().map(|span| (span, "a loop")));
        let mut parts: Vec<_> =
            makers.filter_map(|(span, title)| self.number_at(record.sources(), span, || title.to_owned())).collect();
        // A loop over instructions makes others from their fields.
        for model in record.loop_elements().filter(|element| element.is_a("Instruction")) {
            let place = model.defms().next_back().unwrap_or(model.span());
            parts.extend(self.number_at(record.sources(), place, || model.title()));
        }
        parts
    }

    /// A class, and the `defvar`s that it reads.
    fn class(&mut self, class: Record<'a>) -> &BTreeSet<usize> {
        if !self.known.contains_key(&class) {
            let mut parts = self.defvars(class);
            parts.extend(self.number(class, "class "));
            self.known.insert(class, parts);
        }
        &self.known[&class]
    }

    /// The classes and the `defvar`s of a record, and all that is in the shared records which its fields name.
    fn parts(&mut self, record: Record<'a>) -> BTreeSet<usize> {
        let mut parts = self.defvars(record);
        parts.extend(self.makers(record));
        for class in record.superclasses() {
            parts.extend(self.class(class));
        }
        let mut pending: Vec<Value<'a>> = record.fields().map(|field| field.value()).collect();
        while let Some(value) = pending.pop() {
            match value.kind() {
                ValueKind::Record(named) => parts.extend(self.known.get(&named).into_iter().flatten()),
                ValueKind::List(elements) => pending.extend(elements),
                ValueKind::Dag(dag) => pending.extend(dag.arguments.iter().map(|each| each.0).chain([dag.operator])),
                _ => {}
            }
        }
        parts
    }
}
