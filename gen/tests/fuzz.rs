//! Mutates TableGen files and descriptions. Each mutant must end in a result or a located error,
//! and the Rust of those that pass the checks must compile.
//!
//! `cargo test -p tablesmith-gen --test fuzz -- --seconds 1200 --seed 5000` runs it for longer, and
//! `--only language` or `--only checks` runs one half.

#[allow(dead_code, reason = "the other tests use the rest")]
mod common;

use common::{Project, TOY, assert_compiles, cases};
use fastrand::Rng;
use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};
use tablesmith_gen::records::Format;

const NUMBERS: [&str; 16] = [
    "0",
    "1",
    "-1",
    "2",
    "3",
    "8",
    "31",
    "64",
    "65",
    "255",
    "256",
    "65536",
    "0x80000000",
    "0b1",
    "0x7fffffffffffffff",
    "-9223372036854775808",
];

/// The parts of the prelude that the toy does without.
const EXTRAS: &str = include_str!("inputs/extras.td");

/// Words, numbers, strings and single marks, each with the space after it.
fn tokens(text: &str) -> Vec<&str> {
    let token = regex_lite::Regex::new(r#"(//.*|"(\\.|[^"\n])*"|\[\{|\}\]|\.\.\.|[$!-]?\w+|\S)\s*"#).unwrap();
    token.find_iter(text).map(|found| found.as_str()).filter(|token| !token.starts_with("//")).collect()
}

/// Tokens of one kind can mostly stand for each other, so that a mutant gets past the parser.
fn kind(token: &str) -> char {
    const KEYWORDS: &str = "bit bits class code dag def defm defvar foreach in include int let list multiclass string";
    match token.chars().next().unwrap_or_default() {
        '0'..='9' | '-' => '0',
        _ if KEYWORDS.split(' ').any(|keyword| keyword == token.trim_end()) => 'k',
        'A'..='Z' => 'A',
        'a'..='z' => 'a',
        first => first,
    }
}

/// Where the operand, argument or element that starts at a token ends.
fn end_of_value(tokens: &[&str], start: usize) -> usize {
    let mut depth = 0;
    let is_end = |token: &&str| {
        depth +=
            i32::from(token.starts_with(['(', '[', '{', '<'])) - i32::from(token.starts_with([')', ']', '}', '>']));
        depth < 0 || depth == 0 && token.starts_with([',', ';'])
    };
    tokens[start..].iter().position(is_end).map_or(tokens.len(), |length| start + length)
}

fn mutate<'a>(rng: &mut Rng, original: &[&'a str], donor: &[&'a str], is_gentle: bool) -> String {
    let mut tokens = original.to_vec();
    for _ in 0..rng.usize(1..=2) {
        let start_of_value = |rng: &mut Rng, tokens: &[&str]| {
            let starts = (1..tokens.len()).filter(|&at| tokens[at - 1].starts_with([',', '[', '<', '=']));
            rng.choice(starts.collect::<Vec<_>>()).unwrap_or(0)
        };
        let words: Vec<_> = (0..tokens.len()).filter(|&at| "0Aa$!\"".contains(kind(tokens[at]))).collect();
        let Some(word) = rng.choice(words) else { break };
        let at = rng.usize(..tokens.len());
        let start = start_of_value(rng, &tokens);
        let other = start_of_value(rng, donor);
        let value = start..end_of_value(&tokens, start);
        match rng.u8(..if is_gentle { 8 } else { 11 }) {
            0..4 if kind(tokens[word]) == '0' => tokens[word] = NUMBERS[rng.usize(..NUMBERS.len())],
            0..4 => {
                let alike: Vec<_> = donor.iter().filter(|token| kind(token) == kind(tokens[word])).collect();
                tokens.splice(word..=word, [rng.choice(alike).map_or("?", |token| token.trim_end()), " "]);
            }
            4 => drop(tokens.splice(value, donor[other..end_of_value(donor, other)].iter().copied())),
            5 => drop(tokens.splice(value, ["?"])),
            6 => {
                let has_comma = tokens.get(value.end).is_some_and(|next| next.starts_with(','));
                tokens.drain(start..value.end + usize::from(has_comma));
            }
            7 => drop(tokens.splice(start..start, [&tokens[value], &[", "]].concat())),
            8 => drop(tokens.remove(at)),
            9 => tokens.insert(at, donor[rng.usize(..donor.len())]),
            _ => tokens.insert(at, ["\u{e9}", "\0", "\r", "\"", "/*", "\n#", "\\", "\u{1f600}"][rng.usize(..8)]),
        }
    }
    tokens.concat()
}

