//! Gives their instructions to the moves and the frame steps that have operations in the places of those.

use super::templates::Filler;
use super::ways::{Finder, Repertoire, Sort};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::model::frame::Step;
use crate::model::registers::Move;
use crate::model::template::Flags;
use crate::read::{Inputs, cases_have_tasks, has_tasks};
use crate::records::Record;
use tablesmith_isa::immediate::edge_values;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::ClassId;

/// Where any size is allocated in one step, the saves of a larger frame would still be out of most offsets' reach.
const MAX_SINGLE_STEP: i64 = 1 << 15;

/// For a template whose registers are of a class, but for the base of an address.
fn filler<'m, 'a>(
    model: &'m Model<'a>,
    repertoire: &'m Repertoire<'m, 'a>,
    names: &[&str],
    class: ClassId,
) -> Filler<'m, 'a> {
    let sort = |name: &&str| match *name {
        "size" | "offset" | "mask" | "interval" | "address" => Sort::Number,
        "base" => Sort::Register(model.home(model.pointer).unwrap_or(class)),
        _ => Sort::Register(class),
    };
    let samples = edge_values().filter(|&value| model.pointer.normalize(value) == value).collect();
    Filler { finder: Finder { model, repertoire, sorts: names.iter().map(sort).collect() }, may_copy: true, samples }
}

fn add_move<'a>(
    model: &mut Model<'a>,
    repertoire: &Repertoire<'_, 'a>,
    class: ClassId,
    record: Record<'a>,
    kind: Move,
) -> Result<()> {
    let place = record.at(kind.field());
    let lines = model.draft_lines(place, &Inputs::named(kind.inputs()))?;
    let template = filler(model, repertoire, kind.inputs(), class).template(&lines).map_err(|undone| {
        let what = format!("`{}` of `{}`", kind.field(), model.classes.name(class));
        undone.fault(place, &what).help("describe one, with its `Does`, or write the templates out in `Moves`")
    })?;
    if let Some(moves) = &mut model.classes[class].moves {
        moves.templates[kind as usize] = template;
    }
    Ok(())
}

pub(super) fn add_moves<'a>(model: &mut Model<'a>, repertoire: &Repertoire<'_, 'a>, errors: &mut Vec<Diagnostic>) {
    for (class, record) in std::mem::take(&mut model.drafted_moves) {
        let mut drafted = Move::ALL.into_iter().filter(|kind| has_tasks(record.at(kind.field())));
        match drafted.try_for_each(|kind| add_move(model, repertoire, class, record, kind)) {
            Ok(()) => model.moves.push((class, record)),
            Err(error) => errors.push(error),
        }
    }
}

fn add_step<'a>(model: &mut Model<'a>, repertoire: &Repertoire<'_, 'a>, step: Step) -> Result<()> {
    let field = step.field();
    let place = model.frame_record.at(field);
    let class = model.home(model.pointer).ok_or_else(|| place.fault("no class holds pointers"))?;
    if let Some(call) =
        repertoire.jumps.odd_call.filter(|_| step == Step::Return && model.frame_record.span_of(field).is_none())
    {
        let name = model.instructions.name(call);
        let fault = place.fault(format!("`{name}` leaves another address in the link register than `NEXT`"));
        return Err(fault.help("say how to return, with `let Return = [Always<[...]>];`"));
    }
    let drafts = model.drafts(place, &Inputs::named(step.inputs()))?;
    let (cases, undone) = filler(model, repertoire, step.inputs(), class).cases(&drafts, Flags::Free);
    let may_wait = matches!(step, Step::Align | Step::ProbeDownTo) && model.target.at("Incomplete").flag();
    match undone {
        None => model.frame.steps[step as usize] = cases,
        Some(_) if may_wait || step == Step::CallAbsolute && model.frame_record.span_of(field).is_none() => {}
        Some(undone) => {
            let help = format!("describe one, with its `Does`, or write the step out with `let {field} = ...;`");
            return Err(undone.fault(place, &format!("`{field}`")).help(help));
        }
    }
    Ok(())
}

/// The size up to which `Allocate` and `Free` never need their last cases.
fn single_step_limit(model: &Model<'_>) -> u64 {
    let is_near = |size: &i64| {
        [Step::Allocate, Step::Free].into_iter().all(|step| {
            let cases = model.frame.step(step);
            let near = &cases[..cases.len().saturating_sub(1).max(1).min(cases.len())];
            near.iter().any(|case| case.when.holds(&[Operand::Imm(*size)], model.registers.as_slice()))
        })
    };
    let alignment = i64::from(model.frame.alignment);
    (alignment..MAX_SINGLE_STEP).step_by(alignment as usize).take_while(is_near).last().unwrap_or(0) as u64
}

pub(super) fn add_steps<'a>(model: &mut Model<'a>, repertoire: &Repertoire<'_, 'a>, errors: &mut Vec<Diagnostic>) {
    let record = model.frame_record;
    // One missing instruction is mostly missed by several.
    let mut drafted = Step::ALL.into_iter().filter(|step| cases_have_tasks(record.at(step.field())));
    errors.extend(drafted.try_for_each(|step| add_step(model, repertoire, step)).err());
    if record.at("SingleStepLimit").optional().is_none() {
        model.frame.single_step_limit = single_step_limit(model);
    }
}
