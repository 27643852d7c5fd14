//! Operands at the edges of an instruction's ranges.

use crate::encoding::Code;
use crate::immediate::Immediate;
use crate::instruction::{Constraint, Instruction, OperandKind};
use crate::machine::Machine;
use crate::operand::{Label, Operand, Symbol};
use crate::template::Opcode;
use crate::term::Term;

/// Conditions may tie operands to each other, so up to so many choices of usual ones are tried for an encoding.
const MAX_TRIES: usize = 48;
/// A quick look takes so many values of an operand, spread over all.
const FEW: usize = 3;

/// Stands for any symbol.
pub(super) const SYMBOL: Operand = Operand::Symbol(Symbol::Written(0), 0);

#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// The ends and the middle of each operand's values, and one form of an address.
    Quick,
    /// Each register, each edge of each range, and each form of an address.
    Thorough,
}

/// Lists of operands that an instruction encodes. Each differs from a usual one in one operand.
pub fn samples(machine: &Machine<'_>, opcode: Opcode, effort: Effort) -> Vec<Vec<Operand>> {
    let instruction = machine.instruction(opcode);
    let plain: Vec<_> = instruction.operands.iter().map(|info| values(machine, info.kind, effort)).collect();
    let mut domains = Vec::new();
    let sets = instruction.form_sets();
    let skipped = if effort == Effort::Quick { sets.len() - 1 } else { 0 };
    for set in &sets[skipped..] {
        let mut domain = plain.clone();
        for &(first, form) in set {
            for (values, part) in domain[first..].iter_mut().zip(form) {
                match part {
                    Term::Input(_) => {}
                    Term::Library(_) => *values = vec![SYMBOL],
                    _ => *values = vec![part.evaluate::<Operand>(&[], machine.registers)],
                }
            }
        }
        domains.push(domain);
    }
    let mut code = Code::default();
    let mut encodes = |operands: &Vec<Operand>| {
        code.clear();
        machine.encode(opcode, operands, &mut code)
    };
    let mut samples = Vec::new();
    for domain in domains.iter().filter(|domain| domain.iter().all(|values| !values.is_empty())) {
        let Some(usual) = (0..MAX_TRIES).map(|attempt| usual(instruction, domain, attempt)).find(&mut encodes) else {
            continue;
        };
        for (index, values) in domain.iter().enumerate() {
            let with = |&value: &Operand| {
                let mut operands = usual.clone();
                operands[index] = value;
                tied(instruction, operands)
            };
            samples.extend(values.iter().map(with).filter(|operands| *operands != usual && encodes(operands)));
        }
        samples.push(usual);
    }
    samples
}

/// Operands that differ from each other at the first attempt, are the least at the second, and then are scattered.
fn usual(instruction: &Instruction<'_>, domain: &[Vec<Operand>], attempt: usize) -> Vec<Operand> {
    let pick = |(index, values): (usize, &Vec<Operand>)| match attempt {
        0 => values[(index + 1) % values.len()],
        1 => values[0],
        _ => values[(attempt.wrapping_mul(0x9e37_79b9) >> (3 * index % 29)) % values.len()],
    };
    tied(instruction, domain.iter().enumerate().map(pick).collect())
}

fn tied(instruction: &Instruction<'_>, mut operands: Vec<Operand>) -> Vec<Operand> {
    for (index, info) in instruction.operands.iter().enumerate() {
        if let OperandKind::Reg(_, Constraint::Tied(result)) = info.kind {
            operands[index] = operands[usize::from(result)];
        }
    }
    operands
}

fn values(machine: &Machine<'_>, kind: OperandKind<'_>, effort: Effort) -> Vec<Operand> {
    let all: Vec<_> = match kind {
        OperandKind::Reg(_, Constraint::Class(class)) => {
            machine.language.classes[usize::from(class.0)].iter().map(Operand::Reg).collect()
        }
        OperandKind::Reg(_, Constraint::Fixed(reg)) => vec![Operand::Reg(reg)],
        OperandKind::Reg(..) => vec![Operand::None],
        OperandKind::Imm(range) => numbers(range, effort).into_iter().map(Operand::Imm).collect(),
        OperandKind::Label(range) => {
            numbers(range, effort).into_iter().map(|distance| Operand::Label(Label(0), distance)).collect()
        }
        OperandKind::Symbol => vec![SYMBOL],
    };
    if effort == Effort::Thorough || all.len() <= FEW {
        return all;
    }
    (0..FEW).map(|step| all[step * (all.len() - 1) / (FEW - 1)]).collect()
}

fn numbers(range: &Immediate<'_>, effort: Effort) -> Vec<i64> {
    if effort == Effort::Quick && range.predicate.is_none() && range.names.is_empty() {
        let step = range.step;
        let in_steps = |number: i64| number.saturating_sub(number.rem_euclid(step));
        let mut few = vec![
            in_steps(range.min.saturating_add(step - 1)),
            in_steps(range.min.midpoint(range.max) | 1),
            in_steps(range.max),
        ];
        few.retain(|&number| range.accepts(number));
        return few;
    }
    range.edge_members()
}
