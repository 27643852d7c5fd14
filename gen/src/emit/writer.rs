//! Lays generated code out in lines.

use super::code::{Code, Group, Spread};

/// The columns that code is fitted into. It is more than in written code, since tables stand three levels deep and
/// spell out every path.
const WIDTH: usize = 140;
const INDENT: usize = 4;
/// Deeper levels are indented no further, so that a deep snippet still has room.
const MAX_INDENT: usize = 64;

#[derive(Default)]
pub(super) struct Writer {
    text: String,
    depth: usize,
    /// Where the line that is being written starts.
    line_start: usize,
}

impl Writer {
    pub fn finish(self) -> String {
        self.text
    }

    fn indent(&self) -> usize {
        (self.depth * INDENT).min(MAX_INDENT)
    }

    fn start_line(&mut self) {
        self.line_start = self.text.len();
        self.text.extend(std::iter::repeat_n(' ', self.indent()));
    }

    fn next_line(&mut self) {
        self.text.push('\n');
        self.start_line();
    }

    /// Whether so many more bytes fit on the line, and then a comma or a semicolon.
    fn has_room(&self, width: usize) -> bool {
        self.text.len() - self.line_start + width < WIDTH
    }

    pub fn line(&mut self, line: &str) {
        self.start_line();
        self.text.extend([line, "\n"]);
    }

    /// Sets the next item apart, unless it is the first of its block.
    pub fn gap(&mut self) {
        if !self.text.ends_with("{\n") {
            self.text.push('\n');
        }
    }

    pub fn doc(&mut self, text: &str) {
        self.comment_with("///", text);
    }

    /// A comment for what is no item, and so cannot have a doc comment.
    pub fn comment(&mut self, text: &str) {
        self.comment_with("//", text);
    }

    fn comment_with(&mut self, marker: &str, text: &str) {
        self.start_line();
        self.text.push_str(marker);
        for (index, word) in text.split_whitespace().enumerate() {
            // rustc refuses some characters even in a comment, and rustdoc would run what follows a fence.
            let mut word: String = word.chars().map(|letter| if is_plain(letter) { letter } else { '?' }).collect();
            word = word.replace("```", "'''").replace("~~~", "---");
            if index > 0 && !self.has_room(word.len()) {
                self.next_line();
                self.text.push_str(marker);
            }
            self.text.extend([" ", &word]);
        }
        self.text.push('\n');
    }

    /// Starts a block after `head`.
    pub fn open(&mut self, head: &str) {
        self.line(&format!("{head} {{"));
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.close_with("}");
    }

    pub fn close_with(&mut self, brackets: &str) {
        self.depth -= 1;
        self.line(brackets);
    }

    /// Starts a module whose items may name all that the target's module can.
    pub fn open_module(&mut self, name: &str, doc: &str) {
        self.open_module_using(name, doc, "*");
    }

    pub fn open_module_using(&mut self, name: &str, doc: &str, imports: &str) {
        self.gap();
        self.doc(doc);
        self.open(&format!("pub mod {name}"));
        self.line(&format!("use super::{imports};"));
    }

    /// A `static` or a `const`, given all before its `=`.
    pub fn item(&mut self, head: &str, value: &Code) {
        self.start_line();
        self.text.extend([head, " = "]);
        self.code(value);
        self.text.push_str(";\n");
    }

    /// A table that has a comment above each of its entries.
    pub fn table(&mut self, head: &str, entries: &[(String, Code)]) {
        self.line(&format!("{head} = &["));
        self.depth += 1;
        for (comment, entry) in entries {
            self.comment(comment);
            self.start_line();
            self.code(entry);
            self.text.push_str(",\n");
        }
        self.depth -= 1;
        self.line("];");
    }

    fn code(&mut self, code: &Code) {
        match code {
            Code::Group(group) if !self.has_room(code.width()) && !group.items.is_empty() => self.broken(group),
            _ => code.write_flat(&mut self.text),
        }
    }

    fn broken(&mut self, group: &Group) {
        self.text.push_str(&group.open);
        if group.spread == Spread::Paragraph {
            return self.paragraph(group);
        } else if self.hug(group) {
            return;
        }
        self.depth += 1;
        let mut line_is_free = false;
        for item in &group.items {
            if line_is_free && self.has_room(" ".len() + item.width()) {
                self.text.push(' ');
            } else {
                self.next_line();
            }
            line_is_free = group.spread == Spread::Packed && self.has_room(item.width());
            self.code(item);
            // No comma may follow the base of a struct.
            if !matches!(item, Code::Atom(atom) if atom.starts_with("..")) {
                self.text.push(',');
            }
        }
        self.depth -= 1;
        self.next_line();
        self.text.push_str(group.close);
    }

    /// A backslash keeps the end of a line, and the indentation after it, out of the literal.
    fn paragraph(&mut self, group: &Group) {
        self.depth += 1;
        for (index, line) in group.items.iter().enumerate() {
            self.text.push_str(if index == 0 { "\\" } else { " \\" });
            self.next_line();
            line.write_flat(&mut self.text);
        }
        self.depth -= 1;
        self.text.push_str(group.close);
    }

    /// Writes a call whose last argument alone is broken, if all before that fit on the line.
    fn hug(&mut self, group: &Group) -> bool {
        let [before @ .., Code::Group(last)] = &group.items[..] else { return false };
        let width = before.iter().map(|item| item.width() + ", ".len()).sum::<usize>() + last.open.len();
        if group.close != ")" || last.close == ")" || last.items.is_empty() || !self.has_room(width) {
            return false;
        }
        for item in before {
            item.write_flat(&mut self.text);
            self.text.push_str(", ");
        }
        self.broken(last);
        self.text.push_str(group.close);
        true
    }
}

fn is_plain(letter: char) -> bool {
    letter.is_ascii_graphic() || letter.is_alphanumeric()
}
