//! Expressions of Rust, as trees that can be laid out in lines.
//!
//! Tables are deep and their leaves are short. A formatter that gives each field a line of its own makes a screenful of
//! one instruction, so these are laid out here: on one line where they fit, and else packed.

use std::fmt::Display;

/// How the items of a group that does not fit on a line are spread over several.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spread {
    /// As many on each line as fit.
    Packed,
    /// One a line, for a sequence whose order is to be read.
    Rows,
    /// One a line too, as the parts of one string literal, with no commas between them.
    Paragraph,
}

#[derive(Clone)]
pub(super) enum Code {
    Atom(String),
    Group(Box<Group>),
}

/// Items between brackets, with commas between them.
#[derive(Clone)]
pub(super) struct Group {
    /// All up to and with the opening bracket.
    pub open: String,
    pub items: Vec<Code>,
    pub close: &'static str,
    pub spread: Spread,
    /// Its length on one line.
    width: usize,
}

impl Group {
    /// On one line, braces have a space inside.
    pub fn padding(&self) -> &'static str {
        if self.close == "}" { " " } else { "" }
    }
}

impl Code {
    fn group(open: String, items: Vec<Self>, close: &'static str, spread: Spread) -> Self {
        let inside = items.iter().map(|item| item.width() + ", ".len()).sum::<usize>().saturating_sub(", ".len());
        let mut group = Group { width: open.len() + inside + close.len(), open, items, close, spread };
        group.width += 2 * group.padding().len();
        Self::Group(Box::new(group))
    }

    /// Its length on one line.
    pub fn width(&self) -> usize {
        match self {
            Self::Atom(text) => text.len(),
            Self::Group(group) => group.width,
        }
    }

    /// The same, with some text before it.
    pub fn after(mut self, prefix: &str) -> Self {
        match &mut self {
            Self::Atom(text) => text.insert_str(0, prefix),
            Self::Group(group) => {
                group.open.insert_str(0, prefix);
                group.width += prefix.len();
            }
        }
        self
    }

    pub fn reference(self) -> Self {
        self.after("&")
    }

    /// Appends it on one line.
    pub fn write_flat(&self, text: &mut String) {
        let group = match self {
            Self::Atom(atom) => return text.push_str(atom),
            Self::Group(group) => group,
        };
        let separator = if group.spread == Spread::Paragraph { " " } else { ", " };
        text.extend([&group.open, group.padding()]);
        for (index, item) in group.items.iter().enumerate() {
            text.push_str(if index == 0 { "" } else { separator });
            item.write_flat(text);
        }
        text.extend([group.padding(), group.close]);
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut text = String::new();
        self.write_flat(&mut text);
        f.write_str(&text)
    }
}

/// A path, a number or a `bool`.
pub(super) fn atom(value: impl ToString) -> Code {
    Code::Atom(value.to_string())
}

/// A string literal.
pub(super) fn text(text: &str) -> Code {
    Code::Atom(format!("{text:?}"))
}

/// A tuple struct of one string literal, which has these lines with spaces between them.
pub(super) fn paragraph(name: &str, lines: Vec<String>) -> Code {
    let lines = lines.iter().map(|line| atom(line.escape_debug())).collect();
    Code::group(format!("{name}(\""), lines, "\")", Spread::Paragraph)
}

pub(super) fn texts(all: &[&str]) -> Code {
    slice(all.iter().map(|each| text(each)).collect())
}

pub(super) fn hex(value: impl Into<u128>) -> Code {
    Code::Atom(format!("{:#x}", value.into()))
}

/// A function, a tuple struct or a variant, with its arguments.
pub(super) fn call(name: &str, arguments: Vec<Code>) -> Code {
    Code::group(format!("{name}("), arguments, ")", Spread::Packed)
}

pub(super) fn tuple(items: Vec<Code>) -> Code {
    call("", items)
}

pub(super) fn array(items: Vec<Code>) -> Code {
    Code::group("[".to_owned(), items, "]", Spread::Packed)
}

pub(super) fn slice(items: Vec<Code>) -> Code {
    Code::group("&[".to_owned(), items, "]", Spread::Packed)
}

/// A slice that has an item a line, unless all fit on one.
pub(super) fn rows(items: Vec<Code>) -> Code {
    Code::group("&[".to_owned(), items, "]", Spread::Rows)
}

pub(super) fn option(value: Option<Code>) -> Code {
    value.map_or(atom("None"), |value| call("Some", vec![value]))
}

/// A struct literal that is being put together.
pub(super) struct Struct {
    name: &'static str,
    fields: Vec<Code>,
    spread: Spread,
}

impl Struct {
    pub fn new(name: &'static str) -> Self {
        Self { name, fields: Vec::new(), spread: Spread::Packed }
    }

    /// One with a field a line.
    pub fn tall(name: &'static str) -> Self {
        Self { spread: Spread::Rows, ..Self::new(name) }
    }

    pub fn field(mut self, name: &str, value: Code) -> Self {
        self.fields.push(value.after(&format!("{name}: ")));
        self
    }

    /// A field that is left to the [base](Self::based_on), unless `is_given`.
    pub fn field_if(self, is_given: bool, name: &str, value: impl FnOnce() -> Code) -> Self {
        if is_given { self.field(name, value()) } else { self }
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    pub fn based_on(mut self, base: &str) -> Code {
        self.fields.push(atom(format!("..{}::{base}", self.name)));
        self.end()
    }

    pub fn end(self) -> Code {
        Code::group(format!("{} {{", self.name), self.fields, "}", self.spread)
    }
}
