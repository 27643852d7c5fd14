//! Cuts a module into one for each symbol that it exports, so that a program links only what it uses.
//!
//! One run of clang thus makes hundreds of members. The text must be laid out as LLVM prints it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Declared,
    /// Each piece that uses it gets a copy.
    Private,
    Function,
    Variable,
}

pub(super) struct Module<'a> {
    /// The lines that define no symbol: the triple, types, attributes and metadata.
    shared: String,
    symbols: BTreeMap<&'a str, (Kind, &'a str)>,
}

/// The symbols that a text names, in order.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let is_past_name = |letter: char| !letter.is_ascii_alphanumeric() && !"_.$".contains(letter);
    text.split('@').skip(1).filter_map(move |rest| rest.split(is_past_name).next())
}

fn kind_of(line: &str) -> Option<Kind> {
    let has = |wanted: &[&str]| line.split(' ').take(3).any(|word| wanted.contains(&word));
    let exported = match line.split(' ').next()? {
        "define" => Kind::Function,
        "declare" => return Some(Kind::Declared),
        word if word.starts_with('@') => Kind::Variable,
        _ => return None,
    };
    Some(if has(&["external", "extern_weak"]) {
        Kind::Declared
    } else if has(&["private", "internal"]) {
        Kind::Private
    } else {
        exported
    })
}

impl<'a> Module<'a> {
    /// A definition replaces an earlier declaration.
    pub fn read(mut text: &'a str) -> Self {
        let mut module = Self { shared: String::new(), symbols: BTreeMap::new() };
        while !text.is_empty() {
            let ending = if text.starts_with("define ") { "\n}\n" } else { "\n" };
            let (item, rest) = text.split_at(text.find(ending).map_or(text.len(), |at| at + ending.len()));
            text = rest;
            match (kind_of(item), names(item).next()) {
                (Some(kind), Some(name)) => _ = module.symbols.insert(name, (kind, item)),
                _ if item.starts_with([';', '\n']) || item.starts_with("source_filename") => {}
                _ => module.shared += item,
            }
        }
        module
    }

    pub fn exports(&self) -> Vec<&'a str> {
        let exported = self.symbols.iter().filter(|(_, (kind, _))| matches!(kind, Kind::Function | Kind::Variable));
        exported.map(|(&name, _)| name).collect()
    }

    /// The definition of one of those functions again, under another name and the convention with this number.
    pub fn copy(&self, function: &str, name: &str, convention: u32) -> String {
        let text = self.symbols[function].1.replacen(&format!("@{function}("), &format!("@{name}("), 1);
        let rest = text.trim_start_matches("define ").trim_start_matches("dso_local ");
        format!("define dso_local cc {convention} {rest}")
    }

    /// The module that defines one of those.
    pub fn piece(&self, export: &'a str) -> String {
        let mut text = self.shared.clone();
        let mut seen = BTreeSet::from([export]);
        let mut wanted = vec![export];
        while let Some(name) = wanted.pop() {
            match self.symbols.get(name) {
                Some((Kind::Function, _)) if name != export => _ = writeln!(text, "declare dso_local void @{name}()"),
                Some((Kind::Variable, _)) if name != export => {
                    _ = writeln!(text, "@{name} = external dso_local global i8")
                }
                Some((_, item)) => {
                    text += item;
                    wanted.extend(names(item).filter(|&other| seen.insert(other)));
                }
                None => {}
            }
        }
        text
    }
}
