//! Why a statement is no instruction.

use crate::immediate::Immediate;
use crate::machine::Machine;
use crate::register::{Reg, RegSet};
use crate::syntax::{Segment, segments};

/// A message lists so many registers or names, and then only counts.
const MAX_LISTED: usize = 8;

/// A fault at an offset of a statement.
#[derive(Clone, Debug)]
pub struct Complaint {
    pub at: usize,
    pub message: String,
    pub help: Option<String>,
}

/// What a form needed where the text has something else.
#[derive(Clone, Copy, Default)]
pub(super) enum Wanted<'a> {
    /// A word of the format.
    #[default]
    Text,
    Mark(u8),
    /// At a width.
    Register(Reg, u16),
    RegisterOf(RegSet, u16),
    /// Registers from one up to another.
    Run,
    Number(&'a Immediate<'a>),
    SameAgain,
    Target,
    Access(&'a str),
    End,
    OtherOperands,
    OtherModifier,
}

/// Where reading by a form has stopped.
#[derive(Clone, Copy, Default)]
pub(super) struct Failure<'a> {
    pub at: usize,
    /// How much of the text made sense, which ranks failures.
    pub reached: usize,
    pub wanted: Wanted<'a>,
}

fn listed(names: &[&str]) -> String {
    let quoted = |names: &[&str]| names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    match names {
        [_] => quoted(names),
        _ if names.len() <= MAX_LISTED => format!("one of {}", quoted(names)),
        _ => format!("one of {} and {} more", quoted(&names[..MAX_LISTED]), names.len() - MAX_LISTED),
    }
}

fn numbers(range: &Immediate<'_>) -> String {
    if range.is_named_only {
        return listed(&range.names.iter().map(|name| name.1).collect::<Vec<_>>());
    }
    let kind = if range.step == 1 { "a number".to_owned() } else { format!("a multiple of {}", range.step) };
    let bounds = match (range.min, range.max) {
        (min, max) if min == max => return min.to_string(),
        (i64::MIN, i64::MAX) => String::new(),
        (min, max) => format!(" from {min} to {max}"),
    };
    let test = if range.predicate.is_some() { format!(" that is a `{}`", range.name) } else { String::new() };
    format!("{kind}{bounds}{test}")
}

impl Failure<'_> {
    /// The complaint, if the format of this failure is the nearest to the text.
    pub fn complaint(&self, machine: &Machine<'_>, format: &str) -> Complaint {
        let name = |reg: Reg, width: u16| machine.register(reg).name_at(width);
        let message = match self.wanted {
            Wanted::Text => "this is not what any form of the instruction has here".to_owned(),
            Wanted::Mark(mark) => format!("expected `{}`", char::from(mark)),
            Wanted::Register(reg, width) => format!("expected `{}`", name(reg, width)),
            Wanted::RegisterOf(set, width) => {
                format!("expected a register: {}", listed(&set.iter().map(|reg| name(reg, width)).collect::<Vec<_>>()))
            }
            Wanted::Number(range) => format!("expected {}", numbers(range)),
            Wanted::Run => "expected a rising run of registers that may all be in this list".to_owned(),
            Wanted::SameAgain => "expected the same as before in this statement".to_owned(),
            Wanted::Target => "expected a label or a symbol".to_owned(),
            Wanted::Access(words) => format!("expected `{words}`"),
            Wanted::End => "expected the end of the statement".to_owned(),
            Wanted::OtherOperands => "no encoding of the instruction holds these operands".to_owned(),
            Wanted::OtherModifier => "no relocation of this operand is for a symbol that is written so".to_owned(),
        };
        let shown = segments(format).map(|segment| match segment {
            Segment::Text(text) => text.replace('\t', " "),
            Segment::Operand { name, step: 0, .. } => format!("<{name}>"),
            Segment::Operand { name, step, .. } => format!("<{name}+{step}>"),
        });
        Complaint {
            at: self.at,
            message,
            help: Some(format!("the nearest form is `{}`", shown.collect::<String>().trim())),
        }
    }
}

/// The known word that differs least from a text, if that is by a slip.
pub(super) fn nearest<'w>(text: &str, known: impl Iterator<Item = &'w str>) -> Option<&'w str> {
    /// More changes than so many make another word, and no slip.
    const MAX_CHANGES: usize = 2;
    let near = known.filter(|word| word.len().abs_diff(text.len()) <= MAX_CHANGES);
    let best = near.map(|word| (changes(text.as_bytes(), word.as_bytes()), word)).min_by_key(|entry| entry.0)?;
    (best.0 <= MAX_CHANGES && best.0 < text.len()).then_some(best.1)
}

/// How many bytes must be added, dropped or replaced to make one text the other.
fn changes(a: &[u8], b: &[u8]) -> usize {
    let mut row: Vec<_> = (0..=b.len()).collect();
    for (done, from) in a.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], done + 1);
        for (index, to) in b.iter().enumerate() {
            let best = (diagonal + usize::from(from != to)).min(row[index] + 1).min(row[index + 1] + 1);
            diagonal = std::mem::replace(&mut row[index + 1], best);
        }
    }
    row[b.len()]
}
