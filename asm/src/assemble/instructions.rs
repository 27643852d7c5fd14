//! Statements that are instructions.

use super::cursor::{Cursor, is_in_name};
use super::expression::{Node, Operator};
use super::fault::{Origin, Result};
use super::pass::{Filling, Hole, Pass, PoolEntry};
use super::reader::Rules;
use super::sections::{Contents, Place, Stretch};
use super::symbols::{Definition, ExpressionId};
use tablesmith_isa::operand::{Operand, Symbol};
use tablesmith_isa::relocation::ModifierId;
use tablesmith_isa::reverse::{Expressions, Parser, Statement, Value};
use tablesmith_mc::id::List;

/// So many of a pool's latest entries are searched for an equal one, which keeps a long file's time linear.
const SHARED_ENTRIES: usize = 1024;

/// An expression and its end, if one was found.
type Reading = Option<(Value, usize)>;

/// Reads the expressions of one instruction for the parser.
struct Operands<'o, 'p> {
    pass: &'o mut Pass<'p>,
    statement: Cursor<'o>,
    spares_registers: bool,
    /// Several forms may have an expression at one place, which is read once.
    latest: Option<(usize, bool, Reading)>,
}

impl Expressions for Operands<'_, '_> {
    #[inline]
    fn read(&mut self, at: usize, takes_suffix: bool) -> Option<(Value, usize)> {
        if let Some((_, _, read)) = self.latest.filter(|latest| latest.0 == at && latest.1 == takes_suffix) {
            return read;
        }
        let start = Cursor { at, ..self.statement };
        let mut cursor = start;
        let value = self.pass.read_expression(
            &mut cursor,
            Rules { takes_suffix, spares_registers: self.spares_registers, is_operand: true },
        );
        let read = value.map(|value| (self.pass.guess(value, start), cursor.at));
        self.latest = Some((at, takes_suffix, read));
        read
    }

    fn modifier(&self, expression: u32) -> Option<ModifierId> {
        self.pass.expressions.modifier(ExpressionId(expression))
    }

    fn number_as_target(&mut self, number: i64) -> u32 {
        // A symbol that is set to a number is an address everywhere.
        let written = self.latest.and_then(|(at, _, read)| self.statement.text.get(at..read?.1)).unwrap_or_default();
        let names_symbol = written
            .split(|&byte| !is_in_name(byte))
            .any(|word| word.first().is_some_and(|first| !first.is_ascii_digit()));
        let mut value = Value::Number(number);
        if self.pass.machine.language.numbers_are_distances && !names_symbol {
            let here = self.pass.node(Node::Place(self.pass.sections.here()));
            value = self.pass.operate(Operator::Add, here, value);
        }
        self.pass.expressions.of(value).0
    }

    fn pool_entry(&mut self, value: Value, size: u8) -> u32 {
        let value = self.pass.expressions.of(value);
        let expressions = &mut self.pass.expressions;
        let pool = self.pass.pools.entry(self.pass.sections.current).or_default();
        let is_same = |entry: &&PoolEntry| match (expressions.node(entry.value), expressions.node(value)) {
            (Node::Number(one), Node::Number(other)) => one == other && entry.size == size,
            (Node::Symbol(one), Node::Symbol(other)) => one == other && entry.size == size,
            _ => false,
        };
        let shared = pool.iter().rev().take(SHARED_ENTRIES).find(is_same).map(|entry| entry.label);
        let label = shared.unwrap_or_else(|| {
            let label = self.pass.symbols.unnamed(".Lpool");
            pool.push(PoolEntry { label, value, size, origin: self.statement.start });
            label
        });
        expressions.add(Node::Symbol(label)).0
    }

    fn new_labels(&mut self, count: u32) -> u32 {
        let first = self.pass.expressions.next_id();
        for _ in 0..count {
            let label = self.pass.symbols.unnamed(".Lpseudo");
            self.pass.expressions.add(Node::Symbol(label));
        }
        first.0
    }
}

