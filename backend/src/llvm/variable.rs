//! Variables and aliases, and the bytes of initialisers.

use super::attributes::{DataKind, FunctionAttributes};
use super::constant::Piece;
use super::lexer::{Lexer, unescape};
use super::parser::{Parser, Source};
use super::scalar::Scalar;
use super::special;
use super::types::{Shape, Ty};
use crate::error::{Result, fail};
use crate::ir::Type;
use crate::ir::module::{Address, Data, Definition, Difference, Global, Linkage, Way};

/// The zeros before a value are held in memory, and a short text can ask for any number of them.
const MAX_INITIALIZED: u64 = 1 << 30;

impl<'s> Parser<'s, '_> {
    /// Reads all of `@name = ...`.
    pub fn variable(&mut self) -> Result<Global<'s>> {
        let mut global = Global::default();
        self.symbol_name(&mut global)?;
        self.lex.expect(b'=')?;
        let qualifiers = self.qualifiers(&mut global)?;
        let start = self.lex;
        let keyword = self.lex.word();
        match keyword {
            b"global" | b"constant" | b"alias" | b"ifunc" => {}
            _ => return Err(start.expected("`global`, `constant`, `alias` or `ifunc`")),
        }
        let ty = self.ty()?;
        if keyword == b"alias" {
            global.definition = self.alias()?;
        } else if keyword == b"ifunc" {
            let Definition::Alias(resolver, 0) = self.alias()? else { fail!(start.at(), "a resolver is a function") };
            global.definition = Definition::ChosenBy(resolver);
        } else if !qualifiers.is_external {
            let mut data = self.data(ty, &mut global.equivalents)?;
            data.constant = keyword == b"constant";
            data.mergeable_string =
                data.constant && qualifiers.unnamed_addr && global.is_internal() && self.is_c_string(ty, &data);
            if !qualifiers.available_externally {
                global.definition = Definition::Data(Box::new(data));
            }
        }
        global.align = self.types.variable_alignment(ty);
        while self.lex.eat(b',') {
            if !self.property(&mut global, &mut None)? {
                return Err(self.lex.expected("`align`, `section`, `comdat` or metadata"));
            }
        }
        // A variable's attributes are spelt as a function's.
        let mut attributes = FunctionAttributes::default();
        self.function_attributes(&mut attributes)?;
        self.take_section(&mut global, &attributes)?;
        special::screen(&mut global, qualifiers.appending)?;
        Ok(global)
    }

    /// Puts a variable that names no section in the one that its attributes name for its kind of data.
    fn take_section(&self, global: &mut Global<'s>, attributes: &FunctionAttributes) -> Result<()> {
        let Definition::Data(data) = &global.definition else { return Ok(()) };
        if global.section.is_some() || global.thread_local.is_some() || global.linkage == Linkage::Common {
            return Ok(());
        }
        let kind = match (data.constant, data.addresses.is_empty()) {
            (true, true) => DataKind::Constant,
            (true, false) => DataKind::Relocated,
            (false, true) if data.bytes.is_empty() && data.differences.is_empty() => DataKind::Zeros,
            (false, _) => DataKind::Writable,
        };
        if let Some(at) = attributes.sections[kind as usize] {
            let name = unescape(Lexer::new(self.source.text, at.get()).string()?);
            if name.contains(&0) {
                fail!(at.get(), "this name cannot be empty, or hold a zero byte");
            }
            global.section = Some(name);
        }
        Ok(())
    }

    /// Reads what follows the type of an alias or an `ifunc`.
    fn alias(&mut self) -> Result<Definition> {
        // The parameters of a function's type.
        self.lex.skip_parentheses()?;
        self.lex.expect(b',')?;
        self.lex.eat_word("ptr");
        let at = self.lex.at();
        let Scalar { words, plus: Some(target), minus: None, mixed: None, .. } = self.scalar(self.pointer_type())?
        else {
            fail!(at, "an alias must name a symbol")
        };
        Ok(Definition::Alias(target, words[0] as i64))
    }

    /// Whether it is an array of bytes of which the last, and no other, is zero.
    fn is_c_string(&self, ty: Ty, data: &Data) -> bool {
        matches!(self.types.shape(ty), Some(&Shape::Array(Ty::Value(Type::I8), _)))
            && data.bytes.len() as u64 + 1 == data.size
            && !data.bytes.contains(&0)
    }

    /// Reads the initialiser of a variable. The zeros at its end are not stored.
    fn data(&mut self, ty: Ty, equivalents: &mut Vec<u64>) -> Result<Data> {
        let data = Data { size: self.types.size_of(ty), ..Data::default() };
        let mut initializer = Initializer { source: self.source, equivalents, at: self.lex.at(), data };
        self.initializer(ty, &mut |_, offset, piece| initializer.add(offset, piece))?;
        let mut data = initializer.data;
        data.bytes.truncate(data.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        Ok(data)
    }
}

