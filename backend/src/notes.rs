//! The trap codes and the source positions of a built function.
//!
//! No pass knows of them. The builder states them by the places that instructions have in their `at`, and layout says
//! where the code of each place lies.

/// Some bytes of a function's code, and the number that they were given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Span {
    /// The offset of the first byte from the start of the function.
    pub start: u32,
    /// That of the byte after the last.
    pub end: u32,
    /// The trap code, or the position.
    pub value: u32,
}

/// The trap codes and the source positions of one function. The spans of each list are in order, and apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notes {
    /// The code of each trap, and of each access that may fault, if it was given a code.
    pub traps: Vec<Span>,
    /// The code that has a position.
    pub positions: Vec<Span>,
}

fn find(spans: &[Span], offset: u32) -> Option<u32> {
    let span = spans.get(spans.partition_point(|span| span.end <= offset))?;
    (span.start <= offset).then_some(span.value)
}

/// Appends a span, or lengthens the last if that says the same.
fn extend(spans: &mut Vec<Span>, new: Span) {
    match spans.last_mut() {
        Some(last) if last.end == new.start && last.value == new.value => last.end = new.end,
        _ => spans.push(new),
    }
}

impl Notes {
    /// The trap code of the instruction at an offset. A signal handler may ask.
    pub fn trap(&self, offset: u32) -> Option<u32> {
        find(&self.traps, offset)
    }

    /// The position of the instruction at an offset. That of a call is at the byte before its return address.
    pub fn position(&self, offset: u32) -> Option<u32> {
        find(&self.positions, offset)
    }

    /// Whether it has neither.
    pub fn is_empty(&self) -> bool {
        self.traps.is_empty() && self.positions.is_empty()
    }
}

/// What the builder has said of its places, which are the keys of both lists and in order.
#[derive(Clone, Default)]
pub(crate) struct Remarks {
    /// The code of each place that has one.
    pub traps: Vec<(u32, u32)>,
    /// The position from each place on.
    pub positions: Vec<(u32, Option<u32>)>,
}

impl Remarks {
    pub fn clear(&mut self) {
        self.traps.clear();
        self.positions.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.traps.is_empty() && self.positions.is_empty()
    }

    pub fn trap(&self, at: u32) -> Option<u32> {
        self.traps.binary_search_by_key(&at, |&(place, _)| place).ok().map(|index| self.traps[index].1)
    }

    pub fn position(&self, at: u32) -> Option<u32> {
        let earlier = self.positions.partition_point(|&(place, _)| place <= at);
        self.positions[..earlier].last()?.1
    }

    /// The tables for `size` bytes of code, given the offset at which the code of each place starts.
    pub fn notes(&self, origins: impl Iterator<Item = (u32, u32)>, size: u32) -> Notes {
        let mut notes = Notes::default();
        let mut origins = origins.peekable();
        while let Some((start, at)) = origins.next() {
            let end = origins.peek().map_or(size, |&(next, _)| next);
            for (spans, value) in [(&mut notes.traps, self.trap(at)), (&mut notes.positions, self.position(at))] {
                if let Some(value) = value.filter(|_| start < end) {
                    extend(spans, Span { start, end, value });
                }
            }
        }
        notes
    }
}
