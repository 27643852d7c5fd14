//! Registers can be told apart, and every class can be moved.

use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::model::registers::MOVES;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::{ClassId, Register};
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

pub(super) fn check(model: &Model<'_>, errors: &mut Vec<Diagnostic>) {
    let needed: Types = [Type::I1, Type::I8, Type::I16, Type::I32, model.pointer].into_iter().collect();
    if !needed.without(model.legal).is_empty() {
        errors.push(model.target.fault(format!("no register class holds {}", needed.without(model.legal))));
    }
    for (id, register) in model.registers.iter() {
        let is_twin = |(_, other): &(_, &Register<'_>)| {
            other.dwarf.is_some() && other.dwarf == register.dwarf && other.units & register.units == 0
        };
        if let Some((other, _)) = model.registers.iter().take(id.0.into()).find(is_twin) {
            let message =
                format!("`{}` has the DWARF number of `{}`", model.registers.name(id), model.registers.name(other));
            let fault = model.registers.record(id).at("Dwarf").fault(message);
            errors.push(fault.note(model.registers.record(other).span(), "this is the other"));
        }
    }
    errors.extend(model.classes.ids().filter_map(|id| check_class(model, id).err()));
    errors.extend(model.moves.iter().filter_map(|&(class, record)| check_moves(model, class, record).err()));
}

fn check_class(model: &Model<'_>, id: ClassId) -> Result<()> {
    let (class, record) = (&model.classes[id], model.classes.record(id));
    for (index, &reg) in class.members.iter().enumerate() {
        if let Some(&other) = class.members[..index]
            .iter()
            .find(|&&other| model.registers[other].encoding == model.registers[reg].encoding)
        {
            let (name, other) = (model.registers.name(reg), model.registers.name(other));
            return Err(model
                .registers
                .record(reg)
                .at("Encoding")
                .fault(format!("`{name}` has the encoding of `{other}`, and both are in `{}`", record.name())));
        }
    }
    if !class.holds.is_empty() && class.moves.is_none() {
        return Err(record
            .fault(format!("`{}` has no way to copy, spill or reload", record.name()))
            .help(format!("add `def : Moves<{}, ...>;`", record.name())));
    }
    if !class.holds.is_empty() && !class.in_memory && model.order(id).is_empty() {
        return Err(record.fault(format!("every register of `{}` is reserved", record.name())));
    }
    Ok(())
}

fn check_moves(model: &Model<'_>, id: ClassId, record: crate::records::Record<'_>) -> Result<()> {
    let class = &model.classes[id];
    let reg = |index: usize| Operand::Reg(class.members[index % class.members.len()]);
    for (index, (template, (field, names))) in class.moves.iter().flat_map(|moves| moves.iter()).zip(MOVES).enumerate()
    {
        let fault =
            |cause: &str| Err(record.at(field).fault(format!("`{field}` of `{}` {cause}", model.classes.name(id))));
        let input = |(position, name): (usize, &&str)| match *name {
            "base" => Operand::Reg(model.frame.stack_pointer),
            "offset" => Operand::Imm(0),
            _ => reg(position),
        };
        if template.is_empty() && index < 3 && !(class.in_memory && index == 0) {
            return fault("is empty");
        } else if model.sets_flags(template) && index < 3 {
            return fault("changes the flags");
        }
        model
            .try_template(template, &names.iter().enumerate().map(input).collect::<Vec<_>>())
            .or_else(|cause| fault(&format!("fails: {cause}")))?;
    }
    Ok(())
}
