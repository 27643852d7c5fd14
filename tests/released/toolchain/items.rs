//! Each public item that was added, with its type. One that is missing or has changed is an error of the build.

#![allow(dead_code, clippy::let_unit_value, reason = "it only has to compile")]

use std::io;
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use tablesmith::builder::{
    Access, Binary, Block, Compare, Convert, Data, Function, Module, Notes, Signature, Span, Symbol, Type, Unary,
    Update, Value, Variable,
};
use tablesmith::jit::{self, Code, CodeSpace, Frame, Jit, Root};
use tablesmith::stackmap::{Malformed, Record, StackMaps};
use tablesmith::{Error, Options, Output, Pass, Target, assembly, link, sim};

type Made<T = Value> = Result<T, Error>;

/// States the type of each of some expressions.
macro_rules! typed {
    ($($ty:ty = $value:expr;)*) => { $(let _: $ty = $value;)* };
}

fn compiling(options: Options, output: Output, notes: Notes, span: Span) {
    typed! {
        [bool; _] = [options.function_sections, options.data_sections, options.plain_section_names];
        [bool; _] = [options.zeros_in_data, options.perf_map, options.announce_to_debugger];
        [String; 2] = [options.processor, options.features];
        Vec<PathBuf> = options.include_dirs;
        Vec<String> = output.warnings;
        Vec<(String, Notes)> = output.notes;
        [Option<u32>; 2] = [notes.trap(0_u32), notes.position(0_u32)];
        bool = notes.is_empty();
        [Vec<Span>; 2] = [notes.traps, notes.positions];
        [u32; 3] = [span.start, span.end, span.value];
        Pass = Pass::Schedule;
        Result<StackMaps, Malformed> = StackMaps::parse_big_endian(&[]);
    }
}

fn modules(mut module: Module, symbol: Symbol, space: &CodeSpace, options: &Options) {
    typed! {
        Data = Data::new(&[0_u8], 1_u32).writable().address(0_u64, symbol, 0_i64);
        Made<()> = module.define_global(symbol, Data::zeros(1_u64, 1_u32));
        Made<Symbol> = module.declare_thread_local("");
        Made<String> = module.machine_code(options, Some(&jit::process_symbol));
        String = module.to_string();
        Made<()> = module.load_into(space);
    }
}

fn words() {
    use {Binary::*, Type::*, Unary::*};
    typed! {
        [Type; _] = [I128, I8x16, I16x8, I32x4, I64x2, F32x4, F64x2];
        [Binary; _] = [Smulh, Umulh, SaddSat, UaddSat, SsubSat, UsubSat, Minnum, Maxnum, Minimum, Maximum];
        [Unary; _] = [Bswap, Bitreverse, Ftrunc, Round, Roundeven];
        [Compare; _] = [Compare::One, Compare::Ord, Compare::Ueq];
        [Update; _] = [Update::Exchange, Update::Add, Update::Sub, Update::And, Update::Nand, Update::Or, Update::Xor];
        [Update; _] = [Update::Smin, Update::Smax, Update::Umin, Update::Umax];
        Access = const { Access::new().unaligned().volatile().atomic(Ordering::SeqCst).trap(0_u32) };
    }
}

fn values(f: &mut Function<'_>, x: Value, ty: Type, variable: Variable) {
    let access = Access::default();
    typed! {
        Value = f.wide_constant(0_i128);
        Made = f.param(f.current_block(), 0_usize);
        [Made; _] = [f.fma(x, x, x), f.divide_or_trap(Binary::Sdiv, x, x, 0_u32, 0_u32)];
        [Made; _] = [f.vector(ty, &[x]), f.splat(ty, x), f.extract_lane(x, 0_u32), f.insert_lane(x, 0_u32, x)];
        [Made; _] = [f.shuffle(x, x, &[0_u32]), f.narrow(x, x), f.sign_bits(x)];
        Made<[Value; 2]> = f.widen(Convert::Zext, x);
        [Made; _] = [f.load_with(ty, x, 0_i32, access), f.atomic_update(Update::Add, x, x, access)];
        Made = f.compare_exchange(x, x, x, access);
        [Made<()>; _] = [f.store_with(x, x, 0_i32, access), f.fence(Ordering::SeqCst)];
        [Made<()>; _] = [f.memcpy(x, x, x, 1_u32), f.memmove(x, x, x, 1_u32), f.memset(x, x, x, 1_u32)];
        [Made; _] = [f.dynamic_local(x, 1_u32), f.save_stack(), f.frame_address(), f.return_address()];
        [Made<()>; _] = [f.restore_stack(x), f.probe_stack(1_u32)];
        [(); _] = [f.keep_frame_pointer(), f.set_position(Some(0_u32))];
        [Variable; _] = [f.variable(ty), f.reference_variable()];
        Made<Variable> = f.derived_variable(x);
        Made = f.read(variable);
        Made<()> = f.write(variable, x);
        String = f.to_string();
    }
}

fn control(f: &mut Function<'_>, x: Value, block: Block, symbol: Symbol, signature: &Signature) {
    typed! {
        Made<Symbol> = f.label(block);
        [Made<()>; _] = [f.indirect_jump(x, &[block]), f.weigh(&[(block, 1_u32)]), f.set_cold(block)];
        [Made<()>; _] = [f.trap_with(0_u32), f.trap_if(x, 0_u32), f.tail_call(x, signature, &[x]), f.resume(x)];
        Made<Block> = f.landing_pad(symbol, &[Some(symbol)], true);
        Made = f.selector(Some(symbol));
        Made<Vec<Value>> = f.invoke(x, signature, &[x], block);
        Made<Vec<Value>> = f.patchable_call(0_u64, x, signature, &[x], &[x]);
        Made<()> = f.invalidation_point(0_u64, (block, &[x]), (block, &[x]));
    }
}

