//! What the constraints and the modifiers of inline assembly mean. In each list, the first that fits counts.

use tablesmith_isa::immediate::Immediate;
use tablesmith_isa::register::{ClassId, Reg, Units};
use tablesmith_isa::template::Opcode;

type Names = &'static [&'static str];

#[derive(Clone)]
pub struct Inline {
    /// What starts a comment.
    pub comment: &'static str,
    pub dialects: &'static [Dialect],
    /// All that have a code are its alternatives.
    pub constraints: &'static [(Names, Meaning)],
    pub modifiers: &'static [Modifier],
    /// Further names of registers.
    pub names: &'static [(Names, Reg)],
    /// Names of the members of a class, with `#` for the encoding.
    pub numbers: &'static [(Names, ClassId)],
    /// Names for clobbers alone, with `#` for any number.
    pub clobbers: &'static [(Names, Units)],
}

/// What a code of a constraint allows an operand to be.
#[derive(Clone, Copy)]
pub enum Meaning {
    Classes(&'static [ClassId]),
    /// The first register, and for what does not fit there the others.
    Fixed(&'static [Reg]),
    Immediate(&'static Immediate<'static>),
    /// The constant 0, as this register.
    Zero(Reg),
    Symbol,
    /// Memory whose whole address is in a register.
    Base,
    /// A condition in the flags, which this instruction reads.
    Flag(Opcode),
}

/// The prelude's `InlineDialect`.
pub struct Dialect {
    pub keyword: &'static str,
    pub variant: u8,
    pub enter: &'static str,
    pub leave: &'static str,
    pub dollar: &'static str,
    pub register_prefix: &'static str,
    pub immediate_prefix: &'static str,
    pub symbol_prefix: &'static str,
    /// Empty if the description does not say how memory is spelt.
    pub memory: &'static str,
    pub offsets: Option<&'static Immediate<'static>>,
    pub named_memory: Option<&'static str>,
}

/// The prelude's `InlineModifier`.
pub struct Modifier {
    pub letter: &'static str,
    pub register: Option<&'static str>,
    pub immediate: Option<&'static str>,
    pub zero: Option<&'static str>,
    pub symbol: Option<&'static str>,
    pub memory: Option<&'static str>,
    pub named_memory: Option<&'static str>,
    pub displacement: i32,
    pub listed: Names,
    pub suffixes: &'static [(u16, &'static str)],
}

impl Modifier {
    /// What a generated table leaves unsaid about a modifier.
    pub const PLAIN: Self = Self {
        letter: "",
        register: None,
        immediate: None,
        zero: None,
        symbol: None,
        memory: None,
        named_memory: None,
        displacement: 0,
        listed: &[],
        suffixes: &[],
    };
}

/// The modifiers of every target.
static USUAL_MODIFIERS: [Modifier; 5] = [
    Modifier {
        register: Some("$prefix$name"),
        immediate: Some("$prefix$value"),
        symbol: Some("$prefix$value"),
        memory: Some("$address"),
        ..Modifier::PLAIN
    },
    Modifier {
        letter: "a",
        register: Some("$address"),
        immediate: Some("$value"),
        symbol: Some("$address"),
        memory: Some("$address"),
        ..Modifier::PLAIN
    },
    Modifier { letter: "c", immediate: Some("$value"), symbol: Some("$value"), ..Modifier::PLAIN },
    Modifier { letter: "l", symbol: Some("$value"), ..Modifier::PLAIN },
    Modifier { letter: "n", immediate: Some("$negated"), symbol: Some("-$value"), ..Modifier::PLAIN },
];

/// That of a description which has none.
static USUAL_DIALECT: Dialect = Dialect {
    keyword: "",
    variant: 0,
    enter: "",
    leave: "",
    dollar: "$",
    register_prefix: "",
    immediate_prefix: "",
    symbol_prefix: "",
    memory: "",
    offsets: None,
    named_memory: None,
};

impl Inline {
    /// The dialect that a word after `asm` asks for, or for no word the usual one.
    pub(crate) fn dialect(&self, keyword: &[u8]) -> Option<&'static Dialect> {
        self.dialects.iter().chain([&USUAL_DIALECT]).find(|dialect| dialect.keyword.as_bytes() == keyword)
    }

    pub(crate) fn modifier(&self, letter: &str) -> Option<&'static Modifier> {
        self.modifiers.iter().chain(&USUAL_MODIFIERS).find(|modifier| modifier.letter == letter)
    }
}
