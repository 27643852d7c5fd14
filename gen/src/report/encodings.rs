//! Diagrams of the bits of each instruction.

use super::calls::cases;
use super::html::{Html, element, leaf, text, with};
use super::terms::Speller;
use crate::generate::Finished;
use crate::model::encoding::{Body, Use, Word};
use crate::model::table::{EncodingId, RelocationId};
use crate::model::terms::Term;
use std::collections::BTreeSet;

/// A named encoding with more pieces than this is drawn once, and referred to.
const LARGE: usize = 3;

/// A run of a word's bits.
struct Field {
    lowest: u32,
    length: u32,
    /// `None` for fixed bits.
    label: Option<String>,
}

struct Drawing<'d, 's, 'a> {
    speller: &'d Speller<'s, 'a>,
    /// The shared encodings that have been referred to.
    shared: &'d mut BTreeSet<EncodingId>,
}

impl Drawing<'_, '_, '_> {
    fn word(&self, word: &Word<Term>, fixups: &[(RelocationId, Term)], inputs: &[Term]) -> Html {
        let (model, mut fixed, mut fields) = (self.speller.model, word.fixed, Vec::new());
        let mut name = |term: &Term, from: u32, length: u32, lowest: u32| {
            let bits = if length == 1 { from.to_string() } else { format!("{}:{from}", from + length - 1) };
            let is_free = |field: &Field| field.lowest + field.length <= lowest || lowest + length <= field.lowest;
            let label = Some(format!("{}[{bits}]", self.speller.term(term)));
            fields.extend(fields.iter().all(is_free).then_some(Field { lowest, length, label }));
        };
        for slice in &word.slices {
            match model.substitute(&slice.source, inputs) {
                term if term.is_constant() => fixed |= slice.place(model.number(model.evaluate(&term, &[]))),
                term => name(&term, slice.from, slice.length, slice.to),
            }
        }
        for (relocation, term) in fixups {
            let slices = model.relocations[*relocation].bits.iter().flat_map(|bits| &bits.slices);
            let term = model.substitute(term, inputs);
            slices.filter(|_| !term.is_constant()).for_each(|slice| name(&term, slice.from, slice.length, slice.to));
        }
        fields.sort_by_key(|field| std::cmp::Reverse(field.lowest));
        let (mut all, mut above) = (Vec::new(), 8 * word.size as u32);
        for field in fields.into_iter().chain([Field { lowest: 0, length: 0, label: None }]) {
            let (end, lowest) = (field.lowest + field.length, field.lowest);
            all.extend([Field { lowest: end, length: above.saturating_sub(end), label: None }, field]);
            above = lowest;
        }
        let cell = |Field { lowest, length, label }| {
            let digits =
                || (lowest..lowest + length).rev().map(|bit| if fixed >> bit & 1 == 0 { '0' } else { '1' }).collect();
            let tag = if label.is_some() { "span.field" } else { "span" };
            let (style, highest) = (format!("min-width:{length}em"), (lowest + length - 1).to_string());
            with(tag, [("style", &style), ("data-bit", &highest)], [text(label.unwrap_or_else(digits))])
        };
        element("div.word", all.into_iter().filter(|field| field.length > 0).map(cell))
    }

    fn used(&mut self, Use(id, terms): &Use, inputs: &[Term]) -> Html {
        let model = self.speller.model;
        let inputs: Vec<_> = terms.iter().map(|term| model.substitute(term, inputs)).collect();
        if model.encodings.record(*id).is_anonymous() || model.encodings[*id].weight <= LARGE {
            return self.encoding(*id, &inputs);
        }
        self.shared.insert(*id);
        let arguments: Vec<_> = inputs.iter().map(|term| self.speller.term(term)).collect();
        leaf("div.shared", format!("{}({})", model.encodings.name(*id), arguments.join(", ")))
    }

    fn encoding(&mut self, id: EncodingId, inputs: &[Term]) -> Html {
        let encoding = &self.speller.model.encodings[id];
        let body = match &encoding.body {
            Body::Word(word, fixups) => self.word(word, fixups, inputs),
            Body::Concat(pieces) => element("div.row", pieces.iter().map(|piece| self.used(piece, inputs))),
            Body::OneOf(choices) => element("div.choices", choices.iter().map(|choice| self.used(choice, inputs))),
        };
        match encoding.when.is_trivial() {
            true => body,
            false => {
                element("div", [leaf("small", format!("if {}", self.speller.condition(&encoding.when, inputs))), body])
            }
        }
    }
}

fn entry(name: &str, subtitle: &str, source: String, body: Html) -> Html {
    let summary =
        element("summary", [leaf("b", name), text(" "), leaf("code", subtitle), text(" "), leaf("small", source)]);
    element("details.item", [summary, element("div.wide", [body])])
}

pub(super) fn section(&Finished { model, .. }: &Finished<'_, '_>) -> Html {
    let note = "The first alternative whose condition holds is taken. A word has its highest bit on the left.";
    let (mut page, mut shared) = (leaf("p", note), BTreeSet::new());
    for (id, instruction) in model.instructions.iter() {
        let speller = &Speller { model, names: instruction.operands.iter().map(|operand| &*operand.name).collect() };
        let mut drawing = Drawing { speller, shared: &mut shared };
        let choices = instruction.encodings.iter().map(|choice| drawing.used(choice, &speller.inputs()));
        let body = Html::from_iter([element("div.choices", choices), cases(speller, &instruction.cases)]);
        let syntax = instruction.syntax.last().map_or("a macro", |syntax| syntax.text);
        page += entry(model.instructions.name(id), syntax, model.instructions.record(id).source(), body);
    }
    // An encoding names only earlier ones.
    while let Some(id) = shared.pop_last() {
        let speller = &Speller { model, names: model.encodings[id].parameters.clone() };
        let body = Drawing { speller, shared: &mut shared }.encoding(id, &speller.inputs());
        page += entry(model.encodings.name(id), "shared", model.encodings.record(id).source(), body);
    }
    page
}
