//! The sections of an object, laid out in one mapping and relocated.

use super::host;
use crate::environment::Resolver;
use crate::error::{Fault, Result, fail};
use crate::ir::module::{Linkage, Module};
use crate::tables::Origin;
use memmap2::{MmapMut, MmapRaw};
use rustc_hash::FxHashMap;
use std::ops::Range;
use tablesmith_mc::id::IdVec;
use tablesmith_mc::object::{Object, Reference, SectionId, SymbolId};
use tablesmith_mc::section::{Contents, SHF_ALLOC, SHF_EXECINSTR, SHF_WRITE, STACK_MAPS, SectionKey};

/// Code reaches all of it by 32-bit distances.
const MAX_SIZE: u64 = 1 << 31;
/// Zeros after each section. `.eh_frame` needs so many to end its list.
const TERMINATOR: u64 = 4;

/// The runs of pages with the same rights, in the order in which they lie.
#[derive(Clone, Copy, PartialEq)]
enum Segment {
    Code,
    Constants,
    Variables,
}

impl Segment {
    /// `None` for a section that is not loaded.
    fn of(key: &SectionKey<'_>) -> Option<Self> {
        // These are writable in a file only so that a loader can relocate them.
        const ONLY_RELOCATED: [&str; 4] = [STACK_MAPS, ".init_array", ".fini_array", ".data.rel.ro"];
        match key.contents {
            Contents::Note(_) => None,
            Contents::Stated { .. } if !key.flags().contains(SHF_ALLOC) => None,
            Contents::Stated { .. } if key.flags().contains(SHF_EXECINSTR) => Some(Self::Code),
            Contents::Code => Some(Self::Code),
            _ if ONLY_RELOCATED.iter().any(|name| key.name.starts_with(name.as_bytes())) => Some(Self::Constants),
            Contents::Writable | Contents::Zeros | Contents::ThreadLocal { .. } => Some(Self::Variables),
            Contents::Stated { .. } if key.flags().contains(SHF_WRITE) => Some(Self::Variables),
            _ => Some(Self::Constants),
        }
    }

    fn rights(self) -> i32 {
        match self {
            Self::Code => libc::PROT_READ | libc::PROT_EXEC,
            Self::Constants => libc::PROT_READ,
            Self::Variables => libc::PROT_READ | libc::PROT_WRITE,
        }
    }
}

/// Where each part of an object lies in its mapping.
#[derive(Default)]
struct Plan {
    /// `None` for a section that is not loaded.
    sections: IdVec<SectionId, Option<usize>>,
    commons: FxHashMap<SymbolId, usize>,
    code_end: usize,
    constants_end: usize,
    size: u64,
}

impl Plan {
    fn of(object: &Object<'_>) -> Result<Self> {
        let mut plan = Self::default();
        plan.sections.reset(object.sections.len(), None);
        plan.take_sections(object, Segment::Code);
        plan.code_end = plan.end_page();
        plan.take_sections(object, Segment::Constants);
        plan.constants_end = plan.end_page();
        plan.take_sections(object, Segment::Variables);
        for id in object.symbols.ids().filter(|&id| object.symbols[id].linkage == Linkage::Common) {
            let offset = plan.take(object.symbols[id].size, object.symbols[id].value);
            plan.commons.insert(id, offset);
        }
        plan.end_page();
        if plan.size >= MAX_SIZE || object.sections.iter().any(|section| section.align as usize > host::page_size()) {
            fail!(0, "a module in memory has less than 2 GiB, and nothing in it is aligned to more than a page");
        }
        Ok(plan)
    }

    fn take_sections(&mut self, object: &Object<'_>, segment: Segment) {
        for id in object.sections.ids() {
            let section = &object.sections[id];
            if Segment::of(&section.key) == Some(segment) {
                self.sections[id] = Some(self.take(section.size, section.align.into()));
            }
        }
    }

    fn take(&mut self, bytes: u64, align: u64) -> usize {
        let start = self.size.next_multiple_of(align);
        // A size past the limit stays there, and is refused at the end.
        self.size = start.saturating_add(bytes).saturating_add(TERMINATOR).min(MAX_SIZE);
        start as usize
    }

    fn end_page(&mut self) -> usize {
        self.size = self.size.next_multiple_of(host::page_size() as u64);
        self.size as usize
    }

    /// The offset of a symbol that the object defines.
    fn offset(&self, object: &Object<'_>, id: SymbolId) -> Option<usize> {
        let symbol = &object.symbols[id];
        match symbol.section {
            Some(section) => Some(self.sections[section].unwrap_or(0) + symbol.value as usize),
            None => self.commons.get(&id).copied(),
        }
    }
}

