//! Runs a loaded module as the program of this process.

use super::image::Image;
use std::ffi::{CString, c_char, c_int};
use std::mem::transmute;

unsafe extern "C" {
    static environ: *const *const c_char;
}

/// C's `main`. The C library calls constructors with the same three arguments.
type Main = extern "C" fn(c_int, *const *const c_char, *const *const c_char) -> c_int;

/// Does what the C library's start-up does: runs the constructors and `main`, and exits with its result.
pub(super) fn run_main(image: &Image, main: *const u8, arguments: &[CString]) -> ! {
    let mut argv: Vec<_> = arguments.iter().map(|argument| argument.as_ptr()).collect();
    argv.push(std::ptr::null());
    // SAFETY: from here on the process is the program's, and no Rust code relies on anything in it.
    unsafe {
        // Rust's runtime ignores this signal, and a C program expects to die of it.
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        // `exit` runs them last to first, which is the order that the section asks for.
        for destructor in image.hooks(".fini_array") {
            libc::atexit(transmute::<usize, extern "C" fn()>(destructor));
        }
        let call =
            |function: usize| transmute::<usize, Main>(function)(arguments.len() as c_int, argv.as_ptr(), environ);
        for constructor in image.hooks(".init_array") {
            call(constructor);
        }
        libc::exit(call(main as usize))
    }
}
