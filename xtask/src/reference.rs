//! Makes `docs/reference.md` from the comments of the prelude.
//!
//! A class whose comment has no example gets its shortest use in the descriptions, so every example is real.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::sources::{files, files_below};
use crate::{Context, Result, ensure, prelude, root};

/// The files of the prelude, in the order of the page.
const CHAPTERS: [&str; 24] = [
    "types",
    "registers",
    "operands",
    "instructions",
    "assembly",
    "bundles",
    "scheduling",
    "operations",
    "patterns",
    "intrinsics",
    "features",
    "meanings",
    "probes",
    "host",
    "calls",
    "frame",
    "hardening",
    "helpers",
    "requests",
    "inline",
    "linking",
    "target",
    "usual",
    "recipes",
];

const INTRODUCTION: &str = "# The description language

Every class and field of the prelude, which `include \"tablesmith.td\"` brings in. [Descriptions](descriptions.md)
says how they fit together, and the [tutorial](tutorial.md) uses them in order. A field without a default must be
set, unless its text says otherwise.

`cargo xtask reference` writes this page from the comments in [`gen/prelude`](../gen/prelude/tablesmith).
";

/// A statement at the top level of a file, with the `///` lines before it.
struct Statement {
    comment: Vec<String>,
    code: String,
}

/// A statement that may serve as an example, without its comments.
struct Use {
    /// From the root of the repository.
    file: String,
    code: String,
}

pub fn path() -> PathBuf {
    root().join("docs/reference.md")
}

/// Brings the prelude's lists up to date, and then the page.
pub fn write() -> Result<()> {
    for (path, text) in prelude::files()? {
        // Touching the prelude rebuilds every target.
        if fs::read_to_string(&path)? != text {
            fs::write(path, text)?;
        }
    }
    Ok(fs::write(path(), text()?)?)
}

/// What the page should say, given the prelude on disk.
pub fn text() -> Result<String> {
    let prelude = root().join("gen/prelude/tablesmith");
    let uses = uses(&prelude)?;
    let mut page = INTRODUCTION.to_owned();
    for chapter in CHAPTERS {
        let source = fs::read_to_string(prelude.join(chapter).with_extension("td"))?;
        let preface: Vec<_> = source.lines().filter_map(|line| line.strip_prefix("//!")).map(unindent).collect();
        write!(page, "\n#{}", prose(&preface))?;
        for statement in statements(&source) {
            page += &entry(&statement, &uses).with_context(|| format!("in {chapter}.td: {}", statement.code))?;
        }
    }
    // Statements that follow each other share a block.
    Ok(page.replace("```\n\n```tablegen\n", ""))
}

/// The statements of the example, the built-in descriptions and the prelude.
fn uses(prelude: &Path) -> Result<Vec<Use>> {
    let mut users = files_below(&root().join("examples/rv32/target-defs"), ".td")?;
    users.extend(files_below(&root().join("target-defs"), ".td")?);
    users.extend(files(prelude, ".td")?);
    let mut uses = Vec::new();
    for path in users {
        let file = path.strip_prefix(root())?.display().to_string();
        for statement in statements(&fs::read_to_string(&path)?) {
            let lines = statement.code.lines().filter(|line| !line.trim_start().starts_with("//"));
            uses.push(Use { file: file.clone(), code: lines.map(|line| format!("{line}\n")).collect() });
        }
    }
    Ok(uses)
}

fn unindent(line: &str) -> String {
    line.strip_prefix(' ').unwrap_or(line).to_owned()
}

fn statements(source: &str) -> Vec<Statement> {
    let mut all = Vec::new();
    let mut comment = Vec::new();
    let mut code = String::new();
    let mut depth = 0;
    for line in source.lines() {
        if code.is_empty() && (line.is_empty() || line.starts_with(['/', '#'])) {
            comment.extend(line.strip_prefix("///").map(unindent));
            continue;
        }
        code = code + line + "\n";
        // Braces in strings and comments are balanced too.
        let plain = line.split("//").next().unwrap_or_default().trim_end();
        depth += plain.matches('{').count() as i32 - plain.matches('}').count() as i32;
        if depth == 0 && plain.ends_with([';', '}']) {
            all.push(Statement { comment: std::mem::take(&mut comment), code: std::mem::take(&mut code) });
        }
    }
    all
}

