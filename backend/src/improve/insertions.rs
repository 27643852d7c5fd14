//! Where instructions stand, and new ones that wait for their places.

use crate::ir::{BlockId, Function, Inst, Value};
use tablesmith_mc::id::{IdVec, List};

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub block: BlockId,
    /// Its index in `Function::order`.
    pub position: u32,
    /// Equal for two instructions if no effect and no branch lies between them.
    pub epoch: u32,
    pub uses: u32,
}

#[derive(Default)]
pub(super) struct Places(IdVec<Value, Place>);

impl Places {
    pub fn compute(&mut self, function: &Function, order: &[BlockId]) {
        let places = &mut self.0;
        places.reset(function.insts.len(), Place { block: BlockId::NONE, position: 0, epoch: 0, uses: 0 });
        let mut epoch = 0;
        for &block in order {
            for (position, &value) in (function.blocks[block].insts.start..).zip(function.insts_of(block)) {
                let inst = &function.insts[value];
                places[value] = Place { block, position, epoch, ..places[value] };
                epoch += u32::from(inst.op.has_effect() || inst.volatile);
                function.for_each_operand(inst, |operand| places[operand].uses += 1);
            }
            for edge in function.edges_from(block) {
                for &arg in &function.values[edge.args.range()] {
                    places[arg].uses += 1;
                }
            }
        }
    }

    /// That of a value which was there when they were computed. Uses through an alias do not count.
    pub fn of(&self, value: Value) -> Place {
        self.0[value]
    }
}

#[derive(Default)]
pub(super) struct Insertions(Vec<(Place, Value)>);

impl Insertions {
    /// A new instruction, which is to stand before the one at a place, and after those added there so far.
    pub fn add(&mut self, function: &mut Function, before: Place, inst: Inst) -> Value {
        let value = function.insts.add(inst);
        self.0.push((before, value));
        value
    }

    /// Writes anew each block that has gained instructions.
    pub fn apply(&mut self, function: &mut Function) {
        self.0.sort_by_key(|(place, _)| place.position);
        for of_block in self.0.chunk_by(|a, b| a.0.block == b.0.block) {
            let block = of_block[0].0.block;
            let mut rest = function.blocks[block].insts.range();
            let start = function.order.len();
            for &(place, value) in of_block {
                function.order.extend_from_within(rest.start..place.position as usize);
                function.order.push(value);
                rest.start = place.position as usize;
            }
            function.order.extend_from_within(rest);
            function.blocks[block].insts = List::new(start, function.order.len());
        }
        self.0.clear();
    }
}
