//! Sequences of instructions, each of which leads to its entry.

use super::book::Book;
use super::html::{Html, element, joined, leaf, text};
use super::terms::Speller;
use crate::model::template::instructions_of;
use tablesmith_isa::template::{Case, Statement};
use tablesmith_isa::term::{Condition, Term};

pub(super) fn lines(book: &Book<'_, '_>, speller: &Speller<'_, '_>, template: &[Statement<'_>]) -> Html {
    let line = |statement: &Statement<'_>| match *statement {
        Statement::Inst(opcode, terms) => {
            let given = book.model.instructions[opcode].operands.iter().zip(terms);
            let operands: Vec<_> =
                given.filter(|each| each.0.tied.is_none()).map(|each| speller.term(each.1)).collect();
            Some(Html::from_iter([book.instruction(opcode), text(format!(" {}", operands.join(", ")))]))
        }
        Statement::Mark(label) => Some(text(format!("{}:", speller.term(&Term::Label(label))))),
        Statement::Declare(..) => None,
    };
    let lines = joined(template.iter().filter_map(line), "\n");
    element("pre", [if lines.is_empty() { text("no instruction") } else { lines }])
}

/// The instructions of each case, under its condition.
pub(super) fn cases<'a>(book: &Book<'_, 'a>, speller: &Speller<'_, 'a>, cases: &[Case<'a>]) -> Html {
    let case = |(index, case): (usize, &Case<'a>)| {
        let mut tests = Vec::from_iter((case.when != Condition::Always).then(|| speller.condition(&case.when)));
        tests.extend(case.needs_dead_flags.then(|| "the flags are dead".to_owned()));
        let heading = match tests.is_empty() {
            true => (index > 0).then(|| leaf("small", "otherwise")),
            false => Some(leaf("small", format!("if {}", tests.join(" and ")))),
        };
        element("div", heading.into_iter().chain([lines(book, speller, case.body)]))
    };
    if cases.is_empty() { Html::default() } else { element("div.cases", cases.iter().enumerate().map(case)) }
}

/// The names of the instructions of a template.
pub(super) fn outline(book: &Book<'_, '_>, template: &[Statement<'_>]) -> String {
    let names: Vec<_> = instructions_of(template).map(|(opcode, _)| book.instruction_name(opcode)).collect();
    if names.is_empty() { "no instruction".to_owned() } else { names.join("; ") }
}
