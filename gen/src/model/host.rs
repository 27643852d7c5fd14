//! How a program reaches the host, and how a debugger sees it.

use super::probes::StateAt;
use crate::records::Record;
use tablesmith_isa::meaning::Location;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::Opcode;

pub(crate) struct HostCall<'a> {
    pub name: &'a str,
    pub number: i64,
    pub leading: Vec<i64>,
}

pub(crate) struct Host<'a> {
    pub record: Record<'a>,
    pub opcode: Opcode,
    /// Registers and numbers.
    pub operands: Vec<Operand>,
    pub number: Reg,
    pub arguments: Vec<Reg>,
    pub result: Reg,
    pub clobbers: Vec<Reg>,
    pub calls: Vec<HostCall<'a>>,
    pub thread_pointer: Option<Location>,
    pub set_thread_pointer: Option<&'a str>,
    pub next_address: Option<Reg>,
}

pub(crate) enum Showing {
    Register(Reg),
    Counter,
    States(Vec<StateAt>),
}

#[derive(Default)]
pub(crate) struct Hosting<'a> {
    pub host: Option<Host<'a>>,
    /// Each after its bits.
    pub shown: Vec<(u32, Showing)>,
}