/// Runs one mutant for each seed. Returns how many failed.
fn fuzz(
    name: &str,
    quick: u64,
    mutant: impl Fn(&mut Rng) -> String,
    mut run: impl FnMut(&Project) -> Result<(), tablesmith_gen::Error>,
) -> usize {
    let number = |flag| option(flag).map(|text| text.parse::<u64>().expect("a number"));
    let start = Instant::now();
    let first = number("--seed").unwrap_or(0);
    let limit = number("--seconds").map(Duration::from_secs);
    let mut count = 0;
    let mut accepted = 0;
    let mut failed = 0;
    while option("--only").is_none_or(|only| only == name)
        && limit.map_or(count < quick, |limit| start.elapsed() < limit)
    {
        // The mutant is on disk while it runs, so one that hangs or ends the process can be found.
        let text = mutant(&mut Rng::with_seed(first + count));
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.td"));
        std::fs::write(&file, &text).unwrap();
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            let Err(error) = run(&Project::new(&[("mutant.td", &text)])) else { return true };
            let first = error.messages().first().expect("an error has a message");
            assert!(first.contains(".td:") && !first.contains("internal error"), "{first}");
            false
        }));
        if outcome.is_err() {
            let kept = file.with_file_name(format!("{name}-{}.td", first + count));
            std::fs::rename(&file, &kept).unwrap();
            eprintln!("failed: {}", kept.display());
        }
        count += 1;
        failed += usize::from(outcome.is_err());
        accepted += usize::from(matches!(outcome, Ok(true)));
    }
    println!("{name}: {count} mutants in {:.0?}, {accepted} accepted, {failed} failed", start.elapsed());
    failed
}

fn option(flag: &str) -> Option<String> {
    std::env::args().skip_while(|argument| argument != flag).nth(1)
}

fn main() {
    let files =
        [include_str!("inputs/operators.td"), include_str!("inputs/statements.td"), include_str!("inputs/faults.td")];
    let texts: Vec<_> = files.into_iter().flat_map(cases).collect();
    let corpus: Vec<_> = texts.iter().map(|text| tokens(text)).collect();
    let from_corpus = |rng: &mut Rng| {
        let original = &corpus[rng.usize(..corpus.len())];
        let other = &corpus[rng.usize(..corpus.len())];
        let donor = if rng.bool() { original } else { other };
        mutate(rng, original, donor, false)
    };
    let mut failed = fuzz("language", 3000, from_corpus, |project| {
        let records = project.evaluate()?;
        records.print(Format::Text)?;
        serde_json::from_str::<serde_json::Value>(&records.print(Format::Json)?).expect("valid JSON");
        Ok(())
    });

    /// It bounds the time that rustc takes after a long run.
    const MOST_COMPILED: usize = 200;
    let description = format!("{TOY}{EXTRAS}");
    let mut modules = BTreeSet::new();
    modules.insert(Project::new(&[("mutant.td", &description)]).generate().unwrap().rust);
    let original = tokens(&description);
    failed += fuzz(
        "checks",
        100,
        |rng| mutate(rng, &original, &original, true),
        |project| {
            let rust = project.generate()?.rust;
            if modules.len() < MOST_COMPILED {
                modules.insert(rust);
            }
            Ok(())
        },
    );
    assert_eq!(failed, 0);
    assert_compiles("mutants", &Vec::from_iter(modules));
}
