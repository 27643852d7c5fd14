//! Slips of the pen: any small change to one line of a description.

use std::ops::Range;

use fastrand::Rng;
use regex_lite::Regex;

/// The kinds of word that may be taken for another of their kind: operands, records, types and operations.
const WORDS: [&str; 4] =
    [r"\$\w+", r"\b[A-Z][A-Z0-9_]+\b", r"\b(?:[if](?:1|8|16|32|64)|iptr|word|[su]imm\d+)\b", r"\([a-z_]+ "];

pub struct Pen {
    number: Regex,
    words: Vec<Regex>,
    /// An element of a list or an argument, with the comma after it.
    element: Regex,
    pair: Regex,
}

impl Pen {
    pub fn new() -> Result<Self, regex_lite::Error> {
        Ok(Self {
            number: Regex::new(r"\b(?:0b[01]+|0x[0-9a-fA-F]+|\d+)\b")?,
            words: WORDS.into_iter().map(Regex::new).collect::<Result<_, _>>()?,
            element: Regex::new(r"(?:\([^()]*\)|\w+<[^<>]*>|[\w$]+), ")?,
            pair: Regex::new(r"[\w$]+, [\w$]+")?,
        })
    }

    /// A line of `file` with one slip, unless it has no place for the kind that is drawn.
    pub fn slip(&self, line: &str, file: &str, rng: &mut Rng) -> Option<String> {
        let code = line.split("//").next().filter(|code| !code.trim().is_empty())?;
        let (span, new) = match rng.usize(..8) {
            0..3 => {
                let span = pick(&self.number, code, rng)?;
                (span.clone(), other_number(&code[span], rng)?)
            }
            3 | 4 => {
                let kind = rng.choice(&self.words)?;
                (pick(kind, code, rng)?, file[pick(kind, file, rng)?].to_owned())
            }
            5 => (pick(&self.element, code, rng)?, String::new()),
            6 => {
                let span = pick(&self.pair, code, rng)?;
                let (first, second) = code[span.clone()].split_once(", ")?;
                (span, format!("{second}, {first}"))
            }
            // Without any other line, the rest would hardly parse.
            _ if code.trim_end().ends_with([';', ',']) => (0..line.len(), String::new()),
            _ => return None,
        };
        let mut changed = line.to_owned();
        changed.replace_range(span, &new);
        (changed != line).then_some(changed)
    }
}

fn pick(kind: &Regex, text: &str, rng: &mut Rng) -> Option<Range<usize>> {
    rng.choice(kind.find_iter(text).map(|found| found.range()).collect::<Vec<_>>())
}

fn other_number(text: &str, rng: &mut Rng) -> Option<String> {
    // The width of such a literal is a part of its type.
    if let Some(digits) = text.strip_prefix("0b") {
        let value = u64::from_str_radix(digits, 2).ok()? ^ 1 << rng.usize(..digits.len());
        return Some(format!("0b{value:0width$b}", width = digits.len()));
    }
    let value = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i64::from_str_radix(digits, 16)).ok()?;
    rng.choice([0, 1, value.wrapping_add(1), value - 1, value.wrapping_mul(2), value / 2, -value])
        .map(|new| new.to_string())
}
