//! Finds in the text what `!dbg` says about an instruction, once its code is placed.
//!
//! So reading pays nothing for it. Malformed debugging information only loses its lines.

use super::lexer::{Lexer, small_number, unescape};
use super::unit::Unit;
use crate::ir::debug::{Position, SourceFile};
use memchr::memmem;

impl<'s> Unit<'s> {
    pub fn has_lines(&self) -> bool {
        self.source.outline.has_lines
    }

    /// What follows `key:` in a node such as `!DILocation(line: 3, scope: !5)`.
    fn field(&self, node: u64, key: &str) -> Option<Lexer<'s>> {
        let mut lex = Lexer::new(self.source.text, *self.source.outline.metadata.get(&node)?);
        lex.eat_word("distinct");
        lex.name(b'!').ok()?;
        lex.expect(b'(').ok()?;
        while lex.peek() != b')' {
            if lex.eat_word(key) && lex.eat(b':') {
                return Some(lex);
            }
            lex.skip().ok()?;
        }
        None
    }

    /// The number of the node that a field names.
    fn reference(&self, node: u64, key: &str) -> Option<u64> {
        small_number(self.field(node, key)?.name(b'!').ok()?)
    }

    /// The node that `!dbg` names in the instruction or the function that starts here.
    fn attached_node(&self, at: u32) -> Option<u64> {
        let lines = self.source.text[at as usize..].split(|&byte| byte == b'\n' || byte == b'\r');
        let mut lines = lines.filter(|line| !line.is_empty());
        let first = lines.next()?;
        // An `invoke` and a `switch` go on over lines that are indented further.
        let further = lines.take_while(|line| line.starts_with(b"    ") || line.starts_with(b"  ]"));
        for line in std::iter::once(first).chain(further) {
            if let Some(start) = memmem::rfind(line, b"!dbg ") {
                return small_number(Lexer::new(&line[start + "!dbg".len()..], 0).name(b'!').ok()?);
            }
        }
        None
    }

    /// The place in the program's own source of the instruction or the function that starts here.
    pub fn position(&self, at: u32) -> Option<Position> {
        let node = self.attached_node(at)?;
        let number = |key| self.field(node, key)?.number().ok();
        // A function's node names its file, and an instruction's leaves that to its scope.
        let file = self.reference(node, "file").or_else(|| self.reference(self.reference(node, "scope")?, "file"))?;
        let line = number("line").filter(|&line| line != 0)?;
        Some(Position { file, line, column: number("column").unwrap_or(0) })
    }

    /// The file that a `!DIFile` names.
    pub fn file(&self, node: u64) -> SourceFile {
        SourceFile { folder: self.path(node, "directory"), name: self.path(node, "filename") }
    }

    /// A line table ends each path with a zero byte, and its lists with an empty path, so `.` stands in for those.
    fn path(&self, node: u64, key: &str) -> Vec<u8> {
        match self.field(node, key).and_then(|mut lex| lex.string().ok()).map(unescape) {
            Some(path) if !path.is_empty() && !path.contains(&0) => path.into_owned(),
            _ => b".".to_vec(),
        }
    }
}
