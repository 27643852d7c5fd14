//! Runs a meaning on numbers, and follows which bits depend on what is undefined.

use super::{Kind, Meaning, Node, NodeId, Source};
use crate::evaluate::Int;
use crate::op::Op::*;

/// A value of which only some bits may be known.
#[derive(Clone, Copy, Debug)]
pub struct Partial {
    pub value: Int,
    /// The bits that may be anything.
    pub open: u128,
}

impl Partial {
    pub fn known(bits: u32, value: u128) -> Self {
        Self { value: Int::new(bits, value), open: 0 }
    }

    pub fn unknown(bits: u32) -> Self {
        Self { value: Int::new(bits, 0), open: Int::from_signed(bits, -1).unsigned() }
    }

    fn open_bits(self) -> Int {
        Int::new(self.value.bits(), self.open)
    }
}

/// Gives so many bits of a source. It sees the values of all earlier nodes.
pub type Sources<'s> = dyn FnMut(Source, u32, &[Partial]) -> Partial + 's;

impl Meaning {
    /// The value of each node. A bit may be called open that is not, but never the reverse.
    pub fn evaluate(&self, read: &mut Sources<'_>) -> Vec<Partial> {
        let mut values = Vec::<Partial>::with_capacity(self.formula.nodes().len());
        for node in self.formula.nodes() {
            values.push(match node.kind {
                Kind::Input(index) => match self.sources[index as usize] {
                    Source::Undefined => Partial::unknown(node.bits()),
                    source => read(source, node.bits(), &values),
                },
                _ => {
                    let of = |id: NodeId| values[id.0 as usize];
                    Partial { value: node.apply(|id| of(id).value), open: open_bits(node, of) }
                }
            });
        }
        values
    }
}

fn open_bits(node: &Node, of: impl Fn(NodeId) -> Partial) -> u128 {
    let any = node.operands().iter().fold(0, |any, &id| any | of(id).open);
    let may_be_one = |id| of(id).value.unsigned() | of(id).open;
    let may_be_zero = |id| !of(id).value.unsigned() | of(id).open;
    match (node.kind, node.operands()) {
        _ if any == 0 => 0,
        // These only move bits.
        (Kind::Slice(_) | Kind::Join | Kind::Int(Zext | Sext | Trunc | Bswap | Bitreverse), _) => {
            node.apply(|id| of(id).open_bits()).unsigned()
        }
        (Kind::Int(Shl | Lshr | Ashr | Rotl | Rotr), &[_, count]) if of(count).open == 0 => {
            node.apply(|id| if id == count { of(id).value } else { of(id).open_bits() }).unsigned()
        }
        (Kind::Int(Xor), _) => any,
        (Kind::Int(And), &[a, b]) => any & may_be_one(a) & may_be_one(b),
        (Kind::Int(Or), &[a, b]) => any & may_be_zero(a) & may_be_zero(b),
        (Kind::Int(Select), &[test, yes, no]) => match (of(test).open, of(test).value.unsigned()) {
            (0, 0) => of(no).open,
            (0, _) => of(yes).open,
            _ => may_be_one(yes) & may_be_zero(no) | may_be_zero(yes) & may_be_one(no),
        },
        _ => Partial::unknown(node.bits()).open,
    }
}

#[test]
fn only_the_bits_that_depend_on_undefined_are_open() {
    let open = |value: &str| {
        let meaning = Meaning::parse(&format!("(let v0 (and:8 undefined:8 0xc:8)) (set $0 {value})")).unwrap();
        meaning.evaluate(&mut |_, bits, _| Partial::known(bits, 1)).last().unwrap().open
    };
    assert_eq!(open("(or:8 v0 0x4:8)"), 0x08);
    assert_eq!(open("(shl:8 v0 $1:8)"), 0x18);
    assert_eq!(open("(sext:8 (slice.0:4 v0))"), 0xfc);
    assert_eq!(open("(select:8 $1:1 0x7:8 v0)"), 0);
    assert_eq!(open("(select:8 (slice.2:1 v0) 0x7:8 0x1:8)"), 0x06);
    assert_eq!(open("(add:8 v0 $1:8)"), 0xff);
}
