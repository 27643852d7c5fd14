//! What the JIT needs of the process that it runs in.

use crate::tables::{FeatureSet, Target};
use std::ffi::{CStr, CString, c_int, c_void};
use std::sync::{LazyLock, Once};

// From the compiler's runtime library: the unwinder's list of frames, and the flush that new code needs.
unsafe extern "C" {
    pub(super) fn __register_frame(first: *const u8);
    pub(super) fn __deregister_frame(first: *const u8);
    pub(super) fn __clear_cache(start: *const u8, end: *const u8);
}

impl Target {
    /// Whether its code runs on this machine.
    pub fn is_host(&self) -> bool {
        self.serves(std::env::consts::ARCH)
    }

    /// Its baseline, and whatever else this machine has if that runs its code.
    #[doc(hidden)]
    pub fn host_features(&self) -> FeatureSet {
        static DETECTED: LazyLock<Vec<&str>> = LazyLock::new(detect_features);
        let tables = &self.tables;
        let detected = tables.features_where(|feature| DETECTED.contains(&feature.name) && self.is_host());
        tables.features.or(tables.implied_by(detected))
    }
}

/// The names of the features that a macro of the standard library detects. LLVM's name follows where it is another.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! detected {
    ($detect:ident: $($name:tt $(as $llvm:literal)?),*) => {
        [$((std::arch::$detect!($name), [$($llvm,)? $name][0])),*].into_iter().filter(|each| each.0).map(|each| each.1)
    };
}

/// AVX-512 is left out: no code gains by it, and it changes how vectors are passed.
#[cfg(target_arch = "x86_64")]
fn detect_features() -> Vec<&'static str> {
    detected!(is_x86_feature_detected:
        "sse3", "ssse3", "sse4.1", "sse4.2", "popcnt", "lzcnt", "movbe", "adx", "bmi1" as "bmi", "bmi2",
        "cmpxchg16b" as "cx16", "sse4.2" as "crc32", "aes", "pclmulqdq" as "pclmul", "sha", "avx", "avx2", "fma",
        "f16c", "xsave", "rdrand" as "rdrnd", "rdseed"
    )
    .collect()
}

#[cfg(target_arch = "aarch64")]
fn detect_features() -> Vec<&'static str> {
    detected!(is_aarch64_feature_detected: "lse", "crc", "aes", "sha2").collect()
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn detect_features() -> Vec<&'static str> {
    Vec::new()
}

/// What a program of C or C++ is linked with, and a Rust process may not have loaded.
const RUNTIME_LIBRARIES: [&CStr; 4] = [c"libm.so.6", c"libgcc_s.so.1", c"libatomic.so.1", c"libstdc++.so.6"];

/// Looks a symbol up in this process, and in the runtime libraries of C and C++.
pub fn process_symbol(name: &str) -> Option<usize> {
    static LOAD_LIBRARIES: Once = Once::new();
    let name = match name {
        // The C library links these into each executable, rather than exporting them.
        "atexit" => return Some(libc::atexit as *const () as usize),
        // Any address in the executable serves as its handle.
        "__dso_handle" => return Some(&raw const LOAD_LIBRARIES as usize),
        _ => CString::new(name).ok()?,
    };
    loaded_symbol(&name).or_else(|| {
        LOAD_LIBRARIES.call_once(load_runtime_libraries);
        loaded_symbol(&name)
    })
}

fn loaded_symbol(name: &CStr) -> Option<usize> {
    // SAFETY: the string ends in a zero byte.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    (!address.is_null()).then_some(address as usize)
}

fn load_runtime_libraries() {
    for library in RUNTIME_LIBRARIES {
        // SAFETY: they are the system's own, and one that is missing is only not searched.
        unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL) };
    }
}

pub(super) fn page_size() -> usize {
    // SAFETY: it only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Changes what may be done with a range of memory.
///
/// # Safety
///
/// The range must be whole pages of a mapping of our own, which nothing uses against the new rights.
pub(super) unsafe fn protect(start: usize, size: usize, rights: c_int) -> std::io::Result<()> {
    // SAFETY: as the caller promises.
    if size == 0 || unsafe { libc::mprotect(start as *mut c_void, size, rights) } == 0 {
        Ok(())
    } else {
        Err(std::io::Error::last_os_error())
    }
}
