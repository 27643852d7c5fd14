//! Writes a relocatable ELF file.
//!
//! `object`'s writer works in two halves: first every index, name and range of the file is reserved, and then all is
//! written in the same order.

use super::addends::with_addends;
use super::parts::{ObjectSymbol, Section, SectionId, SymbolId, SymbolKind};
use crate::id::IdVec;
use crate::symbol::{Linkage, Visibility};
use object::write::StringId;
use object::write::elf::{FileHeader, Rel, SectionHeader, SectionIndex, Sym, SymbolIndex, Writer};
use object::{Endianness, elf};
use rustc_hash::FxHashMap;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::machine::Machine;

/// A section's offset in the file is aligned to no more than this. The linker aligns its address anyway, and a
/// variable that is aligned to a gigabyte should not make a file of that size.
const MAX_FILE_ALIGNMENT: u32 = 64;
/// An entry of `REL` has an offset, and its symbol with its type. One of `RELA` has an addend too.
const WORDS_IN_REL: u64 = 2;

/// A reserved entry of the section table, or of the symbol table.
#[derive(Clone, Copy)]
struct Named<Index> {
    index: Index,
    name: StringId,
}

/// Where the file has a section.
struct SectionPlan {
    header: Named<SectionIndex>,
    /// The section of its relocations, if it has any.
    relocations: Option<Named<SectionIndex>>,
    offset: u64,
    relocations_offset: u64,
}

/// Sections that a linker keeps or drops together.
struct Group<'a> {
    name: &'a [u8],
    members: Vec<SectionId>,
    index: SectionIndex,
    /// The symbol that names it.
    signature: SymbolIndex,
    /// The name of that symbol, if no global serves and it is made for the group.
    own_name: Option<StringId>,
    offset: u64,
}

struct File<'a, 'w> {
    writer: Writer<'w>,
    machine: &'a Machine<'static>,
    sections: &'a IdVec<SectionId, Section<'a>>,
    symbols: &'a IdVec<SymbolId, ObjectSymbol<'a>>,
    groups: Vec<Group<'a>>,
    plans: IdVec<SectionId, SectionPlan>,
    /// The symbols that the file has, the local ones first as ELF demands.
    order: Vec<SymbolId>,
    /// For each symbol, its index and its name in the file.
    numbers: IdVec<SymbolId, (SymbolIndex, Option<StringId>)>,
    source_name: Option<StringId>,
    first_global: u32,
}

pub(super) fn write(
    machine: &Machine<'static>,
    source_name: Option<&[u8]>,
    sections: &IdVec<SectionId, Section<'_>>,
    symbols: &IdVec<SymbolId, ObjectSymbol<'_>>,
) -> Vec<u8> {
    let prefix: &[u8] = if machine.object.has_implicit_addends { b".rel" } else { b".rela" };
    let relocation_names: Vec<_> = sections.iter().map(|section| [prefix, &*section.key.name].concat()).collect();
    let endian = match machine.data_order {
        ByteOrder::Little => Endianness::Little,
        ByteOrder::Big => Endianness::Big,
    };
    let mut bytes = Vec::new();
    let mut file = File {
        writer: Writer::new(endian, is_64_bit(machine), &mut bytes),
        machine,
        sections,
        symbols,
        groups: Vec::new(),
        plans: IdVec::default(),
        order: Vec::new(),
        numbers: IdVec::default(),
        source_name: None,
        first_global: 0,
    };
    file.writer.reserve_file_header();
    file.reserve_groups();
    let group_name = file.writer.add_section_name(b".group");
    file.reserve_sections(&relocation_names);
    file.reserve_symbols(source_name);
    let symbol_table = file.reserve_tables();
    file.reserve_contents();

    file.write_header();
    file.write_contents();
    file.write_symbols();
    file.write_relocations();
    file.writer.write_shstrtab();
    file.write_section_headers(group_name, symbol_table);
    bytes
}

/// ELF has no class below 32 bits.
fn is_64_bit(machine: &Machine<'_>) -> bool {
    machine.address_size == 8
}

fn file_size(section: &Section<'_>) -> u64 {
    if section.key.is_zeros() { 0 } else { section.size }
}

fn symbol_entry(symbol: &ObjectSymbol<'_>, st_name: u32, section: Option<SectionIndex>) -> Sym {
    let binding = match symbol.linkage {
        Linkage::Internal | Linkage::Private => elf::STB_LOCAL,
        _ if symbol.is_unique => elf::STB_GNU_UNIQUE,
        Linkage::Weak => elf::STB_WEAK,
        Linkage::External | Linkage::Common => elf::STB_GLOBAL,
    };
    let kind = match symbol.kind {
        SymbolKind::Plain => elf::STT_NOTYPE,
        SymbolKind::Function => elf::STT_FUNC,
        SymbolKind::Resolver => elf::STT_GNU_IFUNC,
        SymbolKind::Object => elf::STT_OBJECT,
        SymbolKind::ThreadLocal => elf::STT_TLS,
        SymbolKind::Section => elf::STT_SECTION,
    };
    let visibility = match symbol.visibility {
        Visibility::Default => elf::STV_DEFAULT,
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
    };
    Sym {
        section: section.map(|index| index.0),
        st_name,
        st_info: elf::SymbolInfo::new(binding, kind),
        st_other: elf::SymbolOther(elf::SymbolOther::from(visibility).0 | symbol.other),
        st_shndx: match symbol.linkage {
            Linkage::Common => elf::SHN_COMMON,
            _ if symbol.is_absolute => elf::SHN_ABS,
            _ => elf::SHN_UNDEF,
        },
        st_value: symbol.value,
        st_size: symbol.size,
    }
}

