//! The layer below all meaning: nested blocks of records, each a code and some numbers, packed into bits.
//!
//! No length in the input is believed. A record has no more numbers than bits, but for a few that are literal.

use crate::error::{Fault, Result};
use smallvec::SmallVec;
use tablesmith_mc::id::List;

/// The place of a fault that belongs to no part of the module.
pub(super) const NOWHERE: u32 = 0;

/// Blocks start and end at multiples of so many bytes, and count their lengths in them.
pub(super) const WORD: usize = 4;

/// An abbreviation has at most so many parts. Literal ones take no bits, so this bounds what a few bits can ask for.
const MAX_PARTS: u64 = 32;

/// No number has more bits in one piece.
const MAX_WIDTH: u64 = 32;

/// So many bits of a `peek` are always the input's.
const PEEKED: u32 = 57;

// What the first bits of an entry say. Higher numbers name abbreviations.
const END_BLOCK: u64 = 0;
pub(super) const START_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

const LETTERS: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

#[cold]
pub(super) fn damaged(cause: &str) -> Fault {
    Fault::new(NOWHERE, format!("this bitcode is damaged: {cause}"))
}

#[cold]
pub(super) fn too_short() -> Fault {
    damaged("a record is too short")
}

#[cold]
pub(super) fn unknown(what: &str, number: impl Into<u64>) -> Fault {
    damaged(&format!("no {what} has the number {}", number.into()))
}

/// The word that a list has for a number.
#[inline]
pub(super) fn word_for(words: &[&'static str], number: u64, what: &str) -> Result<&'static str> {
    entry(words, number).copied().ok_or_else(|| unknown(what, number))
}

#[inline]
pub(super) fn entry<T>(table: &[T], number: u64) -> Option<&T> {
    table.get(usize::try_from(number).ok()?)
}

/// A signed number is stored as its magnitude above its sign. The least one is a negative zero.
#[inline]
pub(super) fn signed(stored: u64) -> i64 {
    match stored {
        1 => i64::MIN,
        _ if stored & 1 == 0 => (stored >> 1) as i64,
        _ => -((stored >> 1) as i64),
    }
}

/// An alignment is stored as one more than its logarithm, or as 0 if there is none.
#[inline]
pub(super) fn alignment(stored: u64) -> Result<Option<u32>> {
    match stored {
        0 => Ok(None),
        1..=32 => Ok(Some(1 << (stored - 1))),
        _ => Err(Fault::new(NOWHERE, "an alignment is a power of two, and less than 2^32")),
    }
}

/// The string whose bytes are these fields.
pub(super) fn bytes_of(fields: &[u64]) -> Vec<u8> {
    fields.iter().map(|&byte| byte as u8).collect()
}

/// A place in some bytes. Beyond their end it reads zeros, so that only whole records need a check.
#[derive(Clone, Copy)]
pub(super) struct Bits<'s> {
    bytes: &'s [u8],
    position: usize,
}

impl<'s> Bits<'s> {
    pub fn new(bytes: &'s [u8], first_byte: usize) -> Self {
        Self { bytes, position: 8 * first_byte }
    }

    #[inline(always)]
    fn peek(&self) -> u64 {
        let first = self.position / 8;
        let word = match self.bytes.get(first..first + 8) {
            Some(bytes) => u64::from_le_bytes(bytes.try_into().expect("they are eight")),
            None => last_bytes(self.bytes, first),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    /// A number in pieces of `width` bits, the highest of which says that another follows. Bits over 64 are lost.
    #[inline(always)]
    pub fn variable(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut value = 0;
        let mut shift = 0;
        loop {
            let piece = self.peek();
            self.position += width as usize;
            value |= (piece & (more - 1)) << shift;
            shift += width - 1;
            if piece & more == 0 || shift >= u64::BITS {
                return value;
            }
        }
    }

    #[inline(always)]
    fn number(&mut self, encoding: Encoding) -> u64 {
        match encoding {
            Encoding::Literal(value) => value,
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Variable(width) => self.variable(width),
            Encoding::Letter => LETTERS[self.fixed(6) as usize].into(),
        }
    }

    /// Fills an array of numbers of one width, as strings are. It takes many from each `peek`.
    fn fill(&mut self, numbers: &mut [u64], width: u32) {
        for chunk in numbers.chunks_mut((PEEKED / width) as usize) {
            let mut word = self.peek();
            self.position += chunk.len() * width as usize;
            for number in chunk {
                *number = word & ((1 << width) - 1);
                word >>= width;
            }
        }
    }

    /// Goes on at the next word, and gives its offset.
    fn align(&mut self) -> usize {
        self.position = self.position.next_multiple_of(8 * WORD);
        self.position / 8
    }
}

#[cold]
fn last_bytes(bytes: &[u8], first: usize) -> u64 {
    bytes.iter().skip(first).rev().fold(0, |high, &byte| high << 8 | u64::from(byte))
}

#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    /// One of `LETTERS`.
    Letter,
}

/// What follows the single numbers of a record.
#[derive(Clone, Copy)]
enum Rest {
    Nothing,
    Array(Encoding),
    Blob,
}

/// How one kind of record is packed.
pub(super) struct Abbreviation {
    code: Encoding,
    fields: SmallVec<[Encoding; 8]>,
    rest: Rest,
}

/// Where a block is, in bytes of the file.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub id: u32,
    /// The bits with which each of its entries starts.
    pub width: u32,
    pub start: usize,
    pub end: usize,
}

/// The latest record. It is read in place, to keep its memory.
#[derive(Default)]
pub(super) struct Record {
    pub code: u32,
    pub fields: Vec<u64>,
    /// Where in the file the bytes are that end it, if any do.
    pub blob: List,
}

pub(super) enum Entry {
    Record,
    /// One that the cursor has passed.
    Block(Span),
    End,
}

/// A file, with the abbreviations that it gives to all blocks of a kind.
pub(super) struct Stream<'s> {
    pub bytes: &'s [u8],
    /// By the block's id.
    shared: Vec<Vec<Abbreviation>>,
}

