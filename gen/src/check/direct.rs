//! Each intrinsic that is one instruction gives it operands that it holds.

use super::trial::Operands;
use crate::diagnostic::{Diagnostic, Result};
use crate::model::Model;
use crate::model::direct::Direct;
use crate::model::operands::Kind;
use tablesmith_isa::operand::Operand;

pub(crate) fn check(model: &Model<'_>, errors: &mut Vec<Diagnostic>) {
    for direct in &model.directs {
        let mut overloads =
            (0..direct.overloads.len().max(1)).filter(|&place| direct.overloads.get(place) != Some(&""));
        let tried = overloads
            .try_for_each(|place| [false, true].into_iter().try_for_each(|end| try_end(model, direct, place, end)));
        errors.extend(tried.err());
    }
}

/// Tries the least or the greatest of all that each operand may be.
fn try_end(model: &Model<'_>, direct: &Direct<'_>, overload: usize, is_greatest: bool) -> Result<()> {
    let instruction = &model.instructions[direct.opcode];
    let title = model.instructions.record(direct.opcode).title();
    let mut known = vec![Operand::None; direct.arguments];
    known.push(Operand::Imm(overload as i64));
    let mut terms = direct.inputs.iter();
    let mut operands = Operands::new();
    for (index, operand) in instruction.operands.iter().enumerate() {
        let term = if index < instruction.first_input { None } else { terms.nth(usize::from(operand.run) - 1) };
        let is_given = |input: usize| input == direct.arguments;
        let given = term.filter(|term| term.input().is_none_or(is_given)).map(|term| model.evaluate(term, &known));
        operands.push(match (given, operand.tied, operand.kind) {
            (Some(given), ..) if model.is_wrong(operand.kind, given) => {
                let message = format!("`${}` of {title} cannot be {}", operand.name, model.show(given));
                return Err(direct.record.fault(message));
            }
            (Some(given), ..) => given,
            (_, Some(result), _) => operands[result],
            (_, _, Kind::Class(class)) => {
                let number = |reg: &_| i32::from(model.registers[*reg].encoding) * if is_greatest { -1 } else { 1 };
                model.order(class).into_iter().min_by_key(number).map_or(Operand::None, Operand::Reg)
            }
            (_, _, Kind::Fixed(reg)) => Operand::Reg(reg),
            (_, _, Kind::Imm(imm)) => {
                let members = &model.imms[imm].members;
                Operand::Imm(members[if is_greatest { members.len() - 1 } else { 0 }])
            }
            _ => Operand::None,
        });
    }
    // The others have been tried on all their operands.
    if !model.is_matched(direct.opcode) && model.encode(direct.opcode, &operands).is_none() {
        let shown: Vec<_> = operands.iter().map(|&operand| model.show(operand)).collect();
        let message = format!("for `llvm.{}`, no encoding of {title} holds {}", direct.name, shown.join(", "));
        return Err(direct.record.fault(message));
    }
    Ok(())
}
