//! What the linker and the JIT read.

use super::code::{Code, Struct, atom, call, hex, option, rows, slice, text, texts, tuple};
use super::emitter::{Emitter, heading};
use super::encodings::patch;
use super::writer::Writer;
use tablesmith_isa::linking::{Action, Fill, Linking, Number, Rewrite, Rule, Slot};

fn number(value: &Number<'_>) -> Code {
    let inner = |inner| number(inner).reference();
    match *value {
        Number::Entry(held) => call("Entry", vec![inner(held)]),
        Number::Apply(op, bits, operands) => {
            call("Apply", vec![atom(format!("Op::{op:?}")), atom(bits), slice(operands.iter().map(number).collect())])
        }
        Number::Slice(whole, low, bits) => call("Slice", vec![inner(whole), atom(low), atom(bits)]),
        Number::Join(high, low) => call("Join", vec![inner(high), inner(low)]),
        _ => atom(format!("{value:?}")),
    }
}

fn slot(slot: &Slot<'_>) -> Code {
    Struct::new("Slot")
        .field_if(slot.offset != 0, "offset", || atom(slot.offset))
        .field("patch", patch(slot.patch))
        .field_if(slot.bias != 0, "bias", || atom(slot.bias))
        .field_if(slot.test != (0, 0), "test", || tuple(vec![hex(slot.test.0), hex(slot.test.1)]))
        .based_on("PLAIN")
}

fn fill(fill: &Fill<'_>) -> Code {
    let plain = Fill::PLAIN;
    Struct::new("Fill")
        .field_if(fill.refers != plain.refers, "refers", || number(&fill.refers))
        .field_if(fill.number != plain.number, "number", || number(&fill.number))
        .field_if(!fill.slots.is_empty(), "slots", || rows(fill.slots.iter().map(slot).collect()))
        .field_if(fill.is_leb128, "is_leb128", || atom(true))
        .field_if(fill.range != plain.range, "range", || atom(format!("Range::{:?}", fill.range)))
        .field_if(fill.update != plain.update, "update", || atom(format!("Update::{:?}", fill.update)))
        .field_if(fill.multiple != plain.multiple, "multiple", || atom(fill.multiple))
        .field_if(fill.has_partner, "has_partner", || atom(true))
        .field_if(fill.if_absent.is_some(), "if_absent", || option(fill.if_absent.map(atom)))
        .field_if(!fill.first_words.is_empty(), "first_words", || slice(fill.first_words.iter().map(atom).collect()))
        .based_on("PLAIN")
}

fn rewrite(rewrite: &Rewrite<'_>) -> Code {
    Struct::new("Rewrite")
        .field("lines", texts(rewrite.lines))
        .field("replaced", slice(rewrite.replaced.iter().map(|byte| option(byte.map(hex))).collect()))
        .field("before", atom(rewrite.before))
        .field("bias", atom(rewrite.bias))
        .end()
}

fn rule(&Rule(elf_type, action): &Rule<'_>) -> Code {
    let action = match action {
        Action::Nothing => atom("Action::Nothing"),
        Action::Align => atom("Action::Align"),
        Action::Rewrite(own) => call("Action::Rewrite", vec![rewrite(own).reference()]),
        Action::Fill(own) => call("Action::Fill", vec![fill(own).reference()]),
    };
    call("Rule", vec![atom(elf_type), action])
}

impl Emitter<'_, '_> {
    /// The module `linked`.
    pub(super) fn linker_tables(&self, linking: &Linking<'_>, out: &mut Writer) {
        let provided = |&(name, section, offset): &_| tuple(vec![text(name), text(section), atom(offset)]);
        let table = Struct::tall("Linking")
            .field("page_size", hex(linking.page_size))
            .field("image_base", hex(linking.image_base))
            .field("thread_locals", atom(format!("ThreadLocals::{:?}", linking.thread_locals)))
            .field("abi_flags", hex(linking.abi_flags))
            .field("resolves", option(linking.resolves.map(atom)))
            .field("stub", texts(linking.stub))
            .field("provided", rows(linking.provided.iter().map(provided).collect()))
            .field("rules", atom("RULES"));
        let relocations = &self.model.relocations;
        let entry = |each: &Rule<'_>| {
            let same = relocations.iter().filter(|(_, relocation)| relocation.elf_type == each.0);
            let named = same.map(|(id, _)| relocations.record(id)).min_by_key(|record| record.is_anonymous());
            (named.map(heading).unwrap_or_default(), rule(each))
        };
        out.gap();
        out.doc("What the linker and the JIT read.");
        out.open("mod linked");
        out.line("use super::linking::{Number::*, *};");
        out.line("use super::{Bits, ByteOrder, Op, Patch};");
        out.item("pub static LINKING: Linking", &table.end());
        out.doc("What it does for each ELF type.");
        out.table("static RULES: &[Rule]", &linking.rules.iter().map(entry).collect::<Vec<_>>());
        out.close();
    }
}
