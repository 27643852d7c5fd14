//! Patterns, legality, and the lowerings of what has no pattern.

use super::terms::Truth;
use super::{Emitter, module, number, ty};
use crate::model::lowering::{Callee, Expansion, Shape, Source, Typed, Way};
use crate::model::table::{LoweringId, OpId};
use crate::model::tree;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::BTreeMap;
use tablesmith_isa::op::Op;
use tablesmith_isa::scheme::Slot;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// A pattern of Rust that matches these types.
fn alternatives(types: Types) -> TokenStream {
    let names = types.iter().map(|each| if each == Type::ANY_INT { quote!(Type::ANY_INT) } else { ty(each) });
    quote!(#(#names)|*)
}

impl Emitter<'_, '_> {
    pub(super) fn op(&self, id: OpId) -> TokenStream {
        let name = format_ident!("{}", format!("{:?}", self.model.operations[id].op));
        quote!(Op::#name)
    }

    fn expansion(&self, expansion: &Expansion<'_>) -> (Vec<TokenStream>, TokenStream) {
        let shape = |index: usize| match expansion.shapes[index] {
            Shape::Exactly(exact) => Some(ty(exact)).map(|exact| quote!(Shape::Exactly(#exact))).unwrap_or_default(),
            Shape::Result => quote!(Shape::Result),
            Shape::Operand => quote!(Shape::Operand),
            Shape::Double => quote!(Shape::Double),
        };
        let term = |&Typed(source, index): &Typed| {
            let (variant, fields) = match source {
                Source::Operand(operand) => ("Operand", vec![number(operand as i64)]),
                Source::Step(step) => ("Step", vec![number(step as i64)]),
                Source::Const(value) => ("Const", vec![shape(index), number(value)]),
                Source::Width(plus) => ("Width", vec![shape(index), number(plus)]),
                Source::SignBit => ("SignBit", vec![shape(index)]),
            };
            let variant = format_ident!("{variant}");
            quote!(Term::#variant(#(#fields),*))
        };
        let steps = expansion.steps.iter().map(|step| {
            let (variant, callee) = match step.callee {
                Callee::Op(op) => (quote!(Op), self.op(op)),
                Callee::Library(function) => (quote!(Call), self.function(function)),
            };
            let (shape, operands) = (shape(step.shape), step.operands.iter().map(term));
            quote!(Step(Action::#variant(#callee), #shape, &[#(#operands),*]))
        });
        (steps.collect(), term(&expansion.result))
    }

    fn lowerings(&self) -> TokenStream {
        let (model, names) = (self.model, super::Names::upper());
        let mut by_result = BTreeMap::<(OpId, LoweringId, Type), Types>::new();
        for (signature, &lowering) in &self.derived.coverage.lowered {
            let operands = by_result.entry((signature.op, lowering, signature.result)).or_default();
            *operands = operands.or(Types::of(signature.operand));
        }
        let entries: Vec<_> = by_result.into_iter().collect();
        let arms = entries.chunk_by(|(a, _), (b, _)| (a.0, a.1) == (b.0, b.1)).map(|entries| {
            let (op, id, _) = entries[0].0;
            let value = match &model.lowerings[id].way {
                Way::Call(function) => Some(self.function(function)).map(|function| quote!(Lowering::Call(#function))),
                Way::Expand(_) => Some(names.get(id, || model.operations.name(op).to_owned()))
                    .map(|name| quote!(Lowering::Expand(&expansion::#name))),
            };
            let is_uniform = model.operations[op].scheme.operands.first() == Some(&model.operations[op].scheme.result);
            let (op, results) = (self.op(op), alternatives(entries.iter().map(|entry| entry.0.2).collect()));
            let pairs = entries
                .iter()
                .map(|&((.., result), operands)| [Types::of(result), operands].map(alternatives))
                .map(|[result, operands]| quote!((#op, #result, #operands)));
            if is_uniform { quote!((#op, #results, _) => #value,) } else { quote!(#(#pairs)|* => #value,) }
        });
        let arms: Vec<_> = arms.collect();
        let expansions = names.used().into_iter().filter_map(|(id, name)| {
            let (Way::Expand(expansion), record) = (&model.lowerings[id].way, model.lowerings.record(id)) else { return None };
            let (doc, source, (steps, result)) = (self.doc(record), record.source(), self.expansion(expansion));
            Some(quote!(#doc pub static #name: Expansion = Expansion { source: #source, steps: &[#(#steps),*], result: #result };))
        });
        let expansions = module("expansion", "Rewrites of one operation into others.", expansions);
        quote! {
            /// What becomes of an operation, by its type and that of its first operand, if it has no pattern.
            fn lower(op: Op, result: Type, operand: Type) -> Option<Lowering> {
                Some(match (op, result.or_any_int(), operand.or_any_int()) { #(#arms)* _ => return None })
            }
            #expansions
        }
    }

    /// The masks that the patterns for `shuffle` take.
    fn shuffles(&self) -> TokenStream {
        let trees = self.model.patterns.iter().map(|(_, pattern)| &pattern.tree);
        let shuffles = trees
            .filter(|tree| matches!(tree.shape, tree::Shape::Op(op) if self.model.operations[op].op == Op::Shuffle));
        let tests = shuffles
            .filter(|tree| tree.operands[..2].iter().all(|operand| operand.shape == tree::Shape::Value))
            .filter_map(|tree| {
                let mask = match tree.operands[2].shape {
                    tree::Shape::Imm(imm) => Some(self.imm(imm)).map(|test| quote!(#test(mask)))?,
                    tree::Shape::Int(value) => Some(number(value)).map(|value| quote!(mask == #value))?,
                    _ => return None,
                };
                let (types, is_repeated) = (
                    alternatives(tree.types),
                    tree.operands[0].name.is_some() && tree.operands[0].name == tree.operands[1].name,
                );
                let same = is_repeated.then(|| quote!(&&same));
                Some(Truth::Code(quote!(matches!(ty, #types) && #mask #same)))
            });
        let body = Truth::join(false, tests).code();
        let names =
            super::terms::Frame(["ty", "mask", "same"].map(|name| format_ident!("{name}")).into()).patterns(&body);
        let types = [quote!(Type), quote!(i64), quote!(bool)];
        quote! {
            /// Whether a pattern takes this mask, of two vectors or of the `same` one twice.
            fn shuffles(#(#names: #types),*) -> bool { #body }
        }
    }

    pub(super) fn selection(&self) -> TokenStream {
        let model = self.model;
        let (matcher, lowerings, shuffles) = (self.matcher(), self.lowerings(), self.shuffles());
        let patterns = self.patterns.used().into_iter().map(|(id, name)| {
            let (pattern, record) = (&model.patterns[id], model.patterns.record(id));
            let (source, temps, body, result) = (record.source(), pattern.temps.iter().map(|&class| self.class(class)), self.template(&pattern.body), self.argument(&pattern.result, false));
            let doc = format!(" {}: `{}`", source.escape_debug(), self.show(&pattern.tree).escape_debug());
            let also = super::option(pattern.also.as_ref().map(|also| {
                let (op, temp) = (self.op(also.op), number(also.temp as i64));
                let inputs = also.inputs.map(|input| number(input as i64));
                quote!(Also { op: #op, inputs: [#(#inputs),*], temp: #temp })
            }));
            quote!(#[doc = #doc] pub static #name: Pattern = Pattern { source: #source, temps: &[#(#temps),*], body: #body, result: #result, also: #also };)
        });
        let patterns = module("pattern", "What each pattern makes.", patterns);
        let legal: Vec<_> = self
            .derived
            .coverage
            .legal
            .iter()
            .filter(|signature| model.operations[signature.op].intrinsic.is_none())
            .collect();
        let legal = legal.chunk_by(|a, b| (a.op, a.result) == (b.op, b.result)).map(|row| {
            let (op, result, operands) =
                (self.op(row[0].op), ty(row[0].result), row.iter().map(|signature| ty(signature.operand)));
            quote!((#op, #result, &[#(#operands),*]))
        });
        let intrinsics = model.operations.iter().filter_map(|(_, operation)| {
            let fixed = |slot: &Slot| ty(if let Slot::Fixed(fixed) = *slot { fixed } else { Type::VOID });
            let (name, result, operands) =
                (operation.intrinsic?, fixed(&operation.scheme.result), operation.scheme.operands.iter().map(fixed));
            Some(quote!(Intrinsic { name: #name, result: #result, operands: &[#(#operands),*] }))
        });
        quote! {
            /// The operations that patterns cover, by their type and those of their first operand.
            const LEGAL: &[(Op, Type, &[Type])] = &[#(#legal),*];
            /// The target's own operations.
            const INTRINSICS: &[Intrinsic] = &[#(#intrinsics),*];
            #matcher #patterns #shuffles #lowerings
        }
    }

    /// A tree as a description would spell it, with its types.
    fn show(&self, node: &tree::Node<'_>) -> String {
        let kind = match node.shape {
            tree::Shape::Op(op) => {
                let operands: Vec<_> = node.operands.iter().map(|operand| format!(" {}", self.show(operand))).collect();
                return format!("({}{})", self.model.operations.name(op), operands.join(","));
            }
            tree::Shape::Int(value) => value.to_string(),
            tree::Shape::Imm(imm) => self.imm_name(imm),
            tree::Shape::Symbol(_) => "symbol".to_owned(),
            tree::Shape::Pooled => "pooled".to_owned(),
            tree::Shape::Address(mode) => self.model.modes.name(mode).to_owned(),
            tree::Shape::Value => node.types.iter().map(Type::name).collect::<Vec<_>>().join("|"),
        };
        node.name.map_or_else(|| kind.clone(), |name| format!("{kind}:${name}"))
    }
}
