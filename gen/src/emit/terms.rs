//! Terms, conditions and templates; and the immediates and transforms that they name.

use super::code::{Code, Struct, atom, call, hex, option, rows, slice, text, tuple};
use super::emitter::{Emitter, address, heading};
use super::writer::Writer;
use crate::records::Record;
use tablesmith_isa::immediate::{Immediate, Inverse, Transform};
use tablesmith_isa::snippet::Snippet;
use tablesmith_isa::syntax::Syntax;
use tablesmith_isa::template::{Case, Statement};
use tablesmith_isa::term::{Condition, Term};

/// A snippet's variants have the names of others, so its modules import nothing else.
const SNIPPET_IMPORTS: &str = "{Binary::*, Immediate, Inverse::*, Snippet::*, Transform, Unary::*}";

/// A large number is a mask more often than a quantity.
fn integer(value: i64) -> Code {
    if value > i64::from(u16::MAX) { hex(value as u64) } else { atom(value) }
}

fn snippet(expression: &Snippet<'_>) -> Code {
    let inner = |operand| snippet(operand).reference();
    match *expression {
        Snippet::Int(value) => call("Int", vec![integer(value)]),
        Snippet::Value => atom("Value"),
        Snippet::Local(depth) => call("Local", vec![atom(depth)]),
        Snippet::Unary(operator, a) => call("Unary", vec![atom(format!("{operator:?}")), inner(a)]),
        Snippet::Binary(operator, a, b) => call("Binary", vec![atom(format!("{operator:?}")), inner(a), inner(b)]),
        Snippet::If(test, then, otherwise) => call("If", vec![inner(test), inner(then), inner(otherwise)]),
        Snippet::Let(value, body) => call("Let", vec![inner(value), inner(body)]),
    }
}

/// The heading of a record, with the Rust that its snippet was written in.
fn heading_with(record: Record<'_>, field: &'static str) -> String {
    match record.at(field).text() {
        Ok(source) => format!("{}: `{}`", heading(record), source.trim()),
        Err(_) => heading(record),
    }
}

impl Emitter<'_, '_> {
    pub(super) fn imm(&self, range: &Immediate<'_>) -> Code {
        atom(self.names.imms.get(self.ids.imms[&address(range)], || range.name.to_owned())).after("imm::")
    }

    pub(super) fn transform(&self, transform: &Transform<'_>) -> Code {
        let id = self.ids.transforms[&address(transform)];
        atom(self.names.transforms.get(id, || transform.name.to_owned())).after("transform::")
    }

    pub(super) fn term(&self, term: &Term<'_>) -> Code {
        match *term {
            Term::Input(index) => call("Input", vec![atom(index)]),
            Term::Int(value) => call("Int", vec![integer(value)]),
            Term::Reg(reg) => call("Term::Reg", vec![self.reg(reg)]),
            Term::Absent => atom("Absent"),
            Term::Apply(transform, argument) => {
                call("Apply", vec![self.transform(transform).reference(), self.term(argument).reference()])
            }
            Term::Sum(a, b) => call("Term::Sum", vec![atom(a), atom(b)]),
            Term::Part(index, part) => call("Part", vec![atom(index), atom(part)]),
            Term::Temp(temp) => call("Temp", vec![atom(temp)]),
            Term::Label(label) => call("Term::Label", vec![atom(label)]),
            Term::LabelSymbol(label) => call("Term::LabelSymbol", vec![atom(label)]),
            Term::Library(function) => call("Library", vec![self.function(function)]),
        }
    }

