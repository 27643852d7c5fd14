//! Every convention places every legal type, with rules that all can fire, and can save what it must.

use super::findings::{Fault, Findings, Verdict};
use crate::diagnostic::{Diagnostic, Result};
use crate::layers::Layer;
use crate::model::Model;
use crate::model::calls::{Convention, ListField, Rule, RuleKind, Test};
use crate::model::registers::Class;
use crate::model::table::ListId;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// LLVM's number for `anyregcc`, whose arguments stay in whatever registers they are in.
const ANY_REGISTER: u32 = 13;

pub(super) fn check(model: &Model<'_>, is_whole: bool, errors: &mut Vec<Diagnostic>) {
    if is_whole && model.conventions.first().is_none_or(|first| first.number != 0) {
        let fault = model.target.fault("this target has no `CallingConv` of number 0, which C and the library use");
        errors.push(fault.help("add `defm Standard : UsualConventions<word, arguments, results, saved, alignment>;`"));
    }
    for (index, convention) in model.conventions.iter().enumerate() {
        let is_twin = |other: &&Convention<'_>| {
            other.number == convention.number || !other.keyword.is_empty() && other.keyword == convention.keyword
        };
        if let Some(other) = model.conventions[..index].iter().find(is_twin) {
            errors.push(convention.record.fault(format!(
                "{} has the number or the keyword of {}",
                convention.record.title(),
                other.record.title()
            )));
        }
        errors.extend(check_rules(model, convention).err());
        errors.extend(is_whole.then(|| check_interrupt(model, convention).err()).flatten());
        if is_whole {
            errors.extend(check_saves(model, convention).and_then(|()| check_passing(model, convention)).err());
        }
    }
}

/// Whether a built-in rule depends on a feature, whose classes a description with older files of its own may lack.
fn is_for_later_registers(rule: &Rule<'_>) -> bool {
    matches!(rule.kind, RuleKind::If { test: Test::Features(_), .. }) && rule.record.layer() == Layer::BuiltIn
}

/// Which argument is followed.
#[derive(Clone, Copy, PartialEq)]
enum Argument {
    /// A plain one, with all registers free.
    First,
    /// A plain one, with none free.
    Late,
    /// It may have any attribute, and find any registers free.
    Any,
}

/// Follows sets of types through rules.
struct Flow<'m, 'a> {
    model: &'m Model<'a>,
    argument: Argument,
    /// The rules that some type has reached, and for a test passed.
    fired: Vec<*const Rule<'a>>,
}

impl<'a> Flow<'_, 'a> {
    fn held_by(&self, list: ListId) -> Types {
        let first = self.model.lists[list].first();
        self.model.legal.filter(|ty| {
            self.model.home(ty).zip(first).is_some_and(|(class, reg)| self.model.classes[class].members.contains(reg))
        })
    }

    /// The types that may pass a test, and those that may fail it.
    fn split(&self, test: Test, types: Types) -> (Types, Types) {
        let passing = match test {
            Test::Type(matches) => types.and(matches),
            _ if self.argument == Argument::Any => return (types, types),
            Test::Features(needs) if self.model.features.baseline.has_all(needs) => types,
            Test::VectorUpTo(bits) => types.filter(|ty| ty.is_vector() && ty.bits() <= bits),
            Test::WiderThan(bits) => types.filter(|ty| ty.bits() > bits),
            _ => Types::EMPTY,
        };
        (passing, types.without(passing))
    }

    /// The types that may come out unplaced.
    fn through(&mut self, rules: &[Rule<'a>], mut types: Types) -> Types {
        for rule in rules {
            let mut reached = types;
            match rule.kind {
                RuleKind::If { test, negated, ref rules } => {
                    let (passing, failing) = self.split(test, types);
                    reached = if negated { failing } else { passing };
                    let outside = if negated { passing } else { failing };
                    types = outside.or(self.through(rules, reached));
                }
                RuleKind::Promote(to) => {
                    types = types.iter().map(|ty| if ty.is_int() && ty.bits() < to.bits() { to } else { ty }).collect();
                }
                RuleKind::ExtendFloat(to) => {
                    let is_narrower = |ty: Type| ty.is_float() && ty.bits() < to.bits();
                    types = types.iter().map(|ty| if is_narrower(ty) { to } else { ty }).collect();
                }
                RuleKind::Convert(to) if !types.is_empty() => types = Types::of(to),
                RuleKind::Indirect if !types.is_empty() => types = Types::of(self.model.pointer),
                RuleKind::Registers(list, _) | RuleKind::SomeRegisters(list) => {
                    reached = types.and(self.held_by(list));
                    // A later argument may find the registers used up.
                    if self.argument == Argument::First {
                        types = types.without(reached);
                    }
                }
                RuleKind::Stack { .. } => {
                    reached = types.and(self.model.legal);
                    types = types.without(reached);
                }
                _ => {}
            }
            if !reached.is_empty() {
                self.fired.push(std::ptr::from_ref(rule));
            }
        }
        types
    }

    fn first_idle<'r>(&self, rules: &'r [Rule<'a>]) -> Option<&'r Rule<'a>> {
        rules.iter().find_map(|rule| match &rule.kind {
            _ if is_for_later_registers(rule) => None,
            _ if !self.fired.contains(&std::ptr::from_ref(rule)) => Some(rule),
            RuleKind::If { rules, .. } => self.first_idle(rules),
            _ => None,
        })
    }
}

