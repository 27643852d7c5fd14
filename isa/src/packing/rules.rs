//! Which instructions may be in one bundle.

use super::member::{Member, Refusal};
use crate::bundle::{BundleSuffix, Bundling, Issue};
use crate::instruction::{OperandKind, Role};
use crate::machine::Machine;
use crate::operand::Operand;
use crate::register::Reg;
use std::borrow::Borrow;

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

/// The registers that a member writes, each with whether another may too.
fn written<'m>(
    machine: &'m Machine<'_>,
    bundling: &'m Bundling<'_>,
    member: &'m Member,
) -> impl Iterator<Item = (Reg, bool)> + 'm {
    let all = machine.instruction(member.opcode).operands.iter().zip(&member.operands);
    all.filter_map(|(info, operand)| match (info.kind, *operand) {
        (OperandKind::Reg(Role::Def, _), Operand::Reg(reg)) => Some((reg, bundling.merged.contains(&reg))),
        (OperandKind::Reg(Role::EarlyDef, _), Operand::Reg(reg)) => Some((reg, false)),
        _ => None,
    })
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
pub(crate) fn check_registers<M: Borrow<Member>>(
    machine: &Machine<'_>,
    bundling: &Bundling<'_>,
    members: &[M],
) -> Result<(), Refusal> {
    let overlap = |a: Reg, b: Reg| machine.register(a).units & machine.register(b).units != 0;
    let written = |member| written(machine, bundling, member);
    let all = || members.iter().map(<M as Borrow<Member>>::borrow);
    for (index, member) in all().enumerate() {
        let own = guard(machine, member);
        let may_both_act = |other: &&Member| own.zip(guard(machine, other)).is_none_or(|(own, other)| own == other);
        for (count, (reg, is_merged)) in written(member).enumerate() {
            let mut earlier =
                all().take(index).filter(may_both_act).flat_map(written).chain(written(member).take(count));
            if earlier.any(|(other, is_too)| overlap(reg, other) && !(is_merged && is_too)) {
                return Err(Refusal::WrittenTwice(member.source, reg));
            }
        }
        let others = || all().take(index).chain(all().skip(index + 1));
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
pub(crate) fn check_company(
    bundling: &Bundling<'_>,
    issues: &[Issue],
    suffix: &BundleSuffix<'_>,
) -> Result<(), Refusal> {
    for (index, issue) in issues.iter().enumerate() {
        let clashes = |other: &Issue| issue.excludes.meets(other.traits) || other.excludes.meets(issue.traits);
        let so_far = |traits| issues[..=index].iter().filter(|each| each.traits.meets(traits)).count();
        let is_too_many = bundling.limits.iter().any(|&(traits, most)| so_far(traits) > most.into());
        if issue.is_alone && issues.len() > 1 {
            return Err(Refusal::Alone(index));
        } else if is_too_many || issues[..index].iter().any(clashes) {
            return Err(Refusal::Excluded(index));
        } else if suffix.excludes.meets(issue.traits) {
            return Err(Refusal::ExcludedBySuffix(index));
        }
    }
    Ok(())
}
