//! Debug data in assembly text: `.file` and `.loc` for the assembler's line table, and the other sections as data.

use super::addresses::Referent;
use super::sections::{Section, Sections};
use crate::debug::described::{Position, Row};
use crate::ir::module::{GlobalId, Module};
use crate::ir::names::Stem;
use gimli::SectionId;
use gimli::write::{Relocation, RelocationTarget};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fmt::Write;
use tablesmith_mc::symbol::PRIVATE_PREFIX;
use tablesmith_mc::text::{Printer, string};

pub(crate) struct TextWriter<'a> {
    sections: &'a Sections,
    module: &'a Module<'a>,
    /// The steps of each function, and the offsets in each section, that need a label.
    named_steps: FxHashMap<GlobalId, BTreeSet<u32>>,
    named_offsets: FxHashMap<SectionId, BTreeSet<usize>>,
    /// What the latest `.loc` has said, which holds for the next too.
    is_statement: bool,
}

impl<'a> TextWriter<'a> {
    /// Declares the files. A text has one section for all its rules for unwinding, so those for debuggers stay out of
    /// the program only unless it `has_unwind_data` of its own.
    pub fn start(
        sections: &'a Sections,
        module: &'a Module<'a>,
        has_unwind_data: bool,
        printer: &mut Printer<'_>,
    ) -> Self {
        if !has_unwind_data && sections.functions.values().any(|described| described.unwinding.is_some()) {
            printer.text.push_str("\t.cfi_sections\t.debug_frame\n");
        }
        let mut writer = Self {
            sections,
            module,
            named_steps: FxHashMap::default(),
            named_offsets: FxHashMap::default(),
            is_statement: true,
        };
        let printed = sections.all.iter().filter(|section| section.id != SectionId::DebugLine);
        for relocation in printed.flat_map(|section| &section.relocations) {
            match relocation.target {
                RelocationTarget::Section(id) => {
                    _ = writer.named_offsets.entry(id).or_default().insert(relocation.addend as usize)
                }
                RelocationTarget::Symbol(symbol) => {
                    if let (Referent::Code, id) = Referent::of(symbol) {
                        writer.named_steps.entry(id).or_default().insert(Position(relocation.addend as u32).step());
                    }
                }
            }
        }
        for (index, file) in sections.files.iter().enumerate() {
            let number = writer.file_number(index);
            // An assembler takes a folder apart from the name only for DWARF 5.
            _ = match sections.version {
                5.. => writeln!(printer.text, "\t.file\t{number} {} {}", string(&file.folder), string(&file.name)),
                _ => writeln!(printer.text, "\t.file\t{number} {}", string(&file.path())),
            };
        }
        writer
    }

    fn file_number(&self, index: usize) -> usize {
        index + usize::from(self.sections.version < 5)
    }

    fn label(&self, rest: &str) -> String {
        format!("{PRIVATE_PREFIX}{}", String::from_utf8_lossy(&self.module.made_up(Stem::DEBUG, rest.as_bytes())))
    }

    fn step_label(&self, function: GlobalId, step: u32) -> String {
        self.label(&format!("{}_{step}", function.0))
    }

    fn offset_label(&self, section: SectionId, offset: usize) -> String {
        self.label(&format!("{}_{offset}", section.name().trim_start_matches(".debug_")))
    }

    /// The lines to put into a function's text, in order, each with the offset before which it goes.
    pub fn insertions(&mut self, function: GlobalId) -> Vec<(usize, String)> {
        let Some(described) = self.sections.functions.get(&function) else { return Vec::new() };
        let named = self.named_steps.get(&function).into_iter().flatten();
        let offset = |step: u32| described.offsets[step as usize] as usize;
        let end = offset(described.end().step());
        let inner = named.filter(|&&step| step != 0 && offset(step) < end);
        let mut lines: Vec<_> =
            inner.map(|&step| (offset(step), format!("{}:\n", self.step_label(function, step)))).collect();
        for row in described.rows.iter().filter(|row| offset(row.step) < end) {
            lines.extend(self.directive(row).map(|line| (offset(row.step), line)));
        }
        let rules = described.unwinding.iter().flatten().filter(|rule| offset(rule.0) < end);
        lines.extend(rules.map(|&(step, rule)| (offset(step), format!("\t{rule}\n"))));
        lines.sort_by_key(|line| line.0);
        lines
    }

    fn directive(&mut self, row: &Row) -> Option<String> {
        let file = self.file_number(*self.sections.file_indices.get(&row.spot.file?)?);
        let mut line = format!("\t.loc\t{file} {} {}", row.spot.line, row.spot.column);
        if row.ends_prologue {
            line.push_str(" prologue_end");
        }
        if std::mem::replace(&mut self.is_statement, row.is_statement) != row.is_statement {
            _ = write!(line, " is_stmt {}", u8::from(row.is_statement));
        }
        Some(line + "\n")
    }

    /// Writes the sections. That of the line table has only a label, after which the assembler puts it.
    pub fn end(&self, printer: &mut Printer<'_>) {
        for section in &self.sections.all {
            printer.section(&section.key());
            match section.id {
                SectionId::DebugLine => _ = writeln!(printer.text, "{}:", self.offset_label(section.id, 0)),
                _ => self.contents(section, printer),
            }
        }
    }

    /// Each place that is named has a label of its own, since a linker moves the strings that it merges one by one.
    fn contents(&self, section: &Section, printer: &mut Printer<'_>) {
        let mut labels = self.named_offsets.get(&section.id).into_iter().flatten().copied().peekable();
        let mut written = 0;
        for relocation in section.relocations.iter().map(Some).chain([None]) {
            let end = relocation.map_or(section.bytes.len(), |relocation| relocation.offset);
            while let Some(offset) = labels.next_if(|&offset| offset <= end) {
                printer.bytes(&section.bytes[written..offset]);
                _ = writeln!(printer.text, "{}:", self.offset_label(section.id, offset));
                written = offset;
            }
            printer.bytes(&section.bytes[written..end]);
            if let Some(relocation) = relocation {
                let value = self.value(relocation, printer);
                printer.number(relocation.size, &value);
                written = end + usize::from(relocation.size);
            }
        }
    }

    fn value(&self, relocation: &Relocation, printer: &Printer<'_>) -> String {
        let (referent, id) = match relocation.target {
            RelocationTarget::Section(section) => return self.offset_label(section, relocation.addend as usize),
            RelocationTarget::Symbol(symbol) => Referent::of(symbol),
        };
        let (name, addend) = match (referent, printer.machine.object.thread_offset) {
            (Referent::Code, _) => self.code(id, Position(relocation.addend as u32), printer),
            (Referent::ThreadOffset, Some((_, format))) => (format.replace("$symbol", &printer.name_of(id)), 0),
            _ => (printer.name_of(id), relocation.addend),
        };
        if addend == 0 { name } else { format!("{name}{addend:+}") }
    }

    /// A position, as a label and some bytes.
    fn code(&self, function: GlobalId, position: Position, printer: &Printer<'_>) -> (String, i64) {
        let offsets = &self.sections.functions[&function].offsets;
        let [start, end] = printer.bounds(function);
        match position.step() {
            0 => (start, position.bytes().into()),
            step if Some(&offsets[step as usize]) == offsets.last() => (end, 0),
            step => (self.step_label(function, step), position.bytes().into()),
        }
    }
}
