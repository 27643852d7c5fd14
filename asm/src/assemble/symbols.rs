//! The symbols of a pass.

use super::fault::{Origin, Result, show};
use super::sections::Place;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use tablesmith_mc::id::IdVec;
use tablesmith_mc::ids;
use tablesmith_mc::object::SymbolKind;
use tablesmith_mc::symbol::{PRIVATE_PREFIX, Visibility};

ids! {
    pub(super) SymbolId;
    pub(super) ExpressionId;
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Definition {
    #[default]
    None,
    Label(Place),
    Number(i64),
    Variable(ExpressionId),
    Common {
        size: u64,
        align: u32,
    },
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Binding {
    /// Local if it is defined, and else global.
    #[default]
    Unstated,
    Local,
    Global,
    Weak,
    Unique,
    /// Weak if it is not defined.
    WeakReference,
}

#[derive(Clone, Default)]
pub(super) struct Symbol {
    pub name: Rc<[u8]>,
    pub definition: Definition,
    pub binding: Binding,
    pub visibility: Visibility,
    pub kind: SymbolKind,
    pub size: Option<(ExpressionId, Origin)>,
    /// Further bits of `st_other`.
    pub other: u8,
    /// It is in the symbol table only if a relocation needs it.
    pub is_temporary: bool,
    /// Some expression names it, so another value makes another symbol.
    is_named: bool,
    /// Of its definition.
    pub origin: Origin,
}

impl Symbol {
    /// Whether all that name it in this file mean its definition here.
    pub fn is_local(&self) -> bool {
        let may_be_local = matches!(self.binding, Binding::Unstated | Binding::Local | Binding::WeakReference);
        may_be_local && !matches!(self.definition, Definition::None | Definition::Common { .. })
    }
}

#[derive(Default)]
pub(super) struct Symbols {
    pub all: IdVec<SymbolId, Symbol>,
    pub ids: FxHashMap<Rc<[u8]>, SymbolId>,
    /// For each number, its latest label, and its next if something names that.
    numbered: FxHashMap<u64, [Option<SymbolId>; 2]>,
}

impl Symbols {
    #[inline]
    pub fn named(&mut self, name: &[u8]) -> SymbolId {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        let name: Rc<[u8]> = name.into();
        let is_temporary = name.starts_with(PRIVATE_PREFIX.as_bytes());
        let id = self.all.add(Symbol { name: Rc::clone(&name), is_temporary, ..Symbol::default() });
        self.ids.insert(name, id);
        id
    }

    /// Notes that an expression names a symbol.
    pub fn note_use(&mut self, id: SymbolId) {
        self.all[id].is_named = true;
    }

    pub fn is_defined(&self, name: &[u8]) -> bool {
        self.ids.get(name).is_some_and(|&id| self.all[id].definition != Definition::None)
    }

    /// A symbol that no name leads to. Messages call it `name`.
    pub fn unnamed(&mut self, name: &str) -> SymbolId {
        self.all.add(Symbol { name: name.as_bytes().into(), is_temporary: true, ..Symbol::default() })
    }

    /// The label that `1b` means.
    pub fn latest(&self, number: u64) -> Option<SymbolId> {
        self.numbered.get(&number)?[0]
    }

    /// The label that `1f` means.
    pub fn next(&mut self, number: u64) -> SymbolId {
        let known = self.numbered.get(&number).and_then(|labels| labels[1]);
        let id = known.unwrap_or_else(|| self.unnamed(&format!("{number}f")));
        self.numbered.entry(number).or_default()[1] = Some(id);
        id
    }

    /// The label that `1:` defines.
    pub fn take_next(&mut self, number: u64) -> SymbolId {
        let id = self.next(number);
        self.numbered.insert(number, [Some(id), None]);
        id
    }

    pub fn define(&mut self, id: SymbolId, definition: Definition, origin: Origin) -> Result {
        let symbol = &mut self.all[id];
        if symbol.definition != Definition::None {
            return Err(origin.fault(format!("{} is defined already", show(&symbol.name))));
        }
        symbol.definition = definition;
        symbol.origin = origin;
        Ok(())
    }

    /// Gives a symbol a value, in the place of any that it had. What has named it so far keeps the old one.
    pub fn assign(&mut self, mut id: SymbolId, definition: Definition, origin: Origin) -> Result {
        let old = &mut self.all[id];
        if matches!(old.definition, Definition::Number(_) | Definition::Variable(_)) {
            if old.is_named {
                let new = Symbol { is_named: false, ..old.clone() };
                *old = Symbol { is_temporary: true, binding: Binding::Local, ..new.clone() };
                let name = Rc::clone(&new.name);
                id = self.all.add(new);
                self.ids.insert(name, id);
            }
            self.all[id].definition = Definition::None;
        }
        self.define(id, definition, origin)
    }
}
