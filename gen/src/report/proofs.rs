//! Each claim about the description, with what is known of it.

use super::book::Book;
use super::html::{Html, element, group, leaf, link, paragraph, prose, row, table, text, with};
use super::origin::Origin;
use crate::model::table::PatternId;
use crate::model::tree::{Node, Shape};
use crate::prove::kept::{Judged, Standing};
use crate::records::Record;

/// A sort of verdict.
struct Kind {
    word: &'static str,
    tag: &'static str,
    meaning: &'static str,
}

/// What needs attention comes first.
const KINDS: [Kind; 6] = [
    Kind {
        word: "refuted",
        tag: "mark.bad",
        meaning: "`prove` has found values for which it is false, and shows them.",
    },
    Kind { word: "not decided", tag: "mark.open", meaning: "It has no formula, or the solver ran out of time." },
    Kind { word: "not tried", tag: "mark", meaning: "No verdict is kept for it, and no build tries it." },
    Kind {
        word: "only tried",
        tag: "mark.tried",
        meaning: "No verdict is kept for it. It holds for the values that each build tries, which is no proof.",
    },
    Kind {
        word: "evident",
        tag: "mark.evident",
        meaning: "Both of its sides come to one formula, so it holds for all values. `prove` asks no solver about it.",
    },
    Kind { word: "proved", tag: "mark.good", meaning: "`prove` has shown it for all values, and kept that verdict." },
];

fn kind(claim: &Judged<'_>) -> usize {
    match claim.standing {
        Standing::Refuted => 0,
        Standing::TooSlow(_) | Standing::Unstated(_) => 1,
        Standing::Untried => 2,
        Standing::Tried => 3,
        Standing::Evident => 4,
        Standing::Proved => 5,
    }
}

fn verdict(claim: &Judged<'_>) -> Html {
    let Kind { word, tag, .. } = KINDS[kind(claim)];
    let reason = match &claim.standing {
        Standing::TooSlow(limit) => prose(&format!(" in {} s", limit.as_secs_f32())),
        Standing::Unstated(obstacle) => prose(&format!(" {obstacle}")),
        _ => Html::default(),
    };
    Html::from_iter([leaf(tag, word), reason])
}

fn list<'a>(book: &Book<'_, 'a>, record: Record<'a>, is_wanted: &dyn Fn(&str) -> bool) -> Html {
    let claims = book.claims_of.get(&record).into_iter().flatten().map(|&index| &book.claims[index]);
    let line = |claim: &Judged<'_>| element("li", [prose(&claim.subject.title), text(": "), verdict(claim)]);
    let lines: Html = claims.filter(|claim| is_wanted(&claim.subject.title)).map(line).collect();
    if lines.is_empty() { lines } else { element("ul.claims", [lines]) }
}

/// The claims about a record.
pub(super) fn of_record<'a>(book: &Book<'_, 'a>, record: Record<'a>) -> Html {
    list(book, record, &|_| true)
}

/// Derived patterns may share a record, so these are only those of its claims that name the pattern's operations.
pub(super) fn of_pattern(book: &Book<'_, '_>, id: PatternId) -> Html {
    let model = book.model;
    let start = |node: &Node<'_>| match node.shape {
        Shape::Op(op) => Some(format!("({}", model.operations.name(op))),
        _ => None,
    };
    let starts: Vec<_> = model.patterns[id].tree.walk().into_iter().filter_map(start).collect();
    let has = |title: &str, start: &String| title.split(start).skip(1).any(|rest| rest.starts_with([' ', ')']));
    let is_own = |title: &str| !model.patterns[id].is_derived || starts.iter().all(|start| has(title, start));
    list(book, model.patterns.record(id), &is_own)
}

/// Each sort of verdict that some claim has, with how many do.
fn counts<'b>(book: &'b Book<'_, '_>) -> impl DoubleEndedIterator<Item = (usize, usize)> + 'b {
    let count = |sort| (sort, book.claims.iter().filter(|claim| kind(claim) == sort).count());
    (0..KINDS.len()).map(count).filter(|&(_, count)| count > 0)
}

fn group_id(book: &Book<'_, '_>, sort: usize) -> String {
    book.section_id(&format!("claims-{}", KINDS[sort].word.replace(' ', "-")))
}

/// A bar of the verdicts, and their numbers.
pub(super) fn tally(book: &Book<'_, '_>) -> Html {
    let part = |(sort, count): (usize, usize)| with(KINDS[sort].tag, [("style", &format!("flex:{count}"))], []);
    let number = |(sort, count): (usize, usize)| {
        link(&group_id(book, sort), leaf(KINDS[sort].tag, format!("{count} {}", KINDS[sort].word)))
    };
    Html::from_iter([
        element("div.bar", counts(book).rev().map(part)),
        element("p.tally", counts(book).rev().map(number)),
    ])
}

pub(super) fn section<'a>(book: &Book<'_, 'a>) -> Html {
    let mut page = paragraph(
        "Each pattern, address form, expansion, move and stated property is a claim about what the instructions do. \
         A verdict holds the description against itself. It is `conform` that holds that against the processor.",
    );
    page += element("div.aside", [tally(book)]);
    if book.claims.iter().any(|claim| matches!(claim.standing, Standing::Tried | Standing::Untried)) {
        page += paragraph("To settle more, run `tablesmith prove`, and give `report` the same `--verdicts`.");
    }
    for (sort, count) in counts(book) {
        let line = |claim: &Judged<'a>| {
            let record = claim.subject.record;
            let title = &claim.subject.title;
            let place = book.leading_to(record, leaf("span.place", Origin::of(record).place()));
            row(&book.id("claim", title.trim_start_matches("the ")), prose(title), [verdict(claim), place])
        };
        let rows = table(["Claim", "Verdict", "Of"], book.claims.iter().filter(|claim| kind(claim) == sort).map(line));
        let title = format!("{count} {}", KINDS[sort].word);
        page += group(&group_id(book, sort), &title, KINDS[sort].meaning, element("div.verdicts", [rows]));
    }
    page
}
