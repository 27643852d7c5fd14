//! Brings nodes to a usual form as they are added.
//!
//! Two ways to say one thing then mostly give one node. That settles most claims without a solver, and keeps products
//! and quotients, which no solver compares in time, the same on both sides of the others.

use super::float::FloatOp;
use super::formula::{Formula, Kind, Node, NodeId};
use crate::op::Op::{self, *};
use rustc_hash::FxHashMap;

impl Formula {
    /// Adds a node, or gives a simpler one with the same value.
    pub fn add(&mut self, node: Node) -> NodeId {
        let is_leaf = node.operands().is_empty();
        if !is_leaf && node.operands().iter().all(|&operand| self.as_constant(operand).is_some()) {
            let value = node.apply(|operand| self.as_constant(operand).expect("all are constants"));
            return self.constant(node.bits(), value.unsigned() as i128);
        }
        let simpler = match (node.kind, node.operands()) {
            (Kind::Slice(low), &[a]) => self.simpler_slice(a, low.into(), node.bits()),
            (Kind::Join, &[high, low]) => self.simpler_join(high, low),
            (Kind::Int(Select), &[test, yes, no]) => self.simpler_select(test, yes, no),
            (Kind::Int(op @ (Zext | Sext | Trunc)), &[a]) => self.simpler_resize(op, a, node.bits()),
            (Kind::Int(op), &[a, b]) => self.simpler_binary(op, a, b),
            (Kind::Float(FloatOp::Add | FloatOp::Mul | FloatOp::Fma), &[_, a, b, ..]) if self.comes_after(a, b) => {
                let mut swapped = node.operands().to_vec();
                swapped.swap(1, 2);
                Some(self.intern(Node::new(node.kind, node.bits(), &swapped)))
            }
            _ => None,
        };
        simpler.unwrap_or_else(|| self.intern(node))
    }

    /// Whether a test is false for all inputs, as far as trying both values of the first tests within it shows.
    pub fn is_never(&mut self, test: NodeId) -> bool {
        /// More than the branches of a macro, and few enough to try all ways through them.
        const MAX_SPLITS: u32 = 6;
        self.is_never_within(test, MAX_SPLITS)
    }

    fn is_never_within(&mut self, test: NodeId, splits: u32) -> bool {
        let needed = self.needed_by(&[test]);
        let is_open_test = |&id: &NodeId| self.bits(id) == 1 && self.as_constant(id).is_none();
        let Some(first) = needed.iter().copied().find(is_open_test).filter(|_| splits != 0) else {
            return self.is(test, 0);
        };
        [false, true].into_iter().all(|truth| {
            let mut copies = FxHashMap::from_iter([(first, self.truth(truth))]);
            for &id in needed.iter().filter(|&&id| id > first) {
                let copy = self[id].with_operands(|operand| copies.get(&operand).copied().unwrap_or(operand));
                copies.insert(id, self.add(copy));
            }
            self.is_never_within(copies[&test], splits - 1)
        })
    }

    /// The order of operands that commute: by age, and constants last.
    fn comes_after(&self, a: NodeId, b: NodeId) -> bool {
        let rank = |id| (self.as_constant(id).is_some(), id);
        rank(a) > rank(b)
    }

    fn simpler_resize(&mut self, op: Op, a: NodeId, bits: u32) -> Option<NodeId> {
        if bits <= self.bits(a) {
            return Some(self.slice(a, 0, bits));
        }
        match (self[a].kind, self[a].operands()) {
            (Kind::Int(inner), &[narrow]) if inner == op || inner == Zext => Some(self.int(inner, bits, &[narrow])),
            _ => None,
        }
    }

    fn simpler_slice(&mut self, a: NodeId, low: u32, bits: u32) -> Option<NodeId> {
        let node = self[a];
        let end = low + bits;
        Some(match (node.kind, node.operands()) {
            _ if bits == node.bits() => a,
            (Kind::Slice(base), &[whole]) => self.slice(whole, low + u32::from(base), bits),
            (Kind::Join, &[_, lower]) | (Kind::Int(Zext | Sext), &[lower]) if end <= self.bits(lower) => {
                self.slice(lower, low, bits)
            }
            (Kind::Join, &[upper, lower]) if low >= self.bits(lower) => self.slice(upper, low - self.bits(lower), bits),
            (Kind::Join, &[upper, lower]) => {
                let middle = self.bits(lower);
                let upper = self.slice(upper, 0, end - middle);
                let lower = self.slice(lower, low, middle - low);
                self.join(upper, lower)
            }
            (Kind::Int(Zext), &[narrow]) if low >= self.bits(narrow) => self.constant(bits, 0),
            (Kind::Int(op @ (Zext | Sext)), &[narrow]) if low == 0 => self.int(op, bits, &[narrow]),
            (Kind::Int(op @ (And | Or | Xor | Add | Sub | Mul)), &[x, y])
                if low == 0 || matches!(op, And | Or | Xor) =>
            {
                // Slices are kept, or a deep graph would be walked once for each path through it.
                self.remembering(Node::new(Kind::Slice(low as u8), bits, &[a]), |this| {
                    let x = this.slice(x, low, bits);
                    let y = this.slice(y, low, bits);
                    this.binary(op, x, y)
                })
            }
            (Kind::Int(Shl), &[x, count]) if low == 0 && self.at_most(count) < bits.into() => {
                let x = self.slice(x, 0, bits);
                let count = self.slice(count, 0, bits);
                self.binary(Shl, x, count)
            }
            (Kind::Int(Select), &[test, yes, no]) => {
                self.remembering(Node::new(Kind::Slice(low as u8), bits, &[a]), |this| {
                    let yes = this.slice(yes, low, bits);
                    let no = this.slice(no, low, bits);
                    this.select(test, yes, no)
                })
            }
            _ => return None,
        })
    }

