//! Operations on bits as a graph, in which equal nodes are one.

use super::float::{self, FloatOp};
use crate::evaluate::{Int, evaluate};
use crate::op::Op;
use rustc_hash::FxHashMap;

/// A node's place in its formula. It comes after its operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(u128),
    Input(u32),
    /// An integer operation. Where the IR promises no value, nothing may depend on this one.
    Int(Op),
    /// The bits of its operand from this one up.
    Slice(u8),
    /// The bits of its first operand above those of its second.
    Join,
    /// Its first operand is the rounding mode.
    Float(FloatOp),
    /// The exceptions of the same operation with a result of so many bits.
    Exceptions(FloatOp, u8),
}

/// A fused multiplication has most: three, and the rounding mode.
const MAX_OPERANDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    bits: u8,
    count: u8,
    operands: [NodeId; MAX_OPERANDS],
}

impl Node {
    pub fn new(kind: Kind, bits: u32, given: &[NodeId]) -> Self {
        assert!((1..=Int::MAX_BITS).contains(&bits), "a node has 1 to 128 bits");
        let mut operands = [NodeId::default(); MAX_OPERANDS];
        operands[..given.len()].copy_from_slice(given);
        Self { kind, bits: bits as u8, count: given.len() as u8, operands }
    }

    pub fn bits(&self) -> u32 {
        self.bits.into()
    }

    pub fn operands(&self) -> &[NodeId] {
        &self.operands[..self.count.into()]
    }

    /// The same operation on other operands.
    pub fn with_operands(&self, replace: impl Fn(NodeId) -> NodeId) -> Self {
        let mut node = *self;
        node.operands[..self.count.into()].iter_mut().for_each(|operand| *operand = replace(*operand));
        node
    }

    /// Its value, given those of its operands. An input has none of its own.
    pub fn apply(&self, value_of: impl Fn(NodeId) -> Int) -> Int {
        let bits = self.bits();
        let mut all = [Int::new(1, 0); MAX_OPERANDS];
        for (value, &operand) in all.iter_mut().zip(self.operands()) {
            *value = value_of(operand);
        }
        let operands = &all[..self.count.into()];
        let value = match self.kind {
            Kind::Constant(value) => value,
            Kind::Input(_) => 0,
            Kind::Int(op) => evaluate(op, bits, operands).map_or(0, Int::unsigned),
            Kind::Slice(low) => operands[0].unsigned() >> low,
            Kind::Join => operands[0].unsigned() << operands[1].bits() | operands[1].unsigned(),
            Kind::Float(op) => float::apply(op, bits, operands[0], &operands[1..]).bits,
            Kind::Exceptions(op, bits) => float::apply(op, bits.into(), operands[0], &operands[1..]).exceptions.into(),
        };
        Int::new(bits, value)
    }
}

#[derive(Clone, Default)]
pub struct Formula {
    nodes: Vec<Node>,
    ids: FxHashMap<Node, NodeId>,
}

