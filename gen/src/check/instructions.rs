//! Every instruction holds all its operands, and no two have the same bits.

use super::sample::{Operands, SYMBOL_MARK, Sample, Samples};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::model::instructions::{Instruction, Kind, Operand, fields_of};
use crate::model::patterns::Bound;
use crate::model::table::InstId;
use crate::model::template::{Action, Statement};
use crate::model::terms::Term;
use rustc_hash::{FxHashMap, FxHashSet};

/// The values that each operand may take.
type Domain = Vec<Vec<Sample>>;

pub(super) fn check(model: &Model<'_>, samples: &Samples, errors: &mut Vec<Diagnostic>) {
    let (mut seen, mut tried_addresses) = (FxHashMap::default(), FxHashSet::default());
    for (id, instruction) in model.instructions.iter().filter(|(_, instruction)| instruction.is_linked) {
        // Instructions with one mode and as many pieces almost surely share its encoding.
        let mode = instruction.operands.iter().find_map(|operand| operand.group.as_ref()?.mode);
        let weight: usize = instruction.encodings.iter().map(|used| model.encodings[used.0].weight).sum();
        let (domains, is_new) =
            (domains(model, instruction, samples), weight == 0 || tried_addresses.insert((mode, weight)));
        let varied = |(form, domain): (usize, &Domain)| {
            vary(model, id, domain, |index| if is_address(instruction, index) { is_new } else { form == 0 })
        };
        let checked = flags(model, id).and_then(|()| domains.iter().enumerate().try_for_each(varied));
        errors.extend(checked.and_then(|()| distinguish(model, id, &domains[0], &mut seen)).err());
    }
}

fn is_address(instruction: &Instruction<'_>, index: usize) -> bool {
    instruction.operands[..=index]
        .iter()
        .enumerate()
        .any(|(first, operand)| operand.group.as_ref().is_some_and(|group| index < first + group.length))
}

fn candidates(model: &Model<'_>, operand: &Operand, is_macro: bool, samples: &Samples) -> Vec<Sample> {
    match operand.kind {
        Kind::Class(class) if model.classes[class].in_memory => vec![Sample::Reg(model.frame.stack_pointer)],
        Kind::Class(class) => {
            let order = Some(model.order(class)).filter(|order| is_macro && !order.is_empty());
            order.unwrap_or_else(|| model.classes[class].members.clone()).into_iter().map(Sample::Reg).collect()
        }
        Kind::Fixed(reg) => vec![Sample::Reg(reg)],
        Kind::Imm(imm) => samples.telling(imm).iter().copied().map(Sample::Imm).collect(),
        Kind::Label(imm) => samples.telling(imm).iter().copied().map(Sample::Label).collect(),
        Kind::Symbol => vec![Sample::Symbol],
    }
}

/// A domain for each form of the instruction's address.
fn domains(model: &Model<'_>, instruction: &Instruction<'_>, samples: &Samples) -> Vec<Domain> {
    let plain: Domain = instruction
        .operands
        .iter()
        .map(|operand| candidates(model, operand, instruction.encodings.is_empty(), samples))
        .collect();
    let address = instruction
        .operands
        .iter()
        .enumerate()
        .find_map(|(first, operand)| Some((first, operand.group.as_ref()?.mode?)));
    let Some((first, mode)) = address else { return vec![plain] };
    let with_form = |form: &crate::model::patterns::Form<'_>| {
        let mut domain = plain.clone();
        for (values, part) in domain[first..].iter_mut().zip(&form.parts) {
            match *part {
                Term::Input(binding) if form.bindings[binding].1 == Bound::Symbol => *values = vec![Sample::Symbol],
                Term::Input(_) | Term::Apply(..) => {}
                _ => *values = vec![model.evaluate(part, &[])],
            }
        }
        domain
    };
    model.modes[mode].forms.iter().map(with_form).collect()
}

/// Operands that differ from each other, and that short encodings are unlikely to hold.
fn usual(instruction: &Instruction<'_>, domain: &Domain) -> Operands {
    let pick = |(index, values): (usize, &Vec<Sample>)| {
        values[values.len() - 1 - if matches!(values[0], Sample::Reg(_)) { (index + 1) % values.len() } else { 0 }]
    };
    tied(instruction, domain.iter().enumerate().map(pick).collect())
}

fn tied(instruction: &Instruction<'_>, mut operands: Operands) -> Operands {
    for (index, operand) in instruction.operands.iter().enumerate() {
        operands[index] = operands[operand.tied.unwrap_or(index)];
    }
    operands
}

