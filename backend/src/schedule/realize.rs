//! Finds the instruction that does in a bundle what one or two of the compiler's do, and remembers it.

use crate::tables::{Machine, Opcode};
use rustc_hash::FxHashMap;
use tablesmith_isa::operand::Operand;
use tablesmith_isa::packing::{Member, Variants, Wish};
use tablesmith_mc::memo::{Key, Known, MemberId, Members};

/// One of the compiler's instructions.
pub(super) type Plain<'a> = (Opcode, &'a [Operand]);

/// It serves one [`Members`], whose ids it keeps.
pub(super) struct Realizer {
    pub variants: Variants<'static>,
    singles: FxHashMap<(Key, Wish), Option<MemberId>>,
    fusions: FxHashMap<(Key, Key, Wish), Option<MemberId>>,
}

impl Realizer {
    pub fn new(machine: &'static Machine<'static>) -> Self {
        Self { variants: Variants::new(machine), singles: FxHashMap::default(), fusions: FxHashMap::default() }
    }

    /// Lets go of all that is remembered, if that is much. No [`Known`] may be in use.
    pub fn trim(&mut self, members: &mut Members) {
        if members.forget_if_large() {
            self.singles.clear();
            self.fusions.clear();
        }
    }

    /// The member that does an instruction as is wished, if the target has one.
    pub fn single(&mut self, members: &mut Members, (opcode, operands): Plain<'_>, wish: Wish) -> Option<Known> {
        if !self.variants.has_any(opcode) {
            return (wish == Wish::default()).then(|| members.find(opcode, operands)).flatten();
        }
        let key = members.key(opcode, operands);
        let mut search = || {
            let plain = Member::as_encoded(members.packer.machine(), opcode, operands.to_vec(), 0);
            // Even with nothing to wish for, a variant may reach further or have more ways to be shortened.
            first_variant(&self.variants, members, &[&plain], wish)
                .or_else(|| (wish == Wish::default()).then(|| members.find(opcode, operands)).flatten())
        };
        let Some(key) = key else { return search() };
        let id = (*self.singles.entry((key, wish)).or_insert_with(|| Some(search()?.id)))?;
        Some(Known::naming(id, operands))
    }

    /// The member that does a test, as is wished, and the branch on it.
    pub fn fusion(&mut self, members: &mut Members, test: Plain<'_>, branch: Plain<'_>, wish: Wish) -> Option<Known> {
        let keys = members.key(test.0, test.1).zip(members.key(branch.0, branch.1)).filter(|_| !has_symbol(test.1));
        let mut search = || {
            let [first, second] = [test, branch].map(|(opcode, operands)| Member::new(opcode, operands.to_vec(), 0));
            first_variant(&self.variants, members, &[&first, &second], wish)
        };
        let Some((first, second)) = keys else { return search() };
        let id = (*self.fusions.entry((first, second, wish)).or_insert_with(|| Some(search()?.id)))?;
        Some(Known::naming(id, branch.1))
    }
}

fn has_symbol(operands: &[Operand]) -> bool {
    operands.iter().any(|operand| matches!(operand, Operand::Symbol(..)))
}

fn first_variant(variants: &Variants<'static>, members: &mut Members, plain: &[&Member], wish: Wish) -> Option<Known> {
    variants.of(plain, wish).find_map(|variant| {
        // It must have a relocation for the symbol's modifier.
        let keeps_symbol = !has_symbol(&variant.operands) || variant.encode(members.packer.machine()).is_some();
        keeps_symbol.then(|| members.find(variant.opcode, &variant.operands)).flatten()
    })
}
