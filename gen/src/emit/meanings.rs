//! What instructions do, for the tools that run them. A build without those leaves it out.

use super::code::{Code, Struct, atom, hex, option, paragraph, rows, slice, text, tuple};
use super::emitter::{Emitter, heading};
use super::writer::Writer;
use crate::model::host::Hosting;
use crate::model::meanings::{Meanings, Relocated, State};
use crate::model::probes::{Probing, StateAt, StateWord, Unprobed};
use rustc_hash::FxHashMap;
use tablesmith_isa::meaning::{Action, Effect, Location, Meaning, Source};
use tablesmith_isa::template::Opcode;

/// How a relocation makes its operand from its symbol, if it needs to know nothing but that and its own place.
fn filling(Relocated { refers, fills, .. }: &Relocated) -> Option<Meaning> {
    let symbol = Location::Operand(0);
    let is_plain =
        |source: &Source| matches!(source, Source::Read(Location::Operand(_) | Location::Counter) | Source::Next);
    let is_direct = refers.meaning.sources == [Source::Read(symbol)] && {
        let mut meaning = refers.meaning.clone();
        let address = meaning.input(Source::Read(symbol), i64::BITS);
        refers.value == meaning.formula.slice(address, 0, meaning.formula.bits(refers.value))
    };
    let mut meaning = fills.meaning.clone();
    let guard = meaning.formula.truth(true);
    meaning.effects.push(Effect { guard, action: Action::Set(symbol, fills.value) });
    (is_direct && meaning.sources.iter().all(is_plain)).then_some(meaning)
}

fn literal(lines: Vec<String>) -> Code {
    paragraph("Text", lines)
}

impl<'a> Emitter<'_, 'a> {
    pub(super) fn meanings(
        &self,
        meanings: &Meanings<'a>,
        probing: &Probing<'a>,
        hosting: &Hosting<'a>,
        out: &mut Writer,
    ) {
        let model = self.model;
        let state = |(id, state): (_, &State)| {
            Struct::new("State")
                .field("name", text(meanings.states.name(id)))
                .field("bits", atom(state.bits))
                .field("usual", option(state.usual.map(atom)))
                .end()
        };
        // A wider register is in no meaning.
        let bits = model.registers.ids().map(|reg| atom(model.register_bits(reg).min(u8::MAX.into())));
        let table = Struct::tall("Meanings")
            .field("register_bits", slice(bits.collect()))
            .field("states", rows(meanings.states.iter().map(state).collect()))
            .field("instructions", atom("DOES"))
            .field("fills", atom("FILLS"))
            .field("words", rows(probing.words.iter().map(|word| self.state_word(word)).collect()))
            .field("unprobed", atom("UNPROBED"))
            .field("host", option(hosting.host.as_ref().map(|_| atom("&HOST"))))
            .field("shown", rows(hosting.shown.iter().map(|shown| self.shown(shown)).collect()));
        out.gap();
        out.comment("What instructions do. A build without the tools that run them leaves it out.");
        out.open("meanings! { mod meant");
        out.line("use super::{meanings::*, *};");
        out.item("pub static MEANINGS: Meanings", &table.end());
        out.doc("Each meaning, after the opcodes that have it. `$n` is operand n, and `:n` gives a value n bits.");
        out.table("static DOES: &[(&[u16], Text)]", &self.does(meanings));
        out.doc("The number that a relocation makes of the address of its symbol.");
        out.table("static FILLS: &[(&Relocation, Text)]", &self.fills(meanings));
        let unprobed: Vec<_> = probing.unprobed.iter().map(|each| self.unprobed(meanings, each)).collect();
        out.table("static UNPROBED: &[Unprobed]", &unprobed);
        if let Some(host) = &hosting.host {
            out.item("static HOST: Host", &self.host(host));
        }
        out.close_with("}}");
    }

    fn lines(&self, meanings: &Meanings<'a>, meaning: &Meaning) -> Vec<String> {
        meaning.lines(&|location| match location {
            Location::Register(reg) => self.model.registers.name(reg),
            Location::State(state) => meanings.states.name(state),
            _ => "",
        })
    }

    /// Instructions that do the same share an entry.
    fn does(&self, meanings: &Meanings<'a>) -> Vec<(String, Code)> {
        let instructions = &self.model.instructions;
        let mut numbers = FxHashMap::default();
        let mut groups = Vec::<(Vec<Opcode>, Vec<String>)>::new();
        for opcode in instructions.ids() {
            let Some(meaning) = meanings.instructions.get(&opcode) else { continue };
            let number = *numbers.entry(self.lines(meanings, meaning)).or_insert_with_key(|lines| {
                groups.push((Vec::new(), lines.clone()));
                groups.len() - 1
            });
            groups[number].0.push(opcode);
        }
        let entry = |(opcodes, lines): (Vec<Opcode>, _)| {
            let others = opcodes[1..].iter().map(|&other| format!(", `{}`", instructions.record(other).kind_name()));
            let comment = heading(instructions.record(opcodes[0])) + &others.collect::<String>();
            (comment, tuple(vec![slice(opcodes.iter().map(|opcode| atom(opcode.0)).collect()), literal(lines)]))
        };
        groups.into_iter().map(entry).collect()
    }

    fn fills(&self, meanings: &Meanings<'a>) -> Vec<(String, Code)> {
        let relocations = &self.model.relocations;
        let used = self.names.relocations.used();
        let mut entries = Vec::new();
        for ((id, relocation), relocated) in relocations.iter().zip(&meanings.relocations) {
            let is_used = used.iter().any(|each| each.0 == id);
            if let Some(meaning) = relocated.as_ref().filter(|_| is_used).and_then(filling) {
                let entry = tuple(vec![self.relocation(relocation), literal(self.lines(meanings, &meaning))]);
                entries.push((heading(relocations.record(id)), entry));
            }
        }
        entries
    }

    fn state_word(&self, word: &StateWord<'_>) -> Code {
        let member = |member: &StateAt| {
            Struct::new("StateAt")
                .field("state", atom(format!("{:?}", member.state)))
                .field("low", atom(member.low))
                .field("values", slice(member.values.iter().map(atom).collect()))
                .end()
        };
        Struct::tall("StateWord")
            .field("source", text(&word.record.source()))
            .field("states", rows(word.states.iter().map(member).collect()))
            .field("bytes", option((word.bytes != 0).then(|| atom(word.bytes))))
            .field("rest", hex(word.rest))
            .field("read", self.template(word.read))
            .field("write", self.template(word.write))
            .end()
    }

    fn unprobed(&self, meanings: &Meanings<'a>, unprobed: &Unprobed<'_>) -> (String, Code) {
        let entry = Struct::new("Unprobed")
            .field("opcode", self.opcode(unprobed.opcode))
            .field("reason", text(unprobed.reason))
            .field("inputs", literal(self.lines(meanings, &unprobed.inputs)));
        (heading(unprobed.record), entry.end())
    }
}
