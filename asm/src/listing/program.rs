//! What a listing needs of an ELF file: its sections, with their symbols and relocations.

use object::read::elf::{ElfFile, FileHeader, Rela, SectionHeader, Sym};
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SymbolKind, elf};
use std::borrow::Cow;
use tablesmith_isa::machine::Machine;

pub(super) struct Symbol<'d> {
    pub address: u64,
    pub name: Cow<'d, str>,
    pub is_data: bool,
}

pub(super) struct Relocation<'d> {
    pub address: u64,
    pub elf_type: u32,
    pub symbol: Cow<'d, str>,
    pub addend: i64,
}

#[derive(Default)]
pub(super) struct Section<'d> {
    pub name: Cow<'d, str>,
    pub address: u64,
    pub size: u64,
    pub is_loaded: bool,
    /// Its bytes, if it holds code.
    pub code: &'d [u8],
    /// One for each address that has any, in order. In code, the first is at the start.
    pub symbols: Vec<Symbol<'d>>,
    /// The addresses at which data starts, or code does again, in order.
    pub mappings: Vec<(u64, bool)>,
    pub relocations: Vec<Relocation<'d>>,
}

pub(super) struct Program<'d> {
    pub sections: Vec<Section<'d>>,
    /// Each section has addresses of its own.
    pub is_relocatable: bool,
}

impl<'d> Section<'d> {
    /// Puts its symbols in order, and keeps the one that a listing shows for each address.
    pub fn settle(&mut self) {
        self.symbols.retain(|symbol| symbol.address >= self.address);
        self.symbols.sort_by(|a, b| a.address.cmp(&b.address).then_with(|| b.name.cmp(&a.name)));
        self.symbols.dedup_by_key(|symbol| symbol.address);
        if !self.code.is_empty() && self.symbols.first().is_none_or(|first| first.address != self.address) {
            self.symbols.insert(0, Symbol { address: self.address, name: self.name.clone(), is_data: false });
        }
        self.mappings.sort_unstable();
        self.relocations.sort_by_key(|relocation| relocation.address);
    }

    fn symbol_before(&self, address: u64) -> Option<&Symbol<'d>> {
        self.symbols[..self.symbols.partition_point(|symbol| symbol.address <= address)].last()
    }
}

impl<'d> Program<'d> {
    pub fn read<Header: FileHeader>(file: &ElfFile<'d, Header>, machine: &Machine<'_>) -> object::Result<Self> {
        let is_relocatable = file.kind() == object::ObjectKind::Relocatable;
        let mut sections: Vec<Section<'d>> = vec![Section::default()];
        for section in file.sections() {
            let flags = section.elf_section_header().sh_flags(file.endian());
            let has = |flag: elf::SectionFlags| flags.contains(flag);
            let mut own = Section {
                name: String::from_utf8_lossy(section.name_bytes()?),
                address: section.address(),
                size: section.size(),
                is_loaded: has(elf::SHF_ALLOC) && !has(elf::SHF_TLS),
                code: if has(elf::SHF_EXECINSTR) { section.data()? } else { &[] },
                ..Section::default()
            };
            let base = if is_relocatable { own.address } else { 0 };
            for (offset, relocation) in section.relocations().filter(|_| !own.code.is_empty()) {
                let RelocationFlags::Elf { r_type } = relocation.flags() else { continue };
                let symbol = name_of(file, relocation.target());
                own.relocations.push(Relocation {
                    address: base.wrapping_add(offset),
                    elf_type: r_type.0,
                    symbol,
                    addend: relocation.addend(),
                });
            }
            sections.push(own);
        }
        let mut program = Self { sections, is_relocatable };
        program.add_symbols(file, machine);
        program.add_stubs(file, machine);
        program.sections.iter_mut().for_each(Section::settle);
        Ok(program)
    }