    fn simpler_join(&mut self, high: NodeId, low: NodeId) -> Option<NodeId> {
        let bits = self.bits(high) + self.bits(low);
        if self.is(high, 0) {
            return Some(self.int(Zext, bits, &[low]));
        }
        match (self[high].kind, self[low].kind) {
            _ if self
                .operands_of(Ashr, high)
                .is_some_and(|[x, count]| x == low && self.is(count, (self.bits(low) - 1).into())) =>
            {
                Some(self.int(Sext, bits, &[low]))
            }
            (Kind::Slice(upper), Kind::Slice(lower))
                if self[high].operands() == self[low].operands()
                    && u32::from(upper) == u32::from(lower) + self.bits(low) =>
            {
                Some(self.slice(self[low].operands()[0], lower.into(), bits))
            }
            _ => None,
        }
    }

    fn simpler_select(&mut self, test: NodeId, yes: NodeId, no: NodeId) -> Option<NodeId> {
        match (self[test].kind, self[test].operands()) {
            _ if yes == no || self.is(test, 1) => Some(yes),
            _ if self.is(test, 0) => Some(no),
            _ if self.bits(yes) == 1 && self.is(yes, 1) && self.is(no, 0) => Some(test),
            (Kind::Int(Xor), &[opposite, one]) if self.is(one, 1) => Some(self.select(opposite, no, yes)),
            _ => None,
        }
    }

    /// A number that a node's unsigned value never exceeds.
    fn at_most(&self, id: NodeId) -> u128 {
        let greatest = u128::MAX >> (u128::BITS - self.bits(id));
        match (self[id].kind, self[id].operands()) {
            (Kind::Constant(value), _) => value,
            (Kind::Int(Zext), &[narrow]) | (Kind::Int(And), &[_, narrow]) => self.at_most(narrow),
            (Kind::Int(Mul), &[a, b]) if let Some(factor) = self.as_constant(b) => {
                self.at_most(a).saturating_mul(factor.unsigned()).min(greatest)
            }
            _ => greatest,
        }
    }

    /// The two operands of a node, if it is this operation.
    fn operands_of(&self, op: Op, id: NodeId) -> Option<[NodeId; 2]> {
        self[id].operands().try_into().ok().filter(|_| self[id].kind == Kind::Int(op))
    }

    /// The two values that some nodes extend, if they do so in one way and from one width.
    fn extended_alike(&self, a: NodeId, b: NodeId) -> Option<[NodeId; 2]> {
        let are_extended = matches!(self[a].kind, Kind::Int(Zext | Sext)) && self[a].kind == self[b].kind;
        let narrow = are_extended.then(|| [a, b].map(|each| self[each].operands()[0]));
        narrow.filter(|&[x, y]| self.bits(x) == self.bits(y))
    }

    /// A quotient or a remainder of values that are extended from one width, as the same at that width.
    fn narrower_division(&mut self, op: Op, a: NodeId, b: NodeId) -> Option<NodeId> {
        let extend = if matches!(op, Sdiv | Srem) { Sext } else { Zext };
        let [x, y] = self.extended_alike(a, b).filter(|_| self[a].kind == Kind::Int(extend))?;
        let bits = self.bits(a);
        let result = self.binary(op, x, y);
        let extended = self.int(extend, bits, &[result]);
        if extend == Zext {
            return Some(extended);
        }
        // Only the wide operation has a value for the least number and -1.
        let least = 1 << (self.bits(x) - 1);
        let is_least = self.with_number(IcmpEq, x, least);
        let negates = self.with_number(IcmpEq, y, -1);
        let overflows = self.and(is_least, negates);
        let wide = self.constant(bits, if op == Sdiv { least } else { 0 });
        Some(self.select(overflows, wide, extended))
    }

