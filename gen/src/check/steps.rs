//! Each frame step serves its whole range, heeds its inputs, and writes only the registers that it may.

use super::cuts::Cutter;
use super::effects::Bookkeeper;
use super::findings::{Fault, Findings, Verdict};
use super::frame::largest_frame;
use super::run::Run;
use crate::diagnostic::Diagnostic;
use crate::model::Model;
use crate::model::frame::Step;
use crate::model::template::Flags;
use rustc_hash::{FxHashMap, FxHashSet};
use tablesmith_isa::immediate::edge_values;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::register::{Reg, Units};
use tablesmith_isa::types::Type;

/// Where a predicate or a transform hides the cuts, so many of the least sizes are tried, since frames are mostly small.
const SMALL_SIZES: i64 = 1 << 10;

pub(super) fn check<'a>(model: &Model<'a>, cutter: &mut Cutter<'_, 'a>, findings: &mut Findings<'_>) {
    let roles = check_roles(model);
    if roles.is_err() {
        return findings.add(roles);
    }
    let bookkeeper = Bookkeeper::new(model);
    findings.add(bookkeeper.check_record());
    findings.add(bookkeeper.check_copies());
    findings.add(bookkeeper.check_pushes());
    for step in Step::ALL.into_iter().filter(|&step| !model.frame.step(step).is_empty()) {
        let stepper = Stepper { model, step, bookkeeper: &bookkeeper };
        findings.add(stepper.check(&stepper.numbers(cutter)));
    }
    for save in &model.frame.routine_saves {
        for (field, body) in [
            ("Save", save.save),
            ("RestoreAndReturn", save.restore_and_return),
            ("RestoreAndLeave", save.restore_and_leave),
        ] {
            let gap = |cause| Fault::Gap(save.record.at(field).fault(format!("`{field}` cannot be encoded: {cause}")));
            findings.add(Run::of(model, body, &[], Flags::Free).map(drop).map_err(gap));
        }
        findings.add(bookkeeper.check_saves(save.save, &[], save.record.at("Save")));
    }
    for routine in model.frame.routines.iter().filter(|routine| routine.body.is_empty()) {
        findings.errors.push(routine.record.at("Body").fault("this routine is empty, so it would not return"));
    }
    findings.add(check_handler_return(model));
}

/// The registers that a frame computes addresses in can hold one, and have no other role.
fn check_roles(model: &Model<'_>) -> Verdict {
    let frame = &model.frame;
    let mut roles: Vec<(&str, Reg)> =
        model.classes.iter().filter_map(|(_, class)| Some(("Zero", class.zero?))).collect();
    let pointers = [
        ("StackPointer", frame.stack_pointer),
        ("FramePointer", frame.frame_pointer),
        ("BasePointer", frame.base_pointer),
    ];
    let scratch = frame.scratch.iter().filter(|&&reg| Some(reg) != frame.link).map(|&reg| ("Scratch", reg));
    let exception = frame.exception.iter().map(|&reg| ("Exception", reg));
    for (field, reg) in
        pointers.into_iter().chain(frame.link.map(|link| ("Link", link))).chain(scratch).chain(exception)
    {
        let name = model.registers.name(reg);
        let fault = |message: String| Err(Fault::Wrong(model.frame_record.at(field).fault(message)));
        // A landing pad has no use for the scratch registers until it has read the exception.
        let clashes = |&&(role, other): &&(&str, Reg)| {
            model.units(&[reg]) & model.units(&[other]) != 0 && (role, field) != ("Scratch", "Exception")
        };
        match roles.iter().find(clashes) {
            Some(("Zero", _)) => return fault(format!("`{name}` is always zero, so it cannot be in `{field}`")),
            Some((role, _)) => return fault(format!("`{name}` is in `{role}`, so it cannot be in `{field}`")),
            None => roles.push((field, reg)),
        }
        let pointers = model.home(model.pointer).map_or(&[][..], |class| &model.classes[class].members);
        let has_other_class = !pointers.contains(&reg) && model.class_of(reg).is_some();
        if has_other_class
            && !matches!(field, "Link" | "StackPointer")
            && !frame.scratch.iter().skip(1).any(|&other| other == reg)
        {
            return fault(format!("`{name}` is in `{field}`, so it must be in the class of pointers"));
        }
    }
    Ok(())
}