fn check_rules<'a>(model: &Model<'a>, convention: &Convention<'a>) -> Result<()> {
    let record = convention.record;
    let mut flow = Flow { model, argument: Argument::First, fired: Vec::new() };
    // Other conventions may leave a type to go as the integer with its bits.
    let has_arguments = convention.number != ANY_REGISTER && convention.interrupt.is_none();
    // A type beyond the baseline may be newer than the convention, and then goes in pieces as any other does.
    let usual = model.legal_with(model.features.baseline);
    let wanted = usual.filter(|ty| convention.number == 0 || ty.is_int() && has_arguments);
    let unplaced: Types =
        wanted.iter().filter(|&ty| !flow.through(&convention.arguments, Types::of(ty)).is_empty()).collect();
    if !unplaced.is_empty() {
        return Err(record
            .at("Arguments")
            .fault(format!("no rule of {} places an argument that is {unplaced}", record.title())));
    }
    flow.argument = Argument::Any;
    for (field, rules) in [("Arguments", &convention.arguments), ("Results", &convention.results)] {
        flow.fired.clear();
        flow.through(rules, Types::ALL.filter(|ty| ty != Type::VOID && ty != Type::BLOCK));
        if let Some(rule) = flow.first_idle(rules) {
            let fault = rule
                .record
                .fault(format!("{} can never fire: no value that it could take gets here", rule.record.title()));
            return Err(fault.note(record.at(field).span(), format!("in `{field}` of {}", record.title())));
        }
    }
    Ok(())
}

/// The code that is interrupted may have a value in any register.
fn check_interrupt(model: &Model<'_>, convention: &Convention<'_>) -> Result<()> {
    let Some(interrupt) = &convention.interrupt else { return Ok(()) };
    let record = convention.record;
    model.try_template(interrupt.ret, &[]).map_err(|cause| record.at("Return").fault(cause))?;
    let scratch = model.units(&model.frame.scratch) & !model.units(model.frame.link.as_slice());
    let lost = (model.allocatable() | scratch) & !convention.preserved;
    if lost != 0 {
        let name = model.name_of_units(lost);
        return Err(record.at("CalleeSaved").fault(format!("an interrupt must preserve `{name}` too")));
    }
    Ok(())
}

