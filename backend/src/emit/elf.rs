//! Writes a relocatable ELF file.

use super::object::{Object, ObjectSymbol, SectionId, SymbolId, SymbolKind};
use crate::ir::module::{Linkage, Visibility};
use object::write::elf::{FileHeader, Rel, SectionHeader, SectionIndex, Sym, SymbolIndex, Writer};
use object::{Endianness, elf};
use rustc_hash::FxHashMap;
use tablesmith_mc::id::IdVec;

struct Group<'a> {
    name: &'a [u8],
    members: Vec<SectionId>,
    index: SectionIndex,
}

fn is_local(symbol: &ObjectSymbol<'_>) -> bool {
    matches!(symbol.linkage, Linkage::Internal | Linkage::Private)
}

fn section_flags(letters: &str, in_group: bool) -> elf::SectionFlags {
    let all = [
        ('a', elf::SHF_ALLOC),
        ('w', elf::SHF_WRITE),
        ('x', elf::SHF_EXECINSTR),
        ('M', elf::SHF_MERGE),
        ('S', elf::SHF_STRINGS),
        ('T', elf::SHF_TLS),
        ('R', elf::SHF_GNU_RETAIN),
    ];
    let start = if in_group { elf::SHF_GROUP } else { elf::SectionFlags::default() };
    all.into_iter().filter(|flag| letters.contains(flag.0)).fold(start, |flags, flag| flags | flag.1)
}

fn entry(symbol: &ObjectSymbol<'_>, st_name: u32, section: Option<SectionIndex>) -> Sym {
    let binding = match symbol.linkage {
        Linkage::Internal | Linkage::Private => elf::STB_LOCAL,
        Linkage::Weak => elf::STB_WEAK,
        Linkage::External | Linkage::Common => elf::STB_GLOBAL,
    };
    let kind = match symbol.kind {
        SymbolKind::Plain => elf::STT_NOTYPE,
        SymbolKind::Function => elf::STT_FUNC,
        SymbolKind::Object => elf::STT_OBJECT,
        SymbolKind::ThreadLocal => elf::STT_TLS,
        SymbolKind::Section => elf::STT_SECTION,
    };
    let visibility = match symbol.visibility {
        Visibility::Default => elf::STV_DEFAULT,
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
    };
    let st_shndx = if symbol.linkage == Linkage::Common { elf::SHN_COMMON } else { elf::SHN_UNDEF };
    let (st_info, st_other) = (elf::SymbolInfo::new(binding, kind), visibility.into());
    Sym {
        section: section.map(|index| index.0),
        st_name,
        st_info,
        st_other,
        st_shndx,
        st_value: symbol.value,
        st_size: symbol.size,
    }
}

