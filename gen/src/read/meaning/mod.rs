//! Reads what instructions, address modes and relocations mean.

mod effects;
mod functions;
mod implicit;
pub(super) mod probes;
mod reader;
mod typing;
mod values;

use crate::diagnostic::{Diagnostic, Result};
use crate::fields::Place;
use crate::layers::Layer;
use crate::model::Model;
use crate::model::meanings::{Carry, Fill, Holding, Meanings, Relocated, State};
use crate::model::operands::{Kind, Operand};
use crate::records::Record;
use reader::Reader;
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::instruction::Role;
use tablesmith_isa::meaning::StateId;
use tablesmith_isa::register::Reg;
use tablesmith_isa::template::Opcode;
use tablesmith_isa::types::Type;

/// Reads all that the meanings of instructions build on.
pub(super) fn read_groundwork<'a>(model: &Model<'a>, errors: &mut Vec<Diagnostic>) -> Meanings<'a> {
    let mut meanings = Meanings { are_borrowed: only_borrows_meanings(model), ..Meanings::default() };
    let errors = if meanings.are_borrowed { &mut Vec::new() } else { errors };
    for record in model.records.derived_from("State") {
        let state = read_state(model, record, meanings.states.len());
        meanings.states.add(record, state, errors);
    }
    for state in meanings.states.ids() {
        errors.extend(read_address(model, state, &mut meanings).err());
    }
    errors.extend(read_carry(model, &mut meanings).err());
    for whole in model.registers.ids() {
        errors.extend(read_clearing(model, whole, &mut meanings).err());
    }
    meanings.holdings.insert(Type::I1, Holding { fill: Fill::Zeros, up_to: u32::MAX });
    let mut holdings: Vec<_> = model.records.derived_from("Holding").collect();
    // The description's own replace those of a built-in one.
    holdings.sort_by_key(|record| record.layer());
    for record in holdings {
        errors.extend(read_holding(model, record, &mut meanings).err());
    }
    for (id, mode) in model.modes.iter() {
        let Some(place) = model.modes.record(id).at("Means").optional() else { continue };
        match Reader::new(model, &meanings, place, &mode.parts).address() {
            Ok(address) => _ = meanings.modes.insert(id, address),
            Err(error) => errors.push(error),
        }
    }
    for id in model.relocations.ids() {
        let relocated = read_relocated(model, &meanings, model.relocations.record(id));
        meanings.relocations.push(relocated.map_err(|error| errors.push(error)).ok().flatten());
    }
    functions::read_all(model, &mut meanings, errors);
    meanings
}

/// Reads an instruction's `Does`, and adds the registers that it names to the instruction's `Defs` and `Uses`.
pub(super) fn read_instruction<'a>(model: &mut Model<'a>, meanings: &mut Meanings<'a>, opcode: Opcode) -> Result<()> {
    let record = model.instructions.record(opcode);
    let Some(place) = record.at("Does").optional() else { return Ok(()) };
    if model.instructions[opcode].is_macro() {
        return Err(place.fault("a macro does what its expansion does, so it has no `Does`"));
    }
    let is_compiled = !record.at("AssemblyOnly").flag();
    // A `DirectIntrinsic` may use one that is for assembly, and must then know what it destroys.
    if is_compiled || model.instructions[opcode].has_result {
        implicit::add_registers(model, meanings, opcode, place)?;
    }
    let mut reader = Reader::new(model, meanings, place, &model.instructions[opcode].operands);
    if let Err(error) = reader.effects() {
        return if meanings.are_borrowed { Ok(()) } else { Err(error) };
    }
    let Reader { meaning, applications, .. } = reader;
    if is_compiled {
        meanings.applications.insert(opcode, applications);
    }
    meanings.instructions.insert(opcode, meaning);
    Ok(())
}

