//! One run of memory that many modules share, and its slots.
//!
//! A chunk is its tables, its variables, its code and its constants, in that order and within reach of each other. A
//! slot keeps its place and its class once it is cut, and a freed one waits for another tenant of that class. So the
//! tables of slots and of unwind entries only grow at their ends, and others can search them without a lock.

use super::host;
use super::pages::{self, Mapping};
use super::unwind::Table;
use crate::options::Options;
use rustc_hash::FxHashMap;
use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

/// Code reaches all of its chunk by 32-bit distances.
pub(super) const MAX_SIZE: usize = 1 << 31;
/// A module with more than this in any area gets a chunk of its own, which goes back to the system with it.
const MAX_SHARED: usize = 1 << 20;
/// The least size and alignment of a slot.
const UNIT: usize = 16;
/// The tables have room for a slot and for an unwind entry in so many bytes of code.
const BYTES_PER_SLOT: usize = 32;
const BYTES_PER_ENTRY: usize = 96;

/// The parts of a module that have different rights.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Area {
    Code,
    Constants,
    Variables,
}

impl Area {
    pub const ALL: [Self; 3] = [Self::Code, Self::Constants, Self::Variables];
}

/// Modules share a chunk only if they agree in this.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Zone {
    /// The address from which chunks are wanted, or 0 for anywhere.
    pub start: usize,
    /// The code must be private memory, since a debugger cannot put a breakpoint into any other.
    pub is_debugged: bool,
}

impl Zone {
    pub fn new(start: usize, options: &Options) -> Self {
        Self { start, is_debugged: options.announce_to_debugger }
    }
}

/// What a slot can hold.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Class {
    pub size: usize,
    align: usize,
    /// How many unwind entries it has.
    pub entries: usize,
    /// They may start anywhere in it, and not just at its start.
    is_spread: bool,
}

impl Class {
    pub fn new(size: usize, align: usize, entries: usize, is_spread: bool) -> Self {
        // Four sizes for each power of two waste a tenth on average.
        let step = if size > MAX_SHARED { UNIT } else { (size.next_power_of_two() / 8).max(UNIT) };
        let entries = if entries == 0 { 0 } else { entries.next_power_of_two() };
        Self { size: size.next_multiple_of(step), align: align.max(UNIT), entries, is_spread }
    }

    /// With the room after it that [`unwind`](super::unwind) explains.
    pub fn stride(&self) -> usize {
        if self.is_spread { 2 * self.size } else { self.size }
    }

    /// The least size of each area of a shared chunk that has room for it.
    pub fn least_area(&self) -> usize {
        self.stride().max(self.entries * BYTES_PER_ENTRY)
    }

    pub fn is_large(&self) -> bool {
        self.size > MAX_SHARED || self.entries * BYTES_PER_ENTRY > MAX_SHARED
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub address: usize,
    /// For code, its place in the table of slots, and that of its first unwind entry.
    pub index: usize,
    pub first_entry: usize,
    /// It has had a tenant.
    pub is_dirty: bool,
}

#[repr(C)]
struct Tenancy {
    start: AtomicUsize,
    owner: AtomicPtr<()>,
}

/// What any thread may read of a chunk.
pub(super) struct Chunk {
    /// It must be dropped before the mapping.
    pub unwind: Table,
    pub areas: [Range<usize>; 3],
    /// How many slots of code there are, and may be. Their table starts the mapping.
    slots: AtomicUsize,
    max_slots: usize,
    max_entries: usize,
    pub mapping: Mapping,
}

impl Chunk {
    fn tenancies(&self) -> &[Tenancy] {
        // SAFETY: the mapping starts with room for so many, and zeros are valid ones.
        unsafe { std::slice::from_raw_parts(self.mapping.start as *const Tenancy, self.max_slots) }
    }

    pub fn set_owner(&self, slot: &Slot, owner: *const ()) {
        self.tenancies()[slot.index].owner.store(owner.cast_mut(), Ordering::SeqCst);
    }

    /// The owner of the last slot of code that starts at or before an address, or null.
    pub fn owner(&self, address: usize) -> *const () {
        let cut = &self.tenancies()[..self.slots.load(Ordering::Acquire)];
        let started = cut.partition_point(|slot| slot.start.load(Ordering::Relaxed) <= address);
        cut[..started].last().map_or(std::ptr::null(), |slot| slot.owner.load(Ordering::SeqCst))
    }
}

#[derive(Default)]
struct Stock {
    /// How many bytes have been cut into slots.
    used: usize,
    free: FxHashMap<Class, Vec<Slot>>,
}

/// A chunk, with what only the holder of the heap's lock may use.
pub(super) struct Arena {
    pub chunk: Arc<Chunk>,
    pub zone: Zone,
    /// The code and the constants, writable, unless they are private.
    alias: Option<Mapping>,
    /// Since a `fork`, another process has the same shared memory. Neither may write to it any more.
    pub is_inherited: bool,
    stocks: [Stock; 3],
    entries: usize,
    pub tenants: usize,
    /// It is for one large module.
    pub is_dedicated: bool,
}

impl Arena {
    /// One whose areas all have this size.
    pub fn shared(size: usize, zone: Zone, hint: usize) -> io::Result<Self> {
        Self::new([size; 3], size / BYTES_PER_SLOT, size / BYTES_PER_ENTRY, zone, hint)
    }