pub(super) fn write(object: &Object<'_>) -> Vec<u8> {
    let relocation_names: Vec<_> =
        object.sections.iter().map(|section| [b".rela", &*section.key.name].concat()).collect();
    let mut bytes = Vec::new();
    let mut writer = Writer::new(Endianness::Little, object.target.pointer.bits() == 64, &mut bytes);
    writer.reserve_file_header();
    // GNU ld heeds `SHF_GNU_RETAIN` only in a file that says it is GNU's.
    let retains = object.sections.iter().any(|section| section.key.is_retained);
    let os_abi = if retains { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE };

    let (mut groups, mut group_numbers) = (Vec::<Group<'_>>::new(), FxHashMap::default());
    for (id, name) in object.sections.ids().filter_map(|id| Some((id, object.sections[id].key.comdat?))) {
        let number = *group_numbers.entry(name).or_insert(groups.len());
        groups.extend((number == groups.len()).then(|| Group {
            name,
            members: Vec::new(),
            index: writer.reserve_section_index(),
        }));
        groups[number].members.push(id);
    }
    let group_name = writer.add_section_name(b".group");
    let mut indices = IdVec::<SectionId, _>::default();
    for (section, relocation_name) in object.sections.iter().zip(&relocation_names) {
        let own = (writer.reserve_section_index(), writer.add_section_name(&section.key.name));
        indices.add((
            own,
            (!section.relocations.is_empty())
                .then(|| (writer.reserve_section_index(), writer.add_section_name(relocation_name))),
        ));
    }

    // A group is named by a symbol. One that no global's name serves gets a local one.
    let by_name: FxHashMap<_, _> = object
        .symbols
        .ids()
        .filter(|&id| !groups.is_empty() && object.symbols[id].is_needed)
        .map(|id| (&*object.symbols[id].name, id))
        .collect();
    let mut order: Vec<_> = object.symbols.ids().filter(|&id| object.symbols[id].is_needed).collect();
    order.sort_by_key(|&id| !is_local(&object.symbols[id]));
    let section_of = |id: SymbolId| object.symbols[id].section.map(|section| indices[section].0.0);
    writer.reserve_null_symbol_index();
    let file = object
        .source_name
        .filter(|name| !name.is_empty() && !name.contains(&0))
        .map(|name| (writer.reserve_symbol_index(None), writer.add_string(name)));
    let signature = |group: &Group<'_>| by_name.get(group.name).copied();
    let own_signatures: Vec<_> = groups
        .iter()
        .map(|group| {
            signature(group)
                .is_none()
                .then(|| (writer.reserve_symbol_index(Some(group.index)), writer.add_string(group.name)))
        })
        .collect();
    let locals = writer.symbol_count() + order.iter().filter(|&&id| is_local(&object.symbols[id])).count() as u32;
    let mut numbers = IdVec::<SymbolId, _>::default();
    numbers.reset(object.symbols.len(), (SymbolIndex(0), None));
    for &id in &order {
        let name = &object.symbols[id].name;
        numbers[id] =
            (writer.reserve_symbol_index(section_of(id)), (!name.is_empty()).then(|| writer.add_string(name)));
    }
    let symbol_table = writer.reserve_symtab_section_index();
    if writer.symtab_shndx_needed() {
        writer.reserve_symtab_shndx_section_index();
    }
    writer.reserve_strtab_section_index();
    writer.reserve_shstrtab_section_index();

    let members = |group: &Group<'_>| {
        group
            .members
            .iter()
            .flat_map(|&id| [Some(indices[id].0.0), indices[id].1.map(|(index, _)| index)])
            .flatten()
            .collect::<Vec<_>>()
    };
    let group_offsets: Vec<_> = groups.iter().map(|group| writer.reserve_comdat(members(group).len())).collect();
    let file_size = |id: SectionId| if object.sections[id].key.is_zeros() { 0 } else { object.sections[id].size };
    let offsets: Vec<_> = object
        .sections
        .ids()
        .map(|id| writer.reserve(file_size(id), object.sections[id].align.min(64).into()))
        .collect();
    writer.reserve_symtab();
    writer.reserve_symtab_shndx();
    writer.reserve_strtab().expect("the reader refuses names with zero bytes");
    let relocation_offsets: Vec<_> =
        object.sections.iter().map(|section| writer.reserve_relocations(section.relocations.len(), true)).collect();
    writer.reserve_shstrtab().expect("the reader refuses names with zero bytes");
    writer.reserve_section_headers();

    let format = &object.target.object;
    let (e_machine, e_flags) = (elf::Machine(format.machine), elf::FileFlags(format.flags));
    let header = FileHeader { os_abi, abi_version: 0, e_type: elf::ET_REL, e_machine, e_entry: 0, e_flags };
    writer.write_file_header(&header).expect("a vector has room");
    for group in &groups {
        writer.write_comdat_header();
        members(group).into_iter().for_each(|member| writer.write_comdat_entry(member));
    }
    for (id, &offset) in object.sections.ids().zip(&offsets) {
        writer.pad_until(offset);
        writer.write(&object.sections[id].bytes);
        writer.pad_until(offset + file_size(id));
    }
    writer.write_null_symbol();
    let local = ObjectSymbol { linkage: Linkage::Internal, ..ObjectSymbol::default() };
    if let Some((_, name)) = file {
        let st_info = elf::SymbolInfo::new(elf::STB_LOCAL, elf::STT_FILE);
        writer.write_symbol(&Sym {
            st_info,
            st_shndx: elf::SHN_ABS,
            ..entry(&local, writer.string_offset(Some(name)), None)
        });
    }
    for (group, (_, name)) in groups.iter().zip(&own_signatures).filter_map(|(group, own)| Some((group, (*own)?))) {
        writer.write_symbol(&entry(&local, writer.string_offset(Some(name)), Some(group.index)));
    }
    for &id in &order {
        writer.write_symbol(&entry(&object.symbols[id], writer.string_offset(numbers[id].1), section_of(id)));
    }
    writer.write_symtab_shndx();
    writer.write_strtab();
    for section in object.sections.iter() {
        writer.write_align_relocation();
        for relocation in &section.relocations {
            let (r_sym, r_type) = (numbers[relocation.symbol].0.0, elf::RelocationType(relocation.elf_type));
            writer.write_relocation(
                true,
                &Rel { r_offset: relocation.offset, r_sym, r_type, r_addend: relocation.addend },
            );
        }
    }
    writer.write_shstrtab();

    writer.write_null_section_header();
    for ((group, own), &offset) in groups.iter().zip(&own_signatures).zip(&group_offsets) {
        let symbol = own.map(|own| own.0).or(signature(group).map(|id| numbers[id].0)).unwrap_or(SymbolIndex(0));
        writer.write_comdat_section_header(group_name, symbol_table, symbol, offset, members(group).len());
    }
    for (number, (section, &((index, name), relocations))) in object.sections.iter().zip(indices.iter()).enumerate() {
        let ((letters, entry_size), in_group) = (section.key.flags(), section.key.comdat.is_some());
        let plain = SectionHeader {
            sh_name: writer.section_name_offset(Some(name)),
            sh_type: elf::SectionType(section.key.elf_type()),
            sh_flags: section_flags(&letters, in_group),
            sh_addr: 0,
            sh_offset: offsets[number],
            sh_size: section.size,
            sh_link: 0,
            sh_info: 0,
            sh_addralign: section.align.into(),
            sh_entsize: entry_size.into(),
        };
        writer.write_section_header(&plain);
        if let Some((_, name)) = relocations {
            let word = u64::from(object.target.pointer.bytes());
            writer.write_section_header(&SectionHeader {
                sh_name: writer.section_name_offset(Some(name)),
                sh_type: elf::SHT_RELA,
                sh_flags: section_flags("", in_group) | elf::SHF_INFO_LINK,
                sh_offset: relocation_offsets[number],
                sh_size: 3 * word * section.relocations.len() as u64,
                sh_link: symbol_table.0,
                sh_info: index.0,
                sh_addralign: word,
                sh_entsize: 3 * word,
                ..plain
            });
        }
    }
    writer.write_symtab_section_header(locals);
    writer.write_symtab_shndx_section_header();
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    bytes
}
