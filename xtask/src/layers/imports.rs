//! Which files of a crate name which others.
//!
//! This reads tokens and not syntax, so that it sees inside the calls of macros too.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// The segments of a path. A module's are those from the crate's root.
type Segments = Vec<String>;

/// A path in one file that names an item of another. Both are given from `src/`.
pub struct Import {
    pub from: String,
    pub line: usize,
    pub to: String,
}

/// The files below a crate's `src/`, and the first import of each by each other.
pub struct Sources {
    pub files: Vec<String>,
    pub imports: Vec<Import>,
}

impl Sources {
    pub fn read(folder: &Path) -> Result<Sources> {
        let mut files = Vec::new();
        find_files(folder, "", &mut files)?;
        files.sort();
        // A `main.rs` beside a library is a crate of its own, which nothing can import.
        if files.iter().any(|file| file == "lib.rs") {
            files.retain(|file| file != "main.rs");
        }

        let mut scans = Vec::new();
        let mut homes = Homes::new();
        for file in &files {
            let path = folder.join(file);
            let text = std::fs::read_to_string(&path)?;
            let tokens = text.parse().map_err(|error| anyhow!("{}: {error}", path.display()))?;
            let module = module_of(file);
            let mut scan = Scan::default();
            scan.read(tokens, &module);
            homes.insert(module, file);
            homes.extend(scan.exported_macros.iter().map(|name| (vec![name.clone()], file.as_str())));
            scans.push(scan);
        }

        let mut imports: Vec<Import> = Vec::new();
        for (file, scan) in files.iter().zip(&scans) {
            for mention in &scan.mentions {
                let Some(path) = scan.resolve(mention, &homes) else { continue };
                let Some(&to) = (0..=path.len()).rev().find_map(|length| homes.get(&path[..length])) else { continue };
                if to != file && !imports.iter().any(|import| import.from == *file && import.to == to) {
                    imports.push(Import { from: file.clone(), line: mention.line, to: to.to_owned() });
                }
            }
        }
        Ok(Sources { files, imports })
    }
}

/// The file of each module that has one, and of each exported macro, whose path is the root's wherever it is defined.
type Homes<'a> = BTreeMap<Segments, &'a str>;

fn find_files(folder: &Path, prefix: &str, files: &mut Vec<String>) -> Result<()> {
    for entry in folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            find_files(&entry.path(), &format!("{name}/"), files)?;
        } else if name.ends_with(".rs") {
            files.push(name);
        }
    }
    Ok(())
}

/// The module that a file is.
pub fn module_of(file: &str) -> Segments {
    if matches!(file, "lib.rs" | "main.rs") {
        return Vec::new();
    }
    file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').map(str::to_owned).collect()
}

/// A path as it is written, and the module that it is written in.
struct Mention {
    module: Segments,
    path: Segments,
    line: usize,
    /// The name that it brings into scope, if it is part of a `use`.
    binds: Option<String>,
}

/// What one file holds.
#[derive(Default)]
struct Scan {
    mentions: Vec<Mention>,
    exported_macros: Vec<String>,
}

impl Scan {
    fn read(&mut self, tokens: TokenStream, module: &[String]) {
        use TokenTree::{Group, Ident};

        let tokens: Vec<_> = tokens.into_iter().collect();
        let mut rest = &tokens[..];
        let mut exporting = false;
        loop {
            rest = match rest {
                [] => return,
                [Ident(word), Ident(name), Group(body), rest @ ..] if word == "mod" => {
                    self.read(body.stream(), &[module, &[name.to_string()]].concat());
                    rest
                }
                // These paths are those of generated code.
                [Ident(word), TokenTree::Punct(_), Group(_), rest @ ..] if word == "quote" => rest,
                // `pub(in crate::a)` imports nothing.
                [Ident(word), Group(scope), rest @ ..] if word == "pub" && starts_with(scope.stream(), "in") => rest,
                [Ident(word), _, Ident(name), rest @ ..] if word == "macro_rules" && exporting => {
                    self.exported_macros.push(name.to_string());
                    exporting = false;
                    rest
                }
                [Ident(word), rest @ ..] if word == "use" => self.read_path(rest, module, Vec::new(), true),
                [Ident(_), after @ ..] if after_separator(after).is_some() => {
                    self.read_path(rest, module, Vec::new(), false)
                }
                [Group(group), rest @ ..] => {
                    exporting |= starts_with(group.stream(), "macro_export");
                    self.read(group.stream(), module);
                    rest
                }
                [_, rest @ ..] => rest,
            };
        }
    }

    /// Reads the rest of `path`, which may end in a list in braces, and returns the tokens that follow.
    fn read_path<'a>(
        &mut self,
        mut tokens: &'a [TokenTree],
        module: &[String],
        mut path: Segments,
        in_use: bool,
    ) -> &'a [TokenTree] {
        let Some(first) = tokens.first() else { return tokens };
        let line = first.span().start().line;
        loop {
            match tokens {
                [TokenTree::Group(list), rest @ ..] if list.delimiter() == Delimiter::Brace => {
                    let list: Vec<_> = list.stream().into_iter().collect();
                    for item in list.split(|token| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ',')) {
                        self.read_path(item, module, path.clone(), in_use);
                    }
                    return rest;
                }
                [TokenTree::Ident(segment), rest @ ..] => {
                    if segment != "self" || path.is_empty() {
                        path.push(segment.to_string());
                    }
                    tokens = rest;
                    let Some(more) = after_separator(rest) else { break };
                    tokens = more;
                }
                _ => break,
            }
        }
        let name = match tokens {
            [TokenTree::Ident(word), TokenTree::Ident(alias), ..] if word == "as" => Some(alias.to_string()),
            _ => path.last().cloned(),
        };
        self.mentions.push(Mention { module: module.to_vec(), path, line, binds: name.filter(|_| in_use) });
        tokens
    }

    /// The path from the crate's root, or nothing if it leads into another crate.
    fn resolve(&self, mention: &Mention, homes: &Homes) -> Option<Segments> {
        mention.anchored(homes).or_else(|| {
            // It may start with a module that a `use` has brought in.
            let (first, rest) = mention.path.split_first()?;
            let import = self.mentions.iter().find(|import| import.binds.as_ref() == Some(first))?;
            Some([&import.anchored(homes)?, rest].concat())
        })
    }
}

impl Mention {
    /// The path from the crate's root, if it starts with `crate`, `super`, `self` or a child of its module.
    fn anchored(&self, homes: &Homes) -> Option<Segments> {
        let mut whole = self.module.clone();
        for segment in &self.path {
            match segment.as_str() {
                "crate" => whole.clear(),
                "super" => whole.truncate(whole.len().checked_sub(1)?),
                "self" => {}
                _ => whole.push(segment.clone()),
            }
        }
        let is_anchored = matches!(self.path.first()?.as_str(), "crate" | "super" | "self")
            || homes.contains_key(whole.get(..=self.module.len())?);
        is_anchored.then_some(whole)
    }
}

fn starts_with(tokens: TokenStream, word: &str) -> bool {
    matches!(tokens.into_iter().next(), Some(TokenTree::Ident(first)) if first == word)
}

/// What follows a leading `::`.
fn after_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    let [TokenTree::Punct(first), TokenTree::Punct(second), rest @ ..] = tokens else { return None };
    (first.as_char() == ':' && first.spacing() == Spacing::Joint && second.as_char() == ':').then_some(rest)
}