impl<'s> Stream<'s> {
    pub fn new(bytes: &'s [u8]) -> Self {
        Self { bytes, shared: Vec::new() }
    }

    pub fn enter(&self, span: Span) -> Cursor<'_> {
        let shared = self.shared.get(span.id as usize).map_or(&[][..], Vec::as_slice);
        Cursor { bits: Bits::new(self.bytes, span.start), span, shared, own: Vec::new() }
    }

    /// Gives each record of a block to `take`.
    pub fn for_each_record(&self, span: Span, mut take: impl FnMut(&Record) -> Result<()>) -> Result<()> {
        let mut cursor = self.enter(span);
        let mut record = Record::default();
        loop {
            match cursor.next(&mut record)? {
                Entry::Record => take(&record)?,
                Entry::Block(_) => {}
                Entry::End => return Ok(()),
            }
        }
    }

    /// Reads the block that has the abbreviations of others. Each belongs to the block that the last record named.
    pub fn share_abbreviations(&mut self, span: Span) -> Result<()> {
        const NAME_BLOCK: u32 = 1;
        /// No block that is read has an id as high.
        const ID_LIMIT: usize = 32;
        self.shared.resize_with(ID_LIMIT, Vec::new);
        let mut cursor = Cursor { bits: Bits::new(self.bytes, span.start), span, shared: &[], own: Vec::new() };
        let mut record = Record::default();
        let mut owner = ID_LIMIT;
        loop {
            let entry = cursor.next(&mut record)?;
            if let Some(shared) = self.shared.get_mut(owner) {
                shared.append(&mut cursor.own);
            }
            cursor.own.clear();
            match (entry, record.code, &record.fields[..]) {
                (Entry::End, ..) => return Ok(()),
                (Entry::Record, NAME_BLOCK, &[id]) => owner = id.min(ID_LIMIT as u64) as usize,
                _ => {}
            }
        }
    }
}

/// Reads the entries of one block.
pub(super) struct Cursor<'b> {
    bits: Bits<'b>,
    span: Span,
    shared: &'b [Abbreviation],
    own: Vec<Abbreviation>,
}

