//! The text of a stream that has been laid out.

use super::directives::Printer;
use super::spelling::{addend, name, string};
use crate::data::Data;
use crate::fragment::Prefix;
use crate::id::List;
use crate::section::{Placement, SectionKey};
use crate::stream::{Entry, Item, Origin, Stream};
use crate::unwind::{direct, indirect};
use crate::verbatim::Verbatim;
use std::fmt::Write;
use tablesmith_isa::operand::{GlobalId, Label, Operand, Symbol};
use tablesmith_isa::template::Opcode;

/// A stream as a function.
pub struct Function<'a> {
    pub id: GlobalId,
    pub placement: Placement<'a>,
    pub stream: &'a Stream,
    pub prefix: &'a Prefix,
    /// It has unwind data.
    pub unwinds: bool,
    /// A directive of the target that says more about that.
    pub frame_directive: Option<&'a str>,
    pub handlers: Option<HandlerNames>,
    /// Something names the first of its [`bounds`](Printer::bounds).
    pub has_start_label: bool,
}

/// The symbols of [`Handlers`](crate::unwind::Handlers), which may be defined after the function's text is made.
pub struct HandlerNames {
    pub personality: Vec<u8>,
    pub table: Vec<u8>,
}

/// Which labels something refers to. The text leaves the others out.
fn labels_in_use(stream: &Stream, entries: &[Entry]) -> Vec<bool> {
    let mut in_use = vec![false; stream.labels as usize];
    let of_instructions = entries.iter().flat_map(|entry| match entry.item {
        Item::Instruction { operands, .. } => stream.operands(operands),
        _ => &[],
    });
    let of_texts = stream.texts.iter().flat_map(|text| &text.names).map(|(_, operand)| operand);
    let of_packets = stream.members.iter().flat_map(|member| stream.operands(member.operands));
    for operand in of_instructions.chain(of_texts).chain(of_packets) {
        if let Operand::Label(Label(label), _) | Operand::Symbol(Symbol::Label(label), _) = *operand {
            in_use[label as usize] = true;
        }
    }
    let named = stream.names.iter().map(|(_, label)| label);
    for label in stream.tables.iter().flatten().chain(named).chain(&stream.kept) {
        in_use[label.0 as usize] = true;
    }
    in_use
}

impl<'a> Printer<'a> {
    pub fn function(&mut self, function: &Function<'_>) {
        let Function { id, stream, .. } = *function;
        self.section(&function.placement.code);
        self.declare(id);
        self.align(function.placement.align);
        self.prefix(function);
        self.typed_label(id, "function");
        if !stream.kept.is_empty() || function.has_start_label {
            self.line(format_args!("{}:", self.speller.label(id, None)));
        }
        if function.unwinds {
            self.line(format_args!("\t.cfi_startproc"));
        }
        if let Some(directive) = function.frame_directive {
            self.line(format_args!("\t{directive}"));
        }
        if let Some(handlers) = &function.handlers {
            self.line(format_args!("\t.cfi_personality {}, {}", indirect(self.machine).0, name(&handlers.personality)));
            self.line(format_args!("\t.cfi_lsda {}, {}", direct(self.machine).0, name(&handlers.table)));
        }
        self.body(id, stream);
        let own = self.speller.global(id);
        let end = self.speller.end(id);
        self.line(format_args!("{end}:\n\t.size\t{own}, {end}-{own}"));
        if function.unwinds {
            self.line(format_args!("\t.cfi_endproc"));
        }
        self.text.push('\n');
        self.pool(function);
    }

    fn prefix(&mut self, function: &Function<'_>) {
        let Function { id, stream, prefix, .. } = *function;
        if prefix.is_empty() {
            return;
        }
        let (nop, bytes) = Prefix::unit(self.machine);
        let room = prefix.room(function.placement.align);
        self.data(&Data::default(), (room % bytes.len()) as u64);
        for _ in 0..room / bytes.len() {
            self.instruction(id, stream, nop, List::default());
        }
        self.data(&Data { bytes: prefix.data.clone(), ..Data::default() }, prefix.data.len() as u64);
    }

    /// The labels at the start and at the end of a function.
    pub fn bounds(&self, function: GlobalId) -> [String; 2] {
        [self.speller.label(function, None).to_string(), self.speller.end(function).to_string()]
    }

    /// The text of each instruction of a function, with its origin.
    pub fn instructions(&self, function: GlobalId, stream: &Stream) -> Vec<(Origin, String)> {
        let mut lines = Vec::new();
        for Entry { item, origin } in stream.flattened() {
            let mut own = Printer::new(self.machine, self.names);
            if let Item::Packet(packet) = item {
                for member in stream.members(packet) {
                    own.instruction(function, stream, member.opcode, member.operands);
                    lines.push((member.origin, std::mem::take(&mut own.text).trim().to_owned()));
                }
            }
            match item {
                Item::Instruction { opcode, operands, .. } => own.instruction(function, stream, opcode, operands),
                Item::Text(index, _) => own.verbatim(function, &stream.texts[index as usize]),
                _ => {}
            }
            let texts = own.text.lines().map(str::trim).filter(|line| !line.is_empty());
            lines.extend(texts.map(|line| (origin, line.to_owned())));
        }
        lines
    }

