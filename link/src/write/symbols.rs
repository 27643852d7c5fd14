//! The symbol table of an executable.

use crate::elf::*;
use crate::layout::Layout;
use crate::program::{Definition, Program, Symbol};
use object::elf::SHN_ABS;

pub struct SymbolTable {
    pub entries: Vec<u8>,
    pub names: Vec<u8>,
    /// How many come before the first global one.
    pub locals: u64,
}

/// Adds a name to a table of them, and gives its offset.
pub fn add_name(names: &mut Vec<u8>, name: &[u8]) -> u64 {
    let offset = names.len();
    names.extend_from_slice(name);
    names.push(0);
    offset as u64
}

/// Whether a reader of the program could want it.
pub fn is_shown(symbol: &Symbol<'_>) -> bool {
    let is_temporary = symbol.binding == STB_LOCAL && symbol.name.starts_with(b".L");
    !symbol.name.is_empty() && symbol.kind != STT_SECTION && !is_temporary
}

/// `numbers` has the number in the file of each output section that is there.
pub fn symbol_table(program: &Program<'_>, layout: &Layout<'_>, numbers: &[Option<u16>]) -> SymbolTable {
    let class = Class::of(program.machine);
    let thread_block = layout.segments.iter().find(|segment| segment.kind == PT_TLS).map_or(0, |own| own.address);
    let mut table = SymbolTable { entries: vec![0; class.symbol_size() as usize], names: vec![0], locals: 0 };
    for are_local in [true, false] {
        table.locals = table.entries.len() as u64 / class.symbol_size();
        for (id, symbol) in program.symbol_ids().zip(&program.symbols) {
            if (symbol.binding == STB_LOCAL) != are_local || !is_shown(symbol) {
                continue;
            }
            let Some(address) = program.address(id) else { continue };
            let section = match symbol.definition {
                Definition::In(section, _) => numbers[program.sections[section].output],
                Definition::Placed(output, _) => numbers[output],
                _ => None,
            };
            let binding = if matches!(symbol.binding, STB_LOCAL | STB_WEAK) { symbol.binding } else { STB_GLOBAL };
            let name = (add_name(&mut table.names, symbol.name), 4);
            let value = (if symbol.kind == STT_TLS { address.wrapping_sub(thread_block) } else { address }, class.word);
            let size = (symbol.size, class.word);
            let info = (u64::from(binding << 4 | symbol.kind), 1);
            let other = (symbol.other.into(), 1);
            let section = (section.unwrap_or(SHN_ABS.0).into(), 2);
            let fields = match class.is_wide() {
                true => [name, info, other, section, value, size],
                false => [name, value, size, info, other, section],
            };
            class.append(&mut table.entries, &fields);
        }
    }
    table
}
