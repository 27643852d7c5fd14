//! The conventions, and a picture of the frame beside its steps.

use super::book::Book;
use super::html::{Entry, Html, element, leaf, paragraph, prose, row, table, text, titled};
use super::origin::Origin;
use super::templates::cases;
use super::terms::{self, Speller};
use crate::model::Model;
use crate::model::calls::{Convention, Rule, RuleKind, Test};
use crate::model::frame::{FixedSlot, Step};

fn test(model: &Model<'_>, test: Test) -> String {
    match test {
        Test::Type(types) => types.to_string(),
        Test::VectorUpTo(bits) => format!("a vector of up to {bits} bits"),
        Test::FloatLanes(bits) => format!("a vector of {bits}-bit floats"),
        Test::VectorOf(types) => format!("a vector of {types}"),
        Test::Lanes(count) => format!("a vector of length {count}"),
        Test::UnevenLanes => "a vector whose length is no power of two".to_owned(),
        Test::Array => "an array".to_owned(),
        Test::WiderThan(bits) => format!("wider than {bits} bits"),
        Test::Aligned(bytes) => format!("aligned to {bytes} bytes"),
        Test::Group => "of several parts".to_owned(),
        Test::NoneOverflowed => "while no argument has gone to the stack".to_owned(),
        Test::VariadicFunction => "for a variadic function".to_owned(),
        Test::Features(needs) => format!("in a function with {}", model.features.show(needs)),
        Test::StructReturn => "sret".to_owned(),
        Test::Unnamed | Test::ByVal | Test::Nest | Test::Extended => format!("{test:?}").to_lowercase(),
    }
}

fn rules(model: &Model<'_>, all: &[Rule<'_>]) -> Html {
    let rule = |rule: &Rule<'_>| {
        let list = |list| terms::list(model, list);
        let words = match rule.kind {
            RuleKind::If { test: own, negated, .. } => {
                format!("{} it is {}", if negated { "unless" } else { "if" }, test(model, own))
            }
            RuleKind::Promote(ty) => format!("widen it to {}", ty.name()),
            RuleKind::Convert(ty) => format!("take it as parts of {}", ty.name()),
            RuleKind::ExtendFloat(ty) => format!("extend it to {}", ty.name()),
            RuleKind::WidenLanes { bits, .. } => format!("widen its lanes to fill {bits} bits"),
            RuleKind::SplitVector(0) => "pass each lane by itself".to_owned(),
            RuleKind::SplitVector(bits) => format!("pass each {bits} bits of it by themselves"),
            RuleKind::Indirect => "pass the address of a copy".to_owned(),
            RuleKind::Registers(regs, None) => format!("all parts in {}", list(regs)),
            RuleKind::Registers(regs, Some(shadows)) => {
                format!("all parts in {}, using up {}", list(regs), list(shadows))
            }
            RuleKind::BytesInRegisters(regs) => format!("as many of its words as fit in {}", list(regs)),
            RuleKind::SomeRegisters(regs) => format!("as many parts as fit in {}", list(regs)),
            RuleKind::AlignRegisters(regs, multiple) => format!("skip to a multiple of {multiple} in {}", list(regs)),
            RuleKind::AlignStack(bytes) => format!("skip to a multiple of {bytes} bytes on the stack"),
            RuleKind::Exhaust(regs) => format!("use up {}", list(regs)),
            RuleKind::Refuse => "refuse it".to_owned(),
            RuleKind::MirrorInShadow => "copy it to the shadow too".to_owned(),
            RuleKind::Stack { size, align, max_align, .. } => {
                format!("on the stack, in units of {size} bytes, aligned to {align} and at most {max_align}")
            }
        };
        let inner = if let RuleKind::If { rules: inner, .. } = &rule.kind { Some(rules(model, inner)) } else { None };
        // A rule that the prelude has written has the line of its convention.
        let place = (!rule.record.is_in_prelude()).then(|| leaf("small", rule.record.source()));
        element("li", [prose(&(words + " "))].into_iter().chain(place).chain(inner))
    };
    element("ol", all.iter().map(rule))
}

pub(super) fn conventions<'a>(book: &Book<'_, 'a>) -> Html {
    let model = book.model;
    let convention = |convention: &Convention<'a>| {
        let Convention { record, keyword, number, .. } = *convention;
        let origin = Origin::of(record);
        let frees = if record.at("CalleePops").flag() { "callee" } else { "caller" };
        let saved = terms::list(model, convention.callee_saved);
        let body = [
            leaf("p", format!("Callee-saved: {saved}. The {frees} frees the stack arguments.")),
            titled("Arguments", rules(model, &convention.arguments)),
            titled("Results", rules(model, &convention.results)),
            titled("Made by", origin.maker.map_or(Html::default(), |_| origin.described())),
        ];
        let name = if keyword.is_empty() { record.kind_name() } else { keyword };
        let entry = Entry {
            id: book.home(record).unwrap_or_default(),
            title: text(name),
            gist: text(format!("cc {number}")),
            aside: text(origin.place()),
            keywords: record.kind_name(),
            starts_open: number == 0,
            body: Html::from_iter(body),
        };
        entry.finish()
    };
    let note = paragraph("Each value goes through the rules in order, until one has placed it.");
    [note].into_iter().chain(model.conventions.iter().map(convention)).collect()
}

pub(super) fn frame(book: &Book<'_, '_>) -> Html {
    let Book { model, derived, .. } = *book;
    let frame = &model.frame;
    let record = &derived.record;
    let name = |reg| model.registers[reg].name;
    let area = |tag, title: String, note: String| element(tag, [text(title), leaf("small", note)]);
    let pointer = name(frame.frame_pointer);
    // From the highest address down.
    let mut areas = Html::default();
    areas += area("div.callers", "incoming arguments".into(), "the canonical frame address is their start".into());
    if frame.link.is_none() {
        areas += area("div.callers", "return address".into(), "pushed by the call".into());
    }
    let link = frame.link.map(|link| format!(", {} at {pointer}{:+}", name(link), record.saved_return_address));
    let places = format!("{pointer} at {pointer}{:+}{}", record.saved_frame_pointer, link.unwrap_or_default());
    areas += area("div.saves", format!("frame record, {} bytes", record.size), places);
    for &FixedSlot { reg, offset, .. } in &frame.fixed_slots {
        areas += area("div.saves", name(reg).into(), format!("{offset} from the record"));
    }
    let saved = model.conventions.first().map(|c| terms::list(model, c.callee_saved)).unwrap_or_default();
    areas += area("div.saves", "saved registers".into(), format!("those used of {saved}"));
    let base = format!("from {} if the frame is realigned and grows", name(frame.base_pointer));
    areas += area("div.locals", "locals and spills".into(), base);
    areas += area("div.locals", "dynamic allocas".into(), String::new());
    let bottom = format!("{} is their start, aligned to {} bytes", name(frame.stack_pointer), frame.alignment);
    areas += area("div.callers", "outgoing arguments".into(), bottom);

    let steps = Step::ALL.into_iter().filter(|&step| !frame.step(step).is_empty()).map(|step| {
        let code = cases(book, &Speller { model, names: step.inputs().to_vec() }, frame.step(step));
        row(&book.id("step", step.field()), text(step.field()), [code])
    });
    let note = [text("From the highest address down, with the steps that make it: "), book.place(model.frame_record)];
    let steps = element("div.group", [table(["Step", "Code"], steps)]);
    Html::from_iter([element("p", note), element("div.beside", [element("figure.frame", [areas]), steps])])
}