    fn add_symbols<Header: FileHeader>(&mut self, file: &ElfFile<'d, Header>, machine: &Machine<'_>) {
        let is_stripped = file.symbols().next().is_none();
        for symbol in if is_stripped { file.dynamic_symbols() } else { file.symbols() } {
            let Some(section) = symbol.section_index().and_then(|index| self.sections.get_mut(index.0)) else {
                continue;
            };
            let name = String::from_utf8_lossy(symbol.name_bytes().unwrap_or_default());
            let is_function = symbol.elf_symbol().st_type() == elf::STT_FUNC;
            let address = symbol.address() & !u64::from(if is_function { machine.object.function_mark } else { 0 });
            let is_marked = |mark: &str| !mark.is_empty() && name.starts_with(mark);
            if is_marked(machine.object.data_symbol) || is_marked(machine.object.code_symbol) {
                section.mappings.push((address, is_marked(machine.object.data_symbol)));
            // An assembler ends with a space the names that it makes up for places without any.
            } else if !name.is_empty() && !name.ends_with(' ') && symbol.kind() != SymbolKind::Section {
                section.symbols.push(Symbol {
                    address,
                    name,
                    is_data: symbol.elf_symbol().st_type() == elf::STT_OBJECT,
                });
            }
        }
    }

    /// Names the stubs of a library's functions, which lie in the order of their slots.
    fn add_stubs<Header: FileHeader>(&mut self, file: &ElfFile<'d, Header>, machine: &Machine<'_>) {
        let listing = machine.language.listing;
        let Some(table) = file.section_by_name(".rela.plt").filter(|_| listing.stub_size != 0) else { return };
        let Ok(Some((entries, _))) = table.elf_section_header().rela(file.endian(), file.data()) else { return };
        let mut slots: Vec<_> = entries
            .iter()
            .map(|entry| (entry.r_offset(file.endian()).into(), entry.r_sym(file.endian(), false)))
            .collect();
        slots.sort_unstable();
        let second = self.sections.iter().position(|section| section.name == ".plt.sec").map(|index| (index, 0));
        let first = || Some((self.sections.iter().position(|section| section.name == ".plt")?, listing.first_stub));
        let Some((index, start)) = second.or_else(first) else { return };
        let stubs = &mut self.sections[index];
        let size = u64::from(listing.stub_size);
        // Any other size means other stubs than the description's, which may be followed by as many bytes as they have.
        let spare = stubs.size.checked_sub(u64::from(start) + size * slots.len() as u64);
        for (number, (_, symbol)) in
            (0..).zip(slots as Vec<(u64, u32)>).filter(|_| spare.is_some_and(|spare| spare <= 2 * size))
        {
            let symbol = file.elf_dynamic_symbol_table().symbol(object::SymbolIndex(symbol as usize));
            let name = symbol.and_then(|symbol| file.elf_dynamic_symbol_table().symbol_name(file.endian(), symbol));
            if let Ok(name @ [_, ..]) = name {
                let address = stubs.address.wrapping_add(u64::from(start) + size * number);
                stubs.symbols.push(Symbol {
                    address,
                    name: format!("{}@plt", String::from_utf8_lossy(name)).into(),
                    is_data: false,
                });
            }
        }
    }

    /// The symbol at or before an address that code in a section refers to.
    pub fn symbol_for<'s>(&'s self, address: u64, from: &'s Section<'d>) -> Option<&'s Symbol<'d>> {
        if self.is_relocatable || address.wrapping_sub(from.address) < from.size {
            return from.symbol_before(address);
        }
        let before = self.sections.iter().filter(|section| section.is_loaded && section.address <= address);
        before.max_by_key(|section| section.address)?.symbol_before(address)
    }
}

fn name_of<'d, Header: FileHeader>(file: &ElfFile<'d, Header>, target: RelocationTarget) -> Cow<'d, str> {
    let RelocationTarget::Symbol(index) = target else { return "*ABS*".into() };
    let name = file.symbol_by_index(index).and_then(|symbol| match symbol.section_index() {
        Some(section) if symbol.kind() == SymbolKind::Section => file.section_by_index(section)?.name_bytes(),
        _ => symbol.name_bytes(),
    });
    String::from_utf8_lossy(name.ok().filter(|name| !name.is_empty()).unwrap_or(b"*ABS*"))
}
