//! The facts about a target as a whole, and how to read the rest.

use super::book::Book;
use super::html::{Html, element, group, leaf, link, paragraph, prose, text};
use super::pseudocode::NOTATION;
use super::{instructions, proofs};
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::types::Type;

fn endian(order: ByteOrder) -> &'static str {
    if order == ByteOrder::Little { "little-endian" } else { "big-endian" }
}

fn facts(book: &Book<'_, '_>) -> Html {
    let Book { model, machine, .. } = *book;
    let field = |name| model.target.at(name).text().map_or(Html::default(), |value| leaf("code", value));
    let real: Vec<_> = instructions::listed(book).filter(|&opcode| !model.instructions[opcode].is_macro()).collect();
    let stated = real.iter().filter(|opcode| book.meanings.instructions.contains_key(opcode)).count();
    let macros = instructions::listed(book).count() - real.len();
    let counts = format!("{}, of which {stated} say what they do; {macros} macros and pseudo-instructions", real.len());
    let bytes = |count: u32| format!("{count} byte{}", if count == 1 { "" } else { "s" });
    let alignment = bytes(machine.object.instruction_alignment);
    let bundles = machine.language.bundling.map(|bundling| {
        prose(&format!("up to {} words, between `{}` and `{}`", bundling.most_words, bundling.open, bundling.close))
    });
    let rows = [
        ("Instructions", link(&book.section_id("Instructions"), text(counts))),
        ("Code", text(format!("{}, aligned to {alignment}", endian(model.instruction_order)))),
        ("Bundles", bundles.unwrap_or_default()),
        ("Data", text(format!("{}, with addresses of {} bits", endian(model.data_order), model.pointer.bits()))),
        ("Types in registers", text(model.legal.iter().map(Type::name).collect::<Vec<_>>().join(", "))),
        ("Stack", text(format!("aligned to {}", bytes(model.frame.alignment)))),
        ("Triple", field("Triple")),
        ("Data layout", field("DataLayout")),
        ("ELF machine", text(machine.object.machine)),
        ("Claims", proofs::tally(book)),
    ];
    let row = |(name, value): (&str, Html)| element("tr", [leaf("th", name), element("td", [value])]);
    element("table.facts", rows.into_iter().filter(|row| !row.1.is_empty()).map(row))
}

pub(super) fn section(book: &Book<'_, '_>) -> Html {
    let description = book.model.target.at("Description").text().unwrap_or_default();
    let mark = |(mark, meaning)| element("tr", [leaf("th", mark), element("td", [prose(meaning)])]);
    let encodings = paragraph(
        "In an encoding, a word has its highest bit on the left, and words follow each other from the left. Of several \
         alternatives, the first whose condition holds is written. A dash is a bit that the processor does not look \
         at. A label is encoded as its distance, and in a meaning it is its address.",
    );
    let meanings = element("table.terms.notation", NOTATION.map(mark));
    let notation = Html::from_iter([encodings, meanings]);
    Html::from_iter([
        leaf("p.lead", description),
        facts(book),
        group(&book.section_id("notation"), "How to read an instruction", "", notation),
    ])
}
