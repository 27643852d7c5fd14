//! Rust names for records. Whatever a record is called, its name is valid and unlike the others.

use proc_macro2::{Ident, Span};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::collections::BTreeMap;

/// One module's names. It remembers which were asked for, so that only those are defined.
pub(super) struct Names<K> {
    is_upper: bool,
    /// The name of each key, and for each name that is taken the last number that was put after it.
    given: RefCell<(BTreeMap<K, Ident>, FxHashMap<String, usize>)>,
}

impl<K: Ord + Clone> Names<K> {
    pub fn upper() -> Self {
        Self { is_upper: true, given: RefCell::default() }
    }

    pub fn lower(taken: &[&str]) -> Self {
        Self {
            is_upper: false,
            given: RefCell::new((BTreeMap::new(), taken.iter().map(|&name| (name.to_owned(), 1)).collect())),
        }
    }

    pub fn get(&self, key: K, wish: impl FnOnce() -> String) -> Ident {
        let (given, taken) = &mut *self.given.borrow_mut();
        let new = || {
            let stem = self.spell(&wish());
            let mut name = stem.clone();
            while taken.contains_key(&name) {
                name = format!("{stem}_{}", taken.entry(stem.clone()).and_modify(|last| *last += 1).or_default());
            }
            taken.insert(name.clone(), 1);
            Ident::new(&name, Span::call_site())
        };
        given.entry(key).or_insert_with(new).clone()
    }

    fn spell(&self, wish: &str) -> String {
        #[rustfmt::skip]
        const KEYWORDS: [&str; 52] = [
            "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "crate", "do", "dyn", "else",
            "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod",
            "move", "mut", "override", "priv", "pub", "ref", "return", "self", "static", "struct", "super", "trait", "true",
            "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while", "yield", "union",
        ];
        let mut spaced = String::new();
        for (previous, letter) in [' '].into_iter().chain(wish.chars()).zip(wish.chars()) {
            spaced.extend((previous.is_ascii_lowercase() && letter.is_ascii_uppercase()).then_some(' '));
            spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        }
        let mut name = spaced.split_whitespace().collect::<Vec<_>>().join("_");
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || !self.is_upper && KEYWORDS.contains(&&*name)
        {
            name = format!("the_{name}").trim_end_matches('_').to_owned();
        }
        if self.is_upper { name.to_ascii_uppercase() } else { name }
    }

    /// All that were asked for so far, in the order of their keys.
    pub fn used(&self) -> Vec<(K, Ident)> {
        self.given.borrow().0.clone().into_iter().collect()
    }
}