/// Whether a description says nothing of meanings, and has built-in instructions with registers of its own. What
/// those do was not said for these.
fn only_borrows_meanings(model: &Model<'_>) -> bool {
    let is_own = |record: Record<'_>| record.layer() == Layer::Own;
    let has_own_registers =
        model.classes.iter().any(|(id, class)| !class.holds.is_empty() && is_own(model.classes.record(id)));
    let mut instructions = model.records.derived_from("Instruction");
    has_own_registers && !instructions.any(|record| is_own(record) && record.at("Does").optional().is_some())
}

fn read_state<'a>(model: &Model<'a>, record: Record<'a>, earlier: usize) -> Result<State> {
    if earlier > u16::MAX.into() {
        return Err(record.fault(format!("a target has at most {earlier} states")));
    }
    let bits = record.at("Width").within(1..=Int::MAX_BITS.into())?;
    let within = record.at("Within").optional().map(|place| model.register(place)).transpose()?;
    Ok(State { bits, within, usual: record.at("Usual").optional().map(Place::int).transpose()? })
}

fn read_address<'a>(model: &Model<'a>, state: StateId, meanings: &mut Meanings<'a>) -> Result<()> {
    let Some(place) = meanings.states.record(state).at("AddressOf").optional() else { return Ok(()) };
    if meanings.states[state].bits != model.pointer.bits() {
        return Err(place.fault(format!("an address has {} bits", model.pointer.bits())));
    }
    meanings.addresses.insert(place.text()?, state);
    Ok(())
}

fn read_carry<'a>(model: &Model<'a>, meanings: &mut Meanings<'a>) -> Result<()> {
    let all = model.records.derived_from("CarryChain").collect();
    let Some(record) = super::language::nearest(all, "CarryChain")? else { return Ok(()) };
    let place = record.at("Flag");
    let state = meanings.states.find(place.record()?, "a state", place)?;
    if meanings.states[state].bits != 1 || meanings.states[state].within.is_none() {
        return Err(place.fault("a carry has one bit, and is `Within` the `Flags`"));
    }
    meanings.carry = Some(Carry { state, inverts_borrow: record.at("InvertsBorrow").flag() });
    Ok(())
}

fn read_clearing<'a>(model: &Model<'a>, whole: Reg, meanings: &mut Meanings<'a>) -> Result<()> {
    let place = model.registers.record(whole).at("ClearedByPart");
    if !place.flag() {
        return Ok(());
    }
    let bits = model.register_bits(whole);
    match *model.registers[whole].parts {
        [part] if model.register_bits(part) < bits && bits <= Int::MAX_BITS => meanings.cleared.insert(part, whole),
        _ => {
            return Err(
                place.fault(format!("this needs a register of up to {} bits with one narrower part", Int::MAX_BITS))
            );
        }
    };
    Ok(())
}

fn read_holding<'a>(model: &Model<'a>, record: Record<'a>, meanings: &mut Meanings<'a>) -> Result<()> {
    let ty = model.value_type(record.at("Type"))?;
    if model.home(ty).is_none() && record.layer() == Layer::Own {
        return Err(record.fault(format!("no class holds {}", ty.name())));
    }
    let fill = match record.at("Fill").choice(&["Zeros", "Ones", "Sign"])? {
        "Zeros" => Fill::Zeros,
        "Ones" => Fill::Ones,
        _ => Fill::Sign,
    };
    let up_to = record.at("UpTo").within(0..=Int::MAX_BITS.into())?;
    meanings.holdings.insert(ty, Holding { fill, up_to: if up_to == 0 { u32::MAX } else { up_to } });
    Ok(())
}

fn read_relocated<'a>(model: &Model<'a>, meanings: &Meanings<'a>, record: Record<'a>) -> Result<Option<Relocated>> {
    let Some(fills) = record.at("Fills").optional() else { return Ok(None) };
    let name = "x".to_owned();
    let symbol = [Operand {
        name,
        kind: Kind::Symbol,
        role: Role::Use,
        width: 0,
        run: 1,
        tied: None,
        offset_after: None,
        group: None,
    }];
    let read = |place| Reader::new(model, meanings, place, &symbol).address();
    Ok(Some(Relocated { span: record.span(), refers: read(record.at("Refers"))?, fills: read(fills)? }))
}
