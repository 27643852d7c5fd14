//! One instruction as assembly text, from the description's own format strings.

use crate::mir::Operand;
use crate::tables::{Opcode, OperandInfo, Syntax, Tables};
use std::fmt::Write;

/// Appends the name of a symbol or a label.
pub(crate) type Namer<'a> = dyn Fn(&mut String, Operand) + 'a;

pub(crate) fn write_instruction(
    text: &mut String,
    target: &Tables,
    opcode: Opcode,
    operands: &[Operand],
    name: &Namer<'_>,
) {
    let instruction = target.instruction(opcode);
    write(text, target, instruction.syntax, instruction.operands, operands, name);
}

/// Fills in `$name`, `${name}` and `${name:width}`. `$$` is a dollar sign.
fn write(
    text: &mut String,
    target: &Tables,
    choices: &[Syntax],
    infos: &[OperandInfo],
    operands: &[Operand],
    name: &Namer<'_>,
) {
    let mut format =
        choices.iter().find(|syntax| syntax.when.is_none_or(|holds| holds(operands))).map_or("", |syntax| syntax.text);
    while let Some((plain, rest)) = format.split_once('$') {
        text.push_str(plain);
        let word = rest.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(rest.len());
        let (field, rest) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).unwrap_or(rest.split_at(word));
        let (field, width) = field.split_once(':').map_or((field, None), |(field, width)| (field, width.parse().ok()));
        format = rest;
        if let Some((first, (_, mode))) = infos
            .iter()
            .enumerate()
            .find_map(|(at, info)| Some((at, info.address.filter(|address| address.0 == field)?)))
        {
            write(text, target, mode.syntax, &infos[first..], &operands[first..], name);
        } else if let Some(index) = infos.iter().position(|info| info.name == field) {
            match operands[index] {
                Operand::Reg(reg) => {
                    let (register, width) = (target.register(reg), width.unwrap_or(infos[index].width));
                    text.push_str(
                        register.names.iter().find(|name| name.0 == width).map_or(register.name, |name| name.1),
                    );
                }
                Operand::Imm(imm) => _ = write!(text, "{imm}"),
                other => name(text, other),
            }
        } else {
            text.push('$');
            format = rest.strip_prefix('$').unwrap_or(rest);
        }
    }
    text.push_str(format);
}
