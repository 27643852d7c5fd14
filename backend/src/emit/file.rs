//! A module whose functions are laid out, as an object and as assembly.

use super::compiled::Compiled;
use super::line_directives::LineDirectives;
use super::sections;
use crate::ir::debug::SourceFile;
use crate::ir::module::{Definition, GlobalId, Linkage, ModuleSymbols};
use crate::options::Options;
use std::collections::BTreeMap;
use tablesmith_mc::object::Object;
use tablesmith_mc::text::Printer;
use tablesmith_mc::unwind;

pub(crate) fn object<'a>(
    symbols: &'a ModuleSymbols<'a>,
    functions: &'a [(GlobalId, Compiled)],
    options: &Options,
) -> Object<'a> {
    let ModuleSymbols { module, target } = *symbols;
    let mut object = Object::new(&target.machine, symbols);
    for (id, compiled) in functions {
        object.add_function(*id, sections::of_function(*id, &module.globals[*id], options), &compiled.fragment);
    }
    for (id, global) in module.globals.ids().zip(module.globals.iter()) {
        let Definition::Data(data) = &global.definition else { continue };
        match global.linkage {
            Linkage::Common => object.add_common(id, data.size, global.align),
            _ => object.add_variable(id, sections::of_variable(id, global, data, options), global.align, data),
        }
    }
    // An alias may stand before what it names.
    for (id, global) in module.globals.ids().zip(module.globals.iter()) {
        match global.definition {
            Definition::Alias(to, offset) => object.add_alias(id, to, offset),
            Definition::ChosenBy(resolver) => object.add_indirect(id, resolver),
            _ => {}
        }
    }
    object.settle_differences();
    let at_entry = unwind::AtEntry {
        stack_pointer: target.register(target.frame.stack_pointer).dwarf.unwrap_or(0),
        return_address: target.frame.return_address_dwarf,
        is_pushed: target.frame.link.is_none(),
    };
    let unwinding = functions.iter().filter(|(_, compiled)| compiled.unwinds);
    object.add_unwind_data(at_entry, &unwinding.map(|(id, compiled)| describe(*id, compiled)).collect::<Vec<_>>());
    object
}

fn describe(function: GlobalId, compiled: &Compiled) -> unwind::Description<'_> {
    unwind::Description {
        function,
        size: compiled.fragment.bytes.len() as u32,
        rules: &compiled.fragment.unwind,
        letter: compiled.letter.map(|(letter, _)| letter),
        handlers: compiled.handlers.as_ref().and_then(|handlers| handlers.symbols),
    }
}

/// A module as assembly.
pub(crate) struct Text {
    pub text: String,
    /// For offsets in that, in order, where the source has what starts there.
    #[cfg_attr(not(feature = "assembly"), expect(dead_code, reason = "only the assembler finds faults in it"))]
    pub origins: Vec<(usize, u32)>,
}

/// Appends a function's text, with a `.loc` at each of its lines.
fn add_with_lines(printer: &mut Printer<'_>, compiled: &Compiled, directives: &LineDirectives<'_>) {
    let mut lines = compiled.lines.iter().peekable();
    let mut copied = 0;
    for &(offset, at) in &compiled.origins {
        printer.text.push_str(&compiled.text[copied..offset]);
        copied = offset;
        if let Some(&(_, position)) = lines.next_if(|line| line.0 as usize == offset) {
            directives.place(printer, position);
        }
        printer.origins.push((printer.text.len(), at));
    }
    printer.text.push_str(&compiled.text[copied..]);
}

/// The whole text, given functions that have theirs, and the files of their lines.
pub(crate) fn assembly(
    symbols: &ModuleSymbols<'_>,
    functions: &[(GlobalId, Compiled)],
    files: &BTreeMap<u64, SourceFile>,
    options: &Options,
) -> Text {
    let ModuleSymbols { module, target } = *symbols;
    let mut printer = Printer::new(&target.machine, symbols);
    printer.start(module.source_name.as_deref());
    if module.needs_assembler {
        for (line, at) in &module.assembly {
            printer.origins.push((printer.text.len(), *at));
            printer.text.extend([line, "\n"]);
        }
        let directives = LineDirectives::start(&mut printer, files);
        for (id, compiled) in functions {
            printer.origins.push((printer.text.len(), module.globals[*id].at));
            add_with_lines(&mut printer, compiled, &directives);
        }
        directives.end(&mut printer, module, functions, target.machine.address_size);
    } else {
        printer.text.extend(functions.iter().map(|(_, compiled)| compiled.text.as_str()));
    }
    // An assembler must have seen what a section describes.
    let globals = || module.globals.ids().zip(module.globals.iter());
    let describing = globals().filter(|(_, global)| global.associated.is_some());
    for (id, global) in globals().filter(|(_, global)| global.associated.is_none()).chain(describing) {
        printer.origins.push((printer.text.len(), global.at));
        match &global.definition {
            Definition::Elsewhere => printer.declare(id),
            Definition::Data(data) if global.linkage == Linkage::Common => printer.common(id, data.size, global.align),
            Definition::Data(data) => {
                printer.variable(id, &sections::of_variable(id, global, data, options), global.align, data)
            }
            &Definition::Alias(to, offset) => printer.alias(id, to, offset),
            &Definition::ChosenBy(resolver) => printer.indirect(id, resolver),
            Definition::Function | Definition::Label(_) | Definition::Stub(_) => {}
        }
    }
    printer.end();
    Text { text: printer.text, origins: printer.origins }
}
