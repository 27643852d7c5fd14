//! Every instruction over operands at the edges, as text and as bytes, to hold against an assembler.

use std::collections::BTreeSet;
use tablesmith_backend::tables::{Constraint, Opcode, OperandInfo, OperandKind, Tables, Term};
use tablesmith_isa::encoding::Code;
use tablesmith_isa::instruction::Instruction;
use tablesmith_isa::machine::Machine;
use tablesmith_isa::operand::{Label, Operand, Symbol};
use tablesmith_isa::reading::Settings;
use tablesmith_isa::reverse::{self, Effort};

/// How many mixtures of an instruction's operands are drawn, after each value has come up once.
const DRAWS: usize = 96;
/// A number below this picks a register that several operands then share. No class is larger.
const SHARED_PICKS: usize = 64;
/// A number below this picks any other value. No list of values is longer.
const PICKS: usize = 1 << 16;
/// The powers of two that are tried as the end of a branch's range: from 32 bytes to half a gigabyte.
const BRANCH_BITS: std::ops::Range<u32> = 5..30;
/// How many registers a branch is tried with, since its short forms may take only some.
const BRANCH_REGISTERS: usize = 32;

/// The numbers that a pseudo-instruction is tried with. Assemblers differ on how they make large ones, and on
/// whether they shorten an offset of 0.
const SMALL_NUMBERS: [i64; 5] = [1, 2, 8, 12, -4];

const SYMBOL: Operand = Operand::Symbol(Symbol::Library(0), 0);

pub struct Sample {
    pub opcode: Opcode,
    pub operands: Vec<Operand>,
    /// A symbol is spelled `symbol`, and a label by its distance from `.`.
    pub text: String,
    pub bytes: Vec<u8>,
    /// The offset, the ELF type and the addend of each relocation.
    pub relocations: Vec<(u32, u32, i64)>,
}

/// The values that each operand may take.
type Domain = Vec<Vec<Operand>>;

/// Knuth's linear congruential generator. The samples are the same in every run, whatever its seed.
struct Draws(u64);

impl Draws {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    /// A value for each operand. Every value comes up in the first rounds. Later ones mix them, and often repeat a
    /// register.
    fn operands(&mut self, domain: &Domain, round: usize) -> Vec<Operand> {
        let is_early = domain.iter().any(|values| round < values.len());
        let shared = if is_early { round } else { self.below(SHARED_PICKS) };
        let mut pick = |values: &Vec<Operand>| {
            let is_shared = is_early || values[0].reg().is_some() && self.below(2) == 0;
            let index = if is_shared { shared } else { self.below(PICKS) };
            values[index % values.len()]
        };
        domain.iter().map(&mut pick).collect()
    }
}

fn candidates(target: &Tables, info: &OperandInfo<'_>) -> Vec<Operand> {
    match info.kind {
        OperandKind::Reg(_, Constraint::Class(class)) => target.class(class).members.iter().map(Operand::Reg).collect(),
        OperandKind::Reg(_, Constraint::Fixed(reg)) => vec![Operand::Reg(reg)],
        OperandKind::Reg(..) => vec![Operand::None],
        OperandKind::Imm(range) => target.examples.telling(range).iter().copied().map(Operand::Imm).collect(),
        OperandKind::Label(range) => {
            target.examples.telling(range).iter().map(|&distance| Operand::Label(Label(0), distance)).collect()
        }
        OperandKind::Symbol => vec![SYMBOL],
    }
}

