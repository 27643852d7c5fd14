//! Programs for the simulator: random code that calls the host with random arguments, in files with broken headers.
//! Each must be refused, or end, or stop with a fault. None is given a folder.

#[path = "instructions.rs"]
mod instructions;

use fastrand::Rng;
use object::{Object, ObjectSection};
use tablesmith::sim::{Options, Simulator, Streams};
use tablesmith::{TARGETS, Target, assembly, link};
use tablesmith_isa::encoding::Code;
use tablesmith_isa::reverse::Effort;
use xtask::{Context, Result};

use super::{fuzz, mutate_bytes};

const CODE_SIZE: usize = 256;
/// Enough that compiled code is used.
const FUEL: u64 = 3000;
/// A program is started so many times, each with other registers.
const STARTS: usize = 16;

/// An executable, and what may stand in its code.
struct Original {
    bytes: Vec<u8>,
    code_offset: usize,
    instructions: Vec<Vec<u8>>,
    host_call: Vec<u8>,
}

fn original(target: &'static Target) -> Result<Original> {
    let text = format!(".globl _start\n_start: .zero {CODE_SIZE}\n.data\n.ascii \"../file\"\n.bss\n.zero 9000\n");
    let scratch = tempfile::tempdir()?;
    let object = scratch.path().join("start.o");
    std::fs::write(&object, assembly::assemble(target, "start.s", &text, &Default::default())?.bytes)?;
    let mut options = link::Options::default();
    options.inputs = vec![link::Input::File(object)];
    let bytes = link::link(&[target], &options)?.bytes;
    let code = object::File::parse(&*bytes)?.section_by_name(".text").and_then(|section| section.file_range());

    let tables = &target.tables;
    let host = tables.meanings.host.context("it has no `Host`")?;
    let mut host_call = Code::default();
    tables.machine.encode(host.opcode, host.operands, &mut host_call);
    let all = instructions::meant(tables).into_iter();
    let instructions = all.flat_map(|opcode| instructions::encodings(tables, opcode, Effort::Quick)).collect();
    Ok(Original {
        code_offset: code.context("it has no code")?.0 as usize,
        bytes,
        instructions,
        host_call: host_call.bytes,
    })
}

fn mutate(rng: &mut Rng, original: &Original) -> Vec<u8> {
    let mut code = if rng.bool() { original.host_call.clone() } else { Vec::new() };
    while code.len() < CODE_SIZE {
        let mut bytes = original.instructions[rng.usize(..original.instructions.len())].clone();
        if rng.u8(..8) == 0 {
            let at = rng.usize(..bytes.len());
            bytes[at] ^= 1 << rng.u8(..8);
        }
        code.extend(bytes);
    }
    let mut bytes = original.bytes.clone();
    bytes[original.code_offset..][..CODE_SIZE].copy_from_slice(&code[..CODE_SIZE]);
    // The headers of segments are at the start, and the symbols at the end.
    let rest = bytes.split_off(CODE_SIZE);
    match rng.u8(..4) {
        0 => [mutate_bytes(rng, bytes), rest].concat(),
        1 => [bytes, mutate_bytes(rng, rest)].concat(),
        _ => [bytes, rest].concat(),
    }
}

fn runs(bytes: &[u8], seed: u64) -> bool {
    let mut options = Options::default();
    options.host = TARGETS.iter().copied().find(|target| target.is_host());
    options.hot_after = (seed % 3) as u32;
    options.trace = seed.is_multiple_of(7);
    options.statistics = options.trace;
    options.max_memory = 64 << 20;
    let Ok(mut simulator) = Simulator::new(TARGETS, bytes, &options, Streams::default()) else { return false };
    let tables = &simulator.target().tables;
    let host = tables.meanings.host.expect("each built-in target has one");
    let entry = simulator.counter();
    let stack = simulator.register(tables.register(tables.frame.stack_pointer).name).unwrap() as u64;
    let mut rng = Rng::with_seed(seed);
    for _ in 0..STARTS {
        let bases = [0, 0, stack, stack & !0xfff, entry & !0xfff, 1 << 32, rng.u64(..)];
        let mut draw = || {
            let offset = [0, rng.i64(-100..100), rng.i64(-4..4) << 12, 1 << rng.u8(..40)][rng.usize(..4)];
            bases[rng.usize(..bases.len())].wrapping_add_signed(offset)
        };
        simulator.set_slots(&simulator.slots().map(|_| draw()).collect::<Vec<_>>());
        let call = &host.calls[rng.usize(..host.calls.len())];
        simulator.set_register(tables.register(host.number).name, call.number as u128);
        simulator.set_counter(entry);
        simulator.allow(FUEL);
        _ = simulator.run().map_err(|fault| fault.to_string());
    }
    _ = simulator.statistics().map(|statistics| statistics.to_string());
    true
}

/// Returns how many mutants failed.
pub fn fuzz_all() -> Result<usize> {
    let originals = TARGETS.iter().map(|target| original(target)).collect::<Result<Vec<_>>>()?;
    let mutant = |rng: &mut Rng| {
        let original = &originals[rng.usize(..originals.len())];
        mutate(rng, original)
    };
    Ok(fuzz("programs", 200, mutant, runs))
}
