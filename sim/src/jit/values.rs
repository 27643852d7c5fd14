//! Turns the nodes of a formula into the builder's values, each where it is first wanted.

use super::floats::{fits, float_type, is_ordinary};
use super::helpers::{self, Foreign};
use super::words::{Result, Words, holder};
use crate::arena::Word;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use tablesmith_backend::builder::{Binary, Type, Value};
use tablesmith_backend::tables::Op;
use tablesmith_isa::meaning::float::{FloatOp, Rounding};
use tablesmith_isa::meaning::{Formula, Kind, Node, NodeId};

const WORD: u32 = u64::BITS;

/// An arm of a choice that takes so many operations is branched round. Such arms are for NaNs and the like, and rare.
const COSTLY: u32 = 8;

/// The low and the high word of a value.
type Pair = [Value; 2];

pub(super) struct Values<'m> {
    pub words: Words<'m>,
    pub formula: Formula,
    /// What the code has the addresses of.
    pub foreign: Vec<Rc<Foreign>>,
    /// The nodes that are worked out on every way to here. A node of up to 64 bits has the same value twice.
    known: FxHashMap<NodeId, Pair>,
    /// Those, in order.
    history: Vec<NodeId>,
    inputs: usize,
    is_in_arm: bool,
}

impl<'m> Values<'m> {
    pub fn new(words: Words<'m>) -> Self {
        Self {
            words,
            formula: Formula::default(),
            foreign: Vec::new(),
            known: FxHashMap::default(),
            history: Vec::new(),
            inputs: 0,
            is_in_arm: false,
        }
    }

    /// A mark to [`Self::forget_since`], where code is about to be written that not all later code comes after.
    pub fn mark(&self) -> usize {
        self.history.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        self.history.drain(mark..).for_each(|id| _ = self.known.remove(&id));
    }

    fn remember(&mut self, id: NodeId, pair: Pair) -> Pair {
        self.known.insert(id, pair);
        self.history.push(id);
        pair
    }

    /// A node for a value that has been worked out.
    pub fn bind(&mut self, value: Value, bits: u32) -> NodeId {
        self.inputs += 1;
        let id = self.formula.input(self.inputs, bits);
        self.remember(id, [value; 2]);
        id
    }

    /// Works a node out, and hides how. Later nodes then use its value, and do not repeat its work at other widths.
    pub fn settle(&mut self, id: NodeId) -> Result<NodeId> {
        let node = self.formula[id];
        match (node.kind, node.operands()) {
            (_, []) => Ok(id),
            (Kind::Int(op @ (Op::Zext | Op::Sext)), &[narrow]) => {
                let narrow = self.settle(narrow)?;
                Ok(self.formula.int(op, node.bits(), &[narrow]))
            }
            _ => self.value(id).map(|value| self.bind(value, node.bits())),
        }
    }

    /// That of a node of up to 64 bits.
    pub fn value(&mut self, id: NodeId) -> Result {
        let node = self.formula[id];
        if let Kind::Constant(number) = node.kind {
            return Ok(self.words.number(node.bits(), number as u64));
        } else if let Some(pair) = self.known.get(&id) {
            return Ok(pair[0]);
        }
        let value = match self.natively(node)? {
            Some(value) => value,
            None => self.evaluated(node)?[0],
        };
        Ok(self.remember(id, [value; 2])[0])
    }

    /// That of any node, as two `I64`.
    fn pair(&mut self, id: NodeId) -> Result<Pair> {
        let bits = self.formula.bits(id);
        if bits <= WORD {
            let value = self.value(id)?;
            return Ok([self.words.resize(value, bits, WORD)?, self.words.number(WORD, 0)]);
        } else if let Some(&pair) = self.known.get(&id) {
            return Ok(pair);
        }
        let halves = [self.formula.slice(id, 0, WORD), self.formula.slice(id, WORD, bits - WORD)];
        let pair = match halves.iter().any(|&half| self.formula[half].operands() == [id]) {
            true => self.evaluated(self.formula[id])?,
            false => [self.pair(halves[0])?[0], self.pair(halves[1])?[0]],
        };
        Ok(self.remember(id, pair))
    }