impl<'a: 'w, 'w> File<'a, 'w> {
    /// A group's section must come before those of its members.
    fn reserve_groups(&mut self) {
        let mut numbers = FxHashMap::default();
        for id in self.sections.ids() {
            let Some(name) = self.sections[id].key.comdat.as_deref() else { continue };
            let number = *numbers.entry(name).or_insert(self.groups.len());
            if number == self.groups.len() {
                let index = self.writer.reserve_section_index();
                let signature = SymbolIndex(0);
                self.groups.push(Group { name, members: Vec::new(), index, signature, own_name: None, offset: 0 });
            }
            self.groups[number].members.push(id);
        }
    }

    fn reserve_section(&mut self, name: &'w [u8]) -> Named<SectionIndex> {
        Named { index: self.writer.reserve_section_index(), name: self.writer.add_section_name(name) }
    }

    fn reserve_sections(&mut self, relocation_names: &'w [Vec<u8>]) {
        for (section, relocation_name) in self.sections.iter().zip(relocation_names) {
            let header = self.reserve_section(&section.key.name);
            let relocations = (!section.references.is_empty()).then(|| self.reserve_section(relocation_name));
            self.plans.add(SectionPlan { header, relocations, offset: 0, relocations_offset: 0 });
        }
    }

    fn section_of(&self, symbol: SymbolId) -> Option<SectionIndex> {
        self.symbols[symbol].section.map(|section| self.plans[section].header.index)
    }

    fn reserve_symbols(&mut self, source_name: Option<&'w [u8]>) {
        let symbols = self.symbols;
        self.order = symbols.ids().filter(|&id| symbols[id].is_needed).collect();
        let mut by_name = FxHashMap::default();
        if !self.groups.is_empty() {
            by_name.extend(self.order.iter().map(|&id| (&*symbols[id].name, id)));
        }
        self.order.sort_by_key(|&id| !symbols[id].linkage.is_local());
        self.writer.reserve_null_symbol_index();
        if let Some(name) = source_name.filter(|name| !name.is_empty() && !name.contains(&0)) {
            self.writer.reserve_symbol_index(None);
            self.source_name = Some(self.writer.add_string(name));
        }
        for group in self.groups.iter_mut().filter(|group| !by_name.contains_key(group.name)) {
            group.signature = self.writer.reserve_symbol_index(Some(group.index));
            group.own_name = Some(self.writer.add_string(group.name));
        }
        let locals = self.order.partition_point(|&id| symbols[id].linkage.is_local());
        self.first_global = self.writer.symbol_count() + locals as u32;
        self.numbers.reset(symbols.len(), (SymbolIndex(0), None));
        for &id in &self.order {
            let index = self.writer.reserve_symbol_index(self.section_of(id));
            let name = &symbols[id].name;
            self.numbers[id] = (index, (!name.is_empty()).then(|| self.writer.add_string(name)));
        }
        for group in &mut self.groups {
            if let Some(&id) = by_name.get(group.name) {
                group.signature = self.numbers[id].0;
            }
        }
    }

    /// Reserves the sections of symbols and names. Returns that of the symbols.
    fn reserve_tables(&mut self) -> SectionIndex {
        let symbol_table = self.writer.reserve_symtab_section_index();
        if self.writer.symtab_shndx_needed() {
            self.writer.reserve_symtab_shndx_section_index();
        }
        self.writer.reserve_strtab_section_index();
        self.writer.reserve_shstrtab_section_index();
        symbol_table
    }

    /// The sections of a group, with those of their relocations.
    fn members(&self, group: &Group<'_>) -> Vec<SectionIndex> {
        let plans = group.members.iter().map(|&id| &self.plans[id]);
        plans.flat_map(|plan| [Some(plan.header), plan.relocations]).flatten().map(|header| header.index).collect()
    }

    fn reserve_contents(&mut self) {
        for number in 0..self.groups.len() {
            let count = self.members(&self.groups[number]).len();
            self.groups[number].offset = self.writer.reserve_comdat(count);
        }
        for (section, plan) in self.sections.iter().zip(self.plans.iter_mut()) {
            plan.offset = self.writer.reserve(file_size(section), section.align.min(MAX_FILE_ALIGNMENT).into());
        }
        self.writer.reserve_symtab();
        self.writer.reserve_symtab_shndx();
        self.writer.reserve_strtab().expect("no name has a zero byte");
        for (section, plan) in self.sections.iter().zip(self.plans.iter_mut()) {
            let is_rela = !self.machine.object.has_implicit_addends;
            plan.relocations_offset = self.writer.reserve_relocations(section.references.len(), is_rela);
        }
        self.writer.reserve_shstrtab().expect("no name has a zero byte");
        self.writer.reserve_section_headers();
    }

    fn write_header(&mut self) {
        // GNU ld heeds `SHF_GNU_RETAIN` only in a file that says it is GNU's.
        let retains = self.sections.iter().any(|section| section.key.is_retained);
        let has_gnu_symbol = self.symbols.iter().any(|symbol| symbol.is_unique || symbol.kind == SymbolKind::Resolver);
        let header = FileHeader {
            os_abi: if retains || has_gnu_symbol { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            abi_version: 0,
            e_type: elf::ET_REL,
            e_machine: elf::Machine(self.machine.object.machine),
            e_entry: 0,
            e_flags: elf::FileFlags(self.machine.object.flags),
        };
        self.writer.write_file_header(&header).expect("a vector has room");
    }

    fn write_contents(&mut self) {
        for group in &self.groups {
            if self.sections[group.members[0]].key.keeps_copies {
                // Its first word, of flags, is zero.
                self.writer.pad_until(group.offset + size_of::<u32>() as u64);
            } else {
                self.writer.write_comdat_header();
            }
            for member in self.members(group) {
                self.writer.write_comdat_entry(member);
            }
        }
        for (section, plan) in self.sections.iter().zip(self.plans.iter()) {
            self.writer.pad_until(plan.offset);
            self.writer.write(&with_addends(self.machine, section));
            self.writer.pad_until(plan.offset + file_size(section));
        }
    }

    fn write_symbols(&mut self) {
        let local = ObjectSymbol { linkage: Linkage::Internal, ..ObjectSymbol::default() };
        self.writer.write_null_symbol();
        if self.source_name.is_some() {
            let plain = symbol_entry(&local, self.writer.string_offset(self.source_name), None);
            let st_info = elf::SymbolInfo::new(elf::STB_LOCAL, elf::STT_FILE);
            self.writer.write_symbol(&Sym { st_info, st_shndx: elf::SHN_ABS, ..plain });
        }
        for group in self.groups.iter().filter(|group| group.own_name.is_some()) {
            let name = self.writer.string_offset(group.own_name);
            self.writer.write_symbol(&symbol_entry(&local, name, Some(group.index)));
        }
        for &id in &self.order {
            let name = self.writer.string_offset(self.numbers[id].1);
            let entry = symbol_entry(&self.symbols[id], name, self.section_of(id));
            self.writer.write_symbol(&Sym { st_value: self.symbols[id].address(&self.machine.object), ..entry });
        }
        self.writer.write_symtab_shndx();
        self.writer.write_strtab();
    }

    fn write_relocations(&mut self) {
        for section in self.sections.iter() {
            self.writer.write_align_relocation();
            for reference in &section.references {
                let entry = Rel {
                    r_offset: reference.offset,
                    r_sym: self.numbers[reference.symbol].0.0,
                    r_type: elf::RelocationType(reference.relocation.elf_type),
                    r_addend: reference.addend,
                };
                self.writer.write_relocation(!self.machine.object.has_implicit_addends, &entry);
            }
        }
    }

    fn write_section_headers(&mut self, group_name: StringId, symbol_table: SectionIndex) {
        self.writer.write_null_section_header();
        for group in &self.groups {
            let count = self.members(group).len();
            self.writer.write_comdat_section_header(group_name, symbol_table, group.signature, group.offset, count);
        }
        let word = if is_64_bit(self.machine) { 8 } else { 4 };
        let is_rela = !self.machine.object.has_implicit_addends;
        let entry_size = (WORDS_IN_REL + u64::from(is_rela)) * word;
        for (section, plan) in self.sections.iter().zip(self.plans.iter()) {
            let own = SectionHeader {
                sh_name: self.writer.section_name_offset(Some(plan.header.name)),
                sh_type: section.key.elf_type(),
                sh_flags: section.key.flags(),
                sh_addr: 0,
                sh_offset: plan.offset,
                sh_size: section.size,
                sh_link: section.link.map_or(0, |link| self.plans[link].header.index.0),
                sh_info: 0,
                sh_addralign: section.align.into(),
                sh_entsize: section.key.entry_size().into(),
            };
            self.writer.write_section_header(&own);
            let Some(relocations) = plan.relocations else { continue };
            self.writer.write_section_header(&SectionHeader {
                sh_name: self.writer.section_name_offset(Some(relocations.name)),
                sh_type: if is_rela { elf::SHT_RELA } else { elf::SHT_REL },
                sh_flags: own.sh_flags & elf::SHF_GROUP | elf::SHF_INFO_LINK,
                sh_offset: plan.relocations_offset,
                sh_size: entry_size * section.references.len() as u64,
                sh_link: symbol_table.0,
                sh_info: plan.header.index.0,
                sh_addralign: word,
                sh_entsize: entry_size,
                ..own
            });
        }
        self.writer.write_symtab_section_header(self.first_global);
        self.writer.write_symtab_shndx_section_header();
        self.writer.write_strtab_section_header();
        self.writer.write_shstrtab_section_header();
    }
}
