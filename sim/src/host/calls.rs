//! Answers each call by its name.

use super::errno::{Errno, Result};
use super::files::Files;
use super::space::{self, Heap};
use super::status::{Status, structure};
use crate::error::Error;
use crate::memory::Memory;
use std::io::{Read, Write};
use std::path::Path;
use std::time::{Instant, SystemTime};
use tablesmith_backend::tables::{ByteOrder, Tables};

/// The program's number, and that of its one thread.
const PROCESS: u64 = 2;
const MAX_PATH: u64 = 4096;
/// As in Linux.
const MAX_BUFFERS: u64 = 1024;
/// Linux may give fewer random bytes than were asked for, but no fewer than so many.
const MAX_RANDOM: u64 = 256;

/// In place of a descriptor, the current folder.
const CURRENT_FOLDER: i64 = -100;
// Flags of the calls that take a descriptor and a path.
const NO_FOLLOW: u64 = 0x100;
const REMOVE_FOLDER: u64 = 0x200;

/// The clocks that tell the date. The others count from the start of the program.
const CALENDAR_CLOCKS: [u64; 2] = [0, 5];
const SIGPIPE: u8 = 13;
/// The signals that end no program: 0, which only asks, and those that Linux ignores unless they have a handler.
const HARMLESS_SIGNALS: [u8; 5] = [0, 17, 18, 23, 28];

pub(crate) enum Answer {
    /// A result, or the negated number of an error.
    Value(u64),
    Exit(u8),
    Signal(u8),
    /// The result is 0.
    ThreadPointer(u64),
}

pub(crate) struct Services<'a> {
    files: Files<'a>,
    heap: Heap,
    order: ByteOrder,
    /// The bytes of a pointer.
    word: usize,
    started: Instant,
    random: u64,
}

fn put(memory: &mut Memory, address: u64, bytes: &[u8]) -> Result {
    memory.write(address, bytes.len() as u64).ok_or(Errno::BadAddress)?.copy_from_slice(bytes);
    Ok(0)
}

fn text(memory: &Memory, address: u64) -> Result<String> {
    let mut bytes = Vec::new();
    for offset in 0..MAX_PATH {
        match memory.read(address.wrapping_add(offset), 1).ok_or(Errno::BadAddress)?[0] {
            0 => return String::from_utf8(bytes).map_err(|_| Errno::Invalid),
            byte => bytes.push(byte),
        }
    }
    Err(Errno::NameTooLong)
}