/// A domain for each form of the instruction's addresses.
fn domains(target: &Tables, instruction: &Instruction<'_>, plain: &Domain) -> Vec<Domain> {
    let with_forms = |set: Vec<(usize, &[Term<'_>])>| {
        let mut domain = plain.clone();
        for (index, part) in set.into_iter().flat_map(|(first, form)| (first..).zip(form)) {
            if part.is_constant() {
                domain[index] = vec![part.evaluate::<Operand>(&[], target.machine.registers)];
            }
        }
        domain
    };
    instruction.form_sets().into_iter().map(with_forms).collect()
}

fn tied(instruction: &Instruction<'_>, mut operands: Vec<Operand>) -> Vec<Operand> {
    for (index, info) in instruction.operands.iter().enumerate() {
        if let OperandKind::Reg(_, Constraint::Tied(result)) = info.kind {
            operands[index] = operands[usize::from(result)];
        }
    }
    operands
}

/// Whether its label counts from its page, so that its bytes depend on where a sample lies.
fn depends_on_its_place(target: &Tables, opcode: Opcode) -> bool {
    let instruction = target.instruction(opcode);
    instruction.operands.iter().any(|info| matches!(info.kind, OperandKind::Label(_)))
        && instruction.label_page_bits().is_some()
}

/// Samples of each instruction that is no macro. `Err` names one that some operands do not fit.
pub fn samples(target: &Tables) -> Result<Vec<Sample>, String> {
    let mut all = Vec::new();
    let mut draws = Draws(0x9e37_79b9_7f4a_7c15);
    for (opcode, instruction) in (0..).map(Opcode).zip(&target.machine.instructions[..target.examples.matched]) {
        if instruction.is_macro() || depends_on_its_place(target, opcode) {
            continue;
        }
        let mut seen = BTreeSet::new();
        let plain = instruction.operands.iter().map(|info| candidates(target, info)).collect();
        for domain in domains(target, instruction, &plain) {
            let longest = domain.iter().map(Vec::len).max().unwrap_or(1);
            for round in 0..longest + DRAWS {
                let operands = tied(instruction, draws.operands(&domain, round));
                match sample(target, opcode, &operands) {
                    Some(sample) if seen.insert(sample.text.clone()) => all.push(sample),
                    None if instruction.expansions.is_empty() => {
                        return Err(format!("`{}` cannot encode {operands:?}", instruction.name));
                    }
                    _ => {}
                }
            }
        }
    }
    Ok(all)
}

/// Samples of each instruction that only assembly has, and that has both a text and bytes of its own.
pub(crate) fn assembly_samples(target: &Tables) -> Vec<Sample> {
    let machine = &target.machine;
    let is_plain = |&opcode: &Opcode| {
        let instruction = machine.instruction(opcode);
        let reading = instruction.reading;
        !instruction.is_macro()
            && !reading.is_opaque
            && reading.pooled == 0
            && reading.under == Settings::NONE
            && !depends_on_its_place(target, opcode)
    };
    let own = |opcode| {
        // Each form of an address would make a thousand samples, and the compiler's instructions try those.
        let effort = if machine.instruction(opcode).address().is_some() { Effort::Quick } else { Effort::Thorough };
        let all = reverse::samples(machine, opcode, effort).into_iter();
        let numeric = all.filter(|operands| !operands.iter().any(|operand| matches!(operand, Operand::Symbol(..))));
        numeric.filter_map(move |operands| sample(target, opcode, &operands))
    };
    // An instruction that reads as two is one only if both are in one bundle.
    let bundled = |sample: Sample| match machine.language.bundling {
        Some(bundling) if sample.text.contains(machine.language.separator) && !sample.text.contains(bundling.open) => {
            Sample { text: format!("{} {} {}", bundling.open, sample.text, bundling.close), ..sample }
        }
        _ => sample,
    };
    machine.opcodes().skip(target.examples.matched).filter(is_plain).flat_map(own).map(bundled).collect()
}

/// Texts of each pseudo-instruction, without their bytes.
pub(crate) fn pseudo_samples(target: &Tables) -> Vec<Sample> {
    let machine = &target.machine;
    let values = |info: &OperandInfo<'_>| match info.kind {
        OperandKind::Reg(_, Constraint::Class(class)) => {
            machine.language.classes[usize::from(class.0)].iter().map(Operand::Reg).collect()
        }
        OperandKind::Imm(range) => {
            let small = SMALL_NUMBERS.into_iter().filter(|&number| range.accepts(number));
            let numbers: Vec<_> = small.map(Operand::Imm).collect();
            if numbers.is_empty() { vec![Operand::Imm(range.min)] } else { numbers }
        }
        OperandKind::Label(range) => vec![Operand::Label(Label(0), 4 * range.step)],
        _ => candidates(target, info),
    };
    let mut all = Vec::new();
    for opcode in machine.opcodes().skip(target.examples.matched) {
        let instruction = machine.instruction(opcode);
        let syntax = instruction.reading.spellings;
        if !instruction.is_macro() || syntax.is_empty() || instruction.reading.under != Settings::NONE {
            continue;
        }
        // Its text is only ever read, so it takes another machine to print it.
        let printer = Machine { instructions: &[Instruction { syntax, ..*instruction }], ..machine.clone() };
        let domain = domains(target, instruction, &instruction.operands.iter().map(values).collect()).swap_remove(0);
        let mut seen = BTreeSet::new();
        for round in 0..SMALL_NUMBERS.len() {
            // Each operand has another register, so that two which are swapped show.
            let pick = |(index, values): (usize, &Vec<Operand>)| values[(round + index) % values.len()];
            let operands = tied(instruction, domain.iter().enumerate().map(pick).collect());
            let text = text(&printer, Opcode(0), &operands);
            if seen.insert(text.clone()) {
                all.push(Sample { opcode, operands, text, bytes: Vec::new(), relocations: Vec::new() });
            }
        }
    }
    all
}