/// The data of one variable so far. Pieces come in the order of their offsets.
struct Initializer<'s, 'u> {
    source: &'u Source<'s>,
    equivalents: &'u mut Vec<u64>,
    at: u32,
    data: Data,
}

impl Initializer<'_, '_> {
    fn add(&mut self, offset: u64, piece: Piece<'_>) -> Result<()> {
        match piece {
            Piece::Zero(_) | Piece::Undefined(_) => {}
            _ if offset > MAX_INITIALIZED => {
                fail!(self.at, "more than 1 GiB of initialised data in one variable is not supported")
            }
            Piece::Bytes(bytes) => {
                self.data.bytes.resize(offset as usize, 0);
                self.data.bytes.extend_from_slice(&bytes);
            }
            Piece::Value(ty, lanes) => {
                self.data.bytes.resize(offset as usize + ty.bytes() as usize, 0);
                // Lanes are packed into one number, even if they are not whole bytes.
                let order = self.source.target.machine.data_order;
                let bits = ty.element_bits();
                for (lane, scalar) in (0..).zip(lanes.iter()) {
                    if scalar.has_symbols() {
                        self.add_reference(offset + u64::from(lane * bits / 8), ty, scalar)?;
                    } else {
                        let low = order.position(lane * bits, bits, ty.bits());
                        write_bits(&mut self.data.bytes[offset as usize..], low as usize, bits as usize, &scalar.words);
                    }
                }
                order.reorder(&mut self.data.bytes[offset as usize..]);
            }
        }
        Ok(())
    }

    /// Notes a value that depends on where symbols are: an address, or a distance.
    fn add_reference(&mut self, offset: u64, ty: Type, scalar: &Scalar) -> Result<()> {
        let bits = ty.element_bits();
        let size = (bits / 8) as u8;
        let addend = ty.normalize(scalar.words[0] as i64);
        match (scalar.plus, scalar.minus) {
            _ if scalar.mixed.is_some() => fail!(self.at, "an object file cannot express an `xor` of an address"),
            (Some(symbol), None) if bits == 32 || bits == self.source.target.pointer.bits() => {
                self.data.addresses.push(Address { offset, size, symbol, addend, relative: false });
            }
            (Some(plus), Some(minus)) if matches!(bits, 8 | 16 | 32 | 64) => {
                // Its way is chosen once the sections of all symbols are known.
                self.data.differences.push(Difference { offset, size, plus, minus, addend, way: Way::Known });
                if scalar.is_equivalent {
                    self.equivalents.push(offset);
                }
            }
            _ => fail!(self.at, "an object file cannot express this arithmetic on addresses"),
        }
        Ok(())
    }
}

/// Sets `count` bits of zeroed `bytes`, from bit `first` on.
fn write_bits(bytes: &mut [u8], first: usize, count: usize, words: &[u64]) {
    if first.is_multiple_of(8) && count.is_multiple_of(8) {
        let source = words.iter().flat_map(|word| word.to_le_bytes());
        for (to, from) in bytes[first / 8..][..count / 8].iter_mut().zip(source) {
            *to = from;
        }
        return;
    }
    for index in 0..count {
        let bit = words.get(index / 64).map_or(0, |word| word >> (index % 64)) as u8 & 1;
        bytes[(first + index) / 8] |= bit << ((first + index) % 8);
    }
}
