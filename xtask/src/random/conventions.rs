//! What each calling convention promises, stated apart from the descriptions so that it can judge them.

use anyhow::{Result, bail};

use crate::platform::Platform;

/// Registers go by their DWARF numbers, counted from the first of their kind.
#[derive(Clone, Copy)]
pub struct Convention {
    pub keyword: &'static str,
    /// A mask of the general registers that it preserves.
    pub general: u32,
    /// A mask of the float registers that it preserves, and how many bytes of each.
    pub floats: u32,
    pub float_bytes: u32,
    pub reserved_stack: u32,
    /// The callee frees the stack arguments.
    pub callee_pops: bool,
    /// The registers of the first arguments that are words. The others follow on the stack.
    pub arguments: &'static [u32],
}

const fn span(first: u32, last: u32) -> u32 {
    (u32::MAX >> (31 - last)) & (u32::MAX << first)
}

/// What the stack pointer is a multiple of at a call.
pub fn stack_alignment(platform: &Platform) -> u64 {
    let words = if matches!(platform.name, "or1k" | "msp430") { 1 } else { 2 };
    words * u64::from(platform.pointer_bits / 8)
}

/// C's convention, and those that differ from it only in what they preserve.
struct Family {
    c: Convention,
    cold: Convention,
    most: Convention,
    all: Convention,
}

impl Convention {
    fn named(self, keyword: &'static str) -> Self {
        Convention { keyword, ..self }
    }

    fn also(self, general: u32) -> Self {
        Convention { general: self.general | general, ..self }
    }

    fn with_floats(self, floats: u32, float_bytes: u32) -> Self {
        Convention { floats, float_bytes, ..self }
    }

    fn with_aliases(self) -> Vec<Self> {
        vec![self, self.named("fastcc"), self.named("coldcc")]
    }

    /// What C's becomes for the named arguments of a function with `...`.
    pub fn variadic(self, platform: &Platform) -> Self {
        if platform.name == "msp430" { Convention { arguments: &[], ..self } } else { self }
    }

    /// All those of a platform. C's comes first.
    pub fn all(platform: &Platform) -> Result<Vec<Convention>> {
        let c = |general, arguments| Convention {
            keyword: "ccc",
            general,
            floats: 0,
            float_bytes: 0,
            reserved_stack: 0,
            callee_pops: false,
            arguments,
        };
        let mut extra = None;
        let Family { c, cold, most, all } = match platform.name {
            "x86_64" => {
                let c = c(1 << 3 | 1 << 6 | span(12, 15), &[5, 4, 1, 2, 8, 9][..]);
                let win64 = Convention { reserved_stack: 32, arguments: &[2, 1, 8, 9], ..c.named("win64cc") };
                extra = Some(win64.also(span(4, 5)).with_floats(span(6, 15), 16));
                let cold = c.also(span(1, 5) | span(8, 11)).with_floats(span(0, 15), 16);
                let most = c.also(span(0, 5) | span(8, 10));
                Family { c, cold, most, all: most.with_floats(span(0, 15), 16) }
            }
            "aarch64" => {
                let c = c(span(19, 29), &[0, 1, 2, 3, 4, 5, 6, 7]).with_floats(span(8, 15), 8);
                let most = c.also(span(9, 15));
                Family { c, cold: c, most, all: most.with_floats(span(8, 31), 16) }
            }
            "riscv64" => {
                let saved = span(8, 9) | span(18, 27);
                let c = c(saved, &[10, 11, 12, 13, 14, 15, 16, 17]).with_floats(saved, 8);
                let most = c.also(1 << 5 | span(10, 17) | span(29, 31)).with_floats(0, 0);
                Family { c, cold: c, most, all: most.with_floats(u32::MAX, 8) }
            }
            "hexagon" => {
                let c = c(span(16, 27) | 1 << 30, &[0, 1, 2, 3, 4, 5]);
                Family { c, cold: c, most: c.also(span(6, 13)), all: c.also(span(0, 13)) }
            }
            // These have the one convention of their ABI, which clang may call by two more names.
            "or1k" => return Ok(c(1 << 2 | span(14, 30) & 0x5555_5555, &[3, 4, 5, 6, 7, 8]).with_aliases()),
            "thumbv6m" => return Ok(c(span(4, 11), &[0, 1, 2, 3]).with_aliases()),
            "msp430" => return Ok(c(span(4, 10), &[12, 13, 14, 15]).with_aliases()),
            name => bail!("xtask/src/random/conventions.rs does not know the conventions of `{name}`"),
        };
        let tail = Convention { callee_pops: true, ..c.named("tailcc") };
        let mut fast = c.named("fastcc");
        if platform.name == "riscv64" {
            fast.arguments = &[10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31];
        }
        let common = [c, fast, tail, cold.named("coldcc"), most.named("preserve_mostcc"), all.named("preserve_allcc")];
        Ok(common.into_iter().chain(extra).collect())
    }
}
