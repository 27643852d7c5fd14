//! Makes `docs/reference.md` from the comments of the prelude.
//!
//! A class whose comment has no example gets its shortest use in the descriptions, so every example is real.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use regex_lite::Regex;

use crate::sources::{files, files_below};
use crate::{Context, Result, ensure, root};

const CHAPTERS: [&str; 10] =
    ["types", "registers", "operands", "instructions", "operations", "patterns", "calls", "frame", "target", "recipes"];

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

pub fn path() -> PathBuf {
    root().join("docs/reference.md")
}

pub fn text() -> Result<String> {
    let prelude = root().join("gen/prelude/tablesmith");
    let folders = [root().join("examples/rv32/target-defs"), root().join("target-defs")];
    let mut users = [files_below(&folders[0], ".td")?, files_below(&folders[1], ".td")?].concat();
    users.extend(files(&prelude, ".td")?);
    let mut uses = Vec::new();
    for file in users {
        let name = file.strip_prefix(root())?.display().to_string();
        uses.extend(statements(&fs::read_to_string(&file)?).into_iter().map(|each| (name.clone(), each.code)));
    }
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

fn unindent(line: &str) -> String {
    line.strip_prefix(' ').unwrap_or(line).to_owned()
}

fn statements(source: &str) -> Vec<Statement> {
    let (mut all, mut comment, mut code, mut depth) = (Vec::new(), Vec::new(), String::new(), 0);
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

fn entry(Statement { comment, code }: &Statement, uses: &[(String, String)]) -> Result<String> {
    let Some(class) = Regex::new(r"^class (\w+)")?.captures(code) else {
        return Ok(if comment.is_empty() { String::new() } else { format!("\n{}", prose(comment)) }
            + "\n"
            + &block(code));
    };
    ensure!(!comment.is_empty(), "the class has no comment");
    let (head, body) = code.split_once(" {\n").unwrap_or((code.trim_end(), ""));
    let mut text = format!("\n### {}\n\n{}\n{}", &class[1], block(&format!("{head}\n")), prose(comment));
    let rows = fields(body)?;
    if !rows.is_empty() {
        write!(text, "\n| Field | Default | Meaning |\n|---|---|---|\n{rows}")?;
    }
    if !comment.iter().any(|line| line.starts_with("    ")) {
        let (file, example) = example(&class[1], uses)?;
        write!(text, "\nFrom [`{file}`](../{file}):\n\n{}", block(&example))?;
    }
    Ok(text)
}

fn fields(body: &str) -> Result<String> {
    let (mut rows, mut meaning) = (String::new(), Vec::new());
    for line in body.lines().map(str::trim).filter(|line| *line != "}" && !line.starts_with("let ")) {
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
fn example<'a>(class: &str, uses: &'a [(String, String)]) -> Result<(&'a str, String)> {
    let (mention, own) = (
        Regex::new(&format!(r"(^ +|[:=,\[(] ?){class}( ?[<{{;,]|$)| {class}<"))?,
        Regex::new(&format!(r"^class {class}\b"))?,
    );
    let uncommented = |code: &str| -> String {
        code.lines().filter(|line| !line.trim_start().starts_with("//")).map(|line| format!("{line}\n")).collect()
    };
    let candidates = uses.iter().map(|(file, code)| (file.as_str(), uncommented(code)));
    let found = candidates.filter(|(_, code)| code.lines().any(|line| mention.is_match(line)) && !own.is_match(code));
    found
        .min_by_key(|(file, code)| (file.starts_with("gen/"), code.len()))
        .context("the class has no example, and no use")
}
