//! The addresses in debug data, under the numbers by which gimli knows symbols.

use crate::debug::Described;
use crate::debug::described::Position;
use crate::debug::location::Location;
use crate::ir::module::GlobalId;
use gimli::write::{self, Address, Expression};
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) enum Referent {
    Symbol,
    /// The offset of a variable among those of a thread.
    ThreadOffset,
    /// This module's code of a function. In text, the addend is a [`Position`].
    Code,
}

impl Referent {
    const ALL: [Self; 3] = [Self::Symbol, Self::ThreadOffset, Self::Code];

    pub fn address(self, id: GlobalId, addend: i64) -> Address {
        Address::Symbol { symbol: id.0 as usize * Self::ALL.len() + self as usize, addend }
    }

    pub fn of(symbol: usize) -> (Self, GlobalId) {
        (Self::ALL[symbol % Self::ALL.len()], GlobalId((symbol / Self::ALL.len()) as u32))
    }
}

pub(super) fn expression(location: &Location) -> Expression {
    if location.globals.is_empty() {
        return Expression::raw(location.bytes.clone());
    }
    let mut expression = Expression::new();
    let mut copied = 0;
    // gimli writes an operation without operands as its byte, whichever that is.
    let copy =
        |expression: &mut Expression, bytes: &[u8]| bytes.iter().for_each(|&byte| expression.op(gimli::DwOp(byte)));
    for &(offset, id, addend) in &location.globals {
        copy(&mut expression, &location.bytes[copied..offset]);
        expression.op_addr(Referent::Symbol.address(id, addend));
        copied = offset;
    }
    copy(&mut expression, &location.bytes[copied..]);
    expression
}

/// The code of one function.
#[derive(Clone, Copy)]
pub(super) struct Code<'a> {
    pub id: GlobalId,
    pub described: &'a Described,
    pub is_text: bool,
}

/// The ends of a range that is not empty.
enum Ends {
    Labels(Address, Address),
    Offsets(u64, u64),
}

impl Code<'_> {
    pub fn address(&self, position: Position) -> Address {
        Referent::Code.address(self.id, if self.is_text { position.0 } else { self.offset(position) }.into())
    }

    pub fn offset(&self, position: Position) -> u32 {
        if position == Position::START { 0 } else { self.described.offset(position) }
    }

    pub fn is_empty(&self, range: &Range<Position>) -> bool {
        self.offset(range.start) >= self.offset(range.end)
    }

    fn ends(&self, range: &Range<Position>) -> Option<Ends> {
        match self.is_text {
            _ if self.is_empty(range) => None,
            true => Some(Ends::Labels(self.address(range.start), self.address(range.end))),
            false => Some(Ends::Offsets(self.offset(range.start).into(), self.offset(range.end).into())),
        }
    }

    /// The whole function, for the list of its unit.
    pub fn extent(&self) -> write::Range {
        let begin = self.address(Position::START);
        match self.is_text {
            true => write::Range::StartEnd { begin, end: self.address(self.described.end()) },
            false => write::Range::StartLength { begin, length: self.offset(self.described.end()).into() },
        }
    }

    pub fn ranges(&self, ranges: &[Range<Position>]) -> write::RangeList {
        let base = (!self.is_text).then(|| write::Range::BaseAddress { address: self.address(Position::START) });
        let entries = ranges.iter().filter_map(|range| self.ends(range)).map(|ends| match ends {
            Ends::Labels(begin, end) => write::Range::StartEnd { begin, end },
            Ends::Offsets(begin, end) => write::Range::OffsetPair { begin, end },
        });
        write::RangeList(base.into_iter().chain(entries).collect())
    }

    /// It is `None` if no range has any code.
    pub fn locations(&self, ranges: &[(Range<Position>, Location)]) -> Option<write::LocationList> {
        let entries = ranges.iter().filter_map(|(range, location)| Some((self.ends(range)?, expression(location))));
        let entries = entries.map(|(ends, data)| match ends {
            Ends::Labels(begin, end) => write::Location::StartEnd { begin, end, data },
            Ends::Offsets(begin, end) => write::Location::OffsetPair { begin, end, data },
        });
        let mut entries = entries.peekable();
        entries.peek()?;
        let base = (!self.is_text).then(|| write::Location::BaseAddress { address: self.address(Position::START) });
        Some(write::LocationList(base.into_iter().chain(entries).collect()))
    }
}
