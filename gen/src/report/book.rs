//! What all sections know of one target, and the ids by which they lead to each other.

use super::html::{Html, leaf, link, text};
use super::origin::Origin;
use super::rust::Rust;
use super::syntax;
use crate::check::Derived;
use crate::generate::Finished;
use crate::model::Model;
use crate::model::meanings::Meanings;
use crate::model::table::{LoweringId, PatternId};
use crate::prove::kept::{self, Judged};
use crate::records::Record;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::template::Opcode;

/// An id that is made of a whole tree or text is cut to so many bytes.
const MAX_SLUG: usize = 64;

pub(super) struct Book<'b, 'a> {
    pub model: &'b Model<'a>,
    pub meanings: &'b Meanings<'a>,
    pub derived: &'b Derived<'a>,
    pub machine: &'a Machine<'a>,
    pub rust: Rust<'b>,
    /// For each opcode.
    pub mnemonics: Vec<String>,
    pub claims: Vec<Judged<'a>>,
    /// The indices of those of each record.
    pub claims_of: FxHashMap<Record<'a>, Vec<usize>>,
    /// The expansions and library calls that the baseline uses, with their ids.
    pub lowerings: BTreeMap<LoweringId, String>,
    /// It sets the ids of all targets but the first apart.
    prefix: String,
    taken: RefCell<FxHashSet<String>>,
    instructions: Vec<String>,
    patterns: Vec<String>,
    /// The entry that says most about a record.
    homes: FxHashMap<Record<'a>, String>,
    /// The entry with the Rust of each place in the description.
    statements: FxHashMap<String, String>,
}

/// The words of a text, with a dash between each two.
fn slug(words: &str) -> String {
    let words = words.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_.".contains(letter));
    let mut slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    slug.truncate(MAX_SLUG);
    // Mail programs take a last dot for the end of a sentence.
    slug.trim_end_matches(['-', '.']).to_owned()
}

impl<'b, 'a> Book<'b, 'a> {
    /// `number` counts the earlier targets of the description.
    pub fn new(target: &Finished<'b, 'a>, number: usize, verdicts: Option<&Path>) -> Self {
        let Finished { name, model, meanings, derived, machine, rust } = *target;
        let mut book = Self {
            model,
            meanings,
            derived,
            machine,
            rust: Rust::of(rust),
            mnemonics: syntax::mnemonics(machine),
            claims: kept::judge(model, meanings, derived, verdicts),
            claims_of: FxHashMap::default(),
            lowerings: BTreeMap::new(),
            prefix: if number == 0 { String::new() } else { format!("{}/", slug(&crate::emit::module_name(name))) },
            taken: RefCell::default(),
            instructions: Vec::new(),
            patterns: Vec::new(),
            homes: FxHashMap::default(),
            statements: FxHashMap::default(),
        };
        for (index, claim) in book.claims.iter().enumerate() {
            book.claims_of.entry(claim.subject.record).or_default().push(index);
        }
        book.number_code();
        book.number_records();
        book
    }

    fn add_home(&mut self, record: Record<'a>, kind: &str, words: &str) -> String {
        let id = self.id(kind, if record.is_anonymous() { words } else { record.name() });
        self.homes.entry(record).or_insert(id.clone());
        id
    }

    fn number_code(&mut self) {
        let model = self.model;
        for opcode in model.instructions.ids() {
            let text = syntax::plain(self.machine, opcode);
            let id = self.add_home(model.instructions.record(opcode), "instruction", &text);
            self.instructions.push(id);
        }
        for (id, pattern) in model.patterns.iter() {
            let own = self.id("pattern", &model.spell(&pattern.tree));
            self.homes.entry(model.patterns.record(id)).or_insert(own.clone());
            self.patterns.push(own);
        }
        for id in self.derived.coverage.lowered.values().copied().collect::<BTreeSet<_>>() {
            let first = model.lowerings[id].signatures.first();
            let words = first.map(|first| format!("{} {}", model.operations.name(first.op), first.result.name()));
            let own = self.add_home(model.lowerings.record(id), "lowering", &words.unwrap_or_default());
            self.lowerings.insert(id, own);
        }
    }

