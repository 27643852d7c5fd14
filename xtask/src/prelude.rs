//! Writes the prelude's lists of types, operations and kinds of symbol from the tables of `isa`.
//!
//! The prelude must be whole on disk, since `llvm-tblgen` reads it too. Each list stands between two marks in a file
//! whose other lines are written by hand.

use std::fs;
use std::path::PathBuf;

use tablesmith_isa::catalog::{self, Family, Form, Term};
use tablesmith_isa::op::Op;
use tablesmith_isa::reach;
use tablesmith_isa::scheme::Relation;
use tablesmith_isa::split::Splitting;
use tablesmith_isa::type_set::{self, Set};
use tablesmith_isa::types::Type;

use crate::{Context, Result, root};

/// The width of the lines of a description.
const COLUMNS: usize = 100;

const END: &str = "// End of what `cargo xtask reference` writes.\n";

/// Each file of the prelude that holds a list, with the text that it should have.
pub fn files() -> Result<Vec<(PathBuf, String)>> {
    Ok(vec![
        with_list("types.td", "isa/src/types.rs and type_set.rs", &types())?,
        with_list("operations.td", "isa/src/catalog.rs and split.rs", &operations())?,
        with_list("operands.td", "isa/src/reach.rs", &symbols())?,
    ])
}

fn with_list(file: &str, source: &str, list: &str) -> Result<(PathBuf, String)> {
    let path = root().join("gen/prelude/tablesmith").join(file);
    let text = fs::read_to_string(&path)?;
    let start = format!("// `cargo xtask reference` writes what follows from {source}.\n");
    let (before, rest) = text.split_once(&start).with_context(|| format!("{file} lacks the line {start}"))?;
    let (_, after) = rest.split_once(END).with_context(|| format!("{file} lacks the line {END}"))?;
    Ok((path, format!("{before}{start}{list}{END}{after}")))
}

fn types() -> String {
    let mut text = String::new();
    for ty in Type::all_named().filter(|ty| ty.bits() != 0) {
        text += &format!("def {} : ValueType<{}>;\n", ty.name(), ty.bits());
    }
    text += "\n";
    for &(set, about) in type_set::DEFINED {
        text += &format!("{}def {} : {};\n", comment(about), mention(set), definition(set));
    }
    text
}

fn symbols() -> String {
    let def = |kind: &reach::Kind| format!("{}def {} : Symbol<{}>;\n", comment(kind.comment), kind.name, kind.reach.0);
    reach::DEFINED.iter().map(def).collect()
}

fn operations() -> String {
    let mut text = String::new();
    for section in catalog::SECTIONS {
        text += "\n";
        text += &comment(section.comment);
        for &set in section.defines {
            text += &format!("defvar {} = {};\n", mention(set), definition(set));
        }
        for family in section.families {
            for ops in family.ops.chunk_by(|&a, &b| splits_into(a) == splits_into(b)) {
                text += &defs(family, ops);
            }
        }
    }
    text + "\n"
}

/// The statement that defines some operations of a family, which all split alike.
fn defs(family: &Family, ops: &[Op]) -> String {
    let class = class(family);
    let body = body(family, ops[0]);
    let lines = match ops {
        [only] => vec![format!("def {} : {class}", only.name())],
        _ => {
            let names = format!("{}] in", quoted(ops));
            let mut lines =
                wrap("foreach name = [", "                ", names.split_inclusive(", ").map(str::trim_end));
            lines.push(format!("  def \"\"#name : {class}"));
            lines
        }
    };
    let ending = if body.is_empty() { ";".to_owned() } else { format!(" {{ {} }}", body.join(" ")) };
    let one_line = lines.iter().map(|line| line.trim_start()).collect::<Vec<_>>().join(" ") + &ending;
    if one_line.len() <= COLUMNS {
        return one_line + "\n";
    }
    let last = &lines[lines.len() - 1];
    if last.len() + ending.len() <= COLUMNS || body.is_empty() {
        return format!("{}{ending}\n", lines.join("\n"));
    }
    let indent = if ops.len() == 1 { "" } else { "  " };
    let fields: String = body.iter().map(|field| format!("{indent}  {field}\n")).collect();
    format!("{} {{\n{fields}{indent}}}\n", lines.join("\n"))
}

fn class(family: &Family) -> String {
    match family.form {
        Form::Unary(set) => format!("Unary<{}>", mention(set)),
        Form::Binary(set) => format!("Binary<{}>", mention(set)),
        Form::Ternary(set) => format!("Ternary<{}>", mention(set)),
        Form::Test(set) => format!("Test<{}>", mention(set)),
        Form::Conversion(from, to) => match family.relation {
            Relation::SameLanes => format!("Conversion<{}, {}>", mention(from), mention(to)),
            relation => format!("Conversion<{}, {}, \"{}\">", mention(from), mention(to), relation.name()),
        },
        Form::Other { result, operands, variables } => {
            let operands: Vec<_> = operands.iter().copied().map(term).collect();
            let variables: String = variables.iter().map(|&set| format!(", {}", mention(set))).collect();
            format!("Operation<{}, [{}]{variables}>", term(result), operands.join(", "))
        }
    }
}

/// A `let` for each field that the class does not set.
fn body(family: &Family, op: Op) -> Vec<String> {
    let mut fields = Vec::new();
    if family.relation != Relation::SameLanes && !matches!(family.form, Form::Conversion(..)) {
        fields.push(format!("let Relation = \"{}\";", family.relation.name()));
    }
    if family.is_commutative {
        fields.push("let Commutative = 1;".to_owned());
    }
    if let Some(others) = splits_into(op) {
        fields.push(format!("let SplitsInto = [{}];", quoted(others)));
    }
    if family.is_optional {
        fields.push("let Optional = 1;".to_owned());
    }
    fields
}

/// The value of `SplitsInto`, which speaks only of what is computed on the parts.
fn splits_into(op: Op) -> Option<&'static [Op]> {
    match op.splitting()? {
        Splitting::Access | Splitting::Library => None,
        splitting => Some(splitting.also_needs()),
    }
}

fn quoted(ops: &[Op]) -> String {
    ops.iter().map(|op| format!("\"{}\"", op.name())).collect::<Vec<_>>().join(", ")
}

fn term(term: Term) -> &'static str {
    match term {
        Term::A => "TypeA",
        Term::B => "TypeB",
        Term::Pointer => "iptr",
        Term::Is(ty) => ty.name(),
    }
}

fn mention(set: Set) -> String {
    match set {
        Set::One(ty) => ty.name().to_owned(),
        Set::Named(name, _) => name.to_owned(),
        Set::Listed(_) => definition(set),
    }
}

fn definition(set: Set) -> String {
    let members = match set {
        Set::One(_) => vec![mention(set)],
        Set::Listed(members) | Set::Named(_, members) => members.iter().copied().map(mention).collect(),
    };
    format!("TypeSet<[{}]>", members.join(", "))
}

/// A doc comment with a paragraph for each line of `text`.
fn comment(text: &str) -> String {
    let paragraphs: Vec<_> =
        text.lines().map(|paragraph| wrap("/// ", "/// ", paragraph.split(' ')).join("\n") + "\n").collect();
    paragraphs.join("///\n")
}

/// Fills lines with words. They start with `first` and then with `later`.
fn wrap<'a>(first: &str, later: &str, words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() <= COLUMNS => *line += &format!(" {word}"),
            Some(_) => lines.push(format!("{later}{word}")),
            None => lines.push(format!("{first}{word}")),
        }
    }
    lines
}
