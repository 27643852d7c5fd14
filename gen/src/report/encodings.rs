//! Diagrams of the bits of each instruction.

use super::calls::cases;
use super::html::{Html, element, leaf, text, with};
use super::terms::Speller;
use crate::generate::Finished;
use crate::model::encoding::{Body, Use, Word};
use crate::model::table::EncodingId;
use std::collections::BTreeSet;
use tablesmith_isa::encoding;
use tablesmith_isa::relocation::Bits;
use tablesmith_isa::term::{Condition, Term};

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

/// All the runs of a word, the highest first: those that operands give, and the fixed ones between.
fn with_gaps(mut given: Vec<Field>, size: u8) -> Vec<Field> {
    given.sort_by_key(|field| std::cmp::Reverse(field.lowest));
    let mut all = Vec::new();
    let mut above = 8 * u32::from(size);
    for field in given {
        let end = field.lowest + field.length;
        all.push(Field { lowest: end, length: above.saturating_sub(end), label: None });
        above = field.lowest;
        all.push(field);
    }
    all.push(Field { lowest: 0, length: above, label: None });
    all.retain(|field| field.length > 0);
    all
}

fn cell(Field { lowest, length, label }: Field, fixed: u64) -> Html {
    let digits = || (lowest..lowest + length).rev().map(|bit| if fixed >> bit & 1 == 0 { '0' } else { '1' }).collect();
    let tag = if label.is_some() { "span.field" } else { "span" };
    let style = format!("min-width:{length}em");
    let highest = (lowest + length - 1).to_string();
    with(tag, [("style", &style), ("data-bit", &highest)], [text(label.unwrap_or_else(digits))])
}

impl<'a> Drawing<'_, '_, 'a> {
    /// Adds the run that some bits of a term go to, unless another has any of those bits.
    fn name_bits(&self, term: &Term<'a>, Bits(from, length, to): Bits, fields: &mut Vec<Field>) {
        let bits = if length == 1 { from.to_string() } else { format!("{}:{from}", from + length - 1) };
        let lowest = u32::from(to);
        let length = u32::from(length);
        if fields.iter().all(|field| field.lowest + field.length <= lowest || lowest + length <= field.lowest) {
            fields.push(Field { lowest, length, label: Some(format!("{}[{bits}]", self.speller.term(term))) });
        }
    }

    fn word(&self, word: &Word<'a>, inputs: &[Term<'a>]) -> Html {
        let model = self.speller.model;
        let mut fixed = word.fixed;
        let mut fields = Vec::new();
        for encoding::Field(term, bits) in &word.fields {
            match model.substitute(term, inputs) {
                term if term.is_constant() => fixed |= bits.place(model.constant_bits(&term)),
                term => self.name_bits(&term, *bits, &mut fields),
            }
        }
        for (relocation, term) in &word.fixups {
            let term = model.substitute(term, inputs);
            for &bits in relocation.patch.iter().filter(|_| !term.is_constant()).flat_map(|patch| patch.bits) {
                self.name_bits(&term, bits, &mut fields);
            }
        }
        element("div.word", with_gaps(fields, word.size).into_iter().map(|field| cell(field, fixed)))
    }

    fn used(&mut self, Use(id, terms): &Use<'a>, inputs: &[Term<'a>]) -> Html {
        let model = self.speller.model;
        let inputs: Vec<_> = terms.iter().map(|term| model.substitute(term, inputs)).collect();
        if model.encodings.record(*id).is_anonymous() || model.encodings[*id].weight <= LARGE {
            return self.encoding(*id, &inputs);
        }
        self.shared.insert(*id);
        let arguments: Vec<_> = inputs.iter().map(|term| self.speller.term(term)).collect();
        leaf("div.shared", format!("{}({})", model.encodings.name(*id), arguments.join(", ")))
    }

    fn encoding(&mut self, id: EncodingId, inputs: &[Term<'a>]) -> Html {
        let encoding = &self.speller.model.encodings[id];
        let body = match &encoding.body {
            Body::Word(word) => self.word(word, inputs),
            Body::Concat(pieces) => element("div.row", pieces.iter().map(|piece| self.used(piece, inputs))),
            Body::OneOf(choices) => element("div.choices", choices.iter().map(|choice| self.used(choice, inputs))),
        };
        match encoding.when == Condition::Always {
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
    let mut page = leaf("p", note);
    let mut shared = BTreeSet::new();
    for (id, instruction) in model.instructions.iter() {
        let speller = &Speller { model, names: instruction.operands.iter().map(|operand| &*operand.name).collect() };
        let mut drawing = Drawing { speller, shared: &mut shared };
        let choices = instruction.encodings.iter().map(|choice| drawing.used(choice, &speller.inputs()));
        let body = Html::from_iter([element("div.choices", choices), cases(speller, &instruction.cases)]);
        let syntax = instruction.syntax.last().map_or("a macro", |syntax| syntax.1);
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
