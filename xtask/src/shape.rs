//! The measures by which generated Rust is fit to read.

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The size of a Rust file, and of its largest parts.
#[derive(Debug, PartialEq)]
pub struct Shape {
    pub lines: usize,
    /// In characters.
    pub widest_line: usize,
    /// In lines, from its `fn` to its closing brace.
    pub longest_function: usize,
}

impl Shape {
    pub fn of(rust: &str) -> Result<Shape> {
        let tokens = rust.parse().map_err(|error| anyhow!("this is no Rust: {error}"))?;
        Ok(Shape {
            lines: rust.lines().count(),
            widest_line: rust.lines().map(|line| line.chars().count()).max().unwrap_or(0),
            longest_function: longest_function(tokens),
        })
    }
}

fn longest_function(tokens: TokenStream) -> usize {
    let mut longest = 0;
    let mut first_line = None;
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        match token {
            // Without a name it is the type of a pointer.
            TokenTree::Ident(word) if word == "fn" && matches!(tokens.peek(), Some(TokenTree::Ident(_))) => {
                first_line = Some(word.span().start().line);
            }
            TokenTree::Group(group) => {
                let length = match first_line.take_if(|_| group.delimiter() == Delimiter::Brace) {
                    Some(first_line) => group.span().end().line - first_line + 1,
                    None => longest_function(group.stream()),
                };
                longest = longest.max(length);
            }
            _ => {}
        }
    }
    longest
}

#[test]
fn functions_are_measured_inside_modules_and_tables_are_not() {
    let rust = "mod m {\nstatic S: fn() = {\n\n\n\n\n};\nfn f(\n) {\n\"}\";\n}\nfn g() {}\n}\n";
    assert_eq!(Shape::of(rust).unwrap(), Shape { lines: 13, widest_line: 18, longest_function: 4 });
}
