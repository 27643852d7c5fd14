//! Gives a program the memory that it starts with: its segments, and Linux's stack.

use crate::arena::PAGE;
use crate::elf::Executable;
use crate::error::Error;
use crate::host::Heap;
use crate::memory::{Memory, Rights};
use crate::options::Options;
use std::ops::Range;

/// As Linux's usual limit.
const STACK_SIZE: u64 = 8 << 20;
/// What a C library takes for its stack guard. It is fixed, so that runs repeat.
const RANDOM_BYTES: &[u8; 16] = b"\x5d\xc3\x17\x8e\xa2\x49\xf0\x6b\x34\xd9\x81\x2c\xe7\x70\xbb\x05";

// The keys of the auxiliary vector.
const AT_NULL: u64 = 0;
const AT_PHDR: u64 = 3;
const AT_PHENT: u64 = 4;
const AT_PHNUM: u64 = 5;
const AT_PAGESZ: u64 = 6;
const AT_ENTRY: u64 = 9;
const AT_RANDOM: u64 = 25;

pub(crate) struct Start {
    pub stack_pointer: u64,
    pub heap: Heap,
}

pub(crate) fn load(executable: &Executable<'_>, options: &Options, memory: &mut Memory) -> Result<Start, Error> {
    let mut heap = PAGE;
    for segment in executable.segments.iter().filter(|segment| segment.size != 0) {
        let range = map(memory, "its segment", segment.address, segment.size, segment.rights)?;
        heap = heap.max(range.end.next_multiple_of(PAGE));
        let size = segment.bytes.len() as u64;
        memory.change(range.start..range.start + size).copy_from_slice(segment.bytes);
        // Some linkers leave that address at 0.
        if segment.stored_at != segment.address && segment.stored_at != 0 {
            let copy = map(memory, "the stored copy of a segment", segment.stored_at, size, Rights::of_mmap(1))?;
            memory.change(copy).copy_from_slice(segment.bytes);
        }
    }
    for ram in &options.ram {
        map(memory, "the RAM", ram.start, ram.end.saturating_sub(ram.start), Rights::ALL)?;
    }
    let mut heap = Heap { range: heap..heap, mapped_end: None };
    let stack = if memory.end > STACK_SIZE {
        guarded_stack(memory)?
    } else {
        // A small memory has no pages to spare, so the heap grows toward the stack, and nothing keeps them apart.
        let gap = largest_gap(executable, memory.end);
        heap = Heap { range: gap.start..gap.start, mapped_end: Some(gap.end) };
        map(memory, "the stack", gap.start, gap.end - gap.start, Rights::DATA)?
    };
    let stack_pointer = fill_stack(executable, options, stack, memory);
    Ok(Start { stack_pointer: stack_pointer.ok_or_else(|| Error("its arguments fill its stack".to_owned()))?, heap })
}

/// Maps the stack, above a page that may not be touched.
fn guarded_stack(memory: &mut Memory) -> Result<Range<u64>, Error> {
    let room = memory.find_free(STACK_SIZE + PAGE);
    let room = room.ok_or_else(|| Error("its segments leave no room for a stack".to_owned()))?;
    map(memory, "the stack", room.start, PAGE, Rights::MAPPED)?;
    map(memory, "the stack", room.start + PAGE, room.end - room.start - PAGE, Rights::DATA)
}

/// The longest run of addresses that follows a segment, and that none has.
fn largest_gap(executable: &Executable<'_>, end: u64) -> Range<u64> {
    let segments = || executable.segments.iter().filter(|segment| segment.size != 0);
    let gap_after = |start: u64| {
        let later = segments().filter(|segment| segment.address + segment.size > start);
        start..later.map(|segment| segment.address.max(start)).min().unwrap_or(end)
    };
    let gaps = segments().map(|segment| gap_after(segment.address + segment.size));
    gaps.max_by_key(|gap| gap.end - gap.start).unwrap_or(end..end)
}

fn map(memory: &mut Memory, what: &str, address: u64, size: u64, rights: Rights) -> Result<Range<u64>, Error> {
    match memory.span(address, size) {
        Some(range) if memory.map(range.clone(), rights) => Ok(range),
        Some(_) => Err(Error(format!("{what} at {address:#x}, of {size} bytes, is past the limit of memory"))),
        None => Err(Error(format!("{what} at {address:#x}, of {size} bytes, does not end below {:#x}", memory.end))),
    }
}

/// Gives the stack pointer, unless the stack is too small.
fn fill_stack(executable: &Executable<'_>, options: &Options, stack: Range<u64>, memory: &mut Memory) -> Option<u64> {
    let target = &executable.target.tables;
    let mut top = stack.end;
    let mut push = |bytes: &[u8], alignment: u64| {
        top = (top.checked_sub(bytes.len() as u64)? / alignment * alignment).max(stack.start);
        (top > stack.start).then(|| memory.change(top..top + bytes.len() as u64).copy_from_slice(bytes))?;
        Some(top)
    };
    let mut words = vec![options.arguments.len() as u64];
    for list in [&options.arguments, &options.environment] {
        for text in list {
            words.push(push(&[&text[..], &[0]].concat(), 1)?);
        }
        words.push(0);
    }
    let headers = &executable.headers;
    let auxiliary = [
        [AT_PHDR, headers.address],
        [AT_PHENT, headers.size],
        [AT_PHNUM, if headers.address == 0 { 0 } else { headers.count }],
        [AT_PAGESZ, PAGE],
        [AT_ENTRY, executable.entry],
        [AT_RANDOM, push(RANDOM_BYTES, 1)?],
        [AT_NULL, 0],
    ];
    let mut bytes = Vec::new();
    for &word in words.iter().chain(auxiliary.as_flattened()) {
        target.machine.data_order.append(&mut bytes, word, target.machine.address_size.into());
    }
    push(&bytes, u64::from(target.frame.alignment).max(RANDOM_BYTES.len() as u64))
}