fn check_saves(model: &Model<'_>, convention: &Convention<'_>) -> Result<()> {
    let record = convention.record;
    let frame = &model.frame;
    let saved = &model.lists[convention.callee_saved];
    if let Some(&reg) = saved.iter().chain(&frame.link).find(|&&reg| model.class_of(reg).is_none()) {
        return Err(record.at("CalleeSaved").fault_at(
            model.registers.name(reg),
            format!("`{}` cannot be saved: no class with `Moves` has it", model.registers.name(reg)),
        ));
    }
    if convention.number == 0 {
        check_frame_registers(model, convention)?;
    }
    Ok(())
}

/// No argument is passed in a register that a prologue may need.
fn check_passing(model: &Model<'_>, convention: &Convention<'_>) -> Result<()> {
    let record = convention.record;
    let passing = model.passing(&convention.arguments);
    // If no frame is large enough to need the scratch register, only probes do, and such a function is refused.
    let needs_scratch = model.frame.scratch_from <= super::frame::largest_frame(model) as u64;
    let reserved = model.reserved | if needs_scratch { model.units(model.frame.first_scratch()) } else { 0 };
    match model.registers.iter().find(|(_, register)| register.units & passing & reserved != 0) {
        Some((reg, _)) => Err(record.at("Arguments").fault(format!(
            "`{}` is reserved, but {} allocates it to an argument",
            model.registers.name(reg),
            record.title()
        ))),
        None => Ok(()),
    }
}

/// A frame is addressed through its pointers after each call, and no step saves its scratch registers.
fn check_frame_registers(model: &Model<'_>, convention: &Convention<'_>) -> Result<()> {
    let frame = &model.frame;
    let fault = |field, reg, verb: &str| {
        let name = model.registers.name(reg);
        let fault = model
            .frame_record
            .at(field)
            .fault_at(name, format!("`{name}` is in `{field}`, so it {verb} be callee-saved"));
        let note = format!("these are callee-saved in {}", convention.record.title());
        Err(fault.note(convention.record.at("CalleeSaved").span(), note))
    };
    for (field, reg) in [("FramePointer", frame.frame_pointer), ("BasePointer", frame.base_pointer)] {
        if model.units(&[reg]) & !convention.preserved != 0 {
            return fault(field, reg, "must");
        }
    }
    let saved = model.units(&model.lists[convention.callee_saved]);
    match frame.scratch.iter().find(|&&reg| Some(reg) != frame.link && model.units(&[reg]) & saved != 0) {
        Some(&reg) => fault("Scratch", reg, "must not"),
        None => Ok(()),
    }
}

/// The checks that need the rest of the model to be sound.
pub(super) fn check_in_full(model: &Model<'_>, findings: &mut Findings<'_>) {
    findings.add(check_late_arguments(model, &model.conventions[0]));
    // Conventions share their parts, and one fault is enough.
    findings.add(model.conventions.iter().try_for_each(|convention| {
        check_lists(model, &convention.arguments)?;
        check_lists(model, &convention.results)?;
        check_results(model, convention)
    }));
    findings.add(model.conventions.iter().try_for_each(|convention| check_variadic(model, convention)));
    findings.add(model.conventions.iter().try_for_each(|convention| check_save_area(model, convention)));
}

/// C takes any number of arguments. What is not an integer can go as one.
fn check_late_arguments<'a>(model: &Model<'a>, convention: &Convention<'a>) -> Verdict {
    let mut flow = Flow { model, argument: Argument::Late, fired: Vec::new() };
    let is_unplaced = |ty: &Type| ty.is_int() && !flow.through(&convention.arguments, Types::of(*ty)).is_empty();
    let unplaced: Types = model.legal.iter().filter(is_unplaced).collect();
    if unplaced.is_empty() {
        return Ok(());
    }
    let record = convention.record;
    let message =
        format!("once its registers are used up, no rule of {} places an argument that is {unplaced}", record.title());
    Err(Fault::Gap(record.at("Arguments").fault(message).help("end the rules with a `CCAssignToStack`")))
}

