//! Finds the instruction that does in a bundle what one or two of the compiler's do, and remembers it.

use crate::mir::Operand;
use crate::tables::{Machine, Opcode};
use rustc_hash::FxHashMap;
use tablesmith_isa::packing::{Borrowed, ItemId, Member, Variants, Wish};
use tablesmith_mc::memo::{Key, Members, at_distance};

/// One of the compiler's instructions.
#[derive(Clone, Copy)]
pub(super) struct Plain<'a> {
    pub opcode: Opcode,
    pub operands: &'a [Operand],
    /// That of its label, if it has one.
    pub distance: i64,
}

impl Plain<'_> {
    #[inline(always)]
    fn key(self, members: &mut Members) -> Option<Key> {
        members.key(self.opcode, self.operands, self.distance)
    }

    /// Its own item.
    #[inline(always)]
    pub fn find(self, members: &mut Members) -> Option<ItemId> {
        members.find(self.opcode, self.operands, self.distance)
    }
}

/// It serves one [`Members`], whose ids it keeps.
pub(super) struct Realizer {
    pub variants: Variants<'static>,
    singles: FxHashMap<(Key, Wish), Option<ItemId>>,
    fusions: FxHashMap<(Key, Key, Wish), Option<ItemId>>,
}

impl Realizer {
    pub fn new(machine: &'static Machine<'static>) -> Self {
        Self { variants: Variants::new(machine), singles: FxHashMap::default(), fusions: FxHashMap::default() }
    }

    /// Gets both ready for another function. No id may be in use.
    pub fn restart(&mut self, members: &mut Members) {
        if members.restart() {
            self.singles.clear();
            self.fusions.clear();
        }
    }

    /// The member that does an instruction as is wished, if the target has one.
    ///
    /// Even with nothing to wish for, a variant may reach further or have more ways to be shortened.
    pub fn single(&mut self, members: &mut Members, plain: Plain<'_>, wish: Wish) -> Option<ItemId> {
        let key = plain.key(members);
        if let Some(&id) = key.and_then(|key| self.singles.get(&(key, wish))) {
            return id;
        }
        let operands = at_distance(plain.operands, plain.distance);
        let member = Member::as_encoded(members.packer.machine(), plain.opcode, &operands);
        let variant = self.first_variant(members, &[member], wish);
        let id = variant.or_else(|| if wish == Wish::default() { plain.find(members) } else { None });
        self.singles.extend(key.map(|key| ((key, wish), id)));
        id
    }

    /// The member that does a test, as is wished, and the branch on it.
    pub fn fusion(&mut self, members: &mut Members, test: Plain<'_>, branch: Plain<'_>, wish: Wish) -> Option<ItemId> {
        // An item with two names serves only those.
        let has_symbol = test.operands.iter().any(|operand| matches!(operand, Operand::Symbol(..)));
        let keys = test.key(members).zip(branch.key(members)).filter(|_| !has_symbol);
        let key = keys.map(|(test, branch)| (test, branch, wish));
        if let Some(&id) = key.and_then(|key| self.fusions.get(&key)) {
            return id;
        }
        let [first, second] = [test, branch].map(|plain| at_distance(plain.operands, plain.distance));
        let both = [Member::new(test.opcode, &first[..], 0), Member::new(branch.opcode, &second[..], 0)];
        let id = self.first_variant(members, &both, wish);
        self.fusions.extend(key.map(|key| (key, id)));
        id
    }

    fn first_variant(&self, members: &mut Members, plain: &[Borrowed<'_>], wish: Wish) -> Option<ItemId> {
        self.variants.of(plain, wish).find_map(|variant| {
            // It must have a relocation for the symbol's modifier.
            let keeps_symbol = !variant.borrowed().has_symbol() || variant.encode(members.packer.machine()).is_some();
            if keeps_symbol { members.find(variant.opcode, &variant.operands, 0) } else { None }
        })
    }
}
