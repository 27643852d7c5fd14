//! How a program reaches the host, and how a debugger sees it. It stands among the meanings.

use super::code::{Code, Struct, atom, call, option, rows, slice, text, tuple};
use super::emitter::Emitter;
use crate::model::host::{Host, HostCall, Showing};
use crate::model::probes::StateAt;
use tablesmith_isa::meaning::Location;
use tablesmith_isa::operand::Operand;

impl<'a> Emitter<'_, 'a> {
    pub(super) fn host(&self, host: &Host<'a>) -> Code {
        let mut assembly = String::new();
        self.described.machine.print(host.opcode, &host.operands, &|_, _| {}, &mut assembly);
        let operand = |operand: &Operand| match *operand {
            Operand::Reg(reg) => call("Operand::Reg", vec![self.reg(reg)]),
            other => atom(format!("Operand::{other:?}")),
        };
        let location = |location| match location {
            Location::Register(reg) => call("Location::Register", vec![self.reg(reg)]),
            other => atom(format!("Location::{other:?}")),
        };
        let numbered = |each: &HostCall<'_>| {
            Struct::new("HostCall")
                .field("name", text(each.name))
                .field("number", atom(each.number))
                .field("leading", slice(each.leading.iter().map(atom).collect()))
                .end()
        };
        Struct::tall("Host")
            .field("source", text(&host.record.source()))
            .field("opcode", self.opcode(host.opcode))
            .field("operands", slice(host.operands.iter().map(operand).collect()))
            .field("assembly", text(&assembly))
            .field("number", self.reg(host.number))
            .field("arguments", self.regs(&host.arguments))
            .field("result", self.reg(host.result))
            .field("clobbers", self.regs(&host.clobbers))
            .field("calls", rows(host.calls.iter().map(numbered).collect()))
            .field("thread_pointer", option(host.thread_pointer.map(location)))
            .field("set_thread_pointer", option(host.set_thread_pointer.map(text)))
            .field("next_address", option(host.next_address.map(|reg| self.reg(reg))))
            .end()
    }

    pub(super) fn shown(&self, (bits, showing): &(u32, Showing)) -> Code {
        let member = |member: &StateAt| tuple(vec![atom(format!("{:?}", member.state)), atom(member.low)]);
        let showing = match showing {
            Showing::Register(reg) => call("Shown::Register", vec![self.reg(*reg)]),
            Showing::Counter => atom("Shown::Counter"),
            Showing::States(states) => call("Shown::States", vec![slice(states.iter().map(member).collect())]),
        };
        tuple(vec![atom(bits), showing])
    }
}