/// The first register of a list says which types it takes, so the others must hold them too.
fn check_lists(model: &Model<'_>, rules: &[Rule<'_>]) -> Verdict {
    for rule in rules {
        match rule.kind {
            _ if is_for_later_registers(rule) => {}
            RuleKind::If { ref rules, .. } => check_lists(model, rules)?,
            RuleKind::Registers(list, _) | RuleKind::SomeRegisters(list) | RuleKind::BytesInRegisters(list) => {
                let regs = &model.lists[list];
                let holds_all = |(_, class): (_, &Class<'_>)| {
                    !class.holds.is_empty() && regs.iter().all(|reg| class.members.contains(reg))
                };
                if !model.classes.iter().any(holds_all) {
                    return Err(Fault::Wrong(rule.record.fault("the registers of this rule are not all of one class")));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn check_results(model: &Model<'_>, convention: &Convention<'_>) -> Verdict {
    let zeros: Vec<_> = model.classes.iter().filter_map(|(_, class)| class.zero).collect();
    let frame = &model.frame;
    let taken = model.units(&zeros) | model.units(&[frame.stack_pointer]) | model.units(frame.link.as_slice());
    let clash = model.passing(&convention.results) & taken;
    if clash == 0 {
        return Ok(());
    }
    let message = format!(
        "`{}` is reserved, but {} allocates it to a result",
        model.name_of_units(clash),
        convention.record.title()
    );
    Err(Fault::Wrong(convention.record.at("Results").fault(message)))
}

fn check_variadic(model: &Model<'_>, convention: &Convention<'_>) -> Verdict {
    let Some(variadic) = &convention.variadic else { return Ok(()) };
    let place = convention.record.at("VarArgs");
    for &(list, ty) in &variadic.banks {
        let members = model.home(ty).map_or(&[][..], |class| &model.classes[class].members);
        if let Some(&reg) = model.lists[list].iter().find(|reg| !members.contains(reg)) {
            let message = format!(
                "a variadic function cannot save `{}` as {}, which it does not hold",
                model.registers.name(reg),
                ty.name()
            );
            return Err(Fault::Gap(place.fault_at("SavedBank", message)));
        }
    }
    for (index, field) in variadic.fields.iter().enumerate() {
        let end = |field: &ListField| field.offset + field.ty.bytes();
        let fault =
            |what: &str| place.fault_at("ListField", format!("the field of `va_list` at {} {what}", field.offset));
        if end(field) > variadic.size {
            return Err(Fault::Wrong(fault(&format!("ends beyond its {} bytes", variadic.size))));
        } else if variadic.fields[..index].iter().any(|other| other.offset < end(field) && field.offset < end(other)) {
            return Err(Fault::Wrong(fault("overlaps another")));
        } else if field.base != "Zero" && field.ty != model.pointer {
            return Err(Fault::Wrong(fault("is an address, so its type must be that of pointers")));
        } else if !field.ty.is_int() || !model.legal.contains(field.ty) {
            return Err(Fault::Gap(fault("is no integer that a register holds")));
        }
    }
    Ok(())
}

/// Nothing may come between saved registers and the stack arguments that they are to adjoin.
fn check_save_area(model: &Model<'_>, convention: &Convention<'_>) -> Verdict {
    let Some(variadic) = &convention.variadic else { return Ok(()) };
    let record = convention.record;
    let size: u32 = variadic.banks.iter().map(|&(list, ty)| model.lists[list].len() as u32 * ty.bytes()).sum();
    if variadic.area == "BelowArguments" && size != 0 && model.frame.link.is_none() {
        let message = "a variadic function cannot save registers below its arguments, where a call pushes its address";
        let help = "pass unnamed arguments on the stack: for `UsualConventions`, with `let UnnamedOnStack = 1 in`";
        return Err(Fault::Gap(record.at("VarArgs").fault(message).help(help)));
    } else if variadic.area == "Reserved" && record.is_a("UsualConvention") && size != convention.reserved_stack {
        let message = format!("a variadic function saves {size} bytes of registers here, which must fill it");
        return Err(Fault::Wrong(record.at("ReservedStack").fault(message)));
    }
    Ok(())
}