    fn terms(&self, terms: &[Term<'_>]) -> Code {
        slice(terms.iter().map(|term| self.term(term)).collect())
    }

    pub(super) fn condition(&self, condition: &Condition<'_>) -> Code {
        let each = |parts: &[Condition<'_>]| vec![slice(parts.iter().map(|part| self.condition(part)).collect())];
        match condition {
            Condition::Always => atom("Always"),
            Condition::All(parts) => call("All", each(parts)),
            Condition::Any(parts) => call("Any", each(parts)),
            Condition::Not(part) => call("Not", vec![self.condition(part).reference()]),
            Condition::Same(a, b) => call("Same", vec![self.term(a), self.term(b)]),
            Condition::In(term, set) => {
                let list = self.ids.sets[&address(*set)];
                let name = self.names.sets.get(list, || self.model.lists.name(list).to_owned());
                call("In", vec![self.term(term), atom(name).after("&set::")])
            }
            Condition::Fits(term, range) => call("Fits", vec![self.term(term), self.imm(range).reference()]),
            Condition::IsSymbol(term) => call("IsSymbol", vec![self.term(term)]),
        }
    }

    pub(super) fn template(&self, body: &[Statement<'_>]) -> Code {
        let statement = |statement: &Statement<'_>| match *statement {
            Statement::Inst(opcode, terms) => call("Inst", vec![self.opcode(opcode), self.terms(terms)]),
            Statement::Mark(label) => call("Mark", vec![atom(label)]),
            Statement::Declare(effect, terms) => {
                call("Declare", vec![atom(format!("Effect::{effect:?}")), self.terms(terms)])
            }
        };
        rows(body.iter().map(statement).collect())
    }

    pub(super) fn cases(&self, cases: &[Case<'_>]) -> Code {
        let case = |case: &Case<'_>| {
            Struct::new("Case")
                .field("source", text(case.source))
                .field("when", self.condition(&case.when))
                .field("needs_dead_flags", atom(case.needs_dead_flags))
                .field("body", self.template(case.body))
                .end()
        };
        rows(cases.iter().map(case).collect())
    }

    pub(super) fn syntax(&self, syntax: &[Syntax<'_>]) -> Code {
        rows(
            syntax
                .iter()
                .map(|Syntax(when, format)| call("Syntax", vec![self.condition(when), text(format)]))
                .collect(),
        )
    }

    /// The modules `imm` and `transform`, once all their users are written.
    pub(super) fn arithmetic(&self, out: &mut Writer) {
        out.open_module_using("imm", "What each `Imm` accepts.", SNIPPET_IMPORTS);
        for (id, name) in self.names.imms.used() {
            let range = self.model.imms[id].range;
            let value = Struct::new("Immediate")
                .field("name", text(range.name))
                .field_if(range.min != i64::MIN, "min", || atom(range.min))
                .field_if(range.max != i64::MAX, "max", || atom(range.max))
                .field_if(range.step != 1, "step", || atom(range.step))
                .field_if(range.predicate.is_some(), "predicate", || option(range.predicate.as_ref().map(snippet)))
                .field_if(range.or_symbol, "or_symbol", || atom(true))
                .field_if(!range.examples.is_empty(), "examples", || slice(range.examples.iter().map(atom).collect()))
                .field_if(!range.names.is_empty(), "names", || {
                    slice(range.names.iter().map(|&(number, name)| tuple(vec![atom(number), text(name)])).collect())
                })
                .field_if(range.is_named_only, "is_named_only", || atom(true))
                .field_if(range.wraps != 0, "wraps", || atom(range.wraps))
                .field_if(range.is_listed_unsigned, "is_listed_unsigned", || atom(true))
                .field_if(!range.registers.is_empty(), "registers", || {
                    slice(range.registers.iter().map(|&reg| self.reg(reg).after("super::")).collect())
                })
                .based_on("ANY");
            out.doc(&heading_with(self.model.imms.record(id), "Predicate"));
            out.item(&format!("pub static {name}: Immediate"), &value);
        }
        out.close();
        out.open_module_using("transform", "The functions on immediates.", SNIPPET_IMPORTS);
        for (id, name) in self.names.transforms.used() {
            let transform = self.model.transforms[id];
            let inverse = match &transform.inverse {
                Inverse::Derived => atom("Derived"),
                Inverse::Stated(inverse) => call("Stated", vec![snippet(inverse)]),
            };
            let value = Struct::new("Transform")
                .field("name", text(transform.name))
                .field("body", snippet(&transform.body))
                .field("inverse", inverse);
            out.doc(&heading_with(self.model.transforms.record(id), "Body"));
            out.item(&format!("pub static {name}: Transform"), &value.end());
        }
        out.close();
    }
}