impl<'a> Services<'a> {
    pub fn new(
        target: &Tables,
        heap: Heap,
        input: Box<dyn Read + 'a>,
        outputs: [Box<dyn Write + 'a>; 2],
        folder: Option<&Path>,
    ) -> std::result::Result<Self, Error> {
        Ok(Self {
            files: Files::new(input, outputs, folder)?,
            heap,
            order: target.machine.data_order,
            word: target.machine.address_size.into(),
            started: Instant::now(),
            random: 1,
        })
    }

    pub fn answer(&mut self, name: &str, arguments: [u64; 6], memory: &mut Memory) -> Answer {
        let result = match (name, arguments) {
            ("exit" | "exit_group", [status, ..]) => return Answer::Exit(status as u8),
            ("set_thread_pointer", [pointer, ..]) => return Answer::ThreadPointer(pointer),
            ("kill" | "tkill", [process, signal, ..]) | ("tgkill", [_, process, signal, ..]) => match signal as u8 {
                _ if process != PROCESS && process != 0 => Err(Errno::NoProcess),
                signal if HARMLESS_SIGNALS.contains(&signal) => Ok(0),
                signal => return Answer::Signal(signal),
            },
            _ => self.result(name, arguments, memory),
        };
        match result {
            Ok(value) => Answer::Value(value),
            Err(Errno::BrokenPipe) => Answer::Signal(SIGPIPE),
            Err(errno) => Answer::Value((errno as u64).wrapping_neg()),
        }
    }

    fn result(&mut self, name: &str, arguments: [u64; 6], memory: &mut Memory) -> Result {
        let order = self.order;
        match (name, arguments) {
            ("read", [file, address, size, ..]) => self.read(file, address, size, memory),
            ("write", [file, address, size, ..]) => self.write(file, address, size, memory),
            ("readv", [file, list, count, ..]) => self.each_buffer(Self::read, file, list, count, memory),
            ("writev", [file, list, count, ..]) => self.each_buffer(Self::write, file, list, count, memory),
            ("openat", [at, path, flags, ..]) => self.files.open(&self.path(at, path, memory)?, flags),
            ("close", [file, ..]) => self.files.close(file),
            ("lseek", [file, offset, whence, ..]) => self.files.seek(file, self.signed(offset), whence),
            ("llseek", [file, high, low, address, whence, _]) => {
                let offset = self.files.seek(file, (high << u32::BITS | low) as i64, whence)?;
                put(memory, address, &structure(order, 8, [(0, 8, offset)]))
            }
            ("ioctl", [file, ..]) => self.files.status(file).and(Err(Errno::NoTerminal)),
            ("fstat", [file, address, ..]) => put(memory, address, &self.files.status(file)?.as_stat(order)),
            ("newfstatat", [at, path, address, flags, ..]) => {
                let status = self.status(at, path, flags, memory)?;
                put(memory, address, &status.as_stat(order))
            }
            ("statx", [at, path, flags, _, address, _]) => {
                let status = self.status(at, path, flags, memory)?;
                put(memory, address, &status.as_statx(order))
            }
            ("unlinkat", [at, path, flags, ..]) => {
                self.files.remove(&self.path(at, path, memory)?, flags & REMOVE_FOLDER != 0)
            }
            ("renameat2", [old_at, old, new_at, new, 0, _]) => {
                self.files.rename(&self.path(old_at, old, memory)?, &self.path(new_at, new, memory)?)
            }
            ("brk", [end, ..]) => Ok(self.heap.set_end(end, memory)),
            ("mmap" | "mmap2", [address, size, rights, flags, ..]) => {
                space::map([address, size, rights, flags], memory)
            }
            ("munmap", [address, size, ..]) => space::unmap(address, size, memory),
            ("mprotect", [address, size, rights, ..]) => space::protect(address, size, rights, memory),
            ("clock_gettime", [clock, address, ..]) => put(memory, address, &self.time(clock, self.word)),
            ("clock_gettime64", [clock, address, ..]) => put(memory, address, &self.time(clock, 8)),
            ("getpid" | "gettid" | "set_tid_address", _) => Ok(PROCESS),
            ("getrandom", [address, size, ..]) => self.fill_randomly(address, size.min(MAX_RANDOM), memory),
            ("uname", [address, ..]) => {
                // A C library refuses a Linux that is older than the one which it was built for.
                let fields = ["Linux", "", "6.1.0", "", "", ""].map(|field| format!("{field:\0<65}"));
                put(memory, address, fields.concat().as_bytes())
            }
            _ => Err(Errno::NoCall),
        }
    }

    fn signed(&self, argument: u64) -> i64 {
        let spare = u64::BITS - 8 * self.word as u32;
        (argument << spare) as i64 >> spare
    }

    fn read(&mut self, file: u64, address: u64, size: u64, memory: &mut Memory) -> Result {
        self.files.read(file, memory.write(address, size).ok_or(Errno::BadAddress)?)
    }

    fn write(&mut self, file: u64, address: u64, size: u64, memory: &mut Memory) -> Result {
        self.files.write(file, memory.read(address, size).ok_or(Errno::BadAddress)?)
    }

    /// Reads or writes a list of addresses with their sizes, until one falls short.
    fn each_buffer(
        &mut self,
        transfer: fn(&mut Self, u64, u64, u64, &mut Memory) -> Result,
        file: u64,
        list: u64,
        count: u64,
        memory: &mut Memory,
    ) -> Result {
        if count > MAX_BUFFERS {
            return Err(Errno::Invalid);
        }
        let bytes = memory.read(list, 2 * count * self.word as u64).ok_or(Errno::BadAddress)?;
        let words: Vec<_> = bytes.chunks(self.word).map(|word| self.order.read(word)).collect();
        let mut total = 0;
        for &[address, size] in words.as_chunks().0 {
            match transfer(self, file, address, size, memory) {
                Ok(done) if done == size => total += done,
                Ok(done) => return Ok(total + done),
                Err(errno) if total == 0 => return Err(errno),
                Err(_) => break,
            }
        }
        Ok(total)
    }

    /// A path counts from the folder that the user has named, and from no descriptor.
    fn path(&self, at: u64, address: u64, memory: &Memory) -> Result<String> {
        let path = text(memory, address)?;
        let is_current = self.signed(at) as i32 == CURRENT_FOLDER as i32;
        if is_current || path.starts_with('/') { Ok(path) } else { Err(Errno::NotFolder) }
    }

    fn status(&mut self, at: u64, path: u64, flags: u64, memory: &Memory) -> Result<Status> {
        if text(memory, path)?.is_empty() {
            return self.files.status(at);
        }
        self.files.status_at(&self.path(at, path, memory)?, flags & NO_FOLLOW == 0)
    }

    /// Seconds and nanoseconds, each in so many bytes.
    fn time(&self, clock: u64, size: usize) -> Vec<u8> {
        let time = match CALENDAR_CLOCKS.contains(&clock) {
            true => SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
            false => self.started.elapsed(),
        };
        structure(self.order, 2 * size, [(0, size, time.as_secs()), (size, size, time.subsec_nanos().into())])
    }

    /// The same bytes in each run, from Knuth's linear congruential generator.
    fn fill_randomly(&mut self, address: u64, size: u64, memory: &mut Memory) -> Result {
        for byte in memory.write(address, size).ok_or(Errno::BadAddress)? {
            self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            *byte = self.random.to_be_bytes()[0];
        }
        Ok(size)
    }
}
