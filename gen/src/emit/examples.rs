//! The trees of patterns, lowerings and address forms as text, from which `conform` makes tests.

use super::Emitter;
use super::ingredients::Recipes;
use crate::model::lowering::Way;
use crate::model::operations::Signature;
use crate::model::table::{LoweringId, OpId};
use crate::model::tree::{Node, Shape};
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeMap;
use tablesmith_isa::scheme::Slot;
use tablesmith_isa::types::Type;

/// A type for each variable of a tree.
type Typing = BTreeMap<usize, Type>;

/// Keeps a tree with many open types from making its text too long.
const MAX_TYPINGS: usize = 4096;

impl Emitter<'_, '_> {
    fn typings(&self, tree: &Node<'_>) -> Vec<Typing> {
        let nodes = tree.walk();
        let variables: BTreeMap<_, _> = nodes.iter().map(|node| (node.variable, node.types)).collect();
        let mut all = variables.into_iter().fold(vec![Typing::new()], |all, (variable, types)| {
            let with = |typing: Typing| types.iter().map(move |ty| typing.clone().into_iter().chain([(variable, ty)]));
            all.into_iter().flat_map(with).take(MAX_TYPINGS).map(Iterator::collect).collect()
        });
        all.retain(|typing| nodes.iter().all(|node| self.is_well_typed(node, typing)));
        all
    }

    fn is_well_typed(&self, node: &Node<'_>, typing: &Typing) -> bool {
        let Shape::Op(op) = node.shape else { return true };
        let operation = &self.model.operations[op];
        let slots = [&operation.scheme.result].into_iter().chain(&operation.scheme.operands);
        let mut pair = [Type::VOID; 2];
        for (slot, node) in slots.zip([node].into_iter().chain(&node.operands)) {
            if let Slot::Variable(index) = *slot {
                pair[index] = typing[&node.variable];
            }
        }
        pair[1] == Type::VOID || operation.scheme.relates(pair[0], pair[1])
    }

    fn operation_name(&self, op: OpId) -> &str {
        self.model.operations[op].intrinsic.unwrap_or(self.model.operations.name(op))
    }

    fn spell(&self, node: &Node<'_>, typing: &Typing) -> String {
        let name = node.name.map(|name| format!(":{name}")).unwrap_or_default();
        let tail = format!(":{}{name}", typing[&node.variable].name());
        match node.shape {
            Shape::Op(op) => {
                let operands: String = node.operands.iter().map(|operand| self.spell(operand, typing) + " ").collect();
                format!("( {}{tail} {operands})", self.operation_name(op))
            }
            Shape::Int(value) => format!("={value}{tail}"),
            Shape::Imm(imm) => format!("#{}{tail}", imm.0),
            Shape::Symbol(ways) => format!("@{ways}{tail}"),
            Shape::Pooled => format!("pooled{tail}"),
            Shape::Address(mode) => format!("&{}{tail}", mode.0),
            Shape::Value => format!("?{tail}"),
        }
    }

    fn trees(&self, tree: &Node<'_>) -> String {
        self.typings(tree).iter().map(|typing| self.spell(tree, typing)).collect::<Vec<_>>().join(";")
    }

    /// The operations that each lowering has been chosen for.
    fn lowered(&self) -> BTreeMap<LoweringId, Vec<String>> {
        let mut trees = BTreeMap::<_, Vec<_>>::new();
        for (op, operation) in self.model.operations.iter() {
            for typing in operation.scheme.typings() {
                if let Some(&lowering) = self.derived.coverage.lowered.get(&Signature::of(op, &typing)) {
                    let operands: String = typing[1..].iter().map(|ty| format!("?:{} ", ty.name())).collect();
                    let tree = format!("( {}:{} {operands})", self.operation_name(op), typing[0].name());
                    trees.entry(lowering).or_default().push(tree);
                }
            }
        }
        trees
    }

    pub(super) fn examples(&self) -> TokenStream {
        let (model, lowered) = (self.model, self.lowered());
        let patterns = model.patterns.iter().map(|(id, pattern)| {
            let (name, trees) = (self.pattern(id), self.trees(&pattern.tree));
            quote!((&#name, #trees))
        });
        let [expansions, calls] = [false, true].map(|is_call| {
            let wanted = lowered.iter().filter(|(id, _)| matches!(model.lowerings[**id].way, Way::Call(_)) == is_call);
            let (sources, trees): (Vec<_>, Vec<_>) =
                wanted.map(|(&id, trees)| (model.lowerings.record(id).source(), trees.join(";"))).unzip();
            quote!(&[#((#sources, #trees)),*])
        });
        let forms = model.modes.iter().map(|(_, mode)| {
            let sources = mode.forms.iter().map(|form| form.record.source());
            let trees = mode.forms.iter().map(|form| self.trees(&form.tree));
            quote!(&[#((#sources, #trees)),*])
        });
        let constants =
            model.imms.iter().map(|(_, imm)| imm.examples.iter().map(i64::to_string).collect::<Vec<_>>().join(" "));
        let (names, tests): (Vec<_>, Vec<_>) = model.imms.ids().map(|imm| (self.imm_name(imm), self.imm(imm))).unzip();
        let Recipes { ingredients, by_line, .. } = Recipes::of(model.records);
        let ingredients = ingredients.iter().map(|(line, title)| quote!((#line, #title)));
        let recipes = by_line.iter().map(|(line, parts)| {
            let parts = parts.iter().map(usize::to_string).collect::<Vec<_>>().join(" ");
            quote!((#line, #parts))
        });
        quote! {
            /// What `conform` makes its tests from, and `explain` its reasons.
            const EXAMPLES: Examples = Examples {
                patterns: &[#(#patterns),*], expansions: #expansions, library_calls: #calls,
                forms: &[#(#forms),*], constants: &[#(#constants),*], immediates: &[#((#names, #tests)),*],
                ingredients: &[#(#ingredients),*],
                recipes: &[#(#recipes),*],
            };
        }
    }
}
