//! Finds in the text what `!dbg` says about an instruction, once its code is placed.

use super::Unit;
use super::lexer::{Lexer, small_number, unescape};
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
        lex.eat(b'(').then_some(())?;
        while lex.peek() != b')' {
            if lex.eat_word(key) && lex.eat(b':') {
                return Some(lex);
            }
            lex.skip().ok()?;
        }
        None
    }

    fn reference(&self, node: u64, key: &str) -> Option<u64> {
        small_number(self.field(node, key)?.name(b'!').ok()?)
    }

    /// The place in the program's own source of the instruction or the function that starts here.
    pub fn position(&self, at: u32) -> Option<Position> {
        let mut lines = self.source.text[at as usize..].split(|&byte| byte == b'\n');
        // An `invoke` and a `switch` go on over lines that are indented further.
        let mut own = lines
            .next()
            .into_iter()
            .chain(lines.take_while(|line| line.starts_with(b"    ") || line.starts_with(b"  ]")));
        let attachment = own.find_map(|line| Some(&line[memmem::rfind(line, b"!dbg ")? + 4..]))?;
        let node = small_number(Lexer::new(attachment, 0).name(b'!').ok()?)?;
        let number = |key| self.field(node, key).and_then(|mut lex| lex.number().ok());
        let file = self.reference(node, "file").or_else(|| self.reference(self.reference(node, "scope")?, "file"))?;
        Some(Position { file, line: number("line").filter(|&line| line != 0)?, column: number("column").unwrap_or(0) })
    }

    pub fn file(&self, node: u64) -> SourceFile {
        let text =
            |key| self.field(node, key).and_then(|mut lex| lex.string().ok()).map(|raw| unescape(raw).into_owned());
        let [folder, name] = ["directory", "filename"]
            .map(|key| text(key).filter(|text| !text.is_empty() && !text.contains(&0)).unwrap_or(b".".into()));
        SourceFile { folder, name }
    }
}
