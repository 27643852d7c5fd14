//! The sections of an object, laid out in one mapping and relocated.

use super::host;
use crate::emit::object::{Object, SymbolId};
use crate::emit::sections::Contents;
use crate::environment::Resolver;
use crate::error::{Fault, Result, fail};
use crate::ir::module::Linkage;
use crate::program::Program;
use crate::tables::Tables;
use memmap2::{MmapMut, MmapRaw};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The rights of code, of constants and of variables, which lie in that order.
const RIGHTS: [i32; 3] = [libc::PROT_READ | libc::PROT_EXEC, libc::PROT_READ, libc::PROT_READ | libc::PROT_WRITE];
/// Code reaches all of it by 32-bit distances.
const MAX_SIZE: u64 = 1 << 31;

pub(super) struct Image {
    memory: MmapRaw,
    pub symbols: FxHashMap<Box<[u8]>, usize>,
    /// Each section that is never written again, by name, with its offsets.
    constant_sections: Vec<(Vec<u8>, Range<usize>)>,
}

fn segment(object: &Object<'_>, index: usize) -> Option<usize> {
    let key = &(*object.sections)[index].key;
    match key.contents {
        Contents::Note(_) => None,
        Contents::Code => Some(0),
        _ if [".llvm_stackmaps", ".init_array", ".fini_array", ".data.rel.ro"]
            .iter()
            .any(|name| key.name.starts_with(name.as_bytes())) =>
        {
            Some(1)
        }
        Contents::Writable | Contents::Zeros | Contents::ThreadLocal { .. } => Some(2),
        _ => Some(1),
    }
}

impl Image {
    pub fn load(program: &Program<'_>, target: &Tables, resolver: &Resolver<'_>) -> Result<Self> {
        let object = Object::gather(target, &program.module, &program.functions);
        let (mut offsets, mut ends, mut size) = (vec![0; object.sections.len()], [0; 3], 0u64);
        let mut commons = FxHashMap::default();
        for (kind, end) in ends.iter_mut().enumerate() {
            // The four bytes after a section end the list of `.eh_frame`.
            let mut take = |bytes: u64, align: u64| {
                Some(size.next_multiple_of(align)).inspect(|start| size = start.saturating_add(bytes + 4).min(MAX_SIZE))
            };
            for (index, section) in
                object.sections.iter().enumerate().filter(|(index, _)| segment(&object, *index) == Some(kind))
            {
                offsets[index] = take(section.size, section.align.into()).unwrap_or(0) as usize;
            }
            for id in object.symbols.ids().filter(|&id| kind == 2 && object.symbols[id].linkage == Linkage::Common) {
                commons.insert(id, take(object.symbols[id].size, object.symbols[id].value).unwrap_or(0) as usize);
            }
            size = size.next_multiple_of(host::page_size() as u64);
            *end = size as usize;
        }
        if size >= MAX_SIZE || object.sections.iter().any(|section| section.align as usize > host::page_size()) {
            fail!(0, "a module in memory has less than 2 GiB, and nothing in it is aligned to more than a page");
        }
        let system = |error: std::io::Error| Fault::new(0, format!("cannot map memory for the code: {error}"));
        let mut memory = MmapMut::map_anon(size.max(1) as usize).map_err(system)?;
        let base = memory.as_ptr() as usize;
        let own = |id: SymbolId| {
            let symbol = &object.symbols[id];
            symbol
                .section
                .map(|section| offsets[section.0 as usize] + symbol.value as usize)
                .or(commons.get(&id).copied())
                .map(|offset| base + offset)
        };
        let fields: FxHashMap<_, _> = program
            .functions
            .iter()
            .flat_map(|(_, compiled)| &compiled.patches)
            .map(|patch| (patch.relocation.elf_type, patch.relocation))
            .collect();
        for (index, section) in
            object.sections.iter().enumerate().filter(|(index, _)| segment(&object, *index).is_some())
        {
            memory[offsets[index]..][..section.bytes.len()].copy_from_slice(&section.bytes);
            for relocation in &section.relocations {
                let (symbol, place) = (&object.symbols[relocation.symbol], offsets[index] + relocation.offset as usize);
                let name = || String::from_utf8_lossy(&symbol.name);
                let Some(address) = own(relocation.symbol)
                    .or_else(|| resolver(&name()))
                    .or((symbol.linkage == Linkage::Weak).then_some(0))
                else {
                    fail!(0, "`{}` is not defined, here or in this process", name())
                };
                let value = (address as i64).wrapping_add(relocation.addend);
                let distance = i32::try_from(value.wrapping_sub((base + place) as i64)).ok().map(i64::from);
                let field = match (relocation.elf_type, fields.get(&relocation.elf_type)) {
                    (elf_type, _) if elf_type == target.object.absolute_64.unwrap_or(target.object.absolute_32) => {
                        Some((value as u64, target.pointer.bytes() as u8))
                    }
                    (elf_type, _) if elf_type == target.object.relative_32 => {
                        distance.map(|distance| (distance as u64, 4))
                    }
                    (_, Some(field)) if field.size == 0 => {
                        fail!(0, "code in memory needs `Bits` for the relocation `{}`", field.name)
                    }
                    (_, field) => field.zip(distance).map(|(field, distance)| ((field.bits)(distance), field.size)),
                };
                let Some((bits, size)) = field else { fail!(0, "`{}` is out of reach of a reference to it", name()) };
                memory[place..][..size.into()]
                    .iter_mut()
                    .zip(bits.to_le_bytes())
                    .for_each(|(byte, bits)| *byte |= bits);
            }
        }
        let named = program
            .module
            .globals
            .ids()
            .filter_map(|id| Some(((*program.module.globals[id].name).into(), own(SymbolId(id.0))?)));
        let constant = object.sections.iter().enumerate().filter(|(index, _)| segment(&object, *index) == Some(1));
        let constant_sections = constant
            .map(|(index, section)| (section.key.name.to_vec(), offsets[index]..offsets[index] + section.size as usize))
            .collect();
        let (symbols, memory) = (named.collect(), MmapRaw::from(memory));
        // SAFETY: the mapping is ours, and nothing refers into it yet.
        unsafe {
            host::protect(base, ends[0], RIGHTS[0])
                .and_then(|()| host::protect(base + ends[0], ends[1] - ends[0], RIGHTS[1]))
                .map_err(system)?;
            host::__clear_cache(base as *const u8, (base + ends[0]) as *const u8);
        }
        let image = Self { memory, symbols, constant_sections };
        // SAFETY: it is a list of entries that ends in a zero, and `drop` takes it back.
        image.unwind_data().into_iter().for_each(|first| unsafe { host::__register_frame(first) });
        Ok(image)
    }

