//! The files of `runtime/`, which the command carries with it.

use super::sysroot::Sysroot;

macro_rules! embedded {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../../runtime/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embedded![
    "arithmetic/arithmetic.c",
    "arithmetic/complex.h",
    "arithmetic/conversions.h",
    "arithmetic/entries.h",
    "arithmetic/exact.h",
    "arithmetic/format.h",
    "arithmetic/integer.h",
    "arithmetic/operations.h",
    "atomics.c",
    "common.h",
    "include/setjmp.h",
    "include/stdlib.h",
    "include/string.h",
    "include/unistd.h",
    "memory.c",
    "newlib/include/machine/ieeefp.h",
    "newlib/include/newlib.h",
    "newlib/system.c",
    "process.c",
    "runtime.c",
    "start.c",
];

/// Adds the files whose names start with `from`, with `to` in the place of that.
pub(super) fn add(sysroot: &mut Sysroot, from: &str, to: &str) {
    for (name, text) in FILES {
        if let Some(rest) = name.strip_prefix(from) {
            sysroot.add(format!("{to}{rest}"), *text);
        }
    }
}
