//! Assembly text, for the assemblers of LLVM and GNU.

use super::order::Ordering;
use super::sections::{Contents, SectionKey};
use super::unwind::Rule;
use super::{Compiled, exceptions, syntax};
use crate::ir::Symbol;
use crate::ir::module::{Data, Definition, Global, GlobalId, Linkage, Module, Visibility};
use crate::mir::{Function, InstId, Label, MachineOp, Operand};
use crate::tables::Tables;
use std::fmt::{self, Display, Write, from_fn};
use tablesmith_mc::id::List;

/// A name as it is, or in quotes if the assembler would misread it.
fn name(bytes: &[u8]) -> impl Display {
    from_fn(move |f| {
        let is_plain = bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(byte))
            && bytes.first().is_some_and(|first| !first.is_ascii_digit() && *first != b'$');
        let text = String::from_utf8_lossy(bytes);
        if is_plain {
            f.write_str(&text)
        } else {
            write!(f, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
        }
    })
}

fn symbol(global: &Global<'_>) -> String {
    name(&[if global.linkage == Linkage::Private { &b".L"[..] } else { b"" }, &global.name].concat()).to_string()
}

fn string(bytes: &[u8]) -> impl Display {
    from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b'"' | b'\\' => write!(f, "\\{}", char::from(byte))?,
                b' '..=b'~' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:03o}")?,
            }
        }
        f.write_char('"')
    })
}

fn addend(addend: i64) -> impl Display {
    from_fn(move |f| if addend == 0 { Ok(()) } else { write!(f, "{addend:+}") })
}

fn section(text: &mut String, key: &SectionKey<'_>) -> fmt::Result {
    let (flags, entry_size) = key.flags();
    let kinds =
        [(1, "progbits"), (7, "note"), (8, "nobits"), (14, "init_array"), (15, "fini_array"), (16, "preinit_array")];
    let kind = kinds.iter().find(|kind| kind.0 == key.elf_type()).map_or("progbits", |kind| kind.1);
    write!(text, "\t.section\t{},\"{flags}{}\",@{kind}", name(&key.name), if key.comdat.is_some() { "G" } else { "" })?;
    if entry_size != 0 {
        write!(text, ",{entry_size}")?;
    }
    key.comdat.map_or(Ok(()), |comdat| write!(text, ",{},comdat", name(comdat)))?;
    // LLVM's assembler has a read-only section of this name, but its addresses must be relocated.
    if *key.name == *crate::emit::stackmaps::SECTION.as_bytes() {
        text.push_str(",unique,0");
    } else if key.is_retained {
        // The assembler holds two sections of one name to the same flags, unless they differ in this.
        text.push_str(",unique,1");
    }
    writeln!(text)
}

fn binding(text: &mut String, global: &Global<'_>) -> fmt::Result {
    let directives = [
        (global.linkage == Linkage::External && global.is_defined(), "globl"),
        (global.linkage == Linkage::Weak, "weak"),
        (global.visibility == Visibility::Hidden, "hidden"),
        (global.visibility == Visibility::Protected, "protected"),
    ];
    directives
        .iter()
        .filter(|directive| directive.0)
        .try_for_each(|(_, directive)| writeln!(text, "\t.{directive}\t{}", symbol(global)))
}

fn heading(text: &mut String, global: &Global<'_>, align: u32) -> fmt::Result {
    binding(text, global)?;
    let (name, kind) = (symbol(global), if global.is_function { "function" } else { "object" });
    writeln!(text, "\t.p2align\t{}\n\t.type\t{name},@{kind}\n{name}:", align.max(global.align).ilog2())
}

/// Writes one function, after [`super::encode::Encoder`] has settled its instructions.
pub(crate) struct FunctionWriter<'a> {
    pub target: &'a Tables,
    pub module: &'a Module<'a>,
    pub id: GlobalId,
    pub function: &'a Function,
    pub ordering: &'a Ordering,
}

