//! Reads how states are set and seen, and which inputs are not to be run.

use super::reader::Reader;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::model::meanings::Meanings;
use crate::model::probes::{Probing, StateAt, StateWord, Unprobed};
use crate::read::language::Records;
use crate::read::template::Inputs;
use crate::records::Record;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::{Action, Effect};
use tablesmith_isa::types::Type;

/// Words lie beside the registers, within the reach of a spill.
const MAX_WORD_BYTES: i64 = 512;

pub(in crate::read) fn read_all<'a>(
    model: &Model<'a>,
    meanings: &Meanings<'a>,
    records: &Records<'_, 'a>,
    errors: &mut Vec<Diagnostic>,
) -> Probing<'a> {
    let mut probing = Probing::default();
    if meanings.instructions.is_empty() {
        return probing;
    }
    for record in records("StateWord") {
        match read_word(model, meanings, record, &probing.words) {
            Ok(word) => probing.words.push(word),
            Err(error) => errors.push(error),
        }
    }
    for record in records("Unprobed") {
        match read_unprobed(model, meanings, record) {
            Ok(each) => probing.unprobed.extend(each),
            Err(error) => errors.push(error),
        }
    }
    probing
}

fn read_word<'a>(
    model: &Model<'a>,
    meanings: &Meanings<'a>,
    record: Record<'a>,
    earlier: &[StateWord<'a>],
) -> Result<StateWord<'a>> {
    let place = record.at("States");
    let bytes = record.at("Bytes").within(0..=MAX_WORD_BYTES)?;
    let room = if bytes == 0 { model.pointer.bits() } else { 8 * bytes };
    let mut states = Vec::<StateAt>::new();
    for member in place.records()? {
        let state = meanings.states.find(member.at("Of").record()?, "a state", place)?;
        let name = meanings.states.name(state);
        let fault = |what: &str| place.fault_at(name, format!("`{name}` {what}"));
        let bits = meanings.states[state].bits;
        let low = u32::try_from(member.at("Low").int()?).ok().filter(|low| low.saturating_add(bits) <= room);
        let low = low.ok_or_else(|| fault(&format!("lies outside a word of {room} bits")))?;
        let overlaps = |other: &StateAt| other.low < low + bits && low < other.low + meanings.states[other.state].bits;
        if earlier.iter().flat_map(|word| &word.states).chain(&states).any(|other| other.state == state) {
            return Err(fault("already has its place in a word"));
        } else if states.iter().any(overlaps) {
            return Err(fault("shares a bit with another state"));
        } else if low % 8 + bits > Int::MAX_BITS {
            return Err(fault("is so wide that it must start at a byte"));
        }
        states.push(StateAt { state, low, values: member.at("Values").ints()? });
    }
    let inputs = Inputs::named(if bytes == 0 { &["reg"] } else { &["reg", "base", "offset"] });
    let read = model.template(record.at("Read"), &inputs)?;
    let write = model.template(record.at("Write"), &inputs)?;
    Ok(StateWord { record, states, bytes, rest: record.at("Rest").int()? as u64, read, write })
}

fn read_unprobed<'a>(model: &Model<'a>, meanings: &Meanings<'a>, record: Record<'a>) -> Result<Vec<Unprobed<'a>>> {
    let reason = record.at("Reason").text()?;
    let listed = record.at("Instructions");
    let test = record.at("Inputs");
    let read = |instruction: Record<'a>| {
        let opcode = model.instructions.find(instruction, "an instruction", listed)?;
        if !meanings.instructions.contains_key(&opcode) {
            return Err(listed.fault_at(instruction.name(), format!("{} has no `Does`", instruction.title())));
        }
        let mut reader = Reader::new(model, meanings, test, &model.instructions[opcode].operands);
        let guard = reader.bits_of((test.value()?, None), Type::I1)?;
        reader.meaning.effects.push(Effect { guard, action: Action::Trap });
        Ok(Unprobed { record, opcode, reason, inputs: reader.meaning })
    };
    listed.records()?.into_iter().map(read).collect()
}
