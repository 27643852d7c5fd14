//! What the JIT needs of the process that it runs in.

use super::image::Image;
use crate::Target;
use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::Once;

unsafe extern "C" {
    static environ: *const *const c_char;
    pub(super) fn __register_frame(first: *const u8);
    pub(super) fn __deregister_frame(first: *const u8);
    pub(super) fn __clear_cache(start: *const u8, end: *const u8);
}

impl Target {
    /// Whether its code runs on this machine.
    pub fn is_host(&self) -> bool {
        self.serves(std::env::consts::ARCH)
    }
}

/// Looks a symbol up in this process, and in the runtime libraries of C and C++.
pub fn process_symbol(name: &str) -> Option<usize> {
    static LIBRARIES: Once = Once::new();
    // SAFETY: the string ends in a zero byte.
    let find = |name: &CString| {
        Some(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) } as usize).filter(|&address| address != 0)
    };
    let name = match name {
        // The C library links these into each executable, rather than exporting them.
        "atexit" => return Some(libc::atexit as *const () as usize),
        "__dso_handle" => return Some(&raw const LIBRARIES as usize),
        _ => CString::new(name).ok()?,
    };
    find(&name).or_else(|| {
        let libraries = [c"libm.so.6", c"libgcc_s.so.1", c"libatomic.so.1", c"libstdc++.so.6"];
        // SAFETY: they are the system's own, and one that is missing is only not searched.
        LIBRARIES.call_once(|| {
            libraries
                .iter()
                .for_each(|library| _ = unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL) })
        });
        find(&name)
    })
}

pub(super) fn page_size() -> usize {
    // SAFETY: it only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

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

pub(super) fn exec(image: &Image, main: *const u8, arguments: &[CString]) -> ! {
    type Main = extern "C" fn(c_int, *const *const c_char, *const *const c_char) -> c_int;
    let pointers: Vec<_> = arguments.iter().map(|argument| argument.as_ptr()).chain([std::ptr::null()]).collect();
    // SAFETY: from here on the process is the program's, and no Rust code relies on anything in it.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        image
            .hooks(".fini_array")
            .for_each(|hook| _ = libc::atexit(std::mem::transmute::<usize, extern "C" fn()>(hook)));
        let call = |function: usize| {
            std::mem::transmute::<usize, Main>(function)(arguments.len() as c_int, pointers.as_ptr(), environ)
        };
        image.hooks(".init_array").for_each(|hook| _ = call(hook));
        libc::exit(call(main as usize))
    }
}
