//! A `ListSave` serves every set that the engines may give it, and a frame that borrows registers can keep the flags.

use super::findings::{Fault, Findings, Verdict};
use super::frame::Stack;
use super::run::{Run, mentions};
use crate::model::Model;
use crate::model::frame::{ListSave, Step};
use crate::model::registers::Move;
use crate::model::template::Flags;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::template::Statement;

pub(super) fn check(model: &Model<'_>, findings: &mut Findings<'_>) {
    if let Some(save) = &model.frame.list_save {
        findings.add(check_registers(model, save).and_then(|()| check_templates(model, save)));
        findings.add(check_pop_link(model, save));
    }
    findings.add(check_borrowing(model));
}

fn has_link(model: &Model<'_>, save: &ListSave<'_>) -> bool {
    model.frame.link.is_some_and(|link| save.regs.contains(&link))
}

fn check_registers(model: &Model<'_>, save: &ListSave<'_>) -> Verdict {
    let wrong = |field, message: String| Err(Fault::Wrong(save.record.at(field).fault(message)));
    let size = |reg| model.class_of(reg).map(|class| model.classes[class].size);
    if let Some(&reg) = save.regs.iter().find(|&&reg| size(reg) != Some(model.pointer.bytes())) {
        return wrong(
            "Registers",
            format!("`{}` is in no class with the size of a pointer", model.registers.name(reg)),
        );
    } else if has_link(model, save) && save.regs.last() != model.frame.link.as_ref() {
        return wrong("Registers", "`Link` must be the last of the set".to_owned());
    } else if !model.frame.fixed_slots.is_empty() {
        return wrong("Registers", "a frame with a `FixedSpillSlot` has no `ListSave`".to_owned());
    }
    let needing = [("PopAndReturn", !save.pop_and_return.is_empty()), ("PopLink", !save.pop_link.is_empty())];
    match needing.iter().find(|(_, is_there)| *is_there && !has_link(model, save)) {
        Some((field, _)) => wrong(field, format!("`{field}` needs `Link` in the set")),
        None => Ok(()),
    }
}

/// Tries each register alone, and all together.
fn check_templates(model: &Model<'_>, save: &ListSave<'_>) -> Verdict {
    let count = save.regs.len();
    let link = if has_link(model, save) { 1 << (count - 1) } else { 0 };
    let unpopped = if save.pop_link.is_empty() { 0 } else { link };
    for (field, body, with, without) in
        [("Push", save.push, 0, 0), ("Pop", save.pop, 0, unpopped), ("PopAndReturn", save.pop_and_return, link, 0)]
    {
        let wrong = |cause: String| Fault::Wrong(save.record.at(field).fault(format!("`{field}` {cause}")));
        if body.is_empty() && field == "PopAndReturn" {
            continue;
        } else if !mentions(body, 0) {
            return Err(wrong("ignores `$regs`".to_owned()));
        } else if body.iter().any(|statement| matches!(statement, Statement::Declare(..))) {
            return Err(wrong("declares an effect, which the engine does".to_owned()));
        }
        let sets = (0..count).map(|bit| 1 << bit).chain([(1 << count) - 1]).map(|set: i64| (set | with) & !without);
        for set in sets.filter(|&set| set != 0) {
            Run::of(model, body, &[Operand::Imm(set)], Flags::Free)
                .map_err(|cause| wrong(format!("fails: {cause}")))?;
        }
    }
    Ok(())
}

fn check_pop_link(model: &Model<'_>, save: &ListSave<'_>) -> Verdict {
    let wrong = |cause: String| Fault::Wrong(save.record.at("PopLink").fault(format!("`PopLink` {cause}")));
    let spares = save.regs.iter().filter(|&&reg| Some(reg) != model.frame.link).map(|&reg| Operand::Reg(reg));
    for spare in spares.chain([Operand::None]).filter(|_| !save.pop_link.is_empty()) {
        let case =
            model.try_cases(&save.pop_link, &[spare], Flags::Free).map_err(|cause| wrong(format!("fails: {cause}")))?;
        let freed = -Stack::default().after(model, case.body, &[spare]).depth;
        if freed != i64::from(model.pointer.bytes()) {
            return Err(wrong(format!("declares that it frees {freed} bytes, and not those of a pointer")));
        }
    }
    Ok(())
}

/// A register may be borrowed between a comparison and its user.
fn check_borrowing(model: &Model<'_>) -> Verdict {
    let place = model.frame_record.at("Borrows");
    let frame = &model.frame;
    let moves = model.home(model.pointer).and_then(|class| model.classes[class].moves.as_ref());
    let Some(moves) = moves.filter(|_| place.flag()) else { return Ok(()) };
    let size = [Operand::Imm(frame.alignment.into())];
    let mut bodies = vec![moves.of(Move::Push), moves.of(Move::Pop)];
    bodies.extend(frame.list_save.iter().flat_map(|save| [save.push, save.pop]));
    if moves.of(Move::Push).is_empty() {
        let case = |step| frame.step(step).iter().find(|case| model.holds(&case.when, &size));
        let is_listed = |reg| frame.list_save.as_ref().is_some_and(|save| save.regs.contains(&reg));
        if !model.home(model.pointer).is_some_and(|class| model.order(class).into_iter().all(is_listed)) {
            bodies.extend([Step::Allocate, Step::Free].into_iter().filter_map(case).map(|case| case.body));
        }
    }
    match bodies.iter().any(|body| model.sets_flags(body)) {
        true => Err(Fault::Wrong(place.fault("to make or to free an emergency slot changes the flags"))),
        false => Ok(()),
    }
}
