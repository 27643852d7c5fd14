//! What a target says about itself as a whole agrees with its parts.

use super::coverage::Coverage;
use super::findings::{Fault, Findings, Verdict};
use crate::model::Model;
use crate::model::operands::{Kind, Operand};
use tablesmith_isa::op::Op;
use tablesmith_isa::reach::{self, Reach};
use tablesmith_isa::types::Type;

/// The bits of a pointer, where a data layout does not give them.
const DEFAULT_POINTER_BITS: u32 = 64;

pub(super) fn check(model: &Model<'_>, coverage: &Coverage, findings: &mut Findings<'_>) {
    let place = model.target.at("DataLayout");
    if let Ok(layout) = place.text()
        && let Err(cause) = check_layout(model, layout)
    {
        findings.warnings.push(place.fault(format!("the data layout {cause}")));
    }
    findings.add(check_jump(model));
    findings.add(check_implicit_addends(model));
    // An incomplete target has its list of what is missing.
    if !model.target.at("Incomplete").flag() {
        findings.add(check_fences(model, coverage));
        findings.add(check_thread_locals(model, Reach(coverage.symbol_ways)));
    }
}

fn check_layout(model: &Model<'_>, layout: &str) -> Result<(), String> {
    let mut pointer_bits = DEFAULT_POINTER_BITS;
    for item in layout.split('-').filter(|item| !item.is_empty()) {
        let (letters, rest) =
            item.split_at(item.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(item.len()));
        let numbers = || {
            let numbers = rest.split(':').map(|text| if text.is_empty() { Ok(0) } else { text.parse::<u32>() });
            numbers.collect::<Result<Vec<_>, _>>().map_err(|_| format!("has `{item}`, where numbers must stand"))
        };
        let is_alignment = |bits: &u32| bits.is_multiple_of(8) && bits.is_power_of_two();
        match letters {
            "p" => {
                if let [0, bits, ..] = numbers()?[..] {
                    pointer_bits = bits;
                }
            }
            "i" | "f" | "v" if !numbers()?.get(1).is_some_and(is_alignment) => {
                return Err(format!("has `{item}`, whose alignment is no power of two of bytes"));
            }
            "n" if let Some(bits) = numbers()?
                .into_iter()
                .find(|&bits| !model.legal.iter().any(|ty: Type| ty.is_int() && ty.bits() == bits)) =>
            {
                return Err(format!("says that `i{bits}` is native, but no class holds it"));
            }
            "S" if let [bits] = numbers()?[..]
                && bits / 8 > model.frame.alignment =>
            {
                return Err(format!(
                    "aligns the stack to {} bytes, but the frame only to {}",
                    bits / 8,
                    model.frame.alignment
                ));
            }
            _ => {}
        }
    }
    if pointer_bits != model.pointer.bits() {
        return Err(format!("has pointers of {pointer_bits} bits, but `Pointer` is {}", model.pointer.name()));
    }
    Ok(())
}

/// Every other branch falls back on the jump, so that must be able to land on any instruction.
fn check_jump(model: &Model<'_>) -> Verdict {
    let place = model.target.at("Jump");
    // The emitter reports the fields that cannot be read.
    if let Ok(alignment) = model.target.at("InstructionAlignment").alignment()
        && let Ok(jump) = place.record().and_then(|record| model.instructions.find(record, "an instruction", place))
        && let [Operand { kind: Kind::Label(imm), .. }] = model.instructions[jump].operands[..]
        && model.instructions[jump].cases.is_empty()
        && i64::from(alignment) % model.imms[imm].range.step != 0
    {
        let step = model.imms[imm].range.step;
        let message = format!("the jump goes in steps of {step} bytes, but instructions are aligned to {alignment}");
        return Err(Fault::Gap(place.fault(message)));
    }
    Ok(())
}

/// Other linkers put such an addend together from both parts, by rules of each ABI's own.
fn check_implicit_addends(model: &Model<'_>) -> Verdict {
    let place = model.target.at("ImplicitAddends");
    match model.records.derived_from("UpperPart").next().filter(|_| place.flag()) {
        Some(upper) => {
            let message = format!("the bits of {} get a whole addend, which other linkers misread", upper.title());
            Err(Fault::Gap(place.fault(message).help("leave `ImplicitAddends` at 0, for objects with `RELA`")))
        }
        None => Ok(()),
    }
}

/// A target without fences is taken to have no threads, which one with any atomic instruction has.
fn check_fences(model: &Model<'_>, coverage: &Coverage) -> Verdict {
    let all = || coverage.legal.iter().chain(coverage.lowered.keys());
    let find = |ops: &[Op]| all().map(|signature| signature.op).find(|&op| ops.contains(&model.operations[op].op));
    let Some(witness) = find(&[Op::Cmpxchg, Op::FenceAcqRel, Op::FenceSeqCst]) else { return Ok(()) };
    let Some(missing) = [Op::FenceAcqRel, Op::FenceSeqCst].into_iter().find(|&op| find(&[op]).is_none()) else {
        return Ok(());
    };
    let missing = model.core_operation(missing).map_or("", |op| model.operations.name(op));
    let fault = model.target.fault(format!("this target has `{}`, but no `{missing}`", model.operations.name(witness)));
    Err(Fault::Gap(
        fault.help(format!("add `def : Pat<({missing}), (...)>;`, with `(seq)` if it needs no instruction")),
    ))
}

fn check_thread_locals(model: &Model<'_>, covered: Reach) -> Verdict {
    let mut kinds = reach::DEFINED.iter().filter(|kind| kind.reach.is_thread_local());
    match kinds.find(|kind| covered.is_thread_local() && !covered.meets(kind.reach)) {
        Some(kind) => Err(Fault::Gap(
            model.target.fault(format!("this target has thread-local variables, but no pattern for `{}`", kind.name)),
        )),
        None => Ok(()),
    }
}
