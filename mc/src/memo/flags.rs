//! What layout must still know of instructions that have become bytes.

use tablesmith_isa::instruction::Instruction;

/// The first thing that some code does with the flags.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum FlagUse {
    #[default]
    Nothing,
    Reads,
    Destroys,
}

impl FlagUse {
    #[inline]
    pub fn of(instruction: &Instruction<'_>) -> Self {
        match (instruction.reads_flags, instruction.sets_flags) {
            (true, _) => Self::Reads,
            (false, true) => Self::Destroys,
            (false, false) => Self::Nothing,
        }
    }

    /// That of this code with other code after it.
    #[inline]
    pub fn then(self, later: Self) -> Self {
        if self == Self::Nothing { later } else { self }
    }

    /// The same for an instruction that may be a call.
    #[inline]
    pub fn or_call(self, is_call: bool) -> Self {
        self.then(if is_call { Self::Destroys } else { Self::Nothing })
    }
}