    fn body(&mut self, function: GlobalId, stream: &Stream) {
        let entries = stream.flattened();
        let in_use = labels_in_use(stream, &entries);
        for entry in entries {
            if matches!(entry.item, Item::Instruction { .. } | Item::Packet(_) | Item::Text(..))
                && self.origins.last().is_none_or(|last| last.1 != entry.origin)
            {
                self.origins.push((self.text.len(), entry.origin));
            }
            match entry.item {
                Item::Text(index, _) => self.verbatim(function, &stream.texts[index as usize]),
                Item::Instruction { opcode, operands, .. } => self.instruction(function, stream, opcode, operands),
                Item::Packet(packet) => self.packet(function, stream, packet),
                Item::Label(here) if in_use[here.0 as usize] => {
                    for &(global, _) in stream.names.iter().filter(|named| named.1 == here) {
                        self.line(format_args!("{}:", self.speller.global(global)));
                    }
                    self.line(format_args!("{}:", self.speller.label(function, Some(here))));
                }
                Item::Align(alignment) => self.align(alignment.bytes),
                Item::Data(index) => {
                    let data = &stream.data[index as usize];
                    self.data(data, data.size);
                }
                Item::Unwind(rule) => self.line(format_args!("\t{rule}")),
                _ => {}
            }
        }
    }

    /// What spells the symbols and the labels in a function's code.
    fn namer(&self, function: GlobalId) -> impl Fn(&mut String, Operand) + use<'a> {
        let names = self.names;
        let speller = self.speller;
        move |text: &mut String, operand: Operand| {
            let (target, offset) = match operand {
                Operand::Symbol(target, offset) => (target, addend(offset.into())),
                Operand::Label(target, _) => (Symbol::Label(target.0), addend(0)),
                _ => return,
            };
            _ = match target {
                Symbol::Global(global) => write!(text, "{}{offset}", speller.global(global)),
                Symbol::Library(library) => text.write_str(names.library(library)),
                Symbol::Constant(index) => write!(text, "{}{offset}", speller.constant(function, index)),
                Symbol::Table(index) => write!(text, "{}{offset}", speller.table(function, index)),
                Symbol::Label(target) => write!(text, "{}", speller.label(function, Some(Label(target)))),
                Symbol::Written(_) => unreachable!("an assembler prints no stream"),
            };
        }
    }

    fn verbatim(&mut self, function: GlobalId, verbatim: &Verbatim) {
        let name = self.namer(function);
        let mut copied = 0;
        for &(offset, operand) in &verbatim.names {
            self.text.push_str(&verbatim.text[copied..offset]);
            name(&mut self.text, operand);
            copied = offset;
        }
        self.text.push_str(&verbatim.text[copied..]);
        self.text.push('\n');
    }

    fn instruction(&mut self, function: GlobalId, stream: &Stream, opcode: Opcode, operands: List) {
        let name = self.namer(function);
        self.text.push('\t');
        self.machine.print(opcode, stream.operands(operands), &name, &mut self.text);
        self.text.push('\n');
    }

    fn packet(&mut self, function: GlobalId, stream: &Stream, packet: List) {
        let bundling = self.machine.language.bundling.expect("only a machine with bundles has packets");
        self.line(format_args!("\t{}", bundling.open));
        for member in stream.members(packet) {
            self.text.push('\t');
            self.instruction(function, stream, member.opcode, member.operands);
        }
        self.line(format_args!("\t{}", bundling.close));
    }

    fn pool(&mut self, function: &Function<'_>) {
        let speller = self.speller;
        for (index, table) in (0..).zip(&function.stream.tables) {
            let start = speller.table(function.id, index);
            self.section(&function.placement.jump_tables);
            let size = self.machine.table_entry();
            self.align(size.into());
            self.line(format_args!("{start}:"));
            for &destination in table {
                let label = speller.label(function.id, Some(destination));
                match self.machine.has_relative_tables() {
                    true => self.line(format_args!("\t.long\t{label}-{start}")),
                    false => self.line(format_args!("\t.{size}byte\t{label}")),
                }
            }
        }
        for (index, bytes) in (0..).zip(&function.stream.constants) {
            self.section(&SectionKey::of_constant(bytes.len()));
            self.align(bytes.len() as u32);
            self.line(format_args!("{}:\n\t.ascii\t{}", speller.constant(function.id, index), string(bytes)));
        }
    }
}