/// Tries each value of each chosen operand in turn.
fn vary(model: &Model<'_>, id: InstId, domain: &Domain, is_chosen: impl Fn(usize) -> bool) -> Result<()> {
    let (instruction, record) = (&model.instructions[id], model.instructions.record(id));
    let base = usual(instruction, domain);
    attempt(model, id, &base)?;
    for (index, operand) in
        instruction.operands.iter().enumerate().filter(|&(index, operand)| operand.tied.is_none() && is_chosen(index))
    {
        let mut meanings = FxHashMap::default();
        for &sample in &domain[index] {
            let mut operands = base.clone();
            operands[index] = sample;
            let Some(bytes) = attempt(model, id, &tied(instruction, operands))? else { continue };
            let Some(other) =
                meanings.insert(bytes, sample).filter(|&other| !may_coincide(model, operand, other, sample))
            else {
                continue;
            };
            let (name, title) = (&operand.name, record.title());
            let encode_alike = |&value: &Sample| {
                let mut operands = base.clone();
                operands[index] = value;
                attempt(model, id, &tied(instruction, operands))
                    .is_ok_and(|bytes| bytes.is_some_and(|bytes| meanings.len() == 1 && meanings.contains_key(&bytes)))
            };
            return Err(record.at("Ins").fault_at(
                &format!("${name}"),
                match domain[index].iter().all(encode_alike) {
                    true => format!("`${name}` of {title} reaches no bit"),
                    false => format!(
                        "`${name}` of {title} does not fit its bits: {} is encoded as {} is",
                        model.show(sample),
                        model.show(other)
                    ),
                },
            ));
        }
    }
    Ok(())
}

/// A field that takes both signed and unsigned numbers has two for each half of its patterns.
fn may_coincide(model: &Model<'_>, operand: &Operand, a: Sample, b: Sample) -> bool {
    match (operand.kind, a, b) {
        (Kind::Imm(imm), Sample::Imm(a), Sample::Imm(b)) => {
            a.abs_diff(b) == model.imms[imm].max as u64 + 1
                && model.imms[imm].max / 2 + 1 == model.imms[imm].min.wrapping_neg()
        }
        // That is a fault of the registers, and reported there.
        (_, Sample::Reg(a), Sample::Reg(b)) => model.registers[a].encoding == model.registers[b].encoding,
        _ => false,
    }
}

/// The bytes for some operands, or `None` if they are soundly expanded.
fn attempt(model: &Model<'_>, id: InstId, operands: &[Sample]) -> Result<Option<Vec<u16>>> {
    let (instruction, record, mut bytes) = (&model.instructions[id], model.instructions.record(id), Vec::new());
    let fault = |cause: &str| {
        let given: Vec<_> = instruction
            .operands
            .iter()
            .zip(operands)
            .map(|(operand, &sample)| format!("`${}` = {}", operand.name, model.show(sample)))
            .collect();
        let what = if given.is_empty() { "be encoded".to_owned() } else { format!("hold {}", given.join(", ")) };
        record.fault(format!("{} cannot {what}: {cause}", record.title()))
    };
    if !model.encode(&instruction.encodings, operands, &mut bytes) {
        let tried = if instruction.cases.is_empty() {
            Err("no encoding applies".to_owned())
        } else {
            model.try_instruction(id, operands, 0)
        };
        return tried.map(|()| None).map_err(|cause| fault(&cause));
    }
    match operands.contains(&Sample::Symbol) && bytes.iter().all(|&byte| byte < SYMBOL_MARK) {
        true => Err(fault("no fixup takes the symbol")),
        false => Ok(Some(bytes)),
    }
}

fn distinguish(model: &Model<'_>, id: InstId, domain: &Domain, seen: &mut FxHashMap<Vec<u16>, InstId>) -> Result<()> {
    let Some(bytes) = attempt(model, id, &usual(&model.instructions[id], domain))? else { return Ok(()) };
    let other = *seen.entry(bytes).or_insert(id);
    let (record, earlier) = (model.instructions.record(id), model.instructions.record(other));
    let original = |record: crate::records::Record<'_>| record.at("AliasOf").record().unwrap_or(record).id;
    // One instruction may be described twice, for operands of different classes.
    let wording = |id: InstId| {
        let text = model.instructions[id].syntax.last().map_or("", |syntax| syntax.text);
        fields_of(text).fold(text.to_owned(), |text, name| text.replacen(&format!("${name}"), "$", 1))
    };
    if original(record) == original(earlier) || original(record) == earlier.id || wording(id) == wording(other) {
        return Ok(());
    }
    let fault = record
        .fault(format!("{} has the same bits as {}", record.title(), earlier.title()))
        .note(earlier.span(), "this is the other");
    Err(fault.help(format!("if that is meant, write `let AliasOf = {};`", earlier.name())))
}

/// The first instruction of a sequence that reads flags which none before it has set.
pub(super) fn reads_unset_flags(model: &Model<'_>, body: &[Statement]) -> Option<InstId> {
    let mut instructions =
        body.iter().filter_map(|statement| if let Action::Inst(id) = statement.0 { Some(id) } else { None });
    instructions
        .find(|&id| model.instructions[id].sets_flags || model.instructions[id].reads_flags)
        .filter(|&id| model.instructions[id].reads_flags)
}

fn flags(model: &Model<'_>, id: InstId) -> Result<()> {
    let (instruction, record) = (&model.instructions[id], model.instructions.record(id));
    match instruction
        .cases
        .iter()
        .find_map(|case| reads_unset_flags(model, &case.body))
        .filter(|_| !instruction.reads_flags)
    {
        Some(reader) => Err(record
            .at("Expansion")
            .fault_at(
                model.instructions.name(reader),
                format!("`{}` reads the flags before {} sets them", model.instructions.name(reader), record.title()),
            )
            .help("list the flags in `Uses`")),
        None => Ok(()),
    }
}
