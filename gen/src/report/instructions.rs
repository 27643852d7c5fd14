//! Each instruction's syntax, operands, meaning and encodings, in a chapter for each file of the description.

use super::book::Book;
use super::encodings::{Drawing, Shared};
use super::html::{Entry, Html, element, group, joined, leaf, link, paragraph, text, titled};
use super::operands::{self, terms, texts};
use super::origin::{self, Origin};
use super::pseudocode::{Pseudocode, Scope};
use super::terms::Speller;
use super::{features, proofs, syntax, templates};
use crate::model::operands::{Kind, Operand};
use crate::model::table::PatternId;
use crate::model::template::instructions_of;
use crate::source::{File, Home};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use tablesmith_isa::instruction::Role;
use tablesmith_isa::template::Opcode;

/// An entry leads to so many of the patterns that end in its instruction.
const MAX_PATTERNS: usize = 8;

/// What is looked up for each instruction.
struct Chapters<'c, 'a> {
    book: &'c Book<'c, 'a>,
    shared: Shared<'a>,
    patterns: FxHashMap<Opcode, Vec<PatternId>>,
    intrinsics: FxHashMap<Opcode, BTreeSet<&'a str>>,
}

impl<'a> Chapters<'_, 'a> {
    /// Its own text, and then those for special cases and those that are only read.
    fn syntax(&self, opcode: Opcode, speller: &Speller<'_, 'a>) -> Html {
        let own = self.book.machine.instruction(opcode);
        let (special, usual) = own.syntax.split_at(own.syntax.len().saturating_sub(1));
        let mut rows = texts(speller, own.operands, usual, "");
        rows += texts(speller, own.operands, special, "");
        rows += texts(speller, own.operands, own.reading.spellings, if own.is_macro() { "" } else { "only read" });
        if !own.reading.mnemonics.is_empty() {
            rows += element("tr", [leaf("th", own.reading.mnemonics.join(", ")), leaf("td", "other mnemonics")]);
        }
        terms(rows)
    }

    fn operands(&self, operands: &[Operand], names: &[&str]) -> Html {
        let model = self.book.model;
        let mut rows = Html::default();
        let mut add =
            |name: &str, values| rows += element("tr", [element("th", [leaf("var", name)]), element("td", [values])]);
        let mut index = 0;
        while let Some(operand) = operands.get(index) {
            let whole = operand.group.as_ref().and_then(|group| Some((group, group.mode?)));
            if let Some((group, id)) = whole {
                let mode = &model.modes[id];
                let parts = format!(", an address of {}", names[index..][..group.length].join(", "));
                add(&group.name, Html::from_iter([self.book.named(model.modes.record(id)), text(parts)]));
                if syntax::spelt_out(&mode.syntax, mode.parts.len()).is_none() {
                    index += group.length;
                    continue;
                }
            }
            let is_read = operands.iter().any(|other| other.tied == Some(index));
            let role = if operand.role == Role::Use {
                ""
            } else if is_read {
                ", read and written"
            } else {
                ", written"
            };
            match operand.tied {
                Some(result) if names[result] == names[index] => {}
                Some(result) => add(names[index], text(format!("the same register as {}", names[result]))),
                None => add(names[index], Html::from_iter([operands::values(self.book, operand), text(role)])),
            }
            index += 1;
        }
        terms(rows)
    }

    fn meaning(&self, opcode: Opcode, names: &[&str]) -> Option<Pseudocode> {
        let Book { model, meanings, .. } = *self.book;
        meanings.instructions.get(&opcode)?;
        let does = model.instructions.record(opcode).at("Does").dags().ok()?;
        Some(Scope { model, meanings, operands: &model.instructions[opcode].operands, names }.effects(&does))
    }

    /// What else a programmer must know.
    fn remarks(&self, opcode: Opcode, has_meaning: bool) -> Html {
        let book = self.book;
        let model = book.model;
        let own = &model.instructions[opcode];
        let membership = book.machine.instruction(opcode).reading.membership;
        let name = |index: u8| &own.operands[usize::from(index)].name;
        let leading = |words: &str, other| Html::from_iter([text(words), book.instruction(other), text(".")]);
        let is_destroyed =
            |&reg: &_| model.registers[reg].parts.is_empty() && model.registers[reg].units & own.clobbers != 0;
        let mut remarks = Vec::new();
        if !has_meaning && own.clobbers != 0 {
            let destroyed: Vec<_> = model.registers.ids().filter(is_destroyed).collect();
            remarks.push(text(format!("It destroys {}.", super::terms::registers(model, &destroyed))));
        }
        remarks.extend((!has_meaning && own.sets_flags).then(|| text("It changes the flags.")));
        remarks.extend(
            membership.guard.map(|guard| text(format!("It acts only under its guard, {}.", name(guard.register)))),
        );
        let forwarded = |index| text(format!("{} is the result of another member of its bundle.", name(index)));
        remarks.extend(membership.forwarded.map(forwarded));
        remarks.extend((own.delay_slots != 0).then(|| text(format!("Delay slots: {}.", own.delay_slots))));
        remarks.extend(own.inverse.map(|other| leading("Its opposite is ", other)));
        remarks.extend(own.replaces.map(|other| leading("The compiler takes it in the place of ", other)));
        remarks.extend(own.loaded_by.map(|other| leading("It is a value in a pool, loaded by ", other)));
        joined(remarks, " ")
    }

    fn uses(&self, opcode: Opcode) -> Html {
        let book = self.book;
        let patterns = self.patterns.get(&opcode).map_or(&[][..], Vec::as_slice);
        let pattern =
            |&id: &PatternId| link(book.pattern_id(id), text(book.model.spell(&book.model.patterns[id].tree)));
        let more = patterns.len().checked_sub(MAX_PATTERNS + 1).map(|more| text(format!("and {} more", more + 1)));
        let intrinsics = self.intrinsics.get(&opcode).into_iter().flatten().map(text);
        let lines = joined(patterns.iter().take(MAX_PATTERNS).map(pattern).chain(more).chain(intrinsics), "\n");
        if lines.is_empty() { lines } else { element("pre.bare", [lines]) }
    }

    /// The class of each register, which tells apart instructions that have one text and no meaning.
    fn classes(&self, opcode: Opcode, names: &[&str]) -> String {
        let model = self.book.model;
        let class = |(operand, name): (&Operand, &&str)| match operand.kind {
            Kind::Class(class) if operand.tied.is_none() => Some(format!("{name}: {}", model.classes.name(class))),
            _ => None,
        };
        let operands = &model.instructions[opcode].operands;
        let outside_addresses = operands.iter().zip(names).scan(0, |parts_left, each @ (operand, _)| {
            *parts_left = operand.group.as_ref().map_or(usize::saturating_sub(*parts_left, 1), |group| group.length);
            Some((*parts_left == 0).then_some(each))
        });
        outside_addresses.flatten().filter_map(class).collect::<Vec<_>>().join(", ")
    }

    fn entry(&self, opcode: Opcode) -> Html {
        let book = self.book;
        let model = book.model;
        let own = &model.instructions[opcode];
        let data = book.machine.instruction(opcode);
        let record = model.instructions.record(opcode);
        let speller = &Speller { model, names: syntax::names(book.machine, opcode) };
        let drawing = Drawing { book, shared: &self.shared, speller };
        let meaning = self.meaning(opcode, &speller.names);
        let membership = data.reading.membership;
        let cases = |cases| templates::cases(book, speller, cases);
        let like =
            [&own.cases[..], membership.acts_as, membership.stands_for].into_iter().find(|cases| !cases.is_empty());
        let stated = match &meaning {
            Some(meaning) => leaf("pre", &meaning.text),
            None if like.is_none() => leaf("small", "The description does not say."),
            None => Html::default(),
        };
        let body = [
            paragraph(&Origin::of(record).comment()),
            titled("Syntax", self.syntax(opcode, speller)),
            titled("Operands", self.operands(&own.operands, &speller.names)),
            titled("Meaning", stated),
            titled("Acts as", cases(membership.acts_as)),
            titled("Stands for", cases(membership.stands_for)),
            titled("Encoding", if own.is_macro() { Html::default() } else { drawing.encoding(own.encoding) }),
            titled("Also read", data.reading.other_encodings.iter().map(|pieces| drawing.encoding(pieces)).collect()),
            titled(if own.is_macro() { "Becomes" } else { "If none fits" }, cases(&own.cases)),
            titled("Needs", features::list(book, own.needs)),
            titled("Remarks", self.remarks(opcode, meaning.is_some())),
            titled("Chosen for", self.uses(opcode)),
            titled("Claims", proofs::of_record(book, record)),
            titled("Defined at", book.place(record)),
        ];
        let format = syntax::format_of(book.machine, opcode);
        let outline = || like.and_then(<[_]>::last).map(|case| format!("→ {}", templates::outline(book, case.body)));
        let is_named = book.instruction_name(opcode) == record.name() && format.is_some();
        let sort = match () {
            _ if format.is_none() && own.is_macro() => "macro",
            _ if own.is_macro() => "pseudo-instruction",
            _ if model.is_matched(opcode) || self.intrinsics.contains_key(&opcode) || own.replaces.is_some() => "",
            // The compiler may turn its own into this one, as it forms bundles.
            _ if !membership.acts_as.is_empty() || !membership.stands_for.is_empty() => "",
            _ => "assembly only",
        };
        let aside: Vec<_> =
            [sort, if is_named { record.name() } else { "" }].into_iter().filter(|word| !word.is_empty()).collect();
        let mut keywords: BTreeSet<_> = data
            .syntax
            .iter()
            .chain(data.reading.spellings)
            .map(|each| syntax::first_word(each.1, data.operands))
            .collect();
        keywords.extend(data.reading.mnemonics.iter().map(|&word| word.to_owned()));
        keywords.remove(&book.mnemonics[usize::from(opcode.0)]);
        let gist = meaning.map(|meaning| meaning.gist).filter(|gist| !gist.is_empty());
        let entry = Entry {
            id: book.instruction_id(opcode),
            title: format.map_or_else(|| text(record.kind_name()), |format| syntax::marked(format, data.operands)),
            gist: text(gist.or_else(outline).unwrap_or_else(|| self.classes(opcode, &speller.names))),
            aside: text(aside.join(" · ")),
            keywords: &Vec::from_iter(keywords).join(" "),
            body: Html::from_iter(body),
            ..Entry::default()
        };
        entry.finish()
    }
}

