//! What scripts say.

use crate::error::Error;
use crate::options::Format;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::rc::Rc;

/// A place in one of the texts.
#[derive(Clone, Copy)]
pub struct At {
    pub source: usize,
    pub offset: usize,
}

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub at: At,
}

/// All scripts of a link, and the assignments of its command line.
#[derive(Default)]
pub struct Script {
    /// The name and the text of each file.
    pub sources: Vec<(String, Rc<str>)>,
    pub statements: Vec<Statement>,
    pub regions: Vec<Region>,
    /// A further name, and that of its region.
    pub aliases: Vec<(Name, Name)>,
    pub entry: Option<Name>,
    pub wanted: Vec<Name>,
    /// The files to link that have not been read yet.
    pub inputs: Vec<Name>,
    pub search_folders: Vec<String>,
    pub format: Option<Format>,
    pub has_sections: bool,
    /// It leaves room for the file's headers, so those are loaded.
    pub counts_headers: bool,
}

pub struct Region {
    pub name: Name,
    /// The letters that say which sections it takes by default.
    pub attributes: String,
    pub origin: Expression,
    pub length: Expression,
}

pub enum Statement {
    Assign(Assignment),
    Assert(At, Expression, String),
    /// Only outside an output section.
    Output(Box<OutputRule>),
    /// This and the rest, only inside one.
    Select(Selection),
    /// A number in so many bytes.
    Data(usize, Expression),
    Fill(Filler),
}

pub struct Assignment {
    /// A symbol, or the dot.
    pub target: Name,
    pub value: Expression,
    /// It holds only if something wants the symbol, and nothing else defines it.
    pub is_provided: bool,
    pub is_hidden: bool,
}

impl Assignment {
    pub fn moves_dot(&self) -> bool {
        self.target.text == "."
    }
}

/// What gaps are filled with: the low bytes of a number, the highest first.
pub struct Filler {
    pub size: usize,
    pub value: Expression,
}

#[derive(Clone, Copy, PartialEq)]
pub enum OutputKind {
    Usual,
    /// It takes addresses, but no bytes of the file.
    NoLoad,
    ReadOnly,
    /// It takes no addresses.
    Info,
}

pub struct OutputRule {
    pub name: Name,
    pub kind: OutputKind,
    pub address: Option<Expression>,
    pub load_address: Option<Expression>,
    pub alignment: Option<Expression>,
    /// In the place of each input's own.
    pub input_alignment: Option<Expression>,
    pub body: Vec<Statement>,
    pub region: Option<Name>,
    pub load_region: Option<Name>,
    pub filler: Option<Filler>,
}

impl OutputRule {
    pub fn discards(&self) -> bool {
        self.name.text == "/DISCARD/"
    }
}

/// Some input sections.
pub struct Selection {
    pub files: String,
    pub sorts_files: bool,
    pub excluded_files: Vec<String>,
    pub patterns: Vec<Pattern>,
    pub keeps: bool,
}

pub struct Pattern {
    pub names: String,
    pub excluded_files: Vec<String>,
    /// The most significant first.
    pub orders: Vec<Order>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Name,
    Alignment,
    /// The number that ends the name of a section of constructors.
    Priority,
}

pub enum Expression {
    Number(u64),
    Dot,
    Symbol(Name),
    Ask(Question, Name),
    HeadersSize,
    PageSize,
    Unary(Unary, Box<Self>),
    Binary(At, Binary, Box<[Self; 2]>),
    /// A test, and the two values that it chooses between.
    Choose(Box<[Self; 3]>),
}

/// What a function says of a symbol, an output section or a region.
#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    Defined,
    Address,
    LoadAddress,
    Size,
    Alignment,
    Origin,
    Length,
}

#[derive(Clone, Copy)]
pub enum Unary {
    Negate,
    Invert,
    Not,
    Absolute,
    Log2Ceil,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Both,
    Either,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Min,
    Max,
    Align,
}

impl Expression {
    /// Visits the symbols whose values it reads.
    pub fn for_each_symbol<'s>(&'s self, visit: &mut impl FnMut(&'s Name)) {
        match self {
            Self::Symbol(name) => visit(name),
            Self::Unary(_, operand) => operand.for_each_symbol(visit),
            Self::Binary(_, _, operands) => operands.iter().for_each(|operand| operand.for_each_symbol(visit)),
            Self::Choose(operands) => operands.iter().for_each(|operand| operand.for_each_symbol(visit)),
            _ => {}
        }
    }
}

impl Statement {
    /// Its own, without those of a body.
    pub fn expressions(&self) -> Vec<&Expression> {
        match self {
            Self::Assign(Assignment { value, .. }) | Self::Assert(_, value, _) | Self::Data(_, value) => vec![value],
            Self::Fill(filler) => vec![&filler.value],
            Self::Select(_) => Vec::new(),
            Self::Output(rule) => {
                let stated = [&rule.address, &rule.load_address, &rule.alignment, &rule.input_alignment];
                stated.into_iter().flatten().chain(rule.filler.iter().map(|filler| &filler.value)).collect()
            }
        }
    }
}

impl Script {
    pub fn output_rules(&self) -> impl Iterator<Item = &OutputRule> {
        self.statements.iter().filter_map(|each| if let Statement::Output(rule) = each { Some(&**rule) } else { None })
    }

    /// Those inside output sections too.
    pub fn all_statements(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().chain(self.output_rules().flat_map(|rule| &rule.body))
    }

    /// A fault, with its line.
    pub fn fault(&self, at: At, cause: impl std::fmt::Display) -> Error {
        let (name, text) = &self.sources[at.source];
        let line_start = text[..at.offset].rfind('\n').map_or(0, |end| end + 1);
        let line = text[line_start..].lines().next().unwrap_or_default();
        let start = line.len().min(at.offset - line_start);
        let word = line[start..].find(|each: char| each.is_whitespace() || "(){},;".contains(each));
        let annotation = AnnotationKind::Primary.span(start..word.map_or(line.len(), |length| start + length));
        let number = 1 + text[..line_start].matches('\n').count();
        let snippet = Snippet::source(line).line_start(number).path(name).annotation(annotation);
        Error(
            Renderer::plain()
                .render(&[Group::with_title(Level::ERROR.primary_title(cause.to_string())).element(snippet)]),
        )
    }
}
