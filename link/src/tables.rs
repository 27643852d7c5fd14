//! What relocations ask the linker to make: the global offset table, and stubs for functions that a resolver chooses.
//!
//! Afterwards each relocation of a live section has a rule, and one of a loaded section has a symbol that can be used.

use crate::code::Snippet;
use crate::elf::*;
use crate::error::{Error, Faults, Result, show};
use crate::frames::is_unwind_data;
use crate::program::{Definition, Program, Reference, SectionId, Symbol, SymbolId};
use crate::rules::Rules;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;

const TABLE_SYMBOL: &str = "_GLOBAL_OFFSET_TABLE_";

pub struct Tables {
    pub offsets: SectionId,
    /// The offset in that of each symbol's entry of each kind.
    pub entries: FxHashMap<(SymbolId, usize), u64>,
    stubs: SectionId,
    /// What the stubs jump through.
    slots: SectionId,
    /// The relocations by which start-up code fills the slots.
    requests: SectionId,
}

impl Tables {
    /// Adds the empty sections, for a script to place.
    pub fn new(program: &mut Program<'_>) -> Self {
        let machine = program.machine;
        let word = machine.address_size.into();
        let code = machine.object.function_alignment.into();
        let offsets = program.add_section(".got", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, word);
        let id = program.global(TABLE_SYMBOL.as_bytes(), STB_GLOBAL);
        if program.symbols[id].is_undefined() {
            program.symbols[id].definition = Definition::In(offsets, 0);
        }
        Self {
            offsets,
            entries: FxHashMap::default(),
            stubs: program.add_section(".iplt", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, code),
            slots: program.add_section(".got.plt", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, word),
            requests: program.add_section(".rela.iplt", SHT_RELA, SHF_ALLOC, word),
        }
    }

    pub fn fill(&mut self, program: &mut Program<'_>, rules: &Rules) -> Result {
        self.add_stubs(program)?;
        let mut faults = Faults::default();
        let mut reported = FxHashSet::default();
        let mut unknown = FxHashSet::default();
        let mut size = 0;
        let mut is_table_named = false;
        for (id, section) in program.section_ids().zip(&program.sections).filter(|each| each.1.is_live) {
            for reference in &section.references {
                let Some(rule) = rules.get(reference.elf_type) else {
                    if unknown.insert(reference.elf_type) {
                        faults.add(|| unsupported(program, rules, id, reference));
                    }
                    continue;
                };
                if let Some(kind) = rule.entry {
                    self.entries.entry((reference.symbol, kind)).or_insert_with(|| {
                        let words = rules.entries[kind].first_words.len() as u64 + 1;
                        let end = size + words * u64::from(program.machine.address_size);
                        std::mem::replace(&mut size, end)
                    });
                }
                let named = rule.names.iter().filter_map(|name| program.find(name));
                for symbol in named.chain([reference.symbol]).filter(|_| section.is_loaded()) {
                    is_table_named |= program.section_of(symbol) == Some(self.offsets);
                    if !is_usable(program, id, symbol) && reported.insert(symbol) {
                        faults.add(|| unusable(program, id, reference.offset, symbol));
                    }
                }
            }
        }
        faults.finish()?;
        program.sections[self.offsets].set_bytes(vec![0; size as usize]);
        for id in [self.offsets, self.stubs, self.slots, self.requests] {
            let section = &mut program.sections[id];
            if section.size > 0 && !section.is_live {
                return Err(Error::new(format!(
                    "the script discards `{}`, which the program needs",
                    show(section.name)
                )));
            }
            section.is_live &= section.size > 0 || id == self.offsets && is_table_named;
        }
        Ok(())
    }

