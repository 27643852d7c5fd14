//! The registers and flags that an instruction's `Does` names, and its operands do not.
//!
//! They are found in its text, so that none is lost where a borrowed meaning does not fit a description's registers.

use crate::diagnostic::Result;
use crate::fields::Place;
use crate::model::Model;
use crate::model::instructions::Field;
use crate::model::meanings::Meanings;
use crate::model::operands::{Kind, Operand};
use crate::records::{Dag, Record};
use tablesmith_isa::register::{Reg, Units};
use tablesmith_isa::template::Opcode;

#[derive(Default)]
struct Named<'a> {
    written: Vec<Record<'a>>,
    read: Vec<Record<'a>>,
}

impl<'a> Named<'a> {
    fn add(&mut self, dag: &Dag<'a>) {
        let sets = dag.operator.as_record().is_some_and(|operator| operator.keyword() == "set");
        for (index, (value, _)) in dag.arguments.iter().enumerate() {
            let list = if sets && index == 0 { &mut self.written } else { &mut self.read };
            list.extend(value.as_record());
            value.as_dag().inspect(|inner| self.add(inner));
        }
    }
}

pub(super) fn add_registers<'a>(
    model: &mut Model<'a>,
    meanings: &Meanings<'a>,
    opcode: Opcode,
    does: Place<'a>,
) -> Result<()> {
    let mut named = Named::default();
    does.dags()?.iter().for_each(|effect| named.add(effect));
    // For a call or a return, the convention says what becomes of the registers.
    let leaves = named.written.iter().any(|record| record.keyword() == "PC");
    let tracked = |&record: &Record<'a>| match record.is_a("State") {
        true => meanings.states[meanings.states.find(record, "a state", does).ok()?].within,
        false if leaves || !record.is_a("Register") => None,
        false => model.registers.find(record, "a register", does).ok(),
    };
    let fixed = |operand: &Operand| if let Kind::Fixed(reg) = operand.kind { Some(reg) } else { None };
    let of_operands: Vec<_> = model.instructions[opcode].operands.iter().filter_map(fixed).collect();
    let untracked = model.units(&of_operands) | model.reserved;
    let summary = |records: &[Record<'a>]| -> (Units, bool) {
        let regs: Vec<Reg> = records.iter().filter_map(tracked).collect();
        (model.units(&regs) & !untracked, regs.iter().any(|&reg| model.registers.record(reg).is_a("Flags")))
    };
    let (clobbers, sets_flags) = summary(&named.written);
    let (uses, reads_flags) = summary(&named.read);
    let instruction = &mut model.instructions[opcode];
    if clobbers & !instruction.clobbers != 0 || sets_flags && !instruction.sets_flags {
        instruction.derived.push(Field::Defs);
    }
    if uses & !instruction.uses != 0 || reads_flags && !instruction.reads_flags {
        instruction.derived.push(Field::Uses);
    }
    instruction.clobbers |= clobbers;
    instruction.sets_flags |= sets_flags;
    instruction.uses |= uses;
    instruction.reads_flags |= reads_flags;
    Ok(())
}
