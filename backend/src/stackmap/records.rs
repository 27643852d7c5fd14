//! What a `.llvm_stackmaps` section says.

/// The stack maps of some functions.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StackMaps {
    /// Those that have any, in the order of the section.
    pub functions: Vec<Function>,
}

/// The stack maps of one function.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Function {
    /// Where it starts. In an object that is not linked yet, a relocation says that instead.
    pub address: u64,
    /// Where in the section `address` stands.
    pub address_offset: u64,
    /// How far the stack pointer at each record is below that on entry, unless that varies.
    pub stack_size: Option<u64>,
    /// In the order of their code.
    pub records: Vec<Record>,
}

/// Where values are at one place in the code.
///
/// A statepoint's locations are its convention, its flags, the length of its deopt state, that
/// state, a base and a derived pointer for each relocation, and then its `alloca`s.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// What the source calls it.
    pub id: u64,
    /// From the start of the function: to a statepoint's return address, or to the first byte of
    /// a stack map or a patch point.
    pub offset: u32,
    /// One for each value.
    pub locations: Vec<Location>,
    /// The registers that the code after a patch point needs.
    pub live_outs: Vec<LiveOut>,
}

/// Where a value is. Registers have their DWARF numbers, and sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Location {
    /// In the low bytes of a register.
    Register { register: u16, size: u16 },
    /// It is `register + offset`, the address of a local.
    Direct { register: u16, offset: i32 },
    /// In memory at `register + offset`.
    Indirect { register: u16, offset: i32, size: u16 },
    /// It is this number.
    Constant(i64),
}

/// A register that is live after a patch point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct LiveOut {
    /// Its DWARF number.
    pub register: u16,
    /// In bytes.
    pub size: u8,
}
