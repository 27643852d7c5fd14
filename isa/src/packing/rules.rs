//! Which instructions may be in one bundle.

use super::member::{Member, Refusal};
use crate::bundle::{BundleSuffix, Bundling, Issue};
use crate::instruction::{OperandKind, Role};
use crate::machine::Machine;
use crate::operand::Operand;
use crate::register::Reg;

/// The values of the operands of a guard.
#[derive(Clone, Copy, PartialEq)]
struct Guarded {
    register: Reg,
    sense: Option<Operand>,
    is_new: bool,
}

fn guard(machine: &Machine<'_>, member: &Member) -> Option<Guarded> {
    let guard = machine.instruction(member.opcode).reading.membership.guard?;
    let operand = |index: u8| member.operands[usize::from(index)];
    Some(Guarded {
        register: operand(guard.register).reg()?,
        sense: guard.sense.map(operand),
        is_new: guard.is_new.is_some_and(|index| operand(index) != Operand::Imm(0)),
    })
}

fn written<'m>(machine: &'m Machine<'_>, member: &'m Member) -> impl Iterator<Item = Reg> + 'm {
    let all = machine.instruction(member.opcode).operands.iter().zip(&member.operands);
    let results = all.filter(|(info, _)| matches!(info.kind, OperandKind::Reg(Role::Def | Role::EarlyDef, _)));
    results.filter_map(|(_, operand)| operand.reg())
}

/// The register that a member may forward to another.
pub(crate) fn result(machine: &Machine<'_>, member: &Member) -> Option<Reg> {
    let first = machine.instruction(member.opcode).operands.first()?;
    member.operands[0].reg().filter(|_| matches!(first.kind, OperandKind::Reg(Role::Def, _)))
}

/// Whether one member gives another the register that it takes from within their bundle.
pub(super) fn feeds(machine: &Machine<'_>, producer: &Member, consumer: &Member) -> bool {
    let Some(index) = machine.instruction(consumer.opcode).reading.membership.forwarded else { return false };
    let condition = |member| guard(machine, member).map(|guard| (guard.register, guard.sense));
    result(machine, producer) == consumer.operands[usize::from(index)].reg()
        && condition(producer).is_none_or(|own| condition(consumer) == Some(own))
}

/// No register gets two values, and each that is taken from another member is written by one.
pub(crate) fn check_registers(
    machine: &Machine<'_>,
    bundling: &Bundling<'_>,
    members: &[Member],
) -> Result<(), Refusal> {
    let overlap = |a: Reg, b: Reg| machine.register(a).units & machine.register(b).units != 0;
    for (index, member) in members.iter().enumerate() {
        let own = guard(machine, member);
        let may_both_act = |other: &&Member| own.zip(guard(machine, other)).is_none_or(|(own, other)| own == other);
        for (count, reg) in written(machine, member).enumerate().filter(|(_, reg)| !bundling.merged.contains(reg)) {
            let earlier = members[..index].iter().filter(may_both_act).flat_map(|other| written(machine, other));
            if earlier.chain(written(machine, member).take(count)).any(|other| overlap(reg, other)) {
                return Err(Refusal::WrittenTwice(member.source, reg));
            }
        }
        let others = || members[..index].iter().chain(&members[index + 1..]);
        if let Some(Guarded { register, is_new: true, .. }) = own
            && !others().any(|other| result(machine, other) == Some(register))
        {
            return Err(Refusal::NotProduced(member.source, register));
        }
        let forwarded = machine.instruction(member.opcode).reading.membership.forwarded;
        if let Some(reg) = forwarded.and_then(|index| member.operands[usize::from(index)].reg())
            && !others().any(|other| feeds(machine, other, member))
        {
            return Err(Refusal::NotProduced(member.source, reg));
        }
    }
    Ok(())
}

/// No member excludes another. A refusal gives one by its index.
pub(crate) fn check_company(issues: &[Issue], suffix: &BundleSuffix<'_>) -> Result<(), Refusal> {
    for (index, issue) in issues.iter().enumerate() {
        let clashes = |other: &Issue| issue.excludes.meets(other.traits) || other.excludes.meets(issue.traits);
        if issue.is_alone && issues.len() > 1 {
            return Err(Refusal::Alone(index));
        } else if issues[..index].iter().any(clashes) {
            return Err(Refusal::Excluded(index));
        } else if suffix.excludes.meets(issue.traits) {
            return Err(Refusal::ExcludedBySuffix(index));
        }
    }
    Ok(())
}