/// Markdown, in which indented lines are TableGen.
fn prose(lines: &[String]) -> String {
    let is_code = |line: &String| line.starts_with("    ");
    let run = |run: &[String]| match is_code(&run[0]) {
        true => block(&run.iter().map(|line| format!("{}\n", &line[4..])).collect::<String>()),
        false => run.join("\n") + "\n",
    };
    lines.chunk_by(|a, b| is_code(a) == is_code(b)).map(run).collect()
}

fn block(code: &str) -> String {
    format!("```tablegen\n{code}```\n")
}

/// A class or a multiclass gets a heading, a table of its fields and an example. Any other statement is shown as it is.
fn entry(Statement { comment, code }: &Statement, uses: &[Use]) -> Result<String> {
    let Some(class) = Regex::new(r"^(?:multi)?class (\w+)")?.captures(code) else {
        let about = if comment.is_empty() { String::new() } else { format!("\n{}", prose(comment)) };
        return Ok(format!("{about}\n{}", block(code)));
    };
    ensure!(!comment.is_empty(), "the class has no comment");
    let (head, body) = code.split_once(" {\n").unwrap_or((code.trim_end(), ""));
    let mut text = format!("\n### {}\n\n{}\n{}", &class[1], block(&format!("{head}\n")), prose(comment));
    // What a multiclass defines is its own business.
    let rows = if code.starts_with("class") { fields(body)? } else { String::new() };
    if !rows.is_empty() {
        write!(text, "\n| Field | Default | Meaning |\n|---|---|---|\n{rows}")?;
    }
    if !comment.iter().any(|line| line.starts_with("    ")) {
        let Use { file, code } = example(&class[1], uses)?;
        write!(text, "\nFrom [`{file}`](../{file}):\n\n{}", block(code))?;
    }
    Ok(text)
}

/// A row of a table for each field that the body of a class declares.
fn fields(body: &str) -> Result<String> {
    let mut rows = String::new();
    let mut meaning = Vec::new();
    let body = Regex::new(r"(?m)^ *(let|defvar) [^;]*;\n")?.replace_all(body, "");
    let body = Regex::new(r",\n +([^ /])")?.replace_all(&body, ", $1");
    let body = Regex::new(r"(?ms)^ *assert .*?\x22;\n")?.replace_all(&body, "");
    for line in body.lines().map(str::trim).filter(|line| !["}", "///"].contains(line) && !line.starts_with("// ")) {
        if let Some(comment) = line.strip_prefix("/// ") {
            meaning.push(comment);
            continue;
        }
        ensure!(!meaning.is_empty(), "`{line}` has no comment");
        let (field, value) = line.trim_end_matches(';').split_once(" = ").unwrap_or((line.trim_end_matches(';'), "?"));
        let default = match value {
            "?" => String::new(),
            _ if value.starts_with('!') => "computed".to_owned(),
            _ => format!("`{value}`"),
        };
        writeln!(rows, "| `{field}` | {default} | {} |", std::mem::take(&mut meaning).join(" "))?;
    }
    Ok(rows)
}

/// The shortest statement that uses a class, outside the prelude if there is one.
fn example<'a>(class: &str, uses: &'a [Use]) -> Result<&'a Use> {
    let mention = Regex::new(&format!(r"(^ +|[:=,\[(] ?){class}( ?[<{{;,]|$)| {class}<"))?;
    let definition = Regex::new(&format!(r"^class {class}\b"))?;
    uses.iter()
        .filter(|each| each.code.lines().any(|line| mention.is_match(line)) && !definition.is_match(&each.code))
        .min_by_key(|each| (each.file.starts_with("gen/"), each.code.len()))
        .context("the class has no example, and no use")
}
