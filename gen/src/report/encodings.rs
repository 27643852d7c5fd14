//! Diagrams of encodings, as the encoder runs them, and the large ones that instructions share.

use super::book::Book;
use super::diagram::{self, Run, ones, runs};
use super::html::{Entry, Html, element, group, leaf, link, paragraph, row, table, text, titled};
use super::origin::Origin;
use super::terms::Speller;
use crate::model::encoding::{Body, Use};
use crate::model::table::EncodingId;
use rustc_hash::FxHashMap;
use tablesmith_isa::encoding::{Choice, Field, Need, Piece};
use tablesmith_isa::relocation::Bits;
use tablesmith_isa::term::{Condition, Term};

/// A named choice with more words than this is drawn once, and referred to.
const LARGE: usize = 6;

/// The large choices, by the address of each flattening, with the terms that it was made for.
pub(super) struct Shared<'a>(FxHashMap<*const Choice<'a>, (EncodingId, Vec<Term<'a>>)>);

fn is_large(book: &Book<'_, '_>, id: EncodingId) -> bool {
    let encodings = &book.model.encodings;
    let is_choice = matches!(encodings[id].body, Body::OneOf(_));
    is_choice && encodings[id].weight > LARGE && !encodings.record(id).is_anonymous()
}

fn id_of(book: &Book<'_, '_>, id: EncodingId) -> String {
    book.numbered_id("encoding", book.model.encodings.record(id), id.0)
}

impl<'a> Shared<'a> {
    pub fn of(book: &Book<'_, 'a>) -> Self {
        let mut found = FxHashMap::default();
        for (&id, all) in book.model.shared.borrow().iter().filter(|(id, _)| is_large(book, **id)) {
            found.extend(all.iter().map(|each| (each.choices.as_ptr(), (id, each.inputs.clone()))));
        }
        Self(found)
    }
}

pub(super) struct Drawing<'d, 'a> {
    pub book: &'d Book<'d, 'a>,
    pub shared: &'d Shared<'a>,
    pub speller: &'d Speller<'d, 'a>,
}

impl<'a> Drawing<'_, 'a> {
    /// A term that lies whole in one run needs no numbers for its bits.
    fn word(&self, size: u8, fixed: u64, fields: &[Field<'a>], ignored: u64) -> Html {
        let mut given = Vec::new();
        let mut taken = 0;
        for Field(term, Bits(from, length, to)) in fields {
            let lowest = u32::from(*to);
            let length = u32::from(*length);
            // A relocation fills in the same bits as its operand's field.
            if taken & ones(lowest, length) != 0 {
                continue;
            }
            taken |= ones(lowest, length);
            let is_whole = *from == 0 && fields.iter().all(|other| other.0 != *term || other.1.0 == 0);
            let bits = if is_whole { String::new() } else { format!("[{}]", diagram::span((*from).into(), length)) };
            given.push(Run { lowest, length, tag: "span.field", label: self.speller.term(term) + &bits });
        }
        let unread = |(lowest, length)| Run { lowest, length, tag: "span.any", label: "–".repeat(length as usize) };
        let bits = 8 * u32::from(size);
        given.extend(runs(u128::from(ignored) & ones(0, bits) & !taken).into_iter().map(unread));
        diagram::word(bits, fixed.into(), given)
    }

    fn row(&self, pieces: &[Piece<'a>]) -> Html {
        let mut drawn = Vec::new();
        let mut ignored = 0;
        let mut patched = Vec::new();
        for piece in pieces {
            match *piece {
                Piece::Ignore(bits) => ignored |= bits,
                Piece::Relocate(relocation, operand) => {
                    let all_bits = relocation.patch.iter().flat_map(|patch| patch.bits);
                    patched.extend(all_bits.map(|&bits| Field(Term::Input(operand), bits)));
                }
                Piece::Word(size, fixed, fields) => {
                    // A relocation may reach past its word.
                    patched.retain(|Field(_, Bits(_, length, to))| to + length <= 8 * size);
                    let fields = [fields, &std::mem::take(&mut patched)].concat();
                    drawn.push(self.word(size, fixed, &fields, std::mem::take(&mut ignored)));
                }
                Piece::OneOf(choices) => drawn.push(self.reference(choices).unwrap_or_else(|| self.choices(choices))),
            }
        }
        element("div.row", drawn)
    }

    fn reference(&self, choices: &[Choice<'a>]) -> Option<Html> {
        let (id, inputs) = self.shared.0.get(&choices.as_ptr())?;
        let encodings = &self.book.model.encodings;
        let given = encodings[*id].parameters.iter().zip(inputs.iter().map(|term| self.speller.term(term)));
        let given: Vec<_> =
            given.filter(|(name, term)| **name != term).map(|(name, term)| format!("{name} = {term}")).collect();
        let given = if given.is_empty() { String::new() } else { format!(" ({})", given.join(", ")) };
        Some(element("div.shared", [link(&id_of(self.book, *id), text(encodings.name(*id))), text(given)]))
    }

    fn choices(&self, choices: &[Choice<'a>]) -> Html {
        let choice = |(index, Choice(need, when, pieces)): (usize, &Choice<'a>)| {
            let mut words = match when {
                Condition::Always if pieces.is_empty() && index > 0 => return Html::default(),
                Condition::Always if index > 0 && index + 1 == choices.len() => "otherwise".to_owned(),
                Condition::Always => String::new(),
                _ => format!("if {}", self.speller.condition(when)),
            };
            if pieces.is_empty() {
                words += ": nothing";
            } else if *need == Need::Borrowed {
                words += if words.is_empty() { "as another instruction" } else { ", as another instruction" };
            }
            element("div", [leaf("small", words), self.row(pieces)])
        };
        element("div.choices", choices.iter().enumerate().map(choice))
    }

    pub fn encoding(&self, pieces: &[Piece<'a>]) -> Html {
        element("div.wide", [self.row(pieces)])
    }
}

pub(super) fn section<'a>(book: &Book<'_, 'a>) -> Html {
    let model = book.model;
    let large: Vec<_> = model.encodings.ids().filter(|&id| is_large(book, id)).collect();
    let flatten = |&id: &EncodingId| {
        let count = model.encodings[id].parameters.len();
        model.flatten(&[Use(id, (0..count as u8).map(Term::Input).collect())], count)
    };
    let flattened: Vec<_> = large.iter().map(flatten).collect();
    let shared = Shared::of(book);
    let prefixes = book.machine.language.prefixes.iter().map(|prefix| {
        let name = prefix.words.first().copied().unwrap_or_default();
        row(&book.id("prefix", name), text(format!("0x{:02X}", prefix.byte)), [text(prefix.words.join(", "))])
    });
    let prefixes = table(["Byte", "Written as"], prefixes);
    let entry = |(id, pieces): (EncodingId, &[Piece<'a>])| {
        let record = model.encodings.record(id);
        let speller = &Speller { model, names: model.encodings[id].parameters.clone() };
        let drawing = Drawing { book, shared: &shared, speller };
        let drawn = match pieces {
            [Piece::OneOf(choices)] => element("div.wide", [drawing.choices(choices)]),
            _ => drawing.encoding(pieces),
        };
        let entry = Entry {
            id: &id_of(book, id),
            title: text(record.name()),
            gist: text(speller.names.join(", ")),
            aside: text(Origin::of(record).place()),
            body: Html::from_iter([
                paragraph(&Origin::of(record).comment()),
                drawn,
                titled("Defined at", book.place(record)),
            ]),
            ..Entry::default()
        };
        entry.finish()
    };
    let entries = large.into_iter().zip(flattened).map(entry).collect();
    let note = "Each instruction shows its own encodings, which may lead here.";
    Html::from_iter([
        group(&book.section_id("encodings-shared"), "Shared parts", note, entries),
        group(&book.section_id("encodings-prefixes"), "Prefixes", "", prefixes),
    ])
}
