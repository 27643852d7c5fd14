//! Statements of a decision tree, as lines.

use std::collections::BTreeMap;

/// A test with one statement stays on one line up to this length. Trees nest, so it leaves room for indentation.
const MAX_JOINED: usize = 104;

/// Statements that return a match, or fall through.
#[derive(Default)]
pub(super) struct Block {
    pub lines: Vec<String>,
    /// The variables that it reads and does not define, with their types.
    pub free: BTreeMap<String, String>,
    /// It never falls through.
    pub returns: bool,
}

impl Block {
    /// The name of a variable that the block is about to read.
    pub fn read(&mut self, name: String, ty: &str) -> String {
        self.free.insert(name.clone(), ty.to_owned());
        name
    }

    pub fn append(&mut self, other: Self) {
        self.lines.extend(other.lines);
        self.free.extend(other.free);
        self.returns = other.returns;
    }

    /// Puts it in braces after a test, or after the pattern of an arm.
    pub fn enclose(&mut self, head: &str) {
        self.returns = false;
        if let [only] = &mut self.lines[..]
            && head.len() + only.len() <= MAX_JOINED
        {
            *only = format!("{head} {{ {only} }}");
            return;
        }
        for line in &mut self.lines {
            line.insert_str(0, "    ");
        }
        self.lines.insert(0, format!("{head} {{"));
        self.lines.push("}".to_owned());
    }
}
