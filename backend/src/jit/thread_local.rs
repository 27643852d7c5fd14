//! Thread-local variables of code in memory.
//!
//! The dynamic linker has no room for them, so code calls [`locate`]. A thread gets its copy as it first asks for it.
//! The copy is freed when the thread ends, or when it asks for a later variable that has got the same index.

use super::host::process_symbol;
use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};

pub(super) struct Variable {
    /// Its place in each thread's table.
    index: usize,
    /// No other variable ever has it, and none has 0.
    serial: u64,
    source: Source,
}

pub(super) enum Source {
    /// A module defines it. `first` is the address of its first value, once that is loaded.
    Own { layout: Layout, first: AtomicUsize },
    /// The process has it, under this name.
    Process(String),
}

struct Numbers {
    free: Vec<usize>,
    indices: usize,
    serials: u64,
}

static NUMBERS: Mutex<Numbers> = Mutex::new(Numbers { free: Vec::new(), indices: 0, serials: 0 });

/// One thread's copy of a variable.
#[derive(Default)]
struct Instance {
    serial: u64,
    address: usize,
    /// That of its allocation, if it is ours.
    layout: Option<Layout>,
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Some(layout) = self.layout {
            // SAFETY: `instantiate` allocated it so.
            unsafe { dealloc(self.address as *mut u8, layout) };
        }
    }
}

thread_local! {
    /// A key of the C library frees it. That outlasts the destructors and the exit handlers that may run our code.
    static TABLE: Cell<*mut Vec<Instance>> = const { Cell::new(std::ptr::null_mut()) };
}

static KEY: LazyLock<Option<libc::pthread_key_t>> = LazyLock::new(|| {
    unsafe extern "C" fn free_table(table: *mut c_void) {
        TABLE.set(std::ptr::null_mut());
        // SAFETY: `new_table` boxed it.
        drop(unsafe { Box::from_raw(table.cast::<Vec<Instance>>()) });
    }
    let mut key = 0;
    // SAFETY: it only writes the key.
    (unsafe { libc::pthread_key_create(&mut key, Some(free_table)) } == 0).then_some(key)
});

#[cold]
fn new_table() {
    TABLE.set(Box::into_raw(Box::default()));
    if let Some(key) = *KEY {
        // SAFETY: the key's destructor takes such a table.
        unsafe { libc::pthread_setspecific(key, TABLE.get().cast()) };
    }
}

impl Variable {
    pub fn new(source: Source) -> Self {
        let mut numbers = NUMBERS.lock().unwrap_or_else(PoisonError::into_inner);
        let index = numbers.free.pop().unwrap_or(numbers.indices);
        numbers.indices = numbers.indices.max(index + 1);
        numbers.serials += 1;
        Self { index, serial: numbers.serials, source }
    }

    /// Says where its module has its first value. That must stay there for as long as it is located.
    pub fn set_first_value(&self, address: usize) {
        if let Source::Own { first, .. } = &self.source {
            first.store(address, Ordering::Release);
        }
    }

    #[cold]
    fn instantiate(&self) -> Instance {
        let serial = self.serial;
        match &self.source {
            Source::Process(name) => Instance { serial, address: process_symbol(name).unwrap_or(0), layout: None },
            Source::Own { layout, first } => {
                // SAFETY: its size is not 0.
                let copy = unsafe { alloc(*layout) };
                if copy.is_null() {
                    handle_alloc_error(*layout);
                }
                // SAFETY: the first value has that size, and nothing writes to it.
                unsafe { copy.copy_from_nonoverlapping(first.load(Ordering::Acquire) as *const u8, layout.size()) };
                Instance { serial, address: copy as usize, layout: Some(*layout) }
            }
        }
    }
}

impl Drop for Variable {
    fn drop(&mut self) {
        NUMBERS.lock().unwrap_or_else(PoisonError::into_inner).free.push(self.index);
    }
}

/// The address of this thread's copy.
pub(super) extern "C" fn locate(variable: &Variable) -> usize {
    if TABLE.get().is_null() {
        new_table();
    }
    // SAFETY: it is this thread's own, and nothing else borrows it meanwhile.
    let table = unsafe { &mut *TABLE.get() };
    if table.len() <= variable.index {
        table.resize_with(variable.index + 1, Instance::default);
    }
    let instance = &mut table[variable.index];
    if instance.serial != variable.serial {
        *instance = variable.instantiate();
    }
    instance.address
}
