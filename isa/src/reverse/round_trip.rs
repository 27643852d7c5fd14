//! Holds decoding against encoding, and parsing against printing.

use super::decode::{Decoder, Found};
use super::heads::opened_by;
use super::parse::Parser;
use super::statement::{Expressions, Value};
use crate::bundle::{BundleSuffix, Bundling};
use crate::encoding::{Code, Piece};
use crate::language::Modifier;
use crate::machine::Machine;
use crate::operand::{Label, Operand};
use crate::packing::Packer;
use crate::reading::Settings;
use crate::relocation::ModifierId;
use crate::template::Opcode;

/// What every symbol and label is called.
const NAME: &str = "symbol";

/// How an instruction fails to come back. Each has the text of the instruction first.
#[derive(Debug, PartialEq)]
pub enum Confusion {
    NotDecoded(String),
    /// With the instruction that its bytes are read as, and the text of that.
    DecodedAs(String, Opcode, String),
    /// With the parser's message.
    NotParsed(String, String),
    /// With the instruction that its text is read as, for other bytes.
    ParsedAs(String, Option<Opcode>),
}

pub struct RoundTrip<'a> {
    machine: &'a Machine<'a>,
    decoder: Decoder<'a>,
    parser: Parser<'a>,
    packer: Option<Packer<'a>>,
}

impl<'a> RoundTrip<'a> {
    pub fn new(machine: &'a Machine<'a>) -> Self {
        Self { machine, decoder: Decoder::new(machine), parser: Parser::new(machine), packer: None }
    }

    /// Tries an instruction both ways, with operands that it encodes.
    pub fn check(&mut self, opcode: Opcode, operands: &[Operand]) -> Result<(), Confusion> {
        let reading = self.machine.instruction(opcode).reading;
        let has_symbol = operands.iter().any(|operand| matches!(operand, Operand::Symbol(..)));
        // The field of a forwarded register holds a distance, so only the first few registers come back from it.
        let forwarded = reading.membership.forwarded.map(|index| operands[usize::from(index)]);
        let most = self.machine.language.bundling.map_or(0, |bundling| bundling.most_words.into());
        let is_held = forwarded.is_none_or(|operand| operand.bits(self.machine.registers) < most);
        if reading.decodes && !reading.is_opaque && !has_symbol && is_held {
            self.check_bytes(opcode, operands)?;
        }
        if reading.parses { self.check_text(opcode, operands) } else { Ok(()) }
    }