impl Cursor<'_> {
    pub fn next(&mut self, record: &mut Record) -> Result<Entry> {
        // A copy stays in registers.
        let mut bits = self.bits;
        let mut kind = bits.fixed(self.span.width);
        while kind == DEFINE_ABBREVIATION {
            self.bits = bits;
            self.define_abbreviation()?;
            bits = self.bits;
            kind = bits.fixed(self.span.width);
        }
        record.fields.clear();
        record.blob = List::default();
        let mut entry = Entry::Record;
        match kind {
            END_BLOCK => entry = Entry::End,
            START_BLOCK => {
                self.bits = bits;
                return self.pass_block().map(Entry::Block);
            }
            PLAIN_RECORD => {
                record.code = bits.variable(6) as u32;
                let count = bits.variable(6);
                record.fields.resize(self.believe(count, 6, bits)?, 0);
                for field in &mut record.fields {
                    *field = bits.variable(6);
                }
            }
            _ => {
                let index = (kind - FIRST_ABBREVIATION) as usize;
                let abbreviation = self.shared.get(index).or_else(|| self.own.get(index - self.shared.len()));
                let abbreviation = abbreviation.ok_or_else(|| unknown("abbreviation", kind))?;
                record.code = bits.number(abbreviation.code) as u32;
                for &encoding in &abbreviation.fields {
                    record.fields.push(bits.number(encoding));
                }
                if !matches!(abbreviation.rest, Rest::Nothing) {
                    bits = self.read_rest(abbreviation.rest, bits, record)?;
                }
            }
        }
        self.bits = bits;
        if bits.position > 8 * self.span.end {
            return Err(overrun());
        }
        Ok(entry)
    }

    /// A count of things of at least `width` bits each, if the block has room for them.
    #[inline]
    fn believe(&self, count: u64, width: u64, bits: Bits<'_>) -> Result<usize> {
        let room = (8 * self.span.end).saturating_sub(bits.position) as u64;
        if count <= room && count * width <= room { Ok(count as usize) } else { Err(overrun()) }
    }

    fn read_rest<'s>(&self, rest: Rest, mut bits: Bits<'s>, record: &mut Record) -> Result<Bits<'s>> {
        let count = bits.variable(6);
        let Rest::Array(encoding) = rest else {
            let start = bits.align();
            record.blob = List::new(start, start + self.believe(count, 8, bits)?);
            bits.position += 8 * record.blob.len();
            bits.align();
            return Ok(bits);
        };
        let first = record.fields.len();
        record.fields.resize(first + self.believe(count, 1, bits)?, 0);
        match encoding {
            Encoding::Fixed(width) => bits.fill(&mut record.fields[first..], width),
            _ => record.fields[first..].fill_with(|| bits.number(encoding)),
        }
        Ok(bits)
    }

    fn pass_block(&mut self) -> Result<Span> {
        let id = self.bits.variable(8) as u32;
        let width = self.bits.variable(4);
        self.bits.align();
        let words = self.bits.fixed(32);
        let start = self.bits.align();
        let end = start + WORD * self.believe(words, 32, self.bits)?;
        if start > self.span.end || !(2..=MAX_WIDTH).contains(&width) {
            return Err(damaged("a block starts wrongly"));
        }
        self.bits.position = 8 * end;
        Ok(Span { id, width: width as u32, start, end })
    }

    #[cold]
    fn define_abbreviation(&mut self) -> Result<()> {
        let impossible = || damaged("an abbreviation is impossible");
        let count = self.bits.variable(5);
        if count > MAX_PARTS {
            return Err(impossible());
        }
        let mut fields = SmallVec::new();
        let mut rest = Rest::Nothing;
        let mut has_array = false;
        for left in (0..count).rev() {
            let is_literal = self.bits.fixed(1) == 1;
            match if is_literal { None } else { Some(self.bits.fixed(3)) } {
                None => fields.push(Encoding::Literal(self.bits.variable(8))),
                Some(kind @ (1 | 2)) => fields.push(match (kind, self.bits.variable(5)) {
                    (_, 0) => Encoding::Literal(0),
                    (1, width @ ..=MAX_WIDTH) => Encoding::Fixed(width as u32),
                    (2, width @ 2..=MAX_WIDTH) => Encoding::Variable(width as u32),
                    _ => return Err(impossible()),
                }),
                Some(3) if left == 1 => has_array = true,
                Some(4) => fields.push(Encoding::Letter),
                Some(5) if left == 0 && !has_array => rest = Rest::Blob,
                _ => return Err(impossible()),
            }
        }
        if has_array {
            let element = fields.pop().filter(|element| !matches!(element, Encoding::Literal(_)));
            rest = Rest::Array(element.ok_or_else(impossible)?);
        }
        if fields.is_empty() {
            return Err(impossible());
        }
        self.own.push(Abbreviation { code: fields.remove(0), fields, rest });
        Ok(())
    }
}

#[cold]
fn overrun() -> Fault {
    damaged("it is cut short, or a length in it is wrong")
}

/// The fields of a record that are not taken yet.
pub(super) struct Fields<'r>(pub &'r [u64]);

impl<'r> Fields<'r> {
    pub fn take(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(too_short)
    }

    pub fn take_many(&mut self, count: u64) -> Result<&'r [u64]> {
        usize::try_from(count).ok().and_then(|count| self.0.split_off(..count)).ok_or_else(too_short)
    }

    /// Passes the two bounds of a range of integers of so many bits.
    pub fn skip_range(&mut self, bits: u64) -> Result<()> {
        let count = match bits {
            ..=64 => 2,
            // The words of each bound.
            _ => self.take().map(|both| (both >> 32) + (both & u64::from(u32::MAX)))?,
        };
        self.take_many(count).map(drop)
    }
}
