//! Every instruction over operands at the edges, as text and as bytes, to hold against an assembler.

use super::{Arg, Code, Constraint, Opcode, Operand, OperandInfo, OperandKind, Tables};
use crate::emit::syntax::write_instruction;
use crate::ir::Symbol;
use crate::mir::Label;

pub struct Sample {
    pub instruction: &'static str,
    /// A symbol is spelled `symbol`, and a label by its distance from `.`.
    pub text: String,
    pub bytes: Vec<u8>,
    /// The offset, the ELF type and the addend of each relocation.
    pub relocations: Vec<(u32, u32, i64)>,
}

const SYMBOL: Operand = Operand::Symbol(Symbol::Library(0), 0);

fn candidates(target: &Tables, info: &OperandInfo) -> Vec<Operand> {
    match info.kind {
        OperandKind::Reg(_, Constraint::Class(class)) => target.class(class).members.iter().map(Operand::Reg).collect(),
        OperandKind::Reg(_, Constraint::Fixed(reg)) => vec![Operand::Reg(reg)],
        OperandKind::Reg(..) => vec![Operand::None],
        OperandKind::Imm(imm) => imm.examples.iter().map(|&value| Operand::Imm(value)).collect(),
        OperandKind::Label(imm) => {
            imm.examples.iter().map(|&reach| Operand::Label { label: Label(0), reach: reach as i32 }).collect()
        }
        OperandKind::Symbol => vec![SYMBOL],
    }
}

/// For each form of the instruction's address, the values that each operand may take.
fn domains(target: &Tables, infos: &[OperandInfo]) -> Vec<Vec<Vec<Operand>>> {
    let plain: Vec<_> = infos.iter().map(|info| candidates(target, info)).collect();
    let Some((first, (_, mode))) = infos.iter().enumerate().find_map(|(at, info)| Some((at, info.address?))) else {
        return vec![plain];
    };
    let with_form = |form: &&[Arg]| {
        let mut domain = plain.clone();
        for (values, part) in domain[first..].iter_mut().zip(*form) {
            *values = match *part {
                Arg::Imm(imm) => vec![Operand::Imm(imm)],
                Arg::Reg(reg) => vec![Operand::Reg(reg)],
                Arg::Library(_) => vec![SYMBOL],
                Arg::None => vec![Operand::None],
                _ => continue,
            };
        }
        domain
    };
    mode.forms.iter().map(with_form).collect()
}

/// Samples of each instruction that is no macro. `Err` names one that some operands do not fit.
pub fn samples(target: &Tables) -> Result<Vec<Sample>, String> {
    const DRAWS: usize = 96;
    let (mut all, mut state) = (Vec::new(), 0x9e37_79b9_7f4a_7c15_u64);
    let mut draw = |count: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % count
    };
    for (opcode, instruction) in
        (0..).map(Opcode).zip(target.instructions).filter(|(_, instruction)| !instruction.syntax.is_empty())
    {
        let mut seen = std::collections::BTreeSet::new();
        for domain in domains(target, instruction.operands) {
            let longest = domain.iter().map(Vec::len).max().unwrap_or(1);
            for round in 0..longest + DRAWS {
                // Every value comes up once. Later rounds mix them, and often repeat a register.
                let shared = if round < longest { round } else { draw(64) };
                let mut pick = |values: &Vec<Operand>| {
                    values[if round < longest || values[0].reg().is_some() && draw(2) == 0 {
                        shared
                    } else {
                        draw(1 << 16)
                    } % values.len()]
                };
                let mut operands: Vec<_> = domain.iter().map(&mut pick).collect();
                for (index, info) in instruction.operands.iter().enumerate() {
                    if let OperandKind::Reg(_, Constraint::Tied(result)) = info.kind {
                        operands[index] = operands[usize::from(result)];
                    }
                }
                match sample(target, opcode, &operands) {
                    Some(sample) => all.extend(seen.insert(sample.text.clone()).then_some(sample)),
                    None if instruction.expansions.is_empty() => {
                        return Err(format!("`{}` cannot encode {operands:?}", instruction.name));
                    }
                    None => {}
                }
            }
        }
    }
    Ok(all)
}

fn sample(target: &Tables, opcode: Opcode, operands: &[Operand]) -> Option<Sample> {
    let (mut code, mut text, mut relocations) = (Code::default(), String::new(), Vec::new());
    code.encode(target, opcode, operands).then_some(())?;
    for fixup in &code.fixups {
        match fixup.operand.imm() {
            Some(distance) => fixup.apply(distance, &mut code.bytes),
            None => relocations.push((fixup.offset, fixup.relocation.elf_type, fixup.bias)),
        }
    }
    let name = |text: &mut String, operand: Operand| {
        text.push_str(&operand.imm().map_or("symbol".to_owned(), |distance| format!(".{distance:+}")))
    };
    write_instruction(&mut text, target, opcode, operands, &name);
    Some(Sample { instruction: target.instruction(opcode).name, text, bytes: code.bytes, relocations })
}