    /// Calls the evaluator of meanings.
    fn evaluated(&mut self, node: Node) -> Result<Pair> {
        let pairs = node.operands().iter().map(|&operand| self.pair(operand)).collect::<Result<Vec<_>>>()?;
        for (index, &word) in pairs.as_flattened().iter().enumerate() {
            self.words.store(Word::SCRATCH.plus(index), WORD, word)?;
        }
        let numbers: Vec<_> = (0..pairs.len() as u32).map(NodeId).collect();
        let operand_bits = node.operands().iter().map(|&operand| self.formula.bits(operand)).collect();
        let foreign = Rc::new(Foreign { node: Node::new(node.kind, node.bits(), &numbers), operand_bits });
        let address = self.words.number(WORD, Rc::as_ptr(&foreign).expose_provenance() as u64);
        self.foreign.push(foreign);
        let scratch = self.words.with(Binary::Add, WORD, self.words.origin, Word::SCRATCH.offset() as u64)?;
        self.words.call(helpers::apply as *const (), &[(Type::Pointer, address), (Type::Pointer, scratch)], &[])?;
        Ok([self.words.load(Word::SCRATCH, node.bits().min(WORD))?, self.words.load(Word::SCRATCH.plus(1), WORD)?])
    }

    /// A node of up to 64 bits in the builder's operations, if those can say it.
    fn natively(&mut self, node: Node) -> Result<Option<Value>> {
        let bits = node.bits();
        let from = node.operands().last().map_or(bits, |&last| self.formula.bits(last));
        let is_mode = |formula: &Formula, mode, rounding: Rounding| formula.is(mode, rounding as i128);
        match (node.kind, node.operands()) {
            (Kind::Slice(low), &[whole]) => self.slice(whole, low.into(), bits).map(Some),
            _ if from > WORD => Ok(None),
            (Kind::Join, &[high, low]) => self.join(high, low).map(Some),
            (Kind::Int(Op::Select), &[test, yes, no])
                if !self.is_in_arm && self.is_costly(yes) != self.is_costly(no) =>
            {
                self.choice(test, yes, no).map(Some)
            }
            (Kind::Int(Op::Or), &[earlier, raised] | &[raised, earlier])
                if let Some(ordinary) = is_ordinary(&mut self.formula, raised) =>
            {
                self.accrued(earlier, raised, ordinary).map(Some)
            }
            (Kind::Int(op @ (Op::Fshl | Op::Fshr)), &[high, low, count])
                if let Some(count) = self.formula.as_constant(count) =>
            {
                let count = (count.unsigned() % u128::from(bits)) as u32;
                let both = self.formula.join(high, low);
                let part = self.formula.slice(both, if op == Op::Fshl { bits - count } else { count }, bits);
                self.value(part).map(Some)
            }
            (Kind::Int(op), operands) => {
                let operands = self.all(operands)?;
                self.words.integer(op, bits, from, &operands)
            }
            (Kind::Float(op @ (FloatOp::ToSigned | FloatOp::ToUnsigned)), &[mode, float])
                if is_mode(&self.formula, mode, Rounding::TowardZero) =>
            {
                self.truncation(node, op, float)
            }
            (Kind::Float(op), &[mode, ref operands @ ..]) if is_mode(&self.formula, mode, Rounding::NearestEven) => {
                let operands = self.all(operands)?;
                self.words.float(op, bits, from, &operands)
            }
            _ => Ok(None),
        }
    }

