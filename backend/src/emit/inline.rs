//! Puts the operands of inline assembly into its template.

use crate::error::{Fault, Result};
use crate::ir::inline::{Assembly, Form, Piece, Shown};
use crate::ir::module::GlobalId;
use crate::mir::Operand;
use crate::tables::inline::{Dialect, Modifier};
use crate::tables::{Reg, Tables};
use tablesmith_isa::syntax::{Segment, Style, segments};
use tablesmith_mc::verbatim::Verbatim;

/// The numbers of `${:uid}` start here, above those that templates give their own local labels.
const FIRST_UNIQUE: u64 = 10_000;

/// An operand, with its place.
#[derive(Clone, Copy)]
enum Placed {
    Register(Reg),
    Immediate(i64),
    Symbol(Operand),
    Memory(Reg, i64),
    NamedMemory(Operand),
}

/// A number for the statement at an index of a function, which no other pair of those has.
pub(super) fn unique_number(function: GlobalId, index: u32) -> u64 {
    let sum = u64::from(function.0) + u64::from(index);
    FIRST_UNIQUE + sum * (sum + 1) / 2 + u64::from(index)
}

/// The text of a statement whose instruction stands at `at`, and has these operands.
pub(super) fn text(
    assembly: &Assembly,
    operands: &[Operand],
    unique: u64,
    target: &Tables,
    at: u32,
) -> Result<Verbatim> {
    let dialect = assembly.template.dialect;
    let mut writer = Writer { target, dialect, text: Verbatim::default() };
    writer.text.push("\t");
    if !dialect.enter.is_empty() {
        writer.text.push(&format!("{}\n\t", dialect.enter));
    }
    for piece in &assembly.template.pieces {
        match *piece {
            Piece::Text(ref text) => writer.text.push(text),
            Piece::Unique => writer.text.push(&unique.to_string()),
            Piece::Operand(number, modifier) => {
                writer.operand(assembly.shown[number], operands, modifier).ok_or_else(|| {
                    Fault::new(
                        at,
                        format!("the modifier `{}` does not apply to the operand `${number}`", modifier.letter),
                    )
                })?;
            }
        }
    }
    if !dialect.leave.is_empty() {
        writer.text.push(&format!("\n\t{}", dialect.leave));
    }
    Ok(writer.text)
}

/// The width of the name that a format asks for, or 0 for the whole register.
fn width_of(style: Style) -> u16 {
    if let Style::Width(bits) = style { bits } else { 0 }
}

/// Its methods give `None` for an operand that has no such spelling.
struct Writer<'a> {
    target: &'a Tables,
    dialect: &'static Dialect,
    text: Verbatim,
}

impl Writer<'_> {
    fn operand(&mut self, shown: Shown, operands: &[Operand], modifier: &Modifier) -> Option<()> {
        let placed = match shown.form {
            // No modifier changes a label.
            Form::Label(index) => {
                self.text.name(operands[index].into());
                return Some(());
            }
            Form::Register(index) => Placed::Register(operands[index].reg()?),
            Form::Fixed(reg) => Placed::Register(reg),
            Form::Immediate(number) => Placed::Immediate(number),
            Form::Symbol(index) => Placed::Symbol(operands[index]),
            Form::Memory(index, offset) => match operands[index] {
                Operand::Reg(base) => Placed::Memory(base, offset),
                symbol => Placed::NamedMemory(symbol),
            },
        };
        let format = match placed {
            Placed::Register(_) => modifier.register,
            Placed::Immediate(0) => modifier.zero.or(modifier.immediate),
            Placed::Immediate(_) => modifier.immediate,
            Placed::Symbol(_) => modifier.symbol,
            Placed::Memory(..) => modifier.memory,
            Placed::NamedMemory(_) => modifier.named_memory.or(modifier.memory),
        };
        // What is narrower than a byte is held as one.
        let bits = u16::try_from(shown.bits.next_power_of_two().max(u8::BITS)).unwrap_or(0);
        for segment in segments(format?) {
            match segment {
                Segment::Text(text) => self.text.push(text),
                Segment::Operand { name: "address", .. } => self.address(placed, modifier.displacement)?,
                Segment::Operand { name: "suffix", .. } => {
                    self.text.push(modifier.suffixes.iter().find(|suffix| suffix.0 == bits)?.1);
                }
                Segment::Operand { name: "sized", .. } => self.field(placed, "name", bits, modifier)?,
                Segment::Operand { name, style, .. } => self.field(placed, name, width_of(style), modifier)?,
            }
        }
        Some(())
    }

    fn field(&mut self, placed: Placed, field: &str, width: u16, modifier: &Modifier) -> Option<()> {
        let register = |reg: Reg| self.target.register(reg);
        let text = match (placed, field) {
            (Placed::Register(_), "prefix") => self.dialect.register_prefix,
            (Placed::Register(reg), "name") => register(reg).name_at(width),
            (Placed::Register(reg), "number") => &register(reg).encoding.to_string(),
            (Placed::Register(reg), "listed") => modifier.listed.get(usize::from(register(reg).encoding))?,
            (Placed::Register(reg), "low") => register(*register(reg).parts.first()?).name,
            (Placed::Register(reg), "high") => register(*register(reg).parts.last()?).name,
            (Placed::Immediate(_), "prefix") => self.dialect.immediate_prefix,
            (Placed::Immediate(number), "value") => &number.to_string(),
            (Placed::Immediate(number), "negated") => &number.wrapping_neg().to_string(),
            (Placed::Symbol(_), "prefix") => self.dialect.symbol_prefix,
            (Placed::Symbol(symbol) | Placed::NamedMemory(symbol), "value") => {
                self.text.name(symbol.into());
                return Some(());
            }
            _ => return None,
        };
        self.text.push(text);
        Some(())
    }

    /// The memory that an operand is or points at, so many bytes further on.
    fn address(&mut self, placed: Placed, displacement: i32) -> Option<()> {
        let (format, base, offset) = match placed {
            Placed::Register(base) => (self.dialect.memory, Operand::Reg(base), 0),
            Placed::Memory(base, offset) => (self.dialect.memory, Operand::Reg(base), offset),
            Placed::Symbol(symbol) | Placed::NamedMemory(symbol) => {
                (self.dialect.named_memory.unwrap_or("$symbol"), symbol, 0)
            }
            Placed::Immediate(_) => return None,
        };
        for segment in segments(Some(format).filter(|format| !format.is_empty())?) {
            match (segment, base) {
                (Segment::Text(text), _) => self.text.push(text),
                (_, Operand::Symbol(symbol, addend)) => {
                    self.text.name(Operand::Symbol(symbol, addend.checked_add(displacement)?).into());
                }
                (Segment::Operand { name: "offset", .. }, _) => {
                    self.text.push(&(offset + i64::from(displacement)).to_string());
                }
                (Segment::Operand { style, .. }, _) => {
                    self.text.push(self.target.register(base.reg()?).name_at(width_of(style)));
                }
            }
        }
        Some(())
    }
}