fn check_handler_return(model: &Model<'_>) -> Verdict {
    let Some(step) = &model.frame.handler_return else { return Ok(()) };
    let place = step.record.at("Body");
    let inputs = [Operand::Reg(step.offset), Operand::Reg(step.handler)];
    let gap = |cause| Fault::Gap(place.fault(format!("this `HandlerReturn` cannot be encoded: {cause}")));
    let accesses = Run::of(model, step.body, &inputs, Flags::Free).map_err(gap)?.accesses();
    for (name, reg) in [("offset", step.offset), ("handler", step.handler)] {
        if accesses.iter().all(|access| access.units & model.units(&[reg]) == 0) {
            return Err(Fault::Wrong(place.fault(format!("this `HandlerReturn` ignores `${name}`"))));
        }
    }
    Ok(())
}

struct Stepper<'s, 'm, 'a> {
    model: &'m Model<'a>,
    step: Step,
    bookkeeper: &'s Bookkeeper<'m, 'a>,
}

impl Stepper<'_, '_, '_> {
    /// The values of its last input that stand for all that the engines may give it, the least first.
    fn numbers(&self, cutter: &mut Cutter<'_, '_>) -> Vec<i64> {
        let model = self.model;
        let alignment = i64::from(model.frame.alignment);
        let word = i64::from(model.pointer.bytes()).min(alignment);
        let largest = largest_frame(model);
        let powers = || (alignment.ilog2()..super::frame::power_limit(model)).map(|bits| 1i64 << bits);
        let (range, step) = match self.step {
            Step::Leave | Step::LeaveAndReturn => return vec![0],
            Step::Return if model.frame.link.is_some() => return vec![0],
            Step::Align => return powers().map(|power| -power).collect(),
            Step::ProbeDownTo => return powers().collect(),
            Step::Allocate | Step::Free => (1..=largest, alignment),
            Step::Enter => (0..=largest, alignment),
            Step::Return => (0..=largest.min(i32::MAX.into()), word),
            Step::Address => (-largest..=largest, 1),
            Step::CallAbsolute => {
                (1..=if model.pointer == Type::I64 { 2 * largest } else { model.pointer.unsigned(-1) as i64 }, 1)
            }
        };
        let cuts = cutter.of_cases(model.frame.step(self.step), self.step.inputs().len() - 1);
        let mut numbers: Vec<_> = cuts.near(step).collect();
        numbers.extend(edge_values().map(|edge| edge.saturating_sub(edge.rem_euclid(step))));
        // Sums of two powers show a bit that is lost only beside another.
        numbers.extend(powers().flat_map(|power| [power + step, 3 * power]));
        if cuts.is_inexact {
            numbers.extend((1..=SMALL_SIZES).map(|count| count * step.max(word)));
        }
        // An offset of 0 is a copy.
        numbers.retain(|&number| range.contains(&number) && (number != 0 || self.step != Step::Address));
        numbers.sort_unstable_by_key(|&number| (number.unsigned_abs(), number));
        numbers.dedup();
        numbers
    }

    /// The registers among its inputs, in each way that the engines give them.
    fn registers(&self) -> Vec<Vec<Reg>> {
        let frame = &self.model.frame;
        let scratch = self.model.frame_temporary();
        match self.step {
            Step::Align => [frame.stack_pointer].iter().chain(frame.first_scratch()).map(|&reg| vec![reg]).collect(),
            Step::Address => vec![vec![scratch, frame.stack_pointer], vec![frame.base_pointer, frame.frame_pointer]],
            Step::ProbeDownTo => vec![vec![scratch]],
            _ => vec![Vec::new()],
        }
    }

    fn fault(&self, cause: &str) -> Diagnostic {
        let field = self.step.field();
        self.model.frame_record.at(field).fault(format!("`{field}` {cause}"))
    }

    fn check(&self, numbers: &[i64]) -> Verdict {
        let model = self.model;
        let cases = model.frame.step(self.step);
        let flags = if self.step == Step::Address { Flags::Kept } else { Flags::Free };
        let mut gap = Ok(());
        for regs in self.registers() {
            let mut codes = FxHashMap::default();
            let mut shapes = FxHashSet::default();
            for &number in numbers {
                let inputs: Vec<_> = regs.iter().map(|&reg| Operand::Reg(reg)).chain([Operand::Imm(number)]).collect();
                let case = cases.iter().find(|case| model.holds(&case.when, &inputs));
                // Without a case for a size, it is asked for 0.
                if case.is_none() && self.step == Step::Enter {
                    continue;
                }
                let run = match Run::of_cases(model, cases, &inputs, flags) {
                    Ok(run) => run,
                    Err(cause) => {
                        let given = if self.step.inputs().is_empty() {
                            "be encoded".to_owned()
                        } else {
                            format!("hold {number}")
                        };
                        gap = gap.and_then(|()| Err(Fault::Gap(self.fault(&format!("cannot {given}: {cause}")))));
                        continue;
                    }
                };
                if shapes.insert(run.actions.iter().map(|action| action.opcode).collect::<Vec<_>>()) {
                    self.check_registers(&run, number).map_err(|cause| Fault::Wrong(self.fault(&cause)))?;
                }
                if let Some(case) = case {
                    self.bookkeeper.check_step(self.step, case.body, &inputs)?;
                }
                // To probe more often than is asked does no harm.
                let code: Vec<_> = run.actions.into_iter().map(|action| (action.opcode, action.operands)).collect();
                if let Some(other) = codes.insert(code, number).filter(|_| self.step != Step::ProbeDownTo) {
                    let name = self.step.inputs()[regs.len()];
                    return Err(Fault::Wrong(
                        self.fault(&format!("has the same code where `${name}` is {other} as where it is {number}")),
                    ));
                }
            }
        }
        gap
    }

    /// The registers that may hold something which it must leave alone.
    fn kept(&self, number: i64) -> Units {
        let model = self.model;
        let frame = &model.frame;
        let link = model.units(frame.link.as_slice());
        let frame_pointer = model.units(&[frame.frame_pointer]);
        let scratch = model.units(&frame.scratch);
        let all = model.allocatable();
        // A small frame may have given the first scratch register to the allocator.
        let spare = if number.unsigned_abs() >= frame.scratch_from { model.units(frame.first_scratch()) } else { 0 };
        let preserved = all & model.conventions[0].preserved;
        let results = model.passing(&model.conventions[0].results);
        // Some conventions have a use for a scratch register when the function starts.
        let passing = model.conventions.iter().fold(0, |all, each| all | model.passing(&each.arguments));
        let passing = passing & model.units(frame.first_scratch());
        let handlers = model.conventions.iter().filter(|each| each.interrupt.is_some());
        let entering = handlers.fold(passing, |all, each| all | model.units(&model.lists[each.callee_saved]));
        match self.step {
            Step::Allocate | Step::Free | Step::Address => (all | link) & !spare,
            Step::Enter => all & !(scratch & !entering | frame_pointer),
            Step::Align => all & !(scratch & !passing),
            Step::ProbeDownTo | Step::CallAbsolute => all & !scratch,
            Step::Leave | Step::LeaveAndReturn => (preserved | results) & !frame_pointer,
            Step::Return => preserved | results,
        }
    }

    fn check_registers(&self, run: &Run<'_, '_>, number: i64) -> Result<(), String> {
        let model = self.model;
        if let Some((_, cause)) = run.misread_register() {
            return Err(format!("fails: {cause}"));
        } else if let Some(write) = run.stray_write(self.kept(number)) {
            return Err(format!("destroys `{}`, which may be in use", model.name_of_units(write.units)));
        }
        let Some(last) = run.actions.last() else { return Err("has a case without an instruction".to_owned()) };
        let cause = match self.step {
            Step::Align if !run.writes(0) && !self.names_stack_pointer(run) => "does not write `$reg`",
            Step::Address if !run.writes(0) => "does not write `$dst`",
            Step::Address if !run.reads(1) && !self.names_stack_pointer(run) => "does not read `$base`",
            Step::Address if run.destroys(1).is_some() => "destroys `$base`",
            Step::ProbeDownTo if !run.reads(0) => "does not read `$limit`",
            Step::ProbeDownTo if run.stale_read(0, |write| write.origin.is_none()).is_some() => {
                "overwrites `$limit`, which may be the first scratch register"
            }
            Step::Return | Step::LeaveAndReturn
                if model
                    .target
                    .at("Nops")
                    .records()
                    .is_ok_and(|nops| nops.contains(&model.instructions.record(last.opcode))) =>
            {
                "ends in an instruction that does nothing"
            }
            Step::Return if self.misses_link(run) => "jumps through a register, but does not read `Link`",
            _ => return Ok(()),
        };
        Err(cause.to_owned())
    }

    /// A case for the stack pointer may name it rather than the input.
    fn names_stack_pointer(&self, run: &Run<'_, '_>) -> bool {
        let units = self.model.units(&[self.model.frame.stack_pointer]);
        run.accesses().iter().any(|access| access.origin.is_none() && access.units == units)
    }

    fn misses_link(&self, run: &Run<'_, '_>) -> bool {
        let link = self.model.units(self.model.frame.link.as_slice());
        let reads: Vec<_> = run.accesses().into_iter().filter(|access| !access.is_write()).collect();
        link != 0
            && reads.iter().any(|read| read.at + 1 == run.actions.len())
            && reads.iter().all(|read| read.units & link == 0)
    }
}
