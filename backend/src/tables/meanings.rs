//! What instructions do, for the tools that run them.

use super::registers::Template;
use tablesmith_isa::meaning::Meaning;
pub use tablesmith_isa::meaning::{Location, StateId};
pub use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::Reg;
use tablesmith_isa::relocation::Relocation;
use tablesmith_isa::template::Opcode;

pub struct Meanings {
    /// How many bits each register has.
    pub register_bits: &'static [u8],
    pub states: &'static [State],
    /// Each meaning, after the opcodes of the instructions that have it.
    pub instructions: &'static [(&'static [u16], Text)],
    /// The relocations that lead to their symbol itself. Each sets operand 0 from its address to the field's number.
    pub fills: &'static [(&'static Relocation<'static>, Text)],
    pub words: &'static [StateWord],
    pub unprobed: &'static [Unprobed],
    pub host: Option<&'static Host>,
    /// The registers as gdb expects them, each after its bits. It is empty if the description does not say.
    pub shown: &'static [(u32, Shown)],
}

/// A meaning, as [`Meaning::lines`] has written it.
#[derive(Clone, Copy)]
pub struct Text(pub &'static str);

impl Text {
    pub fn parse(self) -> Meaning {
        Meaning::parse(self.0).expect("the generator has written it")
    }
}

pub struct State {
    pub name: &'static str,
    pub bits: u32,
    /// The value that it always has in compiled code.
    pub usual: Option<i64>,
}

/// States that a program reads and writes together, as the bits of a register of the pointers' class.
pub struct StateWord {
    /// The `.td` file and line.
    pub source: &'static str,
    pub states: &'static [StateAt],
    /// Its size, if it lies in memory instead.
    pub bytes: Option<u32>,
    /// What is written to the other bits.
    pub rest: u64,
    /// Inputs: the register, and the base and the offset of the memory.
    pub read: Template,
    pub write: Template,
}

pub struct StateAt {
    pub state: StateId,
    /// Its lowest bit.
    pub low: u32,
    /// Those that it may be given. With none, it may be given any.
    pub values: &'static [i64],
}

/// Inputs on which an instruction is not held against the processor.
pub struct Unprobed {
    pub opcode: Opcode,
    pub reason: &'static str,
    /// It traps on those inputs.
    pub inputs: Text,
}

/// How a program calls the host.
pub struct Host {
    /// The `.td` file and line.
    pub source: &'static str,
    pub opcode: Opcode,
    pub operands: &'static [Operand],
    /// That instruction as text. A template of inline assembly must double each `$` in it.
    pub assembly: &'static str,
    pub number: Reg,
    pub arguments: &'static [Reg],
    pub result: Reg,
    /// The other registers that a call destroys.
    pub clobbers: &'static [Reg],
    pub calls: &'static [HostCall],
    /// A register or a state.
    pub thread_pointer: Option<Location>,
    /// A template of inline assembly, whose `$0` is a register. Without it, there may be a call of this name.
    pub set_thread_pointer: Option<&'static str>,
    /// A register that reads as the address after the instruction.
    pub next_address: Option<Reg>,
}

impl Host {
    /// The call that Linux knows by this name.
    pub fn call(&self, name: &str) -> Option<&'static HostCall> {
        self.calls.iter().find(|call| call.name == name)
    }
}

pub struct HostCall {
    pub name: &'static str,
    pub number: i64,
    /// Constant arguments that come before its own.
    pub leading: &'static [i64],
}

/// What a debugger takes for one register.
#[derive(Clone, Copy)]
pub enum Shown {
    Register(Reg),
    Counter,
    /// Each with its lowest bit.
    States(&'static [(StateId, u32)]),
}
