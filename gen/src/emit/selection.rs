//! Patterns, legality, and the lowerings of what has no pattern.

use super::code::{Code, Struct, array, atom, call, option, rows, slice, text, tuple};
use super::emitter::{Emitter, heading, ty};
use super::writer::Writer;
use crate::diagnostic::Result;
use crate::model::lowering::{Callee, Expansion, Shape, Source, Typed, Way};
use crate::model::patterns::{Also, Pattern};
use crate::model::table::{OpId, PatternId};
use crate::model::template::instructions_of;
use crate::model::tree;
use crate::records::Record;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use tablesmith_isa::features::FeatureSet;
use tablesmith_isa::op::Op;
use tablesmith_isa::scheme::Slot;
use tablesmith_isa::type_set::Types;
use tablesmith_isa::types::Type;

/// An anonymous pattern is named after so many of its operations, and its last instruction.
const OPERATIONS_IN_NAME: usize = 3;

/// Where a lowering has been chosen.
struct Chosen {
    op: OpId,
    /// For each type of the result, those of the first operand.
    operands: BTreeMap<Type, Types>,
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn selection(&self, out: &mut Writer) -> Result<()> {
        self.patterns(out);
        self.legality(out);
        self.intrinsics(out);
        self.shuffles(out);
        self.lowerings(out)
    }

    pub(super) fn pattern(&self, id: PatternId) -> Code {
        atom(self.names.patterns.get(id, || self.pattern_name(id))).after("pattern::")
    }

    fn pattern_name(&self, id: PatternId) -> String {
        let model = self.model;
        let record = model.patterns.record(id);
        let pattern = &model.patterns[id];
        if !record.is_anonymous() && !pattern.is_derived {
            return record.name().to_owned();
        }
        let operations = pattern.tree.walk().into_iter().filter_map(|node| match node.shape {
            tree::Shape::Op(op) => Some(model.operations.name(op)),
            _ => None,
        });
        let last = instructions_of(&pattern.body).next_back().map(|(opcode, _)| model.instructions.name(opcode));
        operations.take(OPERATIONS_IN_NAME).chain(["as", last.unwrap_or("nothing")]).collect::<Vec<_>>().join(" ")
    }

    fn patterns(&self, out: &mut Writer) {
        out.open_module("pattern", "What each pattern makes. `Input(n)` is what the matcher has bound in place n.");
        for (id, pattern) in self.model.patterns.iter() {
            let source = self.model.patterns.record(id).source();
            let value = Struct::new("Pattern")
                .field("source", text(&source))
                .field("is_derived", atom(pattern.is_derived))
                .field("needs", self.features(pattern.needs))
                .field("temps", slice(pattern.temps.iter().map(|&class| self.class(class)).collect()))
                .field("result", self.term(&pattern.result))
                .field("also", option(pattern.also.as_ref().map(|also| self.also(also))))
                .field("body", self.template(&pattern.body));
            let name = self.names.patterns.get(id, || self.pattern_name(id));
            out.doc(&format!("{source}: `{}`", self.model.spell(&pattern.tree)));
            out.item(&format!("pub static {name}: Pattern"), &value.end());
        }
        out.close();
    }

    fn also(&self, also: &Also) -> Code {
        Struct::new("Also")
            .field("op", self.op(also.op))
            .field("inputs", array(also.inputs.map(atom).into()))
            .field("temp", atom(also.temp))
            .end()
    }

    fn legality(&self, out: &mut Writer) {
        let mut groups = Vec::new();
        for (&needs, legal) in &self.derived.coverage.legal_by_needs {
            let core: Vec<_> = legal.iter().filter(|each| self.model.operations[each.op].intrinsic.is_none()).collect();
            let entries = core.chunk_by(|a, b| a.op == b.op && a.result == b.result).map(|row| {
                let operands = row.iter().map(|signature| signature.operand).collect();
                tuple(vec![self.op(row[0].op), ty(row[0].result), self.types(operands)])
            });
            groups.extend((!core.is_empty()).then(|| tuple(vec![self.features(needs), slice(entries.collect())])));
        }
        out.gap();
        out.doc(
            "The operations that patterns cover with some features, by their type and those of their first operand.",
        );
        out.item("const LEGAL: &[Covered]", &rows(groups));
    }