impl FunctionWriter<'_> {
    /// `body` is how many instructions the function had before its macros were expanded.
    pub fn write(&self, body: usize, compiled: &Compiled) -> String {
        let mut text = String::new();
        self.write_to(&mut text, body, compiled).expect("a string has room");
        text
    }

    fn write_to(&self, text: &mut String, body: usize, compiled: &Compiled) -> fmt::Result {
        let (global, number) = (&self.module.globals[self.id], self.id.0);
        let frame_directive =
            |directive: &str| if compiled.unwind.is_some() { format!("\t.cfi_{directive}\n") } else { String::new() };
        section(text, &SectionKey::of_function(global))?;
        heading(text, global, compiled.align)?;
        self.ordering.end.map_or(Ok(()), |_| writeln!(text, ".Lstart{number}:"))?;
        text.push_str(&frame_directive("startproc"));
        if let Some(personality) = compiled.handlers.as_ref().and_then(|handlers| handlers.exceptions.personality) {
            let pointer = exceptions::pointer_name(self.module, personality);
            writeln!(text, "\t.cfi_personality {}, {}", exceptions::INDIRECT.0, name(pointer.as_bytes()))?;
            writeln!(text, "\t.cfi_lsda {}, .L{}", exceptions::DIRECT.0, exceptions::table_name(self.id))?;
        }
        let mut real = Vec::new();
        self.flatten(List::new(0, body), &mut real);
        let mut is_named = vec![false; self.function.labels as usize];
        for inst in real.iter().map(|&id| &self.function.insts[id]).filter(|inst| inst.op != MachineOp::Label) {
            for operand in self.function.operands_of(inst) {
                if let Operand::Label { label: Label(label), .. } | Operand::Symbol(Symbol::Label(label), _) = *operand
                {
                    is_named[label as usize] = true;
                }
            }
        }
        let listed =
            self.ordering.tables.iter().flatten().chain(self.ordering.addressed.iter().map(|(_, label)| label));
        listed.for_each(|label| is_named[label.0 as usize] = true);
        let sites = self.ordering.call_sites.iter().flat_map(|site| [site.start, site.end, site.pad]);
        let recorded = compiled.records.iter().map(|record| record.place.label);
        sites.chain(recorded).chain(self.ordering.end).for_each(|label| is_named[label.0 as usize] = true);
        real.into_iter().try_for_each(|id| self.write_inst(text, id, &is_named))?;
        let name = symbol(global);
        writeln!(text, ".Lend{number}:\n\t.size\t{name}, .Lend{number}-{name}\n{}", frame_directive("endproc"))?;
        for (index, table) in self.ordering.tables.iter().enumerate() {
            section(text, &SectionKey::of_tables(global))?;
            writeln!(text, "\t.p2align\t2\n.LJTI{number}_{index}:")?;
            table
                .iter()
                .try_for_each(|label| writeln!(text, "\t.long\t.LBB{number}_{}-.LJTI{number}_{index}", label.0))?;
        }
        for (index, bytes) in compiled.constants.iter().enumerate() {
            section(text, &SectionKey::of_constant(bytes.len()))?;
            writeln!(text, "\t.p2align\t{}\n.LCPI{number}_{index}:\n\t.ascii\t{}", bytes.len().ilog2(), string(bytes))?;
        }
        Ok(())
    }

    /// The text of each real instruction, with where the source has it.
    pub fn instructions(&self, body: List) -> Vec<(u32, String)> {
        let mut real = Vec::new();
        self.flatten(body, &mut real);
        real.retain(|&id| matches!(self.function.insts[id].op, MachineOp::Inst(_)));
        let line = |id: InstId| {
            let mut text = String::new();
            self.write_inst(&mut text, id, &[]).expect("a string has room");
            (self.function.insts[id].at, text.trim().to_owned())
        };
        real.into_iter().map(line).collect()
    }

    fn flatten(&self, insts: List, real: &mut Vec<InstId>) {
        for id in insts.ids() {
            let inst: &crate::mir::Inst = &self.function.insts[id];
            if inst.op == MachineOp::Expanded { self.flatten(inst.operands, real) } else { real.push(id) }
        }
    }

    fn write_inst(&self, text: &mut String, id: InstId, is_named: &[bool]) -> fmt::Result {
        let inst = &self.function.insts[id];
        match (inst.op, self.function.operands_of(inst)) {
            (MachineOp::Inst(opcode), operands) => {
                text.push('\t');
                syntax::write_instruction(text, self.target, opcode, operands, &|text, operand| {
                    text.push_str(&self.name(operand))
                });
                writeln!(text)
            }
            (MachineOp::Label, &[operand @ Operand::Label { label, .. }]) if is_named[label.0 as usize] => {
                let mut addressed = self.ordering.addressed.iter().filter(|addressed| addressed.1 == label);
                addressed.try_for_each(|&(global, _)| writeln!(text, "{}:", symbol(&self.module.globals[global])))?;
                writeln!(text, "{}:", self.name(operand))
            }
            (MachineOp::Align, &[Operand::Imm(align)]) => writeln!(text, "\t.p2align\t{}", align.ilog2()),
            (op, operands) => Rule::of(op, operands, self.target).map_or(Ok(()), |rule| writeln!(text, "\t{rule}")),
        }
    }

    fn name(&self, operand: Operand) -> String {
        let number = self.id.0;
        let (symbol, offset) = match operand {
            Operand::Symbol(symbol, offset) => (symbol, addend(offset.into())),
            Operand::Label { label, .. } => (Symbol::Label(label.0), addend(0)),
            _ => return String::new(),
        };
        match symbol {
            Symbol::Global(global) => format!("{}{offset}", self::symbol(&self.module.globals[global])),
            Symbol::Library(function) => self.target.library_name(function).to_owned(),
            Symbol::Constant(index) => format!(".LCPI{number}_{index}{offset}"),
            Symbol::Table(index) => format!(".LJTI{number}_{index}{offset}"),
            Symbol::Label(label) => format!(".LBB{number}_{label}"),
        }
    }
}