    /// A stub stands for its function everywhere, so that all agree on the address.
    fn add_stubs(&self, program: &mut Program<'_>) -> Result {
        let mut stubs = FxHashMap::default();
        let mut snippet = None;
        for id in program.section_ids() {
            let section = &program.sections[id];
            if !section.is_live || !section.is_loaded() || is_unwind_data(section) || id == self.requests {
                continue;
            }
            for index in 0..section.references.len() {
                let Reference { symbol, offset, .. } = program.sections[id].references[index];
                if program.symbols[symbol].kind != STT_GNU_IFUNC {
                    continue;
                }
                if let Entry::Vacant(vacant) = stubs.entry(symbol) {
                    let linking = program.machine.language.linking;
                    let Some(request) = linking.resolves.filter(|_| !linking.stub.is_empty()) else {
                        let cause = format!("`{}` is an `ifunc`, which this target lacks", program.symbol_name(symbol));
                        return Err(program.fault(id, offset, cause).help("its `Linking` needs `Resolves` and `Stub`"));
                    };
                    let snippet = match &snippet {
                        Some(snippet) => snippet,
                        None => snippet.insert(Snippet::assemble(program.machine, linking.stub)?),
                    };
                    vacant.insert(self.add_stub(program, symbol, snippet, request));
                }
                program.sections[id].references[index].symbol = stubs[&symbol];
            }
        }
        Ok(())
    }

    fn add_stub(&self, program: &mut Program<'_>, resolver: SymbolId, snippet: &Snippet, request: u32) -> SymbolId {
        let machine = program.machine;
        let word = Class::of(machine).word;
        let slot = append(program, self.slots, &vec![0; machine.address_size.into()]);
        let slot = program.add_label(self.slots, slot);
        let start = append(program, self.stubs, &snippet.bytes);
        let references = snippet.references(program, (self.stubs, start), (slot, 0));
        program.sections[self.stubs].references.extend(references);

        // A relocation with an addend is three words: a place, a type and the addend.
        let mut record = Vec::new();
        Class::of(machine).append(&mut record, &[(0, word), (request.into(), word), (0, word)]);
        let at = append(program, self.requests, &record);
        let elf_type = machine.object.absolute(word as u8).unwrap_or(machine.object.absolute_32).elf_type;
        let address = |offset, symbol| Reference { offset, addend: 0, symbol, elf_type };
        program.sections[self.requests].references.extend([address(at, slot), address(at + 2 * word as u64, resolver)]);

        program.add_symbol(Symbol {
            name: program.symbols[resolver].name,
            definition: Definition::In(self.stubs, start),
            size: snippet.bytes.len() as u64,
            kind: STT_FUNC,
            ..Symbol::default()
        })
    }
}

/// Adds bytes to a section, and gives their offset.
fn append(program: &mut Program<'_>, id: SectionId, bytes: &[u8]) -> u64 {
    let section = &mut program.sections[id];
    section.bytes.to_mut().extend_from_slice(bytes);
    std::mem::replace(&mut section.size, section.bytes.len() as u64)
}

fn is_usable(program: &Program<'_>, from: SectionId, id: SymbolId) -> bool {
    let symbol = &program.symbols[id];
    match symbol.definition {
        _ if symbol.is_assigned => true,
        Definition::Undefined => symbol.binding == STB_WEAK,
        // Tables of handlers may outlast their functions, and then nothing reads them.
        Definition::In(section, _) if !program.sections[section].is_live => {
            let from = &program.sections[from];
            is_unwind_data(from) || from.name.starts_with(b".gcc_except_table")
        }
        _ => true,
    }
}

fn unusable(program: &Program<'_>, section: SectionId, offset: u64, symbol: SymbolId) -> Error {
    let name = program.symbol_name(symbol);
    match program.section_of(symbol) {
        Some(own) => {
            let cause = format!("`{name}` is in a section that is discarded");
            program.fault(section, offset, cause).note(format!("that is {}", program.section_name(own)))
        }
        None => program.fault(section, offset, format!("undefined symbol `{name}`")),
    }
}

fn unsupported(program: &Program<'_>, rules: &Rules, section: SectionId, reference: &Reference) -> Error {
    let cause = format!("relocation {} is not supported", rules.name(reference.elf_type));
    program.fault(section, reference.offset, cause).help("the target's description must say what it `Fills`")
}
