//! Registers can be told apart, and every class can be moved.

use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::model::registers::Move;
use crate::records::Record;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::{ClassId, Reg, Register};
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

pub(super) fn check(model: &Model<'_>, errors: &mut Vec<Diagnostic>) {
    let integers = [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64].into_iter();
    let needed: Types = integers.filter(|ty| ty.bits() <= model.word().bits()).collect();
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
            errors.push(model.registers.record(other).as_the_other(fault));
        }
    }
    errors.extend(model.classes.ids().filter_map(|id| check_class(model, id).err()));
    errors.extend(model.moves.iter().filter_map(|&(class, record)| check_moves(model, class, record).err()));
}

fn check_class(model: &Model<'_>, id: ClassId) -> Result<()> {
    let class = &model.classes[id];
    let record = model.classes.record(id);
    // The engines and the meanings take a register's first lane to be its lowest, in memory too.
    if model.data_order == ByteOrder::Big && class.holds.iter().any(Type::is_vector) {
        let fault = record.at("Holds").fault("no class of a big-endian target can hold vectors");
        return Err(fault.help("leave them out, and the compiler keeps each lane in a register of its own"));
    }
    for (index, &reg) in class.members.iter().enumerate() {
        let is_twin = |&&other: &&Reg| model.registers[other].encoding == model.registers[reg].encoding;
        if let Some(&other) = class.members[..index].iter().find(is_twin) {
            let name = model.registers.name(reg);
            let other = model.registers.name(other);
            let message = format!("`{name}` has the encoding of `{other}`, and both are in `{}`", record.name());
            return Err(model.registers.record(reg).at("Encoding").fault(message));
        }
    }
    if !class.holds.is_empty() && class.moves.is_none() {
        return Err(record
            .fault(format!("`{}` has no way to copy, spill or reload", record.name()))
            .help(format!("add `def : UsualMoves<{}>;`, or write `Moves` out", record.name())));
    }
    if !class.holds.is_empty() && !class.in_memory && model.order(id).is_empty() {
        return Err(record.fault(format!("every register of `{}` is reserved", record.name())));
    }
    Ok(())
}

fn check_moves(model: &Model<'_>, id: ClassId, record: Record<'_>) -> Result<()> {
    let class = &model.classes[id];
    let reg = |index: usize| Operand::Reg(class.members[index % class.members.len()]);
    let Some(moves) = &class.moves else { return Ok(()) };
    for kind in Move::ALL {
        let template = moves.of(kind);
        let field = kind.field();
        let fault =
            |cause: &str| Err(record.at(field).fault(format!("`{field}` of `{}` {cause}", model.classes.name(id))));
        let input = |(position, name): (usize, &&str)| match *name {
            "base" => Operand::Reg(model.frame.stack_pointer),
            "offset" => Operand::Imm(0),
            _ => reg(position),
        };
        // A value that lives in memory is copied by a reload and a spill.
        let is_needed = kind.is_the_allocators() && !(class.in_memory && kind == Move::Copy);
        if template.is_empty() && is_needed {
            return fault("is empty");
        } else if model.sets_flags(template) && kind.is_the_allocators() {
            return fault("changes the flags");
        }
        model
            .try_template(template, &kind.inputs().iter().enumerate().map(input).collect::<Vec<_>>())
            .or_else(|cause| fault(&format!("fails: {cause}")))?;
    }
    Ok(())
}
