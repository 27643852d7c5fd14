//! The instructions that have a meaning, and that no bytes decode as.
//!
//! A listing shows their bytes as another instruction, often one that only assembly has and that has no meaning. So
//! they make up a small machine of their own, whose decoder is asked second.

use std::sync::{Mutex, PoisonError};
use tablesmith_backend::tables::meanings::Text;
use tablesmith_backend::tables::{
    Instruction, Language, Machine, ObjectFormat, Opcode, OperandKind, Origin, Piece, Reading, Relocation, Tables,
};

pub(crate) struct Twins {
    pub machine: Machine<'static>,
    /// What the target calls each instruction of that machine.
    pub opcodes: Vec<Opcode>,
}

impl Twins {
    /// They are made once for each target, since a decoder borrows them.
    pub fn of(target: &'static Tables) -> &'static Self {
        static KNOWN: Mutex<Vec<(usize, &Twins)>> = Mutex::new(Vec::new());
        let key = std::ptr::from_ref(target).addr();
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, twins)) = known.iter().find(|entry| entry.0 == key) {
            return twins;
        }
        let twins = Box::leak(Box::new(Self::gather(target)));
        known.push((key, twins));
        twins
    }

    fn gather(target: &'static Tables) -> Self {
        let is_twin = |&opcode: &Opcode| {
            let instruction = target.instruction(opcode);
            let mut symbols = instruction.operands.iter().enumerate().filter(|(_, info)| is_symbol(info.kind));
            !instruction.reading.decodes && symbols.all(|(index, _)| filling(target, instruction, index).is_some())
        };
        let meant = target.meanings.instructions.iter().flat_map(|entry| entry.0);
        let mut opcodes: Vec<_> = meant.map(|&number| Opcode(number)).filter(is_twin).collect();
        opcodes.sort_unstable();
        let decodable = |&opcode| Instruction { reading: &Reading::PLAIN, ..*target.instruction(opcode) };
        let whole = &target.machine;
        let language = Language { classes: whole.language.classes, also: whole.language.also, ..Language::EMPTY };
        let machine = Machine {
            instructions: opcodes.iter().map(decodable).collect::<Vec<_>>().leak(),
            language: Box::leak(Box::new(language)),
            object: ObjectFormat { ..whole.object },
            ..*whole
        };
        Self { machine, opcodes }
    }
}

pub(crate) fn is_symbol(kind: OperandKind<'_>) -> bool {
    matches!(kind, OperandKind::Symbol)
}

/// How the number in the field of an operand follows from its symbol's address, if the field holds a distance to that.
pub(crate) fn filling(target: &Tables, instruction: &Instruction<'static>, operand: usize) -> Option<Text> {
    let own = relocation_of(instruction.encoding, operand).filter(|own| own.origin != Origin::Zero)?;
    target.meanings.fills.iter().find(|entry| std::ptr::eq(entry.0, own)).map(|entry| entry.1)
}

fn relocation_of(pieces: &[Piece<'static>], operand: usize) -> Option<&'static Relocation<'static>> {
    pieces.iter().find_map(|piece| match *piece {
        Piece::Relocate(relocation, index) if usize::from(index) == operand => Some(relocation),
        Piece::OneOf(choices) => choices.iter().find_map(|choice| relocation_of(choice.2, operand)),
        _ => None,
    })
}