    /// The bytes, with each label at its distance.
    fn encode(&self, opcode: Opcode, operands: &[Operand], wants_long_forms: bool) -> Option<Code<'a>> {
        let mut code = Code { wants_long_forms, ..Code::default() };
        let is_encoded = self.machine.encode(opcode, operands, &mut code);
        for fixup in &code.fixups {
            if let Operand::Label(_, distance) = fixup.operand {
                fixup.resolve(distance, &mut code.bytes);
            }
        }
        is_encoded.then_some(code)
    }

    /// The text, with `name` for each symbol and a distance for each label unless that is 0.
    fn print(&self, opcode: Opcode, operands: &[Operand], name: &str) -> String {
        let mut text = String::new();
        let namer = |text: &mut String, operand| match operand {
            Operand::Label(_, 0) | Operand::Symbol(..) => text.push_str(name),
            Operand::Label(_, distance) => text.push_str(&format!(".{distance:+}")),
            _ => {}
        };
        self.machine.print(opcode, operands, &namer, &mut text);
        text
    }

    /// Where the bytes of an instruction are read as none, or as one of another size.
    fn misreading(&self, opcode: Opcode, operands: &[Operand], found: Found<'_>) -> Confusion {
        let own = self.print(opcode, operands, NAME);
        match found {
            Found::Instruction(other) if other.opcode != opcode => {
                Confusion::DecodedAs(own, other.opcode, self.print(other.opcode, self.decoder.operands(), NAME))
            }
            _ => Confusion::NotDecoded(own),
        }
    }

    fn check_bytes(&mut self, opcode: Opcode, operands: &[Operand]) -> Result<(), Confusion> {
        let Some(usual) = self.encode(opcode, operands, false) else { return Ok(()) };
        let long = self.encode(opcode, operands, true).filter(|long| long.bytes != usual.bytes);
        if long.is_some() {
            // A short form may drop what does not matter, as the order of a sum's terms.
            let found = self.decoder.decode(&usual.bytes);
            if !matches!(found, Found::Instruction(decoded) if decoded.size == usual.bytes.len()) {
                return Err(self.misreading(opcode, operands, found));
            }
        }
        let bytes = long.unwrap_or(usual).bytes;
        let decoded = match self.decoder.decode(&bytes) {
            Found::Instruction(decoded) if decoded.size == bytes.len() => decoded,
            found => return Err(self.misreading(opcode, operands, found)),
        };
        if decoded.opcode == opcode && self.decoder.operands() == operands {
            return Ok(());
        }
        let own = self.print(opcode, operands, NAME);
        let theirs = self.print(decoded.opcode, self.decoder.operands(), NAME);
        let is_special_case =
            decoded.opcode != opcode && decoded.fixed_bits > fixed_bits(self.machine.instruction(opcode).encoding);
        if own == theirs || is_special_case || self.is_preferred(decoded.opcode, opcode) {
            return Ok(());
        }
        Err(Confusion::DecodedAs(own, decoded.opcode, theirs))
    }

    fn is_preferred(&self, this: Opcode, over: Opcode) -> bool {
        self.machine.instruction(this).reading.preference > self.machine.instruction(over).reading.preference
    }

    /// The bytes of a bundle, from the text of its members.
    fn pack(&mut self, bundling: &'a Bundling<'a>, text: &str, name: &str) -> Option<Vec<u8>> {
        let mut members = Vec::new();
        for text in text.split(self.machine.language.separator).map(str::trim) {
            let mut expressions = Plain { text, name, modifier: None, in_format: &[] };
            self.parser.parse(text.as_bytes(), Settings::NONE, &mut expressions).ok()?;
            let statement = &self.parser.statement;
            members.extend(statement.parts.iter().map(|part| statement.member(part, 0)));
        }
        let packer = self.packer.get_or_insert_with(|| Packer::new(self.machine, bundling));
        Some(packer.pack(&members, &BundleSuffix::default()).ok()?.bytes)
    }

    /// Tries the text alone. That of an instruction which is not parsed must give its bytes as another.
    pub fn check_text(&mut self, opcode: Opcode, operands: &[Operand]) -> Result<(), Confusion> {
        let at_itself =
            |&operand: &Operand| if let Operand::Label(..) = operand { Operand::Label(Label(0), 0) } else { operand };
        let operands: Vec<_> = operands.iter().map(at_itself).collect();
        let mut own = Code::default();
        if !self.machine.encode(opcode, &operands, &mut own) {
            return Ok(());
        }
        let modifier = own.fixups.iter().find_map(|fixup| fixup.relocation.modifier);
        let spelling = modifier.map(|ModifierId(index)| &self.machine.language.modifiers[usize::from(index)]);
        let name = spelling.map_or(NAME.to_owned(), |spelling| [spelling.before, NAME, spelling.after].concat());
        let text = self.print(opcode, &operands, &name);
        if let Some(bundling) = self.machine.language.bundling
            && let Some(members) = text.strip_prefix(bundling.open).and_then(|rest| rest.strip_suffix(bundling.close))
        {
            let is_same = self.pack(bundling, members, &name).is_some_and(|bytes| bytes == own.bytes);
            return if is_same { Ok(()) } else { Err(Confusion::ParsedAs(text, None)) };
        }
        let reading = self.machine.instruction(opcode).reading;
        let in_format = if reading.parses { &[] } else { self.machine.language.modifiers };
        let mut expressions = Plain { text: text.trim(), name: &name, modifier, in_format };
        if let Err(complaint) = self.parser.parse(text.trim().as_bytes(), reading.under, &mut expressions) {
            return Err(Confusion::NotParsed(text, complaint.message));
        }
        let theirs = &self.parser.statement.code;
        let relocations =
            |code: &Code<'_>| code.fixups.iter().map(|fixup| fixup.relocation.elf_type).collect::<Vec<_>>();
        let has_label = operands.contains(&Operand::Label(Label(0), 0));
        let is_same = theirs.bytes == own.bytes && (has_label || relocations(theirs) == relocations(&own));
        // A branch to a symbol has the text of one to a label, which becomes the same once the symbol is known.
        let is_branch = theirs.fixups.iter().any(|fixup| matches!(fixup.operand, Operand::Label(..))) && !has_label;
        match self.parser.written {
            _ if is_same || is_branch => Ok(()),
            Some(other) if self.is_preferred(other, opcode) => Ok(()),
            other => Err(Confusion::ParsedAs(text, other)),
        }
    }
}

/// The fewest bits that an encoding fixes, whichever way it goes.
fn fixed_bits(pieces: &[Piece<'_>]) -> u32 {
    let mut open = 0;
    let mut count = 0;
    for piece in pieces {
        open |= opened_by(piece);
        match piece {
            Piece::Word(size, ..) => {
                count += (8 * u32::from(*size)).saturating_sub(std::mem::take(&mut open).count_ones())
            }
            Piece::OneOf(choices) => count += choices.iter().map(|choice| fixed_bits(choice.2)).min().unwrap_or(0),
            _ => {}
        }
    }
    count
}

/// The expressions that the printer writes: numbers, and one name.
struct Plain<'t> {
    text: &'t str,
    name: &'t str,
    modifier: Option<ModifierId>,
    /// Those that the format may have as its own text, for another instruction to read as part of the expression.
    in_format: &'t [Modifier<'t>],
}

impl Expressions for Plain<'_> {
    fn read(&mut self, at: usize, takes_suffix: bool) -> Option<(Value, usize)> {
        let rest = self.text.get(at..)?;
        let allowed = (0..=u8::MAX).zip(self.in_format).filter(|(_, each)| takes_suffix || !each.before.is_empty());
        let written = allowed.map(|(index, modifier)| (index, [modifier.before, self.name, modifier.after].concat()));
        if let Some((index, text)) = written.filter(|each| rest.starts_with(&each.1)).max_by_key(|each| each.1.len()) {
            self.modifier = Some(ModifierId(index));
            return Some((Value::Symbolic(0), at + text.len()));
        } else if rest.starts_with(self.name) {
            return Some((Value::Symbolic(0), at + self.name.len()));
        }
        let sign = usize::from(rest.starts_with(['-', '+']));
        let word = &rest[..sign + rest[sign..].bytes().take_while(u8::is_ascii_alphanumeric).count()];
        let number = match word.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok()? as i64,
            None => word.parse().ok()?,
        };
        Some((Value::Number(number), at + word.len()))
    }

    fn modifier(&self, _: u32) -> Option<ModifierId> {
        self.modifier
    }

    fn number_as_target(&mut self, _: i64) -> u32 {
        0
    }

    fn pool_entry(&mut self, _: Value, _: u8) -> u32 {
        0
    }

    fn new_labels(&mut self, _: u32) -> u32 {
        0
    }
}
