//! Which instructions may be in one bundle.

use super::member::{Borrowed, Member, Refusal};
use super::variant::Test;
use crate::bundle::{BundleSuffix, Bundling, Issue};
use crate::instruction::{OperandKind, Role};
use crate::machine::Machine;
use crate::operand::Operand;
use crate::register::Reg;

/// What a member gives the others of its bundle, and takes from them.
#[derive(Clone, Copy)]
pub(super) struct Links {
    result: Option<Reg>,
    pub forwarded: Option<Reg>,
    pub guard: Option<Test>,
}

impl Links {
    pub fn of(machine: &Machine<'_>, member: Borrowed<'_>) -> Self {
        let forwarded = machine.instruction(member.opcode).reading.membership.forwarded;
        Self {
            result: result(machine, &member),
            forwarded: forwarded.and_then(|index| member.operands[usize::from(index)].reg()),
            guard: Test::of(machine, member.opcode, member.operands),
        }
    }

    /// Whether it gives another member the register that is forwarded to that.
    #[inline]
    pub fn feeds(self, consumer: Self) -> bool {
        let condition = |links: Self| links.guard.map(|test| (test.register, test.is_negated));
        self.result.is_some_and(|result| consumer.forwarded == Some(result))
            && condition(self).is_none_or(|own| condition(consumer) == Some(own))
    }
}

/// The registers that a member writes, each with whether another may too.
fn written<'m>(
    machine: &'m Machine<'_>,
    bundling: &'m Bundling<'_>,
    member: Borrowed<'m>,
) -> impl Iterator<Item = (Reg, bool)> + 'm {
    let all = machine.instruction(member.opcode).operands.iter().zip(member.operands);
    all.filter_map(|(info, operand)| match (info.kind, *operand) {
        (OperandKind::Reg(Role::Def, _), Operand::Reg(reg)) => Some((reg, bundling.merged.contains(&reg))),
        (OperandKind::Reg(Role::EarlyDef, _), Operand::Reg(reg)) => Some((reg, false)),
        _ => None,
    })
}

/// The register that a member may forward to another.
pub(crate) fn result(machine: &Machine<'_>, member: &Member<impl AsRef<[Operand]>>) -> Option<Reg> {
    let first = machine.instruction(member.opcode).operands.first()?;
    member.operands.as_ref()[0].reg().filter(|_| matches!(first.kind, OperandKind::Reg(Role::Def, _)))
}

/// No register gets two values, and each that is taken from another member is written by one.
pub(crate) fn check_registers(
    machine: &Machine<'_>,
    bundling: &Bundling<'_>,
    members: &[Member<impl AsRef<[Operand]>>],
) -> Result<(), Refusal> {
    let overlap = |a: Reg, b: Reg| machine.register(a).units & machine.register(b).units != 0;
    let written = |member| written(machine, bundling, member);
    let links = |member| Links::of(machine, member);
    let all = || members.iter().map(|member| member.with(member.operands.as_ref()));
    for (index, member) in all().enumerate() {
        let own = links(member);
        let may_both_act = |other| own.guard.is_none_or(|own| links(other).guard.is_none_or(|other| own == other));
        for (count, (reg, is_merged)) in written(member).enumerate() {
            let before = all().take(index).filter(|&other| may_both_act(other));
            let mut earlier = before.flat_map(written).chain(written(member).take(count));
            if earlier.any(|(other, is_too)| overlap(reg, other) && !(is_merged && is_too)) {
                return Err(Refusal::WrittenTwice(member.source, reg));
            }
        }
        let others = || all().take(index).chain(all().skip(index + 1)).map(links);
        if let Some(Test { register, is_new: true, .. }) = own.guard
            && !others().any(|other| other.result == Some(register))
        {
            return Err(Refusal::NotProduced(member.source, register));
        }
        if let Some(reg) = own.forwarded
            && !others().any(|other| other.feeds(own))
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
