//! What the templates need to know of each processor.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};

use crate::platform::Platform;

/// Registers of one kind, as constraints name them.
#[derive(Default)]
pub struct Bank {
    /// The letter for any of them.
    pub letter: &'static str,
    /// Those that the allocator hands out, whatever the frame needs.
    pub free: Vec<String>,
    /// A letter for a few of those, with its members.
    pub narrow: Option<(&'static str, Vec<String>)>,
    /// The modifier with which an instruction names one.
    pub modifier: &'static str,
}

/// In the instructions, `D` is what is written, `S` what is read, and `N` a small number.
#[derive(Default)]
pub struct Processor {
    pub general: Bank,
    /// It is empty where floats are in the general registers.
    pub floats: Bank,
    /// Those that the compiler keeps for itself, and that a template may name all the same.
    pub special: Vec<String>,
    /// A general register that only a function without a frame pointer may name.
    pub frame_pointer: Option<String>,
    /// What stands before the name of a register in a template.
    pub prefix: &'static str,
    /// The letter for a small number.
    pub small: &'static str,
    /// `add` takes memory and constants too.
    pub adds_anything: bool,
    pub set: &'static str,
    pub copy: &'static str,
    pub add: &'static str,
    pub add_number: &'static str,
    pub load: &'static str,
    pub store: &'static str,
    pub from_float: &'static str,
    pub to_float: &'static str,
    pub jump_if_negative: &'static str,
    /// What sets the flags by a register, and the output that then says whether it is negative.
    pub test: Option<(&'static str, &'static str)>,
}

fn numbered(stem: &str, ranges: &[RangeInclusive<u32>]) -> Vec<String> {
    ranges.iter().cloned().flatten().map(|number| format!("{stem}{number}")).collect()
}

fn named(names: &str) -> Vec<String> {
    names.split(' ').map(str::to_owned).collect()
}

impl Processor {
    pub fn of(platform: &Platform) -> Result<Self> {
        Ok(match platform.name {
            "x86_64" => Self::x86_64(),
            "aarch64" => Self::aarch64(),
            "riscv64" => Self::riscv64(),
            "riscv32" => Self::riscv32(),
            "hexagon" => Self::hexagon(),
            "or1k" => Self::or1k(),
            "thumbv6m" => Self::thumbv6m(),
            "msp430" => Self::msp430(),
            name => bail!("xtask/src/random/inline/processor.rs does not know the assembly of `{name}`"),
        })
    }

    fn x86_64() -> Self {
        Self {
            general: Bank {
                letter: "r",
                free: named("rax rbx rcx rdx rsi rdi r8 r9 r10 r12 r13 r14 r15"),
                narrow: Some(("Q", named("rax rbx rcx rdx"))),
                modifier: "",
            },
            floats: Bank { letter: "x", free: numbered("xmm", &[0..=15]), ..Bank::default() },
            special: named("r11"),
            frame_pointer: Some("rbp".to_owned()),
            prefix: "%",
            small: "K",
            adds_anything: true,
            set: "movq $$N, D",
            copy: "movq S, D",
            add: "addq S, D",
            add_number: "addq $$N, D",
            load: "movq S, D",
            store: "movq S, D",
            from_float: "movq S, D",
            to_float: "movq S, D",
            jump_if_negative: "testq S, S\n\tjs D",
            test: Some(("testq S, S", "{@ccs}")),
        }
    }

    fn aarch64() -> Self {
        Self {
            general: Bank { letter: "r", free: numbered("x", &[0..=15, 18..=28]), ..Bank::default() },
            floats: Bank {
                letter: "w",
                free: numbered("d", &[0..=31]),
                narrow: Some(("y", numbered("d", &[0..=7]))),
                modifier: "d",
            },
            special: named("x16 x17 x30"),
            frame_pointer: Some("x29".to_owned()),
            small: "I",
            set: "mov D, #N",
            copy: "mov D, S",
            add: "add D, D, S",
            add_number: "add D, D, #N",
            load: "ldr D, S",
            store: "str S, D",
            from_float: "fmov D, S",
            to_float: "fmov D, S",
            jump_if_negative: "tbnz S, #63, D",
            test: Some(("tst S, S", "{@ccmi}")),
            ..Self::default()
        }
    }

    fn riscv32() -> Self {
        Self {
            general: Bank { letter: "r", free: numbered("x", &[5..=5, 7..=7, 9..=31]), ..Bank::default() },
            special: named("x1 x6"),
            frame_pointer: Some("x8".to_owned()),
            small: "I",
            set: "addi D, zero, N",
            copy: "addi D, S, 0",
            add: "add D, D, S",
            add_number: "addi D, D, N",
            load: "lw D, S",
            store: "sw S, D",
            jump_if_negative: "blt S, zero, D",
            ..Self::default()
        }
    }

    fn riscv64() -> Self {
        let narrower = Self::riscv32();
        Self {
            general: Bank { narrow: Some(("^cr", numbered("x", &[9..=15]))), ..narrower.general },
            floats: Bank {
                letter: "f",
                free: numbered("f", &[0..=31]),
                narrow: Some(("^cf", numbered("f", &[8..=15]))),
                modifier: "",
            },
            load: "ld D, S",
            store: "sd S, D",
            from_float: "fmv.x.d D, S",
            to_float: "fmv.d.x D, S",
            ..narrower
        }
    }

    fn or1k() -> Self {
        Self {
            general: Bank { letter: "r", free: numbered("r", &[3..=8, 11..=12, 14..=14, 16..=31]), ..Bank::default() },
            special: named("r9 r13 r15"),
            frame_pointer: Some("r2".to_owned()),
            small: "n",
            set: "l.addi D, r0, N",
            copy: "l.ori D, S, 0",
            add: "l.add D, D, S",
            add_number: "l.addi D, D, N",
            load: "l.lwz D, S",
            store: "l.sw D, S",
            jump_if_negative: "l.sflts S, r0\n\tl.bf D\n\tl.nop",
            ..Self::default()
        }
    }

    fn thumbv6m() -> Self {
        Self {
            general: Bank { letter: "l", free: numbered("r", &[0..=6]), ..Bank::default() },
            frame_pointer: Some("r7".to_owned()),
            small: "n",
            set: "movs D, #N",
            copy: "mov D, S",
            add: "add D, S",
            add_number: "adds D, #N",
            load: "ldr D, S",
            store: "str S, D",
            jump_if_negative: "cmp S, #0\n\tbpl 9f\n\tb D\n9:",
            ..Self::default()
        }
    }

    fn msp430() -> Self {
        Self {
            general: Bank { letter: "r", free: numbered("r", &[5..=10, 12..=15]), ..Bank::default() },
            special: named("r11"),
            frame_pointer: Some("r4".to_owned()),
            small: "n",
            set: "mov #N, D",
            copy: "mov S, D",
            add: "add S, D",
            add_number: "add #N, D",
            load: "mov S, D",
            store: "mov S, D",
            jump_if_negative: "tst S\n\tjge 9f\n\tbr #D\n9:",
            ..Self::default()
        }
    }

    fn hexagon() -> Self {
        Self {
            general: Bank { letter: "r", free: numbered("r", &[0..=27]), ..Bank::default() },
            special: named("r28 r31"),
            small: "n",
            set: "D = #N",
            copy: "D = S",
            add: "D = add(D,S)",
            add_number: "D = add(D,#N)",
            load: "D = memw(S+#0)",
            store: "memw(D+#0) = S",
            jump_if_negative: "p0 = cmp.gt(S,#-1)\n\tif (!p0) jump:nt D",
            ..Self::default()
        }
    }
}
