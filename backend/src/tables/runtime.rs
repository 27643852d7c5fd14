//! The symbols that the engines themselves refer to, which every platform calls alike.

use super::target::Tables;

#[rustfmt::skip]
const RUNTIME: &[&str] = &[
    "_Unwind_Resume", "__stack_chk_fail", "__stack_chk_guard", "__llvm_deoptimize", "__clear_cache",
    "_setjmp", "_longjmp",
    "mcount", "_mcount", "__mcount", ".mcount",
    "__cyg_profile_func_enter", "__cyg_profile_func_enter_bare", "__cyg_profile_func_exit",
    "__asan_load1", "__asan_load2", "__asan_load4", "__asan_load8", "__asan_load16",
    "__asan_store1", "__asan_store2", "__asan_store4", "__asan_store8", "__asan_store16",
    "__atomic_load_1", "__atomic_load_2", "__atomic_load_4", "__atomic_load_8", "__atomic_load_16",
    "__atomic_store_1", "__atomic_store_2", "__atomic_store_4", "__atomic_store_8", "__atomic_store_16",
    "__atomic_compare_exchange_1", "__atomic_compare_exchange_2", "__atomic_compare_exchange_4",
    "__atomic_compare_exchange_8", "__atomic_compare_exchange_16",
    "__atomic_load", "__atomic_store", "__atomic_compare_exchange",
];

impl Tables {
    /// The number of one of those symbols. They come after the description's library.
    pub(crate) fn runtime(&self, name: &str) -> u16 {
        let index = RUNTIME.iter().position(|&known| known == name).expect("the engines name only what is listed");
        (self.library.len() + index) as u16
    }

    pub(crate) fn library_names(&self) -> impl Iterator<Item = &'static str> {
        self.library.iter().chain(RUNTIME).copied()
    }

    pub(crate) fn library_name(&self, number: u32) -> &'static str {
        self.library.get(number as usize).unwrap_or_else(|| &RUNTIME[number as usize - self.library.len()])
    }
}
