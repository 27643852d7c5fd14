//! What a linker does with each relocation, and what executables look like.

use crate::evaluate::{Int, evaluate};
use crate::op::Op;
use crate::relocation::Patch;

pub struct Linking<'a> {
    pub page_size: u64,
    /// The address of an executable that no script places.
    pub image_base: u64,
    pub thread_locals: ThreadLocals,
    /// The bits of `e_flags` in which objects with code must agree.
    pub abi_flags: u32,
    /// The ELF type that has start-up code call a resolver, and store what that gives.
    pub resolves: Option<u32>,
    /// Assembly that jumps to the address which is stored at `$x`.
    pub stub: &'a [&'a str],
    /// Symbols for programs that want them: a name, an output section and an offset.
    pub provided: &'a [(&'a str, &'a str, i64)],
    /// In the order of their ELF types. A relocation has none if the description says too little of it.
    pub rules: &'a [Rule<'a>],
}

impl Linking<'_> {
    /// That of a build without the assembler.
    pub const EMPTY: Self = Self {
        page_size: 1,
        image_base: 0,
        thread_locals: ThreadLocals::Below,
        abi_flags: 0,
        resolves: None,
        stub: &[],
        provided: &[],
        rules: &[],
    };
}

/// Where a thread's variables are, seen from the thread pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ThreadLocals {
    /// They end there.
    Below,
    /// They follow a control block of so many bytes.
    After(u32),
}

impl ThreadLocals {
    /// The thread pointer that goes with a block of variables.
    pub fn pointer(self, start: u64, size: u64, alignment: u64) -> u64 {
        let aligned = |size: u64| size.wrapping_add(alignment - 1) & !(alignment - 1);
        match self {
            Self::Below => start.wrapping_add(aligned(size)),
            Self::After(control_block) => start.wrapping_sub(aligned(control_block.into())),
        }
    }
}

/// An ELF type, and what the linker does for it.
#[derive(Clone, Copy)]
pub struct Rule<'a>(pub u32, pub Action<'a>);

#[derive(Clone, Copy)]
pub enum Action<'a> {
    Nothing,
    /// Deletes some of the no-ops that the addend counts, so that their end is aligned.
    Align,
    Rewrite(&'a Rewrite<'a>),
    Fill(&'a Fill<'a>),
}

/// Other code for some that serves shared libraries.
pub struct Rewrite<'a> {
    /// Assembly, in which `$x` is the symbol.
    pub lines: &'a [&'a str],
    /// The bytes that the old code must have.
    pub replaced: &'a [Option<u8>],
    /// The bytes from its start to the relocation's place.
    pub before: u8,
    /// Added to the addend, to undo what counting from the end of the instruction has put there.
    pub bias: i64,
}

/// A number, and the bits that get it.
pub struct Fill<'a> {
    /// What it leads to.
    pub refers: Number<'a>,
    /// The number, in which the symbol is what it leads to.
    pub number: Number<'a>,
    /// Each that serves the word is filled in. If none does, the encodings say the bits.
    pub slots: &'a [Slot<'a>],
    /// Instead of those, it fills an unsigned LEB128 number that keeps its length.
    pub is_leb128: bool,
    pub range: Range,
    pub update: Update,
    /// What it leads to is a multiple of this.
    pub multiple: u32,
    /// Its symbol labels the word of another relocation, whose place and lead it takes.
    pub has_partner: bool,
    /// The number for a weak symbol that nothing defines.
    pub if_absent: Option<i64>,
    /// The words that its entry has before the value.
    pub first_words: &'a [i64],
}

impl<'a> Fill<'a> {
    /// What a generated table leaves unsaid.
    pub const PLAIN: Self = Self {
        refers: Number::Symbol,
        number: Number::Symbol,
        slots: &[],
        is_leb128: false,
        range: Range::Either,
        update: Update::Set,
        multiple: 1,
        has_partner: false,
        if_absent: None,
        first_words: &[],
    };

    /// Visits each part of its two numbers.
    pub fn visit(&self, visit: &mut impl FnMut(&Number<'a>)) {
        self.refers.visit(visit);
        self.number.visit(visit);
    }
}

/// The numbers that some bits may be given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Range {
    Signed,
    Unsigned,
    Either,
    /// The bits take what they can.
    Any,
}

/// What becomes of the number that the bits had.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Update {
    Set,
    Add,
    Subtract,
}

/// Some bits of one word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot<'a> {
    /// The bytes from the relocation's place to the word.
    pub offset: u8,
    pub patch: Patch<'a>,
    /// Added to the number first.
    pub bias: i64,
    /// It serves only words that have the bits of the first number as the second has them.
    pub test: (u64, u64),
}

impl Slot<'_> {
    /// What a generated table leaves unsaid.
    pub const PLAIN: Self = Self {
        offset: 0,
        patch: Patch { size: 0, order: crate::bytes::ByteOrder::Little, fixed: 0, bits: &[] },
        bias: 0,
        test: (0, 0),
    };
}

/// A value that only the linker can work out. What it reads is as wide as an address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number<'a> {
    Symbol,
    Place,
    ThreadPointer,
    /// The address of the symbol with this name.
    Named(&'a str),
    /// The address of an entry that the linker makes, and that holds this.
    Entry(&'a Self),
    /// So many bits, and their value.
    Constant(u8, i64),
    /// An operation of the core IR, whose result has so many bits.
    Apply(Op, u8, &'a [Self]),
    /// From which bit up, and how many.
    Slice(&'a Self, u8, u8),
    /// The bits of the first above those of the second.
    Join(&'a Self, &'a Self),
}

impl<'a> Number<'a> {
    /// A selection has most.
    pub const MAX_OPERANDS: usize = 3;

    /// Its value, given those of its leaves and entries. Where the IR promises none, it is 0.
    pub fn evaluate(&self, read: &impl Fn(&Self) -> Int) -> Int {
        match *self {
            Self::Constant(bits, value) => Int::from_signed(bits.into(), value.into()),
            Self::Apply(op, bits, operands) => {
                let mut values = [Int::new(1, 0); Number::MAX_OPERANDS];
                for (value, operand) in values.iter_mut().zip(operands) {
                    *value = operand.evaluate(read);
                }
                evaluate(op, bits.into(), &values[..operands.len()]).unwrap_or(Int::new(bits.into(), 0))
            }
            Self::Slice(whole, low, bits) => Int::new(bits.into(), whole.evaluate(read).unsigned() >> low),
            Self::Join(high, low) => {
                let high = high.evaluate(read);
                let low = low.evaluate(read);
                Int::new(high.bits() + low.bits(), high.unsigned() << low.bits() | low.unsigned())
            }
            _ => read(self),
        }
    }

    /// Visits it, and all that it is made of.
    pub fn visit(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        match *self {
            Self::Entry(inner) | Self::Slice(inner, ..) => inner.visit(visit),
            Self::Apply(_, _, operands) => operands.iter().for_each(|operand| operand.visit(visit)),
            Self::Join(high, low) => {
                high.visit(visit);
                low.visit(visit);
            }
            _ => {}
        }
    }

    /// How many of its parts pass a test.
    pub fn count(&self, test: impl Fn(&Self) -> bool) -> usize {
        let mut count = 0;
        self.visit(&mut |part| count += usize::from(test(part)));
        count
    }
}