    pub fn dedicated(classes: &[Class; 3], zone: Zone, hint: usize) -> io::Result<Self> {
        let entries = classes[Area::Code as usize].entries;
        let [code, constants, variables] = classes.map(|class| class.size);
        // Empty unwind entries each take an address after the code.
        let sizes = [code.max(1), constants.max(entries + 1), variables];
        Ok(Self { is_dedicated: true, ..Self::new(sizes, 1, entries, zone, hint)? })
    }

    fn new(sizes: [usize; 3], max_slots: usize, max_entries: usize, zone: Zone, hint: usize) -> io::Result<Self> {
        let pages = |bytes: usize| bytes.next_multiple_of(host::page_size());
        let [code, constants, variables] = sizes.map(pages);
        let tenancies = max_slots * size_of::<Tenancy>();
        let tables = pages(tenancies + Table::bytes_for(max_entries));
        let size = tables + variables + code + constants;
        if size >= MAX_SIZE {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        let mapping = Mapping::private(hint, size)?;
        let variables = mapping.start + tables..mapping.start + tables + variables;
        let code = variables.end..variables.end + code;
        let constants = code.end..code.end + constants;
        // SAFETY: these are parts of the new mapping, which the chunk keeps for as long as the table.
        let alias = unsafe {
            match pages::can_share() && !zone.is_debugged {
                true => Some(pages::share(&code, &constants, [0, 0])?),
                false => pages::seal(&code, &constants).map(|()| None)?,
            }
        };
        let unwind = unsafe { Table::register(mapping.start + tenancies, max_entries, &code) };
        let areas = [code, constants, variables];
        let chunk = Arc::new(Chunk { unwind, areas, slots: AtomicUsize::new(0), max_slots, max_entries, mapping });
        let stocks = Default::default();
        Ok(Self { chunk, zone, alias, is_inherited: false, stocks, entries: 0, tenants: 0, is_dedicated: false })
    }

    /// Whether it has a slot for each area that needs one.
    pub fn has_room(&self, classes: &[Class; 3]) -> bool {
        let chunk = &*self.chunk;
        let fits = |area: Area| {
            let class = &classes[area as usize];
            let stock = &self.stocks[area as usize];
            let is_listable = area != Area::Code
                || chunk.slots.load(Ordering::Relaxed) < chunk.max_slots
                    && self.entries + class.entries <= chunk.max_entries;
            class.size == 0
                || is_listable
                    && stock.used.next_multiple_of(class.align) + class.stride() <= chunk.areas[area as usize].len()
                || stock.free.get(class).is_some_and(|slots| !slots.is_empty())
        };
        !self.is_dedicated && Area::ALL.into_iter().all(fits)
    }

    /// Slots that it must have room for. An area that needs none gets an address all the same.
    pub fn take(&mut self, classes: &[Class; 3]) -> [Slot; 3] {
        self.tenants += 1;
        Area::ALL.map(|area| {
            let class = &classes[area as usize];
            if class.size == 0 {
                return Slot { address: self.chunk.areas[area as usize].start, ..Slot::default() };
            }
            let free = self.stocks[area as usize].free.get_mut(class).and_then(Vec::pop);
            free.unwrap_or_else(|| self.cut(area, class))
        })
    }

    fn cut(&mut self, area: Area, class: &Class) -> Slot {
        let chunk = &*self.chunk;
        let stock = &mut self.stocks[area as usize];
        let offset = stock.used.next_multiple_of(class.align);
        stock.used = (offset + class.stride()).min(chunk.areas[area as usize].len());
        let address = chunk.areas[area as usize].start + offset;
        let slot =
            Slot { address, index: chunk.slots.load(Ordering::Relaxed), first_entry: self.entries, is_dirty: false };
        if area == Area::Code {
            chunk.tenancies()[slot.index].start.store(address, Ordering::Relaxed);
            chunk.slots.store(slot.index + 1, Ordering::Release);
            self.entries += class.entries;
            (slot.first_entry..self.entries).for_each(|entry| chunk.unwind.clear(entry, address));
        }
        slot
    }

    pub fn give_back(&mut self, classes: &[Class; 3], slots: &[Slot; 3]) {
        self.tenants -= 1;
        for ((stock, class), slot) in self.stocks.iter_mut().zip(classes).zip(slots) {
            (0..class.entries).for_each(|entry| self.chunk.unwind.clear(slot.first_entry + entry, slot.address));
            if class.size != 0 {
                stock.free.entry(*class).or_default().push(Slot { is_dirty: true, ..*slot });
            }
        }
    }

    /// Gives `write` an address at which it can change some bytes.
    ///
    /// # Safety
    ///
    /// They must lie in one area, and it may write to no others.
    pub unsafe fn write(&mut self, bytes: Range<usize>, write: impl FnOnce(*mut u8)) -> io::Result<()> {
        let [code, constants, _] = &self.chunk.areas;
        let Some(offset) = bytes.start.checked_sub(code.start) else {
            // Variables are plain memory.
            write(bytes.start as *mut u8);
            return Ok(());
        };
        let Some(alias) = &mut self.alias else {
            let rights = if code.contains(&bytes.start) { pages::RUNNABLE } else { pages::READABLE };
            // SAFETY: as the caller promises, and all writes to the chunk are made here.
            return unsafe { pages::replace(bytes, rights, write) };
        };
        if self.is_inherited {
            let kept = [Area::Code, Area::Constants].map(|area| self.stocks[area as usize].used);
            // SAFETY: as above.
            *alias = unsafe { pages::share(code, constants, kept)? };
            self.is_inherited = false;
        }
        write((alias.start + offset) as *mut u8);
        Ok(())
    }
}
