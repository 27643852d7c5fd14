//! gdb's interface for JITs: a list of ELF files in memory, and a function on which the debugger has a breakpoint.
//!
//! Each file has the symbols and the unwind data of one module, at the addresses where those are.

use super::host;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use tablesmith_isa::machine::Machine;

const ADDED: u32 = 1;
const REMOVED: u32 = 2;

#[repr(C)]
struct Descriptor {
    version: u32,
    action: AtomicU32,
    relevant: AtomicPtr<Entry>,
    first: AtomicPtr<Entry>,
}

#[repr(C)]
struct Entry {
    next: AtomicPtr<Entry>,
    previous: AtomicPtr<Entry>,
    file: usize,
    size: u64,
}

/// A module that the debugger knows, until this is dropped.
pub(super) struct Announcement {
    entry: Box<Entry>,
    _file: Vec<u8>,
}

impl Announcement {
    pub fn new(file: Vec<u8>) -> io::Result<Self> {
        let [next, previous] = Default::default();
        let entry = Box::new(Entry { next, previous, file: file.as_ptr() as usize, size: file.len() as u64 });
        notify(&entry, ADDED).ok_or_else(|| io::Error::other("gdb cannot be told of code on this host"))?;
        Ok(Self { entry, _file: file })
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        notify(&self.entry, REMOVED);
    }
}

fn notify(entry: &Entry, action: u32) -> Option<()> {
    static LIST: Mutex<()> = Mutex::new(());
    let (descriptor, stop) = host::debugger_symbols()?;
    let _list = LIST.lock().unwrap_or_else(PoisonError::into_inner);
    let own = std::ptr::from_ref(entry).cast_mut();
    // SAFETY: the symbol is a descriptor, and the entries in its list are alive, since each takes itself out.
    unsafe {
        let descriptor = &*(descriptor as *const Descriptor);
        if action == ADDED {
            entry.next.store(descriptor.first.load(SeqCst), SeqCst);
        }
        let next = entry.next.load(SeqCst);
        let previous = entry.previous.load(SeqCst);
        let forward = previous.as_ref().map_or(&descriptor.first, |previous| &previous.next);
        forward.store(if action == ADDED { own } else { next }, SeqCst);
        if let Some(next) = next.as_ref() {
            next.previous.store(if action == ADDED { own } else { previous }, SeqCst);
        }
        descriptor.relevant.store(own, SeqCst);
        descriptor.action.store(action, SeqCst);
        stop();
    }
    Some(())
}

/// A little-endian ELF file of 64 bits, as all hosts have them.
#[derive(Default)]
struct File {
    bytes: Vec<u8>,
    headers: Vec<u8>,
}

fn append(bytes: &mut Vec<u8>, fields: &[(usize, usize)]) {
    fields.iter().for_each(|&(number, size)| bytes.extend(&(number as u64).to_le_bytes()[..size]));
}

const HEADER_SIZE: usize = 64;
const SYMBOL_SIZE: usize = 24;
const SECTION_NAMES: &[u8] = b"\0.text\0.eh_frame\0.symtab\0.strtab\0";
const TEXT_INDEX: usize = 1;
const STRINGS_INDEX: usize = 4;

/// The offset of a section's name, its ELF type and its flags.
struct Kind(usize, usize, usize);
const TEXT: Kind = Kind(1, 8, 6);
const UNWIND_DATA: Kind = Kind(7, 1, 2);
const SYMBOLS: Kind = Kind(17, 2, 0);
const STRINGS: Kind = Kind(25, 3, 0);

impl File {
    fn section(&mut self, Kind(name, elf_type, flags): Kind, place: Range<usize>, bytes: &[u8]) {
        let offset = self.bytes.len().next_multiple_of(8);
        self.bytes.resize(offset, 0);
        self.bytes.extend(bytes);
        // The symbols name their strings, and have one that is local.
        let [link, info, entry] = if elf_type == SYMBOLS.1 { [STRINGS_INDEX, 1, SYMBOL_SIZE] } else { [0; 3] };
        append(&mut self.headers, &[(name, 4), (elf_type, 4), (flags, 8), (place.start, 8), (offset, 8)]);
        append(&mut self.headers, &[(place.len(), 8), (link, 4), (info, 4), (1, 8), (entry, 8)]);
    }
}

/// The file for some code. `unwind_data` must be where it was relocated for.
pub(super) fn file<'a>(
    machine: &Machine<'_>,
    code: Range<usize>,
    unwind_data: &[u8],
    functions: impl Iterator<Item = (&'a str, Range<usize>)>,
) -> Vec<u8> {
    const GLOBAL_FUNCTION: usize = 0x12;
    const EXECUTABLE: usize = 2;
    let mut strings = SECTION_NAMES.to_vec();
    let mut symbols = vec![0; SYMBOL_SIZE];
    for (name, place) in functions {
        append(
            &mut symbols,
            &[(strings.len(), 4), (GLOBAL_FUNCTION, 2), (TEXT_INDEX, 2), (place.start, 8), (place.len(), 8)],
        );
        strings.extend(name.bytes().chain([0]));
    }
    let mut file = File { bytes: vec![0; HEADER_SIZE], headers: vec![0; HEADER_SIZE] };
    let unwind_place = unwind_data.as_ptr_range();
    file.section(TEXT, code, &[]);
    file.section(UNWIND_DATA, unwind_place.start.addr()..unwind_place.end.addr(), unwind_data);
    file.section(SYMBOLS, 0..symbols.len(), &symbols);
    file.section(STRINGS, 0..strings.len(), &strings);

    let File { mut bytes, headers } = file;
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    let mut header = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
    append(
        &mut header,
        &[(EXECUTABLE, 2), (machine.object.machine.into(), 2), (1, 4), (0, 8), (0, 8), (bytes.len(), 8)],
    );
    append(&mut header, &[(machine.object.flags as usize, 4), (HEADER_SIZE, 2), (0, 4), (HEADER_SIZE, 2)]);
    append(&mut header, &[(headers.len() / HEADER_SIZE, 2), (STRINGS_INDEX, 2)]);
    bytes[..HEADER_SIZE].copy_from_slice(&header);
    bytes.extend(headers);
    bytes
}