impl std::ops::Index<NodeId> for Formula {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Formula {
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Adds a node as it is.
    pub(super) fn intern(&mut self, node: Node) -> NodeId {
        *self.ids.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            NodeId(self.nodes.len() as u32 - 1)
        })
    }

    /// What `simplify` makes of a node, which it is asked for once.
    pub(super) fn remembering(&mut self, node: Node, simplify: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        self.ids.get(&node).copied().unwrap_or_else(|| {
            let simpler = simplify(self);
            self.ids.insert(node, simpler);
            simpler
        })
    }

    pub(super) fn find_input(&self, index: usize, bits: u32) -> Option<NodeId> {
        self.ids.get(&Node::new(Kind::Input(index as u32), bits, &[])).copied()
    }

    pub fn bits(&self, id: NodeId) -> u32 {
        self[id].bits()
    }

    pub fn as_constant(&self, id: NodeId) -> Option<Int> {
        if let Kind::Constant(value) = self[id].kind { Some(Int::new(self.bits(id), value)) } else { None }
    }

    /// Whether a node is the constant with the low bits of this number.
    pub fn is(&self, id: NodeId, number: i128) -> bool {
        self.as_constant(id) == Some(Int::from_signed(self.bits(id), number))
    }

    /// The nodes that some depend on, themselves included, in order.
    pub fn needed_by(&self, roots: &[NodeId]) -> Vec<NodeId> {
        let mut is_needed = vec![false; self.nodes.len()];
        roots.iter().for_each(|root| is_needed[root.0 as usize] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if is_needed[index] {
                node.operands().iter().for_each(|operand| is_needed[operand.0 as usize] = true);
            }
        }
        (0..self.nodes.len() as u32).map(NodeId).filter(|id| is_needed[id.0 as usize]).collect()
    }

    /// Works out the nodes that [`Self::needed_by`] gave, into `values` by their ids.
    pub fn evaluate(&self, needed: &[NodeId], inputs: &[u128], values: &mut Vec<Int>) {
        values.resize(self.nodes.len(), Int::new(1, 0));
        for &id in needed {
            let node = &self[id];
            values[id.0 as usize] = match node.kind {
                Kind::Input(index) => Int::new(node.bits(), inputs[index as usize]),
                _ => node.apply(|operand| values[operand.0 as usize]),
            };
        }
    }

    /// The low bits of a number.
    pub fn constant(&mut self, bits: u32, number: i128) -> NodeId {
        self.intern(Node::new(Kind::Constant(Int::from_signed(bits, number).unsigned()), bits, &[]))
    }

    pub fn truth(&mut self, is_true: bool) -> NodeId {
        self.constant(1, is_true.into())
    }

    pub fn input(&mut self, index: usize, bits: u32) -> NodeId {
        self.intern(Node::new(Kind::Input(index as u32), bits, &[]))
    }

    pub fn int(&mut self, op: Op, bits: u32, operands: &[NodeId]) -> NodeId {
        self.add(Node::new(Kind::Int(op), bits, operands))
    }

    /// An operation on two values of one width, which gives that width or for a test one bit.
    pub fn binary(&mut self, op: Op, a: NodeId, b: NodeId) -> NodeId {
        self.int(op, if op.is_test() { 1 } else { self.bits(a) }, &[a, b])
    }

    /// The same with a number on the right.
    pub fn with_number(&mut self, op: Op, a: NodeId, number: i128) -> NodeId {
        let b = self.constant(self.bits(a), number);
        self.binary(op, a, b)
    }

    pub fn not(&mut self, a: NodeId) -> NodeId {
        self.with_number(Op::Xor, a, -1)
    }

    pub fn and(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.binary(Op::And, a, b)
    }

    pub fn or(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.binary(Op::Or, a, b)
    }

    pub fn equal(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.binary(Op::IcmpEq, a, b)
    }

    pub fn implies(&mut self, premise: NodeId, conclusion: NodeId) -> NodeId {
        let otherwise = self.not(premise);
        self.or(otherwise, conclusion)
    }

    pub fn select(&mut self, test: NodeId, yes: NodeId, no: NodeId) -> NodeId {
        self.int(Op::Select, self.bits(yes), &[test, yes, no])
    }

    pub fn slice(&mut self, a: NodeId, low: u32, bits: u32) -> NodeId {
        assert!(low + bits <= self.bits(a), "a slice lies within its operand");
        self.add(Node::new(Kind::Slice(low as u8), bits, &[a]))
    }

    pub fn join(&mut self, high: NodeId, low: NodeId) -> NodeId {
        self.add(Node::new(Kind::Join, self.bits(high) + self.bits(low), &[high, low]))
    }

    /// Cuts a value to some bits, or extends it by `extend`.
    pub fn resize(&mut self, extend: Op, a: NodeId, bits: u32) -> NodeId {
        if bits <= self.bits(a) { self.slice(a, 0, bits) } else { self.int(extend, bits, &[a]) }
    }
}
