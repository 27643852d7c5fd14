//! Finds the accesses whose address the program also adds a constant to, so that one instruction can do both.
//!
//! Such an address becomes a `Stepping`, which to any pattern that does not ask for one is the address itself. The
//! addition moves ahead of the access, so that the walk meets it later, and finds it done.

use super::selector::Selection;
use crate::ir::span::address_index;
use crate::ir::{self, BlockId, Inst, Op, Value};
use crate::tables::Tables;

/// In a longer block, the search for each sum would take too long.
const MAX_BLOCK: usize = 256;

/// The value that an address adds a constant to, if it does.
#[inline]
fn base_of(function: &ir::Function, address: Value) -> Option<Value> {
    let inst = &function.insts[address];
    (inst.op == Op::Add && function.as_const(inst.args[1]).is_some()).then_some(inst.args[0])
}

/// Whether an instruction needs a base in a register, by itself or as part of its address.
fn reads(function: &ir::Function, inst: &Inst, base: Value) -> bool {
    let mut reads = address_index(inst).is_some_and(|index| base_of(function, inst.args[index]) == Some(base));
    function.for_each_operand(inst, |operand| reads |= operand == base);
    reads
}

impl Selection {
    /// Looks at the sums that are kept: those that edges carry, and those that are stored.
    pub(super) fn find_steps(&mut self, function: &mut ir::Function, order: &[BlockId], target: &Tables) {
        self.steps.clear();
        self.stepped.clear();
        let mut sums = ir::Values::new();
        for &block in order {
            let insts = function.insts_of(block).iter().map(|&value| &function.insts[value]);
            let stored = insts.filter(|inst| inst.op == Op::Store).map(|store| store.args[0]);
            let carried = function.edges_from(block).iter().flat_map(|edge| &function.values[edge.args.range()]);
            let is_sum = |&value: &Value| function.insts[value].op == Op::Add && function.ty(value) == target.pointer;
            stored.chain(carried.copied()).filter(is_sum).for_each(|sum| sums.push(sum));
        }
        for sum in sums {
            self.mark_step(function, sum, order[self.usage[sum].block as usize], target);
        }
    }

    /// Lets the last instruction of a block that needs the base of a sum make that too, if it is an access of the base.
    fn mark_step(&mut self, function: &mut ir::Function, sum: Value, block: BlockId, target: &Tables) -> Option<()> {
        let base = base_of(function, sum).filter(|&base| self.usage[base].uses > 1)?;
        let is_in_register = !function.insts[base].op.is_leaf() && base_of(function, base).is_none();
        let range = function.blocks[block].insts.range();
        if !is_in_register || range.len() > MAX_BLOCK || self.steps.contains_key(&base) {
            return None;
        }
        let order = &function.order[range.clone()];
        let last = order.iter().rposition(|&value| value != sum && reads(function, &function.insts[value], base))?;
        let access = order[last];
        let inst = function.insts[access];
        let index = address_index(&inst).filter(|&index| inst.args[index] == base)?;
        // A store that cannot step may become one instruction with a load, which is better still.
        if inst.op == Op::Store && (!target.habits.steps_stores || inst.args[0] == base) {
            return None;
        }
        if let Some(distance) = order[last..].iter().position(|&value| value == sum) {
            function.order[range][last..=last + distance].rotate_right(1);
        }
        let stepping = Inst { op: Op::Stepping, floating: true, imm: sum.0.into(), ..function.insts[sum] };
        function.insts[access].args[index] = function.insts.add(stepping);
        self.usage.add(self.usage[sum]);
        self.steps.insert(base, sum);
        self.stepped.push(access);
        Some(())
    }

    /// Gives the accesses their plain addresses again, since the function may be selected once more.
    pub(super) fn forget_steps(&mut self, function: &mut ir::Function) {
        for access in self.stepped.drain(..) {
            let index = usize::from(function.insts[access].op == Op::Store);
            function.insts[access].args[index] = function.insts[function.insts[access].args[index]].args[0];
        }
    }
}