    /// What flags say of a difference, as the comparison that it is.
    fn comparison(&mut self, op: Op, a: NodeId, b: NodeId) -> Option<NodeId> {
        if op == Xor {
            let [x, y] = self.operands_of(Ssubo, a)?;
            let difference = self.binary(Sub, x, y);
            let is_negative = self.with_number(IcmpSlt, difference, 0);
            return (b == is_negative).then(|| self.binary(IcmpSlt, x, y));
        }
        let less = [IcmpSlt, IcmpUlt].into_iter().find(|&less| self[a].kind == Kind::Int(less))?;
        let [x, y] = self.operands_of(less, a)?;
        let is_equality = self.operands_of(IcmpEq, b).is_some_and(|same| same == [x, y] || same == [y, x]);
        is_equality.then(|| self.binary(if less == IcmpSlt { IcmpSle } else { IcmpUle }, x, y))
    }

    /// A number that it never falls below.
    fn at_least(&self, id: NodeId) -> u128 {
        match (self[id].kind, self[id].operands()) {
            (Kind::Constant(value), _) => value,
            (Kind::Int(Or), &[_, other]) => self.at_least(other),
            _ => 0,
        }
    }

    fn is_complement(&self, a: NodeId, of: NodeId) -> bool {
        self[a].kind == Kind::Int(Xor) && self[a].operands()[0] == of && self.is(self[a].operands()[1], -1)
    }

    fn simpler_binary(&mut self, op: Op, a: NodeId, b: NodeId) -> Option<NodeId> {
        let bits = self.bits(a);
        let opposite = |this: &mut Self, op, a, b| {
            let test = this.binary(op, a, b);
            this.not(test)
        };
        Some(match op {
            IcmpNe => opposite(self, IcmpEq, a, b),
            IcmpSge => opposite(self, IcmpSlt, a, b),
            IcmpUge => opposite(self, IcmpUlt, a, b),
            IcmpSle => opposite(self, IcmpSlt, b, a),
            IcmpUle => opposite(self, IcmpUlt, b, a),
            IcmpSgt => self.binary(IcmpSlt, b, a),
            IcmpUgt => self.binary(IcmpUlt, b, a),
            Usubo => self.binary(IcmpUlt, a, b),
            Saddo | Uaddo | Smulo | Umulo if self.comes_after(a, b) => self.binary(op, b, a),
            _ if op.is_commutative() && self.comes_after(a, b) => self.binary(op, b, a),
            Add | Sub | Or | Xor | Shl | Lshr | Ashr if self.is(b, 0) => a,
            And | Mul if self.is(b, 0) => b,
            Mul if self.is(b, 1) => a,
            And if self.is(b, -1) => a,
            Or if self.is(b, -1) => b,
            And | Or if a == b => a,
            And if self.is_complement(b, a) => self.constant(bits, 0),
            Or | Xor if self.is_complement(b, a) => self.constant(bits, -1),
            And if let Some(mask) = self.as_constant(b).filter(|mask| (mask.unsigned() + 1).is_power_of_two()) => {
                let low = self.slice(a, 0, mask.unsigned().count_ones());
                self.int(Zext, bits, &[low])
            }
            And | Or | Xor if let Some([x, y]) = self.extended_alike(a, b) => {
                let narrow = self.binary(op, x, y);
                self.add(self[a].with_operands(|_| narrow))
            }
            Sub | Xor if a == b => self.constant(bits, 0),
            Xor if self[a].kind == Kind::Int(Xor) && self[a].operands()[1] == b => self[a].operands()[0],
            IcmpEq | IcmpUlt | IcmpSlt if a == b => self.truth(op == IcmpEq),
            IcmpUlt if self.at_most(a) < self.at_least(b) => self.truth(true),
            IcmpEq if bits == 1 && self.is(b, 1) => a,
            IcmpEq if bits == 1 && self.is(b, 0) => self.not(a),
            IcmpEq if matches!(self[a].kind, Kind::Int(Zext | Sext)) && self.is(b, 0) => {
                self.with_number(IcmpEq, self[a].operands()[0], 0)
            }
            IcmpEq if self[a].kind == Kind::Int(Sub) && self.is(b, 0) => {
                self.equal(self[a].operands()[0], self[a].operands()[1])
            }
            Add if self.operands_of(Sub, b).is_some_and(|[_, taken]| taken == a) => self[b].operands()[0],
            Sub if self.operands_of(Add, a).is_some_and(|[base, _]| base == b) => self[a].operands()[1],
            Udiv | Urem | Sdiv | Srem => return self.narrower_division(op, a, b),
            Or | Xor if bits == 1 => return self.comparison(op, a, b).or_else(|| self.comparison(op, b, a)),
            _ => return None,
        })
    }
}