fn code_spaces(target: &'static Target, space: &CodeSpace, code: &Code, jit: &Jit) {
    typed! {
        Made<CodeSpace> = CodeSpace::new(target, &Options::default(), jit::process_symbol);
        &(dyn Send + Sync) = &(space, code.clone());
        Made<*const u8> = space.declare("");
        Option<*const u8> = space.address("");
        [Option<Code>; _] = [space.code(""), Code::at(0_usize)];
        [Made<()>; _] = [space.free(""), space.patch(code, 0_u64, std::ptr::null::<u8>()), code.invalidate(0_u64)];
        () = space.enter(|| space.checkpoint());
        &str = code.name();
        Range<usize> = code.range();
        Option<&Record> = code.stack_map(0_usize);
        [Option<u32>; _] = [code.trap(0_usize), code.position(0_usize)];
        &[String] = jit.warnings();
    }
}

fn walking(frame: &Frame<'_>, root: Root, value: &jit::Value) {
    typed! {
        () = jit::walk(|_: &Frame<'_>| ControlFlow::Break(()));
        &Code = frame.code();
        [usize; _] = [frame.address(), frame.state().len(), root.object, root.pointer];
        Option<u32> = frame.position();
        Option<u64> = frame.id();
        Vec<jit::Value> = frame.state().collect();
        Vec<Root> = frame.roots().collect();
        () = frame.relocate(|object: usize| object);
        u64 = value.bits();
        &[u8] = value.bytes();
    }
}

fn assembling(target: &'static Target, options: assembly::Options, listing: assembly::ListingOptions) {
    typed! {
        Made<Output> = assembly::assemble(target, "", "", &Default::default());
        io::Result<()> = assembly::disassemble(&[target], "", &[], &Default::default(), io::sink());
        io::Result<()> = assembly::disassemble_bytes(target, &[], 0_u64, &listing, io::sink());
        Vec<PathBuf> = options.include_dirs;
        Vec<(String, i64)> = options.definitions;
        [bool; _] = [listing.relocations, listing.hide_bytes, listing.zeros];
    }
}

fn linking(target: &'static Target, options: link::Options, linked: link::Linked, error: link::Error) {
    use link::{Format, Input, Strip};
    typed! {
        Result<link::Linked, link::Error> = link::link(&[target], &Default::default());
        Box<dyn std::error::Error + Send + Sync> = Box::new(error);
        Vec<Input> = options.inputs;
        Vec<PathBuf> = options.library_dirs;
        Option<String> = options.entry;
        [Vec<String>; _] = [options.undefined, options.definitions, linked.warnings];
        Vec<(String, u64)> = options.section_starts;
        Option<u64> = options.image_base;
        [bool; _] = [options.gc_sections, options.eh_frame_hdr, options.map];
        Option<Format> = options.format;
        [Format; _] = [linked.format, Format::Elf, Format::Binary, Format::IntelHex];
        [Strip; _] = [options.strip, Strip::Nothing, Strip::Debug, Strip::All];
        [Input; _] = [Input::File(PathBuf::new()), Input::Script(PathBuf::new()), Input::Library(String::new())];
        [Input; _] = [Input::Bytes(String::new(), vec![0_u8]), Input::WholeArchives(true)];
        Vec<u8> = linked.bytes;
        String = linked.map;
    }
}

fn simulating(target: &'static Target, simulator: &mut sim::Simulator<'_>, options: sim::Options) {
    use sim::{Fault, Parting, Simulator, Streams};
    let Streams { input, output, errors, trace, .. } = Streams::inherited();
    typed! {
        Result<Simulator<'_>, sim::Error> = Simulator::new(&[target], &[], &Default::default(), Streams::default());
        Result<u8, Fault> = simulator.run();
        Result<Option<u8>, Fault> = simulator.step();
        &'static Target = simulator.target();
        u64 = simulator.counter();
        [(); _] = [simulator.set_counter(0_u64), simulator.allow(0_u64)];
        Option<u128> = simulator.register("");
        Option<()> = simulator.set_register("", 0_u128);
        Option<&[u8]> = simulator.memory(0_u64, 0_u64);
        Option<&mut [u8]> = simulator.memory_mut(0_u64, 0_u64);
        Option<sim::Statistics> = simulator.statistics();
        io::Result<Parting> = simulator.debug(io::empty(), io::sink());
        [Parting; _] = [Parting::Released, Parting::Killed];
        [Vec<Vec<u8>>; _] = [options.arguments, options.environment];
        Option<PathBuf> = options.dir;
        Vec<Range<u64>> = options.ram;
        u64 = options.max_memory;
        Option<u64> = options.max_instructions;
        Option<&'static Target> = options.host;
        [bool; _] = [options.trace, options.statistics];
        Box<dyn io::Read> = input;
        [Box<dyn io::Write>; _] = [output, errors, trace];
    }
}

fn outcomes(error: sim::Error, fault: sim::Fault, statistics: sim::Statistics) {
    use sim::Cause::{self, *};
    typed! {
        [Box<dyn std::error::Error + Send + Sync>; _] = [Box::new(error), Box::new(fault.clone())];
        [Cause; _] = [fault.cause, Read(0_u64), Write(0_u64), NoCode, Misaligned, Unknown, Trap, Signal(0_u8)];
        [Cause; _] = [Meaningless(String::new()), Limit(0_u64)];
        [u64; _] = [fault.address, statistics.instructions];
        String = fault.instruction;
        Option<(String, u64)> = fault.function;
        [Vec<(String, u64)>; _] = [statistics.by_instruction, statistics.by_function, statistics.by_call];
    }
}
