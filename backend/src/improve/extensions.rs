//! Extends a value by its sign as it is loaded, and gives its other users the low bits of that.
//!
//! Selection can do so only where the extension is the load's one user, and close to it. Loads fill a register with
//! zeros anyway, so the other kind needs this only where a plain load of an `i32` extends its sign.

use super::insertions::{Insertions, Places};
use crate::ir::{Function, Inst, Op, Type, Value};
use crate::tables::Tables;

/// The extension of a load.
#[derive(Clone, Copy)]
pub(super) struct Extension {
    pub load: Value,
    pub extended: Value,
}

/// Whether a `Zext` is that of a loaded `i32`, and could not as well be a `Sext`.
#[inline]
pub(super) fn zeroes_loaded_word(function: &Function, extension: &Inst) -> bool {
    let source = &function.insts[extension.args[0]];
    source.op == Op::Load && source.ty == Type::I32 && extension.imm != Inst::NONNEGATIVE
}

pub(super) fn extend_at_loads(
    function: &mut Function,
    extensions: &mut [Extension],
    places: &Places,
    target: &Tables,
    insertions: &mut Insertions,
) {
    extensions.sort_unstable_by_key(|each| (each.load.0, each.extended.0));
    for of_load in extensions.chunk_by(|a, b| a.load == b.load) {
        let Extension { load, extended } = of_load[0];
        let place = places.of(load);
        let narrow = function.insts[load];
        let wide = function.ty(extended);
        let folds_anyway = place.uses == 1 && places.of(extended).epoch == place.epoch;
        // A byte's other users tend to want zeros above it.
        let has_suitable_types =
            matches!(narrow.ty, Type::I16 | Type::I32) && wide.bits() <= target.pointer.bits() && wide.is_simple();
        // Zeros may cost another user an instruction, so they must surely be needed.
        let kind = function.insts[extended].op;
        let is_doubtful = kind == Op::Zext && places.of(extended).block != place.block;
        if folds_anyway || is_doubtful || narrow.volatile || !has_suitable_types {
            continue;
        }
        let loaded = insertions.add(function, place, narrow);
        let early = insertions.add(function, place, Inst::new(kind, wide, &[loaded], narrow.at));
        function.insts[load] = Inst::new(Op::Trunc, narrow.ty, &[early], narrow.at);
        for each in of_load {
            let late = &mut function.insts[each.extended];
            if late.ty == wide && late.op == kind {
                *late = Inst::new(Op::Alias, wide, &[early], late.at);
            }
        }
    }
}
