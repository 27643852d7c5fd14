//! The values that operands take: addresses, immediates, the functions on those, and relocations.

use super::book::Book;
use super::html::{Entry, Html, element, group, joined, leaf, link, paragraph, row, table, text, titled};
use super::origin::Origin;
use super::pseudocode::Scope;
use super::syntax;
use super::terms::{self, Speller};
use crate::model::operands::{Kind, Operand};
use crate::model::table::{ImmId, ModeId};
use crate::records::Record;
use std::collections::BTreeSet;
use tablesmith_isa::immediate::Immediate;
use tablesmith_isa::instruction::OperandInfo;
use tablesmith_isa::syntax::Syntax;
use tablesmith_isa::term::Condition;

/// An operand shows so many words for its numbers itself, and leads to an entry for more.
const FEW_WORDS: usize = 4;

fn has_entry(imm: &Immediate<'_>) -> bool {
    imm.predicate.is_some() || imm.names.len() > FEW_WORDS
}

fn words(imm: &Immediate<'_>) -> Html {
    let word = |&(number, word): &(i64, &str)| {
        let word = if word.is_empty() { text("nothing") } else { leaf("code", word) };
        Html::from_iter([word, text(format!(" ({number})"))])
    };
    joined(imm.names.iter().map(word), ", ")
}

fn numbers(book: &Book<'_, '_>, id: ImmId) -> Html {
    let imm = book.model.imms[id].range;
    let range = terms::range(imm);
    let members = match () {
        _ if !imm.registers.is_empty() => text(format!("a set of {}", terms::registers(book.model, imm.registers))),
        _ if has_entry(imm) => link(&book.numbered_id("immediate", book.model.imms.record(id), id.0), text(imm.name)),
        _ if imm.names.is_empty() => text(range),
        _ if imm.is_named_only => words(imm),
        _ => Html::from_iter([text(range + ", or "), words(imm)]),
    };
    Html::from_iter([members, text(if imm.or_symbol { ", or a symbol" } else { "" })])
}

/// The values of an operand, in words.
pub(super) fn values(book: &Book<'_, '_>, operand: &Operand) -> Html {
    let model = book.model;
    let mut words = match operand.kind {
        Kind::Class(class) => book.named(model.classes.record(class)),
        Kind::Fixed(reg) => text(format!("always {}", model.registers[reg].name_at(operand.width))),
        Kind::Imm(imm) => numbers(book, imm),
        Kind::Label(imm) => Html::from_iter([text("a label at a distance of "), numbers(book, imm)]),
        Kind::Symbol => text("a symbol"),
    };
    if operand.width != 0 && matches!(operand.kind, Kind::Class(_)) {
        words += text(format!(", by its name for {} bits", operand.width));
    }
    if operand.run > 1 {
        words += text(format!(", the first of {} in a row", operand.run));
    }
    words
}

/// Some texts, each with its condition and a remark.
pub(super) fn texts<'a>(
    speller: &Speller<'_, 'a>,
    operands: &[OperandInfo<'_>],
    all: &[Syntax<'a>],
    remark: &str,
) -> Html {
    let line = |Syntax(when, format): &Syntax<'a>| {
        let condition = (*when != Condition::Always).then(|| format!("if {}", speller.condition(when)));
        let remarks: Vec<_> = condition.into_iter().chain((!remark.is_empty()).then(|| remark.to_owned())).collect();
        element("tr", [element("th", [syntax::marked(format, operands)]), leaf("td", remarks.join("; "))])
    };
    all.iter().filter(|syntax| !syntax.1.is_empty()).map(line).collect()
}

/// Rows of a name and what it is.
pub(super) fn terms(rows: Html) -> Html {
    if rows.is_empty() { rows } else { element("table.terms", [rows]) }
}

