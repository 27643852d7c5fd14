//! Rust names for records. Whatever a record is called, its name is valid and unlike the others.

use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::collections::BTreeMap;

#[rustfmt::skip]
const KEYWORDS: [&str; 52] = [
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate", "do", "dyn", "else",
    "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod",
    "move", "mut", "override", "priv", "pub", "ref", "return", "self", "static", "struct", "super", "trait", "true",
    "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while", "yield", "union",
];

/// Hands out the names of one module.
pub(super) struct Speller {
    is_upper: bool,
    /// For each name that is taken, the last number that was put after it.
    taken: FxHashMap<String, usize>,
}

impl Speller {
    pub fn lower(taken: &[&str]) -> Self {
        Self { is_upper: false, taken: taken.iter().map(|&name| (name.to_owned(), 1)).collect() }
    }

    /// A name that nothing has yet, as near to a wish as can be.
    pub fn fresh(&mut self, wish: &str) -> String {
        let stem = self.spell(wish);
        let mut name = stem.clone();
        while self.taken.contains_key(&name) {
            let last = self.taken.entry(stem.clone()).or_default();
            *last += 1;
            name = format!("{stem}_{last}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }

    fn spell(&self, wish: &str) -> String {
        let mut spaced = String::new();
        let mut previous = ' ';
        for letter in wish.chars() {
            if previous.is_ascii_lowercase() && letter.is_ascii_uppercase() {
                spaced.push(' ');
            }
            spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
            previous = letter;
        }
        let mut name = spaced.split_whitespace().collect::<Vec<_>>().join("_");
        let is_keyword = !self.is_upper && KEYWORDS.contains(&&*name);
        if is_keyword || !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            name = format!("the_{name}").trim_end_matches('_').to_owned();
        }
        if self.is_upper { name.to_ascii_uppercase() } else { name }
    }
}

/// A name for each key. It remembers which were asked for, so that only those are defined.
pub(super) struct Names<K> {
    speller: RefCell<Speller>,
    given: RefCell<BTreeMap<K, String>>,
}

/// Those of constants and statics.
impl<K> Default for Names<K> {
    fn default() -> Self {
        let speller = Speller { is_upper: true, taken: FxHashMap::default() };
        Self { speller: speller.into(), given: RefCell::default() }
    }
}

impl<K: Ord + Copy> Names<K> {
    /// Those of functions and modules.
    pub fn lower(taken: &[&str]) -> Self {
        Self { speller: Speller::lower(taken).into(), given: RefCell::default() }
    }

    pub fn get(&self, key: K, wish: impl FnOnce() -> String) -> String {
        self.given.borrow_mut().entry(key).or_insert_with(|| self.speller.borrow_mut().fresh(&wish())).clone()
    }

    /// All that were asked for so far, in the order of their keys.
    pub fn used(&self) -> Vec<(K, String)> {
        self.given.borrow().iter().map(|(&key, name)| (key, name.clone())).collect()
    }
}
