//! The directives that put data and padding in a section.

use super::cursor::Cursor;
use super::expression::{Node, Operator};
use super::fault::{Origin, Result, show};
use super::limits::{MAX_ALIGNMENT, MAX_FILE};
use super::pass::{Filling, Hole, Pass};
use super::reader::number;
use super::sections::Contents;
use super::symbols::{Definition, ExpressionId};
use object::elf;
use tablesmith_isa::bytes::ByteOrder;
use tablesmith_isa::reverse::Value;
use tablesmith_mc::leb128;
use tablesmith_mc::stream::Alignment;

/// Refuses a number that so many bytes hold neither as signed nor as unsigned.
pub(super) fn check_fits(number: i64, size: u8, origin: Origin) -> Result {
    let bits = 8 * u32::from(size);
    match bits >= i64::BITS || (-1 << (bits - 1)..1 << bits).contains(&number) {
        true => Ok(()),
        false => Err(origin.fault(format!("{number} does not fit in {bits} bits"))),
    }
}

impl Pass<'_> {
    /// Reads the rest of a statement as items with commas between them.
    pub(super) fn each(
        &mut self,
        cursor: &mut Cursor<'_>,
        mut item: impl FnMut(&mut Self, &mut Cursor<'_>) -> Result,
    ) -> Result {
        if !cursor.is_at_end() {
            item(self, cursor)?;
            while cursor.eat(b',') {
                item(self, cursor)?;
            }
        }
        Ok(())
    }

    pub(super) fn integers(&mut self, cursor: &mut Cursor<'_>, size: u8) -> Result {
        self.each(cursor, |pass, cursor| {
            let origin = cursor.origin();
            let value = pass.expression(cursor)?;
            pass.integer(value, size, origin)
        })
    }

    #[inline]
    fn integer(&mut self, value: Value, size: u8, origin: Origin) -> Result {
        let mut bytes = [0; 8];
        let bytes = &mut bytes[..size.into()];
        match value {
            Value::Number(number) => {
                check_fits(number, size, origin)?;
                self.machine.data_order.merge(bytes, number as u64);
            }
            Value::Symbolic(id) => {
                self.sections.check_has_contents(origin)?;
                self.holes.push(Hole {
                    place: self.sections.here(),
                    expression: ExpressionId(id),
                    filling: Filling::Data(size),
                    origin,
                });
            }
        }
        self.sections.append(bytes, Contents::Data, origin)
    }

    /// Numbers of sixteen bytes.
    pub(super) fn wide_integers(&mut self, cursor: &mut Cursor<'_>) -> Result {
        self.each(cursor, |pass, cursor| {
            let origin = cursor.origin();
            let mut ahead = *cursor;
            let wide = match number(ahead.word()).filter(|_| matches!(ahead.peek(), None | Some(b','))) {
                Some(wide) => {
                    *cursor = ahead;
                    wide
                }
                None => i128::from(pass.late_number(cursor)?) as u128,
            };
            let bytes =
                if pass.machine.data_order == ByteOrder::Little { wide.to_le_bytes() } else { wide.to_be_bytes() };
            pass.sections.append(&bytes, Contents::Data, origin)
        })
    }

    pub(super) fn floats(&mut self, cursor: &mut Cursor<'_>, size: u8) -> Result {
        self.each(cursor, |pass, cursor| {
            let origin = cursor.origin();
            let written = cursor.take_while(|byte| byte != b',').trim_ascii();
            let text = std::str::from_utf8(written).unwrap_or_default();
            let bits = if size == 4 {
                text.parse::<f32>().map(|float| float.to_bits().into())
            } else {
                text.parse().map(f64::to_bits)
            };
            let bits = bits.map_err(|_| origin.fault(format!("{} is no decimal number", show(written))))?;
            pass.integer(Value::Number(bits as i64), size, origin)
        })
    }

    pub(super) fn strings(&mut self, cursor: &mut Cursor<'_>, terminator: &[u8]) -> Result {
        self.each(cursor, |pass, cursor| {
            let origin = cursor.origin();
            let mut bytes = cursor.string()?;
            while cursor.peek() == Some(b'"') {
                bytes.append(&mut cursor.string()?);
            }
            bytes.extend_from_slice(terminator);
            pass.sections.append(&bytes, Contents::Data, origin)
        })
    }

    pub(super) fn numbers_of_any_length(&mut self, cursor: &mut Cursor<'_>, is_signed: bool) -> Result {
        self.each(cursor, |pass, cursor| {
            let origin = cursor.origin();
            let first_site = pass.sites.len();
            let number = pass.late_number(cursor)?;
            let mut bytes = Vec::new();
            if is_signed {
                leb128::signed(&mut bytes, number)
            } else {
                leb128::unsigned(&mut bytes, number as u64)
            }
            if let Some(&(site, ..)) = pass.sites.get(first_site) {
                let length = pass.guesses.lengths.entry(site).or_default();
                leb128::widen(&mut bytes, *length, is_signed && number < 0);
                *length = bytes.len();
            }
            pass.sections.append(&bytes, Contents::Data, origin)
        })
    }

    /// A count that may depend on the layout. It is 0 while it seems to be negative.
    fn count(&mut self, cursor: &mut Cursor<'_>) -> Result<u64> {
        let origin = cursor.origin();
        let number = self.late_number(cursor)?;
        Ok(self.not_negative(number, origin, "this count is negative"))
    }

    fn not_negative(&mut self, number: i64, origin: Origin, complaint: &str) -> u64 {
        u64::try_from(number).unwrap_or_else(|_| {
            self.doubt(origin.fault(complaint));
            0
        })
    }

    /// The byte after a comma, if one follows.
    fn fill_byte(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<u8>> {
        if !cursor.eat(b',') || matches!(cursor.peek(), None | Some(b',')) {
            return Ok(None);
        }
        Ok(Some(self.number_within::<i16>(cursor, -128..=255)? as u8))
    }

    pub(super) fn skip(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let origin = cursor.origin();
        let count = self.count(cursor)?;
        let byte = self.fill_byte(cursor)?.unwrap_or(0);
        self.sections.repeat(&[byte], count, Contents::Data, origin)
    }

    pub(super) fn fill(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let origin = cursor.origin();
        let count = self.count(cursor)?;
        let size = if cursor.eat(b',') { self.number_within(cursor, 0..=8)? } else { 1 };
        // Only four bytes of the value count.
        let value = if cursor.eat(b',') { self.late_number(cursor)? as u32 } else { 0 };
        let mut bytes = Vec::new();
        self.machine.data_order.append(&mut bytes, value.into(), size);
        self.sections.repeat(&bytes, count, Contents::Data, origin)
    }

    pub(super) fn nops(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let origin = cursor.origin();
        let size = self.count(cursor)?;
        self.sections.append_nops(self.machine, size, Contents::Code, origin)
    }

    /// Fills up to an offset of the section, or to a place in it.
    pub(super) fn advance(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let start = *cursor;
        let origin = cursor.origin();
        let mut goal = self.expression(cursor)?;
        let is_place = |pass: &Self, id| {
            pass.evaluator().evaluate(ExpressionId(id)).is_ok_and(|sum| sum.plus.is_some() && sum.minus.is_none())
        };
        if !matches!(goal, Value::Symbolic(id) if is_place(self, id) || self.names_place(ExpressionId(id))) {
            let section = Node::Place(self.sections.start());
            let section = self.node(section);
            goal = self.operate(Operator::Add, section, goal);
        }
        let here = self.node(Node::Place(self.sections.here()));
        let gap = self.operate(Operator::Subtract, goal, here);
        let gap = self.guess_number(gap, start);
        let count = self.not_negative(gap, origin, "this place is behind already");
        let byte = self.fill_byte(cursor)?.unwrap_or(0);
        self.sections.repeat(&[byte], count, Contents::Data, origin)
    }

    /// Whether an expression starts from `.`, whatever it then adds and takes away.
    fn names_place(&self, mut id: ExpressionId) -> bool {
        let mut operators = 0;
        while let Node::Binary(Operator::Add | Operator::Subtract, left, _) = self.expressions.node(id) {
            id = left;
            operators += 1;
        }
        operators > 1 && matches!(self.expressions.node(id), Node::Place(_))
    }

    /// The number of bytes that an alignment is, which is a power of two.
    pub(super) fn alignment(&mut self, cursor: &mut Cursor<'_>, is_exponent: bool) -> Result<u32> {
        let origin = cursor.origin();
        if is_exponent {
            return Ok(1 << self.number_within::<u32>(cursor, 0..=MAX_ALIGNMENT.ilog2().into())?);
        }
        let bytes = self.number_within::<u32>(cursor, 0..=MAX_ALIGNMENT as i64)?.max(1);
        if bytes.is_power_of_two() { Ok(bytes) } else { Err(origin.fault("an alignment is a power of two")) }
    }

    pub(super) fn align(&mut self, cursor: &mut Cursor<'_>, is_exponent: bool) -> Result {
        let origin = cursor.origin();
        let bytes = self.alignment(cursor, is_exponent)?;
        let is_code = self.sections.section_of(self.sections.current).kind.has(elf::SHF_EXECINSTR);
        let fill = self.fill_byte(cursor)?.or((!is_code).then_some(0));
        let most = if cursor.eat(b',') { self.number_within(cursor, 0..=u32::MAX.into())? } else { 0 };
        self.sections.align(
            self.machine,
            Alignment { bytes, most: if most == 0 { u32::MAX } else { most }, fill },
            origin,
        )
    }

    /// The name and the bytes of the file that a directive names.
    pub(super) fn file(&mut self, cursor: &mut Cursor<'_>) -> Result<(String, Vec<u8>)> {
        let origin = cursor.origin();
        let name = String::from_utf8_lossy(&cursor.string()?).into_owned();
        let folders = self.options.include_dirs.iter().map(|folder| folder.join(&name));
        // A device or a pipe may have no end.
        let found = [name.clone().into()].into_iter().chain(folders).find(|path| path.is_file());
        let path = found
            .ok_or_else(|| origin.fault(format!("there is no file `{name}`")).help("`-I` adds a folder to look in"))?;
        if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE as u64) {
            return Err(origin.fault(format!("a file has at most {MAX_FILE} bytes")));
        }
        let bytes = std::fs::read(&path).map_err(|error| origin.fault(format!("cannot read `{name}`: {error}")))?;
        Ok((path.display().to_string(), bytes))
    }

    pub(super) fn include_bytes(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let origin = cursor.origin();
        let (_, bytes) = self.file(cursor)?;
        let skipped = if cursor.eat(b',') { self.number_within(cursor, 0..=bytes.len() as i64)? } else { 0 };
        let rest = &bytes[skipped..];
        let count = if cursor.eat(b',') { self.number_within(cursor, 0..=rest.len() as i64)? } else { rest.len() };
        self.sections.append(&rest[..count], Contents::Data, origin)
    }

    /// Puts here the pool entries that wait in the current section.
    pub(super) fn flush_pool(&mut self) -> Result {
        for entry in self.pools.remove(&self.sections.current).unwrap_or_default() {
            let alignment = Alignment { bytes: entry.size.next_power_of_two().into(), most: u32::MAX, fill: Some(0) };
            self.sections.align(self.machine, alignment, entry.origin)?;
            self.symbols.define(entry.label, Definition::Label(self.sections.here()), entry.origin)?;
            self.integer(Value::Symbolic(entry.value.0), entry.size, entry.origin)?;
        }
        Ok(())
    }

    /// `.reloc PLACE, NAME, VALUE`.
    pub(super) fn relocate(&mut self, cursor: &mut Cursor<'_>) -> Result {
        let origin = cursor.origin();
        let target = self.tree(cursor)?;
        let sum = self.evaluator().evaluate(target).ok().filter(|sum| sum.minus.is_none());
        let place = sum.and_then(|sum| {
            let (mut place, distance) = sum.plus.map_or(Some((self.sections.start(), 0)), |address| address.place)?;
            place.offset = place.offset.checked_add_signed(distance.wrapping_add(sum.number))?;
            Some(place)
        });
        let place = place.ok_or_else(|| origin.fault("this must be a place that is known here"))?;
        cursor.expect(b',')?;
        let name_origin = cursor.origin();
        let name = cursor.word();
        let relocation = self.machine.language.relocations.iter().find(|relocation| relocation.name.as_bytes() == name);
        let relocation =
            relocation.ok_or_else(|| name_origin.fault(format!("the target has no relocation {}", show(name))))?;
        let expression = if cursor.eat(b',') { self.tree(cursor)? } else { self.expressions.add(Node::Number(0)) };
        self.holes.push(Hole { place, expression, filling: Filling::Stated(relocation), origin });
        Ok(())
    }
}
