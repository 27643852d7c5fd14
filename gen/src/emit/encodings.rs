//! Flattened encodings, and relocations.

use super::code::{Code, Struct, atom, call, hex, option, rows, slice, text};
use super::emitter::{Emitter, address, heading};
use super::writer::Writer;
use std::collections::BTreeMap;
use tablesmith_isa::encoding::{Choice, Field, Piece};
use tablesmith_isa::relocation::{Bits, Patch, Relocation};

fn bits(Bits(from, length, to): Bits) -> Code {
    call("Bits", vec![atom(from), atom(length), atom(to)])
}

pub(super) fn relocation_table(relocation: &Relocation<'_>) -> Code {
    let patch = |patch: Patch<'_>| {
        Struct::new("Patch")
            .field("size", atom(patch.size))
            .field("order", atom(format!("ByteOrder::{:?}", patch.order)))
            .field("fixed", hex(patch.fixed))
            .field("bits", slice(patch.bits.iter().copied().map(bits).collect()))
            .end()
    };
    Struct::new("Relocation")
        .field("name", text(relocation.name))
        .field("elf_type", atom(relocation.elf_type))
        .field("origin", atom(format!("Origin::{:?}", relocation.origin)))
        .field("bias", atom(relocation.bias))
        .field("patch", option(relocation.patch.map(patch)))
        .end()
}

impl Emitter<'_, '_> {
    pub(super) fn pieces(&self, pieces: &[Piece<'_>]) -> Code {
        slice(pieces.iter().map(|piece| self.piece(piece)).collect())
    }

    fn piece(&self, piece: &Piece<'_>) -> Code {
        match *piece {
            Piece::Word(size, fixed, fields) => {
                let field = |Field(term, own): &Field<'_>| call("Field", vec![self.term(term), bits(*own)]);
                let fixed = atom(format!("{fixed:#0digits$x}", digits = "0x".len() + 2 * usize::from(size)));
                call("Word", vec![atom(size), fixed, slice(fields.iter().map(field).collect())])
            }
            Piece::Relocate(relocation, operand) => {
                let id = self.ids.relocations[&address(relocation)];
                let name = self.names.relocations.get(id, || relocation.name.to_owned());
                call("Relocate", vec![atom(name).after("&relocation::"), atom(operand)])
            }
            Piece::OneOf(choices) => match self.ids.shared.get(&address(choices)).filter(|_| !choices.is_empty()) {
                Some(&id) => {
                    let name = self.names.encodings.get(id, || self.model.encodings.name(id.0).to_owned());
                    call("OneOf", vec![atom(name).after("encoding::")])
                }
                None => call("OneOf", vec![self.choices(choices)]),
            },
        }
    }

    fn choices(&self, choices: &[Choice<'_>]) -> Code {
        let choice = |Choice(need, when, pieces): &Choice<'_>| {
            call("Choice", vec![atom(format!("{need:?}")), self.condition(when), self.pieces(pieces)])
        };
        rows(choices.iter().map(choice).collect())
    }

    /// The named choices that instructions use, and those that these use.
    pub(super) fn shared_encodings(&self, out: &mut Writer) {
        let shared = self.model.shared.borrow();
        let mut written = BTreeMap::new();
        while let used = self.names.encodings.used()
            && used.len() > written.len()
        {
            for (id @ (encoding, index), name) in used {
                written.entry(id).or_insert_with(|| (name, self.choices(shared[&encoding][index].choices)));
            }
        }
        out.open_module("encoding", "The choices that instructions share, once for each order of their operands.");
        for ((encoding, index), (name, choices)) in written {
            let parameters = self.model.encodings[encoding].parameters.iter().zip(&shared[&encoding][index].inputs);
            let given: Vec<_> =
                parameters.map(|(name, term)| format!(", `${name}` as `{}`", self.term(term))).collect();
            out.doc(&format!("{}{}", heading(self.model.encodings.record(encoding)), given.concat()));
            out.item(&format!("pub static {name}: &[Choice]"), &choices);
        }
        out.close();
    }

    pub(super) fn relocations(&self, out: &mut Writer) {
        out.open_module("relocation", "The fields that labels and symbols fill in.");
        for (id, name) in self.names.relocations.used() {
            out.doc(&heading(self.model.relocations.record(id)));
            out.item(&format!("pub static {name}: Relocation"), &relocation_table(self.model.relocations[id]));
        }
        out.close();
    }
}
