//! The tables of calling conventions.

use super::code::{Code, Struct, atom, call, hex, option, rows, slice, text, tuple};
use super::emitter::{Emitter, heading, ty};
use super::names::Names;
use super::writer::Writer;
use crate::model::calls::{Convention, Interrupt, ListField, Rule, RuleKind, Test, Variadic};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

fn list_field(field: &ListField) -> Code {
    Struct::new("ListField")
        .field("offset", atom(field.offset))
        .field("ty", ty(field.ty))
        .field("base", atom(field.base).after("ListBase::"))
        .field("constant", atom(field.constant))
        .field("bank", atom(field.bank))
        .field("scale", atom(field.scale))
        .end()
}

impl Emitter<'_, '_> {
    pub(super) fn conventions(&self, out: &mut Writer) {
        let names = Names::default();
        let name = |convention: &Convention<'_>| names.get(convention.number, || convention.record.kind_name().into());
        let all = self.model.conventions.iter().map(|convention| atom(name(convention)).after("convention::"));
        out.gap();
        out.doc("C's first.");
        out.item("static CONVENTIONS: &[Convention]", &slice(all.collect()));
        out.open_module("convention", "The calling conventions.");
        // Most conventions differ in little, and name the rules of an earlier one.
        let mut known = FxHashMap::<String, String>::default();
        for convention in &self.model.conventions {
            let name = name(convention);
            let mut rules = |field: &str, own: &[Rule<'_>]| {
                let table = self.rules(own);
                match known.entry(table.to_string()) {
                    Entry::Occupied(earlier) if !own.is_empty() => atom(earlier.get()),
                    entry => {
                        entry.or_insert(format!("{name}.{field}"));
                        table
                    }
                }
            };
            let arguments = rules("arguments", &convention.arguments);
            let results = rules("results", &convention.results);
            out.doc(&heading(convention.record));
            out.item(&format!("pub const {name}: Convention"), &self.convention(convention, arguments, results));
        }
        out.close();
    }

    fn convention(&self, convention: &Convention<'_>, arguments: Code, results: Code) -> Code {
        let flag = |field| atom(convention.record.at(field).flag());
        Struct::new("Convention")
            .field("keyword", text(convention.keyword))
            .field("number", atom(convention.number))
            .field("arguments", arguments)
            .field("results", results)
            .field("callee_saved", self.list(convention.callee_saved))
            .field("preserved", hex(convention.preserved))
            .field("reserved_stack", atom(convention.reserved_stack))
            .field("callee_pops", flag("CalleePops"))
            .field("groups_arrays", flag("GroupsArrays"))
            .field("groups_aggregates", flag("GroupsAggregates"))
            .field("returns_result_address", flag("ReturnsResultAddress"))
            .field("trusts_extensions", flag("TrustsExtensions"))
            .field("variadic", option(convention.variadic.as_ref().map(|variadic| self.variadic(variadic))))
            .field("interrupt", option(convention.interrupt.as_ref().map(|interrupt| self.interrupt(interrupt))))
            .end()
    }

    fn interrupt(&self, interrupt: &Interrupt<'_>) -> Code {
        Struct::new("&Interrupt")
            .field("ret", self.template(interrupt.ret))
            .field("pushed", atom(interrupt.pushed))
            .field("vector_section", text(interrupt.vector_section))
            .end()
    }

    fn rules(&self, rules: &[Rule<'_>]) -> Code {
        let rule = |rule: &Rule<'_>| {
            let kind = self.rule_kind(&rule.kind).after("RuleKind::");
            Struct::new("Rule").field("source", text(&rule.record.source())).field("kind", kind).end()
        };
        rows(rules.iter().map(rule).collect())
    }

    fn rule_test(&self, test: Test) -> Code {
        let variant = match test {
            Test::Type(types) => call("Type", vec![slice(types.iter().map(ty).collect())]),
            Test::VectorOf(types) => call("VectorOf", vec![slice(types.iter().map(ty).collect())]),
            Test::Features(needs) => call("Features", vec![self.features(needs)]),
            _ => atom(format!("{test:?}")),
        };
        variant.after("Test::")
    }

    fn rule_kind(&self, kind: &RuleKind<'_>) -> Code {
        match *kind {
            RuleKind::If { test: own, negated, ref rules } => {
                call(if negated { "Unless" } else { "If" }, vec![self.rule_test(own), self.rules(rules)])
            }
            RuleKind::Promote(to) => call("Promote", vec![ty(to)]),
            RuleKind::Convert(to) => call("Convert", vec![ty(to)]),
            RuleKind::ExtendFloat(to) => call("ExtendFloat", vec![ty(to)]),
            RuleKind::WidenLanes { bits, narrowest } => {
                Struct::new("WidenLanes").field("bits", atom(bits)).field("narrowest", atom(narrowest)).end()
            }
            RuleKind::SplitVector(bits) => call("SplitVector", vec![atom(bits)]),
            RuleKind::Indirect => atom("Indirect"),
            RuleKind::Registers(regs, shadows) => Struct::new("Registers")
                .field("regs", self.list(regs))
                .field("shadows", shadows.map_or(slice(Vec::new()), |shadows| self.list(shadows)))
                .end(),
            RuleKind::SomeRegisters(list) => call("SomeRegisters", vec![self.list(list)]),
            RuleKind::BytesInRegisters(list) => call("BytesInRegisters", vec![self.list(list)]),
            RuleKind::AlignRegisters(list, multiple) => call("AlignRegisters", vec![self.list(list), atom(multiple)]),
            RuleKind::AlignStack(bytes) => call("AlignStack", vec![atom(bytes)]),
            RuleKind::Exhaust(list) => call("Exhaust", vec![self.list(list)]),
            RuleKind::Refuse => atom("Refuse"),
            RuleKind::MirrorInShadow => atom("MirrorInShadow"),
            RuleKind::Stack { size, min_size, align, max_align } => Struct::new("Stack")
                .field("size", atom(size))
                .field("min_size", atom(min_size))
                .field("align", atom(align))
                .field("max_align", atom(max_align))
                .end(),
        }
    }

    fn variadic(&self, variadic: &Variadic) -> Code {
        let banks = variadic.banks.iter().map(|&(regs, saved_as)| call("Bank", vec![self.list(regs), ty(saved_as)]));
        Struct::new("&Variadic")
            .field("banks", slice(banks.collect()))
            .field("area", atom(variadic.area).after("SaveArea::"))
            .field("list_size", atom(variadic.size))
            .field("fields", rows(variadic.fields.iter().map(list_field).collect()))
            .field("count", option(variadic.count.map(|(reg, bank)| tuple(vec![self.reg(reg), atom(bank)]))))
            .end()
    }
}
