//! The bits that a relocation fills in: how they are found in encodings, read and written.
//!
//! The linker and the JIT both go by them.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::sync::OnceLock;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::encoding::{Field, Piece};
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::linking::{Range, Slot};
use tablesmith_isa::machine::Machine;
use tablesmith_isa::relocation::Bits;
use tablesmith_isa::term::Term;

/// Some bits of one word.
#[derive(PartialEq)]
pub struct Word {
    /// Where it is, from the relocation's place.
    span: std::ops::Range<usize>,
    order: ByteOrder,
    /// It serves only words that have the bits of the first number as the second has them.
    test: (u64, u64),
    fixed: u64,
    bias: i64,
    /// Their terms read the number.
    fields: Vec<Field<'static>>,
}

/// All the words that one type of relocation may fill in.
#[derive(Default)]
pub struct Words {
    stated: Vec<Word>,
    encoded: OnceLock<Vec<Word>>,
}

impl Words {
    pub fn of(slots: &[Slot<'static>]) -> Self {
        Self { stated: slots.iter().map(Word::of).collect(), encoded: OnceLock::new() }
    }

    /// Those that it fills in at a place, or why there are none.
    pub fn at(
        &self,
        machine: &Machine<'static>,
        elf_type: u32,
        place: &[u8],
    ) -> Result<SmallVec<[&Word; 2]>, &'static str> {
        const OUTSIDE: &str = "reaches past the end of its section";
        if !self.stated.iter().all(|word| word.is_within(place)) {
            return Err(OUTSIDE);
        }
        let stated: SmallVec<_> = self.stated.iter().filter(|word| word.serves(place)).collect();
        if !stated.is_empty() {
            return Ok(stated);
        }
        let encoded = self.encoded.get_or_init(|| encoded(machine, elf_type));
        match encoded.iter().find(|word| word.is_within(place) && word.serves(place)) {
            Some(word) => Ok(SmallVec::from_slice(&[word])),
            None if encoded.is_empty() => Err("has no bits in the description: say with `Placed` where they are"),
            None if encoded.iter().any(|word| word.is_within(place)) => {
                Err("is on an instruction that does not take it")
            }
            None => Err(OUTSIDE),
        }
    }
}

/// Why a number cannot be put into some bits.
pub enum Misfit {
    /// With the least and the greatest that they hold.
    OutOfRange(i64, i64, i64),
    /// It must be a multiple of this.
    Misaligned(u64),
}

fn value_of(term: &Term<'_>, number: i64) -> i64 {
    if let Term::Apply(transform, argument) = term { transform.apply(value_of(argument, number)) } else { number }
}

/// Whether two terms do the same to their inputs, whichever operands those are.
fn is_same(a: &Term<'_>, b: &Term<'_>) -> bool {
    match (a, b) {
        (Term::Apply(first, a), Term::Apply(second, b)) => std::ptr::eq(*first, *second) && is_same(a, b),
        _ => matches!((a, b), (Term::Input(_), Term::Input(_))),
    }
}

impl Word {
    fn of(slot: &Slot<'static>) -> Self {
        let start = usize::from(slot.offset);
        Self {
            span: start..start + usize::from(slot.patch.size),
            order: slot.patch.order,
            test: slot.test,
            fixed: slot.patch.fixed,
            bias: slot.bias,
            fields: slot.patch.bits.iter().map(|&bits| Field(Term::Input(0), bits)).collect(),
        }
    }

    fn read(&self, place: &[u8]) -> u64 {
        self.order.read(&place[self.span.clone()])
    }

    fn is_within(&self, place: &[u8]) -> bool {
        self.span.end <= place.len()
    }

    /// Whether it is the word at a place that it is within.
    fn serves(&self, place: &[u8]) -> bool {
        self.test.0 == 0 || self.read(place) & self.test.0 == self.test.1
    }

    pub fn write(&self, place: &mut [u8], number: i64) {
        let number = number.wrapping_add(self.bias);
        let mut word = self.read(place) | self.fixed;
        for Field(term, bits) in &self.fields {
            word = word & !bits.place(-1) | bits.place(value_of(term, number));
        }
        let place = &mut place[self.span.clone()];
        place.fill(0);
        self.order.merge(place, word);
    }

    fn has_bits_of(&self, other: &Self) -> bool {
        let same = |(a, b): (&Field<'_>, &Field<'_>)| a.1 == b.1 && is_same(&a.0, &b.0);
        self.span == other.span
            && self.fields.len() == other.fields.len()
            && self.fields.iter().zip(&other.fields).all(same)
    }
}

fn all_fields<'w>(words: &'w [&'w Word]) -> impl Iterator<Item = (&'w Word, &'w Field<'static>)> {
    words.iter().flat_map(|&word| word.fields.iter().map(move |field| (word, field)))
}

fn top(Bits(from, length, _): Bits) -> u32 {
    u32::from(from + length)
}

