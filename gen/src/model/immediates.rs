//! Immediates.

use tablesmith_isa::immediate::Immediate;
use tablesmith_isa::types::Type;

pub(crate) struct Imm<'a> {
    pub range: &'a Immediate<'a>,
    /// Its members at the edges, in order. There is at least one.
    pub members: Vec<i64>,
}

impl Imm<'_> {
    pub fn accepts(&self, value: i64) -> bool {
        self.range.accepts(value)
    }

    /// Whether it accepts every constant of a type.
    pub fn covers(&self, ty: Type) -> bool {
        let (least, greatest) = ty.range();
        self.range.covers(least, greatest)
    }
}