    fn intrinsics(&self, out: &mut Writer) {
        let fixed = |slot: &Slot| ty(if let Slot::Fixed(fixed) = *slot { fixed } else { Type::VOID });
        let mut intrinsics = Vec::new();
        // What all patterns of an operation need.
        let mut shared = BTreeMap::<OpId, FeatureSet>::new();
        for pattern in self.model.patterns.as_slice() {
            if let tree::Shape::Op(op) = pattern.tree.shape {
                shared.entry(op).and_modify(|needs| *needs = needs.and(pattern.needs)).or_insert(pattern.needs);
            }
        }
        for (id, operation) in self.model.operations.iter() {
            let Some(name) = operation.intrinsic else { continue };
            let intrinsic = Struct::new("Intrinsic")
                .field("name", text(name))
                .field("needs", self.features(shared.get(&id).copied().unwrap_or(operation.needs)))
                .field("result", fixed(&operation.scheme.result))
                .field("operands", slice(operation.scheme.operands.iter().map(fixed).collect()));
            intrinsics.push(intrinsic.end());
        }
        out.gap();
        out.doc("The target's own operations.");
        out.item(&format!("static INTRINSICS: [Intrinsic; {}]", intrinsics.len()), &array(intrinsics));
    }

    /// The test of a mask that a pattern stands for, if it shuffles two plain values.
    fn shuffle_test(&self, Pattern { tree, needs, .. }: &Pattern<'_>) -> Option<String> {
        let tree::Shape::Op(op) = tree.shape else { return None };
        let [first, second, mask] = &tree.operands[..] else { return None };
        let is_plain = first.shape == tree::Shape::Value && second.shape == tree::Shape::Value;
        let mask = match mask.shape {
            _ if self.model.operations[op].op != Op::Shuffle || !is_plain => return None,
            tree::Shape::Imm(imm) => format!("{}.accepts(mask)", self.imm(self.model.imms[imm].range)),
            tree::Shape::Int(value) => format!("mask == {value}"),
            _ => return None,
        };
        let same = if first.name.is_some() && first.name == second.name { " && same" } else { "" };
        let has =
            if needs.is_empty() { String::new() } else { format!(" && features.has_all({})", self.features(*needs)) };
        Some(format!("{}.contains(ty) && {mask}{same}{has}", self.types(tree.types)))
    }

    fn shuffles(&self, out: &mut Writer) {
        out.gap();
        out.doc("Whether a pattern takes this mask, of two vectors or of the `same` one twice.");
        out.open("fn shuffles(ty: Type, mask: i64, same: bool, features: FeatureSet) -> bool");
        for test in self.model.patterns.as_slice().iter().filter_map(|pattern| self.shuffle_test(pattern)) {
            out.line(&format!("if {test} {{ return true; }}"));
        }
        out.line("false");
        out.close();
    }

