//! What only the assembler and the disassembler read.

use super::code::{Code, Struct, atom, call, hex, option, rows, slice, text, texts, tuple};
use super::emitter::{Emitter, heading};
use super::writer::Writer;
use tablesmith_isa::language::{DataRelocation, Dialect, Directive, Language, Listing, Modifier, Prefix};
use tablesmith_isa::reading::{Prefixes, Reading, Settings};

fn shown(value: impl std::fmt::Debug) -> Code {
    atom(format!("{value:?}"))
}

fn each<T>(items: &[T], code: impl Fn(&T) -> Code) -> Code {
    rows(items.iter().map(code).collect())
}

fn directive(Directive(pattern, meaning): &Directive<'_>) -> Code {
    call("Directive", vec![text(pattern), shown(meaning).after("Meaning::")])
}

fn prefix(prefix: &Prefix<'_>) -> Code {
    Struct::new("Prefix")
        .field("byte", hex(prefix.byte))
        .field("words", texts(prefix.words))
        .field("before_address", text(prefix.before_address))
        .field("address_width", atom(prefix.address_width))
        .field("is_in_encodings", atom(prefix.is_in_encodings))
        .field("stands_alone", atom(prefix.stands_alone))
        .field("not_after", slice(prefix.not_after.iter().map(|&byte| hex(byte)).collect()))
        .end()
}

fn dialect(dialect: Dialect<'_>) -> Code {
    Struct::new("Dialect")
        .field("setting", shown(dialect.setting))
        .field("reverses_operands", atom(dialect.reverses_operands))
        .field("dropped_marks", text(dialect.dropped_marks))
        .field("accesses", texts(dialect.accesses))
        .field("symbol_word", text(dialect.symbol_word))
        .end()
}

fn listing(listing: Listing<'_>) -> Code {
    Struct::new("Listing")
        .field("format", text(listing.format))
        .field("unit", atom(listing.unit))
        .field("column", atom(listing.column))
        .field("comment", text(listing.comment))
        .field("here", text(listing.here))
        .field("first_stub", atom(listing.first_stub))
        .field("stub_size", atom(listing.stub_size))
        .end()
}

impl Emitter<'_, '_> {
    /// The module `assembly`, given the entries of the instructions that the compiler never uses.
    pub(super) fn language(&self, instructions: &[(String, Code)], out: &mut Writer) {
        out.gap();
        if self.forms_bundles() {
            out.comment("The assembly language, which has the bundles that the compiler forms.");
            out.open("mod assembly");
        } else {
            out.comment("The assembly language. A build without the assembler leaves it out.");
            out.open("assembly! { mod assembly");
        }
        out.line("use super::*;");
        out.doc(&heading(self.described.language));
        out.item("pub static LANGUAGE: Language", &self.language_table(self.described.machine.language));
        out.doc("The instructions that the compiler never uses. Their opcodes follow the others'.");
        out.table("static INSTRUCTIONS: &[Instruction]", instructions);
        out.close_with(if self.forms_bundles() { "}" } else { "}}" });
        self.linker_tables(self.described.machine.language.linking, out);
    }

    fn language_table(&self, language: &Language<'_>) -> Code {
        let members =
            self.model.classes.ids().map(|class| atom(format!("CLASSES[{}.0 as usize].members", self.class(class))));
        let also = |&(class, width, registers): &_| tuple(vec![self.class(class), atom(width), self.regs(registers)]);
        let modifier = |modifier: &Modifier<'_>| {
            Struct::new("Modifier")
                .field("before", text(modifier.before))
                .field("after", text(modifier.after))
                .field("of_number", option(modifier.of_number.map(|transform| self.transform(transform).reference())))
                .end()
        };
        let data = |data: &DataRelocation<'_>| {
            Struct::new("DataRelocation")
                .field("size", atom(data.size))
                .field("is_relative", atom(data.is_relative))
                .field("relocation", self.relocation_table(data.relocation).reference())
                .end()
        };
        let at_entry = Struct::new("AtEntry")
            .field("stack_pointer", atom(language.at_entry.stack_pointer))
            .field("return_address", atom(language.at_entry.return_address))
            .field("is_pushed", atom(language.at_entry.is_pushed));
        Struct::tall("Language")
            .field("instructions", atom("INSTRUCTIONS"))
            .field("classes", slice(members.collect()))
            .field("also", each(language.also, also))
            .field("comments", texts(language.comments))
            .field("separator", text(language.separator))
            .field("optional_marks", text(language.optional_marks))
            .field("numbers_are_distances", atom(language.numbers_are_distances))
            .field("shifts_keep_sign", atom(language.shifts_keep_sign))
            .field("modifiers", each(language.modifiers, modifier))
            .field("relocations", slice(language.relocations.iter().map(|each| self.relocation(each)).collect()))
            .field("data", each(language.data, data))
            .field("padding", slice(language.padding.iter().map(|&nop| self.opcode(nop)).collect()))
            .field("directives", each(language.directives, directive))
            .field("prefixes", each(language.prefixes, prefix))
            .field("long_forms", shown(language.long_forms))
            .field("dialect", option(language.dialect.map(dialect)))
            .field("bundling", option(language.bundling.map(|bundling| self.bundling(bundling).reference())))
            .field("at_entry", at_entry.end())
            .field("listing", listing(language.listing))
            .field("linking", atom("&linked::LINKING"))
            .end()
    }

    /// How an instruction is read, unless that is in the plain way.
    pub(super) fn reading(&self, reading: &Reading<'_>) -> Option<Code> {
        let other_encodings = || each(reading.other_encodings, |pieces| self.pieces(pieces));
        let code = Struct::new("Reading")
            .field_if(!reading.decodes, "decodes", || atom(false))
            .field_if(!reading.parses, "parses", || atom(false))
            .field_if(reading.is_opaque, "is_opaque", || atom(true))
            .field_if(reading.preference != 0, "preference", || atom(reading.preference))
            .field_if(!reading.spellings.is_empty(), "spellings", || self.syntax(reading.spellings))
            .field_if(!reading.mnemonics.is_empty(), "mnemonics", || texts(reading.mnemonics))
            .field_if(!reading.in_dialect.is_empty(), "in_dialect", || self.syntax(reading.in_dialect))
            .field_if(!reading.access.is_empty(), "access", || text(reading.access))
            .field_if(!reading.other_encodings.is_empty(), "other_encodings", other_encodings)
            .field_if(reading.prefixes != Prefixes::NONE, "prefixes", || shown(reading.prefixes))
            .field_if(reading.under != Settings::NONE, "under", || shown(reading.under))
            .field_if(reading.not_under != Settings::NONE, "not_under", || shown(reading.not_under))
            .field_if(!reading.membership.is_plain(), "membership", || self.membership(reading.membership).reference())
            .field_if(reading.pooled != 0, "pooled", || atom(reading.pooled));
        (!code.is_empty()).then(|| code.based_on("PLAIN").reference())
    }
}
