//! A machine's rules for relocations, made ready for use.

use crate::fields::{self, Word};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cell::OnceCell;
use tablesmith_isa::linking::{Action, Number};
use tablesmith_isa::machine::Machine;

pub struct Rule {
    pub action: Action<'static>,
    /// Which of [`Rules::entries`] it wants for its symbol.
    pub entry: Option<usize>,
    /// The symbols that it reads, besides its own.
    pub names: Vec<&'static str>,
    pub reads_thread_pointer: bool,
    stated: Vec<Word>,
    encoded: OnceCell<Vec<Word>>,
}

/// A kind of entry in the global offset table.
#[derive(PartialEq)]
pub struct Entry {
    pub first_words: &'static [i64],
    pub holds: &'static Number<'static>,
}

pub struct Rules {
    machine: &'static Machine<'static>,
    by_type: FxHashMap<u32, Rule>,
    pub entries: Vec<Entry>,
}

impl Rule {
    fn plain(action: Action<'static>) -> Self {
        let encoded = OnceCell::new();
        Self { action, entry: None, names: Vec::new(), reads_thread_pointer: false, stated: Vec::new(), encoded }
    }
}

impl Rules {
    pub fn of(machine: &'static Machine<'static>) -> Self {
        // Every processor's supplement to ELF keeps type 0 for the relocation that does nothing.
        let mut by_type = FxHashMap::from_iter([(0, Rule::plain(Action::Nothing))]);
        let mut entries = Vec::new();
        for &tablesmith_isa::linking::Rule(elf_type, action) in machine.language.linking.rules {
            let mut rule = Rule::plain(action);
            if let Action::Fill(fill) = action {
                rule.stated = fill.slots.iter().map(Word::of).collect();
                fill.visit(&mut |part| match *part {
                    Number::Named(name) => rule.names.push(name),
                    Number::ThreadPointer => rule.reads_thread_pointer = true,
                    Number::Entry(holds) => {
                        let entry = Entry { first_words: fill.first_words, holds };
                        rule.entry = entries.iter().position(|known| *known == entry).or_else(|| {
                            entries.push(entry);
                            Some(entries.len() - 1)
                        });
                    }
                    _ => {}
                });
            }
            by_type.insert(elf_type, rule);
        }
        Self { machine, by_type, entries }
    }

    #[inline]
    pub fn get(&self, elf_type: u32) -> Option<&Rule> {
        self.by_type.get(&elf_type)
    }

    /// The symbols that rules read besides their own, in order.
    pub fn names(&self) -> std::collections::BTreeSet<&'static str> {
        self.by_type.values().flat_map(|rule| rule.names.iter().copied()).collect()
    }

    /// What a message calls a type. Records that only stand for one have other names, or none of their own.
    pub fn name(&self, elf_type: u32) -> String {
        let known = self.machine.language.relocations.iter().filter(|known| known.elf_type == elf_type);
        let best = known.min_by_key(|known| !known.name.starts_with("R_"));
        best.map_or_else(|| format!("of type {elf_type}"), |known| known.name.to_owned())
    }

    /// The words that a relocation fills in at a place, or why there are none.
    pub fn words<'r>(
        &self,
        rule: &'r Rule,
        elf_type: u32,
        place: &[u8],
    ) -> Result<SmallVec<[&'r Word; 2]>, &'static str> {
        const OUTSIDE: &str = "reaches past the end of its section";
        if !rule.stated.iter().all(|word| word.is_within(place)) {
            return Err(OUTSIDE);
        }
        let stated: SmallVec<_> = rule.stated.iter().filter(|word| word.serves(place)).collect();
        if !stated.is_empty() {
            return Ok(stated);
        }
        let encoded = rule.encoded.get_or_init(|| fields::encoded(self.machine, elf_type));
        match encoded.iter().find(|word| word.is_within(place) && word.serves(place)) {
            Some(word) => Ok(SmallVec::from_slice(&[word])),
            None if encoded.is_empty() => Err("has no bits in the description: say with `Placed` where they are"),
            None if encoded.iter().any(|word| word.is_within(place)) => {
                Err("is on an instruction that does not take it")
            }
            None => Err(OUTSIDE),
        }
    }
}
