//! Aliases and `ifunc`s, once all that they may name has been read.

use crate::error::{Result, fail};
use crate::ir::module::{Definition, Linkage, Module};

/// Makes every alias name a function or a variable directly, and every `ifunc` a function.
pub(super) fn resolve(module: &mut Module<'_>) -> Result<()> {
    shorten_chains(module)?;
    for id in module.globals.ids() {
        let Definition::ChosenBy(named) = module.globals[id].definition else { continue };
        let resolver = if let Definition::Alias(base, 0) = module.globals[named].definition { base } else { named };
        if !matches!(module.globals[resolver].definition, Definition::Function) {
            fail!(module.globals[id].at, "the resolver of an `ifunc` must be a function that this module defines");
        }
        let global = &mut module.globals[id];
        global.definition = Definition::ChosenBy(resolver);
        global.is_function = true;
        // The function that is chosen may lie anywhere.
        global.dso_local = false;
        global.align = 1;
    }
    Ok(())
}

fn shorten_chains(module: &mut Module<'_>) -> Result<()> {
    for id in module.globals.ids() {
        let Definition::Alias(mut target, mut offset) = module.globals[id].definition else { continue };
        // A chain that is longer than this is a circle.
        for _ in 0..module.globals.len() {
            let Definition::Alias(next, further) = module.globals[target].definition else { break };
            target = next;
            offset = offset.wrapping_add(further);
        }
        if let Definition::ChosenBy(resolver) = module.globals[target].definition
            && offset == 0
        {
            module.globals[id].definition = Definition::ChosenBy(resolver);
            continue;
        }
        if !matches!(module.globals[target].definition, Definition::Function | Definition::Data(_)) {
            fail!(module.globals[id].at, "an alias must lead to something that this module defines");
        }
        if module.globals[target].linkage == Linkage::Common {
            fail!(module.globals[id].at, "an alias cannot lead to a `common` variable, which has no place yet");
        }
        // It is aligned as the place that it names, whatever its own type would be.
        let low_bits = offset | i64::from(module.globals[target].align.max(1));
        module.globals[id].align = 1 << low_bits.trailing_zeros();
        module.globals[id].is_function = module.globals[target].is_function;
        module.globals[id].definition = Definition::Alias(target, offset);
    }
    Ok(())
}
