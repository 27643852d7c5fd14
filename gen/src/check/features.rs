//! What the engines insert by themselves needs no feature that a function may lack, and a replacement fits its place.

use crate::diagnostic::{Diagnostic, Result};
use crate::fields::Place;
use crate::model::Model;
use crate::model::features::Cleanup;
use crate::model::frame::Step;
use crate::model::operands::{Kind, Operand};
use crate::model::registers::Move;
use crate::model::template::instructions_of;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::template::{Opcode, Statement};

pub(super) fn check(model: &Model<'_>, errors: &mut Vec<Diagnostic>) {
    for (opcode, instruction) in model.instructions.iter() {
        errors.extend(instruction.replaces.and_then(|old| check_replacement(model, old, opcode).err()));
    }
    errors.extend(model.features.cleanups.iter().filter_map(|cleanup| check_cleanup(model, cleanup).err()));
    errors.extend(check_templates(model).err());
}

/// A template that runs in any function with the features `given`.
fn check_available(model: &Model<'_>, body: &[Statement<'_>], given: FeatureSet, place: Place<'_>) -> Result<()> {
    for (opcode, _) in instructions_of(body) {
        let lacking = model.instructions[opcode].needs.without(given);
        if !lacking.is_empty() {
            let name = model.instructions.name(opcode);
            let message = format!("`{name}` needs {}, which a function may lack here", model.features.show(lacking));
            return Err(place.fault_at(name, message).help("use one that needs less, and let this one `Replaces` it"));
        }
    }
    Ok(())
}

fn check_templates(model: &Model<'_>) -> Result<()> {
    for &(class, record) in &model.moves {
        let class = &model.classes[class];
        let Some(moves) = &class.moves else { continue };
        for kind in Move::ALL {
            check_available(model, moves.of(kind), class.needs, record.at(kind.field()))?;
        }
    }
    for (opcode, instruction) in model.instructions.iter() {
        for case in instruction.folds.iter().flat_map(|(_, cases)| cases) {
            check_available(model, case.body, instruction.needs, model.instructions.record(opcode).at(""))?;
        }
    }
    let frame = &model.frame;
    let always = |body, place| check_available(model, body, FeatureSet::NONE, place);
    for step in Step::ALL {
        frame.step(step).iter().try_for_each(|case| always(case.body, model.frame_record.at(step.field())))?;
    }
    frame.routines.iter().try_for_each(|routine| always(routine.body, routine.record.at("")))?;
    for save in &frame.routine_saves {
        let bodies = [save.save, save.restore_and_return, save.restore_and_leave];
        bodies.into_iter().try_for_each(|body| always(body, save.record.at("")))?;
    }
    if let Some(save) = &frame.list_save {
        [save.push, save.pop, save.pop_and_return].into_iter().try_for_each(|body| always(body, save.record.at("")))?;
    }
    frame.handler_return.iter().try_for_each(|step| always(step.body, step.record.at("")))
}

fn check_cleanup(model: &Model<'_>, cleanup: &Cleanup<'_>) -> Result<()> {
    let place = cleanup.record.at("Body");
    model.try_template(cleanup.body, &[]).map_err(|cause| place.fault(cause))?;
    let changes = |(opcode, _): (Opcode, _)| {
        let instruction = &model.instructions[opcode];
        instruction.sets_flags || instruction.has_result || instruction.clobbers != 0
    };
    if instructions_of(cleanup.body).any(changes) {
        return Err(
            place.fault("a cleanup runs while arguments are in their registers, so it has no results or `Defs`")
        );
    }
    check_available(model, cleanup.body, model.classes[cleanup.class].needs, place)
}

/// Whether an operand takes all that another does.
fn takes_all(model: &Model<'_>, new: &Operand, old: &Operand) -> bool {
    let is_as_wide = match (new.kind, old.kind) {
        (Kind::Class(new), Kind::Fixed(old)) => model.classes[new].members.contains(&old),
        (Kind::Class(new), Kind::Class(old)) => {
            model.classes[old].members.iter().all(|reg| model.classes[new].members.contains(reg))
        }
        (Kind::Imm(new), Kind::Imm(old)) if new != old => {
            let old = model.imms[old].range;
            model.imms[new].range.covers(old.min, old.max) && !old.or_symbol
        }
        (new, old) => new == old,
    };
    let mode = |operand: &Operand| operand.group.as_ref().map(|group| group.length);
    is_as_wide && new.role == old.role && (new.tied.is_none() || new.tied == old.tied) && mode(new) == mode(old)
}

/// Whether a macro may become an instruction, by way of at most `depth` others.
fn leads_to(model: &Model<'_>, from: Opcode, to: Opcode, depth: u32) -> bool {
    let mut inner = model.instructions[from].cases.iter().flat_map(|case| instructions_of(case.body));
    inner.any(|(opcode, _)| opcode == to || depth > 0 && opcode != from && leads_to(model, opcode, to, depth - 1))
}

fn check_replacement(model: &Model<'_>, replaced: Opcode, opcode: Opcode) -> Result<()> {
    /// Deeper than macros nest in practice. Beyond it, layout refuses an expansion that has no end.
    const DEPTH: u32 = 4;
    let old = &model.instructions[replaced];
    let new = &model.instructions[opcode];
    let name = model.instructions.name(replaced);
    let unfit = new.operands.iter().zip(&old.operands).find(|(new, old)| !takes_all(model, new, old));
    let cause = if old.needs.or(model.features.baseline).has_all(new.needs) {
        format!("it needs no feature beyond those of `{name}` and the baseline")
    } else if old.replaces.is_some() {
        format!("`{name}` is a replacement itself")
    } else if new.operands.len() != old.operands.len() {
        format!("it has {} operands, and `{name}` has {}", new.operands.len(), old.operands.len())
    } else if let Some((new, old)) = unfit {
        format!("its `${}` does not take all that `${}` of `{name}` does", new.name, old.name)
    } else if new.clobbers != old.clobbers || new.sets_flags != old.sets_flags || new.reads_flags != old.reads_flags {
        format!("it changes a register, or uses the flags, where `{name}` does not")
    } else if new.delay_slots != old.delay_slots || new.inverse.is_some() != old.inverse.is_some() {
        format!("it differs from `{name}` in its delay slots, or in having an `Inverse`")
    } else if leads_to(model, opcode, replaced, DEPTH) {
        format!("it expands to `{name}`")
    } else if model.records.derived_from("Bundling").next().is_some() {
        "the target has a `Bundling`".to_owned()
    } else {
        return Ok(());
    };
    let record = model.instructions.record(opcode);
    Err(record.at("Replaces").fault(format!("{} cannot replace `{name}`: {cause}", record.title())))
}