fn address(book: &Book<'_, '_>, id: ModeId) -> Html {
    let model = book.model;
    let mode = &model.modes[id];
    let record = model.modes.record(id);
    let speller = Speller { model, names: mode.parts.iter().map(|part| &*part.name).collect() };
    let scope = Scope { model, meanings: book.meanings, operands: &mode.parts, names: &speller.names };
    let means = record.get("Means").filter(|_| book.meanings.modes.contains_key(&id));
    let means = means.map(|means| scope.value("address", means));
    let part =
        |part: &Operand| element("tr", [element("th", [leaf("var", &part.name)]), element("td", [values(book, part)])]);
    let body = [
        paragraph(&Origin::of(record).comment()),
        titled("Syntax", terms(texts(&speller, &[], &mode.syntax, ""))),
        titled("Parts", terms(mode.parts.iter().map(part).collect())),
        titled("Meaning", means.as_ref().map_or(Html::default(), |means| leaf("pre", means))),
        titled("Defined at", book.place(record)),
    ];
    let entry = Entry {
        id: book.home(record).unwrap_or_default(),
        title: text(record.kind_name()),
        gist: mode.syntax.last().map_or(Html::default(), |syntax| syntax::marked(syntax.1, &[])),
        aside: text(Origin::of(record).place()),
        body: Html::from_iter(body),
        ..Entry::default()
    };
    entry.finish()
}

/// A field that holds Rust.
fn snippet(record: Record<'_>, field: &'static str) -> String {
    record.at(field).text().unwrap_or_default().lines().map(str::trim).collect::<Vec<_>>().join("\n").trim().to_owned()
}

fn immediate(book: &Book<'_, '_>, id: ImmId) -> Html {
    let imm = book.model.imms[id].range;
    let record = book.model.imms.record(id);
    let test = imm.predicate.map_or(Html::default(), |_| leaf("pre", snippet(record, "Predicate")));
    let body = [
        paragraph(&Origin::of(record).comment()),
        titled("Only if", test),
        titled(if imm.is_named_only { "Only these" } else { "Words" }, words(imm)),
        titled("Defined at", book.place(record)),
    ];
    let entry = Entry {
        id: &book.numbered_id("immediate", book.model.imms.record(id), id.0),
        title: text(imm.name),
        gist: text(terms::range(imm)),
        aside: text(Origin::of(record).place()),
        keywords: &imm.names.iter().map(|name| name.1).collect::<Vec<_>>().join(" "),
        body: Html::from_iter(body),
        ..Entry::default()
    };
    entry.finish()
}

pub(super) fn section(book: &Book<'_, '_>) -> Html {
    let model = book.model;
    let immediates = model.imms.ids().filter(|&id| has_entry(model.imms[id].range)).map(|id| immediate(book, id));
    let functions: BTreeSet<_> =
        model.transforms.iter().map(|(id, own)| (own.name, snippet(model.transforms.record(id), "Body"))).collect();
    let function = |(name, body): (&str, String)| row(&book.id("transform", name), text(name), [leaf("code", body)]);
    let relocation = |id| {
        let record = model.relocations.record(id);
        let modifier = record.at("WrittenAs").record().and_then(|modifier| modifier.at("Text").text());
        let cells =
            [text(model.relocations[id].elf_type), element("code", [syntax::marked(modifier.unwrap_or("$x"), &[])])];
        (!record.is_anonymous()).then(|| row(&book.id("relocation", record.name()), text(record.name()), cells))
    };
    let functions = table(["Name", "Of value"], functions.into_iter().map(function));
    let relocations = table(["Relocation", "Number", "Written as"], model.relocations.ids().filter_map(relocation));
    let titled = |title: &str, note, items| group(&book.id("operands", title), title, note, items);
    Html::from_iter([
        titled("Addresses", "An absent part counts as 0.", model.modes.ids().map(|id| address(book, id)).collect()),
        titled("Immediates", "Those that are more than a range.", immediates.collect()),
        titled("Transforms", "Encodings and macros apply these to numbers.", functions),
        titled("Relocations", "", relocations),
    ])
}
