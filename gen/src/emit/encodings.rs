//! Flattened encodings, and relocations.

use super::code::{Code, Struct, atom, call, hex, option, rows, slice, text};
use super::emitter::{Emitter, address, heading};
use super::writer::Writer;
use std::collections::BTreeMap;
use tablesmith_isa::encoding::{Choice, Field, Piece};
use tablesmith_isa::relocation::{Bits, Origin, Patch, Relocation};

fn bits(Bits(from, length, to): Bits) -> Code {
    call("Bits", vec![atom(from), atom(length), atom(to)])
}

pub(super) fn patch(patch: Patch<'_>) -> Code {
    Struct::new("Patch")
        .field("size", atom(patch.size))
        .field("order", atom(format!("ByteOrder::{:?}", patch.order)))
        .field("fixed", hex(patch.fixed))
        .field("bits", slice(patch.bits.iter().copied().map(bits).collect()))
        .end()
}

impl Emitter<'_, '_> {
    pub(super) fn relocation_table(&self, relocation: &Relocation<'_>) -> Code {
        let modifier = relocation.modifier.map(|modifier| atom(format!("{modifier:?}")));
        let kin = || slice(relocation.kin.iter().map(|other| self.relocation(other)).collect());
        Struct::new("Relocation")
            .field("name", text(relocation.name))
            .field("elf_type", atom(relocation.elf_type))
            .field_if(relocation.origin != Origin::Place, "origin", || atom(format!("Origin::{:?}", relocation.origin)))
            .field_if(relocation.bias != 0, "bias", || atom(relocation.bias))
            .field_if(relocation.patch.is_some(), "patch", || option(relocation.patch.map(patch)))
            .field_if(modifier.is_some(), "modifier", || option(modifier))
            .field_if(!relocation.kin.is_empty(), "kin", kin)
            .field_if(relocation.is_plain_distance, "is_plain_distance", || atom(true))
            .field_if(relocation.is_thread_local, "is_thread_local", || atom(true))
            .based_on("PLAIN")
    }

    pub(super) fn relocation(&self, relocation: &Relocation<'_>) -> Code {
        let id = self.ids.relocations[&address(relocation)];
        atom(self.names.relocations.get(id, || relocation.name.to_owned())).after("&relocation::")
    }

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
            Piece::Relocate(relocation, operand) => call("Relocate", vec![self.relocation(relocation), atom(operand)]),
            Piece::Ignore(bits) => call("Ignore", vec![hex(bits)]),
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
            out.item(&format!("pub static {name}: Relocation"), &self.relocation_table(self.model.relocations[id]));
        }
        out.close();
    }
}
