//! Which record a string names, where several layers have one of that name.
//!
//! It is the one that the layer which wrote the string would name. A string that is pasted together counts as written
//! by the highest layer that gave it a part: in a library's `!cast<Instruction>(NAME # "_W")`, by that of the `defm`.

use super::data::Kind;
use super::evaluator::{Evaluator, Pass};
use super::ids::{Symbol, ValueId};
use super::resolver::Resolver;
use super::types::TypeId;
use crate::layers::Layer;

impl Evaluator {
    /// The record that a layer means by a name. The one being finished counts, though it is not listed yet.
    pub(super) fn find_def(&mut self, name: Symbol, reader: Layer, pass: Pass) -> Option<ValueId> {
        let order = reader.search_order();
        for (at, layer) in order.into_iter().enumerate() {
            if let Some(&def) = self.store.defs.get(layer, name) {
                for &nearer in &order[..at] {
                    self.missed.insert((nearer, name));
                }
                return Some(def);
            }
            if let Some(record) = pass.record.filter(|&record| pass.is_final && self.store[record].layer == layer) {
                let own = self.settle_name(self.store[record].name);
                if self.store.as_symbol(own) == Some(name) {
                    return Some(self.store.def(record));
                }
            }
            if self.awaited.contains(&(layer, name)) {
                break;
            }
        }
        None
    }

    /// The names that a layer defined, or tried to, after a string had passed it by.
    pub(super) fn names_defined_late(&self) -> Vec<(Layer, String)> {
        let mut late = Vec::new();
        for &(layer, name) in &self.missed {
            if self.store.defs.has(layer, name) || self.failed_names.has(layer, name) {
                late.push((layer, self.store.text(name).to_owned()));
            }
        }
        late.sort();
        late
    }

    /// Makes strings wait for these, as they would if no other layer had the names.
    pub(super) fn await_names(&mut self, names: &[(Layer, String)]) {
        for (layer, name) in names {
            self.awaited.insert((*layer, self.store.symbol(name)));
        }
    }

    /// The writer of a value that `writer` wrote, once the current statement has substituted in it.
    ///
    /// A number spells no name, and a record brings the names of its own layer.
    pub(super) fn writer_after(&self, value: ValueId, writer: Layer, resolver: &Resolver) -> Layer {
        let store = &self.store;
        let node = &store[value];
        if writer >= self.layer || !node.has_variable() {
            return writer;
        }
        match node.kind {
            Kind::Variable(name) if !resolver.binds(name) || store.is_convertible(node.ty, TypeId::INT) => writer,
            Kind::Variable(name) if store.classes(node.ty).is_some() => {
                let record = resolver.known(name, store).and_then(|known| store.as_def(known));
                record.map_or(writer, |record| writer.max(store[record].layer))
            }
            Kind::Variable(_) => self.layer,
            _ => store.children(value).iter().fold(writer, |writer, &child| self.writer_after(child, writer, resolver)),
        }
    }
}
