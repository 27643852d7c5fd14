//! All chunks of the process, behind one lock, and the way to search them without it.
//!
//! A reader counts itself in while it follows pointers. What a writer has unlinked is freed only once it has seen no
//! reader, and it never waits for that. The lock is held across `fork`, so a child finds the heap whole.

use super::chunk::{Area, Arena, Chunk, Class, Slot, Zone};
use super::host;
use super::unwind::Described;
use std::cell::Cell;
use std::io;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Each new chunk has as much code as all others, between these sizes. A small one is quick to make, and a large one
/// saves mappings and shortens the unwinder's list.
const SMALLEST_CHUNK: usize = 1 << 16;
const LARGEST_CHUNK: usize = 1 << 22;

struct Heap {
    /// In the order of their addresses.
    arenas: Vec<Arena>,
    directory: Option<Arc<Directory>>,
    /// What readers can no longer find, but may still have.
    unlinked: Vec<Arc<dyn Send + Sync>>,
}

/// The chunks, in order.
type Directory = Vec<Arc<Chunk>>;

static HEAP: Mutex<Heap> = Mutex::new(Heap { arenas: Vec::new(), directory: None, unlinked: Vec::new() });
static DIRECTORY: AtomicPtr<Directory> = AtomicPtr::new(std::ptr::null_mut());
static READERS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static HELD_FOR_FORK: Cell<Option<ManuallyDrop<MutexGuard<'static, Heap>>>> = const { Cell::new(None) };
}

fn lock() -> MutexGuard<'static, Heap> {
    HEAP.lock().unwrap_or_else(PoisonError::into_inner)
}

extern "C" fn before_fork() {
    let mut heap = lock();
    heap.arenas.iter_mut().for_each(|arena| arena.is_inherited = true);
    HELD_FOR_FORK.set(Some(ManuallyDrop::new(heap)));
}

extern "C" fn after_fork() {
    drop(HELD_FOR_FORK.take().map(ManuallyDrop::into_inner));
}

extern "C" fn in_child() {
    // The other threads are gone.
    READERS.store(0, Ordering::SeqCst);
    after_fork();
}

impl Heap {
    fn position(&self, address: usize) -> usize {
        self.arenas.partition_point(|arena| arena.chunk.mapping.start <= address) - 1
    }

    fn arena(&mut self, address: usize) -> &mut Arena {
        let position = self.position(address);
        &mut self.arenas[position]
    }

    fn grow(&mut self, classes: &[Class; 3], zone: Zone) -> io::Result<&mut Arena> {
        let own = || self.arenas.iter().filter(|arena| arena.zone == zone).map(|arena| &*arena.chunk);
        let after_others = own().map(|chunk| chunk.mapping.start + chunk.mapping.size).fold(zone.start, usize::max);
        let hint = if zone.start == 0 { 0 } else { after_others };
        let arena = if classes.iter().any(Class::is_large) {
            Arena::dedicated(classes, zone, hint)?
        } else {
            let others: usize = own().map(|chunk| chunk.areas[Area::Code as usize].len()).sum();
            let size = classes.iter().map(Class::least_area).fold(others.max(SMALLEST_CHUNK), usize::max);
            Arena::shared(size.next_power_of_two().min(LARGEST_CHUNK), zone, hint)?
        };
        let start = arena.chunk.mapping.start;
        let position = self.arenas.partition_point(|other| other.chunk.mapping.start < start);
        self.arenas.insert(position, arena);
        self.publish_directory();
        Ok(&mut self.arenas[position])
    }

    /// Lets go of what an arena that has just lost its last tenant makes needless.
    ///
    /// One shared chunk stays, so that a module that comes and goes costs no system call.
    fn shrink(&mut self, emptied: usize) {
        let is_spare = |&other: &usize| other != emptied && self.arenas[other].tenants == 0;
        let needless =
            if self.arenas[emptied].is_dedicated { Some(emptied) } else { (0..self.arenas.len()).find(is_spare) };
        if let Some(position) = needless {
            self.arenas.remove(position);
            self.publish_directory();
        }
    }

    fn publish_directory(&mut self) {
        let directory: Arc<Directory> = Arc::new(self.arenas.iter().map(|arena| Arc::clone(&arena.chunk)).collect());
        DIRECTORY.store(Arc::as_ptr(&directory).cast_mut(), Ordering::SeqCst);
        if let Some(old) = self.directory.replace(directory) {
            self.unlinked.push(old);
        }
    }
}

/// The slots of one module, which go back to the heap when it is dropped.
pub(super) struct Room {
    chunk: Arc<Chunk>,
    classes: [Class; 3],
    slots: [Slot; 3],
}

impl Room {
    /// Its data is zeros.
    pub fn new(classes: [Class; 3], zone: Zone) -> io::Result<Self> {
        static WATCH_FORKS: std::sync::Once = std::sync::Once::new();
        // SAFETY: the handlers only take and free the lock.
        WATCH_FORKS
            .call_once(|| _ = unsafe { libc::pthread_atfork(Some(before_fork), Some(after_fork), Some(in_child)) });
        let mut heap = lock();
        let may_share = !classes.iter().any(Class::is_large);
        // The newest chunk usually lies lowest.
        let roomy = heap.arenas.iter().position(|arena| may_share && arena.zone == zone && arena.has_room(&classes));
        let arena = match roomy {
            Some(position) => &mut heap.arenas[position],
            None => heap.grow(&classes, zone)?,
        };
        let room = Self { slots: arena.take(&classes), chunk: Arc::clone(&arena.chunk), classes };
        let mut dirty =
            [Area::Constants, Area::Variables].into_iter().filter(|&area| room.slots[area as usize].is_dirty);
        let cleared = dirty.try_for_each(|area| {
            // SAFETY: the slot has so many bytes, and no one knows of it yet.
            unsafe { arena.write(room.range(area), |to| to.write_bytes(0, room.range(area).len())) }
        });
        // A room that is dropped takes the lock.
        drop(heap);
        cleared.map(|()| room)
    }

