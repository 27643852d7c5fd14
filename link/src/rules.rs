//! A machine's rules for relocations, made ready for use.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tablesmith_isa::linking::{Action, Number};
use tablesmith_isa::machine::Machine;
use tablesmith_mc::fields::{Word, Words};

pub struct Rule {
    pub action: Action<'static>,
    /// Which of [`Rules::entries`] it wants for its symbol.
    pub entry: Option<usize>,
    /// The symbols that it reads, besides its own.
    pub names: Vec<&'static str>,
    pub reads_thread_pointer: bool,
    words: Words,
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
        Self { action, entry: None, names: Vec::new(), reads_thread_pointer: false, words: Words::default() }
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
                rule.words = Words::of(fill.slots);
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

    /// What a message calls a type.
    pub fn name(&self, elf_type: u32) -> String {
        let known = self.machine.language.relocation_of_type(elf_type);
        known.map_or_else(|| format!("of type {elf_type}"), |known| known.name.to_owned())
    }

    /// The words that a relocation fills in at a place, or why there are none.
    pub fn words<'r>(
        &self,
        rule: &'r Rule,
        elf_type: u32,
        place: &[u8],
    ) -> Result<SmallVec<[&'r Word; 2]>, &'static str> {
        rule.words.at(self.machine, elf_type, place)
    }
}
