//! A module whose functions are laid out, as an object and as assembly.

use super::compiled::Compiled;
use super::sections;
use crate::dwarf::{Sections, TextWriter};
use crate::ir::module::{Definition, GlobalId, Linkage, ModuleSymbols};
use crate::options::Options;
use crate::tables::Tables;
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
    let at_entry = at_entry(target);
    let unwinding = functions.iter().filter(|(_, compiled)| compiled.unwinds);
    object.add_unwind_data(at_entry, &unwinding.map(|(id, compiled)| describe(*id, compiled)).collect::<Vec<_>>());
    object
}

/// What an unwinder takes to hold as any function starts.
pub(crate) fn at_entry(target: &Tables) -> unwind::AtEntry {
    unwind::AtEntry {
        stack_pointer: target.register(target.frame.stack_pointer).dwarf.unwrap_or(0),
        return_address: target.frame.return_address_dwarf,
        is_pushed: target.frame.link.is_none(),
    }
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

/// Appends a function's text, with some lines put in before offsets in it.
fn add_function(printer: &mut Printer<'_>, compiled: &Compiled, insertions: Vec<(usize, String)>) {
    let mut insertions = insertions.into_iter().peekable();
    let mut copied = 0;
    for &(offset, at) in &compiled.origins {
        printer.text.push_str(&compiled.text[copied..offset]);
        copied = offset;
        while let Some((_, line)) = insertions.next_if(|insertion| insertion.0 <= offset) {
            printer.text.push_str(&line);
        }
        printer.origins.push((printer.text.len(), at));
    }
    printer.text.push_str(&compiled.text[copied..]);
}

/// The whole text, given functions that have theirs.
pub(crate) fn assembly(
    symbols: &ModuleSymbols<'_>,
    functions: &[(GlobalId, Compiled)],
    debug: Option<&Sections>,
    options: &Options,
) -> Text {
    let ModuleSymbols { module, target } = *symbols;
    let mut printer = Printer::new(&target.machine, symbols);
    printer.start(module.source_name.as_deref());
    for (line, at) in &module.assembly {
        printer.origins.push((printer.text.len(), *at));
        printer.text.extend([line, "\n"]);
    }
    let mut debug = debug.map(|sections| {
        let has_unwind_data = functions.iter().any(|(_, compiled)| compiled.unwinds) || printer.text.contains(".cfi_");
        TextWriter::start(sections, module, has_unwind_data, &mut printer)
    });
    for (id, compiled) in functions {
        printer.origins.push((printer.text.len(), module.globals[*id].at));
        add_function(&mut printer, compiled, debug.as_mut().map_or(Vec::new(), |debug| debug.insertions(*id)));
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
    if let Some(debug) = debug {
        debug.end(&mut printer);
    }
    printer.end();
    Text { text: printer.text, origins: printer.origins }
}
