//! Bytes that do nothing.

use tablesmith_isa::encoding::Code;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::template::Opcode;

/// Appends `size` bytes of no-ops, the longest first. What no no-op fits into is zeros.
pub fn pad<'a>(machine: &Machine<'a>, size: usize, code: &mut Code<'a>) {
    pad_with(machine, machine.nops, size, code);
}

/// The same with the no-ops that assemblers use.
pub fn pad_as_assembler<'a>(machine: &Machine<'a>, size: usize, code: &mut Code<'a>) {
    let own = machine.language.padding;
    pad_with(machine, if own.is_empty() { machine.nops } else { own }, size, code);
}

fn pad_with<'a>(machine: &Machine<'a>, nops: &[Opcode], size: usize, code: &mut Code<'a>) {
    let end = code.bytes.len() + size;
    for &nop in nops {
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