/// The number that some words hold, with its sign, if they hold it as it is.
pub fn held(words: &[&Word], place: &[u8]) -> Option<i64> {
    let mut number = 0;
    let mut width = 1;
    for (word, Field(term, bits)) in all_fields(words) {
        if word.bias != 0 || !matches!(term, Term::Input(_)) {
            return None;
        }
        number |= bits.extract(word.read(place));
        width = width.max(top(*bits));
    }
    Some(Int::new(width, number.into()).signed() as i64)
}

/// Checks that some words lose nothing of a number. Those that reach the top of an address are its upper part.
pub fn check(words: &[&Word], number: Int, range: Range) -> Result<(), Misfit> {
    let Some((word, Field(term, bits))) = all_fields(words).max_by_key(|each| top(each.1.1)) else { return Ok(()) };
    let width = top(*bits);
    if range == Range::Any || width >= number.bits() {
        return Ok(());
    }
    let value = value_of(term, (number.signed() as i64).wrapping_add(word.bias));
    let half = 1 << (width - 1);
    let least = if range == Range::Unsigned { 0 } else { -half };
    let greatest = if range == Range::Signed { half - 1 } else { half - 1 + half };
    if !(least..=greatest).contains(&value) {
        return Err(Misfit::OutOfRange(
            value.wrapping_sub(word.bias),
            least.saturating_sub(word.bias),
            greatest.saturating_sub(word.bias),
        ));
    }
    let step = 1 << all_fields(words).map(|each| each.1.1.0).min().unwrap_or(0);
    if (value.wrapping_sub(word.bias) as u64).is_multiple_of(step) { Ok(()) } else { Err(Misfit::Misaligned(step)) }
}

/// The words of instructions that take a relocation, with the bits of its operand. The most exact come first.
fn encoded(machine: &Machine<'static>, elf_type: u32) -> Vec<Word> {
    let mut search = Search { machine, elf_type, seen: FxHashSet::default(), found: Vec::new() };
    for opcode in machine.opcodes() {
        search.look_in(machine.instruction(opcode).encoding);
    }
    let mut words = search.found;
    words.sort_by_key(|word| std::cmp::Reverse(word.test.0.count_ones()));
    // Where all agree, it serves instructions that the description lacks too.
    if !words.is_empty() && words.iter().all(|word| word.has_bits_of(&words[0])) {
        words.truncate(1);
        words[0].test = (0, 0);
    }
    words
}

struct Search<'m> {
    machine: &'m Machine<'static>,
    elf_type: u32,
    /// Instructions share choices.
    seen: FxHashSet<(usize, usize)>,
    found: Vec<Word>,
}

impl Search<'_> {
    fn look_in(&mut self, pieces: &[Piece<'static>]) {
        let mut operand = None;
        let mut open = 0;
        for piece in pieces {
            match *piece {
                Piece::Relocate(relocation, index) => {
                    if relocation.kin.iter().chain([&relocation]).any(|each| each.elf_type == self.elf_type) {
                        operand = Some(usize::from(index));
                    }
                }
                Piece::Ignore(bits) => open |= bits,
                Piece::Word(size, fixed, fields) => {
                    if operand.is_some() {
                        self.add(size, fixed, fields, operand, open);
                    }
                    operand = None;
                    open = 0;
                }
                Piece::OneOf(choices) => {
                    if self.seen.insert((choices.as_ptr().addr(), choices.len())) {
                        choices.iter().for_each(|choice| self.look_in(choice.2));
                    }
                }
            }
        }
    }

    fn add(&mut self, size: u8, fixed: u64, fields: &[Field<'static>], operand: Option<usize>, ignored: u64) {
        let in_bundle = self.machine.language.bundling.map_or(0, |bundling| bundling.place_bits);
        let open = fields.iter().fold(ignored | in_bundle, |open, field| open | field.1.place(-1));
        let fields: Vec<_> = fields.iter().copied().filter(|field| field.0.input() == operand).collect();
        if !fields.is_empty() {
            let order = self.machine.instruction_order;
            self.found.push(Word {
                span: 0..size.into(),
                order,
                test: (!open, fixed & !open),
                fixed: 0,
                bias: 0,
                fields,
            });
        }
    }
}

/// Changes an unsigned LEB128 number within its length, if it ends within the place.
pub fn change_leb128(place: &mut [u8], change: impl FnOnce(i64) -> i64) -> Option<()> {
    const MORE: u8 = 0x80;
    /// Those of a number of 64 bits.
    const MAX_BYTES: usize = 10;
    let last = place.iter().take(MAX_BYTES).position(|byte| byte & MORE == 0)?;
    let bytes = &mut place[..=last];
    let mut number = change(bytes.iter().rev().fold(0, |number, byte| number << 7 | i64::from(byte & !MORE))) as u64;
    for byte in bytes {
        *byte = *byte & MORE | number as u8 & !MORE;
        number >>= 7;
    }
    Some(())
}
