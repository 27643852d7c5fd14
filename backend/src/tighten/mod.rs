//! Fits loops and accesses to the addresses that the processor has.
//!
//! **In:** IR with its graph. **Out:** the same graph, with other instructions and parameters in some blocks.
//!
//! 1. Before the legalizer, [`pointers`] makes an inner loop step pointers rather than scale a counter.
//! 2. After it, [`hoisting`] takes out of such a loop what the legalizer has made there of values that do not change,
//!    and [`steps`] keeps a pointer from being live beside its next value.
//! 3. [`anchors`] lets far offsets share an addition, and [`neighbours`] brings together what may become a pair.
//!
//! What must hold:
//! - A loop with a call is left alone, and nothing passes a call. So no new value is live at a statepoint.
//! - A value that is taken out of the code becomes undefined, so that debug data has nothing wrong to say of it.

mod anchors;
mod body;
mod hoisting;
mod neighbours;
mod pointers;
mod steps;
mod sums;

use crate::ir::Function;
use crate::ir::cfg::Cfg;
use crate::tables::Tables;
use body::Body;

/// With fewer registers, a further value that is live throughout a loop tends to be spilled.
const AMPLE_REGISTERS: usize = 20;

fn has_ample_registers(target: &Tables) -> bool {
    target.class(target.pointer_class()).order.len() >= AMPLE_REGISTERS
}

pub(crate) fn before_legalizing(function: &mut Function, cfg: &Cfg, target: &Tables) {
    // Where an address scales its index and cannot step, a counter is as good as pointers.
    let may_gain = target.steps_addresses || !target.habits.scales_indices;
    if !may_gain || !has_ample_registers(target) || function.traits.is_unoptimized || function.traits.optimize_size {
        return;
    }
    let mut uses = pointers::Uses::default();
    for &(_, header) in &cfg.retreating {
        if let Some(body) = Body::headed_by(header, function, cfg) {
            pointers::introduce(function, &body, &mut uses, cfg, target);
        }
    }
}

pub(crate) fn after_legalizing(function: &mut Function, cfg: &Cfg, target: &Tables) {
    if function.traits.is_unoptimized {
        return;
    }
    let takes_scalars = has_ample_registers(target);
    for &(_, header) in &cfg.retreating {
        if let Some(body) = Body::headed_by(header, function, cfg) {
            hoisting::hoist(function, &body, takes_scalars);
            if takes_scalars {
                steps::delay(function, &body);
            }
        }
    }
    if target.scaled_offset_bits == 0 && !target.habits.pairs_accesses {
        return;
    }
    for &block in &cfg.order {
        // Both need two accesses, besides the terminator.
        let has_room = function.blocks[block].insts.len() > 2;
        if has_room && neighbours::gather(function, block, target) && anchors::share(function, block, target) {
            neighbours::gather(function, block, target);
        }
    }
}
