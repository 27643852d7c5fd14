//! Bytes that the simulator has a meaning for.

use tablesmith::tables::{Opcode, Tables};
use tablesmith_isa::encoding::Code;
use tablesmith_isa::reverse::{Effort, samples};

/// How far a jump goes, which is past the end of a single instruction.
const JUMP_DISTANCE: i64 = 32;

/// The instructions that have a meaning, but for the one that calls the host.
pub fn meant(target: &Tables) -> Vec<Opcode> {
    let all = target.meanings.instructions.iter().flat_map(|entry| entry.0).map(|&number| Opcode(number));
    // The bytes of a value in an island are no instruction.
    let all = all.filter(|&opcode| target.instruction(opcode).loaded_by.is_none());
    all.filter(|&opcode| target.meanings.host.is_none_or(|host| host.opcode != opcode)).collect()
}

/// The bytes of an instruction with operands at their edges.
pub fn encodings(target: &'static Tables, opcode: Opcode, effort: Effort) -> Vec<Vec<u8>> {
    let encode = |operands: Vec<_>| {
        let mut code = Code::default();
        assert!(target.machine.encode(opcode, &operands, &mut code));
        for fixup in &code.fixups {
            fixup.relocation.apply(JUMP_DISTANCE, &mut code.bytes[fixup.offset as usize..]);
        }
        code.bytes
    };
    samples(&target.machine, opcode, effort).into_iter().map(encode).collect()
}
