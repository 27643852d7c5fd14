//! The global names of one kind, layer by layer.

use super::ids::Symbol;
use crate::layers::Layer;
use rustc_hash::FxHashMap;

/// What each layer means by each name.
pub(crate) struct Namespace<T>([FxHashMap<Symbol, T>; 3]);

impl<T> Default for Namespace<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T> Namespace<T> {
    /// What a layer itself defines under a name.
    pub fn get(&self, layer: Layer, name: Symbol) -> Option<&T> {
        self.0[layer as usize].get(&name)
    }

    pub fn has(&self, layer: Layer, name: Symbol) -> bool {
        self.get(layer, name).is_some()
    }

    /// What a name means to the files of a layer.
    pub fn find(&self, reader: Layer, name: Symbol) -> Option<&T> {
        reader.search_order().into_iter().find_map(|layer| self.get(layer, name))
    }

    /// Returns what the layer meant by the name before.
    pub fn insert(&mut self, layer: Layer, name: Symbol, item: T) -> Option<T> {
        self.0[layer as usize].insert(name, item)
    }

    pub fn remove(&mut self, layer: Layer, name: Symbol) {
        self.0[layer as usize].remove(&name);
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(FxHashMap::len).sum()
    }

    /// The entries of all layers, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &T)> {
        self.0.iter().flatten().map(|(&name, item)| (name, item))
    }

    pub fn names(&self) -> impl Iterator<Item = Symbol> {
        self.iter().map(|(name, _)| name)
    }
}
