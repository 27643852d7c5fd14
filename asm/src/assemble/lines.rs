//! `.file` and `.loc`.

use super::cursor::Cursor;
use super::fault::{Result, show};
use super::limits::MAX_FILE_NUMBER;
use super::pass::{Pass, Row, SourceFile};
use super::reader::number;
use super::sections::Place;
use super::symbols::Definition;

const ANY: std::ops::RangeInclusive<i64> = 0..=u32::MAX as i64;

fn path(cursor: &mut Cursor<'_>) -> Result<Vec<u8>> {
    let origin = cursor.origin();
    Some(cursor.string()?).filter(|path| !path.contains(&0)).ok_or_else(|| origin.fault("a path has no zero byte"))
}

impl Pass<'_> {
    pub(super) fn source_file(&mut self, cursor: &mut Cursor<'_>) -> Result {
        if cursor.peek() == Some(b'"') {
            let name = path(cursor)?;
            self.source_name.get_or_insert(name);
            return Ok(());
        }
        let index = self.number_within(cursor, 0..=MAX_FILE_NUMBER)?;
        let mut file = SourceFile { name: path(cursor)?, ..SourceFile::default() };
        if cursor.peek() == Some(b'"') {
            file.folder = std::mem::replace(&mut file.name, path(cursor)?);
        }
        while !cursor.is_at_end() {
            let origin = cursor.origin();
            match cursor.word() {
                b"md5" => {
                    file.md5 = Some(number(cursor.word()).ok_or_else(|| origin.fault("expected a number after this"))?)
                }
                b"source" => return Err(origin.fault("a source within line data is not supported")),
                _ => return Err(origin.fault("expected `md5`")),
            }
        }
        self.lines.files.insert(index, file);
        Ok(())
    }

    pub(super) fn location(&mut self, cursor: &mut Cursor<'_>) -> Result {
        self.place_waiting_row(self.sections.here());
        let origin = cursor.origin();
        let plain = |cursor: &mut Cursor<'_>| {
            let origin = cursor.origin();
            number(cursor.word())
                .and_then(|number| u32::try_from(number).ok())
                .ok_or_else(|| origin.fault("expected a number"))
        };
        let mut row = Row {
            file: plain(cursor)?,
            line: plain(cursor)?,
            is_not_statement: self.lines.latest.is_not_statement,
            ..Row::default()
        };
        if !self.lines.files.contains_key(&row.file) {
            return Err(origin.fault(format!("no `.file` has the number {}", row.file)));
        }
        if cursor.peek().is_some_and(|next| next.is_ascii_digit()) {
            row.column = plain(cursor)?;
        }
        while !cursor.is_at_end() {
            let origin = cursor.origin();
            match cursor.word() {
                b"basic_block" => row.starts_block = true,
                b"prologue_end" => row.ends_prologue = true,
                b"epilogue_begin" => row.starts_epilogue = true,
                b"is_stmt" => row.is_not_statement = self.number_within::<u8>(cursor, 0..=1)? == 0,
                b"isa" => row.isa = self.number_within(cursor, ANY)?,
                b"discriminator" => row.discriminator = self.number_within(cursor, ANY)?,
                b"view" => self.view(cursor)?,
                other => return Err(origin.fault(format!("`.loc` has no option {}", show(other)))),
            }
        }
        self.lines.latest = row;
        self.lines.is_waiting = true;
        Ok(())
    }

    /// Gives a symbol the number of the rows that are here already. A number in its place only asserts that.
    fn view(&mut self, cursor: &mut Cursor<'_>) -> Result {
        if cursor.peek().is_some_and(|next| next == b'-' || next.is_ascii_digit()) {
            return self.known_number(cursor).map(drop);
        }
        let origin = cursor.origin();
        let symbol = self.symbol(cursor)?;
        let here = self.sections.here();
        let earlier = self.lines.rows.iter().rev().take_while(|row| row.0 == here).count();
        self.symbols.define(symbol, Definition::Number(earlier as i64), origin)
    }

    #[inline]
    pub(super) fn place_waiting_row(&mut self, place: Place) {
        if std::mem::take(&mut self.lines.is_waiting) {
            self.lines.rows.push((place, self.lines.latest));
        }
    }
}