    fn all(&mut self, ids: &[NodeId]) -> Result<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    fn slice(&mut self, whole: NodeId, low: u32, bits: u32) -> Result {
        let from = self.formula.bits(whole);
        if from <= WORD {
            let value = self.value(whole)?;
            let lowered = self.words.with(Binary::Lshr, from, value, low.into())?;
            return self.words.resize(lowered, from, bits);
        }
        let pair = self.pair(whole)?;
        let mut lowered = self.words.with(Binary::Lshr, WORD, pair[(low / WORD) as usize], (low % WORD).into())?;
        if low < WORD && low + bits > WORD {
            let rest = self.words.with(Binary::Shl, WORD, pair[1], (WORD - low).into())?;
            lowered = self.words.binary(Binary::Or, lowered, rest)?;
        }
        self.words.resize(lowered, WORD, bits)
    }

    fn join(&mut self, high: NodeId, low: NodeId) -> Result {
        let below = self.formula.bits(low);
        let bits = self.formula.bits(high) + below;
        let [high, low] = [high, low].map(|part| self.formula.int(Op::Zext, bits, &[part]));
        let raised = self.formula.with_number(Op::Shl, high, below.into());
        let parts = self.all(&[raised, low])?;
        self.words.binary(Binary::Or, parts[0], parts[1])
    }

    /// Whether a node takes many operations besides those that are done.
    fn is_costly(&self, id: NodeId) -> bool {
        let mut waiting = vec![id];
        let mut cost = 0;
        while let Some(id) = waiting.pop().filter(|_| cost < COSTLY) {
            if !self.known.contains_key(&id) && !self.formula[id].operands().is_empty() {
                cost += 1;
                waiting.extend(self.formula[id].operands());
            }
        }
        cost >= COSTLY
    }

    /// A choice of which one arm is costly.
    fn choice(&mut self, test: NodeId, yes: NodeId, no: NodeId) -> Result {
        let (test, costly, cheap) =
            if self.is_costly(yes) { (test, yes, no) } else { (self.formula.not(test), no, yes) };
        let otherwise = self.value(cheap)?;
        self.unless(test, self.formula.bits(yes), otherwise, |this| this.value(costly))
    }

    /// `otherwise`, unless a test holds. Only then does the code of `arm` run.
    fn unless(&mut self, test: NodeId, bits: u32, otherwise: Value, arm: impl FnOnce(&mut Self) -> Result) -> Result {
        let test = self.value(test)?;
        let function = &mut self.words.function;
        let inside = function.block(&[]);
        let after = function.block(&[holder(bits)]);
        function.branch(test, (inside, &[]), (after, &[otherwise]))?;
        function.switch_to(inside)?;
        let mark = self.mark();
        let was_in_arm = std::mem::replace(&mut self.is_in_arm, true);
        let value = arm(self)?;
        self.is_in_arm = was_in_arm;
        self.forget_since(mark);
        let function = &mut self.words.function;
        function.jump(after, &[value])?;
        function.switch_to(after)?;
        Ok(function.params(after)?[0])
    }

    /// Exceptions that are added to earlier ones. If those have "inexact", an ordinary operation adds nothing.
    fn accrued(&mut self, earlier: NodeId, raised: NodeId, is_ordinary: NodeId) -> Result {
        let was_inexact = self.formula.slice(earlier, 0, 1);
        let is_same = self.formula.and(was_inexact, is_ordinary);
        let may_differ = self.formula.not(is_same);
        let before = self.value(earlier)?;
        self.unless(may_differ, self.formula.bits(earlier), before, |this| {
            let raised = this.value(raised)?;
            this.words.binary(Binary::Or, before, raised)
        })
    }

    /// Hosts differ in what they make of a float that does not fit.
    fn truncation(&mut self, node: Node, op: FloatOp, float: NodeId) -> Result<Option<Value>> {
        let ty = float_type(self.formula.bits(float));
        let Some((ty, fits)) = ty.zip(fits(&mut self.formula, op, float, node.bits())) else { return Ok(None) };
        let is_outside = self.formula.not(fits);
        let float = self.value(float)?;
        let usual = self.words.truncated(float, ty, node.bits())?;
        self.unless(is_outside, node.bits(), usual, |this| Ok(this.evaluated(node)?[0])).map(Some)
    }
}
