//! One relocatable ELF file.

use crate::elf::*;
use crate::error::show;
use crate::limits::MAX_NAME_SHARING;
use crate::program::{Definition, Reference, Section, SectionId, Symbol, SymbolId};
use object::Endianness;
use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, Rel, Rela, SectionHeader, SectionTable, Sym};
use std::borrow::Cow;
use tablesmith_isa::bytes::ByteOrder;

/// What is wrong with a file.
pub type Cause = Box<dyn std::error::Error>;

/// Its ids count its own sections and symbols.
pub struct Relocatable<'d> {
    pub class: Class,
    pub flags: u32,
    /// Those that only describe others are not live.
    pub sections: Vec<Section<'d>>,
    pub symbols: Vec<Symbol<'d>>,
    /// The name and the members of each group that a link takes once.
    pub groups: Vec<(&'d [u8], Vec<SectionId>)>,
}

pub fn is_elf(bytes: &[u8]) -> bool {
    bytes.starts_with(&elf::ELFMAG)
}

fn is_wide(bytes: &[u8]) -> bool {
    bytes.get(elf::ELFMAG.len()) == Some(&elf::ELFCLASS64.0)
}

pub fn class(bytes: &[u8]) -> Result<Class, Cause> {
    match is_wide(bytes) {
        true => class_of(FileHeader64::<Endianness>::parse(bytes)?),
        false => class_of(FileHeader32::<Endianness>::parse(bytes)?),
    }
}

fn class_of<Header: FileHeader>(header: &Header) -> Result<Class, Cause> {
    Ok(Class {
        machine: header.e_machine(header.endian()?).0,
        word: if header.is_class_64() { 8 } else { 4 },
        order: if header.is_big_endian() { ByteOrder::Big } else { ByteOrder::Little },
    })
}

pub fn read(bytes: &[u8]) -> Result<Relocatable<'_>, Cause> {
    if bytes.starts_with(b"BC\xc0\xde") {
        return Err("it is LLVM bitcode, which must be compiled first".into());
    }
    if is_wide(bytes) { read_as::<FileHeader64<Endianness>>(bytes) } else { read_as::<FileHeader32<Endianness>>(bytes) }
}

fn read_as<Header: FileHeader>(bytes: &[u8]) -> Result<Relocatable<'_>, Cause> {
    let header = Header::parse(bytes)?;
    let endian = header.endian()?;
    match header.e_type(endian) {
        elf::ET_REL => {}
        elf::ET_DYN => return Err("it is a shared library, and a static link takes objects and archives".into()),
        _ => return Err("it is no relocatable object".into()),
    }
    let table = header.sections(endian, bytes)?;
    let mut reader = Reader { bytes, endian, table, name_room: MAX_NAME_SHARING.saturating_mul(bytes.len()) };
    let mut file = Relocatable {
        class: class_of(header)?,
        flags: header.e_flags(endian).0,
        sections: reader.sections()?,
        symbols: reader.symbols()?,
        groups: Vec::new(),
    };
    for section in table.iter() {
        reader.relocations(section, &mut file)?;
        reader.group(section, &mut file)?;
    }
    for section in &mut file.sections {
        section.references.sort_by_key(|reference| reference.offset);
    }
    Ok(file)
}

struct Reader<'d, Header: FileHeader> {
    bytes: &'d [u8],
    endian: Header::Endian,
    table: SectionTable<'d, Header>,
    name_room: usize,
}

impl<'d, Header: FileHeader> Reader<'d, Header> {
    fn name(&mut self, name: &'d [u8]) -> Result<&'d [u8], Cause> {
        self.name_room = self.name_room.checked_sub(name.len()).ok_or("its names are far longer than itself")?;
        Ok(name)
    }

    fn section_id(&self, index: usize) -> Result<SectionId, Cause> {
        if index < self.table.len() {
            Ok(SectionId(index as u32))
        } else {
            Err(format!("it has no section {index}").into())
        }
    }

    fn sections(&mut self) -> Result<Vec<Section<'d>>, Cause> {
        let endian = self.endian;
        let mut room = self.bytes.len();
        let mut sections = Vec::with_capacity(self.table.len());
        for header in self.table.iter() {
            let kind = header.sh_type(endian).0;
            let flags = header.sh_flags(endian).0;
            let name = self.name(self.table.section_name(endian, header)?)?;
            let bytes = if kind == SHT_NULL { &[] } else { header.data(endian, self.bytes)? };
            room = room.checked_sub(bytes.len()).ok_or("its sections overlap")?;
            let alignment = header.sh_addralign(endian).into().max(1);
            if !alignment.is_power_of_two() {
                return Err(format!("the alignment of `{}` is no power of two", show(name)).into());
            }
            if kind == SHT_CREL {
                return Err("its relocations are compressed (CREL), which is not supported".into());
            }
            if matches!(kind, SHT_DYNSYM | SHT_DYNAMIC | SHT_HASH) {
                return Err(format!("`{}` is a table of dynamic linking, which no object has", show(name)).into());
            }
            let link = header.sh_link(endian) as usize;
            let describes = (flags & SHF_LINK_ORDER != 0 && link != 0).then(|| self.section_id(link)).transpose()?;
            let is_table = matches!(kind, SHT_NULL | SHT_SYMTAB | SHT_STRTAB | SHT_SYMTAB_SHNDX | SHT_GROUP);
            sections.push(Section {
                name,
                kind,
                flags,
                alignment,
                size: header.sh_size(endian).into(),
                bytes: Cow::Borrowed(bytes),
                describes,
                is_live: !is_table && !matches!(kind, SHT_REL | SHT_RELA) && flags & SHF_EXCLUDE == 0,
                ..Section::default()
            });
        }
        Ok(sections)
    }