/// The instructions that a manual has: all but those that only give the length of unknown ones.
pub(super) fn listed<'b>(book: &'b Book<'_, '_>) -> impl Iterator<Item = Opcode> + 'b {
    book.machine.opcodes().filter(|&opcode| !book.machine.instruction(opcode).reading.is_opaque)
}

pub(super) fn section(book: &Book<'_, '_>) -> Html {
    let model = book.model;
    let mut chapters =
        Chapters { book, shared: Shared::of(book), patterns: FxHashMap::default(), intrinsics: FxHashMap::default() };
    for (id, pattern) in model.patterns.iter() {
        if let Some((last, _)) = instructions_of(&pattern.body).next_back() {
            chapters.patterns.entry(last).or_default().push(id);
        }
    }
    for direct in model.directs.iter().filter(|direct| !direct.name.is_empty()) {
        chapters.intrinsics.entry(direct.opcode).or_default().insert(direct.name);
    }
    let place = |opcode| Origin::of(model.instructions.record(opcode)).outermost();
    let mut opcodes: Vec<_> = listed(book).collect();
    opcodes.sort_by_cached_key(|&opcode| (place(opcode).start, model.instructions.record(opcode).finishing_order()));
    // An `include` may lie in the midst of a file.
    let mut files: Vec<(&File, Vec<Opcode>)> = Vec::new();
    for opcode in opcodes {
        let file = model.records.sources.locate(place(opcode)).0;
        match files.iter_mut().find(|known| std::ptr::eq(known.0, file)) {
            Some(known) => known.1.push(opcode),
            None => files.push((file, vec![opcode])),
        }
    }
    files.sort_by_key(|(file, _)| file.home != Home::Disk);
    let mut index = Vec::new();
    let mut page = Html::default();
    for (file, opcodes) in files {
        let mut stem = file.path.file_stem().unwrap_or_default().to_string_lossy().replace('_', " ");
        if file.home != Home::Disk {
            stem += " of the prelude";
        }

        let id = book.id("instructions", &stem);
        index.push(link(&id, Html::from_iter([text(&stem), text(" "), leaf("small", opcodes.len())])));
        page += group(
            &id,
            &stem,
            &origin::heading_of(file),
            opcodes.into_iter().map(|each| chapters.entry(each)).collect(),
        );
    }
    let notation = link(&book.section_id("notation"), text("How to read an entry"));
    Html::from_iter([element("p.index", index), element("p", [notation]), page])
}