/// Copies an object into a mapping.
struct Loader<'a> {
    object: &'a Object<'a>,
    module: &'a Module<'a>,
    plan: &'a Plan,
    resolver: &'a Resolver<'a>,
    memory: &'a mut [u8],
}

impl Loader<'_> {
    fn load(&mut self) -> Result<()> {
        for (section, start) in self.object.sections.iter().zip(self.plan.sections.iter()) {
            let Some(start) = *start else { continue };
            self.memory[start..][..section.bytes.len()].copy_from_slice(&section.bytes);
            for reference in &section.references {
                self.relocate(start + reference.offset as usize, reference)?;
            }
        }
        Ok(())
    }

    fn relocate(&mut self, place: usize, reference: &Reference) -> Result<()> {
        let base = self.memory.as_ptr().addr();
        let symbol = &self.object.symbols[reference.symbol];
        let name = || String::from_utf8_lossy(&symbol.name);
        let at = || self.module.place_of(&symbol.name);
        let own = self.plan.offset(self.object, reference.symbol).map(|offset| base + offset);
        let address = match own.or_else(|| (self.resolver)(&name())) {
            Some(address) => address,
            None if symbol.linkage == Linkage::Weak => 0,
            None => fail!(at(), "`{}` is not defined, here or in this process", name()),
        };
        let relocation = reference.relocation;
        let Some(patch) = relocation.patch else {
            fail!(at(), "code in memory needs `Bits` for the relocation `{}`", relocation.name)
        };
        let value = relocation.value((address as i64).wrapping_add(reference.addend), (base + place) as i64);
        let reaches = match relocation.origin {
            Origin::Zero => usize::from(patch.size) == size_of::<usize>(),
            Origin::Place | Origin::Ahead(_) | Origin::InstructionEnd | Origin::Page(_) => {
                usize::from(patch.size) == size_of::<i64>() || i32::try_from(value).is_ok()
            }
        };
        if !reaches {
            fail!(at(), "`{}` is out of reach of a reference to it", name());
        }
        relocation.apply(value, &mut self.memory[place..]);
        Ok(())
    }
}

pub(super) struct Image {
    memory: MmapRaw,
    pub symbols: FxHashMap<Box<[u8]>, usize>,
    /// Each section that is never written again, by name, with its offsets.
    constant_sections: Vec<(Vec<u8>, Range<usize>)>,
}

impl Image {
    /// Loads the object of a module. Of two `names` that are the same, the first counts.
    pub fn load<'n>(
        object: &Object<'_>,
        names: impl Iterator<Item = (&'n [u8], SymbolId)>,
        module: &Module<'_>,
        resolver: &Resolver<'_>,
    ) -> Result<Self> {
        let plan = Plan::of(object)?;
        let system = |error: std::io::Error| Fault::new(0, format!("cannot map memory for the code: {error}"));
        let mut memory = MmapMut::map_anon(plan.size.max(1) as usize).map_err(system)?;
        let base = memory.as_ptr() as usize;
        Loader { object, module, plan: &plan, resolver, memory: &mut memory }.load()?;

        let mut symbols = FxHashMap::default();
        for (name, id) in names {
            if let Some(offset) = plan.offset(object, id) {
                symbols.entry(name.into()).or_insert(base + offset);
            }
        }
        let mut constant_sections = Vec::new();
        for (section, start) in object.sections.iter().zip(plan.sections.iter()) {
            if let (Some(Segment::Constants), Some(start)) = (Segment::of(&section.key), *start) {
                constant_sections.push((section.key.name.to_vec(), start..start + section.size as usize));
            }
        }
        let memory = MmapRaw::from(memory);
        let constants = base + plan.code_end;
        // SAFETY: the mapping is ours, and nothing refers into it yet.
        unsafe {
            host::protect(base, plan.code_end, Segment::Code.rights()).map_err(system)?;
            host::protect(constants, plan.constants_end - plan.code_end, Segment::Constants.rights())
                .map_err(system)?;
            host::__clear_cache(base as *const u8, constants as *const u8);
        }
        let image = Self { memory, symbols, constant_sections };
        if let Some(first) = image.unwind_data() {
            // SAFETY: it is a list of entries that ends in a zero, and `drop` takes it back.
            unsafe { host::__register_frame(first) };
        }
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
            host::protect(start, size, Segment::Variables.rights())?;
            std::ptr::copy_nonoverlapping(bytes.as_ptr(), address as *mut u8, bytes.len());
            host::protect(start, size, Segment::Code.rights())?;
            host::__clear_cache(address as *const u8, (address + bytes.len()) as *const u8);
        }
        Ok(())
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        if let Some(first) = self.unwind_data() {
            // SAFETY: `load` registered it.
            unsafe { host::__deregister_frame(first) };
        }
    }
}
