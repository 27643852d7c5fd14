//! The slow speed: works out a step's nodes one by one, and then makes its changes.

use crate::arena::Word;
use crate::error::Cause;
use crate::memory::{Memory, Rights};
use crate::step::{Input, Step};
use tablesmith_backend::tables::{ByteOrder, Op};
use tablesmith_isa::evaluate::Int;
use tablesmith_isa::meaning::{Kind, Node, NodeId};

pub(crate) struct Evaluator {
    order: ByteOrder,
    /// Those of the latest step, by node.
    values: Vec<u128>,
}

impl Evaluator {
    pub fn new(order: ByteOrder) -> Self {
        Self { order, values: Vec::new() }
    }

    /// The value that a node of the latest step had.
    #[inline]
    pub fn value(&self, id: NodeId) -> u64 {
        self.values[id.0 as usize] as u64
    }

    /// Gives the address of the next step. One that fails has changed nothing.
    pub fn run(&mut self, step: &Step, memory: &mut Memory) -> Result<u64, Cause> {
        if self.values.len() < step.nodes.len() {
            self.values.resize(step.nodes.len(), 0);
        }
        for (index, node) in step.nodes.iter().enumerate() {
            self.values[index] = match node.kind {
                Kind::Constant(value) => value,
                Kind::Input(number) => self.input(step.inputs[number as usize], node.bits(), memory)?.into(),
                _ => self.operation(step, node),
            };
        }
        if step.traps.iter().any(|&guard| self.value(guard) != 0) {
            return Err(Cause::Trap);
        }
        let stores = step.stores.iter().filter(|store| self.value(store.guard) != 0);
        for store in stores.clone() {
            let address = self.value(store.address);
            memory
                .allowed(address, (step[store.value].bits() / 8).into(), Rights::WRITE)
                .ok_or(Cause::Write(address))?;
        }
        for store in stores {
            let address = self.value(store.address);
            let bytes = memory.change(address..address + u64::from(step[store.value].bits() / 8));
            bytes.fill(0);
            self.order.merge(bytes, self.value(store.value));
        }
        for &(slot, value) in &step.sets {
            memory.arena.set(Word::of_slot(slot), self.value(value));
        }
        Ok(self.value(step.next))
    }

    #[inline]
    fn input(&self, input: Input, bits: u32, memory: &Memory) -> Result<u64, Cause> {
        match input {
            Input::Slot(slot) => Ok(memory.arena.get(Word::of_slot(slot))),
            Input::Load { guard, .. } if self.value(guard) == 0 => Ok(0),
            Input::Load { address, .. } => {
                let address = self.value(address);
                let Some(bytes) = memory.read(address, (bits / 8).into()) else { return Err(Cause::Read(address)) };
                Ok(self.order.read(bytes))
            }
        }
    }

    /// The few operations that most instructions consist of skip the checks of the general evaluator.
    #[inline]
    fn operation(&self, step: &Step, node: &Node) -> u128 {
        let of = |id: NodeId| self.values[id.0 as usize];
        let value = match (node.kind, node.operands()) {
            (Kind::Int(Op::Add), &[a, b]) => of(a).wrapping_add(of(b)),
            (Kind::Int(Op::Sub), &[a, b]) => of(a).wrapping_sub(of(b)),
            (Kind::Int(Op::And), &[a, b]) => return of(a) & of(b),
            (Kind::Int(Op::Or), &[a, b]) => return of(a) | of(b),
            (Kind::Int(Op::Xor), &[a, b]) => return of(a) ^ of(b),
            (Kind::Int(Op::IcmpEq), &[a, b]) => return (of(a) == of(b)).into(),
            (Kind::Int(Op::IcmpUlt), &[a, b]) => return (of(a) < of(b)).into(),
            (Kind::Int(Op::Select), &[test, yes, no]) => return of(if of(test) != 0 { yes } else { no }),
            (Kind::Int(Op::Zext), &[a]) => return of(a),
            (Kind::Slice(low), &[a]) => of(a) >> low,
            _ => return node.apply(|id| Int::new(step[id].bits(), of(id))).unsigned(),
        };
        value & u128::MAX >> (u128::BITS - node.bits())
    }
}
