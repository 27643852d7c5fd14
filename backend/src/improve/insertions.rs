//! Where instructions stand, and new ones that wait for their places.

use crate::ir::{BlockId, Function, Inst, Value};
use tablesmith_mc::id::List;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub block: BlockId,
    /// Its index in `Function::order`.
    pub position: u32,
    /// Equal for two instructions if no effect and no branch lies between them.
    pub epoch: u32,
    pub uses: u32,
}

/// That of each value, by [`Value::index_after_none`].
#[derive(Default)]
pub(super) struct Places(Vec<Place>);

impl Places {
    pub fn reset(&mut self, function: &Function) {
        self.0.clear();
        self.0.resize(function.insts.len() + 1, Place { block: BlockId::ENTRY, position: 0, epoch: 0, uses: 0 });
    }

    /// Notes where an instruction stands, and what it uses.
    #[inline(always)]
    pub fn note(&mut self, function: &Function, value: Value, block: BlockId, position: u32, epoch: u32) {
        let place = &mut self.0[value.index_after_none()];
        *place = Place { block, position, epoch, ..*place };
        let inst = &function.insts[value];
        match function.plain_operands(inst) {
            Some(operands) => operands.into_iter().for_each(|operand| self.add_use(operand)),
            None => function.for_each_operand(inst, |operand| self.add_use(operand)),
        }
    }

    #[inline(always)]
    pub fn add_use(&mut self, value: Value) {
        if let Some(place) = self.0.get_mut(value.index_after_none()) {
            place.uses += 1;
        }
    }

    /// That of a value which was there when they were noted. Uses through an alias do not count.
    pub fn of(&self, value: Value) -> Place {
        self.0[value.index_after_none()]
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