    fn symbols(&mut self) -> Result<Vec<Symbol<'d>>, Cause> {
        let endian = self.endian;
        let table = self.table.symbols(endian, self.bytes, elf::SHT_SYMTAB)?;
        let mut symbols = Vec::with_capacity(table.len());
        for (index, symbol) in table.enumerate() {
            let name = self.name(table.symbol_name(endian, symbol)?)?;
            let value: u64 = symbol.st_value(endian).into();
            let definition = match table.symbol_section(endian, symbol, index)? {
                Some(section) => Definition::In(self.section_id(section.0)?, value),
                None if index.0 == 0 => Definition::Absolute(0),
                None if symbol.is_absolute(endian) => Definition::Absolute(value),
                None if symbol.is_undefined(endian) => Definition::Undefined,
                None if symbol.is_common(endian) && !symbol.is_local() && value.is_power_of_two() => {
                    Definition::Common(value)
                }
                None => return Err(format!("`{}` is in a kind of section that is not supported", show(name)).into()),
            };
            symbols.push(Symbol {
                name,
                definition,
                size: symbol.st_size(endian).into(),
                kind: symbol.st_type().0,
                binding: symbol.st_bind().0,
                other: symbol.st_other().0,
                ..Symbol::default()
            });
        }
        Ok(symbols)
    }

    /// Adds a section of relocations to the one that it is for.
    fn relocations(&self, header: &Header::SectionHeader, file: &mut Relocatable<'d>) -> Result<(), Cause> {
        let endian = self.endian;
        let explicit = |each: &Header::Rela| Reference {
            offset: each.r_offset(endian).into(),
            addend: each.r_addend(endian).into(),
            symbol: SymbolId(each.r_sym(endian, false)),
            elf_type: each.r_type(endian, false).0,
        };
        let implicit = |each: &Header::Rel| Reference {
            offset: each.r_offset(endian).into(),
            addend: 0,
            symbol: SymbolId(each.r_sym(endian)),
            elf_type: each.r_type(endian).0,
        };
        let references: Vec<_> = match (header.rela(endian, self.bytes)?, header.rel(endian, self.bytes)?) {
            (Some((all, _)), _) => all.iter().map(explicit).collect(),
            (_, Some((all, _))) => all.iter().map(implicit).collect(),
            _ => return Ok(()),
        };
        let section = &mut file.sections[self.section_id(header.sh_info(endian) as usize)?];
        let name = || show(section.name);
        if !section.references.is_empty() {
            return Err(format!("`{}` has two sections of relocations", name()).into());
        }
        for reference in &references {
            if reference.symbol.0 as usize >= file.symbols.len() {
                return Err(format!("a relocation of `{}` has no symbol {}", name(), reference.symbol.0).into());
            } else if reference.offset > section.bytes.len() as u64 && section.flags & SHF_COMPRESSED == 0 {
                return Err(format!("a relocation is at {:#x}, outside `{}`", reference.offset, name()).into());
            }
        }
        section.references = references;
        section.has_implicit_addends = header.sh_type(endian).0 == SHT_REL;
        Ok(())
    }

    fn group(&self, header: &Header::SectionHeader, file: &mut Relocatable<'d>) -> Result<(), Cause> {
        let Some((flags, members)) = header.group(self.endian, self.bytes)? else { return Ok(()) };
        let symbol = file.symbols.get(header.sh_info(self.endian) as usize).ok_or("a group has no symbol")?;
        let name = match symbol.definition {
            Definition::In(section, _) if symbol.kind == STT_SECTION => file.sections[section].name,
            _ => symbol.name,
        };
        let members = members.iter().map(|member| self.section_id(member.get(self.endian) as usize));
        if flags.contains(elf::GRP_COMDAT) {
            file.groups.push((name, members.collect::<Result<_, _>>()?));
        }
        Ok(())
    }
}
