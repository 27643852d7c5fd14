//! The variables that live as long as the program or a thread does.

use super::addresses::{Referent, expression};
use super::builder::Builder;
use crate::debug::expression::{Expression, Gives};
use crate::debug::location::{Binding, Location};
use crate::debug::term::{Form, Term, has_address};
use crate::debug::types;
use crate::ir::metadata::{Key, Kind, Metadata, NodeId};
use crate::ir::module::{Definition, GlobalId, Module};
use gimli::write::{self, AttributeValue};
use rustc_hash::FxHashMap;

/// A variable of the source. The optimiser may have split it, or found it constant.
pub(super) struct Global {
    node: NodeId,
    /// The expression for each part, and the symbol that it starts from.
    parts: Vec<(Option<NodeId>, Option<GlobalId>)>,
}

/// The symbol that each `!DIGlobalVariableExpression` is attached to.
pub(super) fn symbols(module: &Module<'_>, metadata: &dyn Metadata) -> FxHashMap<NodeId, GlobalId> {
    let variables = module.globals.ids().filter(|&id| matches!(module.globals[id].definition, Definition::Data(_)));
    variables.flat_map(|id| metadata.of_global(id).into_iter().map(move |node| (node, id))).collect()
}

impl Builder<'_> {
    /// Gathers the variables of a unit's list, and notes the blocks that they are declared in.
    pub fn gather_globals(&mut self, listed: &[NodeId], symbols: &FxHashMap<NodeId, GlobalId>) -> Vec<Global> {
        let mut globals = Vec::new();
        let mut numbers = FxHashMap::default();
        for id in listed {
            let Some(part) = self.metadata.node(*id) else { continue };
            let Some((node, variable)) = part.node(Key::Var).zip(self.metadata.follow(&part, Key::Var)) else {
                continue;
            };
            // No debugger can ask for a string literal.
            if variable.kind != Kind::GlobalVariable || variable.text(Key::Name).is_empty() {
                continue;
            }
            self.blocks_with_statics.extend(variable.node(Key::Scope));
            let number = *numbers.entry(node).or_insert_with(|| {
                globals.push(Global { node, parts: Vec::new() });
                globals.len() - 1
            });
            globals[number].parts.push((part.node(Key::Expr), symbols.get(id).copied()));
        }
        globals
    }

    pub fn add_global(&mut self, global: &Global, module: &Module<'_>) {
        let Some(entry) = self.entry(global.node) else { return };
        let ty = self.metadata.node(global.node).and_then(|node| node.node(Key::Type));
        let size = types::size(self.metadata, ty);
        let mut bindings = Vec::new();
        for &(id, symbol) in &global.parts {
            let Expression { operations, gives, fragment } = Expression::read(self.metadata, id, Gives::Address);
            let inputs = match (symbol, &operations[..], &fragment) {
                (Some(symbol), ..) if has_address(module, symbol) => {
                    vec![Term::new(self.target.pointer, Form::Global(symbol, 0))]
                }
                (Some(symbol), [], None) if self.target.machine.object.thread_offset.is_some() => {
                    let mut location = write::Expression::new();
                    location.op_addr(Referent::ThreadOffset.address(symbol, 0));
                    location.op(gimli::DW_OP_form_tls_address);
                    return self.set(entry, gimli::DW_AT_location, AttributeValue::Exprloc(location));
                }
                (Some(_), ..) => continue,
                (None, [only], None) if gives == Some(Gives::Value) && only.is_constant() => {
                    let value = self.constant((only.operands[0] as i64).into(), ty);
                    return self.set(entry, gimli::DW_AT_const_value, value);
                }
                (None, ..) => Vec::new(),
            };
            let bits = fragment.unwrap_or(0..size);
            bindings.extend(gives.map(|gives| Binding { inputs, operations, gives, bits }));
        }
        bindings.sort_by_key(|binding| binding.bits.start);
        bindings.dedup_by_key(|binding| binding.bits.start);
        let pieces = bindings.iter().map(|binding| (binding.bits.clone(), binding));
        if let Some(location) = Location::of_pieces(pieces, size, self.target, &()) {
            self.set(entry, gimli::DW_AT_location, AttributeValue::Exprloc(expression(&location)));
        }
    }
}
