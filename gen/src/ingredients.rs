//! What each record is made of, so that a fault can be followed into what several share.
//!
//! An *ingredient* is a place in the description: a record, a class, a `defvar`, a loop, a `defm` or a `let`.
//! The prelude is not the user's to mend, so it has none, but what it is handed is followed. A value keeps no trace of
//! where it was copied from, so the names in a record's text are followed as well as its fields.

use crate::eval::ids::ValueId;
use crate::fields::show_line;
use crate::records::{Record, Records, Value, ValueKind};
use crate::source::Span;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Nearly every instruction has these, so they would tell none from another.
const EVERYWHERE: [&str; 4] = ["Register", "RegisterClass", "Feature", "State"];

/// A dag that nests so deep is seldom written twice.
const TELLING_DEPTH: u16 = 3;

/// Indices into [`Recipes::ingredients`], in order.
pub(crate) type Parts = Rc<[usize]>;

/// What an ingredient can decide of an instruction.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Bits,
    Meaning,
    Any,
}

pub(crate) struct Ingredient {
    pub place: Span,
    /// The file and the line of that.
    pub line: String,
    pub title: String,
    pub role: Role,
    /// Its whole text.
    text: Span,
    /// It is a `Class<arguments>`.
    is_anonymous: bool,
}

impl Ingredient {
    /// Whether the other says all that this does, if the two are equally likely.
    pub fn is_part_of(&self, other: &Self) -> bool {
        self.is_anonymous && self.place != other.place && other.text.contains(self.text)
    }
}

pub(crate) struct Recipes<'a> {
    records: &'a Records,
    pub ingredients: Vec<Ingredient>,
    /// The description's own records and classes. One name may be both.
    by_name: FxHashMap<&'a str, Vec<Record<'a>>>,
    /// The named records that have a dag in a field. A name that is put together leaves no other way to them.
    by_dag: FxHashMap<ValueId, Vec<Record<'a>>>,
    /// The index of the ingredient that starts at each place in the text.
    numbers: FxHashMap<u32, usize>,
    of_records: FxHashMap<Record<'a>, Parts>,
    of_texts: FxHashMap<(Span, Follow), Parts>,
}

/// Which names of a text lead to ingredients.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Follow {
    /// The head of a loop names all its elements, of which a record has one.
    Defvars,
    /// A pattern runs the instructions that it names, and is not made of them.
    AllButInstructions,
    /// An instruction may be made of another.
    All,
}

fn sorted(mut parts: Vec<usize>) -> Parts {
    parts.sort_unstable();
    parts.dedup();
    parts.into()
}

fn role(record: Record<'_>) -> Role {
    match (record.is_a("Encoding"), record.is_a("Doing") && !record.is_a("Instruction")) {
        (true, _) => Role::Bits,
        (_, true) => Role::Meaning,
        _ => Role::Any,
    }
}

/// Each word of a text that is outside its strings and comments, with the characters before and after it.
fn words(text: &str) -> Vec<(Option<char>, &str, Option<char>)> {
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let code = text.lines().flat_map(|line| line.split("//").next().unwrap_or_default().split('"').step_by(2));
    let mut words = Vec::new();
    for mut rest in code {
        while let Some(start) = rest.find(is_letter) {
            let end = rest[start..].find(|letter| !is_letter(letter)).map_or(rest.len(), |length| start + length);
            words.push((rest[..start].chars().next_back(), &rest[start..end], rest[end..].chars().next()));
            rest = &rest[end..];
        }
    }
    words
}

impl<'a> Recipes<'a> {
    pub fn new(records: &'a Records) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        let mut by_dag = FxHashMap::<_, Vec<_>>::default();
        for record in records.classes().chain(records.defs()) {
            if !record.is_anonymous() && !record.own_places().is_empty() {
                by_name.entry(record.name()).or_default().push(record);
                for dag in lendable_dags(record) {
                    by_dag.entry(dag).or_default().push(record);
                }
            }
        }
        Self {
            records,
            ingredients: Vec::new(),
            by_name,
            by_dag,
            numbers: FxHashMap::default(),
            of_records: FxHashMap::default(),
            of_texts: FxHashMap::default(),
        }
    }

    /// What a record or a class is made of, itself included.
    pub fn of(&mut self, record: Record<'a>) -> Parts {
        if let Some(known) = self.of_records.get(&record) {
            return known.clone();
        }
        // A record may name itself.
        self.of_records.insert(record, Parts::default());
        let parts = sorted(self.gather(record));
        self.of_records.insert(record, parts.clone());
        parts
    }

    /// The `defvar`s that a part of the text reads, and those that these read in turn.
    pub fn defvars(&mut self, text: Span) -> Parts {
        self.text(text, Follow::Defvars)
    }

    /// The same, with the records that it names itself.
    pub fn named_by(&mut self, text: Span) -> Parts {
        let mut parts = self.defvars(text).to_vec();
        for record in self.named_in(text, Follow::AllButInstructions).into_iter().filter(|each| !each.is_class()) {
            parts.extend(self.number_record(record));
        }
        sorted(parts)
    }