    pub fn start(&self, area: Area) -> usize {
        self.slots[area as usize].address
    }

    pub fn range(&self, area: Area) -> Range<usize> {
        self.start(area)..self.start(area) + self.classes[area as usize].size
    }

    /// Gives the unwinder its functions, which are in order.
    pub fn describe(&self, functions: impl Iterator<Item = Described>) {
        let first = self.slots[Area::Code as usize].first_entry;
        let mut entries = first..first + self.classes[Area::Code as usize].entries;
        let mut end = self.start(Area::Code);
        for (function, entry) in functions.zip(&mut entries) {
            self.chunk.unwind.set(entry, &function);
            end = function.code.end;
        }
        entries.for_each(|entry| self.chunk.unwind.clear(entry, end));
    }

    /// Says what [`with_owner`] finds for its code. Once that is null again, the owner must go to [`free_later`].
    pub fn set_owner(&self, owner: *const ()) {
        if !self.range(Area::Code).is_empty() {
            self.chunk.set_owner(&self.slots[Area::Code as usize], owner);
        }
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        let mut heap = lock();
        let position = heap.position(self.chunk.mapping.start);
        let arena = &mut heap.arenas[position];
        arena.give_back(&self.classes, &self.slots);
        if arena.tenants == 0 {
            heap.shrink(position);
        }
    }
}

/// The right to write to rooms.
pub(super) struct Writer(MutexGuard<'static, Heap>);

impl Writer {
    pub fn new() -> Self {
        Self(lock())
    }

    /// Code must be flushed afterwards.
    ///
    /// # Safety
    ///
    /// The bytes must lie in one area of a room, and no other thread may use them meanwhile.
    pub unsafe fn copy(&mut self, address: usize, bytes: &[u8]) -> io::Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        // SAFETY: as the caller promises.
        unsafe {
            let copy = |to: *mut u8| to.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            self.0.arena(address).write(address..address + bytes.len(), copy)
        }
    }

    /// Changes bytes that lie in one aligned word of 64 bits by one store, and says whether they were any different.
    ///
    /// # Safety
    ///
    /// They must lie in a room, and whatever uses them must be content with the old ones and with the new.
    pub unsafe fn store(&mut self, address: usize, bytes: &[u8]) -> io::Result<bool> {
        let within = address % size_of::<u64>();
        let word = address - within;
        // SAFETY: slots are whole, aligned words, and only the holder of the lock writes these.
        let old = unsafe { (word as *const [u8; 8]).read() };
        let mut new = old;
        new[within..][..bytes.len()].copy_from_slice(bytes);
        if new != old {
            // SAFETY: as above.
            unsafe {
                let store =
                    |to: *mut u8| AtomicU64::from_ptr(to.cast()).store(u64::from_ne_bytes(new), Ordering::Release);
                self.0.arena(word).write(word..word + size_of::<u64>(), store)?;
            }
        }
        Ok(new != old)
    }

    /// The same for an instruction, which it flushes.
    ///
    /// # Safety
    ///
    /// As for [`Self::store`], by the processor's rules.
    pub unsafe fn store_code(&mut self, address: usize, bytes: &[u8]) -> io::Result<bool> {
        // SAFETY: as the caller promises.
        let has_changed = unsafe { self.store(address, bytes)? };
        if has_changed {
            host::flush(address..address + bytes.len());
        }
        Ok(has_changed)
    }
}

/// Gives `read` the owner of the slot that an address may be in, which lives until that returns.
///
/// It takes no lock, and allocates nothing.
pub(super) fn with_owner<T>(address: usize, read: impl FnOnce(*const ()) -> Option<T>) -> Option<T> {
    READERS.fetch_add(1, Ordering::SeqCst);
    // SAFETY: a directory that this finds is not freed while it is counted as a reader.
    let chunks = unsafe { DIRECTORY.load(Ordering::SeqCst).as_ref() }.map_or(&[][..], |chunks| chunks);
    let started = chunks.partition_point(|chunk| chunk.mapping.start <= address);
    let chunk = chunks[..started].last().filter(|chunk| chunk.areas[Area::Code as usize].contains(&address));
    let found = chunk.map(|chunk| chunk.owner(address)).filter(|owner| !owner.is_null()).and_then(read);
    READERS.fetch_sub(1, Ordering::SeqCst);
    found
}

/// Drops something that readers can no longer find, once none has it. That is now, or in a later call.
///
/// So whoever else has it never drops it last, and may be a signal handler.
pub(super) fn free_later(unlinked: Arc<dyn Send + Sync>) {
    let mut heap = lock();
    heap.unlinked.push(unlinked);
    while !heap.unlinked.is_empty() && READERS.load(Ordering::SeqCst) == 0 {
        let unused: Vec<_> = heap.unlinked.extract_if(.., |each| Arc::strong_count(each) == 1).collect();
        if unused.is_empty() {
            break;
        }
        // A room takes the lock, and may unlink a directory.
        drop(heap);
        drop(unused);
        heap = lock();
    }
}