impl<'p> Pass<'p> {
    /// Reads the rest of a statement as an instruction.
    #[inline]
    pub(super) fn instruction(&mut self, parser: &mut Parser<'static>, mut cursor: Cursor<'_>) -> Result {
        let origin = cursor.origin();
        let unaliased = self.without_aliases(cursor.rest());
        let text = unaliased.as_deref().unwrap_or(cursor.rest());
        let language = self.machine.language;
        if let Some(bytes) = self.memo.get(text, self.settings.0) {
            let start = self.sections.here();
            self.sections.append(bytes, Contents::Code, origin)?;
            self.note_instruction_at(start);
            return Ok(());
        }
        let names_read = self.names_read;
        let is_in_dialect = language.dialect.is_some_and(|dialect| self.settings.meets(dialect.setting));
        let spares_registers = is_in_dialect || !self.machine.object.assembler_words.is_empty();
        let first_site = self.sites.len();
        let settings = self.settings;
        let mut operands =
            Operands { pass: self, statement: Cursor { text, at: 0, start: origin }, spares_registers, latest: None };
        let Err(complaint) = parser.parse(text, settings, &mut operands) else {
            if self.names_read == names_read {
                self.remember(text, &parser.statement);
            }
            return self.emit(&parser.statement, origin);
        };
        let mut fault = origin.after(if unaliased.is_some() { 0 } else { complaint.at }).fault(complaint.message);
        fault.0.help = complaint.help;
        if self.sites.len() == first_site {
            return Err(fault);
        }
        self.doubt(fault);
        Ok(())
    }

    /// Keeps the bytes of a text that names nothing, unless they depend on where it stands.
    #[inline]
    fn remember(&mut self, text: &[u8], statement: &Statement<'_>) {
        let is_fixed =
            statement.code.fixups.is_empty() && statement.labels.is_empty() && self.machine.language.bundling.is_none();
        if is_fixed {
            self.memo.insert(text, self.settings.0, &statement.code.bytes);
        }
    }

    /// Gives an instruction the row that waits for it, and its section the alignment that it needs.
    #[inline]
    fn note_instruction_at(&mut self, place: Place) {
        self.place_waiting_row(place);
        let section = self.sections.parts[place.part].section;
        let align = &mut self.sections.all[section].align;
        *align = self.machine.object.instruction_alignment.max(*align);
    }

    /// The text with the registers that its aliases stand for, if any are defined.
    #[inline]
    fn without_aliases(&self, text: &[u8]) -> Option<Vec<u8>> {
        if self.register_aliases.is_empty() {
            return None;
        }
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let mnemonic = text.iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
        let words = text[mnemonic..].chunk_by(|a, b| is_in_word(a) == is_in_word(b));
        let replaced = words.flat_map(|word| self.register_aliases.get(word).map_or(word, |register| register));
        Some(text[..mnemonic].iter().chain(replaced).copied().collect())
    }

    /// Appends what a statement stands for to the current section.
    #[inline]
    fn emit(&mut self, statement: &Statement<'static>, origin: Origin) -> Result {
        self.note_instruction_at(self.sections.here());
        if self.machine.language.bundling.is_some() {
            return self.add_members(statement, origin);
        }
        let bytes = &statement.code.bytes;
        if statement.code.fixups.is_empty() && statement.labels.is_empty() {
            return self.sections.append(bytes, Contents::Code, origin);
        }
        self.sections.append(
            &bytes[..statement.parts.first().map_or(0, |part| part.bytes.start)],
            Contents::Code,
            origin,
        )?;
        let mut fixups = statement.code.fixups.iter().peekable();
        for (index, part) in statement.parts.iter().enumerate() {
            self.define_labels(statement, index, origin)?;
            let operands = &statement.operands[part.operands.clone()];
            let is_last = index + 1 == statement.parts.len();
            let own =
                std::iter::from_fn(|| fixups.next_if(|fixup| is_last || (fixup.offset as usize) < part.bytes.end));
            if operands.iter().any(|operand| matches!(operand, Operand::Label(..))) {
                own.for_each(drop);
                let operands = List::append(&mut self.sections.operands, operands.iter().copied());
                let is_long = statement.code.wants_long_forms;
                self.sections.add_span(Stretch::Branch { opcode: part.opcode, operands, is_long }, origin)?;
                continue;
            }
            let start = self.sections.here();
            for fixup in own {
                let Operand::Symbol(Symbol::Written(expression), _) = fixup.operand else { continue };
                self.sections.check_has_contents(origin)?;
                let place = Place { offset: start.offset + u64::from(fixup.offset) - part.bytes.start as u64, ..start };
                self.holes.push(Hole {
                    place,
                    expression: ExpressionId(expression),
                    filling: Filling::Field(fixup.relocation, fixup.bias),
                    origin,
                });
            }
            self.sections.append(&bytes[part.bytes.clone()], Contents::Code, origin)?;
        }
        self.define_labels(statement, statement.parts.len(), origin)
    }

    /// Defines the labels of a pseudo-instruction that come after so many of its instructions.
    pub(super) fn define_labels(&mut self, statement: &Statement<'_>, parts: usize, origin: Origin) -> Result {
        for &(expression, _) in statement.labels.iter().filter(|label| label.1 == parts) {
            if let Node::Symbol(label) = self.expressions.node(ExpressionId(expression)) {
                self.symbols.define(label, Definition::Label(self.sections.here()), origin)?;
            }
        }
        Ok(())
    }
}
