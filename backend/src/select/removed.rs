//! Refuses code that needs registers which the function's features take away.

use crate::error::{Fault, Result};
use crate::mir::{Function, Operand};
use crate::tables::{RegisterClass, Tables};

/// Finds the first instruction with a value in a class of which no register is left.
pub(crate) fn check_removed(function: &Function, target: &Tables) -> Result<()> {
    let removed = function.traits.removed;
    if removed == 0 {
        return Ok(());
    }
    let is_gone = |class: &RegisterClass| class.members.iter().all(|reg| target.units(reg) & removed != 0);
    let gone: Vec<bool> = target.classes.iter().map(is_gone).collect();
    for inst in function.insts.iter() {
        for operand in function.operands_of(inst) {
            if let Operand::Virtual(value) = operand
                && let class = function.vregs[value.vreg].class
                && gone[usize::from(class.0)]
                && let Some(first) = target.class(class).members.iter().next()
            {
                let name = target.register(first).name;
                let message = format!("this needs a register such as `{name}`, which `\"target-features\"` takes away");
                return Err(Fault::new(inst.at, message).help("floats and vectors are not emulated in integers"));
            }
        }
    }
    Ok(())
}
