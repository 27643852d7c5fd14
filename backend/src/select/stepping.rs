//! Finds the accesses whose address the program also adds a constant to, so that one instruction can do both.
//!
//! Such an address becomes a `Stepping`, which to any pattern that does not ask for one is the address itself. The
//! addition moves ahead of the access, so that the walk meets it later, and finds it done.

use super::selector::Selection;
use crate::ir::{self, BlockId, Inst, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// What one block does with an address.
#[derive(Default)]
struct Uses {
    accesses: u32,
    /// The first addition of a constant to it.
    sum: Option<Value>,
}

/// Which operand of an access is its address.
fn address_index(inst: &Inst) -> Option<usize> {
    match inst.op {
        Op::Load => Some(0),
        Op::Store => Some(1),
        _ => None,
    }
}

/// Whether an address is in a register, rather than a constant's distance from something.
fn is_base(function: &ir::Function, address: Value) -> bool {
    let inst = &function.insts[address];
    !inst.op.is_leaf() && (inst.op != Op::Add || function.as_const(inst.args[1]).is_none())
}

impl Selection {
    pub(super) fn find_steps(&mut self, function: &mut ir::Function, order: &[BlockId]) {
        self.steps.clear();
        let mut uses = FxHashMap::<Value, Uses>::default();
        for &block in order {
            uses.clear();
            for position in function.blocks[block].insts.range() {
                let value = function.order[position];
                let inst = function.insts[value];
                if let Some(index) = address_index(&inst) {
                    let address = self.without_step(function, value, index);
                    uses.entry(address).or_default().accesses += 1;
                } else if inst.op == Op::Add && function.as_const(inst.args[1]).is_some() {
                    uses.entry(inst.args[0]).or_default().sum.get_or_insert(value);
                }
            }
            self.mark_steps(function, block, &uses);
        }
    }

    /// The address of an access, as it was before any earlier selection of the function.
    fn without_step(&mut self, function: &mut ir::Function, access: Value, index: usize) -> Value {
        let address = function.insts[function.insts[access].args[index]];
        if address.op == Op::Stepping {
            function.insts[access].args[index] = address.args[0];
            self.usage[address.args[0]].uses += 1;
        }
        function.insts[access].args[index]
    }

    fn mark_steps(&mut self, function: &mut ir::Function, block: BlockId, uses: &FxHashMap<Value, Uses>) {
        let range = function.blocks[block].insts.range();
        let mut placed = FxHashSet::default();
        let mut order = Vec::with_capacity(range.len());
        for position in range.clone() {
            let value = function.order[position];
            // Two accesses of one address may become one instruction, which is better still.
            if let Some(index) = address_index(&function.insts[value])
                && let base = function.insts[value].args[index]
                && let Some(&Uses { accesses: 1, sum: Some(sum) }) = uses.get(&base)
                && is_base(function, base)
                && !self.steps.contains_key(&base)
            {
                self.steps.insert(base, sum);
                order.extend(placed.insert(sum).then_some(sum));
                let stepping = Inst { op: Op::Stepping, floating: true, imm: sum.0.into(), ..function.insts[sum] };
                function.insts[value].args[index] = function.insts.add(stepping);
                self.usage.add(self.usage[sum]);
            }
            order.extend((function.insts[value].op != Op::Add || placed.insert(value)).then_some(value));
        }
        function.order[range].copy_from_slice(&order);
    }
}