    /// All that comes from one place in the text is one ingredient.
    fn number(&mut self, place: Span, title: impl FnOnce() -> String) -> Option<usize> {
        let sources = &self.records.sources;
        let new = || {
            let line = show_line(sources.line(place));
            let ingredient =
                Ingredient { place, line, title: title(), role: Role::Any, text: place, is_anonymous: false };
            self.ingredients.push(ingredient);
            self.ingredients.len() - 1
        };
        (!sources.is_prelude(place)).then(|| *self.numbers.entry(place.start).or_insert_with(new))
    }

    fn number_record(&mut self, record: Record<'a>) -> Option<usize> {
        if EVERYWHERE.iter().any(|class| record.is_a(class)) {
            return None;
        }
        let keyword = if record.is_class() { "class " } else { "" };
        let number = self.number(record.span(), || format!("{keyword}`{}`", record.kind_name()))?;
        let ingredient = &mut self.ingredients[number];
        ingredient.role = role(record);
        ingredient.text = record.statement();
        ingredient.is_anonymous = record.is_anonymous();
        Some(number)
    }

    fn gather(&mut self, record: Record<'a>) -> Vec<usize> {
        if EVERYWHERE.iter().any(|class| record.is_a(class)) {
            return Vec::new();
        }
        let mut parts = Vec::from_iter(self.number_record(record));
        let follow = if record.is_a("Instruction") { Follow::All } else { Follow::AllButInstructions };
        parts.extend(&*self.text(record.statement(), follow));
        if record.is_class() {
            return parts;
        }
        for defm in record.defms() {
            parts.extend(self.number(defm, || "a use of a multiclass".to_owned()));
            parts.extend(&*self.text(defm, follow));
        }
        for head in record.loops() {
            parts.extend(self.number(head, || "a loop".to_owned()));
            parts.extend(&*self.defvars(head));
        }
        let elements = record.loop_elements().filter(|element| follow == Follow::All || !element.is_a("Instruction"));
        for maker in record.superclasses().chain(elements).chain(self.held_by(record)) {
            parts.extend(&*self.of(maker));
        }
        for value in record.outer_lets() {
            parts.extend(self.number(value, || "a `let`".to_owned()));
            parts.extend(&*self.text(value, Follow::AllButInstructions));
        }
        parts
    }

    /// What an anonymous record gets from the field that it stands in, as from a `!foreach` over a list.
    pub fn around(&mut self, record: Record<'a>) -> Parts {
        record.enclosing_value().map(|value| self.defvars(value)).unwrap_or_default()
    }

    fn text(&mut self, text: Span, follow: Follow) -> Parts {
        if let Some(known) = self.of_texts.get(&(text, follow)) {
            return known.clone();
        }
        let mut parts = Vec::new();
        let mut named = self.named_in(text, follow);
        for (name, place) in self.records.defvars_behind(text) {
            parts.extend(self.number(place, || format!("defvar `{name}`")));
            named.extend(self.named_in(place, follow));
        }
        for record in named {
            parts.extend(&*self.of(record));
        }
        let parts = sorted(parts);
        self.of_texts.insert((text, follow), parts.clone());
        parts
    }

    fn named_in(&self, text: Span, follow: Follow) -> Vec<Record<'a>> {
        let sources = &self.records.sources;
        if follow == Follow::Defvars || sources.is_prelude(text) {
            return Vec::new();
        }
        let (file, range) = sources.locate(text);
        let mut named = Vec::new();
        for (before, word, after) in words(&file.text[range]) {
            let lends = after == Some('.') || follow == Follow::All && before != Some('(');
            let is_meant = |record: &&Record<'a>| {
                let is_earlier = record.span().start < text.start;
                is_earlier && (lends || record.is_class() || !record.is_a("Instruction"))
            };
            let candidates = self.by_name.get(word).filter(|_| !matches!(before, Some('$' | '.' | '!')));
            named.extend(candidates.into_iter().flatten().filter(is_meant));
        }
        named
    }

    /// The records in the fields of another, other than instructions, and those whose dags are there.
    fn held_by(&self, record: Record<'a>) -> Vec<Record<'a>> {
        let mut held = Vec::new();
        let mut pending: Vec<Value<'a>> = record.fields().map(|field| field.value()).collect();
        while let Some(value) = pending.pop() {
            match value.kind() {
                ValueKind::Record(named) if !named.is_a("Instruction") => held.push(named),
                ValueKind::List(elements) => pending.extend(elements),
                ValueKind::Dag(dag) => {
                    // Of several records with one dag, any may be its source.
                    held.extend(self.by_dag.get(&value.id()).filter(|all| all.len() == 1).map(|all| all[0]));
                    pending.extend(dag.arguments.iter().map(|each| each.0).chain([dag.operator]));
                }
                _ => {}
            }
        }
        held
    }
}

/// The dags of a record that serves to be read by others.
fn lendable_dags(record: Record<'_>) -> Vec<ValueId> {
    if record.is_class() || record.is_a("Instruction") || record.is_a("Pat") {
        return Vec::new();
    }
    let values = record.fields().flat_map(|field| field.value().as_list().unwrap_or_else(|| vec![field.value()]));
    let dags = values.filter(|value| value.extent().0 >= TELLING_DEPTH && value.as_dag().is_some());
    let mut ids: Vec<_> = dags.map(Value::id).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}
