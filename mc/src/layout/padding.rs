//! Bytes that do nothing.

use tablesmith_isa::encoding::Code;
use tablesmith_isa::machine::Machine;

/// Appends `size` bytes of no-ops, the longest first. What no no-op fits into is zeros.
pub fn pad<'a>(machine: &Machine<'a>, size: usize, code: &mut Code<'a>) {
    let end = code.bytes.len() + size;
    for &nop in machine.nops {
        while code.bytes.len() < end {
            let start = code.bytes.len();
            machine.encode(nop, &[], code);
            if code.bytes.len() > end || code.bytes.len() == start {
                code.bytes.truncate(start);
                break;
            }
        }
    }
    code.bytes.resize(end, 0);
}
