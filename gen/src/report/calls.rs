//! The conventions, and a picture of the frame beside its steps.

use super::html::{Html, element, leaf, table, text};
use super::terms::{self, Speller};
use crate::generate::Finished;
use crate::model::Model;
use crate::model::calls::{Convention, Rule, RuleKind, Test};
use crate::model::frame::{FixedSlot, Step};
use tablesmith_isa::template::{Case, Statement};
use tablesmith_isa::term::{Condition, Term};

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
        element("li", [text(words + " "), leaf("small", rule.record.source())].into_iter().chain(inner))
    };
    element("ol", all.iter().map(rule))
}

pub(super) fn conventions(&Finished { model, .. }: &Finished<'_, '_>) -> Html {
    let convention = |convention: &Convention<'_>| {
        let Convention { record, keyword, number, .. } = convention;
        let frees = if record.at("CalleePops").flag() { "callee" } else { "caller" };
        let saved = terms::list(model, convention.callee_saved);
        element(
            "details.item",
            [
                element(
                    "summary",
                    [
                        leaf("b", record.kind_name()),
                        text(format!(" {keyword}, cc {number} ")),
                        leaf("small", record.source()),
                    ],
                ),
                leaf("h3", "Arguments"),
                rules(model, &convention.arguments),
                leaf("h3", "Results"),
                rules(model, &convention.results),
                leaf("p", format!("Callee-saved: {saved}. The {frees} frees the stack arguments.")),
            ],
        )
    };
    model.conventions.iter().map(convention).collect()
}

/// The instructions of each case, under its condition.
pub(super) fn cases<'a>(speller: &Speller<'_, 'a>, cases: &[Case<'a>]) -> Html {
    let line = |statement: &Statement<'_>| match *statement {
        Statement::Inst(opcode, terms) => {
            let operands: Vec<_> = terms.iter().map(|term| speller.term(term)).collect();
            Some(format!("{} {}\n", speller.model.instructions.name(opcode), operands.join(", ")))
        }
        Statement::Mark(label) => Some(format!("{}:\n", speller.term(&Term::Label(label)))),
        Statement::Declare(..) => None,
    };
    let case = |case: &Case<'a>| {
        let when = (case.when != Condition::Always).then(|| speller.condition(&case.when, &speller.inputs()));
        let body = leaf("pre", case.body.iter().filter_map(line).collect::<String>());
        element("div", when.map(|when| leaf("small", format!("if {when}"))).into_iter().chain([body]))
    };
    element("div.cases", cases.iter().map(case))
}

pub(super) fn frame(Finished { model, derived, .. }: &Finished<'_, '_>) -> Html {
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
        let code = cases(&Speller { model, names: step.inputs().to_vec() }, frame.step(step));
        Html::from_iter([leaf("th", step.field()), element("td", [code])])
    });
    element("div.beside", [element("figure.item", [areas]), table(["Step", "Code"], steps)])
}