    fn lowerings(&self, out: &mut Writer) -> Result<()> {
        let model = self.model;
        let mut chosen = BTreeMap::<_, Chosen>::new();
        for (signature, rules) in &self.derived.coverage.rules.0 {
            // The engine splits what no rule serves, so that needs saying only to set an earlier rule aside.
            for rule in rules.iter().skip_while(|rule| rule.lowering.is_none()) {
                let entry = chosen.entry((rule.lowering, signature.op, rule.needs));
                let entry = entry.or_insert(Chosen { op: signature.op, operands: BTreeMap::new() });
                let operands = entry.operands.entry(signature.result).or_default();
                *operands = operands.or(Types::of(signature.operand));
            }
        }
        out.open_module("lowering", "What becomes of the operations that have no pattern.");
        let mut by_operation = Vec::new();
        for (&key @ (id, _, needs), chosen) in &chosen {
            let record = id.map_or(model.operations.record(chosen.op), |id| model.lowerings.record(id));
            let lowering = match id.map(|id| &model.lowerings[id].way) {
                Some(Way::Call(function)) => {
                    Some(call("Lowering::Call", vec![self.library_function(function, record)?]))
                }
                Some(Way::Expand(expansion)) => {
                    Some(call("Lowering::Expand", vec![self.expansion(expansion, record)?]))
                }
                None => None,
            };
            let rule = Struct::new("LoweringRule")
                .field("source", text(&record.source()))
                .field("op", self.op(chosen.op))
                .field("needs", self.features(needs))
                .field("signatures", self.signatures(chosen))
                .field("lowering", option(lowering));
            let name = self.names.lowerings.get(key, || model.operations.name(chosen.op).to_owned());
            out.doc(&heading(record));
            out.item(&format!("pub static {name}: LoweringRule"), &rule.end());
            by_operation.push((model.operations[chosen.op].op, Reverse((needs.len(), needs)), name));
        }
        out.close();
        by_operation.sort_by_key(|&(op, rank, _)| (op, rank));
        out.gap();
        out.doc("In the order of their operations, and then those that need most first.");
        let rules = by_operation.into_iter().map(|(.., name)| atom(name).after("&lowering::"));
        out.item("static LOWERINGS: &[&LoweringRule]", &slice(rules.collect()));
        Ok(())
    }

    fn library_function(&self, name: &'a str, user: Record<'a>) -> Result<Code> {
        Ok(self.function(self.model.library.number(name, user.at(""))?))
    }

    /// Results that go with the same operands share an entry.
    fn signatures(&self, chosen: &Chosen) -> Code {
        let scheme = &self.model.operations[chosen.op].scheme;
        let is_uniform = scheme.operands.first() == Some(&scheme.result);
        let mut results = BTreeMap::<Types, Types>::new();
        for (&result, &operands) in &chosen.operands {
            let entry = results.entry(if is_uniform { Types::ALL } else { operands }).or_default();
            *entry = entry.or(Types::of(result));
        }
        let entry = |(operands, results)| tuple(vec![self.types(results), self.types(operands)]);
        slice(results.into_iter().map(entry).collect())
    }

    fn expansion(&self, expansion: &Expansion<'a>, record: Record<'a>) -> Result<Code> {
        let shape = |index: usize| match expansion.shapes[index] {
            Shape::Exactly(exact) => call("Shape::Exactly", vec![ty(exact)]),
            Shape::Result => atom("Shape::Result"),
            Shape::Operand => atom("Shape::Operand"),
            Shape::Double => atom("Shape::Double"),
        };
        let source = |&Typed(source, index): &Typed| match source {
            Source::Operand(operand) => call("Source::Operand", vec![atom(operand)]),
            Source::Step(step) => call("Source::Step", vec![atom(step)]),
            Source::Const(value) => call("Source::Const", vec![shape(index), atom(value)]),
            Source::Width(plus) => call("Source::Width", vec![shape(index), atom(plus)]),
            Source::SignBit => call("Source::SignBit", vec![shape(index)]),
        };
        let mut steps = Vec::new();
        for step in &expansion.steps {
            let action = match step.callee {
                Callee::Op(op) => match self.intrinsic_index(op) {
                    Some(index) => call("Action::Intrinsic", vec![atom(index)]),
                    None => call("Action::Op", vec![self.op(op)]),
                },
                Callee::Library(function) => call("Action::Call", vec![self.library_function(function, record)?]),
            };
            steps
                .push(call("Step", vec![action, shape(step.shape), slice(step.operands.iter().map(source).collect())]));
        }
        Ok(Struct::new("&Expansion")
            .field("source", text(&record.source()))
            .field("result", source(&expansion.result))
            .field("steps", rows(steps))
            .end())
    }
}
