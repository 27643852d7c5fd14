//! The steps for hardening can be encoded, and destroy nothing that the code round them may hold.

use super::findings::{Fault, Findings, Verdict};
use super::run::Run;
use crate::fields::Place;
use crate::model::Model;
use crate::model::hardening::{Cleared, Clearing, LandingPads, ReturnGuard};
use crate::model::template::{Flags, Template};
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::Units;

pub(super) fn check(model: &Model<'_>, findings: &mut Findings<'_>) {
    let hardening = &model.frame.hardening;
    if let Some(pads) = &hardening.pads {
        findings.add(check_pads(model, pads));
    }
    for (index, guard) in hardening.return_guards.iter().enumerate() {
        findings.add(check_guard(model, guard, &hardening.return_guards[..index]));
    }
    for cleared in &hardening.cleared {
        findings.add(check_cleared(model, cleared));
    }
    if let Some(profiler) = hardening.profiler.as_ref().filter(|profiler| !profiler.early.is_empty()) {
        findings.add(run(model, profiler.early, &[], profiler.record.at("Early"), held_anywhere(model)).map(drop));
    }
}

fn wrong(place: Place<'_>, message: impl Into<String>) -> Verdict {
    Err(Fault::Wrong(place.fault(message)))
}

/// What may hold a value before a prologue and after an epilogue.
fn held_anywhere(model: &Model<'_>) -> Units {
    model.allocatable() | model.units(model.frame.link.as_slice())
}

/// Runs a template, which must leave the registers `kept` alone.
fn run<'m, 'a>(
    model: &'m Model<'a>,
    body: Template<'_>,
    inputs: &[Operand],
    place: Place<'_>,
    kept: Units,
) -> Result<Run<'m, 'a>, Fault> {
    let fault = |cause: String| Fault::Wrong(place.fault(format!("this template {cause}")));
    let run =
        Run::of(model, body, inputs, Flags::Free).map_err(|cause| fault(format!("cannot be encoded: {cause}")))?;
    if run.actions.is_empty() {
        Err(fault("has no instruction".to_owned()))
    } else if let Some((_, cause)) = run.misread_register() {
        Err(fault(format!("fails: {cause}")))
    } else if let Some(write) = run.stray_write(kept) {
        Err(fault(format!("destroys `{}`, which may be in use", model.name_of_units(write.units))))
    } else {
        Ok(run)
    }
}

fn check_pads(model: &Model<'_>, pads: &LandingPads<'_>) -> Verdict {
    run(model, pads.for_calls, &[], pads.record.at("ForCalls"), held_anywhere(model))?;
    run(model, pads.for_jumps, &[], pads.record.at("ForJumps"), held_anywhere(model))?;
    if let Some(reg) = pads.tail_call_register.filter(|reg| !model.frame.scratch.contains(reg)) {
        let name = model.registers.name(reg);
        return wrong(pads.record.at("TailCallRegister"), format!("`{name}` must be a `Scratch` register"));
    }
    for &(record, usual, twin) in &pads.twins {
        let kinds = |opcode| model.instructions[opcode].operands.iter().map(|operand| (operand.role, operand.kind));
        if !kinds(usual).eq(kinds(twin)) {
            return wrong(record.at("Twin"), "a twin must have the same operands as the usual instruction");
        }
    }
    Ok(())
}

fn check_guard(model: &Model<'_>, guard: &ReturnGuard<'_>, earlier: &[ReturnGuard<'_>]) -> Verdict {
    if model.frame.link.is_none() {
        return wrong(guard.record.at("Protect"), "a `ReturnGuard` needs a frame with a `Link`");
    } else if earlier.iter().any(|other| other.switches & !guard.switches == 0) {
        return wrong(
            guard.record.at("Switches"),
            "an earlier `ReturnGuard` serves every function with these switches",
        );
    }
    run(model, guard.protect, &[], guard.record.at("Protect"), model.allocatable())?;
    run(model, guard.check, &[], guard.record.at("Check"), model.allocatable()).map(drop)
}

fn check_cleared(model: &Model<'_>, cleared: &Cleared<'_>) -> Verdict {
    let record = cleared.record;
    match cleared.way {
        Clearing::Each(body) => {
            for &reg in cleared.regs.iter().filter(|&&reg| model.units(&[reg]) & model.allocatable() != 0) {
                if !run(model, body, &[Operand::Reg(reg)], record.at("Clear"), held_anywhere(model))?.writes(0) {
                    return wrong(record.at("Clear"), "this template does not write `$reg`");
                }
            }
            Ok(())
        }
        Clearing::Stack { push, pop, .. } => {
            let others = held_anywhere(model) & !model.units(&cleared.regs);
            run(model, push, &[], record.at("Push"), others)?;
            run(model, pop, &[], record.at("Pop"), others).map(drop)
        }
    }
}
