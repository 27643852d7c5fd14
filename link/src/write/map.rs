//! Where each section and symbol went, and how full each region is.

use super::symbols::is_shown;
use crate::elf::{STB_LOCAL, STT_FILE, STT_NOTYPE};
use crate::error::show;
use crate::layout::Layout;
use crate::outputs::Part;
use crate::program::{Program, SectionId, Symbol};
use crate::resolve::Named;
use crate::script::syntax::{Script, Statement};
use rustc_hash::FxHashMap;
use std::fmt::Write;

struct Map<'m, 'd> {
    program: &'m Program<'d>,
    named: &'m Named,
    /// The digits of an address.
    width: usize,
    text: String,
}

impl Map<'_, '_> {
    /// `depth` is 0 for an output section, 1 for an input and 2 for a symbol.
    fn line(&mut self, [address, load_address, size]: [u64; 3], alignment: Option<u64>, depth: usize, name: &str) {
        let width = self.width;
        let alignment = alignment.map(|alignment| alignment.to_string()).unwrap_or_default();
        let indent = "    ".repeat(depth);
        _ = writeln!(self.text, "{address:width$x} {load_address:width$x} {size:8x} {alignment:>5}  {indent}{name}");
    }

    /// `distance` leads from an address to its load address.
    fn assignment(&mut self, statement: &Statement, distance: u64, depth: usize) {
        if let Statement::Assign(assignment) = statement
            && self.named.holds(assignment)
            && let Some(value) = self.program.find(&assignment.target.text).and_then(|id| self.program.address(id))
        {
            self.line([value, value.wrapping_add(distance), 0], None, depth, &assignment.target.text);
        }
    }
}

pub fn map(program: &Program<'_>, layout: &Layout<'_>, script: &Script, named: &Named) -> String {
    let mut symbols = FxHashMap::<SectionId, Vec<(u64, &Symbol<'_>)>>::default();
    for (id, symbol) in program.symbol_ids().zip(&program.symbols) {
        let is_label = symbol.binding == STB_LOCAL && matches!(symbol.kind, STT_NOTYPE | STT_FILE);
        if let Some((section, address)) =
            program.section_of(id).zip(program.address(id)).filter(|_| is_shown(symbol) && !is_label)
        {
            symbols.entry(section).or_default().push((address, symbol));
        }
    }
    let width = 2 * usize::from(program.machine.address_size.max(4));
    let mut map = Map { program, named, width, text: String::new() };
    if !script.regions.is_empty() {
        _ = writeln!(map.text, "{:>width$} {:>width$} {:>8} {:>5}  Region", "Origin", "Length", "Used", "%");
        for (region, stated) in layout.regions.iter().zip(&script.regions) {
            let used = region.next - region.origin;
            let percent = (100 * u128::from(used)).div_ceil(region.length.max(1).into()) as u64;
            map.line([region.origin, region.length, used], Some(percent), 0, &stated.name.text);
        }
        map.text.push('\n');
    }
    _ = writeln!(map.text, "{:>width$} {:>width$} {:>8} {:>5}  Out In  Symbol", "Address", "Load", "Size", "Align");
    for output in layout.outputs.iter().filter(|output| output.extent.size > 0) {
        let extent = output.extent;
        let distance = extent.load_address.wrapping_sub(extent.address);
        let numbers = |address: u64, size| [address, address.wrapping_add(distance), size];
        map.line(numbers(extent.address, extent.size), Some(extent.alignment), 0, &show(output.name));
        for part in &output.parts {
            let inputs = match part {
                Part::Inputs(inputs) => inputs,
                Part::Statement(statement) => {
                    map.assignment(statement, distance, 1);
                    continue;
                }
            };
            for &id in inputs.iter().filter(|&&id| program.sections[id].size > 0) {
                let section = &program.sections[id];
                map.line(numbers(section.address, section.size), Some(section.alignment), 1, &program.section_name(id));
                let mut own = symbols.remove(&id).unwrap_or_default();
                own.sort_by_key(|each| each.0);
                own.iter().for_each(|&(at, symbol)| map.line(numbers(at, symbol.size), None, 2, &show(symbol.name)));
            }
        }
    }
    script.statements.iter().for_each(|statement| map.assignment(statement, 0, 0));
    map.text
}