fn encode(target: &Tables, opcode: Opcode, operands: &[Operand]) -> Option<Code<'static>> {
    let mut code = Code::default();
    target.machine.encode(opcode, operands, &mut code).then_some(code)
}

fn sample(target: &Tables, opcode: Opcode, operands: &[Operand]) -> Option<Sample> {
    let Code { mut bytes, fixups, .. } = encode(target, opcode, operands)?;
    let mut relocations = Vec::new();
    for fixup in fixups {
        match fixup.operand {
            Operand::Label(_, distance) => fixup.resolve(distance, &mut bytes),
            _ if target.machine.object.has_implicit_addends => {
                fixup.relocation.apply(fixup.bias, &mut bytes[fixup.offset as usize..]);
                relocations.push((fixup.offset, fixup.relocation.elf_type, 0));
            }
            _ => relocations.push((fixup.offset, fixup.relocation.elf_type, fixup.bias)),
        }
    }
    Some(Sample {
        opcode,
        operands: operands.to_vec(),
        text: text(&target.machine, opcode, operands),
        bytes,
        relocations,
    })
}

fn text(machine: &Machine<'_>, opcode: Opcode, operands: &[Operand]) -> String {
    let name = |text: &mut String, operand: Operand| match operand {
        Operand::Label(_, distance) => text.push_str(&format!(".{distance:+}")),
        _ => text.push_str("symbol"),
    };
    let mut text = String::new();
    machine.print(opcode, operands, &name, &mut text);
    text
}

/// The powers of two at which a branch needs a longer encoding, or no longer has one.
pub(crate) fn branch_limits(target: &Tables, opcode: Opcode) -> Vec<u32> {
    let domain: Domain = target.instruction(opcode).operands.iter().map(|info| candidates(target, info)).collect();
    let size = |distance: u32, choice: usize| {
        let pick = |values: &Vec<Operand>| match values[0] {
            Operand::Reg(_) => values[choice % values.len()],
            Operand::Label(label, _) => Operand::Label(label, distance.into()),
            first => first,
        };
        encode(target, opcode, &domain.iter().map(pick).collect::<Vec<_>>()).map(|code| code.bytes.len())
    };
    // A quarter short of the limit and a quarter past it, so that no bias of a few bytes matters.
    let changes =
        |limit: u32| (0..BRANCH_REGISTERS).any(|choice| size(limit / 4 * 3, choice) != size(limit / 4 * 5, choice));
    BRANCH_BITS.map(|bit| 1 << bit).filter(|&limit| changes(limit)).collect()
}
