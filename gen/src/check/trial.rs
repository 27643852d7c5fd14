//! Tries instructions and templates on sample operands, with the evaluators that the engines use.

use crate::model::Model;
use crate::model::operands::Kind;
use crate::model::template::{Flags, instructions_of};
use smallvec::SmallVec;
use tablesmith_isa::encoding::Code;
use tablesmith_isa::operand::{Label, Operand, Symbol};
use tablesmith_isa::template::{Case, Opcode, Statement};
use tablesmith_isa::term::{Condition, Term};

/// Macros that nest deeper than this are taken to expand without end.
pub(super) const MAX_DEPTH: u32 = 16;
/// Each level may multiply the instructions, so depth alone does not bound the time of a trial.
pub(super) const MAX_INSTRUCTIONS: u32 = 1 << 12;

pub(super) type Operands = SmallVec<[Operand; 8]>;

/// Stands for any symbol.
pub(super) const SYMBOL: Operand = Operand::Symbol(Symbol::Library(0), 0);

/// A branch target at a distance.
pub(super) fn label_at(distance: i64) -> Operand {
    Operand::Label(Label(0), distance)
}

/// All that tells one encoded instruction from another.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Encoded {
    bytes: Vec<u8>,
    /// The offset of each word that a symbol patches, and the address of its relocation's table.
    pub relocations: Vec<(u32, usize)>,
}

impl Model<'_> {
    pub(crate) fn evaluate(&self, term: &Term<'_>, inputs: &[Operand]) -> Operand {
        term.evaluate(inputs, self.registers.as_slice())
    }

    pub(super) fn holds(&self, condition: &Condition<'_>, inputs: &[Operand]) -> bool {
        condition.holds(inputs, self.registers.as_slice())
    }

    /// An instruction that starts at offset 0, with its labels filled in. `None` if no encoding applies.
    pub(super) fn encode(&self, opcode: Opcode, operands: &[Operand]) -> Option<Encoded> {
        let mut code = Code::default();
        if !code.encode(self.instructions[opcode].encoding, operands, self.registers.as_slice(), self.instruction_order)
        {
            return None;
        }
        let mut relocations = Vec::new();
        for fixup in &code.fixups {
            match fixup.operand {
                Operand::Label(_, distance) => fixup.resolve(distance, &mut code.bytes),
                _ => relocations.push((fixup.offset, std::ptr::from_ref(fixup.relocation).addr())),
            }
        }
        Some(Encoded { bytes: code.bytes, relocations })
    }

    /// Whether an operand is outside the range of its kind, or of another kind.
    pub(super) fn is_wrong(&self, kind: Kind, operand: Operand) -> bool {
        match (kind, operand) {
            (Kind::Imm(imm), Operand::Imm(value)) => !self.imms[imm].accepts(value),
            (Kind::Imm(imm), Operand::Symbol(..)) => !self.imms[imm].range.or_symbol,
            (Kind::Imm(_) | Kind::Label(_) | Kind::Symbol, Operand::Reg(_))
            | (Kind::Class(_) | Kind::Fixed(_), Operand::Imm(_) | Operand::Symbol(..)) => true,
            _ => false,
        }
    }

    /// An operand, for a message.
    pub(super) fn show(&self, operand: Operand) -> String {
        match operand {
            Operand::None | Operand::Unplaced(_) => "none".to_owned(),
            Operand::Reg(reg) => self.registers.name(reg).to_owned(),
            Operand::Imm(value) => value.to_string(),
            Operand::Label(_, distance) => format!("a label {distance} bytes away"),
            Operand::Symbol(..) => "a symbol".to_owned(),
        }
    }

    /// Says why these operands cannot be those of an instruction, if they cannot.
    pub(super) fn try_instruction(&self, opcode: Opcode, operands: &[Operand]) -> Result<(), String> {
        Trial { model: self, tried: 0 }.instruction(opcode, operands, 0)
    }

    /// Tries each case that might be taken, and gives the last. Where flags are kept, one that changes them may be
    /// passed over.
    pub(super) fn try_cases<'c, 'a>(
        &self,
        cases: &'c [Case<'a>],
        inputs: &[Operand],
        flags: Flags,
    ) -> Result<&'c Case<'a>, String> {
        Trial { model: self, tried: 0 }.cases(cases, inputs, flags, 0)
    }

    pub(super) fn try_template(&self, body: &[Statement<'_>], inputs: &[Operand]) -> Result<(), String> {
        Trial { model: self, tried: 0 }.template(body, inputs, 0)
    }
}

/// Follows an instruction through all that it expands to.
struct Trial<'m, 'a> {
    model: &'m Model<'a>,
    /// How many instructions the outermost one has come to.
    tried: u32,
}

impl Trial<'_, '_> {
    fn instruction(&mut self, opcode: Opcode, operands: &[Operand], depth: u32) -> Result<(), String> {
        self.tried = if depth == 0 { 1 } else { self.tried + 1 };
        let model = self.model;
        let instruction = &model.instructions[opcode];
        let name = model.instructions.name(opcode);
        // Its own fault is reported.
        if !instruction.is_linked {
            return Ok(());
        }
        let can_expand = !instruction.cases.is_empty();
        match instruction.operands.iter().zip(operands).find(|&(info, &operand)| model.is_wrong(info.kind, operand)) {
            // A real instruction with an expansion takes what its fields do not.
            Some((info, &operand)) if instruction.is_macro() || !can_expand => {
                Err(format!("{} does not fit `${}` of `{name}`", model.show(operand), info.name))
            }
            None if !instruction.is_macro() && (!can_expand || model.encode(opcode, operands).is_some()) => Ok(()),
            _ if depth == MAX_DEPTH => Err(format!("`{name}` expands without end")),
            _ if self.tried > MAX_INSTRUCTIONS => {
                Err(format!("it expands to more than {MAX_INSTRUCTIONS} instructions"))
            }
            _ => {
                let flags = if instruction.sets_flags { Flags::Free } else { Flags::Kept };
                self.cases(&instruction.cases, operands, flags, depth + 1).map(drop)
            }
        }
    }

    fn cases<'c, 'a>(
        &mut self,
        cases: &'c [Case<'a>],
        inputs: &[Operand],
        flags: Flags,
        depth: u32,
    ) -> Result<&'c Case<'a>, String> {
        let model = self.model;
        let mut cause = "no case applies";
        for case in cases.iter().filter(|case| model.holds(&case.when, inputs)) {
            self.template(case.body, inputs, depth)?;
            if flags == Flags::Free || !model.sets_flags(case.body) {
                return Ok(case);
            }
            cause = "every case that applies changes the flags";
        }
        Err(cause.to_owned())
    }

    fn template(&mut self, body: &[Statement<'_>], inputs: &[Operand], depth: u32) -> Result<(), String> {
        for (opcode, terms) in instructions_of(body) {
            let operands: Operands = terms.iter().map(|term| self.model.evaluate(term, inputs)).collect();
            self.instruction(opcode, &operands, depth)?;
        }
        Ok(())
    }
}
