//! Reads how a program reaches the host, and how a debugger sees it.

use super::language::{Records, nearest};
use super::template::Inputs;
use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::host::{Host, HostCall, Hosting, Showing};
use crate::model::meanings::Meanings;
use crate::model::probes::StateAt;
use crate::records::Record;
use std::ops::RangeInclusive;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::{Location, StateId};
use tablesmith_isa::operand::Operand;
use tablesmith_isa::template::{Opcode, Statement};
use tablesmith_isa::term::Term;

/// `write` takes three, and no call of Linux takes more than six.
const ARGUMENTS: RangeInclusive<usize> = 3..=6;

pub(super) fn read<'a>(model: &Model<'a>, meanings: &Meanings<'a>, records: &Records<'_, 'a>) -> Result<Hosting<'a>> {
    let host = nearest(records("Host"), "Host")?.map(|record| read_host(model, meanings, record)).transpose()?;
    let mut shown = Vec::new();
    if let Some(view) = nearest(records("DebuggerView"), "DebuggerView")? {
        for record in view.at("Registers").records()? {
            shown.push(read_shown(model, meanings, record)?);
        }
    }
    Ok(Hosting { host, shown })
}

fn read_host<'a>(model: &Model<'a>, meanings: &Meanings<'a>, record: Record<'a>) -> Result<Host<'a>> {
    let (opcode, operands) = read_instruction(model, record.at("Call"))?;
    let register = |field| record.at(field).optional().map(|place| model.register(place)).transpose();
    let arguments = model.register_list(record.at("Arguments"))?;
    if !ARGUMENTS.contains(&arguments.len()) {
        let message = format!("a call takes from {} to {} arguments", ARGUMENTS.start(), ARGUMENTS.end());
        return Err(record.at("Arguments").fault(message));
    }
    let number = model.register(record.at("Number"))?;
    if (0..arguments.len()).any(|index| arguments[index] == number || arguments[..index].contains(&arguments[index])) {
        return Err(record.at("Arguments").fault("the number and each argument need a register of their own"));
    }
    let thread_state = record.at("ThreadState").optional().map(|place| state(meanings, place)).transpose()?.flatten();
    let calls = read_calls(record.at("Calls"))?;
    let names_thread_pointer =
        ["ThreadRegister", "ThreadState"].iter().any(|field| record.at(field).optional().is_some());
    if !names_thread_pointer && calls.iter().any(|call| call.name == "set_thread_pointer") {
        let fault = record.at("Calls").fault("this host has the call `set_thread_pointer`, but no thread pointer");
        return Err(fault.help("set its `ThreadRegister` or its `ThreadState`, or leave the call out"));
    }
    Ok(Host {
        record,
        opcode,
        operands,
        number,
        arguments,
        result: model.register(record.at("Result"))?,
        clobbers: model.register_list(record.at("Clobbers"))?,
        calls,
        thread_pointer: register("ThreadRegister")?.map(Location::Register).or(thread_state.map(Location::State)),
        set_thread_pointer: record.at("SetThreadPointer").optional().map(Place::text).transpose()?,
        next_address: register("NextAddress")?,
    })
}

fn read_instruction<'a>(model: &Model<'a>, place: Place<'a>) -> Result<(Opcode, Vec<Operand>)> {
    let fault = || place.fault("the host is called by one real instruction, whose operands are registers or numbers");
    let &[Statement::Inst(opcode, terms)] = model.template(place, &Inputs::named(&[]))? else { return Err(fault()) };
    let constant = |term: &Term<'_>| match *term {
        Term::Int(number) => Some(Operand::Imm(number)),
        Term::Reg(reg) => Some(Operand::Reg(reg)),
        _ => None,
    };
    let operands = terms.iter().map(constant).collect::<Option<_>>();
    Ok((opcode, operands.filter(|_| !model.instructions[opcode].is_macro()).ok_or_else(fault)?))
}

fn read_calls(place: Place<'_>) -> Result<Vec<HostCall<'_>>> {
    let mut calls = Vec::<HostCall<'_>>::new();
    for record in place.records()? {
        let name = record.at("Name").text()?;
        if calls.iter().any(|call| call.name == name) {
            return Err(place.fault_at(name, format!("the call `{name}` has two numbers")));
        }
        calls.push(HostCall { name, number: record.at("Number").int()?, leading: record.at("Leading").ints()? });
    }
    Ok(calls)
}

/// A description whose meanings were only borrowed has no states left.
fn state<'a>(meanings: &Meanings<'a>, place: Place<'a>) -> Result<Option<StateId>> {
    (meanings.states.len() != 0).then(|| meanings.states.find(place.record()?, "a state", place)).transpose()
}

fn read_shown<'a>(model: &Model<'a>, meanings: &Meanings<'a>, record: Record<'a>) -> Result<(u32, Showing)> {
    let bits = record.at("Width").within::<u32>(8..=Int::MAX_BITS.into())?;
    if bits % 8 != 0 {
        return Err(record.at("Width").fault("a debugger's register has whole bytes"));
    } else if record.is_a("ShownCounter") {
        return Ok((bits, Showing::Counter));
    } else if record.is_a("ShownRegister") {
        return Ok((bits, Showing::Register(model.register(record.at("Of"))?)));
    }
    let mut states = Vec::new();
    for member in record.at("States").optional().map(Place::records).transpose()?.unwrap_or_default() {
        let Some(state) = state(meanings, member.at("Of"))? else { continue };
        let low = member.at("Low").within(0..=i64::from(bits) - i64::from(meanings.states[state].bits))?;
        states.push(StateAt { state, low, values: Vec::new() });
    }
    Ok((bits, Showing::States(states)))
}
