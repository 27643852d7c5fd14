//! All of a file's text but its instructions.

use super::spelling::{Speller, addend, name, string};
use crate::data::Data;
use crate::section::{FLAG_LETTERS, SectionKey};
use crate::stream::Origin;
use crate::symbol::{Linkage, Symbols, Visibility};
use object::elf;
use std::fmt::{self, Write};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::GlobalId;

/// The bytes in one `.ascii`, which keeps lines within what an editor shows.
const BYTES_IN_LINE: usize = 64;

pub struct Printer<'a> {
    pub machine: &'a Machine<'static>,
    pub(super) names: &'a dyn Symbols,
    pub(super) speller: Speller<'a>,
    pub text: String,
    /// The offset in the text at which each run of a function's code with one origin starts.
    pub origins: Vec<(usize, Origin)>,
}

impl<'a> Printer<'a> {
    pub fn new(machine: &'a Machine<'static>, names: &'a dyn Symbols) -> Self {
        let speller = Speller { names, words: machine.object.assembler_words };
        Self { machine, names, speller, text: String::new(), origins: Vec::new() }
    }

    pub(super) fn line(&mut self, line: fmt::Arguments<'_>) {
        self.text.write_fmt(line).expect("a string has room");
        self.text.push('\n');
    }

    /// What a file starts with.
    pub fn start(&mut self, source_name: Option<&[u8]>) {
        if let Some(source_name) = source_name {
            self.line(format_args!("\t.file\t{}", string(source_name)));
        }
        for line in self.machine.object.preamble {
            self.line(format_args!("\t{line}"));
        }
    }

    /// What a file ends with.
    pub fn end(&mut self) {
        self.section(&SectionKey::stack_note());
    }

    /// Says how a global binds, where that is not the assembler's default.
    pub fn declare(&mut self, id: GlobalId) {
        let global = self.names.global(id);
        let binding = match global.linkage {
            Linkage::External if global.is_defined => Some("globl"),
            Linkage::Weak => Some("weak"),
            _ => None,
        };
        let visibility = match global.visibility {
            Visibility::Default => None,
            Visibility::Hidden => Some("hidden"),
            Visibility::Protected => Some("protected"),
        };
        for directive in [binding, visibility].into_iter().flatten() {
            self.line(format_args!("\t.{directive}\t{}", self.speller.global(id)));
        }
    }

    pub fn variable(&mut self, id: GlobalId, section: &SectionKey<'_>, align: u32, data: &Data) {
        self.section(section);
        self.declare(id);
        self.align(align);
        self.typed_label(id, "object");
        // Even an empty variable has an address of its own.
        self.data(data, data.size.max(1));
        self.line(format_args!("\t.size\t{}, {}\n", self.speller.global(id), data.size));
    }

    pub fn common(&mut self, id: GlobalId, size: u64, align: u32) {
        self.declare(id);
        self.line(format_args!("\t.comm\t{},{size},{align}", self.speller.global(id)));
    }

    pub fn alias(&mut self, id: GlobalId, to: GlobalId, offset: i64) {
        self.declare(id);
        let own = self.speller.global(id);
        self.line(format_args!("\t.set\t{own}, {}{}", self.speller.global(to), addend(offset)));
    }

    /// Defines a global as the function whose address a resolver returns.
    pub fn indirect(&mut self, id: GlobalId, resolver: GlobalId) {
        let mark = self.machine.object.type_mark;
        self.line(format_args!("\t.type\t{},{mark}gnu_indirect_function", self.speller.global(id)));
        self.alias(id, resolver, 0);
    }

    pub fn section(&mut self, key: &SectionKey<'_>) {
        let flags = key.flags();
        let letters: String = FLAG_LETTERS.iter().filter(|flag| flags.contains(flag.0)).map(|flag| flag.1).collect();
        let kind = match key.elf_type() {
            elf::SHT_NOTE => "note",
            elf::SHT_NOBITS => "nobits",
            elf::SHT_INIT_ARRAY => "init_array",
            elf::SHT_FINI_ARRAY => "fini_array",
            elf::SHT_PREINIT_ARRAY => "preinit_array",
            _ => "progbits",
        };
        let entry_size = if key.entry_size() == 0 { String::new() } else { format!(",{}", key.entry_size()) };
        let link = key.link.map(|link| format!(",{}", self.speller.global(link))).unwrap_or_default();
        let linkage = if key.keeps_copies { "" } else { ",comdat" };
        let group = key.comdat.as_deref().map(|comdat| format!(",{}{linkage}", name(comdat))).unwrap_or_default();
        let unique = key.unique_number().map(|number| format!(",unique,{number}")).unwrap_or_default();
        let mark = self.machine.object.type_mark;
        self.line(format_args!(
            "\t.section\t{},\"{letters}\",{mark}{kind}{entry_size}{link}{group}{unique}",
            name(&key.name)
        ));
    }

    pub(super) fn align(&mut self, bytes: u32) {
        self.line(format_args!("\t.p2align\t{}", bytes.max(1).ilog2()));
    }

    /// Defines a global here, as a `function` or an `object`.
    pub(super) fn typed_label(&mut self, id: GlobalId, kind: &str) {
        let own = self.speller.global(id);
        self.line(format_args!("\t.type\t{own},{}{kind}\n{own}:", self.machine.object.type_mark));
    }

    /// The first `size` bytes of data.
    pub(super) fn data(&mut self, data: &Data, size: u64) {
        let mut written = 0;
        for Expression { offset, size, text } in self.expressions(data) {
            self.plain_bytes(data, written, offset);
            self.number(size, &text);
            written = offset + u64::from(size);
        }
        self.plain_bytes(data, written, size);
    }

    /// So many bytes that the assembler works out.
    pub fn number(&mut self, size: u8, expression: &str) {
        let directive = ["byte", "short", "long", "quad"][size.ilog2() as usize];
        self.line(format_args!("\t.{directive}\t{expression}"));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        for line in bytes.chunks(BYTES_IN_LINE) {
            self.line(format_args!("\t.ascii\t{}", string(line)));
        }
    }

    /// A global, as the text spells it.
    pub fn name_of(&self, id: GlobalId) -> String {
        self.speller.global(id).to_string()
    }

    fn plain_bytes(&mut self, data: &Data, start: u64, end: u64) {
        let given = data.bytes.get(start as usize..(end as usize).min(data.bytes.len())).unwrap_or_default();
        self.bytes(given);
        let zeros = end - start - given.len() as u64;
        if zeros != 0 {
            self.line(format_args!("\t.zero\t{zeros}"));
        }
    }

    /// The places in data that the assembler works out, in order.
    fn expressions(&self, data: &Data) -> Vec<Expression> {
        let global = |id: GlobalId| self.speller.global(id);
        let mut all = Vec::new();
        for address in &data.addresses {
            let from = if address.relative { "-." } else { "" };
            let text = format!("{}{}{from}", global(address.symbol), addend(address.addend));
            all.push(Expression { offset: address.offset, size: address.size, text });
        }
        for distance in &data.distances {
            let to = self.speller.label(distance.function, Some(distance.to));
            let text = format!("{to}-{}", self.speller.label(distance.function, distance.from));
            all.push(Expression { offset: distance.offset, size: 4, text });
        }
        for difference in &data.differences {
            let text = format!("{}-{}{}", global(difference.plus), global(difference.minus), addend(difference.addend));
            all.push(Expression { offset: difference.offset, size: difference.size, text });
        }
        all.sort_by_key(|expression| expression.offset);
        all
    }
}

struct Expression {
    offset: u64,
    size: u8,
    text: String,
}
