//! `asm!`, `global_asm!` and `naked_asm!` on x86-64, with each kind of operand and option.

use std::arch::x86_64::{__cpuid, __m128i};
use std::arch::{asm, global_asm, naked_asm};
use std::hint::black_box;

static TABLE: [u64; 4] = [2, 3, 5, 7];

global_asm!(
    ".globl sum_of_table",
    "sum_of_table:",
    "    lea rdx, [rip + {table}]",
    "    xor eax, eax",
    "    mov ecx, {count}",
    "2:  add rax, qword ptr [rdx + 8 * rcx - 8]",
    "    dec ecx",
    "    jnz 2b",
    "    ret",
    table = sym TABLE,
    count = const TABLE.len(),
);

unsafe extern "C" {
    safe fn sum_of_table() -> u64;
}

#[unsafe(naked)]
extern "C" fn difference(a: u64, b: u64) -> u64 {
    naked_asm!("mov rax, rdi", "sub rax, rsi", "ret")
}

extern "C" fn triple(x: u64) -> u64 {
    println!("called with {x}");
    3 * x
}

fn product(a: u64, b: u64) -> u128 {
    let low: u64;
    let high: u64;
    unsafe { asm!("mul {}", in(reg) a, inlateout("rax") b => low, lateout("rdx") high, options(pure, nomem, nostack)) };
    u128::from(high) << 64 | u128::from(low)
}

fn swap_bytes(mut x: u16) -> u16 {
    unsafe { asm!("xchg {0:l}, {0:h}", inout(reg_abcd) x, options(nomem, preserves_flags)) };
    x
}

fn is_odd(x: u32) -> bool {
    unsafe { asm!("test {:e}, 1", "jnz {}", in(reg) x, label { return true }) };
    false
}

fn through_call(x: u64, kept: f64) -> f64 {
    let result: u64;
    unsafe { asm!("call {}", sym triple, in("rdi") x, lateout("rax") result, clobber_abi("C")) };
    result as f64 + kept
}

fn doubled(lanes: [u32; 4]) -> [u32; 4] {
    unsafe {
        let mut vector: __m128i = std::mem::transmute(lanes);
        asm!("movdqa {1}, {0}", "paddd {0}, {1}", inout(xmm_reg) vector, out(xmm_reg) _);
        std::mem::transmute(vector)
    }
}

fn write(text: &str) -> isize {
    let written;
    unsafe {
        asm!("syscall", inlateout("rax") 1isize => written, in("rdi") 1, in("rsi") text.as_ptr(), in("rdx") text.len(),
             lateout("rcx") _, lateout("r11") _, options(nostack));
    }
    written
}

fn main() {
    println!("{} {}", sum_of_table(), difference(black_box(50), 8));
    println!("{:x} {:x}", product(black_box(u64::MAX), 6), swap_bytes(black_box(0x1234)));
    println!("{} {}", is_odd(black_box(3)), is_odd(black_box(4)));
    println!("{} {:?}", through_call(black_box(14), black_box(0.5)), doubled(black_box([1, 2, 3, 4])));
    let mut byte = black_box(40u8);
    unsafe { asm!("addb ${}, {}", const 2, inout(reg_byte) byte, options(att_syntax)) };
    println!("{byte} {}", __cpuid(0).eax > 0);
    println!("{}", write("by the kernel\n"));
}