/// The whole file, given functions that have their text.
pub(crate) fn write(target: &Tables, module: &Module<'_>, functions: &[(GlobalId, Compiled)]) -> Vec<u8> {
    let mut text = String::new();
    write_module(&mut text, target, module, functions).expect("a string has room");
    text.into_bytes()
}

fn write_module(
    text: &mut String,
    target: &Tables,
    module: &Module<'_>,
    functions: &[(GlobalId, Compiled)],
) -> fmt::Result {
    module.source_name.iter().try_for_each(|name| writeln!(text, "\t.file\t{}", string(name)))?;
    target.object.preamble.iter().try_for_each(|line| writeln!(text, "\t{line}"))?;
    text.extend(functions.iter().map(|(_, compiled)| compiled.text.as_str()));
    for global in module.globals.iter() {
        match &global.definition {
            Definition::Elsewhere => binding(text, global)?,
            Definition::Data(data) if global.linkage == Linkage::Common => {
                binding(text, global)?;
                writeln!(text, "\t.comm\t{},{},{}", symbol(global), data.size, global.align)?;
            }
            Definition::Data(data) => write_data(text, module, global, data)?,
            &Definition::Alias(to, offset) => {
                binding(text, global)?;
                writeln!(text, "\t.set\t{}, {}{}", symbol(global), symbol(&module.globals[to]), addend(offset))?;
            }
            Definition::Function | Definition::Label => {}
        }
    }
    section(text, &SectionKey::plain(".note.GNU-stack", Contents::Note(1)))
}

fn write_data(text: &mut String, module: &Module<'_>, global: &Global<'_>, data: &Data) -> fmt::Result {
    section(text, &SectionKey::of_data(global, data))?;
    heading(text, global, 1)?;
    let plain = |text: &mut String, start: u64, end: u64| {
        let given = data.bytes.get(start as usize..(end as usize).min(data.bytes.len())).unwrap_or_default();
        given.chunks(64).try_for_each(|line| writeln!(text, "\t.ascii\t{}", string(line)))?;
        let zeros = end - start - given.len() as u64;
        if zeros == 0 { Ok(()) } else { writeln!(text, "\t.zero\t{zeros}") }
    };
    let addresses = data.addresses.iter().map(|address| {
        let from = if address.relative { "-." } else { "" };
        (
            address.offset,
            address.size,
            format!("{}{}{from}", symbol(&module.globals[address.symbol]), addend(address.addend)),
        )
    });
    let distances = data.distances.iter().map(|distance| {
        let label = |label: Label| format!(".LBB{}_{}", distance.function.0, label.0);
        let from = distance.from.map_or_else(|| format!(".Lstart{}", distance.function.0), label);
        (distance.offset, 4, format!("{}-{from}", label(distance.to)))
    });
    let differences = data.differences.iter().map(|difference| {
        let [plus, minus] = [difference.plus, difference.minus].map(|label| symbol(&module.globals[label]));
        (difference.offset, difference.size, format!("{plus}-{minus}{}", addend(difference.addend)))
    });
    let (mut symbolic, mut written): (Vec<_>, _) = (addresses.chain(distances).chain(differences).collect(), 0);
    symbolic.sort_by_key(|item| item.0);
    for (offset, size, value) in symbolic {
        plain(text, written, offset)?;
        writeln!(text, "\t.{}\t{value}", ["byte", "short", "long", "quad"][size.ilog2() as usize])?;
        written = offset + u64::from(size);
    }
    plain(text, written, data.size.max(1))?;
    writeln!(text, "\t.size\t{}, {}\n", symbol(global), data.size)
}