    fn bytes(&self, range: &Range<usize>) -> &[u8] {
        // SAFETY: the range is within the mapping, in pages that can only be read.
        unsafe { std::slice::from_raw_parts(self.memory.as_ptr().add(range.start), range.len()) }
    }

    pub fn section(&self, name: &str) -> &[u8] {
        self.constant_sections
            .iter()
            .find(|section| section.0 == name.as_bytes())
            .map_or(&[], |section| self.bytes(&section.1))
    }

    fn unwind_data(&self) -> Option<*const u8> {
        self.section(".eh_frame").first().map(std::ptr::from_ref)
    }

    /// The pointers in the sections of this name, those with a priority after it first.
    pub fn hooks(&self, name: &str) -> impl Iterator<Item = usize> {
        let mut sections: Vec<_> =
            self.constant_sections.iter().filter(|section| section.0.starts_with(name.as_bytes())).collect();
        sections.sort_by_key(|section| (section.0.len() == name.len(), &section.0));
        sections
            .into_iter()
            .flat_map(|section| self.bytes(&section.1).as_chunks().0)
            .map(|&pointer| usize::from_le_bytes(pointer))
    }

    /// # Safety
    ///
    /// The bytes must be code of this image, and no thread may run the pages that they are in meanwhile.
    pub unsafe fn overwrite_code(&self, address: usize, bytes: &[u8]) -> std::io::Result<()> {
        let start = address - address % host::page_size();
        let size = (address + bytes.len()).next_multiple_of(host::page_size()) - start;
        // SAFETY: as the caller promises.
        unsafe {
            host::protect(start, size, RIGHTS[2])?;
            std::ptr::copy_nonoverlapping(bytes.as_ptr(), address as *mut u8, bytes.len());
            host::protect(start, size, RIGHTS[0])?;
            host::__clear_cache(address as *const u8, (address + bytes.len()) as *const u8);
        }
        Ok(())
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: `load` registered it.
        self.unwind_data().into_iter().for_each(|first| unsafe { host::__deregister_frame(first) });
    }
}
