//! Runs a loaded module as the program of this process.

use super::load::Placed;
use std::ffi::{CString, c_char, c_int};
use std::mem::transmute;
use tablesmith_mc::object::Object;

unsafe extern "C" {
    static environ: *const *const c_char;
}

/// C's `main`. The C library calls constructors with the same three arguments.
type Main = extern "C" fn(c_int, *const *const c_char, *const *const c_char) -> c_int;

/// The functions that a module wants called before its `main`, and after it.
pub(super) struct Hooks {
    constructors: Vec<usize>,
    destructors: Vec<usize>,
}

impl Hooks {
    pub fn of(object: &Object<'_>, placed: &Placed) -> Self {
        // The pointers in the sections of this name, those with a priority after it first.
        let listed = |name: &str| {
            let name_of = |id| &*object.sections[id].key.name;
            let mut sections: Vec<_> =
                object.sections.ids().filter(|&id| name_of(id).starts_with(name.as_bytes())).collect();
            sections.sort_by_key(|&id| (name_of(id).len() == name.len(), name_of(id)));
            let pointers = sections.into_iter().flat_map(|id| placed.constant_bytes(object, id).as_chunks().0);
            pointers.map(|&pointer| usize::from_ne_bytes(pointer)).collect()
        };
        Self { constructors: listed(".init_array"), destructors: listed(".fini_array") }
    }
}

/// Does what the C library's start-up does: runs the constructors and `main`, and exits with its result.
pub(super) fn run_main(hooks: &Hooks, main: *const u8, arguments: &[CString]) -> ! {
    let mut argv: Vec<_> = arguments.iter().map(|argument| argument.as_ptr()).collect();
    argv.push(std::ptr::null());
    // SAFETY: from here on the process is the program's, and no Rust code relies on anything in it.
    unsafe {
        // Rust's runtime ignores this signal, and a C program expects to die of it.
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        // `exit` runs them last to first, which is the order that the section asks for.
        for &destructor in &hooks.destructors {
            libc::atexit(transmute::<usize, extern "C" fn()>(destructor));
        }
        let call =
            |function: usize| transmute::<usize, Main>(function)(arguments.len() as c_int, argv.as_ptr(), environ);
        for &constructor in &hooks.constructors {
            call(constructor);
        }
        libc::exit(call(main as usize))
    }
}