    fn number_records(&mut self) {
        let model = self.model;
        let classes = model.classes.ids().map(|id| ("class", model.classes.record(id)));
        let modes = model.modes.ids().map(|id| ("address", model.modes.record(id)));
        let features = model.features.named.ids().map(|id| ("feature", model.features.named.record(id)));
        let conventions = model.conventions.iter().map(|convention| ("convention", convention.record));
        for (kind, record) in classes.chain(modes).chain(features).chain(conventions) {
            self.add_home(record, kind, record.kind_name());
        }
        self.homes.insert(model.frame_record, self.section_id("Frame"));
        for record in model.records.defs() {
            let source = record.source();
            if self.rust.of_place(&source).is_some() && !self.statements.contains_key(&source) {
                let id = self.id("record", if record.is_anonymous() { &source } else { record.name() });
                self.statements.insert(source, id);
            }
        }
    }

    pub fn section_id(&self, title: &str) -> String {
        format!("{}{}", self.prefix, title.to_lowercase())
    }

    /// An id that nothing else has.
    pub fn id(&self, kind: &str, words: &str) -> String {
        let plain = format!("{}{kind}-{}", self.prefix, slug(words));
        let mut taken = self.taken.borrow_mut();
        let mut id = plain.clone();
        let mut count = 1;
        while !taken.insert(id.clone()) {
            count += 1;
            id = format!("{plain}~{count}");
        }
        id
    }

    /// The id of a record that any section can work out. Its index in its table sets it apart if its name does not.
    pub fn numbered_id(&self, kind: &str, record: Record<'a>, index: usize) -> String {
        let name = slug(record.kind_name());
        let is_distinct = self.model.records.def(&name) == Some(record);
        format!("{}{kind}-{name}{}", self.prefix, if is_distinct { String::new() } else { format!("~{index}") })
    }

    pub fn instruction_id(&self, opcode: Opcode) -> &str {
        &self.instructions[usize::from(opcode.0)]
    }

    pub fn pattern_id(&self, id: PatternId) -> &str {
        &self.patterns[id.0]
    }

    pub fn statement_id(&self, source: &str) -> Option<&str> {
        self.statements.get(source).map(String::as_str)
    }

    pub fn home(&self, record: Record<'a>) -> Option<&str> {
        self.homes.get(&record).map(String::as_str).or_else(|| self.statement_id(&record.source()))
    }

    /// Some content, as a link to a record's entry if it has one.
    pub fn leading_to(&self, record: Record<'a>, content: Html) -> Html {
        match self.home(record) {
            Some(id) => link(id, content),
            None => content,
        }
    }

    pub fn named(&self, record: Record<'a>) -> Html {
        self.leading_to(record, text(record.kind_name()))
    }

    /// The name of an instruction's record, or else its mnemonic.
    pub fn instruction_name(&self, opcode: Opcode) -> &str {
        let record = self.model.instructions.record(opcode);
        // What a nameless `defm` makes has a name that starts with a number of the evaluator's.
        let is_nameless = record.is_anonymous() || record.name().starts_with("anonymous_");
        if is_nameless { &self.mnemonics[usize::from(opcode.0)] } else { record.name() }
    }

    pub fn instruction(&self, opcode: Opcode) -> Html {
        link(self.instruction_id(opcode), text(self.instruction_name(opcode)))
    }

    /// Where a record comes from, as a link to its statement and its Rust.
    pub fn place(&self, record: Record<'a>) -> Html {
        let place = leaf("span.place", Origin::of(record).place());
        match self.statement_id(&record.source()) {
            Some(id) => link(id, place),
            None => place,
        }
    }
}
